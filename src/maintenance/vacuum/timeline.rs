//! `DESCRIBE HISTORY`, as bars and as rows.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::history::History;
use super::inventory::FileStatus;
use super::version_status::VersionStatus;
use crate::formats::{FileRole, VersionIndex};
use crate::model::{Cause, Certainty, Figure, FileTotals};

/// One version or, in a long history, several. Its figures are those of the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionBar {
    pub first: u64,
    pub last: u64,
    pub time: Option<i64>,
    pub operation: Option<String>,
    pub live_bytes: u64,
    /// Estimated, since the log never says when a file was deleted.
    pub dead_bytes: Figure,
    /// The most severe status among these versions.
    pub status: VersionStatus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitRow {
    pub version: u64,
    /// The `VACUUM END` that belongs to this `VACUUM START`.
    pub end: Option<u64>,
    pub time: Option<i64>,
    pub operation: Option<String>,
    /// Parameters, metrics and the engine.
    pub details: Vec<(String, String)>,
    /// Counted from the commit's actions, since each engine names its metrics differently.
    pub added: FileTotals,
    pub removed: FileTotals,
    /// The files that only got another deletion vector or other statistics.
    pub updated: u64,
    pub status: VersionStatus,
}

impl History {
    /// At each version, the bytes of data files and change data that storage held.
    pub(super) fn stored_bytes(&self) -> Vec<u64> {
        let (log_history, inventory) = (&self.log_history, &self.inventory);
        let mut changes = vec![0_i128; log_history.versions.len()];
        let files = log_history
            .files
            .values()
            .zip(&inventory.file_status)
            .filter(|(file, _)| file.role != FileRole::DeletionVector);
        for (file, file_status) in files {
            let gone_at = match file_status {
                FileStatus::Item(item) => Some(&inventory.items[*item])
                    .filter(|item| !inventory.exists(item, self.fitting_clock()))
                    .map(|item| item.taken_at.unwrap_or(changes.len() - 1)),
                FileStatus::Elsewhere if !file.live => Some(file.removed_in.unwrap_or(file.first)),
                _ => None,
            };
            let bytes = i128::from(file.bytes.unwrap_or(0));
            changes[file.first] += bytes;
            gone_at.inspect(|index| changes[*index] -= bytes);
        }
        let mut stored = 0;
        let totals = changes.into_iter().map(|change| {
            stored += change;
            stored.try_into().unwrap_or(0)
        });
        totals.collect()
    }

    /// The timeline's bars, oldest first. Versions from before the log's start share one bar.
    pub fn bars(&self, statuses: &[VersionStatus], most: usize) -> Vec<VersionBar> {
        let (versions, times, stored) = (&self.log_history.versions, self.times(self.fitting_clock()), &self.stored);
        let forgotten = versions.first().and_then(|first| first.number.checked_sub(1)).map(|last| VersionBar {
            first: 0,
            last,
            time: None,
            operation: None,
            live_bytes: 0,
            dead_bytes: Figure::default(),
            status: VersionStatus::LogGone,
        });
        let width = versions.len().div_ceil(most).max(1);
        let bar = |first: VersionIndex| {
            let last = (first + width).min(versions.len()) - 1;
            let live = versions[last].live.map(|live| live.bytes);
            VersionBar {
                first: versions[first].number,
                last: versions[last].number,
                time: times[last],
                operation: versions[last].info.operation.clone().filter(|_| first == last),
                live_bytes: live.unwrap_or(0),
                dead_bytes: Certainty::Estimate(Cause::LogOnly)
                    .of(live.map_or(0, |live| stored[last].saturating_sub(live))),
                status: statuses[first..=last].iter().copied().max().unwrap_or(VersionStatus::LogGone),
            }
        };
        forgotten.into_iter().chain((0..versions.len()).step_by(width).map(bar)).collect()
    }

    pub fn row_count(&self) -> usize {
        self.log_history.versions.len() - self.vacuums.iter().filter(|vacuum| vacuum.end.is_some()).count()
    }

    fn row(
        &self,
        index: VersionIndex,
        end: Option<VersionIndex>,
        time: Option<i64>,
        statuses: &[VersionStatus],
    ) -> CommitRow {
        let (version, end) = (&self.log_history.versions[index], end.map(|end| &self.log_history.versions[end]));
        let infos = [Some(version), end].into_iter().flatten().map(|version| &version.info);
        let details = infos.flat_map(|info| info.parameters.iter().chain(&info.metrics)).cloned();
        CommitRow {
            version: version.number,
            end: end.map(|end| end.number),
            time,
            operation: if end.is_some() { Some("VACUUM".into()) } else { version.info.operation.clone() },
            details: details.chain(version.info.engine.clone().map(|engine| ("engineInfo".into(), engine))).collect(),
            added: version.added,
            removed: version.removed,
            updated: version.updated,
            status: statuses[index],
        }
    }

    /// The commits, newest first, from index `start`. A VACUUM's two commits make one row.
    pub fn rows(&self, statuses: &[VersionStatus], start: usize) -> impl Iterator<Item = CommitRow> {
        let times = self.times(self.fitting_clock());
        let ends: HashMap<VersionIndex, VersionIndex> =
            self.vacuums.iter().filter_map(|it| Some((it.start, it.end?))).collect();
        let mut is_end = vec![false; times.len()];
        ends.values().for_each(|end| is_end[*end] = true);
        let indexes = (0..times.len()).rev().filter(move |index| !is_end[*index]).skip(start);
        indexes.map(move |index| self.row(index, ends.get(&index).copied(), times[index], statuses))
    }

    pub fn row_of(&self, version: u64, statuses: &[VersionStatus]) -> Option<CommitRow> {
        let index = self.log_history.index_of(version)?;
        Some(self.row(index, None, self.times(self.fitting_clock())[index], statuses))
    }
}
