//! One question of the Layout view, with what each layout and the table as it is would answer.

use std::rc::Rc;

use indexmap::IndexSet;

use super::context::Context;
use crate::chart::{Chart, Order};
use crate::import::Table;
use crate::layout::{self, Experiment, FileLimit, Judging, Lab, Layout, Partitions, Target, Trial, Writing};
use crate::model::{ColumnId, Figure, Problem, Schema, Task};
use crate::predicate::Predicate;
use crate::protocol::layouts::*;
use crate::prune::{Plan, Test};
use crate::scan::{Depth, Level, Options, Scan, Stage, View};

const MOST_PANELS: usize = 2;

pub struct Query {
    pub asked: Weighted,
    pub predicate: Predicate,
    /// For the table as it is.
    pub plan: Plan,
    column_share: Figure<f64>,
}

/// One question, ready for any layout to be put to it.
pub struct Hearing<'a> {
    pub experiment: Experiment<'a>,
    question: &'a Question,
    pub schema: Rc<Schema>,
    pub target_file_bytes: u64,
    pub queries: Vec<Query>,
    pub uses: Vec<(u32, Vec<ColumnId>)>,
    pub days: Option<Days>,
}

impl<'a> Hearing<'a> {
    /// For the question's own queries, if it has any.
    pub async fn new(
        question: &'a Question,
        lab: &'a mut Lab,
        table: &'a mut Table,
        context: Context<'a>,
    ) -> Result<Hearing<'a>, Problem> {
        let (Question { choices, settings, platform, .. }, schema) = (question, table.schema.clone());
        let table_bytes = table.files.total_bytes().max(choices.scale.bytes.unwrap_or(0));
        let target_file_bytes =
            choices.target_file_bytes.unwrap_or(layout::target_file_bytes(*platform, table_bytes)).max(1);
        let defaults = Writing::new(
            choices.rows_per_file.map_or(FileLimit::Bytes(target_file_bytes), FileLimit::Rows),
            context.session(settings)?.zone,
        );
        let writing = Writing {
            row_group_bytes: choices.row_group_bytes.unwrap_or(defaults.row_group_bytes),
            memory_budget: choices.memory_budget_bytes.unwrap_or(defaults.memory_budget),
            appends: choices.appends,
            scale: Scale { bytes: choices.scale.bytes.filter(|_| table.has_rows()), ..choices.scale.clone() },
            ..defaults
        };
        let experiment = Experiment { lab, table, writing, columns: Vec::new(), job: context.job };
        let mut hearing = Hearing {
            experiment,
            question,
            schema,
            target_file_bytes,
            queries: Vec::new(),
            uses: Vec::new(),
            days: None,
        };
        hearing.add_queries(choices.workload.clone(), context).await?;
        Ok(hearing)
    }

    /// With what advice needs besides: queries of Skipmap's own if there are none, and the days that the table covers.
    pub async fn for_advice(
        question: &'a Question,
        lab: &'a mut Lab,
        table: &'a mut Table,
        context: Context<'a>,
    ) -> Result<Hearing<'a>, Problem> {
        let mut hearing = Hearing::new(question, lab, table, context).await?;
        if hearing.queries.is_empty() {
            let proposed = hearing.experiment.proposed_workload().await?;
            hearing.add_queries(proposed, context).await?;
        }
        // The rows that match, and the chart, need the columns that no bounds can answer too.
        let named = hearing.queries.iter().flat_map(|query| query.predicate.expr.columns());
        hearing.experiment.columns =
            Vec::from_iter(IndexSet::<_>::from_iter(hearing.experiment.columns.iter().copied().chain(named)));
        if hearing.experiment.has_rows() {
            hearing.days = hearing.experiment.days().await?;
        }
        Ok(hearing)
    }

    async fn add_queries(&mut self, workload: Vec<Weighted>, context: Context<'_>) -> Result<(), Problem> {
        let (Question { settings, engine, .. }, schema) = (self.question, &self.schema);
        for asked in workload {
            let predicate = context.predicate(&asked.sql, settings, schema)?;
            let plan = engine.plan(&predicate, schema);
            let by_bounds = plan
                .filter
                .conditions()
                .into_iter()
                .filter(|it| matches!(it.test, Test::Values { .. }) && !it.is_not_null());
            let on_partitions = predicate.expr.columns().into_iter().filter(|column| schema.is_partition(*column));
            let used: IndexSet<_> = by_bounds.flat_map(|it| it.columns().to_vec()).chain(on_partitions).collect();
            self.uses.push((asked.weight, Vec::from_iter(used)));
            self.queries.push(Query {
                column_share: self.experiment.column_share(&predicate).await?,
                asked,
                predicate,
                plan,
            });
        }
        let tested: IndexSet<_> = self.queries.iter().flat_map(|query| query.plan.columns.clone()).collect();
        self.experiment.columns = Vec::from_iter(tested);
        Ok(())
    }

    fn judged(&self, layout: &Layout, basis: Basis, profile: Profile, reads: Vec<Reads>) -> Outcome {
        let open_cost = self.question.choices.open_cost_bytes.unwrap_or(DEFAULT_OPEN_COST_BYTES);
        let judging = Judging {
            schema: &self.schema,
            uses: &self.uses,
            days: self.days.as_ref(),
            table_bytes: self.experiment.table_bytes(),
            open_cost,
        };
        Outcome::new(layout, basis, profile, reads, &judging)
    }

    fn plan_under(&self, query: &Query, trial: &Trial) -> Plan {
        self.question.engine.plan(&query.predicate, &trial.simulation.schema)
    }

    pub async fn outcome(&mut self, layout: &Layout) -> Result<Outcome, Problem> {
        let trial = self.experiment.trial(layout).await?;
        let (simulation, mut reads) = (&trial.simulation, Vec::new());
        for query in &self.queries {
            self.experiment.job.pause(Task::Layouts.at(reads.len(), self.queries.len())).await?;
            reads.push(trial.reads(&self.plan_under(query, &trial), query.column_share));
        }
        Ok(self.judged(layout, simulation.basis, simulation.partitions.profile(&simulation.files), reads))
    }

    async fn scan_now(&mut self, query: usize) -> Result<Scan, Problem> {
        let options = Options { depth: Depth::RowGroups, frugal: true, selected: None };
        Scan::run(self.experiment.table, self.queries[query].plan.clone(), &options, self.experiment.job).await
    }

    async fn partitions_now(&mut self) -> Result<Partitions, Problem> {
        let Experiment { table, writing, job, .. } = &mut self.experiment;
        table.load_columns(&self.schema.partition_columns, &writing.zone, *job).await?;
        Ok(Partitions::of_table(&self.schema, &table.files))
    }

    /// A larger table has no files yet, so its layout is simulated like any other.
    pub async fn now(&mut self) -> Result<Outcome, Problem> {
        if self.experiment.is_scaled() {
            return self.outcome(&Layout::of_table(&self.schema)).await;
        }
        let (profile, mut reads) = (self.partitions_now().await?.profile(&self.experiment.table.files), Vec::new());
        for place in 0..self.queries.len() {
            let (scan, table) = (self.scan_now(place).await?, &*self.experiment.table);
            let (totals, share, of_files) =
                (scan.totals(table), self.queries[place].column_share, scan.stage_certainty());
            let file_rows = scan.opened().try_fold(0_u64, |sum, file| sum.checked_add(table.files.rows[file]?));
            let of_query = Reads {
                files: totals.files_opened,
                file_rows: file_rows.map(|rows| of_files.of(rows)),
                file_bytes: of_files.of(scan.bytes_after(Stage::FileStatistics, table)) * share,
                rows: totals.rows_read,
                bytes: totals.bytes.read * share,
                share: Figure::default(),
            };
            reads.push(of_query.with_share_of(profile.rows, profile.bytes));
        }
        Ok(self.judged(&Layout::of_table(&self.schema), Basis::Exact, profile, reads))
    }

    async fn ddl(&mut self, layout: &Layout, trial: &Trial) -> Result<Ddl, Problem> {
        let table = &*self.experiment.table;
        let logged = table.files.total_rows().map(|rows| {
            (self.target_file_bytes as f64 * rows as f64 / table.files.total_bytes().max(1) as f64 + 1.0) as u64
        });
        let file_rows = if self.experiment.has_rows() { Some(self.experiment.file_rows().await?) } else { logged };
        let (platform, time_zone) = (self.question.platform, self.question.settings.time_zone.trim());

        Ok(layout::ddl(
            layout,
            &Target {
                schema: &self.schema,
                name: self.question.settings.table_name.as_ref().unwrap_or(&self.schema.table_name),
                platform,

                time_zone,
                file_bytes: self.target_file_bytes,
                file_rows,
                files: trial.simulation.partitions.profile(&trial.simulation.files).files.value,
                written_bytes: trial.simulation.written_bytes,
                replaced_bytes: trial.simulation.replaced_bytes,
            },
        ))
    }

    pub async fn detail(
        &mut self,
        selection: Selection,
        layout: Option<&Layout>,
        most_rows: u16,
        context: Context<'_>,
    ) -> Result<Detail, Problem> {
        if self.queries.is_empty() {
            let predicate = context.predicate("", &self.question.settings, &self.schema)?;
            self.queries.push(Query {
                asked: Weighted { sql: String::new(), weight: 0 },
                plan: Plan::new(&predicate, &self.schema),
                predicate,
                column_share: 1.0.into(),
            });
        }
        let place = selection.query.min(self.queries.len() - 1);
        let charted = self.queries[place]
            .predicate
            .expr
            .columns()
            .into_iter()
            .filter(|column| self.schema[*column].ty.is_ordered());
        let columns: Vec<ColumnId> = charted.take(MOST_PANELS).collect();
        let after = match layout {
            Some(layout) => Some(self.experiment.trial(layout).await?),
            None => None,
        };
        let ddl = match layout.zip(after.as_ref()) {
            Some((layout, trial)) => Some(self.ddl(layout, trial).await?),
            None => None,
        };
        let scaled = match self.experiment.is_scaled() {
            true => Some(self.experiment.trial(&Layout::of_table(&self.schema)).await?),
            false => None,
        };
        let (scan, partitions, level) =
            (self.scan_now(place).await?, self.partitions_now().await?, Level::top(self.experiment.table));
        level
            .load(self.experiment.table, &[&columns[..], &self.schema.partition_columns].concat(), &scan, context.job)
            .await?;
        let (table, query) = (&*self.experiment.table, &self.queries[place]);
        let [scaled, after] = [&scaled, &after].map(|trial| {
            trial.as_ref().map(|trial| (&trial.simulation, trial.simulation.looks(&self.plan_under(query, trial))))
        });
        let today = View::new(table, level, &columns, &scan, None);
        let before = scaled
            .as_ref()
            .map_or((today.zones(table), &today.looks[..]), |(simulation, looks)| (&simulation.files, looks));
        let chart = Chart {
            schema: &self.schema,
            predicate: &query.predicate,
            plan: &query.plan,
            stage: Stage::FileStatistics,
            columns: &columns,
            order: Order::ByMin,
            most_rows,
        };
        let [before, after_scene] =
            chart.scenes([before, after.as_ref().map_or(before, |(simulation, looks)| (&simulation.files, looks))]);
        let zone = &query.plan.session.zone;
        let map = match after.as_ref().or(scaled.as_ref()) {
            Some((simulation, looks)) => simulation.partitions.map(&simulation.files, looks, zone),
            None => partitions.map(&table.files, &today.looks, zone),
        };
        let selection = Selection { layout: selection.layout.filter(|_| after.is_some()), query: place };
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
