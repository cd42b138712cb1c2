//! Which filters each stage tests, and how it reads the statistics.

use std::rc::Rc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::condition::{Condition, Evidence};
use super::filter::Filter;
use super::generated::{Generated, with_implied};
use crate::model::{ColumnId, Nulls, Reading, Schema, Span, Zones};
use crate::predicate::{LooseEnd, Predicate, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    Partitions,
    FileStatistics,
    RowGroups,
    Dictionaries,
    BloomFilters,
    Pages,
}

impl Stage {
    pub const ALL: [Stage; 6] = {
        use Stage::*;
        [Partitions, FileStatistics, RowGroups, Dictionaries, BloomFilters, Pages]
    };
}

/// What one stage tests.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// All must allow a match. Each has the number of the part of the predicate that it stands for.
    pub filters: Vec<(usize, Filter)>,
    /// A zone that lacks any of these is kept untested.
    pub needs: Vec<Needs>,
}

/// A column's null count, and perhaps its bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needs {
    pub column: ColumnId,
    pub low: bool,
    pub high: bool,
}

impl Pass {
    pub fn lacking(&self, evidence: &dyn Evidence) -> Option<ColumnId> {
        let lacks = |needs: &&Needs| {
            let bounds = evidence.bounds(needs.column);
            match bounds.nulls {
                Nulls::Maybe => true,
                Nulls::All => false,
                _ => (needs.low && bounds.low.is_none()) || (needs.high && bounds.high.is_none()),
            }
        };
        self.needs.iter().find(lacks).map(|needs| needs.column)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.filters.iter().flat_map(|(_, filter)| filter.conditions())
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// All that the predicate implies, whatever the stages make of it.
    pub filter: Filter,
    pub session: Session,
    /// The columns whose evidence it uses.
    pub columns: Vec<ColumnId>,
    /// The parts of the text that neither partition values nor bounds can answer.
    pub cannot_skip: Vec<Span>,
    /// Under [`Reading::Recorded`], a stage also knows nothing of what those before it found.
    pub reading: Reading,
    /// Why an engine may read more or less than this plan does.
    pub loose_ends: Vec<LooseEnd>,
    passes: [Rc<Pass>; 6],
}

impl Plan {
    /// The best case: every stage tests the whole predicate.
    pub fn new(predicate: &Predicate, schema: &Schema) -> Plan {
        let (filter, cannot_skip) = Filter::written(&predicate.expr, &predicate.text, schema);
        let filter = with_implied(filter, &Generated::all(schema));
        let pass = Rc::new(Pass { filters: vec![(0, filter.clone())], needs: Vec::new() });
        let passes = Stage::ALL.map(|_| pass.clone());
        let (session, columns) = (predicate.session.clone(), columns_of([], &passes[..1]));
        Plan {
            filter,
            session,
            columns,
            cannot_skip,
            reading: Reading::Proven,
            loose_ends: predicate.statement.loose_ends.clone(),
            passes,
        }
    }

    /// The same predicate as an engine runs it, with a pass for each [`Stage`].
    pub fn with_passes(&self, passes: [Pass; 6]) -> Plan {
        let passes = passes.map(Rc::new);
        Plan { columns: columns_of(self.columns.clone(), &passes), reading: Reading::Recorded, passes, ..self.clone() }
    }

    pub fn pass(&self, stage: Stage) -> &Pass {
        &self.passes[stage as usize]
    }

    pub fn evidence<'a>(&self, zones: &'a Zones, zone: usize) -> (&'a Zones, usize, Reading) {
        (zones, zone, self.reading)
    }

    /// The parts of the predicate by which `stage` skips the zone.
    pub fn ruling_out<'a>(&'a self, stage: Stage, evidence: &'a dyn Evidence) -> impl Iterator<Item = usize> {
        let pass = self.pass(stage);
        let failing = pass.filters.iter().filter(|(_, filter)| !filter.may_match(evidence, &self.session));
        failing.map(|(part, _)| *part).take_while(|_| pass.lacking(evidence).is_none())
    }

    pub fn skips(&self, stage: Stage, evidence: &dyn Evidence) -> bool {
        self.ruling_out(stage, evidence).next().is_some()
    }

    /// The conditions that are about this column and no other.
    pub fn conditions_on(&self, column: ColumnId) -> Vec<&Condition> {
        self.filter.conditions().into_iter().filter(|condition| condition.columns() == [column]).collect()
    }
}

fn columns_of(known: impl IntoIterator<Item = ColumnId>, passes: &[Rc<Pass>]) -> Vec<ColumnId> {
    let tested = passes.iter().flat_map(|pass| pass.conditions()).flat_map(Condition::columns).copied();
    Vec::from_iter(known.into_iter().chain(tested).collect::<IndexSet<_>>())
}
