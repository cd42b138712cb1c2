//! The `PARTITIONED BY` box, and the keys that can be clicked into it.

use skipmap::protocol::{Report, Request};
use yew::prelude::*;

use crate::page::use_page;
use crate::state::Action;
use crate::views::controls::TableProps;
use crate::views::sql_box::SqlBox;

#[component]
pub fn Picker(props: &TableProps) -> Html {
    let page = use_page();
    let text = page.text();
    let (draft, problem) = (use_state(String::new), use_state(|| None));
    let on_change = {
        let (draft, problem) = (draft.setter(), problem.setter());
        Callback::from(move |typed| {
            problem.set(None);
            draft.set(typed);
        })
    };
    let submit = {
        let (page, draft, problem) = (page.clone(), draft.clone(), problem.setter());
        Callback::from(move |()| {
            let (page, draft, problem) = (page.clone(), draft.clone(), problem.clone());
            wasm_bindgen_futures::spawn_local(async move {
                match page.opener.ask(Request::CheckLayout((*draft).clone())).await {
                    Ok(Report::LayoutChecked(layout)) => {
                        draft.set(String::new());
                        page.state.dispatch(Action::AddLayout(layout));
                    }
                    other => problem.set(other.err().filter(|_| !draft.trim().is_empty())),
                }
            });
        })
    };
    let inside = draft.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(&draft);
    let picked: Vec<&str> = inside.split(',').map(str::trim).filter(|key| !key.is_empty()).collect();
    let chip = |key: &String| {
        let is_picked = picked.contains(&key.as_str());
        let toggled: Vec<&str> =
            picked.iter().copied().filter(|other| other != key).chain((!is_picked).then_some(key.as_str())).collect();
        let toggled = if toggled.is_empty() { String::new() } else { format!("({})", toggled.join(", ")) };
        html! { <button aria-pressed={is_picked.to_string()} onclick={on_change.reform(move |_| toggled.clone())}>{key}</button> }
    };
    html! {
        <>
            <div class="question">
                <SqlBox id="layout" label="PARTITIONED BY" name="PARTITIONED BY" value={(*draft).clone()} placeholder={format!("({})", text.layout_placeholder())}
                    on_change={on_change.clone()} on_submit={submit.clone()} problem={(*problem).clone()} />
                <button class="primary" disabled={draft.trim().is_empty()} onclick={submit.reform(|_| ())}>{text.simulate()}</button>
            </div>
            <div class="chips" role="group" aria-label={text.pick_keys()}>{for props.table.partition_keys.iter().map(chip)}</div>
        </>
    }
}
