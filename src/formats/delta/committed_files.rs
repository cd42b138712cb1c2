//! The files that the commits after a checkpoint add and remove.

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::actions::Add;
use super::added_stats::{AddStats, AddedStats};
use super::deletion_vector::DeletionVector;
use super::file_paths::FilePaths;
use super::reconcile::FileKey;
use super::statistics;
use super::uri::decode_path;

/// An `add`'s size, modification time and `numRecords`.
pub type AddFacts = (u64, Option<i64>, Option<u64>);

/// Each `add` has a row in `paths` and `stats`, in the order of the log.
#[derive(Default)]
pub struct CommittedFiles {
    pub paths: FilePaths,
    pub stats: AddedStats,
    /// Each row's [`AddFacts`], packed into a third of their size.
    facts: Vec<u8>,
    /// By row, for the live files.
    deletions: BTreeMap<usize, Box<DeletionVector>>,
    is_live: Vec<bool>,
    /// The rows of the live files, by key. A map would hold each path a second time.
    live: HashTable<usize>,
    removed: HashSet<FileKey, FixedState>,
}

fn hash(path: &str, vector_id: &Option<String>) -> u64 {
    FixedState::default().hash_one((path, vector_id))
}

fn has_key(
    paths: &FilePaths,
    deletions: &BTreeMap<usize, Box<DeletionVector>>,
    row: usize,
    (path, vector_id): (&str, &Option<String>),
) -> bool {
    paths.get(row) == path && deletions.get(&row).map(|it| it.unique_id()) == *vector_id
}

impl CommittedFiles {
    pub fn live_count(&self) -> usize {
        self.live.len()
    }

    /// The files that are live or removed.
    pub fn named_count(&self) -> usize {
        self.live.len() + self.removed.len()
    }

    /// Whether a commit adds or removes the file, which overrides the checkpoint.
    pub fn names(&self, key: &FileKey) -> bool {
        let has_key = |row: &usize| has_key(&self.paths, &self.deletions, *row, (&key.0, &key.1));
        self.removed.contains(key) || self.live.find(hash(&key.0, &key.1), has_key).is_some()
    }

    /// The live files in the order of the log, each with its row.
    pub fn live_files(&self) -> impl Iterator<Item = (usize, AddFacts, Option<Box<DeletionVector>>)> {
        let mut rest = &self.facts[..];
        let facts = std::iter::from_fn(move || {
            let facts;
            (facts, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(facts)
        });
        facts
            .enumerate()
            .filter(|(row, _)| self.is_live[*row])
            .map(|(row, facts)| (row, facts, self.deletions.get(&row).cloned()))
    }

    fn drop_live(&mut self, path: &str, vector_id: &Option<String>) {
        let has_key = |row: &usize| has_key(&self.paths, &self.deletions, *row, (path, vector_id));
        if let Ok(entry) = self.live.find_entry(hash(path, vector_id), has_key) {
            let (row, _) = entry.remove();
            self.deletions.remove(&row);
            self.is_live[row] = false;
        }
    }

    pub fn remove(&mut self, key: FileKey) {
        self.drop_live(&key.0, &key.1);
        self.removed.insert(key);
    }

    pub fn add(&mut self, add: Add) {
        let Add { path, size, modification_time, partition_values, stats: json, deletion_vector: deletions } = add;
        let (path, vector_id) = (decode_path(&path), deletions.as_ref().map(|it| it.unique_id()));
        self.drop_live(&path, &vector_id);
        if !self.removed.is_empty() {
            self.removed.remove(&(path.to_string(), vector_id.clone()));
        }
        let records = json.as_deref().and_then(statistics::records);
        let row = self.stats.push(AddStats { partition_values, json });
        self.paths.push(&path);
        let facts: AddFacts = (size, modification_time, records);
        // Writing numbers to a `Vec` cannot fail.
        self.facts = postcard::to_extend(&facts, std::mem::take(&mut self.facts)).unwrap_or_default();
        self.deletions.extend(deletions.map(|deletions| (row, deletions)));
        self.is_live.push(true);
        let rehash = |row: &usize| hash(self.paths.get(*row), &self.deletions.get(row).map(|it| it.unique_id()));
        self.live.insert_unique(hash(&path, &vector_id), row, rehash);
    }
}
