//! The Lakehouse view: which of many tables to fix first, and the control that switches between them.

mod plan;
mod tables;

use skipmap::protocol::{Lakehouse, LakehouseRequest, Overview, Report, StorageTile, TableSummary, WorkloadRequest};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::parts::{button, card, group, headline, paragraph};
use super::status::failure;
use super::welcome::FilePicker;
use crate::browser::{save_file, save_picture};
use crate::markdown;
use crate::opener::Opening;
use crate::page::{Page, use_answer, use_page};

#[component]
pub fn LakehouseView() -> Html {
    let page = use_page();
    let answer = use_answer(Some(page.state.overview_request()));
    let cards = match (&answer.error, &answer.report) {
        (Some(error), _) => vec![failure(&page, error)],
        (None, Some(Report::Overview(overview))) => vec![
            group("beside-picture", vec![summary(&page, overview), storage(&page, overview)]),
            tables::view(&page, overview),
            plan::view(&page, overview),
            hand_on(&page),
        ],
        _ => vec![paragraph("waiting muted", &page.text().working())],
    };
    html! { <div class="answer" aria-busy={answer.is_busy().to_string()}>{for cards}</div> }
}

/// The tables so far, while the others are being opened. None of it can be used yet.
pub fn preview(page: &Page, overview: &Overview) -> Html {
    html! { <div class="answer preview" inert=true>{summary(page, overview)}{tables::view(page, overview)}</div> }
}

fn summary(page: &Page, overview: &Overview) -> Html {
    let text = page.text();
    let mut facts = text.overview_facts(overview);
    let is_sample = page.state.is_sample_lakehouse() && overview.reviewed == overview.table_count;
    facts.extend(is_sample.then(|| text.lakehouse_is_sample()));
    headline(&text.overview_headline(overview), facts.iter().map(|fact| paragraph("", fact)).collect())
}

fn open_table(page: &Page, name: &str) -> Callback<MouseEvent> {
    let name = name.to_owned();
    page.on_open(move |_| Some(Opening::Table(name.clone(), None)))
}

fn storage(page: &Page, overview: &Overview) -> Html {
    let text = page.text();
    let tile = |StorageTile { table, area, bytes, wasted }: &StorageTile| {
        let [x, y, width, height, wasted] =
            [area.x, area.y, area.width, area.height, *wasted].map(|it| (it * 1e4) as u32);
        let style = format!("--x: {x}; --y: {y}; --width: {width}; --height: {height}; --wasted: {wasted}");
        let title = format!("{}\n{}", table.clone().unwrap_or_else(|| text.other_tables()), text.short_bytes(*bytes));
        // The list below leads to the same tables by keyboard.
        html! { <div {style} title={title.clone()} onclick={table.as_ref().map(|name| open_table(page, name))}><i />{title}</div> }
    };
    let map = html! { <div class="storage-map" role="img" aria-label={text.storage_map_help()}>{for overview.tiles.iter().map(tile)}</div> };
    card("picture", text.storage_map(), Vec::new(), vec![map, paragraph("muted", &text.storage_map_help())])
}

fn hand_on(page: &Page) -> Html {
    let (state, text, saver) = (&page.state, page.text(), page.clone());
    let save_report = Callback::from(move |_| {
        let page = saver.clone();
        spawn_local(async move {
            let report = markdown::of_lakehouse(&page).await;
            page.report(report.and_then(|report| save_file("lakehouse.md", report.as_bytes())));
        })
    });
    let saver = page.clone();
    let save_map = Callback::from(move |_| saver.report(save_picture("lakehouse.png", "")));
    let csv = LakehouseRequest::Csv(state.overview_choices.clone(), state.query.settings.clone());
    let buttons = vec![
        button("", text.save_lakehouse_report(), save_report),
        button("", text.save_lakehouse_csv(), page.on_save("lakehouse.csv".into(), csv)),
        button(
            "",
            text.save_lakehouse_analysis(),
            page.on_save("lakehouse-analysis.json".into(), state.save_request()),
        ),
        button("", text.save_chart(), save_map),
        html! { <FilePicker label={text.compare_with_saved()} request={WorkloadRequest::Compare} /> },
    ];
    card("", text.hand_on(), Vec::new(), vec![group("row", buttons)])
}

pub fn switcher(page: &Page, lakehouse: &Lakehouse, open: &TableSummary) -> Html {
    let onchange = page.on_open(|event: Event| {
        let select: HtmlSelectElement = event.target_unchecked_into();
        let chosen = select.value();
        // The select keeps showing the open table until the chosen one has opened, because that may fail.
        select.set_value(&select.get_attribute("data-open")?);
        Some(Opening::Table(chosen, None))
    });
    let name = lakehouse.name_of(open.id).unwrap_or(&open.name);
    html! {
        <span>
            <select key={name.clone()} aria-label={page.text().open_table()} data-open={name.clone()} {onchange}>
                for table in &lakehouse.tables {
                    <option value={table.name.clone()} selected={table.name == *name}>{&table.name}</option>
                }
            </select>
        </span>
    }
}
