//! Simplifies a condition as Spark's optimizer does.

use indexmap::IndexSet;

use super::tree::{balanced, compare, condition, is_not_null, not, replaced, split, truth, truth_of, with_constant};
use super::{casts, inference};
use crate::model::time::TimeZone;
use crate::model::{Schema, Type, Value};
use crate::sql::comparison::Comparison;
use crate::sql::expr::{Expr, ExprKind, Opaque};
use crate::sql::function::Function;
use crate::sql::like::{Pattern, Simplified};
use crate::sql::session::{Session, SqlRules};

/// Each round removes one cast or one layer of NOT, so real predicates stop changing after two or three.
const MOST_ROUNDS: usize = 12;

pub struct Optimizer<'a> {
    schema: &'a Schema,
    zone: &'a TimeZone,
    rules: SqlRules,
}

impl<'a> Optimizer<'a> {
    pub fn new(schema: &'a Schema, session: &'a Session) -> Self {
        Optimizer { schema, zone: &session.zone, rules: session.rules }
    }

    /// Without propagating constants, which Spark does in a filter and never in a join's condition.
    pub fn simplified(&self, condition: &Expr) -> Expr {
        self.settle(in_pairs(condition), Expr::clone)
    }

    /// Simplifies a value, of which NULL is not the same as FALSE.
    pub fn folded(&self, value: Expr) -> Expr {
        self.simplify(in_pairs(&value))
    }

    /// Optimizes the predicate and returns its conjuncts. `None` if it simplifies to FALSE.
    pub fn run(&self, written: &Expr) -> Option<Vec<Expr>> {
        let with_constants = |expr: &Expr| inference::with_constants(expr, self.schema, self.rules);
        let simplified = self.settle(in_pairs(written), with_constants);
        let inferred = inference::inferred(&split(&simplified, &ExprKind::And), self.schema);
        let all =
            self.settle(condition(ExprKind::And, [balanced(&ExprKind::And, inferred), simplified]), with_constants);
        match truth_of(&all) {
            None => Some(split(&all, &ExprKind::And).into_iter().cloned().collect()),
            Some(always) => (always == Some(true)).then(Vec::new),
        }
    }

    fn settle(&self, mut expr: Expr, prepare: impl Fn(&Expr) -> Expr) -> Expr {
        for _ in 0..MOST_ROUNDS {
            let next = with_null_as_false(self.simplify(without_tautologies(prepare(&expr))));
            if std::mem::replace(&mut expr, next) == expr {
                break;
            }
        }
        expr
    }

    pub fn is_nullable(&self, expr: &Expr) -> bool {
        use Function::{Divide, MakeDate, Parse, Remainder, Truncate};
        match &expr.kind {
            ExprKind::Column(column) => self.schema[*column].nullable,
            ExprKind::Literal(value) => value.is_none(),
            ExprKind::IsNull | ExprKind::IsNan | ExprKind::Compare(Comparison::NullSafeEqual) => false,
            ExprKind::Coalesce => expr.operands.iter().all(|operand| self.is_nullable(operand)),
            ExprKind::In(list) if list.has_null => true,
            ExprKind::Opaque(_)
            | ExprKind::LenientCast
            | ExprKind::Call(Divide | Remainder | Truncate(_) | Parse(_) | MakeDate) => true,
            _ => expr.operands.iter().any(|operand| self.is_nullable(operand)),
        }
    }

    fn simplify(&self, expr: Expr) -> Expr {
        let operands = expr.operands.into_iter().map(|operand| self.simplify(operand)).collect();
        let mut expr = Expr::new(expr.kind, operands, expr.ty, expr.span, self.zone);
        let is_null_literal = |operand: &Expr| operand.as_literal() == Some(&None);
        match &expr.kind {
            _ if inference::passes_null_on(&expr) && expr.operands.iter().any(is_null_literal) => {
                Expr::literal(None, expr.ty, expr.span)
            }
            ExprKind::Opaque(Opaque::Call(name)) if name == "in" && is_null_literal(&expr.operands[0]) => truth(None),
            ExprKind::And | ExprKind::Or => junction(expr),
            ExprKind::Not => negated(expr.operands.swap_remove(0)),
            ExprKind::IsNull if !self.is_nullable(&expr.operands[0]) => truth(Some(false)),
            ExprKind::Coalesce => {
                expr.operands.retain(|operand| !is_null_literal(operand));
                let last = expr.operands.iter().position(|operand| !self.is_nullable(operand));
                expr.operands.truncate(last.map_or(usize::MAX, |last| last + 1));
                if expr.operands.len() == 1 { expr.operands.swap_remove(0) } else { expr }
            }
            ExprKind::In(list) => match &list.written[..] {
                [Some(only)] => compare(&expr.operands[0], Comparison::Equal, only.clone()),
                [None] => truth(None),
                _ => casts::unwrap_in(&expr.operands[0], list, self.zone).unwrap_or(expr),
            },
            ExprKind::Like(pattern) => like(&expr.operands[0], pattern).unwrap_or(expr),
            ExprKind::Compare(comparison) => self.comparison(&expr, *comparison).unwrap_or(expr),
            _ => expr,
        }
    }

    fn comparison(&self, expr: &Expr, comparison: Comparison) -> Option<Expr> {
        let never_null = |side: &Expr| comparison == Comparison::NullSafeEqual || !self.is_nullable(side);
        if expr.operands[0] == expr.operands[1] && never_null(&expr.operands[0]) && expr.opaque_part().is_none() {
            return Some(of_equals(comparison));
        }
        let (subject, comparison, value) = with_constant(expr)?;
        let is_plain =
            comparison == Comparison::Equal || (comparison == Comparison::NullSafeEqual && !self.is_nullable(subject));
        if subject.ty == Type::Boolean && is_plain {
            return Some(if *value == Value::boolean(true) { subject.clone() } else { not(subject.clone()) });
        }
        // Spark 3 leaves a cast to a timestamp on the column.
        if self.rules.is_spark_3 && matches!(subject.ty, Type::Timestamp | Type::TimestampNtz) {
            return None;
        }
        let unwrapped = casts::unwrap(subject, comparison, value, self.zone, |expr| self.is_nullable(expr))?;
        // The constant stays on the side on which it was written.
        Some(match (&unwrapped.kind, &unwrapped.operands[..]) {
            (ExprKind::Compare(comparison), [left, right]) if expr.operands[0].as_constant().is_some() => {
                condition(ExprKind::Compare(comparison.mirrored()), [right.clone(), left.clone()])
            }
            _ => unwrapped,
        })
    }
}

fn of_equals(comparison: Comparison) -> Expr {
    truth(Some(comparison.holds(&Value::PRESENT, &Value::PRESENT)))
}

fn in_pairs(expr: &Expr) -> Expr {
    let operands = expr.operands.iter().map(in_pairs).collect();
    match expr.kind {
        ExprKind::And | ExprKind::Or => balanced(&expr.kind, operands),
        _ => Expr { kind: expr.kind.clone(), operands, ..*expr },
    }
}

/// In an AND with `c IS NOT NULL`, `c = c` becomes TRUE.
fn without_tautologies(expr: Expr) -> Expr {
    let compares_itself =
        |part: &Expr| matches!(part.kind, ExprKind::Compare(_)) && part.operands[0] == part.operands[1];
    if !expr.walk().any(compares_itself) {
        return expr;
    }
    let conjuncts = split(&expr, &ExprKind::And);
    replaced(&expr, &|part| match part.kind {
        ExprKind::Compare(comparison)
            if compares_itself(part) && conjuncts.contains(&&is_not_null(part.operands[0].clone())) =>
        {
            Some(of_equals(comparison))
        }
        _ => None,
    })
}

/// Replaces NULL with FALSE, since a filter drops the row for either.
fn with_null_as_false(mut expr: Expr) -> Expr {
    match &expr.kind {
        ExprKind::And | ExprKind::Or => expr.operands = expr.operands.into_iter().map(with_null_as_false).collect(),
        ExprKind::Literal(None) => return truth(Some(false)),
        ExprKind::Not if matches!(&expr.operands[0].kind, ExprKind::In(list) if list.has_null) => {
            return truth(Some(false));
        }
        _ => {}
    }
    expr
}

fn negated(mut expr: Expr) -> Expr {
    use Comparison::*;
    expr.kind = match expr.kind {
        ExprKind::Not => return expr.operands.swap_remove(0),
        ExprKind::Literal(_) => return truth(truth_of(&expr).flatten().map(|truth| !truth)),
        ExprKind::Compare(Less) => ExprKind::Compare(GreaterOrEqual),
        ExprKind::Compare(LessOrEqual) => ExprKind::Compare(Greater),
        ExprKind::Compare(Greater) => ExprKind::Compare(LessOrEqual),
        ExprKind::Compare(GreaterOrEqual) => ExprKind::Compare(Less),
        ExprKind::And | ExprKind::Or => {
            expr.operands = expr.operands.into_iter().map(negated).collect();
            dual(&expr.kind)
        }
        _ => return not(expr),
    };
    expr
}

fn dual(kind: &ExprKind) -> ExprKind {
    if *kind == ExprKind::And { ExprKind::Or } else { ExprKind::And }
}

/// Drops constants and repeats, and takes out what both sides share: `(a AND b) OR (a AND c)` is `a AND (b OR c)`.
fn junction(mut expr: Expr) -> Expr {
    let (kind, inner, neutral) = (expr.kind.clone(), dual(&expr.kind), expr.kind == ExprKind::And);
    for side in 0..2 {
        if let Some(Some(truth)) = truth_of(&expr.operands[side]) {
            return expr.operands.swap_remove(if truth == neutral { 1 - side } else { side });
        }
    }
    let [left, right] = [0, 1].map(|side| IndexSet::<&Expr>::from_iter(split(&expr.operands[side], &inner)));
    let shared: Vec<Expr> = left.intersection(&right).copied().cloned().collect();
    if !shared.is_empty() {
        let rest = [(&left, &right), (&right, &left)]
            .map(|(own, other)| Vec::from_iter(own.difference(other).copied().cloned()));
        let rest =
            rest.iter().all(|own| !own.is_empty()).then(|| condition(kind, rest.map(|own| balanced(&inner, own))));
        return balanced(&inner, shared.into_iter().chain(rest).collect());
    }
    let all = split(&expr, &kind);
    let distinct = IndexSet::<&Expr>::from_iter(all.iter().copied());
    if distinct.len() < all.len() { balanced(&kind, distinct.into_iter().cloned().collect()) } else { expr }
}

fn like(subject: &Expr, pattern: &Pattern) -> Option<Expr> {
    match pattern.simplified() {
        Simplified::Equals(text) => Some(compare(subject, Comparison::Equal, Value::text(text))),
        Simplified::StartsAndEndsWith(start, end) => {
            let length = Expr { ty: Type::Int, ..condition(ExprKind::Call(Function::Length), [subject.clone()]) };
            let least = Value::Number((start.chars().count() + end.chars().count()) as i128);
            let ends = [Pattern::around(&start, false, true), Pattern::around(&end, true, false)];
            let ends =
                condition(ExprKind::And, ends.map(|pattern| condition(ExprKind::Like(pattern), [subject.clone()])));
            Some(condition(ExprKind::And, [compare(&length, Comparison::GreaterOrEqual, least), ends]))
        }
        _ => None,
    }
}
