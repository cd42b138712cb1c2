//! What the browser remembers between visits.

use serde::{Deserialize, Serialize};

use crate::text::Language;

const KEY: &str = "skipmap.preferences";
const VERSION: u32 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Preferences {
    version: u32,
    language: String,
}

/// `None` where the browser forbids storage.
fn storage() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok()?
}

/// The language last chosen, or else the browser's.
pub fn language() -> Language {
    let stored = storage().and_then(|storage| js_sys::JSON::parse(&storage.get_item(KEY).ok()??).ok());
    let chosen =
        stored.and_then(|json| serde_wasm_bindgen::from_value::<Preferences>(json).ok()).map(|stored| stored.language);
    let browsers = gloo::utils::window().navigator().languages().to_vec().into_iter().filter_map(|tag| tag.as_string());
    chosen.into_iter().chain(browsers).find_map(|tag| Language::of_tag(&tag)).unwrap_or_default()
}

/// Where that fails, the choice lasts until the tab closes.
pub fn remember(language: Language) -> Option<()> {
    let preferences =
        serde_wasm_bindgen::to_value(&Preferences { version: VERSION, language: language.tag().into() }).ok()?;
    storage()?.set_item(KEY, &String::from(js_sys::JSON::stringify(&preferences).ok()?)).ok()
}
