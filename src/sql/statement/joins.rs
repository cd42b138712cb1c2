//! Pushes a query's conditions down through its joins, as far as Spark does.

use indexmap::{IndexMap, IndexSet};

use super::scope::Scope;
use super::summary::{Caveat, ConditionReach, Statement, StatementForm, append, label};
use crate::model::time::TimeZone;
use crate::model::{Column, ParseError, ParseErrorKind, Schema, Span, TableName, Type, cast};
use crate::sql::parser::{JoinKind, parse_blocks};
use crate::sql::syntax::{Comparison, Node, Syntax, passes_null_on};

const MOST_CONDITIONS_SHOWN: usize = 40;
/// A column of any table: that table's index in the joins, and the column's path in lower case.
type JoinKey = (Option<usize>, String);

pub fn read(text: &mut String, schema: &Schema, name: &TableName) -> Result<(Vec<Syntax>, Statement), ParseError> {
    let (blocks, defined) = parse_blocks(text)?;
    let another = blocks.iter().flat_map(|block| &block.joins).find(|join| join.is_another_table(schema, name));
    let no_table = match another {
        Some(join) => ParseErrorKind::AnotherTable(join.full_name.sql()).at(join.span),
        None => ParseErrorKind::NoTableInQuery.at(Span { start: 0, end: text.len() }),
    };
    let (scope, has_other_scans) = Scope::find(&blocks, &defined, schema, name).ok_or(no_table)?;
    let joins = &scope.block.joins;
    let mut pushdown = JoinPushdown {
        scope: &scope,
        carried: Vec::new(),
        equal: Vec::new(),
        blocked: Vec::new(),
        above_outer: Vec::new(),
    };
    pushdown.carried.extend(scope.block.filter.iter().flat_map(Syntax::conjuncts));
    (scope.own.max(1)..joins.len()).rev().for_each(|index| pushdown.pass(index));
    // If all earlier joins are inner joins, their ON conditions hold too.
    if joins[..scope.own].iter().all(|join| join.kind == JoinKind::Inner) {
        pushdown.carried.extend(joins[..scope.own].iter().flat_map(|join| &join.on).flat_map(Syntax::conjuncts));
    }

    let written = || joins.iter().flat_map(|join| &join.on).chain(&scope.block.filter).flat_map(Syntax::conjuncts);
    let status = |condition: &Syntax| match pushdown.sides(condition) {
        (true, true) => ConditionReach::BothTables,
        (false, true) => ConditionReach::OtherTable,
        _ if pushdown.carried.iter().any(|carried| carried.span == condition.span) => ConditionReach::Reaches,
        _ if pushdown.blocked.contains(&condition.span) => ConditionReach::AfterOuterJoin,
        _ => ConditionReach::RowsAreKept,
    };
    let mut reaching: Vec<Syntax> =
        written().filter(|it| status(it) == ConditionReach::Reaches).map(|it| pushdown.unqualified(it)).collect();
    let mut conditions: Vec<(String, ConditionReach)> =
        written().map(|it| (label(it.span.of(text)), status(it))).collect();
    let filters_another = |condition: &Syntax| pushdown.sides(condition).1 && pushdown.equality(condition).is_none();
    let other_filtered = written().any(filters_another) || joins.iter().any(|join| join.table.is_none());
    let (inferred, has_copied_filter) = pushdown.inferred(text);
    for sql in inferred {
        reaching.extend(append(text, &sql).map(|syntax| pushdown.unqualified(&syntax)));
        conditions.push((label(&sql), ConditionReach::Inferred));
    }
    conditions.truncate(MOST_CONDITIONS_SHOWN);
    let may_use_log = schema.format.has_file_statistics() && reaching.is_empty() && calls_count_min_or_max(text);
    let caveats = [
        (other_filtered, Caveat::OtherTableFiltered),
        (scope.block.has_more, Caveat::MoreClauses),
        (has_copied_filter, Caveat::JoinKeyTypes),
        (may_use_log, Caveat::AnsweredFromLog),
    ];
    let statement = Statement {
        form: StatementForm::Select { table: label(scope.join().span.of(text)), conditions },
        selected: scope.selected(),
        fuller_name: Some(&scope.join().full_name)
            .filter(|its| its.0.len() > schema.table_name.0.len() && schema.table_name.agrees_with(&its.0))
            .cloned(),
        caveats: caveats
            .into_iter()
            .chain([(has_other_scans, Caveat::OtherScans), (scope.join().travels_in_time, Caveat::TimeTravel)])
            .filter_map(|(applies, caveat)| applies.then_some(caveat))
            .collect(),
    };
    Ok((reaching, statement))
}

fn calls_count_min_or_max(text: &str) -> bool {
    let before_brackets = text.rsplit('(').skip(1);
    let mut names =
        before_brackets.filter_map(|piece| piece.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
    names.any(|name| ["count", "min", "max"].iter().any(|known| name.eq_ignore_ascii_case(known)))
}

/// The state of pushing conditions from the top of the query down to the open table.
struct JoinPushdown<'a> {
    scope: &'a Scope<'a>,
    /// The conditions that have been pushed down this far.
    carried: Vec<&'a Syntax>,
    /// The columns that a `USING` makes equal.
    equal: Vec<[JoinKey; 2]>,
    blocked: Vec<Span>,
    /// Conditions that span both sides of an outer join, which Spark does not split.
    above_outer: Vec<Span>,
}

fn names(syntax: &Syntax) -> impl Iterator<Item = (&[String], Span)> {
    syntax.walk().filter_map(|part| if let Node::Name(path) = &part.node { Some((&path[..], part.span)) } else { None })
}

/// The names that cannot be NULL where `syntax` is TRUE, as far as Spark can tell.
fn never_null(syntax: &Syntax) -> Vec<&[String]> {
    fn passed_on(syntax: &Syntax) -> Vec<&[String]> {
        match &syntax.node {
            Node::Name(path) => vec![path],
            Node::Compare(Comparison::NullSafeEqual, _)
            | Node::And(_)
            | Node::Or(_)
            | Node::In(..)
            | Node::Opaque(_) => Vec::new(),
            Node::Call(name, _) if !passes_null_on(name) => Vec::new(),
            _ => syntax.children().into_iter().flat_map(passed_on).collect(),
        }
    }
    match &syntax.node {
        Node::And(all) => all.iter().flat_map(never_null).collect(),
        Node::Call(name, operands) if name == "isnotnull" => operands.iter().flat_map(passed_on).collect(),
        Node::Not(inner) => match &inner.node {
            Node::Call(name, operands) if name == "isnull" => operands.iter().flat_map(passed_on).collect(),
            _ => passed_on(inner),
        },
        _ => passed_on(syntax),
    }
}

impl<'a> JoinPushdown<'a> {
    /// Whether `syntax` names a column of the open table, and whether it names a column of another table.
    fn sides(&self, syntax: &Syntax) -> (bool, bool) {
        let has = |own: bool| names(syntax).any(|(path, _)| self.scope.is_own(path) == own);
        (has(true), has(false))
    }

    /// Whether a carried condition rejects the NULL rows that an outer join adds for these tables.
    fn rejects_nulls_of(&self, tables: std::ops::Range<usize>) -> bool {
        let is_theirs = |path: &[String]| self.scope.owner(path).is_some_and(|table| tables.contains(&table));
        fn fails_on_nulls(syntax: &Syntax) -> bool {
            match &syntax.node {
                Node::And(all) => all.iter().any(fails_on_nulls),
                Node::Or(all) => all.iter().all(fails_on_nulls),
                Node::In(operand, _) => !never_null(operand).is_empty(),
                _ => !never_null(syntax).is_empty(),
            }
        }
        let rejects = |condition: &&Syntax| {
            never_null(condition).into_iter().any(is_theirs)
                || (names(condition).all(|(path, _)| is_theirs(path)) && fails_on_nulls(condition))
        };
        self.carried.iter().any(rejects)
            || self.equal.iter().flatten().any(|key| key.0.is_some_and(|table| tables.contains(&table)))
    }

    /// Pushes the carried conditions below the join at `index`.
    fn pass(&mut self, index: usize) {
        let (scope, join) = (self.scope, &self.scope.block.joins[index]);
        // An outer join becomes an inner join where its NULL-padded rows would be filtered out anyway.
        let keeps_left =
            matches!(join.kind, JoinKind::Left | JoinKind::Full) && !self.rejects_nulls_of(index..index + 1);
        let keeps_right = matches!(join.kind, JoinKind::Right | JoinKind::Full) && !self.rejects_nulls_of(0..index);
        let on_left = scope.own < index;
        let (own_kept, other_kept) = if on_left { (keeps_left, keeps_right) } else { (keeps_right, keeps_left) };
        if other_kept {
            let is_on_kept_side = |path| scope.owner(path).is_some_and(|table| (table < index) != on_left);
            let stays = |condition: &&'a Syntax| !own_kept && names(condition).all(|(path, _)| is_on_kept_side(path));
            let (stay, blocked): (Vec<_>, Vec<_>) = self.carried.iter().copied().partition(stays);
            self.blocked.extend(blocked.iter().map(|condition| condition.span));
            (self.carried, self.equal) = (stay, Vec::new());
        }
        if own_kept {
            let spans_join = |condition: &&&Syntax| {
                names(condition).any(|(path, _)| scope.owner(path).is_none_or(|table| (table < index) != on_left))
            };
            self.above_outer.extend(self.carried.iter().filter(spans_join).map(|condition| condition.span));
        }
        if !(own_kept || (on_left && join.kind == JoinKind::Anti)) {
            self.carried.extend(join.on.iter().flat_map(Syntax::conjuncts));
            let other = if on_left { Some(index) } else { Some(0).filter(|_| index == 1) };
            let shared = join.using.iter().filter(|name| scope.column(std::slice::from_ref(name)).is_some());
            self.equal.extend(shared.map(|name| [Some(scope.own), other].map(|table| (table, name.to_lowercase()))));
        }
    }

    fn key(&self, path: &[String]) -> JoinKey {
        (self.scope.owner(path), self.scope.bare(path).join(".").to_lowercase())
    }

    fn equality(&self, condition: &Syntax) -> Option<[JoinKey; 2]> {
        let Node::Compare(Comparison::Equal, sides) = &condition.node else { return None };
        let [Node::Name(left), Node::Name(right)] = sides.each_ref().map(|side| &side.node) else { return None };
        Some([self.key(left), self.key(right)])
    }

    /// The conditions on the open table that the carried conditions on other tables imply, as SQL. Also says whether
    /// one of them is another table's filter, copied to the join's key.
    fn inferred(&self, text: &str) -> (IndexSet<String>, bool) {
        let (scope, mut inferred) = (self.scope, IndexSet::new());
        let own_column = |key: &JoinKey| {
            let path: Vec<String> = key.1.split('.').map(String::from).collect();
            scope.schema.find(&path).filter(|_| key.0 == Some(scope.own)).map(|column| &scope.schema[column])
        };
        let pairs: Vec<[JoinKey; 2]> =
            self.carried.iter().filter_map(|it| self.equality(it)).chain(self.equal.clone()).collect();
        let mut equal_to: IndexMap<&JoinKey, &Column> =
            pairs.iter().flatten().filter_map(|key| Some((key, own_column(key)?))).collect();
        for _ in 0..scope.block.joins.len() {
            for [a, b] in pairs.iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
                if let Some(column) = equal_to.get(a).copied() {
                    equal_to.entry(b).or_insert(column);
                }
            }
        }
        let mixed = self.carried.iter().filter(|condition| self.sides(condition) == (true, true));
        let required = mixed.clone().flat_map(|condition| never_null(condition)).map(|path| self.key(path));
        for key in required.chain(self.equal.iter().flatten().cloned()) {
            inferred.extend(own_column(&key).map(|column| format!("{} IS NOT NULL", column.name())));
        }
        let in_joins = mixed.filter(|condition| !self.above_outer.contains(&condition.span));
        inferred.extend(in_joins.filter_map(|condition| self.own_part(condition, text)));
        let before_copies = inferred.len();
        for condition in self.carried.iter().filter(|condition| self.sides(condition) == (false, true)) {
            let (mut sql, mut next) = (String::new(), condition.span.start);
            let mut spots: Vec<_> = names(condition).collect();
            spots.dedup_by_key(|(_, span)| *span);
            let carried_over = spots.into_iter().all(|(path, span)| {
                let column = equal_to.get(&self.key(path)).filter(|column| compares_alike(condition, column.ty));
                let before = text.get(std::mem::replace(&mut next, span.end)..span.start);
                column.zip(before).inspect(|(column, before)| sql.extend([*before, &column.name()])).is_some()
            });
            if carried_over && self.equality(condition).is_none() {
                inferred.insert(sql + &text[next..condition.span.end]);
            }
        }
        let has_copies = inferred.len() > before_copies;
        (inferred, has_copies)
    }

    /// What a condition on several tables implies for the open one: `a OR b` from `(a AND x) OR (b AND y)`.
    fn own_part(&self, syntax: &Syntax, text: &str) -> Option<String> {
        let joined = |parts: Vec<String>, word| (!parts.is_empty()).then(|| format!("({})", parts.join(word)));
        match &syntax.node {
            _ if self.sides(syntax) == (true, false) => Some(syntax.span.of(text).into()),
            Node::And(_) if syntax.conjuncts().len() == 1 => None,
            Node::And(all) => joined(all.iter().filter_map(|part| self.own_part(part, text)).collect(), " AND "),
            Node::Or(all) => joined(all.iter().map(|part| self.own_part(part, text)).collect::<Option<_>>()?, " OR "),
            _ => None,
        }
    }

    /// Removes the table's name or alias from each column, since that name may be a column's name too.
    fn unqualified(&self, syntax: &Syntax) -> Syntax {
        let mut syntax = syntax.clone();
        let mut pending = vec![&mut syntax];
        while let Some(Syntax { node, .. }) = pending.pop() {
            match node {
                Node::Name(path) => *path = self.scope.bare(path).to_vec(),
                Node::Literal(..) | Node::Interval(_) => {}
                Node::And(all) | Node::Or(all) | Node::Call(_, all) | Node::Opaque(all) => pending.extend(all),
                Node::Not(one) | Node::Cast(one, _) => pending.push(one),
                Node::Compare(_, two) | Node::Like { operands: two, .. } => pending.extend(two.iter_mut()),
                Node::In(first, rest) => pending.extend([&mut **first].into_iter().chain(rest)),
            }
        }
        syntax
    }
}

/// Whether a condition on another table's column can be copied to a column of type `ty`. The other type is unknown,
/// and `'007'` joins with 7, so the test must be plain and its constants must mean the same for any type.
fn compares_alike(condition: &Syntax, ty: Type) -> bool {
    condition.walk().all(|part| match &part.node {
        Node::Literal(Some(value), Type::String) => {
            let reads_as = |ty| value.as_text().and_then(|text| cast::from_text(text, ty, &TimeZone::UTC)).is_some();
            if ty == Type::String {
                !reads_as(Type::Double) && !reads_as(Type::Date)
            } else {
                ty.is_time() && reads_as(ty)
            }
        }
        Node::Literal(_, literal) => literal.is_number() && ty.is_number(),
        Node::Cast(operand, to) => *to == ty && matches!(operand.node, Node::Literal(..)),
        Node::Like { .. } => ty == Type::String,
        Node::Call(..) | Node::Opaque(_) | Node::Interval(_) => false,
        _ => true,
    })
}
