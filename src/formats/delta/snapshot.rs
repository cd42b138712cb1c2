//! Loads a snapshot: a Delta table's schema, configuration and live files at one version.

use std::collections::BTreeMap;
use std::rc::Rc;

use roaring::{RoaringBitmap, RoaringTreemap};
use serde::Deserialize;
use serde_json::Value as Json;

use super::added_stats::AddedStats;
use super::checkpoint::{CheckpointPart, CheckpointRows, divide_parts};
use super::checkpoint_adds::{ADD_FIELDS, AddBatch, CheckpointAdds, CheckpointedAdd};
use super::commit_info;
use super::configuration::TableConfiguration;
use super::deletion_vector::DeletionVector;
use super::file_paths::FilePaths;
use super::listing::{Checkpoint, Log};
use super::reconcile;
use super::replay::{self, Replay};
use super::schema::read;
use super::statistics::DEFAULT_PREFIX_LENGTH;
use super::uri::{decode_path, is_absolute};
use crate::formats::contract::{Commit, Versions};
use crate::model::{ColumnId, ContainerStats, Error, FileError, Job, LogError, Notice, Schema, Task, limits};
use crate::storage::{FileId, Source};

/// Live files are numbered through the checkpoint's parts, then through `committed`.
/// The checkpoint's statistics stay in its files until a column is wanted.
#[derive(Default)]
pub struct Snapshot {
    pub name: Option<String>,
    pub schema: Rc<Schema>,
    pub versions: Versions,
    pub configuration: TableConfiguration,
    /// Each checkpoint part, with the numbers of its rows that add a live file.
    pub(super) parts: Vec<(CheckpointPart, RoaringBitmap)>,
    /// The live files' rows in `added_stats` and `added_paths`, in ascending order.
    pub(super) committed: Vec<usize>,
    pub(super) added_stats: Rc<AddedStats>,
    /// Each file's `numRecords`, which includes deleted rows.
    pub(super) records: Vec<Option<u64>>,
    /// A string bound of this length or more may have been truncated.
    pub(super) prefix_length: usize,
    /// When each file was written, in epoch milliseconds.
    pub written_at: Vec<Option<i64>>,
    checkpointed_paths: FilePaths,
    added_paths: FilePaths,
    /// The files that the log names by an absolute URI.
    elsewhere: RoaringBitmap,
    deletions: BTreeMap<usize, DeletionVector>,
}

type Loaded = (Snapshot, ContainerStats, Vec<Notice>);

impl Snapshot {
    /// Starts from the newest checkpoint that works, or else from the first commit.
    pub async fn load(source: &Source, log: &Log, version: u64, job: &dyn Job) -> Result<Loaded, Error> {
        if version > log.newest() {
            return Err(LogError::NoSuchVersion { version, newest: log.newest() }.into());
        }
        let (mut first_error, mut unusable) = (None, Vec::new());
        for start in
            log.checkpoints.iter().rev().filter(|checkpoint| checkpoint.version <= version).map(Some).chain([None])
        {
            match Snapshot::load_from(source, log, start, version, job).await {
                Ok((mut snapshot, files, mut notices)) => {
                    notices.extend(unusable.into_iter().map(Notice::CheckpointUnusable));
                    notices.extend(cross_check(source, log, version, &files).await);
                    snapshot.versions.commit = commit(source, log, version).await.unwrap_or_default();
                    return Ok((snapshot, files, notices));
                }
                Err(error @ (Error::File { .. } | Error::Log(LogError::NoMetadata | LogError::BadCommit { .. }))) => {
                    unusable.extend(start.map(|checkpoint| checkpoint.version));
                    first_error.get_or_insert(error);
                }
                Err(error @ Error::Log(LogError::MissingCommit(_))) => return Err(first_error.unwrap_or(error)),
                Err(error) => return Err(error),
            }
        }
        Err(first_error.unwrap_or(LogError::NoMetadata.into()))
    }

    async fn load_from(
        source: &Source,
        log: &Log,
        start: Option<&Checkpoint>,
        version: u64,
        job: &dyn Job,
    ) -> Result<Loaded, Error> {
        let mut replay = Replay::run(source, log, start, version, job).await?;
        let protocol = replay.protocol.take().ok_or(LogError::NoMetadata)?;
        protocol.check()?;
        let metadata = replay.metadata.take().ok_or(LogError::NoMetadata)?;
        let mut schema = read(&metadata, &protocol)?;
        let prefix_length =
            metadata.property("delta.dataSkippingStringPrefixLength").and_then(|length| length.parse().ok());
        schema.clustering_columns =
            replay.clustering.as_deref().map(|domain| clustering_keys(domain, &schema)).unwrap_or_default();
        schema.has_clustering_feature = protocol.has("clustering") || !schema.clustering_columns.is_empty();
        schema.is_catalog_managed = protocol.has_catalog_commits();
        let mut snapshot = Snapshot {
            name: metadata.name,
            versions: Versions::of_log(version, log.versions()),
            schema: Rc::new(schema),
            // Files written before the property was raised still have bounds cut at the default length.
            prefix_length: prefix_length.unwrap_or(DEFAULT_PREFIX_LENGTH).min(DEFAULT_PREFIX_LENGTH),
            configuration: TableConfiguration {
                protocol: protocol.clone(),
                properties: metadata.configuration.unwrap_or_default(),
                checkpoint: start.map(|checkpoint| checkpoint.version),
                is_unknown: false,
            },
            ..Snapshot::default()
        };
        let mut files = ContainerStats::default();
        // The limit is doubled, since a checkpoint may hold about as many tombstones as live files.
        let checkpointed = replay.parts.iter().map(CheckpointPart::rows).fold(0, u64::saturating_add);
        if checkpointed > 2 * limits::FILES {
            return Err(Error::TooManyFiles);
        }
        let committed = replay.committed.live_count();
        snapshot.reserve(&mut files, checkpointed as usize + committed);
        snapshot.committed.reserve_exact(committed);
        let live = snapshot.add_checkpointed(source, &replay, &mut files, job).await?;
        snapshot.parts = std::mem::take(&mut replay.parts).into_iter().zip(live).collect();
        if (files.len() + committed) as u64 > limits::FILES {
            return Err(Error::TooManyFiles);
        }
        snapshot.add_committed(&mut files, &replay);
        (snapshot.added_paths, snapshot.added_stats) = (replay.committed.paths, replay.committed.stats.into());
        replay
            .notices
            .extend((protocol.has_catalog_commits() && !log.is_synthetic).then_some(Notice::CatalogManaged(version)));
        Ok((snapshot, files, replay.notices))
    }

    /// Reserves exact capacity. Growing step by step would copy a million files' data, and leave as much space unused.
    fn reserve(&mut self, files: &mut ContainerStats, count: usize) {
        self.records.reserve_exact(count);
        self.written_at.reserve_exact(count);
        files.rows.reserve_exact(count);
        files.bytes.reserve_exact(count);
    }

    /// Returns the live rows of each part.
    async fn add_checkpointed(
        &mut self,
        source: &Source,
        replay: &Replay,
        files: &mut ContainerStats,
        job: &dyn Job,
    ) -> Result<Vec<RoaringBitmap>, Error> {
        let (parts, mut live) = (Vec::from_iter(&replay.parts), vec![RoaringBitmap::new(); replay.parts.len()]);
        let add_batch = |place: &CheckpointRows, batch| {
            self.add_batch(files, batch, replay, (place.rows.start, &mut live[place.part]))
        };
        let (paths, subtask) = (ADD_FIELDS.map(Vec::from), |_: &_, data| CheckpointAdds(data));
        divide_parts((source, &parts), &paths, (Task::Log, job), |_| true, subtask, add_batch).await?;
        Ok(live)
    }

    /// Adds the files that no later commit names, and marks their rows as `live`.
    #[inline(never)]
    fn add_batch(
        &mut self,
        files: &mut ContainerStats,
        AddBatch { adds, uris }: AddBatch,
        Replay { committed, .. }: &Replay,
        (first_row, live): (u32, &mut RoaringBitmap),
    ) -> Result<(), FileError> {
        let (mut rows, mut rest) = (Vec::with_capacity(adds.len()), &uris[..]);
        for CheckpointedAdd { row, uri_length, size, modification_time, records, deletions } in adds {
            let uri;
            (uri, rest) = rest.split_at(uri_length);
            if committed.named_count() == 0 || !committed.names(&reconcile::key(uri, deletions.as_deref())) {
                let (path, size) = (decode_path(uri), size.ok_or_else(|| FileError::damaged("add.size"))?);
                self.add_file(files, &path, size, records, deletions);
                self.checkpointed_paths.push(&path);
                self.written_at.push(modification_time);
                rows.push(first_row + row);
            }
        }
        rows.chunk_by(|a, b| a + 1 == *b).for_each(|run| _ = live.insert_range(run[0]..=run[run.len() - 1]));
        Ok(())
    }

    #[inline(never)]
    fn add_committed(&mut self, files: &mut ContainerStats, Replay { committed, .. }: &Replay) {
        for (row, (size, written_at, records), deletions) in committed.live_files() {
            self.add_file(files, committed.paths.get(row), size, records, deletions);
            self.written_at.push(written_at);
            self.committed.push(row);
        }
    }

    fn add_file(
        &mut self,
        files: &mut ContainerStats,
        path: &str,
        size: u64,
        records: Option<u64>,
        deletions: Option<Box<DeletionVector>>,
    ) {
        let deleted = deletions.as_ref().map_or(0, |deletions| deletions.cardinality);
        if let Some(deletions) = deletions {
            self.deletions.insert(files.len(), *deletions);
        }
        if is_absolute(path) {
            self.elsewhere.insert(files.len() as u32);
        }
        self.records.push(records);
        files.rows.push(records.and_then(|records| records.checked_sub(deleted)));
        files.bytes.push(size);
    }

    pub fn path(&self, file: usize) -> &str {
        match file.checked_sub(self.records.len() - self.committed.len()) {
            Some(later) => self.committed.get(later).map_or("", |row| self.added_paths.get(*row)),
            None => self.checkpointed_paths.get(file),
        }
    }

    pub fn is_elsewhere(&self, file: usize) -> bool {
        self.elsewhere.contains(file as u32)
    }

    pub fn deleted_count(&self, file: usize) -> Option<u64> {
        self.deletions.get(&file).map(|deletions| deletions.cardinality)
    }

    pub fn deletion_vectors(&self) -> impl Iterator<Item = &DeletionVector> {
        self.deletions.values()
    }

    /// A partial snapshot with just enough to load the bounds of `files`, which are in ascending order.
    pub fn narrowed(&self, files: &[usize]) -> Snapshot {
        let (mut parts, mut first) = (Vec::new(), 0);
        for (part, live) in &self.parts {
            let rows = files.iter().filter_map(|file| live.select(file.checked_sub(first)? as u32));
            parts.push((part.clone(), rows.collect()));
            first += live.len() as usize;
        }
        Snapshot {
            schema: self.schema.clone(),
            parts,
            added_stats: self.added_stats.clone(),
            committed: files.iter().filter_map(|file| self.committed.get(file.checked_sub(first)?).copied()).collect(),
            records: files.iter().map(|file| self.records[*file]).collect(),
            prefix_length: self.prefix_length,
            ..Snapshot::default()
        }
    }

    pub async fn deleted_rows(&self, source: &Source, log: &Log, file: usize) -> Result<RoaringTreemap, Error> {
        match self.deletions.get(&file) {
            Some(deletions) => deletions.read(source, &log.root, self.path(file)).await,
            None => Ok(RoaringTreemap::new()),
        }
    }
}

/// Reads the `delta.clustering` domain. Each key is a physical path, or in older logs a bare physical name.
fn clustering_keys(domain: &str, schema: &Schema) -> Vec<ColumnId> {
    let domain: Json = serde_json::from_str(domain).unwrap_or_default();
    let name = |key: &Json| {
        let path = key.as_array().map_or(std::slice::from_ref(key), Vec::as_slice);
        schema.columns.iter().position(|column| path.iter().eq(&column.physical_path))
    };
    domain["clusteringColumns"].as_array().into_iter().flatten().filter_map(name).collect()
}

async fn commit(source: &Source, log: &Log, version: u64) -> Option<Commit> {
    let file = *log.commits.get(&version)?;
    let info = commit_info::find(&log.texts.read(source, [file]).next().await.ok()?)?;
    let time = info["inCommitTimestamp"].as_i64().or(info["timestamp"].as_i64());
    let text = |name: &str| info[name].as_str().map(String::from);
    Some(Commit { operation: text("operation"), time, engine: text("engineInfo") })
}

/// Compares the snapshot with `_last_checkpoint` and the version's `.crc` file, which are optional and may be broken.
async fn cross_check(source: &Source, log: &Log, version: u64, files: &ContainerStats) -> Vec<Notice> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Summary {
        version: Option<u64>,
        num_files: Option<u64>,
        table_size_bytes: Option<u64>,
    }
    let read = async |file: Option<FileId>| replay::read::<Summary>(source, file?).await.ok()?.pop();
    let hinted = read(log.hint).await.and_then(|hint| hint.version).filter(|hinted| *hinted > log.newest());
    let recorded =
        read(log.checksums.get(&version).copied()).await.and_then(|sum| sum.num_files.zip(sum.table_size_bytes));
    let differing = recorded.filter(|recorded| *recorded != (files.len() as u64, files.total_bytes()));
    let checksum = differing.map(|(files, bytes)| Notice::ChecksumDiffers { version, files, bytes });
    hinted.map(Notice::LogBehindHint).into_iter().chain(checksum).collect()
}
