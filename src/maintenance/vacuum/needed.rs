//! How long the table's retention protects a version that something still reads.

use serde::{Deserialize, Serialize};

use super::dry_run::DryRun;
use super::inventory::InventoryFile;
use super::options::{Clock, VacuumMode};
use super::retention::hours;
use super::version_status::VersionStatus;
use crate::formats::FileRole;

/// A version that a reader still needs, along with all later versions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeededVersion {
    pub version: u64,
    /// The last time at which it is read, if the user has given one.
    pub until: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionProtection {
    pub need: NeededVersion,
    /// This run keeps it.
    pub kept: bool,
    /// From this time a VACUUM with the table's retention, or a log cleanup, may break it. `None` if it is already
    /// lost.
    pub protected_until: Option<i64>,
    /// The table retention that would protect it for long enough, if the current one does not. It is in hours, rounded
    /// up to whole days.
    pub remedy_hours: Option<u64>,
}

impl DryRun<'_> {
    /// A stream goes on to read the later versions and their change data, so those count too.
    pub(super) fn needed(&self, need: NeededVersion, statuses: &[VersionStatus]) -> VersionProtection {
        let (history, log_history, now) = (self.history, &self.history.log_history, self.window.now);
        let index = log_history
            .index_of(need.version)
            .filter(|index| !matches!(statuses[*index], VersionStatus::Broken | VersionStatus::LogGone));
        let Some(index) = index else {
            return VersionProtection { need, kept: false, protected_until: None, remedy_hours: None };
        };
        let logged = |item: &InventoryFile| item.logged.first().map(|id| &log_history.files[*id]);
        let is_later_change = |item: &InventoryFile| {
            logged(item).is_some_and(|file| file.role == FileRole::ChangeData && file.first > index)
        };
        let wanted = || self.dead().filter(|(_, item)| item.needed_until > index || is_later_change(item));
        // A file stays while its tombstone or, failing that, the file itself is within the retention.
        let kept_since = |item: &InventoryFile| {
            let written =
                history.written(item, if self.options.mode == VacuumMode::Lite { Clock::Log } else { self.clock });
            item.tombstone.unwrap_or(i64::MIN).max(written)
        };
        let travels_to = self.times[index].filter(|_| self.may_block_time_travel());
        // The version's live files could be removed at any moment, so `now` is the upper limit.
        let files_since = wanted().map(|(_, item)| kept_since(item)).chain(travels_to).fold(now, i64::min);
        let log_since = self.times[self.first_commit_needed(index)].filter(|_| self.cleans_log());
        let periods = [(Some(files_since), self.window.table), (log_since, self.log_retention())];
        let periods = periods.into_iter().filter_map(|(since, length)| Some((since?, since?.saturating_add(length))));
        let kept = matches!(statuses[index], VersionStatus::Readable | VersionStatus::LogExpired)
            && !wanted().any(|(item, _)| self.deletes(item));
        let remedy = need.until.map(|until| until.max(now)).and_then(|until| {
            let too_short = periods.clone().filter(|(_, end)| *end <= until).map(|(since, _)| since);
            let oldest = too_short.chain((!kept).then_some(files_since)).min()?.min(files_since);
            Some(hours(until.saturating_sub(oldest).saturating_add(1)).next_multiple_of(24))
        });
        VersionProtection { need, kept, protected_until: periods.map(|(_, end)| end).min(), remedy_hours: remedy }
    }
}
