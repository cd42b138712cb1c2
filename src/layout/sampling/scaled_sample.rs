//! Scales sampled rows up to the table that they came from, or to a larger one.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::ranked_column::RankedColumn;
use super::ranked_columns::{RankedColumns, middle_half};
use crate::model::{Column, ColumnId, DAY, Figure, Schema, Type, Value};

/// A column is assumed to gain distinct values with more rows if it has many, and this share of them occur once.
const LEAST_SHARE_SEEN_ONCE: f64 = 0.05;
const LEAST_VALUES_TO_MULTIPLY: usize = 100;
const SEED: u64 = 2;

/// What the user says about the real table's size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub bytes: Option<u64>,
    /// How many days it covers.
    pub days: Option<u32>,
    /// By column name: whether the number of distinct values grows with the number of rows.
    pub multiplies: BTreeMap<String, bool>,
}

impl Scale {
    /// Scripts may leave out a name's backticks.
    pub fn multiplies_of(&self, column: &Column) -> Option<&bool> {
        self.multiplies.get(&column.name()).or_else(|| self.multiplies.get(&column.path.join(".")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyFacts {
    pub column: String,
    /// The number of distinct values in the available rows.
    pub distinct: Figure,
    /// Whether distinct values grow with the rows. `None` for a date, whose values depend on the days covered.
    pub multiplies: Option<bool>,
}

/// How many days the available rows cover, and how many the real table covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Days {
    pub column: String,
    pub available: u64,
    /// From the log or the user. `None` until either says.
    pub real: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScaledSample {
    pub ranked: RankedColumns,
    /// How many rows the sample was drawn from, and how many the table has.
    pub available_rows: f64,
    pub rows: f64,
    /// For a column with more distinct values in the table than in the available rows: the ratio of the two.
    pub more_values: BTreeMap<ColumnId, f64>,
    pub filled: Option<Filled>,
    /// The columns of which the available rows cannot tell how they are spread over the rest of the table.
    pub unknown: BTreeSet<ColumnId>,
}

/// Says that most rows stand in for files that are not at hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filled {
    /// How many files the table has.
    pub files: usize,
    /// The columns whose range changes from file to file.
    pub varying: BTreeSet<ColumnId>,
}

impl ScaledSample {
    pub fn whole(ranked: RankedColumns) -> ScaledSample {
        ScaledSample {
            available_rows: ranked.len as f64,
            rows: ranked.len as f64,
            ranked,
            more_values: BTreeMap::new(),
            filled: None,
            unknown: BTreeSet::new(),
        }
    }

    /// How many of the table's rows each sampled row represents.
    pub fn weight(&self) -> f64 {
        self.rows / self.ranked.len.max(1) as f64
    }

    pub fn is_whole(&self) -> bool {
        self.rows == self.ranked.len as f64 && self.filled.is_none()
    }

    /// About `count` of the rows, drawn at random, which represent the same table.
    pub fn thinned(&self, count: usize) -> ScaledSample {
        let (share, mut random) = (count as f64 / self.ranked.len as f64, Rng::with_seed(SEED));
        let rows = Vec::from_iter((0..self.ranked.len as u32).filter(|_| random.f64() < share));
        let mut ranked = self.ranked.select(&rows);
        // Each layout that is tried takes a pass over the values too.
        ranked.columns.values_mut().for_each(|column| *column = column.without_unused_values().into());
        ScaledSample { ranked, ..self.clone() }
    }
}

/// Estimates how many distinct values a random `share` of the rows missed, from the count of each value seen (Chao and
/// Lin, 2012). A unique key is estimated at the table's row count, and a few common values gain none.
pub fn unseen_classes(counts: impl Iterator<Item = u32>, share: f64) -> f64 {
    let (once, twice) = counts.fold((0.0, 0.0), |(once, twice), count| {
        (once + f64::from(u8::from(count == 1)), twice + f64::from(u8::from(count == 2)))
    });
    // With only a few rare values, seeing none twice can be chance, and does not indicate a unique key.
    let fewest_pairs = if once < 30.0 { 2.0 } else { 0.0 };
    if share >= 1.0 || once < 2.0 {
        0.0
    } else {
        once * (once - 1.0) / (2.0 * twice + fewest_pairs + once * share / (1.0 - share))
    }
}

/// The distinct values of all the rows, of which `seen` is a random `share`.
pub fn estimated_distinct(seen: &RankedColumn, share: f64) -> f64 {
    seen.distinct as f64 + if share < 1.0 { unseen_classes(seen.counts().into_iter().skip(1), share) } else { 0.0 }
}

pub fn values_multiply(ranked_column: &RankedColumn) -> bool {
    let seen_once = ranked_column.counts()[1..].iter().filter(|count| **count == 1).count();
    ranked_column.distinct >= LEAST_VALUES_TO_MULTIPLY
        && seen_once as f64 >= LEAST_SHARE_SEEN_ONCE * ranked_column.distinct as f64
}

/// Whether the column's values rise or fall as the rows arrive, as those of an id do.
fn follows_arrival(ranked_column: &RankedColumn) -> bool {
    const LEAST_CORRELATION: f64 = 0.9;
    let pairs = ranked_column.codes.iter().enumerate().filter(|(_, code)| **code > 0);
    let add = |[n, x, y, xx, yy, xy]: [f64; 6], (row, code): (usize, &u32)| {
        let (a, b) = (row as f64, f64::from(*code));
        [n + 1.0, x + a, y + b, xx + a * a, yy + b * b, xy + a * b]
    };
    let [n, x, y, xx, yy, xy] = pairs.fold([0.0; 6], add);
    (n * xy - x * y).abs() > LEAST_CORRELATION * ((n * xx - x * x) * (n * yy - y * y)).sqrt()
}

/// The difference between the greatest and the least value, plus one, for a type without fractions or with fixed ones.
fn width(ranked_column: &RankedColumn, ty: Type) -> Option<i128> {
    let [low, high] = [1, ranked_column.distinct as u32].map(|code| ranked_column.value(code)?.as_number());
    high.filter(|_| ty.is_number() && !ty.is_float())?.checked_sub(low?)?.checked_add(1)
}

/// The most distinct values that a column can have in a larger table. It keeps its range, unless it rises, is unique or `is_open`.
pub fn most_values(ranked_column: &RankedColumn, ty: Type, is_open: bool) -> f64 {
    let rows = ranked_column.codes.len() as f64;
    // Random draws from such a range would repeat many values.
    let is_unique = |width: &i128| ranked_column.distinct as f64 == rows && rows * rows > 20.0 * *width as f64;
    let of_range =
        width(ranked_column, ty).filter(|width| !is_open && !is_unique(width) && !follows_arrival(ranked_column));
    of_range.map(|width| width as f64).or(ty.integer_bits().map(|bits| f64::from(bits).exp2())).unwrap_or(f64::MAX)
}

pub fn day_of(value: &Value, ty: Type) -> Option<i64> {
    value.as_i64().map(|at| if ty == Type::Date { at } else { at.div_euclid(DAY) })
}

/// The first day and the last.
pub fn days_in(ranked_column: &RankedColumn, ty: Type) -> Option<(i64, i64)> {
    Some((day_of(&ranked_column.value(1)?, ty)?, day_of(&ranked_column.value(ranked_column.distinct as u32)?, ty)?))
}

/// The time column along which the table grows: a partition column, or else the one with the shortest span, which rules
/// out columns such as a birth date.
pub fn leading_time(row_sample: &RankedColumns, schema: &Schema) -> Option<ColumnId> {
    let times = row_sample.columns.iter().filter(|(column, _)| schema[**column].ty.is_time());
    let spans = times.filter_map(|(column, ranked_column)| {
        days_in(ranked_column, schema[*column].ty).map(|(first, last)| (*column, last - first))
    });
    spans
        .min_by_key(|&(column, days)| (!schema.is_partition(column), days == 0, days, schema[column].ty != Type::Date))
        .map(|(column, _)| column)
}

/// Spreads a sample that covers a short period over the days from `first` to `last`. Each row moves by a random
/// multiple of that period, and a rising number moves with it. Also returns the rising columns that cannot be moved.
pub fn spread(
    ranked: &RankedColumns,
    lead: ColumnId,
    (first, last): (i64, i64),
    schema: &Schema,
) -> Option<(RankedColumns, Vec<ColumnId>)> {
    let (start, end) = days_in(&ranked[lead], schema[lead].ty).filter(|(start, end)| end - start < last - first)?;
    let (length, mut random) = (end - start + 1, Rng::with_seed(SEED));
    let shift = |code: &u32| {
        let day = ranked[lead].value(*code).and_then(|value| day_of(&value, schema[lead].ty)).unwrap_or(start);
        let (least, most) = (-(day - first).div_euclid(length), (last - day).div_euclid(length));
        random.i64(least..=most.max(least)) * length
    };
    let shifts: Vec<i64> = ranked[lead].codes.iter().map(shift).collect();
    let (mut moved, mut unmoved) = (ranked.clone(), Vec::new());
    for (column, ranked_column) in &mut moved.columns {
        let (ty, a_month) = (schema[*column].ty, 31);
        let per_period = if ty.is_time() {
            // A few late rows do not make a column one like a birth date.
            let day = |code| day_of(&ranked_column.value(code)?, ty);
            let middle = middle_half(ranked_column, 0..ranked.len).and_then(|[low, high]| Some(day(high)? - day(low)?));
            let is_recent = middle.is_some_and(|days| days <= length + a_month);
            is_recent.then_some(i128::from(length) * i128::from(if ty == Type::Date { 1 } else { DAY }))
        } else if values_multiply(ranked_column) && follows_arrival(ranked_column) {
            let per_period = width(ranked_column, ty).filter(|width| i64::try_from(*width).is_ok());
            unmoved.extend(per_period.is_none().then_some(*column));
            per_period
        } else {
            None
        };
        if let Some(per_period) = per_period {
            let shifted = |(code, shift): (&u32, &i64)| {
                Some(ranked_column.value(*code)?.as_number()?.saturating_add(i128::from(shift / length) * per_period))
            };
            let numbers = ranked_column.codes.iter().zip(&shifts).map(shifted);
            *ranked_column = RankedColumn::of(ty, numbers.map(|number| number.map(Value::Number))).into();
        }
    }
    let mut order: Vec<u32> = (0..ranked.len as u32).collect();
    order.sort_by_key(|row| shifts[*row as usize]);
    Some((moved.select(&order), unmoved))
}
