//! The Spark view: against a recording of the real engine, and where it departs from the best case.

use std::collections::BTreeSet;
use std::path::Path;

use arrow::array::Float64Array;
use serde_json::{Value as Json, json};
use skipmap::platform::{Pushdown, PushdownLimit};
use skipmap::protocol::{Focus, Report, ScanAnswer, TableRequest};
use skipmap::pruning::{PruneReason, Stage};
use skipmap::samples::Sample;
use skipmap::skipping::{Level, ScanStatus};
use skipmap::sql::is_statement;

use crate::support::files::{array, files, groups_of, parquet};
use crate::support::log::{add, bounds, commits, create, field};
use crate::support::{Bench, disk, spark_query};

fn without_ids(line: &Json) -> String {
    let mut pieces = line.as_str().unwrap().split('#');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |line, piece| {
        line + piece.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches('L')
    })
}

fn paths_read(answer: ScanAnswer) -> BTreeSet<String> {
    answer.read.unwrap().into_iter().map(|file| file.path).collect()
}

/// `./dev conformance skipping --record` renews the recording.
#[test]
fn reads_what_real_spark_read() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/native/recorded/skipping");
    let cases = std::fs::read_to_string(folder.join("cases.jsonl")).unwrap();
    let cases: Vec<Json> = cases.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(cases.len() >= 200);
    // A recording in which little is skipped would agree with an engine that skips nothing.
    let skips = Vec::from_iter(cases.iter().filter_map(|case| case["skips"].as_bool()));
    assert!(skips.len() >= 150 && 3 * skips.iter().filter(|skips| **skips).count() >= 2 * skips.len());
    assert!(BTreeSet::from_iter(cases.iter().map(|case| case["zone"].as_str())).len() >= 4);
    for of_table in cases.chunk_by(|a, b| a["table"] == b["table"]) {
        let bench = Bench::choosing(disk::read(&folder), of_table[0]["table"].as_str().unwrap());
        for case in of_table {
            let text = case["where"].as_str().unwrap();
            let scan = |text: &Json, engine, depth| {
                bench.scan(json!({"where": text, "timezone": case["zone"], "engine": engine, "depth": depth})).unwrap()
            };
            let opened = |text: &Json| Json::from_iter(paths_read(scan(text, "spark", "files")));
            assert_eq!(opened(&case["where"]), case["files"], "{text}");
            case["plans"]
                .as_object()
                .unwrap()
                .values()
                .for_each(|plan| assert_eq!(opened(plan), case["files"], "{plan}"));
            if !is_statement(text) {
                let best = paths_read(scan(&case["where"], "best", "full"));
                assert!(case["matches"].as_object().unwrap().keys().all(|path| best.contains(path)), "{text}");
                let answer = scan(&case["where"], "spark", "full");
                let Pushdown { partition_filters, pushed_filters, data_filters } = answer.pushdown.unwrap();
                let printed = |filters: Vec<String>| format!("[{}]", filters.join(", "));
                assert_eq!(printed(partition_filters), without_ids(&case["partition_filters"]), "{text}");
                assert_eq!(printed(pushed_filters), without_ids(&case["pushed_filters"]), "{text}");
                if let Some(line) = case.get("data_filters") {
                    assert_eq!(printed(data_filters), without_ids(line), "{text}");
                }
                assert_eq!(answer.totals.rows.read, case["rows"].as_u64(), "{text}");
            }
        }
    }
}

#[test]
fn a_pushed_filter_can_skip_nothing() {
    let report = |sample| Bench::sample(sample).skipping(spark_query("estado = 'RS'"), Level::Files);
    let (wall, staircase) = (report(Sample::AsArrived), report(Sample::SortedByState));
    assert_eq!(wall.spark.pushdown.pushed_filters, ["IsNotNull(estado)", "EqualTo(estado,RS)"]);
    assert!(matches!(&wall.spark.filters[..], [only] if only.is_idle));
    assert_eq!(wall.spark.bytes_without_pushdown, Some(wall.totals.bytes.read));
    let by_log = staircase.spark.filters[0].stages[0];
    assert_eq!((by_log.stage, by_log.skips), (Stage::FileStatistics, 24 - staircase.totals.files_opened.value));
}

#[test]
fn one_end_of_a_range_is_not_called_idle_while_the_other_skips() {
    let query = spark_query("estado >= 'AC' AND estado < 'BA' AND valor >= 0");
    let report = Bench::sample(Sample::SortedByState).skipping(query, Level::Files);
    assert_eq!(Vec::from_iter(report.spark.filters.iter().map(|filter| filter.is_idle)), [false, false, true]);
}

#[test]
fn a_dictionary_with_negative_zero_makes_sparks_answer_an_upper_bound() {
    let is_exact = |zero: f64| {
        let values = array(arrow::array::Float64Array::from(vec![-1.0, zero, 1.0]));
        let bench = Bench::open(vec![("f.parquet".into(), parquet(vec![("x", values)], groups_of(9)))]);
        let rows = bench.skipping(spark_query("x = 0"), Level::File(0)).totals.rows_read.unwrap();
        assert_eq!(rows.value, 3);
        rows.is_exact()
    };
    assert_eq!([0.0, -0.0].map(is_exact), [true, false]);
}

#[test]
fn the_gap_to_the_best_case_has_a_cause() {
    let bench = Bench::sample(Sample::SortedByState);
    let cases = [
        ("estado IN ('AC', 'TO')", PushdownLimit::InAsRange),
        ("substring(estado, 1, 1) = 'R'", PushdownLimit::Function),
        ("estado = 'AC' OR left(estado, 1) = 'T'", PushdownLimit::Or),
    ];
    for (predicate, limit) in cases {
        let report = bench.skipping(spark_query(predicate), Level::Files);
        assert!(report.totals.files_opened.value == 24 && report.other_engine.files_opened.value < 6, "{predicate}");
        assert_eq!(report.spark.filters[0].stages[0].limit, Some(limit));
    }
}

#[test]
fn a_skip_that_could_lose_a_nan_is_not_called_skipped() {
    let log =
        commits(&[[create(&[field("x", "double")], &[]), vec![add("a", json!({}), bounds("x", 1.0, 2.0))]].concat()]);
    let bench = Bench::open(log);
    let status = |predicate| bench.skipping(spark_query(predicate), Level::Files).scene.rows[0].1;
    assert_eq!(
        [status("x > 5"), status("x < 0"), status("x > 1")],
        [ScanStatus::Unproven, ScanStatus::Skipped, ScanStatus::Read]
    );
    assert_eq!(bench.spark("x > 5").unproven.unwrap()[0].path, "a");
    let Ok(Report::Reason(reason)) =
        bench.ask(TableRequest::Explain { query: spark_query("x > 5"), focus: Focus::default(), container: 0 })
    else {
        panic!()
    };
    assert_eq!(reason.doubts[0].prune_reason, PruneReason::MayHideNan);
}

#[test]
fn verifying_shows_the_rows_that_spark_loses() {
    let column = array(Float64Array::from(vec![1.0, f64::NAN, 2.0]));
    let bench = Bench::open(files([("f.parquet", parquet(vec![("x", column)], groups_of(10)))]));
    let missed = |engine| {
        bench.scan(json!({"where": "x > 5", "engine": engine, "verify": true})).unwrap().verified.unwrap().missed
    };
    assert_eq!([missed("best"), missed("spark")], [0, 1]);
}

#[test]
fn a_long_chain_of_conditions_is_optimized() {
    let chain = (1..=5_000).map(|id| format!("pedido_id = {id}")).collect::<Vec<_>>().join(" OR ");
    assert_eq!(Bench::sample(Sample::AsArrived).spark(&chain).totals.files.read, 2);
}
