//! `window.skipmap`: the same requests to the same worker as the views make.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Object, Promise, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skipmap::protocol::script::{FileRead, ScanAnswer};
use skipmap::protocol::{Count, Problem, Pushdown, Report, Request, Summary, Verified};
use wasm_bindgen::prelude::*;

use crate::intake;
use crate::opener::{Opener, Opening};
use crate::text::{Text, plain};

#[derive(Serialize)]
struct Opened<'a> {
    kind: &'a str,
    version: Option<u64>,
    files: u64,
    bytes: u64,
    rows: Option<u64>,
    row_groups: Option<u64>,
    partition_columns: &'a [String],
    clustering_columns: &'a [String],
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Scanned {
    files: Count,
    row_groups: Option<Count>,
    rows: Count<Option<u64>>,
    bytes: Count,
    rows_at_most: bool,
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
    files_opened: u64,
    at_most: Vec<String>,
}

fn bad_argument(error: impl ToString) -> Problem {
    Problem::BadArgument(error.to_string().trim_start_matches("Error: ").into())
}

pub fn to_js(answer: &impl Serialize) -> Result<JsValue, Problem> {
    answer.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(bad_argument)
}

pub fn from_js<T: DeserializeOwned>(argument: JsValue) -> Result<T, Problem> {
    serde_wasm_bindgen::from_value(if argument.is_undefined() { Object::new().into() } else { argument })
        .map_err(bad_argument)
}

fn opened(summary: &Summary, text: Text) -> Result<JsValue, Problem> {
    to_js(&Opened {
        kind: if summary.delta.is_some() { "delta" } else { "parquet" },
        version: summary.delta.as_ref().map(|delta| delta.version),
        files: summary.files,
        bytes: summary.bytes,
        rows: summary.rows,
        row_groups: summary.row_groups,
        partition_columns: &summary.partition_columns,
        clustering_columns: summary.clustering_columns(),
        notices: summary.notices.iter().map(|notice| plain(&text.notice(notice))).collect(),
    })
}

async fn call(method: &str, argument: JsValue, opener: &Opener, text: Text) -> Result<JsValue, Problem> {
    let request = match method {
        "open" => {
            let files = intake::picked(&argument).ok_or_else(|| bad_argument("files"))?;
            return opened(&*opener.open(Opening::Handed(files.into())).await?, text);
        }
        "at" => return opened(&*opener.open(Opening::Version(from_js(argument)?)).await?, text),
        "vacuum" => return crate::upkeep::vacuum(argument, opener, text).await,
        "scan" => Request::Scan(from_js(argument)?),
        _ => Request::Simulate(from_js(argument)?),
    };
    match opener.ask(request).await? {
        Report::Scan(answer) => {
            let ScanAnswer { totals, read, verified, pushdown, unproven, unproven_rows, loose_ends } = *answer;
            to_js(&Scanned {
                files: totals.files,
                row_groups: totals.row_groups,
                rows: totals.rows,
                bytes: totals.bytes,
                rows_at_most: totals.rows_at_most,
                read,
                verified,
                pushdown,
                unproven,
                unproven_rows,
                files_opened: totals.files_opened,
                at_most: loose_ends.iter().map(|end| plain(&text.loose_end(end))).collect(),
            })
        }
        Report::Simulate(answer) => to_js(&answer),
        _ => Err(Problem::Crashed),
    }
}

/// `text` follows the page's language.
pub fn install(opener: &Rc<Opener>, text: &Rc<Cell<Text>>) -> Result<bool, JsValue> {
    let api = Object::new();
    for method in ["open", "at", "scan", "simulate", "vacuum"] {
        let (opener, text) = (opener.clone(), text.clone());
        let function = Closure::<dyn Fn(JsValue) -> Promise>::new(move |argument| {
            let (opener, text) = (opener.clone(), text.get());
            wasm_bindgen_futures::future_to_promise(async move {
                call(method, argument, &opener, text)
                    .await
                    .map_err(|problem| js_sys::Error::new(&plain(&text.problem(&problem))).into())
            })
        });
        Reflect::set(&api, &method.into(), &function.into_js_value())?;
    }
    Reflect::set(&js_sys::global(), &"skipmap".into(), &api)
}
