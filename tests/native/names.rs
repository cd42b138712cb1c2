//! Qualifiers, and the table's name in every command.

use arrow::array::{Int64Array, StringArray};
use serde_json::json;
use skipmap::model::{Error, ParseErrorKind, TableName};
use skipmap::protocol::{CheckRequest, Query, Report, Settings};
use skipmap::skipping::Level;

use crate::support::files::{array, files, groups_of, parquet};
use crate::support::log::{add, bounds, commits, create, field};
use crate::support::{Bench, query};

fn uploads() -> Bench {
    let columns = vec![("file_name", array(StringArray::from(vec!["a.csv"]))), ("n", array(Int64Array::from(vec![1])))];
    Bench::open(files([("uploads/part-0.parquet", parquet(columns, groups_of(1)))]))
}

#[test]
fn the_metadata_column_is_not_a_column_of_the_same_name() {
    let bench = uploads();
    let selects = ["", "SELECT n FROM uploads WHERE ", "SELECT n FROM uploads u WHERE u.", "uploads."];
    for start in selects {
        let predicate = format!("{start}_metadata.file_name = 'part-0.parquet'");
        assert_eq!(bench.files_read(&predicate), "part-0.parquet", "{predicate}");
        assert_ne!(bench.spark(&predicate).caveats, [], "Spark skips files by it, so this is an upper bound");
    }
}

#[test]
fn a_qualifier_is_dropped_only_if_it_names_the_table() {
    let bench = uploads();
    for predicate in
        ["uploads.n = 2", "UPLOADS.n = 2", "main.raw.uploads.n = 2", "SELECT * FROM uploads u WHERE u.n = 2"]
    {
        assert_eq!(bench.files_read(predicate), "", "{predicate}");
    }
    for predicate in ["other.n = 2", "address.n = 2", "uploads.other.n = 2", "SELECT * FROM uploads u WHERE v.n = 2"] {
        let Err(Error::Parse(parse_error)) = bench.scan(json!({"where": predicate})) else { panic!("{predicate}") };
        assert!(matches!(parse_error.kind, ParseErrorKind::NoColumn { suggestion: Some(name), .. } if name == "n"));
    }
    assert!(
        bench.scan(json!({"columns": ["uploads.n"]})).is_ok() && bench.scan(json!({"columns": ["other.n"]})).is_err()
    );
    assert!(bench.simulate(json!({"layout": "CLUSTER BY (uploads.n)"})).is_ok());
    let settings = Settings { table_name: TableName::parse("raw.other"), ..Settings::default() };
    assert_eq!(bench.skipping(Query { settings, ..query("other.n = 2") }, Level::Files).totals.files.read, 0.into());
}

#[test]
fn a_table_is_named_by_its_log_or_its_folder_or_not_at_all() {
    let name = |logged: Option<&str>, folder: &str| {
        let mut created = create(&[field("n", "long")], &[]);
        created[1]["metaData"]["name"] = logged.into();
        let log = commits(&[created, vec![add("f", json!({}), bounds("n", 0, 9))]]);
        let moved = log.into_iter().map(|(path, bytes)| (path.replacen("t/", folder, 1), bytes));
        Bench::open(moved.collect()).summary.table_name.sql()
    };
    assert_eq!(name(Some("prod.finance.sales"), "copy/"), "prod.finance.sales");
    assert_eq!([name(None, "sales/"), name(None, "país/")], ["sales", "`país`"]);
    assert_eq!([name(None, ""), name(None, "sales (1)/")], [TableName::PLACEHOLDER; 2]);
}

#[test]
fn a_statement_gives_the_table_its_catalog_and_schema() {
    let fuller = |sql: &str| match uploads().ask(CheckRequest::Predicate(sql.into(), Settings::default())) {
        Ok(Report::PredicateChecked(valid)) => valid.fuller_name.map(|name| name.sql()),
        other => panic!("{other:?}"),
    };
    assert_eq!(fuller("SELECT * FROM prod.raw.uploads WHERE n = 1").unwrap(), "prod.raw.uploads");
    assert_eq!(fuller("SELECT * FROM prod.raw.other WHERE n = 1"), None);
}
