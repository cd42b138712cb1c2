//! Judges each run at the version of the table that it saw.

use std::cmp::Reverse;
use std::collections::hash_map::{Entry, HashMap};

use indexmap::IndexMap;

use super::findings::{ColumnFinding, ScanComparison, TableFindings};
use super::needed::{filtered_columns, needed_by_log};
use super::runs::{StatementRun, UnusedCause, Workload};
use super::statement_text::shape;
use super::versions::by_version;
use crate::formats::{LoggedCommit, Table};
use crate::model::{Cause, Certainty, ColumnId, Error, Figure, FileTotals, Job, Schema, Task, time, unless_cancelled};
use crate::platform::{Platform, QueryEngine};
use crate::pruning::{PruningPlan, Stage, StageFilters};
use crate::skipping::FileTrees;
use crate::sql::{Caveat, Predicate, Session, Statement, StatementForm, quoted};

const MOST_MISSES: usize = 20;

pub struct WorkloadJudge<'a> {
    pub workload: &'a Workload,
    pub session: Session,
    pub platform: Platform,
    pub commits: &'a [LoggedCommit],
    pub job: &'a dyn Job,
}

/// A text as it was parsed against one version of the table.
pub(super) struct ParsedRun {
    pub scans: Vec<Predicate>,
    pub is_merge: bool,
    /// It has one scan, of this table, so that a count of the statement's files is of that scan.
    is_one_scan: bool,
    pub sql: String,
}

#[derive(Clone)]
struct Prediction {
    shape: usize,
    /// For each scan.
    opened: Vec<FileTotals>,
    least_needed: Figure,
    /// For each scan and each column that it filters on, the share of the table that this column alone skips.
    skipped: Vec<(String, f64)>,
    certainty: Certainty,
    is_one_scan: bool,
}

#[derive(Default)]
pub(super) struct ShapeTotals {
    /// The runs' positions.
    pub members: Vec<usize>,
    pub runs: u64,
    pub read: FileTotals<Figure>,
    /// Summed over the runs: the table's size, and the bytes that the log proves any layout would read.
    pub table_bytes: f64,
    pub least_needed: Figure,
}

type Declined = (UnusedCause, Option<Error>);

pub(super) fn plan_of(predicate: &Predicate, schema: &Schema) -> PruningPlan {
    QueryEngine::Spark.plan(predicate, schema)
}

/// The plan with only those of its filters that are about `column` alone.
fn only_on(plan: &PruningPlan, column: ColumnId, schema: &Schema) -> PruningPlan {
    let is_it = |id: &ColumnId| schema.partition_field(*id).map_or(*id, |field| field.source) == column;
    let by_stage = Stage::ALL.map(|stage| {
        let StageFilters { mut filters, mut needs } = plan.filters_at(stage).clone();
        filters
            .retain(|(_, filter)| filter.conditions().iter().all(|it| matches!(it.columns(), [only] if is_it(only))));
        needs.retain(|needs| needs.column == column);
        StageFilters { filters, needs }
    });
    plan.with_stage_filters(by_stage, schema)
}

impl WorkloadJudge<'_> {
    pub(super) fn parse(&self, run: &StatementRun, table: &Table) -> Result<ParsedRun, Declined> {
        let zone = run.time_zone.as_deref().and_then(time::zone).unwrap_or(self.session.zone.clone());
        let (is_other_zone, session) = (zone != self.session.zone, Session { zone, ..self.session.clone() });
        let statement = Statement::parse(&run.text, &table.schema, session)
            .map_err(|error| (UnusedCause::Unreadable, Some(error.into())))?;
        let own = statement.own_scans();
        let scans = Vec::from_iter(own.iter().map(|scan| statement.scans[*scan].predicate.clone()));
        let first = scans.first().ok_or((UnusedCause::OtherTables, None))?;
        if first.caveats.iter().any(|caveat| matches!(caveat, Caveat::Unfilled(_))) {
            return Err((UnusedCause::Parameters, None));
        }
        let mut sql =
            if statement.form == StatementForm::Plan { first.as_sql(&table.schema) } else { run.text.clone() };
        if let Some(zone) = run.time_zone.as_ref().filter(|_| is_other_zone && first.has_timestamps(&table.schema)) {
            sql = format!("SET TIME ZONE {};\n{sql}", quoted(zone));
        }
        Ok(ParsedRun {
            is_merge: statement.writes.iter().any(|write| write.merge.is_some()),
            is_one_scan: scans.len() == 1 && statement.analysis.relations.len() <= 1,
            scans,
            sql,
        })
    }

    /// Predicts the runs at these positions. Gives their shapes too, the one that reads most first.
    pub(super) async fn predict_all(
        &self,
        runs: &[usize],
        table: &mut Table,
        open_trees: &mut FileTrees,
    ) -> Result<(TableFindings, Vec<ShapeTotals>), Error> {
        let (mut findings, mut shapes, mut done) =
            (TableFindings::default(), IndexMap::<String, ShapeTotals>::new(), 0);
        let timed = runs.iter().map(|run| (*run, self.workload.runs[*run].time));
        for (version, runs_at) in by_version(timed, self.commits, table) {
            let mut earlier = match version {
                Some(version) => {
                    unless_cancelled(table.at(version, self.job).await)?.ok().map(|it| (it, FileTrees::default()))
                }
                None => None,
            };
            let is_loaded = version.is_none() || earlier.is_some();
            let (table, trees) =
                earlier.as_mut().map_or((&mut *table, &mut *open_trees), |(table, trees)| (table, trees));
            let (mut known, table_bytes) = (HashMap::new(), table.files.total_bytes());
            for (position, is_sure) in runs_at {
                self.job.pause(Task::Statements.at(done, runs.len())).await?;
                let (run, is_sure) = (&self.workload.runs[position], is_sure && is_loaded);
                let key = (&run.text, &run.time_zone);
                let prediction = match known.entry(key) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.predict(run, table, trees, &mut shapes).await?),
                };
                match prediction {
                    Ok(prediction) => {
                        self.compare(position, prediction, is_sure, table, &mut findings);
                        for (column, share) in &prediction.skipped {
                            let skipped = Certainty::Estimate(Cause::LogOnly).when(!is_sure).of(*share);
                            ColumnFinding { column: column.clone(), runs: run.count.into(), skipped }
                                .add_to(&mut findings.columns);
                        }
                        let totals = &mut shapes[prediction.shape];
                        totals.add(position, run, prediction, is_sure);
                        totals.table_bytes += table_bytes as f64 * f64::from(run.count);
                    }
                    Err(declined) => drop(findings.declined.insert(position, Declined::clone(declined))),
                }
                done += 1;
            }
        }
        let mut shapes = Vec::from_iter(shapes.into_values());
        shapes.sort_by_cached_key(|shape| Reverse(shape.read.bytes.value));
        Ok((findings, shapes))
    }

    async fn predict(
        &self,
        run: &StatementRun,
        table: &mut Table,
        trees: &mut FileTrees,
        shapes: &mut IndexMap<String, ShapeTotals>,
    ) -> Result<Result<Prediction, Declined>, Error> {
        let parsed = match self.parse(run, table) {
            Ok(parsed) => parsed,
            Err(declined) => return Ok(Err(declined)),
        };
        let (mut opened, mut certainty) =
            (Vec::new(), Certainty::AtMost(Cause::OtherScans).when(parsed.scans.len() > 1));
        let (mut least_needed, mut skipped, bytes) = (Figure::default(), Vec::new(), trees.total_bytes(table).max(1));
        for predicate in &parsed.scans {
            // A filter that only the engine knows, such as a dynamic one, lowers what is needed too.
            let needed = needed_by_log(predicate, parsed.is_merge, table, trees, self.job).await?;
            least_needed = least_needed + needed.weakened(Caveat::weakest(&predicate.caveats).when(!parsed.is_merge));
            let plan = plan_of(predicate, &table.schema);
            let is_left_out = |it: &ColumnId| !table.schema.is_partition(*it) && !table.schema[*it].indexed;
            let lacks_bounds = table.is_exported_by_name() && plan.columns.iter().any(is_left_out);
            certainty = certainty
                .and(Caveat::weakest(&plan.caveats))
                .and(Certainty::AtMost(Cause::StageNotRun).when(lacks_bounds));
            let (all, columns) = (trees.opened(table, &plan, self.job).await?, filtered_columns(predicate));
            for &column in &columns {
                let own = if columns.len() == 1 {
                    all
                } else {
                    trees.opened(table, &only_on(&plan, column, &table.schema.clone()), self.job).await?
                };
                skipped.push((table.schema[column].name(), 1.0 - own.bytes as f64 / bytes as f64));
            }
            opened.push(all);
        }
        let entry = shapes.entry(format!("{}\n{}", run.name.as_deref().unwrap_or_default(), shape(&parsed.sql)));
        let shape = entry.index();
        entry.or_default();
        Ok(Ok(Prediction { shape, opened, least_needed, skipped, certainty, is_one_scan: parsed.is_one_scan }))
    }

    fn compare(
        &self,
        position: usize,
        prediction: &Prediction,
        is_sure: bool,
        table: &Table,
        findings: &mut TableFindings,
    ) {
        let run = &self.workload.runs[position];
        let logged = run.logged_files.filter(|_| prediction.is_one_scan);
        findings.scans.extend(prediction.opened.iter().map(|opened| (position, logged, opened.files)));
        findings.at_other_versions += u64::from(!is_sure);
        let (Some(logged), predicted) = (logged.filter(|_| is_sure), prediction.opened[0].files) else { return };
        findings.compared += 1;
        if logged == predicted || run.logged_static_files == Some(predicted) {
            findings.as_logged += 1;
        } else if findings.misses.len() < MOST_MISSES
            && let Ok(ParsedRun { scans, sql, .. }) = self.parse(run, table)
        {
            let caveat = scans[0].caveats.iter().find(|it| it.certainty() != Certainty::Exact && logged < predicted);
            findings.misses.push(ScanComparison { example: sql, logged, predicted, caveat: caveat.cloned() });
        }
    }
}

impl ShapeTotals {
    fn add(&mut self, position: usize, run: &StatementRun, prediction: &Prediction, is_sure: bool) {
        let certainty = prediction.certainty.and(Certainty::Estimate(Cause::LogOnly).when(!is_sure));
        let sum =
            |of: fn(&FileTotals) -> u64| certainty.of(prediction.opened.iter().map(of).fold(0, u64::saturating_add));
        // An event log says what was really read.
        let (files, bytes) = match run.logged_files.zip(run.logged_bytes) {
            Some((files, bytes)) => (files.into(), bytes.into()),
            None => (sum(|it| it.files), sum(|it| it.bytes)),
        };
        let times = Figure::from(f64::from(run.count));
        self.read = FileTotals { files: self.read.files + files * times, bytes: self.read.bytes + bytes * times };
        self.least_needed = self.least_needed + prediction.least_needed * times;
        self.runs += u64::from(run.count.max(1));
        self.members.push(position);
    }
}
