//! The size of the files that each platform's `OPTIMIZE` aims for.

use super::runtime::Platform;
use crate::model::{GIB, MIB, TIB};

/// What `OPTIMIZE` aims for in open-source Delta.
pub const DEFAULT_TARGET_FILE_BYTES: u64 = GIB;

/// Databricks and Fabric 2.0 aim for larger files as a table grows, up to 1 GB at 10 TB.
pub fn target_file_bytes(platform: Platform, table_bytes: u64) -> u64 {
    let (least, from) = match platform {
        Platform::Databricks => (256 * MIB, 256 * TIB / 100),
        Platform::Fabric20 => (128 * MIB, 10 * GIB),
        _ => return DEFAULT_TARGET_FILE_BYTES,
    };
    let along = (table_bytes.clamp(from, 10 * TIB) - from) as f64 / (10 * TIB - from) as f64;
    least + ((GIB - least) as f64 * along) as u64 / MIB * MIB
}
