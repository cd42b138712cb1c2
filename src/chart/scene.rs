//! What the page draws: shapes in fractions of a panel.

use serde::{Deserialize, Serialize};

use crate::model::DisplayValue;
use crate::skipping::ScanStatus;
use crate::sql::ConditionSlot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// How many files or row groups there are. With more of them than rows, each row stands for several.
    pub count: u64,
    pub read: u64,
    /// For each row, the zone that selecting it explains, and how that is drawn.
    pub rows: Vec<(usize, ScanStatus)>,
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub column: String,
    /// The zones that this column's bounds rule out by themselves.
    pub skips: u64,
    /// Values are spaced evenly by their order, not by their size.
    pub ranked: bool,
    pub ticks: Vec<(f32, DisplayValue)>,
    /// The values that the predicate wants.
    pub bands: Vec<(f32, f32)>,
    pub marks: Vec<Mark>,
    /// The SQL literals that a drag along the axis snaps to.
    pub stops: Vec<(f32, String)>,
    /// Where a drag puts its condition, if the text has a place for one.
    pub slot: Option<ConditionSlot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub row: u16,
    pub from: f32,
    pub to: f32,
    pub status: ScanStatus,
    pub shape: MarkShape,
    /// The share of the row's zones that cover this stretch.
    pub shade: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MarkShape {
    NoStatistics,
    OnlyNulls,
    Range,
}
