//! Infers conditions as Spark does: constant propagation, equalities between columns and `IS NOT NULL`.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::tree::{condition, is_not_null, replaced, split, with_constant};
use crate::model::{ColumnId, Schema};
use crate::sql::{self, Comparison, Expr, ExprKind, Function, Opaque};

const RANDOM_FUNCTIONS: [&str; 6] =
    ["rand", "randn", "random", "uuid", "monotonically_increasing_id", "input_file_name"];

pub fn is_deterministic(expr: &Expr) -> bool {
    !expr.walk().any(
        |part| matches!(&part.kind, ExprKind::Opaque(Opaque::Call(name)) if RANDOM_FUNCTIONS.contains(&name.as_str())),
    )
}

/// Whether Spark knows that `expr` is NULL whenever one of its operands is.
pub fn passes_null_on(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Compare(comparison) => *comparison != Comparison::NullSafeEqual,
        ExprKind::Not | ExprKind::Like(_) => true,
        ExprKind::Call(Function::Named(name)) => sql::passes_null_on(name),
        ExprKind::Call(function) => {
            !matches!(function, Function::Truncate(_) | Function::Trim { .. } | Function::Concat)
        }
        ExprKind::Opaque(Opaque::Call(name)) => sql::passes_null_on(name),
        _ => false,
    }
}

/// The column that `expr` is, if it is a top-level column and not a struct's field.
fn attribute(expr: &Expr, schema: &Schema) -> Option<ColumnId> {
    expr.as_column().filter(|column| schema[*column].path.len() == 1)
}

/// Propagates constants: in an AND with `c = 5`, the other comparisons use 5 for `c`.
pub fn with_constants(expr: &Expr, schema: &Schema) -> Expr {
    if expr.kind == ExprKind::Or {
        return condition(ExprKind::Or, [0, 1].map(|side| with_constants(&expr.operands[side], schema)));
    }
    if expr.kind != ExprKind::And {
        return expr.clone();
    }
    let expr = replaced(expr, &|part| (part.kind != ExprKind::And).then(|| with_constants(part, schema)));
    let mut known = BTreeMap::new();
    for conjunct in split(&expr, &ExprKind::And) {
        if let Some((subject, Comparison::Equal | Comparison::NullSafeEqual, value)) = with_constant(conjunct) {
            known.extend(attribute(subject, schema).map(|column| (column, (value, conjunct))));
        }
    }
    let constant =
        |part: &Expr| Some(Expr::literal(Some(known.get(&part.as_column()?)?.0.clone()), part.ty, part.span));
    replaced(&expr, &|part| {
        let is_source = || known.values().any(|(_, source)| *source == part);
        matches!(part.kind, ExprKind::Compare(_))
            .then(|| if is_source() { part.clone() } else { replaced(part, &constant) })
    })
}

/// The conditions that Spark adds: what `a = b` carries from one column to the other, then each `IS NOT NULL`.
pub fn inferred(conjuncts: &[&Expr], schema: &Schema) -> Vec<Expr> {
    let mut all: IndexSet<Expr> = conjuncts.iter().copied().filter(|expr| is_deterministic(expr)).cloned().collect();
    let written = all.len();
    let is_column = |side: &Expr| {
        attribute(if side.kind == ExprKind::Call(Function::Cast) { &side.operands[0] } else { side }, schema).is_some()
    };
    for equality in conjuncts
        .iter()
        .filter(|expr| expr.kind == ExprKind::Compare(Comparison::Equal) && expr.operands.iter().all(is_column))
    {
        for (from, to) in [(0, 1), (1, 0)].map(|(from, to)| (&equality.operands[from], &equality.operands[to])) {
            let others =
                conjuncts.iter().filter(|other| *other != equality && !other.is_not_null() && is_deterministic(other));
            let carry = |other: &&Expr| replaced(other, &|part| (part == from).then(|| to.clone()));
            all.extend(others.filter(|_| from.as_column().is_some()).map(carry));
        }
    }
    let tested = all.iter().map(|expr| if expr.is_not_null() { &expr.operands[0].operands[0] } else { expr });
    let never_null: Vec<Expr> = tested.flat_map(null_sources).cloned().map(is_not_null).collect();
    all.extend(never_null);
    all.split_off(written).into_iter().collect()
}

/// The columns that each make `expr` NULL when they are NULL.
fn null_sources(expr: &Expr) -> Vec<&Expr> {
    match expr.kind {
        ExprKind::Column(_) => vec![expr],
        _ if passes_null_on(expr) => expr.operands.iter().flat_map(null_sources).collect(),
        _ => Vec::new(),
    }
}
