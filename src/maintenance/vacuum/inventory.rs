//! Compares the folder listing with the log, to find every file that is not live and what is known about it.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::options::Clock;
use super::past_vacuums::{self, PastVacuum};
use super::path_rules::PathRules;
use super::risk::Risk;
use crate::formats::{LogHistory, LoggedFile, LoggedFileId, PathMatch, VersionIndex, is_absolute, matches};
use crate::model::{Error, Job, Task};
use crate::storage::{FileId, Source};

/// A file's time and the log's may differ by this much without a copy: uploads take a while, and clocks drift.
const CLOCK_TOLERANCE: u64 = 15 * 60_000;
const TIMES_COMPARED: usize = 200;
const FILES_PER_PAUSE: usize = 4096;

/// A file that is not part of the latest version.
#[derive(Default)]
pub struct InventoryFile {
    pub path: String,
    pub bytes: Option<u64>,
    pub listed: bool,
    pub modified: Option<i64>,
    pub hidden: bool,
    /// The log entries that may be this file, the likeliest first. Empty if the file is untracked.
    pub logged: Vec<LoggedFileId>,
    pub tombstone: Option<i64>,
    /// One past the last version that needs the file.
    pub needed_until: VersionIndex,
    /// The version at which an earlier VACUUM should have deleted the file.
    pub taken_at: Option<VersionIndex>,
    pub path_risk: Option<Risk>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileStatus {
    /// Listed, and live.
    Held,
    /// Live, but not listed.
    Missing,
    /// At an absolute address that matches nothing listed.
    Elsewhere,
    Item(usize),
}

pub struct Inventory {
    /// The files that are not live, largest first.
    pub items: Vec<InventoryFile>,
    /// The status of each logged file.
    pub file_status: Vec<FileStatus>,
    /// Something besides the log is listed.
    pub has_listing: bool,
    pub live_missing: u64,
    /// The files' times are not those that the log records, or there are none.
    pub times_reset: bool,
}

impl Inventory {
    pub async fn take(
        log_history: &LogHistory,
        vacuums: &[PastVacuum],
        source: &Source,
        job: &dyn Job,
    ) -> Result<Inventory, Error> {
        let root = log_history.root.as_ref().filter(|_| source.unlisted().is_none());
        let mut below = root.map(|root| source.below(root)).unwrap_or_default();
        below.retain(|(file, _)| !source.paths()[*file].starts_with(&log_history.log_folder));
        let listing = || below.iter().map(|&(file, path)| (path, file));
        let logged = log_history.files.iter().map(|(path, logged)| (path.as_str(), logged.uri.as_deref()));
        // A live file that was downloaded without its folder still matches. A moved dead file does not: it may be a
        // backup.
        let is_it =
            |(id, _, how): &(LoggedFileId, FileId, PathMatch)| *how != PathMatch::Moved || log_history.files[*id].live;
        let pairs = Vec::from_iter(
            matches(logged, &listing().collect()).into_iter().filter(is_it).map(|(id, file, _)| (id, file)),
        );
        job.pause(Task::Listing.at(0, below.len())).await?;
        let names = PathRules::new(log_history, listing().map(|(path, _)| path));
        let mut held = vec![false; source.paths().len()];
        pairs.iter().for_each(|(id, file)| held[*file] |= log_history.files[*id].live);
        let unlisted = |(path, logged): (&String, &LoggedFile)| match is_absolute(path) {
            true => Some(FileStatus::Elsewhere),
            false => logged.live.then_some(FileStatus::Missing),
        };
        let mut file_status: Vec<Option<FileStatus>> = log_history.files.iter().map(unlisted).collect();
        let mut logged_as: HashMap<FileId, Vec<LoggedFileId>> = HashMap::new();
        for &(id, file) in &pairs {
            file_status[id] = Some(FileStatus::Held);
            if !held[file] {
                logged_as.entry(file).or_default().push(id);
            }
        }

        let mut items = Vec::new();
        for (done, (path, file)) in listing().enumerate().filter(|(_, (_, file))| !held[*file]) {
            let (logged, hidden) = (logged_as.remove(&file).unwrap_or_default(), names.is_hidden(path));
            if !hidden || !logged.is_empty() {
                let path_risk = logged.is_empty().then(|| names.path_risk(path)).flatten();
                let (bytes, modified) = (Some(source.size(file)), source.modified(file));
                items.push(InventoryFile {
                    path: path.into(),
                    bytes,
                    listed: true,
                    modified,
                    hidden,
                    logged,
                    path_risk,
                    ..InventoryFile::default()
                });
                job.pause(Task::Listing.at(done, below.len())).await?;
            }
        }
        let has_listing = !items.is_empty() || !pairs.is_empty();
        for (id, (path, logged)) in log_history.files.iter().enumerate().filter(|(id, _)| file_status[*id].is_none()) {
            let (hidden, taken_at) = (names.is_hidden(path), past_vacuums::taken_at(vacuums, logged));
            items.push(InventoryFile {
                path: path.clone(),
                bytes: logged.bytes,
                hidden,
                logged: vec![id],
                taken_at,
                ..InventoryFile::default()
            });
            if items.len() % FILES_PER_PAUSE == 0 {
                job.pause(Task::Listing.at(id, log_history.files.len())).await?;
            }
        }
        items.sort_unstable_by(|a, b| (Reverse(a.bytes), &a.path).cmp(&(Reverse(b.bytes), &b.path)));

        let mut file_status: Vec<FileStatus> =
            file_status.into_iter().map(|it| it.unwrap_or(FileStatus::Held)).collect();
        link(&mut items, &mut file_status, log_history);
        Ok(Inventory {
            items,
            has_listing,
            live_missing: file_status.iter().filter(|status| **status == FileStatus::Missing).count() as u64,
            file_status,
            times_reset: times_reset(log_history, &pairs, source),
        })
    }

    /// Whether the listing has every live file, so that an unlisted file can be assumed deleted.
    pub fn is_whole(&self) -> bool {
        self.has_listing && self.live_missing == 0
    }

    /// Whether unlisted files count as gone. With the log's clock, an incomplete folder says nothing about the real
    /// one.
    pub fn trusts_listing(&self, clock: Clock) -> bool {
        self.is_whole() || clock == Clock::Files
    }

    pub fn exists(&self, item: &InventoryFile, clock: Clock) -> bool {
        item.listed || (!self.trusts_listing(clock) && item.taken_at.is_none())
    }
}

/// Fills in each item's tombstone and `needed_until` from the log, and points each logged file to its item.
fn link(items: &mut [InventoryFile], file_status: &mut [FileStatus], log_history: &LogHistory) {
    let mut needed_until = vec![0; log_history.files.len()];
    log_history.needs.iter().for_each(|(id, versions)| needed_until[*id] = versions.end.max(needed_until[*id]));
    for (index, item) in items.iter_mut().enumerate() {
        for &id in &item.logged {
            file_status[id] = FileStatus::Item(index);
            item.tombstone = item.tombstone.max(log_history.files[id].tombstone);
            item.needed_until = item.needed_until.max(needed_until[id]);
        }
    }
}

fn times_reset(log_history: &LogHistory, pairs: &[(LoggedFileId, FileId)], source: &Source) -> bool {
    let commits = log_history.versions.iter().filter_map(|version| Some((version.info.time?, version.modified)));
    let some_pairs = pairs.iter().step_by(pairs.len().div_ceil(TIMES_COMPARED).max(1));
    let data = some_pairs.filter_map(|(id, file)| Some((log_history.files[*id].written?, source.modified(*file))));
    let differ = |times: Vec<(i64, Option<i64>)>| {
        let agrees =
            |(logged, own): &(i64, Option<i64>)| own.is_some_and(|own| own.abs_diff(*logged) <= CLOCK_TOLERANCE);
        times.iter().filter(|pair| !agrees(pair)).count() * 4 > times.len()
    };
    log_history.versions.iter().all(|version| version.modified.is_none())
        || differ(commits.collect())
        || differ(data.collect())
}
