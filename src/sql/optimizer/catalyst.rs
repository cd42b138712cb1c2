//! Runs the optimizer's rules in Catalyst's order, and turns subqueries into joins where it does.

use std::cell::{Cell, RefCell};

use super::decorrelation::{Decorrelation, value_without_rows};
use super::expressions::Optimizer;
use super::inference::using_constants;
use super::join_order::{reorder_joins, sink_semi_joins};
use super::pruning::{propagate_empty, prune};
use super::pushdown::Pushing;
use super::tree::{condition, is_null, replaced};
use crate::model::Span;
use crate::sql::expr::{Expr, ExprKind};
use crate::sql::plan::{Analysis, Attributes, JoinKind, Operator, Plan, PlanCondition, Root, attributes_of};
use crate::sql::session::Session;
use crate::sql::syntax::SubqueryKind;

/// A subquery may need a second copy of the query around it, so nested ones multiply.
const MOST_PLANS: usize = 1000;

pub struct Catalyst<'a> {
    analysis: &'a Analysis,
    session: &'a Session,
    /// Set when a rule is left out because the statement is too large for it.
    pub is_cut_short: Cell<bool>,
    plans: Cell<usize>,
    /// Spark runs a subquery that it cannot decorrelate once for each distinct outer value. These plans find those values.
    domains: RefCell<Vec<Root>>,
}

pub struct OptimizedSubquery {
    pub root: Root,
    /// What was pulled out of it, to be the condition of its join.
    conditions: Vec<PlanCondition>,
    global_aggregates: usize,
    /// Some use of an outer column is left in it.
    is_dependent: bool,
}

impl<'a> Catalyst<'a> {
    pub fn new(analysis: &'a Analysis, session: &'a Session) -> Self {
        Catalyst { analysis, session, is_cut_short: Cell::new(false), plans: Cell::new(0), domains: RefCell::default() }
    }

    pub fn pushing(&self) -> Pushing<'_> {
        Pushing { analysis: self.analysis, optimizer: self.optimizer(), is_cut_short: &self.is_cut_short }
    }

    fn optimizer(&self) -> Optimizer<'a> {
        Optimizer::new(&self.analysis.attributes, self.session)
    }

    /// Past this, the plans are incomplete and must not be used.
    pub fn is_exhausted(&self) -> bool {
        self.plans.get() > MOST_PLANS
    }

    /// A plan that one of the optimized plans needs to have run, and that is not optimized yet.
    pub fn next_domain(&self) -> Option<Root> {
        self.domains.borrow_mut().pop().filter(|_| !self.is_exhausted())
    }

    pub fn optimize(&self, (mut plan, required): Root) -> Root {
        self.plans.set(self.plans.get() + 1);
        if self.is_exhausted() {
            return (Plan::leaf(Operator::Empty), required);
        }
        let pushing = self.pushing();
        let settled = |mut plan: Plan| {
            // A filter can pass a window or a random value once nothing uses that.
            for _ in 0..2 {
                plan = pushing.push(plan, Vec::new());
                prune(&mut plan, &required, self.analysis);
            }
            plan
        };
        self.join_lateral_subqueries(&mut plan);
        plan = settled(reorder_joins(plan, self.analysis));
        sink_semi_joins(&mut plan, self.analysis);
        self.join_scalar_subqueries(&mut plan);
        plan = settled(plan);
        pushing.infer_filters(&mut plan, &required);
        plan = settled(plan);
        pushing.add_implied(&mut plan);
        propagate_empty(&mut plan, &self.optimizer());
        self.join_predicate_subqueries(&mut plan);
        (pushing.push(plan, Vec::new()), required)
    }

    /// `around` is the plan whose rows the subquery is evaluated on.
    pub fn subquery(&self, index: usize, around: Option<&Plan>) -> OptimizedSubquery {
        let subquery = &self.analysis.subqueries[index];
        let (mut plan, mut required) = (subquery.plan.clone(), Attributes::from_iter(subquery.output.iter().copied()));
        prune(&mut plan, &required, self.analysis);
        let mut decorrelation = Decorrelation { outer: &subquery.outer, global_aggregates: 0 };
        let conditions = decorrelation.pull_up(&mut plan, false);
        required.extend(conditions.iter().flat_map(|condition| &condition.attributes));
        let (left, global_aggregates) = (&plan.references() & &subquery.outer, decorrelation.global_aggregates);
        let is_dependent = !left.is_empty();
        if is_dependent || (global_aggregates > 0 && subquery.kind != SubqueryKind::Scalar) {
            self.domains.borrow_mut().extend(around.map(|around| (around.clone(), subquery.outer.clone())));
        }
        OptimizedSubquery { root: self.optimize((plan, required)), conditions, global_aggregates, is_dependent }
    }

    fn join_lateral_subqueries(&self, plan: &mut Plan) {
        plan.inputs.iter_mut().for_each(|input| self.join_lateral_subqueries(input));
        let (Operator::Join { kind, conditions, is_lateral: is_lateral @ true }, [left, right]) =
            (&mut plan.operator, &mut plan.inputs[..])
        else {
            return;
        };
        *is_lateral = false;
        let outer = &self.analysis.outer_references(right) & &self.analysis.output(left);
        let mut decorrelation = Decorrelation { outer: &outer, global_aggregates: 0 };
        let pulled = decorrelation.pull_up(right, false);
        if decorrelation.global_aggregates > 0 || !right.references().is_disjoint(&outer) {
            self.domains.borrow_mut().push((left.clone(), outer.clone()));
        }
        let used = outer.iter().map(|attribute| self.analysis.column(*attribute, Span::default())).collect();
        left.update(|left| left.under(Operator::Sort(used)));
        if decorrelation.global_aggregates == 0 {
            return conditions.extend(pulled);
        }
        // The subquery has a row even where nothing matches, and the written condition is tested on that row.
        let (written, is_inner) =
            (std::mem::replace(conditions, pulled), std::mem::replace(kind, JoinKind::Single) == JoinKind::Inner);
        let tested = written.iter().map(|condition| condition.expr.clone()).collect();
        plan.update(|plan| if is_inner { plan.filtered(written) } else { plan.under(Operator::Sort(tested)) });
    }

    fn join_scalar_subqueries(&self, plan: &mut Plan) {
        if plan.is_empty() {
            return;
        }
        plan.inputs.iter_mut().for_each(|input| self.join_scalar_subqueries(input));
        let is_correlated_scalar = |index: &usize| {
            let subquery = &self.analysis.subqueries[*index];
            subquery.kind == SubqueryKind::Scalar && !subquery.outer.is_empty()
        };
        let found = plan.operator.expressions().into_iter().flat_map(Expr::subqueries).filter(is_correlated_scalar);
        for index in indexmap::IndexSet::<usize>::from_iter(found) {
            let (Operator::Filter(_) | Operator::Project(_), [input]) = (&plan.operator, &mut plan.inputs[..]) else {
                return;
            };
            let written = &self.analysis.subqueries[index];
            let column = self.analysis.column(written.output[0], Span::default());
            let OptimizedSubquery { root: (right, _), conditions, global_aggregates, is_dependent } =
                self.subquery(index, Some(input));
            let unmatched =
                value_without_rows(&written.plan, column.clone(), &self.optimizer()).filter(|_| global_aggregates == 1);
            let value = match (&unmatched, global_aggregates) {
                (Some(unmatched), _) if unmatched.as_literal() == Some(&None) => column,
                (Some(unmatched), _) => {
                    Expr { ty: column.ty, ..condition(ExprKind::Coalesce, [column, unmatched.clone()]) }
                }
                (None, 0) => column,
                (None, _) => Expr { ty: column.ty, ..condition(ExprKind::unknown_call("subquery"), [column]) },
            };
            let kind = if unmatched.is_some() && !is_dependent { JoinKind::Left } else { JoinKind::Single };
            input.update(|input| input.joined(right, kind, conditions));
            let with_value =
                |expr: &Expr| replaced(expr, &|part| (part.as_subquery() == Some(index)).then(|| value.clone()));
            match &mut plan.operator {
                Operator::Filter(conditions) => {
                    let changed = |it: PlanCondition| {
                        let uses_it = it.expr.subqueries().any(|other| other == index);
                        if uses_it { self.optimizer().changed(&it, with_value(&it.expr), true) } else { vec![it] }
                    };
                    *conditions = std::mem::take(conditions).into_iter().flat_map(changed).collect();
                }
                Operator::Project(definitions) => definitions.iter_mut().for_each(|(_, expr)| *expr = with_value(expr)),
                _ => {}
            }
        }
    }

    /// Turns `EXISTS` and `IN` into semi and anti joins. That comes after inference, so no filter crosses these joins.
    fn join_predicate_subqueries(&self, plan: &mut Plan) {
        if plan.is_empty() {
            return;
        }
        plan.inputs.iter_mut().for_each(|input| self.join_predicate_subqueries(input));
        let Operator::Filter(conditions) = &mut plan.operator else { return };
        let (mut with_subquery, plain): (Vec<_>, Vec<_>) =
            std::mem::take(conditions).into_iter().partition(PlanCondition::has_subquery);
        let constants = Vec::from_iter(plain.iter().flat_map(|it| it.simplified.iter().cloned()));
        let mut joined = plan.inputs.swap_remove(0).filtered(plain);
        with_subquery.retain(|written| {
            let [test] = &written.simplified[..] else { return true };
            let is_negated = test.kind == ExprKind::Not;
            let index = if is_negated { &test.operands[0] } else { test }.as_subquery();
            let Some(index) = index.filter(|index| self.analysis.subqueries[*index].kind != SubqueryKind::Scalar)
            else {
                return true;
            };
            let equalities = &self.analysis.subqueries[index].equalities;
            let OptimizedSubquery { root: (mut right, required), conditions, global_aggregates, .. } =
                self.subquery(index, Some(&joined));
            // Spark has propagated the filter's constants into the subquery's conditions.
            let with_constants = |it: &PlanCondition| {
                let expr = using_constants(
                    &it.expr,
                    &Vec::from_iter(&constants),
                    &self.analysis.attributes,
                    self.session.rules,
                );
                if expr == it.expr { vec![it.clone()] } else { self.optimizer().changed(it, expr, true) }
            };
            let mut conditions = Vec::from_iter(conditions.iter().flat_map(with_constants));
            for equality in equalities {
                // `NOT IN` also drops a row whose comparison is NULL.
                let equality = if is_negated {
                    condition(ExprKind::Or, [equality.clone(), is_null(equality.clone())])
                } else {
                    equality.clone()
                };
                conditions.extend(self.optimizer().changed(written, equality, true));
            }
            let mut kind = if is_negated { JoinKind::Anti } else { JoinKind::Semi };
            if global_aggregates > 0 {
                // It has a row even where nothing matches, so its conditions filter neither side.
                let used = &required | &attributes_of(equalities);
                right = right.under(Operator::Sample);
                let columns = used.iter().map(|attribute| self.analysis.column(*attribute, Span::default())).collect();
                let unknown = Expr { operands: columns, ..condition(ExprKind::unknown_call("subquery"), []) };
                (kind, conditions) = (JoinKind::Single, self.optimizer().changed(written, unknown, true));
            }
            joined.update(|left| left.joined(right, kind, conditions));
            false
        });
        *plan = joined.filtered(with_subquery);
    }
}
