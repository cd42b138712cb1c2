//! Answers the calls of `window.skipmap`. Each builds the request that a view would, and returns more detail.

use super::catalog::CatalogEntry;
use super::context::Context;
use super::open_table::OpenTable;
use super::scan_result::ScanResult;
use super::statement_result::StatementResult;
use super::workload_evaluation::WorkloadEvaluation;
use crate::layout::{DEFAULT_OPEN_COST_BYTES, Scale, WeightedQuery};
use crate::maintenance::{Clock, DeleteGroup, VacuumOptions};
use crate::model::{Error, Figure};
use crate::platform::{DEFAULT_TARGET_FILE_BYTES, QueryEngine};
use crate::protocol::{
    AdviseAnswer, CandidateAnswer, FileRead, LayoutChoices, LayoutQuestion, OneScanAnswer, Query, QueryAnswer,
    ScanAnswer, ScanArguments, Settings, SimulateAnswer, SimulateArguments, Suggestions, VacuumAnswer, VacuumArguments,
};
use crate::skipping::ScanUnit;
use crate::sql::Layout;

impl OpenTable {
    pub(super) async fn scan(
        &mut self,
        arguments: ScanArguments,
        others: &mut [CatalogEntry],
        context: Context<'_>,
    ) -> Result<ScanAnswer, Error> {
        let time_zone = arguments.timezone.unwrap_or(Settings::default().time_zone);
        let query = Query {
            predicate: arguments.r#where.unwrap_or_default(),
            settings: Settings {
                time_zone,
                assume_no_nan: arguments.assume_no_nan == Some(true),
                table_name: None,
                platform: arguments.platform.unwrap_or_default(),
                ansi: arguments.ansi,
                parameters: arguments.parameters.unwrap_or_default(),
                relation: arguments.relation,
            },
            engine: arguments.engine.unwrap_or_default(),
            depth: arguments.depth.unwrap_or_default(),
            columns: arguments.columns,
            thorough: true,
            verify: arguments.verify == Some(true),
        };
        // A script's scan is not cached, so it neither evicts the view's scan nor reuses an old value of `now()`.
        let (mut unkept, lists) = (None, arguments.list == Some(true));
        let result = StatementResult::to(&query, &mut unkept, &mut self.table, context).await?;
        let run_time = result.run_time(&mut self.table, others, lists, context).await?;
        let (result, open, is_spark) = (&*result, &self.table, query.engine == QueryEngine::Spark);
        let pushdown = |answer: &ScanResult| is_spark.then(|| answer.spark.pushdown.clone());
        let one_scan = |answer: &ScanResult| OneScanAnswer {
            totals: answer.scan().totals(result.table(answer, open)).into(),
            version: result.versions.number(answer.time_travel),
            pushdown: pushdown(answer),
        };
        let unproven = |answer: &ScanResult| {
            let of_file = |units: &[ScanUnit]| FileRead {
                path: result.table(answer, open).path(units[0].file).into(),
                row_groups: units.iter().map(|unit| unit.group).collect(),
            };
            Vec::from_iter(Vec::from_iter(answer.scan().unproven()).chunk_by(|a, b| a.file == b.file).map(of_file))
        };
        let file_read = |(path, row_groups): (&str, _)| FileRead { path: path.into(), row_groups };
        let planned = Vec::from_iter(result.scans.iter().filter(|answer| !answer.spark.dropped));
        Ok(ScanAnswer {
            totals: result.totals(open, ScanResult::scan).into(),
            read: lists.then(|| result.union(open, ScanResult::scan).files_read().map(file_read).collect()),
            verified: result.verified(open),
            pushdown: pushdown(planned.first().copied().unwrap_or(&result.scans[0])),
            unproven: is_spark.then(|| result.scans.iter().flat_map(unproven).collect()),
            unproven_rows: is_spark.then(|| result.scans.iter().map(|answer| answer.scan().unproven_rows()).sum()),
            caveats: result.caveats(),
            scans: planned.into_iter().map(one_scan).collect(),
            assumed_name: result.statement.tables.assumed.clone(),
            dynamic: run_time.dynamic.map(Into::into),
            writes: run_time.writes.into_iter().map(Into::into).collect(),
        })
    }

    fn layout_question(&self, arguments: SimulateArguments) -> Result<LayoutQuestion, Error> {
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
        let (settings, texts) = (arguments.settings(), arguments.r#where.unwrap_or_default());
        let choices = LayoutChoices {
            workload: texts.into_iter().map(|sql| WeightedQuery { sql, weight: 1 }).collect(),
            target_file_bytes: arguments.target_file_bytes,
            hinted_file_bytes: None,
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
        Ok(LayoutQuestion { choices, engine: arguments.engine.unwrap_or_default(), settings })
    }

    pub(super) async fn simulate(
        &mut self,
        mut arguments: SimulateArguments,
        context: Context<'_>,
    ) -> Result<SimulateAnswer, Error> {
        let clause = arguments.layout.take().ok_or_else(|| Error::BadArgument("layout".into()))?;
        arguments.target_file_bytes.get_or_insert(DEFAULT_TARGET_FILE_BYTES);
        let (question, layout) = (self.layout_question(arguments)?, Layout::parse(&clause, &self.table.schema)?);
        let mut evaluation = WorkloadEvaluation::new(&question, &mut self.cache, &mut self.table, context).await?;
        evaluation.require_all_queries().await?;
        let outcome = evaluation.outcome(&layout).await?;
        let texts = question.choices.workload.iter().map(|query| query.sql.clone());
        Ok(SimulateAnswer::new(&outcome, texts.zip(&outcome.reads).map(QueryAnswer::new).collect()))
    }

    pub(super) async fn advise(
        &mut self,
        arguments: SimulateArguments,
        imported: Vec<WeightedQuery>,
        context: Context<'_>,
    ) -> Result<AdviseAnswer, Error> {
        let mut question = self.layout_question(arguments)?;
        question.choices.workload.extend(imported);
        if question.choices.workload.is_empty() {
            return Err(Error::BadArgument("where".into()));
        }
        // Files of a few rows stand for real ones, so the cost of opening one shrinks with them.
        if let Some((rows, all)) = question.choices.rows_per_file.zip(self.table.files.total_rows()) {
            let file_bytes = self.table.files.total_bytes() as f64 * rows as f64 / all.max(1) as f64;
            let share = (file_bytes / DEFAULT_TARGET_FILE_BYTES as f64).min(1.0);
            question.choices.open_cost_bytes = Some((DEFAULT_OPEN_COST_BYTES as f64 * share) as u64);
        }
        let mut evaluation =
            WorkloadEvaluation::for_advice(&question, &mut self.cache, &mut self.table, context).await?;
        evaluation.require_all_queries().await?;
        let Suggestions { advisable, has_winner, target_file_bytes, .. } = evaluation.search().await?;
        let target_file_bytes = target_file_bytes.or(evaluation.usual_file_bytes.map(|_| evaluation.target_file_bytes));
        let winner = advisable.first().filter(|(layout, _)| has_winner && layout != "OPTIMIZE");
        let layout = winner.map_or_else(|| Layout::ARRIVAL.sql(&evaluation.schema), |(layout, _)| layout.clone());
        let candidate = |(layout, cost): (String, Figure)| CandidateAnswer {
            layout,
            cost: cost.value,
            certainty: cost.certainty.into(),
        };
        Ok(AdviseAnswer {
            layout,
            rewrite: has_winner,
            target_file_bytes,
            candidates: advisable.into_iter().map(candidate).collect(),
        })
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
