//! Reads every commit and checkpoint of a log into its history.

use std::collections::BTreeSet;

use super::actions::{self, HistoryLine};
use super::builder::HistoryBuilder;
use super::{LogHistory, VersionIndex};
use crate::formats::delta::configuration::TableConfiguration;
use crate::formats::delta::listing::Log;
use crate::formats::delta::{reconcile, replay};
use crate::formats::table::Table;
use crate::model::{Error, FileTotals, Job, Notice, Task, VacuumError};
use crate::storage::Source;

impl LogHistory {
    pub(crate) async fn read(
        latest: &Table,
        log: &Log,
        configuration: &TableConfiguration,
        job: &dyn Job,
    ) -> Result<LogHistory, Error> {
        let mut log_history = walk(latest.source(), log, configuration.checkpoint, job).await?;
        let live = FileTotals { files: latest.files.len() as u64, bytes: latest.files.total_bytes() };
        let differs = log_history.versions.last().is_none_or(|version| version.live != Some(live));
        let newer_checksum = log.checksums.keys().next_back().copied().filter(|version| *version > log.newest());
        let notice = latest.notices.iter().find(|notice| casts_doubt(notice)).cloned();
        log_history.vacuum_error = (log.is_synthetic.then_some(VacuumError::ExportedByName))
            .or(latest.source().unlisted().map(|_| VacuumError::Unlisted))
            .or(notice.map(VacuumError::InDoubt))
            .or(configuration.protocol.check_for_vacuum().err())
            .or(newer_checksum.or(differs.then(|| log.newest())).map(VacuumError::LogDisagrees))
            .or(log_history.vacuum_error);
        let schema = &latest.schema;
        Ok(LogHistory {
            root: (log.root != log.folder).then(|| log.root.clone()),
            log_folder: log.folder.clone(),
            configuration: configuration.clone(),
            partition_columns: schema.partition_columns.iter().map(|column| schema[*column].path.join(".")).collect(),
            lite_marker: lite_marker(latest.source(), log).await,
            is_lite_marker_unknown: latest.export.as_ref().is_some_and(|export| !export.knows_vacuum_info),
            ..log_history
        })
    }

    pub fn index_of(&self, version: u64) -> Option<VersionIndex> {
        self.versions.binary_search_by_key(&version, |known| known.number).ok()
    }

    /// Whether the log has every commit from version 0 on.
    pub fn is_whole(&self) -> bool {
        self.versions.iter().zip(0..).all(|(version, number)| version.number == number && version.has_commit)
    }
}

pub fn casts_doubt(notice: &Notice) -> bool {
    !matches!(notice, Notice::FilesElsewhere(_) | Notice::FilesMissing { .. })
}

/// `base` is the checkpoint that the latest version starts from. Spark does not see tombstones that `base` dropped.
pub async fn walk(source: &Source, log: &Log, base: Option<u64>, job: &dyn Job) -> Result<LogHistory, Error> {
    let numbers: BTreeSet<u64> = log.known_versions().collect();
    let checkpoints: BTreeSet<u64> = log.checkpoints.iter().map(|checkpoint| checkpoint.version).collect();
    let (mut walk, mut fetched) = (HistoryBuilder::default(), log.texts.read(source, log.commits.values().copied()));
    for (done, &number) in numbers.iter().enumerate() {
        job.pause(Task::Log.at(done, numbers.len())).await?;
        walk.begin(number, checkpoints.contains(&number));
        if let Some(&file) = log.commits.get(&number) {
            // An old commit that is empty or damaged is a gap, which the next checkpoint closes.
            let lines = replay::parse::<HistoryLine>(source, file, fetched.next().await).ok();
            if let Some(lines) = lines.filter(|lines| !lines.is_empty()) {
                walk.commit(lines, source.modified(file));
            }
        }
        if !walk.is_current() || base == Some(number) {
            for checkpoint in log.checkpoints.iter().rev().filter(|checkpoint| checkpoint.version == number) {
                walk.clear();
                match actions::of_checkpoint(source, log, checkpoint, job, |line| walk.restore(line)).await {
                    Ok(()) => walk.mark_current(),
                    Err(Error::Cancelled) => return Err(Error::Cancelled),
                    Err(_) => continue,
                }
                break;
            }
        }
        if !walk.is_current() {
            let mut compactions = log.compactions.iter();
            if let Some((_, &file)) = compactions.find(|((first, last), _)| *last == number && walk.reaches(*first))
                && let Ok(lines) = replay::read::<HistoryLine>(source, file).await
                && reconcile::is_reconciled(&lines)
            {
                walk.apply(lines);
            }
        }
    }
    log.texts.forget();
    Ok(walk.finish())
}

pub async fn lite_marker(source: &Source, log: &Log) -> Option<u64> {
    let bytes = source.read_one(source.whole(log.vacuum_info?)).await.ok()?;
    serde_json::from_slice::<serde_json::Value>(&bytes).ok()?["latestCommitVersionOutsideOfRetentionWindow"].as_u64()
}
