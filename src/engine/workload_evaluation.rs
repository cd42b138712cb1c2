//! Evaluates a workload on the current table and on each simulated layout.

use std::rc::Rc;

use indexmap::IndexSet;

use super::context::Context;
use crate::formats::Table;
use crate::layout::{
    Basis, CostModel, DEFAULT_OPEN_COST_BYTES, Days, FEWEST_USUAL_FILES, FileLimit, LayoutOutcome, Partitions, Profile,
    QueryReads, Scale, ScaledSample, SimulatedLayout, SimulationCache, Simulator, WeightedQuery, WriteOptions,
};
use crate::model::{Cause, Certainty, ColumnId, Error, Figure, ParseErrorKind, Schema, Span, Task};
use crate::platform::{Ddl, DdlTarget, TargetSize, ddl};
use crate::protocol::{LayoutQuestion, Settings};
use crate::pruning::{ConditionTest, PruningPlan, Stage};
use crate::skipping::{Depth, Scan, ScanOptions};
use crate::sql::{Caveat, DmlOperation, Layout, Predicate, Statement};

/// Enough files for a sorted layout to show as a staircase in the chart.
const FILES_TO_COMPARE: u64 = 32;
const LEAST_DEFAULT_FILE_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum ScanUse {
    Read,
    /// A `DELETE` by the scan's filter alone.
    Delete,
    /// Any other DML that changes the rows that it finds.
    Rewrite,
}

/// The filter of each scan that a query has of this table. A layout is for the future, so `AS OF` makes no difference.
pub fn workload_scans(
    sql: &str,
    settings: &Settings,
    schema: &Rc<Schema>,
    context: Context,
) -> Result<Vec<(Predicate, ScanUse)>, Error> {
    let statement = Statement::parse(sql, schema, context.session(settings)?)?;
    let usage =
        |scan: usize| match statement.writes.iter().find(|write| write.target == scan && !write.changed.is_empty()) {
            Some(write) if write.operation == DmlOperation::Delete && statement.scans.len() == 1 => ScanUse::Delete,
            Some(_) => ScanUse::Rewrite,
            None => ScanUse::Read,
        };
    let with_usage = |scan: usize| {
        // Whether a DELETE is of whole partitions is judged for each layout.
        let mut predicate = statement.scans[scan].predicate.clone();
        predicate.caveats.retain(|caveat| *caveat != Caveat::DeletesPartitions);
        (predicate, usage(scan))
    };
    let scans = Vec::from_iter(statement.own_scans().into_iter().map(with_usage));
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
    usage: ScanUse,
}

impl BoundScan {
    /// Adds what DML rewrites in a table with this schema. Not every file that it opens holds a row that changes.
    fn with_writes(&self, reads: QueryReads, schema: &Schema) -> QueryReads {
        let is_on_partitions = self.predicate.expr.columns().into_iter().all(|column| schema.is_partition(column));
        let whole_files = Certainty::AtMost(Cause::Rewrite).of(1.0 / self.column_share.value.max(f64::EPSILON));
        match self.usage {
            ScanUse::Read => reads,
            ScanUse::Delete if is_on_partitions => {
                QueryReads { file_rows: Some(0.into()), rows: Some(0.into()), ..QueryReads::default() }
            }
            _ => QueryReads { rewritten: reads.file_bytes * whole_files, ..reads },
        }
    }

    /// The columns whose values it tests. One that is only tested for NULL, as a join's key is, hardly ever skips.
    fn tested_columns(&self) -> Vec<ColumnId> {
        let parts = self.predicate.conjuncts().iter().filter(|part| !part.is_not_null());
        parts.flat_map(|part| part.columns()).filter(|column| self.plan.columns.contains(column)).collect()
    }
}

/// A parsed workload and a simulator, ready to evaluate any layout.
pub struct WorkloadEvaluation<'a> {
    pub simulator: Simulator<'a>,
    pub question: &'a LayoutQuestion,
    pub schema: Rc<Schema>,
    pub target_file_bytes: u64,
    /// The platform's target size, if the table is too small for it and smaller files stand in.
    pub usual_file_bytes: Option<u64>,
    pub queries: Vec<BoundQuery>,
    pub uses: Vec<(u32, Vec<ColumnId>)>,
    pub days: Option<Days>,
    /// Why each of the workload's other queries is left out.
    pub declined: Vec<Error>,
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
        let usual = settings.platform.target_file_bytes(table, table_bytes);
        let is_small = (4 * LEAST_DEFAULT_FILE_BYTES..FEWEST_USUAL_FILES * usual).contains(&table_bytes)
            && table.has_rows()
            && choices.target_file_bytes.or(choices.rows_per_file).is_none();
        let default =
            if is_small { 1 << (table_bytes / FILES_TO_COMPARE).max(LEAST_DEFAULT_FILE_BYTES).ilog2() } else { usual };
        let hinted = choices.hinted_file_bytes.filter(|_| table_bytes == table.files.total_bytes());
        let target_file_bytes = choices.target_file_bytes.or(hinted).unwrap_or(default).max(1);
        let defaults = WriteOptions::new(
            choices.rows_per_file.map_or(FileLimit::Bytes(target_file_bytes), FileLimit::Rows),
            context.session(settings)?.zone,
            settings.platform,
        );
        let writing = WriteOptions {
            row_group_bytes: choices.row_group_bytes.unwrap_or(settings.platform.row_group_bytes(table)),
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
            usual_file_bytes: is_small.then_some(usual),
            queries: Vec::new(),
            uses: Vec::new(),
            days: None,
            declined: Vec::new(),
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

    pub async fn add_queries(&mut self, workload: Vec<WeightedQuery>, context: Context<'_>) -> Result<(), Error> {
        let (LayoutQuestion { settings, engine, .. }, schema) = (self.question, &self.schema);
        for asked in workload {
            let (mut scans, mut used) = (Vec::new(), IndexSet::new());
            let found = match workload_scans(&asked.sql, settings, schema, context) {
                Err(error @ Error::Parse(_)) => {
                    self.declined.push(Error::InQuery(asked.name(), error.into()));
                    continue;
                }
                found => found?,
            };
            for (predicate, usage) in found {
                let plan = engine.plan(&predicate, schema);
                let by_bounds = plan
                    .filter
                    .conditions()
                    .into_iter()
                    .filter(|it| matches!(it.test, ConditionTest::Values { .. }) && !it.is_not_null());
                let on_partitions = predicate.expr.columns().into_iter().filter(|column| schema.is_partition(*column));
                used.extend(by_bounds.flat_map(|it| it.columns().to_vec()).chain(on_partitions));
                scans.push(BoundScan {
                    column_share: self.simulator.column_share(&predicate).await?,
                    predicate,
                    plan,
                    usage,
                });
            }
            self.uses.push((asked.weight, Vec::from_iter(used)));
            self.queries.push(BoundQuery { asked, scans });
        }
        let tested: IndexSet<_> =
            self.queries.iter().flat_map(|query| &query.scans).flat_map(|scan| scan.plan.columns.clone()).collect();
        self.simulator.columns = Vec::from_iter(tested);
        Ok(())
    }

    /// Leaves out each query that the rows at hand cannot answer, and the columns that an export has no sample of.
    pub async fn decline_unknown(&mut self) -> Result<(), Error> {
        if !self.simulator.has_rows() {
            return Ok(());
        }
        self.simulator.keep_sampled_columns().await?;
        for (query, uses) in std::mem::take(&mut self.queries).into_iter().zip(std::mem::take(&mut self.uses)) {
            let columns = Vec::from_iter(query.scans.iter().flat_map(BoundScan::tested_columns));
            match self.simulator.check_known(&columns).await {
                Err(cause @ (Error::NotSampled(_) | Error::SpreadUnknown(_))) => {
                    self.declined.push(Error::InQuery(query.asked.name(), cause.into()));
                }
                other => {
                    other?;
                    self.queries.push(query);
                    self.uses.push(uses);
                }
            }
        }
        Ok(())
    }

    /// Fails with the cause if a query is left out.
    pub async fn require_all_queries(&mut self) -> Result<(), Error> {
        self.decline_unknown().await?;
        self.declined.first().cloned().map_or(Ok(()), Err)
    }

    pub fn open_cost(&self) -> u64 {
        let shrunk = |usual| DEFAULT_OPEN_COST_BYTES * self.target_file_bytes / usual;
        self.question.choices.open_cost_bytes.or(self.usual_file_bytes.map(shrunk)).unwrap_or(DEFAULT_OPEN_COST_BYTES)
    }

    fn judged(&self, layout: &Layout, basis: Basis, profile: Profile, reads: Vec<QueryReads>) -> LayoutOutcome {
        let cost_model = CostModel {
            schema: &self.schema,
            uses: &self.uses,
            days: self.days.as_ref(),
            table_bytes: self.simulator.table_bytes(),
            open_cost: self.open_cost(),
        };
        LayoutOutcome::new(layout, basis, profile, reads, &cost_model)
    }

    pub fn plan_under(&self, scan: &BoundScan, simulated: &SimulatedLayout) -> PruningPlan {
        self.question.engine.plan(&scan.predicate, &simulated.simulation.schema)
    }

    pub async fn outcome(&mut self, layout: &Layout) -> Result<LayoutOutcome, Error> {
        let simulated = self.simulator.simulated(layout).await?;
        let (simulation, mut reads) = (&simulated.simulation, Vec::new());
        let profile = simulation.partitions.profile(&simulation.files);
        for query in &self.queries {
            self.simulator.job.pause(Task::Layouts.at(reads.len(), self.queries.len())).await?;
            let of_scan = |scan| self.reads_under(scan, &simulated);
            reads.push(QueryReads::of_scans(query.scans.iter().map(of_scan), profile.files, profile.rows));
        }
        let price = self.ddl(layout, &simulated).await?.written_bytes;
        Ok(LayoutOutcome { price, ..self.judged(layout, simulation.basis, profile, reads) })
    }

    fn reads_under(&self, scan: &BoundScan, simulated: &SimulatedLayout) -> QueryReads {
        let unseen_matches = || self.simulator.unseen_matches(&scan.plan);
        let reads = simulated.reads(&self.plan_under(scan, simulated), scan.column_share, unseen_matches);
        scan.with_writes(reads, &simulated.simulation.schema)
    }

    /// Roughly what `queries`, each an index and a weight, cost under a layout. The outcome has only its checklist.
    pub async fn screen(
        &mut self,
        layout: &Layout,
        sample: &ScaledSample,
        queries: &[(usize, f64)],
    ) -> Result<(u64, LayoutOutcome), Error> {
        let simulated = self.simulator.screened(layout, sample).await?;
        let of_scan = |scan| {
            let QueryReads { bytes, files, rewritten, .. } = self.reads_under(scan, &simulated);
            (bytes + rewritten).value as f64 + files.value as f64 * self.open_cost() as f64
        };
        let costs =
            queries.iter().map(|(query, weight)| weight * self.queries[*query].scans.iter().map(of_scan).sum::<f64>());
        let profile = simulated.simulation.partitions.profile(&simulated.simulation.files);
        Ok((costs.sum::<f64>() as u64, self.judged(layout, Basis::Sampled, profile, Vec::new())))
    }

    pub async fn scan_now(&mut self, query: usize, scan: usize) -> Result<Scan, Error> {
        let options = ScanOptions { depth: Depth::RowGroups, is_interactive: true, selected: None };
        Scan::run(self.simulator.table, self.queries[query].scans[scan].plan.clone(), &options, self.simulator.job)
            .await
    }

    pub async fn partitions_now(&mut self) -> Result<Partitions, Error> {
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
                    ..QueryReads::default()
                };
                let of_query = of_query.with_share_of(profile.rows, profile.bytes);
                of_scans.push(self.queries[index].scans[position].with_writes(of_query, &self.schema));
            }
            reads.push(QueryReads::of_scans(of_scans.into_iter(), profile.files, profile.rows));
        }
        Ok(self.judged(&Layout::of_table(&self.schema), Basis::Exact, profile, reads))
    }

    pub async fn ddl(&mut self, layout: &Layout, simulated: &SimulatedLayout) -> Result<Ddl, Error> {
        let table = &*self.simulator.table;
        let logged = table.files.total_rows().map(|rows| {
            (self.target_file_bytes as f64 * rows as f64 / table.files.total_bytes().max(1) as f64 + 1.0) as u64
        });
        let file_rows = if self.simulator.has_rows() { Some(self.simulator.file_rows().await?) } else { logged };
        let (platform, time_zone) = (self.question.settings.platform, self.question.settings.time_zone.trim());
        let file_size = match self.target_file_bytes {
            bytes if bytes == platform.target_file_bytes(self.simulator.table, self.simulator.table_bytes()) => {
                TargetSize::Usual(bytes)
            }
            bytes if self.usual_file_bytes.is_some() => TargetSize::StandIn(bytes),
            bytes => TargetSize::Chosen(bytes),
        };
        Ok(ddl(
            layout,
            &DdlTarget {
                schema: &self.schema,
                name: self.question.settings.table_name.as_ref().unwrap_or(&self.schema.table_name),
                platform,
                time_zone,
                filtered: &Vec::from_iter(self.uses.iter().flat_map(|(_, columns)| columns).copied()),
                file_size,
                row_group_bytes: self.simulator.writing.row_group_bytes,
                usual_row_group_bytes: platform.row_group_bytes(self.simulator.table),
                file_rows,
                files: simulated.simulation.partitions.profile(&simulated.simulation.files).files.value,
                written_bytes: simulated.simulation.written_bytes,
                replaced_bytes: simulated.simulation.replaced_bytes,
            },
        ))
    }
}
