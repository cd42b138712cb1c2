//! Builds the text of the History view's timeline and commits.

use skipmap::maintenance::{VersionBar, VersionStatus};

use crate::text::format::Noun;
use crate::text::language::Text;

phrases! {
    history_needs_delta() = "history.history_needs_delta";
    history_needs_delta_how() = "history.history_needs_delta_how";
    history_timeline() = "history.history_timeline";
    history_peak(bytes) = "history.history_peak";
    history_live() = "history.history_live";
    history_dead() = "history.history_dead";
    history_commits() = "history.history_commits";
    history_version() = "history.history_version";
    history_time() = "history.history_time";
    history_operation() = "history.history_operation";
    history_added() = "history.history_added";
    history_removed() = "history.history_removed";
    history_state() = "history.history_state";
    history_after_run() = "history.history_after_run";
    history_is_open(version) = "history.history_is_open";
    history_open(version) = "history.history_open";
    history_see_query() = "history.history_see_query";
    history_still_needed() = "history.history_still_needed";
    history_from_latest() = "history.history_from_latest";
}

impl Text {
    pub fn history_status(self, status: VersionStatus) -> String {
        match status {
            VersionStatus::Readable => say!(self, "history.readable"),
            VersionStatus::Blocked => say!(self, "history.too_old_delta_4"),
            VersionStatus::LogExpired => say!(self, "history.readable_until_next_checkpoint"),
            VersionStatus::LogCleanedUp => say!(self, "history.lost_logs_cleanup"),
            VersionStatus::LogGone => say!(self, "history.log_gone"),
            VersionStatus::Broken => say!(self, "history.broken_already"),
            VersionStatus::Breaks => say!(self, "history.broken_run"),
        }
    }

    pub fn history_updated(self, count: u64) -> String {
        let files = self.count(count, Noun::File);
        say!(self, "history.new_deletion_vectors_statistics", files)
    }

    pub fn history_bar(self, bar: &VersionBar) -> String {
        let (first, last) = (bar.first, bar.last);
        let (live, dead) = (self.bytes(bar.live_bytes), self.bytes(bar.dead_bytes));
        let parts = [
            Some(match first == last {
                true => say!(self, "history.version_last", last),
                false => say!(self, "history.versions_first_last", first, last),
            }),
            bar.operation.clone(),
            bar.time.map(|_| self.utc_day(bar.time)),
            (bar.status != VersionStatus::LogGone).then(|| say!(self, "history.live_dead", live, dead)),
            Some(self.history_status(bar.status)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}
