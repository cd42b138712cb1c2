//! The layouts side by side.

use skipmap::protocol::{Layouts, Outcome};
use yew::prelude::*;

use crate::page::Page;
use crate::state::Action;
use crate::text::{Text, rich};
use crate::views::controls::meter;

pub fn view(page: &Page, report: &Layouts) -> Html {
    let text = page.text();
    let laid_out_by = page.state.table.as_ref().and_then(|table| text.laid_out_by(table));
    let headings = [
        text.layout(),
        text.partitions(),
        text.files_tab(),
        text.median_file(),
        text.small_files(),
        text.largest_partition(),
        text.predicate_reads(),
    ];
    html! {
        <div class="wide">
            <table class="outcomes">
                <thead>
                    <tr>
                        for heading in headings { <th scope="col">{heading}</th> }
                        <th scope="col" colspan="2"><span class="unseen">{text.remarks()}</span></th>
                    </tr>
                </thead>
                <tbody>
                    <tr>
                        <th scope="row">{text.as_it_is()}if let Some(clause) = laid_out_by { {" "}<code class="muted">{clause}</code> }</th>
                        {cells(text, report, &report.now, "")}
                        <td />
                    </tr>
                    for (place, (layout, outcome)) in report.tried.iter().enumerate() {
                        <tr class={(place == page.state.selected_layout).then_some("selected")} onclick={page.on(move |_| Action::SelectLayout(place))}>
                            <th scope="row"><button aria-pressed={(place == page.state.selected_layout).to_string()}><code>{layout}</code></button></th>
                            {match outcome {
                                Ok(outcome) => cells(text, report, outcome, "≈\u{A0}"),
                                Err(problem) => html! { <td colspan="7" class="refused">{rich(&text.problem(problem))}</td> },
                            }}
                            <td>
                                <button class="remove" aria-label={text.remove(layout)} onclick={page.on(move |event: MouseEvent| {
                                    event.stop_propagation();
                                    Action::RemoveLayout(place)
                                })}>{"×"}</button>
                            </td>
                        </tr>
                    }
                </tbody>
            </table>
        </div>
    }
}

/// `about` goes before each estimated figure.
fn cells(text: Text, report: &Layouts, outcome: &Outcome, about: &str) -> Html {
    let profile = &outcome.profile;
    let or_dash = |figure: Option<String>| figure.unwrap_or_else(|| "–".into());
    let share = outcome.rows_read.zip(report.rows).map(|(read, all)| read as f64 / all.max(1) as f64);
    // Where a partition is cut into files follows from their estimated size.
    let about_files = if profile.partitions == Some(profile.files) { "" } else { about };
    html! {
        <>
            <td>{or_dash(profile.partitions.map(|count| text.number(count)))}</td>
            <td>{about_files}{text.number(profile.files)}</td>
            <td>{about}{text.bytes(profile.median_file_bytes)}</td>
            <td>{about}{text.number(profile.small_files)}</td>
            <td>{or_dash(profile.largest_share.map(|share| text.percent(share)))}</td>
            <td class="reads">
                if let Some(share) = share { {meter(share)}<b>{text.percent(share)}</b> }
                {" "}<span class="muted">{about}{text.bytes(outcome.bytes_read)}</span>
            </td>
            <td>if let Some(warning) = text.warning(profile) { <span class="badge warning">{warning}</span> }</td>
        </>
    }
}
