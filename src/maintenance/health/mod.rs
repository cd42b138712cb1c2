//! Measures a table's health: its columns, files, partitions and row groups, and the findings that follow.

mod columns;
mod dead_storage;
mod files;
mod findings;
mod footer;
mod metadata;
mod overlap;
pub mod statistics;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::chart::Scene;
use crate::formats::{FooterUse, Table};
use crate::layout::{Partitions, Profile};
use crate::model::time::TimeZone;
use crate::model::{Cause, Certainty, ColumnId, ContainerStats, Error, Figure, Job, Schema};

pub use columns::{ColumnHealth, Separation};
pub use dead_storage::DeadStorage;
pub use files::{FileSizes, PartitionSize};
pub use findings::{DIRECT_LAKE_ROWS, Finding, FindingContext};
pub use footer::{FooterColumn, FooterFacts};
pub use metadata::MetadataFinding;
pub use overlap::Overlap;

/// The most files whose bounds, and whose footers, are read. A larger table is sampled.
const MOST_FILES: usize = 2_000;
const MOST_FOOTERS: usize = 200;
/// A very wide table gets a smaller sample.
const MOST_BOUNDS: usize = 1_000_000;
const SEED: u64 = 1;

/// How much of the table the survey read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// The files whose bounds were read or, for a lone Parquet file, its row groups.
    pub containers: u64,
    pub of_row_groups: bool,
    pub of_counts: Certainty,
    pub footers: u64,
    /// The certainty of figures measured on those bounds, and on those footers.
    pub of_bounds: Certainty,
    pub of_footers: Certainty,
}

/// The health measurements of one table version.
pub struct TableSurvey {
    pub files: FileSizes,
    pub coverage: Coverage,
    /// Each column that is shown, and its share of the bytes.
    columns: Vec<(ColumnId, Option<Figure<f64>>)>,
    profile: Profile,
    partition_of: Vec<usize>,
    containers: ContainerStats,
    /// The row groups of the footers that were read.
    row_groups: ContainerStats,
}

/// Picks at most `most` items and sorts them. The choice is random, since files written in sequence repeat patterns.
fn sample(mut all: Vec<usize>, most: usize) -> Vec<usize> {
    Rng::with_seed(SEED).shuffle(&mut all);
    all.truncate(most);
    all.sort_unstable();
    all
}

impl TableSurvey {
    pub async fn take(table: &mut Table, job: &dyn Job) -> Result<TableSurvey, Error> {
        TableSurvey::with_footers(table, MOST_FOOTERS, job).await
    }

    pub async fn with_footers(table: &mut Table, most_footers: usize, job: &dyn Job) -> Result<TableSurvey, Error> {
        let (schema, count) = (table.schema.clone(), table.files.len());
        table.load_columns(&schema.partition_columns, &TimeZone::UTC, job).await?;
        let partition_of = files::partition_of_each(table);

        let opened = sample((0..count).filter(|file| table.has_footer(*file)).collect(), most_footers);
        table.load_footers(&opened, FooterUse::Statistics, job).await?;
        let footers: Vec<_> = opened.iter().filter_map(|file| table.footer(*file).ok().cloned()).collect();
        let mut row_groups = ContainerStats::default();
        footers.iter().for_each(|footer| row_groups.append(&footer.row_groups()));

        let shown = columns::shown(&schema);
        let shares = columns::shares_of_bytes(table, &opened, &shown, job).await?;
        let of_row_groups = !table.has_file_statistics() && count == 1;
        let chosen = sample((0..count).collect(), MOST_FILES.min(MOST_BOUNDS / shown.len().max(1)).max(1));
        let containers = match of_row_groups {
            true => {
                table.load_footers(&[0], FooterUse::Everything, job).await?;
                table.row_groups(0, &shown).map_err(|error| error.at(table.path(0)))?
            }
            false => table.some_files(&chosen, &shown, job).await?,
        };
        let sampled = Certainty::Estimate(Cause::Sample);
        let (of_bounds, of_footers) = (sampled.when(chosen.len() < count), sampled.when(footers.len() < count));
        let columns =
            shown.into_iter().zip(shares.into_iter().map(|share| share.map(|it| of_footers.of(it)))).collect();
        Ok(TableSurvey {
            files: FileSizes::measure(table, &partition_of),
            coverage: Coverage {
                containers: containers.len() as u64,
                of_row_groups,
                footers: footers.len() as u64,
                of_counts: schema.certainty_of_totals(),
                of_bounds,
                of_footers,
            },
            columns,
            profile: Partitions::of_table(&schema, &table.files).profile(&table.files),
            partition_of,
            containers,
            row_groups,
        })
    }

    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// Measures the columns from `start` on.
    pub fn columns(&self, schema: &Schema, start: usize) -> impl Iterator<Item = (ColumnId, ColumnHealth)> {
        // A sample leaves too few files in each partition to measure their overlap.
        let is_whole = !self.coverage.of_row_groups && self.containers.len() == self.partition_of.len();
        let partitions = (is_whole && !schema.partition_ids().is_empty()).then_some(&self.partition_of[..]);
        self.columns.iter().skip(start).map(move |&(id, share)| {
            (id, ColumnHealth::measure(schema, id, &self.containers, partitions, share, self.coverage.of_bounds))
        })
    }

    /// The same with charts. `draw` charts one column over the containers.
    pub fn charted_columns(
        &self,
        schema: &Schema,
        start: usize,
        draw: impl Fn(ColumnId, &ContainerStats) -> Scene,
    ) -> impl Iterator<Item = ColumnHealth> {
        self.columns(schema, start).map(move |(id, column)| match column.mean_depth {
            Some(_) => column.with_chart(draw(id, &self.containers)),
            None => column,
        })
    }
}
