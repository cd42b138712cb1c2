//! The least that a scan could read under any layout: the fewest files of today's mean size that hold its rows.

use indexmap::IndexSet;

use crate::formats::Table;
use crate::layout::{FileLimit, SimulationCache, Simulator, WriteOptions};
use crate::model::{Cause, Certainty, ColumnId, Error, Figure, Job, MIB, unless_cancelled};
use crate::platform::Platform;
use crate::pruning::PruningPlan;
use crate::skipping::FileTrees;
use crate::sql::{Expr, Predicate};

/// A larger table's rows are not read, and its log alone bounds what is avoidable.
const MOST_ROWS_READ: u64 = 2_000_000;
const SAMPLE_BYTES: u64 = 16 * MIB;

/// Whether Spark may have added this `IS NOT NULL` itself, as it does for every key of a join.
fn is_inferred_null_test(part: &Expr, predicate: &Predicate) -> bool {
    part.is_not_null() && (predicate.is_from_plan || part.span.end > predicate.typed_length)
}

pub fn filtered_columns(predicate: &Predicate) -> IndexSet<ColumnId> {
    let written = predicate.conjuncts().iter().filter(|part| !is_inferred_null_test(part, predicate));
    written.flat_map(|part| part.columns()).collect()
}

pub fn has_no_filter(predicate: &Predicate) -> bool {
    filtered_columns(predicate).is_empty() && (predicate.is_blank() || predicate.expr.as_literal().is_none())
}

/// In bytes. The log proves that some files hold only matching rows: those that the opposite filter skips.
pub async fn needed_by_log(
    predicate: &Predicate,
    is_merge: bool,
    table: &mut Table,
    trees: &mut FileTrees,
    job: &dyn Job,
) -> Result<Figure, Error> {
    let (schema, bytes) = (table.schema.clone(), trees.total_bytes(table));
    let whole = match () {
        // Which of its target's rows a MERGE wants depends on its source.
        _ if is_merge => 0,
        _ if has_no_filter(predicate) => return Ok(bytes.into()),
        _ => bytes.saturating_sub(
            trees.opened(table, &PruningPlan::new(&predicate.opposite(&schema), &schema), job).await?.bytes,
        ),
    };
    Ok(Certainty::AtLeast(Cause::StageNotRun).of(whole.max(bytes / table.files.len().max(1) as u64)))
}

/// As a share of the table, by counting the matching rows. `None` if the rows are not at hand, or are too many.
pub async fn needed_by_rows(
    predicate: &Predicate,
    table: &mut Table,
    cache: &mut SimulationCache,
    platform: Platform,
    job: &dyn Job,
) -> Result<Option<f64>, Error> {
    let (files, is_whole) = (table.files.len().max(1) as f64, table.available_files() == table.files.len());
    let can_count = |rows: &u64| (*rows <= MOST_ROWS_READ && is_whole) || table.sampled().is_some();
    let Some(rows) = table.files.total_rows().filter(can_count) else { return Ok(None) };
    if has_no_filter(predicate) {
        return Ok(Some(1.0));
    }
    let (best, zone) = (PruningPlan::new(predicate, &table.schema), predicate.session.zone.clone());
    let writing = WriteOptions { memory_budget: SAMPLE_BYTES, ..WriteOptions::new(FileLimit::Rows(1), zone, platform) };
    let mut simulator = Simulator { cache, table, writing, columns: Vec::new(), job };
    let matching = unless_cancelled(simulator.matching(predicate, &best.filter).await)?.ok().and_then(|it| it.0);
    Ok(matching.map(|matching| (matching.share_of(rows).value * files).ceil().max(1.0) / files))
}
