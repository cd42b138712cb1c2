//! Why one file or row group is read or skipped.

use serde::{Deserialize, Serialize};

use super::probe::Prober;
use super::{Count, Credits, Level, Look, Matches, Scan, Stage, Unit, Verdict};
use crate::import::Table;
use crate::model::{FileFault, Job, Problem, Reading, Zones};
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
    /// Why the best case reads what the engine skips.
    pub doubts: Vec<Finding>,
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
    /// `zones` holds the unit, at `zone`.
    async fn findings(&self, table: &Table, unit: Unit, zones: &Zones, zone: usize) -> Vec<Finding> {
        let (plan, file) = (&self.plan, self.plan.evidence(&table.files, unit.file));
        let explain = |stages: &[Stage], evidence: &dyn Evidence| plan.explain(stages, evidence, &table.schema);
        match (self.verdict(unit), unit.group) {
            (Some(_), _) if zones.rows[zone] == Some(0) => Vec::new(),
            (Some(stage @ Stage::Partitions), _) => explain(&[stage], &Only(&table.schema.partition_columns, file)),
            (Some(stage @ Stage::FileStatistics), _) => explain(&[stage], &file),
            (Some(stage @ (Stage::Dictionaries | Stage::BloomFilters)), Some(group)) => {
                let probes = Prober::new(table, plan, Credits::default()).probe(&[(unit.file, group)]).await;
                probes.iter().flat_map(|probe| explain(&[stage], probe)).collect()
            }
            _ if plan.reading == Reading::Proven => explain(&[Stage::RowGroups], &plan.evidence(zones, zone)),
            (_, None) if table.has_file_statistics() => explain(&[Stage::Partitions, Stage::FileStatistics], &file),
            _ => explain(&[Stage::Partitions, Stage::RowGroups], &plan.evidence(zones, zone)),
        }
    }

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
        let verdict = self.verdict(unit);
        let findings = self.findings(table, unit, zones, zone).await;
        let doubts = match self.proof.as_ref().filter(|_| self.is_unproven(unit)) {
            Some(proof) => proof.findings(table, unit, zones, zone).await,
            None => Vec::new(),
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
            doubts,
            row_groups: judged.map(|groups| Count {
                total: groups.len() as u64,
                read: self.certainty().of(groups.iter().filter(|group| group.verdict.is_none()).count() as u64),
            }),
            rows_in_pages: self.group(unit).filter(|group| group.only_rows.is_some()).map(|group| group.rows_read()),
            fault: table.footer(file).err().filter(|fault| *fault != FileFault::Absent || !table.has_footer(file)),
            matching: matches.map(|matches| matches.of(unit).matching),
        })
    }
}
