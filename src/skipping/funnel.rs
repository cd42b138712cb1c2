//! Runs a scan's skipping stages in order.

use std::collections::{BTreeMap, BTreeSet};

use super::indexes::Prober;
use super::{Depth, PruningMetrics, Scan, ScanOptions, ScanUnit, ScannedGroup, Verdict, evaluate};
use crate::formats::{FooterUse, Table};
use crate::model::{Bounds, ColumnId, Error, Job, StatsReading, Task};
use crate::pruning::{CONTAINERS_PER_BATCH, Equivalence, OnlyColumns, PruningPlan, Stage};
use crate::sql::Caveat;

const GROUPS_PER_BATCH: usize = 64;

/// The most files that an interactive scan opens, which is also the most row groups that it reads indexes for, and the
/// most bytes of those indexes.
fn interactive_limits(table: &Table) -> (usize, u64) {
    if table.source().is_remote() { (200, 8 << 20) } else { (2_000, 64 << 20) }
}

impl Scan {
    pub async fn run(
        table: &mut Table,
        plan: PruningPlan,
        options: &ScanOptions,
        job: &dyn Job,
    ) -> Result<Scan, Error> {
        let scan = Scan::run_stages(table, plan, options, job).await?;
        Ok(Scan { caveats: [&scan.plan.caveats[..], &scan.caveats, &scan.gaps(table, options)].concat(), ..scan })
    }

    async fn run_stages(
        table: &mut Table,
        plan: PruningPlan,
        options: &ScanOptions,
        job: &dyn Job,
    ) -> Result<Scan, Error> {
        table.load_columns(&plan.columns, &plan.session.zone, job).await?;
        let mut scan = Scan {
            plan,
            files: Vec::with_capacity(table.files.len()),
            manifests: Vec::new(),
            groups: BTreeMap::new(),
            consulted: BTreeSet::new(),
            deferred: None,
            metrics: PruningMetrics::default(),
            caveats: Vec::new(),
            proof: None,
        };
        scan.judge_manifests(table);
        let keys = scan.has_partition_stage(table).then(|| table.schema.partition_ids());
        let (by_partitions, equivalence) =
            (keys.as_deref(), Equivalence::new(&scan.plan, [Stage::Partitions, Stage::FileStatistics]));
        while scan.files.len() < table.files.len() {
            job.pause(Task::Statistics.at(scan.files.len(), table.files.len())).await?;
            scan.judge_more_files(table, &equivalence, by_partitions);
        }
        if options.depth == Depth::Files || !table.may_have_footers() {
            return Ok(scan);
        }
        if scan.plan.reading == StatsReading::Proven {
            scan.cross_check(table, by_partitions, options, job).await?;
        }
        let survivors: Vec<usize> =
            (0..scan.files.len()).filter(|file| scan.files[*file].is_none() && table.has_footer(*file)).collect();
        if options.is_interactive && table.unopened(survivors.iter().copied()).len() > interactive_limits(table).0 {
            scan.deferred = Some(Stage::RowGroups);
            return Ok(scan);
        }
        table.load_footers(&survivors, FooterUse::Sizes(options.selected.as_deref()), job).await?;
        for (done, &file) in survivors.iter().enumerate() {
            let groups = scan.judge_groups(table, file, options);
            scan.groups.extend(groups.map(|groups| (file, groups)));
            job.pause(Task::Statistics.at(done, survivors.len())).await?;
        }
        if options.depth == Depth::Full && !scan.plan.columns.iter().all(|column| table.schema.is_partition(*column)) {
            scan.probe_groups(table, options, job).await?;
        }
        scan.close_empty_files();
        Ok(scan)
    }

    /// Re-evaluates each file whose footer contradicts the log. If there are too many footers for an interactive scan, it
    /// leaves out the files that the log skips.
    async fn cross_check(
        &mut self,
        table: &mut Table,
        by_partitions: Option<&[ColumnId]>,
        options: &ScanOptions,
        job: &dyn Job,
    ) -> Result<(), Error> {
        if !table.has_file_statistics() {
            return Ok(());
        }
        let uses_statistics = self.plan.columns.iter().any(|column| !table.schema.is_partition(*column));
        let left_by = |stage: Stage| {
            let is_left = |file: &usize| self.files[*file].is_none_or(|at| at > stage) && table.has_footer(*file);
            Vec::from_iter((0..self.files.len()).filter(is_left))
        };
        let stages = [Stage::Partitions, Stage::FileStatistics].into_iter().skip(usize::from(!uses_statistics));
        let is_affordable = |files: &Vec<usize>| {
            !options.is_interactive || table.unopened(files.iter().copied()).len() <= interactive_limits(table).0
        };
        let files = stages.map(left_by).find(is_affordable).unwrap_or_default();
        table.load_footers(&files, FooterUse::Sizes(options.selected.as_deref()), job).await?;
        for (done, &file) in files.iter().enumerate() {
            if table.cross_check(file, &self.plan.columns) {
                self.files[file] = self.judge_file(table, file, 1, by_partitions);
            }
            job.pause(Task::Statistics.at(done, files.len())).await?;
        }
        Ok(())
    }

    /// A copy of this scan that also skips `units`: files at the file statistics stage, row groups at the footer stage.
    pub fn also_skipping(&self, units: impl Iterator<Item = ScanUnit>) -> Scan {
        let mut scan = Scan { proof: None, ..self.clone() };
        for ScanUnit { file, group } in units {
            match group.and_then(|group| scan.groups.get_mut(&file)?.get_mut(group)) {
                Some(group) => group.verdict = Some(Stage::RowGroups),
                None => (scan.files[file], _) = (Some(Stage::FileStatistics), scan.groups.remove(&file)),
            }
        }
        scan.close_empty_files();
        scan
    }

    /// Marks a file as skipped when all its row groups are.
    fn close_empty_files(&mut self) {
        for (file, groups) in
            self.groups.iter().filter(|(_, groups)| groups.iter().all(|group| group.verdict.is_some()))
        {
            self.files[*file] = groups.iter().map(|group| group.verdict).max().unwrap_or(Some(Stage::RowGroups));
        }
    }

    /// Whether the partition stage can skip anything. If the optimizer drops the whole scan, that counts as this stage,
    /// even for an unpartitioned table.
    fn has_partition_stage(&self, table: &Table) -> bool {
        let (plan, keys) = (&self.plan, table.schema.partition_ids());
        let names_a_key =
            plan.filters_at(Stage::Partitions).conditions().flat_map(|it| it.columns()).any(|it| keys.contains(it));
        let is_never_true = plan.skips(Stage::Partitions, &Bounds::default());
        names_a_key || (is_never_true && !(plan.reading == StatsReading::Proven && keys.is_empty()))
    }

    fn judge_manifests(&mut self, table: &Table) {
        let Some(manifests) = table.manifests() else { return };
        let judge = |manifest| {
            let statistics = self.plan.statistics(&manifests.summaries, manifest);
            let is_tested = !table.schema.partition_fields.is_empty();
            is_tested.then(|| evaluate(&self.plan, Stage::Manifests, (&statistics, 1), &mut self.metrics))?
        };
        self.manifests = (0..manifests.summaries.len()).map(judge).collect();
    }

    #[inline(never)]
    fn judge_more_files(&mut self, table: &Table, equivalence: &Equivalence, by_partitions: Option<&[ColumnId]>) {
        let (range, manifests) =
            (self.files.len()..table.files.len().min(self.files.len() + CONTAINERS_PER_BATCH), table.manifests());
        // All that `judge_file` looks at besides the bounds.
        let kind = |file: usize| {
            let is_left_out = manifests.is_some_and(|manifests| self.manifests[manifests.of_file(file)].is_some());
            let is_empty = table.files.rows[file] == Some(0);
            u32::from(is_left_out) + 2 * u32::from(is_empty) + 4 * u32::from(is_empty && table.has_deletions(file))
        };
        let classes = equivalence.classes(&table.files, range.clone(), range.map(kind).collect());
        let verdicts = classes.judged(|file, count| self.judge_file(table, file, count, by_partitions));
        self.files.extend(classes.class_of.iter().map(|class| verdicts[*class as usize]));
    }

    /// `file` stands for `count` files. Plain Parquet keeps no statistics of whole files: a reader must open the footer.
    fn judge_file(&mut self, table: &Table, file: usize, count: u64, by_partitions: Option<&[ColumnId]>) -> Verdict {
        let plan = &self.plan;
        let (statistics, is_best) = (plan.statistics(&table.files, file), plan.reading == StatsReading::Proven);
        let manifest = table.manifests().and_then(|manifests| self.manifests[manifests.of_file(file)]);
        // The best case does not take a manifest's word for a file whose own partition says otherwise.
        if manifest.is_some() && (!is_best || plan.skips(Stage::Partitions, &statistics)) {
            return manifest;
        }
        if let Some(partition_columns) = by_partitions
            && let Some(stage) = evaluate(
                plan,
                Stage::Partitions,
                (&OnlyColumns(partition_columns, statistics), count),
                &mut self.metrics,
            )
        {
            return Some(stage);
        }
        if !table.has_file_statistics() {
            return None;
        }
        // Iceberg plans no file that its manifest says is empty, but does plan one whose rows are all deleted.
        let is_empty = table.files.rows[file] == Some(0)
            && if table.has_deletions(file) { is_best } else { !is_best && table.manifests().is_some() };
        evaluate(plan, Stage::FileStatistics, (&statistics, count), &mut self.metrics)
            .or(is_empty.then_some(Stage::FileStatistics))
    }

    /// Evaluates a file's row groups. `None` if its footer is unavailable, in which case the file counts as read.
    fn judge_groups(&mut self, table: &Table, file: usize, options: &ScanOptions) -> Option<Vec<ScannedGroup>> {
        let (footer, containers) = (table.footer(file).ok()?, table.row_groups(file, &self.plan.columns).ok()?);
        let sizes = match &options.selected {
            Some(selected) => {
                &footer.group_bytes(&footer.leaves_of(selected.iter().map(|column| &table.schema[*column])))?
            }
            None => &containers.bytes,
        };
        let judged = |group: usize| {
            let (rows, bytes) = (containers.rows[group].unwrap_or(0), sizes[group]);
            let verdict = evaluate(
                &self.plan,
                Stage::RowGroups,
                (&self.plan.statistics(&containers, group), 1),
                &mut self.metrics,
            );
            let verdict = verdict.or((rows == 0).then_some(Stage::RowGroups));
            ScannedGroup { verdict, only_rows: None, rows, bytes, bytes_in_pages: bytes }
        };
        Some((0..containers.len()).map(judged).collect())
    }

    async fn probe_groups(&mut self, table: &Table, options: &ScanOptions, job: &dyn Job) -> Result<(), Error> {
        let is_read = |(group, scanned): (usize, &ScannedGroup)| scanned.verdict.is_none().then_some(group);
        let survivors: Vec<(usize, usize)> = self
            .groups
            .iter()
            .filter(|(file, _)| table.is_available(**file))
            .flat_map(|(file, groups)| groups.iter().enumerate().filter_map(is_read).map(|group| (*file, group)))
            .collect();
        let (mut prober, mut outcomes) = (Prober::new(table, &self.plan, self.metrics.clone()), Vec::new());
        let (most_groups, most_bytes) = interactive_limits(table);
        for batch in survivors.chunks(GROUPS_PER_BATCH) {
            if options.is_interactive && (survivors.len() > most_groups || prober.bytes_read > most_bytes) {
                self.deferred = Some(Stage::Dictionaries);
                return Ok(());
            }
            let probes = prober.probe(batch).await;
            let bytes = prober.bytes_in_skipped_pages(&probes, options.selected.as_deref(), job).await?;
            outcomes.extend(
                probes
                    .into_iter()
                    .zip(bytes)
                    .map(|(probe, bytes)| (probe.file, probe.group, probe.verdict, probe.only_rows, bytes)),
            );
            job.pause(Task::Indexes.at(outcomes.len(), survivors.len())).await?;
        }
        self.metrics = prober.metrics;
        self.consulted = prober.consulted;
        self.caveats.extend(prober.saw_negative_zero.then_some(Caveat::NegativeZero));
        for (file, group, verdict, only_rows, skipped_bytes) in outcomes {
            if let Some(group) = self.groups.get_mut(&file).and_then(|groups| groups.get_mut(group)) {
                *group = ScannedGroup {
                    verdict,
                    only_rows,
                    bytes_in_pages: group.bytes.saturating_sub(skipped_bytes),
                    ..*group
                };
            }
        }
        Ok(())
    }
}
