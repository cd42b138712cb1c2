//! `DESCRIBE HISTORY`, and the version that is open.

use skipmap::formats::Versions;
use skipmap::maintenance::CommitRow;
use skipmap::model::{FileTotals, VacuumError};
use skipmap::protocol::Timeline;
use yew::prelude::*;

use super::actions::{act, open_version};
use super::timeline::{status_class, swatch};
use crate::history_state::HistoryAction;
use crate::page::Page;
use crate::state::{PageAction, View};
use crate::text::Text;
use crate::views::parts::{button, card, fold, grid, group, pager, pairs, paragraph, span, words};

/// The index of the commit list in `Timeline::starts`.
const LIST: usize = 3;

fn operation(row: &CommitRow) -> Html {
    let name = words(row.operation.clone().unwrap_or("–".into()));
    if row.details.is_empty() { name } else { fold(name, pairs(&row.details)) }
}

fn change(text: Text, totals: FileTotals) -> String {
    if totals.files == 0 { "–".into() } else { text.files_and_bytes(totals) }
}

fn updated(text: Text, row: &CommitRow) -> Html {
    if row.updated == 0 { Html::default() } else { paragraph("muted", &text.history_updated(row.updated)) }
}

pub fn open_card(page: &Page, report: &Timeline, versions: &Versions) -> Html {
    let text = page.text();
    let Some(row) = &report.open else { return Html::default() };
    let is_needed = page.state.history_state.needed == Some(row.version);
    let mark = act(page, HistoryAction::MarkNeeded((!is_needed).then_some(row.version)));
    let changes = format!(
        "{}: {} · {}: {}",
        text.history_added(),
        change(text, row.added),
        text.history_removed(),
        change(text, row.removed)
    );
    let mut body = vec![
        operation(row),
        paragraph("muted", &format!("{} UTC", text.utc_moment(row.time))),
        paragraph("", &changes),
        updated(text, row),
        html! { <label class="mark"><input type="checkbox" checked={is_needed} onclick={mark} />{text.history_still_needed()}</label> },
        button("", text.history_see_query(), page.on(|_| PageAction::Show(View::Skipping))),
    ];
    body.extend((!versions.is_latest()).then(|| paragraph("muted", &text.history_from_latest())));
    let status = swatch(status_class(row.status), text.history_status(row.status));
    card("open-version", text.history_is_open(&row.version.to_string()), vec![status], body)
}

pub fn view(page: &Page, report: &Timeline, versions: &Versions) -> Html {
    let text = page.text();
    let cells = |row: &CommitRow| {
        let label = row.end.map_or(row.version.to_string(), |end| format!("{}–{end}", row.version));
        let can_open = versions.available.iter().any(|(first, last)| (*first..=*last).contains(&row.version));
        let is_open = row.version == versions.current || row.end == Some(versions.current);
        vec![
            match can_open {
                true => html! {
                    <button class="version" title={text.history_open(&row.version.to_string())}
                        aria-current={is_open.then_some("true")} onclick={open_version(page, row.version)}>{label}</button>
                },
                false => span("muted", &label),
            },
            words(row.time.map_or("–".into(), |_| text.utc_moment(row.time))),
            group("", vec![operation(row), updated(text, row)]),
            words(change(text, row.added)),
            words(change(text, row.removed)),
            match report.vacuum_summary {
                Err(VacuumError::ExportedByName) => words("–".into()),
                _ => swatch(status_class(row.status), text.history_status(row.status)),
            },
        ]
    };
    let last = if report.vacuum_summary.is_ok() { text.history_after_run() } else { text.history_state() };
    let headings = [
        text.history_version(),
        text.history_time(),
        text.history_operation(),
        text.history_added(),
        text.history_removed(),
        last,
    ];
    let turn = |start| act(page, HistoryAction::TurnPage { list: LIST, start });
    card(
        "",
        text.history_commits(),
        Vec::new(),
        vec![
            grid("listing commits", &headings, report.rows.iter().map(cells).collect()),
            pager(text, report.starts[LIST], report.row_count, &turn),
        ],
    )
}
