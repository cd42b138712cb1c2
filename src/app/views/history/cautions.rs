//! Each caution as a banner, with the buttons that answer it.

use skipmap::protocol::upkeep::{HOUR, Outlook};
use yew::prelude::*;

use super::act;
use crate::page::Page;
use crate::state;
use crate::upkeep::{Action, Caution, Remedy};
use crate::views::controls::PlatformPicker;
use crate::views::field::Moment;
use crate::views::parts::{button, group, paragraph};

const DAY: i64 = 24 * HOUR;

fn tools(page: &Page, remedy: Remedy) -> Vec<Html> {
    let (text, platform) = (page.text(), page.state.platform());
    let set_property = |label, hours| button("", label, act(page, Action::SetProperty(hours)));
    match remedy {
        Remedy::ConfirmPlatform => {
            let confirm = page.on(move |_| state::Action::ConfirmPlatform(platform));
            vec![html! { <PlatformPicker /> }, button("", text.vacuum_confirm(), confirm)]
        }
        Remedy::TryProperty(hours) => vec![set_property(text.vacuum_try_property(), hours)],
        Remedy::SeeRisks => {
            let card = || gloo::utils::document().query_selector(".risky").ok().flatten();
            vec![button(
                "link",
                text.vacuum_see_them(),
                Callback::from(move |_| card().iter().for_each(|card| card.scroll_into_view())),
            )]
        }
        Remedy::KeepVersion(hours) => {
            let set = page.on(|day: i64| state::Action::Upkeep(Action::NeededUntil(day + DAY - 1)));
            vec![
                html! { <label>{text.vacuum_needed_until()}{" "}<Moment value={page.state.upkeep.needed_until} has_clock=false {set} /></label> },
                hours
                    .map(|hours| set_property(text.vacuum_keep_it(&text.retention_period(hours)), hours))
                    .unwrap_or_default(),
                button("", text.vacuum_unmark(), act(page, Action::MarkNeeded(None))),
            ]
        }
    }
}

/// Yew matches a list from its end. The needed version comes last, so its date keeps the focus while it is typed.
pub fn view(page: &Page, outlook: &Outlook) -> Html {
    let banner = |Caution { is_grave, sentence, remedy }| {
        let tools = group("row", remedy.map(|remedy| tools(page, remedy)).unwrap_or_default());
        group(if is_grave { "banner problem" } else { "banner caution" }, vec![paragraph("", &sentence), tools])
    };
    page.state.vacuum_cautions(outlook).into_iter().map(banner).collect()
}
