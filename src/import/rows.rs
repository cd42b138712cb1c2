//! A table's live rows, streamed a batch at a time.

use std::collections::BTreeSet;
use std::ops::Range;

use roaring::RoaringTreemap;

use super::cells;
use super::parquet::{Batches, Lookup};
use super::table::{Format, Table};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, FileFault, Job, Problem, Progress, Task, Value, Values};

/// Some of a file's rows: the first `most_rows` of these row groups.
#[derive(Clone, Debug)]
pub struct Portion {
    pub file: usize,
    pub groups: Range<usize>,
    pub most_rows: u64,
}

impl Portion {
    pub fn whole(file: usize) -> Portion {
        Portion { file, groups: 0..usize::MAX, most_rows: u64::MAX }
    }
}

/// Consecutive rows of one row group.
pub struct Rows<'a> {
    pub file: usize,
    pub group: usize,
    /// Where in the row group they start.
    pub offset: u64,
    /// The rows that no deletion vector hides.
    pub live: Vec<usize>,
    columns: Vec<(ColumnId, Cells<'a>)>,
}

enum Cells<'a> {
    Same(Option<Value<'a>>),
    Each(Values),
    Numbers(Vec<i64>),
}

impl Rows<'_> {
    /// `column` is one of those asked for.
    pub fn value(&self, column: ColumnId, row: usize) -> Option<Value<'_>> {
        match &self.columns.iter().find(|(id, _)| *id == column)?.1 {
            Cells::Same(value) => value.as_ref().map(Value::borrowed),
            Cells::Each(values) => values.get(row),
            Cells::Numbers(numbers) => Some(Value::Number(numbers[row].into())),
        }
    }

    /// Each row's value, if all are plain numbers.
    pub fn numbers(&self, column: ColumnId) -> Option<&[i64]> {
        if let (_, Cells::Numbers(numbers)) = self.columns.iter().find(|(id, _)| *id == column)? {
            Some(numbers)
        } else {
            None
        }
    }
}

impl Table {
    /// Reads only `columns`, of every file, and holds one row group of them at a time.
    pub async fn read_rows(
        &mut self,
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
        visit: impl FnMut(&Rows) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let total = self.files.len();
        if self.files_at_hand() < total {
            return Err(Problem::NeedsDataFiles {
                missing: (total - self.files_at_hand()) as u64,
                total: total as u64,
            });
        }
        self.read_portions(&Vec::from_iter((0..total).map(Portion::whole)), columns, zone, job, visit).await
    }

    pub async fn read_portions(
        &mut self,
        portions: &[Portion],
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
        mut visit: impl FnMut(&Rows) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.load_footers(portions.iter().map(|portion| portion.file).collect::<BTreeSet<_>>().into_iter(), job)
            .await?;
        let partition_columns: Vec<ColumnId> =
            columns.iter().copied().filter(|column| self.schema.is_partition(*column)).collect();
        self.load_columns(&partition_columns, zone, job).await?;
        let rows_of = |portion: &Portion| Some(self.footer(portion.file).ok()?.rows().min(portion.most_rows));
        let mut progress = Progress { task: Task::Rows, done: 0, total: portions.iter().filter_map(rows_of).sum() };
        for portion in portions {
            self.read_file(portion, columns, &mut progress, job, &mut visit).await?;
        }
        Ok(())
    }

    /// A file outside any partition folder has NULL there, but one whose folder cannot be read has a value.
    fn has_unknown_partition(&self, file: usize, column: ColumnId) -> bool {
        self.schema.is_partition(column) && self.path(file).contains(char::REPLACEMENT_CHARACTER)
    }

    async fn read_file(
        &self,
        portion: &Portion,
        columns: &[ColumnId],
        progress: &mut Progress,
        job: &dyn Job,
        visit: &mut dyn FnMut(&Rows) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let file = portion.file;
        let failed = |fault: FileFault| fault.at(self.path(file));
        let mismatch = |column: ColumnId| failed(FileFault::ColumnMismatch(self.schema[column].name()));
        let footer = self.footer(file).map_err(failed)?;
        let deleted = match &self.format {
            Format::Delta { log, snapshot, .. } => snapshot.deleted_rows(&self.source, log, file).await?,
            Format::Parquet(_) => RoaringTreemap::new(),
        };
        let (mut constants, mut stored) = (Vec::new(), Vec::new());
        for &column in columns {
            let partition_value =
                self.files.bounds(file, column).only_value().filter(|_| self.schema.is_partition(column));
            match (partition_value, footer.fields.find(&self.schema[column])) {
                (Some(value), _) => constants.push((column, value)),
                (None, Lookup::Found(field)) => stored.push((column, field)),
                (None, Lookup::Absent) if self.has_unknown_partition(file, column) => return Err(mismatch(column)),
                (None, Lookup::Absent) => constants.push((column, None)),
                (None, Lookup::Unknown) => return Err(mismatch(column)),
            }
        }
        let leaves = stored.iter().flat_map(|(_, field)| field.leaves_to_read.clone());
        let mut batches = Batches::new(&self.source, footer, leaves).map_err(failed)?.only(portion.groups.clone());
        let start: u64 =
            footer.metadata.row_groups().iter().take(portion.groups.start).map(|group| group.num_rows() as u64).sum();
        let (mut first_row, mut group_start) = (start, (portion.groups.start, start));
        while first_row - start < portion.most_rows
            && let Some((group, batch)) = batches.next().await.map_err(failed)?
        {
            if group != group_start.0 {
                group_start = (group, first_row);
            }
            let wanted = (portion.most_rows - (first_row - start)).min(batch.num_rows() as u64) as usize;
            let mut live = Vec::from_iter(0..wanted);
            if !deleted.is_empty() {
                live.retain(|row| !deleted.contains(first_row + *row as u64));
            }
            let mut columns: Vec<_> =
                constants.iter().map(|(column, value)| (*column, Cells::Same(value.clone()))).collect();
            for (column, field) in &stored {
                let (array, ty) =
                    (cells::descend(&batch, &field.path).ok_or_else(|| mismatch(*column))?, self.schema[*column].ty);
                if let Some(numbers) = cells::plain_numbers(&array, ty).filter(|_| !footer.shifts(ty)) {
                    columns.push((*column, Cells::Numbers(numbers)));
                    continue;
                }
                let values = cells::values(&array, ty);
                let values = footer.as_read(values.ok_or_else(|| mismatch(*column))?, self.schema[*column].ty);
                let julian = || failed(FileFault::JulianTimestamps(self.schema[*column].name()));
                columns.push((*column, Cells::Each(values.ok_or_else(julian)?)));
            }
            visit(&Rows { file, group, offset: first_row - group_start.1, live, columns })?;
            first_row += batch.num_rows() as u64;
            progress.done += batch.num_rows() as u64;
            job.pause(*progress).await?;
        }
        Ok(())
    }
}
