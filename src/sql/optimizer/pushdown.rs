//! Moves each condition as far down the plan as it keeps its meaning.

use std::cell::Cell;

use super::expressions::Optimizer;
use super::inference::is_deterministic;
use super::tree::{implied, replaced};
use crate::sql::expr::Expr;
use crate::sql::plan::{Analysis, Attributes, Definition, JoinKind, Operator, Plan, PlanCondition, attributes_of};

/// Aliases that each use the one before twice make a condition grow exponentially.
const MOST_ADDED_PARTS: usize = 5000;
const GREATEST_DEPTH: usize = 300;

pub struct Pushing<'a> {
    pub analysis: &'a Analysis,
    pub optimizer: Optimizer<'a>,
    /// Set when a rule is left out because the statement is too large for it.
    pub is_cut_short: &'a Cell<bool>,
}

fn depth(expr: &Expr) -> usize {
    1 + expr.operands.iter().map(depth).max().unwrap_or(0)
}

fn without_repeats(conditions: Vec<PlanCondition>) -> Vec<PlanCondition> {
    let mut seen = indexmap::IndexSet::new();
    let is_new = Vec::from_iter(conditions.iter().map(|condition| seen.insert(&condition.simplified)));
    conditions.into_iter().zip(is_new).filter_map(|(condition, is_new)| is_new.then_some(condition)).collect()
}

fn take(conditions: &mut Vec<PlanCondition>, moves: impl Fn(&PlanCondition) -> bool) -> Vec<PlanCondition> {
    conditions.extract_if(.., |condition| moves(condition)).collect()
}

impl Pushing<'_> {
    /// The plan with `above` applied to its rows, and every filter pushed down.
    pub fn push(&self, mut plan: Plan, mut above: Vec<PlanCondition>) -> Plan {
        if above.iter().any(PlanCondition::is_false) {
            return self.push(plan, Vec::new()).under(Operator::Empty);
        }
        let mut below = vec![Vec::new(); plan.inputs.len()];
        let within = |keys: &[usize], it: &PlanCondition| {
            !it.attributes.is_empty() && it.attributes.iter().all(|it| keys.contains(it))
        };
        let is_deterministic = plan.operator.definitions().iter().all(|(_, expr)| is_deterministic(expr));
        match &mut plan.operator {
            Operator::Filter(own) => {
                let mut moved = take(own, PlanCondition::is_deterministic);
                if own.is_empty() {
                    moved.extend(above);
                    return self.push(plan.inputs.swap_remove(0), moved);
                }
                below[0] = moved;
            }
            Operator::Join { kind, conditions, .. } => {
                below = self.through_join(kind, conditions, &mut above, &plan.inputs).into()
            }
            _ if !is_deterministic => {}
            Operator::Project(definitions) => {
                above.retain(|it| {
                    self.substituted(it, definitions, false).map(|moved| below[0].extend(moved)).is_none()
                });
            }
            Operator::Aggregate { keys, .. } | Operator::Window { partition: keys, .. } => {
                below[0] = take(&mut above, |it| within(keys, it))
            }
            Operator::Generate(definitions) => {
                below[0] =
                    take(&mut above, |it| !definitions.iter().any(|(attribute, _)| it.attributes.contains(attribute)));
            }
            Operator::Sort(_) | Operator::Empty => below[0] = std::mem::take(&mut above),
            Operator::Union { output, branches } => {
                let moved =
                    take(&mut above, |it| !it.has_subquery() && (it.attributes.is_empty() || within(output, it)));
                for (branch, below) in branches.iter().zip(&mut below) {
                    let source = |(output, source): (&usize, &usize)| {
                        (*output, self.analysis.column(*source, Default::default()))
                    };
                    let sources = Vec::from_iter(output.iter().zip(branch).map(source));
                    // An edit of the text would change the other branches too, so it counts as rewritten.
                    below.extend(moved.iter().flat_map(|it| self.substituted(it, &sources, true)).flatten());
                }
            }
            _ => {}
        }
        plan.inputs = plan.inputs.into_iter().zip(below).map(|(input, below)| self.push(input, below)).collect();
        plan.filtered(without_repeats(above))
    }

    /// The condition in terms of what `definitions` compute from. `None` if it must stay above them.
    fn substituted(
        &self,
        condition: &PlanCondition,
        definitions: &[Definition],
        is_rewritten: bool,
    ) -> Option<Vec<PlanCondition>> {
        if !definitions.iter().any(|(attribute, _)| condition.attributes.contains(attribute)) {
            return Some(vec![PlanCondition {
                is_rewritten: condition.is_rewritten || is_rewritten,
                ..condition.clone()
            }]);
        }
        let (mut expr, mut used) = (condition.expr.clone(), condition.attributes.clone());
        for (attribute, definition) in definitions.iter().rev() {
            if !used.remove(attribute) {
                continue;
            }
            // A subquery's own plan names the attributes as they are here.
            if condition.has_subquery() || definition.subqueries().next().is_some() {
                return None;
            }
            let uses = expr.walk().filter(|part| part.as_column() == Some(*attribute)).count();
            if uses * (definition.walk().count() - 1) > MOST_ADDED_PARTS
                || depth(&expr) + depth(definition) > GREATEST_DEPTH
            {
                self.is_cut_short.set(true);
                return None;
            }
            expr = replaced(&expr, &|part| (part.as_column() == Some(*attribute)).then(|| definition.clone()));
            used.extend(attributes_of([definition]));
        }
        Some(self.optimizer.changed(condition, expr, true))
    }

    /// Returns the conditions for each side. Those that cannot move stay in `own` or `above`.
    fn through_join(
        &self,
        kind: &mut JoinKind,
        own: &mut Vec<PlanCondition>,
        above: &mut Vec<PlanCondition>,
        inputs: &[Plan],
    ) -> [Vec<PlanCondition>; 2] {
        use JoinKind::*;
        let sides = [0, 1].map(|side| self.analysis.output(&inputs[side]));
        let rejects = |side: usize| self.optimizer.rejects_nulls(above, &sides[side]);
        *kind = match *kind {
            Left if rejects(1) => Inner,
            Right if rejects(0) => Inner,
            Full => [[Full, Right], [Left, Inner]][usize::from(rejects(0))][usize::from(rejects(1))],
            other => other,
        };
        if *kind == Inner {
            own.extend(take(above, |it| !it.has_subquery()));
            above.extend(take(own, PlanCondition::has_subquery));
        }
        let below = [0, 1].map(|side| {
            let is_of_side = |it: &PlanCondition| it.attributes.is_subset(&sides[side]) && it.is_deterministic();
            let is_never_padded = if side == 0 { !matches!(kind, Right | Full) } else { matches!(kind, Inner | Right) };
            let mut moved = take(own, |it| kind.filters(side) && is_of_side(it));
            moved.extend(take(above, |it| is_never_padded && is_of_side(it)));
            moved
        });
        *own = without_repeats(std::mem::take(own));
        below
    }

    /// Adds what each join's conditions imply for one side: `a OR b` from `(a AND x) OR (b AND y)`.
    pub fn add_implied(&self, plan: &mut Plan) {
        if let Operator::Join { kind, conditions, .. } = &plan.operator {
            for (_, input) in plan.inputs.iter_mut().enumerate().filter(|(side, _)| kind.filters(*side)) {
                let own: Attributes = self.analysis.output(input);
                let movable = conditions.iter().filter(|it| it.is_deterministic() && !it.has_subquery());
                let parts = movable.flat_map(|it| &it.simplified);
                let parts = parts.filter_map(|part| implied(part, &|leaf| attributes_of([leaf]).is_subset(&own)));
                let added = parts.flat_map(|part| self.optimizer.inferred_conditions(part)).collect();
                input.update(|input| self.push(input, added));
            }
        }
        plan.inputs.iter_mut().for_each(|input| self.add_implied(input));
    }
}

impl JoinKind {
    /// Whether a row of this side, 0 or 1, has no effect on the result unless it matches.
    pub fn filters(self, side: usize) -> bool {
        use JoinKind::*;
        if side == 0 { matches!(self, Inner | Right | Semi) } else { !matches!(self, Right | Full) }
    }
}
