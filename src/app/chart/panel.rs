//! One column's canvas, with its click and drag handling.

use gloo::events::EventListener;
use skipmap::chart::Panel;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlCanvasElement, ResizeObserver};
use yew::prelude::*;

use super::paint::{AXIS_HEIGHT, Picture};
use crate::page::use_page;

/// The axis stops where a drag began and where it is now.
type Drag = Option<(usize, usize)>;

#[derive(Properties, PartialEq)]
pub struct PanelProps {
    pub panel: Panel,
    /// The container that each row represents.
    pub containers: Vec<usize>,
    pub selected_row: Option<usize>,
    pub controls: Option<Controls>,
}

/// Renders again when the element's size or the system's colours change.
#[hook]
fn use_repaint(node: &NodeRef) {
    let repaint = use_force_update();
    use_effect_with(node.clone(), move |node| {
        let on_resize = repaint.clone();
        let callback = Closure::<dyn Fn()>::new(move || on_resize.force_update());
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok();
        observer.iter().zip(node.cast::<Element>()).for_each(|(observer, element)| observer.observe(&element));
        let scheme = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let listener = scheme.map(|scheme| EventListener::new(&scheme, "change", move |_| repaint.force_update()));
        move || {
            observer.inspect(ResizeObserver::disconnect);
            drop((callback, listener));
        }
    });
}

/// The condition that limits this column to the range between two axis stops, and the whole predicate with it.
fn condition_for(panel: &Panel, from: usize, to: usize) -> Option<(String, String)> {
    let ((_, low), (_, high)) = (panel.stops.get(from.min(to))?, panel.stops.get(from.max(to))?);
    Some(panel.slot.as_ref()?.filled(low, high))
}

#[component]
pub fn PanelView(props: &PanelProps) -> Html {
    let text = use_page().text();
    let PanelProps { panel, containers, selected_row, controls } = props;
    let canvas = use_node_ref();
    let drag = use_state(Drag::default);
    use_repaint(&canvas);
    let stop_at = |stop: usize| panel.stops.get(stop).map(|(position, _)| *position);
    let dragged = drag.and_then(|(from, to)| stop_at(from.min(to)).zip(stop_at(from.max(to))));
    let picture = Picture { panel: panel.clone(), rows: containers.len(), selected_row: *selected_row, dragged, text };
    let to_paint = canvas.clone();
    use_effect(move || {
        to_paint.cast::<HtmlCanvasElement>().into_iter().for_each(|canvas| picture.paint(&canvas).unwrap_or_default())
    });
    let Some(controls) = controls else { return html! { <div class="plot"><canvas ref={canvas} /></div> } };

    // Where the pointer is, in fractions of the plot.
    let pointer_position = {
        let canvas = canvas.clone();
        move |event: &MouseEvent| {
            let frame = canvas.cast::<Element>()?.get_bounding_client_rect();
            let (x, y) = (f64::from(event.client_x()) - frame.left(), f64::from(event.client_y()) - frame.top());
            Some((x / frame.width(), y / (frame.height() - AXIS_HEIGHT)))
        }
    };
    let on_row = |callback: &Callback<usize>| {
        let (pointer_position, containers) = (pointer_position.clone(), containers.clone());
        let on_container = callback.filter_reform(move |event: MouseEvent| {
            containers.get((pointer_position(&event)?.1 * containers.len() as f64) as usize).copied()
        });
        move |event| on_container.emit(event).unwrap_or_default()
    };
    let on_axis = |act: fn(Drag, usize) -> Drag| {
        let (pointer_position, drag, positions) = (
            pointer_position.clone(),
            drag.clone(),
            panel.stops.iter().map(|(position, _)| *position).collect::<Vec<_>>(),
        );
        move |event: PointerEvent| {
            let Some((x, _)) = pointer_position(&event) else { return };
            let nearest =
                (0..positions.len()).min_by_key(|stop| ((f64::from(positions[*stop]) - x).abs() * 1e6) as u64);
            let next = nearest.and_then(|stop| act(*drag, stop));
            if next != *drag {
                let _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
                drag.set(next);
            }
        }
    };
    let (preview, rewritten) = drag.and_then(|(from, to)| condition_for(panel, from, to)).unzip();
    let finish = |predicate: Option<String>| {
        let (drag, write) = (drag.setter(), controls.write.clone());
        move |_: PointerEvent| {
            drag.set(None);
            predicate.iter().for_each(|predicate| write.emit(predicate.clone()));
        }
    };
    html! {
        <div class="plot">
            <canvas ref={canvas} onclick={on_row(&controls.select)} ondblclick={on_row(&controls.descend)} />
            <div class="axis" hidden={panel.slot.is_none()} title={text.drag_hint()} style={format!("height: {}px", AXIS_HEIGHT as u32)}
                onpointerdown={on_axis(|_, stop| Some((stop, stop)))}
                onpointermove={on_axis(|drag, stop| drag.map(|(from, _)| (from, stop)))}
                onpointerup={finish(rewritten)} onpointercancel={finish(None)} />
            if let Some(preview) = preview { <code class="preview">{preview}</code> }
        </div>
    }
}

#[derive(Clone, PartialEq)]
pub struct Controls {
    pub selected: Option<usize>,
    pub select: Callback<usize>,
    pub descend: Callback<usize>,
    /// Called with the whole new predicate after a drag.
    pub write: Callback<String>,
}
