//! Reads Parquet checkpoints and their sidecars. Each column is read only when it is needed.

use std::ops::Range;
use std::rc::Rc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::{DataType, Int32Type, Int64Type};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::actions::Action;
use crate::formats::parquet::{Footer, Projection, RowGroupData, TextArrays, read_footers};
use crate::model::{Error, FileError, Job, Progress, Subtask, Task, divide};
use crate::storage::{FileId, Source};

/// The actions that are not about one data file, and whether a checkpoint has only one of each.
const TABLE_ACTIONS: [(&str, bool); 4] =
    [("protocol", true), ("metaData", true), ("domainMetadata", false), ("sidecar", false)];

/// These two hold most of a checkpoint's bytes.
pub const VIEWED_TEXTS: TextArrays = TextArrays::Views(&[&["add", "path"], &["add", "stats"]]);

#[derive(Clone)]
pub struct CheckpointPart {
    footer: Rc<Footer>,
}

impl CheckpointPart {
    pub async fn open_all(source: &Source, files: &[FileId], job: &dyn Job) -> Result<Vec<CheckpointPart>, Error> {
        let footers = read_footers(source, files, job).await?.into_iter().zip(files);
        footers
            .map(|(footer, file)| {
                Ok(CheckpointPart { footer: footer.map_err(|error| error.at(&source.paths()[*file]))?.into() })
            })
            .collect()
    }

    pub fn rows(&self) -> u64 {
        self.footer.rows()
    }

    /// The fields at `paths`, in every row group. Absent fields are left out.
    fn projection(&self, paths: &[Vec<&str>]) -> Projection<'_> {
        let leaves = paths.iter().flat_map(|path| self.footer.fields.leaves_at(path)).collect();
        Projection { footer: &self.footer, leaves, groups: 0..self.footer.groups().len() }
    }

    /// Visits the fields at `paths`, batch by batch.
    pub async fn read(
        &self,
        source: &Source,
        paths: &[Vec<&str>],
        job: &dyn Job,
        mut visit: impl FnMut(&RecordBatch) -> Result<(), FileError>,
    ) -> Result<(), Error> {
        let (wanted, failed) = (self.projection(paths), |error: FileError| error.at(&source.paths()[self.footer.file]));
        let (mut fetched, mut progress) =
            (source.read_ahead(wanted.reads()), Progress { task: Task::Log, done: 0, total: self.rows() });
        for group in wanted.groups.clone() {
            for batch in wanted.fetch(group, &mut fetched).await.map_err(failed)?.batches(u64::MAX, TextArrays::Plain) {
                let (_, batch) = batch.map_err(failed)?;
                visit(&batch).map_err(failed)?;
                progress.done += batch.num_rows() as u64;
                job.pause(progress).await?;
            }
        }
        Ok(())
    }

    /// Reads the [`TABLE_ACTIONS`]. Skips row groups that hold none, and stops at the first protocol and metadata.
    pub async fn table_actions(&self, source: &Source, job: &dyn Job) -> Result<Vec<Action>, Error> {
        let (mut actions, failed) = (Vec::new(), |error: FileError| error.at(&source.paths()[self.footer.file]));
        for (name, is_single) in TABLE_ACTIONS {
            let leaves = self.footer.fields.leaves_at(&[name]);
            let may_hold = |group: &usize| leaves.clone().any(|leaf| !self.footer.is_all_null(*group, leaf));
            'groups: for group in (0..self.footer.groups().len()).filter(may_hold) {
                let wanted =
                    Projection { footer: &self.footer, leaves: leaves.clone().collect(), groups: group..group + 1 };
                let fetched = wanted.fetch(group, &mut source.read_ahead(wanted.reads())).await;
                for batch in fetched.map_err(failed)?.batches(u64::MAX, TextArrays::Plain) {
                    let (_, batch) = batch.map_err(failed)?;
                    let Some(array) = batch.column_by_name(name).filter(|array| array.null_count() < array.len())
                    else {
                        job.pause(Task::Log.at(0, 0)).await?;
                        continue;
                    };
                    for row in (0..array.len()).filter(|row| array.is_valid(*row)) {
                        actions.push(from_json(Json::from_iter([(name, to_json(array, row))])).map_err(failed)?);
                    }
                    if is_single {
                        break 'groups;
                    }
                }
            }
        }
        Ok(actions)
    }
}

/// Where a row group is in a checkpoint.
#[derive(Clone)]
pub struct CheckpointRows {
    pub part: usize,
    /// Counted from the start of the part.
    pub rows: Range<u32>,
}

/// Runs a subtask on the fields at `paths` of each row group that `is_wanted`, and visits the outputs in order.
pub async fn divide_parts<O, T: Subtask<Output = Result<O, FileError>>>(
    (source, parts): (&Source, &[&CheckpointPart]),
    paths: &[Vec<&str>],
    (task, job): (Task, &dyn Job),
    is_wanted: impl Fn(&CheckpointRows) -> bool,
    mut subtask: impl FnMut(&CheckpointRows, RowGroupData) -> T,
    mut visit: impl FnMut(&CheckpointRows, O) -> Result<(), FileError>,
) -> Result<(), Error> {
    let mut groups = Vec::new();
    for (part, all) in parts.iter().map(|part| part.projection(paths)).enumerate() {
        let mut end = 0_u32;
        for (group, entry) in all.footer.groups().iter().enumerate() {
            let place = CheckpointRows { part, rows: end..end.saturating_add(entry.rows as u32) };
            let wanted = Projection { footer: all.footer, leaves: all.leaves.clone(), groups: group..group + 1 };
            end = place.rows.end;
            groups.extend(is_wanted(&place).then_some((place, wanted)));
        }
    }
    let failed = |place: &CheckpointRows, error: FileError| error.at(&source.paths()[parts[place.part].footer.file]);
    let (mut fetched, mut unread) =
        (source.read_ahead(groups.iter().flat_map(|(_, it)| it.reads())), groups.iter().enumerate());
    let next = async || {
        let Some((index, (place, wanted))) = unread.next() else { return Ok(None) };
        let data = wanted.fetch(wanted.groups.start, &mut fetched).await.map_err(|error| failed(place, error))?;
        Ok(Some((index, subtask(place, data))))
    };
    let give = async |index: &usize, output: Result<O, FileError>| {
        let (place, _) = &groups[*index];
        output.and_then(|output| visit(place, output)).map_err(|error| failed(place, error))?;
        let before: u64 = parts[..place.part].iter().map(|part| part.rows()).sum();
        job.pause(Progress {
            task,
            done: before + u64::from(place.rows.start),
            total: parts.iter().map(|it| it.rows()).sum(),
        })
        .await
    };
    divide(job, next, give).await
}

pub fn from_json<T: DeserializeOwned>(json: Json) -> Result<T, FileError> {
    serde_json::from_value(json).map_err(FileError::damaged)
}

/// Reads a column's texts by row. Its type is looked up once, since a checkpoint may have millions of rows.
pub fn texts<'a>(array: Option<&'a ArrayRef>) -> impl Fn(usize) -> Option<&'a str> {
    let (strings, bytes) =
        (array.and_then(|it| it.as_string_opt::<i32>()), array.and_then(|it| it.as_binary_opt::<i32>()));
    let views = array.and_then(|it| it.as_string_view_opt());
    move |row| match (views, strings, bytes) {
        (Some(views), ..) if views.is_valid(row) => Some(views.value(row)),
        (_, Some(strings), _) if strings.is_valid(row) => Some(strings.value(row)),
        (.., Some(bytes)) if bytes.is_valid(row) => str::from_utf8(bytes.value(row)).ok(),
        _ => None,
    }
}

/// The same for integers.
pub fn integers(array: Option<&ArrayRef>) -> impl Fn(usize) -> Option<i64> {
    let (long, short) = (
        array.and_then(|it| it.as_primitive_opt::<Int64Type>()),
        array.and_then(|it| it.as_primitive_opt::<Int32Type>()),
    );
    move |row| match (long, short) {
        (Some(long), _) if long.is_valid(row) => Some(long.value(row)),
        (_, Some(short)) if short.is_valid(row) => Some(short.value(row).into()),
        _ => None,
    }
}

/// One cell as the JSON that a commit would hold, so that the same code reads checkpoints and commits.
pub fn to_json(array: &ArrayRef, row: usize) -> Json {
    match array.data_type() {
        _ if array.is_null(row) => Json::Null,
        DataType::Boolean => array.as_boolean().value(row).into(),
        DataType::Int32 | DataType::Int64 => integers(Some(array))(row).into(),
        DataType::Struct(fields) => fields
            .iter()
            .zip(array.as_struct().columns())
            .map(|(field, child)| (field.name(), to_json(child, row)))
            .collect(),
        DataType::List(_) => {
            let items = array.as_list::<i32>().value(row);
            (0..items.len()).map(|item| to_json(&items, item)).collect()
        }
        DataType::Map(..) => {
            let pairs = array.as_map().value(row);
            (0..pairs.len())
                .filter_map(|pair| Some((texts(Some(pairs.column(0)))(pair)?, to_json(pairs.column(1), pair))))
                .collect()
        }
        _ => texts(Some(array))(row).into(),
    }
}
