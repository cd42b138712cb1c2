//! The History view, and `skipmap.vacuum`.

use crate::history::{Clock, DryRun, Group, History, Options};
use crate::model::Problem;
use crate::protocol::upkeep::{HistoryQuestion, PAGE_LENGTH, Timeline, VacuumAnswer, VacuumArguments};

const MOST_BARS: usize = 120;

/// A list that has become shorter shows its last page.
fn within(start: usize, length: u64) -> usize {
    start.min((length as usize).saturating_sub(1) / PAGE_LENGTH * PAGE_LENGTH)
}

pub fn timeline(history: &History, question: &HistoryQuestion, now: i64, open: Option<u64>) -> Timeline {
    let run = history.dry_run(question.options, now);
    let fates = run.as_ref().map_or_else(|_| history.fates(), DryRun::fates);
    let outlook = run.as_ref().map(|run| run.outlook(&fates, question.need, &question.name)).map_err(Clone::clone);
    let lengths =
        outlook.as_ref().map_or([0; 3], |it| [it.risky.files, it.deleted.files - it.risky.files, it.kept.files]);
    let row_count = history.row_count() as u64;
    let starts: [usize; 4] =
        std::array::from_fn(|list| within(question.starts[list], *lengths.get(list).unwrap_or(&row_count)));
    let page = |group: Group| {
        run.iter().flat_map(|run| run.entries(group, starts[group as usize])).take(PAGE_LENGTH).collect()
    };
    Timeline {
        entries: [Group::Risky, Group::Deleted, Group::Kept].map(page),
        outlook,
        starts,
        bars: history.bars(&fates, MOST_BARS),
        rows: history.rows(&fates, starts[3]).take(PAGE_LENGTH).collect(),
        row_count,
        open: open.and_then(|version| history.row_of(version, &fates)),
    }
}

pub fn vacuum(history: &History, arguments: VacuumArguments, now: i64) -> Result<VacuumAnswer, Problem> {
    for (name, number) in [("now", arguments.now), ("retain_hours", arguments.retain_hours)] {
        if let Some(number) = number.filter(|number| !number.is_finite() || *number < 0.0) {
            return Err(Problem::BadArgument(format!("{name}: {number}")));
        }
    }
    let options = Options {
        now: arguments.now.map(|now| now as i64),
        retain_hours: arguments.retain_hours.map(|hours| hours.round() as u64),
        as_property: false,
        mode: arguments.mode.unwrap_or_default(),
        platform: None,
        release: arguments.delta_release,
        clock: Some(arguments.clock.unwrap_or(Clock::Files)),
    };
    let run = history.dry_run(options, now).map_err(Problem::Vacuum)?;
    if arguments.retention_check != Some(false) {
        run.check_retention().map_err(Problem::Vacuum)?;
    }
    let fates = run.fates();
    Ok(VacuumAnswer {
        delete: [Group::Risky, Group::Deleted].into_iter().flat_map(|group| run.entries(group, 0)).collect(),
        bytes: run.deleted().bytes,
        oldest_readable_version: history.oldest_readable(&fates),
        versions: history.numbered(&fates),
        log_cleanup: run.log_cleanup(),
        clock: run.clock(),
        times_reset: history.times_reset(),
    })
}
