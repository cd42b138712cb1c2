//! Builds the text of the Workload view.

use skipmap::model::Figure;
use skipmap::protocol::{ImportedRuns, WorkloadReport};
use skipmap::workload::{UnusedCause, WasteCause, WriteFinding};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    workload_view() = "workload.view";
    workload_statement() = "workload.statement";
    workload_runs() = "workload.runs";
    workload_read() = "workload.read";
    workload_avoidable() = "workload.avoidable";
    workload_logged() = "workload.logged";
    workload_predicted() = "workload.predicted";
    workload_misses() = "workload.misses";
    workload_misses_help() = "workload.misses_help";
    workload_shapes() = "workload.shapes";
    workload_shapes_help() = "workload.shapes_help";
    workload_columns() = "workload.columns";
    workload_column() = "workload.column";
    workload_column_skips() = "workload.column_skips";
    workload_writes() = "workload.writes";
    workload_write() = "workload.write";
    workload_commits() = "workload.commits";
    workload_changed() = "workload.changed";
    workload_copied() = "workload.copied";
    workload_add() = "workload.add";
    workload_takes() = "workload.takes";
    workload_pick_files() = "workload.pick_files";
    workload_clear() = "workload.clear";
    workload_where() = "workload.where";
    workload_from_databricks() = "workload.from_databricks";
    workload_from_fabric() = "workload.from_fabric";
    workload_from_event_logs() = "workload.from_event_logs";
    workload_which_table() = "workload.which_table";
    workload_suggest(table) = "workload.suggest";
    workload_awaits_tables(statements) = "workload.awaits_tables";
    link_lacks_imported() = "workload.link_lacks_imported";
    save_analysis() = "workload.save_analysis";
}

impl Text {
    pub fn workload_headline(self, report: &WorkloadReport, has_import: bool) -> String {
        let statements = self.count(report.statements, Noun::Statement);
        let (read, avoidable) = (
            strong(&self.bytes(report.read.bytes)),
            strong(&self.percent(report.avoidable.share_of(report.read.bytes))),
        );
        match (report.statements, has_import) {
            (0, false) => say!(self, "workload.empty"),
            (0, true) => say!(self, "workload.none_reads_table"),
            (1, _) => say!(self, "workload.headline_of_one", read, avoidable),
            _ => say!(self, "workload.headline", statements, read, avoidable),
        }
    }

    fn unused_cause(self, cause: UnusedCause) -> String {
        match cause {
            UnusedCause::Redacted => say!(self, "workload.redacted"),
            UnusedCause::Failed => say!(self, "workload.failed"),
            UnusedCause::Cached => say!(self, "workload.cached"),
            UnusedCause::NotAQuery => say!(self, "workload.not_a_query"),
            UnusedCause::NotUtf8 => say!(self, "workload.not_utf8"),
            UnusedCause::Damaged => say!(self, "workload.damaged"),
            UnusedCause::PartOfWrite => say!(self, "workload.part_of_write"),
            UnusedCause::NoMetrics => say!(self, "workload.no_metrics"),
            UnusedCause::Repeated => say!(self, "workload.repeated"),
            UnusedCause::Unreadable => say!(self, "workload.unreadable"),
            UnusedCause::Parameters => say!(self, "workload.parameters"),
            UnusedCause::OtherTables => say!(self, "workload.other_tables"),
        }
    }

    /// How far the predictions can be trusted, and what was left out.
    pub fn workload_facts(self, report: &WorkloadReport) -> Vec<String> {
        let scans = strong(&self.of(&self.number(report.as_logged), &self.number(report.compared)));
        let each =
            |(cause, count): &(UnusedCause, u64)| format!("{} ({})", self.unused_cause(*cause), self.number(*count));
        let (causes, count) =
            (Vec::from_iter(report.unused.iter().map(each)).join("; "), self.number(report.at_other_versions));
        let facts = [
            (report.compared > 0).then(|| say!(self, "workload.as_logged", scans)),
            (!report.unused.is_empty()).then(|| say!(self, "workload.left_out", causes)),
            (report.at_other_versions > 0).then(|| say!(self, "workload.at_other_versions", count)),
            report.has_ambiguous_times.then(|| say!(self, "workload.ambiguous_times")),
        ];
        facts.into_iter().flatten().collect()
    }

    pub fn workload_basis(self, report: &WorkloadReport) -> String {
        let days = report.days.map(|days| self.count(days, Noun::Day));
        let period = days.map(|days| say!(self, "workload.period", days) + " ").unwrap_or_default();
        period + &say!(self, "workload.basis")
    }

    pub fn waste_cause(self, cause: &WasteCause) -> String {
        use WasteCause::*;
        let column = match cause {
            HiddenColumn(column)
            | UnusableFilter(column)
            | ListAsRange(column)
            | NoStatistics(column)
            | MixedNulls(column)
            | Overlap(column) => code(column),
            _ => String::new(),
        };
        match cause {
            NoFilter => say!(self, "workload.no_filter"),
            MergeWithoutFilter => say!(self, "workload.merge_without_filter"),
            HiddenColumn(_) => say!(self, "workload.hidden_column", column),
            UnusableFilter(_) => say!(self, "workload.unusable_filter", column),
            ListAsRange(_) => say!(self, "workload.list_as_range", column),
            NoStatistics(_) => say!(self, "workload.no_statistics", column),
            Overlap(_) => say!(self, "workload.overlap", column),
            MixedNulls(_) => say!(self, "workload.mixed_nulls", column),
            Or => say!(self, "workload.or"),
            SmallFiles => say!(self, "workload.small_files"),
        }
    }

    pub fn copying(self, write: &WriteFinding) -> String {
        let (changed, copied) = (write.rows_changed, write.rows_copied);
        let each =
            copied.certainty.and(changed.certainty.reversed()).of(copied.value as f64 / changed.value.max(1) as f64);
        let rows = self.short_decimal(each);
        let copies = (changed.value > 0 && copied.value > 0).then(|| say!(self, "workload.copies", rows));
        let scans = write.scans_all.then(|| say!(self, "workload.merge_without_filter"));
        Vec::from_iter(copies.into_iter().chain(scans)).join(" ")
    }

    /// What the Layout view takes from the imported workload.
    pub fn imported_runs(self, imported: ImportedRuns) -> String {
        let (statements, count) = (self.count(imported.runs, Noun::Statement), self.number(imported.left_out));
        let left_out = (imported.left_out > 0).then(|| say!(self, "workload.layouts_leave_out", count));
        Vec::from_iter([say!(self, "workload.layouts_use", statements)].into_iter().chain(left_out)).join(" ")
    }

    /// `saved` is what the imported days' runs would save.
    pub fn payback_in_days(self, price: Figure, saved: Figure, days: u64) -> String {
        let period = self.count(days, Noun::Day);
        let needed = (price.value as f64 * days as f64 / saved.value.max(1) as f64).ceil().max(1.0);
        let (days, price) =
            (strong(&self.count(saved.certainty.of(needed as u64), Noun::Day)), strong(&self.bytes(price)));
        say!(self, "workload.payback", price, period, days)
    }
}
