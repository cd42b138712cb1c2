//! The Table view: a table's health findings, columns and files.

mod columns;
mod findings;
mod footer;
mod sizes;

use skipmap::protocol::Report;
use yew::prelude::*;

use super::controls::TableProps;
use super::parts::{self, group, paragraph};
use super::status::failure;
use crate::page::{use_answer, use_page};

#[component]
pub fn TableView(props: &TableProps) -> Html {
    let page = use_page();
    let (table, text) = (&props.table, page.text());
    let turned_to = use_state(|| 0_usize);
    // Another version may have fewer columns.
    let first_column = if *turned_to < table.columns.len() { *turned_to } else { 0 };
    let answer = use_answer(Some(page.state.health_request(first_column)));
    if let Some(error) = &answer.error {
        return failure(&page, error);
    }
    let Some(Report::Health(health)) = &answer.report else {
        return paragraph("waiting muted", &text.working());
    };
    let turn = |start| {
        let turned_to = turned_to.setter();
        Callback::from(move |_| turned_to.set(start))
    };
    let pager = parts::pager(text, first_column, health.column_count, &turn);
    group(
        "answer",
        vec![
            findings::view(&page, health, table),
            group("split", vec![columns::view(&page, health, pager), sizes::view(text, health)]),
            html! { <footer::FooterCard {table} /> },
        ],
    )
}
