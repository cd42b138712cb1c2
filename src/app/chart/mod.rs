//! The range chart: one panel per column, all in the same row order.

mod paint;
mod panel;

use skipmap::protocol::{Look, Scene, Shape};
use yew::prelude::*;

use crate::page::use_page;
use crate::text::Noun;
use panel::PanelView;

/// A row is never under two pixels high.
pub const MOST_ROWS: u16 = 140;

#[derive(Properties, PartialEq)]
pub struct ChartProps {
    pub scene: Scene,
    pub noun: Noun,
    /// Whether there is a predicate.
    pub filtered: bool,
    /// `None` for a chart that is only looked at.
    #[prop_or_default]
    pub controls: Option<Controls>,
}

#[derive(Clone, PartialEq)]
pub struct Controls {
    pub selected: Option<usize>,
    pub select: Callback<usize>,
    pub descend: Callback<usize>,
    /// Takes the whole new predicate.
    pub write: Callback<String>,
}

#[component]
pub fn RangeChart(props: &ChartProps) -> Html {
    let text = use_page().text();
    let ChartProps { scene, noun, filtered, controls } = props;
    if scene.panels.is_empty() || scene.rows.is_empty() {
        return html! { <p class="muted">{text.nothing_to_chart()}</p> };
    }
    let selected_row =
        controls.as_ref().and_then(|controls| scene.rows.iter().position(|(zone, _)| Some(*zone) == controls.selected));
    let zones: Vec<usize> = scene.rows.iter().map(|(zone, _)| *zone).collect();
    let onkeydown = controls.clone().map(|controls| {
        let zones = zones.clone();
        move |event: KeyboardEvent| {
            let (row, last) = (selected_row.unwrap_or(0), zones.len() - 1);
            match event.key().as_str() {
                "ArrowDown" => controls.select.emit(zones[(row + 1).min(last)]),
                "ArrowUp" => controls.select.emit(zones[row.saturating_sub(1)]),
                "Home" => controls.select.emit(zones[0]),
                "End" => controls.select.emit(zones[last]),
                "Enter" => controls.descend.emit(zones[row]),
                _ => return,
            }
            event.prevent_default();
        }
    });
    let label = controls.as_ref().map(|_| text.chart_keys());
    html! {
        <div class="chart" role="group" aria-label={label} tabindex={controls.as_ref().map(|_| "0")} {onkeydown}
            style={format!("--rows: {}", zones.len())}>
            for panel in &scene.panels {
                <figure>
                    <figcaption>
                        <code>{&panel.column}</code>
                        if *filtered && controls.is_some() { <span>{" · "}{text.panel_skips(panel.skips, *noun)}</span> }
                        if panel.ranked { <span class="muted">{" · "}{text.rank_axis()}</span> }
                    </figcaption>
                    <PanelView panel={panel.clone()} zones={zones.clone()} {selected_row} controls={controls.clone()} />
                </figure>
            }
        </div>
    }
}

pub fn look_class(look: Look) -> &'static str {
    match look {
        Look::Read => "read",
        Look::Skipped => "skipped",
        Look::Unproven => "unproven",
        Look::Wasted => "wasted",
        Look::Lie => "lie",
    }
}

#[derive(Properties, PartialEq)]
pub struct LegendProps {
    pub scene: Scene,
}

/// Read and skipped, and whatever else the scene holds.
#[component]
pub fn Legend(props: &LegendProps) -> Html {
    let text = use_page().text();
    let marks = || props.scene.panels.iter().flat_map(|panel| &panel.marks);
    let rarer =
        [Look::Unproven, Look::Wasted, Look::Lie].into_iter().filter(|look| marks().any(|mark| mark.look == *look));
    let looks = [Look::Read, Look::Skipped].into_iter().chain(rarer).map(|look| (look_class(look), text.look(look)));
    let shapes = [(Shape::NoStatistics, "blind", text.no_statistics()), (Shape::OnlyNulls, "nulls", text.only_nulls())];
    let shapes = shapes
        .into_iter()
        .filter(|(shape, ..)| marks().any(|mark| mark.shape == *shape))
        .map(|(_, class, name)| (class, name));
    html! {
        <ul class="legend">
            for (class, name) in looks.chain(shapes) {
                <li><i class={classes!("swatch", class)} />{name}</li>
            }
        </ul>
    }
}
