//! The vocabulary that every other layer shares.

mod bounds;
pub mod cast;
mod csv;
pub mod decimal;
mod figure;
mod format;
mod job;
pub mod limits;
mod names;
mod platform;
mod problem;
mod schema;
mod shown;
pub mod time;
mod types;
mod vacuum_fault;
mod value;
mod zones;

pub use bounds::{Bounds, Nan, Nulls, Reading, Readings};
pub use csv::{Csv, cell_name};
pub use figure::{Cause, Certainty, Figure, Tally};
pub use format::FormatKind;
pub use job::{Job, Progress, Task, Unwatched};
pub use names::{TableName, dotted, in_backticks, is_plain_name, same_name};
pub use platform::Platform;
pub use problem::{FileFault, LinkFault, LogFault, Mistake, MistakeKind, Notice, Problem, Span};
pub use schema::{Column, ColumnId, DEFAULT_INDEXED_COLUMNS, Schema, extra_nanoseconds_of};
pub use shown::{Shown, shortened};
pub use types::Type;
pub use vacuum_fault::VacuumFault;
pub use value::{Value, Values};
pub use zones::{ColumnBounds, Zones};
