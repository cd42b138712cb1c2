//! Searches for the best layout: it ranks many on a thin sample, and simulates the best few in full.

use indexmap::IndexSet;

use super::context::Context;
use super::open_table::OpenTable;
use super::workload_evaluation::WorkloadEvaluation;
use crate::layout::{self, FILE_SIZES, FileLimit, LEAST_SAVING, LayoutOutcome, Recommendation, Search};
use crate::model::{Error, Task, unless_cancelled};
use crate::platform::FileSize;
use crate::protocol::{LayoutQuestion, Suggestions};
use crate::sql::{Layout, MOST_CLUSTERING_KEYS, SortOrder};

const FINALISTS: usize = 6;
const MOST_SUGGESTIONS: usize = 3;

impl WorkloadEvaluation<'_> {
    /// The cheapest layouts, the cheapest of each simpler kind, and the cheapest that the checklist rules out.
    async fn finalists(&mut self) -> Result<Vec<Layout>, Error> {
        let (schema, mut search) = (self.schema.clone(), Search::new(&self.uses, &self.schema));
        // The log alone answers for few layouts, and quickly.
        if !self.simulator.has_rows() {
            return Ok(search.next_round(&schema));
        }
        let queries = layout::representatives(&self.uses);
        let mut columns =
            [search.columns.clone(), Layout::compaction(&schema).keys.iter().map(|key| key.column).collect()].concat();
        columns.retain(|column| self.simulator.table.sampled().is_none() || self.simulator.columns.contains(column));
        let sample = self.simulator.screening_sample(&columns).await?;
        let is_lasting = |layout: &Layout| !layout.order.is_sort() || schema.format.keeps_sort_order();
        for round in 0..Search::ROUNDS {
            for layout in search.next_round(&schema) {
                if layout.columns().iter().all(|column| columns.contains(column) && !sample.unknown.contains(column)) {
                    self.simulator.job.pause(Task::Layouts.at(round, Search::ROUNDS)).await?;
                    let (cost, outcome) = self.screen(&layout, &sample, &queries).await?;
                    search.record(layout, cost, &outcome, &schema);
                    for best in search.best(1, is_lasting) {
                        self.simulator.job.report_best(best.sql(&schema));
                    }
                }
            }
        }
        let mut finalists = search.best(FINALISTS, is_lasting);
        finalists.extend(search.best(1, |it| it.order.is_sort()));
        finalists.extend(search.best(2, |layout| layout.order == SortOrder::Arrival));
        for count in 1..MOST_CLUSTERING_KEYS {
            finalists
                .extend(search.best(1, |it| matches!(&it.order, SortOrder::Clustered(keys) if keys.len() == count)));
        }
        finalists.extend(search.best_ruled_out());
        Ok(finalists)
    }

    fn use_file_size(&mut self, bytes: u64) {
        (self.simulator.writing.limit, self.target_file_bytes) = (FileLimit::Bytes(bytes), bytes);
    }

    /// Another target file size, if the user chose none and it makes `layout` notably cheaper.
    async fn better_file_size(&mut self, layout: &Layout, cost: u64) -> Result<Option<u64>, Error> {
        let (choices, usual) = (&self.question.choices, self.target_file_bytes);
        // Where the platform tunes the size, setting one would stop that for good.
        let is_tuned = self.question.settings.platform.description().file_size != FileSize::Fixed
            && !self.schema.format.has_snapshots();
        let hinted = choices.hinted_file_bytes.filter(|hinted| *hinted == usual);
        let given = choices.target_file_bytes.or(hinted).or(choices.rows_per_file);
        if is_tuned || given.or(self.usual_file_bytes).is_some() {
            return Ok(None);
        }
        let (mut best, mut least) = (None, cost as f64 * (1.0 - LEAST_SAVING));
        for size in FILE_SIZES.into_iter().rev().filter(|size| *size != usual) {
            self.use_file_size(size);
            let cost = self.outcome(layout).await?.cost.value as f64;
            if cost < least {
                (best, least) = (Some(size), cost * (1.0 - LEAST_SAVING));
            }
        }
        self.use_file_size(best.unwrap_or(usual));
        Ok(best)
    }

    /// Simulates `layouts` in full. Returns them from the cheapest on, and the verdict on them.
    async fn compared(&mut self, layouts: &[Layout]) -> Result<(Vec<(Layout, LayoutOutcome)>, Recommendation), Error> {
        let (now, mut tried) = (self.now().await?, Vec::<(Layout, LayoutOutcome)>::new());
        self.simulator.simulate_ahead(layouts).await?;
        for layout in layouts {
            if tried.iter().all(|(known, _)| known != layout) {
                tried.extend(unless_cancelled(self.outcome(layout).await)?.ok().map(|it| (layout.clone(), it)));
            }
        }
        if tried.is_empty() {
            return Err(Error::LayoutNeedsRows);
        }
        tried.sort_by_cached_key(|(_, outcome)| outcome.cost.value);
        let numbered =
            Vec::from_iter(tried.iter().enumerate().map(|(index, (layout, outcome))| (index, layout, outcome)));
        let verdict = layout::verdict(&now, &numbered, &self.schema);
        Ok((tried, verdict))
    }

    pub async fn search(&mut self) -> Result<Suggestions, Error> {
        self.decline_unknown().await?;
        if self.queries.is_empty() && !self.declined.is_empty() {
            return Err(self.declined.remove(0));
        }
        let schema = self.schema.clone();
        let layouts = [vec![Layout::compaction(&schema)], self.finalists().await?].concat();
        let ((mut tried, mut verdict), mut target_file_bytes) = (self.compared(&layouts).await?, None);
        if let Some((best, outcome)) = verdict.best.map(|best| &tried[best]) {
            self.simulator.job.report_best(best.sql(&schema));
            target_file_bytes = self.better_file_size(best, outcome.cost.value).await?;
        }
        // The view judges the layouts at the new size, where another may win.
        if target_file_bytes.is_some() {
            (tried, verdict) = self.compared(&layouts).await?;
        }
        let Recommendation { best, ruled_out, held_back, .. } = verdict;
        let advisable = (0..tried.len()).filter(|it| layout::is_advisable(&tried[*it].0, &tried[*it].1, &schema));
        let ranked: IndexSet<usize> = best.into_iter().chain(advisable).collect();
        let others = held_back.map(|(index, _)| index).into_iter().chain(ruled_out);
        let shown = IndexSet::<usize>::from_iter(ranked.iter().copied().take(MOST_SUGGESTIONS).chain(others));
        let clause = |index: usize| tried[index].0.sql(&schema);
        Ok(Suggestions {
            shown: shown.into_iter().map(clause).collect(),
            advisable: ranked.into_iter().map(|index| (clause(index), tried[index].1.cost)).collect(),
            has_winner: best.is_some(),
            target_file_bytes,
        })
    }
}

impl OpenTable {
    pub(super) async fn suggest(
        &mut self,
        question: &LayoutQuestion,
        context: Context<'_>,
    ) -> Result<Suggestions, Error> {
        WorkloadEvaluation::for_advice(question, &mut self.cache, &mut self.table, context).await?.search().await
    }
}
