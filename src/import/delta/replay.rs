//! Applies actions in order. The newest for each key wins.

use std::pin::pin;

use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::actions::{self, Action, Add, Metadata, Protocol, decode_path};
use super::checkpoint::Part;
use super::deletion_vector::Descriptor;
use super::listing::{Checkpoint, Log};
use crate::import::parquet::LFS_POINTER;
use crate::model::{FileFault, Job, LogFault, Notice, Problem, Task, limits};
use crate::source::{BATCHES_IN_FLIGHT, FileId, Read, Source};

const COMMITS_PER_BATCH: usize = 250;
const BYTES_PER_BATCH: u64 = 32 << 20;

/// A path and its deletion vector. A delete removes a path and adds it again under a new vector, in one commit.
pub type Key = (String, Option<String>);

pub fn key(uri: &str, deletions: Option<&Descriptor>) -> Key {
    (decode_path(uri).into_owned(), deletions.map(Descriptor::unique_id))
}

/// A checkpoint, whose files are left where they are, and all that came after it.
#[derive(Default)]
pub struct Replay {
    pub parts: Vec<Part>,
    /// Each file that a commit names: its `add`, or `None` once removed. These supersede the checkpoint's.
    pub committed: IndexMap<Key, Option<Add>, foldhash::fast::FixedState>,
    pub metadata: Option<Metadata>,
    pub protocol: Option<Protocol>,
    pub clustering: Option<String>,
    pub notices: Vec<Notice>,
}

impl Replay {
    pub async fn run(
        source: &Source,
        log: &Log,
        start: Option<&Checkpoint>,
        version: u64,
        job: &dyn Job,
    ) -> Result<Replay, Problem> {
        let steps = log.steps(start.map_or(0, |checkpoint| checkpoint.version + 1), version)?;
        let mut replay = Replay::default();
        if let Some(checkpoint) = start {
            let (parts, actions) = open_checkpoint(source, log, checkpoint, job).await?;
            replay.parts = parts;
            replay.apply(actions, checkpoint.version);
            if replay.metadata.is_none() || replay.protocol.is_none() {
                return Err(LogFault::NoMetadata.into());
            }
        }
        let mut commits = pin!(read_in_turn(source, steps.iter().map(|(_, file)| *file)));
        for (done, &(version, file)) in steps.iter().enumerate() {
            let actions: Vec<Action> = parse(source, file, commits.next().await.unwrap_or(Err(FileFault::Unreadable)))?;
            if actions.is_empty() {
                replay.notices.push(Notice::EmptyCommit(version));
            }
            if log.commits.get(&version) != Some(&file) && names_a_file_twice(&actions) {
                return Err(LogFault::MissingCommit(version).into());
            }
            replay.apply(actions, version);
            job.pause(Task::Log.at(done + 1, steps.len())).await?;
        }
        Ok(replay)
    }

    /// The order of a commit's lines means nothing, so removals go first: in doubt, a file stays live.
    fn apply(&mut self, actions: Vec<Action>, version: u64) {
        let removals = actions.iter().filter_map(|action| action.remove.as_ref());
        let removed: indexmap::IndexSet<Key> =
            removals.map(|remove| key(&remove.path, remove.deletion_vector.as_ref())).collect();
        self.committed.extend(removed.iter().map(|key| (key.clone(), None)));
        for action in actions {
            if let Some(add) = action.add {
                let key = key(&add.path, add.deletion_vector.as_ref());
                if !removed.is_empty() && removed.contains(&key) {
                    self.notices.push(Notice::AddedAndRemoved { version, path: key.0.clone() });
                }
                self.committed.insert(key, Some(add));
            }
            if let Some(domain) = action.domain_metadata.filter(|domain| domain.domain == "delta.clustering") {
                self.clustering = domain.configuration.filter(|_| domain.removed != Some(true));
            }
            self.metadata = action.meta_data.or(self.metadata.take());
            self.protocol = action.protocol.or(self.protocol.take());
        }
    }
}

/// A checkpoint's Parquet parts and sidecars, and the actions that are not left in them.
pub async fn open_checkpoint(
    source: &Source,
    log: &Log,
    checkpoint: &Checkpoint,
    job: &dyn Job,
) -> Result<(Vec<Part>, Vec<Action>), Problem> {
    let (mut parts, mut actions) = match checkpoint.json_file(source) {
        Some(file) => (Vec::new(), parse::<Action>(source, file, source.read_one(source.whole(file)).await)?),
        None => (Part::open_all(source, &checkpoint.files, job).await?, Vec::new()),
    };
    for part in &parts {
        actions.append(&mut part.table_actions(source, job).await?);
    }
    let sidecars = actions.iter().filter_map(|action| action.sidecar.as_ref()).map(|sidecar| {
        let path =
            format!("{}_sidecars/{}", log.folder, decode_path(&sidecar.path).rsplit('/').next().unwrap_or_default());
        source.paths().iter().position(|listed| *listed == path).ok_or(FileFault::Absent.at(&path))
    });
    parts.extend(Part::open_all(source, &sidecars.collect::<Result<Vec<_>, _>>()?, job).await?);
    Ok((parts, actions))
}

/// Each file's bytes in turn, read ahead in batches.
pub fn read_in_turn(
    source: &Source,
    files: impl Iterator<Item = FileId>,
) -> impl Stream<Item = Result<Bytes, FileFault>> {
    let mut reads = files.map(|file| source.whole(file));
    let batches = std::iter::from_fn(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < COMMITS_PER_BATCH
            && bytes < BYTES_PER_BATCH
            && let Some(read) = reads.next()
        {
            bytes += read.range.end;
            batch.push(read);
        }
        (!batch.is_empty()).then_some(batch)
    });
    // One that is too large ends its batch.
    let read = move |mut batch: Vec<Read>| async move {
        let refused =
            batch.pop_if(|read| read.range.end > limits::COMMIT_BYTES).map(|_| Err(FileFault::CommitTooLarge));
        stream::iter(source.read(&batch).await.into_iter().chain(refused))
    };
    stream::iter(batches).map(read).buffered(BATCHES_IN_FLIGHT).flatten()
}

pub fn parse<A: DeserializeOwned>(
    source: &Source,
    file: FileId,
    bytes: Result<Bytes, FileFault>,
) -> Result<Vec<A>, Problem> {
    let path = &source.paths()[file];
    let bytes = bytes.map_err(|fault| fault.at(path))?;
    actions::parse(&bytes).map_err(|line| match bytes.starts_with(LFS_POINTER) {
        true => FileFault::LfsPointer.at(path),
        false => LogFault::BadCommit { path: path.clone(), line }.into(),
    })
}

/// Such a compaction was never reconciled, and the order of its lines cannot be trusted.
fn names_a_file_twice(actions: &[Action]) -> bool {
    let added =
        actions.iter().filter_map(|action| action.add.as_ref()).map(|add| key(&add.path, add.deletion_vector.as_ref()));
    let removed = actions
        .iter()
        .filter_map(|action| action.remove.as_ref())
        .map(|remove| key(&remove.path, remove.deletion_vector.as_ref()));
    let mut seen = std::collections::HashSet::new();
    !added.chain(removed).all(|key| seen.insert(key))
}
