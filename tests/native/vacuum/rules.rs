//! What Spark deletes, what it refuses, and when Skipmap gives no list.

use skipmap::maintenance::{DeadReason, DeltaRelease, Risk, VacuumOptions, VersionStatus};
use skipmap::model::{Cause, Certainty, Error, FileTotals, Notice, VacuumError};
use skipmap::protocol::{CsvTable, OpenRequest, Report, TableRequest};

use super::*;
use crate::support::log::checkpoint;

fn retain(hours: u64, release: &str) -> Json {
    json!({"retain_hours": hours, "delta_release": release, "retention_check": false})
}

fn error(folder: &Folder, arguments: Json) -> VacuumError {
    let Err(Error::Vacuum(error)) = folder.open().vacuum(arguments) else { panic!("no fault") };
    error
}

#[test]
fn the_clock_starts_at_removal_and_on_the_latest_version() {
    let table = Folder::rewritten_twice().open();
    table.ask(OpenRequest::Table { version: Some(1) }).unwrap();
    let answer = table.vacuum(json!({})).unwrap();
    let [entry] = &answer.delete[..] else { panic!() };
    assert_eq!((entry.path.as_str(), entry.reason, entry.risk), ("a", DeadReason::Removed, None));
    assert_eq!((entry.version, entry.operation.as_deref(), entry.time), (Some(2), Some("UPDATE"), Some(days_ago(20))));
    assert_eq!((answer.bytes, answer.oldest_readable_version), (100, Some(2)));
    assert_eq!(
        answer.versions,
        [
            (0, VersionStatus::Blocked),
            (1, VersionStatus::Breaks),
            (2, VersionStatus::Blocked),
            (3, VersionStatus::Readable)
        ]
    );
}

#[test]
fn from_delta_4_1_retain_is_ignored_unless_it_is_zero() {
    let table = Folder::rewritten_twice().open();
    let lists = [(24, "4.0"), (24, "4.1"), (0, "4.1"), (2000, "4.0"), (2000, "4.1")];
    assert_eq!(lists.map(|(hours, release)| table.deletes(retain(hours, release))), ["a b", "a", "a b", "", "a"]);
    for (hours, worse, freed, other) in [(24, DeltaRelease::UpTo40, 2, 1), (2000, DeltaRelease::From41, 1, 0)] {
        let vacuum_summary =
            table.vacuum_summary(VacuumOptions { retain_hours: Some(hours), ..VacuumOptions::default() });
        assert_eq!(
            (vacuum_summary.release, vacuum_summary.deleted.files),
            (worse, Certainty::AtMost(Cause::ReleaseUnknown).of(freed))
        );
        assert_eq!(vacuum_summary.by_other_release, Some(FileTotals { files: other, bytes: other * 100 }.into()));
    }
}

#[test]
fn the_safety_check_goes_by_the_table_s_own_retention() {
    let folder = Folder::with(|_, metadata| {
        metadata["configuration"]["delta.deletedFileRetentionDuration"] = "2 days 1 minute".into()
    });
    assert_eq!(error(&folder, json!({"retain_hours": 48})), VacuumError::RetentionTooShort(49));
    assert_eq!(
        error(&folder, json!({"retain_hours": 0.4, "delta_release": "4.1"})),
        VacuumError::RetentionTooShort(49)
    );
    assert!(folder.open().vacuum(json!({"retain_hours": 48.5})).is_ok());
    assert!(folder.open().vacuum(json!({"retain_hours": 1, "delta_release": "4.1"})).is_ok());
    assert!(matches!(folder.open().vacuum(json!({"retain_hours": -1})), Err(Error::BadArgument(_))));
}

#[test]
fn a_longer_retain_revives_no_tombstone_but_the_property_does() {
    let table = Folder::rewritten_twice().open();
    assert_eq!(table.deletes(retain(720, "4.0")), "a:RetainedVersionNeedsIt");
    let as_property = VacuumOptions { retain_hours: Some(720), as_property: true, ..VacuumOptions::default() };
    assert_eq!(table.vacuum_summary(as_property).deleted.files, 0.into());
}

#[test]
fn a_tombstone_that_the_checkpoint_dropped_protects_nothing() {
    let mut folder = Folder::rewritten_twice();
    let state = [create(&[field("n", "long")], &[]), vec![add("c")]].concat();
    folder.put_bytes(&log_path(3, "checkpoint.parquet"), checkpoint(&state), NOW);
    assert_eq!(folder.open().deletes(json!({})), "a b:RetainedVersionNeedsIt");
}

#[test]
fn untracked_files_go_by_their_age_and_strangers_stand_apart() {
    let mut folder = Folder::new();
    folder.write(30, "WRITE", &[], &["_day=1/a"]);
    let old = [
        "_day=2/part-0.parquet",
        "notes.txt",
        "backup/part-0.parquet",
        "inner/part-0.parquet",
        "_change_data/cdc-0.parquet",
    ];
    let hidden = ["_SUCCESS", "_day=1/.a.crc", "_other=1/a", "x/_tmp/a", "inner/_delta_log/00000000000000000000.json"];
    for path in old.into_iter().chain(hidden) {
        folder.put(path, 40);
    }
    folder.put("part-8.parquet", 10).put("part-9.parquet", 1);
    assert_eq!(
        folder.open().deletes(json!({})),
        "_change_data/cdc-0.parquet _day=2/part-0.parquet backup/part-0.parquet:NotTableData \
         inner/part-0.parquet:OtherTable notes.txt:NotTableData part-8.parquet:NewerThanLog"
    );
    assert_eq!(folder.open().deletes(json!({"mode": "lite"})), "");
}

#[test]
fn a_file_that_a_person_named_is_never_safe_to_delete() {
    let id = "0b8624cd-1699-4f48-863d-e4927e5b1b7c";
    let risk = |name: &str| {
        let mut folder = Folder::new();
        folder.write(30, "WRITE", &[], &["a"]).put(name, 40).open().vacuum(json!({})).unwrap().delete[0].risk
    };
    let by_hand = [
        "part-list.parquet",
        "part-0-final.parquet",
        "deletion_vector_notes.bin",
        "export_ID.parquet",
        "part-0-ID (1).parquet",
    ];
    assert_eq!(by_hand.map(|name| risk(&name.replace("ID", id))), [Some(Risk::NotTableData); 5]);
    let by_writers = [
        "part-00000-ID.c000.snappy.parquet",
        "part-00001-tid-77-ID-4-1-c000.zstd.parquet",
        "0-ID-0.parquet",
        "deletion_vector_ID.bin",
    ];
    assert_eq!(by_writers.map(|name| risk(&name.replace("ID", id))), [None; 4]);
}

#[test]
fn a_short_folder_is_a_random_prefix_only_in_a_table_that_uses_them() {
    let by_spark = "bk/part-00000-0b8624cd-1699-4f48-863d-e4927e5b1b7c.c000.snappy.parquet";
    let deletes = |property: &str, value: &str| {
        let mut folder = Folder::with(|_, metadata| metadata["configuration"][property] = value.into());
        folder
            .write(30, "WRITE", &[], &["_day=1/a"])
            .put("bk/part-00000.parquet", 40)
            .put(by_spark, 40)
            .open()
            .deletes(json!({}))
    };
    let (trusted, doubted) = (format!("{by_spark} "), format!("{by_spark}:NotTableData "));
    let cases = [
        ("delta.appendOnly", "false", &doubted),
        ("delta.randomizeFilePrefixes", "false", &doubted),
        ("delta.randomizeFilePrefixes", "true", &trusted),
    ];
    for (property, value, expected) in cases {
        assert_eq!(deletes(property, value), format!("{expected}bk/part-00000.parquet:NotTableData"));
    }
}

#[test]
fn a_deletion_vector_s_file_stays_while_any_action_protects_it() {
    let mut folder = Folder::new();
    folder
        .write(50, "WRITE", &[], &["a", "b"])
        .put(&vector_file(1), 40)
        .put(&vector_file(2), 30)
        .put(&vector_file(3), 2);
    folder.commit(40, "DELETE", vec![remove("a"), remove("b"), with_vector(add("a"), 1), with_vector(add("b"), 1)]);
    folder.commit(30, "DELETE", vec![with_vector(remove("a"), 1), with_vector(add("a"), 2)]);
    assert_eq!(folder.open().deletes(json!({})), "");
    folder.commit(2, "DELETE", vec![with_vector(remove("b"), 1), with_vector(add("b"), 3)]);
    assert_eq!(folder.open().deletes(json!({})), "");
    let answer = folder.open().vacuum(retain(0, "4.0")).unwrap();
    assert_eq!(
        answer.delete.iter().map(|it| (it.path.clone(), it.reason)).collect::<Vec<_>>(),
        [(vector_file(1), DeadReason::DeletionVector)]
    );
    // Version 1 has no vector, so the loss is not one stretch from the start.
    assert_eq!(
        answer.versions.iter().map(|it| it.1 == VersionStatus::Breaks).collect::<Vec<_>>(),
        [false, false, true, true, false]
    );
}

#[test]
fn a_vector_at_an_absolute_path_is_deleted_though_it_is_live() {
    let (mut folder, mut action) = (Folder::new(), with_vector(add("a"), 1));
    action["add"]["deletionVector"]["storageType"] = "p".into();
    action["add"]["deletionVector"]["pathOrInlineDv"] = "s3://lake/t/dv.bin".into();
    folder.put("a", 50).put("dv.bin", 50).commit(50, "WRITE", vec![action]);
    assert_eq!(folder.open().deletes(json!({})), "dv.bin:LatestNeedsIt");
    assert_eq!(folder.open().vacuum(json!({})).unwrap().oldest_readable_version, None);
}

#[test]
fn lite_starts_after_its_marker_and_needs_the_commits() {
    let mut folder = Folder::rewritten_twice();
    let lite = json!({"mode": "lite", "retain_hours": 0, "retention_check": false});
    assert_eq!(folder.open().deletes(lite.clone()), "a b");
    let state = [create(&[field("n", "long")], &[]), vec![add("b")]].concat();
    folder.put_bytes(&log_path(2, "checkpoint.parquet"), checkpoint(&state), NOW);
    let mut trimmed = folder.without(|path| *path < *log_path(2, "") && path.contains("_delta_log"));
    assert_eq!(error(&trimmed, lite.clone()), VacuumError::LiteLacksCommits);
    trimmed.put_bytes(
        "t/_delta_log/_last_vacuum_info",
        r#"{"latestCommitVersionOutsideOfRetentionWindow":2}"#.into(),
        NOW,
    );
    assert_eq!(trimmed.open().deletes(lite), "b");
}

#[test]
fn there_is_no_list_when_the_latest_version_is_in_doubt() {
    let with_file = |path: &str, text: &'static str| {
        let mut folder = Folder::rewritten_twice();
        folder.put_bytes(path, text.into(), NOW);
        assert_eq!(
            folder.open().timeline(VacuumOptions::default(), None, [0; 4]).rows.len(),
            4,
            "the history still shows"
        );
        error(&folder, json!({}))
    };
    assert_eq!(
        with_file("t/_delta_log/_last_checkpoint", r#"{"version":9}"#),
        VacuumError::InDoubt(Notice::LogBehindHint(9))
    );
    assert_eq!(with_file(&log_path(3, "json"), ""), VacuumError::InDoubt(Notice::EmptyCommit(3)));
    assert_eq!(with_file(&log_path(4, "crc"), "{}"), VacuumError::LogDisagrees(4));
    assert_eq!(
        with_file(&log_path(2, "checkpoint.parquet"), "PAR1"),
        VacuumError::InDoubt(Notice::CheckpointUnusable(2))
    );
    let checksum = with_file(&log_path(3, "crc"), r#"{"numFiles":2,"tableSizeBytes":200}"#);
    assert!(matches!(checksum, VacuumError::InDoubt(Notice::ChecksumDiffers { .. })));

    let with_feature =
        |name: &str| error(&Folder::with(|protocol, _| protocol["writerFeatures"] = json!([name])), json!({}));
    assert_eq!(with_feature("ownsFiles"), VacuumError::UnknownFeature("ownsFiles".into()));
    assert_eq!(with_feature("coordinatedCommits-preview"), VacuumError::InDoubt(Notice::CatalogManaged(0)));
    let monthly =
        Folder::with(|_, metadata| metadata["configuration"]["delta.deletedFileRetentionDuration"] = "1 month".into());
    assert_eq!(error(&monthly, json!({})), VacuumError::BadRetention("1 month".into()));
    let mut action = with_vector(add("a"), 1);
    action["add"]["deletionVector"]["storageType"] = "x".into();
    assert_eq!(
        error(Folder::new().commit(1, "WRITE", vec![action]), json!({})),
        VacuumError::UnknownFeature("storageType = x".into())
    );
}

#[test]
fn the_csv_keeps_names_as_text() {
    let mut folder = Folder::rewritten_twice();
    folder.put("=cmd(\"a\",1)", 50);
    let Ok(Report::File(csv)) = folder.open().ask(TableRequest::Csv(CsvTable::DeadFiles(VacuumOptions::default())))
    else {
        panic!()
    };
    let lines = [
        r#"delete_at_risk,"'=cmd(""a"",1)",100,never_committed,not_table_data,,,,"#,
        "delete,a,100,removed,,2,UPDATE,2026-12-05 01:00:00,",
        "keep,b,100,removed,,3,DELETE,2026-12-22 01:00:00,2026-12-29 01:00:00",
    ];
    assert_eq!(str::from_utf8(&csv).unwrap().lines().skip(1).collect::<Vec<_>>(), lines);
}
