//! The partition filters that Delta derives from a filter on the column that a partition column is generated from.

use crate::model::{ColumnId, Schema, Span, Type, Value};
use crate::sql::Comparison::{self, *};
use crate::sql::optimizer::tree::{balanced, compare, condition, is_null, split, with_constant};
use crate::sql::{Expr, ExprKind, Function, Session, TimeUnit, parse_expression};

const DATE_FORMATS: [&str; 3] = ["yyyy-MM", "yyyy-MM-dd", "yyyy-MM-dd-HH"];

/// A partition column, and how it is computed from `base`.
struct GeneratedPartition {
    partition: Expr,
    base: ColumnId,
    expr: Expr,
}

/// One column, or the year, month, day and hour of one timestamp, which compare as a tuple.
struct GeneratedKey<'a>(Vec<&'a GeneratedPartition>);

pub fn partition_filters(conjuncts: &[Expr], schema: &Schema, session: &Session) -> Vec<Expr> {
    let parse = |&column: &ColumnId| {
        let expr = parse_expression(schema[column].generated_as.as_deref()?, schema, session).ok()?;
        let [base] = expr.columns()[..] else { return None };
        let partition =
            Expr { kind: ExprKind::Column(column), operands: Vec::new(), ty: expr.ty, span: Span::default() };
        (expr.ty == schema[column].ty).then_some(GeneratedPartition { partition, base, expr })
    };
    let all: Vec<GeneratedPartition> = schema.partition_columns.iter().filter_map(parse).collect();
    let keys: Vec<GeneratedKey> =
        all.iter().filter_map(|generated| GeneratedKey::led_by(generated, &all, schema)).collect();
    let derive = |conjunct: &Expr, key: &GeneratedKey| match (&conjunct.kind, with_constant(conjunct)) {
        (ExprKind::IsNull, _) if conjunct.operands[0].as_column() == Some(key.0[0].base) => {
            Some(balanced(&ExprKind::And, key.0.iter().map(|part| is_null(part.partition.clone())).collect()))
        }
        (_, Some((subject, comparison, value))) if subject.as_column() == Some(key.0[0].base) => {
            key.test(comparison, value, session)
        }
        _ => None,
    };
    let derived = conjuncts.iter().flat_map(|conjunct| keys.iter().filter_map(move |key| derive(conjunct, key)));
    derived.flat_map(|filter| Vec::from_iter(split(&filter, &ExprKind::And).into_iter().cloned())).collect()
}

impl GeneratedPartition {
    /// The function applied to the base column, ignoring casts between dates and timestamps.
    fn function(&self) -> Option<&Function> {
        let ExprKind::Call(function) = &self.expr.kind else { return None };
        let mut operand = &self.expr.operands[0];
        while operand.kind == ExprKind::Call(Function::Cast) && operand.ty.is_time() {
            operand = &operand.operands[0];
        }
        operand.as_column().map(|_| function)
    }
}

impl<'a> GeneratedKey<'a> {
    fn led_by(
        first: &'a GeneratedPartition,
        all: &'a [GeneratedPartition],
        schema: &Schema,
    ) -> Option<GeneratedKey<'a>> {
        let base = schema[first.base].ty;
        let is_dated = matches!(base, Type::Date | Type::Timestamp);
        let known = match first.function() {
            None => first.expr.as_column().is_some(),
            Some(Function::Field(TimeUnit::Year)) if is_dated => {
                let field =
                    |unit| all.iter().find(|it| it.base == first.base && it.function() == Some(&Function::Field(unit)));
                let fields: Vec<_> = [TimeUnit::Year, TimeUnit::Month, TimeUnit::Day, TimeUnit::Hour]
                    .into_iter()
                    .map_while(field)
                    .collect();
                return (base == Type::Timestamp || fields.len() == 1).then_some(GeneratedKey(fields));
            }
            Some(Function::Cast) => is_dated && first.expr.ty == Type::Date,
            Some(Function::Truncate(_)) => is_dated,
            Some(Function::Format(format)) => {
                DATE_FORMATS[..if base == Type::Date { 1 } else { 3 }].contains(&format.pattern().as_str()) && is_dated
            }
            Some(Function::Substring) => base == Type::String,
            Some(_) => false,
        };
        known.then(|| GeneratedKey(vec![first]))
    }

    /// The constant goes through the generating expression in the query's time zone, whatever the writer's was.
    fn test(&self, comparison: Comparison, constant: &Value<'static>, session: &Session) -> Option<Expr> {
        let (first, is_identity) = (self.0[0], self.0[0].expr.as_column().is_some());
        let (strict, comparison) = match comparison {
            NullSafeEqual => return None,
            Equal => (Equal, Equal),
            _ if is_identity => (comparison, comparison),
            _ if first.function() == Some(&Function::Substring)
                && Function::Substring.rising_operand(&first.expr).is_none() =>
            {
                return None;
            }
            Less | LessOrEqual => (Less, LessOrEqual),
            Greater | GreaterOrEqual => (Greater, GreaterOrEqual),
        };
        let part = |index: usize, comparison| {
            let value = self.0[index].expr.value(&|_| Ok(Some(constant.borrowed())), &session.zone).ok()??;
            Some(compare(&self.0[index].partition, comparison, value.into_owned()))
        };
        let last = self.0.len() - 1;
        if last == 0 {
            let test = part(0, comparison)?;
            let is_by_value = is_identity || first.function() == Some(&Function::Substring);
            return Some(condition(
                ExprKind::Or,
                if is_by_value { [is_null(first.partition.clone()), test] } else { [test.clone(), is_null(test)] },
            ));
        }
        let deciding_at = |index: usize| {
            let tests = (0..index)
                .map(|earlier| part(earlier, Equal))
                .chain([part(index, if index == last { comparison } else { strict })]);
            Some(balanced(&ExprKind::And, tests.collect::<Option<_>>()?))
        };
        let indexes = if comparison == Equal { last } else { 0 }..=last;
        Some(balanced(&ExprKind::Or, indexes.map(deciding_at).collect::<Option<_>>()?))
    }
}
