//! Delta's action reconciliation: how a commit changes the set of live files. Snapshots and the history both use it.

use std::borrow::Cow;
use std::collections::HashSet;

use super::actions::{Action, Add, Remove};
use super::deletion_vector::DeletionVector;
use super::uri::decode_path;

/// A path and its deletion vector. A delete removes a path and adds it again under a new vector, in one commit.
pub type FileKey = (String, Option<String>);

pub fn key(uri: impl Into<String>, deletions: Option<&DeletionVector>) -> FileKey {
    let uri = uri.into();
    let decoded = Some(decode_path(&uri)).filter(|path| *path != uri).map(Cow::into_owned);
    (decoded.unwrap_or(uri), deletions.map(DeletionVector::unique_id))
}

pub trait NamesFile {
    fn key(&self) -> FileKey;
}

impl NamesFile for Add {
    fn key(&self) -> FileKey {
        key(&self.path, self.deletion_vector.as_deref())
    }
}

impl NamesFile for Remove {
    fn key(&self) -> FileKey {
        key(&self.path, self.deletion_vector.as_deref())
    }
}

/// A set of live files that commits are applied to.
pub trait LiveFiles<A, R> {
    fn remove(&mut self, remove: R);
    fn add(&mut self, add: A);
}

/// Applies a commit's file actions, and takes them out of `commit`. Line order has no meaning, so removals go first:
/// a file that is both added and removed stays live.
pub fn apply<A, R>(files: &mut impl LiveFiles<A, R>, commit: &mut [Action<A, R>]) {
    commit.iter_mut().filter_map(|action| action.remove.take()).for_each(|remove| files.remove(remove));
    commit.iter_mut().filter_map(|action| action.add.take()).for_each(|add| files.add(add));
}

/// Whether a log compaction names each file once. If not, it was never reconciled, and its order cannot be trusted.
pub fn is_reconciled<A: NamesFile, R: NamesFile>(compaction: &[Action<A, R>]) -> bool {
    let added = compaction.iter().filter_map(|action| Some(action.add.as_ref()?.key()));
    let removed = compaction.iter().filter_map(|action| Some(action.remove.as_ref()?.key()));
    let mut seen = HashSet::new();
    added.chain(removed).all(|key| seen.insert(key))
}
