//! The versions that the log's own cleanup takes, though VACUUM leaves their files.

use skipmap::protocol::Platform;
use skipmap::protocol::upkeep::{Fate, LogCleanup};

use super::*;
use crate::support::log::checkpoint;
use skipmap::history::Caution;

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

fn on(platform: Platform) -> Options {
    Options { platform: Some(platform), ..Options::default() }
}

#[test]
fn a_vacuum_whose_own_commits_reach_a_checkpoint_loses_the_expired_versions() {
    let outlook = appended_through(18, true).outlook(on(Platform::Delta40));
    assert_eq!(outlook.log_cleanup, Some(LogCleanup { first: 0, last: 9, checkpoint: 20, by_this_run: true }));
    assert_eq!((outlook.deleted.files, outlook.lost.unwrap().count), (0.into(), 10.into()));
}

#[test]
fn delta_3_2_cleans_up_past_the_last_checkpoint() {
    let cleanup = appended_through(18, true).outlook(on(Platform::Delta32)).log_cleanup.unwrap();
    assert_eq!((cleanup.first, cleanup.last), (0, 18));
}

#[test]
fn a_later_checkpoint_leaves_them_readable_for_now() {
    let timeline = appended_through(14, true).timeline(on(Platform::Delta40), None, [0; 4]);
    assert_eq!([9, 10].map(|version| timeline.bars[version].fate), [Fate::LogExpired, Fate::Readable]);
    assert_eq!(timeline.outlook.as_ref().unwrap().lost, None);
}

#[test]
fn a_table_can_turn_the_cleanup_off() {
    assert_eq!(appended_through(18, false).outlook(Options::default()).log_cleanup, None);
}

#[test]
fn the_cleanup_is_not_blamed_for_versions_that_lose_their_files_anyway() {
    let mut folder = Folder::new();
    folder.write(90, "WRITE", &[], &["0"]);
    for file in 0..17 {
        folder.write(50, "UPDATE", &[&file.to_string()], &[&(file + 1).to_string()]);
    }
    let state = [create(&[field("n", "long")], &[]), vec![add("9")]].concat();
    let outlook = folder
        .put_bytes(&log_path(10, "checkpoint.parquet"), checkpoint(&state), days_ago(50))
        .open()
        .outlook(on(Platform::Delta40));
    assert_eq!(
        outlook.cautions,
        [Caution::LogCleanup(LogCleanup { first: 0, last: 0, checkpoint: 20, by_this_run: true })]
    );
}
