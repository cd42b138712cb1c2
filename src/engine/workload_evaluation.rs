//! Evaluates a workload on the current table and on each simulated layout.

use std::rc::Rc;

use indexmap::IndexSet;

use super::context::Context;
use crate::chart::{BarOrder, Chart};
use crate::formats::Table;
use crate::layout::{
    Basis, CostModel, DEFAULT_OPEN_COST_BYTES, Days, FileLimit, LayoutOutcome, Partitions, Profile, QueryReads, Scale,
    SimulatedLayout, SimulationCache, Simulator, WeightedQuery, WriteOptions,
};
use crate::model::{ColumnId, Error, Figure, ParseErrorKind, Schema, Span, Task};
use crate::platform::{Ddl, DdlTarget, ddl, target_file_bytes};
use crate::protocol::{Detail, LayoutQuestion, Selection, Settings};
use crate::pruning::{ConditionTest, PruningPlan, Stage};
use crate::skipping::{Depth, Level, LevelView, Scan, ScanOptions};
use crate::sql::{Layout, Predicate, Statement};

const MOST_PANELS: usize = 2;

/// The filter of each scan that a query has of this table. A layout is for the future, so `AS OF` makes no difference.
pub fn workload_scans(
    sql: &str,
    settings: &Settings,
    schema: &Rc<Schema>,
    context: Context,
) -> Result<Vec<Predicate>, Error> {
    let statement = Statement::parse(sql, schema, context.session(settings)?)?;
    let scans = Vec::from_iter(statement.own_scans().into_iter().map(|scan| statement.scans[scan].predicate.clone()));
    let missing = ParseErrorKind::TableNotRead.at(Span { start: 0, end: sql.len() });
    if scans.is_empty() { Err(missing.into()) } else { Ok(scans) }
}

pub struct BoundQuery {
    pub asked: WeightedQuery,
    /// There is at least one. The first is charted.
    pub scans: Vec<BoundScan>,
}

pub struct BoundScan {
    pub predicate: Predicate,
    /// The plan for the table's current layout.
    pub plan: PruningPlan,
    column_share: Figure<f64>,
}

/// A parsed workload and a simulator, ready to evaluate any layout.
pub struct WorkloadEvaluation<'a> {
    pub simulator: Simulator<'a>,
    question: &'a LayoutQuestion,
    pub schema: Rc<Schema>,
    pub target_file_bytes: u64,
    pub queries: Vec<BoundQuery>,
    pub uses: Vec<(u32, Vec<ColumnId>)>,
    pub days: Option<Days>,
}

impl<'a> WorkloadEvaluation<'a> {
    /// Prepares the question's own queries, and proposes none.
    pub async fn new(
        question: &'a LayoutQuestion,
        cache: &'a mut SimulationCache,
        table: &'a mut Table,
        context: Context<'a>,
    ) -> Result<WorkloadEvaluation<'a>, Error> {
        let (LayoutQuestion { choices, settings, .. }, schema) = (question, table.schema.clone());
        let table_bytes = table.files.total_bytes().max(choices.scale.bytes.unwrap_or(0));
        let target_file_bytes =
            choices.target_file_bytes.unwrap_or(target_file_bytes(settings.platform, table_bytes)).max(1);
        let defaults = WriteOptions::new(
            choices.rows_per_file.map_or(FileLimit::Bytes(target_file_bytes), FileLimit::Rows),
            context.session(settings)?.zone,
        );
        let writing = WriteOptions {
            row_group_bytes: choices.row_group_bytes.unwrap_or(defaults.row_group_bytes),
            memory_budget: choices.memory_budget_bytes.unwrap_or(defaults.memory_budget),
            appends: choices.appends,
            scale: Scale { bytes: choices.scale.bytes.filter(|_| table.has_rows()), ..choices.scale.clone() },
            ..defaults
        };
        let simulator = Simulator { cache, table, writing, columns: Vec::new(), job: context.job };
        let mut evaluation = WorkloadEvaluation {
            simulator,
            question,
            schema,
            target_file_bytes,
            queries: Vec::new(),
            uses: Vec::new(),
            days: None,
        };
        evaluation.add_queries(choices.workload.clone(), context).await?;
        Ok(evaluation)
    }

    /// Like `new`, plus what advice needs: proposed queries if there are none, and the days that the table covers.
    pub async fn for_advice(
        question: &'a LayoutQuestion,
        cache: &'a mut SimulationCache,
        table: &'a mut Table,
        context: Context<'a>,
    ) -> Result<WorkloadEvaluation<'a>, Error> {
        let mut evaluation = WorkloadEvaluation::new(question, cache, table, context).await?;
        if evaluation.queries.is_empty() {
            let proposed = evaluation.simulator.proposed_workload().await?;
            evaluation.add_queries(proposed, context).await?;
        }
        // Counting matches and drawing the chart need all the predicate's columns, even those whose bounds cannot skip.
        let named =
            evaluation.queries.iter().flat_map(|query| &query.scans).flat_map(|scan| scan.predicate.expr.columns());
        evaluation.simulator.columns =
            Vec::from_iter(IndexSet::<_>::from_iter(evaluation.simulator.columns.iter().copied().chain(named)));
        if evaluation.simulator.has_rows() {
            evaluation.days = evaluation.simulator.days().await?;
        }
        Ok(evaluation)
    }

    async fn add_queries(&mut self, workload: Vec<WeightedQuery>, context: Context<'_>) -> Result<(), Error> {
        let (LayoutQuestion { settings, engine, .. }, schema) = (self.question, &self.schema);
        for asked in workload {
            let (mut scans, mut used) = (Vec::new(), IndexSet::new());
            for predicate in workload_scans(&asked.sql, settings, schema, context)? {
                let plan = engine.plan(&predicate, schema);
                let by_bounds = plan
                    .filter
                    .conditions()
                    .into_iter()
                    .filter(|it| matches!(it.test, ConditionTest::Values { .. }) && !it.is_not_null());
                let on_partitions = predicate.expr.columns().into_iter().filter(|column| schema.is_partition(*column));
                used.extend(by_bounds.flat_map(|it| it.columns().to_vec()).chain(on_partitions));
                scans.push(BoundScan { column_share: self.simulator.column_share(&predicate).await?, predicate, plan });
            }
            self.uses.push((asked.weight, Vec::from_iter(used)));
            self.queries.push(BoundQuery { asked, scans });
        }
        let tested: IndexSet<_> =
            self.queries.iter().flat_map(|query| &query.scans).flat_map(|scan| scan.plan.columns.clone()).collect();
        self.simulator.columns = Vec::from_iter(tested);
        Ok(())
    }

    fn judged(&self, layout: &Layout, basis: Basis, profile: Profile, reads: Vec<QueryReads>) -> LayoutOutcome {
        let open_cost = self.question.choices.open_cost_bytes.unwrap_or(DEFAULT_OPEN_COST_BYTES);
        let cost_model = CostModel {
            schema: &self.schema,
            uses: &self.uses,
            days: self.days.as_ref(),
            table_bytes: self.simulator.table_bytes(),
            open_cost,
        };
        LayoutOutcome::new(layout, basis, profile, reads, &cost_model)
    }

    fn plan_under(&self, scan: &BoundScan, simulated: &SimulatedLayout) -> PruningPlan {
        self.question.engine.plan(&scan.predicate, &simulated.simulation.schema)
    }

    pub async fn outcome(&mut self, layout: &Layout) -> Result<LayoutOutcome, Error> {
        let simulated = self.simulator.simulated(layout).await?;
        let (simulation, mut reads) = (&simulated.simulation, Vec::new());
        let profile = simulation.partitions.profile(&simulation.files);
        for query in &self.queries {
            self.simulator.job.pause(Task::Layouts.at(reads.len(), self.queries.len())).await?;
            let of_scan = |scan: &BoundScan| simulated.reads(&self.plan_under(scan, &simulated), scan.column_share);
            reads.push(QueryReads::of_scans(query.scans.iter().map(of_scan), profile.files, profile.rows));
        }
        Ok(self.judged(layout, simulation.basis, profile, reads))
    }

    async fn scan_now(&mut self, query: usize, scan: usize) -> Result<Scan, Error> {
        let options = ScanOptions { depth: Depth::RowGroups, is_interactive: true, selected: None };
        Scan::run(self.simulator.table, self.queries[query].scans[scan].plan.clone(), &options, self.simulator.job)
            .await
    }

    async fn partitions_now(&mut self) -> Result<Partitions, Error> {
        let Simulator { table, writing, job, .. } = &mut self.simulator;
        table.load_columns(&self.schema.partition_columns, &writing.zone, *job).await?;
        Ok(Partitions::of_table(&self.schema, &table.files))
    }

    /// The outcome of the current layout. A scaled-up table has no real files, so its layout is simulated too.
    pub async fn now(&mut self) -> Result<LayoutOutcome, Error> {
        if self.simulator.is_scaled() {
            return self.outcome(&Layout::of_table(&self.schema)).await;
        }
        let (profile, mut reads) = (self.partitions_now().await?.profile(&self.simulator.table.files), Vec::new());
        for index in 0..self.queries.len() {
            let mut of_scans = Vec::new();
            for position in 0..self.queries[index].scans.len() {
                let (scan, table) = (self.scan_now(index, position).await?, &*self.simulator.table);
                let (totals, share, of_files) =
                    (scan.totals(table), self.queries[index].scans[position].column_share, scan.stage_certainty());
                let file_rows = scan.opened().try_fold(0_u64, |sum, file| sum.checked_add(table.files.rows[file]?));
                let of_query = QueryReads {
                    files: totals.files_opened,
                    file_rows: file_rows.map(|rows| of_files.of(rows)),
                    file_bytes: of_files.of(scan.bytes_after(Stage::FileStatistics, table)) * share,
                    rows: totals.rows_read,
                    bytes: totals.bytes.read * share,
                    share: Figure::default(),
                };
                of_scans.push(of_query.with_share_of(profile.rows, profile.bytes));
            }
            reads.push(QueryReads::of_scans(of_scans.into_iter(), profile.files, profile.rows));
        }
        Ok(self.judged(&Layout::of_table(&self.schema), Basis::Exact, profile, reads))
    }

    async fn ddl(&mut self, layout: &Layout, simulated: &SimulatedLayout) -> Result<Ddl, Error> {
        let table = &*self.simulator.table;
        let logged = table.files.total_rows().map(|rows| {
            (self.target_file_bytes as f64 * rows as f64 / table.files.total_bytes().max(1) as f64 + 1.0) as u64
        });
        let file_rows = if self.simulator.has_rows() { Some(self.simulator.file_rows().await?) } else { logged };
        let (platform, time_zone) = (self.question.settings.platform, self.question.settings.time_zone.trim());

        Ok(ddl(
            layout,
            &DdlTarget {
                schema: &self.schema,
                name: self.question.settings.table_name.as_ref().unwrap_or(&self.schema.table_name),
                platform,

                time_zone,
                file_bytes: self.target_file_bytes,
                file_rows,
                files: simulated.simulation.partitions.profile(&simulated.simulation.files).files.value,
                written_bytes: simulated.simulation.written_bytes,
                replaced_bytes: simulated.simulation.replaced_bytes,
            },
        ))
    }

    pub async fn detail(
        &mut self,
        selection: Selection,
        layout: Option<&Layout>,
        most_rows: u16,
        context: Context<'_>,
    ) -> Result<Detail, Error> {
        if self.queries.is_empty() {
            self.add_queries(vec![WeightedQuery { sql: String::new(), weight: 0 }], context).await?;
        }
        let index = selection.query.min(self.queries.len() - 1);
        let charted = self.queries[index].scans[0]
            .predicate
            .expr
            .columns()
            .into_iter()
            .filter(|column| self.schema[*column].ty.is_ordered());
        let columns: Vec<ColumnId> = charted.take(MOST_PANELS).collect();
        let after = match layout {
            Some(layout) => Some(self.simulator.simulated(layout).await?),
            None => None,
        };
        let ddl = match layout.zip(after.as_ref()) {
            Some((layout, simulated)) => Some(self.ddl(layout, simulated).await?),
            None => None,
        };
        let scaled = match self.simulator.is_scaled() {
            true => Some(self.simulator.simulated(&Layout::of_table(&self.schema)).await?),
            false => None,
        };
        let (scan, partitions, level) =
            (self.scan_now(index, 0).await?, self.partitions_now().await?, Level::top(self.simulator.table));
        level
            .load(self.simulator.table, &[&columns[..], &self.schema.partition_columns].concat(), &scan, context.job)
            .await?;
        let (table, query) = (&*self.simulator.table, &self.queries[index].scans[0]);
        let [scaled, after] = [&scaled, &after].map(|simulated| {
            simulated.as_ref().map(|simulated| {
                (&simulated.simulation, simulated.simulation.statuses(&self.plan_under(query, simulated)))
            })
        });
        let today = LevelView::new(table, level, &columns, &scan, None);
        let before =
            scaled.as_ref().map_or((today.containers(table), &today.statuses[..]), |(simulation, statuses)| {
                (&simulation.files, statuses)
            });
        let chart = Chart {
            schema: &self.schema,
            predicate: &query.predicate,
            plan: &query.plan,
            stage: Stage::FileStatistics,
            columns: &columns,
            order: BarOrder::ByMin,
            most_rows,
        };
        let [before, after_scene] = chart
            .scenes([before, after.as_ref().map_or(before, |(simulation, statuses)| (&simulation.files, statuses))]);
        let zone = &query.plan.session.zone;
        let map = match after.as_ref().or(scaled.as_ref()) {
            Some((simulation, statuses)) => simulation.partitions.map(&simulation.files, statuses, zone),
            None => partitions.map(&table.files, &today.statuses, zone),
        };
        let selection = Selection { layout: selection.layout.filter(|_| after.is_some()), query: index };
        Ok(Detail {
            selection,
            before,
            before_has_groups: level != Level::Files && scaled.is_none(),
            after: after.map(|_| after_scene),
            map,
            ddl,
        })
    }
}
