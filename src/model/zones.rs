use std::collections::BTreeMap;

use super::{Bounds, ColumnId, Nan, Nulls, Values};

/// Things that can be skipped, by column: real files, row groups or simulated files.
#[derive(Clone, Debug, Default)]
pub struct Zones {
    pub rows: Vec<Option<u64>>,
    pub bytes: Vec<u64>,
    /// Only the columns that have been asked for.
    pub columns: BTreeMap<ColumnId, ColumnBounds>,
}

impl Zones {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn total_rows(&self) -> Option<u64> {
        self.rows.iter().try_fold(0_u64, |sum, rows| sum.checked_add((*rows)?))
    }

    pub fn total_bytes(&self) -> u64 {
        self.bytes.iter().fold(0, |sum, bytes| sum.saturating_add(*bytes))
    }

    /// Nothing is proven of a column that has not been loaded.
    pub fn bounds(&self, zone: usize, column: ColumnId) -> Bounds<'_> {
        self.columns.get(&column).map(|bounds| bounds.get(zone)).unwrap_or_default()
    }

    /// Adds the zones of `other`, which holds the same columns.
    pub fn append(&mut self, other: &Zones) {
        self.rows.extend(&other.rows);
        self.bytes.extend(&other.bytes);
        for (column, bounds) in &other.columns {
            let all = self.columns.entry(*column).or_default();
            (0..other.len()).for_each(|zone| all.push(bounds.get(zone)));
        }
    }
}

/// One column's [`Bounds`] in each zone.
#[derive(Clone, Debug, Default)]
pub struct ColumnBounds {
    lows: Values,
    highs: Values,
    marks: Vec<(Nulls, Nan, bool)>,
}

impl ColumnBounds {
    pub fn push(&mut self, bounds: Bounds) {
        self.marks.push((bounds.nulls, bounds.nan, bounds.distrusted));
        self.lows.push(bounds.low);
        self.highs.push(bounds.high);
    }

    pub fn get(&self, zone: usize) -> Bounds<'_> {
        let (nulls, nan, distrusted) = self.marks.get(zone).copied().unwrap_or_default();
        Bounds { low: self.lows.get(zone), high: self.highs.get(zone), nulls, nan, distrusted }
    }
}

impl<'a> FromIterator<Bounds<'a>> for ColumnBounds {
    fn from_iter<I: IntoIterator<Item = Bounds<'a>>>(zones: I) -> Self {
        let mut all = ColumnBounds::default();
        zones.into_iter().for_each(|bounds| all.push(bounds));
        all
    }
}
