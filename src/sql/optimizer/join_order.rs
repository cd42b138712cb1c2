//! Reorders inner joins so that each has a condition, as Catalyst does without table statistics.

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
