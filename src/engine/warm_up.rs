//! Answers a small query ahead of the user's first. A browser compiles each function when it is first called.

use super::{Context, Engine};
use crate::model::{Error, Job, Task};
use crate::protocol::{OpenRequest, Query, Report, Request, TableRequest};
use crate::storage::Source;

const COMMIT: &str = r#"{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
{"metaData":{"partitionColumns":[],"schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"a\",\"type\":\"long\"}]}"}}
{"add":{"path":"a.parquet","size":1,"stats":"{\"numRecords\":1,\"minValues\":{\"a\":1},\"maxValues\":{\"a\":1}}"}}"#;

pub async fn warm_up(job: &dyn Job) -> Result<Report, Error> {
    job.pause(Task::Listing.at(0, 0)).await?;
    let (engine, log) = (Engine::default(), [("t/_delta_log/00000000000000000000.json".into(), COMMIT.into())]);
    let files = Source::in_memory(log);
    let context = Context::new(None, job, 0, Some(&files));
    let Report::Opened(table) = engine.answer(Request::Open(OpenRequest::Files), context).await? else {
        return Err(Error::NoTableFound);
    };
    let query = Query { predicate: "a BETWEEN 2 AND 3".into(), ..Query::default() };
    let skipping = TableRequest::Skipping { query, focus: Default::default(), order: Default::default(), most_rows: 1 };
    engine.answer(Request::Table(skipping), Context { table: Some(table.id), ..context }).await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::NoProgress;

    #[test]
    fn it_gets_as_far_as_a_chart() {
        assert!(matches!(futures::executor::block_on(warm_up(&NoProgress)), Ok(Report::Skipping(_))));
    }
}
