//! Draws a panel. Lengths are in CSS pixels.

use js_sys::Array;
use skipmap::chart::{Mark, MarkShape, Panel};
use skipmap::skipping::ScanStatus;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d as Pen, CssStyleDeclaration, HtmlCanvasElement};

use crate::text::Text;

pub const AXIS_HEIGHT: f64 = 28.0;
const NARROWEST_BAR: f64 = 5.0;
/// The minimum length and thickness of a bar that is read, so that one among a million is visible.
const SMALLEST_READ_BAR: (f64, f64) = (12.0, 6.0);
const FEW_BARS: usize = 20;
const THICKEST_BAR: f64 = 22.0;
const LABEL_GAP: f64 = 12.0;
const HATCH_PITCH: usize = 7;

pub struct Picture {
    pub panel: Panel,
    pub rows: usize,
    pub selected_row: Option<usize>,
    pub dragged: Option<(f32, f32)>,
    pub text: Text,
}

struct Plot {
    pen: Pen,
    style: CssStyleDeclaration,
    width: f64,
    height: f64,
    pitch: f64,
    few_read: bool,
}

impl Picture {
    pub fn paint(&self, canvas: &HtmlCanvasElement) -> Result<(), JsValue> {
        let window = gloo::utils::window();
        let (width, height, density) =
            (f64::from(canvas.client_width()), f64::from(canvas.client_height()), window.device_pixel_ratio());
        canvas.set_width((width * density).round() as u32);
        canvas.set_height((height * density).round() as u32);
        let pen: Pen = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
        pen.scale(density, density)?;
        let (style, height) = (window.get_computed_style(canvas)?.ok_or(JsValue::NULL)?, height - AXIS_HEIGHT);
        let few_read = self.panel.marks.iter().filter(|mark| mark.status.is_read()).count() <= FEW_BARS;
        let plot = Plot { few_read, pen, style, width, height, pitch: height / self.rows as f64 };
        let bands = self.dragged.as_ref().map_or(&self.panel.bands[..], std::slice::from_ref);
        if let Some(row) = self.selected_row {
            plot.use_colour("selection");
            plot.pen.fill_rect(0.0, row as f64 * plot.pitch, width, plot.pitch);
        }
        bands.iter().for_each(|band| plot.band(*band));
        // What is read goes on top, since among many bars it is drawn larger than its row.
        let (skipped, read): (Vec<&Mark>, _) = self.panel.marks.iter().partition(|mark| !mark.status.is_read());
        for mark in skipped.into_iter().chain(read) {
            plot.bar(mark, self.selected_row == Some(mark.row.into()))?;
        }
        bands.iter().try_for_each(|band| plot.band_edges(*band))?;
        plot.axis(&self.panel, self.text)
    }
}

impl Plot {
    /// Colours are the stylesheet's, so that they follow light and dark.
    fn use_colour(&self, name: &str) {
        let colour = self.style.get_property_value(&format!("--{name}")).unwrap_or_default();
        self.pen.set_fill_style_str(&colour);
        self.pen.set_stroke_style_str(&colour);
    }

    fn x(&self, position: f32) -> f64 {
        f64::from(position) * self.width
    }

    fn band(&self, (from, to): (f32, f32)) {
        self.use_colour("band");
        self.pen.fill_rect(self.x(from), 0.0, self.x(to - from), self.height);
    }

    fn band_edges(&self, (from, to): (f32, f32)) -> Result<(), JsValue> {
        self.use_colour("accent");
        // An open end has no edge.
        for edge in [from, to].into_iter().filter(|edge| from == to || (0.0 < *edge && *edge < 1.0)) {
            let x = self.x(edge).clamp(1.0, (self.width - 1.0).max(1.0));
            self.pen.fill_rect(x - 0.75, 0.0, 1.5, self.height + 3.0);
            self.pen.begin_path();
            self.pen.arc(x, self.height + 3.0, 4.0, 0.0, std::f64::consts::TAU)?;
            self.pen.fill();
        }
        Ok(())
    }

    /// Draws one bar. Read bars are thick and skipped ones thin. Wasted and unproven bars are hollow, and those without
    /// statistics are hatched.
    fn bar(&self, mark: &Mark, selected: bool) -> Result<(), JsValue> {
        let pen = &self.pen;
        let roomy = self.pitch >= 6.0;
        let thickness = (self.pitch * if self.pitch >= 4.0 { 0.72 } else { 1.0 }).min(THICKEST_BAR);
        let (length, thickness) = match (self.x(mark.to - mark.from), mark.status) {
            (length, ScanStatus::Skipped | ScanStatus::Unproven) if roomy => {
                (length.max(NARROWEST_BAR), thickness * 0.6)
            }
            (length, ScanStatus::Skipped | ScanStatus::Unproven) => {
                (length.max(NARROWEST_BAR * f64::from(mark.shade)), thickness)
            }
            (length, _) if length < SMALLEST_READ_BAR.0 && self.few_read => {
                (SMALLEST_READ_BAR.0, thickness.max(SMALLEST_READ_BAR.1))
            }
            (length, _) => (length.max(NARROWEST_BAR), thickness),
        };
        let (x, y) = (
            self.x((mark.from + mark.to) / 2.0) - length / 2.0,
            (f64::from(mark.row) + 0.5) * self.pitch - thickness / 2.0,
        );
        self.use_colour(status_class(if mark.status == ScanStatus::Wasted { ScanStatus::Read } else { mark.status }));
        let faintest = match mark.status {
            ScanStatus::Skipped => 0.35,
            _ if self.few_read => 1.0,
            _ => 0.5,
        };
        pen.set_global_alpha(faintest + (1.0 - faintest) * f64::from(mark.shade));
        pen.set_line_width(1.5);
        pen.begin_path();
        pen.round_rect_with_f64(x, y, length, thickness, if roomy { 2.5 } else { 0.0 })?;
        match mark.shape {
            MarkShape::Range if matches!(mark.status, ScanStatus::Wasted | ScanStatus::Unproven) && roomy => {
                pen.stroke()
            }
            MarkShape::Range if mark.status == ScanStatus::Wasted => {
                pen.set_global_alpha(0.35);
                pen.fill();
            }
            MarkShape::Range => pen.fill(),
            MarkShape::NoStatistics => self.hatch(x, y, length, thickness),
            MarkShape::OnlyNulls => {
                pen.set_line_dash(&Array::of2(&2.into(), &5.into()))?;
                self.line((x, y + thickness / 2.0), (x + length, y + thickness / 2.0));
                pen.set_line_dash(&Array::new())?;
            }
        }
        pen.set_global_alpha(1.0);
        if selected && roomy {
            self.use_colour("ink");
            pen.begin_path();
            pen.round_rect_with_f64(x - 1.5, y - 1.5, length + 3.0, thickness + 3.0, 4.0)?;
            pen.stroke();
        }
        Ok(())
    }

    fn line(&self, from: (f64, f64), to: (f64, f64)) {
        self.pen.begin_path();
        self.pen.move_to(from.0, from.1);
        self.pen.line_to(to.0, to.1);
        self.pen.stroke();
    }

    /// Fills the current path with slanted lines.
    fn hatch(&self, x: f64, y: f64, length: f64, thickness: f64) {
        self.pen.save();
        self.pen.clip();
        for offset in (0..(length + thickness) as usize).step_by(HATCH_PITCH) {
            self.line((x + offset as f64, y), (x + offset as f64 - thickness, y + thickness));
        }
        self.pen.restore();
    }

    /// A label that would touch the one before it is left out.
    fn axis(&self, panel: &Panel, text: Text) -> Result<(), JsValue> {
        self.pen.set_font(&format!("13px {}", self.style.get_property_value("font-family")?));
        self.use_colour("muted");
        let (mut free_from, mut previous) = (0.0, None);
        for (position, value) in &panel.ticks {
            let label = text.tick(value, previous);
            let length = self.pen.measure_text(&label)?.width();
            let left = (self.x(*position) - length / 2.0).min(self.width - length).max(0.0);
            if left >= free_from {
                self.pen.fill_rect(self.x(*position) - 0.5, self.height + 2.0, 1.0, 4.0);
                self.pen.fill_text(&label, left, self.height + AXIS_HEIGHT - 5.0)?;
                (free_from, previous) = (left + length + LABEL_GAP, Some(value));
            }
        }
        Ok(())
    }
}

pub fn status_class(status: ScanStatus) -> &'static str {
    match status {
        ScanStatus::Read => "read",
        ScanStatus::Skipped => "skipped",
        ScanStatus::Unproven => "unproven",
        ScanStatus::Wasted => "wasted",
        ScanStatus::StatsViolation => "lie",
    }
}
