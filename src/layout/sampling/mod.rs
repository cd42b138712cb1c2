//! Loads the rows that a simulation needs, and scales a sample up to its table.

mod missing_files;
mod ranked_column;
mod ranked_columns;
mod ranking;
mod row_sample;
mod scaled_sample;
mod sorting;

pub use missing_files::{FileDistances, with_missing_files};
pub use ranked_column::{CurveRanges, RankedColumn};
pub use ranked_columns::{RankedColumns, evenly};
pub use row_sample::RowSample;
pub use scaled_sample::{
    Days, Filled, KeyFacts, Scale, ScaledSample, day_of, days_in, estimated_distinct, leading_time, most_values,
    spread, unseen_classes, values_multiply,
};
pub use sorting::{PositionBuckets, distribute, scatter, sort_by_position, to_starts};
