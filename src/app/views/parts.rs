//! The HTML building blocks of the views. Sharing them keeps the download small.

use skipmap::protocol::PAGE_LENGTH;
use web_sys::Element;
use yew::prelude::*;

use crate::text::{Text, rich};

pub fn words(text: String) -> Html {
    text.into()
}

fn tagged(tag: &'static str, class: &'static str, inside: Html) -> Html {
    html! { <@{tag} {class}>{inside}</@> }
}

pub fn span(class: &'static str, sentence: &str) -> Html {
    tagged("span", class, rich(sentence))
}

pub fn paragraph(class: &'static str, sentence: &str) -> Html {
    tagged("p", class, rich(sentence))
}

/// For users' text, which is shown as it is.
pub fn name(text: &str) -> Html {
    tagged("code", "", words(text.into()))
}

pub fn group(class: &'static str, parts: Vec<Html>) -> Html {
    tagged("div", class, parts.into_iter().collect())
}

pub fn button(class: &'static str, label: String, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {class} {onclick}>{label}</button> }
}

/// A titled card. `tools` are shown beside the title.
pub fn card(class: &'static str, title: String, tools: Vec<Html>, body: Vec<Html>) -> Html {
    let toolbar = group("toolbar", [tagged("h2", "", words(title))].into_iter().chain(tools).collect());
    html! { <section class={classes!("card", "stack", class)}>{toolbar}{for body}</section> }
}

pub fn headline(sentence: &str, below: Vec<Html>) -> Html {
    html! { <section class="card headline"><h1 aria-live="polite">{rich(sentence)}</h1>{for below}</section> }
}

pub fn fold(summary: Html, inside: Html) -> Html {
    html! { <details><summary>{summary}</summary>{inside}</details> }
}

/// A table in which each row's first cell is its heading.
pub fn grid(class: &'static str, headings: &[String], rows: Vec<Vec<Html>>) -> Html {
    table_of(class, headings.iter().cloned().map(words).collect(), rows)
}

pub fn table_of(class: &'static str, headings: Vec<Html>, rows: Vec<Vec<Html>>) -> Html {
    let line = |cells: Html| tagged("tr", "", cells);
    let heading = |scope: &'static str, inside: Html| html! { <th {scope}>{inside}</th> };
    let row = |cells: Vec<Html>| {
        // The last cell of a short row takes the remaining columns.
        let (count, rest) = (cells.len(), (headings.len() + 1).saturating_sub(cells.len()));
        let cell = |(index, cell): (usize, Html)| match index {
            0 => heading("row", cell),
            _ => html! { <td colspan={(index + 1 == count && rest > 1).then(|| rest.to_string())}>{cell}</td> },
        };
        line(cells.into_iter().enumerate().map(cell).collect())
    };
    let head = line(headings.iter().map(|label| heading("col", label.clone())).collect());
    let body = rows.into_iter().map(row).collect();
    let parts =
        (!headings.is_empty()).then(|| tagged("thead", "", head)).into_iter().chain([tagged("tbody", "", body)]);
    // A keyboard can scroll only what it can focus.
    html! { <div class="wide" tabindex="0">{tagged("table", class, parts.collect())}</div> }
}

pub fn pairs(pairs: &[(String, String)]) -> Html {
    let pair = |(key, value): &(String, String)| [tagged("dt", "", words(key.clone())), tagged("dd", "", name(value))];
    tagged("dl", "pairs", pairs.iter().flat_map(pair).collect())
}

/// The previous and next buttons. Empty for a list that fits on one page.
pub fn pager(text: Text, start: usize, total: u64, turn: &dyn Fn(usize) -> Callback<MouseEvent>) -> Html {
    let end = (start + PAGE_LENGTH) as u64;
    if start == 0 && total <= end {
        return Html::default();
    }
    let step = |label: String, to: Option<usize>| html! { <button disabled={to.is_none()} onclick={to.map(turn)}>{label}</button> };
    let shown = format!("{}–{}", text.number(total.min(start as u64 + 1)), text.number(end.min(total)));
    group(
        "row",
        vec![
            step(text.previous_page(), start.checked_sub(PAGE_LENGTH)),
            step(text.next_page(), (end < total).then_some(end as usize)),
            span("muted", &text.of(&shown, &text.number(total))),
        ],
    )
}

/// Words that open their own explanation, by mouse, keyboard or touch.
pub fn term(words: Html, meaning: &str) -> Html {
    let onkeydown = |event: KeyboardEvent| {
        let details = event.target_unchecked_into::<Element>().parent_element();
        details.filter(|_| event.key() == "Escape").into_iter().for_each(|it| drop(it.remove_attribute("open")));
    };
    html! { <details class="term" {onkeydown}><summary>{words}</summary>{paragraph("", meaning)}</details> }
}
