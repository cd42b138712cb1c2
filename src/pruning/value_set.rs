//! Sets of values, held as sorted intervals.

use crate::model::Value;

/// A boundary between values: just before `value`, or just after it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cut {
    pub value: Value<'static>,
    pub after: bool,
}

impl Cut {
    pub fn before(value: Value<'static>) -> Option<Cut> {
        Some(Cut { value, after: false })
    }

    pub fn after(value: Value<'static>) -> Option<Cut> {
        Some(Cut { value, after: true })
    }
}

/// How many of these ascending cuts lie below `value`.
pub(super) fn cuts_below(cuts: &[Cut], value: &Value) -> usize {
    cuts.partition_point(|cut| if cut.after { cut.value < *value } else { cut.value <= *value })
}

/// An interval of values. `None` leaves that end open.
pub type ValueRange = (Option<Cut>, Option<Cut>);

/// A set of non-null values, as ascending cuts. Each cut alternately starts or ends an interval of the set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValueSet {
    starts_inside: bool,
    cuts: Vec<Cut>,
}

impl ValueSet {
    /// The union of intervals, which may overlap or be empty.
    pub fn of(intervals: impl IntoIterator<Item = ValueRange>) -> ValueSet {
        let (mut depth, mut steps) = (0, Vec::new());
        for (start, end) in intervals.into_iter().filter(|(start, end)| end.is_none() || start < end) {
            depth += i32::from(start.is_none());
            steps.extend(start.map(|cut| (cut, 1)).into_iter().chain(end.map(|cut| (cut, -1))));
        }
        steps.sort();
        let mut set = ValueSet { starts_inside: depth > 0, cuts: Vec::new() };
        for here in steps.chunk_by(|a, b| a.0 == b.0) {
            let was_inside = depth > 0;
            depth += here.iter().map(|(_, step)| step).sum::<i32>();
            if was_inside != (depth > 0) {
                set.cuts.push(here[0].0.clone());
            }
        }
        set
    }

    pub fn points<'a>(values: impl IntoIterator<Item = &'a Value<'static>>) -> ValueSet {
        ValueSet::of(values.into_iter().map(|value| (Cut::before(value.clone()), Cut::after(value.clone()))))
    }

    pub fn complement(self) -> ValueSet {
        ValueSet { starts_inside: !self.starts_inside, ..self }
    }

    pub fn union(sets: impl Iterator<Item = ValueSet>) -> ValueSet {
        ValueSet::of(sets.flat_map(|set| set.intervals()))
    }

    pub fn intersection(sets: impl Iterator<Item = ValueSet>) -> ValueSet {
        ValueSet::union(sets.map(ValueSet::complement)).complement()
    }

    pub fn intervals(&self) -> Vec<ValueRange> {
        let ends: Vec<Option<Cut>> =
            self.starts_inside.then_some(None).into_iter().chain(self.cuts.iter().cloned().map(Some)).collect();
        ends.chunks(2).map(|pair| (pair[0].clone(), pair.get(1).cloned().flatten())).collect()
    }

    pub fn is_empty(&self) -> bool {
        !self.starts_inside && self.cuts.is_empty()
    }

    pub fn is_everything(&self) -> bool {
        self.starts_inside && self.cuts.is_empty()
    }

    /// The set's values, if it is made of single values only.
    pub fn as_points(&self) -> Option<impl Iterator<Item = &Value<'static>>> {
        let pairs = self.cuts.chunks(2);
        let all_points = !self.starts_inside && pairs.clone().all(|pair| matches!(pair, [a, b] if a.value == b.value));
        all_points.then(|| pairs.map(|pair| &pair[0].value))
    }

    pub(super) fn cuts(&self) -> &[Cut] {
        &self.cuts
    }

    fn cuts_below(&self, value: &Value) -> usize {
        cuts_below(&self.cuts, value)
    }

    pub fn contains(&self, value: &Value) -> bool {
        self.overlaps(Some(value), Some(value))
    }

    /// Whether it holds every value from `low` to `high`, both included.
    pub fn covers(&self, low: Option<&Value>, high: Option<&Value>) -> bool {
        let first = low.map_or(0, |low| self.cuts_below(low));
        self.starts_inside != (first % 2 == 1) && high.map_or(self.cuts.len(), |high| self.cuts_below(high)) == first
    }

    /// Whether it holds any value from `low` to `high`, both included.
    pub fn overlaps(&self, low: Option<&Value>, high: Option<&Value>) -> bool {
        let first = low.map_or(0, |low| self.cuts_below(low));
        let inside_at_low = self.starts_inside != (first % 2 == 1);
        inside_at_low || high.map_or(self.cuts.len(), |high| self.cuts_below(high)) > first
    }
}
