//! Groups the containers that a plan cannot tell apart, so that a million files need only a few evaluations.
//!
//! A test of values depends only on a column's null and NaN marks, and on where its min and max lie among the values
//! that the filters name. Any other test depends on the min and the max themselves.

use std::ops::Range;

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};

use super::condition::ConditionTest;
use super::plan::{PruningPlan, Stage};
use super::value_set::{Cut, cuts_below};
use crate::model::{Bounds, ColumnId, ContainerStats, StatsReading, Value};

/// The containers that are grouped at a time.
pub const CONTAINERS_PER_BATCH: usize = 16_384;

/// What some stages of a plan can see of a container.
pub struct Equivalence {
    /// Each column's cuts in ascending order, or `None` if its bounds count as they are.
    columns: IndexMap<ColumnId, Option<Vec<Cut>>>,
    reading: StatsReading,
}

/// Some containers, in classes whose members those stages judge alike.
pub struct EquivalenceClasses {
    /// For each container.
    pub class_of: Vec<u32>,
    /// For each class, its first container and its size.
    classes: Vec<(usize, u64)>,
}

impl Equivalence {
    pub fn new(plan: &PruningPlan, stages: [Stage; 2]) -> Equivalence {
        let mut columns = IndexMap::new();
        for at_stage in stages.map(|stage| plan.filters_at(stage)) {
            at_stage.needs.iter().for_each(|needs| _ = columns.entry(needs.column).or_insert(Some(Vec::new())));
            for condition in at_stage.conditions() {
                for column in condition.columns() {
                    match (columns.entry(*column).or_insert(Some(Vec::new())), &condition.test) {
                        (Some(cuts), ConditionTest::Values { through: None, wanted, .. }) => {
                            cuts.extend_from_slice(wanted.cuts())
                        }
                        (cuts, _) => *cuts = None,
                    }
                }
            }
        }
        columns.values_mut().flatten().for_each(|cuts| cuts.sort_unstable());
        Equivalence { columns, reading: plan.reading }
    }

    /// `kinds` has a small number for each container of `range`, and keeps apart those that differ in anything else.
    #[inline(never)]
    pub fn classes(&self, containers: &ContainerStats, range: Range<usize>, kinds: Vec<u32>) -> EquivalenceClasses {
        let mut class_of = kinds;
        for (column, cuts) in &self.columns {
            let Some(bounds) = containers.columns.get(column) else { continue };
            let (mut keys, mut values) = (IndexSet::<_, FixedState>::default(), IndexSet::default());
            let mut last = ([u32::MAX; 4], 0);
            for (container, class) in range.clone().zip(&mut class_of) {
                let Bounds { low, high, nulls, nan, distrusted } = bounds.get(container, self.reading);
                let marks = nulls as u32 | (nan as u32) << 8 | u32::from(distrusted) << 16;
                let (low, high) = (place(low, cuts, &mut values), place(high, cuts, &mut values));
                if (*class, marks, low, high) != last.0.into() {
                    let key = [*class, marks, low, high];
                    last = (key, keys.insert_full(key).0 as u32);
                }
                *class = last.1;
            }
        }
        let mut classes = vec![(0, 0); class_of.iter().max().map_or(0, |last| *last as usize + 1)];
        for (container, class) in range.zip(&class_of).rev() {
            classes[*class as usize] = (container, classes[*class as usize].1 + 1);
        }
        EquivalenceClasses { class_of, classes }
    }
}

/// Equal for two ends that no test tells apart. It is 0 for a missing one.
#[inline(always)]
fn place<'a>(end: Option<Value<'a>>, cuts: &Option<Vec<Cut>>, values: &mut IndexSet<Value<'a>, FixedState>) -> u32 {
    match (end, cuts) {
        (None, _) => 0,
        (Some(Value::Number(number)), Some(cuts)) if cuts.len() <= 4 => {
            let is_below =
                |cut: &&Cut| matches!(cut.value, Value::Number(at) if at < number || (at == number && !cut.after));
            cuts.iter().filter(is_below).count() as u32 + 1
        }
        (Some(value), Some(cuts)) => cuts_below(cuts, &value) as u32 + 1,
        (Some(value), None) if values.last() == Some(&value) => values.len() as u32,
        (Some(value), None) => values.insert_full(value).0 as u32 + 1,
    }
}

impl EquivalenceClasses {
    /// What `judge` makes of each class, from its first container and its size. An empty class gives the default.
    pub fn judged<T: Default>(&self, mut judge: impl FnMut(usize, u64) -> T) -> Vec<T> {
        self.classes.iter().map(|&(first, size)| if size == 0 { T::default() } else { judge(first, size) }).collect()
    }
}
