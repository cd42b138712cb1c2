//! The commits, the bars, and the version that is still needed.

use skipmap::protocol::Sample;
use skipmap::protocol::upkeep::{Fate, Needed, PAGE_LENGTH, Reason, Release, Tally};

use super::*;
use crate::support::log::checkpoint;

#[test]
fn a_vacuum_s_two_commits_make_one_row_and_free_the_dead_bytes() {
    let mut folder = Folder::rewritten_twice().without(|path| path == "t/a");
    let start = json!({"operation": "VACUUM START", "operationParameters": {"defaultRetentionMillis": 7 * DAY}, "operationMetrics": {"numFilesToDelete": "1"}});
    folder.commit_at(days_ago(2), start, Vec::new()).write(2, "WRITE", &[], &["d"]);
    folder.commit_at(
        days_ago(2),
        json!({"operation": "VACUUM END", "operationParameters": {"status": "COMPLETED"}}),
        Vec::new(),
    );
    let timeline = folder.open().timeline(Options::default(), None, [0; 4]);
    assert_eq!(
        timeline.rows.iter().map(|row| (row.version, row.end)).collect::<Vec<_>>()[..3],
        [(5, None), (4, Some(6)), (3, None)]
    );
    let keys: Vec<&str> = timeline.rows[1].details.iter().map(|(key, _)| key.as_str()).collect();
    assert_eq!(keys, ["defaultRetentionMillis", "numFilesToDelete", "status"]);
    assert_eq!([timeline.rows[2].added, timeline.rows[2].removed], [Tally { files: 1, bytes: 100 }; 2]);
    let bytes: Vec<_> = timeline.bars.iter().map(|bar| (bar.live_bytes, bar.dead_bytes)).collect();
    assert_eq!(bytes, [(0, 0), (100, 0), (100, 100), (100, 200), (100, 200), (200, 200), (200, 100)]);
    assert_eq!(timeline.bars[1].fate, Fate::Broken);
    assert_eq!(timeline.outlook.as_ref().unwrap().next_due, Some(days_ago(3) + 7 * DAY));
}

#[test]
fn commits_before_the_first_checkpoint_are_history_without_a_version() {
    let mut folder = Folder::rewritten_twice();
    let state = [create(&[field("n", "long")], &[]), vec![add("c")]].concat();
    folder.put_bytes(&log_path(3, "checkpoint.parquet"), checkpoint(&state), NOW).put("part-0.parquet", 50);
    let timeline = folder
        .without(|path| [0, 1].iter().any(|version| path == log_path(*version, "json")))
        .open()
        .timeline(Options::default(), None, [0; 4]);
    let bars: Vec<_> = timeline.bars.iter().map(|bar| (bar.first, bar.last, bar.fate)).collect();
    assert_eq!(bars, [(0, 1, Fate::LogGone), (2, 2, Fate::LogGone), (3, 3, Fate::Readable)]);
    let reasons: Vec<_> = timeline.entries[1].iter().map(|entry| (entry.reason, entry.version)).collect();
    assert_eq!(reasons, [(Reason::Removed, Some(2)), (Reason::Removed, Some(3)), (Reason::NotInLog, None)]);
}

#[test]
fn a_long_history_comes_in_buckets_and_pages() {
    let mut folder = Folder::new();
    folder.write(90, "WRITE", &[], &["0"]);
    for file in 0..400 {
        folder.write(80, "UPDATE", &[&file.to_string()], &[&(file + 1).to_string()]);
    }
    let timeline = folder.open().timeline(Options::default(), None, [0, 390, 0, PAGE_LENGTH]);
    assert_eq!((timeline.bars.len(), timeline.bars[100].last, timeline.row_count), (101, 401, 402));
    assert_eq!((timeline.rows.len(), timeline.rows[0].version, timeline.entries[1].len()), (PAGE_LENGTH, 351, 10));
}

#[test]
fn a_needed_version_gives_the_least_retention_that_keeps_it() {
    let needed = |folder: &Folder, version, release, hours: Option<u64>| {
        let options = Options { retain_hours: hours, as_property: true, release: Some(release), ..Options::default() };
        folder.open().timeline(options, Some(version), [0; 4]).outlook.clone().unwrap().needed.unwrap()
    };
    let folder = Folder::rewritten_twice();
    assert_eq!(needed(&folder, 1, Release::UpTo40, None), Needed { version: 1, hours: Some(481), kept: false });
    assert_eq!([480, 481].map(|hours| needed(&folder, 1, Release::UpTo40, Some(hours)).kept), [false, true]);
    // From 4.1, the commit itself must lie within the retention.
    assert_eq!(needed(&folder, 1, Release::From41, Some(481)), Needed { version: 1, hours: Some(961), kept: false });
    assert_eq!(needed(&folder.without(|path| path == "t/a"), 1, Release::UpTo40, None).hours, None);
}

#[test]
fn the_sample_shows_every_reason_and_fate() {
    let files =
        Sample::Maintained.files_at(NOW).unwrap().into_iter().map(|(path, bytes)| (path, bytes, None)).collect();
    let timeline = Folder { files, versions: 0 }.open().timeline(Options::default(), None, [0; 4]);
    for reason in [Reason::Removed, Reason::DeletionVector, Reason::ChangeData, Reason::NeverCommitted] {
        assert!(timeline.entries.iter().flatten().any(|entry| entry.reason == reason), "{reason:?}");
    }
    for fate in [Fate::Readable, Fate::Broken, Fate::Breaks] {
        assert!(timeline.bars.iter().any(|bar| bar.fate == fate), "{fate:?}");
    }
    assert!(timeline.entries.iter().all(|group| !group.is_empty()));
}
