//! Decodes some columns of one row group into the values that Spark would read.

use arrow::array::RecordBatch;
use serde::{Deserialize, Serialize};

use super::cells;
use super::parquet::{FileHeader, Lookup, RowGroupData};
use crate::model::{Column, ColumnId, FileError, Subtask, SubtaskKind, Values, extra_nanoseconds_of, packed};

#[derive(Serialize, Deserialize)]
pub enum Cells {
    Each(Values),
    Numbers(#[serde(with = "packed::numbers")] Vec<i64>),
}

#[derive(Serialize, Deserialize)]
pub struct DecodedRows {
    /// The position of the first in the row group.
    pub offset: u64,
    pub count: u64,
    pub columns: Vec<(ColumnId, Cells)>,
}

#[derive(Serialize, Deserialize)]
pub struct DecodeRows {
    pub group: RowGroupData,
    /// The file stores each of them.
    pub columns: Vec<(ColumnId, Column)>,
    /// No batch starts past so many rows.
    pub most_rows: u64,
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
        let (header, DecodeRows { group, columns, most_rows, .. }) = (self.group.header.clone(), self);
        group.batches(most_rows).map(move |batch| {
            let (offset, batch) = batch?;
            Ok(DecodedRows { offset, count: batch.num_rows() as u64, columns: decode(&header, &columns, &batch)? })
        })
    }
}
