use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::{Bounds, ColumnId, Nan, Nulls, Reading, Readings, Value, Values};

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
        self.read(zone, column, Reading::Proven)
    }

    pub fn read(&self, zone: usize, column: ColumnId, reading: Reading) -> Bounds<'_> {
        self.columns.get(&column).map(|bounds| bounds.get(zone, reading)).unwrap_or_default()
    }

    pub fn readings(&self, zone: usize, column: ColumnId) -> Readings<'_> {
        Readings { proven: self.bounds(zone, column), recorded: self.read(zone, column, Reading::Recorded) }
    }

    /// Adds the zones of `other`, which holds the same columns.
    pub fn append(&mut self, other: &Zones) {
        self.rows.extend(&other.rows);
        self.bytes.extend(&other.bytes);
        for column in other.columns.keys() {
            let all = self.columns.entry(*column).or_default();
            (0..other.len()).for_each(|zone| all.push(other.readings(zone, *column)));
        }
    }
}

/// One column's [`Bounds`] in each zone.
#[derive(Clone, Debug, Default)]
pub struct ColumnBounds {
    lows: Values,
    highs: Values,
    marks: Vec<(Nulls, Nan, bool)>,
    /// Kept from the first zone whose two readings differ, which in most columns is none.
    recorded: Option<Box<ColumnBounds>>,
    /// The zones whose bounds another source contradicts. Nothing is proven of them.
    discredited: BTreeSet<usize>,
    by_low: OnceCell<Vec<usize>>,
}

impl ColumnBounds {
    pub fn with_capacity(zones: usize) -> ColumnBounds {
        let mut all = ColumnBounds { marks: Vec::with_capacity(zones), ..ColumnBounds::default() };
        all.lows.reserve(zones);
        all.highs.reserve(zones);
        all
    }

    pub fn lows(&self) -> impl Iterator<Item = Option<Value<'_>>> {
        self.lows.iter()
    }

    pub fn highs(&self) -> impl Iterator<Item = Option<Value<'_>>> {
        self.highs.iter()
    }

    /// The zones in the order of their low bounds, and then those with none. It is kept, for the next predicate.
    pub fn by_low(&self) -> &[usize] {
        self.by_low.get_or_init(|| {
            let mut order: Vec<usize> = (0..self.marks.len()).collect();
            order.sort_by_cached_key(|zone| {
                let low = self.lows.get(*zone);
                (low.is_none(), low)
            });
            order
        })
    }

    pub fn push<'a>(&mut self, readings: impl Into<Readings<'a>>) {
        let Readings { proven, recorded } = readings.into();
        if self.recorded.is_none() && recorded != proven {
            self.recorded = Some(self.clone().into());
        }
        if let Some(all) = &mut self.recorded {
            all.push_one(recorded);
        }
        self.push_one(proven);
        self.by_low.take();
    }

    fn push_one(&mut self, bounds: Bounds) {
        self.marks.push((bounds.nulls, bounds.nan, bounds.distrusted));
        self.lows.push(bounds.low);
        self.highs.push(bounds.high);
    }

    pub fn discredit(&mut self, zone: usize) {
        self.discredited.insert(zone);
    }

    pub fn is_discredited(&self, zone: usize) -> bool {
        self.discredited.contains(&zone)
    }

    pub fn get(&self, zone: usize, reading: Reading) -> Bounds<'_> {
        if reading == Reading::Proven && self.is_discredited(zone) {
            return Bounds::default().distrust();
        }
        let all = self.recorded.as_deref().filter(|_| reading == Reading::Recorded).unwrap_or(self);
        let (nulls, nan, distrusted) = all.marks.get(zone).copied().unwrap_or_default();
        Bounds { low: all.lows.get(zone), high: all.highs.get(zone), nulls, nan, distrusted }
    }
}

impl<'a, R: Into<Readings<'a>>> FromIterator<R> for ColumnBounds {
    fn from_iter<I: IntoIterator<Item = R>>(zones: I) -> Self {
        let mut all = ColumnBounds::default();
        zones.into_iter().for_each(|readings| all.push(readings));
        all
    }
}
