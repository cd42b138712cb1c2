//! A run's files, each with its reason.

use serde::{Deserialize, Serialize};

use super::inventory::Item;
use super::{DryRun, names};
use crate::import::ledger::Role;
use crate::model::{Csv, cell_name, time};

/// Why a file is not live. Scripts depend on these names, and on those of the risks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Removed,
    DeletionVector,
    ChangeData,
    NeverCommitted,
    /// The commits that are left do not name it.
    NotInLog,
}

/// Why deleting a file may lose something.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    LatestNeedsIt,
    RetainedVersionNeedsIt,
    OtherTable,
    NotTableData,
    /// A writer may be about to commit it, or this copy of the log may be stale.
    NewerThanLog,
    /// The same, for all that can be told.
    UnknownAge,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// Deleted, though that may lose something.
    Risky,
    Deleted,
    Kept,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub bytes: Option<u64>,
    pub reason: Reason,
    pub risk: Option<Risk>,
    /// Of the commit that removed it or, for change data, wrote it.
    pub version: Option<u64>,
    pub operation: Option<String>,
    pub time: Option<i64>,
    /// For a file that is kept: when such a run would delete it, if ever.
    pub due: Option<i64>,
}

impl DryRun<'_> {
    pub(super) fn group(&self, place: usize, item: &Item) -> Group {
        match self.deletes(place) {
            true if self.risk(item).is_some() => Group::Risky,
            true => Group::Deleted,
            false => Group::Kept,
        }
    }

    /// Largest first, from the `start`th.
    pub fn entries(&self, group: Group, start: usize) -> impl Iterator<Item = Entry> {
        let ledger = &self.history.ledger;
        let untracked = if ledger.is_whole() { Reason::NeverCommitted } else { Reason::NotInLog };
        let members = self.dead().filter(move |(place, item)| self.group(*place, item) == group);
        members.skip(start).map(move |(place, item)| {
            let logged = item.logged.first().map(|id| &ledger.files[*id]);
            let (reason, commit, time) = match logged {
                Some(file) if file.role == Role::ChangeData => (Reason::ChangeData, Some(file.first), file.written),
                Some(file) if file.role == Role::Data => (Reason::Removed, file.removed_in, file.removed_at),
                Some(file) => (Reason::DeletionVector, file.removed_in, file.removed_at),
                None if names::is_change_data(&item.path) && item.stranger.is_none() => {
                    (Reason::ChangeData, None, None)
                }
                None => (untracked, None, None),
            };
            let commit = commit.map(|place| &ledger.versions[place]);
            Entry {
                path: item.path.clone(),
                bytes: item.bytes,
                reason,
                risk: if group == Group::Kept { item.stranger } else { self.risk(item) },
                version: commit.map(|commit| commit.number),
                operation: commit.and_then(|commit| commit.info.operation.clone()),
                time,
                due: self.due[place].filter(|_| group == Group::Kept),
            }
        })
    }

    /// Every dead file, the risks first.
    pub fn csv(&self) -> String {
        let mut csv = Csv::new("action,path,bytes,reason,risk,version,operation,time_utc,deletable_from_utc", []);
        for (group, action) in [(Group::Risky, "delete_at_risk"), (Group::Deleted, "delete"), (Group::Kept, "keep")] {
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
