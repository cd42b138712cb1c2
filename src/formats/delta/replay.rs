//! Reads a checkpoint and the commits after it, up to one version.

use std::collections::HashSet;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::actions::{self, Action, Add, Metadata, Protocol, Remove};
use super::checkpoint::CheckpointPart;
use super::commit_texts::CommitTexts;
use super::committed_files::CommittedFiles;
use super::listing::{Checkpoint, Log};
use super::reconcile::{self, FileKey, LiveFiles, NamesFile};
use super::uri::decode_path;
use crate::formats::parquet::LFS_POINTER;
use crate::model::{Error, FileError, Job, LogError, Notice, Subtask, SubtaskKind, Task, divide, limits, packed};
use crate::storage::{FileId, Source};

const BYTES_PER_SUBTASK: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
struct CommitText(#[serde(with = "packed::bytes")] Bytes);

#[derive(Serialize, Deserialize)]
pub struct ParseCommits(Vec<CommitText>);

impl Subtask for ParseCommits {
    const KIND: SubtaskKind = SubtaskKind::Commits;
    /// A commit's position, and its actions without `commitInfo`.
    type Output = (usize, Result<Vec<Action>, u64>);

    fn bytes(&self) -> u64 {
        self.0.iter().map(|commit| commit.0.len() as u64).sum()
    }

    fn run(self) -> impl Iterator<Item = Self::Output> {
        let parsed = |commit: CommitText| {
            let mut actions = actions::parse::<Action>(&commit.0)?;
            actions.iter_mut().for_each(|action| action.commit_info = None);
            Ok(actions)
        };
        self.0.into_iter().map(parsed).enumerate()
    }
}

/// The result of log replay: a checkpoint, whose file actions stay in its Parquet parts, and the later commits.
#[derive(Default)]
pub struct Replay {
    pub parts: Vec<CheckpointPart>,
    pub committed: CommittedFiles,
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
    ) -> Result<Replay, Error> {
        let steps = log.steps(start.map_or(0, |checkpoint| checkpoint.version + 1), version)?;
        let mut replay = Replay::default();
        if let Some(checkpoint) = start {
            let (parts, actions) = open_checkpoint(source, log, checkpoint, job).await?;
            replay.parts = parts;
            replay.apply(actions, checkpoint.version);
            if replay.metadata.is_none() || replay.protocol.is_none() {
                return Err(LogError::NoMetadata.into());
            }
        }
        let (mut commits, mut unread) = (log.texts.read(source, steps.iter().map(|(_, file)| *file)), 0..steps.len());
        let next = async || {
            let (mut fetched, mut bytes) = (Vec::new(), 0);
            while bytes < BYTES_PER_SUBTASK
                && let Some(step) = unread.next()
            {
                let commit = commits.next().await;
                bytes += commit.as_ref().map_or(0, Bytes::len);
                fetched.push((step, commit));
            }
            let subtask =
                ParseCommits(fetched.iter().map(|(_, it)| CommitText(it.clone().unwrap_or_default())).collect());
            Ok((!fetched.is_empty()).then_some((fetched, subtask)))
        };
        let apply = async |fetched: &Vec<(usize, Result<Bytes, FileError>)>,
                           (index, actions): <ParseCommits as Subtask>::Output| {
            let (step, bytes) = &fetched[index];
            let (version, file) = steps[*step];
            let actions = checked(source, file, bytes.clone(), |_| actions)?;
            if actions.is_empty() {
                replay.notices.push(Notice::EmptyCommit(version));
            }
            if log.commits.get(&version) != Some(&file) && !reconcile::is_reconciled(&actions) {
                return Err(LogError::MissingCommit(version).into());
            }
            replay.apply(actions, version);
            // As in a checkpoint, there may be about as many removed files as live ones.
            if replay.committed.named_count() as u64 > 2 * limits::FILES {
                return Err(Error::TooManyFiles);
            }
            job.pause(Task::Log.at(step + 1, steps.len())).await
        };
        divide(job, next, apply).await?;
        Ok(replay)
    }

    fn apply(&mut self, mut actions: Vec<Action>, version: u64) {
        reconcile::apply(&mut AppliedCommit { replay: self, version, removed: HashSet::new() }, &mut actions);
        for action in actions {
            if let Some(domain) = action.domain_metadata.filter(|domain| domain.domain == "delta.clustering") {
                self.clustering = domain.configuration.filter(|_| domain.removed != Some(true));
            }
            action.meta_data.into_iter().for_each(|metadata| self.metadata = Some(*metadata));
            action.protocol.into_iter().for_each(|protocol| self.protocol = Some(*protocol));
        }
    }
}

/// One commit, as it is applied.
struct AppliedCommit<'a> {
    replay: &'a mut Replay,
    version: u64,
    removed: HashSet<FileKey>,
}

impl LiveFiles<Add, Remove> for AppliedCommit<'_> {
    fn remove(&mut self, remove: Remove) {
        let key = remove.key();
        self.replay.committed.remove(key.clone());
        self.removed.insert(key);
    }

    fn add(&mut self, add: Add) {
        if !self.removed.is_empty() && self.removed.contains(&add.key()) {
            self.replay.notices.push(Notice::AddedAndRemoved { version: self.version, path: add.key().0 });
        }
        self.replay.committed.add(add);
    }
}

/// Opens a checkpoint's own Parquet parts. Also returns its table-level actions and any actions in JSON.
pub async fn checkpoint_actions(
    source: &Source,
    checkpoint: &Checkpoint,
    job: &dyn Job,
) -> Result<(Vec<CheckpointPart>, Vec<Action>), Error> {
    let (parts, mut actions) = match checkpoint.json_file(source) {
        Some(file) => (Vec::new(), read::<Action>(source, file).await?),
        None => (CheckpointPart::open_all(source, &checkpoint.files, job).await?, Vec::new()),
    };
    for part in &parts {
        actions.append(&mut part.table_actions(source, job).await?);
    }
    Ok((parts, actions))
}

pub fn sidecar_paths(actions: &[Action], log: &Log) -> impl Iterator<Item = String> {
    actions.iter().filter_map(|action| action.sidecar.as_ref()).map(|sidecar| {
        format!("{}_sidecars/{}", log.folder, decode_path(&sidecar.path).rsplit('/').next().unwrap_or_default())
    })
}

/// Like [`checkpoint_actions`], with the sidecars among the parts.
pub async fn open_checkpoint(
    source: &Source,
    log: &Log,
    checkpoint: &Checkpoint,
    job: &dyn Job,
) -> Result<(Vec<CheckpointPart>, Vec<Action>), Error> {
    let (mut parts, actions) = checkpoint_actions(source, checkpoint, job).await?;
    let sidecars = sidecar_paths(&actions, log)
        .map(|path| source.paths().iter().position(|listed| *listed == path).ok_or(FileError::Absent.at(&path)));
    parts.extend(CheckpointPart::open_all(source, &sidecars.collect::<Result<Vec<_>, _>>()?, job).await?);
    Ok((parts, actions))
}

/// Reads and parses one JSON file of the log.
pub async fn read<A: DeserializeOwned>(source: &Source, file: FileId) -> Result<Vec<A>, Error> {
    parse(source, file, CommitTexts::default().read(source, [file]).next().await)
}

pub fn parse<A: DeserializeOwned>(
    source: &Source,
    file: FileId,
    bytes: Result<Bytes, FileError>,
) -> Result<Vec<A>, Error> {
    checked(source, file, bytes, actions::parse)
}

/// What `parse` makes of a file of the log, or why it cannot be used.
fn checked<T>(
    source: &Source,
    file: FileId,
    bytes: Result<Bytes, FileError>,
    parse: impl FnOnce(&[u8]) -> Result<T, u64>,
) -> Result<T, Error> {
    let path = &source.paths()[file];
    if source.size(file) > limits::COMMIT_BYTES {
        return Err(FileError::CommitTooLarge.at(path));
    }
    let bytes = bytes.map_err(|error| error.at(path))?;
    parse(&bytes).map_err(|line| match bytes.starts_with(LFS_POINTER) {
        true => FileError::LfsPointer.at(path),
        false => LogError::BadCommit { path: path.clone(), line }.into(),
    })
}
