//! Whatever is not understood changes the certainty of every figure that it touches.

use serde_json::json;
use skipmap::model::Cause::{OtherScans, QueryNotModelled, StageNotRun};
use skipmap::model::Certainty::*;
use skipmap::protocol::CertaintyName;
use skipmap::samples::Sample;
use skipmap::skipping::{Level, Totals};

use crate::support::{Bench, spark_query};

#[test]
fn a_scans_figures_are_no_surer_than_its_query_is_understood() {
    let bench = Bench::sample(Sample::SortedByState);
    let twice = "SELECT * FROM vendas a JOIN vendas b ON a.pedido_id = b.pedido_id WHERE a.estado = 'RS'";
    let cases = [
        ("estado = 'RS'", Exact),
        ("estado = 'RS' AND my_function(valor)", AtMost(QueryNotModelled)),
        ("estado IN (SELECT uf FROM states)", AtMost(QueryNotModelled)),
        ("SELECT COUNT (*), max(valor) FROM vendas", AtMost(QueryNotModelled)),
        ("SELECT count(*) FROM vendas WHERE estado = 'RS'", Exact),
        ("SELECT * FROM vendas v JOIN c ON v.pedido_id = c.id WHERE c.id < 100", AtMost(QueryNotModelled)),
        (twice, Exact),
        ("OPTIMIZE vendas; SELECT * FROM vendas", AtLeast(OtherScans)),
        ("INSERT INTO vendas SELECT 1; SELECT valor FROM vendas WHERE valor > 1", Estimate(QueryNotModelled)),
        ("SELECT * FROM vendas VERSION AS OF 0 WHERE estado = 'RS'", Exact),
    ];
    for (sql, expected) in cases {
        let report = bench.skipping(spark_query(sql), Level::Files);
        let Totals { files, rows_read, bytes, files_opened, .. } = report.totals;
        let figures = [files.read, rows_read.unwrap(), bytes.read, files_opened, report.funnel[1].bytes_left];
        assert_eq!(figures.map(|figure| figure.certainty), [expected; 5], "{sql}");
        assert!(bench.spark(sql).totals.certainty.values().all(|name| *name == expected.into()), "{sql}");
    }
}

#[test]
fn a_log_alone_is_exact_only_for_the_files_that_are_opened() {
    let log = Sample::SortedByState.files().unwrap().into_iter().filter(|(path, _)| path.contains("_delta_log"));
    let totals = Bench::open(log.collect()).skipping(spark_query("estado = 'RS'"), Level::Files).totals.clone();
    assert_eq!([totals.files_opened, totals.files.read], [2.into(), AtMost(StageNotRun).of(2)]);
}

#[test]
fn a_simulations_counts_follow_its_rows_and_its_query_and_its_bytes_are_estimates() {
    use CertaintyName as Name;
    let bench = Bench::sample(Sample::AsArrived);
    let names = |scale: Option<u64>, predicate: &str| {
        let answer =
            bench.simulate(json!({"layout": "estado", "where": [predicate], "scale_to_bytes": scale})).unwrap();
        let query = &answer.queries[0].certainty;
        [answer.certainty["files"], answer.certainty["bytes"], query["files_read"], query["bytes_read"]]
    };
    assert_eq!(names(None, "estado = 'RS'"), [Name::Exact, Name::Estimate, Name::Exact, Name::Estimate]);
    assert_eq!(names(None, "my_function(estado)"), [Name::Exact, Name::Estimate, Name::AtMost, Name::Estimate]);
    assert_eq!(names(Some(1 << 40), "estado = 'RS'"), [Name::Estimate; 4]);
}

#[test]
fn a_script_and_the_view_get_the_same_totals() {
    let bench = Bench::sample(Sample::AsArrived);
    for sql in ["", "pedido_id < 900", "SELECT valor FROM vendas_demo WHERE year(data) = 2026 AND cliente_id = 7"] {
        assert_eq!(
            bench.spark(sql).totals,
            bench.skipping(spark_query(sql), Level::Files).totals.clone().into(),
            "{sql}"
        );
    }
}

#[test]
fn a_filter_is_not_said_to_skip_nothing_while_row_groups_are_unseen() {
    let log = Sample::AsArrived.files().unwrap().into_iter().filter(|(path, _)| path.contains("_delta_log"));
    let report = Bench::open(log.collect()).skipping(spark_query("estado = 'RS'"), Level::Files);
    assert!(matches!(&report.spark.filters[..], [only] if !only.is_idle));
}
