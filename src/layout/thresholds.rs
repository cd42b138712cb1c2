//! The thresholds that the layout advice uses. `docs/layout.md` gives their sources.

use std::ops::RangeInclusive;

use crate::model::{GIB, MIB, TIB};

/// What Spark's planner charges for opening a file.
pub const DEFAULT_OPEN_COST_BYTES: u64 = 4 * MIB;
/// Spark reads in splits of 128 MiB; a file under a quarter of that costs more to open than it saves.
pub const SMALL_FILE_BYTES: u64 = 32 * MIB;
/// A table that fills fewer files of the platform's size is simulated in smaller ones, as an experiment.
pub const FEWEST_USUAL_FILES: u64 = 2;
pub const LEAST_TABLE_BYTES_TO_PARTITION: u64 = TIB;
pub const LEAST_PARTITION_BYTES: u64 = GIB;
/// The advised number of partitions: tens to hundreds.
pub const GOOD_PARTITION_COUNTS: RangeInclusive<u64> = 10..=999;
pub const MANY_PARTITIONS: u64 = 10_000;
/// The share that counts as "most": of the rows in one partition, or of the queries that filter on a column.
pub const MOST: f64 = 0.5;
/// The share of the cost that a rewrite must save to be advised. A table left as it is stays within 10% of the best.
pub const LEAST_SAVING: f64 = 0.08;
/// A rewrite that takes more runs of the workload than this to save its price is not advised.
pub const MOST_RUNS_TO_PAY_BACK: u64 = 100;
/// The target file sizes that a search tries, which span the platforms' defaults.
pub const FILE_SIZES: [u64; 4] = [128 * MIB, 256 * MIB, 512 * MIB, GIB];
/// The share that a layout must add to a query's cost to be called worse.
pub const NOTABLE_CHANGE: f64 = 0.2;
/// Layouts whose costs differ by no more than this share count as equal, and the simpler one wins.
pub const TIE: f64 = 0.05;
/// Liquid clustering orders this much data at a time.
pub const CUBE_BYTES: u64 = 150 * GIB;
/// The memory allowed for the needed columns' rows, and for sorting them.
pub const MEMORY_BUDGET_BYTES: u64 = 768 * MIB;
/// How many rows are sampled from a table that exceeds the memory budget.
pub const SAMPLE_ROWS: u64 = 1_000_000;
