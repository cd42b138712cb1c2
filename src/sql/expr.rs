//! Typed expressions, and their evaluation on a row.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::comparison::Comparison;
use super::function::Function;
use super::like::Pattern;
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Span, Type, Value, cast};

/// A typed expression. Operands have been cast to the types that their operator takes, and constants folded.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub operands: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
}

/// Equality ignores where the expressions are in the source text.
impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        (&self.kind, self.ty, &self.operands) == (&other.kind, other.ty, &other.operands)
    }
}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.kind, &self.operands).hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ExprKind {
    Column(ColumnId),
    Literal(Option<Value<'static>>),
    And,
    Or,
    Not,
    IsNull,
    IsNan,
    Compare(Comparison),
    In(Box<InList>),
    Like(Pattern),
    Coalesce,
    /// The operands are each condition and its result, then the `ELSE` result.
    Case,
    /// Gives NULL exactly when an operand is NULL.
    Call(Function),
    /// A cast with ANSI mode off, which gives NULL for a value that does not fit.
    LenientCast,
    /// Not modelled, so it may yield anything.
    Opaque(Opaque),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Opaque {
    /// A function or an operator, applied to the operands.
    Call(String),
    /// An index into the statement's subqueries, and the start of its text.
    Subquery(usize, String),
    /// Anything else, as it was written.
    Text(String),
}

/// The constants of an `IN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InList {
    /// The distinct constants, in the order written.
    pub written: Vec<Option<Value<'static>>>,
    pub sorted: Vec<Value<'static>>,
    pub has_null: bool,
}

impl ExprKind {
    pub fn is_in(values: impl Iterator<Item = Option<Value<'static>>>) -> ExprKind {
        let written = Vec::from_iter(values.collect::<indexmap::IndexSet<_>>());
        let mut sorted: Vec<Value> = written.iter().flatten().cloned().collect();
        sorted.sort();
        ExprKind::In(InList { has_null: sorted.len() < written.len(), written, sorted }.into())
    }

    pub fn unknown_call(name: &str) -> ExprKind {
        ExprKind::Opaque(Opaque::Call(name.into()))
    }
}

/// The value is unknown: the expression is not modelled, a column's value is unknown, or Spark would raise an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unknown;

/// `Ok(None)` is NULL.
pub type EvalResult<'a> = Result<Option<Value<'a>>, Unknown>;

impl Expr {
    pub fn literal(value: Option<Value<'static>>, ty: Type, span: Span) -> Expr {
        Expr { kind: ExprKind::Literal(value), operands: Vec::new(), ty, span }
    }

    /// Builds an expression, and folds it to a literal if it is constant.
    pub fn new(kind: ExprKind, operands: Vec<Expr>, ty: Type, span: Span, zone: &TimeZone) -> Expr {
        let expr = Expr { kind, operands, ty, span };
        if expr.operands.iter().all(|operand| operand.as_literal().is_some())
            && let Ok(value) = expr.value(&|_| Err(Unknown), zone)
        {
            return Expr::literal(value.map(Value::into_owned), ty, span);
        }
        expr
    }

    pub fn as_literal(&self) -> Option<&Option<Value<'static>>> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// A literal other than NULL.
    pub fn as_constant(&self) -> Option<&Value<'static>> {
        self.as_literal()?.as_ref()
    }

    /// This and every expression inside it, in the order written.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|expr| stack.extend(expr.operands.iter().rev())))
    }

    /// The first part that is not modelled.
    pub fn opaque_part(&self) -> Option<&Expr> {
        self.walk().find(|part| matches!(part.kind, ExprKind::Opaque(_)))
    }

    pub fn is_not_null(&self) -> bool {
        self.kind == ExprKind::Not && self.operands[0].kind == ExprKind::IsNull
    }

    pub fn as_column(&self) -> Option<ColumnId> {
        if let ExprKind::Column(column) = self.kind { Some(column) } else { None }
    }

    /// The columns that the expression uses, in order of first appearance.
    pub fn columns(&self) -> Vec<ColumnId> {
        self.walk().filter_map(Expr::as_column).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    pub fn truth<'a>(
        &'a self,
        row: &dyn Fn(ColumnId) -> EvalResult<'a>,
        zone: &TimeZone,
    ) -> Result<Option<bool>, Unknown> {
        Ok(self.value(row, zone)?.map(|value| value == Value::boolean(true)))
    }

    pub fn value<'a>(&'a self, row: &dyn Fn(ColumnId) -> EvalResult<'a>, zone: &TimeZone) -> EvalResult<'a> {
        let operand = |index: usize| self.operands[index].value(row, zone);
        let truth = match &self.kind {
            ExprKind::Column(column) => return row(*column),
            ExprKind::Literal(value) => return Ok(value.as_ref().map(Value::borrowed)),
            ExprKind::Opaque(_) => return Err(Unknown),
            ExprKind::Coalesce => {
                return (0..self.operands.len()).find_map(|index| operand(index).transpose()).transpose();
            }
            ExprKind::Case => {
                for pair in self.operands.chunks_exact(2) {
                    if pair[0].truth(row, zone)? == Some(true) {
                        return pair[1].value(row, zone);
                    }
                }
                return operand(self.operands.len() - 1);
            }
            ExprKind::Call(function) => {
                let values: Option<Vec<Value>> = (0..self.operands.len()).map(operand).collect::<Result<_, _>>()?;
                return values.map(|values| function.apply(self, values, zone).ok_or(Unknown)).transpose();
            }
            ExprKind::LenientCast => {
                let cast = |value| cast::leniently(value, self.operands[0].ty, self.ty, zone).ok_or(Unknown);
                return Ok(operand(0)?.map(cast).transpose()?.flatten());
            }
            ExprKind::And => self.junction(false, row, zone)?,
            ExprKind::Or => self.junction(true, row, zone)?,
            ExprKind::Not => self.operands[0].truth(row, zone)?.map(|truth| !truth),
            ExprKind::IsNull => Some(operand(0)?.is_none()),
            ExprKind::IsNan => Some(operand(0)? == Some(Value::NAN)),
            ExprKind::Compare(comparison) => match (operand(0)?, operand(1)?) {
                (Some(left), Some(right)) => Some(comparison.holds(&left, &right)),
                (left, right) => (*comparison == Comparison::NullSafeEqual).then_some(left == right),
            },
            ExprKind::In(list) => operand(0)?
                .map(|value| list.sorted.binary_search_by(|item| item.borrowed().cmp(&value)).is_ok())
                .filter(|found| *found || !list.has_null),
            ExprKind::Like(pattern) => {
                operand(0)?.map(|value| value.as_text().map(|text| pattern.matches(text)).ok_or(Unknown)).transpose()?
            }
        };
        Ok(truth.map(Value::boolean))
    }

    /// Evaluates AND or OR. One `decisive` operand settles the result: FALSE for AND, TRUE for OR.
    fn junction<'a>(
        &'a self,
        decisive: bool,
        row: &dyn Fn(ColumnId) -> EvalResult<'a>,
        zone: &TimeZone,
    ) -> Result<Option<bool>, Unknown> {
        let mut result = Ok(Some(!decisive));
        for operand in &self.operands {
            match operand.truth(row, zone) {
                Ok(Some(truth)) if truth == decisive => return Ok(Some(decisive)),
                Ok(Some(_)) => {}
                Ok(None) => result = result.and(Ok(None)),
                Err(Unknown) => result = Err(Unknown),
            }
        }
        result
    }
}
