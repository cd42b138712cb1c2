//! The layouts side by side, against each query.

use skipmap::layout::{LayoutOutcome, QueryReads};
use skipmap::protocol::{Layouts, Selection};
use yew::prelude::*;

use crate::layout_state::LayoutAction;
use crate::page::Page;
use crate::state::PageAction;
use crate::text::{Noun, Text, rich};
use crate::views::controls::meter;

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
                <td>if let Some(index) = layout { <button class="remove" aria-label={text.remove(&report.tried[index].0)} onclick={remove(index)}>{"×"}</button> }</td>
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
                        for heading in [text.layout(), text.partitions(), text.files_tab(), text.median_file()] { <th scope="col">{heading}</th> }
                        for (query, facts) in report.queries.iter().enumerate() {
                            <th scope="col" class="query">
                                <button title={facts.query.sql.clone()} aria-pressed={(query == selection.query).to_string()} onclick={select(Selection { query, ..selection })}>
                                    if facts.query.weight > 1 { <b>{facts.query.weight}{"× "}</b> }<code>{&facts.query.sql}</code>
                                </button>
                            </th>
                        }
                        <th scope="col" title={text.cost_help()}>{text.cost()}</th>
                        <th scope="col" colspan="2"><span class="unseen">{text.remarks()}</span></th>
                    </tr>
                </thead>
                <tbody>
                    {row(None, now, cells(text, report, None, &report.now))}
                    for (index, (layout, outcome)) in report.tried.iter().enumerate() {
                        {row(Some(index), html! { <code>{layout}</code> }, match outcome {
                            Ok(outcome) => cells(text, report, Some(index), outcome),
                            Err(error) => html! { <td colspan={(report.queries.len() + 5).to_string()} class="refused">{rich(&text.error(error))}</td> },
                        })}
                    }
                    if report.queries.iter().any(|facts| facts.floor.is_some()) { {floor(text, report)} }
                </tbody>
            </table>
        </div>
    }
}

fn cells(text: Text, report: &Layouts, index: Option<usize>, outcome: &LayoutOutcome) -> Html {
    let profile = &outcome.profile;
    let is_best = report.verdict.as_ref().is_some_and(|verdict| verdict.best == index);
    let read = |(query, reads): (usize, &QueryReads)| {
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
            <td>{profile.partitions.map_or("–".into(), |count| text.short_number(count))}</td>
            <td>{text.short_number(profile.files)}</td>
            <td>{text.short_bytes(profile.median_file_bytes)}</td>
            {for outcome.reads.iter().enumerate().map(read)}
            <td>{text.short_bytes(outcome.cost)}</td>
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
            <th scope="row" colspan="4">{text.floor()}</th>
            for facts in &report.queries {
                <td class="reads">
                    if let Some(rows) = facts.floor {
                        {meter(rows.share_of(all).value)}<b>{text.short_percent(rows.share_of(all))}</b>
                        <div class="muted">{text.short_count(rows, Noun::Row)}</div>
                    }
                </td>
            }
            <td colspan="3" />
        </tr>
    }
}
