//! The callbacks that the parts of the History view share.

use yew::prelude::*;

use crate::history_state::HistoryAction;
use crate::opener::Opening;
use crate::page::Page;
use crate::state::PageAction;

pub fn act(page: &Page, action: HistoryAction) -> Callback<MouseEvent> {
    page.on(move |_| PageAction::History(action.clone()))
}

pub fn open_version(page: &Page, version: u64) -> Callback<MouseEvent> {
    page.on_open(move |_| Some(Opening::Version(version)))
}
