//! Reads the `add` actions of one row group of a checkpoint, without their statistics.

use arrow::array::{Array, RecordBatch};
use serde::{Deserialize, Serialize};

use super::checkpoint::{VIEWED_TEXTS, from_json, integers, texts, to_json};
use super::deletion_vector::DeletionVector;
use super::statistics;
use crate::formats::cells::descend;
use crate::formats::parquet::RowGroupData;
use crate::model::{FileError, Subtask, SubtaskKind};

pub const ADD_FIELDS: [&[&str]; 6] = [
    &["add", "path"],
    &["add", "size"],
    &["add", "modificationTime"],
    &["add", "deletionVector"],
    &["add", "stats"],
    &["add", "stats_parsed", "numRecords"],
];

#[derive(Serialize, Deserialize)]
pub struct CheckpointedAdd {
    /// In the row group.
    pub row: u32,
    /// The length of its URI in [`AddBatch::uris`].
    pub uri_length: usize,
    pub size: Option<u64>,
    pub modification_time: Option<i64>,
    pub records: Option<u64>,
    pub deletions: Option<Box<DeletionVector>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct AddBatch {
    pub adds: Vec<CheckpointedAdd>,
    pub uris: String,
}

#[derive(Serialize, Deserialize)]
pub struct CheckpointAdds(pub RowGroupData);

fn adds_of(batch: &RecordBatch, first_row: u32) -> Result<AddBatch, FileError> {
    let [paths, sizes, times, deletions, json, typed] = ADD_FIELDS.map(|field| descend(batch, field));
    let [paths, json] = [&paths, &json].map(|array| texts(array.as_ref()));
    let [sizes, times, typed] = [&sizes, &times, &typed].map(|array| integers(array.as_ref()));
    let mut read = AddBatch { adds: Vec::with_capacity(batch.num_rows()), uris: String::new() };
    for row in 0..batch.num_rows() {
        let Some(uri) = paths(row) else { continue };
        let count = |number: Option<i64>| u64::try_from(number?).ok();
        read.uris.push_str(uri);
        read.adds.push(CheckpointedAdd {
            row: first_row + row as u32,
            uri_length: uri.len(),
            size: count(sizes(row)),
            modification_time: times(row),
            records: count(typed(row)).or_else(|| statistics::records(json(row)?)),
            deletions: match &deletions {
                Some(array) if array.is_valid(row) => from_json(to_json(array, row))?,
                _ => None,
            },
        });
    }
    Ok(read)
}

impl Subtask for CheckpointAdds {
    const KIND: SubtaskKind = SubtaskKind::CheckpointAdds;
    type Output = Result<AddBatch, FileError>;

    fn bytes(&self) -> u64 {
        self.0.decoded_bytes()
    }

    fn run(self) -> impl Iterator<Item = Self::Output> {
        self.0
            .batches(u64::MAX, VIEWED_TEXTS)
            .map(|batch| batch.and_then(|(first, batch)| adds_of(&batch, first as u32)))
    }
}
