//! The hint that a column's ranges overlap, so that a filter which Spark can use still skips little.

use super::filters::storage_limit;
use super::{Gain, Hint, HintFinder, HintReads, LEAST_GAIN, unless_unreadable};
use crate::layout::{FEWEST_USUAL_FILES, FileLimit, SMALL_FILE_BYTES, Simulator, WriteOptions};
use crate::maintenance::Overlap;
use crate::model::{ColumnId, ContainerStats, Error, Value};
use crate::platform::{Conjunct, FilterRole, PushdownLimit, SparkPlan};
use crate::pruning::{ConditionTest, Stage, ValueSet};
use crate::sql::{Layout, PartitionKey};

/// In tenths. In a sorted table, a file's range overlaps at most its two neighbours, and only at its ends.
const MOST_OVERLAPS_WHEN_SORTED: u64 = 20;

impl HintFinder<'_> {
    /// In a table of one file, the row groups count as files.
    fn only_files_groups(&self, column: ColumnId) -> Option<ContainerStats> {
        (self.table.files.len() == 1).then(|| self.table.row_groups(0, &[column]).ok())?
    }

    /// Whether most ranges hold both matching and other values, and overlap each other.
    fn overlap_defeats(&self, column: ColumnId) -> bool {
        let sets = self.scan.plan.conditions_on(column).into_iter().filter_map(|condition| match &condition.test {
            ConditionTest::Values { through: None, wanted, .. } => Some(wanted.clone()),
            _ => None,
        });
        let (wanted, groups) = (ValueSet::intersection(sets), self.only_files_groups(column));
        let (unwanted, containers) = (wanted.clone().complement(), groups.as_ref().unwrap_or(&self.table.files));
        let is_opened =
            |at: &usize| groups.is_some() || self.scan.files[*at].is_none_or(|stage| stage > Stage::Partitions);
        let opened = (0..containers.len()).filter(is_opened);
        let ranges =
            opened.clone().map(|at| containers.bounds(at, column)).filter_map(|bounds| bounds.low.zip(bounds.high));
        let is_mixed =
            |(low, high): &(Value, Value)| [&wanted, &unwanted].iter().all(|set| set.overlaps(Some(low), Some(high)));
        let mixed = Vec::from_iter(ranges.filter(is_mixed));
        // With three ranges or fewer, each must meet all the others.
        let least_overlaps = (MOST_OVERLAPS_WHEN_SORTED + 1).min(10 * (mixed.len().max(2) as u64 - 1));
        let touch_only =
            mixed.windows(2).all(|pair| pair[0].1 <= pair[1].0 || pair[1].1 <= pair[0].0) && mixed.len() <= 3;
        mixed.len() * 2 > opened.count()
            && !touch_only
            && Overlap::of(&Vec::from_iter(&mixed)).is_some_and(|overlap| overlap.mean_overlaps >= least_overlaps)
    }

    pub(super) async fn overlap(&mut self) -> Result<Option<(Hint, Gain)>, Error> {
        let (scan, schema) = (self.scan, self.table.schema.clone());
        let is_usable = |part: &&Conjunct| {
            part.role == FilterRole::Pushed
                && !part.expr.is_not_null()
                && part.in_parquet.is_none_or(|limit| limit == PushdownLimit::InAsRange)
        };
        let columns =
            self.spark.parts.iter().filter(is_usable).filter_map(|part| <[_; 1]>::try_from(part.expr.columns()).ok());
        let can_skip = |column: &ColumnId| {
            schema[*column].ty.has_logged_bounds()
                && (schema[*column].indexed || storage_limit(*column, scan, self.table).is_none())
        };
        let Some(column) = columns.map(|[column]| column).filter(can_skip).find(|column| self.overlap_defeats(*column))
        else {
            return Ok(None);
        };
        let layout = Layout::ordered_by(PartitionKey::all_of(&schema), vec![column], &schema);
        let count = self.only_files_groups(column).map_or(scan.files.len(), |groups| groups.len()) as u64;
        let bytes = self.table.files.total_bytes();
        // A real rewrite should not make small files again. On a small table, the Layout view calls it an experiment.
        let is_large = bytes >= FEWEST_USUAL_FILES * self.platform.target_file_bytes(self.table, bytes);
        let file_bytes = (bytes / count.max(1)).max(if is_large { 2 * SMALL_FILE_BYTES } else { 0 });
        let hint = Hint::Overlap { column: schema[column].name(), layout: layout.sql(&schema), file_bytes };
        if let Some(gain) = self.without_rows() {
            return Ok(Some((hint, gain)));
        }
        let rows_now = scan.totals(self.table).rows_read;
        let writing =
            WriteOptions::new(FileLimit::Bytes(file_bytes), self.predicate.session.zone.clone(), self.platform);
        let mut simulator = Simulator {
            cache: self.cache,
            table: self.table,
            writing,
            columns: scan.plan.columns.clone(),
            job: self.job,
        };
        let Some(simulated) = unless_unreadable(simulator.simulated(&layout).await)? else { return Ok(None) };
        let plan = SparkPlan::new(self.predicate, &simulated.simulation.schema).plan;
        let reads = simulated
            .reads(&plan, simulator.column_share(self.predicate).await?, || simulator.unseen_matches(&scan.plan));
        // A rewrite may compress better without skipping anything, which is not what this hint says.
        let skips_more = reads.rows.zip(rows_now).is_none_or(|(after, now)| after.saving_on(now).value >= LEAST_GAIN);
        Ok(skips_more.then_some((hint, Gain::Measured(HintReads { files_opened: reads.files, bytes: reads.bytes }))))
    }
}
