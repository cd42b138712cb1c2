//! The calls of `window.skipmap`. Each turns its arguments into what a view would ask, and lists more of the answer.

use super::context::Context;
use super::hearing::Hearing;
use super::open_table::Open;
use super::scan_result::Answer;
use crate::history::{Clock, Group, Options};
use crate::layout::{DEFAULT_TARGET_FILE_BYTES, Layout, Scale, Weighted};
use crate::model::Problem;
use crate::protocol::layouts::{Choices, Question};
use crate::protocol::script::{
    FileRead, QueryAnswer, ScanAnswer, ScanArguments, SimulateAnswer, SimulateArguments, VacuumAnswer, VacuumArguments,
};
use crate::protocol::{Query, Settings};
use crate::scan::Unit;
use crate::spark::Engine;

impl Open {
    pub(super) async fn scan(&mut self, arguments: ScanArguments, context: Context<'_>) -> Result<ScanAnswer, Problem> {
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
        // A script's scan is not kept, so that it neither displaces the view's nor meets a `now()` of the past.
        let (table, mut unkept) = (&mut self.table, None);
        let answer = Answer::to(&query, &mut unkept, table, context).await?;
        let (scan, is_spark) = (answer.scan(), query.engine == Engine::Spark);
        let file_read = |file: usize| FileRead {
            path: table.path(file).into(),
            row_groups: scan
                .groups
                .get(&file)
                .map(|groups| (0..groups.len()).filter(|group| groups[*group].verdict.is_none()).collect()),
        };
        let read = (0..scan.files.len()).filter(|file| scan.files[*file].is_none()).map(file_read);
        let of_file = |units: &[Unit]| FileRead {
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
            loose_ends: scan.loose_ends.clone(),
        })
    }

    pub(super) async fn simulate(
        &mut self,
        arguments: SimulateArguments,
        context: Context<'_>,
    ) -> Result<SimulateAnswer, Problem> {
        let sizes = [
            ("rows_per_file", arguments.rows_per_file),
            ("target_file_bytes", arguments.target_file_bytes),
            ("row_group_bytes", arguments.row_group_bytes),
            ("appends", arguments.appends.map(|appends| u64::from(appends.count.min(appends.tasks)))),
        ];
        if let Some((name, _)) = sizes.into_iter().find(|(_, size)| *size == Some(0)) {
            return Err(Problem::BadArgument(format!("{name}: 0")));
        }
        if arguments.scale_to_bytes.is_some() && !self.table.has_rows() {
            return Err(Problem::LayoutNeedsRows);
        }
        let (layout, texts) =
            (Layout::parse(&arguments.layout, &self.table.schema)?, arguments.r#where.unwrap_or_default());
        let choices = Choices {
            workload: texts.iter().map(|sql| Weighted { sql: sql.clone(), weight: 1 }).collect(),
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
        let question = Question { choices, engine: arguments.engine.unwrap_or_default(), ..Question::default() };
        let mut hearing = Hearing::new(&question, &mut self.lab, &mut self.table, context).await?;
        let outcome = hearing.outcome(&layout).await?;
        Ok(SimulateAnswer::new(&outcome, texts.into_iter().zip(&outcome.reads).map(QueryAnswer::new).collect()))
    }

    pub(super) async fn vacuum(
        &mut self,
        arguments: VacuumArguments,
        context: Context<'_>,
    ) -> Result<VacuumAnswer, Problem> {
        for (name, number) in [("now", arguments.now), ("retain_hours", arguments.retain_hours)] {
            if let Some(number) = number.filter(|number| !number.is_finite() || *number < 0.0) {
                return Err(Problem::BadArgument(format!("{name}: {number}")));
            }
        }
        let options = Options {
            now: arguments.now.map(|now| now as i64),
            retain_hours: arguments.retain_hours.map(|hours| hours.round() as u64),
            as_property: false,
            mode: arguments.mode.unwrap_or_default(),
            platform: None,
            release: arguments.delta_release,
            clock: Some(arguments.clock.unwrap_or(Clock::Files)),
        };
        let history = self.upkeep.history(&self.table, context.job).await?;
        let run = history.dry_run(options, context.now).map_err(Problem::Vacuum)?;
        if arguments.retention_check != Some(false) {
            run.check_retention().map_err(Problem::Vacuum)?;
        }
        let (fates, freed) = (run.fates(), run.deleted().bytes);
        Ok(VacuumAnswer {
            delete: [Group::Risky, Group::Deleted].into_iter().flat_map(|group| run.entries(group, 0)).collect(),
            bytes: freed.value,
            certainty: freed.certainty.into(),
            oldest_readable_version: history.oldest_readable(&fates),
            versions: history.numbered(&fates),
            log_cleanup: run.log_cleanup(),
            clock: run.clock(),
            times_reset: history.times_reset(),
        })
    }
}
