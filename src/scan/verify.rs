//! Holds a scan against the rows themselves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Scan, Unit};
use crate::import::Table;
use crate::model::{Job, Problem, shortened};
use crate::predicate::{Predicate, Unknown};

const MOST_LIES_NAMED: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub matching: u64,
    /// Matching rows that the scan skips.
    pub missed: u64,
    /// Rows on which the predicate fails, as by a bad cast or a division by zero.
    pub undecided: u64,
}

/// A tally for each file and row group.
#[derive(Clone, Debug, Default)]
pub struct Matches(BTreeMap<(usize, usize), Tally>);

/// A file whose statistics rule out rows that it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lie {
    pub path: String,
    pub writer: Option<String>,
    pub rows: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verified {
    pub matching: u64,
    pub undecided: u64,
    pub missed: u64,
    /// The first few.
    pub lies: Vec<Lie>,
}

impl Matches {
    /// Reads the predicate's columns from every file, the skipped ones too.
    pub async fn count(
        table: &mut Table,
        predicate: &Predicate,
        scan: &Scan,
        job: &dyn Job,
    ) -> Result<Matches, Problem> {
        if let Some(opaque) = predicate.expr.opaque_part() {
            return Err(Problem::CannotCompute(shortened(opaque.span.of(&predicate.text), 60)));
        }
        let (mut matches, zone) = (Matches::default(), &predicate.session.zone);
        let expr = predicate.on_rows(&table.schema);
        table
            .read_rows(&predicate.expr.columns(), zone, job, |rows| {
                let tally = matches.0.entry((rows.file, rows.group)).or_default();
                for &row in &rows.live {
                    match expr.truth(&|column| Ok(rows.value(column, row)), zone) {
                        Ok(Some(true)) => {
                            tally.matching += 1;
                            tally.missed += u64::from(!scan.reads_row(rows.file, rows.group, rows.offset + row as u64));
                        }
                        Ok(_) => {}
                        Err(Unknown) => tally.undecided += 1,
                    }
                }
                Ok(())
            })
            .await?;
        Ok(matches)
    }

    pub fn of(&self, unit: Unit) -> Tally {
        let (first, last) = (unit.group.unwrap_or(0), unit.group.unwrap_or(usize::MAX));
        sum(self.0.range((unit.file, first)..=(unit.file, last)).map(|(_, tally)| tally))
    }

    pub fn summary(&self, table: &Table) -> Verified {
        let lie = |file: usize| {
            let rows = Some(self.of(Unit { file, group: None }).missed).filter(|missed| *missed > 0)?;
            let writer = table.footer(file).ok().and_then(|footer| footer.created_by()).map(String::from);
            Some(Lie { path: table.path(file).into(), writer, rows })
        };
        let Tally { matching, missed, undecided } = sum(self.0.values());
        Verified {
            matching,
            undecided,
            missed,
            lies: (0..table.files.len()).filter_map(lie).take(MOST_LIES_NAMED).collect(),
        }
    }
}

fn sum<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Tally {
    tallies.fold(Tally::default(), |sum, tally| Tally {
        matching: sum.matching + tally.matching,
        missed: sum.missed + tally.missed,
        undecided: sum.undecided + tally.undecided,
    })
}
