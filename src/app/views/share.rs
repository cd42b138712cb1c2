//! The ways to take an analysis out of the page.

use skipmap::protocol::Sheet;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::controls::{Snippet, TableProps};
use super::parts::{button, paragraph};
use crate::browser::{save_file, save_picture, write_clipboard};
use crate::link::{self, Link};
use crate::page::use_page;
use crate::report;
use crate::state::{Action, View};
use skipmap::protocol::TableRequest;

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Link,
    Report,
    ReportFile,
}

#[component]
pub fn ShareForm(props: &TableProps) -> Html {
    let (page, table) = (use_page(), &props.table);
    let (state, text) = (&page.state, page.text());
    // With the text itself, where the browser would not copy it.
    let copied = use_state(|| None::<(Item, Option<String>)>);
    let name = |ending: &str| format!("{}-{ending}", table.name);
    let item = |item: Item, class, label: String| {
        let (page, setter, name) = (page.clone(), copied.setter(), name("findings.md"));
        let onclick = Callback::from(move |_| {
            let (page, setter, name) = (page.clone(), setter.clone(), name.clone());
            spawn_local(async move {
                let address = link::absolute(&Link::of(&page.state).fragment());
                match if item == Item::Link { Ok(address) } else { report::write(&page, &address).await } {
                    Err(problem) => page.state.dispatch(Action::Failed(problem)),
                    Ok(report) if item == Item::ReportFile => page.report(save_file(&name, report.as_bytes())),
                    Ok(content) => setter.set(Some((item, write_clipboard(&content).await.err().map(|_| content)))),
                }
            });
        });
        let outcome = copied.as_ref().filter(|(last, _)| *last == item).map(|(_, refused)| match refused.clone() {
            Some(code) => html! { <>{paragraph("", &text.copy_by_hand())}<Snippet {code} /></> },
            None => paragraph("done", &text.copied()),
        });
        html! { <>{button(class, label, onclick)}<div role="status">{outcome}</div></> }
    };
    let sheet = match state.view {
        View::Skipping => Some(("files.csv", Sheet::Bars(state.query.clone(), state.focus.clone()))),
        View::Layout => Some(("layouts.csv", Sheet::Layouts(state.layout_question(), state.lab.layouts.clone()))),
        View::Table => Some(("columns.csv", Sheet::Columns)),
        View::History => table.versions.as_ref().map(|_| ("commits.csv", Sheet::Commits(state.vacuum_options()))),
    };
    let has_chart = gloo::utils::document().query_selector(".picture canvas").is_ok_and(|chart| chart.is_some());
    let selected = state.lab.selection.layout.and_then(|place| state.lab.layouts.get(place));
    let subject = match state.view {
        View::Layout => selected.map(|layout| format!(" · {}: {layout}", text.after())),
        _ => Some(format!(" · {}", state.query.predicate)).filter(|_| !state.query.predicate.is_empty()),
    };
    let caption = format!("{} · {}{}", table.name, text.table_facts(table), subject.unwrap_or_default());
    let (picture, saver) = (name("chart.png"), page.clone());
    let holds = if table.sample.is_some() { text.link_holds_sample() } else { text.link_holds_choices() };
    html! {
        <>
            {item(Item::Link, "primary", text.copy_link())}
            {paragraph("muted", &holds)}
            {item(Item::Report, "", text.copy_report())}
            {item(Item::ReportFile, "", text.save_report())}
            <button disabled={!has_chart} title={(!has_chart).then(|| text.needs_chart())} onclick={move |_| saver.report(save_picture(&picture, &caption))}>{text.save_chart()}</button>
            {sheet.map(|(ending, sheet)| button("", text.save_sheet(), page.on_save(name(ending), TableRequest::Csv(sheet))))}
            {state.recipe().map(|recipe| button("", text.save_sample(), page.on_save(format!("skipmap-{}.zip", link::sample_key(recipe.sample)), TableRequest::ZipSample)))}
        </>
    }
}
