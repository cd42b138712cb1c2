//! Measures how well each column can skip, and its share of the table's bytes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::overlap::Overlap;
use crate::chart::Scene;
use crate::formats::{Footer, Table};
use crate::model::{Cause, Certainty, ColumnId, ContainerStats, Error, Figure, Job, Nulls, Schema, Type};

/// The highest percentage of containers that a typical range may overlap, for `Separation::Well` and `Partly`.
const WELL: u64 = 20;
const PARTLY: u64 = 70;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Separation {
    Partition,
    Well,
    Partly,
    Hardly,
    NoStatistics,
    /// Its type has no order, or there is nothing to tell apart.
    NotApplicable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnHealth {
    pub name: String,
    pub ty: Type,
    /// How many containers have both a min and a max, or hold only NULL.
    pub with_statistics: u64,
    /// Its share of the bytes in the footers that were read.
    pub share: Option<Figure<f64>>,
    /// The share of the files that have statistics.
    pub coverage: Figure<f64>,
    /// How many containers a lookup of one value opens: the mean and the maximum.
    pub mean_depth: Option<Figure<f64>>,
    pub max_depth: Option<Figure>,
    /// The mean depth among the files of one partition, on average over the partitions.
    pub depth_in_partition: Option<Figure<f64>>,
    pub separation: Separation,
    pub chart: Option<Scene>,
    /// A predicate to start from.
    pub predicate: String,
}

/// The columns to show. A struct is shown as its fields.
pub fn shown(schema: &Schema) -> Vec<ColumnId> {
    (0..schema.columns.len()).filter(|column| schema[*column].ty != Type::Struct).collect()
}

/// Each column's share of the bytes in `files`, whose footers are loaded.
pub async fn shares_of_bytes(
    table: &Table,
    files: &[usize],
    columns: &[ColumnId],
    job: &dyn Job,
) -> Result<Vec<Option<f64>>, Error> {
    let (mut own, mut all) = (vec![0_u64; columns.len()], 0_u64);
    let mut add = |_, footer: &Footer| {
        for (own, column) in own.iter_mut().zip(columns) {
            *own = own
                .saturating_add(footer.bytes_of(&footer.leaves_of([&table.schema[*column]].into_iter())).unwrap_or(0));
        }
        all = all.saturating_add(footer.data_bytes());
    };
    table.each_whole_footer(files, job, &mut add).await?;
    Ok(own.into_iter().map(|own| (all > 0).then(|| own as f64 / all as f64)).collect())
}

/// How many containers have both a min and a max of the column, or hold only NULL.
pub fn with_statistics(containers: &ContainerStats, column: ColumnId, ty: Type) -> u64 {
    let has_them = |container: &usize| {
        let bounds = containers.bounds(*container, column);
        bounds.nulls == Nulls::All || (ty.is_ordered() && bounds.low.is_some() && bounds.high.is_some())
    };
    (0..containers.len()).filter(has_them).count() as u64
}

impl ColumnHealth {
    /// Measures one column. `partitions` holds each container's partition.
    pub(super) fn measure(
        schema: &Schema,
        column: ColumnId,
        containers: &ContainerStats,
        partitions: Option<&[usize]>,
        share: Option<Figure<f64>>,
        of_bounds: Certainty,
    ) -> ColumnHealth {
        let (name, ty, is_partition) = (schema[column].name(), schema[column].ty, schema.is_partition(column));
        let range = |container| {
            Some(containers.bounds(container, column)).filter(|_| ty.is_ordered()).and_then(|it| it.low.zip(it.high))
        };
        let ranges: Vec<_> = (0..containers.len()).map(range).collect();
        let closed: Vec<_> = ranges.iter().flatten().collect();
        let (count, with_statistics) = (containers.len() as u64, with_statistics(containers, column, ty));
        let overlap = Overlap::of(&closed);

        let mut by_partition: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (range, partition) in ranges.iter().zip(partitions.filter(|_| !is_partition).unwrap_or_default()) {
            by_partition.entry(*partition).or_default().extend(range);
        }
        let depths: Vec<u64> =
            by_partition.values().filter_map(|ranges| Some(Overlap::of(ranges)?.mean_depth)).collect();

        // A lookup opens those without bounds too.
        let unbounded = count.saturating_sub(with_statistics);
        let percent_met =
            |overlap: Overlap| (overlap.mean_overlaps * 10 + unbounded * 100) / count.saturating_sub(1).max(1);
        let separation = match overlap.map(percent_met) {
            _ if is_partition => Separation::Partition,
            None if ty.is_ordered() && with_statistics < count => Separation::NoStatistics,
            Some(..=WELL) if count > 1 => Separation::Well,
            Some(..=PARTLY) if count > 1 => Separation::Partly,
            Some(_) if count > 1 => Separation::Hardly,
            _ => Separation::NotApplicable,
        };
        ColumnHealth {
            predicate: format!("{name} IS NOT NULL"),
            name,
            ty,
            with_statistics,
            share,
            coverage: of_bounds.of(with_statistics).share_of(count),
            mean_depth: overlap.map(|overlap| {
                Certainty::Estimate(Cause::Sample).of(overlap.mean_depth as f64 / 10.0 + unbounded as f64)
            }),
            max_depth: overlap.map(|overlap| of_bounds.of(overlap.max_depth + unbounded)),
            depth_in_partition: depths
                .iter()
                .sum::<u64>()
                .checked_div(depths.len() as u64)
                .map(|tenths| Certainty::Estimate(Cause::Sample).of(tenths as f64 / 10.0)),
            separation,
            chart: None,
        }
    }

    /// The predicate takes a value from the middle of the chart's axis.
    pub(super) fn with_chart(mut self, mut chart: Scene) -> ColumnHealth {
        let stops = chart.panels.first_mut().map(|panel| std::mem::take(&mut panel.stops)).unwrap_or_default();
        if let Some((_, literal)) = stops.get(stops.len() / 2) {
            let is_discrete = self.ty.is_integer() || matches!(self.ty, Type::String | Type::Date | Type::Boolean);
            self.predicate = format!("{} {} {literal}", self.name, if is_discrete { "=" } else { ">=" });
        }
        ColumnHealth { chart: Some(chart), ..self }
    }
}
