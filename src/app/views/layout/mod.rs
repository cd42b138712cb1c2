//! Partitionings tried on the table's rows.

mod comparison;
mod outcomes;
mod picker;

use skipmap::protocol::{Layouts, Problem, Query, Report, Request};
use yew::prelude::*;

use super::controls::TableProps;
use super::predicate::PredicateBox;
use super::status::failure;
use crate::chart::MOST_ROWS;
use crate::page::{Page, use_answer, use_page};
use crate::state::Action;
use crate::text::rich;

#[component]
pub fn LayoutView(props: &TableProps) -> Html {
    let page = use_page();
    let (state, table) = (&page.state, &props.table);
    let query = Query { verify: false, ..state.query.clone() };
    let request = Request::Layouts {
        query,
        layouts: state.layouts.clone(),
        selected: state.selected_layout,
        most_rows: MOST_ROWS,
    };
    let answer = use_answer(table.has_all_data().then_some(request));
    // Cancelling a layout's first run takes it back, so that the others stay usable.
    let known = if let Some(Report::Layouts(report)) = &answer.report { report.tried.len() } else { 0 };
    let dispatcher = state.dispatcher();
    use_effect_with((answer.problem == Some(Problem::Cancelled), state.layouts.len()), move |&(cancelled, count)| {
        if cancelled && count > known {
            dispatcher.dispatch(Action::RemoveLayout(count - 1));
        }
    });
    if !table.has_all_data() {
        let problem = Problem::NeedsDataFiles { missing: table.files - table.files_at_hand, total: table.files };
        return html! { <section class="card headline"><h1>{page.text().layout_invitation()}</h1><p>{page.text().problem(&problem)}</p></section> };
    }
    html! {
        <>
            <div class="two-questions">
                <picker::Picker {table} />
                <PredicateBox {table} />
            </div>
            if let Some(problem) = &answer.problem { {failure(&page, problem)} }
            if let Some(Report::Layouts(report)) = &answer.report {
                <div class={classes!("answer", state.is_stale().then_some("stale"))} aria-busy={(!answer.fresh && answer.problem.is_none()).to_string()}>
                    <section class="card headline">
                        {headline(&page, report)}
                        {outcomes::view(&page, report)}
                    </section>
                    if let Some(comparison) = &report.comparison { {comparison::view(&page, report, comparison, table)} }
                </div>
            }
        </>
    }
}

fn headline(page: &Page, report: &Layouts) -> Html {
    let text = page.text();
    let selected =
        report.comparison.as_ref().and_then(|comparison| report.tried.get(comparison.selected)?.1.as_ref().ok());
    let Some(outcome) = selected else {
        return html! { <><h1>{text.layout_invitation()}</h1><p class="muted">{text.layout_how()}</p></> };
    };
    html! {
        <>
            if page.state.is_stale() { <span class="badge">{text.stale()}</span> }
            <h1 aria-live="polite">{rich(&text.layout_headline(report, outcome))}</h1>
            if let Some(caution) = text.too_small_to_partition(report.now.profile.bytes) { <p>{caution}</p> }
            <p class="muted">{text.layout_basis(report)}</p>
        </>
    }
}
