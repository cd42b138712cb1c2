//! The files or row groups, as the range chart or as a table, with the controls that choose them.

use skipmap::chart::BarOrder;
use skipmap::protocol::{Skipping, TableSummary};
use skipmap::skipping::Level;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::table::BarTable;
use crate::chart::{Controls, Legend, RangeChart};
use crate::page::Page;
use crate::state::PageAction;
use crate::text::Noun;
use crate::views::controls::{Choice, switch};

pub fn view(page: &Page, report: &Skipping, table: &TableSummary, selected: Option<usize>) -> Html {
    let (state, text, scene) = (&page.state, page.text(), &report.scene);
    let noun = if report.level == Level::Files { Noun::File } else { Noun::RowGroup };
    let can_descend = report.level == Level::Files && table.available_footers > 0;
    let controls = Controls {
        selected,
        select: page.on(PageAction::Select),
        descend: if can_descend { page.on(|file| PageAction::GoTo(Level::File(file))) } else { Callback::noop() },
        write: page.on(PageAction::Rewrite),
    };
    let order = |label, order| Choice::new(label, state.order == order, page.on(move |_| PageAction::SetOrder(order)));
    let form = |label, as_table| {
        Choice::new(label, state.as_table == as_table, page.on(move |_| PageAction::ShowTable(as_table)))
    };
    html! {
        <section class="card bars picture">
            <div class="toolbar">
                {level_picker(page, report, table)}
                if !report.filtered { {column_picker(page, report, table)} }
                <span class="spacer" />
                if !state.as_table { {switch([order(text.by_min(), BarOrder::ByMin), order(text.as_written(), BarOrder::AsWritten)])} }
                {switch([form(text.chart_tab(), false), form(text.table_tab(), true)])}
            </div>
            if state.as_table {
                <BarTable {controls} verified={report.verified.is_some()} />
            } else {
                <RangeChart scene={scene.clone()} {noun} filtered={report.filtered} controls={Some(controls)} />
                <div class="toolbar">
                    <span class="muted">{text.chart_caption(noun, scene.count, scene.rows.len())}</span>
                    <span class="spacer" />
                    <Legend scene={scene.clone()} />
                </div>
            }
        </section>
    }
}

/// The breadcrumb inside a file, and otherwise the switch between files and all row groups.
fn level_picker(page: &Page, report: &Skipping, table: &TableSummary) -> Html {
    let text = page.text();
    let go_to = |level| page.on(move |_| PageAction::GoTo(level));
    let Some(path) = &report.path else {
        let choice = |label, level| Choice::new(label, report.level == level, go_to(level));
        let disabled = (table.available_footers == 0).then(|| text.row_groups_need_data());
        return switch([
            choice(text.files_tab(), Level::Files),
            Choice { disabled, ..choice(text.row_groups_tab(), Level::RowGroups) },
        ]);
    };
    html! {
        <div class="breadcrumb">
            if !table.is_one_parquet_file() {
                <button class="link" onclick={go_to(Level::Files)}>{text.all_files()}</button>
                <span aria-hidden="true">{"›"}</span>
            }
            <b title={path.clone()}>{path}</b>
        </div>
    }
}

fn column_picker(page: &Page, report: &Skipping, table: &TableSummary) -> Html {
    let shown = report.scene.panels.first().map(|panel| &panel.column);
    let onchange =
        page.on(|event: Event| PageAction::PickColumn(event.target_unchecked_into::<HtmlSelectElement>().value()));
    html! {
        <label>
            {page.text().column()}{" "}
            <select {onchange}>
                for (name, _) in table.columns.iter().filter(|(_, ty)| ty.is_ordered()) {
                    <option key={name.clone()} value={name.clone()} selected={Some(name) == shown}>{name}</option>
                }
            </select>
        </label>
    }
}
