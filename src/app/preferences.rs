//! What the browser remembers between visits.

use js_sys::{JSON, Object, Reflect};

use crate::browser::with_fields;
use crate::text::Language;

const KEY: &str = "skipmap.preferences";
const VERSION: u32 = 1;

/// `None` where the browser forbids storage.
fn storage() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok()?
}

/// The language last chosen, or else the browser's.
pub fn language() -> Language {
    let stored = storage().and_then(|storage| JSON::parse(&storage.get_item(KEY).ok()??).ok());
    let chosen = stored.and_then(|stored| Reflect::get(&stored, &"language".into()).ok()?.as_string());
    let browsers = gloo::utils::window().navigator().languages().to_vec().into_iter().filter_map(|tag| tag.as_string());
    chosen.into_iter().chain(browsers).find_map(|tag| Language::of_tag(&tag)).unwrap_or_default()
}

/// Stores the language. If that fails, the choice lasts until the tab closes.
pub fn remember(language: Language) -> Option<()> {
    let fields = [("version", VERSION.into()), ("language", language.tag().into())];
    let json = JSON::stringify(&with_fields(Object::new().into(), &fields)).ok()?;
    storage()?.set_item(KEY, &String::from(json)).ok()
}
