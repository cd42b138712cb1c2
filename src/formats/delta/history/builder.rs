//! Builds a [`LogHistory`] by tracking the live files from version to version.

use std::collections::{HashMap, HashSet};

use foldhash::fast::FixedState;

use super::actions::{CommitInfo, FileAction, HistoryLine};
use super::{FileRole, LogHistory, LoggedFile, LoggedFileId, Removal, Version, VersionIndex};
use crate::formats::delta::reconcile::{self, LiveFiles};
use crate::formats::delta::uri::decode_path;
use crate::model::{FileTotals, VacuumError};

/// A data file together with its deletion vector, if it has one.
#[derive(PartialEq, Eq, Hash)]
struct LiveKey {
    file: LoggedFileId,
    vector: Option<Box<VectorKey>>,
}

#[derive(PartialEq, Eq, Hash)]
struct VectorKey {
    id: Box<str>,
    file: Option<LoggedFileId>,
    relative: bool,
}

impl LiveKey {
    fn files(&self) -> impl Iterator<Item = LoggedFileId> + use<> {
        [Some(self.file), self.vector.as_ref().and_then(|vector| vector.file)].into_iter().flatten()
    }

    /// The files that VACUUM counts as referenced: the data file, and the vector's file if its path is relative.
    fn files_visible_to_vacuum(&self) -> impl Iterator<Item = LoggedFileId> + use<> {
        self.files().take(if self.vector.as_ref().is_some_and(|vector| vector.relative) { 2 } else { 1 })
    }
}

#[derive(Default)]
pub struct HistoryBuilder {
    log_history: LogHistory,
    /// The version that `live` describes.
    reached: Option<u64>,
    /// For each live file, the version since which it has been live, and its size.
    live: HashMap<LiveKey, (VersionIndex, u64), FixedState>,
    live_bytes: u64,
    tombstones: HashMap<LiveKey, i64, FixedState>,
    /// The version being built, which is not in `log_history` yet.
    version: Version,
    begun: bool,
}

fn size_of(action: &FileAction) -> Option<u64> {
    action.size?.try_into().ok()
}

impl HistoryBuilder {
    fn index(&self) -> VersionIndex {
        self.log_history.versions.len()
    }

    pub fn begin(&mut self, number: u64, has_checkpoint: bool) {
        let done = std::mem::replace(&mut self.version, Version { number, has_checkpoint, ..Version::default() });
        self.log_history.versions.extend(std::mem::replace(&mut self.begun, true).then_some(done));
    }

    pub fn is_current(&self) -> bool {
        self.reached == Some(self.version.number)
    }

    /// Whether actions from version `first` on can be applied.
    pub fn reaches(&self, first: u64) -> bool {
        first <= self.reached.map_or(0, |reached| reached + 1)
    }

    fn file(&mut self, path: &str, role: FileRole) -> LoggedFileId {
        let first = self.index();
        let entry = self.log_history.files.entry(path.into());
        let id = entry.index();
        entry.or_insert(LoggedFile {
            role,
            uri: None,
            bytes: None,
            written: None,
            first,
            removed_in: None,
            removed_at: None,
            live: false,
            tombstone: None,
        });
        id
    }

    /// Records the action's data file and deletion vector in the history, and returns their key.
    fn key(&mut self, action: &FileAction, role: FileRole) -> LiveKey {
        let path = decode_path(&action.path);
        let file = self.file(&path, role);
        let logged = &mut self.log_history.files[file];
        logged.bytes = size_of(action).or(logged.bytes);
        logged.written = logged.written.or(action.modification_time);
        if path != action.path {
            logged.uri = Some(action.path.as_str().into());
        }
        let vector = action.deletion_vector.as_ref().map(|vector| {
            let path = vector.file().unwrap_or_else(|unknown| {
                self.log_history.vacuum_error = Some(VacuumError::UnknownFeature(format!("storageType = {unknown}")));
                None
            });
            let file = path.map(|path| self.file(&path, FileRole::DeletionVector));
            if let Some(logged) = file.map(|file| &mut self.log_history.files[file]) {
                logged.bytes = logged.bytes.max(Some(vector.end()));
            }
            Box::new(VectorKey { id: vector.unique_id().into(), file, relative: vector.is_relative() })
        });
        LiveKey { file, vector }
    }

    /// Records a commit, and applies it if the version before it is known.
    pub fn commit(&mut self, lines: Vec<HistoryLine>, modified: Option<i64>) {
        let info = lines.iter().find_map(|line| line.commit_info.as_ref()).map(CommitInfo::of).unwrap_or_default();
        let (index, time) = (self.index(), info.time);
        (self.version.info, self.version.modified, self.version.has_commit) = (info, modified, true);
        // A new deletion vector removes a path and adds it again.
        let removed: HashSet<&str> = lines.iter().filter_map(|line| Some(&*line.remove.as_ref()?.path)).collect();
        let added = lines.iter().filter_map(|line| Some(&*line.add.as_ref()?.path));
        let staying: HashSet<&str> = added.filter(|path| removed.contains(path)).collect();
        for line in &lines {
            if let Some(remove) = &line.remove {
                let key = self.key(remove, FileRole::Data);
                if !staying.contains(&*remove.path) {
                    self.version.removed.add(self.log_history.files[key.file].bytes);
                }
                for file in key.files() {
                    let logged = &mut self.log_history.files[file];
                    (logged.removed_in, logged.removed_at) = (Some(index), remove.deletion_timestamp.or(time));
                }
                let time = remove.deletion_timestamp.unwrap_or(0);
                self.log_history.removals.extend(key.files_visible_to_vacuum().map(|file| Removal {
                    index,
                    file,
                    time,
                }));
            }
            for (action, role) in [(&line.add, FileRole::Data), (&line.cdc, FileRole::ChangeData)] {
                let Some(action) = action else { continue };
                let key = self.key(action, role);
                for file in key.files() {
                    let written = &mut self.log_history.files[file].written;
                    *written = written.or(time);
                }
                match role {
                    FileRole::ChangeData => self.log_history.removals.push(Removal { index, file: key.file, time: 0 }),
                    _ if staying.contains(&*action.path) || self.live.contains_key(&key) => self.version.updated += 1,
                    _ => self.version.added.add(size_of(action)),
                }
            }
        }
        if self.reaches(self.version.number) {
            self.apply(lines);
        }
    }

    pub fn apply(&mut self, mut lines: Vec<HistoryLine>) {
        reconcile::apply(self, &mut lines);
        self.mark_current();
    }

    fn add_tombstone(&mut self, key: LiveKey, remove: &FileAction) {
        for file in key.files() {
            let removed_at = &mut self.log_history.files[file].removed_at;
            *removed_at = remove.deletion_timestamp.max(*removed_at);
        }
        self.tombstones.insert(key, remove.deletion_timestamp.unwrap_or(0));
    }

    fn end(&mut self, key: &LiveKey) {
        if let Some((since, bytes)) = self.live.remove(key) {
            self.live_bytes = self.live_bytes.saturating_sub(bytes);
            self.needed_since(key, since);
        }
    }

    fn needed_since(&mut self, key: &LiveKey, since: VersionIndex) {
        let versions = since..self.index();
        self.log_history
            .needs
            .extend(key.files().filter(|_| !versions.is_empty()).map(|file| (file, versions.clone())));
    }

    /// Forgets the live files and tombstones, so that a checkpoint can replace them.
    pub fn clear(&mut self) {
        std::mem::take(&mut self.live).into_iter().for_each(|(key, (since, _))| self.needed_since(&key, since));
        self.tombstones.clear();
        (self.reached, self.live_bytes, self.version.live) = (None, 0, None);
    }

    /// Applies one action of a checkpoint.
    pub fn restore(&mut self, line: HistoryLine) {
        line.add.into_iter().for_each(|add| self.add(add));
        if let Some(remove) = &line.remove {
            let key = self.key(remove, FileRole::Data);
            self.add_tombstone(key, remove);
        }
    }

    /// Records that the live files are now those of the version being built.
    pub fn mark_current(&mut self) {
        self.reached = Some(self.version.number);
        self.version.live = Some(FileTotals { files: self.live.len() as u64, bytes: self.live_bytes });
    }

    pub fn finish(mut self) -> LogHistory {
        self.begin(0, false);
        self.live
            .keys()
            .flat_map(LiveKey::files_visible_to_vacuum)
            .for_each(|file| self.log_history.files[file].live = true);
        for (key, time) in &self.tombstones {
            for file in key.files_visible_to_vacuum() {
                let tombstone = &mut self.log_history.files[file].tombstone;
                *tombstone = Some(*time).max(*tombstone);
            }
        }
        self.clear();
        // Sorted by file, so that each VACUUM dry run reads memory in order.
        self.log_history.needs.sort_unstable_by_key(|(file, _)| *file);
        self.log_history
    }
}

impl LiveFiles<FileAction, FileAction> for HistoryBuilder {
    fn remove(&mut self, remove: FileAction) {
        let key = self.key(&remove, FileRole::Data);
        self.end(&key);
        self.add_tombstone(key, &remove);
    }

    fn add(&mut self, add: FileAction) {
        let (key, bytes) = (self.key(&add, FileRole::Data), size_of(&add).unwrap_or(0));
        self.tombstones.remove(&key);
        self.end(&key);
        self.live.insert(key, (self.index(), bytes));
        self.live_bytes = self.live_bytes.saturating_add(bytes);
    }
}
