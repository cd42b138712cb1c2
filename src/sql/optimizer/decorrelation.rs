//! Takes the conditions on an outer query's columns out of a subquery, so that it can be joined to that query.

use super::expressions::Optimizer;
use super::tree::replaced;
use crate::model::{Type, Value};
use crate::sql::comparison::Comparison;
use crate::sql::expr::{Expr, ExprKind, Opaque};
use crate::sql::plan::{Attributes, JoinKind, Operator, Plan, PlanCondition, attributes_of};

pub struct Decorrelation<'a> {
    pub outer: &'a Attributes,
    /// How many aggregates without `GROUP BY` the conditions were pulled through. Each gives a row even for no match.
    pub global_aggregates: usize,
}

impl Decorrelation<'_> {
    /// Above an aggregate, a condition holds only if it picks whole groups: an inner column equals an outer value.
    fn picks_groups(&self, condition: &PlanCondition) -> bool {
        let is_outer = |side: &Expr| attributes_of([side]).is_subset(self.outer);
        let is_equality =
            matches!(condition.expr.kind, ExprKind::Compare(Comparison::Equal | Comparison::NullSafeEqual));
        let sides = &condition.expr.operands;
        is_outer(&condition.expr)
            || (is_equality && (0..2).any(|side| sides[side].as_column().is_some() && is_outer(&sides[1 - side])))
    }

    pub fn pull_up(&mut self, plan: &mut Plan, is_grouped: bool) -> Vec<PlanCondition> {
        let (sides, groups) = match &plan.operator {
            Operator::Filter(_) | Operator::Project(_) | Operator::Sort(_) | Operator::Generate(_) => (0..1, false),
            Operator::Aggregate { .. } | Operator::Window { .. } | Operator::Limit(_) => (0..1, true),
            Operator::Join { kind: JoinKind::Inner, .. } => (0..2, false),
            Operator::Join { kind: JoinKind::Right, .. } => (1..2, false),
            Operator::Join { kind, .. } if *kind != JoinKind::Full => (0..1, false),
            _ => return Vec::new(),
        };
        let mut pulled =
            Vec::from_iter(plan.inputs[sides].iter_mut().flat_map(|input| self.pull_up(input, is_grouped || groups)));
        let inner = Vec::from_iter(pulled.iter().flat_map(|it| it.attributes.difference(self.outer)).copied());
        match &mut plan.operator {
            Operator::Filter(conditions) | Operator::Join { kind: JoinKind::Inner, conditions, .. } => {
                pulled.extend(conditions.extract_if(.., |it| {
                    !it.attributes.is_disjoint(self.outer)
                        && !it.has_subquery()
                        && (!is_grouped || self.picks_groups(it))
                }));
            }
            Operator::Aggregate { keys, is_global, .. } if !pulled.is_empty() => {
                keys.extend(inner);
                self.global_aggregates += usize::from(std::mem::take(is_global));
            }
            Operator::Window { partition, .. } => partition.extend(inner),
            // The limit is now one for each outer row, so it does not end the scan early.
            Operator::Limit(_) if !pulled.is_empty() => plan.operator = Operator::Sample,
            _ => {}
        }
        pulled
    }
}

/// What `value` is for an outer row that matches nothing, if `plan` only computes from one aggregate of all its rows.
pub fn value_without_rows(mut plan: &Plan, mut value: Expr, optimizer: &Optimizer) -> Option<Expr> {
    loop {
        let is_last = match plan.operator {
            Operator::Project(_) | Operator::Sort(_) => false,
            Operator::Aggregate { is_global: true, .. } => true,
            _ => return None,
        };
        for (attribute, definition) in plan.operator.definitions().iter().rev() {
            let is_named = |names: &[&str]| matches!(&definition.kind, ExprKind::Opaque(Opaque::Call(name)) if names.contains(&name.as_str()));
            let definition = match is_last {
                true if is_named(&["count"]) => Expr::literal(Some(Value::Number(0)), Type::Long, value.span),
                true if is_named(&[
                    "min",
                    "max",
                    "sum",
                    "avg",
                    "mean",
                    "first",
                    "last",
                    "any_value",
                    "stddev_samp",
                ]) =>
                {
                    Expr::literal(None, definition.ty, value.span)
                }
                _ => definition.clone(),
            };
            value = replaced(&value, &|part| (part.as_column() == Some(*attribute)).then(|| definition.clone()));
            // Aliases can make it grow exponentially.
            if value.walk().nth(1000).is_some() {
                return None;
            }
        }
        if is_last {
            return Some(optimizer.folded(value)).filter(|value| value.as_literal().is_some());
        }
        plan = &plan.inputs[0];
    }
}
