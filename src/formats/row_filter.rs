//! Evaluates a filter on a batch of rows. A condition on one column is evaluated once for the rows that it cannot tell apart.

use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::decoded_rows::{Constants, DecodedRows};
use crate::model::time::TimeZone;
use crate::model::{Type, Value, packed};
use crate::sql::{Expr, ExprKind, Unknown};

/// It is evaluated in the worker that decodes the rows, so that their values need not be sent back.
#[derive(Serialize, Deserialize)]
pub struct RowFilter {
    /// All of them must hold.
    conjuncts: Vec<FilterConjunct>,
    #[serde(with = "packed::zone")]
    zone: TimeZone,
}

#[derive(Serialize, Deserialize)]
struct FilterConjunct {
    expr: Expr,
    /// Set if it only compares one column with constants. It has them in ascending order.
    constants: Option<Vec<Value<'static>>>,
    /// Those of them that a column of plain numbers can hold.
    numbers: Vec<i64>,
}

/// In the order in which they decide an AND.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    True,
    Null,
    Undecided,
    False,
}

fn compared_constants(expr: &Expr) -> Option<Vec<Value<'static>>> {
    // A boolean column that stands alone is compared with TRUE.
    let mut constants = Vec::from_iter(expr.walk().any(is_boolean_column).then(|| Value::boolean(true)));
    for part in expr.walk() {
        match &part.kind {
            ExprKind::Literal(value) => constants.extend(value.clone()),
            ExprKind::In(list) => constants.extend_from_slice(&list.sorted),
            ExprKind::And | ExprKind::Or | ExprKind::Not | ExprKind::IsNull => {}
            ExprKind::Column(_) | ExprKind::Compare(_) => {}
            _ => return None,
        }
    }
    constants.sort();
    (expr.columns().len() == 1).then_some(constants)
}

fn is_boolean_column(expr: &Expr) -> bool {
    expr.as_column().is_some() && expr.ty == Type::Boolean
}

fn add_conjuncts(expr: Expr, all: &mut Vec<FilterConjunct>) {
    if expr.kind == ExprKind::And {
        return expr.operands.into_iter().for_each(|operand| add_conjuncts(operand, all));
    }
    let constants = compared_constants(&expr);
    let numbers = constants.iter().flatten().filter_map(Value::as_i64).collect();
    all.push(FilterConjunct { expr, constants, numbers });
}

/// Equal for two values that equal the same one of `constants`, or lie between the same two. It is never 0.
#[inline(always)]
fn place<T: Ord>(constants: &[T], value: &T) -> u32 {
    let below = constants.partition_point(|constant| constant < value);
    2 * below as u32 + u32::from(constants.get(below) == Some(value)) + 1
}

impl FilterConjunct {
    /// A small number for each of `rows`, which is the same only where the truth is.
    fn classes(&self, batch: &DecodedRows, rows: &[u32]) -> Vec<u32> {
        let rows = rows.iter().map(|row| *row as usize);
        let mut stored = self.expr.walk().filter_map(|part| Some((part.as_column()?, batch.cells(part.as_column()?)?)));
        let Some((column, cells)) = stored.next() else { return vec![0; rows.len()] };
        match (stored.all(|(other, _)| other == column).then_some(cells), &self.constants) {
            (Some(Cells::Dictionary { codes, .. }), _) => rows.map(|row| codes[row]).collect(),
            (Some(Cells::Numbers(numbers)), Some(_)) => rows.map(|row| place(&self.numbers, &numbers[row])).collect(),
            (Some(Cells::Each(values)), Some(constants)) => {
                rows.map(|row| values.get(row).map_or(0, |value| place(constants, &value))).collect()
            }
            _ => (0..rows.len() as u32).collect(),
        }
    }
}

impl RowFilter {
    pub fn new(expr: Expr, zone: TimeZone) -> RowFilter {
        let mut conjuncts = Vec::new();
        add_conjuncts(expr, &mut conjuncts);
        RowFilter { conjuncts, zone }
    }

    /// The rows for which the filter is true, and those on which it fails.
    pub fn apply(&self, batch: &DecodedRows, constants: &Constants) -> [Vec<u32>; 2] {
        let (mut rows, mut truths) = (Vec::from_iter(0..batch.count as u32), vec![Truth::True; batch.count as usize]);
        for conjunct in &self.conjuncts {
            let evaluate = |row: u32| match conjunct
                .expr
                .truth(&|column| Ok(batch.value(constants, column, row as usize)), &self.zone)
            {
                Ok(Some(true)) => Truth::True,
                Ok(Some(false)) => Truth::False,
                Ok(None) => Truth::Null,
                Err(Unknown) => Truth::Undecided,
            };
            let classes = conjunct.classes(batch, &rows);
            drop_false(&mut rows, &mut truths, &classes, &evaluate);
        }
        [Truth::True, Truth::Undecided].map(|wanted| {
            rows.iter().zip(&truths).filter(|(_, truth)| **truth == wanted).map(|(row, _)| *row).collect()
        })
    }
}

/// Adds one more conjunct to the `truths` of `rows`, and drops the rows for which it is false.
#[inline(never)]
fn drop_false(rows: &mut Vec<u32>, truths: &mut Vec<Truth>, classes: &[u32], evaluate: &dyn Fn(u32) -> Truth) {
    let mut kept = 0;
    let mut of_class = vec![None; classes.iter().copied().fold(0, u32::max) as usize + 1];
    for (at, class) in classes.iter().enumerate() {
        let truth = *of_class[*class as usize].get_or_insert_with(|| evaluate(rows[at]));
        (rows[kept], truths[kept]) = (rows[at], truths[at].max(truth));
        kept += usize::from(truth != Truth::False);
    }
    rows.truncate(kept);
    truths.truncate(kept);
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::model::Span;
    use crate::sql::Comparison;

    /// Columns 0 to 2 are stored in one way each, column 3 is a constant, and column 4 is boolean.
    fn any_condition(random: &mut Rng, columns: std::ops::Range<usize>, depth: u8) -> Expr {
        let expr = |kind, operands, ty| Expr { kind, operands, ty, span: Span::default() };
        let column = expr(ExprKind::Column(random.usize(columns.clone())), Vec::new(), Type::Long);
        let [a, b, c] = [(); 3].map(|()| (random.u8(..6) > 0).then(|| Value::Number(random.i128(-1..8))));
        let (kind, operands) = match random.u8(..if depth < 3 { 9 } else { 5 }) {
            0 => (ExprKind::IsNull, vec![column]),
            1 => (ExprKind::is_in([a, b, c].into_iter()), vec![column]),
            2 if columns.len() > 1 && random.bool() => (ExprKind::unknown_call("f"), vec![column]),
            2 if columns.len() > 1 => (ExprKind::Column(4), Vec::new()),
            2..5 => {
                let comparison = ExprKind::Compare(Comparison::ALL[random.usize(..6)]);
                (comparison, vec![column, Expr::literal(a, Type::Long, Span::default())])
            }
            5 => (ExprKind::Not, vec![any_condition(random, columns, depth + 1)]),
            kind => {
                let columns = if random.bool() { columns } else { columns.end - 1..columns.end };
                let operands = (0..3).map(|_| any_condition(random, columns.clone(), depth + 1)).collect();
                (if kind == 6 { ExprKind::Or } else { ExprKind::And }, operands)
            }
        };
        expr(kind, operands, Type::Boolean)
    }

    #[test]
    fn it_finds_the_rows_that_evaluating_each_one_finds() {
        let (mut random, count) = (Rng::with_seed(7), 60);
        let mut each = |most| {
            Cells::Each(
                (0..count).map(|_| random.i128(-1..most)).map(|it| (it >= 0).then_some(Value::Number(it))).collect(),
            )
        };
        let (numbers, booleans) = (each(7), each(2));
        let dictionary = Cells::Dictionary {
            values: [5, 2, 6, 0].map(|number| Some(Value::Number(number))).into_iter().collect(),
            codes: (0..count).map(|_| random.u32(..5)).collect(),
        };
        let plain = Cells::Numbers((0..count).map(|_| random.i64(0..7)).collect());
        let columns = vec![(0, numbers), (1, dictionary), (2, plain), (4, booleans)];
        let (batch, constants) =
            (DecodedRows { count, columns, ..Default::default() }, vec![(3, Some(Value::Number(3)))]);
        for _ in 0..2_000 {
            let columns = 0..random.usize(1..=4);
            let expr = any_condition(&mut random, columns, 0);
            let truth = |row: &u32| expr.truth(&|it| Ok(batch.value(&constants, it, *row as usize)), &TimeZone::UTC);
            let expected = [Ok(Some(true)), Err(Unknown)]
                .map(|wanted| Vec::from_iter((0..count as u32).filter(|row| truth(row) == wanted)));
            assert_eq!(RowFilter::new(expr.clone(), TimeZone::UTC).apply(&batch, &constants), expected, "{expr:?}");
        }
    }
}
