//! The buttons that change a sample.

use skipmap::maintenance::VacuumOptions;
use skipmap::protocol::TableSummary;
use skipmap::samples::{MOST_KEYS, SampleFacts, SampleOperation};
use yew::prelude::*;

use super::controls::{Menu, TableProps};
use super::parts::{button, group, paragraph, span};
use crate::opener::Opening;
use crate::page::{Page, use_page};
use crate::text::code;

fn on_operation(page: &Page, operation: SampleOperation) -> Callback<MouseEvent> {
    page.on_open(move |_| Some(Opening::SampleOperation(operation.clone())))
}

/// The button that runs a VACUUM with the History view's options, whichever view is open.
fn vacuum(page: &Page) -> Html {
    const MINUTE: i64 = 60_000;
    let (text, shown) = (page.text(), page.state.vacuum_options());
    let onclick = page.on_open(move |_| {
        // A sample's times count from the present minute. The platform matters only for what RETAIN does.
        let now = shown.now.map(|now| (now.div_euclid(MINUTE) - js_sys::Date::now() as i64 / MINUTE) * MINUTE);
        let platform = shown.platform.filter(|_| shown.retain_hours.is_some() && !shown.as_property);
        Some(Opening::SampleOperation(SampleOperation::Vacuum(VacuumOptions { now, platform, clock: None, ..shown })))
    });
    let label = text.operation_name(&SampleOperation::Vacuum(shown));
    button(
        "",
        shown.retain_hours.map_or(label.clone(), |hours| format!("{label}, {}", text.retention_period(hours))),
        onclick,
    )
}

pub fn view(page: &Page, table: &std::rc::Rc<TableSummary>, facts: &SampleFacts) -> Html {
    let text = page.text();
    let plain = |(operation, sql): (SampleOperation, &String)| {
        let label = text.operation_name(&operation);
        html! { <button title={(!sql.is_empty()).then(|| sql.clone())} onclick={on_operation(page, operation)}>{label}</button> }
    };
    let mut buttons = Vec::from_iter(SampleOperation::PLAIN.into_iter().zip(&facts.next_sql).map(plain));
    buttons.push(vacuum(page));
    buttons.insert(4, html! { <Menu label={html! { {text.clustering_keys()} }}><KeysForm {table} /></Menu> });
    buttons.insert(0, span("muted", &text.change_sample()));
    buttons.push(button("", text.reset(), page.on_open(|_| Some(Opening::Reset))));
    let sql = if facts.sql.is_empty() { String::new() } else { code(&facts.sql) + " · " };
    html! {
        <section class="playground" aria-label={text.change_sample()}>
            {group("row", buttons)}
            <div role="status">{text.effect(facts).map(|effect| paragraph("", &format!("{sql}{effect} {}", text.storage(facts))))}</div>
        </section>
    }
}

#[component]
fn KeysForm(props: &TableProps) -> Html {
    let (page, picked) = (use_page(), use_state(|| props.table.clustering_columns.to_vec()));
    let key = |key: &String| {
        let (is_picked, mut toggled, setter) = (picked.contains(key), (*picked).clone(), picked.setter());
        if is_picked {
            toggled.retain(|other| other != key)
        } else {
            toggled.push(key.clone())
        }
        let (disabled, onclick) = (toggled.len() > MOST_KEYS, move |_| setter.set(toggled.clone()));
        html! { <button aria-pressed={is_picked.to_string()} {disabled} {onclick}>{key}</button> }
    };
    let keys = props.table.sample.iter().flat_map(|facts| &facts.keys).map(key).collect();
    let apply =
        button("primary", page.text().apply(), on_operation(&page, SampleOperation::ClusterBy((*picked).clone())));
    Html::from_iter([group("chips", keys), paragraph("muted", &page.text().keys_help()), apply])
}
