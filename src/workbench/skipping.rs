//! The Skipping view's requests.

use std::collections::BTreeSet;

use super::context::Context;
use super::open_table::Open;
use super::scan_result::Answer;
use crate::chart::{Chart, Order};
use crate::hints::{Hints, Study, filter_uses};
use crate::import::Table;
use crate::model::{Platform, Problem};
use crate::predicate::Form;
use crate::protocol::{Focus, Query, Skipping, SparkFacts};
use crate::scan::{Level, Reason, Scan};
use crate::spark::Engine;

fn spark_facts(answer: &Answer, scan: &Scan, table: &Table) -> SparkFacts {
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
        let by_spark = answer.spark_scan(table, context.job).await?;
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
            loose_ends: scan.loose_ends.clone(),
            as_sql: matches!(predicate.statement.form, Form::Plan(_)).then(|| predicate.as_sql(&table.schema)),
            other_engine: if query.engine == Engine::Best { &by_spark } else { &answer.best }.totals(table),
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
    ) -> Result<Hints, Problem> {
        let table = &mut self.table;
        let answer = Answer::to(query, &mut self.latest, table, context).await?;
        let scan = &answer.spark_scan(table, context.job).await?;
        let Answer { predicate, spark, options, .. } = answer;
        Study { lab: &mut self.lab, table, predicate, spark, scan, options, platform, job: context.job }.hints().await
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
