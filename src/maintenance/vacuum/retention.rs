//! How long a dead file is kept.

use super::options::{DeltaRelease, VacuumOptions};
use crate::formats::TableConfiguration;
use crate::model::VacuumError;
use crate::platform::{LOG_RETENTION_PROPERTY, RETENTION_PROPERTY};
use crate::sql::Interval;

pub const HOUR: i64 = 3_600_000;
pub const DEFAULT_RETENTION_HOURS: u64 = 7 * 24;
pub const DAY: i64 = 24 * HOUR;
const DEFAULT_LOG_RETENTION_HOURS: u64 = 30 * 24;

pub fn millis(hours: u64) -> i64 {
    i64::try_from(hours).unwrap_or(i64::MAX).saturating_mul(HOUR)
}

/// Converts milliseconds to hours, rounding up.
pub fn hours(millis: i64) -> u64 {
    u64::try_from(millis).unwrap_or(0).div_ceil(HOUR as u64)
}

/// Reads `interval 1 week 2 days`. Delta allows no months, years or negatives.
fn interval(text: &str) -> Option<i64> {
    let text = text.trim().to_lowercase();
    let interval = Interval::parse(text.strip_prefix("interval").unwrap_or(&text)).filter(|_| !text.contains('-'))?;
    (interval.months == 0).then_some(interval.micros / 1000)
}

/// The table's file retention. An unreadable value is an error, since falling back to the default might delete more.
pub fn of_table(configuration: &TableConfiguration) -> Result<i64, VacuumError> {
    let Some(text) = configuration.property(RETENTION_PROPERTY) else { return Ok(millis(DEFAULT_RETENTION_HOURS)) };
    interval(text).ok_or_else(|| VacuumError::BadRetention(text.into()))
}

pub fn of_log(configuration: &TableConfiguration) -> i64 {
    configuration.property(LOG_RETENTION_PROPERTY).and_then(interval).unwrap_or(millis(DEFAULT_LOG_RETENTION_HOURS))
}

/// The two periods that decide a run, counted back from `now`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RetentionWindow {
    pub now: i64,
    /// The table's retention. Older tombstones are not in the snapshot, whatever `RETAIN` says.
    pub table: i64,
    pub retention: i64,
}

impl RetentionWindow {
    /// `retain` is what the command asks for.
    pub fn new(now: i64, table: i64, retain: Option<i64>, release: DeltaRelease) -> RetentionWindow {
        let honoured = retain.filter(|retain| release == DeltaRelease::UpTo40 || *retain == 0);
        RetentionWindow { now, table, retention: honoured.unwrap_or(table) }
    }

    pub fn of(options: &VacuumOptions, now: i64, table: i64, release: DeltaRelease) -> RetentionWindow {
        match options.retain_hours.map(millis) {
            Some(property) if options.as_property => RetentionWindow::new(now, property, None, release),
            retain => RetentionWindow::new(now, table, retain, release),
        }
    }

    pub fn cutoff(self) -> i64 {
        self.now.saturating_sub(self.retention)
    }

    /// The first moment at which a run like this one deletes a file.
    pub fn due(self, tombstone: Option<i64>, written: i64) -> i64 {
        let past_cutoff = |time: i64| time.saturating_add(self.retention).saturating_add(1);
        let unprotected = tombstone.map(|time| past_cutoff(time).min(time.saturating_add(self.table)));
        past_cutoff(written).max(unprotected.unwrap_or(i64::MIN))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_intervals_that_delta_allows() {
        assert_eq!(interval("interval 1 week"), Some(168 * HOUR));
        assert_eq!(interval(" 2 DAYS  12 hour "), Some(60 * HOUR));
        assert_eq!(interval("INTERVAL 1.5 seconds 2000 microseconds"), Some(1502));
        for bad in ["", "interval", "7", "1 month", "-1 day", "1.5 days", "7days", "1 day 3", "inf seconds"] {
            assert_eq!(interval(bad), None, "{bad}");
        }
    }

    #[test]
    fn the_edges_fall_as_in_spark() {
        let window = |retain| RetentionWindow::new(1000, 100, retain, DeltaRelease::UpTo40);
        // A file must be strictly older than the cutoff, while a tombstone expires exactly at the table's retention.
        assert_eq!([window(None).due(None, 900), window(None).due(Some(900), 0)], [1001, 1000]);
        assert_eq!(window(Some(10)).due(Some(990), 0), 1001);
        assert_eq!(window(Some(500)).due(Some(900), 0), 1000);
    }
}
