//! What a run comes to.

use serde::{Deserialize, Serialize};

use super::inventory::Whereabouts;
use super::retention::{self, hours};
use super::{Caution, Clock, DryRun, Fate, Group, LogCleanup, Need, Needed, Options, Release};
use crate::import::ledger::Tally;
use crate::model::{Certainty, Figure, TableName};
use crate::platform::maintenance::VacuumStep;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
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
    /// The risky files included.
    pub deleted: Tally<Figure>,
    pub risky: Tally<Figure>,
    pub kept: Tally<Figure>,
    /// When the first of the kept files can go.
    pub next_due: Option<i64>,
    pub lost: Option<Lost>,
    pub log_cleanup: Option<LogCleanup>,
    /// What to know before running it, the gravest first.
    pub cautions: Vec<Caution>,
    pub release: Release,
    /// What the other release deletes, where it would use another retention.
    pub by_other_release: Option<Tally<Figure>>,
    pub clock: Clock,
    /// What the other clock gives, where the files' own times are in doubt.
    pub by_other_clock: Option<Tally<Figure>>,
    pub has_listing: bool,
    pub times_reset: bool,
    pub live_missing: u64,
    /// Files at absolute addresses, which are not judged.
    pub elsewhere: u64,
    pub needed: Option<Needed>,
}

/// The versions that the run breaks. They need not be consecutive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lost {
    pub count: Figure,
    pub first: u64,
    pub last: u64,
    pub first_time: Option<i64>,
    pub last_time: Option<i64>,
}

impl DryRun<'_> {
    /// `fates` are this run's.
    pub fn outlook(&self, fates: &[Fate], need: Option<Need>, table: &TableName) -> Outlook {
        let (history, window) = (self.history, self.window);
        let (inventory, setup) = (&history.inventory, &history.ledger.setup);
        let (mut risky, mut kept, mut next_due) = (Tally::default(), Tally::default(), None);
        for (place, item) in self.dead() {
            match self.group(place, item) {
                Group::Risky => risky.add(item.bytes),
                Group::Deleted => {}
                Group::Kept => {
                    kept.add(item.bytes);
                    next_due = [next_due, self.due[place]].into_iter().flatten().min();
                }
            }
        }
        let other_release = if self.release == Release::UpTo40 { Release::From41 } else { Release::UpTo40 };
        let other_clock = if self.clock == Clock::Log { Clock::Files } else { Clock::Log };
        let releases_differ = retention::Window::of(&self.options, window.now, window.table, other_release) != window;
        let clock_in_doubt = history.has_file_times() && history.fitting_clock() == Clock::Log;
        let settled = Options { release: Some(self.release), clock: Some(self.clock), ..self.options };
        let deleted_with = |options| Some(history.dry_run(options, window.now).ok()?.deleted());
        let by_other_release =
            releases_differ.then_some(Options { release: Some(other_release), ..settled }).and_then(deleted_with);
        let deleted = self.deleted();
        let needed = need.map(|need| self.needed(need, fates));
        Outlook {
            steps: self.steps(table),
            now: window.now,
            is_other_moment: self.present.is_some(),
            cutoff: window.cutoff(),
            table_hours: hours(retention::of_table(setup).unwrap_or(window.table)),

            used_hours: hours(window.retention),
            refused: self.check_retention().is_err(),
            cautions: self.cautions(releases_differ, fates, risky.files, needed.as_ref()),
            deleted,
            risky: risky.with(deleted.files.certainty),
            kept: kept.with(deleted.files.certainty.reversed()),
            next_due,
            lost: self.lost(fates, deleted.files.certainty),
            log_cleanup: self.log_cleanup(),
            release: self.release,
            by_other_release,
            clock: self.clock,
            by_other_clock: clock_in_doubt
                .then_some(Options { clock: Some(other_clock), ..settled })
                .and_then(deleted_with),
            has_listing: inventory.has_listing,
            times_reset: inventory.times_reset,
            live_missing: inventory.live_missing,
            elsewhere: inventory.whereabouts.iter().filter(|place| **place == Whereabouts::Elsewhere).count() as u64,
            needed,
        }
    }

    fn lost(&self, fates: &[Fate], certainty: Certainty) -> Option<Lost> {
        let mut places = (0..fates.len()).filter(|place| matches!(fates[*place], Fate::Breaks | Fate::LogCleanedUp));
        let (count, first) = (places.clone().count() as u64, places.next()?);
        let (last, versions) = (places.next_back().unwrap_or(first), &self.history.ledger.versions);
        Some(Lost {
            count: certainty.of(count),
            first: versions[first].number,
            last: versions[last].number,
            first_time: self.times[first],
            last_time: self.times[last],
        })
    }
}
