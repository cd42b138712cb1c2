//! What one VACUUM deletes, by Spark's rules.

use super::inventory::Item;
use super::retention::{self, Window};
use super::{Clock, History, Mode, Options, Release, Risk};
use crate::import::ledger::{Place, Tally};
use crate::model::{Cause, Certainty, Figure, VacuumFault};

pub struct DryRun<'a> {
    pub(super) history: &'a History,
    pub(super) options: Options,
    pub(super) release: Release,
    pub(super) clock: Clock,
    pub(super) window: Window,
    /// The real time, where the options name another moment.
    pub(super) present: Option<i64>,
    /// Of each version.
    pub(super) times: Vec<Option<i64>>,
    /// For each item, the first moment at which such a run deletes it, if one ever does.
    pub(super) due: Vec<Option<i64>>,
    /// The version that was current at the cutoff. The retention promises it, and every later one.
    first_promised: Place,
    last_commit: Option<i64>,
}

impl History {
    /// As if Spark's retention check were off. `now` stands in where the options name no moment.
    pub fn dry_run(&self, options: Options, now: i64) -> Result<DryRun<'_>, VacuumFault> {
        self.ledger.doubt.clone().map_or(Ok(()), Err)?;
        if options.mode == Mode::Lite && options.platform.is_some_and(|it| !it.has_vacuum_lite()) {
            return Err(VacuumFault::NoLite);
        }
        let options = Options { release: options.release.or(options.platform.and_then(Release::of)), ..options };
        let present = options.now.map(|_| now);
        let (now, table) = (options.now.unwrap_or(now), retention::of_table(&self.ledger.setup)?);
        let window = |release| Window::of(&options, now, table, release);
        let newer_deletes_more = window(Release::From41).retention < window(Release::UpTo40).retention;
        let release = options.release.unwrap_or(if newer_deletes_more { Release::From41 } else { Release::UpTo40 });
        let clock = options.clock.filter(|_| self.has_file_times()).unwrap_or(self.fitting_clock());
        let (window, times) = (window(release), self.times(clock));
        let due_for_full = |item: &Item| (!item.hidden).then(|| window.due(item.tombstone, self.written(item, clock)));
        let due = match options.mode {
            Mode::Full => self.inventory.items.iter().map(due_for_full).collect(),
            Mode::Lite => self.due_for_lite(window, &times)?,
        };
        Ok(DryRun {
            history: self,
            options: Options { now: Some(now), ..options },
            release,
            clock,
            window,
            present,
            due,
            first_promised: times
                .iter()
                .rposition(|time| time.is_some_and(|time| time <= window.cutoff()))
                .unwrap_or(0),
            last_commit: times.iter().rev().find_map(|time| *time),
            times,
        })
    }

    pub(super) fn has_file_times(&self) -> bool {
        self.inventory.has_listing && self.ledger.versions.iter().any(|version| version.modified.is_some())
    }

    /// A file of unknown age is taken to be old, so that nobody is told that it will stay.
    pub(super) fn written(&self, item: &Item, clock: Clock) -> i64 {
        let logged = || self.ledger.files[*item.logged.first()?].written;
        if clock == Clock::Files { item.modified } else { logged() }.unwrap_or(0)
    }
}

impl DryRun<'_> {
    /// The files that are not live and still exist, each with its place among the items.
    pub(super) fn dead(&self) -> impl Iterator<Item = (usize, &Item)> {
        let inventory = &self.history.inventory;
        inventory.items.iter().enumerate().filter(|(_, item)| inventory.exists(item, self.clock))
    }

    pub(super) fn deletes(&self, item: usize) -> bool {
        self.due[item].is_some_and(|due| due <= self.window.now)
    }

    fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.dead().filter(|(place, _)| self.deletes(*place)).for_each(|(_, item)| tally.add(item.bytes));
        tally
    }

    pub fn deleted(&self) -> Tally<Figure> {
        let (tally, window) = (self.tally(), self.window);
        let is_log_only = self.clock == Clock::Log && !self.history.inventory.is_whole();
        let deletes_other = |release: &Release| {
            let options = Options { release: Some(*release), clock: Some(self.clock), ..self.options };
            Window::of(&options, window.now, window.table, *release) != window
                && self.history.dry_run(options, window.now).is_ok_and(|run| run.tally() != tally)
        };
        let depends_on_release =
            self.options.release.is_none() && [Release::UpTo40, Release::From41].iter().any(deletes_other);
        let of_release = Certainty::AtMost(Cause::ReleaseUnknown).when(depends_on_release);
        tally.with(Certainty::Estimate(Cause::LogOnly).when(is_log_only).and(of_release))
    }

    /// Why deleting it may lose something.
    pub(super) fn risk(&self, item: &Item) -> Option<Risk> {
        if item.logged.is_empty() {
            let by_age = match self.clock {
                Clock::Log => Some(Risk::UnknownAge),
                Clock::Files => (item.modified > self.last_commit).then_some(Risk::NewerThanLog),
            };
            item.stranger.or(by_age)
        } else if item.needed_until == self.times.len() {
            Some(Risk::LatestNeedsIt)
        } else {
            (item.needed_until > self.first_promised).then_some(Risk::RetainedVersionNeedsIt)
        }
    }

    /// Spark's safety check.
    pub fn check_retention(&self) -> Result<(), VacuumFault> {
        let Window { table, retention, .. } = self.window;
        if retention < table { Err(VacuumFault::RetentionTooShort(retention::hours(table))) } else { Ok(()) }
    }

    pub fn clock(&self) -> Clock {
        self.clock
    }
}
