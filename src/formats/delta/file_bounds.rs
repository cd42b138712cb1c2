//! Loads a few columns' bounds for every live file, in one pass over the log.

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};

use super::actions::Add;
use super::checkpoint::{integer_at, text_at};
use super::snapshot::Snapshot;
use super::statistics::{BoundEnd, KINDS, LoggedStats, Statistics, partition_bounds, with_lost_seconds};
use crate::formats::cells::{self, descend};
use crate::model::time::TimeZone;
use crate::model::{Bounds, Column, ColumnBounds, ColumnId, Error, Job, Task, Type, Values};
use crate::storage::Source;

const JSON: [&str; 2] = ["add", "stats"];
const PARTITION_VALUES: [&str; 2] = ["add", "partitionValues"];
const FILES_PER_PAUSE: usize = 4096;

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
    nulls: Option<ArrayRef>,
}

impl ParsedStats {
    fn of(batch: &RecordBatch, column: &Column) -> ParsedStats {
        let [lows, highs, nulls] = typed_paths(column).map(|path| descend(batch, &path));
        let usable = |array: &ArrayRef| cells::values(array, column.ty).filter(|_| column.ty != Type::Binary);
        let [lows, highs] = [lows, highs].map(|array| array.as_ref().and_then(usable).unwrap_or_default());
        ParsedStats { lows, highs, nulls }
    }

    fn at(&self, row: usize, ty: Type) -> LoggedStats<'_> {
        // These were parsed from JSON, and the time zone offset in that text is no longer known.
        let end = |value, end| if ty == Type::Timestamp { with_lost_seconds(value, end) } else { value };
        LoggedStats {
            low: self.lows.get(row).map(|low| end(low, BoundEnd::Low)),
            high: self.highs.get(row).map(|high| end(high, BoundEnd::High)),
            nulls: self.nulls.as_ref().and_then(|nulls| integer_at(nulls, row)?.try_into().ok()),
        }
    }
}

struct BoundsLoader<'a> {
    snapshot: &'a Snapshot,
    columns: &'a [ColumnId],
    zone: &'a TimeZone,
    /// `None` if all the columns are partition columns.
    statistics: Option<Statistics>,
    /// Caches each column's last partition value and its bounds, since files come in runs of one partition.
    last_values: Vec<(Option<String>, Bounds<'static>)>,
    loaded: Vec<ColumnBounds>,
    next_file: usize,
}

impl BoundsLoader<'_> {
    /// Adds the next file's bounds. `typed` gives a column's `stats_parsed`, used if there is no readable JSON.
    fn push<'v>(
        &mut self,
        json: Option<&'v str>,
        found: &mut Vec<Option<&'v str>>,
        partition_values: &[(&str, Option<&str>)],
        typed: impl Fn(usize) -> Option<LoggedStats<'v>>,
    ) {
        let Snapshot { schema, records, prefix_length, .. } = self.snapshot;
        let statistics =
            self.statistics.as_ref().filter(|statistics| json.is_some_and(|json| statistics.find(json, found)));
        for (index, &id) in self.columns.iter().enumerate() {
            let (column, loaded) = (&schema[id], &mut self.loaded[index]);
            if column.ty == Type::Void {
                loaded.push(Bounds::constant(None));
            } else if !schema.is_partition(id) {
                let logged = statistics.map(|it| it.logged(index, column.ty, found)).or_else(|| typed(index));
                loaded.push(
                    logged.map(|it| it.readings(column, records[self.next_file], *prefix_length)).unwrap_or_default(),
                );
            } else if let Some((_, text)) =
                partition_values.iter().find(|(name, _)| name.eq_ignore_ascii_case(&column.physical_path[0]))
            {
                let last = &mut self.last_values[index];
                if last.0.as_deref() != *text {
                    *last = (text.map(String::from), partition_bounds(*text, column.ty, self.zone));
                }
                loaded.push(last.1.borrowed());
            } else {
                loaded.push(Bounds::default());
            }
        }
        self.next_file += 1;
    }

    fn push_batch(&mut self, batch: &RecordBatch, live_rows: impl Iterator<Item = usize>) {
        let (schema, columns) = (&self.snapshot.schema, self.columns);
        let (json, partition_values) = (descend(batch, &JSON), descend(batch, &PARTITION_VALUES));
        let map = partition_values.as_ref().and_then(|map| map.as_map_opt());
        let typed: Vec<ParsedStats> = columns.iter().map(|column| ParsedStats::of(batch, &schema[*column])).collect();
        let (mut pairs, mut found) = (Vec::new(), Vec::new());
        for row in live_rows {
            pairs.clear();
            if let Some(map) = map.filter(|map| map.is_valid(row)) {
                let entries = map.value_offsets()[row] as usize..map.value_offsets()[row + 1] as usize;
                pairs.extend(
                    entries.filter_map(|entry| Some((text_at(map.keys(), entry)?, text_at(map.values(), entry)))),
                );
            }
            let json = json.as_ref().and_then(|json| text_at(json, row));
            self.push(json, &mut found, &pairs, |index| Some(typed[index].at(row, schema[columns[index]].ty)));
        }
    }

    fn push_adds(&mut self, adds: &[Add]) {
        let (mut pairs, mut found) = (Vec::new(), Vec::new());
        for add in adds {
            pairs.clear();
            pairs.extend(
                add.partition_values.iter().flat_map(|it| &it.0).map(|(name, text)| (&**name, text.as_deref())),
            );
            self.push(add.stats.as_deref(), &mut found, &pairs, |_| None);
        }
    }
}

impl Snapshot {
    pub async fn bounds(
        &self,
        source: &Source,
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<Vec<ColumnBounds>, Error> {
        let mut loader = BoundsLoader {
            snapshot: self,
            columns,
            zone,
            statistics: (!columns.iter().all(|column| self.schema.is_partition(*column)))
                .then(|| Statistics::of(columns.iter().map(|column| &self.schema[*column]))),
            last_values: vec![(None, Bounds::constant(None)); columns.len()],
            loaded: columns.iter().map(|_| ColumnBounds::with_capacity(self.records.len())).collect(),
            next_file: 0,
        };
        let paths_for = |column: &ColumnId| match self.schema.is_partition(*column) {
            true => vec![PARTITION_VALUES.to_vec()],
            false => typed_paths(&self.schema[*column]).into_iter().chain([JSON.to_vec()]).collect(),
        };
        let paths: Vec<Vec<&str>> = columns.iter().flat_map(paths_for).collect();
        for (part, live) in self.parts.iter().filter(|(_, live)| !live.is_empty()) {
            let push_batch = |batch: &RecordBatch, first: u32| {
                loader.push_batch(
                    batch,
                    live.range(first..first + batch.num_rows() as u32).map(|row| (row - first) as usize),
                );
                Ok(())
            };
            part.read(source, &paths, Task::Statistics, job, push_batch).await?;
        }
        for adds in self.committed.chunks(FILES_PER_PAUSE) {
            loader.push_adds(adds);
            job.pause(Task::Statistics.at(loader.next_file, self.records.len())).await?;
        }
        Ok(loader.loaded)
    }
}
