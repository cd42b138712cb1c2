//! The chart's bars as a sorted table, a window at a time.

use std::ops::Range;

use super::skipping::Answer;
use super::{Context, Open};
use crate::model::{ColumnId, Nulls, Problem, Shown, Value};
use crate::protocol::{Entry, Focus, Listing, Query, Sort, SortKey};
use crate::scan::View;

/// Kept, so that scrolling does not sort again.
pub struct Sorted {
    of: (Focus, Sort),
    zones: Vec<usize>,
}

fn sorted_zones(view: &View, columns: &[ColumnId], sort: Sort) -> Vec<usize> {
    let bounds =
        |zone, place: usize| columns.get(place).map(|column| view.zones.bounds(zone, *column)).unwrap_or_default();
    let number = |number: u64| Value::Number(number.into());
    let mut zones: Vec<usize> = (0..view.zones.len()).collect();
    zones.sort_by_cached_key(|&zone| match sort.key {
        SortKey::Position => None,
        SortKey::Verdict => Some(Value::Number(-(view.looks[zone] as i128))),
        SortKey::Rows => view.zones.rows[zone].map(number),
        SortKey::Bytes => Some(number(view.zones.bytes[zone])),
        SortKey::Low(place) => bounds(zone, place).low,
        SortKey::High(place) => bounds(zone, place).high,
    });
    if sort.descending {
        zones.reverse();
    }
    zones
}

impl Open {
    pub(super) async fn list(
        &mut self,
        query: &Query,
        focus: &Focus,
        sort: Sort,
        window: Range<usize>,
        context: Context<'_>,
    ) -> Result<Listing, Problem> {
        let table = &mut self.table;
        let answer = Answer::to(query, &mut self.latest, table, context).await?;
        let columns = answer.columns(table, focus.column.as_ref());
        focus.level.load(table, &columns, answer.scan(), context.job).await?;
        let view = View::new(table, focus.level, &columns, answer.scan(), answer.matches.as_ref());
        let of = (focus.clone(), sort);
        let sorted = answer.sorted.take().filter(|sorted| sorted.of == of);
        let sorted =
            answer.sorted.insert(sorted.unwrap_or_else(|| Sorted { of, zones: sorted_zones(&view, &columns, sort) }));
        let show = |zone, column: ColumnId| {
            let bounds = view.zones.bounds(zone, column);
            let show = |end: Value| Shown::of(&end, table.schema[column].ty, &answer.predicate.session.zone);
            [bounds.low, bounds.high]
                .map(|end| if bounds.nulls == Nulls::All { Some(Shown::Null) } else { end.map(show) })
        };
        let entry = |&zone: &usize| Entry {
            zone,
            unit: view.units[zone],
            path: table.path(view.units[zone].file).into(),
            look: view.looks[zone],
            rows: view.zones.rows[zone],
            bytes: view.zones.bytes[zone],
            matching: answer.matches.as_ref().map(|matches| matches.of(view.units[zone]).matching),
            bounds: columns.iter().map(|column| show(zone, *column)).collect(),
        };
        Ok(Listing {
            total: sorted.zones.len(),
            start: window.start,
            columns: columns.iter().map(|column| table.schema[*column].name()).collect(),
            entries: sorted.zones.iter().take(window.end).skip(window.start).map(entry).collect(),
        })
    }
}
