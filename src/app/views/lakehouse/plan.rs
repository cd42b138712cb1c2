//! The maintenance plan of a lakehouse: the steps to tick, and their script.

use skipmap::lakehouse::PlanStep;
use skipmap::model::TableName;
use skipmap::protocol::Overview;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::lakehouse_state::LakehouseAction;
use crate::page::Page;
use crate::state::PageAction;
use crate::text::rich;
use crate::views::commands::cells;
use crate::views::controls::PlatformPicker;
use crate::views::field::Field;
use crate::views::parts::{card, group, pager, paragraph};

pub fn view(page: &Page, overview: &Overview) -> Html {
    let (choices, text, plan) = (&page.state.overview_choices, page.text(), &overview.plan);
    if overview.step_count == 0 && page.state.confirmed_platform.is_none() {
        return Html::default();
    }
    let step = |step: &PlanStep| {
        let (table, kind) = (step.table.clone(), step.fix.kind);
        let onchange = page.on(move |event: Event| {
            let is_ticked = event.target_unchecked_into::<HtmlInputElement>().checked();
            PageAction::Lakehouse(LakehouseAction::Tick(table.clone(), kind, is_ticked))
        });
        // The user's tick shows at once, before the plan that follows from it.
        let chosen = choices.ticks.iter().rfind(|it| it.0 == step.table && it.1 == kind).filter(|_| step.has_name);
        html! {
            <label>
                <input type="checkbox" checked={chosen.map_or(step.is_ticked, |it| it.2)} disabled={!step.has_name} {onchange} />
                <span>{rich(&text.plan_step(step))}{text.step_caution(step).map(|caution| paragraph("risk", &caution))}</span>
            </label>
        }
    };
    let dispatcher = page.state.dispatcher();
    let commit = Callback::from(move |input: HtmlInputElement| {
        let location = TableName::parse(&input.value()).ok_or_else(|| text.not_a_table_name())?;
        dispatcher.dispatch(PageAction::Lakehouse(LakehouseAction::SetLocation(location)));
        Ok(())
    });
    let location = if choices.location.is_known() { choices.location.sql() } else { String::new() };
    let turn = |start| page.on(move |_| PageAction::Lakehouse(LakehouseAction::Turn(1, start)));
    let body = vec![
        group("plan-steps", plan.steps.iter().map(step).collect()),
        pager(text, choices.starts.unwrap_or_default()[1], overview.step_count, &turn),
        html! {
            <label class="row table-name">
                {text.lakehouse_location()}
                <Field kind="text" value={location} placeholder={text.lakehouse_location_example()} {commit} />
            </label>
        },
        paragraph("", &text.plan_totals(plan)),
        cells(text, &plan.script),
        paragraph("muted", &format!("{} {}", text.unseen_clones(), text.plan_help())),
    ];
    card("plan", text.maintenance_plan(), vec![html! { <PlatformPicker /> }], body)
}
