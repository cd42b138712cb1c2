//! Each view's table as CSV, whole.

use super::context::Context;
use super::open_table::Open;
use super::scan_result::Answer;
use crate::history::Options;
use crate::model::{Csv, Problem, cast, cell_name, time};
use crate::protocol::layouts::{Outcome, Question, Selection};
use crate::protocol::{Focus, Query, Sheet};

fn number(number: impl Into<Option<u64>>) -> Option<String> {
    number.into().map(|number| number.to_string())
}

impl Open {
    pub(super) async fn sheet(&mut self, sheet: Sheet, context: Context<'_>) -> Result<String, Problem> {
        Ok(match sheet {
            Sheet::Bars(query, focus) => self.bars(&query, &focus, context).await?.0,
            Sheet::Layouts(question, clauses) => self.outcomes(&question, clauses, context).await?.0,
            Sheet::Columns => self.columns(context).await?.0,
            Sheet::Commits(options) => self.commits(options, context).await?.0,
            Sheet::DeadFiles(options) => {
                let history = self.upkeep.history(&self.table, context.job).await?;
                history.dry_run(options, context.now).map_err(Problem::Vacuum)?.csv()
            }
        })
    }

    async fn bars(&mut self, query: &Query, focus: &Focus, context: Context<'_>) -> Result<Csv, Problem> {
        let table = &mut self.table;
        let answer = Answer::to(query, &mut self.latest, table, context).await?;
        let view = answer.view(table, focus, context).await?;
        let ends = view
            .columns
            .iter()
            .flat_map(|column| ["min", "max"].map(|end| format!("{}_{end}", table.schema[*column].name())));
        let (mut csv, zones) = (Csv::new("path,row_group,verdict,rows,bytes,matching_rows", ends), view.zones(table));
        for (zone, look) in view.looks.iter().enumerate() {
            let unit = view.unit(zone);
            let mut cells =
                vec![Some(table.path(unit.file).into()), number(unit.group.map(|it| it as u64)), cell_name(look)];
            let matching = answer.matches.as_ref().map(|matches| matches.of(unit).matching);
            cells.extend([zones.rows[zone], Some(zones.bytes[zone]), matching].map(number));
            for &column in &view.columns {
                let (bounds, ty) = (zones.bounds(zone, column), table.schema[column].ty);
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
        question: &Question,
        clauses: Vec<String>,
        context: Context<'_>,
    ) -> Result<Csv, Problem> {
        let report = self.layouts(question, clauses, Selection::default(), 1, context).await?;
        let mut csv = Csv::new(
            "layout,query,basis,partitions,files,estimated_median_file_bytes,files_read,rows_read,estimated_bytes_read",
            [],
        );
        let tried = report.tried.iter().filter_map(|(clause, outcome)| Some((&clause[..], outcome.as_ref().ok()?)));
        for (clause, Outcome { basis, profile, reads, .. }) in [("as_it_is", &report.now)].into_iter().chain(tried) {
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

    async fn columns(&mut self, context: Context<'_>) -> Result<Csv, Problem> {
        let survey = self.upkeep.survey(&mut self.table, context.job).await?;
        let mut csv = Csv::new("column,type,skips,examined,with_statistics,sampled_share_of_bytes", []);
        for column in survey.all_columns() {
            let mut cells = vec![Some(column.name.clone()), Some(column.ty.to_string()), cell_name(column.separation)];
            cells.extend([survey.coverage.zones, column.with_statistics].map(number));
            cells.push(column.share.map(|share| ((share.value * 1e4).round() / 1e4).to_string()));
            csv.row(cells);
        }
        Ok(csv)
    }

    async fn commits(&mut self, options: Options, context: Context<'_>) -> Result<Csv, Problem> {
        let history = self.upkeep.history(&self.table, context.job).await?;
        let fates = history.dry_run(options, context.now).map(|run| run.fates());
        let mut csv = Csv::new(
            "version,time_utc,operation,files_added,bytes_added,files_removed,bytes_removed,after_vacuum,files_updated",
            [],
        );
        for row in history.rows(&fates.clone().unwrap_or_else(|_| history.fates()), 0) {
            let time = row.time.and_then(|millis| time::format_local(millis.checked_mul(1000)?));
            let mut cells = vec![number(row.version), time, row.operation];
            cells.extend([row.added.files, row.added.bytes, row.removed.files, row.removed.bytes].map(number));
            cells.extend([cell_name(row.fate).filter(|_| fates.is_ok()), number(row.updated)]);
            csv.row(cells);
        }
        Ok(csv)
    }
}
