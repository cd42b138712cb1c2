//! Plans `DELETE`, `UPDATE` and `MERGE` as Delta runs them: first a scan that finds the files to change.

use serde::{Deserialize, Serialize};
use sqlparser::ast;

use super::names::Names;
use super::state::{Environment, NamedPlan, Resolver, Resolving, path_of};
use crate::model::{Span, Type, Value};
use crate::sql::expr::{Expr, ExprKind};
use crate::sql::optimizer::tree::{balanced, truth};
use crate::sql::plan::{Attributes, Operator, PlanCondition, Root, attributes_of};
use crate::sql::syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DmlOperation {
    Delete,
    Update,
    Merge,
}

#[derive(Clone, Debug)]
pub struct Dml {
    pub operation: DmlOperation,
    /// For a `DELETE` or an `UPDATE`, its rows are those that change.
    pub target: Root,
    pub merge: Option<MergeClauses>,
}

#[derive(Clone, Debug)]
pub struct MergeClauses {
    pub source: Root,
    pub on: Vec<PlanCondition>,
    pub on_span: Span,
    /// Which matched rows change. `None` if there is no `WHEN MATCHED`.
    pub matched: Option<Vec<PlanCondition>>,
    /// Which of the other rows change. `None` if there is no `WHEN NOT MATCHED BY SOURCE`.
    pub by_source: Option<Vec<PlanCondition>>,
    pub inserts: bool,
    /// Its only `WHEN MATCHED` is a `DELETE` without a condition.
    pub only_deletes: bool,
}

impl Resolver<'_> {
    /// `None` for a statement of another kind.
    pub fn dml(&mut self, body: &ast::SetExpr, environment: Environment) -> Resolving<Option<Dml>> {
        let (operation, target, selection, assignments) = match body {
            ast::SetExpr::Merge(ast::Statement::Merge(merge)) => return self.merge(merge, environment).map(Some),
            ast::SetExpr::Delete(ast::Statement::Delete(delete))
                if delete.using.is_none() && delete.tables.is_empty() =>
            {
                let (ast::FromTable::WithFromKeyword(tables) | ast::FromTable::WithoutKeyword(tables)) = &delete.from;
                (DmlOperation::Delete, &tables[..], &delete.selection, &[][..])
            }
            ast::SetExpr::Update(ast::Statement::Update(update)) if update.from.is_none() => {
                (DmlOperation::Update, std::slice::from_ref(&update.table), &update.selection, &update.assignments[..])
            }
            ast::SetExpr::Delete(_) => return Err(self.unsupported("DELETE … USING")),
            ast::SetExpr::Update(_) => return Err(self.unsupported("UPDATE … FROM")),
            _ => return Ok(None),
        };
        let target = match target {
            [ast::TableWithJoins { relation, joins }] if joins.is_empty() => {
                self.table_factor(relation, environment)?
            }
            _ => return Err(self.unsupported("DELETE … JOIN, UPDATE … JOIN")),
        };
        let names = Names::of(&target.scope, environment);
        let (conditions, values) =
            (self.bind_filter(selection.as_ref(), names)?, self.assigned(assignments, names, names)?);
        let target = self.with_subqueries(target.plan.filtered(conditions), values, Attributes::new());
        Ok(Some(Dml { operation, target, merge: None }))
    }

    /// The subqueries among `values` are scans of the statement too.
    fn with_subqueries(&mut self, plan: crate::sql::plan::Plan, values: Vec<Expr>, mut required: Attributes) -> Root {
        let values = values.into_iter().filter(|value| value.subqueries().next().is_some());
        let definitions = Vec::from_iter(values.map(|value| self.define("", value)));
        required.extend(definitions.iter().map(|(attribute, _)| attribute));
        (plan.under(Operator::Project(definitions)), required)
    }

    fn assigned(&mut self, assignments: &[ast::Assignment], target: Names, names: Names) -> Resolving<Vec<Expr>> {
        for assignment in assignments {
            if let ast::AssignmentTarget::ColumnName(name) = &assignment.target {
                let parts = name.0.iter().filter_map(|part| part.as_ident());
                let span = parts.map(|part| self.parser.span(part.span)).reduce(Span::to).unwrap_or_default();
                self.column_named(&path_of(name), span, target)?;
            }
        }
        self.new_values(assignments.iter().map(|assignment| &assignment.value), names)
    }

    fn new_values<'e>(&mut self, values: impl Iterator<Item = &'e ast::Expr>, names: Names) -> Resolving<Vec<Expr>> {
        let mut bound = Vec::new();
        for value in values {
            if !matches!(&self.syntax(value)?.node, Node::Name(path) if path.join(".").eq_ignore_ascii_case("default"))
            {
                bound.push(self.bind(value, names)?);
            }
        }
        Ok(bound)
    }

    fn merge(&mut self, merge: &ast::Merge, environment: Environment) -> Resolving<Dml> {
        let NamedPlan { plan: target, scope: of_target } = self.table_factor(&merge.table, environment)?;
        let NamedPlan { plan: source, scope: of_source } = self.table_factor(&merge.source, environment)?;
        let of_both = of_target.and(&of_source);
        let [target_names, source_names, both] =
            [&of_target, &of_source, &of_both].map(|scope| Names::of(scope, environment));
        let on = self.bind_condition(self.syntax(&merge.on)?, both)?;
        let (mut matched, mut by_source, mut inserts) = (Vec::new(), Vec::new(), Vec::new());
        let (mut values, mut copies_source) = (Vec::new(), false);
        for clause in &merge.clauses {
            let (names, conditions) = match clause.clause_kind {
                ast::MergeClauseKind::Matched => (both, &mut matched),
                ast::MergeClauseKind::NotMatchedBySource => (target_names, &mut by_source),
                _ => (source_names, &mut inserts),
            };
            let condition =
                clause.predicate.as_ref().map(|it| self.bind_condition(self.syntax(it)?, names)).transpose()?;
            conditions.push(condition.unwrap_or(truth(Some(true))));
            match &clause.action {
                ast::MergeAction::Update(ast::MergeUpdateExpr {
                    kind: ast::MergeUpdateKind::Set(assignments), ..
                }) => {
                    values.extend(self.assigned(assignments, target_names, names)?);
                }
                ast::MergeAction::Insert(ast::MergeInsertExpr { kind: ast::MergeInsertKind::Values(rows), .. }) => {
                    values.extend(self.new_values(rows.rows.iter().flat_map(|row| &row.content), names)?);
                }
                ast::MergeAction::Update(_) | ast::MergeAction::Insert(_) => copies_source = true,
                _ => {}
            }
        }
        let own = self.analysis.output(&target);
        let on_target = |condition: &Expr| {
            let mut conditions = self.conditions(condition.clone());
            conditions.retain(|condition| condition.attributes.is_subset(&own) && !condition.has_subquery());
            conditions
        };
        let mut skipping = on_target(&on);
        if by_source.is_empty() && inserts.is_empty() {
            let of_clause =
                |clause: &Expr| balanced(&ExprKind::And, on_target(clause).into_iter().map(|it| it.expr).collect());
            let any = self.conditions(balanced(&ExprKind::Or, matched.iter().map(of_clause).collect()));
            skipping.extend(
                any.into_iter().map(|it| PlanCondition { is_rewritten: it.is_rewritten || matched.len() > 1, ..it }),
            );
        }
        // Any row that the source does not match may change, so Delta scans every file.
        skipping.retain(|_| by_source.is_empty());
        let tested = attributes_of([&on].into_iter().chain(&matched).chain(&by_source));
        let mut from_source = attributes_of(values.iter().chain(&inserts));
        from_source.extend(of_source.attributes().filter(|_| copies_source).chain(tested.iter().copied()));
        let any_of = |conditions: Vec<Expr>| {
            let is_always = |it: &Expr| it.ty == Type::Boolean && it.as_constant() == Some(&Value::boolean(true));
            let always = conditions.iter().any(is_always);
            (!conditions.is_empty())
                .then(|| if always { Vec::new() } else { self.conditions(balanced(&ExprKind::Or, conditions)) })
        };
        values.extend([&on].into_iter().chain(&matched).chain(&by_source).chain(&inserts).cloned());
        let (on_span, on, matched, by_source) = (on.span, self.conditions(on), any_of(matched), any_of(by_source));
        let source = self.with_subqueries(source, values, from_source);
        let mut of_matched = merge.clauses.iter().filter(|clause| clause.clause_kind == ast::MergeClauseKind::Matched);
        let only_deletes =
            of_matched.all(|it| it.predicate.is_none() && matches!(it.action, ast::MergeAction::Delete { .. }));
        let merge =
            MergeClauses { source, on, on_span, matched, by_source, inserts: !inserts.is_empty(), only_deletes };
        Ok(Dml { operation: DmlOperation::Merge, target: (target.filtered(skipping), tested), merge: Some(merge) })
    }
}
