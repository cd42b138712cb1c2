//! Shows each VACUUM caution as a banner, with the buttons that address it.

use skipmap::maintenance::{Caution, HOUR, VacuumSummary, VersionProtection};
use yew::prelude::*;

use super::actions::act;
use crate::history_state::HistoryAction;
use crate::page::Page;
use crate::state::PageAction;
use crate::views::controls::PlatformPicker;
use crate::views::field::Moment;
use crate::views::parts::{button, group, paragraph};

const DAY: i64 = 24 * HOUR;

fn tools(page: &Page, caution: &Caution) -> Vec<Html> {
    let (text, platform) = (page.text(), page.state.platform());
    let set_property = |label, hours| button("", label, act(page, HistoryAction::SetProperty(hours)));
    match *caution {
        Caution::LongRetain { .. } | Caution::RetainIgnored { .. } if page.state.confirmed_platform.is_none() => {
            let confirm = page.on(move |_| PageAction::ConfirmPlatform(platform));
            vec![html! { <PlatformPicker /> }, button("", text.vacuum_confirm(), confirm)]
        }
        Caution::LongRetain { hours } | Caution::RetainIgnored { hours, .. } => {
            vec![set_property(text.vacuum_try_property(), hours)]
        }
        Caution::OtherMoment { .. } => {
            vec![button("", text.vacuum_reset_now(), act(page, HistoryAction::MoveNow(None)))]
        }
        Caution::RiskyFiles(_) => {
            let card = || gloo::utils::document().query_selector(".risky").ok().flatten();
            vec![button(
                "link",
                text.vacuum_see_them(),
                Callback::from(move |_| card().iter().for_each(|card| card.scroll_into_view())),
            )]
        }
        Caution::Needed(VersionProtection { remedy_hours: hours, .. }) => {
            let set = page.on(|day: i64| PageAction::History(HistoryAction::NeededUntil(day + DAY - 1)));
            vec![
                html! { <label>{text.vacuum_needed_until()}{" "}<Moment value={page.state.history_state.needed_until} has_clock=false {set} /></label> },
                hours
                    .map(|hours| set_property(text.vacuum_keep_it(&text.retention_period(hours)), hours))
                    .unwrap_or_default(),
                button("", text.vacuum_unmark(), act(page, HistoryAction::MarkNeeded(None))),
            ]
        }
        _ => Vec::new(),
    }
}

/// Yew diffs a list from its end. The needed version comes last, so its date keeps the focus while it is typed.
pub fn view(page: &Page, vacuum_summary: &VacuumSummary) -> Html {
    let banner = |caution: &Caution| {
        let sentence = page.text().vacuum_caution(caution, vacuum_summary, page.state.confirmed_platform);
        let class = if caution.is_grave() { "banner problem" } else { "banner caution" };
        group(class, vec![paragraph("", &sentence), group("row", tools(page, caution))])
    };
    vacuum_summary.cautions.iter().map(banner).collect()
}
