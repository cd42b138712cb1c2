//! The `WHERE` box, which every view shares.

use gloo::events::{EventListener, EventListenerOptions};
use skipmap::model::Error;
use skipmap::platform::QueryEngine;
use skipmap::protocol::{CheckRequest, Report};
use skipmap::sql::is_statement;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::controls::{Choice, TableProps, switch};
use super::sql_box::SqlBox;
use crate::page::{Page, use_answer, use_page};
use crate::state::PageAction;

pub fn engine_switch(page: &Page) -> Html {
    let choice = |label, engine| {
        Choice::new(label, page.state.query.engine == engine, page.on(move |_| PageAction::SetEngine(engine)))
    };
    switch([
        choice(page.text().spark_engine(), QueryEngine::Spark),
        choice(page.text().best_engine(), QueryEngine::Best),
    ])
}

/// Checks the typed text against whichever table and version is open, in every view.
#[component]
pub fn PredicateCheck() -> Html {
    let page = use_page();
    let state = &page.state;
    let request = CheckRequest::Predicate(state.typed.clone(), state.typed_settings());
    let answer = use_answer(state.table.as_ref().map(|_| request));
    let result = match (answer.error, answer.report) {
        (Some(error @ (Error::Parse(_) | Error::UnknownZone(_))), _) => Some(Err(error)),
        (None, Some(Report::PredicateChecked(valid))) if answer.fresh => Some(Ok(valid)),
        _ => None,
    };
    let dispatcher = state.dispatcher();
    use_effect_with((state.typed.clone(), state.typed_parameters.clone(), result), move |(typed, _, result)| {
        result.iter().for_each(|result| dispatcher.dispatch(PageAction::Checked(typed.clone(), result.clone())));
    });
    html! { <span hidden=true /> }
}

/// The browser cannot undo what the page itself wrote in the box, so the page does.
#[hook]
fn use_undo_keys(page: &Page) {
    let dispatcher = page.state.dispatcher();
    use_effect_with(page.state.can_undo(), move |can_undo| {
        let on_key = move |event: &Event| {
            let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
            let is_undo = (key.ctrl_key() || key.meta_key()) && !key.shift_key() && key.key().eq_ignore_ascii_case("z");
            let in_other_box =
                event.target_dyn_into::<Element>().is_some_and(|it| it.matches("input").unwrap_or(false));
            if is_undo && !in_other_box {
                event.prevent_default();
                dispatcher.dispatch(PageAction::Undo);
            }
        };
        let options = EventListenerOptions::enable_prevent_default();
        let listener =
            can_undo.then(|| EventListener::new_with_options(&gloo::utils::window(), "keydown", options, on_key));
        move || drop(listener)
    });
}

#[component]
pub fn PredicateBox(props: &TableProps) -> Html {
    let page = use_page();
    let state = &page.state;
    use_undo_keys(&page);
    // Until the new text is checked, the last message stays, so that the page does not jump at each key.
    let (error, inert) = match &state.checked {
        Some(Err(error)) => (Some(error.clone()), Vec::new()),
        Some(Ok(inert)) => (None, inert.clone()),
        None => (None, Vec::new()),
    };
    html! {
        <SqlBox id="where" label={if is_statement(&state.typed) { "" } else { "WHERE" }} name="WHERE" value={state.typed.clone()} on_change={page.on(PageAction::Type)} {error} {inert}
            on_undo={state.can_undo().then(|| page.on(|_| PageAction::Undo))} placeholder={page.text().predicate_placeholder(&props.table.example_predicate)} />
    }
}
