//! How far each filter of a statement is pushed.

use serde_json::json;
use skipmap::skipping::Level;

use super::shop::{sales, shop};
use crate::support::{Bench, spark_query};

const ALL: &str = "012345";

#[test]
fn filters_pass_projections_unions_group_keys_and_window_partitions() {
    let cases = [
        ("WITH s AS (SELECT * FROM sales) SELECT id FROM s WHERE id < 10", "0"),
        ("SELECT * FROM (SELECT store AS id, id AS store FROM sales) WHERE id = 4", "4"),
        ("SELECT * FROM (SELECT id, store FROM sales) s (a, b) WHERE b = 4", "4"),
        ("SELECT * FROM (SELECT upper(region) AS r, r || '!' AS loud FROM sales) WHERE loud = 'SOUTH!'", "345"),
        ("SELECT * FROM (SELECT id FROM sales UNION ALL SELECT id FROM updates) WHERE id = 31", "3"),
        ("SELECT * FROM (SELECT 'old' k, id FROM sales UNION SELECT 'new', id FROM updates) WHERE k = 'new'", ""),
        ("SELECT store, count(*) FROM sales GROUP BY 1 HAVING store = 2 AND max(id) > 40", "2"),
        ("SELECT max(id) AS id FROM sales GROUP BY region HAVING id < 10", ALL),
        ("SELECT store FROM sales GROUP BY ROLLUP (store) HAVING store = 2", ALL),
        ("SELECT * FROM (SELECT store, sum(id) s FROM sales GROUP BY ALL) WHERE store = 2", "2"),
        (
            "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY store ORDER BY id) r FROM sales) WHERE store > 3 AND id < 50",
            "45",
        ),
        ("SELECT id FROM (SELECT *, rank() OVER w AS r FROM sales WINDOW w AS (ORDER BY id)) WHERE id < 10", "0"),
        (
            "SELECT * FROM sales QUALIFY row_number() OVER (PARTITION BY region ORDER BY id) = 1 AND region = 'north'",
            "012",
        ),
        ("SELECT * FROM (SELECT * FROM sales ORDER BY day LIMIT 5) WHERE id < 10", ALL),
        ("SELECT * FROM (SELECT id, rand() AS r FROM sales) WHERE id < 10", ALL),
        ("SELECT * FROM sales TABLESAMPLE (10 PERCENT) s WHERE id < 10", ALL),
        ("SELECT id, n FROM sales LATERAL VIEW explode(array(1, 2)) t AS n WHERE id < 10 AND n = 1 ORDER BY n", "0"),
        (
            "SELECT * FROM (SELECT store, region, id FROM sales) PIVOT (sum(id) FOR region IN ('north' n)) WHERE store = 1 AND n > 0",
            "1",
        ),
        ("SELECT * FROM sales UNPIVOT (v FOR k IN (id, store)) WHERE day = '2026-01-02' AND v = 55", "1"),
        ("SELECT id FROM sales WHERE id < 20 INTERSECT SELECT id FROM updates", "01"),
        (
            "WITH RECURSIVE r AS (SELECT id FROM sales WHERE store = 1 UNION ALL SELECT id + 1 FROM r) SELECT * FROM r WHERE id = 55",
            "1",
        ),
        ("FROM sales |> EXTEND store AS s |> SET id = 1 |> DROP code |> AS t |> WHERE t.s = 5 AND id = 1", "5"),
        ("FROM sales |> AGGREGATE count(*) AS n GROUP BY store |> WHERE store = 3 |> ORDER BY n", "3"),
        ("(SELECT * FROM sales WHERE id = 1) UNION (SELECT * FROM sales WHERE id = 51) ORDER BY id", "05"),
        ("SELECT * FROM sales LIMIT 0", ""),
        ("SELECT * FROM sales WHERE id < 45 EXCEPT SELECT * FROM sales WHERE region = 'north'", "34"),
        ("SELECT id FROM sales WHERE id < 5 EXCEPT SELECT id FROM sales WHERE store = 4", "04"),
    ];
    shop().expect_files(json!({}), &cases);
}

#[test]
fn each_kind_of_join_lets_its_own_filters_through() {
    let on = |join: &str, rest: &str| format!("SELECT * FROM {join} ON s.id = u.id {rest}");
    let cases = [
        (on("sales s JOIN updates u", "WHERE u.id = 25"), "2"),
        (on("sales s LEFT JOIN updates u", "AND s.id = 25"), ALL),
        (on("sales s LEFT JOIN updates u", "WHERE u.id = 25"), "2"),
        (on("sales s LEFT JOIN updates u", "WHERE coalesce(u.id, 25) = 25"), ALL),
        (on("updates u LEFT JOIN sales s", "AND s.store = 1"), "1"),
        (on("updates u LEFT JOIN sales s", "WHERE u.id < 20"), "01"),
        (on("updates u LEFT JOIN sales s", "WHERE s.store IS NULL"), ALL),
        (on("sales s FULL JOIN updates u", "AND s.store = 1"), ALL),
        (on("sales s FULL JOIN updates u", "WHERE s.store = 1"), "1"),
        (on("sales s SEMI JOIN updates u", "AND s.store = 1"), "1"),
        (on("sales s ANTI JOIN updates u", "AND s.store = 1"), ALL),
        (on("sales s JOIN updates u", "WHERE (s.store = 1 AND note = 'a') OR (s.store = 4 AND note = 'b')"), "14"),
        (on("sales s JOIN updates u", "WHERE note = 'a' AND note = 'b'"), ""),
        ("SELECT * FROM sales JOIN updates USING (id) WHERE id = 25".into(), "2"),
        ("SELECT * FROM sales NATURAL FULL JOIN updates WHERE id = 25".into(), ALL),
        ("SELECT DISTINCT note FROM updates u LEFT JOIN sales s ON s.id = u.id".into(), ""),
        // Spark moves the semi join below the other one, where the filter on `a` is not yet known.
        (on("updates a JOIN updates u USING (id) SEMI JOIN sales s", "WHERE a.id = 25"), ALL),
        // Spark carries a filter into a cast, and never out of one.
        ("SELECT * FROM sales s JOIN updates u ON s.store = u.id WHERE u.id = 3".into(), "3"),
        ("SELECT * FROM sales s JOIN stores t ON s.id = t.number WHERE t.number = 4".into(), ALL),
    ];
    shop().expect_files(json!({}), &Vec::from_iter(cases.iter().map(|(sql, files)| (sql.as_str(), *files))));
}

#[test]
fn a_subquery_keeps_its_own_columns_apart_from_the_outer_ones() {
    let cases = [
        ("SELECT * FROM updates u WHERE EXISTS (SELECT 1 FROM sales WHERE sales.id > u.id)", ALL),
        ("SELECT * FROM updates u WHERE id < 5 AND EXISTS (SELECT 1 FROM sales WHERE id > 50)", "5"),
        ("SELECT * FROM sales s WHERE EXISTS (SELECT 1 FROM updates u WHERE u.id = s.id AND store = 1)", "1"),
        ("SELECT * FROM sales s WHERE NOT EXISTS (SELECT 1 FROM updates u WHERE u.id = s.id AND store = 1)", ALL),
        ("SELECT * FROM sales s WHERE EXISTS (SELECT count(*) FROM updates WHERE store = 1)", ALL),
        ("SELECT (SELECT max(day) FROM sales s WHERE s.id = u.id) FROM updates u WHERE u.id = 25", "2"),
        ("SELECT * FROM sales s WHERE (SELECT count(*) FROM updates u WHERE u.id = s.id AND u.id = 25) = 0", ALL),
        ("SELECT * FROM sales s WHERE (SELECT count(*) FROM updates u WHERE u.id = s.id AND u.id = 25) > 0", "2"),
        ("SELECT * FROM updates u, LATERAL (SELECT * FROM sales s WHERE s.id = u.id) WHERE u.id = 25", "2"),
        // Spark scans the outer table again, without its filter, for the values that the subquery depends on.
        ("SELECT * FROM sales s WHERE store = 1 AND id > (SELECT min(id) FROM updates u WHERE u.id < s.store)", ALL),
        ("SELECT * FROM updates u WHERE id = 25 AND NOT EXISTS (SELECT 1 FROM sales s WHERE s.id = u.id)", "2"),
        ("SELECT * FROM sales s, LATERAL (SELECT max(note) FROM updates u WHERE u.id = s.id) WHERE store = 1", ALL),
        ("store = 1 AND id IN (SELECT id FROM sales WHERE store = 5)", "15"),
    ];
    shop().expect_files(json!({}), &cases);
}

#[test]
fn nothing_but_is_not_null_is_carried_from_a_table_that_is_not_open() {
    let (bench, join) = (Bench::open(sales()), "SELECT * FROM sales s JOIN people p ON s.id = p.id");
    let cases = [
        (&format!("{join} WHERE p.id = 7 AND store < 2")[..], "01"),
        ("SELECT * FROM people p WHERE EXISTS (SELECT 1 FROM sales WHERE sales.day > p.day)", ALL),
        ("SELECT * FROM sales WHERE EXISTS (SELECT 1 FROM people WHERE store = 1)", ALL),
        ("SELECT * FROM people NATURAL LEFT JOIN sales WHERE store = 1", ALL),
        ("SELECT * FROM (SELECT * FROM sales UNION ALL SELECT * FROM people) WHERE store = 1", ALL),
    ];
    bench.expect_files(json!({}), &cases);
    let answer = bench.planned(join, json!({}));
    assert_eq!(answer.pushdown.unwrap().pushed_filters, ["IsNotNull(id)"]);
    assert_eq!(answer.totals.certainty["files"], skipmap::protocol::CertaintyName::AtMost);
}

#[test]
fn each_condition_says_whether_it_reaches_the_scan() {
    let bench = shop();
    let reaches = |sql: &str| {
        let conditions = bench.skipping(spark_query(sql), Level::Files).statement.conditions.clone();
        Vec::from_iter(conditions.into_iter().map(|(sql, reach)| format!("{sql}: {reach:?}")))
    };
    let joined = |join: &str, rest: &str| {
        reaches(&format!("select s.day, note from sales s {join} updates u on s.id = u.id {rest};"))
    };
    let key = "s.id = u.id: BothTables";
    let inner = ["s.store = 1: Reaches", "id IS NOT NULL: Inferred", "id = 7: Inferred", key];
    assert_eq!(joined("join", "where s.store = 1 and u.id = 7"), inner);
    assert_eq!(joined("left join", "and s.store = 1"), ["s.store = 1: RowsAreKept", key]);
    assert_eq!(joined("full outer join", "where s.store is null"), [key, "s.store is null: AfterOuterJoin"]);
    assert_eq!(reaches("SELECT store FROM sales GROUP BY store HAVING max(id) > 5"), ["max(id) > 5: AfterAggregate"]);
}

#[test]
fn an_outer_querys_columns_are_not_taken_for_a_subquerys() {
    shop().expect_files(
        json!({}),
        &[
            ("SELECT 1 FROM sales a, sales b WHERE a.id < 5 AND b.id < 5 AND a.id IN (SELECT id FROM updates)", "0"),
            (
                "SELECT 1 FROM sales t, LATERAL (SELECT t.id AS z FROM stores WHERE t.id > 0) x WHERE z = t.store",
                "012345",
            ),
        ],
    );
}

#[test]
fn a_filter_passes_a_window_only_on_its_key_under_its_own_name() {
    let over = |key: &str, rest: &str| {
        format!(
            "SELECT * FROM (SELECT {key}, rank() OVER (PARTITION BY store ORDER BY id) AS n FROM sales) WHERE {rest}"
        )
    };
    let ordered = "SELECT store, sum(id) OVER w FROM sales WHERE store = 1 WINDOW w AS (ORDER BY id) DISTRIBUTE BY (store) SORT BY id";
    shop().expect_files(
        json!({}),
        &[(&over("store", "store = 1"), "1"), (&over("store AS shop", "shop = 1"), "012345"), (ordered, "1")],
    );
}

#[test]
fn settings_and_variables_that_are_not_followed_weaken_the_answer() {
    let caveats = |sql: &str| shop().planned(sql, json!({})).caveats;
    let set = |setting: &str| caveats(&format!("SET {setting}; SELECT * FROM sales WHERE id = 1"));
    assert!(matches!(set("spark.databricks.delta.stats.skipping = false")[..], [skipmap::sql::Caveat::NotJudged(_)]));
    assert_eq!(set("spark.sql.shuffle.partitions = 8"), []);
    assert!(
        !caveats("DECLARE OR REPLACE VARIABLE least INT DEFAULT 20; SELECT * FROM sales WHERE id > least").is_empty()
    );
    assert_eq!(caveats("SELECT * FROM [sales] WHERE id = 1\nGO\n"), []);
}
