//! The few shapes of condition that a data source is told about.

use super::Limit;
use super::tree::with_constant;
use crate::model::{ColumnId, Value};
use crate::predicate::{Comparison, Expr, Kind, List, Simplified};
use crate::prune::{Cut, Filter, Test, ValueSet, values_for};

pub enum Shape<'a> {
    IsNull,
    Compare(Comparison, &'a Value<'static>),
    In(&'a List),
    StartsWith(String),
    EndsWith(String),
    Contains(String),
    /// A boolean column by itself.
    Flag,
}

/// A test of a bare column against constants, perhaps under a NOT.
pub struct Leaf<'a> {
    pub column: ColumnId,
    pub shape: Shape<'a>,
    pub negated: bool,
    /// Without the NOT.
    pub expr: &'a Expr,
}

impl<'a> Leaf<'a> {
    pub fn of(expr: &'a Expr) -> Result<Leaf<'a>, Limit> {
        let negated = expr.kind == Kind::Not;
        let expr = if negated { &expr.operands[0] } else { expr };
        let (subject, shape) = match &expr.kind {
            Kind::Column(_) => (expr, Shape::Flag),
            Kind::IsNull => (&expr.operands[0], Shape::IsNull),
            Kind::In(list) => (&expr.operands[0], Shape::In(list)),
            Kind::Like(pattern) => match pattern.simplified() {
                Simplified::StartsWith(text) => (&expr.operands[0], Shape::StartsWith(text)),
                Simplified::EndsWith(text) => (&expr.operands[0], Shape::EndsWith(text)),
                Simplified::Contains(text) => (&expr.operands[0], Shape::Contains(text)),
                _ => return Err(Limit::Pattern),
            },
            _ => {
                let (subject, comparison, value) = with_constant(expr).ok_or_else(|| obstacle(expr))?;
                (subject, Shape::Compare(comparison, value))
            }
        };
        Ok(Leaf { column: subject.as_column().ok_or(Limit::Function)?, shape, negated, expr })
    }

    pub fn filter(&self, wanted: ValueSet, null: bool, sql: &str) -> Filter {
        Filter::leaf(Test::Values { column: self.column, through: None, wanted, null }, sql)
    }

    /// The values, NULL apart, that meet it.
    pub fn wanted(&self) -> ValueSet {
        values_for(self.expr, !self.negated).map_or_else(everything, |(_, _, wanted, _)| wanted)
    }
}

pub fn obstacle(expr: &Expr) -> Limit {
    if expr.columns().len() > 1 { Limit::TwoColumns } else { Limit::Function }
}

pub fn everything() -> ValueSet {
    ValueSet::default().complement()
}

/// From the list's least value to its greatest.
pub fn span_of(list: &List) -> ValueSet {
    let ends = list.sorted.first().zip(list.sorted.last());
    ValueSet::of(ends.map(|(least, most)| (Cut::before(least.clone()), Cut::after(most.clone()))))
}

/// A filter, with whatever its leaves had to say.
type Translated<T> = Result<(Filter, Vec<T>), Limit>;

/// Translates AND and OR around `leaf`. An AND makes do with the sides that can be used, and an OR needs all.
pub fn translate<T>(expr: &Expr, leaf: &mut dyn FnMut(&Expr) -> Translated<T>) -> Translated<T> {
    if !matches!(expr.kind, Kind::And | Kind::Or) {
        return leaf(expr);
    }
    let (mut filters, mut extras, mut limit) = (Vec::new(), Vec::new(), None);
    for side in super::tree::split(expr, &expr.kind) {
        match translate(side, leaf) {
            Ok((filter, more)) => {
                filters.push(filter);
                extras.extend(more);
            }
            Err(cause) => limit = limit.or(Some(cause)),
        }
    }
    match (limit, expr.kind == Kind::And) {
        (Some(limit), _) if filters.is_empty() => Err(limit),
        (_, true) => Ok((Filter::All(filters), extras)),
        (Some(_), false) => Err(Limit::Or),
        (None, false) => Ok((Filter::any(filters), extras)),
    }
}
