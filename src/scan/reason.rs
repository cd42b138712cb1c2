//! Why one file or row group is read or skipped.

use serde::{Deserialize, Serialize};

use super::probe::Prober;
use super::{Count, Level, Look, Matches, Scan, Stage, Unit, Verdict};
use crate::import::Table;
use crate::model::{FileFault, Job, Problem};
use crate::prune::{Evidence, Finding, Only};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub unit: Unit,
    pub path: String,
    pub rows: Option<u64>,
    pub bytes: u64,
    pub verdict: Verdict,
    pub look: Look,
    pub findings: Vec<Finding>,
    /// A file's row groups, if they were judged.
    pub row_groups: Option<Count>,
    /// A row group's rows, if its page index narrows them down.
    pub rows_in_pages: Option<u64>,
    /// Why a file's row groups cannot be shown.
    pub fault: Option<FileFault>,
    /// Known once verified.
    pub matching: Option<u64>,
}

impl Scan {
    pub async fn reason(
        &self,
        table: &mut Table,
        unit: Unit,
        matches: Option<&Matches>,
        job: &dyn Job,
    ) -> Result<Reason, Problem> {
        let Unit { file, group } = unit;
        group.map_or(Level::Files, |_| Level::File(file)).load(table, &[], self, job).await?;
        let groups = group.and_then(|_| table.row_groups(file, &self.plan.columns).ok());
        let (zones, zone) = groups.as_ref().zip(group).unwrap_or((&table.files, file));
        // A request made before the table changed.
        if zone >= zones.len() {
            return Err(Problem::Cancelled);
        }
        let explain = |evidence: &dyn Evidence| self.plan.explain(evidence, &table.schema);
        let verdict = self.verdict(unit);
        let findings = match (verdict, group) {
            _ if zones.rows[zone] == Some(0) => Vec::new(),
            (Some(Stage::Partitions), _) => explain(&Only(&table.schema.partition_columns, (&table.files, file))),
            (Some(Stage::FileStatistics), _) => explain(&(&table.files, file)),
            (Some(Stage::Dictionaries | Stage::BloomFilters), Some(group)) => Prober::new(table, &self.plan)
                .probe(&[(file, group)])
                .await
                .iter()
                .flat_map(|probe| explain(probe))
                .collect(),
            _ => explain(&(zones, zone)),
        };
        let judged = self.groups.get(&file).filter(|_| group.is_none());
        Ok(Reason {
            unit,
            path: table.path(file).into(),
            rows: zones.rows[zone],
            bytes: zones.bytes[zone],
            verdict,
            look: self.look(unit, matches),
            findings,
            row_groups: judged.map(|groups| Count {
                total: groups.len() as u64,
                read: groups.iter().filter(|group| group.verdict.is_none()).count() as u64,
            }),
            rows_in_pages: self.group(unit).filter(|group| group.only_rows.is_some()).map(|group| group.rows_read()),
            fault: table.footer(file).err().filter(|fault| *fault != FileFault::Absent || !table.is_at_hand(file)),
            matching: matches.map(|matches| matches.of(unit).matching),
        })
    }
}
