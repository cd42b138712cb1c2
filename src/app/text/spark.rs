//! Builds the text about Spark's filters, their pushdown limits, and the gap to the best case.

use skipmap::hints::{FilterUse, StageUse};
use skipmap::platform::{FilterRole, PushdownLimit, QueryEngine};
use skipmap::protocol::Skipping;
use skipmap::pruning::Stage;
use skipmap::skipping::Totals;
use skipmap::sql::{Caveat, ConditionReach};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    spark_engine() = "spark.spark_engine";
    best_engine() = "spark.best_engine";
    reaching_is_not_skipping() = "spark.reaching_is_not_skipping";
    each_filter() = "spark.each_filter";
    each_filter_note() = "spark.each_filter_note";
    filter() = "spark.filter";
    in_explain() = "spark.in_explain";
    pushed_but_idle() = "spark.pushed_but_idle";
    scan_dropped() = "spark.scan_dropped";
    not_modelled() = "spark.not_modelled";
    not_modelled_engines() = "spark.not_modelled_engines";
    not_modelled_rest() = "spark.not_modelled_rest";
    conditions_for(table) = "spark.conditions_for";
    taken_from_plan(sql) = "spark.taken_from_plan";
    plan_has_no_filter() = "spark.plan_has_no_filter";
    plan_has_no_version() = "spark.plan_has_no_version";
    check_plan_text() = "spark.check_plan_text";
    edit_as_sql() = "spark.edit_as_sql";
}

impl Text {
    pub fn role(self, role: FilterRole) -> String {
        match role {
            FilterRole::Partition => "PartitionFilters".into(),
            FilterRole::Pushed => say!(self, "spark.pushed_filters"),
            FilterRole::Data => say!(self, "spark.datafilters_only"),
            FilterRole::AfterScan => say!(self, "spark.after_scan"),
        }
    }

    /// A cell of the table of filters.
    pub fn stage_use(self, used: &StageUse) -> String {
        let noun = match used.stage {
            Stage::Manifests => Noun::Manifest,
            Stage::Partitions | Stage::FileStatistics => Noun::File,
            Stage::Pages => Noun::Row,
            _ => Noun::RowGroup,
        };
        match (used.skips, used.limit) {
            (0, None | Some(PushdownLimit::InAsRange)) => "0".into(),
            (0, Some(_)) => say!(self, "spark.not_used"),
            (skips, _) => self.count(skips, noun),
        }
    }

    /// The sentences that say why a filter is not fully used, without repeats.
    pub fn limits(self, filter: &FilterUse) -> Vec<String> {
        let mut sentences: Vec<String> =
            filter.stages.iter().filter_map(|used| Some(self.limit(used.limit?, used.stage))).collect();
        sentences.dedup();
        sentences
    }

    fn limit(self, limit: PushdownLimit, stage: Stage) -> String {
        match (limit, stage == Stage::FileStatistics) {
            (PushdownLimit::Function, _) => {
                say!(self, "spark.function_cast_hides_column")
            }
            (PushdownLimit::TwoColumns, _) => say!(self, "spark.compares_columns_each_other"),
            (PushdownLimit::Or, _) => say!(self, "spark.one_side_cannot_skip"),
            (PushdownLimit::PartitionOrData, _) => say!(self, "spark.spark_cannot_use_between"),
            (PushdownLimit::Pattern, _) => say!(self, "spark.spark_tests_min_max"),
            (PushdownLimit::Negation, true) => say!(self, "spark.delta_skips_no_file"),
            (PushdownLimit::Negation, false) => say!(self, "spark.parquet_ignores_not_over"),
            (PushdownLimit::InAsRange, true) => say!(self, "spark.delta_tests_one_range"),
            (PushdownLimit::InAsRange, false) => say!(self, "spark.parquet_tests_over_10"),
            (PushdownLimit::LongList, _) => say!(self, "spark.long_list"),
            (PushdownLimit::NotIndexed, _) => say!(self, "spark.delta_keeps_no_statistics"),
            (PushdownLimit::Type, true) => {
                say!(self, "spark.delta_skips_no_file_type")
            }
            (PushdownLimit::Type, false) => say!(self, "spark.spark_builds_no_parquet"),
            (PushdownLimit::Int96, _) => say!(self, "spark.files_store_int96_spark"),
        }
    }

    pub fn idle_filter(self, filter: &FilterUse, report: &Skipping) -> String {
        let (sql, verdict) = (code(&filter.sql), strong(&self.pushed_but_idle()));
        let Some(bytes) = report.spark.bytes_without_pushdown else { return format!("{verdict}: {sql}.") };
        let read = report.statement.scans.get(report.statement.focused).map(|scan| scan.bytes.value);
        let (same, bytes) = (Some(bytes.value) == read, self.bytes(bytes));
        match same {
            true => say!(self, "spark.no_pushdown_all_spark", verdict, sql, bytes),
            false => say!(self, "spark.no_pushdown_all_spark_would", verdict, sql, bytes),
        }
    }

    /// How far the other engine's answer is from the one shown, and why. `None` where they agree.
    pub fn gap(self, report: &Skipping, shown: QueryEngine) -> Option<String> {
        let (own, other) = (&report.totals, &report.other_engine);
        let (spark, best) = if shown == QueryEngine::Spark { (own, other) } else { (other, own) };
        let cost = |totals: &Totals| (totals.bytes.read.value, totals.files_opened.value);
        if cost(spark) == cost(best) {
            return None;
        }
        let figure = strong(&match own.bytes.read.value == other.bytes.read.value {
            true => self.count(other.files_opened, Noun::File),
            false => format!("{}, {}", self.count(other.files.read, Noun::File), self.bytes(other.bytes.read)),
        });
        let sentence = match (shown, own.bytes.read.value == other.bytes.read.value) {
            (QueryEngine::Spark, false) => say!(self, "spark.best_case_reads", figure),
            (QueryEngine::Spark, true) => say!(self, "spark.best_case_reads_much", figure),
            (QueryEngine::Best, false) => say!(self, "spark.spark_reads", figure),
            (QueryEngine::Best, true) => {
                say!(self, "spark.spark_reads_much_but", figure)
            }
        };
        let limited = report
            .spark
            .filters
            .iter()
            .filter(|filter| !filter.is_not_null)
            .find_map(|filter| Some((code(&filter.sql), self.limits(filter).into_iter().next()?)));
        let cause = match limited {
            _ if cost(spark) < cost(best) && self.unproven(report).is_none() => {
                say!(self, "spark.best_case_needs_footers")
            }
            _ if cost(spark) < cost(best) => say!(self, "spark.best_case_needs_proof"),
            Some((sql, limit)) => format!("{sql}: {limit}"),
            None => say!(self, "spark.spark_tests_each_condition"),
        };
        Some(format!("{sentence} {cause}"))
    }

    pub fn unproven(self, report: &Skipping) -> Option<String> {
        let counts = [
            (report.spark.unproven_files, Noun::File),
            (report.spark.unproven_row_groups, Noun::RowGroup),
            (report.spark.unproven_rows, Noun::Row),
        ];
        let units: Vec<String> =
            counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| self.count(count, noun)).collect();
        let units = strong(&(!units.is_empty()).then(|| units.join(" + "))?);
        Some(say!(self, "spark.spark_skips_without_proof", units))
    }

    pub fn caveat(self, caveat: &Caveat) -> String {
        match caveat {
            Caveat::OtherTableFiltered => say!(self, "spark.most_since_another_table"),
            Caveat::Subquery => say!(self, "spark.most_since_subquerys_result"),
            Caveat::Limit => say!(self, "spark.limit"),
            Caveat::TooLarge => say!(self, "spark.too_large"),
            Caveat::ChangedEarlier => say!(self, "spark.changed_earlier"),
            Caveat::ScanReused => say!(self, "spark.scan_reused"),
            Caveat::DeletesPartitions => say!(self, "spark.deletes_partitions"),
            Caveat::MayDeleteWholeFiles => say!(self, "spark.may_delete_whole_files"),
            Caveat::FromDocumentation => say!(self, "spark.from_documentation"),
            Caveat::TableNotOpen(table) => {
                let table = code(table);
                say!(self, "spark.table_not_open", table)
            }
            Caveat::Unfilled(name) => {
                let name = code(name);
                say!(self, "spark.unfilled", name)
            }
            Caveat::NotJudged(sql) => {
                let sql = code(sql);
                say!(self, "spark.not_judged", sql)
            }
            Caveat::BecomesNull(sql, ty) => {
                let sql = code(sql);
                say!(self, "spark.becomes_null", sql, ty)
            }
            Caveat::AnsweredFromLog => say!(self, "spark.answered_from_log"),
            Caveat::UnreadableFiles => say!(self, "spark.unreadable_files"),
            Caveat::PlanCutShort => say!(self, "spark.most_since_spark_cut"),
            Caveat::OwnFunction(name) => {
                let name = code(name);
                say!(self, "spark.spark_no_function_taken", name)
            }
            Caveat::NotExported(column) => {
                let column = code(column);
                self.with_export_link(say!(self, "spark.most_since_export_no", column))
            }
            Caveat::FootersUnread => say!(self, "spark.row_groups_some_files"),
            Caveat::NegativeZero => say!(self, "spark.negative_zero"),
            Caveat::IndexesUnread => say!(self, "spark.dictionaries_bloom_filters_page"),
            Caveat::Simplifiable(sql) => {
                let sql = code(sql);
                say!(self, "spark.simplifiable", sql)
            }
            Caveat::Uncomputable(sql) => {
                let sql = code(sql);
                say!(self, "spark.most_since_spark_can", sql)
            }
        }
    }

    pub fn reach(self, reach: ConditionReach) -> String {
        match reach {
            ConditionReach::Reaches => say!(self, "spark.reaches_scan"),
            ConditionReach::Inferred => say!(self, "spark.reaches_scan_spark_infers"),
            ConditionReach::AfterAggregate => say!(self, "spark.after_aggregate"),
            ConditionReach::AfterWindow => say!(self, "spark.after_window"),
            ConditionReach::AfterLimit => say!(self, "spark.after_limit"),
            ConditionReach::NeedsSubquery => say!(self, "spark.needs_subquery"),
            ConditionReach::Computed => say!(self, "spark.computed"),
            ConditionReach::BothTables => say!(self, "spark.needs_both_tables"),
            ConditionReach::AfterOuterJoin => say!(self, "spark.waits_outer_join_whose"),
            ConditionReach::RowsAreKept => say!(self, "spark.cannot_skip_join_keeps"),
        }
    }
}
