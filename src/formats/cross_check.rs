//! Compares what a table's metadata says of a file with that file's own footer.

use super::table::Table;
use crate::model::{Bounds, ColumnId, StatsReading, Type};

/// Whether the log's statistics and the footer's cannot both be true of one column of one file.
fn contradict(logged: &Bounds, stored: &Bounds, ty: Type, has_deletions: bool) -> bool {
    // The footer also covers deleted rows, which the log's statistics may leave out.
    if has_deletions {
        return logged.is_disjoint(stored);
    }
    // The log's bounds for other types are rounded outward, so they may be wider than the footer's.
    let is_logged_exactly = ty.is_integer() || ty == Type::Date;
    logged.is_disjoint(stored)
        || logged.differs_in_nulls(stored)
        || stored.exceeds(logged)
        || (is_logged_exactly && logged.exceeds(stored))
}

impl Table {
    /// Discards a column's bounds where the log and the footer contradict each other, since either could be wrong.
    /// The footer and the columns must be loaded. Returns whether any of the columns is discredited in this file.
    pub fn cross_check(&mut self, file: usize, columns: &[ColumnId]) -> bool {
        let Ok(footer) = self.footer(file).cloned() else { return false };
        let (has_deletions, mut is_discredited) = (self.has_deletions(file), false);
        // The footer decides how many rows a reader gets.
        if self.files.rows[file].is_some() {
            self.files.rows[file] = footer.rows().checked_sub(self.deleted_rows(file));
        }
        for &id in columns.iter().filter(|id| !self.schema.is_partition(**id) && self.schema[**id].ty.is_ordered()) {
            let (column, Some(logged)) = (&self.schema[id], self.files.columns.get_mut(&id)) else { continue };
            if contradict(
                &logged.get(file, StatsReading::Proven),
                &footer.file_bounds(column),
                column.ty,
                has_deletions,
            ) {
                logged.discredit(file);
            }
            is_discredited |= logged.is_discredited(file);
        }
        is_discredited
    }
}
