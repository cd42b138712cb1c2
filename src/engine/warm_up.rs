//! Answers a few small questions ahead of the user's first. A browser compiles each function when it is first called.

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::{Context, Engine};
use crate::formats::FlatColumn;
use crate::formats::parquet::writing;
use crate::model::{Error, FileError, Job, Task, Type, Value};
use crate::protocol::{OpenRequest, Query, Report, Request, SimulateArguments, TableRequest};
use crate::storage::Source;

const COMMIT: &str = r#"{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
{"metaData":{"partitionColumns":[],"schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"a\",\"type\":\"long\"}]}"}}
{"add":{"path":"a.parquet","size":1,"stats":"{\"numRecords\":1,\"minValues\":{\"a\":1},\"maxValues\":{\"a\":1}}"}}"#;
const PREDICATE: &str = "a BETWEEN 2 AND 3";

fn parquet_file() -> Result<Bytes, Error> {
    let columns: [FlatColumn; 3] = [
        ("a", Type::Long, Box::new(|row| Some(Value::Number(row as i128)))),
        ("b", Type::Double, Box::new(|row| Some(Value::float(row as f64)))),
        ("c", Type::String, Box::new(|_| Some(Value::text("c")))),
    ];
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    writing::write(&columns, 64, 4, properties).map_err(|error| FileError::damaged(error).at(""))
}

fn skipping(verify: bool) -> TableRequest {
    let query = Query { predicate: PREDICATE.into(), verify, ..Query::default() };
    TableRequest::Skipping { query, focus: Default::default(), order: Default::default(), most_rows: 1 }
}

/// Opens one file as a table, and returns the answer to the last request.
async fn answer(path: &str, bytes: Bytes, requests: Vec<TableRequest>, job: &dyn Job) -> Result<Report, Error> {
    let (engine, files) = (Engine::default(), Source::in_memory([(path.into(), bytes)]));
    let context = Context::new(None, job, 0, Some(&files));
    let mut report = engine.answer(Request::Open(OpenRequest::Files), context).await?;
    let table = if let Report::Opened(table) = &report { Some(table.id) } else { None };
    for request in requests {
        job.pause(Task::Listing.at(0, 0)).await?;
        report = engine.answer(Request::Table(request), Context { table, ..context }).await?;
    }
    Ok(report)
}

pub async fn warm_up(job: &dyn Job) -> Result<Report, Error> {
    job.pause(Task::Listing.at(0, 0)).await?;
    answer("t/_delta_log/00000000000000000000.json", COMMIT.into(), vec![skipping(false)], job).await?;
    job.pause(Task::Listing.at(0, 0)).await?;
    let simulate = TableRequest::Simulate(SimulateArguments {
        layout: Some("ZORDER BY (a, b)".into()),
        r#where: Some(vec![PREDICATE.into()]),
        rows_per_file: Some(16),
        ..SimulateArguments::default()
    });
    answer("a.parquet", parquet_file()?, vec![skipping(true), simulate], job).await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::NoProgress;

    #[test]
    fn it_gets_as_far_as_a_layout() {
        assert!(matches!(futures::executor::block_on(warm_up(&NoProgress)), Ok(Report::Simulate(_))));
    }
}
