//! Reorders joins as Catalyst does without table statistics. The order decides which filters it then infers.

use super::inference::is_deterministic;
use crate::sql::plan::{Analysis, Attributes, JoinKind, Operator, Plan, PlanCondition};

fn is_inner_join(plan: &Plan) -> bool {
    match &plan.operator {
        Operator::Join { kind, conditions, .. } => {
            *kind == JoinKind::Inner && conditions.iter().all(PlanCondition::is_deterministic)
        }
        Operator::Filter(conditions) => {
            conditions.iter().all(PlanCondition::is_deterministic) && is_inner_join(&plan.inputs[0])
        }
        _ => false,
    }
}

/// Orders inner joins so that each has a condition.
pub fn reorder_joins(mut plan: Plan, analysis: &Analysis) -> Plan {
    let (mut rest, mut conditions) = (Vec::new(), Vec::new());
    while is_inner_join(&plan) {
        conditions.splice(0..0, plan.operator.conditions().iter().cloned());
        rest.extend(
            plan.inputs.drain(1..).map(|right| reorder_joins(right, analysis)).map(|it| (analysis.output(&it), it)),
        );
        plan = plan.inputs.swap_remove(0);
    }
    plan.inputs = plan.inputs.into_iter().map(|input| reorder_joins(input, analysis)).collect();
    rest.reverse();
    let mut joined = analysis.output(&plan);
    while !rest.is_empty() {
        let is_connected = |(own, _): &(Attributes, Plan)| {
            conditions.iter().map(|it| &it.attributes).any(|used| {
                !used.is_subset(&joined)
                    && !used.is_subset(own)
                    && used.iter().all(|it| joined.contains(it) || own.contains(it))
            })
        };
        let (own, right) = rest.remove(rest.iter().position(is_connected).unwrap_or(0));
        joined.extend(own);
        let on = conditions.extract_if(.., |it| it.attributes.is_subset(&joined) && !it.has_subquery()).collect();
        plan = plan.joined(right, JoinKind::Inner, on);
    }
    plan.filtered(conditions)
}

/// Moves each semi or anti join down to the side of another join that its conditions are about.
pub fn sink_semi_joins(plan: &mut Plan, analysis: &Analysis) {
    if let (Operator::Join { kind: JoinKind::Semi | JoinKind::Anti, conditions, .. }, [left, right]) =
        (&plan.operator, &plan.inputs[..])
    {
        let used =
            &Attributes::from_iter(conditions.iter().flat_map(|it| &it.attributes).copied()) - &analysis.output(right);
        let sides = match &left.operator {
            Operator::Project(definitions) if definitions.iter().all(|(_, expr)| is_deterministic(expr)) => 0..1,
            Operator::Join { kind: JoinKind::Inner, .. } => 0..2,
            Operator::Join { kind: JoinKind::Left, .. } => 0..1,
            Operator::Join { kind: JoinKind::Right, .. } => 1..2,
            _ => 0..0,
        };
        let is_movable = !conditions.is_empty() && conditions.iter().all(PlanCondition::is_deterministic);
        if let Some(side) =
            sides.into_iter().find(|side| is_movable && used.is_subset(&analysis.output(&left.inputs[*side])))
        {
            plan.update(|mut semi| {
                let mut left = semi.inputs.remove(0);
                left.inputs[side]
                    .update(|input| Plan { inputs: [input].into_iter().chain(semi.inputs).collect(), ..semi });
                left
            });
        }
    }
    plan.inputs.iter_mut().for_each(|input| sink_semi_joins(input, analysis));
}
