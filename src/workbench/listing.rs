//! The chart's bars as a sorted table, a window at a time.

use std::ops::Range;

use super::context::Context;
use super::open_table::Open;
use super::scan_result::Answer;
use crate::import::Table;
use crate::model::{ColumnId, Nulls, Problem, Shown, Value};
use crate::protocol::{Entry, Focus, Listing, Query, Sort, SortKey};
use crate::scan::View;

fn sorted_zones(view: &View, table: &Table, sort: Sort) -> Vec<usize> {
    let zones = view.zones(table);
    let bounds =
        |zone, place: usize| view.columns.get(place).map(|column| zones.bounds(zone, *column)).unwrap_or_default();
    let number = |number: u64| Value::Number(number.into());
    let mut order: Vec<usize> = (0..zones.len()).collect();
    // The sort is stable, so a file's row groups stay in their order.
    order.sort_by_cached_key(|&zone| match sort.key {
        SortKey::Name => Some(Value::Bytes(table.path(view.unit(zone).file).as_bytes().into())),
        SortKey::Verdict => Some(Value::Number(-(view.looks[zone] as i128))),
        SortKey::Rows => zones.rows[zone].map(number),
        SortKey::Bytes => Some(number(zones.bytes[zone])),
        SortKey::Low(place) => bounds(zone, place).low,
        SortKey::High(place) => bounds(zone, place).high,
    });
    if sort.descending {
        order.reverse();
    }
    order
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
        let view = answer.view(table, focus, context).await?;
        let (zones, columns) = (view.zones(table), &view.columns);
        let kept = answer.sorted.take().filter(|(by, _)| *by == sort);
        let (_, sorted) = answer.sorted.insert(kept.unwrap_or_else(|| (sort, sorted_zones(&view, table, sort))));
        let show = |zone, column: ColumnId| {
            let bounds = zones.bounds(zone, column);
            let show = |end: Value| Shown::of(&end, table.schema[column].ty, &answer.predicate.session.zone);
            [bounds.low, bounds.high]
                .map(|end| if bounds.nulls == Nulls::All { Some(Shown::Null) } else { end.map(show) })
        };
        let entry = |&zone: &usize| Entry {
            zone,
            unit: view.unit(zone),
            path: table.path(view.unit(zone).file).into(),
            look: view.looks[zone],
            rows: zones.rows[zone],
            bytes: zones.bytes[zone],
            matching: answer.matches.as_ref().map(|matches| matches.of(view.unit(zone)).matching),
            bounds: columns.iter().map(|column| show(zone, *column)).collect(),
        };
        // A list that has become shorter shows its end.
        let start = if window.start < sorted.len() { window.start } else { sorted.len().saturating_sub(window.len()) };
        Ok(Listing {
            total: sorted.len(),
            start,
            columns: columns.iter().map(|column| table.schema[*column].name()).collect(),
            entries: sorted.iter().skip(start).take(window.len()).map(entry).collect(),
        })
    }
}
