//! The engine as a process: a JSON command on each line of its input, and a result on each line of its output.
#![allow(clippy::unwrap_used, reason = "a driver that cannot go on should stop the comparison")]

#[path = "../native/support/disk.rs"]
mod disk;

use std::cell::Cell;
use std::path::PathBuf;

use futures::executor::block_on;
use serde::Deserialize;
use skipmap::engine::{Context, Engine};
use skipmap::model::{Error, NoProgress};
use skipmap::protocol::{OpenRequest, Report, Request};
use skipmap::samples::Sample;
use skipmap::storage::Source;

#[derive(Deserialize)]
enum Command {
    Open(PathBuf),
    Ask { request: Box<Request>, now: i64 },
    WriteSamples(PathBuf),
    WriteSample { sample: Sample, folder: PathBuf, now: i64 },
}

fn main() {
    let engine = Engine::default();
    // Each request is about the table that was opened last.
    let table = Cell::new(None);
    let answer = |request, now, files: Option<&Source>| {
        let report = block_on(engine.answer(request, Context { table: table.get(), job: &NoProgress, now, files }))?;
        if let Report::Opened(summary) = &report {
            table.set(Some(summary.id));
        }
        Ok::<_, Error>(Some(report))
    };
    for line in std::io::stdin().lines() {
        let result = match serde_json::from_str(&line.unwrap()).unwrap() {
            Command::Open(table) => answer(OpenRequest::Files.into(), 0, Some(&disk::source(&table))),
            Command::Ask { request, now } => answer(*request, now, None),
            Command::WriteSample { sample, folder, now } => {
                disk::write(&folder, sample.files_at(now).unwrap());
                Ok(None)
            }
            Command::WriteSamples(folder) => {
                Sample::SMALL.into_iter().for_each(|sample| disk::write(&folder, sample.files().unwrap()));
                Ok(None)
            }
        };
        println!("{}", serde_json::to_string(&result).unwrap());
    }
}
