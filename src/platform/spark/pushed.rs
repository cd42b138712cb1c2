//! The kinds of condition that Spark can push down to a data source.

use super::limit::PushdownLimit;
use crate::model::{ColumnId, Value};
use crate::pruning::{ConditionTest, Cut, Filter, ValueSet, values_for};
use crate::sql::optimizer::tree::{split, with_constant};
use crate::sql::{Comparison, Expr, ExprKind, InList, Simplified};

pub enum SourceFilterKind<'a> {
    IsNull,
    Compare(Comparison, &'a Value<'static>),
    In(&'a InList),
    StartsWith(String),
    EndsWith(String),
    Contains(String),
    /// A boolean column by itself.
    Flag,
}

/// A test of a bare column against constants, perhaps under a NOT.
pub struct SourceFilter<'a> {
    pub column: ColumnId,
    pub shape: SourceFilterKind<'a>,
    pub negated: bool,
    /// The condition without the NOT.
    pub expr: &'a Expr,
}

impl<'a> SourceFilter<'a> {
    pub fn of(expr: &'a Expr) -> Result<SourceFilter<'a>, PushdownLimit> {
        let negated = expr.kind == ExprKind::Not;
        let expr = if negated { &expr.operands[0] } else { expr };
        let (subject, shape) = match &expr.kind {
            ExprKind::Column(_) => (expr, SourceFilterKind::Flag),
            ExprKind::IsNull => (&expr.operands[0], SourceFilterKind::IsNull),
            ExprKind::In(list) => (&expr.operands[0], SourceFilterKind::In(list)),
            ExprKind::Like(pattern) => match pattern.simplified() {
                Simplified::StartsWith(text) => (&expr.operands[0], SourceFilterKind::StartsWith(text)),
                Simplified::EndsWith(text) => (&expr.operands[0], SourceFilterKind::EndsWith(text)),
                Simplified::Contains(text) => (&expr.operands[0], SourceFilterKind::Contains(text)),
                _ => return Err(PushdownLimit::Pattern),
            },
            _ => {
                let (subject, comparison, value) = with_constant(expr).ok_or_else(|| obstacle(expr))?;
                (subject, SourceFilterKind::Compare(comparison, value))
            }
        };
        Ok(SourceFilter { column: subject.as_column().ok_or(PushdownLimit::Function)?, shape, negated, expr })
    }

    pub fn filter(&self, wanted: ValueSet, null: bool, sql: &str) -> Filter {
        Filter::leaf(ConditionTest::Values { column: self.column, through: None, wanted, null }, sql)
    }

    /// The non-NULL values that satisfy the filter.
    pub fn wanted(&self) -> ValueSet {
        values_for(self.expr, !self.negated).map_or_else(everything, |(_, _, wanted, _)| wanted)
    }
}

pub fn obstacle(expr: &Expr) -> PushdownLimit {
    if expr.columns().len() > 1 { PushdownLimit::TwoColumns } else { PushdownLimit::Function }
}

pub fn everything() -> ValueSet {
    ValueSet::default().complement()
}

/// The range from the list's least value to its greatest.
pub fn span_of(list: &InList) -> ValueSet {
    let ends = list.sorted.first().zip(list.sorted.last());
    ValueSet::of(ends.map(|(least, most)| (Cut::before(least.clone()), Cut::after(most.clone()))))
}

/// A filter, with the extra results that `translate` collected from its leaves.
type Translated<T> = Result<(Filter, Vec<T>), PushdownLimit>;

/// Translates a tree of AND and OR, calling `leaf` for the rest. An AND keeps its usable sides. An OR needs all.
pub fn translate<T>(expr: &Expr, leaf: &mut dyn FnMut(&Expr) -> Translated<T>) -> Translated<T> {
    if !matches!(expr.kind, ExprKind::And | ExprKind::Or) {
        return leaf(expr);
    }
    let (mut filters, mut extras, mut limit) = (Vec::new(), Vec::new(), None);
    for side in split(expr, &expr.kind) {
        match translate(side, leaf) {
            Ok((filter, more)) => {
                filters.push(filter);
                extras.extend(more);
            }
            Err(cause) => limit = limit.or(Some(cause)),
        }
    }
    match (limit, expr.kind == ExprKind::And) {
        (Some(limit), _) if filters.is_empty() => Err(limit),
        (_, true) => Ok((Filter::All(filters), extras)),
        (Some(_), false) => Err(PushdownLimit::Or),
        (None, false) => Ok((Filter::any(filters), extras)),
    }
}
