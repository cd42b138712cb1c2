//! Reads the `commitInfo` of every commit, and none of its other actions.

use memchr::memmem;
use serde_json::Value as Json;

use super::listing::Log;
use crate::formats::contract::LoggedCommit;
use crate::model::{Error, Job, Task};
use crate::storage::Source;

const KEY: &[u8] = b"\"commitInfo\"";
/// The operations that find rows by a predicate.
const WITH_PREDICATES: [&str; 4] = ["DELETE", "UPDATE", "MERGE", "WRITE"];

pub fn find(commit: &[u8]) -> Option<Json> {
    let after_key = &commit[memmem::find(commit, KEY)? + KEY.len()..];
    serde_json::Deserializer::from_slice(after_key.trim_ascii_start().strip_prefix(b":")?).into_iter().next()?.ok()
}

/// A commit that cannot be read has no time.
pub async fn read(source: &Source, log: &Log, job: &dyn Job) -> Result<Vec<LoggedCommit>, Error> {
    let (mut commits, mut fetched) = (Vec::new(), log.texts.read(source, log.commits.values().copied()));
    for &version in log.commits.keys() {
        job.pause(Task::Log.at(commits.len(), log.commits.len())).await?;
        let info = fetched.next().await.ok().and_then(|bytes| find(&bytes)).unwrap_or_default();
        let operation = info["operation"].as_str().unwrap_or_default();
        let is_write = WITH_PREDICATES.contains(&operation)
            && (operation != "WRITE" || !info["operationParameters"]["predicate"].is_null());
        let time = info["inCommitTimestamp"].as_i64().or(info["timestamp"].as_i64());
        commits.push(LoggedCommit { version, time, write: is_write.then_some(info) });
    }
    Ok(commits)
}
