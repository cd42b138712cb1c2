//! Which versions can still be read.

use serde::{Deserialize, Serialize};

use super::inventory::Whereabouts;
use super::{Clock, DryRun, History, Release};

/// The more telling come last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Readable,
    /// Its commit is past the log's retention, so the next checkpoint takes it out of the log.
    LogExpired,
    /// Its files stay, but from Delta 4.1 Spark refuses to travel so far back.
    Blocked,
    /// This run's own commits write that checkpoint.
    LogCleanedUp,
    LogGone,
    /// A file of it is gone already.
    Broken,
    /// This run deletes a file of it.
    Breaks,
}

impl Fate {
    pub fn has_its_files(self) -> bool {
        self <= Fate::LogCleanedUp
    }
}

impl History {
    /// Of each version, once the items that `deletes` names are gone.
    fn fates_without(&self, clock: Clock, deletes: impl Fn(usize) -> bool) -> Vec<Fate> {
        let (versions, inventory) = (&self.ledger.versions, &self.inventory);
        // How the counts of files gone, and of files going, change at each version.
        let mut changes = vec![[0_i64; 2]; versions.len() + 1];
        for (file, places) in &self.ledger.needs {
            let kind = match inventory.whereabouts[*file] {
                Whereabouts::Missing if inventory.trusts_listing(clock) => 0,
                Whereabouts::Item(item) if !inventory.exists(&inventory.items[item], clock) => 0,
                Whereabouts::Item(item) if deletes(item) => 1,
                _ => continue,
            };
            changes[places.start][kind] += 1;
            changes[places.end][kind] -= 1;
        }
        let (mut gone, mut going) = (0, 0);
        let fates = versions.iter().zip(changes).map(|(version, change)| {
            (gone, going) = (gone + change[0], going + change[1]);
            match version.live {
                None => Fate::LogGone,
                Some(_) if gone > 0 => Fate::Broken,
                Some(_) if going > 0 => Fate::Breaks,
                Some(_) => Fate::Readable,
            }
        });
        fates.collect()
    }

    /// Of each version, with no VACUUM.
    pub fn fates(&self) -> Vec<Fate> {
        self.fates_without(self.fitting_clock(), |_| false)
    }

    /// From here on, every version can be rebuilt and has all its files.
    pub fn oldest_readable(&self, fates: &[Fate]) -> Option<u64> {
        let versions = self.ledger.versions.iter().zip(fates).rev();
        let expected = (0..=self.ledger.versions.last()?.number).rev();
        let unbroken = versions
            .zip(expected)
            .take_while(|((version, fate), number)| version.number == *number && fate.has_its_files());
        unbroken.last().map(|(_, number)| number)
    }

    /// Each version's number, with its fate.
    pub fn numbered(&self, fates: &[Fate]) -> Vec<(u64, Fate)> {
        self.ledger.versions.iter().map(|version| version.number).zip(fates.iter().copied()).collect()
    }
}

impl DryRun<'_> {
    pub(super) fn may_block_time_travel(&self) -> bool {
        self.options.release != Some(Release::UpTo40)
    }

    /// Of each version, after the run.
    pub fn fates(&self) -> Vec<Fate> {
        let mut fates = self.history.fates_without(self.clock, |item| self.deletes(item));
        let (limit, earlier) = (self.window.now.saturating_sub(self.window.table), fates.len().saturating_sub(1));
        for (fate, time) in fates.iter_mut().zip(&self.times).take(earlier) {
            if self.may_block_time_travel() && *fate == Fate::Readable && time.is_some_and(|time| time < limit) {
                *fate = Fate::Blocked;
            }
        }
        if let Some(cleanup) = self.log_cleanup() {
            let expired = if cleanup.by_this_run { Fate::LogCleanedUp } else { Fate::LogExpired };
            let versions = self.history.ledger.versions.iter().take_while(|version| version.number <= cleanup.last);
            fates.iter_mut().zip(versions).for_each(|(fate, _)| *fate = expired.max(*fate));
        }
        fates
    }
}
