//! Measures one table for the list of a lakehouse. A review is small, and outlives the table in memory.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::findings::{FindingKind, MANY_COPIES, matters};
use super::fixes::Fix;
use crate::formats::{Table, above_partitions, is_absolute, last_name, name_by_folder};
use crate::layout::CompactionSizes;
use crate::maintenance::{
    CleanupOptions, CleanupRun, DeadStorage, Finding, FindingContext, History, TableSurvey, VacuumOptions,
};
use crate::model::{Cause, Certainty, Error, Figure, FileTotals, FormatKind, Job, TableName, unless_cancelled};
use crate::platform::Platform;
use crate::workload::rows_changed_and_copied;

/// Fewer than the Table view reads, since there may be thousands of tables.
const MOST_FOOTERS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableSize {
    pub format: FormatKind,
    /// That of all three figures.
    pub certainty: Certainty,
    pub files: u64,
    pub bytes: u64,
    pub rows: Option<u64>,
}

/// What a review's commands depend on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReviewOptions {
    /// `None` for the one that wrote the table.
    pub platform: Option<Platform>,
    /// The catalog, the schema or the path that the lakehouse's folder stands for, if the user gave one.
    pub location: TableName,
}

pub struct TableReview {
    pub size: TableSize,
    pub writer_platform: Option<Platform>,
    /// The platform and the location that it was made for, and the name in its commands.
    pub platform: Platform,
    pub location: TableName,
    pub name: TableName,
    pub matters: bool,
    pub small_files: u64,
    pub partitions: u64,
    /// Delete files are not read, so their rows are not counted.
    pub hidden_rows: Figure,
    /// The hidden rows' share of the live files.
    pub hidden_bytes: u64,
    pub columns_without_statistics: Figure,
    pub dead: Option<DeadStorage>,
    /// What VACUUM would delete of the files that may still be needed. `dead` leaves them out.
    pub risky_bytes: Figure,
    pub copied_per_change: Option<f64>,
    pub row_groups: Figure,
    /// The share of the files that are V-Ordered. `None` without footers.
    pub v_order: Option<Figure<f64>>,
    /// The worst comes first.
    pub findings: Vec<FindingKind>,
    pub fixes: Vec<Fix>,
    /// The name of each folder above the live files that it has elsewhere.
    pub other_folders: BTreeSet<String>,
}

impl TableReview {
    /// `folder` is the table's, below the lakehouse's.
    pub async fn of(
        table: &mut Table,
        folder: &str,
        options: &ReviewOptions,
        now: i64,
        job: &dyn Job,
    ) -> Result<TableReview, Error> {
        let (schema, files, bytes) = (table.schema.clone(), table.files.len() as u64, table.files.total_bytes());
        let writer_platform = table.versions().and_then(|it| Platform::of_engine(it.commit.engine.as_deref()?));
        let platform = options.platform.or(writer_platform).unwrap_or_default();
        let name = command_name(table, folder, &options.location);
        let sizes = CompactionSizes::of(&schema, platform, platform.target_file_bytes(table, bytes));
        let context = FindingContext { name: &name, platform, sizes };

        let history = match DeadStorage::is_known_of(table) {
            true => unless_cancelled(History::read(table, job).await)?.ok(),
            false => None,
        };
        let vacuum_options = VacuumOptions { platform: Some(platform), ..VacuumOptions::default() };
        let run = history.as_ref().and_then(|history| history.dry_run_of_commands(vacuum_options, now).ok());
        let vacuum = run.map(|run| run.vacuum_summary(&run.statuses(), None, &name));
        let dead = vacuum.as_ref().zip(history.as_ref()).map(|(summary, history)| {
            // Risky files may be live data, and so are no gain.
            let dead = DeadStorage::of(summary, history);
            DeadStorage {
                bytes: dead.bytes.less(summary.risky.bytes),
                freeable: dead.freeable.less(summary.risky.bytes),
                ..dead
            }
        });
        let snapshots = unless_cancelled(table.snapshot_history(job).await)?.ok();
        let expiry =
            snapshots.as_ref().and_then(|it| Some((CleanupRun::of(it, CleanupOptions::default(), now).ok()?, it)));
        let dead = dead.or_else(|| expiry.as_ref().map(|(run, _)| DeadStorage::of_expiry(run)));
        let of_expiry = || expiry.as_ref().map(|(run, it)| Fix::expiry(run, it.metadata().snapshots.len(), &name, now));
        let cleanup = vacuum.as_ref().map(Fix::vacuum).or_else(of_expiry);
        let [changed, copied] = rows_changed_and_copied(history.iter().flat_map(History::commits));
        let dead_files = vacuum.as_ref().map_or(0, |it| it.deleted.files.value + it.kept.files.value)
            + expiry.as_ref().map_or(0, |(run, _)| run.deleted.len() as u64 + run.kept.files);
        let stored_bytes = bytes.saturating_add(dead.map_or(0, |it| it.bytes.value));
        let matters = matters(FileTotals { files: files + dead_files, bytes: stored_bytes });

        let survey = TableSurvey::with_footers(table, MOST_FOOTERS, job).await?;
        let (all, rows) = (survey.findings(table, dead, &context), table.files.total_rows());
        let flagged = all.iter().filter_map(|finding| Some((finding, FindingKind::of(finding, table)?)));
        let flagged = Vec::from_iter(flagged.filter(|(_, kind)| matters || *kind == FindingKind::FilesMissing));
        let is_amplified = matters && copied > rows.unwrap_or(0).max(changed.saturating_mul(MANY_COPIES));
        let kinds =
            flagged.iter().map(|(_, kind)| *kind).chain(is_amplified.then_some(FindingKind::WriteAmplification));
        let fixes =
            flagged.iter().filter_map(|(finding, _)| Fix::of(finding, table, &survey, cleanup.as_ref(), &context));
        // Two findings may have the same fix.
        let fixes = BTreeMap::from_iter(fixes.map(|fix| (fix.kind, fix))).into_values();
        let lacking = all.iter().map(|it| if let Finding::NoStatistics { count, .. } = it { *count } else { 0 });
        let hidden_rows = survey.files.deleted_rows;
        let stored_rows = hidden_rows as f64 + rows.unwrap_or(0) as f64;
        let (row_groups, v_order) = row_groups_and_v_order(table);
        let elsewhere = (0..table.files.len()).map(|file| table.path(file)).filter(|path| is_absolute(path));
        let folders = BTreeSet::from_iter(elsewhere.flat_map(|path| above_partitions(path).split('/')));
        Ok(TableReview {
            size: TableSize { format: schema.format, certainty: schema.certainty_of_totals(), files, bytes, rows },
            writer_platform,
            platform,
            location: options.location.clone(),
            matters,
            small_files: table.files.bytes.iter().filter(|bytes| **bytes < sizes.small_below).count() as u64,
            partitions: survey.files.partitions,
            hidden_rows: Certainty::AtLeast(Cause::DeletedRows)
                .when(table.iceberg_facts().is_some_and(|it| it.delete_files > 0))
                .of(hidden_rows),
            hidden_bytes: (bytes as f64 * hidden_rows as f64 / stored_rows.max(1.0)) as u64,
            columns_without_statistics: survey.coverage.of_bounds.of(lacking.sum()),
            dead,
            risky_bytes: vacuum.as_ref().map(|summary| summary.risky.bytes).unwrap_or_default(),
            copied_per_change: (changed > 0).then(|| copied as f64 / changed as f64),
            row_groups,
            v_order,
            findings: BTreeSet::from_iter(kinds).into_iter().collect(),
            fixes: fixes.collect(),
            other_folders: folders.into_iter().map(String::from).collect(),
            name,
        })
    }

    /// Whether a review with these options would be another.
    pub fn is_outdated_by(&self, options: &ReviewOptions) -> bool {
        options.platform.is_some_and(|platform| platform != self.platform)
            || (options.location != self.location && !self.fixes.is_empty())
    }
}

/// The other table that most likely has live files in `folder`. Its paths are of the real store, so only names can tell.
pub fn clone_of<'a>(folder: &str, tables: impl Iterator<Item = (&'a str, &'a TableReview)>) -> Option<&'a str> {
    let users = tables.filter(|(other, review)| *other != folder && review.other_folders.contains(last_name(folder)));
    let names_shared =
        |review: &TableReview| folder.split('/').filter(|name| review.other_folders.contains(*name)).count();
    users.max_by_key(|(_, review)| names_shared(review)).map(|(other, _)| other)
}

fn command_name(table: &Table, folder: &str, location: &TableName) -> TableName {
    let name = location.of_table(folder, &name_by_folder(folder)).unwrap_or_else(|| table.schema.table_name.clone());
    // Spark would put a variable's value in its place.
    if name.sql().contains("${") { TableName::default() } else { name }
}

/// By the footers that have been read. Without any, each file has at least one row group.
fn row_groups_and_v_order(table: &Table) -> (Figure, Option<Figure<f64>>) {
    let (files, footers) = (table.files.len(), Vec::from_iter((0..table.files.len()).flat_map(|it| table.footer(it))));
    if footers.is_empty() {
        return (Certainty::AtLeast(Cause::LogOnly).when(files > 0).of(files as u64), None);
    }
    let (certainty, read) = (Certainty::Estimate(Cause::Sample).when(footers.len() < files), footers.len() as f64);
    let groups: usize = footers.iter().map(|footer| footer.groups().len()).sum();
    let v_ordered = footers.iter().filter(|footer| footer.is_v_ordered()).count();
    (certainty.of((groups as f64 * files as f64 / read).round() as u64), Some(certainty.of(v_ordered as f64 / read)))
}
