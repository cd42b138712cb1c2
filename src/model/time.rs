//! Dates as days and timestamps as microseconds since 1970, with time zones. A *local* time is wall clock time.

use jiff::civil::Date;
pub use jiff::tz::TimeZone;
use jiff::tz::{AmbiguousOffset, Offset};
use jiff::{SignedDuration, Timestamp};

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
/// No time zone is further than this from UTC.
pub const FURTHEST_OFFSET: i64 = 18 * HOUR;
const EPOCH: Date = Date::constant(1970, 1, 1);

pub fn date(days: i64) -> Option<Date> {
    EPOCH.checked_add(SignedDuration::from_secs(days.checked_mul(DAY / SECOND)?)).ok()
}

pub fn days(date: Date) -> i64 {
    date.duration_since(EPOCH).as_secs() / (DAY / SECOND)
}

/// The three-letter time zone names in Java's `ZoneId.SHORT_IDS`, which Spark accepts.
const SHORT_ZONE_NAMES: &str = "ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires \
    ART=Africa/Cairo AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns \
    CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris EST=-05:00 HST=-10:00 \
    IET=America/Indiana/Indianapolis IST=Asia/Kolkata JST=Asia/Tokyo MIT=Pacific/Apia MST=-07:00 NET=Asia/Yerevan \
    NST=Pacific/Auckland PLT=Asia/Karachi PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles \
    SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh";

/// Reads a region such as `America/Sao_Paulo` or `PST`, or an offset such as `Z`, `-03:00` or `UTC+1`.
pub fn zone(name: &str) -> Option<TimeZone> {
    let offset = ["UTC", "GMT", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    if name == "Z" || (offset.is_empty() && !name.is_empty()) {
        return Some(TimeZone::UTC);
    }
    let Some(clock) = offset.strip_prefix(['+', '-']) else {
        let meaning = SHORT_ZONE_NAMES.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        return meaning.map_or_else(|| TimeZone::get(name).ok(), zone);
    };
    let parts: Vec<&str> = match clock.len() {
        4 | 6 if !clock.contains(':') => {
            (0..clock.len()).step_by(2).map(|at| clock.get(at..at + 2)).collect::<Option<_>>()?
        }
        _ => clock.split(':').collect(),
    };
    let seconds = (time_of_day(&parts)? / SECOND) as i32;
    Offset::from_seconds(if offset.starts_with('-') { -seconds } else { seconds }).ok().map(TimeZone::fixed)
}

/// Clamps to jiff's range. The last day of 9999, often used for "never", lies past it; no offset changes there.
fn nearest_instant(micros: i64) -> Timestamp {
    Timestamp::from_second(micros.div_euclid(SECOND)).unwrap_or(if micros < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

fn micros(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * SECOND
}

pub fn offset_at(instant: i64, zone: &TimeZone) -> i64 {
    micros(zone.to_offset(nearest_instant(instant)))
}

pub fn to_local(instant: i64, zone: &TimeZone) -> Option<i64> {
    instant.checked_add(offset_at(instant, zone))
}

/// As in Java: a skipped local time moves later, and a repeated one takes `preferred`, else its first occurrence.
pub fn from_local(local: i64, zone: &TimeZone, preferred: Option<i64>) -> Option<i64> {
    let offset = match zone.to_ambiguous_timestamp(Offset::UTC.to_datetime(nearest_instant(local))).offset() {
        AmbiguousOffset::Unambiguous { offset } => offset,
        AmbiguousOffset::Fold { after, .. } if preferred == Some(micros(after)) => after,
        AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
    };
    local.checked_sub(micros(offset))
}

/// Whether the time zone's clocks change within `margin` of an instant.
pub fn changes_near(instant: i64, margin: i64, zone: &TimeZone) -> bool {
    let next = zone.following(nearest_instant(instant.saturating_sub(margin))).next();
    next.is_some_and(|change| change.timestamp() <= nearest_instant(instant.saturating_add(margin)))
}

fn digits(text: &str, lengths: std::ops::RangeInclusive<usize>) -> Option<i64> {
    let valid = lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    valid.then(|| text.parse().ok())?
}

fn time_of_day(parts: &[&str]) -> Option<i64> {
    let units = [(HOUR, 24), (MINUTE, 60), (SECOND, 60)];
    let amounts =
        parts.iter().zip(units).map(|(part, (unit, limit))| Some(digits(part, 1..=2).filter(|n| *n < limit)? * unit));
    (parts.len() <= 3).then(|| amounts.sum())?
}

/// Splits `2026`, `2026-7` or `2026-07-01[ T]rest` into its day and the rest.
fn split_date(text: &str) -> Option<(i64, &str)> {
    let text = text.trim();
    let (day, rest) = text.split_once([' ', 'T']).unwrap_or((text, ""));
    let mut parts = day.strip_prefix('+').unwrap_or(day).splitn(3, '-');
    let year = digits(parts.next()?, 4..=7).filter(|year| *year <= 9999)?;
    let (month, day) = (parts.next(), parts.next());
    if day.is_none() && !rest.is_empty() {
        return None;
    }
    let (month, day) = (digits(month.unwrap_or("1"), 1..=2)?, digits(day.unwrap_or("1"), 1..=2)?);
    Some((days(Date::new(year as i16, month as i8, day as i8).ok()?), rest))
}

/// Reads a date as Spark casts text, which ignores whatever follows the day.
pub fn parse_date(text: &str) -> Option<i64> {
    split_date(text).map(|(days, _)| days)
}

/// Reads a local time, and the time zone written after it, if any.
pub fn parse_local(text: &str) -> Option<(i64, Option<TimeZone>)> {
    let (days, rest) = split_date(text)?;
    if rest.is_empty() {
        return Some((days * DAY, None));
    }
    let (clock, suffix) = rest.split_at(rest.find(|c| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(rest.len()));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    let parts: Vec<&str> = clock.split(':').collect();
    if parts.len() < 3 && !fraction.is_empty() {
        return None;
    }
    let local = days * DAY + time_of_day(&parts)? + digits(&format!("{fraction:0<6.6}"), 6..=6)?;
    Some((local, if suffix.is_empty() { None } else { Some(zone(suffix.trim())?) }))
}

/// The nanoseconds past the microsecond in a timestamp's text, which [`parse_local`] drops.
pub fn extra_nanoseconds(text: &str) -> i64 {
    let fraction = text.split_once('.').map_or("", |(_, rest)| rest);
    let extra: String = fraction.chars().take_while(char::is_ascii_digit).skip(6).take(3).collect();
    format!("{extra:0<3}").parse().unwrap_or(0)
}

/// Reads an instant. Text that names no time zone is in `default_zone`.
pub fn parse_instant(text: &str, default_zone: &TimeZone) -> Option<i64> {
    let (local, zone) = parse_local(text)?;
    from_local(local, zone.as_ref().unwrap_or(default_zone), None)
}

/// `2026-07-01`, for the years that have four digits.
pub fn format_date(days: i64) -> Option<String> {
    let date = date(days).filter(|date| date.year() >= 0)?;
    Some(format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day()))
}

/// `13:05:00`, with a fraction only if there is one.
pub fn format_clock(local: i64) -> String {
    let time = local.rem_euclid(DAY);
    let clock =
        format!("{:02}:{:02}:{:02}.{:06}", time / HOUR, time % HOUR / MINUTE, time % MINUTE / SECOND, time % SECOND);
    clock.trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn format_local(local: i64) -> Option<String> {
    Some(format!("{} {}", format_date(local.div_euclid(DAY))?, format_clock(local)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utc(text: &str) -> Option<String> {
        format_local(parse_instant(text, &zone("America/Sao_Paulo").unwrap())?)
    }

    #[test]
    fn reads_the_spellings_that_spark_reads() {
        assert_eq!(utc("2026-7-1").unwrap(), "2026-07-01 03:00:00");
        assert_eq!(utc("2026-07-01T10:00:00.1234567Z").unwrap(), "2026-07-01 10:00:00.123456");
        assert_eq!(utc("1900-01-01T00:00:00.000-03:06:28").unwrap(), "1900-01-01 03:06:28");
        assert_eq!(utc("2026-07-01 10:00:00 +0130").unwrap(), "2026-07-01 08:30:00");
        assert_eq!(utc("9999-12-31 23:59:59Z").unwrap(), "9999-12-31 23:59:59");
        for bad in ["25/12/2026", "2026-02-30", "2026-07-01 24:00:00", "26-07-01", "2026-07-01 10:00:00 Mars"] {
            assert_eq!(utc(bad), None, "{bad}");
        }
    }

    #[test]
    fn resolves_clock_changes_as_java_does() {
        assert_eq!(utc("2018-11-04 00:30:00").unwrap(), "2018-11-04 03:30:00");
        assert_eq!(utc("2018-02-17 23:30:00").unwrap(), "2018-02-18 01:30:00");
    }
}
