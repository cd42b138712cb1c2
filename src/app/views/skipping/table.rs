//! Shows the chart's data as a sortable table. Only the rows near the viewport are rendered.

use skipmap::protocol::{ListedContainer, Report, Sort, SortKey, TableRequest};
use skipmap::skipping::Level;
use web_sys::Element;
use yew::prelude::*;

use crate::chart::{Controls, status_class};
use crate::page::{use_answer, use_page};
use crate::text::Text;

const ROW_HEIGHT: usize = 30;
const ROWS_FETCHED: usize = 60;
const ROWS_PER_STEP: usize = 20;
/// Browsers cap an element's height, so a longer list scrolls faster instead.
const TALLEST: usize = 8_000_000;

#[derive(Properties, PartialEq)]
pub struct ListProps {
    pub controls: Controls,
    pub verified: bool,
}

#[component]
pub fn BarTable(props: &ListProps) -> Html {
    let page = use_page();
    let (text, focus) = (page.text(), &page.state.focus);
    let (sort, start) = (use_state(Sort::default), use_state_eq(|| 0));
    let answer = use_answer(Some(TableRequest::List {
        query: page.state.query.clone(),
        focus: focus.clone(),
        sort: *sort,
        start: *start,
        count: ROWS_FETCHED,
    }));
    let Some(Report::Listing(listing)) = answer.report else { return html! { <div class="scroller" /> } };
    let pitch = (TALLEST / listing.total.max(1)).clamp(1, ROW_HEIGHT);
    let last_start = listing.total.saturating_sub(ROWS_PER_STEP);
    let onscroll = move |event: Event| {
        let first_in_sight = event.target_unchecked_into::<Element>().scroll_top().max(0) as usize / pitch;
        let first_in_sight = first_in_sight.min(last_start);
        start.set(if pitch < ROW_HEIGHT {
            first_in_sight
        } else {
            (first_in_sight / ROWS_PER_STEP * ROWS_PER_STEP).saturating_sub(ROWS_PER_STEP / 2)
        });
    };
    let heading = |label: String, key: SortKey| {
        let (sort, current) = (sort.clone(), sort.key == key);
        let direction = current.then_some(if sort.descending { "descending" } else { "ascending" });
        html! {
            <th scope="col" aria-sort={direction}>
                <button onclick={move |_| sort.set(Sort { key, descending: current && !sort.descending })}>{label}</button>
            </th>
        }
    };
    let spacer = |rows: usize| html! { <tr aria-hidden="true" class="spacer-row" style={format!("height: {}px", rows * pitch)} /> };
    html! {
        <div class="scroller" {onscroll}>
            <table class="bar-table" aria-rowcount={(listing.total + 1).to_string()} style={format!("--row: {ROW_HEIGHT}px")}>
                <thead>
                    <tr>
                        {heading(text.name(), SortKey::Name)}
                        {heading(text.verdict(), SortKey::Verdict)}
                        {heading(text.rows(), SortKey::Rows)}
                        if props.verified { <th scope="col">{text.matching()}</th> }
                        {heading(text.size(), SortKey::Bytes)}
                        for (index, column) in listing.columns.iter().enumerate() {
                            {heading(text.min_of(column), SortKey::Low(index))}
                            {heading(text.max_of(column), SortKey::High(index))}
                        }
                    </tr>
                </thead>
                <tbody>
                    {spacer(listing.start.min(listing.total))}
                    {for listing.entries.iter().zip(listing.start..).map(|(entry, index)| row(entry, index, focus.level, &props.controls, text))}
                    {spacer(listing.total.saturating_sub(listing.start + listing.entries.len()))}
                </tbody>
            </table>
        </div>
    }
}

fn row(entry: &ListedContainer, index: usize, level: Level, controls: &Controls, text: Text) -> Html {
    let name = match (level, entry.unit.group) {
        (Level::File(_), Some(group)) => text.row_group(group),
        (_, Some(group)) => format!("{} · {}", entry.path, text.row_group(group)),
        (_, None) => entry.path.clone(),
    };
    let container = entry.container;
    html! {
        <tr key={container} aria-rowindex={(index + 2).to_string()} class={(controls.selected == Some(container)).then_some("selected")}
            onclick={controls.select.reform(move |_| container)} ondblclick={controls.descend.reform(move |_| container)}>
            <th scope="row"><button title={name.clone()}>{name}</button></th>
            <td><i class={classes!("swatch", status_class(entry.status))} />{text.status(entry.status)}if let Some(stage) = entry.skipped_at { <span class="muted">{" · "}{text.stage(stage)}</span> }</td>
            <td>{entry.rows.map_or("–".into(), |rows| text.number(rows))}</td>
            if let Some(matching) = entry.matching { <td>{text.number(matching)}</td> }
            <td>{text.bytes(entry.bytes)}</td>
            for end in entry.bounds.iter().flatten() { <td>{end.as_ref().map_or("–".into(), |end| text.value(end))}</td> }
        </tr>
    }
}
