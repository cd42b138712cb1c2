//! `DESCRIBE HISTORY`, and the version that is open.

use skipmap::protocol::upkeep::{Row, Tally, Timeline};
use skipmap::protocol::{VacuumFault, Versions};
use yew::prelude::*;

use super::timeline::{fate_class, swatch};
use super::{act, open_version};
use crate::page::Page;
use crate::state::{self, View};
use crate::text::Text;
use crate::upkeep::Action;
use crate::views::parts::{button, card, fold, grid, group, pager, pairs, paragraph, span, words};

/// Its place among the lists that have pages.
const LIST: usize = 3;

fn operation(row: &Row) -> Html {
    let name = words(row.operation.clone().unwrap_or("–".into()));
    if row.details.is_empty() { name } else { fold(name, pairs(&row.details)) }
}

fn change(text: Text, tally: Tally) -> String {
    if tally.files == 0 { "–".into() } else { text.files_and_bytes(tally) }
}

fn updated(text: Text, row: &Row) -> Html {
    if row.updated == 0 { Html::default() } else { paragraph("muted", &text.history_updated(row.updated)) }
}

pub fn open_card(page: &Page, report: &Timeline, versions: &Versions) -> Html {
    let text = page.text();
    let Some(row) = &report.open else { return Html::default() };
    let is_needed = page.state.upkeep.needed == Some(row.version);
    let mark = act(page, Action::MarkNeeded((!is_needed).then_some(row.version)));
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
        button("", text.history_see_query(), page.on(|_| state::Action::Show(View::Skipping))),
    ];
    body.extend((!versions.is_latest()).then(|| paragraph("muted", &text.history_from_latest())));
    let fate = swatch(fate_class(row.fate), text.history_fate(row.fate));
    card("open-version", text.history_is_open(&row.version.to_string()), vec![fate], body)
}

pub fn view(page: &Page, report: &Timeline, versions: &Versions) -> Html {
    let text = page.text();
    let cells = |row: &Row| {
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
            match report.outlook {
                Err(VacuumFault::ExportedByName) => words("–".into()),
                _ => swatch(fate_class(row.fate), text.history_fate(row.fate)),
            },
        ]
    };
    let last = if report.outlook.is_ok() { text.history_after_run() } else { text.history_state() };
    let headings = [
        text.history_version(),
        text.history_time(),
        text.history_operation(),
        text.history_added(),
        text.history_removed(),
        last,
    ];
    let turn = |start| act(page, Action::TurnPage { list: LIST, start });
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
