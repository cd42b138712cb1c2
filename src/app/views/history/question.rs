//! The `VACUUM` statement's box, and the controls that edit it.

use skipmap::maintenance::{DEFAULT_RETENTION_HOURS, VacuumMode, VacuumStatement, VacuumSummary};
use skipmap::model::Error;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::actions::act;
use crate::history_state::HistoryAction;
use crate::page::Page;
use crate::state::PageAction;
use crate::views::controls::{Choice, switch};
use crate::views::field::Moment;
use crate::views::parts::{button, group, words};
use crate::views::sql_box::SqlBox;

/// Where the slider stops, in hours.
const STOPS: [u64; 20] = [0, 1, 6, 12, 24, 48, 72, 96, 120, 144, 168, 240, 336, 504, 720, 1080, 1440, 2160, 4320, 8760];

fn number_in(event: &Event) -> f64 {
    event.target_unchecked_into::<HtmlInputElement>().value_as_number()
}

/// Renders the box and its controls. Also returns whether the statement has a parse error.
pub fn view(page: &Page, vacuum_summary: Option<&VacuumSummary>) -> (Html, bool) {
    let (choices, text) = (&page.state.history_state, page.text());
    let statement =
        VacuumStatement { table: page.state.table_name(), mode: choices.mode, retain_hours: choices.retain_hours };
    let written = format!("{} DRY RUN", statement.sql());
    let value = choices.typed.clone().unwrap_or_else(|| written.clone());
    let error = VacuumStatement::parse(&value).err().map(Error::Parse);
    let is_stale = error.is_some();
    let on_change = page.on(|typed| PageAction::History(HistoryAction::Type(typed)));

    let own = vacuum_summary.map_or(DEFAULT_RETENTION_HOURS, |vacuum_summary| vacuum_summary.table_hours);
    let (hours, as_property) = (choices.hours().unwrap_or(own), choices.property_hours.is_some());
    let ways = [
        Choice::new(
            "RETAIN".into(),
            !as_property,
            act(page, HistoryAction::Retain(Some(hours).filter(|hours| *hours != own))),
        ),
        Choice::new(text.vacuum_property(), as_property, act(page, HistoryAction::SetProperty(hours))),
    ];
    let modes = [(VacuumMode::Full, "FULL"), (VacuumMode::Lite, "LITE")]
        .map(|(mode, label)| Choice::new(label.into(), choices.mode == mode, act(page, HistoryAction::SetMode(mode))));
    let (now, set) = (
        choices.now.or(vacuum_summary.map(|vacuum_summary| vacuum_summary.now)),
        page.on(|now| PageAction::History(HistoryAction::MoveNow(Some(now)))),
    );
    // The list always has the same length. Otherwise Yew would recreate the input, which would lose the focus.
    let controls = vec![
        slider(page, hours, own),
        group("row", vec![words(text.vacuum_set_by()), switch(ways)]),
        switch(modes),
        html! { <label>{text.vacuum_now()}{" "}<Moment value={now} has_clock=true {set} /></label> },
        choices
            .now
            .map(|_| button("link", text.vacuum_reset_now(), act(page, HistoryAction::MoveNow(None))))
            .unwrap_or_default(),
    ];
    let sql = html! { <SqlBox id="vacuum" label="SQL" name="SQL" {value} placeholder={written} {on_change} {error} /> };
    (group("stack", vec![sql, group("row vacuum-controls", controls)]), is_stale)
}

fn slider(page: &Page, hours: u64, own: u64) -> Html {
    let (text, as_property) = (page.text(), page.state.history_state.property_hours.is_some());
    let mut stops = STOPS.to_vec();
    for stop in [own, hours] {
        if let Err(index) = stops.binary_search(&stop) {
            stops.insert(index, stop);
        }
    }
    let (index, last) = (stops.partition_point(|stop| *stop < hours), stops.len() - 1);
    let oninput = page.on(move |event: InputEvent| {
        let hours = stops.get(number_in(&event) as usize).copied().unwrap_or(own);
        PageAction::History(if as_property {
            HistoryAction::SetProperty(hours)
        } else {
            HistoryAction::Retain((hours != own).then_some(hours))
        })
    });
    let period = text.retention_period(hours);
    html! {
        <label class="retention">
            {text.vacuum_retention()}
            <input type="range" max={last.to_string()} value={index.to_string()} aria-valuetext={period.clone()} {oninput} />
            <span><b>{period}</b>if hours == own { <span class="muted">{", "}{text.vacuum_own_retention()}</span> }</span>
        </label>
    }
}
