//! Maps a column's values to positions across a panel, from 0 to 1.

use super::ticks;
use crate::model::time::TimeZone;
use crate::model::{Bounds, ColumnId, ContainerStats, DisplayValue, Nulls, Type, Value};
use crate::pruning::{Condition, ConditionTest, Cut, Filter, PruningPlan};

/// The space at each end, so that a band outside the data's range is visible beside the bars.
const MARGIN: f64 = 0.015;
const MOST_SAMPLED_CONTAINERS: usize = 2_000;
const MOST_BANDS: usize = 200;
/// To find the band of a condition on a function, the axis is split into this many cells and each is tested.
const BAND_CELLS: usize = 600;
/// Numbers are spaced by rank when the middle 80% of their bounds would fill less than this share of the axis.
const CROWDED: f64 = 0.05;

pub struct Axis {
    ty: Type,
    scale: AxisScale,
}

enum AxisScale {
    /// The two ends, and their distance.
    Linear(Value<'static>, Value<'static>, f64),
    /// `named` holds the ranks of the predicate's own values.
    Rank { points: Vec<Value<'static>>, named: Vec<usize> },
}

/// Converting all 128 bits is several times slower, and inline it would be done for every number.
#[inline(never)]
fn wide_as_float(number: i128) -> f64 {
    number as f64
}

/// How far `value` lies past `origin`. Exact numbers are subtracted first, since large ids differ only in low digits.
#[inline(always)]
fn distance(origin: &Value, value: &Value, ty: Type) -> f64 {
    let apart = match ty.is_float() {
        true => value.as_float().zip(origin.as_float()).map(|(value, origin)| value / 2.0 - origin / 2.0),
        false => value.as_number().zip(origin.as_number()).map(|(value, origin)| {
            let apart = value.saturating_sub(origin);
            i64::try_from(apart).map_or_else(|_| wide_as_float(apart), |apart| apart as f64)
        }),
    };
    apart.filter(|apart| !apart.is_nan()).unwrap_or(f64::INFINITY)
}

/// Where `value` ranks among `points`, from 0 to 1.
#[inline(never)]
fn share_below(points: &[Value], value: &Value) -> f64 {
    let rank = points.binary_search_by(|point| point.borrowed().cmp(value));
    let rank = rank.map_or_else(|next| next as f64 - 0.5, |at| at as f64);
    if points.len() > 1 { rank / (points.len() - 1) as f64 } else { rank + 0.5 }
}

impl Axis {
    pub fn fit(ty: Type, column: ColumnId, series: &[&ContainerStats], plan: &PruningPlan) -> Axis {
        let ends = |containers: &'_ ContainerStats, step: usize| -> Vec<Value<'static>> {
            let all = containers.columns.get(&column);
            let finite = |value: &Value| !ty.is_float() || value.as_float().is_some_and(f64::is_finite);
            let both = |bounds: Bounds<'_>| [bounds.low, bounds.high].map(|end| end.map(Value::into_owned));
            let extremes = all.map(|all| all.extremes(&finite)).unwrap_or_default();
            (0..containers.len())
                .step_by(step)
                .map(|container| containers.bounds(container, column))
                .flat_map(both)
                .chain(extremes)
                .flatten()
                .filter(finite)
                .collect()
        };
        let mut points: Vec<Value> = series
            .iter()
            .flat_map(|containers| ends(containers, containers.len().div_ceil(MOST_SAMPLED_CONTAINERS).max(1)))
            .collect();
        points.sort();
        points.dedup();
        if let (true, [low, .., high]) = (ty.is_number() || ty.is_time(), &points[..]) {
            let tenth = points.len() / 10;
            if distance(&points[tenth], &points[points.len() - 1 - tenth], ty) >= CROWDED * distance(low, high, ty) {
                return Axis { ty, scale: AxisScale::Linear(low.clone(), high.clone(), distance(low, high, ty)) };
            }
        }
        let wanted = plan.conditions_on(column).into_iter().flat_map(|condition| match &condition.test {
            ConditionTest::Values { through: None, wanted, .. } => wanted.intervals(),
            _ => Vec::new(),
        });
        let wanted: Vec<Value> =
            wanted.take(MOST_BANDS).flat_map(|(start, end)| [start, end]).flatten().map(|cut| cut.value).collect();
        points.extend(wanted.iter().cloned());
        points.sort();
        points.dedup();
        let named = wanted.iter().filter_map(|value| points.binary_search(value).ok()).collect();
        Axis { ty, scale: AxisScale::Rank { points, named } }
    }

    pub fn is_ranked(&self) -> bool {
        matches!(&self.scale, AxisScale::Rank { points, .. } if points.len() > 2)
    }

    /// How far a bar extends past its ends. On a rank axis, this gives a single-value bar a visible length.
    pub fn overhang(&self) -> f32 {
        match &self.scale {
            AxisScale::Linear(..) => 0.0,
            AxisScale::Rank { points, .. } => (0.35 / points.len().max(1) as f32).min(0.012),
        }
    }

    #[inline(always)]
    pub fn position(&self, value: &Value) -> f32 {
        let share = match &self.scale {
            AxisScale::Linear(low, _, length) => distance(low, value, self.ty) / length,
            AxisScale::Rank { points, .. } => share_below(points, value),
        };
        let margin = MARGIN + f64::from(self.overhang());
        (margin + share * (1.0 - 2.0 * margin)).clamp(0.0, 1.0) as f32
    }

    /// About `count` round values, rising.
    pub fn ticks(&self, count: usize, zone: &TimeZone) -> Vec<(Value<'static>, DisplayValue)> {
        match &self.scale {
            AxisScale::Linear(low, high, _) => ticks::round_values(low, high, self.ty, count, zone),
            AxisScale::Rank { points, named } => {
                let count = count.min(points.len());
                let mut ranks: Vec<usize> =
                    (0..count).map(|tick| tick * (points.len() - 1) / (count - 1).max(1)).collect();
                // A label next to a band would be misread as the band's value, so that value replaces the nearest tick.
                for &rank in named {
                    ranks.iter_mut().min_by_key(|tick| tick.abs_diff(rank)).into_iter().for_each(|tick| *tick = rank);
                }
                ranks
                    .into_iter()
                    .map(|rank| (points[rank].clone(), DisplayValue::of(&points[rank], self.ty, zone)))
                    .collect()
            }
        }
    }

    pub fn bands(&self, column: ColumnId, plan: &PruningPlan) -> Vec<(f32, f32)> {
        let mut bands: Vec<(f32, f32)> = match plan.filter.about(column) {
            None => Vec::new(),
            Some(Filter::Leaf(Condition { test: ConditionTest::Values { through: None, wanted, .. }, .. })) => {
                let at = |cut: Option<Cut>, open: f32| cut.map_or(open, |cut| self.position(&cut.value));
                let intervals = wanted.intervals().into_iter().filter(|_| !wanted.is_everything());
                intervals.map(|(start, end)| (at(start, 0.0), at(end, 1.0))).collect()
            }
            Some(filter) => self
                .cell_edges()
                .windows(2)
                .filter_map(|cell| self.stretch(&cell[0], &cell[1], &filter, plan))
                .collect(),
        };
        // Bands that touch, or that no pixel could tell apart, become one.
        bands.dedup_by(|next, kept| {
            let touches = next.0 - kept.1 < 1.0 / BAND_CELLS as f32;
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        bands
    }

    /// The part of a cell that may match. Where only one of its edges does, the band stops at that edge.
    fn stretch(&self, low: &Value, high: &Value, filter: &Filter, plan: &PruningPlan) -> Option<(f32, f32)> {
        let may_match = |low: &Value, high: &Value| {
            let bounds = Bounds {
                low: Some(low.borrowed()),
                high: Some(high.borrowed()),
                nulls: Nulls::None,
                ..Bounds::default()
            };
            filter.may_match(&bounds, &plan.session)
        };
        let (from, to) = match (may_match(low, low), may_match(high, high)) {
            (true, false) => (low, low),
            (false, true) => (high, high),
            _ => (low, high),
        };
        may_match(low, high).then(|| (self.position(from), self.position(to)))
    }

    fn cell_edges(&self) -> Vec<Value<'static>> {
        let (low, high) = match &self.scale {
            AxisScale::Linear(low, high, _) => (low, high),
            AxisScale::Rank { points, .. } => return points.clone(),
        };
        let edge = |cell: usize| {
            let past = distance(low, high, self.ty) * cell as f64 / BAND_CELLS as f64;
            match self.ty.is_float() {
                true => Some(Value::float(low.as_float()? + past + past)),
                false => Some(Value::Number(low.as_number()?.saturating_add(past as i128))),
            }
        };
        (0..=BAND_CELLS).filter_map(edge).collect()
    }
}
