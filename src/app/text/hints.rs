//! Builds the text of the hints that would make Spark read less.

use skipmap::hints::{Gain, Hint, HintReads};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    use_range() = "hints.use_range";
    use_typed_list() = "hints.use_typed_list";
    add_condition() = "hints.add_condition";
    try_without() = "hints.try_without";
    try_layout(layout) = "hints.try_layout";
    measure_gain() = "hints.measure_gain";
}

impl Text {
    /// The hint's title and its advice.
    pub fn hint(self, hint: &Hint) -> (String, String) {
        match hint {
            Hint::Hidden { sql, range, .. } => {
                let (sql, range) = (code(sql), code(range));
                (say!(self, "hints.function_cast_hides_column"), say!(self, "hints.spark_cannot_skip_can", sql, range))
            }
            Hint::TypedList { sql, .. } => {
                let sql = code(sql);
                (say!(self, "hints.list_is_text"), say!(self, "hints.write_typed_list", sql))
            }
            Hint::MissedPartition { column, condition, .. } => {
                let (column, condition) = (code(column), code(condition));
                (
                    say!(self, "hints.filter_misses_date_partition"),
                    say!(self, "hints.spark_does_not_know", column, condition),
                )
            }
            Hint::Or { branch, .. } => {
                let branch = code(branch);
                (say!(self, "hints.spoils_filter"), say!(self, "hints.file_read_if_either", branch))
            }
            Hint::NoStatistics { column, is_indexed, .. } => {
                let column = code(column);
                let step = match is_indexed {
                    false => say!(self, "hints.tables_settings_leave_out"),
                    true => say!(self, "hints.some_files_lack_them"),
                };
                (say!(self, "hints.no_statistics_log", column), step)
            }
            Hint::Int96 { column, new_table, .. } => {
                let (column, new_table) = (code(column), code(new_table));
                (say!(self, "hints.stored_int96", column), say!(self, "hints.sparks_default_spark_skips", new_table))
            }
            Hint::Overlap { column, .. } => {
                let column = code(column);
                (say!(self, "hints.ranges_overlap", column), say!(self, "hints.clustering_would_separate_them"))
            }
        }
    }

    pub fn gain(self, gain: Gain, now: HintReads) -> Option<String> {
        let after = match gain {
            Gain::Measured(after) => after,
            Gain::NeedsDataFiles => {
                return Some(say!(self, "hints.drop_data_files_measure"));
            }
            Gain::Deferred => return None,
        };
        Some(if after.bytes.saving_on(now.bytes).value > 0.05 {
            let basis = self.certainty(after.bytes.certainty);
            let (after, now) = (strong(&self.bytes(after.bytes)), self.bytes(now.bytes));
            say!(self, "hints.would_read_instead", after, now, basis)
        } else {
            let basis = self.certainty(after.files_opened.certainty);
            let (after, now) = (strong(&self.count(after.files_opened, Noun::File)), self.number(now.files_opened));
            say!(self, "hints.would_open_instead", after, now, basis)
        })
    }
}
