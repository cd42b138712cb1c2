//! Runs the stages in order.

use std::collections::{BTreeMap, BTreeSet};

use super::probe::Prober;
use super::{Depth, Group, Options, Scan, Stage, Verdict};
use crate::import::Table;
use crate::model::{Job, Problem, Task};
use crate::prune::{Only, Plan};

const FILES_PER_PAUSE: usize = 16_384;
const GROUPS_PER_BATCH: usize = 64;
/// The most that a frugal scan opens, or reads outside footers.
const FRUGAL_FILES: usize = 2_000;
const FRUGAL_GROUPS: usize = 2_000;
const FRUGAL_BYTES: u64 = 64 << 20;

impl Scan {
    pub async fn run(table: &mut Table, plan: Plan, options: &Options, job: &dyn Job) -> Result<Scan, Problem> {
        table.load_columns(&plan.columns, &plan.session.zone, job).await?;
        let mut scan =
            Scan { plan, files: Vec::new(), groups: BTreeMap::new(), consulted: BTreeSet::new(), deferred: None };
        for file in 0..table.files.len() {
            if file % FILES_PER_PAUSE == 0 {
                job.pause(Task::Statistics.at(file, table.files.len())).await?;
            }
            scan.files.push(scan.judge_file(table, file));
        }
        if options.depth == Depth::Files {
            return Ok(scan);
        }
        let survivors: Vec<usize> = (0..scan.files.len()).filter(|file| scan.files[*file].is_none()).collect();
        if options.frugal && table.unopened(survivors.iter().copied()).len() > FRUGAL_FILES {
            scan.deferred = Some(Stage::RowGroups);
            return Ok(scan);
        }
        table.load_footers(survivors.iter().copied(), job).await?;
        for (done, &file) in survivors.iter().enumerate() {
            scan.groups.extend(scan.judge_groups(table, file, options).map(|groups| (file, groups)));
            job.pause(Task::Statistics.at(done, survivors.len())).await?;
        }
        if options.depth == Depth::Full && !scan.plan.columns.iter().all(|column| table.schema.is_partition(*column)) {
            scan.probe_groups(table, options, job).await?;
        }
        for (file, groups) in
            scan.groups.iter().filter(|(_, groups)| groups.iter().all(|group| group.verdict.is_some()))
        {
            scan.files[*file] = groups.iter().map(|group| group.verdict).max().unwrap_or(Some(Stage::RowGroups));
        }
        Ok(scan)
    }

    /// Plain Parquet keeps no statistics of whole files: a reader must open the footer.
    fn judge_file(&self, table: &Table, file: usize) -> Verdict {
        let (evidence, partition_columns) = ((&table.files, file), &table.schema.partition_columns);
        if !partition_columns.is_empty() && !self.plan.may_match(&Only(partition_columns, evidence)) {
            return Some(Stage::Partitions);
        }
        let excluded =
            table.delta().is_some() && (table.files.rows[file] == Some(0) || !self.plan.may_match(&evidence));
        excluded.then_some(Stage::FileStatistics)
    }

    /// `None` where the footer cannot be had, which leaves the file read.
    fn judge_groups(&self, table: &Table, file: usize, options: &Options) -> Option<Vec<Group>> {
        let (footer, zones) = (table.footer(file).ok()?, table.row_groups(file, &self.plan.columns).ok()?);
        let leaves = options
            .selected
            .as_ref()
            .map(|selected| footer.leaves_of(selected.iter().map(|column| &table.schema[*column])));
        let judge = |group: usize| {
            let rows = zones.rows[group].unwrap_or(0);
            let bytes = leaves
                .as_ref()
                .map_or(zones.bytes[group], |leaves| leaves.iter().map(|leaf| footer.chunk_bytes(group, *leaf)).sum());
            let verdict = (rows == 0 || !self.plan.may_match(&(&zones, group))).then_some(Stage::RowGroups);
            Group { verdict, only_rows: None, rows, bytes, bytes_in_pages: bytes }
        };
        Some((0..zones.len()).map(judge).collect())
    }

    async fn probe_groups(&mut self, table: &Table, options: &Options, job: &dyn Job) -> Result<(), Problem> {
        let is_read = |(group, scanned): (usize, &Group)| scanned.verdict.is_none().then_some(group);
        let survivors: Vec<(usize, usize)> = self
            .groups
            .iter()
            .flat_map(|(file, groups)| groups.iter().enumerate().filter_map(is_read).map(|group| (*file, group)))
            .collect();
        let (mut prober, mut outcomes) = (Prober::new(table, &self.plan), Vec::new());
        for batch in survivors.chunks(GROUPS_PER_BATCH) {
            if options.frugal && (survivors.len() > FRUGAL_GROUPS || prober.bytes_read > FRUGAL_BYTES) {
                self.deferred = Some(Stage::Dictionaries);
                return Ok(());
            }
            let probes = prober.probe(batch).await;
            let bytes = prober.bytes_in_skipped_pages(&probes, options.selected.as_deref()).await;
            outcomes.extend(
                probes
                    .into_iter()
                    .zip(bytes)
                    .map(|(probe, bytes)| (probe.file, probe.group, probe.verdict, probe.only_rows, bytes)),
            );
            job.pause(Task::Indexes.at(outcomes.len(), survivors.len())).await?;
        }
        self.consulted = prober.consulted;
        for (file, group, verdict, only_rows, skipped_bytes) in outcomes {
            if let Some(group) = self.groups.get_mut(&file).and_then(|groups| groups.get_mut(group)) {
                *group =
                    Group { verdict, only_rows, bytes_in_pages: group.bytes.saturating_sub(skipped_bytes), ..*group };
            }
        }
        Ok(())
    }
}
