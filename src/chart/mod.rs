//! Turns container statistics into a [`Scene`]: shapes in fractions of a panel, never more than there are pixels.

mod axis;
mod bars;
mod scene;
mod ticks;
mod treemap;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::model::{ColumnId, ContainerStats, Schema};
use crate::pruning::{CONTAINERS_PER_BATCH, Equivalence, OnlyColumns, PruningPlan, Stage};
use crate::skipping::ScanStatus;
use crate::sql::{Predicate, to_sql};
use axis::Axis;

pub use scene::{Mark, MarkShape, Panel, Scene};
pub use treemap::{Rectangle, treemap};

const TICKS: usize = 7;
const DRAG_STOPS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BarOrder {
    /// By the first column's minimum.
    #[default]
    ByMin,
    AsWritten,
}

pub struct Chart<'a> {
    pub schema: &'a Schema,
    pub predicate: &'a Predicate,
    pub plan: &'a PruningPlan,
    /// The stage that tests the bounds that are drawn.
    pub stage: Stage,
    pub columns: &'a [ColumnId],
    pub order: BarOrder,
    pub most_rows: u16,
}

impl Chart<'_> {
    /// One scene for each set of containers, all on the same axes.
    pub fn scenes<const N: usize>(&self, series: [(&ContainerStats, &[ScanStatus]); N]) -> [Scene; N] {
        let axis = |column: &ColumnId| {
            Axis::fit(self.schema[*column].ty, *column, &series.map(|(containers, _)| containers), self.plan)
        };
        let axes: Vec<Axis> = self.columns.iter().map(axis).collect();
        series.map(|(containers, statuses)| self.scene(containers, statuses, &axes))
    }

    /// For each column, the skipped containers that its bounds alone rule out.
    fn skips(&self, containers: &ContainerStats, statuses: &[ScanStatus]) -> Vec<u64> {
        let (stages, mut skips) = ([Stage::Partitions, self.stage], vec![0; self.columns.len()]);
        let equivalence = Equivalence::new(self.plan, stages);
        for (start, batch) in (0..).step_by(CONTAINERS_PER_BATCH).zip(statuses.chunks(CONTAINERS_PER_BATCH)) {
            let kinds = batch.iter().map(|status| status.is_read().into()).collect();
            let classes = equivalence.classes(containers, start..start + batch.len(), kinds);
            for (&column, skips) in self.columns.iter().zip(&mut skips) {
                let own = Vec::from_iter(self.schema.partition_fields_of(column).map(|(id, _)| id).chain([column]));
                let ruled_out = |at: usize, count: u64| {
                    let statistics = OnlyColumns(&own, self.plan.statistics(containers, at));
                    let mut filters = stages.iter().flat_map(|stage| &self.plan.filters_at(*stage).filters);
                    let is_ruled_out = !statuses[at].is_read()
                        && filters.any(|(_, filter)| !filter.may_match(&statistics, &self.plan.session));
                    count * u64::from(is_ruled_out)
                };
                *skips += classes.judged(ruled_out).iter().sum::<u64>();
            }
        }
        skips
    }

    fn scene(&self, containers: &ContainerStats, statuses: &[ScanStatus], axes: &[Axis]) -> Scene {
        let sorted_by =
            self.columns.first().filter(|_| self.order == BarOrder::ByMin).and_then(|it| containers.columns.get(it));
        let order: Cow<[usize]> =
            sorted_by.map_or_else(|| (0..containers.len()).collect(), |bounds| bounds.by_low().into());
        let rows: Vec<&[usize]> =
            order.chunks(containers.len().div_ceil(self.most_rows.max(1).into()).max(1)).collect();
        let most_important = |row: &&[usize]| {
            let most = row.iter().fold(ScanStatus::Skipped, |most, container| most.max(statuses[*container]));
            row.iter().find(|container| statuses[**container] == most).map(|container| (*container, most))
        };
        let panel = |((&column, axis), skips): ((&ColumnId, &Axis), u64)| {
            let (ty, zone, bounds) = (self.schema[column].ty, &self.plan.session.zone, containers.columns.get(&column));
            Panel {
                column: self.schema[column].name(),
                skips,
                ranked: axis.is_ranked() && (ty.is_number() || ty.is_time()),
                ticks: axis
                    .ticks(TICKS, zone)
                    .into_iter()
                    .map(|(value, label)| (axis.position(&value), label))
                    .collect(),
                bands: axis.bands(column, self.plan),
                marks: (0..)
                    .zip(&rows)
                    .flat_map(|(index, row)| bars::marks(index, row, bounds, statuses, axis))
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
            count: containers.len() as u64,
            read: statuses.iter().filter(|status| status.is_read()).count() as u64,
            rows: rows.iter().filter_map(most_important).collect(),
            panels: self.columns.iter().zip(axes).zip(self.skips(containers, statuses)).map(panel).collect(),
        }
    }
}
