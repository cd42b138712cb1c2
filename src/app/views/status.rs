//! Problems, notices and progress.

use skipmap::protocol::{Problem, Progress};
use yew::prelude::*;

use crate::page::{Page, use_page};
use crate::state::Action;
use crate::text::rich;

const NOTICES_SHOWN: usize = 2;
const NOTICES_LISTED: usize = 200;

#[component]
pub fn Notices() -> Html {
    let page = use_page();
    let text = page.text();
    let notices = page.state.table.as_ref().map_or(&[][..], |table| &table.notices);
    let (first, more) = notices.split_at(notices.len().min(NOTICES_SHOWN));
    html! {
        <>
            if let Some(problem) = &page.state.problem {
                <div class="banner problem" role="alert">
                    <p>{rich(&text.problem(problem))}</p>
                    <button onclick={page.on(|_| Action::Dismiss)}>{text.dismiss()}</button>
                </div>
            }
            if !first.is_empty() {
                <div class="banner notices" role="status">
                    for notice in first { <p>{rich(&text.notice(notice))}</p> }
                    if !more.is_empty() {
                        <details>
                            <summary>{text.more_notices(&text.number(more.len() as u64))}</summary>
                            for notice in more.iter().take(NOTICES_LISTED) { <p>{rich(&text.notice(notice))}</p> }
                        </details>
                    }
                </div>
            }
        </>
    }
}

/// Why a view has no answer, with a way to ask again where that could help.
pub fn failure(page: &Page, problem: &Problem) -> Html {
    html! {
        <div class="banner problem" role="alert">
            <p>{rich(&page.text().problem(problem))}</p>
            if matches!(problem, Problem::Cancelled | Problem::Crashed) {
                <button onclick={page.on(|_| Action::Retry)}>{page.text().try_again()}</button>
            }
        </div>
    }
}

#[component]
pub fn ProgressToast() -> Html {
    let page = use_page();
    let progress = use_state_eq(|| None::<Progress>);
    let (engine, setter) = (page.opener.engine.clone(), progress.setter());
    use_effect_with((), move |()| {
        drop(engine.on_progress.replace(Callback::from(move |progress| setter.set(progress))))
    });
    let Some(progress) = *progress else { return Html::default() };
    let engine = page.opener.engine.clone();
    html! {
        <div class="card toast">
            <label>
                {page.text().progress(progress)}
                <progress max={progress.total.max(1).to_string()} value={(progress.total > 0).then(|| progress.done.to_string())} />
            </label>
            <button onclick={move |_| engine.cancel_all()}>{page.text().cancel()}</button>
        </div>
    }
}
