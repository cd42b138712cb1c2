//! Binds a parsed expression to a schema: resolves column names and assigns types.

use std::slice::from_ref;

use super::calendar::Interval;
use super::comparison::Comparison;
use super::expr::{Expr, ExprKind, Opaque};
use super::function::Function;
use super::like::Pattern;
use super::literal::quoted;
use super::session::Session;
use super::source::SqlSource;
use super::syntax::{Node, Syntax};
use super::{built_ins, nanoseconds, parser};
use crate::host::composed;
use crate::model::{ColumnId, ParseError, ParseErrorKind, Schema, Span, TableName, Type, Value, dotted, time};

/// A column name may be qualified by a catalog, a database and a table.
pub const MAX_QUALIFIERS: usize = 3;
/// The hidden column that describes each row's file.
const METADATA: &str = "_metadata";
const LEAST_LIKENESS: f64 = 0.5;
/// For a word that is probably an unquoted string, a column is also suggested only if its name is this similar.
const LIKENESS_BESIDE_TEXT: f64 = 0.7;

/// Functions that need no parentheses.
const BUILT_IN_NAMES: [&str; 6] =
    ["current_date", "current_time", "current_timestamp", "current_user", "session_user", "user"];

/// Resolves `a.b`. A path into an array, a map or a variant gives that column, and the number of parts left over.
pub fn resolve_column(schema: &Schema, path: &[String], span: Span) -> Result<(ColumnId, usize), ParseError> {
    let longest = (1..=path.len()).rev().find_map(|end| Some((schema.find(&path[..end])?, path.len() - end)));
    let found = longest.filter(|(column, left_over)| *left_over == 0 || schema[*column].ty == Type::Other);
    found.ok_or_else(|| no_column(path, schema.columns.iter().map(|column| &column.path[..])).at(span))
}

/// The path without the table's own name. Any other qualifier stays, since it may name something else.
fn unqualified<'p>(path: &'p [String], schema: &Schema, table: &TableName) -> &'p [String] {
    let names = [table, &TableName::of_folder(&schema.folder_name)];
    let names_the_table = |end: &usize| names.iter().any(|name| name.agrees_with(&path[..*end]));
    let is_column = schema.find(&path[..1]).is_some() || path[0].eq_ignore_ascii_case(METADATA);
    let end = (1..path.len().min(MAX_QUALIFIERS + 1)).filter(|_| !is_column).rfind(names_the_table);
    &path[end.unwrap_or(0)..]
}

/// Finds a column that may have the table's name in front.
pub fn resolve_qualified(schema: &Schema, path: &[String], span: Span) -> Result<ColumnId, ParseError> {
    Ok(resolve_column(schema, unqualified(path, schema, &schema.table_name), span)?.0)
}

fn likeness(typed: &[String], known: &[String]) -> f64 {
    let of = |typed: &[String], known: &[String]| {
        strsim::normalized_damerau_levenshtein(&typed.join(".").to_lowercase(), &known.join(".").to_lowercase())
    };
    of(typed, known).max(0.9 * of(&typed[typed.len().saturating_sub(1)..], &known[known.len() - 1..]))
}

/// The error for a column that is not among `known`, with the one that is probably meant.
pub fn no_column<'a>(path: &[String], known: impl DoubleEndedIterator<Item = &'a [String]>) -> ParseErrorKind {
    let closest = known.rev().map(|known| (likeness(path, known), known)).max_by(|a, b| a.0.total_cmp(&b.0));
    let suggestion = closest.filter(|(likeness, _)| *likeness > LEAST_LIKENESS).map(|(_, known)| dotted(known));
    ParseErrorKind::NoColumn { name: path.join("."), suggestion }
}

pub struct Binder<'a> {
    pub schema: &'a Schema,
    pub session: &'a Session,
    pub text: &'a str,
}

impl Binder<'_> {
    pub fn build(&self, kind: ExprKind, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        Expr::new(kind, operands, ty, span, &self.session.zone)
    }

    /// An expression that is not modelled, identified only by its source text.
    pub fn unknown(&self, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        self.build(ExprKind::Opaque(Opaque::Text(span.of(self.text).into())), operands, ty, span)
    }

    pub fn condition(&self, syntax: &Syntax) -> Result<Expr, ParseError> {
        let expr = self.bind(syntax)?;
        match (&expr.kind, expr.ty) {
            (ExprKind::Opaque(_), Type::Other) => Ok(Expr { ty: Type::Boolean, ..expr }),
            (_, Type::Boolean | Type::Void) => self.cast(expr, Type::Boolean),
            (_, ty) => Err(ParseErrorKind::NotACondition(ty).at(expr.span)),
        }
    }

    pub fn bind_all<'s>(&self, operands: impl IntoIterator<Item = &'s Syntax>) -> Result<Vec<Expr>, ParseError> {
        let mut operands: Vec<Expr> =
            operands.into_iter().map(|operand| self.bind(operand)).collect::<Result<_, _>>()?;
        if self.schema.composed_columns.iter().any(|column| operands.iter().any(|it| it.columns().contains(column))) {
            for operand in operands.iter_mut().filter(|operand| operand.ty == Type::String) {
                if let Some(text) = operand.as_constant().and_then(Value::as_text) {
                    *operand = Expr::literal(Some(Value::text(composed(text))), Type::String, operand.span);
                }
            }
        }
        Ok(operands)
    }

    /// Binds compared operands. Beside a string column, an unknown bare word is reported as a string without quotes.
    fn bind_compared<'s>(&self, operands: impl Iterator<Item = &'s Syntax> + Clone) -> Result<Vec<Expr>, ParseError> {
        self.bind_all(operands.clone()).map_err(|parse_error| {
            let ParseErrorKind::NoColumn { name, suggestion } = &parse_error.kind else { return parse_error };
            let is_bare_word =
                operands.clone().any(|it| it.span == parse_error.span) && !parse_error.span.of(self.text).contains('.');
            let is_text_column = |operand: &Syntax| {
                self.bind(operand).is_ok_and(|it| it.ty == Type::String && it.as_literal().is_none())
            };
            if !is_bare_word || !operands.clone().take(2).any(is_text_column) {
                return parse_error;
            }
            let is_close =
                |column: &String| likeness(from_ref(name), &[column.replace('`', "")]) > LIKENESS_BESIDE_TEXT;
            let offers = [quoted(name)].into_iter().chain(suggestion.clone().filter(is_close));
            ParseErrorKind::UnquotedText { name: name.clone(), offers: offers.collect() }.at(parse_error.span)
        })
    }

    pub fn bind(&self, syntax: &Syntax) -> Result<Expr, ParseError> {
        if let Some(expr) =
            if self.session.rules.is_t_sql && !is_misplaced(syntax) { self.bind_t_sql(syntax)? } else { None }
        {
            return Ok(expr);
        }
        let span = syntax.span;
        let logic = |kind, operands: &[Syntax]| {
            let operands = operands.iter().map(|operand| self.condition(operand)).collect::<Result<_, _>>()?;
            Ok(self.build(kind, operands, Type::Boolean, span))
        };
        match &syntax.node {
            _ if is_misplaced(syntax) => Err(ParseErrorKind::MisplacedAggregate.at(span)),
            Node::Name(path) => self.name(path, span),
            Node::Resolved(resolved) => (**resolved).clone(),
            Node::Literal(value, ty) => Ok(Expr::literal(value.clone(), *ty, span)),
            Node::And(operands) => logic(ExprKind::And, operands),
            Node::Or(operands) => logic(ExprKind::Or, operands),
            Node::Not(operand) => logic(ExprKind::Not, from_ref(operand)),
            Node::Compare(comparison, sides) => self.compare(*comparison, self.bind_compared(sides.iter())?, span),
            Node::In(operand, list) => self.in_list(self.bind_compared([&**operand].into_iter().chain(list))?, span),
            Node::Like { operands, escape } => self.like(self.bind_compared(operands.iter())?, *escape, span),
            Node::Cast(operand, Type::Other) => Ok(self.unknown(vec![self.bind(operand)?], Type::Other, span)),
            Node::Cast(operand, ty) => Ok(Expr { span, ..self.written_cast(self.bind(operand)?, *ty)? }),
            Node::Call(name, operands) => match (name.as_str(), operands.as_slice()) {
                ("+", [operand, Syntax { node: Node::Interval(interval), .. }])
                | ("+", [Syntax { node: Node::Interval(interval), .. }, operand]) => {
                    self.shift(operand, Some(*interval), span)
                }
                ("-", [operand, Syntax { node: Node::Interval(interval), .. }]) => {
                    self.shift(operand, interval.negated(), span)
                }

                _ => self.call(name, self.bind_all(operands)?, span),
            },
            Node::Interval(_) | Node::Star(_) | Node::Lambda(..) | Node::Subquery { .. } | Node::Window { .. } => {
                Ok(self.unknown(Vec::new(), Type::Other, span))
            }
            Node::Opaque(parts) | Node::CallWithClauses(_, parts) => {
                Ok(self.unknown(self.bind_all(parts)?, Type::Other, span))
            }
        }
    }

    fn name(&self, path: &[String], span: Span) -> Result<Expr, ParseError> {
        let path = unqualified(path, self.schema, self.session.table_name(self.schema));
        let (column, left_over) = match resolve_column(self.schema, path, span) {
            Ok(found) => found,
            Err(missing) => return self.built_in_name(path, span).unwrap_or(Err(missing)),
        };
        let expr = self.build(ExprKind::Column(column), Vec::new(), self.schema[column].ty, span);
        Ok(if left_over == 0 { expr } else { self.unknown(vec![expr], Type::Other, span) })
    }

    /// What a name stands for if no column has it: `_metadata`, or a function that needs no parentheses.
    pub fn built_in_name(&self, path: &[String], span: Span) -> Option<Result<Expr, ParseError>> {
        let first = path.first()?.to_lowercase();
        match path {
            _ if first == METADATA => Some(Ok(self.unknown(Vec::new(), Type::Other, span))),
            [_] if BUILT_IN_NAMES.contains(&first.as_str()) => Some(self.call(&first, Vec::new(), span)),
            _ => None,
        }
    }

    pub fn compare(&self, comparison: Comparison, mut sides: Vec<Expr>, span: Span) -> Result<Expr, ParseError> {
        if comparison == Comparison::NullSafeEqual
            && let Some(null) = sides.iter().position(|side| side.as_literal() == Some(&None))
        {
            sides.remove(null);
            return Ok(self.build(ExprKind::IsNull, sides, Type::Boolean, span));
        }
        let (sides, ty) = self.unify_for_comparing(Self::compared_type, sides)?;
        Ok(self.build(
            if ty == Type::Other { ExprKind::unknown_call(comparison.symbol()) } else { ExprKind::Compare(comparison) },
            sides,
            Type::Boolean,
            span,
        ))
    }

    fn unify_for_comparing(
        &self,
        rule: fn(&Self, Type, Type) -> Option<Type>,
        operands: Vec<Expr>,
    ) -> Result<(Vec<Expr>, Type), ParseError> {
        let extra_of = |operand: &Expr| match operand
            .as_constant()
            .filter(|_| operand.ty.is_timestamp() || operand.ty == Type::String)
        {
            Some(_) => time::extra_nanoseconds(operand.span.of(self.text)),
            None => 0,
        };
        let extra: Vec<i64> = operands.iter().map(extra_of).collect();
        let (operands, ty) = self.unify_by(rule, operands)?;
        Ok((if ty.is_timestamp() { nanoseconds::keeping_digits(operands, &extra, self.schema) } else { operands }, ty))
    }

    fn in_list(&self, operands: Vec<Expr>, span: Span) -> Result<Expr, ParseError> {
        let (mut operands, ty) = self.unify_for_comparing(Self::wider_type, operands)?;
        let listed: Option<Vec<_>> = operands[1..].iter().map(|item| item.as_literal().cloned()).collect();
        let Some(listed) = listed.filter(|_| ty != Type::Other) else {
            return Ok(self.build(ExprKind::unknown_call("in"), operands, Type::Boolean, span));
        };
        operands.truncate(1);
        Ok(self.build(ExprKind::is_in(listed.into_iter()), operands, Type::Boolean, span))
    }

    fn like(&self, mut operands: Vec<Expr>, escape: char, span: Span) -> Result<Expr, ParseError> {
        let pattern = operands[1].as_constant().and_then(Value::as_text);
        let Some(pattern) = pattern else { return Ok(self.unknown(operands, Type::Boolean, span)) };
        let pattern = Pattern::parse(pattern, escape).ok_or(ParseErrorKind::BadEscape.at(operands[1].span))?;
        Ok(self.build(
            ExprKind::Like(pattern),
            vec![self.cast(operands.swap_remove(0), Type::String)?],
            Type::Boolean,
            span,
        ))
    }

    fn shift(&self, operand: &Syntax, interval: Option<Interval>, span: Span) -> Result<Expr, ParseError> {
        let operand = self.bind(operand)?;
        let Some(interval) = interval.filter(|_| operand.ty.is_time()) else {
            return Ok(self.unknown(vec![operand], Type::Other, span));
        };
        let ty = if operand.ty == Type::Date && interval.has_clock { Type::Timestamp } else { operand.ty };
        Ok(self.build(ExprKind::Call(Function::Shift(interval)), vec![self.cast(operand, ty)?], ty, span))
    }
}

/// Name resolution has replaced the aggregates and window functions in the clauses that may have them.
fn is_misplaced(syntax: &Syntax) -> bool {
    matches!(syntax.node, Node::Window { .. }) || syntax.function().is_some_and(built_ins::is_aggregate)
}

/// Reads an expression of any type.
pub fn parse_expression(text: &str, schema: &Schema, session: &Session) -> Result<Expr, ParseError> {
    let syntax =
        parser::parse_condition(&SqlSource::plain(text, 0)?)?.ok_or(ParseErrorKind::EndsEarly.at(Span::default()))?;
    Binder { schema, session, text }.bind(&syntax)
}
