//! Each caution as a banner, with the buttons that answer it.

use skipmap::protocol::Summary;
use skipmap::protocol::upkeep::Outlook;
use yew::prelude::*;

use super::act;
use crate::page::Page;
use crate::state;
use crate::upkeep::{Action, Caution, Remedy};
use crate::views::controls::PlatformPicker;
use crate::views::parts::{button, group, paragraph};

fn tools(page: &Page, table: &Summary, remedy: Remedy) -> Vec<Html> {
    let (text, platform) = (page.text(), page.state.platform());
    let set_property = |label, hours| button("", label, act(page, page.state.upkeep.set_property(&table.name, hours)));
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
            let keep = hours.map(|hours| set_property(text.vacuum_keep_it(&text.retention_period(hours)), hours));
            keep.into_iter().chain([button("", text.vacuum_unmark(), act(page, Action::MarkNeeded(None)))]).collect()
        }
    }
}

pub fn list(page: &Page, table: &Summary, outlook: &Outlook) -> Vec<Html> {
    let banner = |Caution { is_grave, sentence, remedy }| {
        let tools = group("row", remedy.map(|remedy| tools(page, table, remedy)).unwrap_or_default());
        group(if is_grave { "banner problem" } else { "banner caution" }, vec![paragraph("", &sentence), tools])
    };
    page.state.vacuum_cautions(outlook).into_iter().map(banner).collect()
}
