//! Finds a Delta log's files by their names, in a store that cannot be listed.

use serde_json::Value as Json;

use super::listing::{LOG_FOLDER, Log};
use super::replay::{self, checkpoint_actions, sidecar_paths};
use super::snapshot::Snapshot;
use super::uri::is_absolute;
use crate::model::{ContainerStats, Error, Job, Task, unless_cancelled};
use crate::storage::Unlisted;

/// The commits that are asked for at once, at most. All but one request for an absent commit are wasted.
const MOST_COMMITS_AT_ONCE: u64 = 16;
const MOST_CHECKPOINT_PARTS: u64 = 100_000;

/// The version and the files of the checkpoint that `_last_checkpoint` names.
fn hinted_checkpoint(hint: &Json, folder: &str) -> Option<(u64, Vec<String>)> {
    let version = hint["version"].as_u64().filter(|version| *version < 1 << 53)?;
    let start = format!("{folder}{version:020}.checkpoint");
    let files = match (hint["v2Checkpoint"]["path"].as_str(), hint["parts"].as_u64()) {
        (Some(path), _) => vec![format!("{folder}{}", path.rsplit('/').next()?)],
        (_, Some(parts @ 1..=MOST_CHECKPOINT_PARTS)) => {
            (1..=parts).map(|part| format!("{start}.{part:010}.{parts:010}.parquet")).collect()
        }
        _ => vec![format!("{start}.parquet")],
    };
    Some((version, files))
}

/// The version of the hinted checkpoint, if all its files are there.
async fn find_checkpoint(store: &dyn Unlisted, folder: &str, job: &dyn Job) -> Result<Option<u64>, Error> {
    let (source, log) = (store.known(), Log::new(&store.known(), String::new(), folder.into()));
    let Some(file) = log.hint else { return Ok(None) };
    let hint = unless_cancelled(replay::read::<Json>(&source, file).await)?.unwrap_or_default().pop();
    let Some((version, files)) = hint.and_then(|hint| hinted_checkpoint(&hint, folder)) else { return Ok(None) };
    store.find(&files, false).await?;
    let (source, log) = (store.known(), Log::new(&store.known(), String::new(), folder.into()));
    let Some(checkpoint) = log.checkpoints.last() else { return Ok(None) };
    let Ok((_, actions)) = unless_cancelled(checkpoint_actions(&source, checkpoint, job).await)? else {
        return Ok(None);
    };
    store.find(&Vec::from_iter(sidecar_paths(&actions, &log)), false).await?;
    Ok(Some(version))
}

/// Adds the newest checkpoint that is known of, and every commit after it. Versions have no gaps.
pub async fn find_log(store: &dyn Unlisted, job: &dyn Job) -> Result<(), Error> {
    let folder = format!("{}{LOG_FOLDER}", store.root().strip_suffix(LOG_FOLDER).unwrap_or(&store.root()));
    let commit = |version: u64| format!("{folder}{version:020}.json");
    if !store.find(&[format!("{folder}_last_checkpoint"), commit(0)], true).await?.contains(&true) {
        return Ok(());
    }
    let checkpoint = find_checkpoint(store, &folder, job).await?;
    let (mut next, mut count) = (checkpoint.unwrap_or(0), 2);
    loop {
        let found = store.find(&Vec::from_iter((next..next + count).map(commit)), true).await?;
        // The checkpoint's own commit says only when it was made, and may be gone.
        if found[usize::from(Some(next) == checkpoint)..].contains(&false) {
            return Ok(());
        }
        (next, count) = (next + count, (2 * count).min(MOST_COMMITS_AT_ONCE));
        job.pause(Task::Log.at(next as usize, 0)).await?;
    }
}

/// Takes the log's word that the live files and their deletion vectors are there.
pub fn assume_files(store: &dyn Unlisted, snapshot: &Snapshot, files: &ContainerStats, root: &str) {
    let data = (0..files.len()).map(|file| (snapshot.path(file).into(), files.bytes[file]));
    let vectors = snapshot.deletion_vectors().filter_map(|vector| Some((vector.file().ok()??, vector.end())));
    let inside = data.chain(vectors).filter(|(path, _): &(String, u64)| !is_absolute(path));
    store.assume(&mut inside.map(|(path, size)| (format!("{root}{path}"), size)));
}
