//! Reads a query history from CSV, JSON or Parquet.

use indexmap::IndexSet;
use serde_json::{Map, Value as Json};

use super::history::{HistoryColumns, HistoryRow, is_used};
use super::runs::{UnusedCause, Workload};
use crate::formats::{Rows, Table};
use crate::model::time::TimeZone;
use crate::model::{Error, Job, Schema, cast};

const SEPARATORS: [u8; 4] = *b",;\t|";
const ROWS_EXAMINED: usize = 20;

fn records(text: &str, separator: u8) -> impl Iterator<Item = HistoryRow> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().flatten().map(|record| record.iter().map(String::from).collect())
}

/// `None` if no column holds SQL.
pub fn of_csv(text: &str) -> Result<Option<Workload>, Error> {
    // Excel may name the separator on a line of its own.
    let text = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).unwrap_or(text);
    // The right separator gives every row as many fields as the first, and of such the most.
    let columns = |separator: &u8| {
        let widths = Vec::from_iter(records(text, *separator).take(ROWS_EXAMINED).map(|row| row.len()));
        let is_even = widths.iter().filter(|width| **width == widths[0]).count() * 10 >= widths.len() * 9;
        widths.first().copied().filter(|_| is_even)
    };
    let mut rows = Vec::from_iter(records(text, SEPARATORS.into_iter().rev().max_by_key(columns).unwrap_or(b',')));
    let Some(columns) = rows.split_first().and_then(|(headings, rows)| HistoryColumns::of(headings, rows)) else {
        return Ok(None);
    };
    rows.drain(..usize::from(!columns.has_no_heading));
    columns.workload(rows).map(Some)
}

/// An array of objects, or one object after another. `None` if no field holds SQL.
pub fn of_json(text: &str) -> Result<Option<Workload>, Error> {
    let (mut headings, mut rows, mut is_cut) = (IndexSet::<String>::new(), Vec::new(), false);
    let mut add = |object: Map<String, Json>| {
        let mut row = Vec::new();
        for (name, value) in object.into_iter().filter(|(_, value)| !value.is_null()) {
            let (column, _) = headings.insert_full(name);
            row.resize(row.len().max(column + 1), String::new());
            row[column] = if let Json::String(text) = value { text } else { value.to_string() };
        }
        rows.push(row);
    };
    for value in serde_json::Deserializer::from_str(text).into_iter::<Json>() {
        match value {
            Ok(Json::Array(items)) => {
                items.into_iter().filter_map(|it| serde_json::from_value(it).ok()).for_each(&mut add)
            }
            Ok(Json::Object(object)) => add(object),
            _ => is_cut = true,
        }
    }
    let headings = Vec::from_iter(headings);
    rows.iter_mut().for_each(|row| row.resize(headings.len(), String::new()));
    let workload = HistoryColumns::of(&headings, &rows).map(|columns| columns.workload(rows)).transpose()?;
    Ok(workload.map(|mut workload| {
        workload.unused.extend(is_cut.then_some((UnusedCause::Damaged, 1)));
        workload
    }))
}

/// Whether a Parquet file is the export of Databricks' or Fabric's history, rather than a table to look at.
pub fn is_query_history(schema: &Schema) -> bool {
    let has = |name: &str| schema.find(&[name.into()]).is_some();
    !schema.format.is_transactional()
        && has("start_time")
        && (has("statement_text") || (has("command") && has("status")))
}

pub async fn of_parquet(table: &mut Table, job: &dyn Job) -> Result<Option<Workload>, Error> {
    let (schema, zone, mut rows) = (table.schema.clone(), TimeZone::UTC, Vec::new());
    let is_read = |column: &usize| schema[*column].ty.is_ordered() && is_used(&schema[*column].path.join("."));
    let columns = Vec::from_iter((0..schema.columns.len()).filter(is_read));
    let add = |batch: &Rows| {
        let cell = |column: usize, row: u32| cast::to_text(&batch.value(column, row)?, schema[column].ty, &zone);
        let cells = |row: &u32| Vec::from_iter(columns.iter().map(|column| cell(*column, *row).unwrap_or_default()));
        rows.extend(batch.live.iter().map(cells));
        if rows.len() as u64 > crate::model::limits::WORKLOAD_RUNS { Err(Error::WorkloadTooLarge) } else { Ok(()) }
    };
    table.read_rows(&columns, &zone, job, add).await?;
    let headings = Vec::from_iter(columns.iter().map(|column| schema[*column].path.concat()));
    HistoryColumns::of(&headings, &rows).map(|columns| columns.workload(rows)).transpose()
}
