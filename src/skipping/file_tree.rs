//! Counts the files that a plan opens without testing each, so that thousands of statements can be judged.
//!
//! The files are kept in a k-d tree by their bounds. The evaluator skips a whole node by the bounds that enclose its
//! files, and opens a whole node if each of them must match. The count equals that of a [`Scan`](super::Scan).

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use crate::formats::Table;
use crate::model::{Bounds, ColumnId, ContainerStats, Error, FileTotals, Job, Nan, Nulls, StatsReading, Value};
use crate::pruning::{Condition, ConditionTest, Filter, OnlyColumns, PruningPlan, PruningStatistics, Stage};

const FILES_PER_LEAF: usize = 8;
/// Past this many files in all the trees, they are built anew.
const MOST_FILES_IN_TREES: usize = 4_000_000;

/// The trees of one version of a table, one for each set of columns that has been filtered on.
#[derive(Default)]
pub struct FileTrees {
    total_bytes: OnceCell<u64>,
    extents: HashMap<(ColumnId, bool), Vec<Extent>>,
    trees: HashMap<(Vec<ColumnId>, bool), FileTree>,
}

/// One end of a file's range: its rank among all the column's ends, and the file.
type End = (u32, u32);

/// What some files have in common in one column.
#[derive(Clone, Copy)]
struct Extent {
    /// The least and the greatest. A missing end is below or above all others.
    lows: [End; 2],
    highs: [End; 2],
    /// A bit for each kind of [`Nulls`] that occurs.
    nulls: u8,
    nan: Nan,
    /// Some file has only one value.
    has_constant: bool,
}

impl Extent {
    fn of_each(files: &ContainerStats, column: ColumnId, reading: StatsReading) -> Vec<Extent> {
        let (mut extents, mut ends) = (Vec::with_capacity(files.len()), Vec::<(Value, u32, bool)>::new());
        for file in 0..files.len() as u32 {
            let bounds = files.read(file as usize, column, reading);
            let (lows, highs, has_constant) = ([(0, file); 2], [(u32::MAX, file); 2], bounds.only_value().is_some());
            extents.push(Extent { lows, highs, nulls: 1 << bounds.nulls as u8, nan: bounds.nan, has_constant });
            ends.extend(
                bounds.low.map(|low| (low, file, false)).into_iter().chain(bounds.high.map(|it| (it, file, true))),
            );
        }
        ends.sort_by(|a, b| a.0.cmp(&b.0));
        let mut rank = 1;
        for same in ends.chunk_by(|a, b| a.0 == b.0) {
            for &(_, file, is_high) in same {
                let extent = &mut extents[file as usize];
                *(if is_high { &mut extent.highs } else { &mut extent.lows }) = [(rank, file); 2];
            }
            rank += same.len() as u32;
        }
        extents
    }

    fn and(self, other: Extent) -> Extent {
        let both = |a: [End; 2], b: [End; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        Extent {
            lows: both(self.lows, other.lows),
            highs: both(self.highs, other.highs),
            nulls: self.nulls | other.nulls,
            nan: self.nan.max(other.nan),
            has_constant: self.has_constant || other.has_constant,
        }
    }

    fn has(self, nulls: Nulls) -> bool {
        self.nulls & (1 << nulls as u8) != 0
    }

    /// How much a split by this column separates the files. Ranges that lie apart count most.
    fn spread(self) -> (u32, u32) {
        let ([least_low, most_low], [least_high, most_high]) = (self.lows.map(|it| it.0), self.highs.map(|it| it.0));
        (most_low.saturating_sub(least_high), (most_low - least_low).max(most_high - least_high))
    }
}

/// An [`Extent`] as values.
struct NodeRanges {
    /// It holds each file's range.
    outer: Bounds<'static>,
    /// From the greatest min to the least max. Each file's range holds it, unless it is reversed.
    inner: Bounds<'static>,
}

struct TreeNode {
    files: Range<usize>,
    totals: FileTotals,
    /// By the tree's columns.
    extents: Vec<Extent>,
    /// Most nodes are never tested, and a few are tested by every statement.
    ranges: OnceCell<Box<[NodeRanges]>>,
    halves: Option<Box<[TreeNode; 2]>>,
}

struct FileTree {
    order: Vec<u32>,
    root: TreeNode,
}

/// Puts the files with lesser keys first, and returns where the others start. That is near the middle, and keeps equal
/// keys together if it can, so that a partition becomes one node.
fn split<K: Ord + Copy>(order: &mut [u32], key: impl Fn(u32) -> K) -> usize {
    let middle = order.len() / 2;
    let (below, pivot, above) = order.select_nth_unstable_by_key(middle, |file| key(*file));
    let pivot = key(*pivot);
    below.sort_by_key(|file| key(*file) == pivot);
    above.sort_by_key(|file| key(*file) != pivot);
    let ends = [
        below.partition_point(|file| key(*file) != pivot),
        middle + 1 + above.partition_point(|file| key(*file) == pivot),
    ];
    ends.into_iter()
        .filter(|end| (1..order.len()).contains(end))
        .min_by_key(|end| end.abs_diff(middle))
        .unwrap_or(middle)
}

impl TreeNode {
    /// `order` is not empty, and starts at `start` of the tree's.
    fn new(order: &mut [u32], start: usize, columns: &[&[Extent]], bytes: &[u64]) -> TreeNode {
        let of_all = |each: &&[Extent]| order.iter().map(|file| each[*file as usize]).reduce(Extent::and);
        let (extents, mut totals) = (Vec::from_iter(columns.iter().filter_map(of_all)), FileTotals::default());
        order.iter().for_each(|file| totals.add(Some(bytes[*file as usize])));
        let files = start..start + order.len();
        let widest = (0..columns.len()).max_by_key(|column| extents[*column].spread());
        let halves = widest.filter(|_| order.len() > FILES_PER_LEAF).map(|column| {
            let centre = |Extent { lows, highs, nulls, .. }| (u64::from(lows[0].0) + u64::from(highs[0].0), nulls);
            let middle = split(order, |file| centre(columns[column][file as usize]));
            let (first, second) = order.split_at_mut(middle);
            Box::new([
                TreeNode::new(first, start, columns, bytes),
                TreeNode::new(second, start + middle, columns, bytes),
            ])
        });
        TreeNode { files, totals, extents, ranges: OnceCell::new(), halves }
    }
}

/// A node as one container, whose bounds enclose those of its files.
#[derive(Clone, Copy)]
struct Enclosing<'a> {
    search: &'a TreeSearch<'a>,
    node: &'a TreeNode,
}

impl Enclosing<'_> {
    fn column(&self, column: ColumnId) -> Option<(&Extent, &NodeRanges)> {
        let (columns, node) = (self.search.columns, self.node);
        let index = columns.iter().position(|it| *it == column)?;
        let find = || columns.iter().zip(&node.extents).map(|(column, extent)| self.ranges(*column, extent)).collect();
        Some((&node.extents[index], &node.ranges.get_or_init(find)[index]))
    }

    fn ranges(&self, column: ColumnId, extent: &Extent) -> NodeRanges {
        let of = |(_, file): End| self.search.table.files.read(file as usize, column, self.search.plan.reading);
        let between = |low, high| {
            Bounds::copy_of(&Bounds { low: of(low).low, high: of(high).high, nulls: Nulls::None, ..Bounds::default() })
        };
        let only = [Nulls::None, Nulls::All].into_iter().find(|nulls| extent.nulls == 1 << *nulls as u8);
        let nulls = only.unwrap_or(if extent.has(Nulls::Maybe) { Nulls::Maybe } else { Nulls::Some });
        NodeRanges {
            outer: Bounds { nulls, nan: extent.nan, ..between(extent.lows[0], extent.highs[1]) },
            inner: between(extent.lows[1], extent.highs[0]),
        }
    }

    /// Whether the filter may match in every one of the files.
    fn all_may_match(&self, filter: &Filter) -> bool {
        match filter {
            Filter::All(filters) => filters.iter().all(|filter| self.all_may_match(filter)),
            Filter::Any(filters) => filters.iter().any(|filter| self.all_may_match(filter)),
            Filter::Leaf(condition) => self.all_may_meet(condition),
        }
    }

    fn all_may_meet(&self, condition: &Condition) -> bool {
        let session = &self.search.plan.session;
        let ConditionTest::Values { column, null, .. } = condition.test else {
            // It sees only constants, so the files must agree on those.
            let is_alike = |column: &ColumnId| {
                self.column(*column).is_some_and(|(it, ranges)| !it.has_constant || ranges.outer.only_value().is_some())
            };
            return condition.columns().iter().all(is_alike) && condition.evaluate(self, session).may_match();
        };
        let Some((extent, NodeRanges { outer, inner })) = self.column(column) else { return false };
        match () {
            _ if null && !extent.has(Nulls::None) => true,
            _ if extent.has(Nulls::All) => false,
            _ if extent.lows[1].0 <= extent.highs[0].0 => condition.evaluate(inner, session).may_match(),
            _ => condition.admits_all_within(outer, session),
        }
    }
}

impl PruningStatistics for Enclosing<'_> {
    fn bounds(&self, column: ColumnId) -> Bounds<'_> {
        self.column(column).map(|(_, ranges)| ranges.outer.borrowed()).unwrap_or_default()
    }
}

struct TreeSearch<'a> {
    table: &'a Table,
    plan: &'a PruningPlan,
    /// In ascending order.
    columns: &'a [ColumnId],
    partition_ids: &'a [ColumnId],
    order: &'a [u32],
}

/// A part of a stage's filters, all of which must hold.
type StageConjunct<'a> = (Stage, &'a Filter);

fn add_conjuncts<'a>(stage: Stage, filter: &'a Filter, all: &mut Vec<StageConjunct<'a>>) {
    match filter {
        Filter::All(filters) => filters.iter().for_each(|filter| add_conjuncts(stage, filter, all)),
        _ => all.push((stage, filter)),
    }
}

impl<'a> TreeSearch<'a> {
    fn skips(&self, conjuncts: &[StageConjunct], statistics: impl PruningStatistics + Copy) -> bool {
        conjuncts.iter().any(|(stage, filter)| {
            let of_partitions = OnlyColumns(self.partition_ids, statistics);
            let statistics: &dyn PruningStatistics =
                if *stage == Stage::Partitions { &of_partitions } else { &statistics };
            !filter.may_match(statistics, &self.plan.session)
                && self.plan.filters_at(*stage).lacking(statistics).is_none()
        })
    }

    /// Tests the conjuncts from `first` on. The others may match in all of the node's files, as a node above it showed.
    fn add_opened(
        &self,
        node: &TreeNode,
        conjuncts: &mut Vec<StageConjunct<'a>>,
        first: usize,
        opened: &mut FileTotals,
    ) {
        let (enclosing, files, end) = (Enclosing { search: self, node }, &self.table.files, conjuncts.len());
        if self.skips(&conjuncts[first..], enclosing) {
            return;
        }
        for index in first..end {
            if !enclosing.all_may_match(conjuncts[index].1) {
                conjuncts.push(conjuncts[index]);
            }
        }
        if conjuncts.len() == end {
            *opened = FileTotals {
                files: opened.files + node.totals.files,
                bytes: opened.bytes.saturating_add(node.totals.bytes),
            };
        } else if let Some(halves) = &node.halves {
            halves.iter().for_each(|half| self.add_opened(half, conjuncts, end, opened));
        } else {
            let own = self.order[node.files.clone()].iter().map(|file| *file as usize);
            let left = own.filter(|file| !self.skips(&conjuncts[end..], self.plan.statistics(files, *file)));
            left.for_each(|file| opened.add(Some(files.bytes[file])));
        }
        conjuncts.truncate(end);
    }
}

impl FileTrees {
    /// The same as the table's own total, which takes a pass over its files each time.
    pub fn total_bytes(&self, table: &Table) -> u64 {
        *self.total_bytes.get_or_init(|| table.files.total_bytes())
    }

    /// The files that are left after partition pruning and file statistics. `table` must be the same in every call.
    pub async fn opened(&mut self, table: &mut Table, plan: &PruningPlan, job: &dyn Job) -> Result<FileTotals, Error> {
        let mut opened = FileTotals::default();
        if table.files.is_empty() {
            return Ok(opened);
        }
        let is_usable = |column: &ColumnId| table.has_file_statistics() || table.schema.is_partition(*column);
        let mut columns = Vec::from_iter(plan.columns.iter().copied().filter(is_usable));
        columns.extend(table.schema.partition_field_ids());
        columns.sort_unstable();
        // Partition values without an offset are read in the session's zone.
        if table.zone() != &plan.session.zone {
            *self = FileTrees::default();
        }
        table.load_columns(&columns, &plan.session.zone, job).await?;
        let (key, files) = ((columns, plan.reading == StatsReading::Proven), &table.files);
        if !self.trees.contains_key(&key) && self.trees.len() * files.len() > MOST_FILES_IN_TREES {
            *self = FileTrees::default();
        }
        let tree = self.trees.entry(key.clone()).or_insert_with(|| {
            for column in &key.0 {
                self.extents.entry((*column, key.1)).or_insert_with(|| Extent::of_each(files, *column, plan.reading));
            }
            let extents = Vec::from_iter(key.0.iter().map(|column| &self.extents[&(*column, key.1)][..]));
            let mut order = Vec::from_iter(0..files.len() as u32);
            FileTree { root: TreeNode::new(&mut order, 0, &extents, &files.bytes), order }
        });
        let (partition_ids, mut conjuncts) = (&table.schema.partition_ids(), Vec::new());
        for stage in [Stage::Partitions].into_iter().chain(table.has_file_statistics().then_some(Stage::FileStatistics))
        {
            plan.filters_at(stage).filters.iter().for_each(|(_, filter)| add_conjuncts(stage, filter, &mut conjuncts));
        }
        TreeSearch { table, plan, columns: &key.0, partition_ids, order: &tree.order }.add_opened(
            &tree.root,
            &mut conjuncts,
            0,
            &mut opened,
        );
        Ok(opened)
    }
}
