//! Small controls that several views use.

use std::rc::Rc;

use gloo::events::EventListener;
use skipmap::platform::Platform;
use skipmap::protocol::TableSummary;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlSelectElement, Node};
use yew::prelude::*;

use crate::browser::write_clipboard;
use crate::page::use_page;
use crate::state::PageAction;

#[derive(Properties, PartialEq)]
pub struct TableProps {
    pub table: Rc<TableSummary>,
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

/// A group of buttons of which one is selected.
pub fn switch(choices: impl Into<Vec<Choice>>) -> Html {
    switch_of(choices.into())
}

fn switch_of(choices: Vec<Choice>) -> Html {
    html! {
        <div class="switch" role="group">
            for choice in choices {
                <button aria-pressed={choice.chosen.to_string()} onclick={choice.choose}
                    disabled={choice.disabled.is_some()} title={choice.disabled.clone()}>{choice.label}</button>
            }
        </div>
    }
}

/// A bar filled to `share`. Any share above zero stays visible.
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
    let (toggle, close, button) = (open.clone(), open.setter(), use_node_ref());
    let to_focus = button.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            close.set(false);
            let _ = to_focus.cast::<HtmlElement>().map(|button| button.focus());
        }
    };
    html! {
        <div class="menu" ref={node} {onkeydown}>
            <button ref={button} aria-expanded={open.to_string()} onclick={move |_| toggle.set(!*toggle)}>{props.label.clone()}</button>
            if *open { <div class="card popover">{props.children.clone()}</div> }
        </div>
    }
}

#[component]
pub fn PlatformPicker() -> Html {
    let page = use_page();
    let onchange = page.on(|event: Event| {
        let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize;
        PageAction::ConfirmPlatform(Platform::ALL.get(index).copied().unwrap_or_default())
    });
    html! {
        <select aria-label={page.text().platform()} {onchange}>
            for platform in Platform::ALL {
                <option selected={platform == page.state.platform()}>{page.text().platform_name(platform)}</option>
            }
        </select>
    }
}

#[derive(Properties, PartialEq)]
pub struct SnippetProps {
    pub code: String,
}

/// Code to copy.
#[component]
pub fn Snippet(props: &SnippetProps) -> Html {
    let text = use_page().text();
    // The code that was last asked for, and whether the browser copied it.
    let (copied, block) = (use_state(|| None::<(String, bool)>), use_node_ref());
    let (code, set_copied, to_select) = (props.code.clone(), copied.setter(), block.clone());
    let onclick = move |_| {
        let (code, set_copied, to_select) = (code.clone(), set_copied.clone(), to_select.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let is_copied = write_clipboard(&code).await.is_ok();
            if let (false, Some(block), Ok(Some(selection))) =
                (is_copied, to_select.get(), gloo::utils::window().get_selection())
            {
                let _ = selection.select_all_children(&block);
            }
            set_copied.set(Some((code, is_copied)));
        });
    };
    let label = match copied.as_ref().filter(|(code, _)| *code == props.code) {
        Some((_, true)) => text.copied(),
        Some((_, false)) => text.press_copy_keys(),
        None => text.copy(),
    };
    html! {
        <div class="snippet">
            <pre tabindex="0"><code ref={block}>{&props.code}</code></pre>
            <button {onclick} aria-live="polite">{label}</button>
        </div>
    }
}
