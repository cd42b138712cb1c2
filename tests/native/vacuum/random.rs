//! Random histories, against a model that simply remembers every version's files.

use std::collections::{BTreeMap, BTreeSet};

use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::{Just, Strategy};
use proptest::sample::select;
use proptest::{option, prop_oneof};
use skipmap::maintenance::{DeltaRelease, HOUR, VacuumMode, VersionStatus};
use skipmap::model::{Error, VacuumError};

use super::*;
use crate::support::log::checkpoint;
use crate::support::property::{check, pick};

/// Each live data file, with its deletion vector.
type State = BTreeMap<u32, Option<u128>>;

struct Model {
    folder: Folder,
    /// Each version's time and state.
    versions: Vec<(i64, State)>,
    retention: i64,
}

#[derive(Debug)]
struct History {
    commits: Vec<Commit>,
    retention_days: i64,
    /// The time from the last commit until now.
    idle: i64,
    /// The log is cleaned up as far as this one of the checkpoints.
    cleaned_to: Option<usize>,
}

#[derive(Debug)]
struct Commit {
    /// The time since the commit before.
    gap: i64,
    /// An operation's files and tombstones are older than its commit, sometimes by hours.
    duration: i64,
    edit: Option<Edit>,
    appended: u32,
    leaves_orphan: bool,
    checkpoint: Option<Checkpoint>,
}

/// Files are given by their positions among the live ones.
#[derive(Debug)]
enum Edit {
    Remove(Vec<usize>),
    DeleteRows(Vec<usize>),
    Restore(usize),
}

#[derive(Clone, Copy, Debug)]
enum Checkpoint {
    Parquet,
    Json,
}

/// What reaches the page of the table's folder.
#[derive(Clone, Copy, Debug)]
enum Listing {
    Whole,
    /// Every file has the time of the copy.
    Copied,
    LogOnly,
}

#[derive(Debug)]
struct Question {
    hours: Option<i64>,
    mode: VacuumMode,
    release: DeltaRelease,
    now: i64,
    clock: &'static str,
}

fn history() -> impl Strategy<Value = History> {
    let files = || vec(0..64_usize, 1..=6);
    let edit = prop_oneof![
        2 => files().prop_map(Edit::Remove),
        2 => files().prop_map(Edit::DeleteRows),
        1 => (0..40_usize).prop_map(Edit::Restore),
    ];
    let commit = (
        HOUR..4 * DAY,
        prop_oneof![7 => Just(1000), 1 => 0..12 * HOUR],
        option::weighted(5.0 / 8.0, edit),
        0..3_u32,
        weighted(0.2),
        option::weighted(1.0 / 6.0, select(&[Checkpoint::Parquet, Checkpoint::Json])),
    )
        .prop_map(|(gap, duration, edit, appended, leaves_orphan, checkpoint)| Commit {
            gap,
            duration,
            edit,
            appended,
            leaves_orphan,
            checkpoint,
        });
    (vec(commit, 1..=40), select(&[1, 3, 7, 20]), 1..=4 * DAY, option::weighted(1.0 / 3.0, 0..8_usize))
        .prop_map(|(commits, retention_days, idle, cleaned_to)| History { commits, retention_days, idle, cleaned_to })
}

fn question() -> impl Strategy<Value = Question> {
    (
        option::of(select(&[0, 5, 48, 168, 400, 900])),
        select(&[VacuumMode::Full, VacuumMode::Lite]),
        select(&[DeltaRelease::UpTo40, DeltaRelease::From41]),
        NOW..NOW + 5 * DAY,
        select(&["files", "log"]),
    )
        .prop_map(|(hours, mode, release, now, clock)| Question { hours, mode, release, now, clock })
}

/// As on disk. The log escapes it once more.
fn path_of(file: u32) -> String {
    format!("_day=ã%3A{}/part-{file}.parquet", file % 3)
}

fn action(make: fn(&str) -> Json, file: u32, vector: Option<u128>) -> Json {
    let action = make(&path_of(file).replace('%', "%25"));
    vector.map_or(action.clone(), |id| with_vector(action, id))
}

fn needs(state: &State) -> BTreeSet<String> {
    state.iter().flat_map(|(file, vector)| [Some(path_of(*file)), vector.map(vector_file)]).flatten().collect()
}

fn write(history: &History) -> Model {
    let days = history.retention_days;
    let mut table = create(&[field("n", "long"), field("_day", "string")], &["_day"]);
    table[1]["metaData"]["configuration"]["delta.deletedFileRetentionDuration"] = format!("{days} days").into();
    let age = history.idle + history.commits.iter().map(|commit| commit.gap).sum::<i64>();
    let (mut folder, mut time) = (Folder::default(), NOW - age);
    folder.commit_at(time, json!({}), table.clone());
    let (mut versions, mut tombstones, mut checkpoints) = (vec![(time, State::new())], BTreeMap::new(), Vec::new());
    let mut next: u32 = 0;
    for commit in &history.commits {
        time += commit.gap;
        let before = versions[versions.len() - 1].1.clone();
        let mut after = before.clone();
        next += 10;
        let (started, live) = (time - commit.duration, Vec::from_iter(before.keys().copied()));
        let chosen =
            |positions: &[usize]| Vec::from_iter(positions.iter().filter_map(|nth| pick(&live, *nth).copied()));
        match &commit.edit {
            Some(Edit::Remove(files)) => after.retain(|file, _| !chosen(files).contains(file)),
            Some(Edit::DeleteRows(files)) => {
                after.extend(chosen(files).into_iter().map(|file| (file, Some(next.into()))))
            }
            Some(Edit::Restore(version)) => after = pick(&versions, *version).unwrap().1.clone(),
            None => {}
        }
        after.extend((next..next + commit.appended).map(|file| (file, None)));
        let mut actions = Vec::new();
        for (&file, &vector) in before.iter().filter(|(file, vector)| after.get(file) != Some(vector)) {
            let mut removal = action(remove, file, vector);
            removal["remove"]["deletionTimestamp"] = started.into();
            tombstones.insert((file, vector), (started, removal.clone()));
            actions.push(removal);
        }
        for (&file, &vector) in after.iter().filter(|(file, vector)| before.get(file) != Some(vector)) {
            tombstones.remove(&(file, vector));
            actions.push(action(add, file, vector));
        }
        let orphan = commit.leaves_orphan.then(|| path_of(next + 9));
        for path in needs(&after).into_iter().chain(orphan).map(|path| format!("t/{path}")) {
            if !folder.files.iter().any(|file| file.0 == path) {
                folder.put_bytes(&path, vec![0; 100].into(), started);
            }
        }
        folder.commit_at(time, json!({}), actions);
        if let Some(form) = commit.checkpoint {
            tombstones.retain(|_, (removed, _)| *removed > time - days * DAY);
            let files = after.iter().map(|(file, vector)| action(add, *file, *vector));
            let state: Vec<Json> =
                table.iter().cloned().chain(files).chain(tombstones.values().map(|it| it.1.clone())).collect();
            let (ending, bytes) = match form {
                Checkpoint::Parquet => ("checkpoint.parquet", checkpoint(&state)),
                Checkpoint::Json => ("checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json", lines(&state)),
            };
            folder.put_bytes(&log_path(versions.len() as u64, ending), bytes, time);
            checkpoints.push(versions.len() as u64);
        }
        versions.push((time, after));
    }
    if let Some(&first_kept) = history.cleaned_to.and_then(|nth| pick(&checkpoints, nth)) {
        folder = folder.without(|path| path.contains("_delta_log") && path < log_path(first_kept, "").as_str());
    }
    Model { folder, versions, retention: days * DAY }
}

#[test]
fn nothing_shown_as_safe_is_needed_by_a_version_that_is_promised_to_survive() {
    let (mut safe, mut risky, mut broken) = (0, 0, 0);
    let listing = select(&[Listing::Whole, Listing::Whole, Listing::Copied, Listing::LogOnly]);
    check(150, (vec(question(), 1..16), history(), listing), |(questions, history, listing)| {
        let Model { mut folder, versions, retention } = write(&history);
        let whole = folder.clone();
        match listing {
            Listing::Whole => {}
            Listing::Copied => folder.files.iter_mut().for_each(|file| file.2 = Some(NOW)),
            Listing::LogOnly => folder = folder.without(|path| !path.contains("_delta_log")),
        }
        let table = folder.open();
        for Question { hours, mode, release, now, clock } in questions {
            let arguments = json!({"now": now, "retain_hours": hours, "mode": mode, "delta_release": release, "retention_check": false, "clock": clock});
            let answer = match table.vacuum(arguments.clone()) {
                Err(Error::Vacuum(VacuumError::LiteLacksCommits)) => continue,
                answer => answer.unwrap(),
            };
            let cutoff = now
                - hours
                    .filter(|hours| release == DeltaRelease::UpTo40 || *hours == 0)
                    .map_or(retention, |hours| hours * HOUR);
            let deleted: BTreeSet<&String> = answer.delete.iter().map(|entry| &entry.path).collect();
            for (version, (_, state)) in versions.iter().enumerate() {
                let status =
                    answer.versions.iter().find(|it| it.0 == version as u64).map_or(VersionStatus::LogGone, |it| it.1);
                let has_log = whole.files.iter().any(|file| file.0 == log_path(version as u64, "json"));
                let (needs, case) = (needs(state), format!("version {version}, {arguments}"));
                let loses_a_file = needs.iter().any(|path| deleted.contains(path));
                assert_eq!(
                    (status != VersionStatus::LogGone, status == VersionStatus::Breaks),
                    (has_log, has_log && loses_a_file),
                    "{case}"
                );
                let is_promised =
                    has_log && versions.get(version + 1).is_none_or(|(superseded, _)| *superseded > cutoff);
                for entry in answer.delete.iter().filter(|entry| is_promised && needs.contains(&entry.path)) {
                    assert!(entry.risk.is_some() && version + 1 < versions.len(), "{}, {case}", entry.path);
                    risky += 1;
                }
                broken += usize::from(status == VersionStatus::Breaks);
            }
            safe += answer.delete.iter().filter(|entry| entry.risk.is_none()).count();
        }
    });
    assert!(safe > 1000 && risky > 100 && broken > 1000, "the histories are too tame: {safe}, {risky}, {broken}");
}
