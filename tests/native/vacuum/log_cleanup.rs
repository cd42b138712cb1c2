//! The versions that the log's own cleanup takes, though VACUUM leaves their files.

use skipmap::maintenance::{Caution, LogCleanup, VacuumOptions, VersionStatus};
use skipmap::platform::Platform;

use super::*;
use crate::support::log::checkpoint;

/// Versions up to 12 are 50 days old, and later ones a day. Version 10 has a checkpoint.
fn appended_through(latest: u64, cleans_up: bool) -> Opened {
    let mut folder = Folder::with(|_, metadata| {
        metadata["configuration"]["delta.enableExpiredLogCleanup"] = cleans_up.to_string().into()
    });
    for version in 1..=latest {
        folder.write(if version <= 12 { 50 } else { 1 }, "WRITE", &[], &[&version.to_string()]);
    }
    let mut state = create(&[field("n", "long")], &[]);
    state[1]["metaData"]["configuration"]["delta.enableExpiredLogCleanup"] = cleans_up.to_string().into();
    state.extend((1..=10).map(|version| add(&version.to_string())));
    folder.put_bytes(&log_path(10, "checkpoint.parquet"), checkpoint(&state), days_ago(50)).open()
}

fn on(platform: Platform) -> VacuumOptions {
    VacuumOptions { platform: Some(platform), ..VacuumOptions::default() }
}

#[test]
fn a_vacuum_whose_own_commits_reach_a_checkpoint_loses_the_expired_versions() {
    let vacuum_summary = appended_through(18, true).vacuum_summary(on(Platform::Delta40));
    assert_eq!(vacuum_summary.log_cleanup, Some(LogCleanup { first: 0, last: 9, checkpoint: 20, by_this_run: true }));
    assert_eq!((vacuum_summary.deleted.files, vacuum_summary.lost.unwrap().count), (0.into(), 10.into()));
}

#[test]
fn delta_3_2_cleans_up_past_the_last_checkpoint() {
    let cleanup = appended_through(18, true).vacuum_summary(on(Platform::Delta32)).log_cleanup.unwrap();
    assert_eq!((cleanup.first, cleanup.last), (0, 18));
}

#[test]
fn a_later_checkpoint_leaves_them_readable_for_now() {
    let timeline = appended_through(14, true).timeline(on(Platform::Delta40), None, [0; 4]);
    assert_eq!(
        [9, 10].map(|version| timeline.bars[version].status),
        [VersionStatus::LogExpired, VersionStatus::Readable]
    );
    assert_eq!(timeline.vacuum_summary.as_ref().unwrap().lost, None);
}

#[test]
fn a_table_can_turn_the_cleanup_off() {
    assert_eq!(appended_through(18, false).vacuum_summary(VacuumOptions::default()).log_cleanup, None);
}

#[test]
fn the_cleanup_is_not_blamed_for_versions_that_lose_their_files_anyway() {
    let mut folder = Folder::new();
    folder.write(90, "WRITE", &[], &["0"]);
    for file in 0..17 {
        folder.write(50, "UPDATE", &[&file.to_string()], &[&(file + 1).to_string()]);
    }
    let state = [create(&[field("n", "long")], &[]), vec![add("9")]].concat();
    let vacuum_summary = folder
        .put_bytes(&log_path(10, "checkpoint.parquet"), checkpoint(&state), days_ago(50))
        .open()
        .vacuum_summary(on(Platform::Delta40));
    assert_eq!(
        vacuum_summary.cautions,
        [Caution::LogCleanup(LogCleanup { first: 0, last: 0, checkpoint: 20, by_this_run: true })]
    );
}
