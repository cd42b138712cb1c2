//! Layouts simulated on rows, and on a log alone.

mod advice;
mod estimates;

use std::rc::Rc;

use arrow::array::{Int64Array, StringArray, TimestampMicrosecondArray};
use serde_json::json;
use skipmap::layout::{Appends, Basis, LayoutOutcome, LayoutWarning, QueryReads, WeightedQuery};
use skipmap::model::{Error, ParseErrorKind, Type};
use skipmap::protocol::{LayoutChoices, LayoutQuestion, Layouts, Report, Selection, TableRequest};

use crate::support::Bench;
use crate::support::files::*;
use crate::support::log::*;

/// 1,000 rows, ten hours apart from 1970. Nine in ten are `paid`; the rest are `void`, empty or NULL.
fn orders() -> Bench {
    let status = |n: i64| {
        if n % 10 > 0 { Some("paid") } else { [Some("void"), Some("void"), Some(""), None][n as usize / 10 % 4] }
    };
    let columns = vec![
        ("n", array(Int64Array::from_iter_values(0..1000))),
        ("status", array((0..1000).map(status).collect::<StringArray>())),
        (
            "at",
            array(
                TimestampMicrosecondArray::from_iter_values((0..1000).map(|n| n * 36_000_000_000)).with_timezone_utc(),
            ),
        ),
    ];
    Bench::open(files([("f", parquet(columns, groups_of(300)))]))
}

#[test]
fn partitions_and_files_are_counted_from_the_rows() {
    let cases = [
        ("PARTITIONED BY (status)", 3, 11),
        ("partitioned by (YEARS(at))", 2, 11),
        ("(months(at))", 14, 14),
        ("days(at)", 417, 417),
        ("hours(at)", 1000, 1000),
        ("years(at), status", 6, 14),
    ];
    for (layout, partitions, files) in cases {
        let answer = orders().simulate(json!({"layout": layout, "rows_per_file": 100})).unwrap();
        assert_eq!((answer.partitions, answer.files), (Some(partitions), files), "{layout}");
    }
}

#[test]
fn queries_skip_by_partition_value_and_by_file_bounds() {
    let answer = orders().simulate(json!({"layout": "status", "rows_per_file": 100, "where": ["status = 'void'", "n < 5", "upper(status) = 'PAID' AND n > 990"]}));
    let read: Vec<_> =
        answer.unwrap().queries.iter().map(|query| (query.files_read, query.rows_read.unwrap())).collect();
    assert_eq!(read, [(1, 50), (2, 150), (1, 100)]);
}

fn asking(queries: &[&str], choices: LayoutChoices) -> LayoutQuestion {
    let workload = queries.iter().map(|sql| WeightedQuery { sql: sql.to_string(), weight: 1 }).collect();
    // Without a size, a small table would get small files.
    let target_file_bytes = choices.target_file_bytes.or(choices.scale.bytes.is_none().then_some(1 << 30));
    LayoutQuestion { choices: LayoutChoices { workload, target_file_bytes, ..choices }, ..LayoutQuestion::default() }
}

fn compare(bench: &Bench, question: &LayoutQuestion, layouts: &[impl ToString]) -> Rc<Layouts> {
    let (layouts, selection) =
        (layouts.iter().map(|it| it.to_string()).collect(), Selection { layout: Some(0), query: 0 });
    match bench.ask(TableRequest::Layouts { question: question.clone(), layouts, selection, most_rows: 100 }) {
        Ok(Report::Layouts(report)) => report,
        other => panic!("{other:?}"),
    }
}

fn outcome(bench: &Bench, question: &LayoutQuestion, layout: &str) -> LayoutOutcome {
    compare(bench, question, &[layout]).tried[0].1.clone().unwrap()
}

#[test]
fn the_view_compares_layouts_with_the_table_as_it_is() {
    let report = compare(&orders(), &asking(&["status = 'void'"], LayoutChoices::default()), &["status", "nope"]);
    let (outcome, detail) = (report.tried[0].1.as_ref().unwrap(), &report.detail);
    assert_eq!((report.now.reads[0].rows, outcome.reads[0].rows), (Some(1000.into()), Some(50.into())));
    assert_eq!(report.queries[0].floor, Some(50.into()));
    assert_eq!(
        (outcome.profile.largest_share, outcome.profile.warning),
        (Some(0.9.into()), Some(LayoutWarning::Skewed))
    );
    let after = detail.after.as_ref().unwrap();
    assert_eq!([(detail.before.read, detail.before.count), (after.read, after.count)], [(4, 4), (1, 3)]);
    assert_eq!(detail.map.iter().filter(|tile| tile.is_read).count(), 1);
    assert!(report.tried[1].1.is_err());
}

#[test]
fn a_layout_that_cannot_be_simulated_says_why() {
    let parse_error = |layout: &str| match orders().simulate(json!({"layout": layout})) {
        Err(Error::Parse(parse_error)) => parse_error.kind,
        other => panic!("{other:?}"),
    };
    assert_eq!(parse_error("ZORDER BY (n) ORDER BY (at)"), ParseErrorKind::NotALayout);
    assert_eq!(parse_error("PARTITIONED BY (status) CLUSTER BY (n)"), ParseErrorKind::ClusteredAndPartitioned);
    assert_eq!(parse_error("PARTITIONED BY (n) ZORDER BY (n)"), ParseErrorKind::AlreadyAKey("n".into()));
    assert_eq!(parse_error("CLUSTER BY (n, n, n, n, n)"), ParseErrorKind::TooManyKeys);
    assert_eq!(parse_error("n + 1"), ParseErrorKind::NotAKey);
    assert_eq!(parse_error("months(n)"), ParseErrorKind::NeedsTime { column: "n".into(), ty: Type::Long });
}

/// Every point of a 64 by 64 grid, in a scattered order.
fn grid() -> Bench {
    let cells = || (0..4096_i64).map(|n| n * 1237 % 4096);
    let column = |of: fn(i64) -> i64| array(Int64Array::from_iter_values(cells().map(of)));
    Bench::open(files([("f", parquet(vec![("x", column(|n| n / 64)), ("y", column(|n| n % 64))], groups_of(4096)))]))
}

#[test]
fn a_sort_serves_its_first_column_and_a_curve_serves_both() {
    let files_read = |layout: &str| {
        let answer = grid().simulate(json!({"layout": layout, "rows_per_file": 64, "where": ["x = 20", "y = 20"]}));
        answer.unwrap().queries.iter().map(|query| query.files_read).collect::<Vec<_>>()
    };
    assert_eq!(files_read("ORDER BY (x, y)"), [1, 64]);
    for curve in ["ZORDER BY (x, y)", "CLUSTER BY (x, y)"] {
        assert!(files_read(curve).iter().all(|files| (8..=20).contains(files)), "{curve}: {:?}", files_read(curve));
    }
}

#[test]
fn what_a_query_reads_under_a_curve_is_an_estimate() {
    let question = asking(&["x = 20"], LayoutChoices { rows_per_file: Some(64), ..LayoutChoices::default() });
    let is_exact = |layout| outcome(&grid(), &question, layout).reads[0].files.is_exact();
    assert_eq!(["ORDER BY (x, y)", "ZORDER BY (x, y)", "CLUSTER BY (x, y)"].map(is_exact), [true, false, false]);
}

#[test]
fn a_hints_file_size_stands_in_on_a_small_table_until_it_is_scaled_up() {
    let choices = LayoutChoices { hinted_file_bytes: Some(50_000), ..LayoutChoices::default() };
    let question = LayoutQuestion { choices, ..LayoutQuestion::default() };
    let report = compare(&Bench::sample(skipmap::samples::Sample::AsArrived), &question, &["OPTIMIZE"]);
    assert_eq!((report.target_file_bytes, report.usual_file_bytes), (50_000, Some(1 << 30)));
    assert!(report.open_cost_bytes < 50_000);
    let mut scaled = question;
    scaled.choices.scale.bytes = Some(2 << 40);
    let report = compare(&Bench::sample(skipmap::samples::Sample::AsArrived), &scaled, &["CLUSTER BY (estado)"]);
    assert_eq!((report.target_file_bytes, report.usual_file_bytes), (1 << 30, None));
}

#[test]
fn a_sort_inside_each_file_skips_row_groups_and_no_files() {
    let choices = LayoutChoices { row_group_bytes: Some(1000), ..LayoutChoices::default() };
    let QueryReads { file_rows, rows, .. } = outcome(&grid(), &asking(&["y = 20"], choices), "SORT BY (y)").reads[0];
    assert_eq!(file_rows, Some(4096.into()));
    assert!((64..2048).contains(&rows.unwrap().value), "{rows:?}");
}

#[test]
fn each_task_of_each_append_leaves_a_file_in_each_partition_that_it_meets() {
    let question =
        asking(&["n = 1"], LayoutChoices { appends: Some(Appends { count: 5, tasks: 2 }), ..LayoutChoices::default() });
    let [plain, partitioned] = ["ARRIVAL ORDER", "status"].map(|layout| outcome(&orders(), &question, layout).profile);
    assert_eq!((plain.files.value, partitioned.files.value), (10, 30));
    assert!(partitioned.bytes.value > plain.bytes.value, "each file carries a footer");
}

#[test]
fn a_sample_does_not_invent_skipping_or_hide_a_unique_key() {
    let mut random = fastrand::Rng::with_seed(77);
    let columns = vec![
        ("id", array(Int64Array::from_iter_values(0..200_000))),
        ("valor", array(Int64Array::from_iter_values((0..200_000).map(|_| random.i64(0..=1000))))),
    ];
    let bench = Bench::open(files([("f", parquet(columns, groups_of(50_000)))]));
    let simulate = |layout: &str, budget: u64| {
        let mut arguments = json!({"layout": layout, "rows_per_file": 2000, "where": ["valor > 999"]});
        arguments["memory_budget_bytes"] = budget.into();
        bench.simulate(arguments).unwrap()
    };
    let (exact, sampled) = (simulate("ORDER BY (id)", 1 << 30), simulate("ORDER BY (id)", 3_000_000));
    assert_eq!((exact.basis, sampled.basis, sampled.files), (Basis::Exact, Basis::Sampled, 100));
    // A sample of a fifth, taken as it is, would read a third of the files.
    assert!(exact.queries[0].files_read.abs_diff(sampled.queries[0].files_read) <= 12, "{exact:?} {sampled:?}");
    assert!((180_000..=220_000).contains(&simulate("id", 3_000_000).partitions.unwrap()));
    assert_eq!(simulate("bucket(97, id)", 3_000_000).rows, Some(200_000));
}

#[test]
fn the_log_alone_answers_for_optimize_and_coarser_partitions() {
    let file = |n: u32| {
        let day = format!("2026-{:02}-{:02}", n / 4 + 1, n / 2 % 2 + 1);
        add(&format!("f{n}"), json!({"day": day}), bounds("n", n, n + 1))
    };
    let schema = create(&[field("n", "long"), field("day", "date")], &["day"]);
    let bench = Bench::open(commits(&[schema, (0..12).map(file).collect()]));
    let report =
        compare(&bench, &asking(&["day = '2026-02-01'"], LayoutChoices::default()), &["OPTIMIZE", "months(day)", "n"]);
    let counts = |LayoutOutcome { profile, reads, basis, .. }: &LayoutOutcome| {
        assert_eq!(profile.files.is_exact(), *basis == Basis::Exact);
        (profile.partitions.map(|it| it.value), profile.files.value, reads[0].rows.map(|it| it.value), *basis)
    };
    assert_eq!(counts(&report.now), (Some(6), 12, Some(20), Basis::Exact));
    assert_eq!(report.now.checklist.len(), 4);
    assert_eq!(counts(report.tried[0].1.as_ref().unwrap()), (Some(6), 6, Some(20), Basis::Statistics));
    assert_eq!(counts(report.tried[1].1.as_ref().unwrap()), (Some(3), 3, Some(40), Basis::Statistics));
    assert_eq!(report.tried[2].1, Err(Error::LayoutNeedsRows));
}

#[test]
fn with_no_workload_queries_are_proposed_and_said_to_be() {
    let report = compare(&orders(), &LayoutQuestion::default(), &["status"]);
    assert!(report.is_proposed && !report.queries.is_empty());
    assert!(report.queries.iter().all(|query| query.floor.is_some_and(|rows| rows.value > 0)), "{:?}", report.queries);
}
