//! Recommends one of the layouts that were tried, and says where its gain comes from.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::outcome::LayoutOutcome;
use crate::layout::thresholds::{LEAST_SAVING, MOST_RUNS_TO_PAY_BACK, TIE};
use crate::model::{Cause, Certainty, Figure, Schema};
use crate::sql::{Layout, PartitionKey, SortOrder};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Advice {
    Leave,
    Optimize,
    /// Rewrite plain Parquet in larger files.
    Compact,
    Partition(Vec<String>),
    /// Rewrite the files within today's partitions, in the order in which the rows arrived.
    KeepPartitions,
    Cluster(Vec<String>),
    /// Rewrite the rows in the order in which they arrived, without partitions.
    Arrival,
    /// Any other layout, as its SQL clause.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recommendation {
    pub advice: Advice,
    /// The index of the best layout tried. `None` to leave the table as it is.
    pub best: Option<usize>,
    /// The advised table has no partitions.
    pub is_unpartitioned: bool,
    /// The cheapest partitioning that the checklist rules out, where no other is advised.
    pub ruled_out: Option<usize>,
    /// The cheapest layout that passes the checklist, costs less than the advice, and is still not advised.
    pub held_back: Option<(usize, Reservation)>,
    /// How many runs of the workload the advised layout takes to save its price.
    pub payback: Option<Figure>,
}

impl Recommendation {
    /// A cheaper layout is not advised only because its cost is uncertain.
    pub fn is_too_close(&self) -> bool {
        self.advice == Advice::Leave && matches!(self.held_back, Some((_, Reservation::Uncertain)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reservation {
    /// It takes this many runs to pay back.
    SlowPayback(Figure),
    /// The range of its cost overlaps today's.
    Uncertain,
    /// It is a sort, which Delta does not keep up as it does clustering and partitions, and one of those saves enough.
    NotMaintained,
    /// It costs so little less that the simpler layout wins, or the one whose keys more queries filter on.
    Tie,
    /// The table fits in one file, so its keys skip no file, and a simpler layout saves nearly as much.
    OneFile,
    /// It keeps today's partitions, and no query reads fewer rows than after `OPTIMIZE`.
    SameAsCompaction,
}

/// How much of today's cost each step towards a layout saves, in this order. A step that adds cost is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GainSources {
    pub compaction: Figure<f64>,
    pub partitions: Figure<f64>,
    pub order: Figure<f64>,
}

impl GainSources {
    /// The layouts after compaction alone, and after the new partitions too.
    pub fn steps(layout: &Layout, schema: &Schema) -> [Layout; 2] {
        let compacted = Layout::compaction(schema);
        let partitioned = Layout { keys: layout.keys.clone(), order: SortOrder::Arrival };
        [compacted.clone(), if layout.keys == compacted.keys { compacted } else { partitioned }]
    }

    /// `costs` has today's, those of the two steps, and the layout's.
    pub fn of(costs: [Figure; 4]) -> GainSources {
        let saved =
            |step: usize| (costs[step].value as f64 - costs[step + 1].value as f64) / costs[0].value.max(1) as f64;
        let [compaction, partitions, order] = [0, 1, 2].map(|step| Certainty::Estimate(Cause::Rewrite).of(saved(step)));
        GainSources { compaction, partitions, order }
    }
}

fn payback(outcome: &LayoutOutcome, now: &LayoutOutcome) -> Figure {
    let saved = now.totals.cost().less(outcome.totals.cost());
    saved.certainty.of(outcome.price.value.div_ceil(saved.value.max(1)).max(1))
}

fn reservation(outcome: &LayoutOutcome, now: &LayoutOutcome) -> Option<Reservation> {
    let runs = payback(outcome, now);
    let margins = outcome.cost.margin.unwrap_or(0).saturating_add(now.cost.margin.unwrap_or(0));
    if runs.value > MOST_RUNS_TO_PAY_BACK {
        return Some(Reservation::SlowPayback(runs));
    }
    (outcome.cost.value.saturating_add(margins) >= now.cost.value).then_some(Reservation::Uncertain)
}

fn skips_as_much(outcome: &LayoutOutcome, other: &LayoutOutcome) -> bool {
    outcome.reads.iter().zip(&other.reads).all(|(own, other)| own.share.value <= other.share.value * (1.0 + TIE))
}

/// A new partitioning must pass the checklist, however little it reads.
pub fn is_advisable(layout: &Layout, outcome: &LayoutOutcome, schema: &Schema) -> bool {
    outcome.objection().is_none() || layout.keys == PartitionKey::all_of(schema)
}

/// Picks the layout to recommend. `tried` holds each layout with its index.
pub fn verdict(now: &LayoutOutcome, tried: &[(usize, &Layout, &LayoutOutcome)], schema: &Schema) -> Recommendation {
    let (advisable, ruled_out): (Vec<_>, Vec<_>) =
        tried.iter().copied().partition(|(_, layout, outcome)| is_advisable(layout, outcome, schema));
    let saves_on =
        |before: Figure, after: &LayoutOutcome| (after.cost.value as f64) < before.value as f64 * (1.0 - LEAST_SAVING);
    let (mut advisable, mut doubtful): (Vec<_>, Vec<_>) = advisable
        .into_iter()
        .filter(|(.., outcome)| saves_on(now.cost, outcome))
        .partition(|(.., outcome)| reservation(outcome, now).is_none());
    // `OPTIMIZE` is sized by today's files and a rewrite by the rows, which alone must not decide between them.
    let compacted = advisable.iter().find(|(_, layout, _)| layout.order == SortOrder::Compacted).map(|it| it.2);
    doubtful.extend(advisable.extract_if(.., |(_, layout, outcome)| {
        layout.order == SortOrder::Arrival
            && layout.keys == PartitionKey::all_of(schema)
            && compacted.is_some_and(|compacted| skips_as_much(compacted, outcome))
    }));
    let has_lasting =
        advisable.iter().any(|(_, layout, _)| !layout.order.is_sort() && **layout != Layout::compaction(schema));
    if has_lasting && !schema.format.keeps_sort_order() {
        doubtful.extend(advisable.extract_if(.., |(_, layout, _)| layout.order.is_sort()));
    }
    let cheapest = advisable.iter().min_by_key(|(.., it)| it.cost.value);
    let least = cheapest.map_or(f64::INFINITY, |(.., it)| it.cost.value as f64);
    // In one file an order skips no file, so its gain from row groups or compression must matter beside today's cost.
    let is_one_file = cheapest.is_some_and(|(.., it)| it.profile.files.value == 1);
    let tie_margin = TIE * if is_one_file { now.cost.value as f64 } else { least };
    let effort = |layout: &Layout| match (&layout.order, layout.keys.len()) {
        _ if *layout == Layout::compaction(schema) => (0, 0),
        (SortOrder::Arrival, keys) => (1, keys),
        (SortOrder::Clustered(columns), _) => (2, columns.len()),
        (SortOrder::Sorted(columns), keys) if schema.format.keeps_sort_order() => (2, keys + columns.len()),
        (order, keys) => (3, keys + order.columns().len()),
    };
    let tied = advisable.iter().filter(|(.., outcome)| outcome.cost.value as f64 <= least + tie_margin);
    // Another sample of the same table could turn a small difference in cost around, but not the workload's filters.
    let best = tied.min_by_key(|(_, layout, it)| (effort(layout), Reverse(it.key_weight), it.cost.value));
    let advice = best.map_or(Advice::Leave, |(_, layout, _)| match &layout.order {
        _ if **layout == Layout::compaction(schema) && schema.format.is_transactional() => Advice::Optimize,
        _ if **layout == Layout::compaction(schema) => Advice::Compact,
        SortOrder::Arrival if !layout.keys.is_empty() && layout.keys == PartitionKey::all_of(schema) => {
            Advice::KeepPartitions
        }
        SortOrder::Arrival if !layout.keys.is_empty() => {
            Advice::Partition(layout.keys.iter().map(|key| key.sql(schema)).collect())
        }
        SortOrder::Arrival => Advice::Arrival,
        SortOrder::Clustered(columns) => Advice::Cluster(columns.iter().map(|column| schema[*column].name()).collect()),
        _ => Advice::Other(layout.sql(schema)),
    });
    let is_unpartitioned =
        best.map_or(PartitionKey::all_of(schema).is_empty(), |(_, layout, _)| layout.keys.is_empty());
    let ruled_out =
        ruled_out.iter().min_by_key(|(.., outcome)| outcome.cost.value).filter(|_| is_unpartitioned || best.is_none());
    let advised_cost = best.map_or(now.cost, |(.., outcome)| outcome.cost);
    let held_back =
        doubtful.iter().filter(|(.., outcome)| saves_on(advised_cost, outcome)).min_by_key(|(.., it)| it.cost.value);
    let tie = cheapest.filter(|(.., it)| it.cost.value < advised_cost.value);
    let tie = tie.map(|(index, ..)| (*index, if is_one_file { Reservation::OneFile } else { Reservation::Tie }));
    Recommendation {
        held_back: held_back
            .map(|(index, layout, outcome)| {
                let own =
                    if layout.order.is_sort() { Reservation::NotMaintained } else { Reservation::SameAsCompaction };
                (*index, reservation(outcome, now).unwrap_or(own))
            })
            .or(tie),
        payback: best.map(|(.., outcome)| payback(outcome, now)),
        advice,
        best: best.map(|(index, ..)| *index),
        is_unpartitioned,
        ruled_out: ruled_out.map(|(index, ..)| *index),
    }
}
