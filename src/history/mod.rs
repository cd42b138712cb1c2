//! A Delta table's past, and what a VACUUM would take from it. Times are in epoch milliseconds.

mod cautions;
mod commands;
mod dry_run;
mod entries;
mod fates;
mod inventory;
mod lite;
mod log_cleanup;
mod names;
mod needed;
mod outlook;
mod past_vacuums;
mod retention;
mod statement;
mod timeline;

use serde::{Deserialize, Serialize};

pub use cautions::Caution;
pub use dry_run::DryRun;
pub use entries::{Entry, Group, Reason, Risk};
pub use fates::Fate;
pub use log_cleanup::LogCleanup;
pub use needed::{Need, Needed};
pub use outlook::{Lost, Outlook};
pub use retention::{DEFAULT_RETENTION_HOURS, HOUR};
pub use statement::Statement;
pub use timeline::{Bar, Row};

use crate::import::Table;
use crate::import::ledger::Ledger;
use crate::model::{Job, Platform, Problem};
use inventory::Inventory;
use past_vacuums::PastVacuum;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Full,
    Lite,
}

/// The Delta releases, as far as VACUUM tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Release {
    #[serde(rename = "4.0")]
    UpTo40,
    /// Ignores `RETAIN` unless it is 0, and refuses time travel past the table's retention.
    #[serde(rename = "4.1")]
    From41,
}

impl Release {
    /// `None` where it is not known whether the platform honours `RETAIN`.
    pub fn of(platform: Platform) -> Option<Release> {
        Some(if platform.ignores_retain()? { Release::From41 } else { Release::UpTo40 })
    }
}

/// What tells a file's age.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// Its modification time, as for Spark.
    Files,
    /// The time that the log records, for a copy or a log alone.
    Log,
}

/// One VACUUM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// `None` for the present.
    pub now: Option<i64>,
    /// `None` for the table's own retention.
    pub retain_hours: Option<u64>,
    /// The hours are set as the table's retention, rather than given as `RETAIN`.
    pub as_property: bool,
    pub mode: Mode,
    /// Where the user has said that it runs.
    pub platform: Option<Platform>,
    /// `None` for the platform's or, if that cannot be told, for whichever deletes more.
    pub release: Option<Release>,
    /// `None` for whichever suits the files at hand.
    pub clock: Option<Clock>,
}

pub struct History {
    ledger: Ledger,
    vacuums: Vec<PastVacuum>,
    inventory: Inventory,
    /// What [`History::stored_bytes`] gives, which no option changes.
    stored: Vec<u64>,
}

impl History {
    pub async fn read(table: &Table, job: &dyn Job) -> Result<History, Problem> {
        let ledger = table.delta_history(job).await?;
        let vacuums = past_vacuums::find(&ledger);
        let inventory = Inventory::take(&ledger, &vacuums, table.source(), job).await?;
        let history = History { ledger, vacuums, inventory, stored: Vec::new() };
        Ok(History { stored: history.stored_bytes(), ..history })
    }

    /// When the last VACUUM that the log records was run. On S3 it records none.
    pub fn last_vacuum(&self) -> Option<i64> {
        self.vacuums.iter().rev().find_map(|vacuum| Some(vacuum.window?.now))
    }

    /// Whether the files have lost the times that the log records for them, as in a download.
    pub fn times_reset(&self) -> bool {
        self.inventory.times_reset
    }

    /// The log's, unless the folder is whole and still has its own times.
    fn fitting_clock(&self) -> Clock {
        if self.inventory.is_whole() && !self.inventory.times_reset { Clock::Files } else { Clock::Log }
    }

    /// Each version's time. As in Spark, one that does not rise is put just after the one before.
    fn times(&self, clock: Clock) -> Vec<Option<i64>> {
        let mut last = i64::MIN;
        let times = self.ledger.versions.iter().map(|version| {
            let by_file = clock == Clock::Files && !version.info.time_in_commit;
            let time = version.modified.filter(|_| by_file).or(version.info.time).or(version.modified)?;
            last = time.max(last.saturating_add(1));
            Some(last)
        });
        times.collect()
    }
}
