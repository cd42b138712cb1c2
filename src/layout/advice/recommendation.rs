//! Picks the layouts worth simulating for a workload, and recommends one of them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::layout::sampling::Days;
use crate::layout::simulation::{Basis, Profile, QueryReads};
use crate::layout::thresholds::{
    GOOD_PARTITION_COUNTS, LEAST_PARTITION_BYTES, LEAST_SAVING, LEAST_TABLE_BYTES_TO_PARTITION, MOST, NOTABLE_CHANGE,
    TIE,
};
use crate::model::{Cause, Certainty, ColumnId, Figure, Schema, Type};
use crate::sql::{Layout, MOST_CLUSTERING_KEYS, PartitionKey, SortOrder, Transform};

/// Rows that cover this many days are assumed to cover the table's whole time span, unless the user says otherwise.
const NEARLY_A_YEAR: u64 = 360;

/// A layout, and what each query reads under it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayoutOutcome {
    pub basis: Basis,
    pub profile: Profile,
    pub reads: Vec<QueryReads>,
    /// For each query, and their weighted mean: the bytes read, plus the cost of each file opened.
    pub costs: Vec<Figure>,
    pub cost: Figure,
    /// Empty without partitions. An answer is `None` if it depends on the table's time span, which is not known yet.
    pub checklist: Vec<(PartitionCheck, Option<bool>)>,
    /// A column of the layout that no query filters on.
    pub unused_key: Option<String>,
}

/// A question to ask before partitioning, with the figure that answers it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PartitionCheck {
    TableBytes(u64),
    /// The total weight of the queries that filter on a partition key, and of all queries.
    Queries(u64, u64),
    MedianBytes(Figure),
    Partitions(Figure),
}

/// For each query: its weight, and the columns whose bounds can skip data for it.
pub type ColumnUses<'a> = &'a [(u32, Vec<ColumnId>)];

impl LayoutOutcome {
    pub fn new(
        layout: &Layout,
        basis: Basis,
        profile: Profile,
        reads: Vec<QueryReads>,
        cost_model: &CostModel,
    ) -> LayoutOutcome {
        let CostModel { uses, days, schema, open_cost, .. } = *cost_model;
        // The cost of opening a file is a rule of thumb, so no cost is exact.
        let per_file = Certainty::Estimate(Cause::Rewrite).of(open_cost as f64);
        let costs: Vec<Figure> = reads.iter().map(|reads| reads.bytes + reads.files * per_file).collect();
        let weight_on = |columns: &[ColumnId]| {
            uses.iter()
                .filter(|(_, used)| columns.iter().any(|column| used.contains(column)))
                .map(|(weight, _)| u64::from(*weight))
                .sum::<u64>()
        };
        let all: u64 = uses.iter().map(|(weight, _)| u64::from(*weight)).sum();
        let cost =
            costs.iter().zip(uses).map(|(cost, (weight, _))| cost.value as f64 * f64::from(*weight)).sum::<f64>()
                / all.max(1) as f64;
        let on_keys = weight_on(&layout.keys.iter().map(|key| key.column).collect::<Vec<_>>());
        let by_time = layout.keys.iter().any(|key| schema[key.column].ty.is_time());
        let span_is_open = by_time && days.is_some_and(|days| days.real.is_none() && days.available < NEARLY_A_YEAR);
        let checklist = profile.partitions.map(|count| {
            let big_enough = profile.median_partition_bytes.value >= LEAST_PARTITION_BYTES;
            vec![
                (
                    PartitionCheck::TableBytes(cost_model.table_bytes),
                    Some(cost_model.table_bytes >= LEAST_TABLE_BYTES_TO_PARTITION),
                ),
                (PartitionCheck::Queries(on_keys, all), Some(on_keys as f64 > MOST * all as f64)),
                (
                    PartitionCheck::MedianBytes(profile.median_partition_bytes),
                    Some(big_enough).filter(|_| !(big_enough && span_is_open)),
                ),
                (
                    PartitionCheck::Partitions(count),
                    Some(GOOD_PARTITION_COUNTS.contains(&count.value))
                        .filter(|_| !span_is_open || count.value > *GOOD_PARTITION_COUNTS.end()),
                ),
            ]
        });
        let unused_key = layout
            .columns()
            .into_iter()
            .find(|column| weight_on(&[*column]) == 0 && all > 0)
            .map(|column| schema[column].name());
        LayoutOutcome {
            basis,
            profile,
            reads,
            costs,
            cost: per_file.certainty.of(cost as u64),
            checklist: checklist.unwrap_or_default(),
            unused_key,
        }
    }

    /// The first partition check that the layout does not pass.
    pub fn objection(&self) -> Option<(PartitionCheck, Option<bool>)> {
        self.checklist.iter().copied().find(|(_, answer)| *answer != Some(true))
    }

    /// Whether the query at `index` costs notably more than under `now`.
    pub fn is_worse(&self, now: &LayoutOutcome, index: usize) -> bool {
        self.costs[index].value as f64 > now.costs[index].value as f64 * (1.0 + NOTABLE_CHANGE)
    }
}

/// The workload and table facts from which every layout's cost is computed.
#[derive(Clone, Copy)]
pub struct CostModel<'a> {
    pub schema: &'a Schema,
    pub uses: ColumnUses<'a>,
    pub days: Option<&'a Days>,
    pub table_bytes: u64,
    pub open_cost: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Advice {
    Leave,
    Optimize,
    /// Rewrite plain Parquet in larger files.
    Compact,
    Partition(Vec<String>),
    Cluster(Vec<String>),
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
}

/// A new partitioning must pass the checklist, however little it reads.
pub fn is_advisable(layout: &Layout, outcome: &LayoutOutcome, schema: &Schema) -> bool {
    outcome.objection().is_none() || layout.keys == PartitionKey::all_of(schema)
}

/// Picks the layout to recommend. `tried` holds each layout with its index.
pub fn verdict(now: &LayoutOutcome, tried: &[(usize, &Layout, &LayoutOutcome)], schema: &Schema) -> Recommendation {
    let (advisable, ruled_out): (Vec<_>, Vec<_>) =
        tried.iter().copied().partition(|(_, layout, outcome)| is_advisable(layout, outcome, schema));
    let least = advisable.iter().map(|(.., outcome)| outcome.cost.value).min().unwrap_or(u64::MAX) as f64;
    let effort = |layout: &Layout| match (&layout.order, layout.keys.len()) {
        (SortOrder::Compacted, _) => (0, 0),
        (SortOrder::Arrival, keys) => (1, keys),
        (SortOrder::Clustered(columns), _) => (2, columns.len()),
        (order, keys) => (3, keys + order.columns().len()),
    };
    let is_worth_it = |cost: u64| (cost as f64) < now.cost.value as f64 * (1.0 - LEAST_SAVING);
    let tied = advisable
        .iter()
        .filter(|(.., outcome)| outcome.cost.value as f64 <= least * (1.0 + TIE) && is_worth_it(outcome.cost.value));
    let best = tied.min_by_key(|(_, layout, outcome)| (effort(layout), outcome.cost.value));
    let advice = best.map_or(Advice::Leave, |(_, layout, _)| match &layout.order {
        SortOrder::Compacted => Advice::Optimize,
        _ if **layout == Layout::compaction(schema) => Advice::Compact,
        SortOrder::Arrival if !layout.keys.is_empty() => {
            Advice::Partition(layout.keys.iter().map(|key| key.sql(schema)).collect())
        }
        SortOrder::Clustered(columns) => Advice::Cluster(columns.iter().map(|column| schema[*column].name()).collect()),
        _ => Advice::Other(layout.sql(schema)),
    });
    let is_unpartitioned = best.map_or(schema.partition_columns.is_empty(), |(_, layout, _)| layout.keys.is_empty());
    let ruled_out =
        ruled_out.iter().min_by_key(|(.., outcome)| outcome.cost.value).filter(|_| is_unpartitioned || best.is_none());
    Recommendation {
        advice,
        best: best.map(|(index, ..)| *index),
        is_unpartitioned,
        ruled_out: ruled_out.map(|(index, ..)| *index),
    }
}

/// The layouts to try: compaction, no partitions, and clustering or partitioning by the most filtered columns.
pub fn candidates(uses: ColumnUses, schema: &Schema) -> Vec<Layout> {
    let mut weights: IndexMap<ColumnId, u64> = IndexMap::new();
    uses.iter().for_each(|(weight, columns)| {
        columns.iter().for_each(|column| *weights.entry(*column).or_default() += u64::from(*weight))
    });
    let mut columns: Vec<ColumnId> =
        weights.keys().copied().filter(|column| schema[*column].ty.has_logged_bounds()).collect();
    columns.sort_by_key(|column| std::cmp::Reverse(weights[column]));
    columns.truncate(MOST_CLUSTERING_KEYS);
    let (today, unpartitioned) = (PartitionKey::all_of(schema), |order| Layout { keys: Vec::new(), order });
    let mut layouts = vec![Layout::compaction(schema)];
    layouts.extend((!today.is_empty()).then_some(Layout::ARRIVAL));
    for subset in 1..1_u32 << columns.len() {
        let keys: Vec<ColumnId> = columns
            .iter()
            .enumerate()
            .filter(|(index, _)| subset >> index & 1 == 1)
            .map(|(_, column)| *column)
            .collect();
        // With three keys or more, only the most used columns are tried.
        layouts
            .extend((keys.len() <= 2 || columns.starts_with(&keys)).then(|| unpartitioned(SortOrder::Clustered(keys))));
    }
    for column in columns.iter().take(2).copied().chain(today.iter().map(|key| key.column)) {
        let plain = PartitionKey::new(column, Transform::Identity, schema)
            .ok()
            .filter(|_| !schema[column].ty.is_time() || schema[column].ty == Type::Date);
        for key in plain.into_iter().chain(PartitionKey::periods_of(column, schema)) {
            layouts.push(Layout { keys: vec![key], order: SortOrder::Arrival });
            // Inside partitions, a second key helps only where every query names the first.
            let others: Vec<ColumnId> = columns.iter().copied().filter(|other| *other != column).take(2).collect();
            let is_always_used = uses.iter().all(|(_, used)| used.contains(&column));
            layouts.extend(
                (is_always_used && !others.is_empty())
                    .then(|| Layout { keys: vec![key], order: SortOrder::ZOrder(others) }),
            );
        }
    }
    let mut distinct = Vec::new();
    layouts.into_iter().for_each(|layout| distinct.extend((!distinct.contains(&layout)).then_some(layout)));
    distinct
}
