//! Answers the Skipping view's requests.

use std::collections::BTreeSet;

use super::context::Context;
use super::open_table::OpenTable;
use super::scan_result::ScanResult;
use crate::chart::{BarOrder, Chart};
use crate::formats::Table;
use crate::hints::{HintFinder, Hints, filter_uses};
use crate::model::Error;
use crate::platform::{Platform, QueryEngine};
use crate::protocol::{Focus, Query, Skipping, SparkFacts};
use crate::skipping::{Explanation, Level, Scan};
use crate::sql::StatementForm;

fn spark_facts(answer: &ScanResult, scan: &Scan, table: &Table) -> SparkFacts {
    let whole_files = scan.unproven().filter(|unit| unit.group.is_none()).count() as u64;
    SparkFacts {
        pushdown: answer.spark.pushdown.clone(),
        filters: filter_uses(&answer.spark, scan, table),
        dropped: answer.spark.dropped,
        bytes_without_pushdown: scan.bytes_without_pushdown(table, answer.options.selected.as_deref()),
        unproven_files: whole_files,
        unproven_row_groups: scan.unproven().count() as u64 - whole_files,
        unproven_rows: scan.unproven_rows(),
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
        let table = &mut self.table;
        let answer = ScanResult::to(query, &mut self.latest, table, context).await?;
        let by_spark = answer.spark_scan(table, context.job).await?;
        let view = answer.view(table, focus, context).await?;
        let (ScanResult { predicate, matches, .. }, scan) = (&*answer, answer.scan());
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
            totals: scan.totals(table),
            funnel: scan.funnel(table),
            verified: matches.as_ref().map(|matches| matches.summary(table)),
            form: predicate.statement.form.clone(),
            selected_columns: answer
                .options
                .selected
                .as_ref()
                .map(|selected| BTreeSet::from_iter(selected).len() as u64),
            caveats: scan.caveats.clone(),
            as_sql: matches!(predicate.statement.form, StatementForm::Plan(_)).then(|| predicate.as_sql(&table.schema)),
            other_engine: if query.engine == QueryEngine::Best { &by_spark } else { &answer.best }.totals(table),
            spark: spark_facts(answer, &by_spark, table),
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
    ) -> Result<Hints, Error> {
        let table = &mut self.table;
        let answer = ScanResult::to(query, &mut self.latest, table, context).await?;
        let scan = &answer.spark_scan(table, context.job).await?;
        let ScanResult { predicate, spark, options, .. } = answer;
        HintFinder { cache: &mut self.cache, table, predicate, spark, scan, options, platform, job: context.job }
            .hints()
            .await
    }

    pub(super) async fn explain(
        &mut self,
        query: &Query,
        focus: &Focus,
        container: usize,
        context: Context<'_>,
    ) -> Result<Explanation, Error> {
        let table = &mut self.table;
        let answer = ScanResult::to(query, &mut self.latest, table, context).await?;
        let view = answer.view(table, focus, context).await?;
        if container >= view.statuses.len() {
            return Err(Error::Cancelled);
        }
        answer.scan().reason(table, view.unit(container), answer.matches.as_ref(), context.job).await
    }
}
