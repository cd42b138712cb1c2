//! The views' tables as CSV, and the scripts' answers as JSON.

use skipmap::layout::WeightedQuery;
use skipmap::protocol::{CsvTable, Focus, LayoutQuestion};
use skipmap::samples::Sample;

use crate::support::{Bench, query};

#[test]
fn each_sheet_holds_every_line_of_its_table() {
    let bench = Bench::sample(Sample::AsArrived);
    let bars = bench.csv(CsvTable::Bars(query("pedido_id <= 2500"), Focus::default()));
    assert!(bars.starts_with("path,row_group,verdict,rows,bytes,matching_rows,pedido_id_min,pedido_id_max\r\n"));
    assert!(bars.lines().nth(1).unwrap().ends_with(",,1,2500"), "{bars}");
    assert_eq!((bars.lines().count(), bars.to_lowercase().matches(",skipped,").count()), (25, 23));
    assert_eq!(bench.csv(CsvTable::Columns).lines().count(), 8);
    assert_eq!(bench.csv(CsvTable::Commits(Default::default())).lines().count(), 25);
}

#[test]
fn a_query_cannot_become_a_formula() {
    let mut question = LayoutQuestion::default();
    question.choices.workload.push(WeightedQuery { sql: "-valor < 1 AND estado IN ('RS', \"SP\")".into(), weight: 1 });
    let csv = Bench::sample(Sample::AsArrived).csv(CsvTable::Layouts(question, vec!["OPTIMIZE".into()]));
    assert!(csv.contains("\r\nOPTIMIZE,\"'-valor < 1 AND estado IN ('RS', \"\"SP\"\")\",statistics,"), "{csv}");
}
