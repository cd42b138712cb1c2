//! Answers the Table view's requests.

use super::cache::MaintenanceCache;
use crate::chart::{BarOrder, Chart};
use crate::engine::context::Context;
use crate::formats::{FooterUse, Table};
use crate::layout::CompactionSizes;
use crate::maintenance::{CleanupOptions, CleanupRun, DeadStorage, FindingContext, FooterFacts, VacuumOptions};
use crate::model::{ContainerStats, Error, FileError, Job, TableName};
use crate::platform::Platform;
use crate::protocol::{Health, PAGE_LENGTH, Settings};
use crate::pruning::{PruningPlan, Stage};
use crate::skipping::ScanStatus;
use crate::sql::Predicate;

const ROWS_PER_CHART: u16 = 24;

impl MaintenanceCache {
    /// `sample_sizes` replaces the platform's size thresholds for a sample table, which is tiny.
    pub async fn health(
        &mut self,
        table: &mut Table,
        name: &TableName,
        platform: Platform,
        sample_sizes: Option<CompactionSizes>,
        first_column: usize,
        context: Context<'_>,
    ) -> Result<Health, Error> {
        let usual = || {
            CompactionSizes::of(&table.schema, platform, platform.target_file_bytes(table, table.files.total_bytes()))
        };
        let setting = &FindingContext { name, platform, sizes: sample_sizes.unwrap_or_else(usual) };
        let waste = self.waste(table, context).await?;
        let survey = self.survey(table, context.job).await?;
        let predicate = Predicate::blank(&context.session(&Settings::default())?);
        let plan = PruningPlan::new(&predicate, &table.schema);
        let draw = |column, containers: &ContainerStats| {
            let (schema, columns) = (&table.schema, &[column]);
            let chart = Chart {
                schema,
                predicate: &predicate,
                plan: &plan,
                stage: Stage::FileStatistics,
                columns,
                order: BarOrder::ByMin,
                most_rows: ROWS_PER_CHART,
            };
            let [scene] = chart.scenes([(containers, &vec![ScanStatus::Read; containers.len()])]);
            scene
        };
        Ok(Health {
            findings: survey.findings(table, waste, setting),
            coverage: survey.coverage,
            columns: survey.charted_columns(&table.schema, first_column, draw).take(PAGE_LENGTH).collect(),
            column_count: survey.column_count() as u64,
            files: survey.files.clone(),
            configuration: table.properties(),
        })
    }

    /// The storage that dead files use. `None` unless this is the table's latest version and a dry run succeeds.
    async fn waste(&mut self, table: &Table, context: Context<'_>) -> Result<Option<DeadStorage>, Error> {
        if table.schema.format.has_snapshots() && table.versions().is_some_and(|it| it.is_latest()) {
            let run = CleanupRun::of(
                self.snapshot_history(table, context.job).await?,
                CleanupOptions::default(),
                context.now,
            );
            return Ok(run.ok().map(|run| DeadStorage::of_expiry(&run)));
        }
        if !DeadStorage::is_known_of(table) {
            return Ok(None);
        }
        let history = self.history(table, context.job).await?;
        let vacuum_summary = history
            .dry_run(VacuumOptions::default(), context.now)
            .map(|run| run.vacuum_summary(&run.statuses(), None, &table.schema.table_name));
        Ok(vacuum_summary.ok().map(|vacuum_summary| DeadStorage::of(&vacuum_summary, history)))
    }
}

/// Summarizes one footer. `index` counts only the files whose footers are available.
pub async fn footer(table: &mut Table, index: usize, job: &dyn Job) -> Result<FooterFacts, Error> {
    let file = (0..table.files.len()).filter(|file| table.has_footer(*file)).nth(index);
    let file = file.ok_or_else(|| FileError::Absent.at(&table.name))?;
    table.load_footers(&[file], FooterUse::Everything, job).await?;
    let path = table.path(file);
    Ok(FooterFacts::of(path, table.footer(file).map_err(|error| error.at(path))?))
}
