//! Which data filters Delta tests on the statistics in its log.

use super::limit::PushdownLimit;
use super::pushed::{SourceFilter, SourceFilterKind, everything, span_of, translate};
use crate::pruning::{Filter, RequiredStats, StageFilters, ValueSet};
use crate::sql::Printer;
use crate::sql::{Comparison, Expr};

/// Adds Delta's skipping filter for `expr` to `pass`. Returns why Delta could not use all of `expr`, if so.
pub fn add(expr: &Expr, number: usize, at_stage: &mut StageFilters, printer: &Printer) -> Option<PushdownLimit> {
    let mut loosened = None;
    let mut leaf = |part: &Expr| {
        let leaf = SourceFilter::of(part)?;
        let (filter, needs) = test(&leaf, &printer.label(part), printer)?;
        loosened = loosened.or(matches!(leaf.shape, SourceFilterKind::In(_)).then_some(PushdownLimit::InAsRange));
        Ok((filter, vec![needs]))
    };
    match translate(expr, &mut leaf) {
        Ok((filter, needs)) => {
            at_stage.filters.push((number, filter));
            for needs in needs {
                if !at_stage.needs.contains(&needs) {
                    at_stage.needs.push(needs);
                }
            }
            loosened
        }
        Err(limit) => Some(limit),
    }
}

fn test(leaf: &SourceFilter, sql: &str, printer: &Printer) -> Result<(Filter, RequiredStats), PushdownLimit> {
    use Comparison::*;
    let column = &printer.schema[leaf.column];
    let has_bounds = column.ty.has_logged_bounds();
    let (wanted, null, low, high) = match (&leaf.shape, leaf.negated) {
        _ if !column.ty.is_ordered() => return Err(PushdownLimit::Type),
        (SourceFilterKind::IsNull, false) => (ValueSet::default(), true, false, false),
        (SourceFilterKind::IsNull, true) => (everything(), false, false, false),
        (SourceFilterKind::Compare(NullSafeEqual, _), false) if !has_bounds => (everything(), false, false, false),
        _ if !has_bounds => return Err(PushdownLimit::Type),
        (SourceFilterKind::Compare(Less | LessOrEqual, _), _) => (leaf.wanted(), false, true, false),
        (SourceFilterKind::Compare(Greater | GreaterOrEqual, _), _) => (leaf.wanted(), false, false, true),
        (SourceFilterKind::Compare(comparison, _), negated) => {
            (leaf.wanted(), negated && *comparison == NullSafeEqual, true, true)
        }
        (SourceFilterKind::In(list), false) => (span_of(list), false, true, true),
        (SourceFilterKind::StartsWith(_), false) => (leaf.wanted(), false, true, true),
        (SourceFilterKind::In(_) | SourceFilterKind::StartsWith(_), true) => return Err(PushdownLimit::Negation),
        _ => return Err(PushdownLimit::Pattern),
    };
    if !column.indexed {
        return Err(PushdownLimit::NotIndexed);
    }
    Ok((leaf.filter(wanted, null, sql), RequiredStats { column: leaf.column, low, high }))
}
