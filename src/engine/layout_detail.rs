//! The selected layout in full: its chart beside today's, its partitions, and the commands that make it.

use super::context::Context;
use super::workload_evaluation::WorkloadEvaluation;
use crate::chart::{BarOrder, Chart};
use crate::layout::WeightedQuery;
use crate::model::{ColumnId, Error};
use crate::protocol::{Detail, Selection};
use crate::pruning::Stage;
use crate::skipping::{Level, LevelView};
use crate::sql::Layout;

const MOST_PANELS: usize = 2;

impl WorkloadEvaluation<'_> {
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
