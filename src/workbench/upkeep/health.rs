//! The Table view.

use super::Upkeep;
use crate::chart::{Chart, Order};
use crate::health::{FooterFacts, Setting, Survey, Waste};
use crate::history::{HOUR, Options};
use crate::import::{DeltaFacts, Table};
use crate::model::{FileFault, Job, Notice, Problem, Zones};
use crate::protocol::Settings;
use crate::protocol::upkeep::{Health, PAGE_LENGTH};
use crate::prune::Plan;
use crate::scan::{Look, Stage};
use crate::workbench::Context;

const ROWS_PER_CHART: u16 = 24;

impl Upkeep {
    pub(super) async fn health(
        &mut self,
        table: &mut Table,
        setting: &Setting<'_>,
        first_column: usize,
        context: Context<'_>,
    ) -> Result<Health, Problem> {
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
            setup: table.setup().map(|setup| setup.pairs()).unwrap_or_default(),
        })
    }

    pub async fn survey(&mut self, table: &mut Table, job: &dyn Job) -> Result<&Survey, Problem> {
        let version = table.delta().map(|delta| delta.version);
        let survey = match self.survey.take().filter(|(surveyed, _)| *surveyed == version) {
            Some((_, survey)) => survey,
            None => Survey::take(table, job).await?,
        };
        Ok(&self.survey.insert((version, survey)).1)
    }

    /// Only for the latest version of a Delta table, and only if VACUUM has a list.
    async fn waste(&mut self, table: &Table, context: Context<'_>) -> Result<Option<Waste>, Problem> {
        let has_gap = table.notices.iter().any(|notice| matches!(notice, Notice::LogGap { .. }));
        if has_gap || !table.delta().is_some_and(DeltaFacts::is_latest) {
            return Ok(None);
        }
        let history = self.history(table, context.job).await?;
        let outlook = history
            .dry_run(Options::default(), context.now)
            .map(|run| run.outlook(&run.fates(), None, &table.schema.table_name));
        Ok(outlook.ok().map(|outlook| Waste {
            bytes: outlook.deleted.bytes.saturating_add(outlook.kept.bytes),
            freeable: outlook.deleted.bytes,
            next_due: outlook.next_due,
            estimated: outlook.is_estimated(),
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
