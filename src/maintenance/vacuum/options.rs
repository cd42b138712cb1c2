//! What a VACUUM is asked to do, and where it runs.

use serde::{Deserialize, Serialize};

use crate::platform::Platform;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VacuumMode {
    #[default]
    Full,
    Lite,
}

/// The Delta releases, as far as VACUUM tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DeltaRelease {
    #[serde(rename = "4.0")]
    UpTo40,
    /// Ignores `RETAIN` unless it is 0, and refuses time travel past the table's retention.
    #[serde(rename = "4.1")]
    From41,
}

impl DeltaRelease {
    /// `None` where it is not known whether the platform honours `RETAIN`.
    pub fn of(platform: Platform) -> Option<DeltaRelease> {
        Some(if platform.ignores_retain()? { DeltaRelease::From41 } else { DeltaRelease::UpTo40 })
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
pub struct VacuumOptions {
    /// `None` for the present.
    pub now: Option<i64>,
    /// `None` for the table's own retention.
    pub retain_hours: Option<u64>,
    /// The hours are set as the table's retention, rather than given as `RETAIN`.
    pub as_property: bool,
    pub mode: VacuumMode,
    /// Where the user has said that it runs.
    pub platform: Option<Platform>,
    /// `None` for the platform's or, if that cannot be told, for whichever deletes more.
    pub release: Option<DeltaRelease>,
    /// `None` for whichever suits the files at hand.
    pub clock: Option<Clock>,
}
