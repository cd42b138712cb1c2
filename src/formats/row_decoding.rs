//! Decodes some columns of one row group into the values that Spark would read, or into the rows that match a filter.

use std::rc::Rc;

use arrow::array::RecordBatch;
use serde::{Deserialize, Serialize};

use super::cells;
use super::parquet::{FileHeader, Lookup, RowGroupData};
use crate::model::time::TimeZone;
use crate::model::{Column, ColumnId, FileError, Subtask, SubtaskKind, Value, Values, extra_nanoseconds_of, packed};
use crate::sql::{Expr, Unknown};

#[derive(Serialize, Deserialize)]
pub enum Cells {
    Each(Values),
    Numbers(#[serde(with = "packed::numbers")] Vec<i64>),
}

/// The columns that have one value throughout a file.
pub type Constants = Vec<(ColumnId, Option<Value<'static>>)>;

#[derive(Default, Serialize, Deserialize)]
pub struct DecodedRows {
    /// The position of the first in the row group.
    pub offset: u64,
    pub count: u64,
    /// Empty if there is a filter.
    pub columns: Vec<(ColumnId, Cells)>,
    /// The rows for which the filter is true.
    #[serde(with = "packed::codes")]
    pub matching: Vec<u32>,
    /// The rows on which it fails.
    #[serde(with = "packed::codes")]
    pub undecided: Vec<u32>,
}

/// It is evaluated in the worker that decodes the rows, so that their values need not be sent back.
#[derive(Serialize, Deserialize)]
pub struct RowFilter {
    pub expr: Expr,
    #[serde(with = "packed::zone")]
    pub zone: TimeZone,
}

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

impl DecodedRows {
    /// `column` must be one of those decoded, or of `constants`.
    #[inline]
    pub fn value<'a>(&'a self, constants: &'a Constants, column: ColumnId, row: usize) -> Option<Value<'a>> {
        match self.columns.iter().find(|(id, _)| *id == column) {
            Some((_, Cells::Each(values))) => values.get(row),
            Some((_, Cells::Numbers(numbers))) => Some(Value::Number(numbers[row].into())),
            None => constants.iter().find(|(id, _)| *id == column)?.1.as_ref().map(Value::borrowed),
        }
    }

    fn filtered(self, filter: &RowFilter, constants: &Constants) -> DecodedRows {
        let (mut matching, mut undecided) = (Vec::new(), Vec::new());
        for row in 0..self.count as u32 {
            match filter.expr.truth(&|column| Ok(self.value(constants, column, row as usize)), &filter.zone) {
                Ok(Some(true)) => matching.push(row),
                Ok(_) => {}
                Err(Unknown) => undecided.push(row),
            }
        }
        DecodedRows { columns: Vec::new(), matching, undecided, ..self }
    }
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
        let (header, DecodeRows { group, columns, most_rows, filter, .. }) = (self.group.header.clone(), self);
        group.batches(most_rows).map(move |batch| {
            let (offset, batch) = batch?;
            let (count, columns) = (batch.num_rows() as u64, decode(&header, &columns, &batch)?);
            let rows = DecodedRows { offset, count, columns, ..DecodedRows::default() };
            Ok(if let Some((filter, constants)) = &filter { rows.filtered(filter, constants) } else { rows })
        })
    }
}
