//! Builds the text that says why a file or row group is read or skipped.

use skipmap::model::DisplayValue;
use skipmap::pruning::{ConditionTrace, PruneReason, Stage};
use skipmap::skipping::{Explanation, ScanStatus};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    open_row_groups() = "reasons.open_row_groups";
}

impl Text {
    pub fn reason_title(self, reason: &Explanation) -> String {
        let unit = self.noun(if reason.unit.group.is_some() { Noun::RowGroup } else { Noun::File }, 1);
        match reason.verdict {
            None => say!(self, "reasons.why_read", unit),
            Some(_) if reason.status == ScanStatus::Unproven => {
                say!(self, "reasons.spark_skips_not_proven", unit)
            }
            Some(_) => say!(self, "reasons.why_skipped", unit),
        }
    }

    pub fn reason(self, reason: &Explanation) -> Vec<String> {
        let findings = if reason.status == ScanStatus::Unproven { &reason.doubts } else { &reason.findings };
        let mut sentences: Vec<String> = findings
            .iter()
            .map(|finding| {
                self.on_partition(finding, reason.verdict == Some(Stage::Manifests))
                    .unwrap_or_else(|| self.finding(finding))
            })
            .collect();
        if reason.status == ScanStatus::Unproven {
            sentences.push(say!(self, "reasons.spark_takes_statistics_their"));
            return sentences;
        }
        if findings.is_empty() && reason.verdict.is_none() {
            sentences.push(say!(self, "reasons.spark_no_filter_can"));
        }
        if reason.rows == Some(0) {
            sentences.push(say!(self, "reasons.no_rows"));
        }
        if !findings.iter().any(|finding| finding.prune_reason == PruneReason::NeverTrue) {
            sentences.extend(self.stage_of(reason));
        }
        if let Some(matching) = reason.matching {
            let rows = strong(&self.count(matching, Noun::Row));
            sentences.push(match reason.status {
                ScanStatus::StatsViolation => say!(self, "reasons.yet_holds_match_not", rows),
                _ => say!(self, "reasons.predicate_matches", rows),
            });
        }
        sentences
    }

    /// Says which stage decided the verdict, where the findings do not.
    fn stage_of(self, reason: &Explanation) -> Option<String> {
        let is_group = reason.unit.group.is_some();
        Some(match (reason.verdict, reason.row_groups) {
            (Some(Stage::Manifests), _) => say!(self, "reasons.manifest_skipped"),
            (Some(Stage::Partitions), _) if is_group => say!(self, "reasons.whole_file_skipped_partition"),
            (Some(Stage::FileStatistics), _) if is_group => say!(self, "reasons.whole_file_skipped_logs"),
            (Some(Stage::Partitions), _) => say!(self, "reasons.partition_value_settles_file"),
            (Some(Stage::FileStatistics), _) => say!(self, "reasons.logs_statistics_settle_file"),
            (Some(Stage::Pages), None) => say!(self, "reasons.but_page_index_proves"),
            (Some(stage @ (Stage::Dictionaries | Stage::BloomFilters | Stage::Pages)), Some(_)) => {
                let stage = strong(&self.stage(stage));
                say!(self, "reasons.but_reader_opens_skips", stage)
            }
            (Some(_), Some(_)) => say!(self, "reasons.reader_opens_skips_each"),
            (None, Some(groups)) => {
                let groups = self.share(groups.read, groups.total, Noun::RowGroup);
                say!(self, "reasons.inside_reader_takes", groups)
            }
            _ => {
                let rows = self.share(reason.rows_in_pages?, reason.rows?, Noun::Row);
                say!(self, "reasons.page_index_narrows", rows)
            }
        })
    }

    fn range(self, finding: &ConditionTrace) -> String {
        let column = code(&finding.column);
        match [&finding.low, &finding.high].map(|end| end.as_ref().map(|end| strong(&self.value(end)))) {
            [Some(low), Some(_)] if finding.low == finding.high => {
                say!(self, "reasons.column_always_low", column, low)
            }
            [Some(low), Some(high)] => {
                say!(self, "reasons.column_runs_low_high", column, low, high)
            }
            [Some(low), None] => say!(self, "reasons.column_low_more", column, low),
            [None, Some(high)] => say!(self, "reasons.column_high_less", column, high),
            [None, None] => say!(self, "reasons.each_column_one_value"),
        }
    }

    fn span_of(self, ends: [&Option<DisplayValue>; 2]) -> Option<String> {
        Some(match ends.map(|end| end.as_ref().map(|end| strong(&self.value(end)))) {
            [Some(only), Some(_)] if ends[0] == ends[1] => only,
            [Some(low), Some(high)] => say!(self, "reasons.span_between", low, high),
            [Some(low), None] => say!(self, "reasons.span_from", low),
            [None, Some(high)] => say!(self, "reasons.span_up_to", high),
            [None, None] => return None,
        })
    }

    /// For a condition on a partition transform: where it falls, and what the file or its manifest holds.
    fn on_partition(self, finding: &ConditionTrace, is_of_manifest: bool) -> Option<String> {
        let spans = finding.falls_on.iter().map(|ends| self.span_of(ends.each_ref()));
        let asked = spans.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?.join(", ")
            + if finding.falls_on_more { ", …" } else { "" };
        let (sql, transform, held) =
            (code(&finding.sql), code(&finding.column), self.span_of([&finding.low, &finding.high])?);
        Some(match is_of_manifest {
            true => say!(self, "reasons.falls_on_manifest", sql, transform, asked, held),
            false => say!(self, "reasons.falls_on_file", sql, transform, asked, held),
        })
    }

    fn finding(self, finding: &ConditionTrace) -> String {
        let (sql, column, range) = (code(&finding.sql), code(&finding.column), self.range(finding));
        match finding.prune_reason {
            PruneReason::NeverTrue if finding.sql == "false" => say!(self, "reasons.filter_is_false"),
            PruneReason::NeverTrue => say!(self, "reasons.never_true", sql),
            PruneReason::OutOfRange | PruneReason::ValueFails => {
                say!(self, "reasons.no_row_can_match", range, sql)
            }
            PruneReason::OnlyNulls => say!(self, "reasons.null_every_row_none", column, sql),
            PruneReason::NoNulls => say!(self, "reasons.holds_no_null_no", column, sql),
            PruneReason::NotInDictionary => say!(self, "reasons.dictionary_lists_every_value", column, sql),
            PruneReason::NotInBloomFilter => say!(self, "reasons.bloom_filter_proves_what", sql),
            PruneReason::AlwaysTrue if finding.sql.is_empty() => {
                say!(self, "reasons.no_predicate_everything_read")
            }
            PruneReason::AlwaysTrue => say!(self, "reasons.always_true", sql),
            PruneReason::InRange => {
                say!(self, "reasons.some_row_may_match", range, sql)
            }
            PruneReason::ValuePasses => say!(self, "reasons.range_matches_sql", range, sql),
            PruneReason::MayHoldNulls => say!(self, "reasons.may_hold_null_matches", column, sql),
            PruneReason::MayHoldValues if finding.sql.to_ascii_lowercase().starts_with("isnotnull(") => {
                say!(self, "reasons.added_not_null", column, sql)
            }
            PruneReason::MayHoldValues => say!(self, "reasons.may_hold_values_other", column, sql),
            PruneReason::MayHideNan => say!(self, "reasons.but_may_leave_out", range, sql),
            PruneReason::HoldsNan => say!(self, "reasons.holds_nan_ranks_above", column, sql),
            PruneReason::NoStatistics => say!(self, "reasons.no_min_max_nothing", column, sql),
            PruneReason::Distrusted => say!(self, "reasons.what_recorded_kind_can", column, sql),
            PruneReason::Unrecorded => say!(self, "reasons.but_log_lacks_statistics", column),
            PruneReason::Untestable => {
                say!(self, "reasons.min_max_cannot_rule", sql)
            }
        }
    }
}
