//! What crosses between the page and the worker, as JavaScript values that `postMessage` can clone.

use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::{Serializer, from_value};
use wasm_bindgen::JsValue;

use super::query::TableId;
use super::report::Report;
use super::request::Request;
use crate::model::{Error, Progress};

/// A message to the worker. `File` objects cannot be serialized, so they are posted alongside it.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// A batch of files for the request `id`, which is sent afterwards.
    Files {
        id: u32,
        paths: Vec<String>,
    },
    /// `now` is in epoch milliseconds.
    Ask {
        id: u32,
        table: Option<TableId>,
        request: Box<Request>,
        now: i64,
    },
    Cancel {
        id: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToPage {
    Progress {
        id: u32,
        progress: Progress,
    },
    Done {
        id: u32,
        result: Box<Result<Report, Error>>,
    },
    /// The worker has panicked, and must be replaced.
    Died,
}

/// A damaged file can claim a count that a JavaScript number cannot hold.
const SERIALIZER: Serializer = Serializer::new().serialize_large_number_types_as_bigints(true);

impl ToWorker {
    pub fn to_js(&self) -> Result<JsValue, serde_wasm_bindgen::Error> {
        self.serialize(&SERIALIZER)
    }

    pub fn from_js(message: JsValue) -> Result<ToWorker, serde_wasm_bindgen::Error> {
        from_value(message)
    }
}

impl ToPage {
    pub fn to_js(&self) -> Result<JsValue, serde_wasm_bindgen::Error> {
        self.serialize(&SERIALIZER)
    }

    pub fn from_js(message: JsValue) -> Result<ToPage, serde_wasm_bindgen::Error> {
        from_value(message)
    }
}
