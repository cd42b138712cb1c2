#[allow(dead_code, reason = "the examples write")]
pub mod disk;
pub mod files;
pub mod log;
pub mod zip;

use futures::executor::block_on;
use serde_json::json;
use skipmap::model::{Job, Unwatched};
use skipmap::protocol::script::{ScanAnswer, SimulateAnswer};
use skipmap::protocol::*;
use skipmap::source::Source;
use skipmap::workbench::{Context, Workbench};
use std::rc::Rc;

use files::Files;

/// 25 December 2026, at 01:00 UTC.
const NOW: i64 = 1_798_160_400_000;

pub struct Bench {
    workbench: Workbench,
    pub summary: Rc<Summary>,
    /// The table that requests are about.
    pub table: Option<TableId>,
}

/// The engine's own table, for tests that go below the requests.
pub fn only_table(source: &Source) -> skipmap::import::Table {
    let [only] = &block_on(skipmap::import::discover(source, &Unwatched)).unwrap()[..] else { panic!() };
    block_on(only.open(None, &Unwatched)).unwrap()
}

pub fn spark_query(predicate: &str) -> Query {
    Query { engine: Engine::Spark, ..query(predicate) }
}

pub fn query(predicate: &str) -> Query {
    Query { predicate: predicate.into(), ..Query::default() }
}

impl Bench {
    pub fn of(workbench: Workbench) -> Bench {
        Bench { workbench, summary: Rc::default(), table: None }
    }

    pub fn open(files: Files) -> Bench {
        Bench::try_open(files).unwrap()
    }

    pub fn try_open(files: Files) -> Result<Bench, Problem> {
        let mut bench = Bench::of(Workbench::default());
        bench.replace(OpenRequest::Files, files).map(|()| bench)
    }

    pub fn sample(sample: Sample) -> Bench {
        Bench::open(sample.files().unwrap())
    }

    pub fn replace(&mut self, request: OpenRequest, files: Files) -> Result<(), Problem> {
        self.bring(request, files).map(|report| assert!(matches!(report, Report::Opened(_)), "{report:?}"))
    }

    /// Gives a table's summary, or a lakehouse.
    pub fn bring(&mut self, request: OpenRequest, files: Files) -> Result<Report, Problem> {
        let context = Context { table: self.table, job: &Unwatched, now: NOW, files: Some(&Source::in_memory(files)) };
        let report = block_on(self.workbench.answer(request.into(), context))?;
        self.summary = if let Report::Opened(summary) = &report { summary.clone() } else { Rc::default() };
        self.table = matches!(report, Report::Opened(_)).then_some(self.summary.id);
        Ok(report)
    }

    pub fn at(&mut self, version: u64) -> Result<(), Problem> {
        self.replace(OpenRequest::Table { version: Some(version) }, Vec::new())
    }

    pub fn ask_as(&self, request: impl Into<Request>, job: &dyn Job) -> Result<Report, Problem> {
        block_on(self.workbench.answer(request.into(), Context { table: self.table, job, now: NOW, files: None }))
    }

    pub fn ask(&self, request: impl Into<Request>) -> Result<Report, Problem> {
        self.ask_as(request, &Unwatched)
    }

    /// Without its byte-order mark.
    pub fn csv(&self, sheet: Sheet) -> String {
        let Report::File(bytes) = self.ask(TableRequest::Csv(sheet)).unwrap() else { panic!() };
        String::from_utf8(bytes.into()).unwrap().strip_prefix('\u{FEFF}').unwrap().into()
    }

    /// Takes the arguments of `skipmap.scan`.
    pub fn scan(&self, mut arguments: serde_json::Value) -> Result<ScanAnswer, Problem> {
        arguments["list"] = true.into();
        let Report::Scan(answer) = self.ask(TableRequest::Scan(serde_json::from_value(arguments).unwrap()))? else {
            panic!()
        };
        Ok(*answer)
    }

    pub fn simulate(&self, arguments: serde_json::Value) -> Result<SimulateAnswer, Problem> {
        let Report::Simulate(answer) = self.ask(TableRequest::Simulate(serde_json::from_value(arguments).unwrap()))?
        else {
            panic!()
        };
        Ok(answer)
    }

    /// Spark's scan, to its last stage.
    pub fn spark(&self, text: &str) -> ScanAnswer {
        self.scan(json!({"where": text, "engine": "spark"})).unwrap_or_else(|problem| panic!("{text}: {problem:?}"))
    }

    /// The paths that are read, joined by spaces.
    pub fn files_read(&self, predicate: &str) -> String {
        let read = self.scan(json!({"where": predicate})).unwrap().read.unwrap();
        read.into_iter().map(|file| file.path).collect::<Vec<_>>().join(" ")
    }

    /// By footer statistics alone.
    pub fn groups_read(&self, predicate: &str) -> Vec<usize> {
        let read = self.scan(json!({"where": predicate, "depth": "row_groups"})).unwrap().read.unwrap();
        read.into_iter().flat_map(|file| file.row_groups.unwrap()).collect()
    }

    pub fn skipping(&self, query: Query, level: Level) -> Rc<Skipping> {
        let request =
            TableRequest::Skipping { query, focus: Focus { level, column: None }, order: Order::ByMin, most_rows: 100 };
        let Report::Skipping(report) = self.ask(request).unwrap() else { panic!() };
        report
    }

    pub fn reason(&self, predicate: &str, level: Level, zone: usize) -> Rc<Reason> {
        let Report::Reason(reason) = self
            .ask(TableRequest::Explain { query: query(predicate), focus: Focus { level, column: None }, zone })
            .unwrap()
        else {
            panic!()
        };
        reason
    }
}
