//! A Delta table's log together with its folder: all that a dry run needs.

use std::cell::OnceCell;

use super::inventory::{Inventory, InventoryFile};
use super::options::Clock;
use super::past_vacuums::{self, PastVacuum};
use super::path_rules::is_in_metadata;
use crate::formats::{CommitInfo, LogHistory, Table};
use crate::model::{Error, Job};

pub struct History {
    pub(super) log_history: LogHistory,
    pub(super) vacuums: Vec<PastVacuum>,
    pub(super) inventory: Inventory,
    /// The result of [`History::stored_bytes`], cached because no option changes it.
    pub(super) stored: Vec<u64>,
    /// An export's listing leaves out empty files.
    pub(super) lacks_empty_files: bool,
    /// By clock.
    ages: [OnceCell<Vec<FileAge>>; 2],
}

/// What decides when one inventory item goes. It is kept apart and small, since one answer takes several dry runs.
pub(super) struct FileAge {
    pub tombstone: Option<i64>,
    pub written: i64,
    pub bytes: u64,
    pub hidden: bool,
    pub is_in_metadata: bool,
    pub exists: bool,
}

impl History {
    pub async fn read(table: &Table, job: &dyn Job) -> Result<History, Error> {
        let log_history = table.delta_history(job).await?;
        let vacuums = past_vacuums::find(&log_history);
        let inventory = Inventory::take(&log_history, &vacuums, table.source(), job).await?;
        let (stored, ages, lacks_empty_files) = (Vec::new(), Default::default(), table.export.is_some());
        let history = History { log_history, vacuums, inventory, stored, lacks_empty_files, ages };
        Ok(History { stored: history.stored_bytes(), ..history })
    }

    pub fn commits(&self) -> impl Iterator<Item = &CommitInfo> {
        self.log_history.versions.iter().map(|version| &version.info)
    }

    /// When the last VACUUM that the log records was run. On S3 it records none.
    pub fn last_vacuum(&self) -> Option<i64> {
        self.vacuums.iter().rev().find_map(|vacuum| Some(vacuum.window?.now))
    }

    /// Whether the files have lost the times that the log records for them, as in a download.
    pub fn times_reset(&self) -> bool {
        self.inventory.times_reset
    }

    /// The version that `TIMESTAMP AS OF` gives. Spark refuses a time before the first commit or after the last.
    pub fn version_at(&self, time: i64) -> Option<u64> {
        let times = self.times(self.fitting_clock());
        let index = times.iter().rposition(|commit| commit.is_some_and(|commit| commit <= time))?;
        (index + 1 < times.len() || times[index] == Some(time)).then(|| self.log_history.versions[index].number)
    }

    /// The default clock: file times if the folder is complete and has its original times, or else the log's times.
    pub(super) fn fitting_clock(&self) -> Clock {
        if self.inventory.is_whole() && !self.inventory.times_reset { Clock::Files } else { Clock::Log }
    }

    /// When the file was written. A file of unknown age counts as old, so that it is never wrongly reported as kept.
    pub(super) fn written(&self, item: &InventoryFile, clock: Clock) -> i64 {
        let logged = || self.log_history.files[*item.logged.first()?].written;
        if clock == Clock::Files { item.modified } else { logged() }.unwrap_or(0)
    }

    pub(super) fn ages(&self, clock: Clock) -> &[FileAge] {
        let age = |item: &InventoryFile| FileAge {
            tombstone: item.tombstone,
            written: self.written(item, clock),
            bytes: item.bytes.unwrap_or(0),
            hidden: item.hidden,
            is_in_metadata: is_in_metadata(&item.path),
            exists: self.inventory.exists(item, clock),
        };
        self.ages[clock as usize].get_or_init(|| self.inventory.items.iter().map(age).collect())
    }

    /// Each version's time. As in Spark, a time that does not increase is moved to 1 ms after the previous one.
    pub(super) fn times(&self, clock: Clock) -> Vec<Option<i64>> {
        let mut last = i64::MIN;
        let times = self.log_history.versions.iter().map(|version| {
            let by_file = clock == Clock::Files && !version.info.time_in_commit;
            let time = version.modified.filter(|_| by_file).or(version.info.time).or(version.modified)?;
            last = time.max(last.saturating_add(1));
            Some(last)
        });
        times.collect()
    }
}
