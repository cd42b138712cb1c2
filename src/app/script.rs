//! `window.skipmap`: the same requests to the same worker as the views make.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Array, JSON, Object, Promise, Reflect};
use skipmap::protocol::script::Method;
use skipmap::protocol::{Problem, Report, Request, Summary};
use wasm_bindgen::prelude::*;

use crate::browser::{as_json, with_fields};
use crate::intake;
use crate::opener::{Opener, Opening};
use crate::text::{Text, plain};

fn list(items: &[String]) -> JsValue {
    items.iter().map(JsValue::from).collect::<Array>().into()
}

fn opened(summary: &Summary, text: Text) -> JsValue {
    let number = |number: Option<u64>| number.map_or(JsValue::NULL, |number| (number as f64).into());
    let notices = Vec::from_iter(summary.notices.iter().map(|notice| plain(&text.notice(notice))));
    let fields = [
        ("kind", if summary.delta.is_some() { "delta" } else { "parquet" }.into()),
        ("version", number(summary.delta.as_ref().map(|delta| delta.version))),
        ("files", number(Some(summary.files))),
        ("bytes", number(Some(summary.bytes))),
        ("rows", number(summary.rows)),
        ("row_groups", number(summary.row_groups)),
        ("partition_columns", list(&summary.partition_columns)),
        ("clustering_columns", list(summary.delta.as_ref().map_or(&[], |delta| &delta.clustering_paths))),
        ("notices", list(&notices)),
    ];
    with_fields(Object::new().into(), &fields)
}

async fn call(name: &str, argument: JsValue, opener: &Opener, text: Text) -> Result<JsValue, Problem> {
    let bad = |what: &str| Problem::BadArgument(what.into());
    let json =
        || as_json(&argument).map_err(|error| bad(&String::from(error.unchecked_into::<js_sys::Error>().message())));
    let method = match name {
        "scan" => Method::Scan,
        "simulate" => Method::Simulate,
        "vacuum" => Method::Vacuum,
        _ => {
            let opening = match name {
                "open" => Opening::Handed(intake::picked(&argument).ok_or_else(|| bad("files"))?.into()),
                _ => Opening::Version(json()?.parse().map_err(|_| bad("version"))?),
            };
            return Ok(opened(&*opener.open(opening).await?, text));
        }
    };
    let Report::Script(answer, loose_ends) = opener.ask(Request::Script(method, json()?)).await? else {
        return Err(Problem::Crashed);
    };
    let at_most = loose_ends.map(|ends| Vec::from_iter(ends.iter().map(|end| plain(&text.loose_end(end)))));
    let answer = JSON::parse(&answer).map_err(|_| Problem::Crashed)?;
    Ok(with_fields(answer, at_most.map(|sentences| ("at_most", list(&sentences))).as_slice()))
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
