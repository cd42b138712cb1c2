//! Infers filters from what holds for every row of a plan, as Catalyst's `InferFiltersFromConstraints` does.
//!
//! Spark infers once, and only about the columns that it has not pruned. It misses filters that a fuller search would
//! find, and so must this.

use indexmap::{IndexMap, IndexSet};

use super::inference::{carried, is_deterministic, null_sources_of};
use super::pushdown::Pushing;
use super::tree::{balanced, condition, is_not_null, replaced};
use crate::sql::comparison::Comparison;
use crate::sql::expr::{Expr, ExprKind};
use crate::sql::plan::{Attributes, JoinKind, Operator, Plan, PlanCondition, attributes_of};

const MOST_CONSTRAINTS: usize = 600;

type Constraints = IndexSet<Expr>;

fn about(mut constraints: Constraints, attributes: &Attributes) -> Constraints {
    constraints
        .retain(|it| Some(attributes_of([it])).is_some_and(|used| !used.is_empty() && used.is_subset(attributes)));
    constraints
}

fn stated(conditions: &[PlanCondition]) -> impl Iterator<Item = Expr> {
    let all = conditions.iter().flat_map(PlanCondition::with_not_nulls);
    all.filter(|part| is_deterministic(part) && part.subqueries().next().is_none())
}

/// What holds in either branch of a union.
fn merged(a: Constraints, b: Constraints) -> Constraints {
    let by_attribute = |own: &Constraints, other: &Constraints| {
        let mut groups = IndexMap::<Attributes, Vec<Expr>>::new();
        own.difference(other).for_each(|it| groups.entry(attributes_of([it])).or_default().push(it.clone()));
        groups
    };
    let (of_a, mut of_b) = (by_attribute(&a, &b), by_attribute(&b, &a));
    let either = of_a.into_iter().filter(|(attributes, _)| attributes.len() == 1).filter_map(|(attributes, own)| {
        Some(condition(ExprKind::Or, [own, of_b.swap_remove(&attributes)?].map(|all| balanced(&ExprKind::And, all))))
    });
    a.intersection(&b).cloned().chain(either).collect()
}

impl Pushing<'_> {
    /// Adds one step of what follows from the constraints.
    fn extended(&self, mut constraints: Constraints) -> Constraints {
        if constraints.len() > MOST_CONSTRAINTS {
            self.is_cut_short.set(true);
            return constraints;
        }
        let mut added = carried(&Vec::from_iter(&constraints), &self.analysis.attributes);
        added.retain(|it| !(matches!(it.kind, ExprKind::Compare(_)) && it.operands[0] == it.operands[1]));
        added.extend(constraints.iter().flat_map(null_sources_of).cloned().map(is_not_null));
        constraints.extend(added);
        constraints
    }

    /// What holds for the `required` attributes of every row.
    fn constraints(&self, plan: &Plan, required: &Attributes) -> Constraints {
        let needed = plan.operator.needs(required);
        let of = |input: usize| self.constraints(&plan.inputs[input], &needed);
        let valid = match &plan.operator {
            Operator::Relation(_) | Operator::Scan { .. } | Operator::Values { .. } => return Constraints::new(),
            Operator::Filter(conditions) => of(0).into_iter().chain(stated(conditions)).collect(),
            Operator::Project(definitions) => {
                let mut valid = of(0);
                for (attribute, expr) in
                    definitions.iter().filter(|(it, expr)| needed.contains(it) && is_deterministic(expr))
                {
                    let column = self.analysis.column(*attribute, expr.span);
                    let renamed = |it: &Expr| replaced(it, &|part| (part == expr).then(|| column.clone()));
                    valid.extend(match expr.as_constant() {
                        Some(_) => {
                            vec![condition(ExprKind::Compare(Comparison::NullSafeEqual), [column, expr.clone()])]
                        }
                        None => valid.iter().map(renamed).collect(),
                    });
                }
                valid
            }
            Operator::Aggregate { keys, .. } => about(of(0), &keys.iter().copied().collect()),
            Operator::Union { output, branches } => {
                let of_branch = |(index, branch): (usize, &Vec<usize>)| {
                    let renamed = |part: &Expr| {
                        let position = branch.iter().position(|source| Some(*source) == part.as_column())?;
                        Some(self.analysis.column(output[position], part.span))
                    };
                    about(of(index), &branch.iter().copied().collect())
                        .iter()
                        .map(|it| replaced(it, &renamed))
                        .collect()
                };
                branches.iter().enumerate().map(of_branch).reduce(merged).unwrap_or_default()
            }
            Operator::Join { kind, conditions, .. } => self.extended(match kind {
                JoinKind::Inner => of(0).into_iter().chain(of(1)).chain(stated(conditions)).collect(),
                JoinKind::Semi => of(0).into_iter().chain(stated(conditions)).collect(),
                JoinKind::Right => of(1),
                JoinKind::Full => Constraints::new(),
                JoinKind::Left | JoinKind::Anti | JoinKind::Single => of(0),
            }),
            _ => of(0),
        };
        // A semi join's condition also names attributes that do not leave it.
        let own = match plan.operator {
            Operator::Join { kind: JoinKind::Semi, .. } => &plan.inputs[0],
            _ => plan,
        };
        about(self.extended(valid), &(required & &self.analysis.output(own)))
    }

    pub fn infer_filters(&self, plan: &mut Plan, required: &Attributes) {
        let needed = plan.operator.needs(required);
        let new_conditions = |all: Constraints, known: &Constraints| {
            let new = all.into_iter().filter(|it| !known.contains(it));
            Vec::from_iter(new.flat_map(|it| self.optimizer.inferred_conditions(it)))
        };
        match &mut plan.operator {
            Operator::Filter(conditions) => {
                let mut known = self.constraints(&plan.inputs[0], &needed);
                let all = self.extended(known.iter().cloned().chain(stated(conditions)).collect());
                known.extend(conditions.iter().flat_map(|it| it.simplified.iter().cloned()));
                conditions.extend(new_conditions(about(all, &self.analysis.output(&plan.inputs[0])), &known));
            }
            Operator::Join { kind, conditions, .. } if *kind != JoinKind::Full => {
                let known = [0, 1].map(|side| self.constraints(&plan.inputs[side], &needed));
                let mut all = self.extended(known.iter().flatten().cloned().chain(stated(conditions)).collect());
                all.extend(Vec::from_iter(all.iter().flat_map(null_sources_of).cloned().map(is_not_null)));
                for (side, input) in plan.inputs.iter_mut().enumerate().filter(|(side, _)| kind.filters(*side)) {
                    let added = new_conditions(about(all.clone(), &self.analysis.output(input)), &known[side]);
                    input.update(|input| input.filtered(added));
                }
            }
            _ => {}
        }
        plan.inputs.iter_mut().for_each(|input| self.infer_filters(input, &needed));
    }
}
