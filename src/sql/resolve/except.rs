//! Plans an `EXCEPT` of two filters of one table as a single scan, as Catalyst's `ReplaceExceptWithFilter` does.

use super::state::Resolver;
use crate::sql::expr::{Expr, ExprKind};
use crate::sql::optimizer::tree::{balanced, condition, not, replaced, truth};
use crate::sql::plan::{Attribute, Operator, Plan, PlanCondition, Relation, RelationSource};

impl Resolver<'_> {
    /// The table and the filters of a plan that does nothing else.
    fn filtered_table<'p>(&self, mut plan: &'p Plan) -> Option<(&Relation, Vec<&'p PlanCondition>)> {
        let mut conditions = Vec::new();
        loop {
            match &plan.operator {
                Operator::Relation(relation) => return Some((&self.analysis.relations[*relation], conditions)),
                Operator::Filter(own) => conditions.extend(own),
                Operator::Project(definitions) if definitions.is_empty() => {}
                _ => return None,
            }
            plan = &plan.inputs[0];
        }
    }

    /// The conditions on the left side's rows that leave out the right side's. Each side has its selected attributes.
    pub fn except_as_filter(&self, sides: [(&Plan, &[Attribute]); 2]) -> Option<Vec<PlanCondition>> {
        let [(left, selected), (right, theirs)] = sides;
        let ((left, _), (right, conditions)) = (self.filtered_table(left)?, self.filtered_table(right)?);
        let (RelationSource::Open(a, _), RelationSource::Open(b, _)) = (&left.source, &right.source) else {
            return None;
        };
        let on_left =
            |attribute: &Attribute| left.attributes.get(attribute.checked_sub(*right.attributes.first()?)?).copied();
        let is_movable = |it: &&PlanCondition| {
            it.is_deterministic() && !it.has_subquery() && it.attributes.iter().all(|it| theirs.contains(it))
        };
        let applies = (a, left.time_travel) == (b, right.time_travel)
            && theirs.iter().map(on_left).eq(selected.iter().copied().map(Some))
            && !conditions.is_empty()
            && conditions.iter().all(is_movable);
        let moved = |it: &&PlanCondition| {
            replaced(&it.expr, &|part: &Expr| Some(self.analysis.column(on_left(&part.as_column()?)?, part.span)))
        };
        let excluded = condition(
            ExprKind::Coalesce,
            [balanced(&ExprKind::And, conditions.iter().map(moved).collect()), truth(Some(false))],
        );
        applies.then(|| self.derived_conditions(not(excluded)))
    }
}
