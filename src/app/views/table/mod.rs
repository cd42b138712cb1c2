use yew::prelude::*;

use super::controls::TableProps;

#[component]
pub fn TableView(_: &TableProps) -> Html {
    Html::default()
}
