//! How long the table's retention protects a version that something still reads.

use serde::{Deserialize, Serialize};

use super::inventory::Item;
use super::retention::hours;
use super::{Clock, DryRun, Fate, Mode};
use crate::import::ledger::Role;

/// A version that something still reads, with all that came after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Need {
    pub version: u64,
    /// The last moment at which it is read, once the user has said.
    pub until: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Needed {
    pub need: Need,
    /// This run keeps it.
    pub kept: bool,
    /// From then on a VACUUM under the table's retention, or the log's cleanup, may take it. `None` if it is lost.
    pub protected_until: Option<i64>,
    /// The table retention, in whole days, that would protect it for as long as it is needed, if today's does not.
    pub remedy_hours: Option<u64>,
}

impl DryRun<'_> {
    /// A stream goes on to read the later versions and their change data, so those count too.
    pub(super) fn needed(&self, need: Need, fates: &[Fate]) -> Needed {
        let (history, ledger, now) = (self.history, &self.history.ledger, self.window.now);
        let place =
            ledger.place_of(need.version).filter(|place| !matches!(fates[*place], Fate::Broken | Fate::LogGone));
        let Some(place) = place else { return Needed { need, kept: false, protected_until: None, remedy_hours: None } };
        let logged = |item: &Item| item.logged.first().map(|id| &ledger.files[*id]);
        let is_later_change =
            |item: &Item| logged(item).is_some_and(|file| file.role == Role::ChangeData && file.first > place);
        let wanted = || self.dead().filter(|(_, item)| item.needed_until > place || is_later_change(item));
        // A file stays while its tombstone or, failing that, the file itself is within the retention.
        let kept_since = |item: &Item| {
            let written = history.written(item, if self.options.mode == Mode::Lite { Clock::Log } else { self.clock });
            item.tombstone.unwrap_or(i64::MIN).max(written)
        };
        let travels_to = self.times[place].filter(|_| self.may_block_time_travel());
        // Its files that are still live may be removed at any moment.
        let files_since = wanted().map(|(_, item)| kept_since(item)).chain(travels_to).fold(now, i64::min);
        let log_since = self.times[self.first_commit_needed(place)].filter(|_| self.cleans_log());
        let periods = [(Some(files_since), self.window.table), (log_since, self.log_retention())];
        let periods = periods.into_iter().filter_map(|(since, length)| Some((since?, since?.saturating_add(length))));
        let kept =
            matches!(fates[place], Fate::Readable | Fate::LogExpired) && !wanted().any(|(item, _)| self.deletes(item));
        let remedy = need.until.map(|until| until.max(now)).and_then(|until| {
            let too_short = periods.clone().filter(|(_, end)| *end <= until).map(|(since, _)| since);
            let oldest = too_short.chain((!kept).then_some(files_since)).min()?.min(files_since);
            Some(hours(until.saturating_sub(oldest).saturating_add(1)).next_multiple_of(24))
        });
        Needed { need, kept, protected_until: periods.map(|(_, end)| end).min(), remedy_hours: remedy }
    }
}
