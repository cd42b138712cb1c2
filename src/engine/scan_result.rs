//! Runs and caches a query's scans, for the views, the CSV and `skipmap.scan` alike.

use std::rc::Rc;

use indexmap::IndexSet;

use super::context::Context;
use crate::formats::Table;
use crate::model::{ColumnId, Error, Job, Schema, Span};
use crate::platform::{QueryEngine, SparkPlan};
use crate::protocol::{Focus, Query, Sort};
use crate::pruning::PruningPlan;
use crate::skipping::{LevelView, Matches, Scan, ScanOptions};
use crate::sql::{Predicate, resolve_qualified};

const MOST_PANELS: usize = 4;

/// A query's scans, kept for the requests that follow it.
pub struct ScanResult {
    query: Query,
    pub options: ScanOptions,
    pub predicate: Predicate,
    pub spark: SparkPlan,
    pub best: Rc<Scan>,
    /// Spark's scan, run on first use. It holds the best-case scan as its proof.
    by_spark: Option<Rc<Scan>>,
    pub matches: Option<Matches>,
    /// The level that was last shown, and its containers in the list's sort order.
    view: Option<Rc<LevelView>>,
    pub sorted: Option<(Sort, Vec<usize>)>,
}

/// Finds a column by its exact name, or else as a dotted path.
fn column_named(name: &str, schema: &Schema) -> Result<ColumnId, Error> {
    let path: Vec<String> = name.split('.').map(|part| part.trim_matches('`').into()).collect();
    schema.find(&[name.into()]).map_or_else(|| Ok(resolve_qualified(schema, &path, Span::default())?), Ok)
}

impl ScanResult {
    /// Returns the result for `query`, reusing as much of `latest` as still applies.
    pub async fn to<'a>(
        query: &Query,
        latest: &'a mut Option<ScanResult>,
        table: &mut Table,
        context: Context<'_>,
    ) -> Result<&'a mut ScanResult, Error> {
        let is_same = |answer: &mut ScanResult| {
            answer.query == Query { engine: answer.query.engine, verify: answer.query.verify, ..query.clone() }
        };
        let answer = match latest.take_if(is_same) {
            Some(answer) => answer,
            None => ScanResult::scan_for(query, table, context).await?,
        };
        let answer = latest.insert(answer);
        if query.engine == QueryEngine::Spark {
            answer.spark_scan(table, context.job).await?;
        }
        if answer.query != *query {
            (answer.query, answer.matches, answer.view) = (Query { verify: false, ..query.clone() }, None, None);
            if query.verify {
                answer.matches = Some(Matches::count(table, &answer.predicate, answer.scan(), context.job).await?);
                answer.query.verify = true;
            }
        }
        Ok(answer)
    }

    async fn scan_for(query: &Query, table: &mut Table, context: Context<'_>) -> Result<ScanResult, Error> {
        let schema = table.schema.clone();
        let predicate = context.predicate(&query.predicate, &query.settings, &schema)?;
        // A reader needs the predicate's columns too.
        let with_predicate = |names: &Vec<String>| {
            names
                .iter()
                .map(|name| column_named(name, &schema))
                .chain(predicate.expr.columns().into_iter().map(Ok))
                .collect()
        };
        let selected = query.columns.as_ref().map(with_predicate).transpose()?.or(predicate.statement.selected.clone());
        let options = ScanOptions { depth: query.depth, is_interactive: !query.thorough, selected };
        Ok(ScanResult {
            query: Query { verify: false, ..query.clone() },
            best: Scan::run(table, PruningPlan::new(&predicate, &schema), &options, context.job).await?.into(),
            spark: SparkPlan::new(&predicate, &schema),
            options,
            predicate,
            by_spark: None,
            matches: None,
            view: None,
            sorted: None,
        })
    }

    pub async fn spark_scan(&mut self, table: &mut Table, job: &dyn Job) -> Result<Rc<Scan>, Error> {
        let scan = match self.by_spark.take() {
            Some(scan) => scan,
            None => Scan::run(table, self.spark.plan.clone(), &self.options, job)
                .await?
                .with_proof(self.best.clone())
                .into(),
        };
        Ok(self.by_spark.insert(scan).clone())
    }

    /// The scan of the engine that the query chose.
    pub fn scan(&self) -> &Scan {
        self.by_spark.as_ref().filter(|_| self.query.engine == QueryEngine::Spark).unwrap_or(&self.best)
    }

    /// The view of the level that `focus` selects.
    pub async fn view(
        &mut self,
        table: &mut Table,
        focus: &Focus,
        context: Context<'_>,
    ) -> Result<Rc<LevelView>, Error> {
        let columns = self.columns(table, focus.column.as_ref());
        focus.level.load(table, &columns, self.scan(), context.job).await?;
        let kept = self.view.take().filter(|view| view.level == focus.level && view.columns == columns);
        let view = kept.unwrap_or_else(|| {
            self.sorted = None;
            LevelView::new(table, focus.level, &columns, self.scan(), self.matches.as_ref()).into()
        });
        Ok(self.view.insert(view).clone())
    }

    /// The columns to chart: the predicate's, or else the one picked, or else the table's first layout column.
    fn columns(&self, table: &Table, picked: Option<&String>) -> Vec<ColumnId> {
        let schema = &table.schema;
        let can_chart = |column: &ColumnId| schema[*column].ty.is_ordered();
        // Leaves out the IS NOT NULL that is inferred for a join key: nobody typed it, and it has nothing to show.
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
        picked
            .and_then(|name| schema.named(name))
            .into_iter()
            .chain(schema.clustering_columns.iter().copied())
            .chain(schema.partition_columns.iter().copied())
            .chain(0..schema.columns.len())
            .filter(can_chart)
            .take(1)
            .collect()
    }
}
