//! The layouts side by side: their totals first, and then what single queries read.

use std::ops::Range;

use skipmap::layout::LayoutOutcome;
use skipmap::protocol::{Layouts, Selection};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::layout_state::LayoutAction;
use crate::page::Page;
use crate::state::PageAction;
use crate::text::{Noun, Text, rich};
use crate::views::controls::meter;

const MOST_QUERY_COLUMNS: usize = 2;

/// The queries that get a column: all of a few, or else the selected one.
fn shown(report: &Layouts) -> Range<usize> {
    let (count, selected) = (report.queries.len(), report.detail.selection.query);
    if count <= MOST_QUERY_COLUMNS { 0..count } else { selected..selected + 1 }
}

fn query_heading(page: &Page, report: &Layouts, query: usize) -> Html {
    let (selection, asked) = (report.detail.selection, &report.queries[query].query);
    let select = move |query| PageAction::Layout(LayoutAction::Select(Selection { query, ..selection }));
    if report.queries.len() <= MOST_QUERY_COLUMNS {
        return html! {
            <button title={asked.sql.clone()} aria-pressed={(query == selection.query).to_string()} onclick={page.on(move |_| select(query))}>
                if asked.weight > 1 { <b>{asked.weight}{"× "}</b> }<code>{asked.name()}</code>
            </button>
        };
    }
    let onchange = page
        .on(move |event: Event| select(event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize));
    html! {
        <select aria-label={page.text().query_shown()} title={asked.sql.clone()} {onchange}>
            for (index, facts) in report.queries.iter().enumerate() {
                <option selected={index == query}>{index + 1}{". "}{facts.query.name()}</option>
            }
        </select>
    }
}

pub fn view(page: &Page, report: &Layouts) -> Html {
    let (text, selection) = (page.text(), report.detail.selection);
    let select = |selection| page.on(move |_| PageAction::Layout(LayoutAction::Select(selection)));
    let row = |layout: Option<usize>, name: Html, cells: Html| {
        let is_selected = layout == selection.layout;
        let remove = |index| {
            page.on(move |event: MouseEvent| {
                event.stop_propagation();
                PageAction::Layout(LayoutAction::Remove(index))
            })
        };
        html! {
            <tr class={is_selected.then_some("selected")} onclick={select(Selection { layout, ..selection })}>
                <th scope="row"><button aria-pressed={is_selected.to_string()}>{name}</button></th>
                {cells}
                <td>if let Some(index) = layout.filter(|index| *index < page.state.layout_state.layouts.len()) { <button class="remove" aria-label={text.remove(&report.tried[index].0)} onclick={remove(index)}>{"×"}</button> }</td>
            </tr>
        }
    };
    let laid_out_by = page.state.table.as_ref().and_then(|table| table.layout.clone());
    let now =
        html! { <>{text.as_it_is()}if let Some(clause) = laid_out_by { {" "}<code class="muted">{clause}</code> }</> };
    html! {
        <div class="wide">
            <table class="outcomes">
                <thead>
                    <tr>
                        <th scope="col">{text.layout()}</th>
                        <th scope="col" title={text.cost_help()}>{text.cost()}</th>
                        for heading in [text.one_run(), text.partitions(), text.files_tab(), text.median_file()] { <th scope="col">{heading}</th> }
                        for query in shown(report) { <th scope="col" class="query">{query_heading(page, report, query)}</th> }
                        <th scope="col" colspan="2"><span class="unseen">{text.remarks()}</span></th>
                    </tr>
                </thead>
                <tbody>
                    {row(None, now, cells(page, report, None, &report.now))}
                    for (index, (layout, outcome)) in report.tried.iter().enumerate() {
                        {row(Some(index), html! { <code>{layout}</code> }, match outcome {
                            Ok(outcome) => cells(page, report, Some(index), outcome),
                            Err(error) => html! { <td colspan={(shown(report).len() + 6).to_string()} class="refused">{rich(&text.error(error))}</td> },
                        })}
                    }
                    if report.queries.iter().any(|facts| facts.floor.is_some()) { {floor(text, report)} }
                </tbody>
            </table>
        </div>
    }
}

fn cells(page: &Page, report: &Layouts, index: Option<usize>, outcome: &LayoutOutcome) -> Html {
    let (text, profile) = (page.text(), &outcome.profile);
    // Only a search can tell that the table is best left as it is.
    let is_best = report.verdict.as_ref().is_some_and(|verdict| verdict.best == index && !verdict.is_too_close())
        && (index.is_some() || page.state.layout_state.is_searched());
    let read = |query: usize| {
        let reads = &outcome.reads[query];
        html! {
            <td class="reads" title={reads.rows.map(|rows| text.count(rows, Noun::Row))}>
                {meter(reads.share.value)}<b>{text.short_percent(reads.share)}</b>
                if let Some(margin) = text.margin(reads.share) { <span class="muted">{margin}</span> }
                if outcome.is_worse(&report.now, query) { <span class="badge warning">{text.worse()}</span> }
                <div class="muted">{text.short_count(reads.files, Noun::File)}{", "}{text.short_bytes(reads.bytes)}</div>
            </td>
        }
    };
    html! {
        <>
            <td><b>{text.short_bytes(outcome.cost)}</b></td>
            <td class="totals">{text.short_bytes(outcome.totals.bytes)}<div class="muted">{text.short_count(outcome.totals.files, Noun::File)}</div></td>
            <td>{profile.partitions.map_or("–".into(), |count| text.short_number(count))}</td>
            <td>{text.short_number(profile.files)}</td>
            <td>{text.short_bytes(profile.median_file_bytes)}</td>
            {for shown(report).map(read)}
            <td class="remark">
                if is_best { <span class="badge good">{text.best_here()}</span> }
                if let Some(warning) = text.warning(outcome).filter(|_| !is_best) { <span class="badge warning">{warning}</span> }
            </td>
        </>
    }
}

fn floor(text: Text, report: &Layouts) -> Html {
    let all = report.now.profile.rows.unwrap_or_default();
    html! {
        <tr class="floor">
            <th scope="row" colspan="6">{text.floor()}</th>
            for facts in &report.queries[shown(report)] {
                <td class="reads">
                    if let Some(rows) = facts.floor {
                        {meter(rows.share_of(all).value)}<b>{text.short_percent(rows.share_of(all))}</b>
                        <div class="muted">{text.short_count(rows, Noun::Row)}</div>
                    }
                </td>
            }
            <td colspan="2" />
        </tr>
    }
}
