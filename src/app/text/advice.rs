//! Builds the text of the Layout view's recommendation and partitioning checklist.

use skipmap::layout::{Advice, PartitionCheck};
use skipmap::protocol::Layouts;

use super::language::Text;
use super::markup::{code, strong};

phrases! {
    checklist_title() = "advice.checklist_title";
    checklist_note() = "advice.checklist_note";
}

impl Text {
    fn listed(self, names: &[String]) -> String {
        match names.split_last().map(|(last, others)| (others.join(", "), last)) {
            Some((others, last)) if !others.is_empty() => say!(self, "advice.others_last", others, last),
            _ => names.concat(),
        }
    }

    pub fn verdict_sentence(self, report: &Layouts) -> String {
        let Some(verdict) = &report.verdict else {
            return say!(self, "advice.try_layout_before_you");
        };
        let advice = strong(&match &verdict.advice {
            Advice::Leave => say!(self, "advice.leave_it_as_it"),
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
            Advice::Other(clause) => say!(self, "advice.use_clause", clause),
        });
        match verdict.is_unpartitioned && (verdict.ruled_out.is_some() || report.now.profile.partitions.is_some()) {
            true => say!(self, "advice.do_not_partition", advice),
            false => advice,
        }
    }

    pub fn verdict_reasons(self, report: &Layouts) -> String {
        let Some(verdict) = &report.verdict else {
            return say!(self, "advice.click_columns_type_clause");
        };
        let outcome = |index: Option<usize>| {
            index.and_then(|index| Some((&report.tried.get(index)?.0, report.tried[index].1.as_ref().ok()?)))
        };
        let mut sentences = vec![match outcome(verdict.best) {
            Some((_, best)) => {
                let saved = strong(&self.percent(best.cost.saving_on(report.now.cost)));
                say!(self, "advice.queries_would_cost_less", saved)
            }
            None => say!(self, "advice.no_advisable_layout_makes"),
        }];
        let worse = outcome(verdict.best)
            .and_then(|(_, best)| (0..report.queries.len()).find(|query| best.is_worse(&report.now, *query)));
        sentences.extend(
            worse
                .map(|query| code(&report.queries[query].query.sql.chars().take(60).collect::<String>()))
                .map(|sql| say!(self, "advice.but_gets_worse", sql)),
        );
        if let Some((clause, (check, answer))) =
            outcome(verdict.ruled_out).and_then(|(clause, outcome)| Some((code(clause), outcome.objection()?)))
        {
            let cause = match (check, answer) {
                (_, None) => {
                    say!(self, "advice.waits_days_table_covers")
                }
                (PartitionCheck::TableBytes(_), _) => {
                    say!(self, "advice.ruled_out_table_under")
                }
                (PartitionCheck::Queries(..), _) => say!(self, "advice.ruled_out_most_queries"),
                (PartitionCheck::MedianBytes(_), _) => say!(self, "advice.ruled_out_partitions_under"),
                (PartitionCheck::Partitions(_), _) => say!(self, "advice.ruled_out_should_make"),
            };
            sentences.push(format!("{clause} {cause}."));
        }
        sentences.join(" ")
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
