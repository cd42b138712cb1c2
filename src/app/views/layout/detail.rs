//! The selected layout: before and after in the range chart, its checklist and partitions, and how to get it.

use skipmap::layout::{LayoutOutcome, Tile};
use skipmap::platform::Ddl;
use skipmap::protocol::Layouts;
use yew::prelude::*;

use crate::chart::{Legend, RangeChart};
use crate::page::Page;
use crate::text::{Noun, Text, code, rich};
use crate::views::commands;
use crate::views::controls::PlatformPicker;
use crate::views::parts::{fold, span, term, words};

/// The layout that is selected, or else the table as it is.
fn selected(report: &Layouts) -> &LayoutOutcome {
    let tried = report.detail.selection.layout.and_then(|index| report.tried.get(index));
    tried.and_then(|(_, outcome)| outcome.as_ref().ok()).unwrap_or(&report.now)
}

/// The selected layout's clause, and whether the advice is another.
fn selected_clause(report: &Layouts) -> Option<(&String, bool)> {
    let index = report.detail.selection.layout?;
    Some((&report.tried.get(index)?.0, report.verdict.as_ref().is_some_and(|it| it.best != Some(index))))
}

pub fn picture(page: &Page, report: &Layouts) -> Html {
    let (text, detail) = (page.text(), &report.detail);
    let (outcome, query) = (selected(report), detail.selection.query);
    let before =
        (text.now(), &detail.before, &report.now, if detail.before_has_groups { Noun::RowGroup } else { Noun::File });
    let after = detail.after.as_ref().map(|scene| (text.after(), scene, outcome, Noun::File));
    html! {
        <section class="card stack picture">
            <div class="toolbar">
                <h2>{text.before_and_after()}if let Some(facts) = report.queries.get(query) { {": "}<code class="one-line">{&facts.query.sql}</code> }</h2>
                <span class="spacer" />
                <Legend scene={detail.before.clone()} />
            </div>
            if let Some((clause, true)) = selected_clause(report) { <p>{rich(&text.chart_not_advised(&code(clause)))}</p> }
            <div class="before-after">
                for (title, scene, outcome, noun) in [before].into_iter().chain(after) {
                    <div>
                        <h3>{title}<span class="muted">{text.reads_files(outcome, query)}</span></h3>
                        <RangeChart scene={scene.clone()} {noun} filtered=true />
                    </div>
                }
            </div>
        </section>
    }
}

/// Commands that write stand-in files would harm a table that is kept, so they stay folded.
fn how_to_get_it(page: &Page, report: &Layouts, ddl: &Ddl) -> Html {
    let text = page.text();
    let steps = html! {
        <div class="stack">
            {commands::view(text, std::slice::from_ref(&ddl.command))}
            for note in text.ddl_notes(ddl) { <p>{rich(&note)}</p> }
        </div>
    };
    let (clause, is_not_advised) = selected_clause(report).unzip();
    html! {
        <section class="card">
            <div class="toolbar"><h2>{text.how_to_get_it()}{": "}<code>{clause.cloned()}</code></h2><span class="spacer" />if !text.1.has_snapshots() { <PlatformPicker /> }</div>
            if is_not_advised == Some(true) { <p>{text.not_the_advice()}</p> }
            if report.usual_file_bytes.is_some() { <p class="banner advice">{text.stand_in_commands(&text.bytes(report.target_file_bytes))}</p> }
            if report.usual_file_bytes.is_some() && page.state.recipe().is_none() {
                {fold(words(text.show_experiment()), steps)}
            } else {
                {steps}
            }
        </section>
    }
}

pub fn view(page: &Page, report: &Layouts) -> Html {
    let (text, detail, outcome) = (page.text(), &report.detail, selected(report));
    html! {
        <div class="split">
            if let Some(ddl) = &detail.ddl { {how_to_get_it(page, report, ddl)} }
            <aside>
                if !outcome.checklist.is_empty() { {checklist(outcome, report, text)} }
                <section class={classes!("card", (!detail.map.is_empty()).then_some("picture"))}>
                    <h2>{if detail.map.is_empty() { text.file_sizes_title() } else { text.partition_map() }}</h2>
                    if !detail.map.is_empty() { <ul class="map">{for detail.map.iter().map(|tile| self::tile(tile, text))}</ul> }
                    <p class="muted">{text.spread(outcome)}</p>
                </section>
            </aside>
        </div>
    }
}

fn checklist(outcome: &LayoutOutcome, report: &Layouts, text: Text) -> Html {
    html! {
        <section class="card">
            <h2>{text.checklist_title()}</h2>
            <ul class="checklist">
                for (check, answer) in &outcome.checklist {
                    <li>
                        <span class={classes!("badge", answer.map(|yes| if yes { "good" } else { "warning" }))}>{text.answer(*answer)}</span>
                        <span>{text.check(*check)}</span>
                    </li>
                }
            </ul>
            if report.now.objection().is_some() { <p>{text.already_partitioned()}</p> }
            {term(span("muted", &text.checklist_note()), &text.about_clustering())}
        </section>
    }
}

fn tile(tile: &Tile, text: Text) -> Html {
    let name = text.tile_name(tile);
    let [x, y, width, height] = [tile.rectangle.x, tile.rectangle.y, tile.rectangle.width, tile.rectangle.height]
        .map(|share| (share * 1e4).round() as u32);
    let style = format!("--x: {x}; --y: {y}; --width: {width}; --height: {height}");
    let class = match (tile.key.is_empty(), tile.is_read) {
        (true, _) => "rest",
        (_, true) => "read",
        _ => "skipped",
    };
    let title = format!("{name} · {}", text.short_bytes(tile.bytes));
    html! { <li {class} {style} {title}><span>{name}</span></li> }
}
