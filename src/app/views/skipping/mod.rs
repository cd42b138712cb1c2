//! The Skipping view: what a predicate reads, and why.

mod bars;
mod filters;
mod headline;
mod hints;
mod reason;
mod run_time;
mod statement;
mod table;

use skipmap::model::Error;
use skipmap::platform::QueryEngine;
use skipmap::protocol::Report;
use skipmap::skipping::Level;
use yew::prelude::*;

use super::controls::TableProps;
use super::parameters;
use super::predicate::{PredicateBox, engine_switch};
use super::status::failure;
use crate::page::{Page, use_answer, use_page};
use crate::state::PageAction;
use crate::text::rich;

#[component]
pub fn SkippingView(props: &TableProps) -> Html {
    let page = use_page();
    let (state, text, table) = (&page.state, page.text(), &props.table);
    let answer = use_answer(Some(state.skipping_request()));
    let report = if let Some(Report::Skipping(report)) = &answer.report { Some(report) } else { None };
    // Until the user selects a bar, the first one with the most important status is explained.
    let suggested = report
        .and_then(|report| report.scene.rows.iter().rev().max_by_key(|(_, status)| *status))
        .map(|(container, _)| *container);
    let selected = state.selected.or(suggested);
    let verify = state.query.verify;
    // Cancelling verification is not an error: the answer without it is still valid.
    let dispatcher = state.dispatcher();
    use_effect_with(verify && answer.error == Some(Error::Cancelled), move |stopped| {
        if *stopped {
            dispatcher.dispatch(PageAction::Verify(false));
        }
    });
    html! {
        <>
            <div class="question">
                <PredicateBox {table} />
                {engine_switch(&page)}
                <button aria-pressed={verify.to_string()} onclick={page.on(move |_| PageAction::Verify(!verify))}
                    disabled={!table.has_all_data()} title={(!table.has_all_data()).then(|| text.verify_needs_data())}>{text.verify()}</button>
            </div>
            {parameters::view(&page)}
            if let Some(error) = answer.error.as_ref().filter(|_| !state.is_stale()) { {failure(&page, error)} }
            if let Some(report) = report {
                <div class={classes!("answer", (state.is_stale() || answer.error.is_some()).then_some("stale"))}
                    aria-busy={answer.is_busy().to_string()}>
                    {headline::view(&page, report, table)}
                    if report.statement.has_run_time { <run_time::RunTimeCards ready={answer.fresh} /> }
                    if !report.statement.scans.is_empty() { <div class="split">
                        <div class="stack">
                            {bars::view(&page, report, table, selected)}
                            if report.engine == QueryEngine::Spark && report.filtered { {filters::view(report, text)} }
                        </div>
                        <aside class={(state.selected.is_none() && state.lesson.is_none()).then_some("hints-first")}>
                            {filters::conditions(report, table, text)}
                            if let Some(container) = selected {
                                <reason::ReasonCard level={report.level} {container} ready={answer.fresh} />
                            }
                            if report.level == Level::Files { {other_order(&page)} }
                            if report.engine == QueryEngine::Spark { <hints::HintCards ready={answer.fresh} /> }
                        </aside>
                    </div> }
                </div>
            } else if answer.error.is_none() {
                <p class="waiting muted">{text.working()}</p>
            }
        </>
    }
}

fn other_order(page: &Page) -> Html {
    let untouched = page.state.recipe().filter(|recipe| recipe.operations.is_empty() && page.state.lesson.is_none());
    let recipe = untouched.filter(|recipe| recipe.predicate() == page.state.query.predicate);
    let Some((remark, action, other)) = recipe.and_then(|recipe| page.text().other_order(recipe)) else {
        return Html::default();
    };
    html! {
        <section class="card other-order">
            <p>{rich(&remark)}</p>
            <button class="primary" onclick={page.on_sample(other, page.state.sample_names())}>{action}</button>
        </section>
    }
}
