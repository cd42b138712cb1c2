//! Answers the calls of `window.skipmap`. Each builds the request that a view would, and returns more detail.

use super::context::Context;
use super::open_table::OpenTable;
use super::scan_result::ScanResult;
use super::workload_evaluation::WorkloadEvaluation;
use crate::layout::{Scale, WeightedQuery};
use crate::maintenance::{Clock, DeleteGroup, VacuumOptions};
use crate::model::Error;
use crate::platform::{DEFAULT_TARGET_FILE_BYTES, QueryEngine};
use crate::protocol::{
    FileRead, LayoutChoices, LayoutQuestion, Query, QueryAnswer, ScanAnswer, ScanArguments, Settings, SimulateAnswer,
    SimulateArguments, VacuumAnswer, VacuumArguments,
};
use crate::skipping::ScanUnit;
use crate::sql::Layout;

impl OpenTable {
    pub(super) async fn scan(&mut self, arguments: ScanArguments, context: Context<'_>) -> Result<ScanAnswer, Error> {
        let time_zone = arguments.timezone.unwrap_or(Settings::default().time_zone);
        let query = Query {
            predicate: arguments.r#where.unwrap_or_default(),
            settings: Settings { time_zone, assume_no_nan: arguments.assume_no_nan == Some(true), table_name: None },
            engine: arguments.engine.unwrap_or_default(),
            depth: arguments.depth.unwrap_or_default(),
            columns: arguments.columns,
            thorough: true,
            verify: arguments.verify == Some(true),
        };
        // A script's scan is not cached, so it neither evicts the view's scan nor reuses an old value of `now()`.
        let (table, mut unkept) = (&mut self.table, None);
        let answer = ScanResult::to(&query, &mut unkept, table, context).await?;
        let (scan, is_spark) = (answer.scan(), query.engine == QueryEngine::Spark);
        let file_read = |file: usize| FileRead {
            path: table.path(file).into(),
            row_groups: scan
                .groups
                .get(&file)
                .map(|groups| (0..groups.len()).filter(|group| groups[*group].verdict.is_none()).collect()),
        };
        let read = (0..scan.files.len()).filter(|file| scan.files[*file].is_none()).map(file_read);
        let of_file = |units: &[ScanUnit]| FileRead {
            path: table.path(units[0].file).into(),
            row_groups: units.iter().map(|unit| unit.group).collect(),
        };
        Ok(ScanAnswer {
            totals: scan.totals(table).into(),
            read: (arguments.list == Some(true)).then(|| read.collect()),
            verified: answer.matches.as_ref().map(|matches| matches.summary(table)),
            pushdown: is_spark.then(|| answer.spark.pushdown.clone()),
            unproven: is_spark
                .then(|| Vec::from_iter(scan.unproven()).chunk_by(|a, b| a.file == b.file).map(of_file).collect()),
            unproven_rows: is_spark.then(|| scan.unproven_rows()),
            caveats: scan.caveats.clone(),
        })
    }

    pub(super) async fn simulate(
        &mut self,
        arguments: SimulateArguments,
        context: Context<'_>,
    ) -> Result<SimulateAnswer, Error> {
        let sizes = [
            ("rows_per_file", arguments.rows_per_file),
            ("target_file_bytes", arguments.target_file_bytes),
            ("row_group_bytes", arguments.row_group_bytes),
            ("appends", arguments.appends.map(|appends| u64::from(appends.count.min(appends.tasks)))),
        ];
        if let Some((name, _)) = sizes.into_iter().find(|(_, size)| *size == Some(0)) {
            return Err(Error::BadArgument(format!("{name}: 0")));
        }
        if arguments.scale_to_bytes.is_some() && !self.table.has_rows() {
            return Err(Error::LayoutNeedsRows);
        }
        let (layout, texts) =
            (Layout::parse(&arguments.layout, &self.table.schema)?, arguments.r#where.unwrap_or_default());
        let choices = LayoutChoices {
            workload: texts.iter().map(|sql| WeightedQuery { sql: sql.clone(), weight: 1 }).collect(),
            target_file_bytes: Some(arguments.target_file_bytes.unwrap_or(DEFAULT_TARGET_FILE_BYTES)),
            rows_per_file: arguments.rows_per_file,
            row_group_bytes: arguments.row_group_bytes,
            open_cost_bytes: None,
            appends: arguments.appends,
            scale: Scale {
                bytes: arguments.scale_to_bytes,
                days: arguments.scale_to_days,
                multiplies: arguments.multiplies.unwrap_or_default(),
            },
            memory_budget_bytes: arguments.memory_budget_bytes,
        };
        let question =
            LayoutQuestion { choices, engine: arguments.engine.unwrap_or_default(), ..LayoutQuestion::default() };
        let mut evaluation = WorkloadEvaluation::new(&question, &mut self.cache, &mut self.table, context).await?;
        let outcome = evaluation.outcome(&layout).await?;
        Ok(SimulateAnswer::new(&outcome, texts.into_iter().zip(&outcome.reads).map(QueryAnswer::new).collect()))
    }

    pub(super) async fn vacuum(
        &mut self,
        arguments: VacuumArguments,
        context: Context<'_>,
    ) -> Result<VacuumAnswer, Error> {
        for (name, number) in [("now", arguments.now), ("retain_hours", arguments.retain_hours)] {
            if let Some(number) = number.filter(|number| !number.is_finite() || *number < 0.0) {
                return Err(Error::BadArgument(format!("{name}: {number}")));
            }
        }
        let options = VacuumOptions {
            now: arguments.now.map(|now| now as i64),
            retain_hours: arguments.retain_hours.map(|hours| hours.round() as u64),
            as_property: false,
            mode: arguments.mode.unwrap_or_default(),
            platform: None,
            release: arguments.delta_release,
            clock: Some(arguments.clock.unwrap_or(Clock::Files)),
        };
        let history = self.maintenance.history(&self.table, context.job).await?;
        let run = history.dry_run(options, context.now).map_err(Error::Vacuum)?;
        if arguments.retention_check != Some(false) {
            run.check_retention().map_err(Error::Vacuum)?;
        }
        let (statuses, freed) = (run.statuses(), run.deleted().bytes);
        Ok(VacuumAnswer {
            delete: [DeleteGroup::Risky, DeleteGroup::Deleted]
                .into_iter()
                .flat_map(|group| run.entries(group, 0))
                .collect(),
            bytes: freed.value,
            certainty: freed.certainty.into(),
            oldest_readable_version: history.oldest_readable(&statuses),
            versions: history.numbered(&statuses),
            log_cleanup: run.log_cleanup(),
            clock: run.clock(),
            times_reset: history.times_reset(),
        })
    }
}
