//! The Delta protocol, one feature at a time.

use std::collections::HashMap;

use arrow::array::{Int64Array, RecordBatch};
use arrow::datatypes::{DataType, Field, Schema};
use serde_json::{Value as Json, json};
use skipmap::model::{Error, FileError, LogError, Notice, limits};
use skipmap::protocol::{OpenRequest, ReadOfTotal};
use skipmap::samples::Sample;
use skipmap::sql::Caveat;

use crate::support::Bench;
use crate::support::files::{Files, array, groups_of, numbers, write};
use crate::support::log::*;

/// A table of one column, `c`, and one file, `f`, with these bounds.
fn one_file(column: Json, low: Json, high: Json) -> Bench {
    Bench::open(commits(&[create(&[column], &[]), vec![add("f", json!({}), bounds("c", low, high))]]))
}

fn with_metadata(mut field: Json, metadata: Json) -> Json {
    field["metadata"] = metadata;
    field
}

fn three_commits() -> Files {
    let append = |number: i64| vec![add(&format!("f{number}"), json!({}), bounds("n", number * 10, number * 10 + 9))];
    commits(&[create(&[field("n", "long")], &[]), append(1), append(2)])
}

#[test]
fn logged_bounds_are_widened_just_enough() {
    let long = "m".repeat(32);
    let was_float =
        with_metadata(field("c", "double"), json!({"delta.typeChanges": [{"fromType": "float", "toType": "double"}]}));
    let cases = [
        (
            field("c", "timestamp"),
            json!("2024-03-01T10:00:00.123Z"),
            "c = '2024-03-01 10:00:00.123999'".into(),
            "c >= '2024-03-01 10:00:00.124'",
        ),
        (
            field("c", "timestamp"),
            json!("1890-01-01T00:00:00.000+00:53"),
            "c = '1889-12-31 23:06:32'".into(),
            "c < '1889-12-31 23:06:00'",
        ),
        (
            field("c", "timestamp_ntz"),
            json!("2024-03-01 10:00:00.123"),
            "c > '2024-03-01 10:00:00.1235'".into(),
            "c > '2024-03-01 10:00:01'",
        ),
        (field("c", "string"), json!(long), format!("c = '{long}😀'"), "c >= 'n'"),
        (
            field("c", "decimal(20,0)"),
            json!(1.2345678901234567e19),
            "c = 12345678901234567890".into(),
            "c > 12345678901235000000",
        ),
        (field("c", "decimal(25,0)"), json!(i64::MAX), "c = 99999999999999999999".into(), "c IS NULL"),
        (field("c", "long"), json!(9007199254740993_i64), "c = 9007199254740993".into(), "c = 9007199254740992"),
        (field("c", "double"), json!(2.0), "c > 50".into(), "c = 50"),
        (was_float, json!(0.1), "c = CAST(0.1F AS DOUBLE)".into(), "c = 0.2"),
    ];
    for (column, bound, may_match, cannot_match) in cases {
        let bench = one_file(column, bound.clone(), bound);
        assert_eq!(bench.files_read(&may_match), "f", "{may_match}");
        assert_eq!(bench.files_read(cannot_match), "", "{cannot_match}");
    }
}

#[test]
fn collated_padded_and_variant_columns_use_null_counts_only() {
    let collated = with_metadata(field("c", "string"), json!({"__COLLATIONS": {"c": "ICU.UNICODE_CI"}}));
    let padded = with_metadata(field("c", "string"), json!({"__CHAR_VARCHAR_TYPE_STRING": "char(4)"}));
    for column in [collated, padded, field("c", "variant")] {
        let bench = one_file(column, json!("b"), json!("b"));
        assert_eq!([bench.files_read("c = 'B'"), bench.files_read("c IS NULL")], ["f", ""]);
    }
}

#[test]
fn a_renamed_column_never_takes_anothers_statistics() {
    let mapped =
        |name, physical| with_metadata(field(name, "long"), json!({"delta.columnMapping.physicalName": physical}));
    let mut actions = create(&[mapped("old", "n"), mapped("n", "col-2")], &[]);
    actions[1]["metaData"]["configuration"] = json!({"delta.columnMapping.mode": "name"});
    actions.push(
        json!({"domainMetadata": {"domain": "delta.clustering", "configuration": r#"{"clusteringColumns":[["n"]]}"#}}),
    );
    let mut files = commits(&[actions, vec![add("f", json!({}), bounds("n", 0, 9))]]);
    let log_alone = Bench::open(files.clone());
    assert_eq!([log_alone.files_read("old = 50"), log_alone.files_read("n = 50")], ["", "f"]);
    assert_eq!(log_alone.summary.clustering_columns, ["old"]);
    files.push(("t/f".into(), numbers(0..10)));
    let whole = Bench::open(files);
    assert_eq!([whole.files_read("old = 5"), whole.files_read("n = 5"), whole.files_read("n IS NULL")], ["f", "", "f"]);
}

#[test]
fn partition_values_are_typed_and_read_in_the_querys_zone() {
    let file = |path, at: &str, n: Json| add(path, json!({"at": at, "n": n}), json!({"numRecords": 1}));
    let adds = vec![
        file("a", "2026-01-01 00:30:00", json!("9")),
        file("b", "2026-01-01T00:30:00Z", json!("10")),
        file("c", "", json!("junk")),
    ];
    let bench = Bench::open(commits(&[create(&[field("at", "timestamp"), field("n", "integer")], &["at", "n"]), adds]));
    assert_eq!(
        [bench.files_read("n > 9"), bench.files_read("at IS NULL"), bench.files_read("n % 2 = 1 AND hour(at) = 0")],
        ["b c", "c", "a"]
    );
    let in_sao_paulo = bench.scan(json!({"where": "year(at) = 2025", "timezone": "America/Sao_Paulo"})).unwrap();
    assert_eq!(in_sao_paulo.read.unwrap()[0].path, "b");
    assert_eq!(in_sao_paulo.totals.files.read, 1);
}

#[test]
fn a_generated_partition_answers_for_its_base_in_any_writers_zone() {
    let generated = with_metadata(field("d", "date"), json!({"delta.generationExpression": "CAST(ts AS DATE)"}));
    let adds = ["07", "08", "09", "10", "11"]
        .map(|day| add(day, json!({"d": format!("2024-01-{day}")}), json!({"numRecords": 1})));
    let bench = Bench::open(commits(&[create(&[field("ts", "timestamp"), generated], &["d"]), adds.into()]));
    assert_eq!(bench.files_read("ts = '2024-01-09 13:30:00'"), "08 09 10");
    assert_eq!(bench.files_read("ts < '2024-01-07 12:00:00' OR ts > '2024-01-11 20:00:00'"), "07 08 11");
    assert_eq!(bench.files_read("ts <> '2024-01-09 13:30:00'"), "07 08 09 10 11");
}

#[test]
fn a_generated_prefix_answers_for_like() {
    let generated = with_metadata(field("p", "string"), json!({"delta.generationExpression": "SUBSTRING(name, 1, 1)"}));
    let adds = ["a", "п", "я"].map(|first| add(first, json!({"p": first}), json!({"numRecords": 1})));
    let bench = Bench::open(commits(&[create(&[field("name", "string"), generated], &["p"]), adds.into()]));
    assert_eq!([bench.files_read("name LIKE 'п%'"), bench.files_read("name > 'при'")], ["п", "п я"]);
}

#[test]
fn columns_mapped_by_id_are_found_beside_one_that_has_none() {
    let mapped = with_metadata(
        field("c", "long"),
        json!({"delta.columnMapping.physicalName": "col-1", "delta.columnMapping.id": 7}),
    );
    let mut actions = create(&[mapped], &[]);
    actions[1]["metaData"]["configuration"] = json!({"delta.columnMapping.mode": "id"});
    let column = |name| Field::new(name, DataType::Int64, true);
    let fields = vec![
        column("_change_type"),
        column("other name").with_metadata(HashMap::from([("PARQUET:field_id".into(), "7".into())])),
    ];
    let batch =
        RecordBatch::try_new(Schema::new(fields).into(), [0, 5].map(|n| array(Int64Array::from(vec![n]))).into())
            .unwrap();
    let mut files = commits(&[actions, vec![add("f", json!({}), json!({}))]]);
    files.push(("t/f".into(), write(&batch, groups_of(1))));
    let bench = Bench::open(files);
    assert_eq!([bench.files_read("c = 5"), bench.files_read("c = 0")], ["f", ""]);
}

#[test]
fn a_stored_deletion_vector_hides_its_rows() {
    let bitmap = deletion_bitmap(&[3, 14]);
    let stored =
        [&[1][..], &(bitmap.len() as u32).to_be_bytes(), &bitmap, &crc32fast::hash(&bitmap).to_be_bytes()].concat();
    let mut action = add("f", json!({}), json!({"numRecords": 20}));
    let encoded = format!("ab{}", z85::encode([0x11; 16]));
    action["add"]["deletionVector"] = json!({"storageType": "u", "pathOrInlineDv": encoded, "offset": 1, "sizeInBytes": bitmap.len(), "cardinality": 2});
    let mut files = commits(&[create(&[field("n", "long")], &[]), vec![action]]);
    files.push(("t/f".into(), numbers(0..20)));
    let verify = |files: &Files| Bench::open(files.clone()).scan(json!({"where": "n >= 10", "verify": true}));
    assert!(matches!(verify(&files), Err(Error::File { error: FileError::Absent, .. })));
    files.push(("t/ab/deletion_vector_11111111-1111-1111-1111-111111111111.bin".into(), stored.into()));
    let answer = verify(&files).unwrap();
    assert_eq!(
        (answer.verified.unwrap().matching, answer.totals.rows, answer.totals.rows_at_most),
        (9, ReadOfTotal { total: Some(18), read: Some(10) }, true)
    );
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let refusal = |action: Json| Bench::try_open(commits(&[create(&[field("n", "long")], &[]), vec![action]])).err();
    let unknown = json!({"protocol": {"minReaderVersion": 3, "readerFeatures": ["teleport"]}});
    assert_eq!(refusal(unknown), Some(LogError::ReaderFeature("teleport".into()).into()));
    assert_eq!(refusal(json!({"protocol": {"minReaderVersion": 4}})), Some(LogError::ReaderVersion(4).into()));
    let narrowed =
        with_metadata(field("n", "integer"), json!({"delta.typeChanges": [{"fromType": "long", "toType": "integer"}]}));
    assert!(matches!(refusal(create(&[narrowed], &[]).remove(1)), Some(Error::Log(LogError::TypeChange { .. }))));
    assert_eq!(
        refusal(json!({"add": {"size": 1}})),
        Some(LogError::BadCommit { path: log_path(1, "json"), line: 1 }.into())
    );
}

#[test]
fn a_gap_is_refused_unless_a_compaction_covers_it() {
    let mut files = three_commits();
    let (_, lost) = files.remove(1);
    assert_eq!(Bench::try_open(files.clone()).err(), Some(LogError::Gap { missing: 1, last_whole: 0 }.into()));
    files.push((log_path(1, &format!("{:020}.compacted.json", 2)), [&lost[..], &files[1].1].concat().into()));
    let mut bench = Bench::open(files);
    assert_eq!(bench.files_read("n > 0"), "f1 f2");
    assert_eq!(bench.summary.versions.as_ref().unwrap().available, [(0, 0), (2, 2)]);
    assert_eq!(bench.at(1), Err(LogError::MissingCommit(1).into()));
    assert_eq!(bench.files_read("n > 0"), "f1 f2");
}

#[test]
fn doubts_about_the_log_become_notices() {
    let mut files = three_commits();
    files.push((log_path(1, "checkpoint.parquet"), "PAR1 cut".into()));
    files.push((log_path(2, "crc"), json!({"numFiles": 3, "tableSizeBytes": 200}).to_string().into()));
    files.push(("t/_delta_log/_last_checkpoint".into(), json!({"version": 10}).to_string().into()));
    let bench = Bench::open(files);
    let checksum = Notice::ChecksumDiffers { version: 2, files: 3, bytes: 200 };
    assert_eq!(bench.summary.notices, [Notice::CheckpointUnusable(1), Notice::LogBehindHint(10), checksum]);
    assert_eq!(bench.summary.files, 2);
}

#[test]
fn a_shallow_clone_is_judged_by_its_log() {
    let info = json!({"commitInfo": {"operation": "CLONE", "timestamp": 1, "inCommitTimestamp": 2}});
    let bench = Bench::open(commits(&[
        create(&[field("n", "long")], &[]),
        vec![info, add("s3://source/f", json!({}), bounds("n", 0, 9))],
    ]));
    assert_eq!([bench.files_read("n = 5"), bench.files_read("n = 50")], ["s3://source/f", ""]);
    assert_eq!(bench.summary.notices, [Notice::FilesElsewhere(1)]);
    assert_eq!(bench.summary.versions.as_ref().unwrap().commit.time, Some(2));
}

#[test]
fn a_log_opens_however_it_was_brought() {
    let resaved = |bytes: &[u8]| format!("\u{FEFF}{}", String::from_utf8_lossy(bytes).replace('\n', "\r\n\r\n")).into();
    for folder in ["_delta_log/", "copy of log/", "", "downloads/t/_delta_log/"] {
        let files =
            three_commits().into_iter().map(|(path, bytes)| (path.replace("t/_delta_log/", folder), resaved(&bytes)));
        assert_eq!(Bench::open(files.collect()).files_read("n = 25"), "f2", "{folder}");
    }
}

#[test]
fn a_change_among_text_types_is_no_change_to_the_files() {
    for (from, to) in [("char(3)", "string"), ("varchar(5)", "varchar(9)"), ("string", "string collate UTF8_BINARY")] {
        let column =
            with_metadata(field("c", "string"), json!({"delta.typeChanges": [{"fromType": from, "toType": to}]}));
        let bench = one_file(column, json!("abc"), json!("abd"));
        assert_eq!([bench.files_read("c = 'abc'"), bench.files_read("c IS NULL")], ["f", ""], "{from} to {to}");
    }
}

#[test]
fn a_deep_struct_opens_up_to_a_limit_that_is_named() {
    let open = |depth: usize| {
        let column =
            (0..depth).fold(field("n", "long"), |inner, _| field("s", json!({"type": "struct", "fields": [inner]})));
        let nested = |leaf: i64| (0..depth).fold(json!({"n": leaf}), |inner, _| json!({"s": inner}));
        let stats = json!({"numRecords": 10, "minValues": nested(1), "maxValues": nested(5), "nullCount": nested(0)});
        Bench::try_open(commits(&[create(&[column], &[]), vec![add("f", json!({}), stats)]]))
    };
    for depth in [43, 60] {
        let (bench, path) = (open(depth).unwrap(), "s.".repeat(depth));
        assert_eq!([3, 6].map(|value| bench.files_read(&format!("{path}n = {value}"))), ["f", ""]);
    }
    assert_eq!(open(2 * limits::SCHEMA_DEPTH).err(), Some(Error::Log(LogError::SchemaTooDeep)));
}

#[test]
fn a_log_with_a_gap_offers_its_last_whole_version() {
    let mut log = three_commits();
    log.push((log_path(4, "json"), lines(&[add("f4", json!({}), bounds("n", 40, 49))])));
    let mut bench = Bench::sample(Sample::OneFile);
    let mut bring = |version| bench.replace(OpenRequest::AddOrOpen { version }, log.clone());
    assert_eq!(bring(None), Err(Error::Log(LogError::Gap { missing: 3, last_whole: 2 })));
    bring(Some(2)).unwrap();
    assert_eq!((bench.summary.files, &bench.summary.notices[..]), (2, &[Notice::LogGap { missing: 3, newest: 4 }][..]));
}

#[test]
fn an_answer_says_which_stages_it_lacked() {
    let ends = |files: Files, predicate: &str| Bench::open(files).spark(predicate).caveats;
    let whole = || [three_commits(), vec![("t/f1".into(), numbers(10..20)), ("t/f2".into(), numbers(20..30))]].concat();
    assert_eq!(ends(three_commits(), "n = 15"), [Caveat::FootersUnread]);
    assert_eq!([ends(three_commits(), "n = 99"), ends(three_commits(), ""), ends(whole(), "n = 15")], [[], [], []]);
}
