//! Stores the statistics of many containers, column by column.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::bounds::{BothReadings, Bounds, Nan, Nulls, StatsReading};
use super::order::order_by_value;
use super::schema::ColumnId;
use super::value::{Value, Values};

/// Statistics, stored by column, for a list of containers: real files, row groups or simulated files.
#[derive(Clone, Debug, Default)]
pub struct ContainerStats {
    pub rows: Vec<Option<u64>>,
    pub bytes: Vec<u64>,
    /// Only the columns that have been asked for.
    pub columns: BTreeMap<ColumnId, ColumnBounds>,
}

impl ContainerStats {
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

    /// The proven bounds of a column in one container. They are unknown if the column has not been loaded.
    pub fn bounds(&self, container: usize, column: ColumnId) -> Bounds<'_> {
        self.read(container, column, StatsReading::Proven)
    }

    #[inline(always)]
    pub fn read(&self, container: usize, column: ColumnId, reading: StatsReading) -> Bounds<'_> {
        match self.columns.get(&column) {
            Some(bounds) => bounds.get(container, reading),
            None => Bounds::default(),
        }
    }

    pub fn readings(&self, container: usize, column: ColumnId) -> BothReadings<'_> {
        BothReadings {
            proven: self.bounds(container, column),
            recorded: self.read(container, column, StatsReading::Recorded),
        }
    }

    /// Appends the containers of `other`, which holds the same columns.
    pub fn append(&mut self, other: &ContainerStats) {
        self.rows.extend(&other.rows);
        self.bytes.extend(&other.bytes);
        for column in other.columns.keys() {
            let all = self.columns.entry(*column).or_default();
            (0..other.len()).for_each(|container| all.push(other.readings(container, *column)));
        }
    }
}

/// One column's [`Bounds`] in each container.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ColumnBounds {
    lows: Values,
    highs: Values,
    marks: Vec<(Nulls, Nan, bool)>,
    /// The bounds as Spark reads them. `None` until a container's two readings differ, which is rare.
    recorded: Option<Box<ColumnBounds>>,
    /// The containers whose bounds another source contradicts. Their proven bounds are unknown.
    #[serde(skip)]
    discredited: BTreeSet<usize>,
    #[serde(skip)]
    by_low: OnceCell<Vec<usize>>,
    #[serde(skip)]
    extremes: OnceCell<Box<[Option<Value<'static>>; 2]>>,
}

impl ColumnBounds {
    pub fn with_capacity(containers: usize) -> ColumnBounds {
        let mut all = ColumnBounds { marks: Vec::with_capacity(containers), ..ColumnBounds::default() };
        all.lows.reserve(containers);
        all.highs.reserve(containers);
        all
    }

    pub(crate) fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn lows(&self) -> impl Iterator<Item = Option<Value<'_>>> {
        self.lows.iter()
    }

    pub fn highs(&self) -> impl Iterator<Item = Option<Value<'_>>> {
        self.highs.iter()
    }

    /// The least min and the greatest max that are `finite`, which depends only on the column's type. They are cached.
    pub fn extremes(&self, finite: &dyn Fn(&Value) -> bool) -> [Option<Value<'static>>; 2] {
        let find = || [self.lows().flatten().filter(finite).min(), self.highs().flatten().filter(finite).max()];
        *self.extremes.get_or_init(|| find().map(|end| end.map(Value::into_owned)).into()).clone()
    }

    /// The containers sorted by min, with those that have none last. The order is cached for the next predicate.
    pub fn by_low(&self) -> &[usize] {
        self.by_low.get_or_init(|| {
            let mut order = order_by_value(self.marks.len(), &|container| self.lows.get(container));
            let missing = order.partition_point(|container| self.lows.get(*container).is_none());
            order.rotate_left(missing);
            order
        })
    }

    pub fn push<'a>(&mut self, readings: impl Into<BothReadings<'a>>) {
        let BothReadings { proven, recorded } = readings.into();
        if self.recorded.is_none() && recorded != proven {
            self.recorded = Some(self.clone().into());
        }
        if let Some(all) = &mut self.recorded {
            all.push_one(recorded);
        }
        self.push_one(proven);
        (self.by_low, self.extremes) = Default::default();
    }

    /// Appends containers of which none is discredited.
    pub fn append(&mut self, other: &ColumnBounds) {
        if self.recorded.is_none() && other.recorded.is_some() {
            self.recorded = Some(self.clone().into());
        }
        if let Some(all) = &mut self.recorded {
            all.append_one_reading(other.recorded.as_deref().unwrap_or(other));
        }
        self.append_one_reading(other);
        (self.by_low, self.extremes) = Default::default();
    }

    fn append_one_reading(&mut self, other: &ColumnBounds) {
        self.marks.extend_from_slice(&other.marks);
        self.lows.append(&other.lows);
        self.highs.append(&other.highs);
    }

    fn push_one(&mut self, bounds: Bounds) {
        self.marks.push((bounds.nulls, bounds.nan, bounds.distrusted));
        self.lows.push(bounds.low);
        self.highs.push(bounds.high);
    }

    pub fn discredit(&mut self, container: usize) {
        self.discredited.insert(container);
    }

    #[inline(always)]
    pub fn is_discredited(&self, container: usize) -> bool {
        !self.discredited.is_empty() && self.discredited.contains(&container)
    }

    #[inline(always)]
    fn read_as(&self, reading: StatsReading) -> &ColumnBounds {
        self.recorded.as_deref().filter(|_| reading == StatsReading::Recorded).unwrap_or(self)
    }

    /// A quick way to most of what [`ColumnBounds::get`] gives. `None` unless both ends are trusted numbers of 64 bits.
    #[inline(always)]
    pub fn numbers(&self, container: usize, reading: StatsReading) -> Option<([i64; 2], Nulls, Nan)> {
        let all = self.read_as(reading);
        let &(nulls, nan, distrusted) = all.marks.get(container)?;
        let ends = [all.lows.number(container)?, all.highs.number(container)?];
        (!distrusted && !self.is_discredited(container)).then_some((ends, nulls, nan))
    }

    #[inline(always)]
    pub fn get(&self, container: usize, reading: StatsReading) -> Bounds<'_> {
        if reading == StatsReading::Proven && self.is_discredited(container) {
            return Bounds::default().distrust();
        }
        let all = self.read_as(reading);
        let (nulls, nan, distrusted) = all.marks.get(container).copied().unwrap_or_default();
        Bounds { low: all.lows.get(container), high: all.highs.get(container), nulls, nan, distrusted }
    }
}

impl<'a, R: Into<BothReadings<'a>>> FromIterator<R> for ColumnBounds {
    fn from_iter<I: IntoIterator<Item = R>>(containers: I) -> Self {
        let mut all = ColumnBounds::default();
        containers.into_iter().for_each(|readings| all.push(readings));
        all
    }
}
