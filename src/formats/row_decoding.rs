//! Decodes some columns of one row group into the values that Spark would read, or into the rows that match a filter.

use std::rc::Rc;

use arrow::array::{AsArray, RecordBatch};
use serde::{Deserialize, Serialize};

use super::cells::{self, Cells};
use super::decoded_rows::{Constants, DecodedRows};
use super::parquet::{FileHeader, Lookup, RowGroupData, TextArrays};
use super::row_filter::RowFilter;
use crate::model::{Column, ColumnId, FileError, Subtask, SubtaskKind, extra_nanoseconds_of};

#[derive(Serialize, Deserialize)]
pub struct DecodeRows {
    pub group: RowGroupData,
    /// The file stores each of them.
    pub columns: Vec<(ColumnId, Column)>,
    /// No batch starts past so many rows.
    pub most_rows: u64,
    pub filter: Option<(Rc<RowFilter>, Constants)>,
    pub is_worth_sending: bool,
}

fn decode(
    header: &FileHeader,
    columns: &[(ColumnId, Column)],
    batch: &RecordBatch,
) -> Result<Vec<(ColumnId, Cells)>, FileError> {
    let mut decoded = Vec::new();
    for (id, column) in columns {
        let (mismatch, ty) = (|| FileError::ColumnMismatch(column.name()), column.ty);
        let Lookup::Found(field) = header.fields.find(column) else { return Err(mismatch()) };
        let array = cells::descend(batch, &field.path).ok_or_else(mismatch)?;
        if let Some(dictionary) = array.as_dictionary_opt() {
            decoded.push((*id, Cells::of_dictionary(dictionary, column).ok_or_else(mismatch)?));
            continue;
        }
        let values = || {
            let values = header.as_read(cells::of_column(&array, column).ok_or_else(mismatch)?, ty);
            values.map(Cells::Each).ok_or_else(|| FileError::JulianTimestamps(column.name()))
        };
        let numbers = cells::plain_numbers(&array, ty).filter(|_| !header.needs_rebase(ty));
        decoded.push((*id, numbers.map_or_else(values, |numbers| Ok(Cells::Numbers(numbers)))?));
        let extra = field.has_nanoseconds().then(|| cells::extra_nanoseconds(&array)).flatten();
        decoded.extend(extra.map(|extra| (extra_nanoseconds_of(*id), Cells::Numbers(extra))));
    }
    Ok(decoded)
}

impl Subtask for DecodeRows {
    const KIND: SubtaskKind = SubtaskKind::Rows;
    type Output = Result<DecodedRows, FileError>;

    fn bytes(&self) -> u64 {
        self.group.decoded_bytes()
    }

    fn is_worth_sending(&self) -> bool {
        self.is_worth_sending
    }

    fn run(self) -> impl Iterator<Item = Self::Output> {
        let (header, DecodeRows { group, columns, most_rows, filter, .. }) = (self.group.header.clone(), self);
        group.batches(most_rows, TextArrays::Dictionaries).map(move |batch| {
            let (offset, batch) = batch?;
            let (count, columns) = (batch.num_rows() as u64, decode(&header, &columns, &batch)?);
            let rows = DecodedRows { offset, count, columns, ..DecodedRows::default() };
            let Some((filter, constants)) = &filter else { return Ok(rows) };
            let [matching, undecided] = filter.apply(&rows, constants);
            Ok(DecodedRows { columns: Vec::new(), matching, undecided, ..rows })
        })
    }
}
