//! Binds an expression of a statement. Each name, aggregate, window function and subquery in it is resolved first.

use std::ops::Range;

use sqlparser::ast;

use super::names::Names;
use super::scope::{Scope, ScopeItem, is_same};
use super::state::{Environment, OuterQuery, Resolver, Resolving};
use crate::model::{ParseErrorKind, Span, Type, shortened};
use crate::sql::built_ins;
use crate::sql::comparison::Comparison;
use crate::sql::expr::{Expr, ExprKind, Opaque};
use crate::sql::plan::{Attribute, Definition, PlanCondition, Subquery, attributes_of};
use crate::sql::syntax::{Node, SubqueryKind, Syntax};

/// The aggregates and window functions of one `SELECT`, which operators below its select list compute.
#[derive(Default)]
pub struct SelectFunctions<'a> {
    pub named_windows: &'a [ast::NamedWindowDefinition],
    pub aggregates: Vec<Definition>,
    /// Each with the columns of its `PARTITION BY`.
    pub windows: Vec<(Vec<Attribute>, Definition)>,
}

impl Resolver<'_> {
    /// Binds an expression that may hold no aggregate.
    pub fn bind(&mut self, expr: &ast::Expr, names: Names) -> Resolving<Expr> {
        let syntax = self.resolved(self.syntax(expr)?, names, None)?;
        self.binder().bind(&syntax)
    }

    pub fn bind_condition(&mut self, syntax: Syntax, names: Names) -> Resolving<Expr> {
        let syntax = self.resolved(syntax, names, None)?;
        self.binder().condition(&syntax)
    }

    pub fn bind_filter(&mut self, expr: Option<&ast::Expr>, names: Names) -> Resolving<Vec<PlanCondition>> {
        let condition = expr.map(|expr| self.bind_condition(self.syntax(expr)?, names)).transpose()?;
        Ok(condition.map(|condition| self.conditions(condition)).unwrap_or_default())
    }

    pub fn resolved(
        &mut self,
        mut syntax: Syntax,
        names: Names,
        functions: Option<&mut SelectFunctions>,
    ) -> Resolving<Syntax> {
        if !self.session.rules.is_t_sql {
            built_ins::check_calls(&syntax, self.text)?;
        }
        self.resolve(&mut syntax, names, functions).map(|()| syntax)
    }

    fn resolve(
        &mut self,
        syntax: &mut Syntax,
        names: Names,
        mut functions: Option<&mut SelectFunctions>,
    ) -> Resolving<()> {
        let span = syntax.span;
        let is_aggregate = syntax.function().is_some_and(built_ins::is_aggregate);
        let parameters = match &syntax.node {
            Node::Lambda(parameters, _) => Some(self.with_parameters(parameters, names.scope)),
            _ => None,
        };
        let inner = Names {
            scope: parameters.as_ref().map_or(names.scope, |(scope, _)| scope),
            aliases_win_except: names.aliases_win_except.filter(|_| !is_aggregate),
            ..names
        };
        if let (Node::Window { name: Some(name), partitions, parts, .. }, Some(functions)) =
            (&mut syntax.node, &functions)
        {
            let (partition, order) = self.named_window(name, functions.named_windows, span)?;
            (*partitions, *parts) = (partition.len(), [partition, order, std::mem::take(parts)].concat());
        }
        for child in syntax.children_mut() {
            self.nested(span, |resolver| resolver.resolve(child, inner, functions.as_deref_mut()))?;
        }
        let operands = |resolver: &Self| resolver.binder().bind_all(syntax.children());
        let resolved = match (&syntax.node, functions) {
            (Node::Name(path), _) => self.column_named(path, span, names),
            (Node::Star(qualifier), _) => {
                let columns = self.star(qualifier, span, names)?;
                Ok(self.binder().unknown(self.columns(&columns), Type::Other, span))
            }
            (Node::Lambda(..), _) => {
                let own = parameters.map(|(_, own)| own).unwrap_or_default();
                let free = attributes_of(&operands(self)?).into_iter().filter(|attribute| !own.contains(attribute));
                Ok(self.binder().unknown(free.map(|it| self.analysis.column(it, span)).collect(), Type::Other, span))
            }
            (Node::Subquery { kind, tokens, .. }, _) => {
                Ok(self.subquery(*kind, tokens.clone(), operands(self)?, span, names)?)
            }
            (Node::Window { partitions, ranking, .. }, Some(functions)) => {
                let operands = operands(self)?;
                // To Spark, a struct's field is an expression, which no filter passes the window by.
                let is_named_alone = |(key, written): &(&Expr, &Syntax)| {
                    let written = written.span.of(self.text);
                    key.as_column()
                        .is_some_and(|it| self.analysis.attributes[it].path.len() == 1 || !written.contains('.'))
                };
                let keys = operands[..*partitions].iter().zip(syntax.children()).filter(is_named_alone);
                let partition = self.with_fields(keys.filter_map(|(key, _)| key.as_column()));
                let ty = if ranking.is_some() { Type::Int } else { Type::Other };
                let function = Expr { span, ty, ..self.opaque("over", operands) };
                let definition = self.define(&shortened(span.of(self.text), 40), function);
                self.analysis.rankings.extend(ranking.clone().map(|ranking| (definition.0, (*partitions, ranking))));
                let column = self.analysis.column(definition.0, span);
                functions.windows.push((partition, definition));
                Ok(column)
            }
            (node, Some(functions)) if is_aggregate => {
                let (operands, name) =
                    (operands(self)?, if let Node::Call(name, _) = node { name.as_str() } else { "aggregate" });
                let ty = match (name, operands.first()) {
                    ("count", _) => Type::Long,
                    ("min" | "max" | "first" | "last" | "any_value", Some(first)) => first.ty,
                    _ => Type::Other,
                };
                let function = Expr { span, ty, ..self.opaque(name, operands) };
                let definition = self.define(&shortened(span.of(self.text), 40), function);
                let column = self.analysis.column(definition.0, span);
                functions.aggregates.push(definition);
                Ok(column)
            }
            _ => return Ok(()),
        };
        syntax.node = Node::Resolved(resolved.into());
        Ok(())
    }

    /// The scope inside a lambda, and its parameters' attributes.
    fn with_parameters(&mut self, parameters: &[String], scope: &Scope) -> (Scope, Vec<Attribute>) {
        let (mut scope, mut own) = (scope.clone(), Vec::new());
        for name in parameters {
            own.push(self.analysis.add_attribute(vec![name.clone()], Type::Other));
            scope.hide(name);
            scope.0.push(ScopeItem::column(name, own[own.len() - 1]));
        }
        (scope, own)
    }

    /// The `PARTITION BY` and the `ORDER BY` of a window that the `WINDOW` clause names.
    fn named_window(
        &self,
        name: &String,
        defined: &[ast::NamedWindowDefinition],
        span: Span,
    ) -> Resolving<(Vec<Syntax>, Vec<Syntax>)> {
        let index = defined.iter().position(|window| is_same(&window.0.value, name));
        let index = index.ok_or_else(|| ParseErrorKind::Expected(format!("WINDOW {name} AS")).at(span))?;
        match &defined[index].1 {
            ast::NamedWindowExpr::NamedWindow(other) => self.named_window(&other.value, &defined[..index], span),
            ast::NamedWindowExpr::WindowSpec(window) => Ok((
                window.partition_by.iter().map(|key| self.syntax(key)).collect::<Resolving<_>>()?,
                window.order_by.iter().map(|key| self.syntax(&key.expr)).collect::<Resolving<_>>()?,
            )),
        }
    }

    /// The columns of `*`, of `table.*`, or of `a_struct.*`.
    pub fn star(&mut self, qualifier: &[String], span: Span, names: Names) -> Resolving<Scope> {
        let reached = names.scope.0.iter().filter(|item| item.is_reached_by(qualifier));
        let items = Vec::from_iter(reached.map(|item| ScopeItem { is_hidden: false, ..item.clone() }));
        if !items.is_empty() || qualifier.is_empty() {
            return Ok(Scope(items));
        }
        let parent = self.column_named(qualifier, span, names)?;
        let fields = parent.as_column().map_or(&[][..], |parent| self.analysis.fields_of(parent));
        let item = |field: &Attribute| Some(ScopeItem::column(self.analysis.attributes[*field].path.last()?, *field));
        let mut scope = Scope(fields.iter().filter_map(item).collect());
        if scope.0.is_empty() {
            // Its fields are not known, so the whole value is used, and any name may be one of them.
            scope.0.extend(parent.columns().into_iter().map(|attribute| ScopeItem::column("", attribute)));
            scope.0.extend(self.generated().scope.0);
        }
        Ok(scope)
    }

    fn subquery(
        &mut self,
        kind: SubqueryKind,
        tokens: Range<usize>,
        values: Vec<Expr>,
        span: Span,
        names: Names,
    ) -> Resolving<Expr> {
        let around = OuterQuery { scope: names.scope, next: names.environment.outer };
        let query = self.parser.query(tokens, 0..0)?;
        let named = self.query(&query, Environment { outer: Some(&around), ..names.environment })?;
        let mut output = Vec::from_iter(named.scope.attributes().filter(|_| kind != SubqueryKind::Exists));
        let wanted = if kind == SubqueryKind::Scalar { 1 } else { values.len() };
        if named.scope.has_unknown_columns() {
            output = (0..wanted).map(|_| self.analysis.add_attribute(vec![String::new()], Type::Other)).collect();
        } else if output.len() != wanted {
            return Err(ParseErrorKind::ColumnCount { wanted, given: output.len() }.at(span));
        }
        let binder = self.binder();
        let equal = |(value, column): (&Expr, &Attribute)| {
            let (sides, _) = binder.unify(vec![value.clone(), self.analysis.column(*column, span)])?;
            binder.compare(Comparison::Equal, sides, span)
        };
        let equalities = values.iter().zip(&output).map(equal).collect::<Resolving<_>>()?;
        let outer = self.analysis.outer_references(&named.plan);
        let operands = values.into_iter().chain(outer.iter().map(|it| self.analysis.column(*it, span))).collect();
        let ty = if kind == SubqueryKind::Scalar { self.analysis.attributes[output[0]].ty } else { Type::Boolean };
        self.analysis.subqueries.push(Subquery { kind, plan: named.plan, output, equalities, outer });
        let opaque = Opaque::Subquery(self.analysis.subqueries.len() - 1, shortened(span.of(self.text), 60));
        Ok(Expr { kind: ExprKind::Opaque(opaque), operands, ty, span })
    }
}
