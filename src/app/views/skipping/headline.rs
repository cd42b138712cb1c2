//! The answer in one sentence, and the funnel that leads to it.

use skipmap::protocol::{Skipping, Status, Summary};
use yew::prelude::*;

use crate::page::Page;
use crate::state::Action;
use crate::text::rich;
use crate::views::controls::meter;

pub fn view(page: &Page, report: &Skipping, table: &Summary) -> Html {
    let text = page.text();
    let assumes_no_nan = page.state.query.settings.assume_no_nan;
    html! {
        <section class="card headline">
            if page.state.is_stale() { <span class="badge">{text.stale()}</span> }
            <h1 aria-live="polite">{rich(&text.headline(report, table))}</h1>
            <p class="muted">{text.basis(report, assumes_no_nan)}</p>
            for lie in report.verified.iter().flat_map(|verified| &verified.lies) {
                <div class="banner problem" role="alert"><p>{rich(&text.lie(lie, assumes_no_nan))}</p></div>
            }
            <ol class="funnel">
                for step in &report.funnel {
                    <li class={(!matches!(step.status, Status::Ran(_))).then_some("idle")}>
                        <b>{text.stage(step.stage)}</b>
                        {meter(step.bytes_left as f64 / report.totals.bytes.total.max(1) as f64)}
                        <span class="muted">
                            {text.step(step, table)}
                            if step.status == Status::Deferred {
                                <button class="link" onclick={page.on(|_| Action::LookDeeper)}>{text.look_deeper()}</button>
                            }
                        </span>
                    </li>
                }
            </ol>
        </section>
    }
}
