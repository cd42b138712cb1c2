//! A simulated layout, with the margin of error of a sample's figures.

use std::collections::BTreeMap;

use super::arrangement::{Arrangement, LEAST_ROWS_PER_FILE};
use super::reads::QueryReads;
use super::simulated_table::SimulatedTable;
use crate::layout::sampling::ScaledSample;
use crate::model::{ColumnId, Figure, Schema, Type};
use crate::pruning::PruningPlan;
use crate::sql::Layout;

/// The margin assumes at least this many files. With fewer, each holds so many sampled rows that its size adds no
/// error.
const FEWEST_UNCERTAIN_PIECES: f64 = 50.0;
/// Where a value lies within a missing file's bounds is a guess for text, and nearly known for numbers.
const SHARE_UNKNOWN_OF_NUMBERS: f64 = 0.25;

pub struct SimulatedLayout {
    pub simulation: SimulatedTable,
    pub(super) errors: Option<SamplingErrors>,
}

/// What a sample's figures may be off by, apart from the files' bounds. All are shares of the table's rows.
pub(super) struct SamplingErrors {
    sample_rows: f64,
    /// The layout's keys, and the columns whose ranges the log places. Their matching rows stay together.
    ordered: Vec<ColumnId>,
    /// What a query reads too much because one simulated file stands for several neighbours.
    of_merged_files: f64,
    /// For a column that varies between files that are not at hand: how far one of them spreads in the new layout.
    of_missing_files: BTreeMap<ColumnId, f64>,
}

impl SamplingErrors {
    pub fn of(sample: &ScaledSample, layout: &Layout, arrangement: &Arrangement, schema: &Schema) -> SamplingErrors {
        let (rows, pieces) = (sample.ranked.len, arrangement.files.len());
        let axes = if layout.order.is_curve() { layout.order.columns().len() } else { 1 };
        let is_merged = arrangement.is_thinned && rows < 2 * LEAST_ROWS_PER_FILE * pieces;
        let spread = sample.filled.as_ref().map_or(0.0, |filled| arrangement.spread_of(rows / filled.files.max(1)));
        let is_text = |column: ColumnId| matches!(schema[column].ty, Type::String | Type::Binary | Type::Boolean);
        let varying = sample.filled.iter().flat_map(|filled| &filled.varying).filter(|it| !schema.is_partition(**it));
        SamplingErrors {
            sample_rows: rows as f64,
            ordered: layout
                .columns()
                .into_iter()
                .chain(sample.filled.iter().flat_map(|it| it.varying.clone()))
                .collect(),
            of_merged_files: if is_merged { 2.0 * (pieces as f64).powf(-1.0 / axes as f64) } else { 0.0 },
            of_missing_files: varying
                .map(|column| (*column, spread * if is_text(*column) { 1.0 } else { SHARE_UNKNOWN_OF_NUMBERS }))
                .collect(),
        }
    }
}

impl Arrangement {
    /// The share of the files that `count` rows, which arrived together, are spread over.
    fn spread_of(&self, count: usize) -> f64 {
        let runs_in = |rows: &[u32]| {
            let mut runs = Vec::from_iter(rows.iter().map(|row| *row as usize / count.max(1)));
            runs.sort_unstable();
            runs.chunk_by(PartialEq::eq).count() as f64 * rows.len() as f64
        };
        let pairs: f64 = self.files.iter().map(|file| runs_in(&self.order[file.rows.clone()])).sum();
        (pairs * count as f64 / (self.order.len() as f64).powi(2)).min(1.0)
    }
}

impl SimulatedLayout {
    /// `unseen_matches` gives how many rows that keep a file from being skipped may be missing from the sample.
    pub fn reads(&self, plan: &PruningPlan, column_share: Figure<f64>, unseen_matches: impl Fn() -> f64) -> QueryReads {
        let table = &self.simulation;
        let reads = table.reads([&table.files, &table.groups], plan, column_share);
        let Some(errors) = &self.errors else { return reads };
        let shares = |reads: QueryReads| {
            [reads.file_rows, reads.rows]
                .map(|rows| (rows.unwrap_or_default().value as f64 / table.rows().max(1.0)).min(1.0))
        };
        let range = Vec::from_iter(table.range.iter().map(|it| shares(table.reads(it.each_ref(), plan, column_share))));
        let pieces = (table.files.len() as f64).max(FEWEST_UNCERTAIN_PIECES);
        let of_missing =
            plan.columns.iter().filter_map(|it| errors.of_missing_files.get(it)).fold(0.0, |a, b| b.max(a));
        let (files, is_ordered): (f64, _) =
            (table.partitions.file_copies.iter().sum(), plan.columns.iter().any(|it| errors.ordered.contains(it)));
        let of_unseen = if is_ordered { 0.0 } else { (unseen_matches() / files.max(1.0)).min(1.0) };
        let margin = |(level, share): (usize, f64)| {
            let of_bounds = range.iter().map(|other| (other[level] - share).abs()).fold(of_unseen - share, f64::max);
            // Which rows were drawn, where the cuts fall, and the file at the end of a range.
            let of_chance =
                2.0 * (share * (1.0 - share) * (1.0 / errors.sample_rows + 0.25 / pieces)).sqrt() + 1.0 / pieces;
            let of_model = errors.of_merged_files.min(share) + of_missing;
            (of_bounds.hypot(of_chance) + if share < 1.0 { of_model } else { 0.0 }).min(share.max(1.0 - share))
        };
        let margin = shares(reads).into_iter().enumerate().map(margin).reduce(f64::max);
        let with_margin =
            |figure: Figure, all: f64| Figure { margin: margin.map(|it| (it * all).round() as u64), ..figure };
        QueryReads {
            share: Figure { margin, ..reads.share },
            files: with_margin(reads.files, files),
            bytes: with_margin(reads.bytes, table.written_bytes as f64 * column_share.value),
            ..reads
        }
    }
}
