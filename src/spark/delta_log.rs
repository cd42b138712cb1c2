//! Which data filters Delta tests on the statistics in its log.

use super::Limit;
use super::print::Printer;
use super::pushed::{Leaf, Shape, everything, span_of, translate};
use crate::predicate::{Comparison, Expr};
use crate::prune::{Filter, Needs, Pass, ValueSet};

/// Adds what Delta makes of `expr` to `pass`, and tells what held it back.
pub fn add(expr: &Expr, number: usize, pass: &mut Pass, printer: &Printer) -> Option<Limit> {
    let mut loosened = None;
    let mut leaf = |part: &Expr| {
        let leaf = Leaf::of(part)?;
        let (filter, needs) = test(&leaf, &printer.label(part), printer)?;
        loosened = loosened.or(matches!(leaf.shape, Shape::In(_)).then_some(Limit::InAsRange));
        Ok((filter, vec![needs]))
    };
    match translate(expr, &mut leaf) {
        Ok((filter, needs)) => {
            pass.filters.push((number, filter));
            for needs in needs {
                if !pass.needs.contains(&needs) {
                    pass.needs.push(needs);
                }
            }
            loosened
        }
        Err(limit) => Some(limit),
    }
}

fn test(leaf: &Leaf, sql: &str, printer: &Printer) -> Result<(Filter, Needs), Limit> {
    use Comparison::*;
    let column = &printer.schema[leaf.column];
    let has_bounds = column.ty.has_logged_bounds();
    let (wanted, null, low, high) = match (&leaf.shape, leaf.negated) {
        _ if !column.ty.is_ordered() => return Err(Limit::Type),
        (Shape::IsNull, false) => (ValueSet::default(), true, false, false),
        (Shape::IsNull, true) => (everything(), false, false, false),
        (Shape::Compare(NullSafeEqual, _), false) if !has_bounds => (everything(), false, false, false),
        _ if !has_bounds => return Err(Limit::Type),
        (Shape::Compare(Less | LessOrEqual, _), _) => (leaf.wanted(), false, true, false),
        (Shape::Compare(Greater | GreaterOrEqual, _), _) => (leaf.wanted(), false, false, true),
        (Shape::Compare(comparison, _), negated) => {
            (leaf.wanted(), negated && *comparison == NullSafeEqual, true, true)
        }
        (Shape::In(list), false) => (span_of(list), false, true, true),
        (Shape::StartsWith(_), false) => (leaf.wanted(), false, true, true),
        (Shape::In(_) | Shape::StartsWith(_), true) => return Err(Limit::Negation),
        _ => return Err(Limit::Pattern),
    };
    if !column.indexed {
        return Err(Limit::NotIndexed);
    }
    Ok((leaf.filter(wanted, null, sql), Needs { column: leaf.column, low, high }))
}
