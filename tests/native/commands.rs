//! The DDL for a layout, and its price.

use arrow::array::{Int64Array, StringArray};
use serde_json::json;
use skipmap::model::TableName;
use skipmap::platform::Ddl;
use skipmap::protocol::{LayoutQuestion, Report, Selection, Settings, TableRequest};

use crate::support::Bench;
use crate::support::files::{array, groups_of, parquet};
use crate::support::log::{add, bounds, commits, create, field};

fn ddl(bench: &Bench, layout: &str, name: Option<&str>) -> Ddl {
    let settings = Settings { table_name: name.and_then(TableName::parse), ..Settings::default() };
    let request = TableRequest::Layouts {
        question: LayoutQuestion { settings, ..LayoutQuestion::default() },
        layouts: vec![layout.into()],
        selection: Selection { layout: Some(0), query: 0 },
        most_rows: 100,
    };
    let Report::Layouts(report) = bench.ask(request).unwrap() else { panic!() };
    report.detail.ddl.clone().unwrap_or_else(|| panic!("{:?}", report.tried))
}

fn plain_folder() -> Bench {
    let file = |part: i64| {
        let countries = StringArray::from_iter_values((0..100).map(|n| ["BR", "PT"][n % 2]));
        let columns =
            vec![("n", array(Int64Array::from_iter_values(part * 100..part * 100 + 100))), ("país", array(countries))];
        (format!("sales/part-{part}.parquet"), parquet(columns, groups_of(100)))
    };
    Bench::open((0..4).map(file).collect())
}

#[test]
fn a_plain_folder_is_copied_to_a_table_that_keeps_statistics_and_the_price_is_the_whole_table() {
    let bench = plain_folder();
    for layout in ["OPTIMIZE", "CLUSTER BY (país)", "ZORDER BY (n)", "PARTITIONED BY (país)", "ORDER BY (n)"] {
        let Ddl { command, written_bytes, replaced_bytes, new_table, .. } = ddl(&bench, layout, None);
        assert!(!command.code.contains("dataSkipping"), "{}", command.code);
        assert_eq!((new_table.as_deref(), replaced_bytes), (Some("sales_new"), bench.summary.bytes), "{layout}");
        assert!(written_bytes.value > bench.summary.bytes / 10, "{layout}: {written_bytes:?}");
    }
}

#[test]
fn every_name_is_whole_and_quoted_where_spark_needs_it() {
    let code = ddl(&plain_folder(), "CLUSTER BY (país)", Some("prod.finance.sales")).command.code;
    let lines = Vec::from_iter(code.lines().filter(|line| !line.contains("SET ")));
    assert_eq!(
        lines,
        [
            "CREATE TABLE prod.finance.sales_new USING DELTA",
            "CLUSTER BY (`país`)",
            "AS SELECT * FROM prod.finance.sales;",
            "OPTIMIZE prod.finance.sales_new;"
        ]
    );
}

#[test]
fn a_lone_log_gets_placeholders_that_cannot_run() {
    let adds = (0..3).map(|file| add(&format!("f{file}"), json!({"p": file.to_string()}), bounds("n", 0, 9)));
    let log = commits(&[create(&[field("n", "long"), field("p", "long")], &["p"]), adds.collect()]);
    let bench = Bench::open(log.into_iter().map(|(path, bytes)| (path.replacen("t/", "", 1), bytes)).collect());
    let code = ddl(&bench, "ARRIVAL ORDER", None).command.code;
    assert!(code.contains("CREATE TABLE <new_table_name> ") && code.contains("FROM <table_name>"), "{code}");
    assert!(ddl(&bench, "OPTIMIZE", None).command.code.contains("OPTIMIZE <table_name>;"));
}

#[test]
fn a_session_setting_for_file_sizes_does_not_outlive_its_statement() {
    for layout in ["CLUSTER BY (n)", "PARTITIONED BY (país)", "ORDER BY (n)"] {
        let code = ddl(&plain_folder(), layout, None).command.code;
        let named =
            |verb| Vec::from_iter(code.lines().filter_map(|line| line.strip_prefix(verb)?.split([' ', ';']).next()));
        assert_eq!(named("SET "), named("RESET "), "{code}");
    }
}
