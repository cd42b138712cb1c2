//! Browser services that the engine uses, and helpers for running in a browser. Native builds have substitutes.

use std::borrow::Cow;
use std::ops::Range;

/// Converts to Unicode's composed form (NFC). The browser does it, since the tables would add 50 KB to the download.
pub fn composed(text: &str) -> Cow<'_, str> {
    #[cfg(target_arch = "wasm32")]
    let compose = |text| String::from(js_sys::JsString::from(text).normalize("NFC"));
    #[cfg(not(target_arch = "wasm32"))]
    let compose = |text| String::from_iter(unicode_normalization::UnicodeNormalization::nfc(text));
    if text.is_ascii() { text.into() } else { compose(text).into() }
}

/// Converts to lower case. The browser does it, since the tables would add 6 KB to the first screen.
pub fn lowercase(text: &str) -> String {
    #[cfg(target_arch = "wasm32")]
    return js_sys::JsString::from(text).to_lower_case().into();
    #[cfg(not(target_arch = "wasm32"))]
    text.to_lowercase()
}

/// Yields to the event loop. It uses no timer, since browsers throttle timers, to once a second in a hidden tab.
pub async fn next_task() {
    let Ok(channel) = web_sys::MessageChannel::new() else { return };
    let echo = js_sys::Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    if channel.port2().post_message(&wasm_bindgen::JsValue::NULL).is_ok() {
        drop(wasm_bindgen_futures::JsFuture::from(echo).await);
    }
    channel.port1().close();
}

/// Runs a long loop as many short calls. A browser swaps in a function's optimized code only between calls.
#[inline(never)]
pub fn in_blocks(length: usize, work: &mut dyn FnMut(Range<usize>)) {
    const BLOCK: usize = 4096;
    (0..length).step_by(BLOCK).for_each(|start| std::hint::black_box(&mut *work)(start..length.min(start + BLOCK)));
}
