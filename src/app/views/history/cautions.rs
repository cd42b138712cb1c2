//! What to know before running it, the gravest first.

use skipmap::protocol::Summary;
use skipmap::protocol::upkeep::{Mode, Outlook, Release};
use yew::prelude::*;

use super::act;
use crate::page::Page;
use crate::state;
use crate::upkeep::Action;
use crate::views::controls::PlatformPicker;
use crate::views::table::parts::{button, group, paragraph};

fn banner(is_grave: bool, sentence: &str, tools: Vec<Html>) -> Html {
    group(
        if is_grave { "banner problem" } else { "banner caution" },
        vec![paragraph("", sentence), group("row", tools)],
    )
}

pub fn list(page: &Page, table: &Summary, outlook: &Outlook) -> Vec<Html> {
    let (choices, text, platform, confirmed) =
        (&page.state.upkeep, page.text(), page.state.platform(), page.state.confirmed_platform);
    let options = choices.options(confirmed);
    let set_property = |label, hours| button("", label, act(page, choices.set_property(&table.name, hours)));
    let mut banners = Vec::new();
    if outlook.used_hours < outlook.table_hours || outlook.used_hours == 0 {
        let mut sentences = text.vacuum_short_retention(outlook.used_hours);
        if outlook.refused {
            // A release that ignores RETAIN refuses nothing but 0.
            let is_recent = outlook.used_hours == 0 && platform.delta_release() >= Some((4, 1));
            sentences = format!("{sentences} {}", text.vacuum_refused(outlook, is_recent));
        }
        banners.push(banner(true, &sentences, Vec::new()));
    }
    if let Some(hours) = options.retain_hours.filter(|_| outlook.by_other_release.is_some()) {
        let tools = match confirmed {
            Some(_) => vec![set_property(text.vacuum_try_property(), hours)],
            None => {
                let confirm = page.on(move |_| state::Action::ConfirmPlatform(platform));
                vec![html! { <PlatformPicker /> }, button("", text.vacuum_confirm(), confirm)]
            }
        };
        let sentence = match options.release {
            Some(Release::UpTo40) => {
                (hours > outlook.table_hours).then(|| text.vacuum_long_retain(outlook.table_hours))
            }
            release => Some(text.vacuum_releases(outlook, confirmed, release.is_some())),
        };
        banners.extend(sentence.map(|sentence| banner(false, &sentence, tools)));
    }
    if options.mode == Mode::Lite && platform.delta_release().is_some_and(|release| release < (3, 3)) {
        banners.push(banner(false, &text.vacuum_no_lite(&text.platform_name(platform)), Vec::new()));
    }
    if outlook.has_listing && outlook.live_missing > 0 {
        banners.push(banner(false, &text.vacuum_live_missing(outlook.live_missing), Vec::new()));
    }
    if outlook.risky.files > 0 {
        let scroll = |_| {
            gloo::utils::document()
                .query_selector(".risky")
                .into_iter()
                .flatten()
                .for_each(|card| card.scroll_into_view())
        };
        let link = button("link", text.vacuum_see_them(), Callback::from(scroll));
        banners.push(banner(false, &text.vacuum_has_risks(outlook.risky.files), vec![link]));
    }
    if let Some(needed) = &outlook.needed {
        let keep = needed.hours.filter(|_| !needed.kept);
        let mut tools =
            Vec::from_iter(keep.map(|hours| set_property(text.vacuum_keep_it(&text.retention_period(hours)), hours)));
        tools.push(button("", text.vacuum_unmark(), act(page, Action::MarkNeeded(None))));
        banners.push(banner(!needed.kept, &text.vacuum_needed(needed), tools));
    }
    banners
}
