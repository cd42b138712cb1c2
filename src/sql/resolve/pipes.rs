//! Plans the operators of Spark's pipe syntax, each as the clause that it stands for.

use sqlparser::ast;

use super::names::Names;
use super::scope::ScopeItem;
use super::select::{Grouping, SelectClauses};
use super::select_list::SelectEntry;
use super::state::{Environment, NamedPlan, Resolver, Resolving, path_of};
use crate::model::{Span, TableName};
use crate::sql::plan::Operator;

impl Resolver<'_> {
    pub fn pipe(
        &mut self,
        mut input: NamedPlan,
        operator: &ast::PipeOperator,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        use ast::PipeOperator::*;
        let names = Names::of(&input.scope, environment);
        let columns = |resolver: &mut Self, idents: &[ast::Ident]| -> Resolving<Vec<_>> {
            let mut column = |name: &ast::Ident| {
                resolver.column_named(std::slice::from_ref(&name.value), resolver.parser.span(name.span), names)
            };
            idents.iter().map(&mut column).collect()
        };
        let aliased = |resolver: &mut Self, named, alias: Option<&ast::Ident>| match alias {
            Some(alias) => resolver.aliased(named, TableName(vec![alias.value.clone()]), &[], Span::default()),
            None => Ok(named),
        };
        match operator {
            Where { expr } => input.plan = input.plan.filtered(self.bind_filter(Some(expr), names)?),
            Limit { expr, .. } => input.plan = self.limited(input.plan, Some(expr))?,
            TableSample { .. } => input.plan = input.plan.under(Operator::Sample),
            OrderBy { exprs } => return self.sorted(input, self.order_keys(exprs)?, environment),
            Select { exprs } | Extend { exprs } => {
                let kept = matches!(operator, Extend { .. }).then(SelectEntry::all);
                let entries = kept.into_iter().chain(self.entries(exprs)?).collect();
                return self.project(input, SelectClauses { entries, ..Default::default() }, environment);
            }
            Set { assignments } => {
                for ast::Assignment { target, value } in assignments {
                    let ast::AssignmentTarget::ColumnName(name) = target else {
                        return Err(self.unsupported("SET (…)"));
                    };
                    let (name, value) =
                        (path_of(name).join("."), self.bind(value, Names::of(&input.scope, environment))?);
                    let definition = self.define(&name, value);
                    let place = input.scope.0.iter().position(|item| item.is_named(&name)).unwrap_or(0);
                    input.scope.hide(&name);
                    input.scope.0.insert(place, ScopeItem::column(&name, definition.0));
                    input.plan = input.plan.under(Operator::Project(vec![definition]));
                    input = self.within_limits(input)?;
                }
            }
            Drop { columns: dropped } => {
                columns(self, dropped)?;
                dropped.iter().for_each(|name| input.scope.hide(&name.value));
            }
            As { alias } => return aliased(self, input, Some(alias)),
            Aggregate { full_table_exprs, group_by_expr } => {
                let entry = |it: &ast::ExprWithAliasAndOrderBy| {
                    let aliases = it.expr.alias.iter().map(|alias| alias.value.clone()).collect();
                    Ok(SelectEntry::Value(self.syntax(&it.expr.expr)?, aliases))
                };
                let entries = group_by_expr.iter().chain(full_table_exprs).map(entry).collect::<Resolving<_>>()?;
                return self.project(
                    input,
                    SelectClauses { entries, grouping: Grouping::All, ..Default::default() },
                    environment,
                );
            }
            Union { set_quantifier, queries }
            | Intersect { set_quantifier, queries }
            | Except { set_quantifier, queries } => {
                let operator = match operator {
                    Union { .. } => ast::SetOperator::Union,
                    Intersect { .. } => ast::SetOperator::Intersect,
                    _ => ast::SetOperator::Except,
                };
                let others = queries.iter().map(|query| self.query(query, environment)).collect::<Resolving<_>>()?;
                return self.set_operation(input, operator, *set_quantifier == ast::SetQuantifier::All, others);
            }
            Pivot { aggregate_functions, value_column, alias, .. } => {
                let used = columns(self, &value_column[value_column.len().saturating_sub(1)..])?;
                let named = self.pivot(input, aggregate_functions, used, environment)?;
                return aliased(self, named, alias.as_ref());
            }
            Unpivot { unpivot_columns, alias, .. } => {
                let used = columns(self, unpivot_columns)?;
                let named = self.replacing_columns(input, used);
                return aliased(self, named, alias.as_ref());
            }
            Join(join) => return self.written_join(input, join, environment),
            Rename { .. } | Call { .. } => return Err(self.unsupported("|> RENAME")),
        }
        Ok(input)
    }
}
