//! Infers conditions as Spark does: constant propagation, equalities between columns and `IS NOT NULL`.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::tree::{condition, is_not_null, replaced, split, with_constant};
use crate::model::{ColumnId, Schema};
use crate::sql::built_ins;
use crate::sql::comparison::Comparison;
use crate::sql::expr::{Expr, ExprKind, Opaque};
use crate::sql::function::Function;
use crate::sql::session::SqlRules;

pub fn is_deterministic(expr: &Expr) -> bool {
    !expr
        .walk()
        .any(|part| matches!(&part.kind, ExprKind::Opaque(Opaque::Call(name)) if built_ins::is_nondeterministic(name)))
}

/// Whether Spark knows that `expr` is NULL whenever one of its operands is.
pub fn passes_null_on(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Compare(comparison) => *comparison != Comparison::NullSafeEqual,
        ExprKind::Not | ExprKind::Like(_) | ExprKind::LenientCast => true,
        ExprKind::Call(Function::Named(name)) => built_ins::is_null_intolerant(name),
        ExprKind::Call(function) => {
            !matches!(function, Function::Truncate(_) | Function::Trim { .. } | Function::Concat)
        }
        ExprKind::Opaque(Opaque::Call(name)) => built_ins::is_null_intolerant(name),
        _ => false,
    }
}

/// The column that `expr` is, if it is a top-level column and not a struct's field.
fn attribute(expr: &Expr, schema: &Schema) -> Option<ColumnId> {
    expr.as_column().filter(|column| schema[*column].path.len() == 1)
}

/// Propagates constants: in an AND with `c = 5`, the other comparisons use 5 for `c`.
pub fn with_constants(expr: &Expr, schema: &Schema, rules: SqlRules) -> Expr {
    if expr.kind == ExprKind::Or {
        return condition(ExprKind::Or, [0, 1].map(|side| with_constants(&expr.operands[side], schema, rules)));
    }
    if expr.kind != ExprKind::And {
        return expr.clone();
    }
    let expr = replaced(expr, &|part| (part.kind != ExprKind::And).then(|| with_constants(part, schema, rules)));
    using_constants(&expr, &split(&expr, &ExprKind::And), schema, rules)
}

/// `expr` with the constants that `conjuncts` equate its columns with.
pub fn using_constants(expr: &Expr, conjuncts: &[&Expr], schema: &Schema, rules: SqlRules) -> Expr {
    let (mut known, mut equalities) = (BTreeMap::new(), IndexSet::new());
    for &conjunct in conjuncts {
        if let Some((subject, Comparison::Equal | Comparison::NullSafeEqual, value)) = with_constant(conjunct)
            && let Some(column) = attribute(subject, schema)
        {
            known.insert(column, (value, conjunct));
            equalities.insert(conjunct);
        }
    }
    let constant =
        |part: &Expr| Some(Expr::literal(Some(known.get(&part.as_column()?)?.0.clone()), part.ty, part.span));
    replaced(expr, &|part| {
        let ExprKind::Compare(comparison) = part.kind else { return None };
        // Spark 3 changes only equalities, and none that gives a column a constant.
        let stays = match rules.is_spark_3 {
            true => !matches!(comparison, Comparison::Equal | Comparison::NullSafeEqual) || equalities.contains(part),
            false => known.values().any(|(_, source)| *source == part),
        };
        Some(if stays { part.clone() } else { replaced(part, &constant) })
    })
}

/// The conditions that Spark adds: what `a = b` carries from one column to the other, then each `IS NOT NULL`.
pub fn inferred(conjuncts: &[&Expr], schema: &Schema) -> Vec<Expr> {
    let mut all: IndexSet<Expr> = conjuncts.iter().copied().filter(|expr| is_deterministic(expr)).cloned().collect();
    let written = all.len();
    all.extend(carried(&Vec::from_iter(conjuncts.iter().copied().filter(|expr| is_deterministic(expr))), schema));
    let never_null: Vec<Expr> = all.iter().flat_map(null_sources_of).cloned().map(is_not_null).collect();
    all.extend(never_null);
    all.split_off(written).into_iter().collect()
}

/// What each `a = b` carries from one column to the other. Nothing is carried from inside a cast.
pub fn carried(conjuncts: &[&Expr], schema: &Schema) -> Vec<Expr> {
    let is_column = |side: &Expr| {
        let is_cast = matches!(side.kind, ExprKind::Call(Function::Cast) | ExprKind::LenientCast);
        attribute(if is_cast { &side.operands[0] } else { side }, schema).is_some()
    };
    let is_equality =
        |expr: &&&Expr| expr.kind == ExprKind::Compare(Comparison::Equal) && expr.operands.iter().all(is_column);
    let mut all = Vec::new();
    for equality in conjuncts.iter().filter(is_equality) {
        for (from, to) in [(0, 1), (1, 0)].map(|(from, to)| (&equality.operands[from], &equality.operands[to])) {
            let uses_it =
                |other: &&&Expr| *other != equality && !other.is_not_null() && other.walk().any(|part| part == from);
            let carry = |other: &&Expr| replaced(other, &|part| (part == from).then(|| to.clone()));
            all.extend(conjuncts.iter().filter(|_| from.as_column().is_some()).filter(uses_it).map(carry));
        }
    }
    all
}

/// The columns that are not NULL wherever `condition` is TRUE, as far as Spark can tell.
pub fn null_sources_of(condition: &Expr) -> Vec<&Expr> {
    null_sources(if condition.is_not_null() { &condition.operands[0].operands[0] } else { condition })
}

/// The columns that each make `expr` NULL when they are NULL.
fn null_sources(expr: &Expr) -> Vec<&Expr> {
    match expr.kind {
        ExprKind::Column(_) => vec![expr],
        _ if passes_null_on(expr) => expr.operands.iter().flat_map(null_sources).collect(),
        _ => Vec::new(),
    }
}
