//! Statements as Spark SQL.

use std::fmt::{Display, Formatter, Result};

use super::ast::*;
use super::lakehouse::TABLES;

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn after(words: &str, part: &Option<impl Display>) -> String {
    part.as_ref().map_or(String::new(), |part| format!(" {words} {part}"))
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if !self.ctes.is_empty() {
            write!(f, "WITH {} ", list(self.ctes.iter().map(|cte| format!("{} AS ({})", cte.name, cte.query))))?;
        }
        self.query.fmt(f)
    }
}

impl Display for Query {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Query::Select(select) => select.fmt(f),
            Query::Set(left, operator, right) => {
                let operand = |query: &Query| match query {
                    Query::Select(_) => query.to_string(),
                    _ => format!("({query})"),
                };
                let operator = match operator {
                    SetOperator::UnionAll => "UNION ALL",
                    SetOperator::Union => "UNION",
                    SetOperator::Intersect => "INTERSECT",
                    SetOperator::Except => "EXCEPT",
                };
                write!(f, "{} {operator} {}", operand(left), operand(right))
            }
            Query::Top { query, width, is_descending, limit } => {
                let direction = if *is_descending { " DESC" } else { "" };
                write!(f, "{query} ORDER BY {} LIMIT {limit}", list((1..=*width).map(|n| format!("{n}{direction}"))))
            }
        }
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let hint = self.hint.as_ref().map_or(String::new(), |alias| format!("/*+ BROADCAST({alias}) */ "));
        let distinct = if self.is_distinct { "DISTINCT " } else { "" };
        let items = list(self.items.iter().map(|(number, name)| match number {
            Number::Column(column) if column.name == *name => column.to_string(),
            _ => format!("{number} AS {name}"),
        }));
        write!(f, "SELECT {hint}{distinct}{items} FROM {}{}", self.from, after("WHERE", &self.filter))?;
        let Some(Grouping { keys, is_rollup, having }) = &self.grouping else { return Ok(()) };
        if *is_rollup {
            write!(f, " GROUP BY ROLLUP ({})", list(keys))?;
        } else if !keys.is_empty() {
            write!(f, " GROUP BY {}", list(keys))?;
        }
        f.write_str(&after("HAVING", having))
    }
}

impl Display for Relation {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Relation::Named { source, alias, .. } => match source {
                Source::Table(table) => write!(f, "{} {alias}", TABLES[*table].name),
                Source::Cte(cte) => write!(f, "{} {alias}", cte.name),
                Source::Derived(query) => write!(f, "({query}) {alias}"),
                Source::Lateral(query) => write!(f, "LATERAL ({query}) {alias}"),
            },
            Relation::Join { left, kind, right, on } => {
                let kind = match kind {
                    JoinKind::Inner => "JOIN",
                    JoinKind::Left => "LEFT JOIN",
                    JoinKind::Right => "RIGHT JOIN",
                    JoinKind::Full => "FULL JOIN",
                    JoinKind::Semi => "LEFT SEMI JOIN",
                    JoinKind::Anti => "LEFT ANTI JOIN",
                    JoinKind::Cross => "CROSS JOIN",
                };
                write!(f, "{left} {kind} {right}{}", after("ON", on))
            }
        }
    }
}

impl Display for Column {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.qualifier {
            Some(qualifier) => write!(f, "{qualifier}.{}", self.name),
            None => f.write_str(self.name),
        }
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Number::Column(column) => column.fmt(f),
            Number::Constant(Some(value)) => value.fmt(f),
            Number::Constant(None) => f.write_str("CAST(NULL AS INT)"),
            Number::Plus(left, right) => write!(f, "{left} + {right}"),
            Number::Coalesce(first, second) => write!(f, "coalesce({first}, {second})"),
            Number::Case(when, then, otherwise) => write!(f, "CASE WHEN {when} THEN {then} ELSE {otherwise} END"),
            Number::Aggregate(aggregate) => aggregate.fmt(f),
            Number::Window(aggregate, keys) if keys.is_empty() => write!(f, "{aggregate} OVER ()"),
            Number::Window(aggregate, keys) => write!(f, "{aggregate} OVER (PARTITION BY {})", list(keys)),
            Number::Subquery(query) => write!(f, "({query})"),
        }
    }
}

impl Display for Aggregate {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Aggregate::CountRows => f.write_str("count(*)"),
            Aggregate::Count(column) => write!(f, "count({column})"),
            Aggregate::Min(column) => write!(f, "min({column})"),
            Aggregate::Max(column) => write!(f, "max({column})"),
            Aggregate::Sum(column) => write!(f, "sum({column})"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Condition::Compare(left, comparison, right) => {
                let sign = match comparison {
                    Comparison::Equal => "=",
                    Comparison::NullSafeEqual => "<=>",
                    Comparison::NotEqual => "<>",
                    Comparison::Less => "<",
                    Comparison::AtMost => "<=",
                    Comparison::Greater => ">",
                    Comparison::AtLeast => ">=",
                };
                write!(f, "{left} {sign} {right}")
            }
            Condition::IsNull(number) => write!(f, "{number} IS NULL"),
            Condition::InList(number, items) => write!(f, "{number} IN ({})", list(items)),
            Condition::In(number, query) => write!(f, "{number} IN ({query})"),
            Condition::Exists(query) => write!(f, "EXISTS ({query})"),
            Condition::Not(inner) => match &**inner {
                Condition::IsNull(number) => write!(f, "{number} IS NOT NULL"),
                Condition::In(number, query) => write!(f, "{number} NOT IN ({query})"),
                Condition::Exists(_) => write!(f, "NOT {inner}"),
                _ => write!(f, "NOT ({inner})"),
            },
            Condition::And(left, right) => write!(f, "{left} AND {right}"),
            Condition::Or(left, right) => write!(f, "({left} OR {right})"),
        }
    }
}

impl Display for Dml {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let table = &TABLES[self.table];
        let (target, column) = (format!("{} {}", table.name, self.alias), table.columns[0].0);
        match &self.change {
            Change::Delete(condition) => write!(f, "DELETE FROM {target} WHERE {condition}"),
            Change::Update(condition) => write!(f, "UPDATE {target} SET {column} = 9 WHERE {condition}"),
            Change::Merge { source, on, matched, inserts, not_matched_by_source } => {
                let when = |words: &str, clauses: &[Clause]| {
                    String::from_iter(clauses.iter().map(|Clause { condition, deletes }| {
                        let action = if *deletes { "DELETE".into() } else { format!("UPDATE SET {column} = 9") };
                        format!(" WHEN {words}{} THEN {action}", after("AND", condition))
                    }))
                };
                write!(f, "MERGE INTO {target} USING {source} ON {on}{}", when("MATCHED", matched))?;
                if *inserts {
                    write!(f, " WHEN NOT MATCHED THEN INSERT ({column}) VALUES (9)")?;
                }
                f.write_str(&when("NOT MATCHED BY SOURCE", not_matched_by_source))
            }
        }
    }
}
