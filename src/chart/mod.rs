//! Zones to a [`Scene`]: shapes in fractions of a panel, never more of them than there are pixels.

mod axis;
mod bars;
mod ticks;
mod treemap;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use axis::Axis;
pub use treemap::{Rectangle, treemap};

use crate::model::{ColumnId, Schema, Shown, Zones};
use crate::predicate::{Predicate, Slot, to_sql};
use crate::prune::{Only, Plan, Stage};
use crate::scan::Look;

const TICKS: usize = 7;
const DRAG_STOPS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// How many files or row groups there are. With more of them than rows, each row stands for several.
    pub count: u64,
    pub read: u64,
    /// For each row, the zone that selecting it explains, and how that is drawn.
    pub rows: Vec<(usize, Look)>,
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub column: String,
    /// The zones that this column's bounds rule out by themselves.
    pub skips: u64,
    /// Values are spaced evenly by their order, not by their size.
    pub ranked: bool,
    pub ticks: Vec<(f32, Shown)>,
    /// The values that the predicate wants.
    pub bands: Vec<(f32, f32)>,
    pub marks: Vec<Mark>,
    /// The SQL literals that a drag along the axis snaps to.
    pub stops: Vec<(f32, String)>,
    /// Where a drag puts its condition, if the text has a place for one.
    pub slot: Option<Slot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub row: u16,
    pub from: f32,
    pub to: f32,
    pub look: Look,
    pub shape: Shape,
    /// The share of the row's zones that cover this stretch.
    pub shade: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Shape {
    NoStatistics,
    OnlyNulls,
    Range,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// By the first column's minimum.
    #[default]
    ByMin,
    AsWritten,
}

pub struct Chart<'a> {
    pub schema: &'a Schema,
    pub predicate: &'a Predicate,
    pub plan: &'a Plan,
    /// The one that tests the bounds that are drawn.
    pub stage: Stage,
    pub columns: &'a [ColumnId],
    pub order: Order,
    pub most_rows: u16,
}

impl Chart<'_> {
    /// One scene for each set of zones, all on the same axes.
    pub fn scenes<const N: usize>(&self, series: [(&Zones, &[Look]); N]) -> [Scene; N] {
        let axis =
            |column: &ColumnId| Axis::fit(self.schema[*column].ty, *column, &series.map(|(zones, _)| zones), self.plan);
        let axes: Vec<Axis> = self.columns.iter().map(axis).collect();
        series.map(|(zones, looks)| self.scene(zones, looks, &axes))
    }

    fn scene(&self, zones: &Zones, looks: &[Look], axes: &[Axis]) -> Scene {
        let sorted_by =
            self.columns.first().filter(|_| self.order == Order::ByMin).and_then(|it| zones.columns.get(it));
        let order: Cow<[usize]> = sorted_by.map_or_else(|| (0..zones.len()).collect(), |bounds| bounds.by_low().into());
        let rows: Vec<&[usize]> = order.chunks(zones.len().div_ceil(self.most_rows.max(1).into()).max(1)).collect();
        let most_telling =
            |row: &&[usize]| row.iter().rev().map(|zone| (*zone, looks[*zone])).max_by_key(|(_, look)| *look);
        let panel = |(&column, axis): (&ColumnId, &Axis)| {
            let (ty, zone) = (self.schema[column].ty, &self.plan.session.zone);
            let rules_out = |at: &usize| {
                let evidence = Only(std::slice::from_ref(&column), self.plan.evidence(zones, *at));
                let mut filters =
                    [Stage::Partitions, self.stage].into_iter().flat_map(|stage| &self.plan.pass(stage).filters);
                !looks[*at].is_read() && filters.any(|(_, filter)| !filter.may_match(&evidence, &self.plan.session))
            };
            Panel {
                column: self.schema[column].name(),
                skips: (0..zones.len()).filter(rules_out).count() as u64,
                ranked: axis.is_ranked() && (ty.is_number() || ty.is_time()),
                ticks: axis
                    .ticks(TICKS, zone)
                    .into_iter()
                    .map(|(value, label)| (axis.position(&value), label))
                    .collect(),
                bands: axis.bands(column, self.plan),
                marks: (0..)
                    .zip(&rows)
                    .flat_map(|(place, row)| bars::marks(place, row, zones, column, looks, axis))
                    .collect(),
                stops: axis
                    .ticks(DRAG_STOPS, zone)
                    .iter()
                    .filter_map(|(value, _)| Some((axis.position(value), to_sql(value, ty, zone)?)))
                    .collect(),
                slot: self.predicate.slot_for(column, self.schema),
            }
        };
        Scene {
            count: zones.len() as u64,
            read: looks.iter().filter(|look| look.is_read()).count() as u64,
            rows: rows.iter().filter_map(most_telling).collect(),
            panels: self.columns.iter().zip(axes).map(panel).collect(),
        }
    }
}
