//! What the Parquet reader tests of a pushed filter at each of its stages.

use super::Limit;
use super::print::Printer;
use super::pushed::{Leaf, Shape, everything, span_of, translate};
use crate::model::Type;
use crate::predicate::{Comparison, Expr, Kind};
use crate::prune::{Filter, Pass, Stage, Test, ValueSet};

/// `spark.sql.parquet.pushdown.inFilterThreshold`.
const LONGEST_EXACT_IN: usize = 10;

/// Adds what the reader makes of `expr` to its passes, and tells what held it back.
pub fn add(expr: &Expr, number: usize, passes: &mut [Pass; 6], printer: &Printer) -> Option<Limit> {
    if let Some(limit) = unpushable(expr) {
        return Some(limit);
    }
    let mut limit = None;
    for stage in [Stage::RowGroups, Stage::Dictionaries, Stage::BloomFilters, Stage::Pages] {
        let mut leaf = |part: &Expr| {
            let leaf = Leaf::of(part)?;
            let (filter, loosened) = test(&leaf, stage, &printer.label(part), printer.schema[leaf.column].ty)?;
            Ok((filter, Vec::from_iter(loosened)))
        };
        let translated = translate(expr, &mut leaf);
        if stage == Stage::RowGroups {
            limit = translated.as_ref().map_or_else(|limit| Some(*limit), |(_, loosened)| loosened.first().copied());
        }
        passes[stage as usize].filters.extend(translated.ok().map(|(filter, _)| (number, filter)));
    }
    limit
}

/// A filter is pushed whole or not at all.
fn unpushable(expr: &Expr) -> Option<Limit> {
    if !matches!(expr.kind, Kind::And | Kind::Or) {
        return Leaf::of(expr).err();
    }
    match [0, 1].map(|side| unpushable(&expr.operands[side])) {
        [None, None] => None,
        [Some(limit), Some(_)] => Some(limit),
        _ => Some(Limit::Or),
    }
}

fn test(leaf: &Leaf, stage: Stage, sql: &str, ty: Type) -> Result<(Filter, Option<Limit>), Limit> {
    use Comparison::{Equal, NullSafeEqual};
    let by_bounds = matches!(stage, Stage::RowGroups | Stage::Pages);
    let exactly = |wanted, null| Ok((leaf.filter(wanted, null, sql), None));
    match (&leaf.shape, leaf.negated) {
        _ if !ty.is_ordered() || ty == Type::TimestampNtz => Err(Limit::Type),
        (Shape::IsNull, _) if !by_bounds => Err(Limit::Type),
        (Shape::IsNull, negated) => exactly(leaf.wanted(), !negated),
        // To Parquet, NULL differs from every value.
        (Shape::Flag | Shape::Compare(Equal | NullSafeEqual, _), negated) => exactly(leaf.wanted(), negated),
        (Shape::Compare(..), _) if ty == Type::Boolean => Err(Limit::Type),
        (Shape::Compare(..), _) => exactly(leaf.wanted(), false),
        (Shape::In(list), false) if by_bounds && list.written.len() > LONGEST_EXACT_IN => {
            Ok((leaf.filter(span_of(list), list.has_null, sql), Some(Limit::InAsRange)))
        }
        (Shape::In(list), false) if list.has_null && !by_bounds => Err(Limit::Type),
        (Shape::In(list), false) => exactly(leaf.wanted(), list.has_null),
        (Shape::In(list), true) if list.written.len() > LONGEST_EXACT_IN => Err(Limit::Negation),
        (Shape::In(list), true) => {
            let differs = |value| leaf.filter(ValueSet::points([value]).complement(), true, sql);
            Ok((Filter::All(list.sorted.iter().map(differs).collect()), None))
        }
        (Shape::StartsWith(_), negated) => exactly(leaf.wanted(), negated && stage != Stage::RowGroups),
        (_, negated) if stage == Stage::Dictionaries => {
            let test = Test::Exact { expr: leaf.expr.clone(), outcome: !negated, columns: vec![leaf.column] };
            Ok((Filter::leaf(test, sql), None))
        }
        (_, false) if by_bounds => Ok((leaf.filter(everything(), false, sql), Some(Limit::Pattern))),
        _ => Err(Limit::Pattern),
    }
}
