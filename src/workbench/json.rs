//! A script's request from JSON, and its answer as JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::model::Problem;
use crate::protocol::script::{FileRead, Method, ScanAnswer};
use crate::protocol::{Pushdown, Report, Request, Totals, Verified, upkeep};

#[derive(Serialize)]
struct Scanned {
    #[serde(flatten)]
    totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<Vec<FileRead>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<Verified>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pushdown: Option<Pushdown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unproven: Option<Vec<FileRead>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unproven_rows: Option<u64>,
}

fn bad_argument(error: serde_json::Error) -> Problem {
    Problem::BadArgument(error.to_string())
}

/// By way of a value, so that a message names no place in a text that the script never saw.
fn read<T: DeserializeOwned>(json: &str) -> Result<T, Problem> {
    serde_json::from_str::<Json>(json).and_then(serde_json::from_value).map_err(bad_argument)
}

pub fn request(method: Method, json: &str) -> Result<Request, Problem> {
    Ok(match method {
        Method::Scan => Request::Scan(read(json)?),
        Method::Simulate => Request::Simulate(read(json)?),
        Method::Vacuum => Request::Upkeep(upkeep::Request::Vacuum(read(json)?)),
    })
}

pub fn report(report: Report) -> Result<Report, Problem> {
    let (json, loose_ends) = match report {
        Report::Scan(answer) => {
            let ScanAnswer { totals, read, verified, pushdown, unproven, unproven_rows, loose_ends } = *answer;
            let scanned = Scanned { totals, read, verified, pushdown, unproven, unproven_rows };
            (serde_json::to_string(&scanned), Some(loose_ends))
        }
        Report::Simulate(answer) => (serde_json::to_string(&answer), None),
        Report::Upkeep(upkeep::Report::Vacuum(answer)) => (serde_json::to_string(&answer), None),
        _ => return Err(Problem::Crashed),
    };
    Ok(Report::Script(json.map_err(bad_argument)?, loose_ends))
}
