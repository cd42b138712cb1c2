//! The DDL for a layout, and its price.

use arrow::array::{Int64Array, StringArray, TimestampMicrosecondArray};
use serde_json::json;
use skipmap::layout::WeightedQuery;
use skipmap::model::{Error, TableName};
use skipmap::platform::{Ddl, Platform};
use skipmap::protocol::{LayoutChoices, LayoutQuestion, Report, Selection, Settings, TableRequest};

use crate::support::Bench;
use crate::support::files::{array, groups_of, parquet};
use crate::support::log::{add, bounds, commits, create, field};

fn ddl(bench: &Bench, layout: &str, name: Option<&str>) -> Ddl {
    let settings = Settings { table_name: name.and_then(TableName::parse), ..Settings::default() };
    ddl_for(bench, layout, LayoutQuestion { settings, ..LayoutQuestion::default() }).unwrap()
}

fn ddl_for(bench: &Bench, layout: &str, question: LayoutQuestion) -> Result<Ddl, Error> {
    let request = TableRequest::Layouts {
        question,
        layouts: vec![layout.into()],
        selection: Selection { layout: Some(0), query: 0 },
        most_rows: 100,
    };
    let Report::Layouts(report) = bench.ask(request).unwrap() else { panic!() };
    report.tried[0].1.clone().map(|_| report.detail.ddl.clone().unwrap())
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

/// A Delta table with these writer features, and one file of 20,000 rows.
fn delta_table(features: &[&str]) -> Bench {
    let scattered = || (0..20_000_i64).map(|n| n * 7_919 % 20_011);
    let columns = vec![
        ("n", array(Int64Array::from_iter_values(scattered()))),
        ("kind", array(Int64Array::from_iter_values(scattered().map(|n| n % 3)))),
        ("at", array(TimestampMicrosecondArray::from_iter_values(scattered().map(|n| n << 30)).with_timezone_utc())),
    ];
    let (bytes, mut actions) = (
        parquet(columns, groups_of(20_000)),
        create(&[field("n", "long"), field("kind", "long"), field("at", "timestamp")], &[]),
    );
    actions[0]["protocol"]["writerFeatures"] = json!(features);
    actions.push(add("f", json!({}), json!({"numRecords": 20_000})));
    actions[2]["add"]["size"] = bytes.len().into();
    Bench::open([commits(&[actions]), vec![("t/f".into(), bytes)]].concat())
}

fn on(platform: Platform, filter: &str, target_file_bytes: Option<u64>) -> LayoutQuestion {
    let workload = vec![WeightedQuery { sql: filter.into(), weight: 1 }];
    LayoutQuestion {
        settings: Settings { platform, ..Settings::default() },
        choices: LayoutChoices { workload, target_file_bytes, ..LayoutChoices::default() },
        ..LayoutQuestion::default()
    }
}

const LAYOUTS: [&str; 8] = [
    "OPTIMIZE",
    "ARRIVAL ORDER",
    "ORDER BY (at)",
    "SORT BY (n)",
    "ZORDER BY (n, at)",
    "CLUSTER BY (at)",
    "PARTITIONED BY (months(at))",
    "PARTITIONED BY (kind) ZORDER BY (n)",
];

#[test]
fn databricks_gets_no_setting_but_the_time_zone() {
    let bench = delta_table(&[]);
    for (layout, size) in LAYOUTS.into_iter().flat_map(|layout| [(layout, None), (layout, Some(50_000))]) {
        let mut question = on(Platform::Databricks, "at > '1970-03-01'", size);
        question.choices.row_group_bytes = size;
        let code = ddl_for(&bench, layout, question).unwrap().command.code;
        let mut settings = code.lines().filter(|line| line.starts_with("SET ") || line.starts_with("RESET "));
        assert!(settings.all(|line| line == "SET TIME ZONE 'UTC';"), "{code}");
    }
}

#[test]
fn a_tables_file_size_is_set_only_if_the_user_chose_one() {
    let bench = delta_table(&[]);
    for (platform, layout) in Platform::ALL.into_iter().flat_map(|platform| LAYOUTS.map(|layout| (platform, layout))) {
        let sets =
            |size| ddl_for(&bench, layout, on(platform, "n = 1", size)).unwrap().command.code.contains("'delta.targ");
        let is_tuned = [Platform::Databricks, Platform::Fabric20].contains(&platform);
        let is_optimized = ["OPTIMIZE", "ZORDER", "CLUSTER"].iter().any(|word| layout.contains(word));
        assert_eq!([None, Some(50_000)].map(sets), [false, is_tuned && is_optimized], "{platform:?} {layout}");
    }
}

#[test]
fn a_step_has_no_setting_that_it_does_not_need() {
    let code = |filter| ddl_for(&delta_table(&[]), "CLUSTER BY (n)", on(Platform::Delta41, filter, Some(1 << 30)));
    let plain = "ALTER TABLE t CLUSTER BY (n);\nOPTIMIZE t FULL;";
    assert_eq!(code("n = 1").unwrap().command.code, plain);
    let micros = "SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS";
    assert_eq!(code("at > '1970-03-01'").unwrap().command.code, format!("{micros};\n{plain}"));
}

#[test]
fn a_table_that_has_been_clustered_is_never_z_ordered_in_place() {
    let new_table = |features| ddl(&delta_table(features), "ZORDER BY (n)", None).new_table;
    assert_eq!([new_table(&[]), new_table(&["clustering"])], [None, Some("t_new".into())]);
}

#[test]
fn only_databricks_optimizes_a_table_that_a_catalog_manages() {
    let bench = delta_table(&["catalogManaged"]);
    let new_table = |platform, layout| ddl_for(&bench, layout, on(platform, "n = 1", None)).map(|ddl| ddl.new_table);
    assert_eq!(new_table(Platform::Delta41, "OPTIMIZE"), Err(Error::OptimizeRefused));
    assert_eq!(new_table(Platform::Delta41, "CLUSTER BY (n)"), Ok(Some("t_new".into())));
    assert_eq!(
        ["OPTIMIZE", "CLUSTER BY (n)"].map(|layout| new_table(Platform::Databricks, layout)),
        [Ok(None), Ok(None)]
    );
}

#[test]
fn a_file_size_is_either_set_or_said_to_be_the_platforms_own() {
    for (bytes, is_own) in [(256 << 20, true), (512 << 20, false)] {
        let mut question = LayoutQuestion::default();
        (question.settings.platform, question.choices.target_file_bytes) = (Platform::Databricks, Some(bytes));
        let Ddl { command, unset_file_bytes, .. } = ddl_for(&plain_folder(), "CLUSTER BY (n)", question).unwrap();
        assert_eq!((unset_file_bytes, command.code.contains(&bytes.to_string())), (is_own.then_some(bytes), !is_own));
    }
}
