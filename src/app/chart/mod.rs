//! The range chart: one panel per column, all in the same row order.

mod paint;
mod panel;

use skipmap::chart::{MarkShape, Scene};
use skipmap::skipping::ScanStatus;
use yew::prelude::*;

use crate::page::use_page;
use crate::text::Noun;
use panel::PanelView;

pub use paint::status_class;
pub use panel::Controls;

/// The most rows in a chart, chosen so that a row is at least two pixels high.
pub const MOST_ROWS: u16 = 140;

#[derive(Properties, PartialEq)]
pub struct ChartProps {
    pub scene: Scene,
    pub noun: Noun,
    /// Whether there is a predicate.
    pub filtered: bool,
    /// `None` for a chart that is not interactive.
    #[prop_or_default]
    pub controls: Option<Controls>,
}

#[component]
pub fn RangeChart(props: &ChartProps) -> Html {
    let text = use_page().text();
    let ChartProps { scene, noun, filtered, controls } = props;
    if scene.panels.is_empty() || scene.rows.is_empty() {
        return html! { <p class="muted">{text.nothing_to_chart()}</p> };
    }
    let selected_row = controls
        .as_ref()
        .and_then(|controls| scene.rows.iter().position(|(container, _)| Some(*container) == controls.selected));
    let containers: Vec<usize> = scene.rows.iter().map(|(container, _)| *container).collect();
    let onkeydown = controls.clone().map(|controls| {
        let containers = containers.clone();
        move |event: KeyboardEvent| {
            let (row, last) = (selected_row.unwrap_or(0), containers.len() - 1);
            match event.key().as_str() {
                "ArrowDown" => controls.select.emit(containers[(row + 1).min(last)]),
                "ArrowUp" => controls.select.emit(containers[row.saturating_sub(1)]),
                "Home" => controls.select.emit(containers[0]),
                "End" => controls.select.emit(containers[last]),
                "Enter" => controls.descend.emit(containers[row]),
                _ => return,
            }
            event.prevent_default();
        }
    });
    let label = controls.as_ref().map(|_| text.chart_keys());
    html! {
        <div class="chart" role="group" aria-label={label} tabindex={controls.as_ref().map(|_| "0")} {onkeydown}
            style={format!("--rows: {}", containers.len())}>
            for panel in &scene.panels {
                <figure>
                    <figcaption>
                        <code>{&panel.column}</code>
                        if *filtered && controls.is_some() { <span>{" · "}{text.panel_skips(panel.skips, *noun)}</span> }
                        if panel.ranked { <span class="muted">{" · "}{text.rank_axis()}</span> }
                    </figcaption>
                    <PanelView panel={panel.clone()} containers={containers.clone()} {selected_row} controls={controls.clone()} />
                </figure>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct LegendProps {
    pub scene: Scene,
}

/// The legend: always read and skipped, plus any other status or shape in the scene.
#[component]
pub fn Legend(props: &LegendProps) -> Html {
    let text = use_page().text();
    let marks = || props.scene.panels.iter().flat_map(|panel| &panel.marks);
    let rarer = [ScanStatus::Unproven, ScanStatus::Wasted, ScanStatus::StatsViolation]
        .into_iter()
        .filter(|status| marks().any(|mark| mark.status == *status));
    let statuses = [ScanStatus::Read, ScanStatus::Skipped]
        .into_iter()
        .chain(rarer)
        .map(|status| (status_class(status), text.status(status)));
    let shapes =
        [(MarkShape::NoStatistics, "blind", text.no_statistics()), (MarkShape::OnlyNulls, "nulls", text.only_nulls())];
    let shapes = shapes
        .into_iter()
        .filter(|(shape, ..)| marks().any(|mark| mark.shape == *shape))
        .map(|(_, class, name)| (class, name));
    html! {
        <ul class="legend">
            for (class, name) in statuses.chain(shapes) {
                <li><i class={classes!("swatch", class)} />{name}</li>
            }
        </ul>
    }
}
