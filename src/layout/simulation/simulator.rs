//! Loads the rows that a simulation needs, within a memory budget, and caches them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::simulated_layout::SimulatedLayout;
use super::write_options::{FileLimit, WriteOptions};
use crate::formats::{FileSlice, PartitionCounts, Table};
use crate::layout::advice::{WeightedQuery, proposed};
use crate::layout::sampling::{
    Days, KeyFacts, RankedColumns, RowSample, ScaledSample, day_of, days_in, spread, values_multiply,
};
use crate::layout::thresholds::SAMPLE_ROWS;
use crate::model::time::TimeZone;
use crate::model::{Cause, Certainty, ColumnId, Error, Figure, Job, Type};
use crate::pruning::Filter;
use crate::sql::{Layout, PartitionKey, Predicate, Transform};

/// Peak memory per cell and per row, while a column is read and while the rows are sorted.
const BYTES_PER_CELL: u64 = 24;
const BYTES_PER_ROW: u64 = 32;
const LEAST_SAMPLE_ROWS: u64 = 100;

/// The samples and simulations that are kept between requests about one table.
#[derive(Default)]
pub struct SimulationCache {
    row_sample: Option<(TimeZone, Rc<RowSample>)>,
    /// The loaded columns, with the share of the rows that they hold.
    ranked: (f64, RankedColumns),
    scaled_sample: Option<(WriteOptions, Rc<ScaledSample>)>,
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

    fn is_partial(&self) -> bool {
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
        let of_sample = Certainty::Estimate(Cause::Sample).when(!row_sample.is_whole);
        let facts = |&column: &ColumnId| {
            let counted =
                PartitionKey::new(column, Transform::Identity, schema).ok().and_then(|key| self.counted(&[key]));
            KeyFacts {
                column: schema[column].name(),
                distinct: counted.map_or_else(
                    || of_sample.of(row_sample.distinct(column, schema[column].ty)),
                    |it| it.partitions.into(),
                ),
                multiplies: (schema[column].ty != Type::Date).then(|| self.multiplies(column, &row_sample)),
            }
        };
        Ok(row_sample.ranked.columns.keys().map(facts).collect())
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

    fn multiplies(&self, column: ColumnId, row_sample: &RowSample) -> bool {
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
        let columns: Vec<ColumnId> = schema
            .partition_columns
            .iter()
            .copied()
            .chain((0..schema.columns.len()).filter(|id| schema[*id].indexed).take(3))
            .collect();
        self.table.load_columns(&columns, &zone, self.job).await?;
        Ok(proposed(&RankedColumns::of_lows(&self.table.files, &columns, &schema), &schema, &zone))
    }

    /// The real table's first and last day. They come from the user's day count, back from the last available day, or
    /// else from a log that lists more files than are available.
    async fn real_days(&mut self, lead: ColumnId, last_available: i64) -> Result<Option<(i64, i64)>, Error> {
        if let Some(days) = self.writing.scale.days {
            return Ok(Some((last_available + 1 - i64::from(days.max(1)), last_available)));
        }
        if !self.is_partial() {
            return Ok(None);
        }
        self.table.load_columns(&[lead], &self.writing.zone, self.job).await?;
        let (files, ty) = (&self.table.files, self.table.schema[lead].ty);
        let all = || (0..files.len()).map(|file| files.bounds(file, lead));
        Ok(all()
            .filter_map(|bounds| day_of(&bounds.low?, ty))
            .min()
            .zip(all().filter_map(|bounds| day_of(&bounds.high?, ty)).max()))
    }

    /// `None` if the available rows are the whole table, or it has no time column.
    pub async fn days(&mut self) -> Result<Option<Days>, Error> {
        let row_sample = self.row_sample().await?;
        let Some((lead, (first, last))) = row_sample.lead.filter(|_| self.is_scaled() || self.is_partial()) else {
            return Ok(None);
        };
        let real = self.real_days(lead, last).await?.map(|(first, last)| (last - first + 1) as u64);
        Ok(Some(Days { column: self.table.schema[lead].name(), available: (last - first + 1) as u64, real }))
    }

    async fn ranked(&mut self, columns: &[ColumnId], row_sample: &RowSample) -> Result<RankedColumns, Error> {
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
            });
        }
        let rows_that_fit =
            |columns: usize| self.writing.memory_budget / (BYTES_PER_ROW + BYTES_PER_CELL * columns as u64);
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
            kept.len = loaded.len;
            kept.columns.extend(loaded.columns);
        }
        Ok(RankedColumns {
            len: kept.len,
            columns: columns.iter().map(|column| (*column, kept.columns[column].clone())).collect(),
        })
    }

    /// The scaled sample, with the columns that need bounds and `others`.
    pub(crate) async fn scaled_sample(&mut self, others: &[ColumnId]) -> Result<Rc<ScaledSample>, Error> {
        let (row_sample, schema) = (self.row_sample().await?, self.table.schema.clone());
        let lead = row_sample.lead.map(|(lead, _)| lead).filter(|_| self.is_scaled() || self.is_partial());
        let columns = Vec::from_iter(self.columns.iter().chain(others).copied().chain(lead).collect::<BTreeSet<_>>());
        let is_enough = |(writing, scaled_sample): &&(WriteOptions, Rc<ScaledSample>)| {
            *writing == self.writing && columns.iter().all(|column| scaled_sample.ranked.columns.contains_key(column))
        };
        if let Some((_, scaled_sample)) = self.cache.scaled_sample.as_ref().filter(is_enough) {
            return Ok(scaled_sample.clone());
        }
        self.cache.scaled_sample = None;
        let mut ranked = self.ranked(&columns, &row_sample).await?;
        if let Some((lead, (_, last))) = lead.and_then(|lead| Some((lead, days_in(&ranked[lead], schema[lead].ty)?))) {
            ranked = self
                .real_days(lead, last)
                .await?
                .and_then(|days| spread(&ranked, lead, days, &schema))
                .unwrap_or(ranked);
        }
        let available_rows =
            if self.cache.ranked.0 >= 1.0 { ranked.len as f64 } else { row_sample.available_rows as f64 };
        let rows = match self.table.files.total_rows() {
            _ if !self.is_scaled() && !self.is_partial() => available_rows,
            Some(logged) if !self.is_scaled() => logged as f64,
            _ => self.table_bytes() as f64 / row_sample.storage.bytes_per_row(),
        };
        let (rows, mut more_values) = (rows.max(available_rows), BTreeMap::new());
        for &column in columns.iter().filter(|_| rows > available_rows) {
            if self.is_partial() && schema.is_partition(column) {
                self.table.load_columns(&[column], &self.writing.zone, self.job).await?;
                let logged: BTreeSet<_> =
                    (0..self.table.files.len()).filter_map(|file| self.table.files.bounds(file, column).low).collect();
                more_values.insert(column, (logged.len() as f64 / ranked[column].distinct.max(1) as f64).max(1.0));
            } else if self.multiplies(column, &row_sample) {
                more_values.insert(column, rows / available_rows);
            }
        }
        let scaled_sample = Rc::new(ScaledSample { ranked, available_rows, rows, more_values });
        self.cache.scaled_sample = Some((self.writing.clone(), scaled_sample.clone()));
        Ok(scaled_sample)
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
