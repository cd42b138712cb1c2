//! Streams a table's live rows, one batch at a time.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use roaring::RoaringTreemap;

use super::cells::Cells;
use super::decoded_rows::{Constants, DecodedRows};
use super::parquet::{Lookup, Projection, ROWS_PER_BATCH};
use super::row_decoding::DecodeRows;
use super::row_filter::RowFilter;
use super::table::Table;
use super::table_statistics::FooterUse;
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Error, FileError, Job, Progress, Task, Type, Value, divide};
use crate::sql::Expr;

/// Some of a file's rows: the first `most_rows` of these row groups.
#[derive(Clone, Debug)]
pub struct FileSlice {
    pub file: usize,
    pub groups: Range<usize>,
    pub most_rows: u64,
}

impl FileSlice {
    pub fn whole(file: usize) -> FileSlice {
        FileSlice { file, groups: 0..usize::MAX, most_rows: u64::MAX }
    }
}

/// Consecutive rows of one row group.
pub struct Rows<'a> {
    pub file: usize,
    pub group: usize,
    /// The position of the first row in the row group.
    pub offset: u64,
    /// The rows that no deletion vector or delete file hides. With a filter, only those that match it.
    pub live: &'a [u32],
    /// How many rows that are not hidden the filter fails on.
    pub undecided: u64,
    constants: &'a Constants,
    decoded: &'a DecodedRows,
}

impl Rows<'_> {
    /// `column` must be one of the columns that were read.
    #[inline]
    pub fn value(&self, column: ColumnId, row: u32) -> Option<Value<'_>> {
        self.decoded.value(self.constants, column, row as usize)
    }

    /// `None` if the column has one value throughout the file.
    pub fn cells(&self, column: ColumnId) -> Option<&Cells> {
        self.decoded.cells(column)
    }
}

/// How to read the requested columns of one [`FileSlice`].
struct SliceReader<'a> {
    slice: &'a FileSlice,
    wanted: Projection<'a>,
    constants: Constants,
    stored: Vec<ColumnId>,
}

/// One row group of a [`FileSlice`].
struct SlicedGroup<'a> {
    reading: &'a SliceReader<'a>,
    group: usize,
    /// The position of its first row in the file.
    first_row: u64,
    most_rows: u64,
}

impl<'a> SliceReader<'a> {
    fn groups(&'a self) -> impl Iterator<Item = SlicedGroup<'a>> {
        let Projection { footer, groups, .. } = &self.wanted;
        let (start, mut done) = (footer.groups().iter().take(groups.start).map(|group| group.rows).sum::<u64>(), 0);
        groups.clone().map(move |group| {
            let sliced =
                SlicedGroup { reading: self, group, first_row: start + done, most_rows: self.slice.most_rows - done };
            done += footer.groups()[group].rows;
            sliced
        })
    }
}

/// Those of `rows` that are not `deleted`. The first row of their batch is at `first` in its file.
#[inline(never)]
fn live_rows<'a>(rows: &'a [u32], first: u64, deleted: &RoaringTreemap) -> Cow<'a, [u32]> {
    match deleted.is_empty() {
        true => rows.into(),
        false => rows.iter().copied().filter(|row| !deleted.contains(first + u64::from(*row))).collect(),
    }
}

impl Table {
    /// Reads `columns` from every file, holding only a few row groups in memory at a time.
    pub async fn read_rows(
        &mut self,
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
        visit: impl FnMut(&Rows) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.read_slices(&self.whole_files()?, columns, zone, job, visit).await
    }

    /// Finds the rows of every file for which `filter` is true. They come without their values.
    pub async fn read_matches(
        &mut self,
        filter: Expr,
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
        mut visit: impl FnMut(&Rows) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (slices, filter) = (self.whole_files()?, RowFilter::new(filter, zone.clone()));
        self.load_for_reading(&slices, columns, zone, job).await?;
        self.decode_slices(&slices, columns, Some(filter.into()), job, &mut visit).await
    }

    pub async fn read_slices(
        &mut self,
        slices: &[FileSlice],
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
        mut visit: impl FnMut(&Rows) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.load_for_reading(slices, columns, zone, job).await?;
        self.decode_slices(slices, columns, None, job, &mut visit).await
    }

    fn whole_files(&self) -> Result<Vec<FileSlice>, Error> {
        let (total, available) = (self.files.len(), self.available_files());
        if available < total {
            return Err(Error::NeedsDataFiles { missing: (total - available) as u64, total: total as u64 });
        }
        Ok((0..total).map(FileSlice::whole).collect())
    }

    async fn load_for_reading(
        &mut self,
        slices: &[FileSlice],
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<(), Error> {
        let partition_columns: Vec<ColumnId> =
            columns.iter().copied().filter(|column| self.schema.is_partition(*column)).collect();
        self.load_columns(&partition_columns, zone, job).await?;
        let files = Vec::from_iter(BTreeSet::from_iter(slices.iter().map(|slice| slice.file)));
        self.load_footers(&files, FooterUse::Columns(columns), job).await
    }

    /// Whether the partition folder's name is garbled. Its value is then unknown, whereas a missing folder means NULL.
    fn has_unknown_partition(&self, file: usize, column: ColumnId) -> bool {
        self.schema.is_partition(column) && self.path(file).contains(char::REPLACEMENT_CHARACTER)
    }

    fn mismatch(&self, file: usize, column: ColumnId) -> Error {
        FileError::ColumnMismatch(self.schema[column].name()).at(self.path(file))
    }

    fn reading<'a>(&'a self, slice: &'a FileSlice, columns: &[ColumnId]) -> Result<SliceReader<'a>, Error> {
        let file = slice.file;
        let footer = self.footer(file).map_err(|error| error.at(self.path(file)))?;
        let (mut constants, mut stored, mut leaves) = (Vec::new(), Vec::new(), BTreeSet::new());
        for &column in columns {
            let partition_value =
                self.files.bounds(file, column).only_value().filter(|_| self.schema.is_partition(column));
            match (partition_value, footer.fields.find(&self.schema[column])) {
                (Some(value), _) => constants.push((column, value.map(Value::into_owned))),
                (None, Lookup::Found(field)) => {
                    stored.push(column);
                    leaves.extend(field.leaves_to_read.clone());
                }
                (None, Lookup::Absent) if !self.has_unknown_partition(file, column) => constants.push((
                    column,
                    self.format
                        .value_if_absent(file, column)
                        .ok_or_else(|| self.mismatch(file, column))?
                        .map(Value::into_owned),
                )),
                (None, _) => return Err(self.mismatch(file, column)),
            }
        }
        let (Range { start, end }, mut rows) = (slice.groups.clone(), 0);
        let needed = footer.groups().iter().take(end).skip(start).take_while(|group| {
            rows += group.rows;
            rows - group.rows < slice.most_rows
        });
        Ok(SliceReader {
            slice,
            wanted: Projection { footer, leaves, groups: start..start + needed.count() },
            constants,
            stored,
        })
    }

    async fn decode_slices(
        &self,
        slices: &[FileSlice],
        columns: &[ColumnId],
        filter: Option<Rc<RowFilter>>,
        job: &dyn Job,
        visit: &mut dyn FnMut(&Rows) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let rows_of = |slice: &FileSlice| Some(self.footer(slice.file).ok()?.rows().min(slice.most_rows));
        let mut progress = Progress { task: Task::Rows, done: 0, total: slices.iter().filter_map(rows_of).sum() };
        let readings = slices.iter().map(|slice| self.reading(slice, columns)).collect::<Result<Vec<_>, _>>()?;
        let mut fetched = self.source.read_ahead(readings.iter().flat_map(|reading| reading.wanted.reads()));
        let (mut groups, mut deleted) = (readings.iter().flat_map(SliceReader::groups), (None, RoaringTreemap::new()));
        let has_workers_to_spare = job.pool().is_some_and(|pool| pool.size() > 1);
        let next = async || {
            let Some(sliced) = groups.next() else { return Ok(None) };
            let SliceReader { slice, wanted, stored, constants } = sliced.reading;
            let group =
                wanted.fetch(sliced.group, &mut fetched).await.map_err(|error| error.at(self.path(slice.file)))?;
            let (columns, most_rows) =
                (stored.iter().map(|id| (*id, self.schema[*id].clone())).collect(), sliced.most_rows);
            // Numbers, and a row group's first few rows, take about as long to send as to decode.
            let has_text = stored.iter().any(|id| self.schema[*id].ty == Type::String);
            let is_worth_sending =
                has_workers_to_spare || filter.is_some() || (has_text && slice.most_rows == u64::MAX);
            let filter = filter.clone().map(|filter| (filter, constants.clone()));
            Ok(Some((sliced, DecodeRows { group, columns, most_rows, filter, is_worth_sending })))
        };
        let all_rows = Vec::from_iter(0..ROWS_PER_BATCH as u32);
        let give = async |sliced: &SlicedGroup, decoded: Result<DecodedRows, FileError>| {
            let (file, constants) = (sliced.reading.slice.file, &sliced.reading.constants);
            let decoded = decoded.map_err(|error| error.at(self.path(file)))?;
            let DecodedRows { offset, count, .. } = decoded;
            if deleted.0 != Some(file) {
                deleted = (Some(file), self.format.deleted_rows(file).await?);
            }
            let rows = match filter {
                Some(_) => &decoded.matching,
                None => &all_rows[..(sliced.most_rows - offset).min(count) as usize],
            };
            let [live, undecided] =
                [rows, &decoded.undecided].map(|it| live_rows(it, sliced.first_row + offset, &deleted.1));
            let (live, undecided, decoded) = (&*live, undecided.len() as u64, &decoded);
            visit(&Rows { file, group: sliced.group, offset, live, undecided, constants, decoded })?;
            progress.done += count;
            job.pause(progress).await
        };
        divide(job, next, give).await
    }
}
