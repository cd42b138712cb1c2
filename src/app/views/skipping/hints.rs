//! Changes that would make Spark read less, each with its gain and a way to make it.

use skipmap::protocol::{Gain, Hint, Report, Request};
use yew::prelude::*;

use crate::page::{Page, use_answer, use_page};
use crate::state::Action;
use crate::text::rich;
use crate::views::controls::Snippet;

const WRITE_MICROS: &str = "SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS";

#[derive(Properties, PartialEq)]
pub struct HintsProps {
    /// The scan is up to date. Asking sooner would run it a second time.
    pub ready: bool,
}

#[component]
pub fn HintCards(props: &HintsProps) -> Html {
    let page = use_page();
    let text = page.text();
    let answer = use_answer(props.ready.then(|| Request::Hints(page.state.query.clone())));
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
                    None => html! { <button onclick={page.on(|_| Action::LookDeeper)}>{text.measure_gain()}</button> },
                }}
                {next_step(&page, hint)}
            </section>
        }
    };
    report.hints.iter().map(card).collect()
}

fn next_step(page: &Page, hint: &Hint) -> Html {
    let text = page.text();
    let (label, value, action): (_, _, fn(String) -> Action) = match hint.clone() {
        Hint::Hidden { typed, .. } => (text.use_range(), typed, Action::Type),
        Hint::MissedPartition { typed, .. } => (text.add_condition(), typed, Action::Type),
        Hint::Or { typed, .. } => (text.try_without(), typed, Action::Type),
        Hint::Overlap { layout, file_bytes, .. } => {
            let label = text.try_layout(&layout);
            return html! { <button class="primary" onclick={page.on(move |_| Action::TryLayout(layout.clone(), file_bytes))}>{label}</button> };
        }
        Hint::NoStatistics { statement: None, .. } => {
            (text.try_layout("OPTIMIZE"), "OPTIMIZE".into(), Action::AddLayout)
        }
        Hint::NoStatistics { statement: Some(code), .. } => return html! { <Snippet {code} /> },
        Hint::Int96 { .. } => return html! { <Snippet code={WRITE_MICROS} /> },
    };
    html! { <button class="primary" onclick={page.on(move |_| action(value.clone()))}>{label}</button> }
}
