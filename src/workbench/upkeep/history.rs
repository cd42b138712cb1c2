//! The History view, and `skipmap.vacuum`.

use crate::history::{Clock, DryRun, Group, History, Options};
use crate::model::Problem;
use crate::protocol::upkeep::{PAGE_LENGTH, Timeline, VacuumAnswer, VacuumArguments};

const MOST_BARS: usize = 120;

pub fn timeline(
    history: &History,
    options: Options,
    now: i64,
    needed: Option<u64>,
    starts: [usize; 4],
    open: Option<u64>,
) -> Timeline {
    let run = history.dry_run(options, now);
    let fates = run.as_ref().map_or_else(|_| history.fates(), DryRun::fates);
    let page = |group: Group| {
        run.iter().flat_map(|run| run.entries(group, starts[group as usize])).take(PAGE_LENGTH).collect()
    };
    Timeline {
        entries: [Group::Risky, Group::Deleted, Group::Kept].map(page),
        outlook: run.map(|run| run.outlook(&fates, needed)),
        bars: history.bars(&fates, MOST_BARS),
        rows: history.rows(&fates, starts[3]).take(PAGE_LENGTH).collect(),
        row_count: history.row_count() as u64,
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
        clock: run.clock(),
        times_reset: history.times_reset(),
    })
}
