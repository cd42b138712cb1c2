//! Random statements on random tables, against a brute-force evaluation that shares no code with the planner.

mod ast;
mod dice;
mod expressions;
mod generator;
mod lakehouse;
mod oracle;
mod printer;

use proptest::strategy::Just;
use serde_json::json;
use skipmap::protocol::{Report, RunTimeObstacle, ScanAnswer, TableRequest};

use crate::support::property::check_each;
use crate::support::{Bench, spark_query};
use ast::{Dml, Statement};
use dice::{Rolled, rolls};
use lakehouse::{Lakehouse, TABLES, lakehouse, thinned};
use oracle::Oracle;

/// For each setup.
const LAKEHOUSES: u32 = 8;
const MOST_STATEMENTS: usize = 20;
const MOST_WRITES: usize = 12;

#[derive(Clone, Copy, Debug)]
struct Setup {
    engine: &'static str,
    /// The table in use is the only one that is open.
    is_alone: bool,
}

/// Planning takes most of the time, so each setup gets statements of its own.
const SETUPS: [Setup; 4] = [
    Setup { engine: "best", is_alone: false },
    Setup { engine: "spark", is_alone: false },
    Setup { engine: "best", is_alone: true },
    Setup { engine: "spark", is_alone: true },
];

#[test]
fn no_file_that_can_affect_the_result_is_skipped() {
    let (mut tried, mut skipping, mut pruning) = (0, 0, 0);
    // The statements shrink first, since every later step is quick once only one is left.
    let cases = SETUPS.map(|setup| (rolls(MOST_STATEMENTS, generator::statement), lakehouse(), Just(setup)));
    check_each(LAKEHOUSES, cases, |(statements, data, setup)| {
        let benches = setup.open(&data);
        for Rolled(statement) in statements {
            let seen = check_skipping(&statement, &data, &benches, setup);
            tried += 1;
            skipping += usize::from(seen.skips && seen.has_rows);
            pruning += usize::from(seen.prunes_dynamically);
        }
    });
    assert!(skipping * 5 > tried, "only {skipping} of {tried} statements skip a file and give rows");
    assert!(pruning > 0, "none of {tried} statements prunes dynamically");
}

#[test]
fn dml_counts_the_rows_that_it_changes() {
    let (mut tried, mut counted, mut partial) = (0, 0, 0);
    let setups = SETUPS.into_iter().filter(|setup| !setup.is_alone);
    let cases = setups.map(|setup| (rolls(MOST_WRITES, generator::dml), lakehouse(), Just(setup)));
    check_each(LAKEHOUSES, cases, |(statements, data, setup)| {
        let benches = setup.open(&data);
        for Rolled(dml) in statements {
            let report = benches[dml.table].ask(TableRequest::RunTime(spark_query(&dml.to_string())));
            let Ok(Report::RunTime(run_time)) = report else { panic!("{dml}: {report:?}") };
            tried += 1;
            // That Delta fails a MERGE is an answer too.
            counted += usize::from(run_time.writes[0].rewrite == Err(RunTimeObstacle::MultipleMatches));
            if let Some(changed) = check_rows_changed(&dml, &data, &benches, setup) {
                counted += 1;
                partial += usize::from((1..data[dml.table].concat().len() as u64).contains(&changed));
            }
        }
    });
    assert!(counted * 5 > tried * 3, "only {counted} of {tried} statements get a count");
    assert!(partial * 4 > counted, "only {partial} of {counted} statements change some rows and leave others");
}

impl Setup {
    /// A bench for each table, with that table in use.
    fn open(self, data: &Lakehouse) -> Vec<Bench> {
        let files = Vec::from_iter(TABLES.iter().zip(data).map(|(table, data)| table.write(data)));
        let open = |table: usize| match self.is_alone {
            true => Bench::open(files[table].clone()),
            false => Bench::choosing(files.concat(), TABLES[table].name),
        };
        (0..TABLES.len()).map(open).collect()
    }

    fn scan(self, bench: &Bench, sql: &str) -> ScanAnswer {
        let answer = bench.scan(json!({"where": sql, "engine": self.engine}));
        answer.unwrap_or_else(|error| panic!("{sql} is refused in {self:?}: {error:?}"))
    }
}

/// What a statement has put to the test.
#[derive(Default)]
struct Seen {
    has_rows: bool,
    skips: bool,
    prunes_dynamically: bool,
}

fn check_skipping(statement: &Statement, data: &Lakehouse, benches: &[Bench], setup: Setup) -> Seen {
    let sql = statement.to_string();
    let mut seen = Seen { has_rows: !Oracle(data).result(statement).is_empty(), ..Seen::default() };
    // A table that is not named could be taken for one that is, by its columns.
    for &table in &statement.tables {
        let check_reading = |data: &Lakehouse, read: &[String], list: &str| {
            let skipped = Vec::from_iter((0..data[table].len()).filter(|file| !read.contains(&file.to_string())));
            let mut left = data.clone();
            skipped.iter().for_each(|file| left[table][*file].clear());
            assert_eq!(
                Oracle(&left).result(statement),
                Oracle(data).result(statement),
                "{sql} needs one of the files {skipped:?} of {}, which `{list}` lacks in {setup:?}, on {data:?}",
                TABLES[table].name
            );
        };
        let answer = setup.scan(&benches[table], &sql);
        let read = Vec::from_iter(answer.read.unwrap().into_iter().map(|file| file.path));
        if read.len() < data[table].len() {
            seen.skips = true;
            check_reading(data, &read, "read");
            // A file is skipped on its own metadata, so the verdict holds with fewer rows too, where fewer can mask it.
            thinned(data).for_each(|data| check_reading(&data, &read, "read"));
        }
        if let Some(dynamic) = answer.dynamic.map(|dynamic| dynamic.read.unwrap()) {
            seen.prunes_dynamically |= dynamic.len() < read.len();
            check_reading(data, &dynamic, "dynamic.read");
        }
    }
    seen
}

/// `None` where Skipmap says that it cannot compute the count, as for a `LIMIT` or a `sum` in a subquery.
fn check_rows_changed(dml: &Dml, data: &Lakehouse, benches: &[Bench], setup: Setup) -> Option<u64> {
    let sql = dml.to_string();
    let changed = setup.scan(&benches[dml.table], &sql).writes[0].rows_changed?;
    assert_eq!(changed, Oracle(data).rows_changed(dml), "{sql} in {setup:?}");
    Some(changed)
}
