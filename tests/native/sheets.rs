//! The views' tables as CSV, and the scripts' answers as JSON.

use skipmap::protocol::layouts::{Question, Weighted};
use skipmap::protocol::script::Method;
use skipmap::protocol::*;

use crate::support::{Bench, query};

#[test]
fn each_sheet_holds_every_line_of_its_table() {
    let bench = Bench::sample(Sample::AsArrived);
    let bars = bench.csv(Sheet::Bars(query("pedido_id <= 2500"), Focus::default()));
    assert!(bars.starts_with("path,row_group,verdict,rows,bytes,matching_rows,pedido_id_min,pedido_id_max\r\n"));
    assert!(bars.lines().nth(1).unwrap().ends_with(",,1,2500"), "{bars}");
    assert_eq!((bars.lines().count(), bars.to_lowercase().matches(",skipped,").count()), (25, 23));
    assert_eq!(bench.csv(Sheet::Columns).lines().count(), 8);
    assert_eq!(bench.csv(Sheet::Commits(Default::default())).lines().count(), 25);
}

#[test]
fn a_query_cannot_become_a_formula() {
    let mut question = Question::default();
    question.choices.workload.push(Weighted { sql: "-valor < 1 AND estado IN ('RS', \"SP\")".into(), weight: 1 });
    let csv = Bench::sample(Sample::AsArrived).csv(Sheet::Layouts(question, vec!["OPTIMIZE".into()]));
    assert!(csv.contains("\r\nOPTIMIZE,\"'-valor < 1 AND estado IN ('RS', \"\"SP\"\")\",statistics,"), "{csv}");
}

#[test]
fn a_script_gets_only_the_fields_that_it_asked_for_and_is_told_of_a_wrong_type() {
    let bench = Bench::sample(Sample::AsArrived);
    let scan = |json: &str| bench.ask(Request::Script(Method::Scan, json.into()));
    let Ok(Report::Script(answer, _)) = scan(r#"{"where": "pedido_id = 1", "depth": "files"}"#) else { panic!() };
    assert!(answer.starts_with(r#"{"files":{"total":24,"read":1},"row_groups":null,"#) && !answer.contains("verified"));
    let wrong = "invalid type: integer `1`, expected a string";
    assert_eq!(scan(r#"{"where": 1}"#), Err(Problem::BadArgument(wrong.into())));
}
