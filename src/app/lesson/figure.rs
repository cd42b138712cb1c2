//! The numbers that judge a learner's answer. Each comes from a request that a view makes too.

use skipmap::protocol::layouts::{Layouts, Outcome};
use skipmap::protocol::upkeep::{Fate, Timeline};
use skipmap::protocol::{Problem, Report, Request, Role, Skipping, upkeep};

use crate::state::State;

/// A share is in percent, and 0 only for nothing at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    FilesRead,
    /// By a predicate that finds some row.
    FilesReadToFindRows,
    /// By a predicate that finds as many rows as the step's own.
    FilesReadForSameRows,
    RowsRead,
    /// The count of conditions, without `IsNotNull`.
    Pushed,
    /// These three are of the selected layout.
    Partitions,
    PartitionBytes,
    LayoutRowsRead,
    /// Of the step's own queries, the one that reads most, under the best of the learner's layouts.
    WorstQuery,
    /// Against the live bytes.
    BytesStored,
    /// Of the dead files, by the dry run.
    DeadFilesListed,
    VersionsBroken,
    /// A count, by a dry run that spares the version which the step needs.
    FilesFreedSafely,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Measured(u64),
    /// What the figure asks for in its name does not hold.
    Unmet,
}

fn share(part: u64, whole: u64) -> u64 {
    ((part as f64 * 100.0 / whole.max(1) as f64).round() as u64).max(part.min(1))
}

fn rows_read(outcome: &Outcome, query: usize) -> Option<u64> {
    Some(share(outcome.reads.get(query)?.rows?, outcome.profile.rows?))
}

impl Figure {
    /// Only what the task is about is taken from the learner, so that it cannot be met by changing the task.
    fn request(self, learner: &State, step: &State) -> Request {
        let mut state = step.clone();
        (state.query.predicate, state.lab.layouts) = (learner.query.predicate.clone(), learner.lab.layouts.clone());
        (state.upkeep, state.lab.selection) = (learner.upkeep.clone(), learner.lab.selection);
        (state.upkeep.needed, state.upkeep.now) = (step.upkeep.needed, None);
        state.query.verify |= matches!(self, Figure::FilesReadToFindRows | Figure::FilesReadForSameRows);
        match self {
            Figure::FilesRead => step.skipping_request(),
            Figure::FilesReadToFindRows | Figure::FilesReadForSameRows | Figure::RowsRead | Figure::Pushed => {
                state.skipping_request()
            }
            Figure::Partitions | Figure::PartitionBytes | Figure::LayoutRowsRead | Figure::WorstQuery => {
                state.layouts_request()
            }
            Figure::BytesStored | Figure::DeadFilesListed | Figure::VersionsBroken | Figure::FilesFreedSafely => {
                state.history_request()
            }
        }
    }

    fn of_scan(self, report: &Skipping, rows_wanted: Option<u64>) -> Option<u64> {
        let (totals, found) = (&report.totals, report.verified.as_ref().map(|verified| verified.matching));
        let pushed = report.spark.filters.iter().filter(|filter| filter.role == Role::Pushed && !filter.is_not_null);
        match self {
            Figure::RowsRead => Some(share(totals.rows.read?, totals.rows.total?)),
            Figure::Pushed => Some(pushed.count() as u64),
            Figure::FilesReadToFindRows if found == Some(0) => None,
            Figure::FilesReadForSameRows if found != rows_wanted => None,
            _ => Some(share(totals.files.read, totals.files.total)),
        }
    }

    fn of_layouts(self, report: &Layouts) -> Option<u64> {
        let selected = || report.tried.get(report.detail.selection.layout?)?.1.as_ref().ok();
        let worst = |outcome: &Outcome| (0..outcome.reads.len()).filter_map(|query| rows_read(outcome, query)).max();
        match self {
            Figure::Partitions => selected()?.profile.partitions,
            Figure::PartitionBytes => Some(selected()?.profile.median_partition_bytes),
            Figure::LayoutRowsRead => rows_read(selected()?, 0),
            _ => report.tried.iter().filter_map(|(_, outcome)| worst(outcome.as_ref().ok()?)).min(),
        }
    }

    fn of_history(self, report: &Timeline) -> Option<u64> {
        let (outlook, latest) = (report.outlook.as_ref().ok()?, report.bars.last()?);
        let broken = report.bars.iter().filter(|bar| bar.fate == Fate::Broken).map(|bar| bar.last - bar.first + 1);
        match self {
            Figure::BytesStored => Some(share(latest.live_bytes + latest.dead_bytes, latest.live_bytes)),
            Figure::DeadFilesListed => Some(share(outlook.deleted.files, outlook.deleted.files + outlook.kept.files)),
            Figure::VersionsBroken => Some(share(broken.sum(), latest.last + 1)),
            _ => outlook.needed.as_ref()?.kept.then_some(outlook.deleted.files),
        }
    }
}

/// `step` is the state that the step set, on the table as it now is.
pub async fn measure(
    figure: Figure,
    learner: &State,
    step: &State,
    ask: impl AsyncFn(Request) -> Result<Report, Problem>,
) -> Result<Finding, Problem> {
    let mut rows_wanted = None;
    if figure == Figure::FilesReadForSameRows
        && let Report::Skipping(report) = ask(figure.request(step, step)).await?
    {
        rows_wanted = report.verified.as_ref().map(|verified| verified.matching);
    }
    let number = match ask(figure.request(learner, step)).await? {
        Report::Skipping(report) => figure.of_scan(&report, rows_wanted),
        Report::Layouts(report) => figure.of_layouts(&report),
        Report::Upkeep(upkeep::Report::History(report)) => figure.of_history(&report),
        _ => None,
    };
    Ok(number.map_or(Finding::Unmet, Finding::Measured))
}
