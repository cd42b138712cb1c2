//! A statement's scans together, the table that they are of, and how certain their figures are.

use serde_json::json;
use skipmap::protocol::{CertaintyName, Focus, Report, TableRequest};
use skipmap::skipping::Level;
use skipmap::sql::Caveat;

use super::shop::{sales, shop};
use crate::support::{Bench, spark_query};

#[test]
fn files_and_rows_count_once_and_bytes_for_each_scan() {
    let bench = shop();
    let answer =
        bench.spark("SELECT * FROM sales WHERE id < 15 UNION ALL SELECT * FROM sales WHERE id BETWEEN 15 AND 24");
    let (totals, scans) = (answer.totals, answer.scans);
    assert_eq!((totals.files.read, totals.row_groups.unwrap().read, totals.rows.read), (3, 5, Some(25)));
    assert_eq!(Vec::from_iter(scans.iter().map(|scan| scan.totals.files.read)), [2, 2]);
    assert_eq!(totals.bytes.read, scans[0].totals.bytes.read + scans[1].totals.bytes.read);
    assert_eq!(totals.certainty["bytes"], CertaintyName::Exact);
    let twice = bench.spark("SELECT * FROM sales a, sales b").totals.certainty;
    assert_eq!([twice["files"], twice["bytes"]], [CertaintyName::Exact, CertaintyName::AtMost]);
}

#[test]
fn each_scan_is_charted_and_verified_by_its_own_filters() {
    let bench = shop();
    let query = spark_query("WITH s AS (SELECT * FROM sales) SELECT * FROM s a, s b WHERE a.id = 3 AND b.store > 3");
    let query = skipmap::protocol::Query { verify: true, ..query };
    let focus = Focus { scan: 1, ..Focus::default() };
    let request = TableRequest::Skipping { query, focus, order: Default::default(), most_rows: 100 };
    let Ok(Report::Skipping(report)) = bench.ask(request) else { panic!() };
    assert_eq!(Vec::from_iter(report.statement.scans.iter().map(|scan| scan.matching)), [Some(1), Some(20)]);
    assert_eq!(report.scene.rows.iter().filter(|(_, status)| status.is_read()).count(), 2);
}

#[test]
fn bytes_are_counted_for_the_columns_that_a_scan_needs() {
    let bench = shop();
    let bytes = |sql: &str| bench.spark(sql).totals.bytes.read;
    let of_two = bench.scan(json!({"where": "store = 1", "columns": ["id"]})).unwrap().totals.bytes.read;
    assert_eq!(bytes("SELECT sum(id * 2) AS day, count(*) FROM delta.`/mnt/sales` WHERE store = 1"), of_two);
    assert_eq!(bytes("SELECT u.*, s.id FROM (SELECT * FROM sales) s CROSS JOIN updates u WHERE s.store = 1"), of_two);
    assert_eq!(bytes("SELECT transform(array(1), day -> day + id) FROM sales WHERE store = 1"), of_two);
    assert_eq!([bytes("SELECT DISTINCT * FROM sales"), bytes("SELECT 1, s.* FROM sales s")], [bench.summary.bytes; 2]);
}

#[test]
fn time_travel_reads_the_files_of_its_version() {
    let cases = [
        ("SELECT * FROM sales VERSION AS OF 0 WHERE id > 15", "12"),
        ("SELECT * FROM sales FOR SYSTEM_VERSION AS OF '0' s WHERE s.id > 15", "12"),
        ("SELECT * FROM sales@v0", "012"),
        ("SELECT * FROM sales TIMESTAMP AS OF '2026-01-01 23:59:59'", "012"),
        ("SELECT * FROM sales TIMESTAMP AS OF date_sub('2026-01-03', 1)", "012345"),
        ("SELECT * FROM sales VERSION AS OF 0 WHERE id > 15 UNION ALL SELECT * FROM sales WHERE id > 25", "12345"),
    ];
    let bench = shop();
    bench.expect_files(json!({}), &cases);
    let both = bench.planned(cases[5].0, json!({}));
    assert_eq!(
        (both.totals.files.total, both.totals.bytes.total, both.scans[0].version),
        (6, bench.summary.bytes, Some(0))
    );
}

#[test]
fn a_table_is_found_by_its_name_or_else_by_its_columns() {
    let alone = Bench::open(sales());
    let found = |sql: &str, more| {
        let answer = alone.planned(sql, more);
        (answer.assumed_name, answer.totals.files.read)
    };
    assert_eq!(found("SELECT * FROM prod.shop.Sales WHERE store = 1", json!({})), (None, 1));
    assert_eq!(found("SELECT * FROM orders WHERE store = 1", json!({})), (Some("orders".into()), 1));
    let join = "SELECT * FROM orders o JOIN people p ON o.id = p.id WHERE o.store = 1 AND p.age > 1";
    assert_eq!(found(join, json!({})), (Some("orders".into()), 1));
    assert_eq!(found(join, json!({"relation": ""})), (None, 0));
    assert_eq!(found("SELECT * FROM people WHERE age > 1", json!({})), (None, 0));
    let tie = "SELECT * FROM a JOIN b ON a.id = b.id WHERE b.id = 1";
    assert_eq!([found(tie, json!({})), found(tie, json!({"relation": "b"}))], [(None, 0), (Some("b".into()), 1)]);

    let bench = shop();
    let other = bench.skipping(spark_query("SELECT * FROM updates WHERE id = 1"), Level::Files).statement.clone();
    assert_eq!((other.scans.len(), other.other_tables.len()), (0, 1));
    bench.expect_files(
        json!({}),
        &[("WITH sales AS (SELECT * FROM updates) SELECT * FROM sales", ""), ("SELECT 1", "")],
    );
}

#[test]
fn a_figure_is_a_bound_only_where_spark_may_read_another_amount() {
    let bench = shop();
    let cases = [
        ("WITH s AS (SELECT * FROM sales) SELECT id FROM s WHERE store = 1 ORDER BY id LIMIT 3", vec![]),
        ("SELECT * FROM sales s JOIN updates u ON s.id = u.id WHERE note = 'a'", vec![]),
        ("SELECT * FROM sales LIMIT 3", vec![Caveat::Limit]),
        ("if(store = 1, true, false)", vec![Caveat::Simplifiable("if(store = 1, true, false)".into())]),
        ("store != 10.5 AND store IS NULL", vec![Caveat::Simplifiable("store != 10.5".into())]),
        ("store != 10 AND store IS NULL", vec![]),
        ("SELECT count(*) FROM sales", vec![Caveat::AnsweredFromLog]),
        ("day = (SELECT DATE '2026-01-01')", vec![Caveat::Subquery]),
        ("SELECT * FROM sales JOIN stores ON region = area WHERE name = 'Porto'", vec![Caveat::OtherTableFiltered]),
        ("SELECT * FROM sales, people", vec![Caveat::TableNotOpen("people".into())]),
        ("OPTIMIZE sales; SELECT * FROM sales", vec![Caveat::NotJudged("OPTIMIZE sales".into())]),
        ("DELETE FROM sales WHERE id = 1; SELECT * FROM sales", vec![Caveat::ChangedEarlier]),
    ];
    for (sql, caveats) in cases {
        assert_eq!(bench.planned(sql, json!({})).caveats, caveats, "{sql}");
    }
    let on = |platform| bench.planned("store = 1 AND store = '2'", json!({"platform": platform})).caveats;
    assert_eq!((on("delta-32"), on("delta-40")), (vec![Caveat::Simplifiable("store = '2'".into())], vec![]));
}

#[test]
fn a_layout_is_judged_on_every_scan_of_a_query() {
    let both = "SELECT * FROM sales WHERE id = 1 UNION ALL SELECT * FROM sales WHERE id = 55";
    let answer = shop().simulate(json!({"layout": "ORDER BY (id)", "rows_per_file": 10, "where": [both]})).unwrap();
    assert_eq!(answer.queries[0].files_read, 2);
}
