//! The Layout view: simulated layouts, and the one that is recommended.

mod detail;
mod outcomes;
mod picker;
mod settings;
mod workload;

use skipmap::layout::Scale;
use skipmap::model::Error;
use skipmap::protocol::{LayoutChoices, Layouts, Report, Selection, TableRequest, TableSummary};
use yew::prelude::*;

use super::controls::TableProps;
use super::parts::{span, term};
use super::predicate::engine_switch;
use super::status::failure;
use crate::layout_state::{LayoutAction, LayoutState};
use crate::page::{Page, use_answer, use_page};
use crate::state::PageAction;
use crate::text::rich;

pub use workload::TypedWorkload;

const LARGE_TABLE_BYTES: u64 = 2 << 40;

impl Page {
    /// A callback that changes the Layout view's choices.
    fn on_choice<E: 'static>(&self, change: impl Fn(&mut LayoutChoices, E) + 'static) -> Callback<E> {
        let choices = self.state.layout_state.choices.clone();
        self.on(move |event| {
            let mut choices = choices.clone();
            change(&mut choices, event);
            PageAction::Layout(LayoutAction::Choose(choices))
        })
    }
}

/// When other sizes or queries change the advice, the selection moves with it, unless the user chose another layout.
#[hook]
fn use_following_selection(page: &Page, report: Option<&Layouts>) {
    let advised = report
        .map(|report| report.verdict.as_ref().and_then(|it| Some((it.best?, report.tried.get(it.best?)?.0.clone()))));
    let (last, page) = (use_mut_ref(|| None::<Option<String>>), page.clone());
    use_effect_with(advised, move |advised| {
        let Some((layout, clause)) = advised.clone().map(Option::unzip) else { return };
        let LayoutState { layouts, selection, .. } = &page.state.layout_state;
        // The engine lists compaction, past the user's layouts, only while it is advised.
        let was_selected = |before: Option<String>| match selection.layout {
            Some(index) => layouts.get(index).is_none_or(|selected| Some(selected) == before.as_ref()),
            None => before.is_none(),
        };
        if last.replace(Some(clause)).is_some_and(was_selected)
            && layout != selection.layout
            && page.state.lesson.is_none()
        {
            page.state.dispatch(PageAction::Layout(LayoutAction::Select(Selection { layout, ..*selection })));
        }
    });
}

#[component]
pub fn LayoutView(props: &TableProps) -> Html {
    let page = use_page();
    let (layout_state, table, text) = (&page.state.layout_state, &props.table, page.text());
    let (answer, suggested) = (
        use_answer(Some(page.state.layouts_request())),
        use_answer(layout_state.is_suggesting.then(|| TableRequest::Suggest(page.state.layout_question()))),
    );
    let report = if let Some(Report::Layouts(report)) = &answer.report { Some(report.clone()) } else { None };
    use_following_selection(&page, report.as_deref().filter(|_| answer.fresh));
    let next = match (&suggested.report, &answer.error) {
        (Some(Report::Suggestions(found)), _) if suggested.fresh => Some(Ok(found.clone())),
        _ if suggested.error.is_some() => Some(Err(None)),
        // Cancelling a layout's first simulation removes that layout, so that the others stay usable.
        (_, Some(Error::Cancelled))
            if layout_state.layouts.len() > report.as_ref().map_or(0, |report| report.tried.len()) =>
        {
            Some(Err(Some(layout_state.layouts.len() - 1)))
        }
        _ => None,
    };
    let dispatcher = page.state.dispatcher();
    use_effect_with((next, suggested.error.clone()), move |(next, failure)| {
        failure.iter().for_each(|error| dispatcher.dispatch(PageAction::Failed(error.clone())));
        let action = next.clone().map(|next| {
            next.map_or_else(
                |last| last.map_or(LayoutAction::Suggest(false), LayoutAction::Remove),
                LayoutAction::Suggested,
            )
        });
        action.into_iter().for_each(|action| dispatcher.dispatch(PageAction::Layout(action)));
    });
    let workload = match report.as_ref().filter(|report| report.is_proposed && answer.error.is_none()) {
        Some(report) => report.queries.iter().map(|facts| facts.query.clone()).collect(),
        // Editing this list would put its statements in the link.
        None if page.state.is_typed_imported => layout_state.choices.workload.clone(),
        None => page.state.layout_question().choices.workload,
    };
    let has_bad_query = answer.error.is_some() || report.as_ref().is_some_and(|report| !report.declined.is_empty());
    html! {
        <>
            <picker::Picker {table} keys={report.as_ref().map(|report| report.keys.clone()).unwrap_or_default()} />
            if let Some(error) = &answer.error { {failure(&page, error)} }
            <div class="answer" aria-busy={(answer.is_busy() || layout_state.is_suggesting).to_string()}>
                if let Some(report) = &report {
                    <div class="beside-picture">{answer_card(&page, report, table)}{detail::picture(&page, report)}</div>
                }
                <section class="card stack comparison">
                    if let Some(report) = &report {
                        <div class="toolbar">
                            <h2>{text.layouts_compared()}</h2>
                            <span class="spacer" />
                            <div class="tools">{settings::view(&page, report, table)}{engine_switch(&page)}</div>
                        </div>
                        {outcomes::view(&page, report)}
                        {basis(&page, report, table)}
                    } else if answer.error.is_none() {
                        <p class="waiting muted">{text.working()}</p>
                    }
                    <TypedWorkload {workload} is_proposed={report.as_ref().is_some_and(|report| report.is_proposed)} is_open={has_bad_query} />
                </section>
                if let Some(report) = &report { {detail::view(&page, report)} }
            </div>
        </>
    }
}

fn answer_card(page: &Page, report: &Layouts, table: &TableSummary) -> Html {
    let (text, is_searched) = (page.text(), page.state.layout_state.is_searched());
    let scale_up =
        page.on_choice(|choices, _| choices.scale = Scale { bytes: Some(LARGE_TABLE_BYTES), ..choices.scale.clone() });
    html! {
        <section class="card headline">
            <h1 aria-live="polite">{rich(&text.verdict_sentence(report, table, is_searched))}</h1>
            <p>{rich(&text.verdict_reasons(report, table, is_searched))}</p>
            if let Some(details) = text.cost_details(report) {
                <p class="muted">{text.by_bounds_alone()}</p>
                {term(span("muted", &text.how_cost_is_counted()), &details)}
            }
            for cause in &report.declined { <div class="banner advice"><p>{rich(&text.error(cause))}</p></div> }
            if let Some(usual) = report.usual_file_bytes {
                <div class="banner advice">
                    <p>{rich(&text.smaller_files_stand_in(report, usual))}</p>
                    <button onclick={page.on_choice(move |choices, _| choices.target_file_bytes = Some(usual))}>{text.use_files_of(&text.bytes(usual))}</button>
                    <button onclick={scale_up}>{text.as_if(&text.bytes(LARGE_TABLE_BYTES))}</button>
                </div>
            }
            if let Some(days) = report.days.as_ref().filter(|days| days.real.is_none()) {
                <div class="banner advice"><p>{rich(&text.ask_for_days(days))}</p>{settings::days_field(page, days)}</div>
            }
        </section>
    }
}

fn basis(page: &Page, report: &Layouts, table: &TableSummary) -> Html {
    let text = page.text();
    html! {
        <>
            <p class="muted">{rich(&text.layout_basis(report, table))}</p>
            if !report.files_to_bring.is_empty() {
                <details class="files-to-bring">
                    <summary>{text.files_to_bring()}</summary>
                    for path in &report.files_to_bring { <p><code>{path}</code></p> }
                </details>
            }
        </>
    }
}
