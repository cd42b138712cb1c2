//! Verifies a scan by evaluating the predicate on the actual rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Scan, ScanUnit};
use crate::formats::{Rows, Table};
use crate::model::{Error, Job, shortened};
use crate::sql::Predicate;

const MOST_VIOLATIONS_NAMED: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MatchCounts {
    pub matching: u64,
    /// Matching rows that the scan skips.
    pub missed: u64,
    /// Rows on which the predicate fails, as by a bad cast or a division by zero.
    pub undecided: u64,
}

/// The match counts of each row group, keyed by file and row group.
#[derive(Clone, Debug, Default)]
pub struct Matches(BTreeMap<(usize, usize), MatchCounts>);

/// A file whose statistics rule out rows that it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatsViolation {
    pub path: String,
    pub writer: Option<String>,
    pub rows: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verified {
    pub matching: u64,
    pub undecided: u64,
    pub missed: u64,
    /// The first few violations. The script API calls this field `lies`.
    #[serde(rename = "lies")]
    pub violations: Vec<StatsViolation>,
}

impl Verified {
    /// The result of two scans together.
    pub fn and(mut self, other: Verified) -> Verified {
        self.violations.extend(other.violations);
        self.violations.truncate(MOST_VIOLATIONS_NAMED);
        let (matching, undecided) = (self.matching + other.matching, self.undecided + other.undecided);
        Verified { matching, undecided, missed: self.missed + other.missed, ..self }
    }
}

impl Matches {
    /// Reads the predicate's columns from every file, the skipped ones too.
    pub async fn count(table: &mut Table, predicate: &Predicate, scan: &Scan, job: &dyn Job) -> Result<Matches, Error> {
        if let Some(opaque) = predicate.expr.opaque_part() {
            return Err(Error::CannotCompute(shortened(opaque.span.of(&predicate.text), 60)));
        }
        let (mut matches, zone) = (Matches::default(), &predicate.session.zone);
        let count = |rows: &Rows| {
            let is_missed = |row: &&u32| !scan.reads_row(rows.file, rows.group, rows.offset + u64::from(**row));
            let counts = matches.0.entry((rows.file, rows.group)).or_default();
            counts.matching += rows.live.len() as u64;
            counts.missed += rows.live.iter().filter(is_missed).count() as u64;
            counts.undecided += rows.undecided;
            Ok(())
        };
        table.read_matches(predicate.on_rows(&table.schema), &predicate.expr.columns(), zone, job, count).await?;
        Ok(matches)
    }

    pub fn of(&self, unit: ScanUnit) -> MatchCounts {
        let (first, last) = (unit.group.unwrap_or(0), unit.group.unwrap_or(usize::MAX));
        sum(self.0.range((unit.file, first)..=(unit.file, last)).map(|(_, counts)| counts))
    }

    pub fn summary(&self, table: &Table) -> Verified {
        let violation = |file: usize| {
            let rows = Some(self.of(ScanUnit { file, group: None }).missed).filter(|missed| *missed > 0)?;
            let writer = table.footer(file).ok().and_then(|footer| footer.created_by()).map(String::from);
            Some(StatsViolation { path: table.path(file).into(), writer, rows })
        };
        let MatchCounts { matching, missed, undecided } = sum(self.0.values());
        Verified {
            matching,
            undecided,
            missed,
            violations: (0..table.files.len()).filter_map(violation).take(MOST_VIOLATIONS_NAMED).collect(),
        }
    }
}

fn sum<'a>(all: impl Iterator<Item = &'a MatchCounts>) -> MatchCounts {
    all.fold(MatchCounts::default(), |sum, counts| MatchCounts {
        matching: sum.matching + counts.matching,
        missed: sum.missed + counts.missed,
        undecided: sum.undecided + counts.undecided,
    })
}
