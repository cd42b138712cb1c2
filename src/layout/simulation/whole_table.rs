//! Extends the available rows to the whole table: to the files that are not at hand, and to a larger size.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::simulator::{Simulator, rows_that_fit};
use super::write_options::WriteOptions;
use crate::layout::sampling::{
    Days, FileDistances, Filled, RankedColumn, RankedColumns, RowSample, ScaledSample, day_of, days_in,
    estimated_distinct, most_values, spread, with_missing_files,
};
use crate::model::{ColumnId, Error};
use crate::pruning::{PruningPlan, Stage};

const MOST_STAND_IN_ROWS: u64 = 250_000;
const STAND_INS_PER_FILE: u64 = 32;
/// Files are compared by their first columns, so that no estimate depends on the workload's other queries.
const COLUMNS_COMPARED: usize = 12;

impl Simulator<'_> {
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

    /// The paths of a few data files that would tell most about the workload's columns. Empty if none is missing.
    pub async fn files_to_bring(&mut self) -> Result<Vec<String>, Error> {
        if !self.is_partial() || self.table.is_withheld {
            return Ok(Vec::new());
        }
        self.table.load_columns(&self.columns, &self.writing.zone, self.job).await?;
        let files = FileDistances::new(self.table, self.columns.iter().copied()).files_to_bring();
        Ok(files.into_iter().map(|file| self.table.path(file).into()).collect())
    }

    /// With files missing: about how many of today's files the log does not rule out. Each may hold a row that the
    /// sample lacks, and that keeps a new file from being skipped.
    pub fn unseen_matches(&self, plan: &PruningPlan) -> f64 {
        const FILES_TESTED: usize = 1_000;
        if !self.is_partial() {
            return 0.0;
        }
        let (files, step) = (&self.table.files, self.table.files.len().div_ceil(FILES_TESTED));
        let may_match = |file: &usize| !plan.skips(Stage::FileStatistics, &plan.statistics(files, *file));
        ((0..files.len()).step_by(step).filter(may_match).count() * step) as f64
    }

    /// An export's sample may lack some columns, which then get no bounds.
    pub async fn keep_sampled_columns(&mut self) -> Result<(), Error> {
        if self.table.sampled().is_some() {
            let row_sample = self.row_sample().await?;
            self.columns.retain(|column| row_sample.ranked.columns.contains_key(column));
        }
        Ok(())
    }

    /// Fails if the data at hand cannot tell how one of the columns is spread over the table.
    pub async fn check_known(&mut self, columns: &[ColumnId]) -> Result<(), Error> {
        let (row_sample, schema) = (self.row_sample().await?, self.table.schema.clone());
        if self.table.sampled().is_some()
            && let Some(column) = columns.iter().find(|column| !row_sample.ranked.columns.contains_key(column))
        {
            return Err(Error::NotSampled(schema[*column].name()));
        }
        if !self.is_partial() && self.writing.scale.days.is_none() {
            return Ok(());
        }
        let sample = self.scaled_sample(columns).await?;
        let unknown = columns.iter().find(|column| sample.unknown.contains(column));
        unknown.map_or(Ok(()), |column| Err(Error::SpreadUnknown(schema[*column].name())))
    }

    /// The scaled sample, with the columns that need bounds and `others`.
    pub(crate) async fn scaled_sample(&mut self, others: &[ColumnId]) -> Result<Rc<ScaledSample>, Error> {
        let (row_sample, schema) = (self.row_sample().await?, self.table.schema.clone());
        let lead = row_sample.lead.map(|(lead, _)| lead).filter(|_| self.is_scaled() || self.is_partial());
        let columns = Vec::from_iter(self.columns.iter().chain(others).copied().chain(lead).collect::<BTreeSet<_>>());
        let is_enough = |(writing, sample): &&(WriteOptions, Rc<ScaledSample>)| {
            *writing == self.writing && columns.iter().all(|column| sample.ranked.columns.contains_key(column))
        };
        if let Some((_, sample)) = self.cache.scaled_sample.as_ref().filter(is_enough) {
            return Ok(sample.clone());
        }
        self.cache.scaled_sample = None;
        let mut sample = ScaledSample::whole(self.ranked(&columns, &row_sample).await?);
        if self.cache.ranked.0 < 1.0 {
            sample.available_rows = sample.available_rows.max(row_sample.available_rows as f64);
        }
        let at_hand = sample.ranked.clone();
        if self.is_partial() && sample.ranked.len > 0 {
            self.fill(&mut sample, &columns, &row_sample).await?;
        }
        let scaled_rows =
            if self.is_scaled() { self.table_bytes() as f64 / row_sample.storage.bytes_per_row() } else { 0.0 };
        sample.rows = sample.available_rows.max(scaled_rows);
        sample.more_values = self.more_values(&sample, &at_hand, &row_sample);
        if let Some((lead, (_, last))) =
            lead.and_then(|lead| Some((lead, days_in(&sample.ranked[lead], schema[lead].ty)?)))
            && self.writing.scale.days.is_some()
            && let Some((ranked, unmoved)) =
                self.real_days(lead, last).await?.and_then(|days| spread(&sample.ranked, lead, days, &schema))
        {
            // A column's values are now spread over more periods, which accounts for a part of its new ones.
            for (column, more) in &mut sample.more_values {
                *more =
                    (*more * sample.ranked[*column].distinct as f64 / ranked[*column].distinct.max(1) as f64).max(1.0);
            }
            sample.ranked = ranked;
            sample.unknown.extend(unmoved);
        }
        let sample = Rc::new(sample);
        self.cache.scaled_sample = Some((self.writing.clone(), sample.clone()));
        Ok(sample)
    }

    async fn fill(
        &mut self,
        sample: &mut ScaledSample,
        columns: &[ColumnId],
        row_sample: &RowSample,
    ) -> Result<(), Error> {
        let schema = &self.table.schema;
        let indexed = row_sample.ranked.columns.keys().filter(|column| schema[**column].indexed).take(COLUMNS_COMPARED);
        let compared = Vec::from_iter(BTreeSet::from_iter(indexed.chain(&schema.partition_columns).copied()));
        self.table.load_columns(&[columns, &compared].concat(), &self.writing.zone, self.job).await?;
        let (files, distances) = (&self.table.files, FileDistances::new(self.table, compared.into_iter()));
        let rows_of = |file: usize| files.rows[file].unwrap_or_else(|| row_sample.rows_in(files.bytes[file])) as f64;
        let rows = (0..files.len()).map(rows_of).sum::<f64>();
        // More stand-ins than there are rows at hand would repeat them, but each file needs a few to show its bounds.
        let wanted = (sample.ranked.len as u64).max(STAND_INS_PER_FILE * files.len() as u64);
        let count = wanted
            .min(MOST_STAND_IN_ROWS)
            .min(rows as u64)
            .min(rows_that_fit(self.writing.memory_budget, columns.len()).max(1));
        let filled = with_missing_files(&sample.ranked, &distances, count as usize, rows_of);
        (sample.available_rows, sample.unknown) = (rows.max(filled.ranked.len as f64), filled.unknown);
        (sample.ranked, sample.filled) = (filled.ranked, Some(Filled { files: files.len(), varying: filled.varying }));
        Ok(())
    }

    fn more_values(
        &self,
        sample: &ScaledSample,
        at_hand: &RankedColumns,
        row_sample: &RowSample,
    ) -> BTreeMap<ColumnId, f64> {
        let mut more_values = BTreeMap::new();
        let distinct = |seen: &RankedColumn| estimated_distinct(seen, seen.codes.len() as f64 / sample.available_rows);
        for (&id, seen) in sample.ranked.columns.iter().filter(|(id, _)| self.multiplies(**id, row_sample)) {
            let column = &self.table.schema[id];
            // Stand-ins repeat the values at hand, unless they were moved to other ranges.
            let is_moved = sample.filled.as_ref().is_some_and(|filled| filled.varying.contains(&id));
            let known = distinct(seen);
            let unscaled = if is_moved { known } else { distinct(&at_hand[id]) };
            let more = unscaled / known * sample.rows / sample.available_rows;
            let most = || most_values(seen, column.ty, self.writing.scale.multiplies_of(column).is_some());
            more_values.extend((more > 1.0).then(|| (id, more.min(most() / known))).filter(|(_, more)| *more > 1.0));
        }
        more_values
    }
}
