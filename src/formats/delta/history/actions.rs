//! Parses the log's actions with the fields that the history needs: file sizes, times and `commitInfo`.

use arrow::array::{Array, ArrayRef, RecordBatch};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::formats::cells::descend;
use crate::formats::delta::actions::Action;
use crate::formats::delta::checkpoint::{from_json, integers, texts, to_json};
use crate::formats::delta::deletion_vector::DeletionVector;
use crate::formats::delta::listing::{Checkpoint, Log};
use crate::formats::delta::reconcile::{FileKey, NamesFile, key};
use crate::formats::delta::replay;
use crate::model::{Error, FileError, Job, shortened};
use crate::storage::Source;

/// Values in `commitInfo` are cut to this length, since a MERGE's parameters can hold a whole query plan.
const LONGEST_VALUE: usize = 400;
pub type HistoryLine = Action<FileAction, FileAction>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileAction {
    pub path: String,
    pub size: Option<i64>,
    pub modification_time: Option<i64>,
    pub deletion_timestamp: Option<i64>,
    pub deletion_vector: Option<DeletionVector>,
}

impl NamesFile for FileAction {
    fn key(&self) -> FileKey {
        key(&self.path, self.deletion_vector.as_ref())
    }
}

/// A commit's `commitInfo` action. Every field is optional.
#[derive(Debug, Default)]
pub struct CommitInfo {
    pub operation: Option<String>,
    pub time: Option<i64>,
    /// Whether `time` is an in-commit timestamp, which replaces the commit file's time as the version's official time.
    pub time_in_commit: bool,
    pub engine: Option<String>,
    pub parameters: Vec<(String, String)>,
    pub metrics: Vec<(String, String)>,
}

impl CommitInfo {
    pub(super) fn of(info: &Json) -> CommitInfo {
        let text =
            |value: &Json| shortened(&value.as_str().map_or_else(|| value.to_string(), String::from), LONGEST_VALUE);
        let named = |name: &str| info.get(name).filter(|value| !value.is_null()).map(text);
        let pairs = |name: &str| {
            info[name].as_object().into_iter().flatten().map(|(key, value)| (key.clone(), text(value))).collect()
        };
        let official = info["inCommitTimestamp"].as_i64();
        CommitInfo {
            operation: named("operation"),
            time: official.or(info["timestamp"].as_i64()),
            time_in_commit: official.is_some(),
            engine: named("engineInfo"),
            parameters: pairs("operationParameters"),
            metrics: pairs("operationMetrics"),
        }
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

fn fields(action: &'static str) -> [Vec<&'static str>; 5] {
    ["path", "size", "modificationTime", "deletionTimestamp", "deletionVector"].map(|field| vec![action, field])
}

/// Reads the [`fields`] of one kind of action, by row.
fn file_actions(arrays: &[Option<ArrayRef>; 5]) -> impl Fn(usize) -> Result<Option<FileAction>, FileError> {
    let [paths, sizes, written, removed, vectors] = arrays.each_ref().map(Option::as_ref);
    let (paths, [sizes, written, removed]) = (texts(paths), [sizes, written, removed].map(integers));
    move |row| {
        let Some(path) = paths(row) else { return Ok(None) };
        let vector = vectors.filter(|vectors| vectors.is_valid(row));
        Ok(Some(FileAction {
            path: path.into(),
            size: sizes(row),
            modification_time: written(row),
            deletion_timestamp: removed(row),
            deletion_vector: vector.map(|vectors| from_json(to_json(vectors, row))).transpose()?,
        }))
    }
}

/// Visits each live file and each tombstone.
pub async fn of_checkpoint(
    source: &Source,
    log: &Log,
    checkpoint: &Checkpoint,
    job: &dyn Job,
    mut visit: impl FnMut(HistoryLine),
) -> Result<(), Error> {
    let (parts, _) = replay::open_checkpoint(source, log, checkpoint, job).await?;
    if let Some(file) = checkpoint.json_file(source) {
        replay::read(source, file).await?.into_iter().for_each(&mut visit);
    }
    let wanted = ["add", "remove"].map(fields);
    for part in parts {
        let visit_batch = |batch: &RecordBatch| {
            let arrays = wanted.each_ref().map(|fields| fields.each_ref().map(|field| descend(batch, field)));
            let [adds, removes] = arrays.each_ref().map(file_actions);
            for row in 0..batch.num_rows() {
                visit(HistoryLine { add: adds(row)?, remove: removes(row)?, ..HistoryLine::default() });
            }
            Ok(())
        };
        part.read(source, wanted.as_flattened(), job, visit_batch).await?;
    }
    Ok(())
}
