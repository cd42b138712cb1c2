//! Stands in for the rows of files that the log lists and the user did not bring.
//!
//! Each gets rows of the most similar file at hand, moved into its own logged bounds. So it has its true weight and
//! ranges, and columns that depend on each other still do.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;

use super::ranked_columns::{RankedColumns, evenly, middle_half};
use super::ranking::Ranker;
use crate::formats::Table;
use crate::model::{Bounds, ColumnId, Nulls, Value};

const MOST_DONORS: u64 = 16;
const MOST_FILES_COMPARED: u64 = 2_000;
const FILES_TO_BRING: usize = 4;
/// A column is the same throughout if this share of the files' bounds hold its middle half.
const LEAST_SHARE_ALIKE: f64 = 0.9;
const SEED: u64 = 5;

pub struct FilledRows {
    pub ranked: RankedColumns,
    /// The columns whose range changes from file to file.
    pub varying: BTreeSet<ColumnId>,
    /// The columns that may change so, and of which the log has no bounds.
    pub unknown: BTreeSet<ColumnId>,
}

/// Compares files by their logged bounds, which must be loaded for the columns.
pub struct FileDistances<'a> {
    table: &'a Table,
    /// Each column, with the width of its range if it is a number.
    widths: Vec<(ColumnId, Option<f64>)>,
}

fn numbers(bounds: &Bounds) -> Option<(i128, i128)> {
    bounds.low.as_ref()?.as_number().zip(bounds.high.as_ref()?.as_number())
}

impl<'a> FileDistances<'a> {
    pub fn new(table: &'a Table, columns: impl Iterator<Item = ColumnId>) -> Self {
        let width = |column| {
            let all = (0..table.files.len()).filter_map(|file| numbers(&table.files.bounds(file, column)));
            let (low, high) = all.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
            Some((high.abs_diff(low) as f64).max(1.0))
        };
        FileDistances { table, widths: columns.map(|column| (column, width(column))).collect() }
    }

    fn between(&self, a: usize, b: usize) -> f64 {
        let in_column = |(column, width): &(ColumnId, Option<f64>)| {
            let [a, b] = [a, b].map(|file| self.table.files.bounds(file, *column));
            let of_values = match (numbers(&a), numbers(&b), width) {
                (Some(a), Some(b), Some(width)) => (a.0.abs_diff(b.0) as f64 + a.1.abs_diff(b.1) as f64) / width,
                _ => f64::from(u8::from(a.low != b.low) + u8::from(a.high != b.high)),
            };
            of_values + f64::from(u8::from(a.nulls != b.nulls))
        };
        self.widths.iter().map(in_column).sum()
    }

    /// The few missing files that are least like those at hand, and like each other.
    pub fn files_to_bring(&self) -> Vec<usize> {
        let (present, missing): (Vec<_>, Vec<_>) =
            self.table.arrival_order().into_iter().partition(|file| self.table.is_available(*file));
        let to_present = |file| evenly(&present, MOST_DONORS).map(|it| self.between(file, it)).fold(f64::MAX, f64::min);
        let mut left = Vec::from_iter(evenly(&missing, MOST_FILES_COMPARED).map(|file| (file, to_present(file))));
        let furthest = || {
            let (file, _) = left.remove((0..left.len()).max_by(|a, b| left[*a].1.total_cmp(&left[*b].1))?);
            left.iter_mut().for_each(|(other, distance)| *distance = distance.min(self.between(*other, file)));
            Some(file)
        };
        std::iter::from_fn(furthest).take(FILES_TO_BRING).collect()
    }
}

/// One file's part of the filled sample: rows of a file at hand, which may be itself.
struct StandIn {
    file: usize,
    donor: usize,
    rows: Vec<u32>,
}

/// Returns about `count` rows in arrival order. `at_hand` has the rows of the available files, and `rows_of` gives any
/// file's row count.
pub fn with_missing_files(
    at_hand: &RankedColumns,
    distances: &FileDistances,
    count: usize,
    rows_of: impl Fn(usize) -> f64,
) -> FilledRows {
    let own: BTreeMap<usize, Range<usize>> = at_hand.files.iter().filter(|it| !it.1.is_empty()).cloned().collect();
    let donors = Vec::from_iter(evenly(&Vec::from_iter(own.keys().copied()), MOST_DONORS));
    let (table, mut random) = (distances.table, Rng::with_seed(SEED));
    let (share, mut owed) = (count as f64 / (0..table.files.len()).map(&rows_of).sum::<f64>().max(1.0), 0.5);
    let stand_in = |file: usize| {
        owed += rows_of(file) * share;
        let count = Some(owed as usize).filter(|count| *count > 0)?;
        owed -= count as f64;
        let by_distance = donors.iter().map(|donor| (distances.between(file, *donor), *donor));
        let donor = if own.contains_key(&file) { file } else { by_distance.min_by(|a, b| a.0.total_cmp(&b.0))?.1 };
        let (rows, offset) = (&own[&donor], random.f64());
        let row =
            |step: usize| (rows.start + ((step as f64 + offset) / count as f64 * rows.len() as f64) as usize) as u32;
        Some(StandIn { file, donor, rows: (0..count).map(row).collect() })
    };
    let stand_ins = Vec::from_iter(table.arrival_order().into_iter().filter_map(stand_in));
    let ranked = RankedColumns { len: stand_ins.iter().map(|it| it.rows.len()).sum(), ..RankedColumns::default() };
    let mut filled = FilledRows { ranked, varying: BTreeSet::new(), unknown: BTreeSet::new() };
    for (&column, seen) in &at_hand.columns {
        // A column's rows must not depend on which other columns are asked for.
        let mut random = Rng::with_seed(column as u64);
        let middles = Vec::from_iter(donors.iter().map(|donor| middle_half(seen, own[donor].clone())));
        let holds_them = |bounds: &Bounds| {
            let holds = |[low, high]: &[u32; 2]| {
                bounds.low <= seen.value(*low) && (bounds.high.is_none() || seen.value(*high) <= bounds.high)
            };
            bounds.nulls != Nulls::All && middles.iter().all(|middle| middle.as_ref().is_some_and(holds))
        };
        let bounds = || stand_ins.iter().map(|it| table.files.bounds(it.file, column));
        let is_most = |count: usize| count as f64 >= LEAST_SHARE_ALIKE * stand_ins.len() as f64;
        let is_varying = !is_most(bounds().filter(holds_them).count());
        filled.varying.extend(is_varying.then_some(column));
        let is_logged = is_most(bounds().filter(|it| it.low.is_some() || it.nulls == Nulls::All).count());
        let overlap = middles.iter().flatten().all(|a| middles.iter().flatten().all(|b| a[0] <= b[1]));
        filled.unknown.extend((!is_logged && (is_varying || !overlap || donors.len() < 2)).then_some(column));
        let mut ranker = Ranker::of(table.schema[column].ty, filled.ranked.len);
        for StandIn { file, donor, rows } in &stand_ins {
            let [from, to] = [donor, file].map(|file| table.files.bounds(*file, column));
            // One real row holds each end, so a sample of the file has it only at the sample's rate.
            let ends = [&to.low, &to.high].map(|end| end.clone().filter(|_| !is_varying && random.f64() < share));
            let places = [0; 2].map(|_| random.usize(..rows.len()));
            for (place, row) in rows.iter().enumerate() {
                let value = seen.value(seen.codes[*row as usize]);
                let end = places.iter().position(|it| *it == place).and_then(|end| ends[end].clone());
                ranker.push(if file == donor {
                    value
                } else {
                    end.or_else(|| moved(value, &from, &to, is_varying, &mut random))
                });
            }
        }
        filled.ranked.columns.insert(column, ranker.finish().into());
    }
    filled
}

/// What a donor's value becomes in a file with the bounds `to`.
fn moved<'a>(
    value: Option<Value<'a>>,
    from: &Bounds,
    to: &Bounds<'a>,
    is_varying: bool,
    random: &mut Rng,
) -> Option<Value<'a>> {
    let (Some(low), Some(high)) = (&to.low, &to.high) else { return value.filter(|_| to.nulls != Nulls::All) };
    let is_null = match (to.nulls, from.nulls) {
        (Nulls::None, _) => false,
        // The donor does not tell the share of NULL.
        (Nulls::Some, Nulls::None | Nulls::All) => random.u8(..4) == 0,
        _ => value.is_none(),
    };
    let is_unlike = from.low == from.high || from.high < to.low || from.low > to.high;
    Some(match (value, numbers(to)) {
        _ if is_null => return None,
        (Some(value), _) if !is_varying => value.max(low.clone()).min(high.clone()),
        (value, Some((low, high))) => {
            let place = match value.and_then(|value| value.as_number()).zip(numbers(from)) {
                Some((number, (least, most))) => {
                    (number.saturating_sub(least) as f64 + random.f64()) / (most.abs_diff(least) as f64 + 1.0)
                }
                None => random.f64(),
            };
            Value::Number(low.saturating_add((place * (high.abs_diff(low) as f64 + 1.0)) as i128).min(high).max(low))
        }
        (Some(value), None) if !is_unlike => value.max(low.clone()).min(high.clone()),
        _ => if random.bool() { low } else { high }.clone(),
    })
}
