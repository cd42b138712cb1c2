//! Lets the user drop files anywhere in the window.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::DataTransfer;
use yew::prelude::*;

use crate::file_input;
use crate::opener::Opening;
use crate::page::use_page;

/// Dragged text is left to the browser, so that it can land in a box.
fn files_in(event: &Event) -> Option<DataTransfer> {
    event.unchecked_ref::<DragEvent>().data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))
}

#[component]
pub fn DropZone() -> Html {
    let page = use_page();
    let text = page.text();
    let hovering = use_state_eq(|| false);
    let set_hovering = hovering.setter();
    use_effect_with((), move |()| {
        let listen = |name: &'static str| {
            let (page, hovering) = (page.clone(), set_hovering.clone());
            EventListener::new_with_options(
                &gloo::utils::window(),
                name,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    let Some(transfer) = files_in(event) else { return };
                    event.prevent_default();
                    let left_window =
                        name == "dragleave" && event.unchecked_ref::<DragEvent>().related_target().is_none();
                    hovering.set(name != "drop" && !left_window);
                    if name == "drop" {
                        page.open(Opening::Dropped(file_input::dropped(&transfer)));
                    }
                },
            )
        };
        let listeners = ["dragenter", "dragover", "dragleave", "drop"].map(listen);
        move || drop(listeners)
    });
    html! { if *hovering { <div class="drop-overlay">{text.drop_to_open()}</div> } }
}
