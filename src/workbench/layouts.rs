//! The Layout view's request.

use super::skipping::Answer;
use super::{Context, Open};
use crate::chart::{Chart, Order};
use crate::import::Table;
use crate::layout::{DEFAULT_TARGET_FILE_BYTES, FileLimit, Partitioning, Partitions, Simulation};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Job, Problem};
use crate::protocol::{Comparison, Layouts, Outcome, Query};
use crate::prune::Plan;
use crate::scan::{Level, Look, Stage, View};

const MOST_PANELS: usize = 2;

/// Kept, so that the rows are read again only for a column that has no bounds yet.
pub struct Simulated {
    partitioning: Partitioning,
    zone: TimeZone,
    result: Result<Simulation, Problem>,
}

impl Simulated {
    async fn ensure(
        kept: &mut Vec<Simulated>,
        table: &mut Table,
        partitioning: &Partitioning,
        columns: &[ColumnId],
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<(), Problem> {
        let has_columns =
            |simulation: &Simulation| columns.iter().all(|column| simulation.files.columns.contains_key(column));
        kept.retain(|old| {
            old.partitioning != *partitioning || (old.zone == *zone && old.result.as_ref().map_or(true, has_columns))
        });
        if !kept.iter().any(|old| old.partitioning == *partitioning) {
            let result = match Simulation::run(
                table,
                partitioning,
                columns,
                FileLimit::Bytes(DEFAULT_TARGET_FILE_BYTES),
                zone,
                job,
            )
            .await
            {
                result @ (Ok(_) | Err(Problem::TooManyPartitions { .. })) => result,
                Err(problem) => return Err(problem),
            };
            kept.push(Simulated { partitioning: partitioning.clone(), zone: zone.clone(), result });
        }
        Ok(())
    }
}

/// What a plan reads of simulated files, by their bounds.
pub fn judge(simulation: &Simulation, plan: &Plan) -> (Outcome, Vec<Look>) {
    let files = &simulation.files;
    let looks: Vec<Look> =
        (0..files.len())
            .map(|file| {
                if !plan.skips(Stage::FileStatistics, &plan.evidence(files, file)) { Look::Read } else { Look::Skipped }
            })
            .collect();
    let read = || (0..files.len()).filter(|file| looks[*file] == Look::Read);
    let outcome = Outcome {
        profile: simulation.partitions.profile(files),
        files_read: read().count() as u64,
        rows_read: read().map(|file| files.rows[file]).sum(),
        bytes_read: read().map(|file| files.bytes[file]).sum(),
    };
    (outcome, looks)
}

impl Open {
    pub(super) async fn layouts(
        &mut self,
        query: &Query,
        layouts: Vec<String>,
        selected: usize,
        most_rows: u16,
        context: Context<'_>,
    ) -> Result<Layouts, Problem> {
        let (table, kept) = (&mut self.table, &mut self.simulations);
        let schema = table.schema.clone();
        let answer = Answer::to(query, &mut self.latest, table, context).await?;
        let (plan, zone) = (&answer.scan().plan, &answer.scan().plan.session.zone);
        let parsed: Vec<_> = layouts.iter().map(|layout| Partitioning::parse(layout, &schema)).collect();
        let panels = |table: &Table, partitioning: &Partitioning| {
            let first_key = partitioning.keys.first().map(|key| schema[key.column].name());
            answer.columns(table, first_key.as_ref()).into_iter().take(MOST_PANELS).collect::<Vec<_>>()
        };
        kept.retain(|old| parsed.iter().flatten().any(|partitioning| *partitioning == old.partitioning));
        for partitioning in parsed.iter().flatten() {
            let mut columns = [plan.columns.clone(), panels(table, partitioning)].concat();
            columns.sort_unstable();
            columns.dedup();
            Simulated::ensure(kept, table, partitioning, &columns, zone, context.job).await?;
        }
        let simulation_of = |place: usize| {
            let partitioning = parsed.get(place).ok_or(Problem::Cancelled)?.clone()?;
            let simulated = kept.iter().find(|old| old.partitioning == partitioning).ok_or(Problem::Cancelled)?;
            simulated.result.as_ref().map(|simulation| (partitioning, simulation)).map_err(Problem::clone)
        };
        let judged: Vec<_> = (0..layouts.len())
            .map(|place| simulation_of(place).map(|(_, simulation)| judge(simulation, plan)))
            .collect();
        let mut comparison = None;
        if let (Ok((partitioning, simulation)), Some(Ok((_, looks)))) = (simulation_of(selected), judged.get(selected))
        {
            let level = Level::top(table);
            let columns = panels(table, &partitioning);
            level.load(table, &columns, answer.scan(), context.job).await?;
            let now = View::new(table, level, &columns, answer.scan(), None);
            let chart = Chart {
                schema: &schema,
                predicate: &answer.predicate,
                plan,
                stage: Stage::FileStatistics,
                columns: &columns,
                order: Order::ByMin,
                most_rows,
            };
            let [before, after] = chart.scenes([(&now.zones, &now.looks), (&simulation.files, looks)]);
            comparison = Some(Comparison {
                selected,
                before,
                after,
                map: simulation.partitions.map(&simulation.files, looks, zone),
            });
        }
        table.load_columns(&schema.partition_columns, zone, context.job).await?;
        let totals = answer.scan().totals(table);
        let profile = Partitions::of_table(&schema, &table.files).profile(&table.files);
        Ok(Layouts {
            filtered: !answer.predicate.is_blank(),
            rows: totals.rows.total.or_else(|| simulation_of(selected).ok()?.1.files.total_rows()),
            now: Outcome {
                profile,
                files_read: totals.files.read,
                rows_read: totals.rows.read,
                bytes_read: totals.bytes.read,
            },
            tried: layouts
                .into_iter()
                .zip(judged.into_iter().map(|judged| judged.map(|(outcome, _)| outcome)))
                .collect(),
            comparison,
        })
    }
}
