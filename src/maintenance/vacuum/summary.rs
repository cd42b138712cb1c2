//! Summarizes the files, bytes and versions that one VACUUM would remove.

use serde::{Deserialize, Serialize};

use super::cautions::Caution;
use super::dry_run::DryRun;
use super::entries::DeleteGroup;
use super::inventory::FileStatus;
use super::log_cleanup::LogCleanup;
use super::needed::{NeededVersion, VersionProtection};
use super::options::{Clock, DeltaRelease, VacuumOptions};
use super::retention::{self, RetentionWindow, hours};
use super::version_status::VersionStatus;
use crate::model::{Cause, Certainty, Figure, FileTotals, TableName};
use crate::platform::VacuumStep;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VacuumSummary {
    /// The commands that have this outcome.
    pub steps: Vec<VacuumStep>,
    pub now: i64,
    /// `now` is a moment that the user chose, and not the present.
    pub is_other_moment: bool,
    pub cutoff: i64,
    /// The table's own retention, and the one that the run uses.
    pub table_hours: u64,
    pub used_hours: u64,
    /// Spark refuses the run unless its safety check is off.
    pub refused: bool,
    /// All the deleted files, including the risky ones.
    pub deleted: FileTotals<Figure>,
    pub risky: FileTotals<Figure>,
    pub kept: FileTotals<Figure>,
    /// When VACUUM can delete the first of the kept files.
    pub next_due: Option<i64>,
    pub lost: Option<LostVersions>,
    pub log_cleanup: Option<LogCleanup>,
    /// The warnings to show before the run, most serious first.
    pub cautions: Vec<Caution>,
    pub release: DeltaRelease,
    /// What the other release deletes, where it would use another retention.
    pub by_other_release: Option<FileTotals<Figure>>,
    pub clock: Clock,
    /// What the run deletes by the other clock, if the files' modification times are in doubt.
    pub by_other_clock: Option<FileTotals<Figure>>,
    pub has_listing: bool,
    pub times_reset: bool,
    pub live_missing: u64,
    /// The number of files at absolute paths, which the dry run does not evaluate.
    pub elsewhere: u64,
    pub needed: Option<VersionProtection>,
}

/// The versions that the run breaks. They need not be consecutive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostVersions {
    pub count: Figure,
    pub first: u64,
    pub last: u64,
    pub first_time: Option<i64>,
    pub last_time: Option<i64>,
}

impl DryRun<'_> {
    /// Summarizes the run. `statuses` must come from this run.
    pub fn vacuum_summary(
        &self,
        statuses: &[VersionStatus],
        need: Option<NeededVersion>,
        table: &TableName,
    ) -> VacuumSummary {
        let (history, window) = (self.history, self.window);
        let (inventory, configuration) = (&history.inventory, &history.log_history.configuration);
        let (mut risky, mut kept, mut next_due) = (FileTotals::default(), FileTotals::default(), None);
        for (index, item) in self.dead() {
            match self.group(index, item) {
                DeleteGroup::Risky => risky.add(item.bytes),
                DeleteGroup::Deleted => {}
                DeleteGroup::Kept => {
                    kept.add(item.bytes);
                    next_due = [next_due, self.due[index]].into_iter().flatten().min();
                }
            }
        }
        let other_release =
            if self.release == DeltaRelease::UpTo40 { DeltaRelease::From41 } else { DeltaRelease::UpTo40 };
        let other_clock = if self.clock == Clock::Log { Clock::Files } else { Clock::Log };
        let releases_differ = RetentionWindow::of(&self.options, window.now, window.table, other_release) != window;
        let clock_in_doubt = history.has_file_times() && history.fitting_clock() == Clock::Log;
        let settled = VacuumOptions { release: Some(self.release), clock: Some(self.clock), ..self.options };
        let deleted_with = |options| Some(history.dry_run(options, window.now).ok()?.deleted());
        let by_other_release =
            releases_differ.then_some(VacuumOptions { release: Some(other_release), ..settled }).and_then(deleted_with);
        let deleted = self.deleted();
        let of_listing = Certainty::AtLeast(Cause::LogOnly).when(history.lacks_empty_files);
        let needed = need.map(|need| self.needed(need, statuses));
        VacuumSummary {
            steps: self.steps(table),
            now: window.now,
            is_other_moment: self.present.is_some(),
            cutoff: window.cutoff(),
            table_hours: hours(retention::of_table(configuration).unwrap_or(window.table)),

            used_hours: hours(window.retention),
            refused: self.check_retention().is_err(),
            cautions: self.cautions(releases_differ, statuses, risky.files, needed.as_ref()),
            deleted: FileTotals { files: deleted.files.weakened(of_listing), ..deleted },
            risky: risky.with(deleted.files.certainty),
            kept: kept.with(deleted.files.certainty.reversed()),
            next_due,
            lost: self.lost(statuses, deleted.files.certainty),
            log_cleanup: self.log_cleanup(),
            release: self.release,
            by_other_release,
            clock: self.clock,
            by_other_clock: clock_in_doubt
                .then_some(VacuumOptions { clock: Some(other_clock), ..settled })
                .and_then(deleted_with),
            has_listing: inventory.has_listing,
            times_reset: inventory.times_reset,
            live_missing: inventory.live_missing,
            elsewhere: inventory.file_status.iter().filter(|status| **status == FileStatus::Elsewhere).count() as u64,
            needed,
        }
    }

    fn lost(&self, statuses: &[VersionStatus], certainty: Certainty) -> Option<LostVersions> {
        let mut indexes = (0..statuses.len())
            .filter(|index| matches!(statuses[*index], VersionStatus::Breaks | VersionStatus::LogCleanedUp));
        let (count, first) = (indexes.clone().count() as u64, indexes.next()?);
        let (last, versions) = (indexes.next_back().unwrap_or(first), &self.history.log_history.versions);
        Some(LostVersions {
            count: certainty.of(count),
            first: versions[first].number,
            last: versions[last].number,
            first_time: self.times[first],
            last_time: self.times[last],
        })
    }
}
