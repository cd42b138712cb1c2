//! The statement, and the controls that write it.

use js_sys::Date;
use skipmap::protocol::upkeep::{DEFAULT_RETENTION_HOURS, Mode, Outlook, Statement};
use skipmap::protocol::{Problem, Summary};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::act;
use crate::page::Page;
use crate::state;
use crate::upkeep::Action;
use crate::views::controls::{Choice, switch};
use crate::views::parts::{button, group};
use crate::views::sql_box::SqlBox;

/// Where the slider stops, in hours.
const STOPS: [u64; 20] = [0, 1, 6, 12, 24, 48, 72, 96, 120, 144, 168, 240, 336, 504, 720, 1080, 1440, 2160, 4320, 8760];

fn number_in(event: &Event) -> f64 {
    event.target_unchecked_into::<HtmlInputElement>().value_as_number()
}

/// Also tells whether the box holds a mistake.
pub fn view(page: &Page, table: &Summary, outlook: Option<&Outlook>) -> (Html, bool) {
    let (choices, text) = (&page.state.upkeep, page.text());
    let statement = choices.statement(&table.name);
    let written = format!("{} DRY RUN", statement.sql());
    let value = choices.typed.clone().unwrap_or_else(|| written.clone());
    let problem = Statement::parse(&value).err().map(Problem::Mistake);
    let is_stale = problem.is_some();
    let on_change = page.on(|typed| state::Action::Upkeep(Action::Type(typed)));

    let own = outlook.map_or(DEFAULT_RETENTION_HOURS, |outlook| outlook.table_hours);
    let (hours, as_property) = (choices.hours().unwrap_or(own), choices.property_hours.is_some());
    let retain =
        |hours: u64| Statement { retain_hours: Some(hours).filter(|hours| *hours != own), ..statement.clone() };
    let ways = [
        Choice::new("RETAIN".into(), !as_property, act(page, Action::Restate(retain(hours), None))),
        Choice::new(text.vacuum_property(), as_property, act(page, choices.set_property(&table.name, hours))),
    ];
    let modes = [(Mode::Full, "FULL"), (Mode::Lite, "LITE")].map(|(mode, label)| {
        let action = Action::Restate(Statement { mode, ..statement.clone() }, choices.property_hours);
        Choice::new(label.into(), statement.mode == mode, act(page, action))
    });
    let mut controls = vec![slider(page, statement.clone(), hours, own), switch(ways), switch(modes)];
    controls.push(moment(page, choices.now.or(outlook.map(|outlook| outlook.now))));
    controls.extend(choices.now.map(|_| button("link", text.vacuum_reset_now(), act(page, Action::MoveNow(None)))));
    let sql =
        html! { <SqlBox id="vacuum" label="SQL" name="SQL" {value} placeholder={written} {on_change} {problem} /> };
    (group("stack", vec![sql, group("row vacuum-controls", controls)]), is_stale)
}

fn slider(page: &Page, statement: Statement, hours: u64, own: u64) -> Html {
    let (text, as_property) = (page.text(), page.state.upkeep.property_hours.is_some());
    let mut stops = STOPS.to_vec();
    for stop in [own, hours] {
        if let Err(place) = stops.binary_search(&stop) {
            stops.insert(place, stop);
        }
    }
    let (place, last) = (stops.partition_point(|stop| *stop < hours), stops.len() - 1);
    let oninput = page.on(move |event: InputEvent| {
        let hours = stops.get(number_in(&event) as usize).copied().unwrap_or(own);
        let retain_hours = (!as_property && hours != own).then_some(hours);
        state::Action::Upkeep(Action::Restate(
            Statement { retain_hours, ..statement.clone() },
            as_property.then_some(hours),
        ))
    });
    let period = text.retention_period(hours);
    html! {
        <label class="retention">
            {text.vacuum_retention()}
            <input type="range" max={last.to_string()} value={place.to_string()} aria-valuetext={period.clone()} {oninput} />
            <span><b>{period}</b>if hours == own { <span class="muted">{", "}{text.vacuum_own_retention()}</span> }</span>
        </label>
    }
}

fn moment(page: &Page, now: Option<i64>) -> Html {
    let to_minute = |now: i64| String::from(Date::new(&(now as f64).into()).to_iso_string()).chars().take(16).collect();
    let onchange = page.on(|event: Event| {
        state::Action::Upkeep(Action::MoveNow(
            Some(number_in(&event)).filter(|now| now.is_finite()).map(|now| now as i64),
        ))
    });
    let value: Option<String> = now.map(to_minute);
    html! { <label>{page.text().vacuum_now()}{" "}<input type="datetime-local" max="9999-12-31T23:59" {value} {onchange} /></label> }
}
