//! Plans one item of a `FROM`: a table, a CTE, a view, a subquery, a function or a pivot.

use sqlparser::ast;

use super::expressions::SelectFunctions;
use super::names::Names;
use super::scope::{Scope, ScopeColumns, ScopeItem, is_same};
use super::state::{CteList, Environment, NamedPlan, Resolver, Resolving, path_of};
use crate::model::{ParseErrorKind, Span, TableName, Type, is_among, shortened};
use crate::sql::caveat::Caveat;
use crate::sql::expr::Expr;
use crate::sql::plan::{Operator, attributes_of};
use crate::sql::session::TimeTravel;

/// Table functions that read files.
const READING_FUNCTIONS: &str = "table_changes table_changes_by_path read_files read_parquet stream openrowset";

impl Resolver<'_> {
    pub fn table_factor(&mut self, factor: &ast::TableFactor, environment: Environment) -> Resolving<NamedPlan> {
        use ast::TableFactor::*;
        let (mut named, alias, sample) = match factor {
            Table { name, alias, args: None, version, sample, .. } => {
                let parts =
                    name.0.iter().filter_map(|part| part.as_ident()).chain(alias.iter().map(|alias| &alias.name));
                let span = parts.map(|part| self.parser.span(part.span)).reduce(Span::to).unwrap_or_default();
                let time_travel = version.as_ref().map(|version| self.time_travel(version, span)).transpose()?;
                let mut path = path_of(name);
                let selected = path[1.min(path.len())..].last().and_then(|last| self.selected_snapshot(last));
                path.truncate(path.len() - usize::from(selected.is_some()));
                (self.table(TableName(path), span, time_travel.or(selected), environment)?, alias, sample.is_some())
            }
            Table { name, alias, args: Some(ast::TableFunctionArgs { args, .. }), .. }
            | Function { name, alias, args, .. } => {
                let name = path_of(name).join(".");
                self.caveats.extend(is_among(READING_FUNCTIONS, &name).then(|| Caveat::NotJudged(name + "()")));
                let arguments = self.arguments(args, Names::of(&Scope::default(), environment), None)?;
                let NamedPlan { plan, scope } = self.generated();
                (NamedPlan { plan: self.using(plan, arguments), scope }, alias, false)
            }
            Derived { subquery, alias, sample, .. } => (self.query(subquery, environment)?, alias, sample.is_some()),
            NestedJoin { table_with_joins, alias } => {
                (self.from(std::slice::from_ref(table_with_joins), &[], environment)?, alias, false)
            }
            Pivot { table, aggregate_functions, value_column, alias, .. } => {
                let input = self.table_factor(table, environment)?;
                let names = Names::of(&input.scope, environment);
                let columns = value_column.iter().map(|column| self.bind(column, names)).collect::<Resolving<_>>()?;
                (self.pivot(input, aggregate_functions, columns, environment)?, alias, false)
            }
            Unpivot { table, columns, alias, .. } => {
                let input = self.table_factor(table, environment)?;
                let names = Names::of(&input.scope, environment);
                let columns = columns.iter().map(|column| self.bind(&column.expr, names)).collect::<Resolving<_>>()?;
                (self.replacing_columns(input, columns), alias, false)
            }
            _ => return Err(self.unsupported("TABLE(…)")),
        };
        if sample {
            named.plan = named.plan.under(Operator::Sample);
        }
        let Some(alias) = alias else { return Ok(named) };
        let columns = Vec::from_iter(alias.columns.iter().map(|column| column.name.value.clone()));
        self.aliased(named, TableName(vec![alias.name.value.clone()]), &columns, self.parser.span(alias.name.span))
    }

    pub fn table(
        &mut self,
        name: TableName,
        span: Span,
        time_travel: Option<TimeTravel>,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        if let Some(named) = self.cte(&name, span, environment)? {
            return Ok(named);
        }
        if let Some(index) =
            self.views.iter().rposition(|view| view.name.agrees_with(&name.0) && name.0.len() <= view.name.0.len())
        {
            self.views[index].is_used = true;
            return self.view(index, span);
        }
        let named = self.add_relation((self.source_of)(&name, time_travel), name.clone(), span);
        self.analysis.relations.last_mut().into_iter().for_each(|relation| relation.time_travel = time_travel);
        self.aliased(named, name, &[], span)
    }

    /// A view's query can name only the views before it.
    pub fn view(&mut self, index: usize, span: Span) -> Resolving<NamedPlan> {
        let later = self.views.split_off(index);
        let query = self.parser.query(later[0].query.clone(), 0..0)?;
        let named = self.query(&query, Environment::default())?;
        let named = self.aliased(named, later[0].name.clone(), &later[0].columns, span);
        self.views.extend(later);
        named
    }

    /// Spark plans a CTE anew at each use.
    fn cte(&mut self, name: &TableName, span: Span, environment: Environment) -> Resolving<Option<NamedPlan>> {
        let ([wanted], Some(list)) = (&name.0[..], environment.ctes) else { return Ok(None) };
        let is_wanted = |cte: &ast::Cte| is_same(&cte.alias.name.value, wanted);
        if list.inside.is_some_and(is_wanted) {
            let named = self.generated();
            return self.aliased(named, name.clone(), &[], span).map(Some);
        }
        let Some(index) = list.defined.iter().rposition(is_wanted) else { return self.cte(name, span, list.around) };
        let cte = &list.defined[index];
        let earlier = CteList { defined: &list.defined[..index], inside: list.is_recursive.then_some(cte), ..*list };
        let mut named = self.query(&cte.query, Environment { ctes: Some(&earlier), ..list.around })?;
        if list.is_recursive {
            // A later round needs the rows that a filter above would drop.
            named.plan = self.using(named.plan, self.columns(&named.scope)).under(Operator::Sample);
        }
        let columns = Vec::from_iter(cte.alias.columns.iter().map(|column| column.name.value.clone()));
        self.aliased(named, name.clone(), &columns, span).map(Some)
    }

    pub fn aliased(
        &mut self,
        mut named: NamedPlan,
        alias: TableName,
        columns: &[String],
        span: Span,
    ) -> Resolving<NamedPlan> {
        let hints =
            self.parser.source.join_hints.iter().filter(|(name, _)| alias.agrees_with(std::slice::from_ref(name)));
        if let Some(hint) = hints.map(|(_, hint)| *hint).min() {
            for plan in named.plan.walk() {
                if let Operator::Relation(relation) = plan.operator {
                    self.analysis.relations[relation].hint = Some(hint);
                }
            }
        }
        if !columns.is_empty() && named.scope.has_unknown_columns() {
            let source = self.opaque("generate", self.columns(&named.scope));
            let definitions = Vec::from_iter(columns.iter().map(|name| self.define(name, source.clone())));
            named.scope = Scope(definitions.iter().map(|(attribute, _)| ScopeItem::column("", *attribute)).collect());
            named.plan = named.plan.under(Operator::Generate(definitions));
        }
        let mut scope = named.scope.qualified(&alias);
        if !columns.is_empty() && columns.len() != scope.0.len() {
            return Err(ParseErrorKind::ColumnCount { wanted: columns.len(), given: scope.0.len() }.at(span));
        }
        for (item, alias) in scope.0.iter_mut().zip(columns) {
            if let ScopeColumns::One(name, _) = &mut item.columns {
                name.clone_from(alias);
            }
        }
        Ok(NamedPlan { scope, ..named })
    }

    fn named_ref(&self, name: &str) -> Option<TimeTravel> {
        let mut refs = self.session.refs.iter().chain(self.session.other_tables.iter().flat_map(|it| &it.refs));
        let &(_, id, is_tag) = refs.find(|(known, ..)| known == name)?;
        Some(if is_tag { TimeTravel::Version(id.cast_unsigned()) } else { TimeTravel::Branch(id.cast_unsigned()) })
    }

    /// Reads the last part of Iceberg's `orders.branch_audit`, `orders.tag_q1` or `orders.snapshot_id_42`.
    fn selected_snapshot(&self, part: &str) -> Option<TimeTravel> {
        match part.strip_prefix("snapshot_id_").filter(|_| !self.session.refs.is_empty()) {
            Some(id) => id.parse().ok().map(TimeTravel::Version),
            None => self.named_ref(part.strip_prefix("branch_").or(part.strip_prefix("tag_"))?),
        }
    }

    fn time_travel(&mut self, version: &ast::TableVersion, table: Span) -> Resolving<TimeTravel> {
        let found = match version {
            ast::TableVersion::VersionAsOf(ast::Expr::Value(ast::ValueWithSpan {
                value: ast::Value::Placeholder(text),
                ..
            })) => {
                text.trim_end_matches(['l', 'L']).parse().ok().map(TimeTravel::Version).or_else(|| self.named_ref(text))
            }
            ast::TableVersion::TimestampAsOf(time) => {
                let time = self.bind(time, Names::of(&Scope::default(), Environment::default()))?;
                let time = self.binder().cast(time, Type::Timestamp)?;
                time.as_constant().and_then(|time| time.as_i64()).map(TimeTravel::Timestamp)
            }
            _ => None,
        };
        found.ok_or(ParseErrorKind::BadTimeTravel.at(table))
    }

    pub fn arguments(
        &mut self,
        arguments: &[ast::FunctionArg],
        names: Names,
        mut functions: Option<&mut SelectFunctions>,
    ) -> Resolving<Vec<Expr>> {
        let mut bound = Vec::new();
        for argument in arguments {
            let (ast::FunctionArg::Named { arg, .. }
            | ast::FunctionArg::ExprNamed { arg, .. }
            | ast::FunctionArg::Unnamed(arg)) = argument;
            if let ast::FunctionArgExpr::Expr(expr) = arg {
                let syntax = self.resolved(self.syntax(expr)?, names, functions.as_deref_mut())?;
                bound.push(self.binder().bind(&syntax)?);
            }
        }
        Ok(bound)
    }

    /// A pivot groups by every column that it does not name.
    pub fn pivot(
        &mut self,
        input: NamedPlan,
        aggregates: &[ast::ExprWithAlias],
        mut used: Vec<Expr>,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        let mut functions = SelectFunctions::default();
        for aggregate in aggregates {
            if let ast::Expr::Function(ast::Function { args: ast::FunctionArguments::List(list), .. }) = &aggregate.expr
            {
                used.extend(self.arguments(&list.args, Names::of(&input.scope, environment), Some(&mut functions))?);
            }
        }
        used.extend(functions.aggregates.into_iter().map(|(_, function)| function));
        let named = attributes_of(&used);
        let mut scope = input.scope;
        scope.0.retain(|item| item.as_column().is_none_or(|(_, attribute)| !named.contains(&attribute)));
        let plan = self.using(input.plan, used);
        let grouped = self.distinct(NamedPlan { plan, scope });
        Ok(self.replacing_columns(grouped, Vec::new()))
    }

    /// Takes the columns in `used` away, and gives columns of any name instead.
    pub fn replacing_columns(&mut self, NamedPlan { plan, mut scope }: NamedPlan, used: Vec<Expr>) -> NamedPlan {
        let named = attributes_of(&used);
        scope.0.retain(|item| item.as_column().is_none_or(|(_, attribute)| !named.contains(&attribute)));
        let plan = self.using(plan, used);
        let generated = self.with_generated_columns(plan);
        NamedPlan { plan: generated.plan, scope: scope.and(&generated.scope) }
    }

    pub fn lateral_view(
        &mut self,
        input: NamedPlan,
        view: &ast::LateralView,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        let generator = self.bind(&view.lateral_view, Names::of(&input.scope, environment))?;
        let name = shortened(generator.span.of(self.text), 40);
        let definition = self.define(&name, generator);
        let generated = self.with_generated_columns(input.plan.under(Operator::Generate(vec![definition])));
        let columns = Vec::from_iter(view.lateral_col_alias.iter().map(|name| name.value.clone()));
        let named = self.aliased(generated, TableName(path_of(&view.lateral_view_name)), &columns, Span::default())?;
        Ok(NamedPlan { scope: input.scope.and(&named.scope), ..named })
    }
}
