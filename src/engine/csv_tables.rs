//! Exports each view's full table as CSV.

use super::context::Context;
use super::open_table::OpenTable;
use super::statement_result::StatementResult;
use crate::layout::LayoutOutcome;
use crate::maintenance::{CleanupRun, VacuumOptions};
use crate::model::{Csv, Error, cast, cell_name, time};
use crate::protocol::{CsvTable, Focus, LayoutQuestion, Query, Selection};

fn number(number: impl Into<Option<u64>>) -> Option<String> {
    number.into().map(|number| number.to_string())
}

impl OpenTable {
    pub(super) async fn csv(&mut self, csv_table: CsvTable, context: Context<'_>) -> Result<String, Error> {
        Ok(match csv_table {
            CsvTable::Bars(query, focus) => self.bars(&query, &focus, context).await?.0,
            CsvTable::Layouts(question, clauses) => self.outcomes(&question, clauses, context).await?.0,
            CsvTable::Columns => self.columns(context).await?.0,
            CsvTable::Commits(options) => self.commits(options, context).await?.0,
            CsvTable::CleanedFiles(options) => {
                let history = self.maintenance.snapshot_history(&self.table, context.job).await?;
                CleanupRun::of(history, options, context.now).map_err(Error::Cleanup)?.csv().0
            }
            CsvTable::DeadFiles(options) => {
                let history = self.maintenance.history(&self.table, context.job).await?;
                history.dry_run_of_commands(options, context.now).map_err(Error::Vacuum)?.csv()
            }
        })
    }

    async fn bars(&mut self, query: &Query, focus: &Focus, context: Context<'_>) -> Result<Csv, Error> {
        let (answer, table) =
            StatementResult::focused(query, focus, &mut self.latest, &mut self.table, context).await?;
        let view = answer.view(table, focus, context).await?;
        let ends = view
            .columns
            .iter()
            .flat_map(|column| ["min", "max"].map(|end| format!("{}_{end}", table.schema[*column].name())));
        let (mut csv, containers) =
            (Csv::new("path,row_group,verdict,rows,bytes,matching_rows", ends), view.containers(table));
        for (container, status) in view.statuses.iter().enumerate() {
            let unit = view.unit(container);
            let mut cells =
                vec![Some(table.path(unit.file).into()), number(unit.group.map(|it| it as u64)), cell_name(status)];
            let matching = answer.matches.as_ref().map(|matches| matches.of(unit).matching);
            cells.extend([containers.rows[container], Some(containers.bytes[container]), matching].map(number));
            for &column in &view.columns {
                let (bounds, ty) = (containers.bounds(container, column), table.schema[column].ty);
                cells.extend(
                    [bounds.low, bounds.high].map(|end| cast::to_text(&end?, ty, &answer.predicate.session.zone)),
                );
            }
            csv.row(cells);
        }
        Ok(csv)
    }

    async fn outcomes(
        &mut self,
        question: &LayoutQuestion,
        clauses: Vec<String>,
        context: Context<'_>,
    ) -> Result<Csv, Error> {
        let report = self.layouts(question, clauses, Selection::default(), 1, context).await?;
        let mut csv = Csv::new(
            "layout,query,basis,partitions,files,estimated_median_file_bytes,files_read,rows_read,estimated_bytes_read",
            [],
        );
        let tried = report.tried.iter().filter_map(|(clause, outcome)| Some((&clause[..], outcome.as_ref().ok()?)));
        for (clause, LayoutOutcome { basis, profile, reads, .. }) in
            [("as_it_is", &report.now)].into_iter().chain(tried)
        {
            for (facts, reads) in report.queries.iter().zip(reads) {
                let sizes = [profile.partitions, Some(profile.files), Some(profile.median_file_bytes)];
                let numbers = sizes
                    .into_iter()
                    .chain([Some(reads.files), reads.rows, Some(reads.bytes)])
                    .map(|figure| number(figure.map(|it| it.value)));
                csv.row(
                    [Some(clause.into()), Some(facts.query.sql.clone()), cell_name(basis)]
                        .into_iter()
                        .chain(numbers)
                        .collect(),
                );
            }
        }
        Ok(csv)
    }

    async fn columns(&mut self, context: Context<'_>) -> Result<Csv, Error> {
        let survey = self.maintenance.survey(&mut self.table, context.job).await?;
        let mut csv = Csv::new("column,type,skips,examined,with_statistics,sampled_share_of_bytes", []);
        for (_, column) in survey.columns(&self.table.schema, 0) {
            let mut cells = vec![Some(column.name.clone()), Some(column.ty.to_string()), cell_name(column.separation)];
            cells.extend([survey.coverage.containers, column.with_statistics].map(number));
            cells.push(column.share.map(|share| ((share.value * 1e4).round() / 1e4).to_string()));
            csv.row(cells);
        }
        Ok(csv)
    }

    async fn commits(&mut self, options: VacuumOptions, context: Context<'_>) -> Result<Csv, Error> {
        let history = self.maintenance.history(&self.table, context.job).await?;
        let statuses = history.dry_run_of_commands(options, context.now).map(|run| run.statuses());
        let mut csv = Csv::new(
            "version,time_utc,operation,files_added,bytes_added,files_removed,bytes_removed,after_vacuum,files_updated",
            [],
        );
        for row in history.rows(&statuses.clone().unwrap_or_else(|_| history.statuses()), 0) {
            let time = row.time.and_then(|millis| time::format_local(millis.checked_mul(1000)?));
            let mut cells = vec![number(row.version), time, row.operation];
            cells.extend([row.added.files, row.added.bytes, row.removed.files, row.removed.bytes].map(number));
            cells.extend([cell_name(row.status).filter(|_| statuses.is_ok()), number(row.updated)]);
            csv.row(cells);
        }
        Ok(csv)
    }
}
