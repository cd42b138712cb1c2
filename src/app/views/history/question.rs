//! The statement, and the controls that write it.

use skipmap::protocol::Problem;
use skipmap::protocol::upkeep::{DEFAULT_RETENTION_HOURS, Mode, Outlook, Statement};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::act;
use crate::page::Page;
use crate::state;
use crate::upkeep::Action;
use crate::views::controls::{Choice, switch};
use crate::views::field::Moment;
use crate::views::parts::{button, group};
use crate::views::sql_box::SqlBox;

/// Where the slider stops, in hours.
const STOPS: [u64; 20] = [0, 1, 6, 12, 24, 48, 72, 96, 120, 144, 168, 240, 336, 504, 720, 1080, 1440, 2160, 4320, 8760];

fn number_in(event: &Event) -> f64 {
    event.target_unchecked_into::<HtmlInputElement>().value_as_number()
}

/// Also tells whether the box holds a mistake.
pub fn view(page: &Page, outlook: Option<&Outlook>) -> (Html, bool) {
    let (choices, text) = (&page.state.upkeep, page.text());
    let statement =
        Statement { table: page.state.table_name(), mode: choices.mode, retain_hours: choices.retain_hours };
    let written = format!("{} DRY RUN", statement.sql());
    let value = choices.typed.clone().unwrap_or_else(|| written.clone());
    let problem = Statement::parse(&value).err().map(Problem::Mistake);
    let is_stale = problem.is_some();
    let on_change = page.on(|typed| state::Action::Upkeep(Action::Type(typed)));

    let own = outlook.map_or(DEFAULT_RETENTION_HOURS, |outlook| outlook.table_hours);
    let (hours, as_property) = (choices.hours().unwrap_or(own), choices.property_hours.is_some());
    let ways = [
        Choice::new(
            "RETAIN".into(),
            !as_property,
            act(page, Action::Retain(Some(hours).filter(|hours| *hours != own))),
        ),
        Choice::new(text.vacuum_property(), as_property, act(page, Action::SetProperty(hours))),
    ];
    let modes = [(Mode::Full, "FULL"), (Mode::Lite, "LITE")]
        .map(|(mode, label)| Choice::new(label.into(), choices.mode == mode, act(page, Action::SetMode(mode))));
    let (now, set) = (
        choices.now.or(outlook.map(|outlook| outlook.now)),
        page.on(|now| state::Action::Upkeep(Action::MoveNow(Some(now)))),
    );
    // The list keeps its length, or else Yew would make the input anew and take the focus from it.
    let controls = vec![
        slider(page, hours, own),
        switch(ways),
        switch(modes),
        html! { <label>{text.vacuum_now()}{" "}<Moment value={now} has_clock=true {set} /></label> },
        choices
            .now
            .map(|_| button("link", text.vacuum_reset_now(), act(page, Action::MoveNow(None))))
            .unwrap_or_default(),
    ];
    let sql =
        html! { <SqlBox id="vacuum" label="SQL" name="SQL" {value} placeholder={written} {on_change} {problem} /> };
    (group("stack", vec![sql, group("row vacuum-controls", controls)]), is_stale)
}

fn slider(page: &Page, hours: u64, own: u64) -> Html {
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
        state::Action::Upkeep(if as_property {
            Action::SetProperty(hours)
        } else {
            Action::Retain((hours != own).then_some(hours))
        })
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
