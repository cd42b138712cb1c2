//! The tables of a folder that holds several, and the control that switches between them.

use skipmap::protocol::{Lakehouse, LakehouseTable, TableSummary};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::parts::{button, card, grid, headline, paragraph, words};
use crate::opener::Opening;
use crate::page::Page;

pub fn view(page: &Page, lakehouse: &Lakehouse) -> Html {
    let text = page.text();
    let row = |table: &LakehouseTable| {
        let name = table.name.clone();
        let open = button("link", name.clone(), page.on_open(move |_| Some(Opening::Table(name.clone(), None))));
        match &table.size {
            Ok(size) => {
                let rows = size.rows.map_or("–".into(), |rows| text.number(size.certainty.of(rows)));
                let (files, bytes) = (size.certainty.of(size.files), size.certainty.of(size.bytes));
                let cells = [size.format.name().into(), text.number(files), text.bytes(bytes), rows];
                [open].into_iter().chain(cells.map(words)).collect()
            }
            Err(error) => vec![open, paragraph("risk", &text.error(error))],
        }
    };
    let headings = [text.name(), text.format(), text.files_tab(), text.size(), text.rows()];
    let list = grid("listing tables", &headings, lakehouse.tables.iter().map(row).collect());
    html! {
        <div class="answer">
            {headline(&text.lakehouse_headline(lakehouse), vec![paragraph("muted", &text.choose_a_table())])}
            {card("", text.tables(), Vec::new(), vec![list])}
        </div>
    }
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
