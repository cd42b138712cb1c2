//! Lists the files that a VACUUM deletes and keeps, and the commands that run it.

use skipmap::maintenance::{DeadFile, DeleteGroup, VacuumSummary};
use skipmap::platform::VacuumStep;
use skipmap::protocol::{CsvTable, TableRequest, Timeline};
use yew::prelude::*;

use super::actions::act;
use crate::history_state::HistoryAction;
use crate::page::Page;
use crate::text::Text;
use crate::views::commands::TableNameField;
use crate::views::controls::{Choice, Snippet, switch};
use crate::views::parts::{button, card, grid, group, name, pager, paragraph, span, words};

fn list(page: &Page, report: &Timeline, kind: DeleteGroup, total: u64) -> Vec<Html> {
    let (text, list) = (page.text(), kind as usize);
    if total == 0 {
        return vec![paragraph("muted", &text.vacuum_none())];
    }
    let cells = |entry: &DeadFile| {
        let mut why = vec![group("", vec![words(text.vacuum_reason(entry))])];
        why.extend(entry.risk.map(|risk| paragraph("risk", &text.vacuum_risk(risk))));
        why.extend((kind == DeleteGroup::Kept).then(|| paragraph("muted", &text.vacuum_due(entry.due))));
        vec![name(&entry.path), words(entry.bytes.map_or("–".into(), |bytes| text.bytes(bytes))), group("", why)]
    };
    let turn = |start| act(page, HistoryAction::TurnPage { list, start });
    vec![
        grid(
            "listing dead-files",
            &[text.vacuum_file(), text.size(), text.vacuum_why()],
            report.entries[list].iter().map(cells).collect(),
        ),
        pager(text, report.starts[list], total, &turn),
    ]
}

pub fn view(page: &Page, report: &Timeline, vacuum_summary: &VacuumSummary) -> Html {
    let (choices, text, risky) = (&page.state.history_state, page.text(), vacuum_summary.risky);
    let safe = vacuum_summary.deleted.files.less(risky.files);
    let mut cards = Vec::new();
    if risky.files.value > 0 {
        cards.push(card(
            "risky",
            text.vacuum_risky(&text.files_and_bytes(risky)),
            Vec::new(),
            list(page, report, DeleteGroup::Risky, risky.files.value),
        ));
    }
    let to_delete = if risky.files.value > 0 { Text::others_to_delete } else { Text::vacuum_to_delete };
    let tabs = [
        (false, to_delete(text, &text.short_number(safe))),
        (true, text.vacuum_kept(&text.short_number(vacuum_summary.kept.files))),
    ];
    let tabs = tabs
        .map(|(kept, label)| Choice::new(label, choices.show_kept == kept, act(page, HistoryAction::ShowKept(kept))));
    let (kind, count, bytes) = match choices.show_kept {
        true => (DeleteGroup::Kept, vacuum_summary.kept.files, vacuum_summary.kept.bytes),
        false => (DeleteGroup::Deleted, safe, vacuum_summary.deleted.bytes.less(risky.bytes)),
    };
    let export = page.on_save("vacuum.csv".into(), TableRequest::Csv(CsvTable::DeadFiles(page.state.vacuum_options())));
    let tools = vec![switch(tabs), span("muted spacer", &text.bytes(bytes)), button("", text.vacuum_export(), export)];
    cards.push(card("files", text.vacuum_files(), tools, list(page, report, kind, count.value)));
    group("split", vec![group("stack", cards), commands(page, vacuum_summary)])
}

fn commands(page: &Page, vacuum_summary: &VacuumSummary) -> Html {
    let (choices, text) = (&page.state.history_state, page.text());
    let languages = [(false, "SQL"), (true, "PySpark")].map(|(in_python, label)| {
        Choice::new(label.into(), choices.in_python == in_python, act(page, HistoryAction::UsePython(in_python)))
    });
    let step = |(number, step): (u8, &VacuumStep)| {
        let code = if choices.in_python { &step.python } else { &step.sql }.code.clone();
        [paragraph("", &format!("{number}. {}", text.vacuum_step(step.kind))), html! { <Snippet {code} /> }]
    };
    let mut body =
        vec![html! { <TableNameField /> }, group("stack", (1..).zip(&vacuum_summary.steps).flat_map(step).collect())];
    body.push(paragraph("muted", &format!("{} {}", text.vacuum_mode(choices.mode), text.vacuum_deletes_nothing())));
    card("commands", text.vacuum_commands(), vec![switch(languages)], body)
}
