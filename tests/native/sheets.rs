//! The views' tables as CSV, and the scripts' answers as JSON.

use skipmap::protocol::layouts::{Question, Weighted};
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
