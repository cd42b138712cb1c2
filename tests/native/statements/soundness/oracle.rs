//! Runs a statement by nested loops, in SQL's three-valued logic.

use std::collections::BTreeMap;

use super::ast::*;
use super::lakehouse::{Lakehouse, Row, Value};

pub struct Oracle<'a>(pub &'a Lakehouse);

#[derive(Clone, Copy)]
struct Frame<'a> {
    outer: &'a [Value],
    row: &'a [Value],
    /// What an aggregate or a window ranges over.
    peers: &'a [Row],
}

impl Oracle<'_> {
    /// Sorted, to be compared as a multiset.
    pub fn result(&self, statement: &Statement) -> Vec<Row> {
        sorted(self.query(&statement.query, &[]))
    }

    /// The rows of the target that are updated or deleted, each counted once.
    pub fn rows_changed(&self, dml: &Dml) -> u64 {
        let is_changed = |row: &&Row| match &dml.change {
            Change::Delete(condition) | Change::Update(condition) => self.passes(Some(condition), &[], row),
            Change::Merge { source, on, matched, not_matched_by_source, .. } => {
                let applies = |clauses: &[Clause], row: &Row| {
                    clauses.iter().any(|clause| self.passes(clause.condition.as_ref(), &[], row))
                };
                let mut pairs = Vec::from_iter(self.relation(source, &[]).iter().map(|other| beside(row, other)));
                pairs.retain(|pair| self.passes(Some(on), &[], pair));
                pairs.iter().any(|pair| applies(matched, pair))
                    || pairs.is_empty() && applies(not_matched_by_source, row)
            }
        };
        self.0[dml.table].iter().flatten().filter(is_changed).count() as u64
    }

    fn query(&self, query: &Query, outer: &[Value]) -> Vec<Row> {
        match query {
            Query::Select(select) => self.select(select, outer),
            Query::Set(left, operator, right) => {
                let (left, right) = (self.query(left, outer), self.query(right, outer));
                match operator {
                    SetOperator::UnionAll => [left, right].concat(),
                    SetOperator::Union => distinct([left, right].concat()),
                    SetOperator::Intersect => distinct(left).into_iter().filter(|row| right.contains(row)).collect(),
                    SetOperator::Except => distinct(left).into_iter().filter(|row| !right.contains(row)).collect(),
                }
            }
            Query::Top { query, is_descending, limit, .. } => {
                // `None` is the least value, as NULL is in Spark.
                let mut rows = sorted(self.query(query, outer));
                if *is_descending {
                    rows.reverse();
                }
                rows.truncate(*limit);
                rows
            }
        }
    }

    fn select(&self, select: &Select, outer: &[Value]) -> Vec<Row> {
        let mut rows = self.relation(&select.from, outer);
        rows.retain(|row| self.passes(select.filter.as_ref(), outer, row));
        let project = |frame: Frame| Row::from_iter(select.items.iter().map(|(item, _)| self.number(item, frame)));
        let result = match &select.grouping {
            None => rows.iter().map(|row| project(Frame { outer, row, peers: &rows })).collect(),
            Some(grouping) => groups(grouping, &rows, select.from.width())
                .iter()
                .map(|(row, peers)| Frame { outer, row, peers })
                .filter(|frame| grouping.having.iter().all(|having| self.truth(having, *frame) == Some(true)))
                .map(project)
                .collect(),
        };
        if select.is_distinct { distinct(result) } else { result }
    }

    fn relation(&self, relation: &Relation, outer: &[Value]) -> Vec<Row> {
        match relation {
            Relation::Named { source: Source::Table(table), .. } => self.0[*table].concat(),
            Relation::Named { source: Source::Cte(cte), .. } => self.query(&cte.query, &[]),
            Relation::Named { source: Source::Derived(query) | Source::Lateral(query), .. } => self.query(query, outer),
            Relation::Join { left, kind, right, on } => self.join(left, *kind, right, on.as_ref(), outer),
        }
    }

    fn join(
        &self,
        left: &Relation,
        kind: JoinKind,
        right: &Relation,
        on: Option<&Condition>,
        outer: &[Value],
    ) -> Vec<Row> {
        let is_lateral = matches!(right, Relation::Named { source: Source::Lateral(_), .. });
        let mut others = if is_lateral { Vec::new() } else { self.relation(right, outer) };
        let (lefts, mut result) = (self.relation(left, outer), Vec::new());
        let is_match = |row: &Row, other: &Row| self.passes(on, outer, &beside(row, other));
        for row in &lefts {
            if is_lateral {
                others = self.relation(right, row);
            }
            let pairs = Vec::from_iter(others.iter().filter(|it| is_match(row, it)).map(|it| beside(row, it)));
            match (kind, pairs.is_empty()) {
                (JoinKind::Semi, false) | (JoinKind::Anti, true) => result.push(row.clone()),
                (JoinKind::Semi | JoinKind::Anti, _) => {}
                (JoinKind::Left | JoinKind::Full, true) => result.push(beside(row, &vec![None; right.width()])),
                _ => result.extend(pairs),
            }
        }
        if matches!(kind, JoinKind::Right | JoinKind::Full) {
            let unmatched = others.iter().filter(|other| !lefts.iter().any(|row| is_match(row, other)));
            result.extend(unmatched.map(|other| beside(&vec![None; left.width()], other)));
        }
        result
    }

    fn passes(&self, condition: Option<&Condition>, outer: &[Value], row: &[Value]) -> bool {
        condition.is_none_or(|condition| self.truth(condition, Frame { outer, row, peers: &[] }) == Some(true))
    }

    fn truth(&self, condition: &Condition, frame: Frame) -> Option<bool> {
        let number = |number: &Number| self.number(number, frame);
        let truth = |condition: &Condition| self.truth(condition, frame);
        match condition {
            Condition::Compare(left, comparison, right) => compare(number(left), *comparison, number(right)),
            Condition::IsNull(value) => Some(number(value).is_none()),
            Condition::InList(value, items) => is_in(number(value), items.iter().map(number)),
            Condition::In(value, query) => is_in(number(value), self.query(query, frame.row).iter().map(|row| row[0])),
            Condition::Exists(query) => Some(!self.query(query, frame.row).is_empty()),
            Condition::Not(inner) => not(truth(inner)),
            Condition::And(left, right) => not(or(not(truth(left)), not(truth(right)))),
            Condition::Or(left, right) => or(truth(left), truth(right)),
        }
    }

    fn number(&self, number: &Number, frame: Frame) -> Value {
        let of = |number: &Number| self.number(number, frame);
        match number {
            Number::Column(column) => (if column.is_outer { frame.outer } else { frame.row })[column.position],
            Number::Constant(value) => *value,
            Number::Plus(left, right) => Some(of(left)? + of(right)?),
            Number::Coalesce(first, second) => of(first).or(of(second)),
            Number::Case(when, then, otherwise) => {
                of(if self.truth(when, frame) == Some(true) { then } else { otherwise })
            }
            Number::Aggregate(function) => aggregate(function, frame.peers.iter()),
            Number::Window(function, keys) => {
                let is_peer = |row: &&Row| keys.iter().all(|key| row[key.position] == frame.row[key.position]);
                aggregate(function, frame.peers.iter().filter(is_peer))
            }
            Number::Subquery(query) => self.query(query, frame.row).first()?[0],
        }
    }
}

/// Each group's rows, after a row that is NULL but for the group's keys.
fn groups(Grouping { keys, is_rollup, .. }: &Grouping, rows: &[Row], width: usize) -> Vec<(Row, Vec<Row>)> {
    if keys.is_empty() {
        return vec![(vec![None; width], rows.to_vec())];
    }
    // Unlike the standard's, Spark's ROLLUP has no grand total of no rows.
    let fewest_keys = if *is_rollup { 0 } else { keys.len() };
    let by_first = |count: usize| {
        let mut groups = BTreeMap::<Row, Vec<Row>>::new();
        for row in rows {
            let mut shared = vec![None; width];
            keys[..count].iter().for_each(|key| shared[key.position] = row[key.position]);
            groups.entry(shared).or_default().push(row.clone());
        }
        groups
    };
    (fewest_keys..=keys.len()).flat_map(by_first).collect()
}

fn aggregate<'a>(function: &Aggregate, rows: impl Iterator<Item = &'a Row>) -> Value {
    match function {
        Aggregate::CountRows => Some(rows.count() as i64),
        Aggregate::Count(column) => Some(rows.filter_map(|row| row[column.position]).count() as i64),
        Aggregate::Min(column) => rows.filter_map(|row| row[column.position]).min(),
        Aggregate::Max(column) => rows.filter_map(|row| row[column.position]).max(),
        Aggregate::Sum(column) => rows.filter_map(|row| row[column.position]).reduce(|sum, value| sum + value),
    }
}

fn compare(left: Value, comparison: Comparison, right: Value) -> Option<bool> {
    Some(match comparison {
        Comparison::NullSafeEqual => left == right,
        Comparison::Equal => left? == right?,
        Comparison::NotEqual => left? != right?,
        Comparison::Less => left? < right?,
        Comparison::AtMost => left? <= right?,
        Comparison::Greater => left? > right?,
        Comparison::AtLeast => left? >= right?,
    })
}

fn is_in(value: Value, items: impl Iterator<Item = Value>) -> Option<bool> {
    items.map(|item| compare(value, Comparison::Equal, item)).fold(Some(false), or)
}

fn not(truth: Option<bool>) -> Option<bool> {
    truth.map(|truth| !truth)
}

fn or(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(true) || right == Some(true) { Some(true) } else { left.and(right) }
}

fn beside(left: &[Value], right: &[Value]) -> Row {
    [left, right].concat()
}

fn sorted(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort();
    rows
}

fn distinct(rows: Vec<Row>) -> Vec<Row> {
    let mut rows = sorted(rows);
    rows.dedup();
    rows
}
