//! Prunes pages. Pages of different columns do not line up, so their results are combined as row ranges.

use std::ops::Range;

use super::condition::{Condition, PruningStatistics};
use super::filter::Filter;
use super::plan::{PruningPlan, Stage};
use super::value_set::{Cut, ValueSet};
use crate::model::{Bounds, ColumnId, Value};

/// Rows within one row group.
#[derive(Clone, Debug, PartialEq)]
pub struct RowRanges(ValueSet);

fn row(number: u64) -> Value<'static> {
    Value::Number(number.into())
}

impl RowRanges {
    fn of(ranges: impl IntoIterator<Item = Range<u64>>) -> ValueSet {
        ValueSet::of(ranges.into_iter().map(|range| (Cut::before(row(range.start)), Cut::before(row(range.end)))))
    }

    pub fn intersection(all: impl Iterator<Item = RowRanges>) -> RowRanges {
        RowRanges(ValueSet::intersection(all.map(|ranges| ranges.0)))
    }

    pub fn union(all: [RowRanges; 2]) -> RowRanges {
        RowRanges(ValueSet::union(all.into_iter().map(|ranges| ranges.0)))
    }

    pub fn count(&self) -> u64 {
        let number = |cut: Option<Cut>| cut.and_then(|cut| cut.value.as_number()).unwrap_or(0) as u64;
        self.0.intervals().into_iter().map(|(start, end)| number(end) - number(start)).sum()
    }

    pub fn touches(&self, range: &Range<u64>) -> bool {
        !range.is_empty() && self.0.overlaps(Some(&row(range.start)), Some(&row(range.end - 1)))
    }
}

/// The pages of a column, each with its rows. `None` if it has no page index.
type PagesOf<'a> = &'a dyn Fn(ColumnId) -> Option<&'a [(Range<u64>, Bounds<'static>)]>;

impl PruningPlan {
    /// The rows of a row group that may match each filter, given what is known of the whole `group` and of its pages.
    pub fn rows_to_read(&self, rows: u64, group: &dyn PruningStatistics, pages_of: PagesOf) -> Vec<(usize, RowRanges)> {
        let filters = self.filters_at(Stage::Pages).filters.iter();
        filters.map(|(part, filter)| (*part, RowRanges(self.rows_for(filter, rows, group, pages_of)))).collect()
    }

    fn rows_for(&self, filter: &Filter, rows: u64, group: &dyn PruningStatistics, pages_of: PagesOf) -> ValueSet {
        let of_each = |filter| self.rows_for(filter, rows, group, pages_of);
        match filter {
            Filter::All(filters) => ValueSet::intersection(filters.iter().map(of_each)),
            Filter::Any(filters) => ValueSet::union(filters.iter().map(of_each)),
            Filter::Leaf(_) if !filter.may_match(group, &self.session) => ValueSet::default(),
            Filter::Leaf(condition) => {
                self.rows_by_pages(condition, group, pages_of).unwrap_or_else(|| RowRanges::of(Some(0..rows)))
            }
        }
    }

    fn rows_by_pages(
        &self,
        condition: &Condition,
        group: &dyn PruningStatistics,
        pages_of: PagesOf,
    ) -> Option<ValueSet> {
        let [column] = *condition.columns() else { return None };
        let may_match = |page: &Bounds| {
            condition.evaluate(&page.borrowed().within(group.bounds(column)), &self.session).may_match()
        };
        Some(RowRanges::of(pages_of(column)?.iter().filter(|(_, page)| may_match(page)).map(|(rows, _)| rows.clone())))
    }
}
