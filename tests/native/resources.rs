//! The answers do not depend on the number of workers, or on how much of the footers is kept.

use futures::executor::block_on;
use serde_json::json;
use skipmap::formats::{FooterUse, discover};
use skipmap::layout::WeightedQuery;
use skipmap::model::time::TimeZone;
use skipmap::model::{NoProgress, SubtaskKind};
use skipmap::platform::Platform;
use skipmap::protocol::{LayoutChoices, LayoutQuestion, TableRequest};
use skipmap::samples::Sample;
use skipmap::skipping::Level;
use skipmap::storage::Source;

use crate::support::files::{Files, array, groups_of, parquet};
use crate::support::jobs::{WithBudget, WithPool};
use crate::support::{Bench, log, spark_query};

const COLUMNS: i64 = 12;

fn wide_files() -> Files {
    let names = Vec::from_iter((0..COLUMNS).map(|column| format!("c{column}")));
    let file = |number: i64| {
        let values = |column: i64| (number * 60..number * 60 + 60).map(move |row| row * (column + 1) % 500);
        let columns = (0..COLUMNS)
            .map(|it| (&names[it as usize][..], array(arrow::array::Int64Array::from_iter_values(values(it)))));
        let pages = groups_of(20).set_data_page_row_count_limit(5).set_write_batch_size(5);
        (format!("t/day={}/{number}.parquet", number % 2), parquet(columns.collect(), pages))
    };
    (0..9).map(file).collect()
}

/// The same files, in two checkpoint parts and a commit.
fn wide_delta_table() -> Files {
    let data = wide_files();
    let add = |(number, (path, bytes)): (usize, &(String, bytes::Bytes))| {
        let mut add =
            log::add(&path[2..], json!({"day": (number % 2).to_string()}), log::bounds("c0", number * 60 % 500, 499));
        add["add"]["size"] = bytes.len().into();
        add
    };
    let adds = Vec::from_iter(data.iter().enumerate().map(add));
    let fields =
        Vec::from_iter((0..COLUMNS).map(|it| format!("c{it}")).chain(["day".into()]).map(|it| log::field(&it, "long")));
    let first = [log::create(&fields, &["day"]), adds[..3].into()].concat();
    let part = |number: u8, actions| {
        (log::log_path(1, &format!("checkpoint.{number:010}.0000000002.parquet")), log::checkpoint(actions))
    };
    [vec![part(1, &first), part(2, &adds[3..7]), (log::log_path(2, "json"), log::lines(&adds[7..]))], data].concat()
}

fn answers(bench: &Bench, texts: &[&str]) -> Vec<String> {
    let mut all = vec![format!("{:?}", bench.summary)];
    for text in texts {
        all.push(format!("{:?}", bench.scan(json!({"where": text, "engine": "spark", "verify": true})).unwrap()));
        all.extend(
            [Level::Files, Level::RowGroups].map(|level| format!("{:?}", bench.skipping(spark_query(text), level))),
        );
        let health = TableRequest::Health { name: Default::default(), platform: Platform::default(), first_column: 0 };
        all.extend([health, TableRequest::Footer(1)].map(|request| format!("{:?}", bench.ask(request).unwrap())));
    }
    all
}

const OF_WIDE: [&str; 4] = [
    "c0 = 77",
    "SELECT c3, c9 FROM t WHERE c7 < 30 AND day = 1",
    "c11 = 12 OR c0 = 1",
    "SELECT c1 FROM t WHERE c0 = 77",
];

#[test]
fn a_pool_of_any_size_changes_no_answer() {
    let pool = WithPool::default();
    let of_iceberg = [
        "customer_id = 4242 AND amount > 10",
        "state RLIKE '^R[SJ]' AND reverse(state) LIKE '_R' AND 100 / (customer_id % 50) IN (2, 4, NULL)",
        "date_format(created_at + INTERVAL 1 MONTH, 'yyyy-MM') = '2026-03'",
    ];
    for (files, texts) in
        [(wide_files(), &OF_WIDE[..]), (wide_delta_table(), &OF_WIDE), (Sample::Iceberg.files().unwrap(), &of_iceberg)]
    {
        let alone = answers(&Bench::open(files.clone()), texts);
        for size in [1, 4] {
            assert_eq!(answers(&Bench::open_as(files.clone(), pool.of_size(size)), texts), alone);
        }
    }
    let lines = (0..400).map(|n| log::add(&format!("{n}{}", "x".repeat(900)), json!({}), log::bounds("n", n, n)));
    let commits =
        log::commits(&[vec![log::create(&[log::field("n", "long")], &[])], vec![Vec::from_iter(lines); 12]].concat());
    assert_eq!(
        Bench::open_as(commits.clone(), pool.of_size(2)).files_read("n = 7"),
        Bench::open(commits).files_read("n = 7")
    );
    let suggested = |bench: Bench| {
        let workload = ["c0 = 77", "c7 < 30"].map(|sql| WeightedQuery { sql: sql.into(), weight: 1 }).into();
        let choices =
            LayoutChoices { workload, rows_per_file: Some(20), open_cost_bytes: Some(0), ..Default::default() };
        format!("{:?}", bench.ask(TableRequest::Suggest(LayoutQuestion { choices, ..Default::default() })).unwrap())
    };
    assert_eq!(suggested(Bench::open_as(wide_files(), pool.of_size(3))), suggested(Bench::open(wide_files())));
    use SubtaskKind::*;
    assert_eq!(
        pool.answered.take(),
        [Footer, Commits, CheckpointAdds, CheckpointBounds, Manifest, Rows, Arrangement].into()
    );
}

#[test]
fn footers_that_are_not_kept_change_no_answer() {
    for files in [wide_files(), wide_delta_table()] {
        let whole = answers(&Bench::open(files.clone()), &OF_WIDE);
        for budget in [0, 12_000] {
            assert_eq!(answers(&Bench::open_as(files.clone(), WithBudget(budget)), &OF_WIDE), whole);
        }
    }
}

#[test]
fn footers_stay_within_their_budget() {
    const BUDGET: u64 = 12_000;
    let found = block_on(discover(&Source::in_memory(wide_files()), &NoProgress)).unwrap();
    let mut table = block_on(found[0].open(None, &WithBudget(BUDGET))).unwrap();
    for column in 0..COLUMNS as usize {
        block_on(table.load_columns(&[column], &TimeZone::UTC, &NoProgress)).unwrap();
        block_on(table.load_footers(&Vec::from_iter(0..9), FooterUse::Statistics, &NoProgress)).unwrap();
        let kept: u64 = (0..9).map(|file| table.footer(file).unwrap().memory_bytes()).sum();
        // The column that passes the budget makes the next one evict the others.
        assert!(kept <= BUDGET * 3 / 2, "{kept} after {column}");
    }
}
