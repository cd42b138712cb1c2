//! Splits an expression into the conditions that the optimizer moves separately.

use super::expressions::Optimizer;
use super::inference::null_sources_of;
use super::tree::{is_not_null, replaced, split, truth_of};
use crate::model::Span;
use crate::sql::expr::{Expr, ExprKind};
use crate::sql::plan::{Attributes, PlanCondition, attributes_of};

impl Optimizer<'_> {
    pub fn typed_conditions(&self, expr: Expr) -> Vec<PlanCondition> {
        let span = expr.span;
        self.conditions(expr, Some(span), false)
    }

    pub fn inferred_conditions(&self, expr: Expr) -> Vec<PlanCondition> {
        self.conditions(expr, None, true)
    }

    /// What `condition` becomes as `expr`. That is still what the user typed if only its names differ.
    pub fn changed(&self, condition: &PlanCondition, expr: Expr, is_rewritten: bool) -> Vec<PlanCondition> {
        self.conditions(expr, condition.typed, condition.is_rewritten || is_rewritten)
    }

    fn conditions(&self, expr: Expr, typed: Option<Span>, is_rewritten: bool) -> Vec<PlanCondition> {
        // The halves of a BETWEEN share its text.
        let has_own_text = |part: &Expr| !is_rewritten && part.span != expr.span;
        if expr.kind == ExprKind::And && expr.operands.iter().all(has_own_text) {
            return expr.operands.into_iter().flat_map(|part| self.typed_conditions(part)).collect();
        }
        let simplified = self.simplified(&expr);
        if truth_of(&simplified) == Some(Some(true)) {
            return Vec::new();
        }
        let (parts, attributes) =
            (Vec::from_iter(split(&simplified, &ExprKind::And).into_iter().cloned()), attributes_of([&expr]));
        let has_subquery = |expr: &Expr| expr.subqueries().next().is_some();
        if parts.iter().all(|part| attributes_of([part]) == attributes && has_subquery(part) == has_subquery(&expr)) {
            return vec![PlanCondition { expr, simplified: parts, attributes, typed, is_rewritten }];
        }
        let on_its_own = |expr: Expr| {
            let attributes = attributes_of([&expr]);
            PlanCondition { simplified: vec![expr.clone()], expr, attributes, typed, is_rewritten: true }
        };
        parts.into_iter().map(on_its_own).collect()
    }

    /// Whether the conditions drop the rows that an outer join pads with NULLs for these attributes.
    pub fn rejects_nulls(&self, conditions: &[PlanCondition], padded: &Attributes) -> bool {
        let rejects = |expr: &Expr| {
            let null = |part: &Expr| part.as_column().map(|_| Expr::literal(None, part.ty, part.span));
            let attributes = attributes_of([expr]);
            null_sources_of(expr).into_iter().any(|source| source.as_column().is_some_and(|it| padded.contains(&it)))
                || (!attributes.is_empty()
                    && attributes.is_subset(padded)
                    && truth_of(&self.simplified(&replaced(expr, &null))).is_some_and(|truth| truth != Some(true)))
        };
        conditions.iter().flat_map(|condition| &condition.simplified).any(rejects)
    }
}

impl PlanCondition {
    pub fn is_false(&self) -> bool {
        self.simplified.iter().any(|part| truth_of(part).is_some())
    }

    pub fn is_deterministic(&self) -> bool {
        super::inference::is_deterministic(&self.expr)
    }

    /// Its conjuncts, and the `IS NOT NULL` that each implies.
    pub fn with_not_nulls(&self) -> impl Iterator<Item = Expr> {
        let not_nulls = self.simplified.iter().flat_map(null_sources_of).cloned().map(is_not_null);
        self.simplified.iter().cloned().chain(not_nulls)
    }
}
