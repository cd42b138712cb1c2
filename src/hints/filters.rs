//! What each of Spark's filters skips, stage by stage.

use serde::{Deserialize, Serialize};

use crate::formats::Table;
use crate::model::{ColumnId, shortened};
use crate::platform::{Conjunct, FilterRole, PushdownLimit, SparkPlan};
use crate::pruning::Stage;
use crate::skipping::Scan;
use crate::sql::Caveat;

const MOST_FILTERS: usize = 24;
const LONGEST_SQL: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FilterUse {
    pub sql: String,
    pub role: FilterRole,
    /// The stages that its role can reach on this table.
    pub stages: Vec<StageUse>,
    /// An `IS NOT NULL`, which Spark mostly adds by itself.
    pub is_not_null: bool,
    /// It is listed under `PushedFilters`, and every stage has shown that it skips nothing.
    pub is_idle: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageUse {
    pub stage: Stage,
    /// Of the files, row groups or rows that reach the stage, those that this filter would skip by itself.
    pub skips: u64,
    pub limit: Option<PushdownLimit>,
}

fn skips_nothing(stages: &[StageUse]) -> bool {
    stages.iter().all(|stage| stage.skips == 0)
}

/// Why Spark cannot filter on a column because of how the opened files store it, if so.
pub fn storage_limit(column: ColumnId, scan: &Scan, table: &Table) -> Option<PushdownLimit> {
    let mut chunks = scan.groups.keys().filter_map(|file| table.footer(*file).ok()?.chunk(&table.schema[column], 0));
    chunks
        .find(|chunk| !chunk.spark_filters())
        .map(|chunk| if chunk.is_int96() { PushdownLimit::Int96 } else { PushdownLimit::Type })
}

pub fn filter_uses(spark: &SparkPlan, scan: &Scan, table: &Table) -> Vec<FilterUse> {
    let all_stages_ran = !scan.caveats.iter().any(Caveat::is_later_stage);
    let describe = |(number, part): (usize, &Conjunct)| {
        let stored = || part.expr.columns().into_iter().find_map(|column| storage_limit(column, scan, table));
        let is_tested_at = |stage| spark.plan.filters_at(stage).filters.iter().any(|(tested, _)| *tested == number);
        let stage_use = |stage| {
            let limit = match (stage, part.role) {
                (Stage::Manifests | Stage::Partitions, _) if is_tested_at(stage) => None,
                (Stage::Manifests | Stage::Partitions, _) | (_, FilterRole::Partition) => return None,
                // An export by name does not say which columns the table keeps statistics for.
                (Stage::FileStatistics, _) => table.has_file_statistics().then(|| {
                    part.in_log.filter(|limit| !table.is_exported_by_name() || *limit != PushdownLimit::NotIndexed)
                })?,
                (Stage::RowGroups, _) => part
                    .in_parquet
                    .filter(|limit| *limit != PushdownLimit::InAsRange)
                    .or_else(stored)
                    .or(part.in_parquet),
                _ => None,
            };
            Some(StageUse { stage, skips: scan.metrics.at(stage).get(number).copied().unwrap_or(0), limit })
        };
        let stages = Vec::from_iter(Stage::ALL.into_iter().filter_map(stage_use));
        FilterUse {
            sql: shortened(&part.text, LONGEST_SQL),
            role: part.role,
            is_idle: all_stages_ran && part.role == FilterRole::Pushed && skips_nothing(&stages),
            stages,
            is_not_null: part.expr.is_not_null(),
        }
    };
    let mut uses = Vec::from_iter(spark.parts.iter().enumerate().map(describe));
    // One end of a range is not worth a warning while the other end skips.
    let skipping = spark.parts.iter().zip(&uses).filter(|(_, it)| !it.is_not_null && !skips_nothing(&it.stages));
    let skipping = Vec::from_iter(skipping.map(|(part, _)| part.expr.columns()));
    for (part, filter) in spark.parts.iter().zip(&mut uses) {
        filter.is_idle &= !skipping.contains(&part.expr.columns());
    }
    uses.into_iter()
        .filter(|filter| !(filter.is_not_null && skips_nothing(&filter.stages)))
        .take(MOST_FILTERS)
        .collect()
}
