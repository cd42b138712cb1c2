//! The Layout view's requests.

use indexmap::IndexSet;

use super::context::Context;
use super::hearing::Hearing;
use super::open_table::Open;
use crate::layout::{self, Layout};
use crate::model::{Mistake, Problem, Schema, Span};
use crate::protocol::Settings;
use crate::protocol::layouts::*;

const MOST_SUGGESTIONS: usize = 3;
/// A larger table's rows are not read until a layout is asked for.
const MOST_ROWS_READ_UNASKED: u64 = 2_000_000;

/// Splits pasted text into its queries, each of them valid.
pub fn check_queries(
    text: &str,
    settings: &Settings,
    schema: &Schema,
    context: Context,
) -> Result<Vec<String>, Problem> {
    let check = |(start, sql): (usize, &str)| match context.predicate(sql, settings, schema) {
        Err(Problem::Mistake(Mistake { span, kind })) => {
            Err(kind.at(Span { start: span.start + start, end: span.end + start }).into())
        }
        other => other.map(|_| sql.trim().to_owned()),
    };
    layout::split_queries(text).into_iter().map(check).collect()
}

/// A fault of one layout leaves the others standing.
fn unless_cancelled<T>(result: Result<T, Problem>) -> Result<Result<T, Problem>, Problem> {
    if matches!(result, Err(Problem::Cancelled)) { Err(Problem::Cancelled) } else { Ok(result) }
}

impl Open {
    pub(super) async fn layouts(
        &mut self,
        question: &Question,
        clauses: Vec<String>,
        selection: Selection,
        most_rows: u16,
        context: Context<'_>,
    ) -> Result<Layouts, Problem> {
        let mut hearing = Hearing::for_advice(question, &mut self.lab, &mut self.table, context).await?;
        let (now, mut tried) = (hearing.now().await?, Vec::new());
        for clause in &clauses {
            tried.push(match Layout::parse(clause, &hearing.schema) {
                Ok(layout) => unless_cancelled(hearing.outcome(&layout).await)?.map(|outcome| (layout, outcome)),
                Err(mistake) => Err(mistake.into()),
            });
        }
        let Hearing { experiment, queries, .. } = &mut hearing;
        let is_small = experiment.table.files.total_rows().is_some_and(|rows| rows <= MOST_ROWS_READ_UNASKED);
        let (counts_rows, mut facts, mut rows_used) =
            (experiment.has_rows() && (is_small || !clauses.is_empty()), Vec::new(), None);
        for query in queries.iter() {
            let counted = if counts_rows {
                unless_cancelled(experiment.matching(&query.predicate, &query.plan.filter).await)?.ok()
            } else {
                None
            };
            rows_used = rows_used.or(counted.map(|(_, rows)| rows));
            let floor = counted.and_then(|(floor, _)| floor);
            facts.push(QueryFacts { query: query.asked.clone(), floor });
        }
        let keys = if experiment.has_rows() { experiment.key_facts().await? } else { Vec::new() };
        let valid: Vec<_> = tried
            .iter()
            .enumerate()
            .filter_map(|(place, it)| it.as_ref().ok().map(|(layout, outcome)| (place, layout, outcome)))
            .collect();
        let verdict = (!valid.is_empty() && !facts.is_empty()).then(|| layout::verdict(&now, &valid, &hearing.schema));
        let selected = valid.iter().find(|(place, ..)| Some(*place) == selection.layout).map(|(_, layout, _)| *layout);
        Ok(Layouts {
            detail: hearing.detail(selection, selected, most_rows, context).await?,
            table_bytes: hearing.experiment.table_bytes(),
            target_file_bytes: hearing.target_file_bytes,
            is_scaled: hearing.experiment.is_scaled(),
            rows_used,
            keys,
            days: hearing.days,
            queries: facts,
            is_proposed: question.choices.workload.is_empty(),
            now,
            tried: clauses.into_iter().zip(tried.into_iter().map(|it| it.map(|(_, outcome)| outcome))).collect(),
            verdict,
        })
    }

    pub(super) async fn suggest(&mut self, question: &Question, context: Context<'_>) -> Result<Suggestions, Problem> {
        let mut hearing = Hearing::for_advice(question, &mut self.lab, &mut self.table, context).await?;
        let (schema, now, mut tried) = (hearing.schema.clone(), hearing.now().await?, Vec::new());
        for layout in layout::candidates(&hearing.uses, &schema) {
            tried.extend(unless_cancelled(hearing.outcome(&layout).await)?.ok().map(|outcome| (layout, outcome)));
        }
        tried.sort_by_key(|(_, outcome)| outcome.cost.value);
        let numbered: Vec<_> =
            tried.iter().enumerate().map(|(place, (layout, outcome))| (place, layout, outcome)).collect();
        let Verdict { best, ruled_out, .. } = layout::verdict(&now, &numbered, &schema);
        let advisable = numbered
            .iter()
            .filter(|(_, layout, outcome)| layout::is_advisable(layout, outcome, &schema))
            .map(|(place, ..)| *place);
        let ranked: IndexSet<usize> = best.into_iter().chain(advisable).collect();
        let clause = |place: usize| tried[place].0.sql(&schema);
        Ok(Suggestions {
            shown: ranked.iter().copied().take(MOST_SUGGESTIONS).chain(ruled_out).map(clause).collect(),
            advisable: ranked.into_iter().map(clause).collect(),
            has_winner: best.is_some(),
        })
    }
}
