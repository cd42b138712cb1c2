//! The basic types that every other layer shares.

mod bounds;
pub mod cast;
mod container_stats;
mod csv;
pub mod decimal;
mod display_value;
mod divide;
mod error;
mod figure;
mod format;
mod job;
pub mod limits;
pub mod murmur3;
mod names;
mod order;
pub mod packed;
mod pool;
mod progress;
mod schema;
mod store;
pub mod time;
mod transform;
mod types;
pub mod uuid;
mod value;

pub use bounds::{BothReadings, Bounds, Nan, Nulls, StatsReading};
pub use cast::cast;
pub use container_stats::{ColumnBounds, ContainerStats};
pub use csv::{Csv, cell_name};
pub use decimal::Rounding;
pub use display_value::{DisplayValue, shortened};
pub use divide::divide;
pub use error::{
    CleanupError, Error, FileError, IcebergError, LinkError, LogError, Notice, ParseError, ParseErrorKind, Span,
    VacuumError,
};
pub use figure::{Cause, Certainty, Figure, FileTotals};
pub use format::FormatKind;
pub use job::{Job, NoProgress, unless_cancelled};
pub use limits::{GIB, MIB, TIB};
pub use names::{TableName, dotted, in_backticks, is_among, is_plain_name, same_name};
pub use order::order_by_value;
pub use pool::{Pool, SENT_BYTES, Subtask, SubtaskKind};
pub use progress::{Progress, Task};
pub use schema::{Column, ColumnId, DEFAULT_INDEXED_COLUMNS, PartitionField, Schema, extra_nanoseconds_of};
pub use store::{StoreError, StoreKind, StoreLocation, StoreOptions, StorePlan, StoreRequest, Traffic, UrlError};
pub use time::{DAY, FURTHEST_OFFSET, HOUR, MINUTE, SECOND};
pub use transform::PartitionTransform;
pub use types::Type;
pub use value::{Value, Values};
