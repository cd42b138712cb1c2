//! The notebook cell that exports a table which cannot be downloaded.

use skipmap::platform::{ExportCell, NotebookHost, Platform};
use skipmap::sql::is_statement;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::{Choice, Snippet, switch};
use super::parts::{button, card, group, paragraph};
use crate::page::use_page;
use crate::state::{PageAction, Screen};

#[component]
pub fn CloudView() -> Html {
    let page = use_page();
    let (state, text) = (&page.state, page.text());
    let cell = use_state(|| ExportCell {
        table: Some(state.table_name())
            .filter(|name| name.is_known() && state.recipe().is_none())
            .map(|name| name.sql())
            .unwrap_or_default(),
        question: Some(state.typed.clone())
            .filter(|typed| state.recipe().is_none() && !is_statement(typed))
            .unwrap_or_default(),
        host: match state.platform() {
            Platform::Databricks => NotebookHost::Databricks,
            _ if state.table.is_some() && !state.platform().is_fabric() => NotebookHost::Spark,
            _ => NotebookHost::Fabric,
        },
        ..ExportCell::default()
    });
    let change = |edit: fn(&mut ExportCell, HtmlInputElement)| {
        let cell = cell.clone();
        Callback::from(move |event: InputEvent| {
            let mut next = (*cell).clone();
            edit(&mut next, event.target_unchecked_into());
            cell.set(next);
        })
    };
    let field = |label: String, value: &str, placeholder: &'static str, edit: fn(&mut ExportCell, HtmlInputElement)| {
        html! { <label class="field"><b>{label}</b><input type="text" spellcheck="false" value={value.to_owned()} {placeholder} oninput={change(edit)} /></label> }
    };
    let hosts =
        [(NotebookHost::Fabric, "Fabric"), (NotebookHost::Databricks, "Databricks"), (NotebookHost::Spark, "Spark")]
            .map(|(host, name)| {
                let next = cell.clone();
                Choice::new(
                    name.into(),
                    cell.host == host,
                    Callback::from(move |_| next.set(ExportCell { host, ..(*next).clone() })),
                )
            });
    let mut form = vec![
        switch(hosts),
        field(text.cloud_table(), &cell.table, "sales", |cell, input| cell.table = input.value()),
        field(text.cloud_question(), &cell.question, "day >= '2026-01-01'", |cell, input| {
            cell.question = input.value()
        }),
    ];
    form.extend((cell.host == NotebookHost::Databricks).then(|| {
        field(text.cloud_volume(), &cell.volume, "/Volumes/main/default/files", |cell, input| {
            cell.volume = input.value()
        })
    }));
    form.push(html! {
        <label><input type="checkbox" checked={cell.has_sample} oninput={change(|cell, input| cell.has_sample = input.checked())} />{" "}{text.cloud_sample()}</label>
    });
    form.extend(cell.has_sample.then(|| {
        field(text.cloud_columns(), &cell.columns, "customer_id, status", |cell, input| cell.columns = input.value())
    }));
    let back = button("link", text.cloud_back(), page.on(|_| PageAction::ShowScreen(Screen::View)));
    group(
        "cloud stack",
        vec![
            group("toolbar", vec![html! { <h1 class="spacer">{text.cloud_title()}</h1> }, back]),
            card("", text.cloud_step_one(), Vec::new(), form),
            card(
                "",
                text.cloud_step_two(),
                Vec::new(),
                vec![paragraph("muted", &text.cloud_safety()), html! { <Snippet code={cell.source()} /> }],
            ),
            card("", text.cloud_step_three(), Vec::new(), vec![paragraph("", &text.cloud_output(cell.host))]),
        ],
    )
}
