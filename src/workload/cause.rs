//! Names the main reason for which a scan reads more than it needs.

use serde::{Deserialize, Serialize};

use super::needed::filtered_columns;
use crate::formats::Table;
use crate::layout::SMALL_FILE_BYTES;
use crate::model::ColumnId;
use crate::platform::{Conjunct, FilterRole, PushdownLimit, SparkPlan};
use crate::pruning::Stage;
use crate::sql::{ExprKind, Predicate};

const FILES_TESTED: usize = 100;
const FEWEST_SMALL_FILES: f64 = 8.0;
/// A smaller share of a scan's bytes is no waste worth naming.
pub const LEAST_AVOIDABLE: f64 = 0.2;

/// Each holds the column that it is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WasteCause {
    NoFilter,
    MergeWithoutFilter,
    /// A function or a cast is around the column.
    HiddenColumn(String),
    /// The filter is of a kind that bounds cannot answer.
    UnusableFilter(String),
    /// Delta tests an `IN` list as one range.
    ListAsRange(String),
    NoStatistics(String),
    Overlap(String),
    /// An `OR` of several columns, any of which may be the one that keeps the files.
    Or,
    /// The filter is `IS NOT NULL`, and files hold rows of both kinds.
    MixedNulls(String),
    SmallFiles,
}

/// What one run of a shape reads on average.
pub struct MeanRun {
    pub files: f64,
    pub bytes: f64,
    pub avoidable: f64,
}

/// `could_skip` says that the files' bounds would skip far more than Spark does by them.
pub fn cause(
    predicate: &Predicate,
    is_merge: bool,
    could_skip: bool,
    run: &MeanRun,
    table: &Table,
) -> Option<WasteCause> {
    let (schema, spark) = (&table.schema, SparkPlan::new(predicate, &table.schema));
    let parts = Vec::from_iter(spark.parts.iter().filter(|it| !it.expr.is_not_null() && !it.expr.columns().is_empty()));
    if parts.is_empty() && !spark.dropped {
        // Only tests for NULL are left.
        if let Some(column) = filtered_columns(predicate).first().filter(|_| !is_merge) {
            return (run.avoidable >= LEAST_AVOIDABLE * run.bytes)
                .then(|| WasteCause::MixedNulls(schema[*column].name()));
        }
        // Dynamic pruning, a LIMIT or a plan's test for NULL may have cut the scan short all the same.
        let is_whole = predicate.caveats.is_empty() && (spark.parts.is_empty() || !predicate.is_from_plan);
        let reads_all = is_whole || run.files * 2.0 > table.files.len() as f64;
        return reads_all.then_some(if is_merge { WasteCause::MergeWithoutFilter } else { WasteCause::NoFilter });
    }
    if run.avoidable < LEAST_AVOIDABLE * run.bytes {
        let are_small = run.files >= FEWEST_SMALL_FILES && run.bytes < run.files * SMALL_FILE_BYTES as f64;
        return are_small.then_some(WasteCause::SmallFiles);
    }
    let name = |column: ColumnId| schema[column].name();
    let mut some_files = (0..table.files.len()).step_by(table.files.len().div_ceil(FILES_TESTED).max(1));
    let lacking =
        |file| spark.plan.filters_at(Stage::FileStatistics).lacking(&spark.plan.statistics(&table.files, file));
    let lacking = some_files.find_map(lacking).filter(|_| table.has_file_statistics());
    let of_part = |part: &&Conjunct| {
        let column = name(*part.expr.columns().iter().find(|column| !schema.is_partition(**column))?);
        // The lowest rank is the cause that is quickest to mend.
        Some(match part.in_log {
            _ if part.role == FilterRole::Partition => return None,
            _ if part.expr.kind == ExprKind::Or && part.expr.columns().len() > 1 => (2, WasteCause::Or),
            Some(PushdownLimit::Function) => (0, WasteCause::HiddenColumn(column)),
            _ if !table.has_file_statistics() => (1, WasteCause::NoStatistics(column)),
            Some(PushdownLimit::NotIndexed | PushdownLimit::Type) => (1, WasteCause::NoStatistics(column)),
            Some(PushdownLimit::InAsRange) if could_skip => (2, WasteCause::ListAsRange(column)),
            None | Some(PushdownLimit::InAsRange) => match lacking {
                Some(lacking) => (1, WasteCause::NoStatistics(name(lacking))),
                None => (2, WasteCause::Overlap(column)),
            },
            Some(_) => (3, WasteCause::UnusableFilter(column)),
        })
    };
    parts.iter().filter_map(of_part).min_by_key(|(rank, _)| *rank).map(|(_, cause)| cause)
}
