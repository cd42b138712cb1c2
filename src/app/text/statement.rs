//! Builds the text about a whole statement: its scans, its table's name, dynamic pruning and DML.

use skipmap::protocol::{DynamicReads, FilesRewritten, MergeAdvice, RunTime, RunTimeObstacle, ScanSummary, WriteCost};
use skipmap::sql::DmlOperation;

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    does_not_read(table) = "statement.does_not_read";
    switch_to(table) = "statement.switch_to";
    this_table_is() = "statement.this_table_is";
    none_of_them() = "statement.none_of_them";
    assumed_name(name, table) = "statement.assumed_name";
    read_as_t_sql() = "statement.read_as_t_sql";
    dynamic_heading() = "statement.dynamic_heading";
    scans_heading() = "statement.scans_heading";
    parameter_value() = "statement.parameter_value";
    add_to_on() = "statement.add_to_on";
    read_the_rows() = "statement.read_the_rows";
    ansi_mode() = "statement.ansi_mode";
    ansi_mode_help() = "statement.ansi_mode_help";
}

impl Text {
    /// `None` leaves ANSI mode to the platform, which has it as `by_default` says.
    pub fn ansi_choice(self, choice: Option<bool>, by_default: bool) -> String {
        let state = if choice.unwrap_or(by_default) { say!(self, "statement.on") } else { say!(self, "statement.off") };
        if choice.is_some() { state } else { say!(self, "statement.as_platform", state) }
    }

    /// The scan's name and filters, and what it reads.
    pub fn scan_summary(self, scan: &ScanSummary) -> [String; 2] {
        let label = Some(&scan.label).filter(|label| !label.is_empty()).map(|label| strong(label));
        let version = scan.version.map(|version| format!("{} {version}", self.version()));
        let filters = if scan.filters.is_empty() { say!(self, "statement.no_filter") } else { code(&scan.filters) };
        let reads =
            format!("{}, {}", self.share(scan.files.read, scan.files.total, Noun::File), self.bytes(scan.bytes));
        let reads = match scan.matching.map(|rows| self.count(rows, Noun::Row)) {
            _ if scan.is_removed => say!(self, "statement.removed"),
            Some(rows) => say!(self, "statement.reads_to_find", reads, rows),
            None => reads,
        };
        [
            Vec::from_iter([label, version, (!scan.is_removed).then_some(filters)].into_iter().flatten()).join(" · "),
            reads,
        ]
    }

    pub fn dynamic_pruning(self, run_time: &RunTime) -> Vec<String> {
        let pruned = run_time.dynamic.iter().map(|DynamicReads { tables, prunes_files, files, bytes, .. }| {
            let tables = code(&tables.join(", "));
            let (files, bytes) = (strong(&self.share(files.read, files.total, Noun::File)), self.bytes(*bytes));
            match prunes_files {
                true => say!(self, "statement.after_file_pruning", tables, files, bytes),
                false => say!(self, "statement.after_partition_pruning", tables, files, bytes),
            }
        });
        let others = run_time.not_pruned.iter().map(|(table, obstacle)| {
            let (table, why) = (code(table), self.obstacle(obstacle));
            say!(self, "statement.pruning_not_counted", table, why)
        });
        pruned.chain(others).collect()
    }

    fn obstacle(self, obstacle: &RunTimeObstacle) -> String {
        match obstacle {
            RunTimeObstacle::NeedsTable(table) => {
                let table = code(table);
                say!(self, "statement.needs_table", table)
            }
            RunTimeObstacle::Deferred => say!(self, "statement.too_many_unasked"),
            RunTimeObstacle::NotBroadcast => say!(self, "statement.not_broadcast"),
            RunTimeObstacle::OtherStatement => say!(self, "statement.other_statement"),
            RunTimeObstacle::MultipleMatches => say!(self, "statement.multiple_matches"),
            RunTimeObstacle::TableTooSmall => say!(self, "statement.too_small"),
            RunTimeObstacle::Failed(skipmap::model::Error::CannotCompute(sql)) => {
                let sql = code(sql);
                say!(self, "statement.cannot_compute", sql)
            }
            RunTimeObstacle::Failed(error) => self.error(error),
        }
    }

    /// The heading of a write, and its sentences.
    pub fn write_cost(self, write: &WriteCost) -> (String, Vec<String>) {
        let operation = match write.operation {
            DmlOperation::Delete => "DELETE",
            DmlOperation::Update => "UPDATE",
            DmlOperation::Merge => "MERGE",
        };
        let mut sentences = match (&write.rewrite, write.uses_deletion_vectors) {
            (_, None) => vec![say!(self, "statement.needs_delta", operation)],
            (Ok(rewrite), _) if write.is_log_only => {
                let (files, bytes) = (strong(&self.count(rewrite.files, Noun::File)), self.bytes(rewrite.bytes));
                vec![say!(self, "statement.log_only", files, bytes)]
            }
            (rewrite, Some(uses_vectors)) => {
                let files = strong(&self.count(write.files_scanned, Noun::File));
                let rest = rewrite
                    .as_ref()
                    .map_or_else(|obstacle| vec![self.obstacle(obstacle)], |it| self.rewrite(it, uses_vectors));
                [vec![say!(self, "statement.scans_to_find", files)], rest].concat()
            }
        };
        if write.is_refused {
            sentences.insert(0, strong(&say!(self, "statement.subquery_refused", operation)));
        }
        sentences.extend(write.advice.iter().map(|advice| self.merge_advice(advice)));
        (say!(self, "statement.what_it_rewrites", operation), sentences)
    }

    /// The table's own setting comes first.
    fn rewrite(self, rewrite: &FilesRewritten, uses_vectors: bool) -> Vec<String> {
        if rewrite.files.value == 0 {
            return vec![say!(self, "statement.rewrites_nothing")];
        }
        let (files, bytes) = (strong(&self.count(rewrite.files, Noun::File)), self.bytes(rewrite.bytes));
        let (copied, changed) =
            (self.count(rewrite.rows_copied, Noun::Row), self.number(rewrite.rows_changed.unwrap_or_default()));
        let (marked, emptied) =
            (strong(&self.count(rewrite.deletion_vectors, Noun::File)), self.count(rewrite.files_emptied, Noun::File));
        let without = say!(self, "statement.without_vectors", files, bytes, copied, changed);
        let mut with = say!(self, "statement.with_vectors", marked);
        if rewrite.files_emptied.value > 0 {
            with = format!("{with} {}", say!(self, "statement.files_emptied", emptied));
        }
        let certainty = self.certainty(rewrite.files.certainty);
        match uses_vectors {
            true => vec![with, without, say!(self, "statement.vectors_are_on", certainty)],
            false => vec![without, with, say!(self, "statement.vectors_are_off", certainty)],
        }
    }

    fn merge_advice(self, advice: &MergeAdvice) -> String {
        match advice {
            MergeAdvice::ChangesUnmatched => say!(self, "statement.merge_unmatched"),
            MergeAdvice::AddRange { condition, files_scanned, .. } => {
                let (condition, files) = (code(condition), strong(&self.count(*files_scanned, Noun::File)));
                format!(
                    "{} {}",
                    say!(self, "statement.merge_skips_nothing"),
                    say!(self, "statement.merge_add_range", condition, files)
                )
            }
            MergeAdvice::AddUnknownRange(key) => {
                let condition = code(&format!("{key} BETWEEN … AND …"));
                format!(
                    "{} {}",
                    say!(self, "statement.merge_skips_nothing"),
                    say!(self, "statement.merge_add_unknown", condition)
                )
            }
            MergeAdvice::NoRangeHelps => {
                format!("{} {}", say!(self, "statement.merge_skips_nothing"), say!(self, "statement.merge_no_range"))
            }
        }
    }
}
