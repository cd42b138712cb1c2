//! A month of updates, deletes and merges.

use bytes::Bytes;
use parquet::errors::ParquetError;

/// The month ends shortly before `now`, which is in epoch milliseconds.
pub fn files(_now: i64) -> Result<Vec<(String, Bytes)>, ParquetError> {
    Ok(Vec::new())
}
