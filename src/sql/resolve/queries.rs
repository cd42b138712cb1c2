//! Plans a query: its CTEs, set operations, `VALUES`, order and limit.

use sqlparser::ast;

use super::names::Names;
use super::scope::{Scope, ScopeItem};
use super::select::SelectClauses;
use super::select_list::SelectEntry;
use super::state::{CteList, Environment, NamedPlan, Resolver, Resolving};
use crate::model::{ParseErrorKind, Span, TableName, Type};
use crate::sql::comparison::Comparison;
use crate::sql::expr::Expr;
use crate::sql::plan::{Attribute, JoinKind, Operator, Plan, PlanCondition};
use crate::sql::syntax::Syntax;

impl Resolver<'_> {
    /// Runs `resolve` with the query's CTEs in scope.
    pub fn with_ctes<T>(
        &mut self,
        query: &ast::Query,
        around: Environment,
        resolve: impl FnOnce(&mut Self, Environment) -> Resolving<T>,
    ) -> Resolving<T> {
        let Some(with) = &query.with else { return resolve(self, around) };
        let list = CteList { defined: &with.cte_tables, is_recursive: with.recursive, inside: None, around };
        resolve(self, Environment { ctes: Some(&list), ..around })
    }

    pub fn query(&mut self, query: &ast::Query, around: Environment) -> Resolving<NamedPlan> {
        self.nested_query(|resolver| {
            resolver.with_ctes(query, around, |resolver, environment| resolver.query_body(query, environment))
        })
    }

    pub fn query_body(&mut self, query: &ast::Query, environment: Environment) -> Resolving<NamedPlan> {
        let order = match query.order_by.as_ref().map(|order_by| &order_by.kind) {
            Some(ast::OrderByKind::Expressions(keys)) => self.order_keys(keys)?,
            _ => Vec::new(),
        };
        let mut named = match &*query.body {
            ast::SetExpr::Select(select) => self.select(select, order, environment)?,
            body => {
                let named = self.set_expression(body, environment)?;
                self.sorted(named, order, environment)?
            }
        };
        if matches!(query.order_by, Some(ast::OrderBy { kind: ast::OrderByKind::All(_), .. })) {
            named.plan = named.plan.under(Operator::Sort(self.columns(&named.scope)));
        }
        match &query.limit_clause {
            Some(ast::LimitClause::LimitOffset { limit, .. }) => {
                named.plan = self.limited(named.plan, limit.as_ref())?
            }
            _ if query.fetch.is_some() => named.plan = self.limited(named.plan, None)?,
            _ => {}
        }
        query.pipe_operators.iter().try_fold(named, |named, operator| {
            let named = self.pipe(named, operator, environment)?;
            self.within_limits(named)
        })
    }

    pub fn order_keys(&self, keys: &[ast::OrderByExpr]) -> Resolving<Vec<Syntax>> {
        keys.iter().map(|key| self.syntax(&key.expr)).collect()
    }

    pub fn sorted(&mut self, input: NamedPlan, order: Vec<Syntax>, environment: Environment) -> Resolving<NamedPlan> {
        if order.is_empty() {
            return Ok(input);
        }
        self.project(
            input,
            SelectClauses { entries: vec![SelectEntry::all()], order, ..Default::default() },
            environment,
        )
    }

    pub fn limited(&mut self, plan: Plan, limit: Option<&ast::Expr>) -> Resolving<Plan> {
        let limit =
            limit.map(|limit| self.bind(limit, Names::of(&Scope::default(), Environment::default()))).transpose()?;
        let rows = limit.and_then(|limit| u64::try_from(limit.as_constant()?.as_number()?).ok());
        Ok(plan.under(if rows == Some(0) { Operator::Empty } else { Operator::Limit(rows) }))
    }

    fn set_expression(&mut self, body: &ast::SetExpr, environment: Environment) -> Resolving<NamedPlan> {
        // A chain nests to the left, and may be too long to recurse over.
        let (mut first, mut rest) = (body, Vec::new());
        while let ast::SetExpr::SetOperation { left, op, set_quantifier, right } = first {
            rest.push((*op, matches!(set_quantifier, ast::SetQuantifier::All), &**right));
            first = left;
        }
        let mut named = match first {
            ast::SetExpr::Select(select) => {
                self.nested_query(|resolver| resolver.select(select, Vec::new(), environment))?
            }
            ast::SetExpr::Query(query) => self.query(query, environment)?,
            ast::SetExpr::Values(values) => self.values(values, environment)?,
            ast::SetExpr::Table(table) => {
                let parts = Vec::from_iter(table.schema_name.iter().chain(&table.table_name));
                let span = parts.iter().map(|part| self.parser.span(part.span)).reduce(Span::to).unwrap_or_default();
                self.table(TableName(parts.iter().map(|part| part.value.clone()).collect()), span, None, environment)?
            }
            _ => return Err(self.unsupported("INSERT, UPDATE, DELETE, MERGE")),
        };
        rest.reverse();
        for run in rest.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1) && a.0 == ast::SetOperator::Union) {
            let others =
                run.iter().map(|(.., right)| self.set_expression(right, environment)).collect::<Resolving<_>>()?;
            named = self.set_operation(named, run[0].0, run[0].1, others)?;
        }
        Ok(named)
    }

    /// Spark plans `INTERSECT` and `EXCEPT` as joins, and their `ALL` forms as an aggregate over a union.
    pub fn set_operation(
        &mut self,
        first: NamedPlan,
        operator: ast::SetOperator,
        is_all: bool,
        others: Vec<NamedPlan>,
    ) -> Resolving<NamedPlan> {
        let mut branches = Vec::from_iter([first].into_iter().chain(others));
        if branches.iter().any(|branch| branch.scope.has_unknown_columns()) {
            let inputs = Vec::from_iter(branches.into_iter().map(|it| self.using(it.plan, self.columns(&it.scope))));
            let operator = Operator::Union { output: Vec::new(), branches: vec![Vec::new(); inputs.len()] };
            return Ok(self.with_generated_columns(Plan { operator, inputs }));
        }
        let names = Vec::from_iter(branches[0].scope.visible().filter_map(|item| Some(item.as_column()?.0.clone())));
        let mut columns = Vec::from_iter(branches.iter().map(|branch| self.columns(&branch.scope)));
        let (types, mut sources) = (self.widen(&mut columns, Span::default())?, Vec::new());
        for (branch, columns) in branches.iter_mut().zip(columns) {
            let mut casts = Vec::new();
            let attribute = |(column, name): (Expr, &String)| self.attribute_for(name, column, &mut casts);
            sources.push(Vec::from_iter(columns.into_iter().zip(&names).map(attribute)));
            branch.plan.update(|plan| plan.under(Operator::Project(casts)));
        }
        let mut inputs = branches.into_iter().map(|branch| branch.plan);
        let (plan, output) = if operator == ast::SetOperator::Union || is_all {
            let mut output = Vec::from_iter(
                names.iter().zip(types).map(|(name, ty)| self.analysis.add_attribute(vec![name.clone()], ty)),
            );
            self.add_union_fields(&mut output, &mut sources);
            let plan = Plan {
                operator: Operator::Union { output: output.clone(), branches: sources },
                inputs: inputs.collect(),
            };
            // No other rule sees the difference, but the rows are not those of a union.
            (if operator == ast::SetOperator::Union { plan } else { self.using(plan, Vec::new()) }, output)
        } else {
            let kind = if operator == ast::SetOperator::Intersect { JoinKind::Semi } else { JoinKind::Anti };
            let mut plan = inputs.next().unwrap_or(Plan::leaf(Operator::Empty));
            for (right, theirs) in inputs.zip(&sources[1..]) {
                plan = match self
                    .except_as_filter([(&plan, &sources[0]), (&right, theirs)])
                    .filter(|_| kind == JoinKind::Anti)
                {
                    Some(conditions) => {
                        plan.filtered(conditions).joined(right.under(Operator::Empty), kind, Vec::new())
                    }
                    None => plan.joined(right, kind, self.null_safe_equal(&sources[0], theirs)?),
                };
            }
            (plan, sources.swap_remove(0))
        };
        let named = NamedPlan {
            plan,
            scope: Scope(names.iter().zip(output).map(|(name, it)| ScopeItem::column(name, it)).collect()),
        };
        self.within_limits(if operator == ast::SetOperator::Union && is_all { named } else { self.distinct(named) })
    }

    fn null_safe_equal(&self, left: &[Attribute], right: &[Attribute]) -> Resolving<Vec<PlanCondition>> {
        let mut conditions = Vec::new();
        for sides in left.iter().zip(right) {
            let sides = [sides.0, sides.1].map(|attribute| self.analysis.column(*attribute, Span::default()));
            conditions.extend(self.derived_conditions(self.binder().compare(
                Comparison::NullSafeEqual,
                sides.into(),
                Span::default(),
            )?));
        }
        Ok(conditions)
    }

    /// Gives a union's struct columns their fields, where the branches agree on them.
    fn add_union_fields(&mut self, output: &mut Vec<Attribute>, sources: &mut [Vec<Attribute>]) {
        let mut next = 0;
        while let Some(&parent) = output.get(next) {
            let shape = |source: &Vec<Attribute>| {
                let fields =
                    self.analysis.fields_of(source[next]).iter().map(|field| &self.analysis.attributes[*field]);
                Vec::from_iter(fields.map(|field| (field.path.clone(), field.ty)))
            };
            let fields = Some(shape(&sources[0])).filter(|first| sources.iter().all(|source| shape(source) == *first));
            for (index, (path, ty)) in fields.into_iter().flatten().enumerate() {
                output.push(self.analysis.add_attribute(path, ty));
                self.analysis.fields.entry(parent).or_default().extend(output.last());
                sources.iter_mut().for_each(|source| source.push(self.analysis.fields_of(source[next])[index]));
            }
            next += 1;
        }
    }

    /// Casts each column of `rows` to one type, and returns those types.
    fn widen(&self, rows: &mut [Vec<Expr>], span: Span) -> Resolving<Vec<Type>> {
        let (binder, wanted) = (self.binder(), rows[0].len());
        if let Some(other) = rows.iter().find(|row| row.len() != wanted) {
            return Err(ParseErrorKind::ColumnCount { wanted, given: other.len() }.at(span));
        }
        let mut types = Vec::new();
        for column in 0..wanted {
            let ty = rows.iter().map(|row| row[column].ty).try_fold(rows[0][column].ty, |a, b| {
                if a == b { Ok(a) } else { binder.wider_type(a, b).ok_or(ParseErrorKind::CannotCompare(a, b).at(span)) }
            })?;
            for row in rows.iter_mut() {
                row[column] = binder.cast(row[column].clone(), ty)?;
            }
            types.push(ty);
        }
        Ok(types)
    }

    fn values(&mut self, values: &ast::Values, environment: Environment) -> Resolving<NamedPlan> {
        let no_columns = Scope::default();
        let mut row =
            |row: &[ast::Expr]| row.iter().map(|value| self.bind(value, Names::of(&no_columns, environment))).collect();
        let mut rows: Vec<Vec<Expr>> =
            values.rows.iter().map(|values| row(&values.content)).collect::<Resolving<_>>()?;
        let span = values.rows.first().map(|row| self.parser.span(row.opening_token.0.span)).unwrap_or_default();
        let types = self.widen(&mut rows, span)?;
        let column = |(index, ty): (usize, Type)| {
            let name = format!("col{}", index + 1);
            ScopeItem::column(&name, self.analysis.add_attribute(vec![name.clone()], ty))
        };
        let scope = Scope(types.into_iter().enumerate().map(column).collect());
        Ok(NamedPlan { plan: Plan::leaf(Operator::Values { output: scope.attributes().collect(), rows }), scope })
    }
}
