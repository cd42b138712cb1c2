//! What a query reads of a simulated table.

use serde::{Deserialize, Serialize};

use super::simulated_table::SimulatedTable;
use crate::layout::sampling::ScaledSample;
use crate::model::{Bounds, Cause, Certainty, ColumnId, ContainerStats, Figure, StatsReading, Value};
use crate::pruning::{Equivalence, Filter, OnlyColumns, PruningPlan, PruningStatistics, Stage, ValueIndex};
use crate::skipping::ScanStatus;
use crate::sql::{Caveat, Expr, PartitionKey, Predicate, Transform};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryReads {
    /// The files left after partition pruning and file statistics, with all their rows and bytes.
    pub files: Figure,
    pub file_rows: Option<Figure>,
    pub file_bytes: Figure,
    /// The rows and bytes left after row group statistics too.
    pub rows: Option<Figure>,
    pub bytes: Figure,
    /// The share of the table's rows that is read, or of its bytes if rows are unknown. With a sample, it has a margin.
    pub share: Figure<f64>,
    /// For `DELETE`, `UPDATE` and `MERGE`: the bytes of the files that it may rewrite.
    pub rewritten: Figure,
}

impl QueryReads {
    /// Adds up a query's scans. They may share files, so its files and rows are then at most their sum, or `all`.
    pub fn of_scans(
        scans: impl Iterator<Item = QueryReads>,
        all_files: Figure,
        all_rows: Option<Figure>,
    ) -> QueryReads {
        let shared = Certainty::AtMost(Cause::OtherScans);
        let distinct = |a: Figure, b: Figure, all: Figure| Figure {
            value: (a + b).value.min(all.value),
            ..(a + b).weakened(shared)
        };
        let rows = |a: Option<Figure>, b| Some(distinct(a?, b?, all_rows?));
        let both = |a: QueryReads, b: QueryReads| QueryReads {
            files: distinct(a.files, b.files, all_files),
            file_rows: rows(a.file_rows, b.file_rows),
            file_bytes: a.file_bytes + b.file_bytes,
            rows: rows(a.rows, b.rows),
            bytes: a.bytes + b.bytes,
            rewritten: a.rewritten + b.rewritten,
            share: Figure {
                value: (a.share.value + b.share.value).min(1.0),
                certainty: a.share.certainty.and(b.share.certainty).and(shared),
                margin: a.share.margin.into_iter().chain(b.share.margin).reduce(|a, b| a + b),
            },
        };
        scans.reduce(both).unwrap_or_default()
    }

    pub fn with_share_of(self, rows: Option<Figure>, bytes: Figure) -> QueryReads {
        let share = self.rows.zip(rows).map_or_else(|| self.bytes.share_of(bytes), |(read, all)| read.share_of(all));
        QueryReads { share, ..self }
    }
}

/// A file's bounds, and which values its buckets can hold.
struct InBuckets<'a, E>(E, &'a [(ColumnId, ValueIndex)]);

impl<E: PruningStatistics> PruningStatistics for InBuckets<'_, E> {
    fn bounds(&self, column: ColumnId) -> Bounds<'_> {
        self.0.bounds(column)
    }

    fn value_index(&self, column: ColumnId) -> Option<&ValueIndex> {
        self.1.iter().find(|(bucketed, _)| *bucketed == column).map(|(_, value_index)| value_index)
    }
}

/// How many values the predicate limits `column` to, if it does so with `=` or `IN`.
fn values_named(filter: &Filter, column: ColumnId) -> Option<usize> {
    match filter {
        Filter::Leaf(condition) if condition.columns() == [column] => condition.points().map(Iterator::count),
        Filter::All(filters) => filters.iter().find_map(|filter| values_named(filter, column)),
        _ => None,
    }
}

impl SimulatedTable {
    pub fn statuses(&self, plan: &PruningPlan) -> Vec<ScanStatus> {
        self.statuses_of(&self.files, plan)
    }

    fn statuses_of(&self, files: &ContainerStats, plan: &PruningPlan) -> Vec<ScanStatus> {
        let partition_ids = self.schema.partition_ids();
        let is_read = |file: usize, _| {
            // Spark does not know that a bucket column is derived from another column.
            let keys = self
                .partitions
                .by
                .iter()
                .zip(&self.partitions.keys[self.partitions.of_file[file]])
                .filter(|_| plan.reading == StatsReading::Proven);
            let in_bucket = |(&key, bucket): (&PartitionKey, &Option<Value<'static>>)| {
                let (bucket, zone) = (bucket.clone(), plan.session.zone.clone());
                (key.column, ValueIndex::Bloom(Box::new(move |value| key.of(Some(value.borrowed()), &zone) == bucket)))
            };
            let buckets: Vec<_> =
                keys.filter(|(key, _)| matches!(key.transform, Transform::Bucket(_))).map(in_bucket).collect();
            let statistics = plan.statistics(files, file);
            !plan.skips(Stage::Partitions, &OnlyColumns(&partition_ids, statistics))
                && !plan.skips(Stage::FileStatistics, &InBuckets(statistics, &buckets))
        };
        // Files of the same bounds may differ in their buckets.
        let has_buckets = self.partitions.by.iter().any(|key| matches!(key.transform, Transform::Bucket(_)));
        let kinds = self.partitions.of_file.iter().map(|partition| if has_buckets { *partition as u32 } else { 0 });
        let equivalence = Equivalence::new(plan, [Stage::Partitions, Stage::FileStatistics]);
        let classes = equivalence.classes(files, 0..self.partitions.of_file.len(), kinds.collect());
        let are_read = classes.judged(is_read);
        let status = |class: &u32| if are_read[*class as usize] { ScanStatus::Read } else { ScanStatus::Skipped };
        classes.class_of.iter().map(status).collect()
    }

    /// By the bounds of `files` and `groups`. `column_share` is the share of the bytes that the query's columns hold.
    pub(super) fn reads(
        &self,
        [files, groups]: [&ContainerStats; 2],
        plan: &PruningPlan,
        column_share: Figure<f64>,
    ) -> QueryReads {
        let (statuses, partitions) = (self.statuses_of(files, plan), &self.partitions);
        // For each file: the rows in its row groups, and how many of them are read.
        let mut in_groups = vec![[0.0; 2]; self.file_of_group.last().map_or(0, |file| file + 1)];
        for (group, &file) in self.file_of_group.iter().enumerate().filter(|(_, file)| statuses[**file].is_read()) {
            let rows = self.groups.rows[group].unwrap_or(0) as f64;
            in_groups[file][0] += rows;
            in_groups[file][1] +=
                if plan.skips(Stage::RowGroups, &plan.statistics(groups, group)) { 0.0 } else { rows };
        }
        // A simulated partition may represent several real ones, but a given value is in only one of them.
        let named = |key: &PartitionKey| {
            values_named(&plan.filter, key.column).filter(|_| key.transform == Transform::Identity)
        };
        let named_partitions: Option<usize> =
            partitions.by.iter().map(named).product::<Option<usize>>().filter(|_| !partitions.by.is_empty());
        let more_values: f64 = partitions
            .by
            .iter()
            .filter(|key| named(key).is_some())
            .filter_map(|key| self.more_values.get(&key.column))
            .product();
        let mut sums = [0.0; 5];
        let mut add = |file: usize, times: f64| {
            let others =
                if named_partitions.is_some() { partitions.copies_of(partitions.of_file[file]) } else { more_values };
            let (copies, [all, read]) =
                (times * partitions.copies_of_file(file) / others, in_groups.get(file).copied().unwrap_or_default());
            let (rows, bytes, left) = (
                self.files.rows[file].unwrap_or(0) as f64,
                self.files.bytes[file] as f64 * column_share.value,
                if all > 0.0 { read / all } else { 1.0 },
            );
            sums.iter_mut()
                .zip([1.0, rows, bytes, rows * left, bytes * left])
                .for_each(|(sum, part)| *sum += copies * part);
        };
        (0..statuses.len()).filter(|file| statuses[*file].is_read()).for_each(|file| add(file, 1.0));
        // A sample misses most values of a high-cardinality key. A missed value is assumed to have a typical partition.
        let by_copies = |a: &usize, b: &usize| partitions.copies_of_file(*a).total_cmp(&partitions.copies_of_file(*b));
        if let Some(count) = named_partitions.filter(|_| !statuses.contains(&ScanStatus::Read))
            && let Some(file) = (0..statuses.len()).rev().max_by(by_copies)
            && partitions.copies_of(partitions.of_file[file]) > 1.0
        {
            add(file, count as f64);
        }
        let [files, file_rows, file_bytes, rows, bytes] = sums.map(|sum| sum.round() as u64);
        let of_plan = Caveat::weakest(&plan.caveats);
        let of_counts = partitions.count_certainty.and(partitions.order_certainty).and(of_plan);
        let of_sizes = partitions.size_certainty.and(of_plan).and(column_share.certainty);
        let all_rows = self.files.total_rows().map(|_| partitions.count_certainty.of(self.rows().round() as u64));
        let all_bytes = (0..statuses.len()).map(|file| self.files.bytes[file] as f64 * partitions.copies_of_file(file));
        let reads = QueryReads {
            files: of_counts.of(files),
            file_rows: all_rows.map(|_| of_counts.of(file_rows)),
            file_bytes: of_sizes.of(file_bytes),
            rows: all_rows.map(|_| of_counts.of(rows)),
            bytes: of_sizes.of(bytes),
            ..QueryReads::default()
        };
        reads.with_share_of(all_rows, partitions.size_certainty.of(all_bytes.sum::<f64>() as u64))
    }
}

impl ScaledSample {
    /// `None` if the predicate cannot be computed on the rows.
    pub fn matching_rows(&self, predicate: &Predicate, filter: &Filter) -> Option<Figure> {
        let (ranked, zone) = (&self.ranked, &predicate.session.zone);
        if predicate.expr.opaque_part().is_some() {
            return None;
        }
        let mut rows: Vec<u32> = (0..ranked.len as u32).collect();
        for part in predicate.conjuncts() {
            let holds = |part: &Expr, code: &dyn Fn(ColumnId) -> u32| {
                part.truth(&|column| Ok(ranked[column].value(code(column))), zone) == Ok(Some(true))
            };
            match part.columns()[..] {
                [only] => {
                    let by_code: Vec<bool> =
                        (0..=ranked[only].distinct as u32).map(|code| holds(part, &|_| code)).collect();
                    rows.retain(|row| by_code[ranked[only].codes[*row as usize] as usize]);
                }
                _ => rows.retain(|row| holds(part, &|column| ranked[column].codes[*row as usize])),
            }
        }
        let named = self.more_values.iter().filter(|(column, _)| values_named(filter, **column).is_some());
        let count = rows.len() as f64 * self.weight() / named.map(|(_, more)| *more).fold(1.0, f64::max);
        let of_rows = Certainty::Estimate(Cause::Sample).when(!self.is_whole());
        Some(of_rows.and(Caveat::weakest(&predicate.caveats)).of(count.round() as u64))
    }
}
