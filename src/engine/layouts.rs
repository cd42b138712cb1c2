//! Answers the Layout view's requests.

use std::rc::Rc;

use indexmap::IndexSet;

use super::context::Context;
use super::open_table::OpenTable;
use super::workload_evaluation::{WorkloadEvaluation, workload_scans};
use crate::layout::{self, Recommendation};
use crate::model::{Error, ParseError, Schema, Span};
use crate::protocol::{LayoutQuestion, Layouts, QueryFacts, Selection, Settings, Suggestions};
use crate::sql::Layout;

const MOST_SUGGESTIONS: usize = 3;
/// A larger table's rows are not read until a layout is asked for.
const MOST_ROWS_READ_UNASKED: u64 = 2_000_000;

/// Splits pasted text into its queries, each of them valid.
pub fn check_queries(
    text: &str,
    settings: &Settings,
    schema: &Rc<Schema>,
    context: Context,
) -> Result<Vec<String>, Error> {
    let check = |(start, sql): (usize, &str)| match workload_scans(sql, settings, schema, context) {
        Err(Error::Parse(ParseError { span, kind })) => {
            Err(kind.at(Span { start: span.start + start, end: span.end + start }).into())
        }
        other => other.map(|_| sql.trim().to_owned()),
    };
    layout::split_queries(text).into_iter().map(check).collect()
}

/// Propagates only a cancellation, so that one layout's error does not fail the others.
fn unless_cancelled<T>(result: Result<T, Error>) -> Result<Result<T, Error>, Error> {
    if matches!(result, Err(Error::Cancelled)) { Err(Error::Cancelled) } else { Ok(result) }
}

impl OpenTable {
    pub(super) async fn layouts(
        &mut self,
        question: &LayoutQuestion,
        clauses: Vec<String>,
        selection: Selection,
        most_rows: u16,
        context: Context<'_>,
    ) -> Result<Layouts, Error> {
        let mut evaluation =
            WorkloadEvaluation::for_advice(question, &mut self.cache, &mut self.table, context).await?;
        let (now, mut tried) = (evaluation.now().await?, Vec::new());
        for clause in &clauses {
            tried.push(match Layout::parse(clause, &evaluation.schema) {
                Ok(layout) => unless_cancelled(evaluation.outcome(&layout).await)?.map(|outcome| (layout, outcome)),
                Err(parse_error) => Err(parse_error.into()),
            });
        }
        let WorkloadEvaluation { simulator, queries, .. } = &mut evaluation;
        let is_small = simulator.table.files.total_rows().is_some_and(|rows| rows <= MOST_ROWS_READ_UNASKED);
        let (counts_rows, mut facts, mut rows_used) =
            (simulator.has_rows() && (is_small || !clauses.is_empty()), Vec::new(), None);
        for query in queries.iter() {
            let counted = match &query.scans[..] {
                [only] if counts_rows => {
                    unless_cancelled(simulator.matching(&only.predicate, &only.plan.filter).await)?.ok()
                }
                _ => None,
            };
            rows_used = rows_used.or(counted.map(|(_, rows)| rows));
            let floor = counted.and_then(|(floor, _)| floor);
            facts.push(QueryFacts { query: query.asked.clone(), floor });
        }
        let keys = if simulator.has_rows() { simulator.key_facts().await? } else { Vec::new() };
        let valid: Vec<_> = tried
            .iter()
            .enumerate()
            .filter_map(|(index, it)| it.as_ref().ok().map(|(layout, outcome)| (index, layout, outcome)))
            .collect();
        let verdict =
            (!valid.is_empty() && !facts.is_empty()).then(|| layout::verdict(&now, &valid, &evaluation.schema));
        let selected = valid.iter().find(|(index, ..)| Some(*index) == selection.layout).map(|(_, layout, _)| *layout);
        Ok(Layouts {
            detail: evaluation.detail(selection, selected, most_rows, context).await?,
            table_bytes: evaluation.simulator.table_bytes(),
            target_file_bytes: evaluation.target_file_bytes,
            is_scaled: evaluation.simulator.is_scaled(),
            rows_used,
            keys,
            days: evaluation.days,
            queries: facts,
            is_proposed: question.choices.workload.is_empty(),
            now,
            tried: clauses.into_iter().zip(tried.into_iter().map(|it| it.map(|(_, outcome)| outcome))).collect(),
            verdict,
        })
    }

    pub(super) async fn suggest(
        &mut self,
        question: &LayoutQuestion,
        context: Context<'_>,
    ) -> Result<Suggestions, Error> {
        let mut evaluation =
            WorkloadEvaluation::for_advice(question, &mut self.cache, &mut self.table, context).await?;
        let (schema, now, mut tried) = (evaluation.schema.clone(), evaluation.now().await?, Vec::new());
        for layout in layout::candidates(&evaluation.uses, &schema) {
            tried.extend(unless_cancelled(evaluation.outcome(&layout).await)?.ok().map(|outcome| (layout, outcome)));
        }
        tried.sort_by_key(|(_, outcome)| outcome.cost.value);
        let numbered: Vec<_> =
            tried.iter().enumerate().map(|(index, (layout, outcome))| (index, layout, outcome)).collect();
        let Recommendation { best, ruled_out, .. } = layout::verdict(&now, &numbered, &schema);
        let advisable = numbered
            .iter()
            .filter(|(_, layout, outcome)| layout::is_advisable(layout, outcome, &schema))
            .map(|(index, ..)| *index);
        let ranked: IndexSet<usize> = best.into_iter().chain(advisable).collect();
        let clause = |index: usize| tried[index].0.sql(&schema);
        Ok(Suggestions {
            shown: ranked.iter().copied().take(MOST_SUGGESTIONS).chain(ruled_out).map(clause).collect(),
            advisable: ranked.into_iter().map(clause).collect(),
            has_winner: best.is_some(),
        })
    }
}
