//! The chart's bars as a sorted table, a window at a time.

use std::ops::Range;

use super::context::Context;
use super::open_table::OpenTable;
use super::statement_result::StatementResult;
use crate::formats::Table;
use crate::model::{ColumnId, DisplayValue, Error, Nulls, Value, order_by_value};
use crate::protocol::{Focus, ListedContainer, Listing, Query, Sort, SortKey};
use crate::skipping::LevelView;

fn sorted_containers<'a>(view: &'a LevelView, table: &'a Table, sort: Sort) -> Vec<usize> {
    let containers = view.containers(table);
    let bounds = |container, index: usize| {
        view.columns.get(index).map(|column| containers.bounds(container, *column)).unwrap_or_default()
    };
    let number = |number: u64| Value::Number(number.into());
    // The sorts are stable, so a file's row groups stay in their order.
    let by_value = |value: &dyn Fn(usize) -> Option<Value<'a>>| order_by_value(containers.len(), value);
    let mut order = match sort.key {
        SortKey::Position => (0..containers.len()).collect(),
        SortKey::Name => {
            by_value(&|container| Some(Value::Bytes(table.path(view.unit(container).file).as_bytes().into())))
        }
        SortKey::Verdict => by_value(&|container| Some(Value::Number(-(view.statuses[container] as i128)))),
        SortKey::Rows => by_value(&|container| containers.rows[container].map(number)),
        SortKey::Bytes => by_value(&|container| Some(number(containers.bytes[container]))),
        SortKey::Low(index) => by_value(&|container| bounds(container, index).low),
        SortKey::High(index) => by_value(&|container| bounds(container, index).high),
    };
    if sort.descending {
        order.reverse();
    }
    order
}

impl OpenTable {
    pub(super) async fn list(
        &mut self,
        query: &Query,
        focus: &Focus,
        sort: Sort,
        window: Range<usize>,
        context: Context<'_>,
    ) -> Result<Listing, Error> {
        let (answer, table) =
            StatementResult::focused(query, focus, &mut self.latest, &mut self.table, context).await?;
        let view = answer.view(table, focus, context).await?;
        let (containers, columns) = (view.containers(table), &view.columns);
        let kept = answer.sorted.take().filter(|(by, _)| *by == sort);
        answer.sorted = kept.or_else(|| Some((sort, sorted_containers(&view, table, sort))));
        let (sorted, scan) = (answer.sorted.as_ref().map_or(&[][..], |(_, sorted)| sorted), answer.scan());
        let show = |container, column: ColumnId| {
            let bounds = containers.bounds(container, column);
            let show = |end: Value| DisplayValue::of(&end, table.schema[column].ty, &answer.predicate.session.zone);
            [bounds.low, bounds.high]
                .map(|end| if bounds.nulls == Nulls::All { Some(DisplayValue::Null) } else { end.map(show) })
        };
        let entry = |&container: &usize| ListedContainer {
            container,
            unit: view.unit(container),
            path: table.path(view.unit(container).file).into(),
            status: view.statuses[container],
            skipped_at: scan.verdict(view.unit(container)),
            rows: containers.rows[container],
            bytes: containers.bytes[container],
            matching: answer.matches.as_ref().map(|matches| matches.of(view.unit(container)).matching),
            bounds: columns.iter().map(|column| show(container, *column)).collect(),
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
