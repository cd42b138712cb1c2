//! A batch of one row group's rows, as Spark would read them.

use serde::{Deserialize, Serialize};

use super::cells::Cells;
use crate::model::{ColumnId, Value, packed};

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

impl DecodedRows {
    #[inline(always)]
    pub fn cells(&self, column: ColumnId) -> Option<&Cells> {
        self.columns.iter().find(|(id, _)| *id == column).map(|(_, cells)| cells)
    }

    /// `column` must be one of those decoded, or of `constants`.
    #[inline]
    pub fn value<'a>(&'a self, constants: &'a Constants, column: ColumnId, row: usize) -> Option<Value<'a>> {
        match self.cells(column) {
            Some(cells) => cells.get(row),
            None => constants.iter().find(|(id, _)| *id == column)?.1.as_ref().map(Value::borrowed),
        }
    }
}
