//! What people really drop: a download, a part of one, or the log alone.

use skipmap::maintenance::{Clock, HOUR, Risk, VacuumOptions, VersionStatus};
use skipmap::model::{Cause, Certainty, FileTotals};

use super::*;

#[test]
fn a_download_is_judged_by_the_log_s_clock_with_the_other_answer_beside_it() {
    let mut folder = Folder::rewritten_twice();
    let vacuum_summary = folder.open().vacuum_summary(VacuumOptions::default());
    assert_eq!((vacuum_summary.clock, vacuum_summary.by_other_clock), (Clock::Files, None));

    folder.put("part-0.parquet", 0).files.iter_mut().for_each(|file| file.2 = Some(NOW - HOUR));
    let timeline = folder.open().timeline(VacuumOptions::default(), None, [0; 4]);
    let vacuum_summary = timeline.vacuum_summary.as_ref().unwrap();
    assert_eq!(
        (vacuum_summary.clock, vacuum_summary.by_other_clock, vacuum_summary.deleted.bytes.certainty),
        (Clock::Log, Some(FileTotals::default()), Certainty::Exact)
    );
    assert_eq!((timeline.entries[0][0].risk, timeline.entries[1][0].path.as_str()), (Some(Risk::UnknownAge), "a"));
    assert_eq!(folder.open().deletes(json!({})), "", "a script gets what Spark would do to these very files");
    assert_eq!(folder.open().deletes(json!({"clock": "log"})), "a part-0.parquet:UnknownAge");
}

#[test]
fn the_log_alone_gives_the_tombstones_that_no_earlier_vacuum_took() {
    let mut folder = Folder::rewritten_twice();
    let log_alone = |folder: &Folder| folder.without(|path| !path.contains("_delta_log")).open();
    assert_eq!(log_alone(&folder).deletes(json!({})), "a");
    assert_eq!(
        log_alone(&folder).vacuum_summary(VacuumOptions::default()).deleted.bytes.certainty,
        Certainty::Estimate(Cause::LogOnly)
    );

    let start = json!({"operation": "VACUUM START", "operationParameters": {"defaultRetentionMillis": 7 * DAY}});
    for (status, left, first_status) in
        [("FAILED", "a", VersionStatus::Breaks), ("COMPLETED", "", VersionStatus::Broken)]
    {
        let end = json!({"operation": "VACUUM END", "operationParameters": {"status": status}});
        folder.commit_at(days_ago(1), start.clone(), Vec::new()).commit_at(days_ago(1), end, Vec::new());
        assert_eq!(log_alone(&folder).deletes(json!({})), left);
        assert_eq!(log_alone(&folder).vacuum(json!({})).unwrap().versions[1], (1, first_status));
    }
}

#[test]
fn loose_log_files_are_not_taken_for_untracked_ones() {
    let mut folder = Folder::rewritten_twice().without(|path| !path.contains("_delta_log"));
    folder.files.iter_mut().for_each(|file| file.0 = file.0.replace("t/_delta_log/", "logs/"));
    assert_eq!(folder.open().deletes(json!({})), "a");
}

#[test]
fn a_folder_that_lacks_live_files_is_not_trusted() {
    let table = Folder::rewritten_twice().without(|path| ["t/a", "t/c"].contains(&path)).open();
    let vacuum_summary = table.vacuum_summary(VacuumOptions::default());
    assert_eq!(
        (vacuum_summary.live_missing, vacuum_summary.deleted.files),
        (1, Certainty::Estimate(Cause::LogOnly).of(1))
    );
    let as_it_is = table.vacuum(json!({})).unwrap();
    assert_eq!((as_it_is.delete.len(), as_it_is.oldest_readable_version), (0, None));
}

#[test]
fn a_live_file_is_protected_under_any_spelling() {
    let spellings = [
        ("_day=a%2520b/part-0.parquet", "_day=a%20b/part-0.parquet"),
        ("_day=a%20c/part-1.parquet", "_day=a%20c/part-1.parquet"),
        ("_day=S%C3%A3o/part-2.parquet", "_day=Sa\u{303}o/part-2.parquet"),
        ("abfss://x@y.net/t/_day=1/part-3.parquet", "_day=1/part-3.parquet"),
        ("s3://lake/t/_day=Sa\u{303}o/part-4.parquet", "_day=São/part-4.parquet"),
    ];
    let mut folder = Folder::new();
    // Once removed under its relative path, and live again under its absolute one.
    folder.write(60, "WRITE", &[], &["_day=1/part-3.parquet"]).write(55, "DELETE", &["_day=1/part-3.parquet"], &[]);
    for (logged, on_disk) in spellings {
        folder.put(on_disk, 50).commit(50, "WRITE", vec![add(logged)]);
    }
    folder.put("_day=1/part-5.parquet", 50);
    assert_eq!(folder.open().deletes(json!({})), "_day=1/part-5.parquet");
    assert_eq!(folder.open().vacuum(json!({})).unwrap().oldest_readable_version, Some(0));
}
