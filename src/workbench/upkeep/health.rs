//! The Table view.

use super::cache::Upkeep;
use crate::chart::{Chart, Order};
use crate::health::compaction::Sizes;
use crate::health::{FooterFacts, Setting, Waste};
use crate::history::{HOUR, Options};
use crate::import::{Table, Versions};
use crate::layout::target_file_bytes;
use crate::model::{FileFault, Job, Notice, Platform, Problem, TableName, Zones};
use crate::protocol::Settings;
use crate::protocol::upkeep::{Health, PAGE_LENGTH};
use crate::prune::Plan;
use crate::scan::{Look, Stage};
use crate::workbench::Context;

const ROWS_PER_CHART: u16 = 24;

impl Upkeep {
    /// `sample_sizes` are those of a sample, which is a table in miniature.
    pub async fn health(
        &mut self,
        table: &mut Table,
        name: &TableName,
        platform: Platform,
        sample_sizes: Option<Sizes>,
        first_column: usize,
        context: Context<'_>,
    ) -> Result<Health, Problem> {
        let usual = || Sizes::with_target(target_file_bytes(platform, table.files.total_bytes()));
        let setting = &Setting { name, platform, sizes: sample_sizes.unwrap_or_else(usual) };
        let waste = self.waste(table, context).await?;
        let survey = self.survey(table, context.job).await?;
        let predicate = context.predicate("", &Settings::default(), &table.schema)?;
        let plan = Plan::new(&predicate, &table.schema);
        let draw = |column, zones: &Zones| {
            let (schema, columns) = (&table.schema, &[column]);
            let chart = Chart {
                schema,
                predicate: &predicate,
                plan: &plan,
                stage: Stage::FileStatistics,
                columns,
                order: Order::ByMin,
                most_rows: ROWS_PER_CHART,
            };
            let [scene] = chart.scenes([(zones, &vec![Look::Read; zones.len()])]);
            scene
        };
        Ok(Health {
            findings: survey.findings(table, waste, setting),
            coverage: survey.coverage,
            columns: survey.columns(first_column, draw).take(PAGE_LENGTH).collect(),
            column_count: survey.all_columns().len() as u64,
            files: survey.files.clone(),
            setup: table.properties(),
        })
    }

    /// Only for the latest version of a Delta table, and only if VACUUM has a list.
    async fn waste(&mut self, table: &Table, context: Context<'_>) -> Result<Option<Waste>, Problem> {
        let has_gap = table.notices.iter().any(|notice| matches!(notice, Notice::LogGap { .. }));
        if has_gap || !table.versions().is_some_and(Versions::is_latest) {
            return Ok(None);
        }
        let history = self.history(table, context.job).await?;
        let outlook = history
            .dry_run(Options::default(), context.now)
            .map(|run| run.outlook(&run.fates(), None, &table.schema.table_name));
        Ok(outlook.ok().map(|outlook| Waste {
            bytes: outlook.deleted.bytes + outlook.kept.bytes,
            freeable: outlook.deleted.bytes,
            next_due: outlook.next_due,
            days_since_vacuum: history
                .last_vacuum()
                .map(|then| (context.now.saturating_sub(then).max(0) / (24 * HOUR)) as u64),
        }))
    }
}

/// `place` counts among the files at hand.
pub async fn footer(table: &mut Table, place: usize, job: &dyn Job) -> Result<FooterFacts, Problem> {
    let file = (0..table.files.len()).filter(|file| table.has_footer(*file)).nth(place);
    let file = file.ok_or_else(|| FileFault::Absent.at(&table.name))?;
    table.load_footers([file].into_iter(), job).await?;
    let path = table.path(file);
    Ok(FooterFacts::of(path, table.footer(file).map_err(|fault| fault.at(path))?))
}
