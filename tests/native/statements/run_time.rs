//! Dynamic pruning, and the files that DML rewrites.

use serde_json::json;
use skipmap::platform::Platform;
use skipmap::protocol::{MergeAdvice, Query, Report, RunTime, RunTimeObstacle, TableRequest};

use super::shop::{sales, shop};
use crate::support::{Bench, spark_query};

fn run_time(bench: &Bench, query: Query) -> RunTime {
    let Ok(Report::RunTime(report)) = bench.ask(TableRequest::RunTime(query)) else { panic!() };
    RunTime::clone(&report)
}

#[test]
fn a_filtered_dimension_prunes_partitions_under_sparks_conditions() {
    let cases = [
        ("SELECT * FROM sales JOIN stores ON region = area WHERE name = 'Recife'", Some("345")),
        ("SELECT * FROM stores, sales WHERE upper(region) = upper(area) AND number < 1 AND store > 0", Some("12")),
        ("SELECT * FROM sales JOIN stores ON region = area WHERE name = 'Natal'", Some("")),
        ("region IN (SELECT area FROM stores WHERE number = (SELECT max(number) FROM stores))", Some("345")),
        (
            "SELECT * FROM (SELECT * FROM sales UNION ALL SELECT * FROM sales) JOIN stores ON region = area AND number = 0",
            Some("012"),
        ),
        ("region = (SELECT max(area) FROM stores)", Some("345")),
        ("SELECT * FROM sales JOIN stores ON region = area", None),
        ("SELECT * FROM sales LEFT JOIN stores ON region = area AND name = 'Recife'", None),
        ("SELECT * FROM sales JOIN stores ON store = number WHERE name = 'Recife'", None),
        ("SELECT /*+ MERGE(stores) */ * FROM sales JOIN stores ON region = area WHERE name = 'Recife'", None),
        ("region IN (SELECT r FROM VALUES ('north', 1), ('south', 2) t(r, k) WHERE k = 1)", None),
        (
            "UPDATE stores SET name = 'Recife'; SELECT * FROM sales JOIN stores ON region = area WHERE name = 'Recife'",
            None,
        ),
        // The fact table's side is the smaller one here, so it is the one that is broadcast.
        ("SELECT t.* FROM sales JOIN stores t ON region = area WHERE name = 'Recife' AND id = 35", None),
        (
            "SELECT /*+ BROADCAST(t) */ t.* FROM sales JOIN stores t ON region = area WHERE name = 'Porto' AND id = 35",
            Some(""),
        ),
    ];
    let bench = shop();
    for (sql, expected) in cases {
        let dynamic = bench.planned(sql, json!({})).dynamic;
        assert_eq!(dynamic.map(|it| it.read.unwrap().concat()).as_deref(), expected, "{sql}");
    }
    assert_eq!(bench.planned(cases[0].0, json!({})).totals.files.read, 6, "the headline stays the static answer");
}

#[test]
fn pruning_that_is_not_counted_says_why() {
    let query = spark_query("SELECT * FROM sales JOIN stores t ON region = t.area WHERE t.name = 'Recife'");
    assert_eq!(
        run_time(&Bench::open(sales()), query).not_pruned,
        [("stores".into(), RunTimeObstacle::NeedsTable("stores".into()))]
    );
    let mut query = spark_query("SELECT * FROM sales JOIN stores ON store = number WHERE name = 'Recife'");
    query.settings.platform = Platform::Databricks;
    assert_eq!(run_time(&shop(), query).not_pruned, [("stores".into(), RunTimeObstacle::TableTooSmall)]);
}

#[test]
fn dml_rewrites_the_files_that_hold_its_rows() {
    let merge = |rest: &str| format!("MERGE INTO sales t USING updates s ON t.id = s.id {rest}");
    // Files scanned and rewritten, rows changed and copied, deletion vectors, and files left with no row.
    let cases = [
        ("DELETE FROM sales WHERE id BETWEEN 5 AND 19".into(), [2, 2, 15, 5, 1, 1]),
        ("DELETE FROM sales WHERE region = 'south'".into(), [3, 3, 30, 0, 0, 3]),
        ("UPDATE sales s SET code = 'x' WHERE s.id % 25 = 0".into(), [6, 3, 3, 27, 3, 0]),
        ("DELETE FROM sales WHERE id IN (SELECT id FROM updates)".into(), [6, 2, 3, 17, 2, 0]),
        (merge("WHEN MATCHED THEN UPDATE SET code = note"), [6, 2, 3, 17, 2, 0]),
        (
            "MERGE INTO sales USING (VALUES (1), (4) AS v(k)) s ON store = k WHEN MATCHED THEN DELETE".into(),
            [6, 2, 20, 0, 0, 2],
        ),
        (
            "MERGE INTO sales t USING (SELECT * FROM updates QUALIFY row_number() OVER (PARTITION BY id < 20 ORDER BY note DESC) \
             = 1) s ON t.id = s.id AND s.note <> 'a' WHEN MATCHED THEN DELETE".into(),
            [6, 2, 2, 18, 2, 0],
        ),
        (
            "DELETE FROM sales WHERE id IN (SELECT id FROM (SELECT id, dense_rank() OVER (ORDER BY day DESC) AS n FROM sales) \
             WHERE n = 2)".into(),
            [6, 1, 10, 0, 0, 1],
        ),
        (merge("AND t.store = 2 WHEN MATCHED THEN DELETE"), [1, 1, 1, 9, 1, 0]),
        (merge("WHEN MATCHED AND note = 'c' AND t.id > 9 THEN DELETE"), [5, 1, 1, 9, 1, 0]),
        (
            merge("WHEN MATCHED AND note = 'c' THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)"),
            [6, 2, 1, 19, 1, 0],
        ),
        (merge("WHEN NOT MATCHED THEN INSERT (id) VALUES (id)"), [6, 0, 0, 0, 0, 0]),
        (merge("AND t.store = 1 WHEN NOT MATCHED BY SOURCE AND id < 15 THEN DELETE"), [6, 6, 13, 47, 1, 1]),
    ];
    let bench = shop();
    for (sql, expected) in cases {
        let write = bench.planned(&sql, json!({})).writes.remove(0);
        let found =
            [write.files_rewritten, write.rows_changed, write.rows_copied, write.deletion_vectors, write.files_emptied];
        assert_eq!((write.files_scanned, &found.map(Option::unwrap)[..]), (expected[0], &expected[1..]), "{sql}");
    }
}

#[test]
fn a_merge_that_skips_nothing_gets_the_condition_that_would() {
    let (bench, sql) = (shop(), "MERGE INTO sales t USING updates s ON t.id = s.id WHEN MATCHED THEN DELETE");
    let before = run_time(&bench, spark_query(sql)).writes.remove(0);
    let Some(MergeAdvice::AddRange { typed, files_scanned, .. }) = before.advice else { panic!("{before:?}") };
    assert_eq!(typed, sql.replace("s.id", "s.id AND t.id BETWEEN 12 AND 25"));
    let after = run_time(&bench, spark_query(&typed)).writes.remove(0);
    assert_eq!((after.files_scanned, files_scanned, after.rewrite), (2.into(), 2.into(), before.rewrite));
    let alone = run_time(&Bench::open(sales()), spark_query(sql)).writes.remove(0);
    assert_eq!(alone.advice, Some(MergeAdvice::AddUnknownRange("t.id".into())));
    assert_eq!(alone.rewrite, Err(RunTimeObstacle::NeedsTable("updates".into())));
}

#[test]
fn rows_that_spark_may_pick_either_way_are_not_counted() {
    for rows in [
        "id IN (SELECT id FROM sales QUALIFY row_number() OVER (ORDER BY day) = 1)",
        "id IN (SELECT id FROM updates LIMIT 1)",
        "EXISTS (SELECT count(*) FROM updates WHERE id = 0 AND id = 2 GROUP BY ROLLUP (note))",
    ] {
        let write = run_time(&shop(), spark_query(&format!("DELETE FROM sales WHERE {rows}"))).writes.remove(0);
        assert!(matches!(write.rewrite, Err(RunTimeObstacle::Failed(_))), "{rows}: {write:?}");
    }
}

#[test]
fn dml_that_delta_refuses_or_that_follows_a_write_gets_no_figures_as_if_it_ran() {
    let write = |sql: &str| run_time(&shop(), spark_query(sql)).writes.remove(0);
    let merge =
        |on: &str, action: &str| format!("MERGE INTO sales t USING updates s ON {on} WHEN MATCHED THEN {action}");
    assert_eq!(write(&merge("t.id < s.id", "UPDATE SET code = note")).rewrite, Err(RunTimeObstacle::MultipleMatches));
    assert!(write(&merge("t.id < s.id", "DELETE")).rewrite.is_ok());
    assert!(write("DELETE FROM sales WHERE id IN (SELECT id FROM updates)").is_refused);
    let later = write(&format!("INSERT INTO updates VALUES (59, 'z'); {}", merge("t.id = s.id", "DELETE")));
    assert_eq!(
        (later.rewrite, later.advice),
        (Err(RunTimeObstacle::OtherStatement), Some(MergeAdvice::AddUnknownRange("t.id".into())))
    );
}
