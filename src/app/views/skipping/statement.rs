//! Shows a statement's scans of this table, and which of its tables this one is.

use skipmap::protocol::{Settings, StatementFacts, TableId, TableSummary};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::opener::Opening;
use crate::page::Page;
use crate::state::PageAction;
use crate::text::{code, rich};
use crate::views::parts::{button, paragraph};

/// Each scan is a button that brings it into the funnel and the chart.
pub fn scans(page: &Page, statement: &StatementFacts) -> Html {
    if statement.scans.len() < 2 && statement.scans.iter().all(|scan| scan.version.is_none()) {
        return Html::default();
    }
    let text = page.text();
    html! {
        <div class="scans" role="group" aria-label={text.scans_heading()}>
            for (index, [what, reads]) in statement.scans.iter().map(|scan| text.scan_summary(scan)).enumerate() {
                <button aria-pressed={(index == statement.focused).to_string()} onclick={page.on(move |_| PageAction::PickScan(index))}>
                    <span>{rich(&what)}</span><span>{reads}</span>
                </button>
            }
        </div>
    }
}

/// Says which name is taken for this table where none is its own, and lets the user choose another.
pub fn table_choice(page: &Page, statement: &StatementFacts, table: &TableSummary) -> Html {
    if statement.candidates.is_empty() {
        return Html::default();
    }
    let (text, settings) = (page.text(), page.state.query.settings.clone());
    let onchange = page.on(move |event: Event| {
        let relation = Some(event.target_unchecked_into::<HtmlSelectElement>().value());
        PageAction::ChangeSettings(Settings { relation, ..settings.clone() })
    });
    let names = statement.candidates.iter().map(|name| (name.clone(), name.clone()));
    html! {
        <div class="table-choice">
            if let Some(name) = &statement.assumed { {paragraph("", &text.assumed_name(&code(name), &code(&table.name)))} }
            <label>
                {text.this_table_is()}{" "}
                // A new list is a new element, since a browser keeps the selection of one that the user has changed.
                <select key={format!("{:?}", (&statement.assumed, &statement.candidates))} {onchange}>
                    for (value, label) in [(String::new(), text.none_of_them())].into_iter().chain(names) {
                        <option selected={statement.assumed.as_deref().unwrap_or_default() == value} value={value.clone()}>{label}</option>
                    }
                </select>
            </label>
        </div>
    }
}

/// Stands in for the figures when there is no scan of this table.
pub fn not_read(page: &Page, statement: &StatementFacts) -> Html {
    let offer = |id: &TableId| {
        let name = page.state.lakehouse.as_ref()?.name_of(*id)?.clone();
        Some(button(
            "primary",
            page.text().switch_to(&name),
            page.on_open(move |_| Some(Opening::Table(name.clone(), None))),
        ))
    };
    html! { <div class="row">{for statement.other_tables.iter().filter_map(offer)}</div> }
}
