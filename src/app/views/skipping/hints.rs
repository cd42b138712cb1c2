//! Changes that would make Spark read less, each with its gain and a way to make it.

use skipmap::hints::{Gain, Hint};
use skipmap::protocol::Report;
use yew::prelude::*;

use crate::page::{Page, use_answer, use_page};
use crate::state::PageAction;
use crate::text::rich;
use crate::views::commands;

#[derive(Properties, PartialEq)]
pub struct HintsProps {
    /// The scan is up to date. Asking sooner would run it a second time.
    pub ready: bool,
}

#[component]
pub fn HintCards(props: &HintsProps) -> Html {
    let page = use_page();
    let text = page.text();
    let answer = use_answer(props.ready.then(|| page.state.hints_request()));
    // A hint for an earlier predicate would overwrite the newer one.
    let Some(Report::Hints(report)) = answer.report.filter(|_| answer.fresh && !page.state.is_stale()) else {
        return Html::default();
    };
    let card = |(hint, gain): &(Hint, Gain)| {
        let (title, advice) = text.hint(hint);
        html! {
            <section class="card hint">
                <h2>{rich(&title)}</h2>
                <p>{rich(&advice)}</p>
                {match text.gain(*gain, report.now) {
                    Some(gain) => html! { <p>{rich(&gain)}</p> },
                    None => html! { <button onclick={page.on(|_| PageAction::ScanThoroughly)}>{text.measure_gain()}</button> },
                }}
                {next_step(&page, hint)}
            </section>
        }
    };
    report.hints.iter().map(card).collect()
}

fn next_step(page: &Page, hint: &Hint) -> Html {
    let text = page.text();
    let (label, action) = match hint.clone() {
        Hint::Hidden { typed, .. } => (text.use_range(), page.on(move |_| PageAction::Rewrite(typed.clone()))),
        Hint::TypedList { typed, .. } => (text.use_typed_list(), page.on(move |_| PageAction::Rewrite(typed.clone()))),
        Hint::MissedPartition { typed, .. } => {
            (text.add_condition(), page.on(move |_| PageAction::Rewrite(typed.clone())))
        }
        Hint::Or { typed, .. } => (text.try_without(), page.on(move |_| PageAction::Rewrite(typed.clone()))),
        Hint::Overlap { layout, file_bytes, .. } => {
            (text.try_layout(&layout), page.on(move |_| PageAction::TryLayout(layout.clone(), file_bytes)))
        }
        Hint::NoStatistics { .. } | Hint::Int96 { .. } => return commands::view(text, hint.commands()),
    };
    html! { <button class="primary" onclick={action}>{label}</button> }
}
