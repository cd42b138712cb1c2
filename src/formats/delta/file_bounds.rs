//! Loads a few columns' bounds for every live file, in one pass over the log.

use std::rc::Rc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use serde::{Deserialize, Serialize};

use super::added_stats::{ADDS_PER_BLOCK, AddStats};
use super::checkpoint::{CheckpointRows, VIEWED_TEXTS, divide_parts, texts};
use super::snapshot::Snapshot;
use super::statistics::{BoundEnd, KINDS, LoggedStats, Statistics, partition_bounds, with_lost_seconds};
use crate::formats::cells::{self, descend};
use crate::formats::parquet::RowGroupData;
use crate::model::time::TimeZone;
use crate::model::{
    Bounds, Column, ColumnBounds, ColumnId, Error, FileError, Job, Subtask, SubtaskKind, Task, Type, Values, packed,
};
use crate::storage::Source;

const JSON: [&str; 2] = ["add", "stats"];
const PARTITION_VALUES: [&str; 2] = ["add", "partitionValues"];

fn typed_paths(column: &Column) -> [Vec<&str>; 3] {
    let path = |kind| {
        ["add", "stats_parsed", kind].into_iter().chain(column.physical_path.iter().map(String::as_str)).collect()
    };
    KINDS.map(path)
}

/// One column's `stats_parsed`, in one batch of a checkpoint.
struct ParsedStats {
    lows: Values,
    highs: Values,
    nulls: Values,
}

impl ParsedStats {
    fn of(batch: &RecordBatch, column: &Column) -> ParsedStats {
        let [lows, highs, nulls] = typed_paths(column).map(|path| descend(batch, &path));
        let usable = |array: &ArrayRef| cells::values(array, column.ty).filter(|_| column.ty != Type::Binary);
        let [lows, highs] = [lows, highs].map(|array| array.as_ref().and_then(usable).unwrap_or_default());
        ParsedStats { lows, highs, nulls: nulls.and_then(|it| cells::values(&it, Type::Long)).unwrap_or_default() }
    }

    fn at(&self, row: usize, ty: Type) -> LoggedStats<'_> {
        // These were parsed from JSON, and the time zone offset in that text is no longer known.
        let end = |value, end| if ty == Type::Timestamp { with_lost_seconds(value, end) } else { value };
        LoggedStats {
            low: self.lows.get(row).map(|low| end(low, BoundEnd::Low)),
            high: self.highs.get(row).map(|high| end(high, BoundEnd::High)),
            nulls: self.nulls.number(row).and_then(|nulls| nulls.try_into().ok()),
        }
    }
}

/// The columns to load, and how to read what the log says of them.
#[derive(Serialize, Deserialize)]
struct WantedBounds {
    /// Each with whether it is a partition column.
    columns: Vec<(Column, bool)>,
    prefix_length: usize,
    #[serde(with = "packed::zone")]
    zone: TimeZone,
}

/// The bounds of the live files in one row group of a checkpoint.
#[derive(Serialize, Deserialize)]
pub struct CheckpointBounds {
    group: RowGroupData,
    wanted: Rc<WantedBounds>,
    /// Each one's row in the row group, and its `numRecords`.
    files: Vec<(u32, Option<u64>)>,
}

impl Subtask for CheckpointBounds {
    const KIND: SubtaskKind = SubtaskKind::CheckpointBounds;
    type Output = Result<Vec<ColumnBounds>, FileError>;

    fn bytes(&self) -> u64 {
        self.group.decoded_bytes()
    }

    fn run(self) -> impl Iterator<Item = Self::Output> {
        let CheckpointBounds { group, wanted, files } = self;
        group.batches(u64::MAX, VIEWED_TEXTS).map(move |batch| {
            let (first, batch) = batch?;
            let [start, end] = [first, first + batch.num_rows() as u64]
                .map(|it| files.partition_point(|(row, _)| u64::from(*row) < it));
            let mut loader = BoundsLoader::new(&wanted, end - start);
            loader.push_batch(
                &batch,
                files[start..end].iter().map(|(row, records)| (*row as usize - first as usize, *records)),
            );
            Ok(loader.loaded)
        })
    }
}

struct BoundsLoader<'a> {
    wanted: &'a WantedBounds,
    /// `None` if all the columns are partition columns.
    statistics: Option<Statistics>,
    /// Caches each column's last partition value and its bounds, since files come in runs of one partition.
    last_values: Vec<(Option<String>, Bounds<'static>)>,
    loaded: Vec<ColumnBounds>,
}

impl BoundsLoader<'_> {
    fn new(wanted: &WantedBounds, files: usize) -> BoundsLoader<'_> {
        let columns = &wanted.columns;
        BoundsLoader {
            wanted,
            statistics: (!columns.iter().all(|(_, is_partition)| *is_partition))
                .then(|| Statistics::of(columns.iter().map(|(column, _)| column))),
            last_values: vec![(None, Bounds::constant(None)); columns.len()],
            loaded: columns.iter().map(|_| ColumnBounds::with_capacity(files)).collect(),
        }
    }

    /// Adds the next file's bounds. `typed` gives a column's `stats_parsed`, used if there is no readable JSON.
    fn push<'v>(
        &mut self,
        (json, records): (Option<&'v str>, Option<u64>),
        found: &mut Vec<Option<&'v str>>,
        partition_values: &[(&str, Option<&str>)],
        typed: impl Fn(usize) -> Option<LoggedStats<'v>>,
    ) {
        let WantedBounds { columns, prefix_length, zone } = self.wanted;
        let statistics =
            self.statistics.as_ref().filter(|statistics| json.is_some_and(|json| statistics.find(json, found)));
        for (index, ((column, is_partition), loaded)) in columns.iter().zip(&mut self.loaded).enumerate() {
            if column.ty == Type::Void {
                loaded.push(Bounds::constant(None));
            } else if !is_partition {
                let logged = statistics.map(|it| it.logged(index, column.ty, found)).or_else(|| typed(index));
                loaded.push(logged.map(|it| it.readings(column, records, *prefix_length)).unwrap_or_default());
            } else if let Some((_, text)) =
                partition_values.iter().find(|(name, _)| name.eq_ignore_ascii_case(&column.physical_path[0]))
            {
                let last = &mut self.last_values[index];
                if last.0.as_deref() != *text {
                    *last = (text.map(String::from), partition_bounds(*text, column.ty, zone));
                }
                loaded.push(last.1.borrowed());
            } else {
                loaded.push(Bounds::default());
            }
        }
    }

    fn push_batch(&mut self, batch: &RecordBatch, files: impl Iterator<Item = (usize, Option<u64>)>) {
        let columns = &self.wanted.columns;
        let (json, partition_values) = (descend(batch, &JSON), descend(batch, &PARTITION_VALUES));
        let map = partition_values.as_ref().and_then(|map| map.as_map_opt());
        let [json, names, values] = [json.as_ref(), map.map(|it| it.keys()), map.map(|it| it.values())].map(texts);
        let typed: Vec<ParsedStats> = columns.iter().map(|(column, _)| ParsedStats::of(batch, column)).collect();
        let (mut pairs, mut found) = (Vec::new(), Vec::new());
        for (row, records) in files {
            pairs.clear();
            if let Some(map) = map.filter(|map| map.is_valid(row)) {
                let entries = map.value_offsets()[row] as usize..map.value_offsets()[row + 1] as usize;
                pairs.extend(entries.filter_map(|entry| Some((names(entry)?, values(entry)))));
            }
            self.push((json(row), records), &mut found, &pairs, |index| {
                Some(typed[index].at(row, columns[index].0.ty))
            });
        }
    }

    #[inline(never)]
    fn push_adds<'v>(&mut self, adds: impl Iterator<Item = &'v AddStats>, records: &[Option<u64>]) {
        let (mut pairs, mut found) = (Vec::new(), Vec::new());
        for (add, records) in adds.zip(records) {
            pairs.clear();
            pairs.extend(
                add.partition_values.iter().flat_map(|it| &it.0).map(|(name, text)| (&**name, text.as_deref())),
            );
            self.push((add.json.as_deref(), *records), &mut found, &pairs, |_| None);
        }
    }
}

/// Each of `rows`, counted from the start of its row group, with the next of `records`.
#[inline(never)]
fn with_records(
    rows: roaring::bitmap::Iter,
    place: &CheckpointRows,
    records: &mut std::slice::Iter<Option<u64>>,
) -> Vec<(u32, Option<u64>)> {
    let mut files = Vec::with_capacity(place.rows.len().min(records.len()));
    rows.for_each(|row| files.push((row - place.rows.start, records.next().copied().flatten())));
    files
}

impl Snapshot {
    pub async fn bounds(
        &self,
        source: &Source,
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<Vec<ColumnBounds>, Error> {
        let own = columns.iter().map(|id| (self.schema[*id].clone(), self.schema.is_partition(*id))).collect();
        let wanted = Rc::new(WantedBounds { columns: own, prefix_length: self.prefix_length, zone: zone.clone() });
        let (mut loader, mut records) = (BoundsLoader::new(&wanted, self.records.len()), self.records.iter());
        let paths_for = |column: &ColumnId| match self.schema.is_partition(*column) {
            true => vec![PARTITION_VALUES.to_vec()],
            false => typed_paths(&self.schema[*column]).into_iter().chain([JSON.to_vec()]).collect(),
        };
        let paths: Vec<Vec<&str>> = columns.iter().flat_map(paths_for).collect();
        let live = |place: &CheckpointRows| self.parts[place.part].1.range(place.rows.clone());
        let subtask = |place: &CheckpointRows, group| CheckpointBounds {
            group,
            wanted: wanted.clone(),
            files: with_records(live(place), place, &mut records),
        };
        let append = |_: &CheckpointRows, batch: Vec<ColumnBounds>| {
            loader.loaded.iter_mut().zip(&batch).for_each(|(all, more)| all.append(more));
            Ok(())
        };
        let (parts, has_live) =
            (Vec::from_iter(self.parts.iter().map(|(part, _)| part)), |place: &_| live(place).next().is_some());
        divide_parts((source, &parts), &paths, (Task::Statistics, job), has_live, subtask, append).await?;
        let mut start = self.records.len() - self.committed.len();
        for rows in self.committed.chunk_by(|a, b| a / ADDS_PER_BLOCK == b / ADDS_PER_BLOCK) {
            let block = self.added_stats.block_of(rows[0]).ok_or_else(|| FileError::Unreadable.at(self.path(start)))?;
            loader.push_adds(rows.iter().map(|row| &block[row % ADDS_PER_BLOCK]), &self.records[start..]);
            start += rows.len();
            job.pause(Task::Statistics.at(start, self.records.len())).await?;
        }
        Ok(loader.loaded)
    }
}
