//! Loads the rows that a simulation needs, and scales a sample up to its table.

mod ranked_columns;
mod ranking;
mod row_sample;
mod scaled_sample;
mod sorting;

pub use ranked_columns::RankedColumns;
pub use ranking::RankedColumn;
pub use row_sample::RowSample;
pub use scaled_sample::{
    Days, KeyFacts, Scale, ScaledSample, day_of, days_in, leading_time, spread, unseen_classes, values_multiply,
};
pub use sorting::{distribute, scatter, sort_by_position, to_starts};
