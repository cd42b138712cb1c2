//! The worker's end of the channel to the page.

use skipmap::protocol::ToPage;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::DedicatedWorkerGlobalScope;

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn post(message: &ToPage) {
    if let Err(error) = message.to_js().map_err(JsValue::from).and_then(|message| scope().post_message(&message)) {
        gloo::console::error!(error);
    }
}
