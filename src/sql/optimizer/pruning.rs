//! Removes the parts of a plan that cannot change its result: unused values, needless joins, and what has no rows.

use super::expressions::Optimizer;
use super::tree::balanced;
use crate::sql::comparison::Comparison;
use crate::sql::expr::{ExprKind, Opaque};
use crate::sql::plan::{Analysis, Attributes, JoinKind, Operator, Plan};

/// Aggregates that give the same result however often a row is repeated.
const IGNORE_REPEATS: [&str; 6] = ["min", "max", "bit_and", "bit_or", "collect_set", "approx_count_distinct"];

pub fn prune(plan: &mut Plan, required: &Attributes, analysis: &Analysis) {
    prune_below(plan, required, false, analysis);
}

fn prune_below(plan: &mut Plan, required: &Attributes, mut ignores_repeats: bool, analysis: &Analysis) {
    let is_needless = |Plan { operator, inputs }: &Plan| {
        let Operator::Join { kind: kind @ (JoinKind::Left | JoinKind::Right), .. } = operator else { return None };
        let padded = usize::from(*kind == JoinKind::Left);
        let is_unused = required.is_disjoint(&analysis.output(&inputs[padded]));
        (is_unused && !inputs[padded].is_empty() && (ignores_repeats || matches_once(operator, &inputs[padded])))
            .then_some(padded)
    };
    if let (Some(padded), Operator::Join { conditions, .. }) = (is_needless(plan), &mut plan.operator) {
        conditions.clear();
        plan.inputs[padded].update(|input| input.under(Operator::Empty));
    }
    let needed = plan.operator.needs(required);
    match &mut plan.operator {
        Operator::Project(definitions) => definitions.retain(|(attribute, _)| needed.contains(attribute)),
        Operator::Aggregate { functions, .. } => {
            functions.retain(|(attribute, _)| needed.contains(attribute));
            ignores_repeats = functions.iter().all(|(_, function)| {
                matches!(&function.kind, ExprKind::Opaque(Opaque::Call(name)) if IGNORE_REPEATS.contains(&name.as_str()))
            });
        }
        Operator::Window { functions, .. } => {
            functions.retain(|(attribute, _)| needed.contains(attribute));
            if functions.is_empty() {
                plan.operator = Operator::Project(Vec::new());
            }
            ignores_repeats = false;
        }
        Operator::Union { output, branches } => {
            for branch in branches {
                let mut outputs = output.iter();
                branch.retain(|_| outputs.next().is_some_and(|attribute| required.contains(attribute)));
            }
            output.retain(|attribute| required.contains(attribute));
            ignores_repeats = false;
        }
        _ => ignores_repeats = false,
    }
    plan.inputs.iter_mut().for_each(|input| prune_below(input, &needed, ignores_repeats, analysis));
}

/// Whether `side` is grouped by nothing but the join's keys.
fn matches_once(join: &Operator, mut side: &Plan) -> bool {
    while matches!(side.operator, Operator::Project(_) | Operator::Filter(_) | Operator::Sort(_)) {
        side = &side.inputs[0];
    }
    let Operator::Aggregate { keys, .. } = &side.operator else { return false };
    let equalities = join.conditions().iter().filter(|it| it.expr.kind == ExprKind::Compare(Comparison::Equal));
    let is_joined =
        |key: &usize| equalities.clone().any(|it| it.expr.operands.iter().any(|side| side.as_column() == Some(*key)));
    !keys.is_empty() && keys.iter().all(is_joined)
}

/// Marks each plan that can have no rows, as Catalyst's `PropagateEmptyRelation` does.
pub fn propagate_empty(plan: &mut Plan, optimizer: &Optimizer) {
    plan.inputs.iter_mut().for_each(|input| propagate_empty(input, optimizer));
    let is_empty = |input: usize| plan.inputs[input].is_empty();
    let has_no_rows = match &plan.operator {
        Operator::Empty | Operator::Aggregate { is_global: true, .. } => false,
        _ if plan.inputs.is_empty() => false,
        Operator::Join { kind: JoinKind::Inner | JoinKind::Semi, .. } => is_empty(0) || is_empty(1),
        Operator::Join { kind: JoinKind::Right, .. } => is_empty(1),
        Operator::Join { kind: JoinKind::Full, .. } | Operator::Union { .. } => plan.inputs.iter().all(Plan::is_empty),
        Operator::Filter(conditions) => {
            is_empty(0)
                || optimizer
                    .run(&balanced(&ExprKind::And, conditions.iter().map(|it| it.expr.clone()).collect()))
                    .is_none()
        }
        _ => is_empty(0),
    };
    if has_no_rows {
        plan.update(|plan| plan.under(Operator::Empty));
    }
}
