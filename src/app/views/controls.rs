//! Small controls that several views use.

use gloo::events::EventListener;
use skipmap::protocol::Summary;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};
use yew::prelude::*;

use crate::page::use_page;

#[derive(Properties, PartialEq)]
pub struct TableProps {
    pub table: Rc<Summary>,
}

pub struct Choice {
    pub label: String,
    pub chosen: bool,
    pub choose: Callback<MouseEvent>,
    /// Why it cannot be chosen.
    pub disabled: Option<String>,
}

impl Choice {
    pub fn new(label: String, chosen: bool, choose: Callback<MouseEvent>) -> Choice {
        Choice { label, chosen, choose, disabled: None }
    }
}

/// Buttons of which one is pressed.
pub fn switch(choices: [Choice; 2]) -> Html {
    html! {
        <div class="switch" role="group">
            for choice in choices {
                <button aria-pressed={choice.chosen.to_string()} onclick={choice.choose}
                    disabled={choice.disabled.is_some()} title={choice.disabled.clone()}>{choice.label}</button>
            }
        </div>
    }
}

/// A bar filled to `share`. Anything above nothing stays visible.
pub fn meter(share: f64) -> Html {
    let width = if share > 0.0 { (share * 1000.0).clamp(10.0, 1000.0) as u32 } else { 0 };
    html! { <span class="meter"><span style={format!("width: calc({width}% / 10)")} /></span> }
}

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub label: Html,
    pub children: Html,
}

/// Closes on Escape, on a click outside, and when a table opens.
#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let (open, node) = (use_state_eq(|| false), use_node_ref());
    let (close, menu) = (open.setter(), node.clone());
    let page = use_page();
    use_effect_with(page.state.opened, move |_| {
        close.set(false);
        let listener = EventListener::new(&gloo::utils::document(), "pointerdown", move |event| {
            let target = event.target().map(JsCast::unchecked_into::<Node>);
            if !menu.cast::<Element>().is_some_and(|menu| menu.contains(target.as_ref())) {
                close.set(false);
            }
        });
        move || drop(listener)
    });
    let (toggle, close) = (open.clone(), open.setter());
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            close.set(false);
        }
    };
    html! {
        <div class="menu" ref={node} {onkeydown}>
            <button aria-expanded={open.to_string()} onclick={move |_| toggle.set(!*toggle)}>{props.label.clone()}</button>
            if *open { <div class="card popover">{props.children.clone()}</div> }
        </div>
    }
}
