//! The Skipping view's requests.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;

use super::{Context, Open};
use crate::chart::{Chart, Order};
use crate::hints::{Hints, Study, filter_uses};
use crate::import::Table;
use crate::model::{ColumnId, Platform, Problem};
use crate::predicate::{Form, Predicate};
use crate::protocol::{Focus, Query, Skipping, Sort, SparkFacts};
use crate::prune::Plan;
use crate::scan::{Level, Matches, Options, Reason, Scan, View};
use crate::spark::{Engine, SparkPlan};

const MOST_PANELS: usize = 4;

/// A query's scans under both engines, kept for the requests that follow it.
pub struct Answer {
    query: Query,
    options: Options,
    pub predicate: Predicate,
    spark: SparkPlan,
    /// Spark's, which holds the best case as its proof.
    scans: Scan,
    pub matches: Option<Matches>,
    /// The last that was shown, and its order as a list.
    view: Option<Rc<View>>,
    pub sorted: Option<(Sort, Vec<usize>)>,
}

impl Answer {
    /// `latest`, if it answers `query`. Otherwise as much of it is redone as must be.
    pub async fn to<'a>(
        query: &Query,
        latest: &'a mut Option<Answer>,
        table: &mut Table,
        context: Context<'_>,
    ) -> Result<&'a mut Answer, Problem> {
        let has_scans = |answer: &mut Answer| {
            answer.query == Query { engine: answer.query.engine, verify: answer.query.verify, ..query.clone() }
        };
        let answer = match latest.take_if(has_scans) {
            Some(answer) => answer,
            None => Answer::scan_for(query, table, context).await?,
        };
        let answer = latest.insert(answer);
        if answer.query != *query {
            (answer.query, answer.matches, answer.view) = (Query { verify: false, ..query.clone() }, None, None);
            if query.verify {
                answer.matches = Some(Matches::count(table, &answer.predicate, answer.scan(), context.job).await?);
                answer.query.verify = true;
            }
        }
        Ok(answer)
    }

    async fn scan_for(query: &Query, table: &mut Table, context: Context<'_>) -> Result<Answer, Problem> {
        let predicate = context.predicate(&query.predicate, &query.settings, &table.schema)?;
        let options =
            Options { frugal: !query.thorough, selected: predicate.statement.selected.clone(), ..Options::default() };
        let (spark, best) = (SparkPlan::new(&predicate, &table.schema), Plan::new(&predicate, &table.schema));
        let scans = Scan::beside(table, spark.plan.clone(), best, &options, context.job).await?;
        Ok(Answer {
            query: Query { verify: false, ..query.clone() },
            options,
            predicate,
            spark,
            scans,
            matches: None,
            view: None,
            sorted: None,
        })
    }

    fn scan_by(&self, engine: Engine) -> &Scan {
        self.scans.proof.as_deref().filter(|_| engine == Engine::Best).unwrap_or(&self.scans)
    }

    /// By the engine that was asked for.
    pub fn scan(&self) -> &Scan {
        self.scan_by(self.query.engine)
    }

    /// The bars in focus.
    pub async fn view(&mut self, table: &mut Table, focus: &Focus, context: Context<'_>) -> Result<Rc<View>, Problem> {
        let columns = self.columns(table, focus.column.as_ref());
        focus.level.load(table, &columns, self.scan(), context.job).await?;
        let kept = self.view.take().filter(|view| view.level == focus.level && view.columns == columns);
        let view = kept.unwrap_or_else(|| {
            self.sorted = None;
            View::new(table, focus.level, &columns, self.scan(), self.matches.as_ref()).into()
        });
        Ok(self.view.insert(view).clone())
    }

    fn spark_facts(&self, table: &Table) -> SparkFacts {
        let (files, row_groups) = self.scans.unproven().fold((0, 0), |(files, groups), unit| match unit.group {
            None => (files + 1, groups),
            Some(_) => (files, groups + 1),
        });
        SparkFacts {
            pushdown: self.spark.pushdown.clone(),
            filters: filter_uses(&self.spark, &self.scans, table),
            dropped: self.spark.dropped,
            bytes_without_pushdown: self.scans.bytes_without_pushdown(table, self.options.selected.as_deref()),
            unproven_files: files,
            unproven_row_groups: row_groups,
            unproven_rows: self.scans.unproven_rows(),
        }
    }

    /// The predicate's columns. Without any: the one picked, or else the one that the table is laid out by.
    fn columns(&self, table: &Table, picked: Option<&String>) -> Vec<ColumnId> {
        let schema = &table.schema;
        let can_chart = |column: &ColumnId| schema[*column].ty.is_ordered();
        // A join's key gets an IS NOT NULL that nobody typed, and that has nothing to show.
        let parts = self
            .predicate
            .conjuncts()
            .iter()
            .filter(|part| part.span.end <= self.predicate.typed_length || !part.is_not_null());
        let named: IndexSet<ColumnId> = parts.flat_map(|part| part.columns()).filter(can_chart).collect();
        let named: Vec<ColumnId> = named.into_iter().take(MOST_PANELS).collect();
        if !named.is_empty() {
            return named;
        }
        let clustering = table.delta().into_iter().flat_map(|delta| &delta.clustering_columns);
        let by_name = picked.into_iter().chain(clustering).filter_map(|name| schema.named(name));
        by_name
            .chain(schema.partition_columns.iter().copied())
            .chain(0..schema.columns.len())
            .filter(can_chart)
            .take(1)
            .collect()
    }
}

impl Open {
    pub(super) async fn skipping(
        &mut self,
        query: &Query,
        focus: &Focus,
        order: Order,
        most_rows: u16,
        context: Context<'_>,
    ) -> Result<Skipping, Problem> {
        let table = &mut self.table;
        let answer = Answer::to(query, &mut self.latest, table, context).await?;
        let view = answer.view(table, focus, context).await?;
        let (Answer { predicate, matches, .. }, scan) = (&*answer, answer.scan());
        let chart = Chart {
            schema: &table.schema,
            predicate,
            plan: &scan.plan,
            stage: focus.level.stage(table),
            columns: &view.columns,
            order,
            most_rows,
        };
        let [scene] = chart.scenes([(view.zones(table), &view.looks)]);
        let loose_ends = match query.engine {
            Engine::Spark => answer.spark.loose_ends(predicate),
            Engine::Best => predicate.statement.loose_ends.clone(),
        };
        Ok(Skipping {
            filtered: !predicate.is_blank(),
            totals: scan.totals(table),
            funnel: scan.funnel(table),
            verified: matches.as_ref().map(|matches| matches.summary(table)),
            form: predicate.statement.form.clone(),
            selected_columns: answer
                .options
                .selected
                .as_ref()
                .map(|selected| BTreeSet::from_iter(selected).len() as u64),
            has_other_scans: predicate.statement.has_other_scans,
            loose_ends: [loose_ends, scan.loose_ends(table, &answer.options)].concat(),
            as_sql: matches!(predicate.statement.form, Form::Plan(_)).then(|| predicate.as_sql(&table.schema)),
            other_engine: answer
                .scan_by(if query.engine == Engine::Best { Engine::Spark } else { Engine::Best })
                .totals(table),
            spark: answer.spark_facts(table),
            level: focus.level,
            path: if let Level::File(file) = focus.level { Some(table.path(file).into()) } else { None },
            scene,
        })
    }

    pub(super) async fn hints(
        &mut self,
        query: &Query,
        platform: Platform,
        context: Context<'_>,
    ) -> Result<Hints, Problem> {
        let table = &mut self.table;
        let Answer { predicate, spark, scans, options, .. } =
            Answer::to(query, &mut self.latest, table, context).await?;
        Study { lab: &mut self.lab, table, predicate, spark, scan: scans, options, platform, job: context.job }
            .hints()
            .await
    }

    pub(super) async fn explain(
        &mut self,
        query: &Query,
        focus: &Focus,
        zone: usize,
        context: Context<'_>,
    ) -> Result<Reason, Problem> {
        let table = &mut self.table;
        let answer = Answer::to(query, &mut self.latest, table, context).await?;
        let view = answer.view(table, focus, context).await?;
        if zone >= view.looks.len() {
            return Err(Problem::Cancelled);
        }
        answer.scan().reason(table, view.unit(zone), answer.matches.as_ref(), context.job).await
    }
}
