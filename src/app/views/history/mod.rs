use yew::prelude::*;

use super::controls::TableProps;

#[component]
pub fn HistoryView(_: &TableProps) -> Html {
    Html::default()
}
