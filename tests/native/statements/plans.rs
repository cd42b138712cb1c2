//! Pasted plans.

use serde_json::json;
use skipmap::model::{Error, ParseErrorKind};
use skipmap::samples::Sample;
use skipmap::skipping::Level;
use skipmap::sql::Caveat;

use super::shop::shop;
use crate::support::{Bench, spark_query};

#[test]
fn a_faulty_plan_is_named() {
    let bench = Bench::sample(Sample::AsArrived);
    let kind = |text: &str| match bench.scan(json!({"where": text})) {
        Err(Error::Parse(parse_error)) => (parse_error.kind, parse_error.span.of(text).to_owned()),
        other => panic!("{text}: {other:?}"),
    };
    let no_column = ParseErrorKind::NoColumn { name: "estdo".into(), suggestion: Some("estado".into()) };
    assert_eq!(kind("== Physical Plan ==\n*(1) Range (0, 5)").0, ParseErrorKind::NoScanInPlan);
    assert_eq!(kind("DataFilters: [(estdo#3 = RS)]"), (no_column, "estdo".into()));
}

#[test]
fn every_scan_of_the_table_in_a_plan_counts_once() {
    let scan = |table: &str, id: u8, value: u8| {
        format!(
            "+- FileScan parquet spark_catalog.shop.{table}[id#{id}L] Batched: true, DataFilters: [(id#{id}L = {value})], \
                 Format: Parquet, PartitionFilters: [], PushedFilters: [], ReadSchema: struct<id:bigint>\n"
        )
    };
    let union = ["Union\n".into(), scan("sales", 1, 3), scan("updates", 2, 25), scan("sales", 3, 55)].concat();
    let adaptive = format!(
        "== Physical Plan ==\nAdaptiveSparkPlan isFinalPlan=true\n+- == Final Plan ==\n{union}+- == Initial Plan ==\n{union}"
    );
    let photon = "== Physical Plan ==\n(1) PhotonScan parquet main.shop.sales\nOutput [1]: [id#1L]\nReadSchema: struct<id:bigint>\n\
                  RequiredDataFilters: [isnotnull(id#1L), (id#1L > 45)]\n\n(2) PhotonResultStage\nInput [1]: [id#1L]";
    let bench = shop();
    bench.expect_files(json!({}), &[(&adaptive, "05"), (photon, "45"), (&scan("updates", 1, 3), "")]);
    assert_eq!(bench.planned(&adaptive, json!({})).scans.len(), 2);
}

#[test]
fn a_pasted_plan_gives_its_filters_and_says_when_they_were_cut() {
    let bench = Bench::sample(Sample::SortedByState);
    let taken = |plan: &str| {
        let report = bench.skipping(spark_query(plan), Level::Files);
        let [sql, _] = report.from_plan.clone().unwrap();
        (sql, report.caveats.clone())
    };
    let scan = "FileScan parquet [estado#3,valor#6] Batched: true, DataFilters: [isnotnull(estado#3), (estado#3 = São Paulo, d'Oeste), (valor#6 > 10..., \
                Format: Parquet, PartitionFilters: [], PushedFilters: [IsNotNull(estado), Greater..., ReadSchema: struct<estado:string>";
    assert_eq!(taken(scan), (r"estado = 'São Paulo, d\'Oeste'".into(), vec![Caveat::PlanCutShort]));
    let whole = format!(
        "== Physical Plan ==\r\n*(1) Filter ((estado#3 = RS) AND NOT valor#6 IN (1.00,2.50))\r\n+- *(1) ColumnarToRow\r\n   +- {scan}\r\n\r\n"
    );
    assert_eq!(taken(&whole), ("estado = 'RS' AND NOT (valor IN (1.00, 2.50))".into(), vec![]));
    let line = "PushedFilters: [Or(In(estado, [AC,RS]),LessThan(criado_em,2026-06-01 00:00:00.0)), Not(StringStartsWith(status,p))]";
    assert_eq!(
        taken(line).0,
        "(estado IN ('AC', 'RS') OR criado_em < '2026-06-01 00:00:00') AND NOT (startswith(status, 'p'))"
    );
}

#[test]
fn a_plan_is_read_as_show_and_collect_print_it() {
    let bench = Bench::sample(Sample::SortedByState);
    let plan = r"== Physical Plan ==\n*(1) Filter (estado#3 = RS)\n+- FileScan parquet [estado#3] Batched: true, DataFilters: [(estado#3 = RS)], Format: Parquet, PartitionFilters: [], PushedFilters: [EqualTo(estado,RS)], ReadSchema: struct<estado:string>\n\n";
    for printed in [format!("+----+\n|plan|\n+----+\n|{plan}|\n+----+\n"), format!("[Row(plan='{plan}')]")] {
        assert_eq!(bench.skipping(spark_query(&printed), Level::Files).from_plan.as_ref().unwrap()[0], "estado = 'RS'");
    }
    let cut = "+--------------------+\n|                plan|\n+--------------------+\n|== Physical Plan ...|\n+--------------------+";
    assert!(
        matches!(bench.scan(json!({"where": cut})), Err(Error::Parse(it)) if it.kind == ParseErrorKind::PlanTruncated)
    );
}

#[test]
fn a_plan_edited_as_sql_reads_the_same_bytes() {
    let bench = Bench::sample(Sample::SortedByState);
    let plan = "FileScan parquet [estado#3,valor#6] Batched: true, DataFilters: [(estado#3 = RS)], Format: Parquet, \
                PartitionFilters: [], PushedFilters: [EqualTo(estado,RS)], ReadSchema: struct<estado:string,valor:decimal(10,2)>";
    let report = bench.skipping(spark_query(plan), Level::Files);
    let [_, sql] = report.from_plan.clone().unwrap();
    assert_eq!(sql, "SELECT estado, valor FROM vendas_demo_ordenada WHERE estado = 'RS'");
    assert_eq!(bench.skipping(spark_query(&sql), Level::Files).totals, report.totals);
}
