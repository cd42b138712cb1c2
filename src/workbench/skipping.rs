//! The Skipping view's requests.

use super::{Context, Open};
use crate::chart::{Chart, Order};
use crate::import::Table;
use crate::model::{ColumnId, Problem};
use crate::predicate::Predicate;
use crate::protocol::{Focus, Query, Skipping};
use crate::scan::{Level, Matches, Options, Reason, Scan, Unit, View};

const MOST_PANELS: usize = 4;

/// A query's scan, kept for the requests that follow it.
pub struct Answer {
    query: Query,
    pub predicate: Predicate,
    pub scan: Scan,
    pub matches: Option<Matches>,
    pub sorted: Option<super::listing::Sorted>,
}

impl Answer {
    /// `latest`, if it answers `query`, and otherwise a new scan in its place.
    pub async fn to<'a>(
        query: &Query,
        latest: &'a mut Option<Answer>,
        table: &mut Table,
        context: Context<'_>,
    ) -> Result<&'a mut Answer, Problem> {
        if let Some(answer) = latest.take_if(|answer| answer.query == *query) {
            return Ok(latest.insert(answer));
        }
        let (predicate, plan) = context.plan(&query.predicate, &query.settings, &table.schema)?;
        let options = Options { frugal: !query.thorough, ..Options::default() };
        let scan = Scan::run(table, plan, &options, context.job).await?;
        let matches =
            if query.verify { Some(Matches::count(table, &predicate, &scan, context.job).await?) } else { None };
        Ok(latest.insert(Answer { query: query.clone(), predicate, scan, matches, sorted: None }))
    }

    /// The predicate's columns. Without any: the one picked, or else the one that the table is laid out by.
    pub fn columns(&self, table: &Table, picked: Option<&String>) -> Vec<ColumnId> {
        let schema = &table.schema;
        let can_chart = |column: &ColumnId| schema[*column].ty.is_ordered();
        let named: Vec<ColumnId> =
            self.predicate.expr.columns().into_iter().filter(can_chart).take(MOST_PANELS).collect();
        if !named.is_empty() {
            return named;
        }
        let clustering = table.delta().into_iter().flat_map(|delta| &delta.clustering_columns);
        let by_name = picked
            .into_iter()
            .chain(clustering)
            .filter_map(|name| schema.columns.iter().position(|column| column.name() == *name));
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
        let columns = answer.columns(table, focus.column.as_ref());
        let Answer { predicate, scan, matches, .. } = answer;
        focus.level.load(table, &columns, scan, context.job).await?;
        let view = View::new(table, focus.level, &columns, scan, matches.as_ref());
        let chart = Chart { schema: &table.schema, predicate, plan: &scan.plan, columns: &columns, order, most_rows };
        let [scene] = chart.scenes([(&view.zones, &view.looks)]);
        Ok(Skipping {
            filtered: !predicate.is_blank(),
            totals: scan.totals(table),
            funnel: scan.funnel(table),
            verified: matches.as_ref().map(|matches| matches.summary(table)),
            level: focus.level,
            path: if let Level::File(file) = focus.level { Some(table.path(file).into()) } else { None },
            scene,
        })
    }

    pub(super) async fn explain(
        &mut self,
        query: &Query,
        level: Level,
        zone: usize,
        context: Context<'_>,
    ) -> Result<Reason, Problem> {
        let table = &mut self.table;
        let Answer { scan, matches, .. } = Answer::to(query, &mut self.latest, table, context).await?;
        level.load(table, &[], scan, context.job).await?;
        let unit = match level {
            Level::Files => Unit { file: zone, group: None },
            _ => *View::new(table, level, &[], scan, None).units.get(zone).ok_or(Problem::Cancelled)?,
        };
        scan.reason(table, unit, matches.as_ref(), context.job).await
    }
}
