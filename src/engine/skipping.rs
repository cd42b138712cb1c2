//! Answers the Skipping view's requests.

use std::collections::BTreeSet;

use super::context::Context;
use super::open_table::OpenTable;
use super::scan_result::ScanResult;
use super::statement_result::StatementResult;
use crate::chart::{BarOrder, Chart};
use crate::formats::Table;
use crate::hints::{HintFinder, Hints, filter_uses};
use crate::layout::SimulationCache;
use crate::model::{Error, shortened};
use crate::platform::QueryEngine;
use crate::protocol::{Focus, Query, ScanSummary, Skipping, SparkFacts, StatementFacts};
use crate::skipping::{Explanation, Level, Scan};
use crate::sql::ConditionReach;

fn spark_facts(answer: &ScanResult, scan: &Scan, table: &Table) -> SparkFacts {
    let mut unproven = [0; 2];
    scan.unproven().for_each(|unit| unproven[usize::from(unit.group.is_some())] += 1);
    SparkFacts {
        pushdown: answer.spark.pushdown.clone(),
        filters: filter_uses(&answer.spark, scan, table),
        dropped: answer.spark.dropped,
        bytes_without_pushdown: scan.bytes_without_pushdown(table, answer.options.selected.as_deref()),
        unproven_files: unproven[0],
        unproven_row_groups: unproven[1],
        unproven_rows: scan.unproven_rows(),
    }
}

fn statement_facts(result: &StatementResult, focused: usize, open: &Table, context: Context) -> StatementFacts {
    let statement = &result.statement;
    let summary = |answer: &ScanResult| {
        let (scan, table) = (&statement.scans[answer.index], result.table(answer, open));
        let reaching = scan.conditions.iter().filter(|(sql, reach)| {
            *reach == ConditionReach::Reaches || (*reach == ConditionReach::Inferred && !sql.ends_with(" IS NOT NULL"))
        });
        let filters = Vec::from_iter(reaching.map(|(sql, _)| sql.as_str())).join(" · ");
        ScanSummary {
            label: scan.label.clone(),
            filters: shortened(scan.predicate.plan_filters().unwrap_or(&filters), 120),
            version: result.versions.number(scan.time_travel),
            is_removed: scan.is_removed,
            files: answer.scan().file_count(),
            bytes: answer.scan().bytes_read(table),
            matching: answer.matches.as_ref().map(|matches| matches.summary(table).matching),
        }
    };
    let answer = &result.scans[focused];
    let schema = &result.table(answer, open).schema;
    let has_timestamps = answer.predicate.has_timestamps(schema);
    StatementFacts {
        form: statement.form,
        is_t_sql: statement.is_t_sql,
        is_ansi: !answer.predicate.session.rules.is_legacy,
        time_zone: has_timestamps.then(|| answer.predicate.session.zone.iana_name().map(String::from)).flatten(),
        is_spark_3: answer.predicate.session.rules.is_spark_3,
        scans: result.scans.iter().filter(|_| result.reads_table).map(summary).collect(),
        focused,
        conditions: statement.scans[answer.index].conditions.clone(),
        assumed: statement.tables.assumed.clone(),
        candidates: statement.tables.candidates.clone(),
        other_tables: context.other_tables_of(statement),
        has_run_time: result.has_run_time(),
    }
}

impl OpenTable {
    pub(super) async fn skipping(
        &mut self,
        query: &Query,
        focus: &Focus,
        order: BarOrder,
        most_rows: u16,
        context: Context<'_>,
    ) -> Result<Skipping, Error> {
        let result = StatementResult::to(query, &mut self.latest, &mut self.table, context).await?;
        for answer in &mut result.scans {
            answer.spark_scan(result.versions.table_mut(answer.time_travel, &mut self.table), context.job).await?;
        }
        let position = result.position(focus);
        let answer = &mut result.scans[position];
        let view = answer.view(result.versions.table_mut(answer.time_travel, &mut self.table), focus, context).await?;
        let (result, open) = (&*result, &self.table);
        let answer = &result.scans[position];
        let (predicate, scan, table) = (&answer.predicate, answer.scan(), result.table(answer, open));
        let other_engine = if query.engine == QueryEngine::Best { QueryEngine::Spark } else { QueryEngine::Best };
        let chart = Chart {
            schema: &table.schema,
            predicate,
            plan: &scan.plan,
            stage: focus.level.stage(table),
            columns: &view.columns,
            order,
            most_rows,
        };
        let [scene] = chart.scenes([(view.containers(table), &view.statuses)]);
        Ok(Skipping {
            filtered: !predicate.is_blank(),
            engine: result.engine(),
            totals: result.totals(open, ScanResult::scan),
            funnel: scan.funnel(table),
            verified: result.verified(open),
            statement: statement_facts(result, position, open, context),
            selected_columns: answer
                .options
                .selected
                .as_ref()
                .map(|selected| BTreeSet::from_iter(selected).len() as u64),
            caveats: result.caveats(),
            from_plan: predicate.plan_filters().map(|filters| [filters.into(), predicate.as_sql(&table.schema)]),
            other_engine: result.totals(open, |answer| answer.scan_by(other_engine)),
            spark: spark_facts(answer, answer.scan_by(QueryEngine::Spark), table),
            level: focus.level,
            path: if let Level::File(file) = focus.level { Some(table.path(file).into()) } else { None },
            scene,
        })
    }

    pub(super) async fn hints(&mut self, query: &Query, position: usize, context: Context<'_>) -> Result<Hints, Error> {
        let result = StatementResult::to(query, &mut self.latest, &mut self.table, context).await?;
        let position = position.min(result.scans.len() - 1);
        let answer = &mut result.scans[position];
        let table = result.versions.table_mut(answer.time_travel, &mut self.table);
        let scan = &answer.spark_scan(table, context.job).await?;
        // The kept simulations are of the open version.
        let cache = if answer.time_travel.is_some() { &mut SimulationCache::default() } else { &mut self.cache };
        let ScanResult { predicate, spark, options, .. } = answer;
        let (statement, platform, job) = (&result.statement, query.settings.platform, context.job);
        HintFinder { cache, table, statement, position, predicate, spark, scan, options, platform, job }.hints().await
    }

    pub(super) async fn explain(
        &mut self,
        query: &Query,
        focus: &Focus,
        container: usize,
        context: Context<'_>,
    ) -> Result<Explanation, Error> {
        let (answer, table) =
            StatementResult::focused(query, focus, &mut self.latest, &mut self.table, context).await?;
        let view = answer.view(table, focus, context).await?;
        if container >= view.statuses.len() {
            return Err(Error::Cancelled);
        }
        answer.scan().reason(table, view.unit(container), answer.matches.as_ref(), context.job).await
    }
}
