//! Implicit casts with ANSI mode on and off.

use serde_json::json;
use skipmap::hints::Hint;
use skipmap::model::Type;
use skipmap::platform::Platform;
use skipmap::protocol::{Report, TableRequest};
use skipmap::sql::Caveat;

use super::shop::shop;
use crate::support::spark_query;

#[test]
fn text_beside_a_number_or_a_date_follows_the_platform() {
    let cases = [
        ("day IN ('2026-01-02', '2026-01-03')", "12", "012345"),
        ("day = '2026-01-02'", "1", "1"),
        ("store IN ('1', 2)", "12", "012345"),
        ("code IN (1, 2)", "012345", ""),
        ("store < '3000000000'", "012345", ""),
        ("id = '10' + 1", "1", "012345"),
    ];
    let bench = shop();
    for more in [json!({}), json!({"platform": "databricks"}), json!({"platform": "fabric-20", "ansi": true})] {
        bench.expect_files(more, &cases.map(|(sql, on, _)| (sql, on)));
    }
    for more in [json!({"platform": "fabric-20"}), json!({"platform": "delta-32"}), json!({"ansi": false})] {
        bench.expect_files(more, &cases.map(|(sql, _, off)| (sql, off)));
    }
    bench.expect_files(
        json!({}),
        &[("SET spark.sql.ansi.enabled = false; SELECT * FROM sales WHERE store IN ('1')", "012345")],
    );
    bench.expect_files(
        json!({"ansi": false}),
        &[("store = '1.9'", "1"), ("CAST(region AS INT) IS NULL", "012345"), ("region = 1", "")],
    );
}

#[test]
fn text_that_becomes_null_is_pointed_out() {
    let answer = shop().planned("day = '02/01/2026'", json!({"platform": "fabric-13"}));
    assert_eq!(
        (answer.totals.files.read, answer.caveats),
        (0, vec![Caveat::BecomesNull("'02/01/2026'".into(), Type::Date)])
    );
}

#[test]
fn a_platform_of_two_sparks_goes_by_the_writer() {
    let is_ansi = |writer| !Platform::Delta40.sql_rules(Some(writer), None).is_legacy;
    assert_eq!(
        ["Apache-Spark/3.5.5 Delta-Lake/3.3.2", "Apache-Spark/4.0.1 Delta-Lake/4.0.0"].map(is_ansi),
        [false, true]
    );
}

#[test]
fn a_list_of_text_gets_typed_constants_as_a_hint() {
    let mut query = spark_query("SELECT * FROM sales s WHERE s.day IN ('2026-01-02', '2026-1-3')");
    query.settings.platform = Platform::Fabric20;
    let Ok(Report::Hints(hints)) = shop().ask(TableRequest::Hints(query, 0)) else { panic!() };
    let (Hint::TypedList { typed, .. }, gain) = &hints.hints[0] else { panic!("{hints:?}") };
    assert_eq!(typed, "SELECT * FROM sales s WHERE s.day IN (DATE '2026-01-02', DATE '2026-01-03')");
    assert_eq!((hints.now.files_opened, gain.reads().unwrap().files_opened), (6.into(), 2.into()));
}
