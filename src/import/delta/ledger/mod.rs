//! The whole log, without statistics: every version, every file, and which versions need which files.

mod lines;
mod walk;

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexMap;

pub use super::actions::is_absolute;
pub use lines::Info;

use super::listing::Log;
use super::reconcile;
use super::{Setup, replay};
use crate::import::Table;
use crate::model::{Job, Notice, Problem, Task, VacuumFault};
use crate::source::Source;
use lines::Line;
use walk::Walk;

/// A position in [`Ledger::versions`], which has no entry for a version that left no trace.
pub type Place = usize;
/// A position in [`Ledger::files`].
pub type LoggedId = usize;

pub use crate::model::Tally;

/// Times are in epoch milliseconds.
#[derive(Debug, Default)]
pub struct Version {
    pub number: u64,
    pub has_commit: bool,
    pub has_checkpoint: bool,
    /// The time of its commit's file.
    pub modified: Option<i64>,
    pub info: Info,
    pub added: Tally,
    pub removed: Tally,
    /// The files that stay, with another deletion vector or other statistics. They are neither added nor removed.
    pub updated: u64,
    /// Its live files, if it can be rebuilt.
    pub live: Option<Tally>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Data,
    DeletionVector,
    ChangeData,
}

#[derive(Debug)]
pub struct Logged {
    pub role: Role,
    /// As the log spells it, where that is not its path.
    pub uri: Option<Box<str>>,
    pub bytes: Option<u64>,
    pub written: Option<i64>,
    /// Where it is first named.
    pub first: Place,
    /// The last commit to remove it, if that is still in the log.
    pub removed_in: Option<Place>,
    pub removed_at: Option<i64>,
    /// The latest version holds it, in a way that VACUUM sees.
    pub live: bool,
    /// The newest of its tombstones in the latest version. A checkpoint drops those that had expired.
    pub tombstone: Option<i64>,
}

/// A file that a commit removes, or its change data.
#[derive(Debug)]
pub struct Discard {
    pub place: Place,
    pub file: LoggedId,
    /// 0 for change data, and where the log has none.
    pub time: i64,
}

#[derive(Default)]
pub struct Ledger {
    /// The table's folder in the listing. `None` if the log's files came without it.
    pub root: Option<String>,
    pub log_folder: String,
    /// Of the latest version, as are the next two.
    pub setup: Setup,
    pub partition_columns: Vec<String>,
    pub doubt: Option<VacuumFault>,
    pub versions: Vec<Version>,
    /// By path, as on disk.
    pub files: IndexMap<String, Logged, foldhash::fast::FixedState>,
    pub needs: Vec<(LoggedId, Range<Place>)>,
    pub discards: Vec<Discard>,
    /// The last version that a VACUUM LITE has been through.
    pub lite_marker: Option<u64>,
}

impl Ledger {
    pub(in crate::import) async fn read(
        latest: &Table,
        log: &Log,
        setup: &Setup,
        job: &dyn Job,
    ) -> Result<Ledger, Problem> {
        let mut ledger = walk(latest.source(), log, setup.checkpoint, job).await?;
        let live = Tally { files: latest.files.len() as u64, bytes: latest.files.total_bytes() };
        let differs = ledger.versions.last().is_none_or(|version| version.live != Some(live));
        let newer_checksum = log.checksums.keys().next_back().copied().filter(|version| *version > log.newest());
        let notice = latest.notices.iter().find(|notice| casts_doubt(notice)).cloned();
        ledger.doubt = (log.is_made_up.then_some(VacuumFault::ExportedByName))
            .or(notice.map(VacuumFault::InDoubt))
            .or(setup.protocol.check_for_vacuum().err())
            .or(newer_checksum.or(differs.then(|| log.newest())).map(VacuumFault::LogDisagrees))
            .or(ledger.doubt);
        let schema = &latest.schema;
        Ok(Ledger {
            root: (log.root != log.folder).then(|| log.root.clone()),
            log_folder: log.folder.clone(),
            setup: setup.clone(),
            partition_columns: schema.partition_columns.iter().map(|column| schema[*column].path.join(".")).collect(),
            lite_marker: lite_marker(latest.source(), log).await,
            ..ledger
        })
    }

    pub fn place_of(&self, version: u64) -> Option<Place> {
        self.versions.binary_search_by_key(&version, |known| known.number).ok()
    }

    /// Whether every commit is there, from the table's first.
    pub fn is_whole(&self) -> bool {
        self.versions.iter().zip(0..).all(|(version, number)| version.number == number && version.has_commit)
    }
}

fn casts_doubt(notice: &Notice) -> bool {
    !matches!(notice, Notice::FilesElsewhere(_) | Notice::FilesMissing { .. })
}

/// `base` is the checkpoint that the latest version starts from. Spark sees no tombstone that it lacks.
async fn walk(source: &Source, log: &Log, base: Option<u64>, job: &dyn Job) -> Result<Ledger, Problem> {
    let numbers: BTreeSet<u64> = log.known_versions().collect();
    let checkpoints: BTreeSet<u64> = log.checkpoints.iter().map(|checkpoint| checkpoint.version).collect();
    let (mut walk, mut fetched) = (Walk::default(), replay::read_in_turn(source, log.commits.values().copied()));
    for (done, &number) in numbers.iter().enumerate() {
        job.pause(Task::Log.at(done, numbers.len())).await?;
        walk.begin(number, checkpoints.contains(&number));
        if let Some(&file) = log.commits.get(&number) {
            // An old commit that is empty or damaged is a gap, which the next checkpoint closes.
            let lines = replay::parse::<Line>(source, file, fetched.next().await).ok();
            if let Some(lines) = lines.filter(|lines| !lines.is_empty()) {
                walk.commit(lines, source.modified(file));
            }
        }
        if !walk.is_current() || base == Some(number) {
            for checkpoint in log.checkpoints.iter().rev().filter(|checkpoint| checkpoint.version == number) {
                walk.clear();
                match lines::of_checkpoint(source, log, checkpoint, job, |line| walk.restore(line)).await {
                    Ok(()) => walk.arrive(),
                    Err(Problem::Cancelled) => return Err(Problem::Cancelled),
                    Err(_) => continue,
                }
                break;
            }
        }
        if !walk.is_current() {
            let mut compactions = log.compactions.iter();
            if let Some((_, &file)) = compactions.find(|((first, last), _)| *last == number && walk.reaches(*first))
                && let Ok(lines) = replay::read::<Line>(source, file).await
                && reconcile::is_reconciled(&lines)
            {
                walk.apply(lines);
            }
        }
    }
    Ok(walk.finish())
}

async fn lite_marker(source: &Source, log: &Log) -> Option<u64> {
    let bytes = source.read_one(source.whole(log.vacuum_info?)).await.ok()?;
    serde_json::from_slice::<serde_json::Value>(&bytes).ok()?["latestCommitVersionOutsideOfRetentionWindow"].as_u64()
}
