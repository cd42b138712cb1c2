//! Groups the containers that a plan cannot tell apart, so that a million files need only a few evaluations.
//!
//! A test of values depends only on a column's null and NaN marks, and on where its min and max lie among the values
//! that the filters name. Any other test depends on the min and the max themselves.

use std::ops::{Range, RangeInclusive};

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};

use super::condition::ConditionTest;
use super::plan::{PruningPlan, Stage};
use super::value_set::{Cut, cuts_below};
use crate::model::{Bounds, ColumnId, ContainerStats, Nan, Nulls, StatsReading, Value};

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
            let (mut last, mut last_key) = (None::<SameClass>, ([u32::MAX; 4], 0));
            for (container, class) in range.clone().zip(&mut class_of) {
                let numbers = bounds.numbers(container, self.reading);
                if let (Some(last), Some(([low, high], nulls, nan))) = (&last, numbers)
                    && last.marks == (*class, nulls, nan)
                    && last.ends[0].contains(&low)
                    && last.ends[1].contains(&high)
                {
                    *class = last.class;
                    continue;
                }
                let Bounds { low, high, nulls, nan, distrusted } = bounds.get(container, self.reading);
                let marks = nulls as u32 | (nan as u32) << 8 | u32::from(distrusted) << 16;
                let places = [place(low, cuts, &mut values), place(high, cuts, &mut values)];
                if (*class, marks, places[0], places[1]) != last_key.0.into() {
                    let key = [*class, marks, places[0], places[1]];
                    last_key = (key, keys.insert_full(key).0 as u32);
                }
                last = numbers.map(|(ends, ..)| SameClass {
                    marks: (*class, nulls, nan),
                    ends: [0, 1].map(|end| numbers_at(places[end], ends[end], cuts)),
                    class: last_key.1,
                });
                *class = last_key.1;
            }
        }
        let mut classes = vec![(0, 0); class_of.iter().max().map_or(0, |last| *last as usize + 1)];
        for (container, class) in range.zip(&class_of).rev() {
            classes[*class as usize] = (container, classes[*class as usize].1 + 1);
        }
        EquivalenceClasses { class_of, classes }
    }
}

/// What a container with numbers for bounds must have to join the class of the one before it, as most do.
struct SameClass {
    /// The first is its class by the earlier columns.
    marks: (u32, Nulls, Nan),
    ends: [RangeInclusive<i64>; 2],
    class: u32,
}

/// The numbers that share the [`place`] of `number`.
#[inline(always)]
fn numbers_at(place: u32, number: i64, cuts: &Option<Vec<Cut>>) -> RangeInclusive<i64> {
    let Some(cuts) = cuts else { return number..=number };
    let first_above = |cut: &Cut| cut.value.as_number().map_or(i128::MAX, |at| at.saturating_add(cut.after.into()));
    let (below, above) = cuts.split_at(place as usize - 1);
    let ends = [
        below.last().map_or(i128::MIN, first_above),
        above.first().map_or(i128::MAX, |it| first_above(it).saturating_sub(1)),
    ];
    let [first, last] = ends.map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    first..=last
}

/// Equal for two ends that no test tells apart. It is 0 for a missing one.
#[inline(always)]
fn place<'a>(end: Option<Value<'a>>, cuts: &Option<Vec<Cut>>, values: &mut IndexSet<Value<'a>, FixedState>) -> u32 {
    match (end, cuts) {
        (None, _) => 0,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn containers_share_a_class_only_where_their_ends_lie_between_the_same_cuts() {
        let mut random = fastrand::Rng::with_seed(5);
        for middle in [0, i64::MIN, i64::MAX].repeat(100) {
            let number = |random: &mut fastrand::Rng| Value::Number(i128::from(middle) + random.i128(-3..=3));
            let mut cuts =
                Vec::from_iter((0..random.u8(..4)).map(|_| Cut { value: number(&mut random), after: random.bool() }));
            cuts.sort();
            let cuts = (random.u8(..4) > 0).then_some(cuts);
            let all = Vec::from_iter((0..60).map(|_| {
                let [low, high] = [(); 2].map(|()| (random.u8(..20) > 0).then(|| number(&mut random)));
                let nulls = if random.u8(..9) > 0 { Nulls::None } else { Nulls::Some };
                Bounds { low, high, nulls, distrusted: random.u8(..20) == 0, ..Bounds::default() }
            }));
            let containers =
                ContainerStats { columns: [(0, all.iter().cloned().collect())].into(), ..Default::default() };
            let columns = IndexMap::from_iter([(0, cuts.clone())]);
            let equivalence = Equivalence { columns, reading: StatsReading::Proven };
            let class_of = equivalence.classes(&containers, 0..all.len(), vec![0; all.len()]).class_of;
            let seen = |Bounds { low, high, nulls, distrusted, .. }: &Bounds| {
                let below = |end: &Value| cuts.as_ref().map_or(end.as_number(), |it| Some(cuts_below(it, end) as i128));
                (low.as_ref().map(below), high.as_ref().map(below), *nulls, *distrusted)
            };
            for (a, b) in (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                assert_eq!(class_of[a] == class_of[b], seen(&all[a]) == seen(&all[b]));
            }
        }
    }
}
