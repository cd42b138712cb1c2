//! Lists the files that a VACUUM deletes or keeps, each with its reason.

use serde::{Deserialize, Serialize};

use super::dry_run::DryRun;
use super::inventory::InventoryFile;
use super::path_rules;
use super::risk::Risk;
use crate::formats::FileRole;
use crate::model::{Csv, cell_name, time};

/// Why a file is not live. Scripts depend on these names, and on those of the risks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeadReason {
    Removed,
    DeletionVector,
    ChangeData,
    NeverCommitted,
    /// No remaining commit names the file.
    NotInLog,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeleteGroup {
    /// The file is deleted, but that may lose data.
    Risky,
    Deleted,
    Kept,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeadFile {
    pub path: String,
    pub bytes: Option<u64>,
    pub reason: DeadReason,
    pub risk: Option<Risk>,
    /// The version, operation and time of the commit that removed the file or, for change data, wrote it.
    pub version: Option<u64>,
    pub operation: Option<String>,
    pub time: Option<i64>,
    /// For a file that is kept: when such a run would delete it, if ever.
    pub due: Option<i64>,
}

impl DryRun<'_> {
    pub(super) fn group(&self, index: usize, item: &InventoryFile) -> DeleteGroup {
        match self.deletes(index) {
            true if self.risk(item).is_some() => DeleteGroup::Risky,
            true => DeleteGroup::Deleted,
            false => DeleteGroup::Kept,
        }
    }

    /// The files in `group`, largest first, from index `start`.
    pub fn entries(&self, group: DeleteGroup, start: usize) -> impl Iterator<Item = DeadFile> {
        let log_history = &self.history.log_history;
        let untracked = if log_history.is_whole() { DeadReason::NeverCommitted } else { DeadReason::NotInLog };
        let members = self.dead().filter(move |(index, item)| self.group(*index, item) == group);
        members.skip(start).map(move |(index, item)| {
            let logged = item.logged.first().map(|id| &log_history.files[*id]);
            let (reason, commit, time) = match logged {
                Some(file) if file.role == FileRole::ChangeData => {
                    (DeadReason::ChangeData, Some(file.first), file.written)
                }
                Some(file) if file.role == FileRole::Data => (DeadReason::Removed, file.removed_in, file.removed_at),
                Some(file) => (DeadReason::DeletionVector, file.removed_in, file.removed_at),
                None if path_rules::is_change_data(&item.path) && item.path_risk.is_none() => {
                    (DeadReason::ChangeData, None, None)
                }
                None => (untracked, None, None),
            };
            let commit = commit.map(|index| &log_history.versions[index]);
            DeadFile {
                path: item.path.clone(),
                bytes: item.bytes,
                reason,
                risk: if group == DeleteGroup::Kept { item.path_risk } else { self.risk(item) },
                version: commit.map(|commit| commit.number),
                operation: commit.and_then(|commit| commit.info.operation.clone()),
                time,
                due: self.due[index].filter(|_| group == DeleteGroup::Kept),
            }
        })
    }

    /// Every dead file as CSV, the risky ones first.
    pub fn csv(&self) -> String {
        let mut csv = Csv::new("action,path,bytes,reason,risk,version,operation,time_utc,deletable_from_utc", []);
        for (group, action) in
            [(DeleteGroup::Risky, "delete_at_risk"), (DeleteGroup::Deleted, "delete"), (DeleteGroup::Kept, "keep")]
        {
            for entry in self.entries(group, 0) {
                let [bytes, version] = [entry.bytes, entry.version].map(|number| number.map(|it| it.to_string()));
                let [time, due] = [entry.time, entry.due].map(|millis| time::format_local(millis?.checked_mul(1000)?));
                let (reason, risk) = (cell_name(entry.reason), entry.risk.and_then(cell_name));
                csv.row(vec![
                    Some(action.into()),
                    Some(entry.path),
                    bytes,
                    reason,
                    risk,
                    version,
                    entry.operation,
                    time,
                    due,
                ]);
            }
        }
        csv.0
    }
}
