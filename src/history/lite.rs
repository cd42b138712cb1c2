//! VACUUM LITE lists no folder. Its candidates are the files that a stretch of commits discards.

use super::History;
use super::inventory::Whereabouts;
use super::retention::Window;
use crate::model::VacuumFault;

impl History {
    /// For each item, the first moment at which LITE deletes it. `times` are those of the versions.
    pub(super) fn due_for_lite(&self, window: Window, times: &[Option<i64>]) -> Result<Vec<Option<i64>>, VacuumFault> {
        let (ledger, items) = (&self.ledger, &self.inventory.items);
        let versions = &ledger.versions;
        let earliest = versions.iter().find(|version| version.has_commit).map_or(u64::MAX, |version| version.number);
        let has_work = times.iter().flatten().any(|time| *time <= window.cutoff());
        if has_work && earliest != 0 && ledger.lite_marker.is_none_or(|marker| marker < earliest) {
            return Err(VacuumFault::LiteLacksCommits);
        }
        let latest = versions.last().map_or(0, |version| version.number);
        let first = ledger.lite_marker.map_or(0, |marker| marker.saturating_add(1).min(latest));
        // A run reads a commit once that is as old as the retention. Of the discards that it reads, the newest counts.
        let mut due: Vec<Option<i64>> = vec![None; items.len()];
        for discard in ledger.discards.iter().filter(|discard| versions[discard.place].number >= first) {
            let Whereabouts::Item(item) = self.inventory.whereabouts[discard.file] else { continue };
            let Some(read_from) = times[discard.place].map(|time| time.saturating_add(window.retention)) else {
                continue;
            };
            let own = window.due(items[item].tombstone, discard.time).max(read_from);
            let is_due_without_it = read_from > window.now && due[item].is_some_and(|due| due <= window.now);
            if !is_due_without_it {
                due[item] = due[item].max(Some(own));
            }
        }
        Ok(due)
    }
}
