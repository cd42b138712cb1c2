//! The answer in one sentence, and the funnel that leads to it.

use skipmap::protocol::{Engine, Form, Skipping, Status, Summary};
use yew::prelude::*;

use crate::page::Page;
use crate::state::Action;
use crate::text::{code, rich};
use crate::views::controls::meter;

pub fn view(page: &Page, report: &Skipping, table: &Summary) -> Html {
    let text = page.text();
    let trusts_bounds = page.state.query.settings.assume_no_nan || page.state.query.engine == Engine::Spark;
    html! {
        <section class="card headline">
            if page.state.is_stale() { <span class="badge">{text.stale()}</span> }
            <h1 aria-live="polite">{rich(&text.headline(report, table))}</h1>
            <p class="muted">{text.basis(report, &page.state.query)}if let Some(export) = &table.export { {" "}{text.export_limits(export, table)} }</p>
            {remarks(page, report)}
            for lie in report.verified.iter().flat_map(|verified| &verified.lies) {
                <div class="banner problem" role="alert"><p>{rich(&text.lie(lie, trusts_bounds))}</p></div>
            }
            <ol class="funnel">
                for step in &report.funnel {
                    <li class={(!matches!(step.status, Status::Ran(_))).then_some("idle")}>
                        <b>{text.stage(step.stage)}</b>
                        {meter(step.bytes_left.share_of(report.totals.bytes.total).value)}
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

/// Whatever changes how the headline is to be read.
fn remarks(page: &Page, report: &Skipping) -> Html {
    let (text, engine) = (page.text(), page.state.query.engine);
    let idle = report
        .spark
        .filters
        .iter()
        .find(|filter| filter.is_idle() && engine == Engine::Spark && report.totals.files.read.value > 0);
    let unproven = text.unproven(report).filter(|_| engine == Engine::Spark && report.verified.is_none());
    html! {
        <>
            {match (report.form.clone(), report.as_sql.clone()) {
                (Form::Plan(sql), _) if sql.is_empty() => html! { <p>{text.plan_has_no_filter()}</p> },
                (Form::Plan(sql), Some(whole)) => html! {
                    <p>
                        {rich(&text.taken_from_plan(&code(&sql)))}
                        if sql.contains(" IN ('") { {" "}{text.check_plan_text()} }
                        <button class="link" onclick={page.on(move |_| Action::Rewrite(whole.clone()))}>{text.edit_as_sql()}</button>
                    </p>
                },
                _ => Html::default(),
            }}
            for end in &report.loose_ends { <p>{rich(&text.loose_end(end))}</p> }
            if let Some(filter) = idle { <p>{rich(&text.idle_filter(filter, report))}</p> }
            if let Some(unproven) = unproven {
                <p><i class="swatch unproven" />{rich(&unproven)}</p>
            }
            if let Some(gap) = text.gap(report, engine) { <p>{rich(&gap)}</p> }
        </>
    }
}
