//! Builds the text of the Layout view's recommendation and partitioning checklist.

use skipmap::layout::{Advice, GainSources, LEAST_SAVING, LayoutOutcome, PartitionCheck, Reservation};
use skipmap::model::Figure;
use skipmap::protocol::{Layouts, TableSummary};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    checklist_title() = "advice.checklist_title";
    checklist_note() = "advice.checklist_note";
    how_cost_is_counted() = "advice.how_cost_is_counted";
    by_bounds_alone() = "advice.by_bounds_alone";
    already_partitioned() = "advice.already_partitioned";
    not_the_advice() = "advice.not_the_advice";
    chart_not_advised(clause) = "advice.chart_not_advised";
    best_so_far() = "advice.best_so_far";
}

const WORSE_QUERIES_NAMED: usize = 2;
/// “About” covers a narrower range of the saving.
const WIDE_RANGE: f64 = 0.1;

impl Text {
    fn listed(self, names: &[String]) -> String {
        match names.split_last().map(|(last, others)| (others.join(", "), last)) {
            Some((others, last)) if !others.is_empty() => say!(self, "advice.others_last", others, last),
            _ => names.concat(),
        }
    }

    pub fn verdict_sentence(self, report: &Layouts, table: &TableSummary, is_searched: bool) -> String {
        let Some(verdict) = &report.verdict else {
            return say!(self, "advice.try_layout_before_you");
        };
        if verdict.advice == Advice::Leave && !table.has_rows {
            return say!(self, "advice.needs_rows");
        }
        let advice = strong(&match &verdict.advice {
            Advice::Leave if verdict.is_too_close() => say!(self, "advice.too_close"),
            Advice::Leave if is_searched => say!(self, "advice.leave_it_as_it"),
            Advice::Leave => say!(self, "advice.none_tried_pays"),
            Advice::Optimize => say!(self, "advice.run_optimize"),
            Advice::Compact => say!(self, "advice.rewrite_larger_files"),
            Advice::Partition(keys) => {
                let keys = self.listed(keys);
                say!(self, "advice.partition_keys", keys)
            }
            Advice::Cluster(keys) => {
                let keys = self.listed(keys);
                say!(self, "advice.cluster_keys", keys)
            }
            Advice::KeepPartitions => say!(self, "advice.keep_partitions"),
            Advice::Arrival => say!(self, "advice.use_arrival_order"),
            Advice::Other(clause) => say!(self, "advice.use_clause", clause),
        });
        let advice = match self.count(report.declined.len() as u64, Noun::Query) {
            _ if report.declined.is_empty() => advice,
            count => say!(self, "advice.leaves_out", advice, count),
        };
        match verdict.is_unpartitioned && (verdict.ruled_out.is_some() || report.now.profile.partitions.is_some()) {
            true if verdict.advice == Advice::Leave && !is_searched => say!(self, "advice.not_this_way", advice),
            true => say!(self, "advice.do_not_partition", advice),
            false => advice,
        }
    }

    /// Ends with a warning if the queries are not the user's.
    pub fn verdict_reasons(self, report: &Layouts, table: &TableSummary, is_searched: bool) -> String {
        let is_made_up = report.is_proposed && !report.queries.is_empty();
        let made_up = is_made_up.then(|| strong(&say!(self, "layout.queries_made_up_columns")));
        let without_rows = (!table.has_rows).then(|| self.with_export_link(say!(self, "advice.not_compared")));
        let only_tried =
            (!is_searched && table.has_rows && report.verdict.is_some()).then(|| say!(self, "advice.only_tried"));
        Vec::from_iter([Some(self.reasons(report)), only_tried, made_up, without_rows].into_iter().flatten()).join(" ")
    }

    fn reasons(self, report: &Layouts) -> String {
        let Some(verdict) = &report.verdict else {
            return say!(self, "advice.click_columns_type_clause");
        };
        let outcome = |index: Option<usize>| {
            index.and_then(|index| Some((&report.tried.get(index)?.0, report.tried[index].1.as_ref().ok()?)))
        };
        let mut sentences = vec![match outcome(verdict.best) {
            Some((_, best)) => self.run_costs(best, report),
            None if verdict.held_back.is_some() => String::new(),
            None => say!(self, "advice.no_advisable_layout_makes"),
        }];
        sentences.extend(outcome(verdict.best).zip(verdict.payback).map(|((_, best), runs)| {
            if let Some(days) = report.imported.and_then(|imported| imported.days) {
                return self.payback_in_days(best.price, report.now.totals.cost().less(best.totals.cost()), days);
            }
            let (price, runs) = (strong(&self.bytes(best.price)), strong(&self.count(runs, Noun::Run)));
            say!(self, "advice.payback", price, runs)
        }));
        if let Some((_, best)) = outcome(verdict.best) {
            sentences.extend(self.worse_queries(best, report));
            let is_clustered = matches!(verdict.advice, Advice::Cluster(_));
            if is_clustered && best.profile.files.value == 1 {
                sentences.push(say!(self, "advice.one_file"));
            } else if let Some(key) = best.unused_key.as_deref().filter(|_| is_clustered).map(code) {
                sentences.push(say!(self, "advice.unused_key", key));
            }
        }
        let saving = |outcome: &LayoutOutcome| self.percent(outcome.cost.saving_on(report.now.cost));
        if let Some((index, reservation)) = verdict.held_back
            && let Some((clause, outcome)) = outcome(Some(index))
        {
            let (clause, saved) = (code(clause), saving(outcome));
            sentences.push(match reservation {
                Reservation::NotMaintained => say!(self, "advice.held_back_sort", clause, saved),
                Reservation::Tie => say!(self, "advice.held_back_tie", clause),
                Reservation::OneFile => say!(self, "advice.held_back_one_file", clause),
                Reservation::SameAsCompaction => say!(self, "advice.held_back_same", clause),
                Reservation::Uncertain => say!(self, "advice.held_back_uncertain", clause, saved),
                Reservation::SlowPayback(runs) => {
                    let runs = self.number(runs);
                    say!(self, "advice.held_back_slow", clause, saved, runs)
                }
            });
        }
        if let Some((clause, ruled_out)) = outcome(verdict.ruled_out)
            && let Some((check, answer)) = ruled_out.objection()
        {
            let cause = match (check, answer) {
                (_, None) => {
                    say!(self, "advice.waits_days_table_covers")
                }
                (PartitionCheck::TableBytes(_), _) => {
                    say!(self, "advice.ruled_out_table_under")
                }
                (PartitionCheck::Queries(0, _), _) => say!(self, "advice.ruled_out_no_query"),
                (PartitionCheck::Queries(on_key, all), _) => {
                    let share = self.percent(Figure::from(on_key).share_of(all));
                    say!(self, "advice.ruled_out_most_queries", share)
                }
                (PartitionCheck::MedianBytes(_), _) => say!(self, "advice.ruled_out_partitions_under"),
                (PartitionCheck::Partitions(_), _) => say!(self, "advice.ruled_out_should_make"),
            };
            let (clause, saved) = (code(clause), saving(ruled_out));
            let advised = outcome(verdict.best).map_or(report.now.cost, |(_, best)| best.cost);
            sentences.push(match (ruled_out.cost.value as f64) < advised.value as f64 * (1.0 - LEAST_SAVING) {
                true => say!(self, "advice.cheaper_but", clause, saved, cause),
                false => format!("{clause} {cause}."),
            });
        }
        sentences.join(" ").trim().into()
    }

    /// Names the queries whose cost rises by the largest factor. Those of one name count once.
    fn worse_queries(self, best: &LayoutOutcome, report: &Layouts) -> Option<String> {
        let rise = |query: usize| best.costs[query].value as f64 / report.now.costs[query].value.max(1) as f64;
        let name = |query: usize| report.queries[query].query.name();
        let mut worse = Vec::from_iter((0..report.queries.len()).filter(|query| best.is_worse(&report.now, *query)));
        let mut named = Vec::new();
        while let Some(worst) = worse.iter().copied().max_by(|a, b| rise(*a).total_cmp(&rise(*b))) {
            if named.len() == WORSE_QUERIES_NAMED {
                named.push(say!(self, "advice.other_queries"));
                break;
            }
            let (sql, now, after) = (name(worst), report.now.costs[worst], best.costs[worst]);
            worse.retain(|query| name(*query) != sql);
            let (sql, now, after) = (code(&sql), self.short_bytes(now), self.short_bytes(after));
            named.push(say!(self, "advice.cost_change", sql, now, after));
        }
        let queries = self.listed(&named);
        (!named.is_empty()).then(|| say!(self, "advice.but_cost_rises", queries))
    }

    /// What one run of the workload costs under the advised layout, beside today.
    fn run_costs(self, best: &LayoutOutcome, report: &Layouts) -> String {
        let (after, now) = (best.totals, report.now.totals);
        let (bytes, files) = (strong(&self.bytes(after.bytes)), strong(&self.count(after.files, Noun::File)));
        let (bytes_now, files_now) = (self.bytes(now.bytes), self.count(now.files, Noun::File));
        let mut sentences = vec![say!(self, "advice.would_read", bytes, files, bytes_now, files_now)];
        if now.rewritten.value.max(after.rewritten.value) > 0 {
            let (bytes, bytes_now) = (strong(&self.bytes(after.rewritten)), self.bytes(now.rewritten));
            sentences.push(say!(self, "advice.would_rewrite", bytes, bytes_now));
        }
        let saved = strong(&self.percent(best.cost.saving_on(report.now.cost)));
        sentences.push(match after.bytes.value > now.bytes.value && after.files.value < now.files.value {
            true => {
                let each = self.bytes(Figure::from(report.open_cost_bytes));
                say!(self, "advice.less_by_fewer_files", saved, each)
            }
            false => say!(self, "advice.queries_would_cost_less", saved),
        });
        let range = best.cost.saving_range(report.now.cost).filter(|[least, most]| most - least >= WIDE_RANGE);
        if let Some([least, most]) = range.map(|ends| ends.map(|end| self.percent(end))) {
            sentences.push(say!(self, "advice.saving_range", least, most));
        }
        sentences.join(" ")
    }

    /// What the advised layout's cost consists of, and which step saves it.
    pub fn cost_details(self, report: &Layouts) -> Option<String> {
        let best = report.tried.get(report.verdict.as_ref()?.best?)?.1.as_ref().ok()?;
        let [each, opening, opening_now] =
            [report.open_cost_bytes.into(), best.totals.opening, report.now.totals.opening].map(|it| self.bytes(it));
        let counted = say!(self, "advice.cost_is_bytes", each, opening, opening_now);
        let sources = report.gain_sources.and_then(|sources| self.gain_sources(sources));
        Some(Vec::from_iter([counted].into_iter().chain(sources)).join(" "))
    }

    /// `None` if no step changes the cost by a whole point.
    fn gain_sources(self, GainSources { compaction, partitions, order }: GainSources) -> Option<String> {
        let steps = [
            (compaction, say!(self, "advice.compaction")),
            (partitions, say!(self, "advice.partitions")),
            (order, say!(self, "advice.order")),
        ];
        let (mut left, mut parts, mut only) = (1.0, Vec::new(), String::new());
        for (saved, step) in steps {
            left -= saved.value;
            if saved.value.abs() >= 0.01 {
                let size = self.percent(Figure { value: left.max(0.0), ..saved });
                parts.push(say!(self, "advice.after_step", size, step));
                only = step;
            }
        }
        match (parts.len(), self.listed(&parts)) {
            (0, _) => None,
            (1, _) => Some(say!(self, "advice.only_step", only)),
            (_, parts) => Some(say!(self, "advice.of_todays_cost", parts)),
        }
    }

    pub fn answer(self, answer: Option<bool>) -> String {
        match answer {
            Some(true) => say!(self, "advice.yes"),
            Some(false) => say!(self, "advice.no"),
            None => "?".into(),
        }
    }

    pub fn check(self, check: PartitionCheck) -> String {
        let figure = match check {
            PartitionCheck::TableBytes(bytes) => self.bytes(bytes),
            PartitionCheck::MedianBytes(bytes) => self.short_bytes(bytes),
            PartitionCheck::Queries(using, all) => self.of(&self.number(using), &self.number(all)),
            PartitionCheck::Partitions(count) => self.short_number(count),
        };
        match check {
            PartitionCheck::TableBytes(_) => {
                say!(self, "advice.table_1_tb_more", figure)
            }
            PartitionCheck::Queries(..) => say!(self, "advice.most_queries_filter_key", figure),
            PartitionCheck::MedianBytes(_) => say!(self, "advice.partitions_hold_1_gb", figure),
            PartitionCheck::Partitions(_) => {
                say!(self, "advice.tens_hundreds_values", figure)
            }
        }
    }
}
