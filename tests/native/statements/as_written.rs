//! Statements as people paste them: from notebooks, dbt and Fabric's SQL endpoint, with parameters and in scripts.

use serde_json::json;
use skipmap::sql::{Caveat, is_statement, parameter_names};

use super::shop::shop;

#[test]
fn the_query_inside_a_statement_is_what_scans() {
    let heads = [
        "INSERT INTO archive",
        "INSERT OVERWRITE TABLE a.b PARTITION (day = '2026-01-01') (id, store)",
        "INSERT INTO archive REPLACE WHERE id < 5",
        "WITH w AS (SELECT 1) INSERT INTO archive BY NAME",
        "CREATE OR REPLACE TABLE t USING delta PARTITIONED BY (region) TBLPROPERTIES ('a' = 'b') AS",
        "CREATE TEMP VIEW v AS",
        "CACHE TABLE c AS",
        "EXPLAIN FORMATTED",
        "%sql\nUSE shop;\r\nDROP TABLE IF EXISTS t;;",
    ];
    let cases = heads.map(|head| format!("{head} SELECT * FROM sales sample WHERE sample.store = 1;"));
    let bench = shop();
    bench.expect_files(json!({}), &Vec::from_iter(cases.iter().map(|sql| (sql.as_str(), "1"))));
    let view = "CREATE VIEW v (n) AS SELECT store FROM sales; SELECT * FROM v WHERE n = 2; SELECT * FROM sales WHERE store = 4";
    bench.expect_files(json!({}), &[(view, "24")]);
}

#[test]
fn parameters_are_filled_in_or_else_make_an_upper_bound() {
    let cases = [
        ("SELECT * FROM sales WHERE day = :d AND region = :r", "1"),
        ("day = '${d}' -- ${not_one}", "1"),
        ("SELECT * FROM ${db}.sales WHERE day = {{ d }} AND store IN (${list})", "1"),
        ("SELECT * FROM IDENTIFIER(:t) WHERE store = ? AND id > ?", "2"),
        ("{{ config(materialized='view') }} select * from {{ ref('sales') }} where store = {{ var('none', 3) }}", "3"),
        ("select * from {{ source('shop', 'sales') }} {# all #} where region = '{{ r }}'", "012"),
        ("df = spark.sql(f\"\"\"\n  SELECT * FROM sales WHERE day = '{d}'\n\"\"\")\ndisplay(df)", "1"),
        ("# it's late\nq = (\"SELECT * FROM sales \"\n  'WHERE region = \\'south\\'')\nspark.sql(q).show()", "345"),
    ];
    let values = json!({"d": "2026-01-02", "r": "north", "db": "shop", "list": "1, 5", "t": "shop.sales", "?1": "2", "?2": "-1"});
    let bench = shop();
    bench.expect_files(json!({"parameters": values}), &cases);
    assert_eq!(parameter_names(cases[2].0), ["db", "d", "list"]);
    assert_eq!(parameter_names("code:key::int = 1 AND code = ':a ?' -- :b"), [""; 0]);
    for sql in ["day = :d AND store < 2", "day > DATE '${d}' - INTERVAL ${n} DAYS AND store < 2"] {
        let answer = bench.planned(sql, json!({}));
        assert_eq!((answer.totals.files.read, answer.caveats), (2, vec![Caveat::Unfilled("d".into())]), "{sql}");
    }
}

#[test]
fn t_sql_is_read_by_its_own_rules() {
    let cases = [
        ("SELECT TOP 10 [id], n = store FROM [dbo].[sales] WITH (NOLOCK) WHERE [day] = '20260102' ORDER BY n", "1"),
        ("SELECT * FROM sales WHERE day >= DATEADD(dd, -356, CAST(GETDATE() AS date))", "2345"),
        (
            "SELECT * FROM [sales] WHERE DATEPART(yy, day) = 2025 OR ISNULL(region, N'south') = N'south' AND store = @s",
            "4",
        ),
        // The stored values end with a space, which T-SQL ignores.
        ("SELECT * FROM [sales] WHERE code = '03' OR \"code\" <= '00'", "03"),
        ("SELECT * FROM [sales] WHERE store / 2 = 1", "012345"),
        ("SELECT * FROM [sales] WHERE region LIKE '[ns]%' AND region <> 'a\\'", "012345"),
    ];
    shop().expect_files(json!({"parameters": {"s": "4"}, "platform": "fabric-20"}), &cases);
}

#[test]
fn a_column_named_like_a_command_starts_no_statement() {
    let conditions = ["delete = 1", "values IS NULL", "replace(a, 'b', 'c') = 'd'", "(SELECT 1) = 1", "from.a > 1"];
    assert_eq!(conditions.map(is_statement), [false; 5]);
}
