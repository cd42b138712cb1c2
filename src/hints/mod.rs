//! What each of Spark's filters achieves, and which changes would make it read less.

mod filters;
mod overlap;
mod predicate;
mod ranges;
mod storage;
mod typed_list;

use serde::{Deserialize, Serialize};

use crate::formats::Table;
use crate::layout::SimulationCache;
use crate::model::{Certainty, Error, Figure, Job};
use crate::platform::{Command, Platform, SparkPlan};
use crate::skipping::{Scan, ScanOptions};
use crate::sql::{Predicate, Statement};

pub use filters::{FilterUse, StageUse, filter_uses};
pub use ranges::as_ranges;

/// The most rows that an interactive scan reads to measure a hint.
const MOST_INTERACTIVE_ROWS: u64 = 2_000_000;
/// A change must save this share of the bytes or of the files.
const LEAST_GAIN: f64 = 0.1;
const MOST_HINTS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    pub now: HintReads,
    /// The greatest gain first.
    pub hints: Vec<(Hint, Gain)>,
}

/// A change that would make Spark read less. `typed` is the full query text with the change applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hint {
    Hidden {
        sql: String,
        range: String,
        typed: String,
    },
    /// With ANSI mode off, a list of text is compared as text. `sql` has constants of the column's type.
    TypedList {
        sql: String,
        typed: String,
    },
    MissedPartition {
        column: String,
        condition: String,
        typed: String,
    },
    /// Dropping the branch changes which rows are selected.
    Or {
        branch: String,
        typed: String,
    },
    NoStatistics {
        column: String,
        /// The table's settings index the column, so only older files lack statistics.
        is_indexed: bool,
        commands: Vec<Command>,
    },
    Int96 {
        column: String,
        new_table: String,
        command: Command,
    },
    /// Reorder the table by the column, keeping the current file size so that only the order changes.
    Overlap {
        column: String,
        layout: String,
        file_bytes: u64,
    },
}

impl Hint {
    /// The commands that apply the hint. Empty if it only changes the query or suggests a layout.
    pub fn commands(&self) -> &[Command] {
        match self {
            Hint::NoStatistics { commands, .. } => commands,
            Hint::Int96 { command, .. } => std::slice::from_ref(command),
            _ => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Gain {
    Measured(HintReads),
    NeedsDataFiles,
    /// Measuring the gain would read too many rows for an interactive scan.
    Deferred,
}

impl Gain {
    pub fn reads(self) -> Option<HintReads> {
        match self {
            Gain::Measured(reads) => Some(reads),
            Gain::NeedsDataFiles | Gain::Deferred => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HintReads {
    pub files_opened: Figure,
    pub bytes: Figure,
}

impl HintReads {
    fn of(scan: &Scan, table: &Table) -> HintReads {
        let totals = scan.totals(table);
        HintReads { files_opened: totals.files_opened, bytes: totals.bytes.read }
    }

    fn weakened(self, by: Certainty) -> HintReads {
        HintReads { files_opened: self.files_opened.weakened(by), bytes: self.bytes.weakened(by) }
    }
}

/// Finds hints by trying variations of a Spark scan.
pub struct HintFinder<'a> {
    pub cache: &'a mut SimulationCache,
    pub table: &'a mut Table,
    pub statement: &'a Statement,
    /// Which of the statement's scans of this table the hints are for.
    pub position: usize,
    pub predicate: &'a Predicate,
    pub spark: &'a SparkPlan,
    pub scan: &'a Scan,
    pub options: &'a ScanOptions,
    pub platform: Platform,
    pub job: &'a dyn Job,
}

impl HintFinder<'_> {
    pub async fn hints(&mut self) -> Result<Hints, Error> {
        let now = HintReads::of(self.scan, self.table);
        let mut hints = Vec::new();
        if now.files_opened.value > 0 && !self.predicate.is_blank() && !self.statement.is_t_sql {
            hints.extend(self.typed_list().await?);
            if hints.is_empty() {
                hints.extend(self.hidden_columns().await?);
            }
            hints.extend(self.missed_partition().await?);
            hints.extend(self.spoiling_branch().await?);
            hints.extend(self.missing_statistics());
            hints.extend(self.int96().await?);
            hints.extend(self.overlap().await?);
        }
        let saved = |gain: &Gain| {
            let share = |after: Figure, before: Figure| after.saving_on(before).value;
            gain.reads()
                .map_or(LEAST_GAIN, |it| share(it.bytes, now.bytes).max(share(it.files_opened, now.files_opened)))
        };
        hints.retain(|(_, gain)| saved(gain) >= LEAST_GAIN);
        hints.sort_by(|a, b| saved(&b.1).total_cmp(&saved(&a.1)));
        hints.truncate(MOST_HINTS);
        Ok(Hints { now, hints })
    }

    /// What Spark reads for the query `typed`, counting that query's selected columns. `None` if it does not parse.
    async fn measure(&mut self, typed: &str) -> Result<Option<Gain>, Error> {
        let schema = self.table.schema.clone();
        let Ok(statement) = Statement::parse(typed, &schema, self.predicate.session.clone()) else { return Ok(None) };
        // The SQL that is derived from a plan has only this scan.
        let position = if self.predicate.is_from_plan { 0 } else { self.position };
        let Some(predicate) = statement.own_scans().get(position).map(|scan| &statement.scans[*scan].predicate) else {
            return Ok(None);
        };
        let options = ScanOptions { selected: predicate.selected.clone(), ..self.options.clone() };
        let scan = Scan::run(self.table, SparkPlan::new(predicate, &schema).plan, &options, self.job).await?;
        Ok(Some(Gain::Measured(HintReads::of(&scan, self.table))))
    }

    /// Why the rows cannot be read now, if they cannot.
    fn without_rows(&self) -> Option<Gain> {
        if self.table.available_files() < self.table.files.len() {
            return Some(Gain::NeedsDataFiles);
        }
        (self.options.is_interactive && self.table.files.total_rows().is_none_or(|rows| rows > MOST_INTERACTIVE_ROWS))
            .then_some(Gain::Deferred)
    }
}

/// A hint whose rows cannot be decoded is left out, rather than failing the others.
fn unless_unreadable<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        result => Ok(result.ok()),
    }
}
