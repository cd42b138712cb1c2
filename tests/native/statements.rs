//! Whole queries and pasted plans.

use serde_json::json;
use skipmap::model::{Error, ParseErrorKind};
use skipmap::samples::Sample;
use skipmap::skipping::Level;
use skipmap::sql::{Caveat, StatementForm};

use crate::support::{Bench, spark_query};

fn statuses(bench: &Bench, sql: &str) -> Vec<String> {
    let StatementForm::Select { conditions, .. } = bench.skipping(spark_query(sql), Level::Files).form.clone() else {
        panic!("{sql}")
    };
    conditions.into_iter().map(|(sql, reach)| format!("{sql}: {reach:?}")).collect()
}

#[test]
fn conditions_reach_the_table_below_a_join_or_say_why_not() {
    let bench = Bench::sample(Sample::SortedByState);
    let joined = |join: &str, rest: &str| {
        statuses(
            &bench,
            &format!("select v.valor, c.nome from vendas v {join} clientes c on v.cliente_id = c.id {rest};"),
        )
    };
    let key = "v.cliente_id = c.id: BothTables";
    assert_eq!(
        joined("join", "where v.estado = 'RS' and c.id = 7"),
        [
            key,
            "v.estado = 'RS': Reaches",
            "c.id = 7: OtherTable",
            "cliente_id IS NOT NULL: Inferred",
            "cliente_id = 7: Inferred"
        ]
    );
    assert_eq!(joined("left join", "and v.estado = 'RS'"), [key, "v.estado = 'RS': RowsAreKept"]);
    assert_eq!(joined("full outer join", "where v.estado is null"), [key, "v.estado is null: AfterOuterJoin"]);
    // As text, '007' would differ from '7', with which it may join as a number.
    assert!(
        !statuses(&bench, "SELECT * FROM vendas v JOIN c ON v.estado = c.k WHERE c.k = '7'")
            .iter()
            .any(|status| status.starts_with("estado ="))
    );
}

#[test]
fn the_answer_is_an_upper_bound_where_spark_may_know_more() {
    let bench = Bench::sample(Sample::SortedByState);
    let ends = |sql: &str| bench.spark(sql).caveats;
    let join = "SELECT valor FROM clientes c JOIN loja.vendas ON cliente_id = c.id WHERE vendas.estado = 'RS'";
    assert_eq!(ends(join), []);
    assert_eq!(ends(&format!("{join} AND c.nome = 'Ana'")), [Caveat::OtherTableFiltered]);
    assert_eq!(ends("WITH t AS (SELECT * FROM vendas) SELECT * FROM t WHERE estado = 'RS'"), [Caveat::MoreClauses]);
    assert_eq!(ends("cliente_id IN (SELECT id FROM clientes)"), [Caveat::Subquery]);
}

#[test]
fn bytes_are_counted_for_the_columns_that_a_query_names() {
    let bench = Bench::sample(Sample::AsArrived);
    let bytes = |sql: &str| bench.spark(sql).totals.bytes.read;
    let of_two = bench.scan(json!({"where": "estado = 'RS'", "columns": ["valor"]})).unwrap().totals.bytes.read;
    assert_eq!(bytes("SELECT sum(valor * 2) AS data, count(*) FROM delta.`/mnt/vendas` WHERE estado = 'RS'"), of_two);
    assert_eq!(bytes("SELECT c.*, v.valor FROM vendas VERSION AS OF 3 v CROSS JOIN c WHERE v.estado = 'RS'"), of_two);
    assert_eq!([bytes("SELECT DISTINCT * FROM t"), bytes("SELECT 1, t.* FROM t")], [bench.summary.bytes; 2]);
}

#[test]
fn a_faulty_statement_is_named() {
    let bench = Bench::sample(Sample::AsArrived);
    let kind = |text: &str| match bench.scan(json!({"where": text})) {
        Err(Error::Parse(parse_error)) => (parse_error.kind, parse_error.span.of(text).to_owned()),
        other => panic!("{text}: {other:?}"),
    };
    let no_column =
        |name: &str, like: &str| ParseErrorKind::NoColumn { name: name.into(), suggestion: Some(like.into()) };
    assert_eq!(kind("SELECT * FROM vendas v WHERE v.estdo = 'RS'"), (no_column("estdo", "estado"), "v.estdo".into()));
    assert_eq!(kind("SELECT 1").0, ParseErrorKind::NoTableInQuery);
    assert_eq!(kind("== Physical Plan ==\n*(1) Range (0, 5)").0, ParseErrorKind::NoScanInPlan);
    assert_eq!(kind("DataFilters: [(estdo#3 = RS)]"), (no_column("estdo", "estado"), "estdo".into()));
}

#[test]
fn a_pasted_plan_gives_its_filters_and_says_when_they_were_cut() {
    let bench = Bench::sample(Sample::SortedByState);
    let taken = |plan: &str| {
        let report = bench.skipping(spark_query(plan), Level::Files);
        let StatementForm::Plan(sql) = report.form.clone() else { panic!() };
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
        assert_eq!(
            bench.skipping(spark_query(&printed), Level::Files).form,
            StatementForm::Plan("estado = 'RS'".into())
        );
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
    let sql = report.as_sql.clone().unwrap();
    assert_eq!(sql, "SELECT estado, valor FROM vendas_demo_ordenada WHERE estado = 'RS'");
    assert_eq!(bench.skipping(spark_query(&sql), Level::Files).totals, report.totals);
}
