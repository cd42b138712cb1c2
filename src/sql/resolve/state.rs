//! What name resolution keeps while it turns a statement's syntax into plans.

use std::ops::Range;

use sqlparser::ast;

use super::scope::{Scope, ScopeItem};
use crate::model::{ParseError, ParseErrorKind, Span, TableName, Type};
use crate::sql::bind::Binder;
use crate::sql::caveat::Caveat;
use crate::sql::expr::{Expr, ExprKind};
use crate::sql::optimizer::Optimizer;
use crate::sql::parser::StatementParser;
use crate::sql::plan::{
    Analysis, Attribute, Definition, JoinKind, Operator, Plan, PlanCondition, Relation, RelationSource,
};
use crate::sql::session::{Session, TimeTravel};
use crate::sql::syntax::Syntax;

/// Every later pass recurses over plans, and a CTE counts at each use.
const MOST_RELATIONS: usize = 500;
const MOST_QUERIES: usize = 3000;
const MOST_SUBQUERIES: usize = 200;
const GREATEST_HEIGHT: usize = 250;
/// A query takes as much of the stack as this many levels of an expression.
const QUERY_DEPTH: usize = 8;
const GREATEST_DEPTH: usize = 420;

pub type Resolving<T> = Result<T, ParseError>;

/// A plan, and the names by which a query above it can use its attributes.
pub struct NamedPlan {
    pub plan: Plan,
    pub scope: Scope,
}

/// The CTEs and the outer queries that a query can name.
#[derive(Clone, Copy, Default)]
pub struct Environment<'a> {
    pub ctes: Option<&'a CteList<'a>>,
    pub outer: Option<&'a OuterQuery<'a>>,
}

pub struct CteList<'a> {
    pub defined: &'a [ast::Cte],
    pub is_recursive: bool,
    /// The recursive CTE whose own query is being resolved.
    pub inside: Option<&'a ast::Cte>,
    pub around: Environment<'a>,
}

pub struct OuterQuery<'a> {
    pub scope: &'a Scope,
    pub next: Option<&'a OuterQuery<'a>>,
}

/// A view, which an earlier statement of the same text has created.
pub struct CreatedView {
    pub name: TableName,
    pub columns: Vec<String>,
    pub query: Range<usize>,
    pub is_used: bool,
}

pub struct Resolver<'a> {
    pub parser: &'a StatementParser,
    pub text: &'a str,
    pub session: &'a Session,
    pub source_of: &'a dyn Fn(&TableName, Option<TimeTravel>) -> RelationSource,
    pub analysis: Analysis,
    pub variables: Vec<String>,
    pub views: Vec<CreatedView>,
    pub caveats: Vec<Caveat>,
    depth: usize,
    queries: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(
        parser: &'a StatementParser,
        text: &'a str,
        session: &'a Session,
        source_of: &'a dyn Fn(&TableName, Option<TimeTravel>) -> RelationSource,
    ) -> Self {
        let (analysis, views, caveats) = Default::default();
        Resolver {
            variables: Vec::new(),
            parser,
            text,
            session,
            source_of,
            analysis,
            views,
            caveats,
            depth: 0,
            queries: 0,
        }
    }

    pub fn binder(&self) -> Binder<'_> {
        Binder { schema: &self.analysis.attributes, session: self.session, text: self.text }
    }

    pub fn conditions(&self, condition: Expr) -> Vec<PlanCondition> {
        Optimizer::new(&self.analysis.attributes, self.session).typed_conditions(condition)
    }

    /// For a condition that a clause stands for, and that has no text of its own.
    pub fn derived_conditions(&self, condition: Expr) -> Vec<PlanCondition> {
        Optimizer::new(&self.analysis.attributes, self.session).inferred_conditions(condition)
    }

    /// An error for valid SQL of a kind that has no rule here.
    pub fn unsupported(&self, what: &str) -> ParseError {
        ParseErrorKind::Unsupported(what.into()).at(Span::default())
    }

    pub fn syntax(&self, expr: &ast::Expr) -> Resolving<Syntax> {
        self.parser.syntax(expr).ok_or_else(|| self.unsupported("GROUPING SETS"))
    }

    pub fn nested<T>(&mut self, span: Span, resolve: impl FnOnce(&mut Self) -> Resolving<T>) -> Resolving<T> {
        self.depth += 1;
        let resolved = if self.depth > GREATEST_DEPTH { Err(ParseErrorKind::TooDeep.at(span)) } else { resolve(self) };
        self.depth -= 1;
        resolved
    }

    pub fn nested_query(&mut self, resolve: impl FnOnce(&mut Self) -> Resolving<NamedPlan>) -> Resolving<NamedPlan> {
        (self.depth, self.queries) = (self.depth + QUERY_DEPTH, self.queries + 1);
        let resolved = self.nested(Span::default(), resolve);
        self.depth -= QUERY_DEPTH;
        self.within_limits(resolved?)
    }

    pub fn within_limits(&self, named: NamedPlan) -> Resolving<NamedPlan> {
        let is_too_large = self.analysis.relations.len() > MOST_RELATIONS
            || self.analysis.subqueries.len() > MOST_SUBQUERIES
            || self.queries > MOST_QUERIES
            || named.plan.height() > GREATEST_HEIGHT;
        if is_too_large { Err(ParseErrorKind::TooComplex.at(Span::default())) } else { Ok(named) }
    }

    pub fn define(&mut self, name: &str, expr: Expr) -> Definition {
        (self.analysis.add_attribute(vec![name.into()], expr.ty), expr)
    }

    /// The attribute that `expr` is, or else a new one that is added to `definitions`.
    pub fn attribute_for(&mut self, name: &str, expr: Expr, definitions: &mut Vec<Definition>) -> Attribute {
        expr.as_column().unwrap_or_else(|| {
            definitions.push(self.define(name, expr));
            definitions[definitions.len() - 1].0
        })
    }

    /// A value that is not modelled, and that depends on `operands`.
    pub fn opaque(&self, name: &str, operands: Vec<Expr>) -> Expr {
        let span = operands.first().map(|first| first.span).unwrap_or_default();
        Expr { kind: ExprKind::unknown_call(name), operands, ty: Type::Other, span }
    }

    /// Marks `operands` as used by an operator that is not modelled, and that keeps the other attributes as they are.
    pub fn using(&mut self, plan: Plan, operands: Vec<Expr>) -> Plan {
        let used = self.opaque("generate", operands);
        plan.under(Operator::Generate(vec![self.define("", used)]))
    }

    pub fn add_relation(&mut self, source: RelationSource, name: TableName, span: Span) -> NamedPlan {
        let (index, qualifier) = (self.analysis.relations.len(), name.clone());
        let (attributes, items) = match &source {
            RelationSource::Open(_, schema) => {
                let attributes = self.analysis.add_columns(schema);
                let top_level = schema.columns.iter().zip(&attributes).filter(|(column, _)| column.path.len() == 1);
                let items =
                    top_level.map(|(column, attribute)| ScopeItem::column(&column.path[0], *attribute)).collect();
                (attributes, items)
            }
            _ => (Vec::new(), vec![ScopeItem::columns_of(index)]),
        };
        let certain = Default::default();
        let relation = Relation { source, name, span, time_travel: None, hint: None, attributes, certain };
        self.analysis.relations.push(relation);
        NamedPlan { plan: Plan::leaf(Operator::Relation(index)), scope: Scope(items).qualified(&qualifier) }
    }

    /// Rows that read no file, and have a column of any name.
    pub fn generated(&mut self) -> NamedPlan {
        self.add_relation(RelationSource::Generated, TableName::default(), Span::default())
    }

    /// Gives `plan` columns of any name.
    pub fn with_generated_columns(&mut self, plan: Plan) -> NamedPlan {
        let generated = self.generated();
        NamedPlan { plan: plan.joined(generated.plan, JoinKind::Inner, Vec::new()), scope: generated.scope }
    }

    pub fn columns(&self, scope: &Scope) -> Vec<Expr> {
        scope.attributes().map(|attribute| self.analysis.column(attribute, Span::default())).collect()
    }
}

pub fn path_of(name: &ast::ObjectName) -> Vec<String> {
    name.0.iter().filter_map(|part| part.as_ident()).map(|part| part.value.clone()).collect()
}
