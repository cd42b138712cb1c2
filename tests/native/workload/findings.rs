//! What the Workload view says of statements and of a log's writes, and what Layout takes from it.

use serde_json::json;
use skipmap::engine::Engine;
use skipmap::model::Certainty;
use skipmap::protocol::{LayoutQuestion, OpenRequest, Report, Selection, TableRequest};
use skipmap::samples::Sample;
use skipmap::workload::WasteCause::*;
use skipmap::workload::WriteOperation;

use super::{report, with_file};
use crate::support::files::files;
use crate::support::log::{add, commits, create, field};
use crate::support::{Bench, shop};

#[test]
fn shapes_are_ranked_by_waste_and_name_its_cause() {
    let statements = [
        ("SELECT * FROM sales WHERE abs(store) = 4", 5),
        ("select * from sales where abs(store) = 2", 5),
        ("SELECT * FROM sales WHERE code LIKE '%3 '", 2),
        ("SELECT * FROM sales WHERE id = 5", 100),
        ("SELECT * FROM sales", 3),
        ("MERGE INTO sales t USING updates u ON t.id = u.id WHEN MATCHED THEN DELETE", 1),
    ];
    let text = String::from_iter(statements.map(|(sql, runs)| format!("{sql},{runs}\n")));
    let bench = with_file("q.csv", format!("sql,runs\n{text}")).unwrap();
    let (report, file) = (report(&bench), bench.summary.bytes as f64 / 6.0);
    let found = report.shapes.iter().map(|(_, shape, _)| {
        (shape.runs, shape.read.files.value, (shape.avoidable.value as f64 / file).round(), shape.cause.clone())
    });
    let expected = [
        (10, 60, 50.0, Some(HiddenColumn("store".into()))),
        (2, 12, 10.0, Some(UnusableFilter("code".into()))),
        (1, 6, 5.0, Some(MergeWithoutFilter)),
        (100, 100, 0.0, None),
        (3, 18, 0.0, Some(NoFilter)),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert_eq!((report.statements, report.read.files.value), (116, 196));
    assert_ne!(report.avoidable.certainty, Certainty::Exact);
    let columns = report.columns.0.iter().map(|(_, it)| (&*it.column, it.runs, (it.skipped.value * 6.0).round()));
    assert_eq!(Vec::from_iter(columns), [("id", 100, 5.0), ("store", 10, 0.0), ("code", 2, 0.0)]);
}

#[test]
fn a_typed_test_for_null_is_a_filter_and_that_of_a_join_is_not() {
    let stats = json!({"numRecords": 100, "minValues": {"n": 1}, "maxValues": {"n": 9}, "nullCount": {"n": 90}});
    let added = Vec::from_iter((0..4).map(|file| add(&file.to_string(), json!({}), stats.clone())));
    let judged = |sql: &'static str| {
        let bench = Bench::open(commits(&[create(&[field("n", "long")], &[]), added.clone()]));
        bench.import(files([("q.sql", sql.into())])).unwrap();
        let report = report(&bench);
        let shape = &report.shapes[0].1;
        (shape.avoidable.value as f64 / shape.read.bytes.value as f64, shape.cause.clone())
    };
    assert_eq!(judged("SELECT * FROM t WHERE n IS NOT NULL"), (0.75, Some(MixedNulls("n".into()))));
    assert_eq!(judged("SELECT * FROM t JOIN range(9) r ON n = r.id"), (0.0, Some(NoFilter)));
}

#[test]
fn an_or_of_two_columns_is_not_blamed_on_the_first() {
    let bench =
        with_file("q.sql", "SELECT * FROM sales WHERE id < 5 OR (store = 9 OR code IS NOT NULL AND id % 10 = 0)");
    assert_eq!(report(&bench.unwrap()).shapes[0].1.cause, Some(Or));
}

#[test]
fn the_logs_writes_are_grouped_with_what_they_copied() {
    let write = |operation: &str, predicate: &str, metrics| {
        let parameters = json!({"predicate": predicate});
        vec![
            json!({"commitInfo": {"operation": operation, "operationParameters": parameters, "operationMetrics": metrics}}),
        ]
    };
    let log = commits(&[
        create(&[field("id", "long"), field("name", "string")], &[]),
        write("DELETE", r#"["(name#12 = Ana)"]"#, json!({"numDeletedRows": "1", "numCopiedRows": "999"})),
        write("DELETE", r#"["(name#40 = Rui)"]"#, json!({"numDeletedRows": "3", "numCopiedRows": "997"})),
        write("MERGE", r#"["(id#1L = id#7L)"]"#, json!({"numTargetRowsUpdated": "10", "numTargetRowsCopied": "5000"})),
        write("WRITE", "id < 100", json!({"numDeletedRows": "100", "numCopiedRows": "0"})),
        vec![json!({"commitInfo": {"operation": "WRITE", "operationParameters": {"mode": "Append"}}})],
    ]);
    let report = report(&Bench::open(log));
    let found = report
        .writes
        .0
        .iter()
        .map(|(_, it)| (it.operation, it.commits, it.rows_changed.value, it.rows_copied.value, it.scans_all));
    let expected = [
        (WriteOperation::Merge, 1, 10, 5000, true),
        (WriteOperation::Delete, 2, 4, 1996, false),
        (WriteOperation::ReplaceWhere, 1, 100, 0, false),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert!(report.writes.0[1].1.is_sql && report.writes.0[1].1.predicate.contains("'Rui'"));
}

#[test]
fn layouts_are_judged_by_the_imported_runs() {
    let mut bench = Bench::of(Engine::default());
    bench.replace(OpenRequest::Sample(Sample::Queried.into()), Vec::new()).unwrap();
    let request = TableRequest::Layouts {
        question: LayoutQuestion::default(),
        layouts: vec!["CLUSTER BY (estado)".into()],
        selection: Selection { layout: Some(0), query: 0 },
        most_rows: 20,
    };
    let Ok(Report::Layouts(layouts)) = bench.ask(request) else { panic!() };
    let (imported, workload) = (layouts.imported.unwrap(), report(&bench));
    assert_eq!((imported.runs, imported.days, layouts.is_proposed), (workload.statements, Some(7), false));
    let reads = layouts.queries.iter().zip(&layouts.now.reads);
    let read: u64 = reads.map(|(facts, reads)| u64::from(facts.query.weight) * reads.files.value).sum();
    assert!(read.abs_diff(workload.read.files.value) < read / 20, "{read} against {:?}", workload.read);
}

#[test]
fn with_the_log_alone_what_is_avoidable_is_an_upper_bound_over_every_run() {
    let log = shop::sales().into_iter().filter(|(path, _)| path.contains("_delta_log"));
    let (bench, runs) =
        (Bench::open(log.collect()), (0..60).map(|id| format!("SELECT * FROM sales WHERE id >= {id};")));
    bench.import(files([("q.sql", String::from_iter(runs).into())])).unwrap();
    let (avoidable, file) = (report(&bench).avoidable, bench.summary.bytes as f64 / 6.0);
    // Of the files that a run opens, only the first may hold no match. One file is always needed.
    assert!(matches!(avoidable.certainty, Certainty::AtMost(_)));
    assert_eq!((avoidable.value as f64 / file).round(), 5.0 * 9.0);
}
