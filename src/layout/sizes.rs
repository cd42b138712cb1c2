//! Estimates a rewritten file's size from how the table compresses today.

use super::Partitioning;
use crate::import::Table;

/// Spark's footer keys, and for each column its schema entry, chunk metadata, page headers and page index.
const BYTES_PER_FILE: u64 = 650;
const BYTES_PER_COLUMN: u64 = 170;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    bytes_per_row: f64,
    overhead: u64,
}

impl Sizes {
    /// Needs the footers. A plain partition column is not stored in the files.
    pub fn of(table: &Table, partitioning: &Partitioning) -> Sizes {
        let (mut bytes, mut rows, mut columns) = (0, 0, 0);
        for footer in (0..table.files.len()).filter_map(|file| table.footer(file).ok()) {
            let dropped = footer.leaves_of(
                partitioning.keys.iter().filter(|key| key.unit.is_none()).map(|key| &table.schema[key.column]),
            );
            let of_dropped = |group| dropped.iter().map(|leaf| footer.chunk_bytes(group, *leaf)).sum::<u64>();
            bytes +=
                footer.row_groups().total_bytes() - (0..footer.metadata.num_row_groups()).map(of_dropped).sum::<u64>();
            rows += footer.rows();
            columns = columns.max(footer.metadata.file_metadata().schema_descr().num_columns() - dropped.len());
        }
        Sizes {
            bytes_per_row: bytes as f64 / rows.max(1) as f64,
            overhead: BYTES_PER_FILE + BYTES_PER_COLUMN * columns as u64,
        }
    }

    pub fn file_bytes(self, rows: u64) -> u64 {
        self.overhead + (rows as f64 * self.bytes_per_row) as u64
    }

    pub fn rows_in(self, bytes: u64) -> u64 {
        (bytes.saturating_sub(self.overhead) as f64 / self.bytes_per_row.max(f64::MIN_POSITIVE)) as u64
    }
}
