//! A table's commits, and what a VACUUM would delete and break.

mod cautions;
mod commits;
mod files;
mod question;
mod timeline;

use std::rc::Rc;

use skipmap::protocol::upkeep::{Clock, Outlook, Timeline};
use skipmap::protocol::{Report, Summary};
use yew::prelude::*;

use super::controls::TableProps;
use super::parts::{button, group, headline, paragraph, span};
use super::status::failure;
use crate::opener::Opening;
use crate::page::{Page, use_answer, use_page};
use crate::state;
use crate::upkeep::Action;

fn act(page: &Page, action: Action) -> Callback<MouseEvent> {
    page.on(move |_| state::Action::Upkeep(action.clone()))
}

fn open_version(page: &Page, version: u64) -> Callback<MouseEvent> {
    page.on_open(move |_| Some(Opening::Version(version)))
}

#[component]
pub fn HistoryView(props: &TableProps) -> Html {
    let page = use_page();
    let (text, table) = (page.text(), &props.table);
    let answer = use_answer(table.versions.as_ref().map(|_| page.state.history_request()));
    // While another version of the same log opens, the last answer stays, so that the page does not jump.
    let held = use_mut_ref(|| None::<(Rc<Summary>, Rc<Timeline>)>);
    if let Some(Report::History(report)) = &answer.report {
        held.replace(Some((table.clone(), report.clone())));
    }
    let Some(versions) = &table.versions else {
        return headline(&text.history_needs_delta(), vec![paragraph("muted", &text.history_needs_delta_how())]);
    };
    let same_log = |old: &Summary| old.versions.as_ref().is_some_and(|old| old.available == versions.available);
    let report = held.borrow().clone().filter(|(old, _)| same_log(old)).map(|(_, report)| report);
    let outlook = report.as_ref().and_then(|report| report.outlook.as_ref().ok());
    let by_name = table.export.as_ref().is_some_and(|export| export.by_name);
    let (question, is_stale) = question::view(&page, outlook);
    let body = match (&answer.problem, &report) {
        (Some(problem), _) => failure(&page, problem),
        (None, None) => paragraph("waiting muted", &text.working()),
        (None, Some(report)) => html! {
            <div class={classes!("answer", is_stale.then_some("stale"))} aria-busy={(!answer.fresh).to_string()}>
                {match &report.outlook {
                    Ok(outlook) => summary(&page, outlook, is_stale),
                    Err(fault) => headline(&text.vacuum_no_list(), vec![paragraph("", &text.vacuum_fault(fault))]),
                }}
                if !by_name { {group("split", vec![timeline::view(&page, report, versions), commits::open_card(&page, report, versions)])} }
                {for outlook.map(|outlook| files::view(&page, report, outlook))}
                {commits::view(&page, report, versions)}
            </div>
        },
    };
    html! { <>if !by_name { {question} }{body}</> }
}

fn summary(page: &Page, outlook: &Outlook, is_stale: bool) -> Html {
    let text = page.text();
    let mut basis = vec![span("", &text.vacuum_basis(outlook))];
    basis.extend(outlook.by_other_clock.map(|_| match outlook.clock {
        Clock::Log => button("link", text.vacuum_use_file_times(), act(page, Action::UseClock(Clock::Files))),
        Clock::Files => button("link", text.vacuum_use_log_times(), act(page, Action::UseClock(Clock::Log))),
    }));
    let lines = vec![
        paragraph("", &text.vacuum_summary(outlook)),
        group("muted", basis),
        cautions::view(page, outlook),
        is_stale.then(|| span("badge", &text.vacuum_stale())).unwrap_or_default(),
    ];
    headline(&text.vacuum_headline(outlook), lines)
}
