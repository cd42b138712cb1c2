//! The files that go and stay, and the commands.

use skipmap::protocol::Sheet;
use skipmap::protocol::upkeep::{Entry, Group, Outlook, Timeline, VacuumStep};
use yew::prelude::*;

use super::act;
use crate::page::Page;
use crate::upkeep::Action;
use crate::views::commands::TableNameField;
use crate::views::controls::{Choice, Snippet, switch};
use crate::views::parts::{button, card, grid, group, name, pager, paragraph, span, words};
use skipmap::protocol::TableRequest;

fn list(page: &Page, report: &Timeline, kind: Group, total: u64) -> Vec<Html> {
    let (text, list) = (page.text(), kind as usize);
    if total == 0 {
        return vec![paragraph("muted", &text.vacuum_none())];
    }
    let cells = |entry: &Entry| {
        let mut why = vec![group("", vec![words(text.vacuum_reason(entry))])];
        why.extend(entry.risk.map(|risk| paragraph("risk", &text.vacuum_risk(risk))));
        why.extend((kind == Group::Kept).then(|| paragraph("muted", &text.vacuum_due(entry.due))));
        vec![name(&entry.path), words(entry.bytes.map_or("–".into(), |bytes| text.bytes(bytes))), group("", why)]
    };
    let turn = |start| act(page, Action::TurnPage { list, start });
    vec![
        grid(
            "listing dead-files",
            &[text.vacuum_file(), text.size(), text.vacuum_why()],
            report.entries[list].iter().map(cells).collect(),
        ),
        pager(text, report.starts[list], total, &turn),
    ]
}

pub fn view(page: &Page, report: &Timeline, outlook: &Outlook) -> Html {
    let (choices, text, risky) = (&page.state.upkeep, page.text(), outlook.risky);
    let safe = outlook.deleted.files.less(risky.files);
    let mut cards = Vec::new();
    if risky.files.value > 0 {
        cards.push(card(
            "risky",
            text.vacuum_risky(&text.files_and_bytes(risky)),
            Vec::new(),
            list(page, report, Group::Risky, risky.files.value),
        ));
    }
    let tabs = [
        (false, text.vacuum_to_delete(&text.short_number(safe))),
        (true, text.vacuum_kept(&text.short_number(outlook.kept.files))),
    ];
    let tabs =
        tabs.map(|(kept, label)| Choice::new(label, choices.show_kept == kept, act(page, Action::ShowKept(kept))));
    let (kind, count, bytes) = match choices.show_kept {
        true => (Group::Kept, outlook.kept.files, outlook.kept.bytes),
        false => (Group::Deleted, safe, outlook.deleted.bytes.less(risky.bytes)),
    };
    let export = page.on_save("vacuum.csv".into(), TableRequest::Csv(Sheet::DeadFiles(page.state.vacuum_options())));
    let tools = vec![switch(tabs), span("muted spacer", &text.bytes(bytes)), button("", text.vacuum_export(), export)];
    cards.push(card("files", text.vacuum_files(), tools, list(page, report, kind, count.value)));
    group("split", vec![group("stack", cards), commands(page, outlook)])
}

fn commands(page: &Page, outlook: &Outlook) -> Html {
    let (choices, text) = (&page.state.upkeep, page.text());
    let languages = [(false, "SQL"), (true, "PySpark")].map(|(in_python, label)| {
        Choice::new(label.into(), choices.in_python == in_python, act(page, Action::UsePython(in_python)))
    });
    let step = |(number, step): (u8, &VacuumStep)| {
        let code = if choices.in_python { &step.python } else { &step.sql }.code.clone();
        [paragraph("", &format!("{number}. {}", text.vacuum_step(step.kind))), html! { <Snippet {code} /> }]
    };
    let mut body =
        vec![html! { <TableNameField /> }, group("stack", (1..).zip(&outlook.steps).flat_map(step).collect())];
    body.push(paragraph("muted", &format!("{} {}", text.vacuum_mode(choices.mode), text.vacuum_deletes_nothing())));
    card("commands", text.vacuum_commands(), vec![switch(languages)], body)
}
