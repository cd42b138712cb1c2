//! The commits, the bars, and the version that is still needed.

use skipmap::maintenance::{DeadReason, VacuumOptions, VersionStatus};
use skipmap::model::FileTotals;
use skipmap::protocol::PAGE_LENGTH;
use skipmap::samples::Sample;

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
    let timeline = folder.open().timeline(VacuumOptions::default(), None, [0; 4]);
    assert_eq!(
        timeline.rows.iter().map(|row| (row.version, row.end)).collect::<Vec<_>>()[..3],
        [(5, None), (4, Some(6)), (3, None)]
    );
    let keys: Vec<&str> = timeline.rows[1].details.iter().map(|(key, _)| key.as_str()).collect();
    assert_eq!(keys, ["defaultRetentionMillis", "numFilesToDelete", "status"]);
    assert_eq!([timeline.rows[2].added, timeline.rows[2].removed], [FileTotals { files: 1, bytes: 100 }; 2]);
    let bytes: Vec<_> = timeline.bars.iter().map(|bar| (bar.live_bytes, bar.dead_bytes.value)).collect();
    assert_eq!(bytes, [(0, 0), (100, 0), (100, 100), (100, 200), (100, 200), (200, 200), (200, 100)]);
    assert_eq!(timeline.bars[1].status, VersionStatus::Broken);
    assert_eq!(timeline.vacuum_summary.as_ref().unwrap().next_due, Some(days_ago(3) + 7 * DAY));
}

#[test]
fn commits_before_the_first_checkpoint_are_history_without_a_version() {
    let mut folder = Folder::rewritten_twice();
    let state = [create(&[field("n", "long")], &[]), vec![add("c")]].concat();
    folder.put_bytes(&log_path(3, "checkpoint.parquet"), checkpoint(&state), NOW).put("part-0.parquet", 50);
    let timeline = folder
        .without(|path| [0, 1].iter().any(|version| path == log_path(*version, "json")))
        .open()
        .timeline(VacuumOptions::default(), None, [0; 4]);
    let bars: Vec<_> = timeline.bars.iter().map(|bar| (bar.first, bar.last, bar.status)).collect();
    assert_eq!(bars, [(0, 1, VersionStatus::LogGone), (2, 2, VersionStatus::LogGone), (3, 3, VersionStatus::Readable)]);
    let reasons: Vec<_> = timeline.entries[1].iter().map(|entry| (entry.reason, entry.version)).collect();
    assert_eq!(reasons, [(DeadReason::Removed, Some(2)), (DeadReason::Removed, Some(3)), (DeadReason::NotInLog, None)]);
}

#[test]
fn a_long_history_comes_in_buckets_and_pages() {
    let mut folder = Folder::new();
    folder.write(90, "WRITE", &[], &["0"]);
    for file in 0..400 {
        folder.write(80, "UPDATE", &[&file.to_string()], &[&(file + 1).to_string()]);
    }
    let timeline = folder.open().timeline(VacuumOptions::default(), None, [0, 340, 0, PAGE_LENGTH]);
    assert_eq!((timeline.bars.len(), timeline.bars[100].last, timeline.row_count), (101, 401, 402));
    assert_eq!(
        (timeline.rows.len(), timeline.rows[0].version, timeline.entries[1].len()),
        (PAGE_LENGTH, 351, PAGE_LENGTH)
    );
}

#[test]
fn the_sample_shows_every_reason_and_fate() {
    let files =
        Sample::Maintained.files_at(NOW).unwrap().into_iter().map(|(path, bytes)| (path, bytes, None)).collect();
    let timeline = Folder { files, versions: 0 }.open().timeline(VacuumOptions::default(), None, [0; 4]);
    for reason in [DeadReason::Removed, DeadReason::DeletionVector, DeadReason::ChangeData, DeadReason::NeverCommitted]
    {
        assert!(timeline.entries.iter().flatten().any(|entry| entry.reason == reason), "{reason:?}");
    }
    for status in [VersionStatus::Readable, VersionStatus::Broken, VersionStatus::Breaks] {
        assert!(timeline.bars.iter().any(|bar| bar.status == status), "{status:?}");
    }
    assert!(timeline.entries.iter().all(|group| !group.is_empty()));
}

#[test]
fn a_commit_that_only_writes_a_deletion_vector_adds_and_removes_no_file() {
    let mut folder = Folder::new();
    folder.write(50, "WRITE", &[], &["a", "b"]).put(&vector_file(1), 40);
    folder.commit(40, "DELETE", vec![remove("a"), remove("b"), with_vector(add("a"), 1)]);
    let row = &folder.open().timeline(VacuumOptions::default(), None, [0; 4]).rows[0];
    assert_eq!((row.added, row.removed, row.updated), (FileTotals::default(), FileTotals { files: 1, bytes: 100 }, 1));
}

#[test]
fn a_page_past_the_end_of_a_list_shows_its_last() {
    let timeline = Folder::rewritten_twice().open().timeline(VacuumOptions::default(), None, [5 * PAGE_LENGTH; 4]);
    assert_eq!((timeline.starts, timeline.entries[1].len(), timeline.rows.len()), ([0; 4], 1, 4));
}
