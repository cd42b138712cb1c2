//! The queries that the layouts are judged by, and their weights.

use skipmap::protocol::Check;
use skipmap::protocol::Report;
use skipmap::protocol::layouts::Weighted;
use yew::prelude::*;

use super::settings::whole_number;
use crate::page::use_page;
use crate::views::sql_box::SubmitBox;

#[derive(Properties, PartialEq)]
pub struct WorkloadProps {
    pub workload: Vec<Weighted>,
    pub is_proposed: bool,
    /// Shown unasked, as when one of them is at fault.
    pub is_open: bool,
}

#[component]
pub fn Workload(props: &WorkloadProps) -> Html {
    let page = use_page();
    let (text, draft) = (page.text(), use_state(String::new));
    let changed = |change: fn(&mut Vec<Weighted>, usize, u32), place: usize| {
        let workload = props.workload.clone();
        page.on_choice(move |choices, number| {
            choices.workload = workload.clone();
            change(&mut choices.workload, place, number);
        })
    };
    // The user's first query takes the place of the proposed ones.
    let kept = if props.is_proposed { Vec::new() } else { props.workload.clone() };
    let on_checked = page.on_choice(move |choices, report| {
        let Report::QueriesChecked(queries) = report else { return };
        choices.workload =
            kept.iter().cloned().chain(queries.into_iter().map(|sql| Weighted { sql, weight: 1 })).collect();
    });
    let (set_draft, settings) = (draft.setter(), page.state.query.settings.clone());
    html! {
        <div class="workload">
            <div class="question">
                <SubmitBox id="query" name={text.add_query()} value={(*draft).clone()} on_change={move |typed| set_draft.set(typed)} action={text.add_query()}
                    placeholder={if props.is_proposed { text.replace_proposed() } else { text.query_placeholder() }}
                    check={Callback::from(move |typed| Check::Queries(typed, settings.clone()))} {on_checked} />
            </div>
            if !props.workload.is_empty() {
                <details open={props.is_open}>
                    <summary>{text.edit_queries()}</summary>
                    for (place, query) in props.workload.iter().enumerate() {
                        <div class="row">
                            <label>{text.weight()}{" "}{whole_number(Some(query.weight), changed(|all, place, weight| all[place].weight = weight, place))}</label>
                            <code>{&query.sql}</code>
                            <button class="link" aria-label={text.remove(&query.sql)} onclick={changed(|all, place, _| drop(all.remove(place)), place).reform(|_| 0)}>{text.remove("")}</button>
                        </div>
                    }
                </details>
            }
        </div>
    }
}
