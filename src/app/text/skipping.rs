//! Builds the text of the Skipping view: its headline, funnel, chart and table.

use skipmap::platform::QueryEngine;
use skipmap::protocol::{Query, Skipping, TableSummary};
use skipmap::pruning::Stage;
use skipmap::samples::{Recipe, Sample};
use skipmap::skipping::{Count, FunnelStep, ScanStatus, StageStatus, StatsViolation};
use skipmap::sql::{Caveat, StatementForm};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    predicate_placeholder(example) = "skipping.predicate_placeholder";
    stale() = "skipping.stale";
    verify() = "skipping.verify";
    verify_needs_data() = "skipping.verify_needs_data";
    look_deeper() = "skipping.look_deeper";
    all_files() = "skipping.all_files";
    files_tab() = "skipping.files_tab";
    row_groups_tab() = "skipping.row_groups_tab";
    row_groups_need_data() = "skipping.row_groups_need_data";
    chart_tab() = "skipping.chart_tab";
    table_tab() = "skipping.table_tab";
    by_min() = "skipping.by_min";
    as_written() = "skipping.as_written";
    column() = "skipping.column";
    no_statistics() = "skipping.no_statistics";
    only_nulls() = "skipping.only_nulls";
    rank_axis() = "skipping.rank_axis";
    drag_hint() = "skipping.drag_hint";
    chart_keys() = "skipping.chart_keys";
    nothing_to_chart() = "skipping.nothing_to_chart";
    name() = "skipping.name";
    verdict() = "skipping.verdict";
    rows() = "skipping.rows";
    size() = "skipping.size";
    matching() = "skipping.matching";
    min_of(column) = "skipping.min_of";
    max_of(column) = "skipping.max_of";
}

impl Text {
    pub fn headline(self, report: &Skipping, table: &TableSummary) -> String {
        let (totals, scans) = (&report.totals, report.statement.scans.iter().filter(|scan| !scan.is_removed).count());
        if report.statement.scans.is_empty() {
            return self.does_not_read(&code(&table.name));
        }
        if let (Some(verified), Some(read), ..2) = (&report.verified, totals.rows_read, scans) {
            // The matches are those of the conditions that were understood, as the files that are opened are.
            let found = self.number(totals.files_opened.certainty.of(verified.matching));
            let read = strong(&self.count(read, Noun::Row));
            let missed = strong(&self.number(verified.missed));
            return match verified.missed {
                0 => say!(self, "skipping.reads_find", read, found),
                _ => say!(self, "skipping.reads_and_misses", read, missed, found),
            };
        }
        let (count, noun) = totals
            .row_groups
            .filter(|_| table.is_one_parquet_file())
            .map_or((totals.files, Noun::File), |groups| (groups, Noun::RowGroup));
        let units = strong(&self.share(count.read, count.total, noun));
        if scans > 1 {
            let bytes = self.bytes(totals.bytes.read);
            return say!(self, "skipping.reads_in_scans", units, bytes, scans);
        }
        let bytes = self.of(&self.bytes(totals.bytes.read), &self.bytes(totals.bytes.total));
        say!(self, "skipping.reads_units_bytes", units, bytes)
    }

    /// The sentences that say what the headline's numbers are based on.
    pub fn basis(self, report: &Skipping, query: &Query) -> String {
        let totals = &report.totals;
        let only_rows_are_bounded =
            totals.bytes.read.is_exact() && totals.rows_read.is_some_and(|rows| !rows.is_exact());
        let rows =
            totals.rows_read.zip(totals.total_rows).filter(|_| report.verified.is_none()).map(|(read, total)| {
                let (read, total) = (self.count(read, Noun::Row), self.number(total));
                match only_rows_are_bounded {
                    true => say!(self, "skipping.rows_before_deletions", read, total),
                    false => say!(self, "skipping.read_total", read, total),
                }
            });
        let headline = totals.rows_read.filter(|_| report.verified.is_some()).unwrap_or(totals.bytes.read);
        let (certainty, of_stages) =
            (self.certainty(headline.certainty), self.certainty(totals.files_opened.certainty));
        let lacks_a_stage = headline.certainty != totals.files_opened.certainty && report.verified.is_none();
        let basis = match &report.verified {
            Some(_) => say!(self, "skipping.matches_counted_every_row", certainty),
            None if lacks_a_stage && report.caveats.contains(&Caveat::FootersUnread) => {
                say!(self, "skipping.partitions_file_statistics_decide", of_stages)
            }
            None if lacks_a_stage => say!(self, "skipping.far_row_groups_statistics", of_stages),
            None if !report.filtered && report.statement.form == StatementForm::Condition => {
                return say!(self, "skipping.type_condition_see_what", certainty);
            }
            None if report.engine == QueryEngine::Spark => {
                let spark = if report.statement.is_spark_3 { "3.5" } else { "4" };
                say!(self, "skipping.rules_of_spark", certainty, spark)
            }
            None => say!(self, "skipping.best_case_all_metadata", certainty),
        };
        let undecided = report.verified.as_ref().filter(|verified| verified.undecided > 0).map(|verified| {
            let rows = self.count(verified.undecided, Noun::Row);
            say!(self, "skipping.predicate_fails_bad_cast", rows)
        });
        let ansi = match report.statement.is_ansi {
            _ if report.statement.is_t_sql => self.read_as_t_sql(),
            true => say!(self, "statement.ansi_is_on"),
            false => say!(self, "statement.ansi_is_off"),
        };
        let zone = report.statement.time_zone.as_ref().map(|zone| say!(self, "skipping.in_time_zone", zone));
        let assumption = query.settings.assume_no_nan.then(|| say!(self, "skipping.assumes_no_nan"));
        let columns = report.selected_columns.filter(|_| report.statement.scans.len() == 1).map(|count| {
            match self.count(count, Noun::Column) {
                _ if totals.row_groups.is_none() && totals.files.read.value > 0 => {
                    say!(self, "skipping.bytes_all_columns_since")
                }
                _ if count == 0 => say!(self, "skipping.bytes_no_column"),
                columns => say!(self, "skipping.bytes_querys", columns),
            }
        });
        let emptied = totals.files_opened.less(totals.files.read);
        let opens_more =
            (emptied.value > 0 && emptied.is_exact() && report.statement.scans.len() == 1 && report.verified.is_none())
                .then(|| {
                    let (opened, emptied) = (self.count(totals.files_opened, Noun::File), self.number(emptied));
                    say!(self, "skipping.opens_more", opened, emptied)
                });
        let [first, second] = if only_rows_are_bounded { [Some(basis), rows] } else { [rows, Some(basis)] };
        Vec::from_iter(
            [first, second, opens_more, Some(ansi), zone, undecided, columns, assumption].into_iter().flatten(),
        )
        .join(" ")
    }

    /// Describes a statistics violation. `trusts_bounds` is true if the scan assumes that float bounds hide no NaN.
    pub fn violation(self, violation: &StatsViolation, trusts_bounds: bool) -> String {
        let (path, rows) = (code(&violation.path), strong(&self.count(violation.rows, Noun::Row)));
        let writer = violation.writer.as_deref().map_or_else(|| say!(self, "skipping.unnamed_writer"), code);
        let cause = match trusts_bounds {
            true => say!(self, "skipping.either_they_hold_nan"),
            false => say!(self, "skipping.statistics_lie_engines_trust"),
        };
        say!(self, "skipping.skipping_loses_written", rows, path, writer, cause)
    }

    pub fn stage(self, stage: Stage) -> String {
        match stage {
            Stage::Manifests => say!(self, "skipping.manifests"),
            Stage::Partitions => say!(self, "skipping.partitions"),
            Stage::FileStatistics => say!(self, "skipping.file_statistics"),
            Stage::RowGroups => say!(self, "skipping.row_groups_tab"),
            Stage::Dictionaries => say!(self, "skipping.dictionaries"),
            Stage::BloomFilters => say!(self, "skipping.bloom_filters"),
            Stage::Pages => say!(self, "skipping.pages"),
        }
    }

    pub fn step(self, step: &FunnelStep, table: &TableSummary) -> String {
        let keys = table.clustering_columns.join(", ");
        match (step.status, step.stage) {
            (StageStatus::Absent, Stage::Partitions) if !keys.is_empty() => {
                say!(self, "skipping.none_clustered", keys)
            }
            (StageStatus::Absent, Stage::Partitions) => say!(self, "skipping.not_partitioned"),
            (StageStatus::Absent, _) => say!(self, "skipping.none_without_delta_log"),
            (StageStatus::NeedsDataFiles, _) if table.export.is_some() => {
                say!(self, "skipping.not_export")
            }
            (StageStatus::NeedsDataFiles, _) => {
                say!(self, "skipping.drop_data_files_see")
            }
            (StageStatus::Deferred, _) => say!(self, "skipping.many_read"),
            (StageStatus::Ran(Count { total: 0, .. }), _) => say!(self, "skipping.nothing_left"),
            (StageStatus::Ran(count), Stage::Dictionaries | Stage::BloomFilters | Stage::Pages)
                if count.read.value == count.total =>
            {
                say!(self, "skipping.no_further_gain")
            }
            (StageStatus::Ran(count), stage) => {
                let noun = match stage {
                    Stage::Partitions | Stage::FileStatistics => Noun::File,
                    Stage::Manifests => Noun::Manifest,
                    Stage::Pages => Noun::Row,
                    _ => Noun::RowGroup,
                };
                let share = self.share(count.read, count.total, noun);
                say!(self, "skipping.left", share)
            }
        }
    }

    pub fn chart_caption(self, noun: Noun, count: u64, rows: usize) -> String {
        let (one, each) = (self.noun(noun, 1), self.count(count.div_ceil(rows.max(1) as u64), noun));
        match count > rows as u64 {
            true => say!(self, "skipping.each_line_darker_where", each),
            false => {
                say!(self, "skipping.one_bar_per_min", one)
            }
        }
    }

    pub fn panel_skips(self, skips: u64, noun: Noun) -> String {
        let count = self.count(skips, noun);
        if skips == 0 { say!(self, "skipping.rules_out_none") } else { say!(self, "skipping.rules_out", count) }
    }

    pub fn status(self, status: ScanStatus) -> String {
        match status {
            ScanStatus::Read => say!(self, "skipping.read"),
            ScanStatus::Skipped => say!(self, "skipping.skipped"),
            ScanStatus::Unproven => say!(self, "skipping.spark_skips_not_proven"),
            ScanStatus::Wasted => say!(self, "skipping.read_nothing"),
            ScanStatus::StatsViolation => say!(self, "skipping.wrong_statistics"),
        }
    }

    /// Row groups count from 0, as Parquet's tools do.
    pub fn row_group(self, group: usize) -> String {
        say!(self, "skipping.row_group", group)
    }

    /// What a sample shows, with a button label and the same rows in the other order.
    pub fn other_order(self, recipe: &Recipe) -> Option<(String, String, Sample)> {
        let column = code(recipe.names.word("state"));
        match recipe.sample {
            Sample::AsArrived => Some((
                say!(self, "skipping.every_file_holds_orders", column),
                say!(self, "skipping.see_same_rows_sorted"),
                Sample::SortedByState,
            )),
            Sample::SortedByState => Some((
                say!(self, "skipping.sorted_each_file_holds", column),
                say!(self, "skipping.see_them_they_arrived"),
                Sample::AsArrived,
            )),
            _ => None,
        }
    }
}
