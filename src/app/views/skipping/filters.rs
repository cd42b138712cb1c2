//! Shows where a query's conditions end up: below its joins, in `explain()`, and at each stage.

use skipmap::hints::FilterUse;
use skipmap::platform::{FilterRole, Pushdown};
use skipmap::protocol::{Skipping, TableSummary};
use skipmap::pruning::Stage;
use skipmap::skipping::StageStatus;
use skipmap::sql::ConditionReach;
use yew::prelude::*;

use crate::text::{Text, code, rich};

pub fn conditions(report: &Skipping, table: &TableSummary, text: Text) -> Html {
    let (scans, conditions) = (&report.statement.scans, &report.statement.conditions);
    let Some(scan) = scans.get(report.statement.focused).filter(|_| !conditions.is_empty()) else {
        return Html::default();
    };
    let table = if scan.label.is_empty() { &table.name } else { &scan.label };
    html! {
        <section class="card">
            <h2>{rich(&text.conditions_for(&code(table)))}</h2>
            <ul class="conditions">
                for (sql, reach) in conditions {
                    <li class={matches!(reach, ConditionReach::Reaches | ConditionReach::Inferred).then_some("reaches")}>
                        <code>{sql}</code>{" "}<span class="muted">{text.reach(*reach)}</span>
                    </li>
                }
            </ul>
            <p class="muted">{text.reaching_is_not_skipping()}</p>
        </section>
    }
}

pub fn view(report: &Skipping, text: Text) -> Html {
    let spark = &report.spark;
    let ran = report.funnel.iter().filter(|step| matches!(step.status, StageStatus::Ran(_)));
    let stages: Vec<Stage> = ran.map(|step| step.stage).collect();
    let Pushdown { partition_filters, pushed_filters, data_filters } = &spark.pushdown;
    let lists = match stages.contains(&Stage::Manifests) {
        true => vec![("filters", pushed_filters)],
        false => vec![
            ("PartitionFilters", partition_filters),
            ("PushedFilters", pushed_filters),
            ("DataFilters", data_filters),
        ],
    };
    html! {
        <section class="card filters">
            <h2>{text.each_filter()}</h2>
            if spark.dropped {
                <p>{text.scan_dropped()}</p>
            } else {
                if !spark.filters.is_empty() {
                    <div class="wide" tabindex="0">
                        <table>
                            <thead>
                                <tr>
                                    <th scope="col">{text.filter()}</th>
                                    <th scope="col">{text.in_explain()}</th>
                                    for stage in &stages { <th scope="col">{text.stage(*stage)}</th> }
                                </tr>
                            </thead>
                            <tbody>{for spark.filters.iter().map(|filter| row(filter, &stages, text))}</tbody>
                        </table>
                    </div>
                    <p class="muted">{text.each_filter_note()}</p>
                }
                <dl class="explain">
                    for (name, filters) in lists { <div><dt>{name}{": "}</dt><dd>{"["}{filters.join(", ")}{"]"}</dd></div> }
                </dl>
            }
            <details class="muted">
                <summary>{text.not_modelled()}</summary>
                <p>{text.not_modelled_engines()}{" "}{text.not_modelled_rest()}</p>
            </details>
        </section>
    }
}

fn row(filter: &FilterUse, stages: &[Stage], text: Text) -> Html {
    let cell = |stage: &Stage| {
        let used = filter
            .stages
            .iter()
            .find(|used| used.stage == *stage && (filter.role == FilterRole::Pushed || *stage <= Stage::RowGroups));
        let class = used.is_none_or(|used| used.skips == 0).then_some("muted");
        html! { <td {class}>{used.map_or("–".into(), |used| text.stage_use(used))}</td> }
    };
    html! {
        <tr>
            <th scope="row">
                <code>{&filter.sql}</code>
                if filter.is_idle { {" "}<span class="badge warning">{text.pushed_but_idle()}</span> }
                for limit in text.limits(filter) { <p class="muted">{limit}</p> }
            </th>
            <td>{text.role(filter.role)}</td>
            {for stages.iter().map(cell)}
        </tr>
    }
}
