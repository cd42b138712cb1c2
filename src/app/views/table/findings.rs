//! What deserves attention, each with its next step.

use skipmap::protocol::Summary;
use skipmap::protocol::upkeep::{Finding, Health, sql_name};
use yew::prelude::*;

use crate::page::Page;
use crate::state::{Action, View};
use crate::views::controls::Snippet;
use crate::views::parts::{button, group, headline, paragraph};

fn next_step(page: &Page, finding: &Finding, table: &Summary) -> Html {
    let text = page.text();
    let show = |label, view, layout: Option<&'static str>| {
        let dispatcher = page.state.dispatcher();
        let onclick = Callback::from(move |_| {
            layout.into_iter().for_each(|layout| dispatcher.dispatch(Action::AddLayout(layout.into())));
            dispatcher.dispatch(Action::Show(view));
        });
        button("", label, onclick)
    };
    match finding {
        Finding::SmallFiles(_) if table.delta.is_some() => {
            show(text.health_try_optimize(), View::Layout, Some("OPTIMIZE"))
        }
        Finding::SmallFiles(_) | Finding::ManyPartitions | Finding::SkewedPartitions(_) => {
            show(text.health_try_layouts(), View::Layout, None)
        }
        Finding::DeadBytes(_) => show(text.health_plan_vacuum(), View::History, None),
        Finding::HiddenRows(_) => {
            html! { <Snippet code={format!("REORG TABLE {} APPLY (PURGE)", sql_name(&table.name))} /> }
        }
        _ => Html::default(),
    }
}

pub fn view(page: &Page, health: &Health, table: &Summary) -> Html {
    let text = page.text();
    let finding = |finding| {
        let (found, advice) = text.health_finding(finding, health, table);
        let sentences = group("", vec![paragraph("found", &found), paragraph("muted", &advice)]);
        group("finding", vec![sentences, next_step(page, finding, table)])
    };
    let basis = paragraph("muted", &text.health_basis(health, table));
    headline(
        &text.health_headline(health.findings.len()),
        vec![basis, group("findings", health.findings.iter().map(finding).collect())],
    )
}
