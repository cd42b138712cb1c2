//! A field for each parameter of the typed statement.

use skipmap::sql::parameter_names;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::page::Page;
use crate::state::PageAction;

pub fn view(page: &Page) -> Html {
    let names = parameter_names(&page.state.typed);
    if names.is_empty() {
        return Html::default();
    }
    let field = |name: String| {
        let (value, label) = (page.state.typed_parameters.get(&name).cloned().unwrap_or_default(), name.clone());
        let oninput = page.on(move |event: InputEvent| {
            PageAction::SetParameter(name.clone(), event.target_unchecked_into::<HtmlInputElement>().value())
        });
        html! {
            <label><code>{label}</code><input type="text" {value} {oninput} spellcheck="false" placeholder={page.text().parameter_value()} /></label>
        }
    };
    html! { <div class="parameters">{for names.into_iter().map(field)}</div> }
}
