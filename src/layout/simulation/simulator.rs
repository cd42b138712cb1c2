//! Loads the rows that a simulation needs, within a memory budget, and caches them.

use std::rc::Rc;

use super::simulated_layout::SimulatedLayout;
use super::write_options::{FileLimit, WriteOptions};
use crate::formats::{FileSlice, PartitionCounts, Table};
use crate::layout::advice::{WeightedQuery, proposed};
use crate::layout::sampling::{
    KeyFacts, RankedColumns, RowSample, ScaledSample, estimated_distinct, most_values, values_multiply,
};
use crate::layout::thresholds::SAMPLE_ROWS;
use crate::model::time::TimeZone;
use crate::model::{Cause, Certainty, ColumnId, Error, Figure, Job, Type};
use crate::pruning::Filter;
use crate::sql::{Layout, PartitionKey, Predicate, Transform};

/// Peak memory per cell and per row, while a column is read and while the rows are sorted.
const BYTES_PER_CELL: u64 = 24;
pub(super) const BYTES_PER_ROW: u64 = 32;
const LEAST_SAMPLE_ROWS: u64 = 100;

pub(super) fn rows_that_fit(budget: u64, columns: usize) -> u64 {
    budget / (BYTES_PER_ROW + BYTES_PER_CELL * columns as u64)
}

/// The samples and simulations that are kept between requests about one table.
#[derive(Default)]
pub struct SimulationCache {
    row_sample: Option<(TimeZone, Rc<RowSample>)>,
    /// The loaded columns, with the share of the rows that they hold.
    pub(super) ranked: (f64, RankedColumns),
    pub(super) scaled_sample: Option<(WriteOptions, Rc<ScaledSample>)>,
    pub(crate) simulated_layouts: Vec<(Layout, WriteOptions, Rc<SimulatedLayout>)>,
}

/// Simulates layouts of one table under one set of write options.
pub struct Simulator<'a> {
    pub cache: &'a mut SimulationCache,
    pub table: &'a mut Table,
    pub writing: WriteOptions,
    /// The columns that need bounds.
    pub columns: Vec<ColumnId>,
    pub job: &'a dyn Job,
}

impl Simulator<'_> {
    /// The size that the table is taken to have. It is never scaled down.
    pub fn table_bytes(&self) -> u64 {
        self.table.files.total_bytes().max(self.writing.scale.bytes.unwrap_or(0))
    }

    /// Whether the table is taken to be larger than even its log says.
    pub fn is_scaled(&self) -> bool {
        self.table_bytes() > self.table.files.total_bytes()
    }

    pub(super) fn is_partial(&self) -> bool {
        self.table.sampled().is_none() && self.table.available_files() < self.table.files.len()
    }

    pub fn has_rows(&self) -> bool {
        self.table.has_rows()
    }

    pub(crate) async fn row_sample(&mut self) -> Result<Rc<RowSample>, Error> {
        if !self.has_rows() && !self.table.files.is_empty() {
            return Err(Error::LayoutNeedsRows);
        }
        let zone = &self.writing.zone;
        if let Some((_, row_sample)) = self.cache.row_sample.as_ref().filter(|(old, _)| old == zone) {
            return Ok(row_sample.clone());
        }
        let row_sample = Rc::new(RowSample::load(self.table, zone, self.job).await?);
        *self.cache =
            SimulationCache { row_sample: Some((zone.clone(), row_sample.clone())), ..SimulationCache::default() };
        Ok(row_sample)
    }

    pub async fn key_facts(&mut self) -> Result<Vec<KeyFacts>, Error> {
        let (row_sample, schema) = (self.row_sample().await?, &self.table.schema);
        let facts = |&column: &ColumnId| {
            let counted =
                PartitionKey::new(column, Transform::Identity, schema).ok().and_then(|key| self.counted(&[key]));
            KeyFacts {
                column: schema[column].name(),
                distinct: counted.map_or_else(|| self.distinct(column, &row_sample), |it| it.partitions.into()),
                multiplies: (schema[column].ty != Type::Date).then(|| self.multiplies(column, &row_sample)),
            }
        };
        Ok(row_sample.ranked.columns.keys().map(facts).collect())
    }

    /// The number of distinct values, from the most rows that have been read of the column.
    fn distinct(&self, column: ColumnId, row_sample: &RowSample) -> Figure {
        let (share, loaded) = &self.cache.ranked;
        let (seen, share) = match loaded.columns.get(&column) {
            _ if row_sample.is_whole => (&row_sample.ranked[column], Some(1.0)),
            Some(seen) => (&**seen, Some(*share)),
            None => {
                let share = row_sample.ranked.len as f64 / row_sample.available_rows.max(1) as f64;
                (&row_sample.ranked[column], self.table.sampled().map(|_| share))
            }
        };
        // The first rows of some row groups, or some of the files, are no random sample.
        let Some(share) = share.filter(|_| !self.is_partial()) else {
            return Certainty::AtLeast(Cause::Sample).of(seen.distinct as u64);
        };
        if share >= 1.0 {
            return (seen.distinct as u64).into();
        }
        let most = most_values(seen, self.table.schema[column].ty, false);
        Certainty::Estimate(Cause::Sample).of(estimated_distinct(seen, share).min(most) as u64)
    }

    /// The partition counts that the export measured for `keys`. The export computed time periods in UTC.
    pub(crate) fn counted(&self, keys: &[PartitionKey]) -> Option<&PartitionCounts> {
        let schema = &self.table.schema;
        let depends_on_zone =
            |key: &PartitionKey| key.transform != Transform::Identity && schema[key.column].ty == Type::Timestamp;
        let is_it =
            |counted: &&PartitionCounts| Layout::parse(&counted.key, schema).is_ok_and(|layout| layout.keys == keys);
        let applies = self.writing.zone.iana_name() == Some("UTC") || !keys.iter().any(depends_on_zone);
        self.table.sampled().filter(|_| applies)?.counts.iter().find(is_it)
    }

    pub(super) fn multiplies(&self, column: ColumnId, row_sample: &RowSample) -> bool {
        let (said, ty) = (self.writing.scale.multiplies_of(&self.table.schema[column]), self.table.schema[column].ty);
        ty != Type::Date
            && said.copied().unwrap_or_else(|| {
                row_sample.ranked.columns.get(&column).is_some_and(|ranked_column| values_multiply(ranked_column))
            })
    }

    pub async fn proposed_workload(&mut self) -> Result<Vec<WeightedQuery>, Error> {
        let (schema, zone) = (self.table.schema.clone(), self.writing.zone.clone());
        if self.has_rows() {
            return Ok(proposed(&self.row_sample().await?.ranked, &schema, &zone));
        }
        // Without rows, each file's minimums from the log are used as rows.
        let keys = PartitionKey::all_of(&schema).into_iter().map(|key| key.column);
        let columns = Vec::from_iter(keys.chain((0..schema.columns.len()).filter(|id| schema[*id].indexed).take(3)));
        self.table.load_columns(&columns, &zone, self.job).await?;
        Ok(proposed(&RankedColumns::of_lows(&self.table.files, &columns, &schema), &schema, &zone))
    }

    pub(super) async fn ranked(
        &mut self,
        columns: &[ColumnId],
        row_sample: &RowSample,
    ) -> Result<RankedColumns, Error> {
        if self.table.sampled().is_some() {
            let of = |column: &ColumnId| {
                let ranked_column = row_sample
                    .ranked
                    .columns
                    .get(column)
                    .ok_or_else(|| Error::NotSampled(self.table.schema[*column].name()));
                Ok((*column, ranked_column?.clone()))
            };
            return Ok(RankedColumns {
                len: row_sample.ranked.len,
                columns: columns.iter().map(of).collect::<Result<_, Error>>()?,
                files: Vec::new(),
            });
        }
        let rows_that_fit = |columns: usize| rows_that_fit(self.writing.memory_budget, columns);
        let share = match rows_that_fit(columns.len()) {
            fit if fit >= row_sample.available_rows => 1.0,
            fit => fit.clamp(LEAST_SAMPLE_ROWS, SAMPLE_ROWS) as f64 / row_sample.available_rows as f64,
        };
        let (kept_share, kept) = &mut self.cache.ranked;
        if *kept_share != share {
            (*kept_share, *kept) = (
                share,
                if row_sample.is_whole && share >= 1.0 { row_sample.ranked.clone() } else { RankedColumns::default() },
            );
        }
        let missing: Vec<ColumnId> =
            columns.iter().copied().filter(|column| !kept.columns.contains_key(column)).collect();
        if !missing.is_empty() || kept.len == 0 {
            if rows_that_fit(kept.columns.len() + missing.len()) < kept.len as u64 {
                kept.columns.retain(|column, _| columns.contains(column));
            }
            let files = self.table.arrival_order().into_iter().filter(|file| self.table.is_available(*file));
            let slices: Vec<FileSlice> = files.map(FileSlice::whole).collect();
            let loaded =
                RankedColumns::load(self.table, &slices, &missing, share, &self.writing.zone, self.job).await?;
            (kept.len, kept.files) = (loaded.len, loaded.files);
            kept.columns.extend(loaded.columns);
        }
        Ok(RankedColumns {
            len: kept.len,
            columns: columns.iter().map(|column| (*column, kept.columns[column].clone())).collect(),
            files: kept.files.clone(),
        })
    }

    /// The rows per file that give the target file size.
    pub async fn file_rows(&mut self) -> Result<u64, Error> {
        Ok(match self.writing.limit {
            FileLimit::Rows(rows) => rows,
            FileLimit::Bytes(bytes) => self.row_sample().await?.rows_in(bytes),
        })
    }

    /// The rows that match, and how many rows were looked at.
    pub async fn matching(&mut self, predicate: &Predicate, filter: &Filter) -> Result<(Option<Figure>, u64), Error> {
        let scaled_sample = self.scaled_sample(&predicate.expr.columns()).await?;
        Ok((scaled_sample.matching_rows(predicate, filter), scaled_sample.ranked.len as u64))
    }

    /// The share of the bytes that the query's columns hold.
    pub async fn column_share(&mut self, predicate: &Predicate) -> Result<Figure<f64>, Error> {
        let Some(selected) = &predicate.selected else { return Ok(1.0.into()) };
        if !self.has_rows() {
            return Ok(Certainty::AtMost(Cause::StageNotRun).of(1.0));
        }
        Ok(Certainty::Estimate(Cause::Sample).of(self
            .row_sample()
            .await?
            .storage
            .share_of(selected, &self.table.schema)))
    }
}
