//! The History view.

use super::cache::Upkeep;
use crate::history::{DryRun, Group};
use crate::import::Table;
use crate::model::Problem;
use crate::protocol::upkeep::{HistoryQuestion, PAGE_LENGTH, Timeline};
use crate::workbench::context::Context;

const MOST_BARS: usize = 120;

/// A list that has become shorter shows its last page.
fn within(start: usize, length: u64) -> usize {
    start.min((length as usize).saturating_sub(1) / PAGE_LENGTH * PAGE_LENGTH)
}

impl Upkeep {
    pub async fn timeline(
        &mut self,
        table: &Table,
        question: &HistoryQuestion,
        context: Context<'_>,
    ) -> Result<Timeline, Problem> {
        let (history, open) =
            (self.history(table, context.job).await?, table.versions().map(|versions| versions.current));
        let run = history.dry_run(question.options, context.now);
        let fates = run.as_ref().map_or_else(|_| history.fates(), DryRun::fates);
        let outlook = run.as_ref().map(|run| run.outlook(&fates, question.need, &question.name)).map_err(Clone::clone);
        let lengths = outlook.as_ref().map_or([0; 3], |it| {
            [it.risky.files.value, it.deleted.files.value - it.risky.files.value, it.kept.files.value]
        });
        let row_count = history.row_count() as u64;
        let starts: [usize; 4] =
            std::array::from_fn(|list| within(question.starts[list], *lengths.get(list).unwrap_or(&row_count)));
        let page = |group: Group| {
            run.iter().flat_map(|run| run.entries(group, starts[group as usize])).take(PAGE_LENGTH).collect()
        };
        Ok(Timeline {
            entries: [Group::Risky, Group::Deleted, Group::Kept].map(page),
            outlook,
            starts,
            bars: history.bars(&fates, MOST_BARS),
            rows: history.rows(&fates, starts[3]).take(PAGE_LENGTH).collect(),
            row_count,
            open: open.and_then(|version| history.row_of(version, &fates)),
        })
    }
}
