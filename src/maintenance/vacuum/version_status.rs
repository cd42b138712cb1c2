//! Which versions can still be read.

use serde::{Deserialize, Serialize};

use super::dry_run::DryRun;
use super::history::History;
use super::inventory::FileStatus;
use super::options::{Clock, DeltaRelease};

/// Whether a version can be read. Ordered by severity, so that `max` picks the status to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VersionStatus {
    Readable,
    /// Its commit is past the log's retention, so the next checkpoint takes it out of the log.
    LogExpired,
    /// Its files stay, but from Delta 4.1 Spark refuses to travel so far back.
    Blocked,
    /// This run's own commits write the checkpoint that takes the version out of the log.
    LogCleanedUp,
    LogGone,
    /// One of the version's files is already gone.
    Broken,
    /// This run deletes one of the version's files.
    Breaks,
}

impl VersionStatus {
    pub fn has_its_files(self) -> bool {
        self <= VersionStatus::LogCleanedUp
    }
}

impl History {
    /// The status of each version, once the items for which `deletes` is true are gone.
    fn statuses_without(&self, clock: Clock, deletes: impl Fn(usize) -> bool) -> Vec<VersionStatus> {
        let (versions, inventory) = (&self.log_history.versions, &self.inventory);
        // At each version: the change in how many needed files are already gone, and in how many the run deletes.
        let mut changes = vec![[0_i64; 2]; versions.len() + 1];
        for (file, indexes) in &self.log_history.needs {
            let kind = match inventory.file_status[*file] {
                FileStatus::Missing if inventory.trusts_listing(clock) => 0,
                FileStatus::Item(item) if !inventory.exists(&inventory.items[item], clock) => 0,
                FileStatus::Item(item) if deletes(item) => 1,
                _ => continue,
            };
            changes[indexes.start][kind] += 1;
            changes[indexes.end][kind] -= 1;
        }
        let (mut gone, mut going) = (0, 0);
        let statuses = versions.iter().zip(changes).map(|(version, change)| {
            (gone, going) = (gone + change[0], going + change[1]);
            match version.live {
                None => VersionStatus::LogGone,
                Some(_) if gone > 0 => VersionStatus::Broken,
                Some(_) if going > 0 => VersionStatus::Breaks,
                Some(_) => VersionStatus::Readable,
            }
        });
        statuses.collect()
    }

    /// The status of each version if no VACUUM runs.
    pub fn statuses(&self) -> Vec<VersionStatus> {
        self.statuses_without(self.fitting_clock(), |_| false)
    }

    /// The oldest version from which every version can be rebuilt and has all its files.
    pub fn oldest_readable(&self, statuses: &[VersionStatus]) -> Option<u64> {
        let versions = self.log_history.versions.iter().zip(statuses).rev();
        let expected = (0..=self.log_history.versions.last()?.number).rev();
        let unbroken = versions
            .zip(expected)
            .take_while(|((version, status), number)| version.number == *number && status.has_its_files());
        unbroken.last().map(|(_, number)| number)
    }

    /// Each version's number, with its status.
    pub fn numbered(&self, statuses: &[VersionStatus]) -> Vec<(u64, VersionStatus)> {
        self.log_history.versions.iter().map(|version| version.number).zip(statuses.iter().copied()).collect()
    }
}

impl DryRun<'_> {
    pub(super) fn may_block_time_travel(&self) -> bool {
        self.options.release != Some(DeltaRelease::UpTo40)
    }

    /// The status of each version after the run.
    pub fn statuses(&self) -> Vec<VersionStatus> {
        let mut statuses = self.history.statuses_without(self.clock, |item| self.deletes(item));
        let (limit, earlier) = (self.window.now.saturating_sub(self.window.table), statuses.len().saturating_sub(1));
        for (status, time) in statuses.iter_mut().zip(&self.times).take(earlier) {
            if self.may_block_time_travel()
                && *status == VersionStatus::Readable
                && time.is_some_and(|time| time < limit)
            {
                *status = VersionStatus::Blocked;
            }
        }
        if let Some(cleanup) = self.log_cleanup() {
            let expired = if cleanup.by_this_run { VersionStatus::LogCleanedUp } else { VersionStatus::LogExpired };
            let versions =
                self.history.log_history.versions.iter().take_while(|version| version.number <= cleanup.last);
            statuses.iter_mut().zip(versions).for_each(|(status, _)| *status = expired.max(*status));
        }
        statuses
    }
}
