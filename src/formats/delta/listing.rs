//! Finds the commits, complete checkpoints and readable versions from the file names in `_delta_log`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::commit_texts::CommitTexts;
use crate::formats::paths::{ancestors, split_name};
use crate::model::LogError;
use crate::storage::{FileId, Source};

pub const LOG_FOLDER: &str = "_delta_log/";

enum LogFileName<'a> {
    Commit,
    Checksum,
    /// A log compaction file, with the last version that it covers.
    Compaction(u64),
    /// One of `parts` files that share a `label`.
    Checkpoint {
        label: &'a str,
        parts: u64,
    },
}

fn padded(text: &str, width: usize) -> Option<u64> {
    (text.len() == width && text.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| text.parse().ok().filter(|n| *n < 1 << 53))?
}

/// The name as Delta wrote it, without a browser's ` (1)`, an editor's `.txt` or capital letters.
fn as_written(name: &str) -> Cow<'_, str> {
    if !name.starts_with('0')
        || !(name.ends_with(".txt") || name.contains(|c: char| c == '(' || c.is_ascii_uppercase()))
    {
        return name.into();
    }
    let name = name.to_ascii_lowercase();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    let numbered = name.split_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
    let numbered = numbered.filter(|(_, (number, _))| number.parse::<u8>().is_ok());
    numbered.map_or(name.into(), |(before, (_, after))| format!("{}{after}", before.trim_end())).into()
}

fn parse(name: &str) -> Option<(u64, LogFileName<'_>)> {
    let (version, rest) = name.split_once('.')?;
    let version = padded(version, 20)?;
    let kind = match rest.split('.').collect::<Vec<_>>()[..] {
        ["json"] => LogFileName::Commit,
        ["crc"] => LogFileName::Checksum,
        [last, "compacted", "json"] => LogFileName::Compaction(padded(last, 20).filter(|last| *last >= version)?),
        ["checkpoint", "parquet"] => LogFileName::Checkpoint { label: "", parts: 1 },
        ["checkpoint", uuid, "json" | "parquet"] if uuid.len() == 36 => {
            LogFileName::Checkpoint { label: rest, parts: 1 }
        }
        ["checkpoint", part, label, "parquet"] => {
            let parts =
                padded(label, 10).filter(|parts| padded(part, 10).is_some_and(|part| (1..=*parts).contains(&part)))?;
            LogFileName::Checkpoint { label, parts }
        }
        _ => return None,
    };
    Some((version, kind))
}

fn is_log_file(name: &str) -> bool {
    !matches!(parse(&as_written(name)), None | Some((_, LogFileName::Checksum)))
}

/// The table's folder for a log folder. If the log's name no longer resembles `_delta_log`, it is the log folder.
fn root_of(log: &str) -> &str {
    let (parent, name) = split_name(log.strip_suffix('/').unwrap_or(log));
    if name.to_lowercase().replace(['_', '-', ' '], "").contains("deltalog") { parent } else { log }
}

/// For each Delta table in a listing: the folder that gives its name, its root folder and its log folder.
pub fn find_logs(paths: &[String]) -> Vec<(&str, &str, &str)> {
    let named = paths.iter().map(|path| split_name(path));
    let logs: BTreeSet<&str> = named.filter(|(_, name)| is_log_file(name)).map(|(folder, _)| folder).collect();
    // A copy of the log, or another table, inside a table's folder does not hide that table.
    let is_inside_another = |log: &str| {
        ancestors(log).any(|above| logs.get(&*format!("{above}{LOG_FOLDER}")).is_some_and(|other| *other != log))
    };
    let outermost = logs.iter().copied().filter(|log| !is_inside_another(log));
    outermost.map(|log| (log.strip_suffix(LOG_FOLDER).unwrap_or(log), root_of(log), log)).collect()
}

pub struct Checkpoint {
    pub version: u64,
    pub files: Vec<FileId>,
}

impl Checkpoint {
    /// The checkpoint's single file, if that is JSON rather than Parquet.
    pub fn json_file(&self, source: &Source) -> Option<FileId> {
        self.files
            .first()
            .copied()
            .filter(|file| source.paths()[*file].to_lowercase().trim_end_matches(".txt").ends_with(".json"))
    }
}

#[derive(Default)]
pub struct Log {
    /// The table's folder and the log's, each empty or ending in a slash.
    pub root: String,
    pub folder: String,
    pub commits: BTreeMap<u64, FileId>,
    pub checksums: BTreeMap<u64, FileId>,
    /// The complete checkpoints, oldest first.
    pub checkpoints: Vec<Checkpoint>,
    /// `_last_checkpoint`. It is never used to choose a checkpoint, since the listing says more.
    pub hint: Option<FileId>,
    /// `_last_vacuum_info`, which records the last version that VACUUM LITE processed.
    pub vacuum_info: Option<FileId>,
    pub compactions: BTreeMap<(u64, u64), FileId>,
    /// Whether an export by name generated this log from the table's rows, because the real log was not accessible.
    pub is_synthetic: bool,
    pub texts: CommitTexts,
}

impl Log {
    pub fn new(source: &Source, root: String, folder: String) -> Log {
        let mut log = Log::default();
        let mut checkpoints: BTreeMap<(u64, &str, u64), BTreeMap<&str, FileId>> = BTreeMap::new();
        let mut named = Vec::from_iter(source.below(&folder).into_iter().map(|(file, name)| (file, as_written(name))));
        // A file that kept its name wins over its copies.
        named.sort_by_cached_key(|(_, name)| matches!(name, Cow::Borrowed(_)));
        for (file, name) in named.iter().map(|(file, name)| (*file, &**name)) {
            match parse(name) {
                Some((version, LogFileName::Commit)) => log.commits.insert(version, file),
                Some((version, LogFileName::Checksum)) => log.checksums.insert(version, file),
                Some((version, LogFileName::Compaction(last))) => log.compactions.insert((version, last), file),
                Some((version, LogFileName::Checkpoint { label, parts })) => {
                    checkpoints.entry((version, label, parts)).or_default().insert(name, file)
                }
                None if name == "_last_checkpoint" => log.hint.replace(file),
                None if name == "_last_vacuum_info" => log.vacuum_info.replace(file),
                None => None,
            };
        }
        let complete = checkpoints.into_iter().filter(|((.., parts), files)| files.len() as u64 == *parts);
        log.checkpoints = complete
            .map(|((version, ..), files)| Checkpoint { version, files: files.into_values().collect() })
            .collect();
        Log { root, folder, ..log }
    }

    pub fn known_versions(&self) -> impl Iterator<Item = u64> {
        let (checkpoints, compactions) =
            (self.checkpoints.iter().map(|it| it.version), self.compactions.keys().map(|(_, last)| *last));
        self.commits.keys().copied().chain(checkpoints).chain(compactions)
    }

    pub fn newest(&self) -> u64 {
        self.known_versions().max().unwrap_or(0)
    }

    /// The files that take a table from just before `first` to `last`, each with the version that it reaches.
    /// A compaction is used only where commits are missing: commits can always be trusted, and a compaction cannot.
    pub fn steps(&self, first: u64, last: u64) -> Result<Vec<(u64, FileId)>, LogError> {
        let (mut steps, mut next) = (Vec::new(), first);
        while next <= last {
            let lacks_commits = |end: u64| self.commits.range(next..=end).count() as u64 <= end - next;
            let compaction =
                self.compactions.range((next, next)..=(next, last)).rev().find(|((_, end), _)| lacks_commits(*end));
            let step =
                compaction.map(|((_, end), file)| (*end, *file)).or_else(|| Some((next, *self.commits.get(&next)?)));
            let step = step.ok_or(LogError::MissingCommit(next))?;
            next = step.0 + 1;
            steps.push(step);
        }
        Ok(steps)
    }

    /// The missing commit that keeps the newest version from being rebuilt, if that commit comes after `version`.
    pub fn first_gap_after(&self, version: u64) -> Option<u64> {
        let last_whole = self.versions().last()?.1;
        (version <= last_whole && last_whole < self.newest()).then_some(last_whole + 1)
    }

    /// The versions that can be rebuilt, as inclusive ranges.
    pub fn versions(&self) -> Vec<(u64, u64)> {
        let mut reached: BTreeSet<u64> = self.checkpoints.iter().map(|checkpoint| checkpoint.version).collect();
        let mut steps: Vec<(u64, u64)> =
            self.commits.keys().map(|version| (*version, *version)).chain(self.compactions.keys().copied()).collect();
        steps.sort_unstable();
        for (first, last) in steps {
            if first == 0 || reached.contains(&(first - 1)) {
                reached.insert(last);
            }
        }
        let reached: Vec<u64> = reached.into_iter().collect();
        reached.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()
    }
}
