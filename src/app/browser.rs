//! What the page needs of the browser, most of it by way of `www/browser.js`.

use js_sys::Reflect;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_file(name: &str, bytes: &[u8]);

    /// Of the charts on the page, under the view's headline and `caption`.
    #[wasm_bindgen(js_name = savePicture)]
    pub fn save_picture(name: &str, caption: &str);

    /// Whether the page came packaged with this file.
    #[wasm_bindgen(js_name = hasExtra)]
    pub fn has_extra(name: &str) -> bool;

    #[wasm_bindgen(js_name = saveExtra)]
    pub fn save_extra(name: &str);

    #[wasm_bindgen(catch, js_name = argumentAsJson)]
    pub fn as_json(argument: &JsValue) -> Result<String, JsValue>;

    /// Fails where the browser forbids it.
    #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    pub async fn write_clipboard(text: &str) -> Result<(), JsValue>;
}

pub fn with_fields(object: JsValue, fields: &[(&str, JsValue)]) -> JsValue {
    // Setting a field of a plain object cannot fail.
    fields.iter().for_each(|(name, value)| drop(Reflect::set(&object, &(*name).into(), value)));
    object
}
