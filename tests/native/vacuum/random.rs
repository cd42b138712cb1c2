//! Seeded random histories, against a model that simply remembers every version's files.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use skipmap::maintenance::{DeltaRelease, HOUR, VacuumMode, VersionStatus};
use skipmap::model::{Error, VacuumError};

use super::*;
use crate::support::log::checkpoint;

/// Each live data file, with its deletion vector.
type State = BTreeMap<u32, Option<u128>>;

struct Model {
    folder: Folder,
    /// Each version's time and state.
    versions: Vec<(i64, State)>,
    retention: i64,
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

fn history(random: &mut Rng) -> Model {
    let days = [1, 3, 7, 20][random.usize(..4)];
    let mut table = create(&[field("n", "long"), field("_day", "string")], &["_day"]);
    table[1]["metaData"]["configuration"]["delta.deletedFileRetentionDuration"] = format!("{days} days").into();
    let (mut folder, mut time) = (Folder::default(), days_ago(45));
    folder.commit_at(time, json!({}), table.clone());
    let (mut versions, mut tombstones, mut checkpoints) = (vec![(time, State::new())], BTreeMap::new(), Vec::new());
    let mut next = 0;
    while time < days_ago(4) {
        time += random.i64(HOUR..4 * DAY);
        let before = versions[versions.len() - 1].1.clone();
        let mut after = before.clone();
        next += 10;
        // An operation's files and tombstones are older than its commit, sometimes by hours.
        let started = time - if random.u8(..8) == 0 { random.i64(0..12 * HOUR) } else { 1000 };
        match random.u8(..8) {
            0 => after = versions[random.usize(..versions.len())].1.clone(),
            1 | 2 => after.values_mut().filter(|_| random.bool()).for_each(|vector| *vector = Some(next.into())),
            3 | 4 => after.retain(|_, _| random.bool()),
            _ => {}
        }
        after.extend((next..next + random.u32(..3)).map(|file| (file, None)));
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
        let orphan = (random.u8(..5) == 0).then(|| path_of(next + 9));
        for path in needs(&after).into_iter().chain(orphan).map(|path| format!("t/{path}")) {
            if !folder.files.iter().any(|file| file.0 == path) {
                folder.put_bytes(&path, vec![0; 100].into(), started);
            }
        }
        folder.commit_at(time, json!({}), actions);
        if random.u8(..6) == 0 {
            tombstones.retain(|_, (removed, _)| *removed > time - days * DAY);
            let files = after.iter().map(|(file, vector)| action(add, *file, *vector));
            let state: Vec<Json> =
                table.iter().cloned().chain(files).chain(tombstones.values().map(|it| it.1.clone())).collect();
            let (ending, bytes) = match random.bool() {
                true => ("checkpoint.parquet", checkpoint(&state)),
                false => ("checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json", lines(&state)),
            };
            folder.put_bytes(&log_path(versions.len() as u64, ending), bytes, time);
            checkpoints.push(versions.len() as u64);
        }
        versions.push((time, after));
    }
    if let Some(first_kept) = random.choice(checkpoints).filter(|_| random.u8(..3) == 0) {
        folder = folder.without(|path| path.contains("_delta_log") && path < log_path(first_kept, "").as_str());
    }
    Model { folder, versions, retention: days * DAY }
}

#[test]
fn nothing_shown_as_safe_is_needed_by_a_version_that_is_promised_to_survive() {
    let (mut safe, mut risky, mut broken) = (0, 0, 0);
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let Model { mut folder, versions, retention } = history(random);
        let whole = folder.clone();
        match random.u8(..4) {
            0 => folder.files.iter_mut().for_each(|file| file.2 = Some(NOW)),
            1 => folder = folder.without(|path| !path.contains("_delta_log")),
            _ => {}
        }
        let table = folder.open();
        for _ in 0..8 {
            let hours = random.bool().then(|| [0, 5, 48, 168, 400, 900][random.usize(..6)]);
            let (mode, release) = (
                [VacuumMode::Full, VacuumMode::Lite][random.usize(..2)],
                [DeltaRelease::UpTo40, DeltaRelease::From41][random.usize(..2)],
            );
            let (now, clock) = (NOW + random.i64(0..5 * DAY), ["files", "log"][random.usize(..2)]);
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
                let (needs, case) = (needs(state), format!("seed {seed}, version {version}, {arguments}"));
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
    }
    assert!(safe > 1000 && risky > 100 && broken > 1000, "the histories are too tame: {safe}, {risky}, {broken}");
}
