//! Plans a `FROM` and its joins.

use sqlparser::ast;

use super::names::Names;
use super::scope::{Scope, ScopeItem};
use super::state::{Environment, NamedPlan, OuterQuery, Resolver, Resolving, path_of};
use crate::model::Span;
use crate::sql::comparison::Comparison;
use crate::sql::plan::{JoinKind, Operator, Plan};

impl Resolver<'_> {
    pub fn from(
        &mut self,
        tables: &[ast::TableWithJoins],
        views: &[ast::LateralView],
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        let mut all: Option<NamedPlan> = None;
        // In Spark a comma binds no looser than JOIN, so a later ON can name the tables before the comma.
        for table in tables {
            let mut named = match all {
                Some(left) => self.join(left, &table.relation, JoinKind::Inner, None, environment)?,
                None => self.table_factor(&table.relation, environment)?,
            };
            for join in &table.joins {
                named = self.written_join(named, join, environment)?;
            }
            all = Some(named);
        }
        let one_row = || Plan::leaf(Operator::Values { output: Vec::new(), rows: vec![Vec::new()] });
        let named = all.unwrap_or_else(|| NamedPlan { plan: one_row(), scope: Scope::default() });
        views.iter().try_fold(named, |named, view| {
            let named = self.lateral_view(named, view, environment)?;
            self.within_limits(named)
        })
    }

    pub fn written_join(
        &mut self,
        left: NamedPlan,
        join: &ast::Join,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        use ast::JoinOperator::*;
        let (kind, constraint) = match &join.join_operator {
            Join(on) | Inner(on) | CrossJoin(on) => (JoinKind::Inner, Some(on)),
            Left(on) | LeftOuter(on) => (JoinKind::Left, Some(on)),
            Right(on) | RightOuter(on) => (JoinKind::Right, Some(on)),
            FullOuter(on) => (JoinKind::Full, Some(on)),
            Semi(on) | LeftSemi(on) => (JoinKind::Semi, Some(on)),
            Anti(on) | LeftAnti(on) => (JoinKind::Anti, Some(on)),
            CrossApply => (JoinKind::Inner, None),
            OuterApply => (JoinKind::Left, None),
            _ => return Err(self.unsupported("RIGHT SEMI JOIN, RIGHT ANTI JOIN")),
        };
        self.join(left, &join.relation, kind, constraint, environment)
    }

    fn join(
        &mut self,
        mut left: NamedPlan,
        factor: &ast::TableFactor,
        kind: JoinKind,
        constraint: Option<&ast::JoinConstraint>,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        use ast::TableFactor::*;
        let is_function = matches!(factor, Function { .. } | Table { args: Some(_), .. });
        let is_lateral = matches!(factor, Derived { lateral, .. } if *lateral || self.session.rules.is_t_sql);
        let around = OuterQuery { scope: &left.scope, next: environment.outer };
        let outer = if is_function || is_lateral { Some(&around) } else { environment.outer };
        let right = self.table_factor(factor, Environment { outer, ..environment })?;
        if is_function {
            let used = self.analysis.outer_references(&right.plan).into_iter();
            let used = used.map(|attribute| self.analysis.column(attribute, Span::default())).collect();
            left.plan = self.using(left.plan, used);
        }
        let mut scope = left.scope.and(&right.scope);
        let keys: Vec<(String, Span)> = match constraint {
            Some(ast::JoinConstraint::Using(names) | ast::JoinConstraint::UsingAlias(names, _)) => {
                let span = |name: &ast::ObjectName| name.0.last()?.as_ident().map(|name| self.parser.span(name.span));
                names.iter().map(|name| (path_of(name).join("."), span(name).unwrap_or_default())).collect()
            }
            Some(ast::JoinConstraint::Natural) if scope.has_unknown_columns() => {
                // Any of the columns may be a key, and so stand for the other side's column.
                let plan = self.using(left.plan.joined(right.plan, JoinKind::Full, Vec::new()), self.columns(&scope));
                let generated = self.with_generated_columns(plan);
                let mut qualifiers = Vec::from_iter(scope.0.into_iter().map(|item| item.qualifier));
                qualifiers.dedup();
                let items = qualifiers.iter().flat_map(|qualifier| generated.scope.qualified(qualifier).0).collect();
                return Ok(NamedPlan { scope: Scope(items), ..generated });
            }
            Some(ast::JoinConstraint::Natural) => {
                let names = left.scope.visible().filter_map(|item| item.as_column()).map(|(name, _)| name);
                let shared = names.filter(|name| right.scope.visible().any(|item| item.is_named(name)));
                shared.map(|name| (name.clone(), Span::default())).collect()
            }
            _ => Vec::new(),
        };
        let on = if let Some(ast::JoinConstraint::On(on)) = constraint { Some(on) } else { None };
        let mut conditions = self.bind_filter(on, Names::of(&scope, environment))?;
        let (mut merged, mut first) = (Vec::new(), Vec::new());
        for (name, span) in &keys {
            let mut side =
                |side| self.column_named(std::slice::from_ref(name), *span, Names::of(side, Environment::default()));
            let sides = vec![side(&left.scope)?, side(&right.scope)?];
            conditions.extend(self.derived_conditions(self.binder().compare(
                Comparison::Equal,
                sides.clone(),
                *span,
            )?));
            let key = match kind {
                JoinKind::Full => self.binder().call("coalesce", sides, *span)?,
                _ => sides[usize::from(kind == JoinKind::Right)].clone(),
            };
            let attribute = self.attribute_for(name, key, &mut merged);
            scope.hide(name);
            first.push(ScopeItem::column(name, attribute));
        }
        let mut plan =
            Plan { operator: Operator::Join { kind, conditions, is_lateral }, inputs: vec![left.plan, right.plan] };
        if !keys.is_empty() {
            plan = plan.under(Operator::Project(merged));
        }
        if matches!(kind, JoinKind::Semi | JoinKind::Anti) {
            scope.0.truncate(left.scope.0.len());
        }
        self.within_limits(NamedPlan { plan, scope: Scope(first).and(&scope) })
    }
}
