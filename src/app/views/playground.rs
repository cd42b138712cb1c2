//! The buttons that change a sample.

use skipmap::protocol::{MOST_KEYS, Play, SampleFacts, Summary};
use yew::prelude::*;

use super::controls::{Menu, TableProps};
use super::parts::{button, group, paragraph, span};
use crate::opener::Opening;
use crate::page::{Page, use_page};
use crate::text::code;

fn on_play(page: &Page, play: Play) -> Callback<MouseEvent> {
    page.on_open(move |_| Some(Opening::Play(play.clone())))
}

pub fn view(page: &Page, table: &std::rc::Rc<Summary>, facts: &SampleFacts) -> Html {
    let text = page.text();
    let plain = |(play, sql): (Play, &String)| {
        let label = text.play(&play);
        html! { <button title={(!sql.is_empty()).then(|| sql.clone())} onclick={on_play(page, play)}>{label}</button> }
    };
    let mut buttons = Vec::from_iter(Play::PLAIN.into_iter().zip(&facts.next_sql).map(plain));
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
    let (page, picked) = (use_page(), use_state(|| props.table.clustering_columns().to_vec()));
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
    let apply = button("primary", page.text().apply(), on_play(&page, Play::ClusterBy((*picked).clone())));
    Html::from_iter([group("chips", keys), paragraph("muted", &page.text().keys_help()), apply])
}
