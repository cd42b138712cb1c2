//! The `WHERE` box, which every view shares.

use skipmap::protocol::{Engine, Problem, Report, Request, Summary, Type, is_statement};
use yew::prelude::*;

use super::controls::{Choice, TableProps, switch};
use super::sql_box::SqlBox;
use crate::page::{Page, use_answer, use_page};
use crate::state::Action;

fn example(table: &Summary) -> String {
    let condition = |(name, ty): &(String, Type)| match ty {
        Type::String => Some(format!("{name} = 'abc'")),
        _ if ty.is_time() => Some(format!("{name} >= '2026-01-01'")),
        _ => ty.is_number().then(|| format!("{name} > 100")),
    };
    table.columns.iter().find_map(condition).unwrap_or_else(|| "a > 100".into())
}

pub fn engine_switch(page: &Page) -> Html {
    let choice = |label, engine| {
        Choice::new(label, page.state.query.engine == engine, page.on(move |_| Action::SetEngine(engine)))
    };
    switch([choice(page.text().spark_engine(), Engine::Spark), choice(page.text().best_engine(), Engine::Best)])
}

#[component]
pub fn PredicateBox(props: &TableProps) -> Html {
    let page = use_page();
    let state = &page.state;
    let answer = use_answer(Some(Request::CheckPredicate(state.typed.clone(), state.query.settings.clone())));
    let result = match (answer.problem, answer.report) {
        (Some(problem @ (Problem::Mistake(_) | Problem::UnknownZone(_))), _) => Some(Err(problem)),
        (None, Some(Report::PredicateChecked(inert))) if answer.fresh => Some(Ok(inert)),
        _ => None,
    };
    let dispatcher = state.dispatcher();
    use_effect_with((state.typed.clone(), result), move |(typed, result)| {
        result.iter().for_each(|result| dispatcher.dispatch(Action::Checked(typed.clone(), result.clone())));
    });
    // Until the new text is checked, the last message stays, so that the page does not jump at each key.
    let (problem, inert) = match &state.checked {
        Some(Err(problem)) => (Some(problem.clone()), Vec::new()),
        Some(Ok(inert)) => (None, inert.clone()),
        None => (None, Vec::new()),
    };
    html! {
        <SqlBox id="where" label={if is_statement(&state.typed) { "" } else { "WHERE" }} name="WHERE" value={state.typed.clone()} on_change={page.on(Action::Type)} {problem} {inert}
            placeholder={page.text().predicate_placeholder(&example(&props.table))} />
    }
}
