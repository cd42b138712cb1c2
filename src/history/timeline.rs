//! `DESCRIBE HISTORY`, as bars and as rows.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::inventory::Whereabouts;
use super::{Fate, History};
use crate::import::ledger::{Place, Role, Tally};
use crate::model::{Cause, Certainty, Figure};

/// One version or, in a long history, several. Its figures are those of the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    pub first: u64,
    pub last: u64,
    pub time: Option<i64>,
    pub operation: Option<String>,
    pub live_bytes: u64,
    /// Estimated, since the log never says when a file was deleted.
    pub dead_bytes: Figure,
    /// The most telling among them.
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub version: u64,
    /// The `VACUUM END` that belongs to this `VACUUM START`.
    pub end: Option<u64>,
    pub time: Option<i64>,
    pub operation: Option<String>,
    /// Parameters, metrics and the engine.
    pub details: Vec<(String, String)>,
    /// Counted from the commit's actions, since each engine names its metrics otherwise.
    pub added: Tally,
    pub removed: Tally,
    /// The files that only got another deletion vector or other statistics.
    pub updated: u64,
    pub fate: Fate,
}

impl History {
    /// At each version, the bytes of data files and change data that storage held.
    pub(super) fn stored_bytes(&self) -> Vec<u64> {
        let (ledger, inventory) = (&self.ledger, &self.inventory);
        let mut changes = vec![0_i128; ledger.versions.len()];
        let files =
            ledger.files.values().zip(&inventory.whereabouts).filter(|(file, _)| file.role != Role::DeletionVector);
        for (file, whereabouts) in files {
            let gone_at = match whereabouts {
                Whereabouts::Item(item) => Some(&inventory.items[*item])
                    .filter(|item| !inventory.exists(item, self.fitting_clock()))
                    .map(|item| item.taken_at.unwrap_or(changes.len() - 1)),
                Whereabouts::Elsewhere if !file.live => Some(file.removed_in.unwrap_or(file.first)),
                _ => None,
            };
            let bytes = i128::from(file.bytes.unwrap_or(0));
            changes[file.first] += bytes;
            gone_at.inspect(|place| changes[*place] -= bytes);
        }
        let mut stored = 0;
        let totals = changes.into_iter().map(|change| {
            stored += change;
            stored.try_into().unwrap_or(0)
        });
        totals.collect()
    }

    /// Oldest first. Versions from before the log's start share one bar.
    pub fn bars(&self, fates: &[Fate], most: usize) -> Vec<Bar> {
        let (versions, times, stored) = (&self.ledger.versions, self.times(self.fitting_clock()), &self.stored);
        let forgotten = versions.first().and_then(|first| first.number.checked_sub(1)).map(|last| Bar {
            first: 0,
            last,
            time: None,
            operation: None,
            live_bytes: 0,
            dead_bytes: Figure::default(),
            fate: Fate::LogGone,
        });
        let width = versions.len().div_ceil(most).max(1);
        let bar = |first: Place| {
            let last = (first + width).min(versions.len()) - 1;
            let live = versions[last].live.map(|live| live.bytes);
            Bar {
                first: versions[first].number,
                last: versions[last].number,
                time: times[last],
                operation: versions[last].info.operation.clone().filter(|_| first == last),
                live_bytes: live.unwrap_or(0),
                dead_bytes: Certainty::Estimate(Cause::LogOnly)
                    .of(live.map_or(0, |live| stored[last].saturating_sub(live))),
                fate: fates[first..=last].iter().copied().max().unwrap_or(Fate::LogGone),
            }
        };
        forgotten.into_iter().chain((0..versions.len()).step_by(width).map(bar)).collect()
    }

    pub fn row_count(&self) -> usize {
        self.ledger.versions.len() - self.vacuums.iter().filter(|vacuum| vacuum.end.is_some()).count()
    }

    fn row(&self, place: Place, end: Option<Place>, time: Option<i64>, fates: &[Fate]) -> Row {
        let (version, end) = (&self.ledger.versions[place], end.map(|end| &self.ledger.versions[end]));
        let infos = [Some(version), end].into_iter().flatten().map(|version| &version.info);
        let details = infos.flat_map(|info| info.parameters.iter().chain(&info.metrics)).cloned();
        Row {
            version: version.number,
            end: end.map(|end| end.number),
            time,
            operation: if end.is_some() { Some("VACUUM".into()) } else { version.info.operation.clone() },
            details: details.chain(version.info.engine.clone().map(|engine| ("engineInfo".into(), engine))).collect(),
            added: version.added,
            removed: version.removed,
            updated: version.updated,
            fate: fates[place],
        }
    }

    /// Newest first, from the `start`th. A VACUUM's two commits make one row.
    pub fn rows(&self, fates: &[Fate], start: usize) -> impl Iterator<Item = Row> {
        let times = self.times(self.fitting_clock());
        let ends: HashMap<Place, Place> = self.vacuums.iter().filter_map(|it| Some((it.start, it.end?))).collect();
        let mut is_end = vec![false; times.len()];
        ends.values().for_each(|end| is_end[*end] = true);
        let places = (0..times.len()).rev().filter(move |place| !is_end[*place]).skip(start);
        places.map(move |place| self.row(place, ends.get(&place).copied(), times[place], fates))
    }

    pub fn row_of(&self, version: u64, fates: &[Fate]) -> Option<Row> {
        let place = self.ledger.place_of(version)?;
        Some(self.row(place, None, self.times(self.fitting_clock())[place], fates))
    }
}
