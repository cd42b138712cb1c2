//! Chooses the layouts that a search tries, and the queries that it ranks them by.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::outcome::{ColumnUses, LayoutOutcome, PartitionCheck};
use super::recommendation::is_advisable;
use crate::layout::sampling::evenly;
use crate::model::{ColumnId, Schema, Type};
use crate::sql::{Layout, MOST_CLUSTERING_KEYS, PartitionKey, SortOrder, Transform, can_z_order};

/// How many of the best layouts of each kind and number of keys are given one key more.
const BEAM_WIDTH: usize = 10;
/// How many of the best clusterings are tried with their keys in other orders, which turns the curve.
const CLUSTERINGS_TURNED: usize = 6;
const PARTITION_COLUMNS: usize = 3;
const UNFILTERED_TIME_COLUMNS: usize = 2;
/// The bucket counts that are tried where queries use buckets without naming them.
const BUCKET_COUNTS: [u32; 2] = [16, 128];
const QUERIES_SCREENED: u64 = 48;

/// A beam search over the filtered columns. Each round adds a key to the best layouts of the last one.
pub struct Search {
    /// The keys to try, the most filtered first.
    pub columns: Vec<ColumnId>,
    /// Each layout that was tried, with its cost.
    ranked: Vec<(Layout, u64)>,
    /// The same for those that the checklist rules out, and whether only because too few queries filter on the key.
    ruled_out: Vec<(Layout, u64, bool)>,
    round: usize,
}

fn unpartitioned(order: SortOrder) -> Layout {
    Layout { keys: Vec::new(), order }
}

impl Search {
    pub const ROUNDS: usize = MOST_CLUSTERING_KEYS + 1;

    pub fn new(uses: ColumnUses, schema: &Schema) -> Search {
        let mut weights: IndexMap<ColumnId, u64> = IndexMap::new();
        for (weight, columns) in uses {
            columns.iter().for_each(|column| *weights.entry(*column).or_default() += u64::from(*weight));
        }
        let mut columns =
            Vec::from_iter(weights.keys().copied().filter(|column| schema[*column].ty.has_logged_bounds()));
        columns.sort_by_cached_key(|column| Reverse(weights[column]));
        // A time column can stand in for one that follows it, such as a status, whose few values a curve hardly separates.
        let times = (0..schema.columns.len())
            .filter(|it| schema[*it].ty.is_time() && schema[*it].indexed && !weights.contains_key(it));
        columns.extend(times.take(if columns.is_empty() { 0 } else { UNFILTERED_TIME_COLUMNS }));
        Search { columns, ranked: Vec::new(), ruled_out: Vec::new(), round: 0 }
    }

    /// The layouts of the next round, none of them tried before.
    pub fn next_round(&mut self, schema: &Schema) -> Vec<Layout> {
        self.round += 1;
        self.ranked.sort_by_cached_key(|(_, cost)| *cost);
        let layouts = match self.round {
            1 => self.with_one_key(schema),
            2..=MOST_CLUSTERING_KEYS => self.with_another_key(schema),
            _ => self.turned(),
        };
        let mut new: Vec<Layout> = Vec::new();
        for layout in layouts {
            let is_known = new.contains(&layout) || self.ranked.iter().any(|(known, _)| *known == layout);
            let is_refused = matches!(&layout.order, SortOrder::ZOrder(keys) if schema.has_clustering_feature || !keys.iter().all(|key| can_z_order(*key, schema)));
            new.extend((!is_known && !is_refused).then_some(layout));
        }
        new
    }

    pub fn record(&mut self, layout: Layout, cost: u64, outcome: &LayoutOutcome, schema: &Schema) {
        if is_advisable(&layout, outcome, schema) {
            return self.ranked.push((layout, cost));
        }
        let mut failed = outcome.checklist.iter().filter(|(_, answer)| *answer != Some(true));
        self.ruled_out.push((layout, cost, failed.all(|(check, _)| matches!(check, PartitionCheck::Queries(..)))));
    }

    /// The cheapest layout that the checklist rules out.
    pub fn best_ruled_out(&self) -> Option<Layout> {
        self.ruled_out.iter().min_by_key(|(_, cost, _)| *cost).map(|(layout, ..)| layout.clone())
    }

    /// The cheapest `count` layouts of which `is_wanted` holds.
    pub fn best(&self, count: usize, is_wanted: impl Fn(&Layout) -> bool) -> Vec<Layout> {
        let mut wanted = Vec::from_iter(self.ranked.iter().filter(|(layout, _)| is_wanted(layout)));
        wanted.sort_by_cached_key(|(_, cost)| *cost);
        wanted.into_iter().take(count).map(|(layout, _)| layout.clone()).collect()
    }

    fn with_one_key(&self, schema: &Schema) -> Vec<Layout> {
        let today = PartitionKey::all_of(schema);
        let mut layouts = Vec::from_iter((!today.is_empty()).then_some(Layout::ARRIVAL));
        for &column in &self.columns {
            layouts.extend([
                Layout::ordered_by(Vec::new(), vec![column], schema),
                unpartitioned(SortOrder::Sorted(vec![(column, false)])),
            ]);
        }
        for &column in self.columns.iter().take(PARTITION_COLUMNS).chain(today.iter().map(|key| &key.column)) {
            let plain = PartitionKey::new(column, Transform::Identity, schema)
                .ok()
                .filter(|_| !schema[column].ty.is_time() || schema[column].ty == Type::Date);
            let buckets = BUCKET_COUNTS
                .into_iter()
                .filter(|_| schema.format.has_hidden_partitions() && !schema[column].ty.is_time());
            let buckets = buckets.filter_map(|count| PartitionKey::new(column, Transform::Bucket(count), schema).ok());
            let keys = plain.into_iter().chain(PartitionKey::periods_of(column, schema)).chain(buckets);
            layouts.extend(keys.map(|key| Layout { keys: vec![key], order: SortOrder::Arrival }));
        }
        layouts.extend((!today.is_empty()).then_some(Layout { keys: today, order: SortOrder::Arrival }));
        layouts
    }

    fn with_another_key(&self, schema: &Schema) -> Vec<Layout> {
        let has = |layout: &Layout, keys: usize| layout.order.columns().len() == keys;
        let is_clustered = |layout: &Layout| *layout == Layout::ordered_by(Vec::new(), layout.order.columns(), schema);
        let last = self.round - 1;
        // Partitions of a good size may be cheapest with an order that serves the other queries, which the user should see.
        let well_sized = self.ruled_out.iter().filter(|(it, _, is_well_sized)| *is_well_sized && has(it, last - 1));
        let parents = [
            self.best(BEAM_WIDTH, |it| is_clustered(it) && has(it, last)),
            self.best(BEAM_WIDTH / 2, |it| it.order.is_sort() && has(it, 1) && last == 1),
            self.best(BEAM_WIDTH / 2, |it| !it.keys.is_empty() && has(it, last - 1)),
            Vec::from_iter(well_sized.min_by_key(|(_, cost, _)| *cost).map(|(layout, ..)| layout.clone())),
        ];
        let mut layouts = Vec::new();
        for parent in parents.into_iter().flatten() {
            for &column in self.columns.iter().filter(|column| !parent.columns().contains(column)) {
                let own = parent.order.columns();
                let keys = Vec::from_iter(self.columns.iter().copied().filter(|it| own.contains(it) || *it == column));
                if let SortOrder::Sorted(first) = &parent.order {
                    let order = SortOrder::Sorted([&first[..], &[(column, false)]].concat());
                    layouts.push(Layout { keys: parent.keys.clone(), order });
                }
                if !parent.order.is_sort() || schema.format.keeps_sort_order() {
                    layouts.push(Layout::ordered_by(parent.keys.clone(), keys, schema));
                }
            }
        }
        layouts
    }

    fn turned(&self) -> Vec<Layout> {
        let mut layouts = Vec::new();
        for layout in self.best(CLUSTERINGS_TURNED, |it| matches!(it.order, SortOrder::Clustered(_))) {
            let mut keys = layout.order.columns();
            for turn in 1..=2 * keys.len() {
                keys.rotate_left(1);
                layouts.push(unpartitioned(SortOrder::Clustered(keys.clone())));
                if turn == keys.len() {
                    keys.reverse();
                }
            }
        }
        layouts
    }
}

/// Groups a large workload's queries by the columns that they filter on. Returns a few of each group, each as its index
/// and the weight that it stands for.
pub fn representatives(uses: ColumnUses) -> Vec<(usize, f64)> {
    let weight = |query: &usize| f64::from(uses[*query].0);
    if uses.len() as u64 <= QUERIES_SCREENED {
        return (0..uses.len()).map(|query| (query, weight(&query))).collect();
    }
    let mut shapes = IndexMap::<Vec<ColumnId>, Vec<usize>>::new();
    for (query, (_, columns)) in uses.iter().enumerate() {
        let mut shape = columns.clone();
        shape.sort_unstable();
        shapes.entry(shape).or_default().push(query);
    }
    let all: f64 = (0..uses.len()).map(|query| weight(&query)).sum();
    let of_shape = |queries: Vec<usize>| {
        let own: f64 = queries.iter().map(weight).sum();
        let picked = Vec::from_iter(evenly(&queries, (own / all * QUERIES_SCREENED as f64).ceil() as u64));
        let scale = own / picked.iter().map(weight).sum::<f64>().max(1.0);
        picked.into_iter().map(move |query| (query, weight(&query) * scale))
    };
    shapes.into_values().flat_map(of_shape).collect()
}
