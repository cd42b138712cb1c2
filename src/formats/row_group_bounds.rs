//! Keeps the row groups' bounds that have been read from footers, since decoding them again is slower than judging them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::parquet::Footer;
use crate::model::{BothReadings, Column, ColumnBounds, ColumnId, StatsReading};

/// The bounds of further row groups are decoded each time.
const MOST_KEPT: usize = 2_000_000;

#[derive(Default)]
struct KeptBounds {
    /// For each file, where `groups` has its row groups.
    of_file: Vec<Range<u32>>,
    groups: ColumnBounds,
}

#[derive(Default)]
pub struct RowGroupBounds(RefCell<BTreeMap<ColumnId, KeptBounds>>);

impl RowGroupBounds {
    pub fn count(&self) -> usize {
        self.0.borrow().values().map(|kept| kept.groups.len()).sum()
    }

    pub fn is_full(&self) -> bool {
        self.count() >= MOST_KEPT
    }

    pub fn retain(&mut self, is_in_use: impl Fn(&ColumnId) -> bool) {
        self.0.get_mut().retain(|column, _| is_in_use(column));
    }

    /// Gives `visit` the bounds of a column in each row group of a file.
    pub fn each(
        &self,
        (file, footer): (usize, &Footer),
        (id, column): (ColumnId, &Column),
        visit: &mut dyn FnMut(BothReadings),
    ) {
        let places = |kept: &KeptBounds| kept.of_file.get(file).cloned().filter(|it| it.len() == footer.groups().len());
        if let Some(kept) = self.0.borrow().get(&id)
            && let Some(places) = places(kept)
        {
            let read = |place: u32, reading| kept.groups.get(place as usize, reading);
            return places.for_each(|place| {
                visit(BothReadings {
                    proven: read(place, StatsReading::Proven),
                    recorded: read(place, StatsReading::Recorded),
                })
            });
        }
        // A footer that has dropped the column's chunks gives no bounds until it is read again.
        let has_chunks = footer.is_whole() || footer.has_leaves(&footer.leaves_of([column].into_iter()));
        if !has_chunks || self.is_full() {
            return footer.group_bounds(column).for_each(visit);
        }
        let mut all = self.0.borrow_mut();
        let KeptBounds { of_file, groups } = all.entry(id).or_default();
        let start = groups.len() as u32;
        for group in footer.group_bounds(column) {
            groups.push(group.clone());
            visit(group);
        }
        of_file.resize(of_file.len().max(file + 1), 0..0);
        of_file[file] = start..groups.len() as u32;
    }
}
