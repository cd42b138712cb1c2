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
    /// For each row: the container that is explained when the row is selected, and its status.
    pub rows: Vec<(usize, ScanStatus)>,
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub column: String,
    /// How many containers this column's bounds skip by themselves.
    pub skips: u64,
    /// Values are spaced evenly by their order, not by their size.
    pub ranked: bool,
    pub ticks: Vec<(f32, DisplayValue)>,
    /// The ranges of values that can satisfy the predicate.
    pub bands: Vec<(f32, f32)>,
    pub marks: Vec<Mark>,
    /// The SQL literals that a drag along the axis snaps to.
    pub stops: Vec<(f32, String)>,
    /// Where in the predicate's text a drag writes its condition, if it can.
    pub slot: Option<ConditionSlot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub row: u16,
    pub from: f32,
    pub to: f32,
    pub status: ScanStatus,
    pub shape: MarkShape,
    /// The share of the row's containers that cover this range.
    pub shade: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MarkShape {
    NoStatistics,
    OnlyNulls,
    Range,
}
