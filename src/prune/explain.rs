//! The evaluator, traced for one zone.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::condition::{Condition, Evidence, Ruling};
use super::filter::Filter;
use super::plan::{Plan, Stage};
use crate::model::{Nulls, Schema, Shown};

const MOST_FINDINGS: usize = 6;

/// What one condition found in one zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub ruling: Ruling,
    pub sql: String,
    /// Empty unless the condition is about exactly one column.
    pub column: String,
    pub low: Option<Shown>,
    pub high: Option<Shown>,
}

impl Plan {
    /// The conditions that decide the zone's verdict at these stages.
    pub fn explain(&self, stages: &[Stage], evidence: &dyn Evidence, schema: &Schema) -> Vec<Finding> {
        let passes = || stages.iter().map(|stage| self.pass(*stage));
        let filters = passes().flat_map(|pass| pass.filters.iter().map(|(_, filter)| filter.clone()));
        let all = Filter::All(filters.collect());
        let mut deciding = self.deciding(&all, evidence);
        // Where more is said of a column, that it is not NULL goes without saying.
        if deciding.iter().any(|condition| !condition.is_not_null()) {
            deciding.retain(|condition| !condition.is_not_null());
        }
        let mut seen = BTreeSet::new();
        deciding.retain(|condition| seen.insert(&condition.sql));
        let mut findings: Vec<Finding> = deciding
            .into_iter()
            .take(MOST_FINDINGS)
            .map(|condition| self.finding(condition, evidence, schema))
            .collect();
        let lacking =
            passes().find_map(|pass| pass.lacking(evidence)).filter(|_| !all.may_match(evidence, &self.session));
        findings.extend(lacking.map(|column| Finding {
            ruling: Ruling::Unrecorded,
            sql: String::new(),
            column: schema[column].name(),
            low: None,
            high: None,
        }));
        findings
    }

    /// One failing operand settles an AND, and one passing operand an OR. Otherwise all of them count.
    fn deciding<'a>(&self, filter: &'a Filter, evidence: &dyn Evidence) -> Vec<&'a Condition> {
        let (filters, decisive) = match filter {
            Filter::Leaf(condition) => return vec![condition],
            Filter::All(filters) => (filters, false),
            Filter::Any(filters) => (filters, true),
        };
        match filters.iter().find(|filter| filter.may_match(evidence, &self.session) == decisive) {
            Some(filter) => self.deciding(filter, evidence),
            None => filters.iter().flat_map(|filter| self.deciding(filter, evidence)).collect(),
        }
    }

    fn finding(&self, condition: &Condition, evidence: &dyn Evidence, schema: &Schema) -> Finding {
        let ruling = condition.judge(evidence, &self.session);
        let mut finding = Finding { ruling, sql: condition.sql.clone(), column: String::new(), low: None, high: None };
        if let [column] = *condition.columns() {
            let bounds = evidence.bounds(column);
            let show = |end: &Option<_>| match bounds.nulls {
                Nulls::All => Some(Shown::Null),
                _ => end.as_ref().map(|end| Shown::of(end, schema[column].ty, &self.session.zone)),
            };
            (finding.column, finding.low, finding.high) =
                (schema[column].name(), show(&bounds.low), show(&bounds.high));
        }
        finding
    }
}
