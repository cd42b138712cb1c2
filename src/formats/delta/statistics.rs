//! Decides which of a file's statistics in the Delta log can be trusted, and how far to widen them.

use super::json_members::JsonMembers;
use crate::model::time::{self, TimeZone};
use crate::model::{
    BothReadings, Bounds, Column, FURTHEST_OFFSET, Nan, Nulls, Rounding, SECOND, Type, Value, cast, decimal,
};

pub const KINDS: [&str; 3] = ["minValues", "maxValues", "nullCount"];
pub const DEFAULT_PREFIX_LENGTH: usize = 32;
/// A decimal of more digits may have been rounded through a double.
const DIGITS_OF_A_DOUBLE: u8 = 15;
/// The last time zone offset with seconds ended early in 1972.
const WHOLE_MINUTE_OFFSETS_SINCE: i128 = 740 * time::DAY as i128;
/// Until late 2023, delta-rs counted a date's days from the year 1 instead of 1970, which logs 2023 as the year 54.
/// A checkpoint names no writer, so every date before the year 1000 is in doubt.
const FIRST_BELIEVED_DAY: Value = Value::Number(-354_285);

#[derive(Clone, Copy, PartialEq)]
pub enum BoundEnd {
    Low = -1,
    High = 1,
}

impl BoundEnd {
    fn outward(self, number: i128, by: impl Into<i128>) -> i128 {
        number.saturating_add(self as i128 * by.into())
    }
}

/// The `numRecords` in a file's `stats`.
pub fn records(json: &str) -> Option<u64> {
    // Every writer puts it first, so that the rest need not be read.
    let first = json
        .strip_prefix(r#"{"numRecords":"#)
        .and_then(|rest| rest.get(..rest.bytes().position(|byte| byte == b',')?)?.parse().ok());
    first.or_else(|| {
        let (mut members, mut found) = (JsonMembers::default(), [None]);
        members.add(["numRecords"], 0);
        members.find(json, &mut found).and(found[0])?.parse().ok()
    })
}

/// Reads some columns out of each file's `stats`.
#[derive(Default)]
pub struct Statistics {
    members: JsonMembers,
    /// For each column, the slots of its minimum, its maximum and its null count.
    slots: Vec<[usize; 3]>,
}

impl Statistics {
    pub fn of<'a>(columns: impl Iterator<Item = &'a Column>) -> Statistics {
        let mut statistics = Statistics::default();
        for (index, column) in columns.enumerate() {
            let path = |kind| [kind].into_iter().chain(column.physical_path.iter().map(String::as_str));
            let slots = std::array::from_fn(|kind| statistics.members.add(path(KINDS[kind]), 3 * index + kind));
            statistics.slots.push(slots);
        }
        statistics
    }

    /// Fills `found` for [`Statistics::logged`], and returns whether `json` could be read.
    pub fn find<'a>(&self, json: &'a str, found: &mut Vec<Option<&'a str>>) -> bool {
        found.resize(3 * self.slots.len(), None);
        self.members.find(json, found).is_some()
    }

    /// The statistics of the column at `index` among those given to [`Statistics::of`].
    pub fn logged<'a>(&self, index: usize, ty: Type, found: &[Option<&'a str>]) -> LoggedStats<'a> {
        let [low, high, nulls] = self.slots[index];
        LoggedStats {
            low: found[low].and_then(|json| from_json(json, ty, BoundEnd::Low)),
            high: found[high].and_then(|json| from_json(json, ty, BoundEnd::High)),
            nulls: found[nulls].and_then(|count| count.parse().ok()),
        }
    }
}

fn from_json(json: &str, ty: Type, end: BoundEnd) -> Option<Value<'static>> {
    if let (true, Ok(number)) = (ty.is_integer(), json.parse::<i64>()) {
        return Some(Value::Number(number.into()));
    }
    let quoted: Option<String> = json.starts_with('"').then(|| serde_json::from_str(json).ok()).flatten();
    let text = quoted.as_deref().unwrap_or(json);
    match (ty, ty.scale()) {
        (Type::String, _) => quoted.map(Value::text),
        // Writers encode binary bounds in several ways, and the protocol specifies none.
        (Type::Binary, _) => None,
        (Type::Timestamp, _) => {
            let (local, zone) = time::parse_local(text)?;
            let Some(zone) = zone else { return Some(Value::Number(end.outward(local.into(), FURTHEST_OFFSET))) };
            let instant = Value::Number(time::from_local(local, &zone, None)?.into());
            Some(if text.ends_with('Z') { instant } else { with_lost_seconds(instant, end) })
        }
        (_, Some(scale)) => {
            decimal::parse(text, scale, if end == BoundEnd::Low { Rounding::Floor } else { Rounding::Ceiling })
                .map(Value::Number)
        }
        _ => cast::from_text(text, ty, &TimeZone::UTC),
    }
}

/// Widens an old timestamp bound: Delta 3.2 and 3.3 cut the seconds off time zone offsets such as `+00:53:28`.
pub fn with_lost_seconds(instant: Value, end: BoundEnd) -> Value {
    match instant {
        Value::Number(at) if at < WHOLE_MINUTE_OFFSETS_SINCE => Value::Number(end.outward(at, 59 * SECOND)),
        _ => instant,
    }
}

/// What the log says of one column of one file.
pub struct LoggedStats<'a> {
    pub low: Option<Value<'a>>,
    pub high: Option<Value<'a>>,
    pub nulls: Option<u64>,
}

impl<'a> LoggedStats<'a> {
    pub fn readings(self, column: &Column, records: Option<u64>, prefix_length: usize) -> BothReadings<'a> {
        // A logged timestamp is floored to milliseconds, so Spark adds a whole millisecond to the maximum.
        let margin = |high| match (high, column.ty) {
            (Value::Number(at), Type::Timestamp | Type::TimestampNtz) => {
                Value::Number(BoundEnd::High.outward(at, 1000))
            }
            (high, _) => high,
        };
        let nulls = Nulls::counted(records.and(self.nulls), records);
        let recorded =
            Bounds { low: self.low.clone(), high: self.high.clone().map(margin), nulls, ..Bounds::default() };
        BothReadings { recorded, proven: self.proven_bounds(column, records, prefix_length) }
    }

    /// `records` includes deleted rows, so a null count of 0 or of `records` holds whether or not bounds are tight.
    fn proven_bounds(self, column: &Column, records: Option<u64>, prefix_length: usize) -> Bounds<'a> {
        // For an array or a map, some writers count NULL elements and empty values too.
        let nulls = match records {
            // An empty file counts as all NULL, unless its bounds show that it is not empty.
            Some(0) if column.ty.is_ordered() && self.nulls.is_none_or(|nulls| nulls == 0) => Nulls::All,
            _ => Nulls::counted(self.nulls, records.filter(|_| column.ty.is_ordered())),
        };
        let counts =
            Bounds { nulls, nan: if column.ty.is_float() { Nan::Possible } else { Nan::Absent }, ..Bounds::default() };
        if !column.ty.is_ordered() {
            return counts;
        }
        let LoggedStats { low, high, .. } = self;
        let is_too_early = |end: &Option<Value>| end.as_ref().is_some_and(|day| *day < FIRST_BELIEVED_DAY);
        let is_wrong = (column.ty.is_float() && low == Some(Value::NAN))
            || (column.ty == Type::Date && (is_too_early(&low) || is_too_early(&high)));
        let low = low.and_then(|low| widen(low, BoundEnd::Low, column, prefix_length));
        let high = high.and_then(|high| widen(high, BoundEnd::High, column, prefix_length));
        let bounds = Bounds { low, high, ..counts }.checked();
        if is_wrong { bounds.distrust() } else { bounds }
    }
}

fn widen<'a>(bound: Value<'a>, end: BoundEnd, column: &Column, prefix_length: usize) -> Option<Value<'a>> {
    Some(match column.ty {
        // The logged maximum is floored to milliseconds.
        Type::Timestamp | Type::TimestampNtz if end == BoundEnd::High => {
            Value::Number(end.outward(bound.as_number()?, 999))
        }
        Type::String if end == BoundEnd::High => {
            let text = bound.as_text()?;
            match text.strip_suffix(char::REPLACEMENT_CHARACTER) {
                // Delta up to 3.2 appends U+FFFD to a cut maximum. It sorts below emoji, and may follow half a
                // character.
                Some(cut) => Value::above_prefix(&cut.as_bytes()[..cut.char_indices().last().map_or(0, |(at, _)| at)]),
                None if text.encode_utf16().count() >= prefix_length => Value::above_prefix(text.as_bytes()),
                None => bound,
            }
        }
        // A logged 0.1 may have been the FLOAT 0.10000000149.
        Type::Double if column.was_float => {
            let as_float = Value::float((bound.as_float()? as f32).into());
            if end == BoundEnd::Low { bound.min(as_float) } else { bound.max(as_float) }
        }
        Type::Decimal { precision, scale } if precision > DIGITS_OF_A_DOUBLE => {
            let unscaled = bound.as_number()?;
            let error = (unscaled.unsigned_abs() / 10_u128.pow(DIGITS_OF_A_DOUBLE.into())) as i128;
            // delta-rs clamps whole numbers to 64 bits.
            let whole = decimal::rescale(unscaled, scale.into(), 0, Rounding::TowardZero)?;
            if [i64::MIN, i64::MAX].map(i128::from).contains(&whole) {
                return None;
            }
            Value::Number(end.outward(unscaled, error))
        }
        _ => bound,
    })
}

/// The bounds that a partition value gives. A value that cannot be parsed gives unknown bounds.
pub fn partition_bounds(text: Option<&str>, ty: Type, zone: &TimeZone) -> Bounds<'static> {
    match text {
        None | Some("") => Bounds::constant(None),
        // This is the folder name for NULL, and a few writers put it in the log too.
        Some("__HIVE_DEFAULT_PARTITION__") => Bounds::default(),
        Some(_) if !ty.is_ordered() => Bounds { nulls: Nulls::None, ..Bounds::default() },
        Some(text) => match cast::from_text(text, ty, zone) {
            Some(value) => Bounds::constant(Some(value)),
            None => Bounds::default().distrust(),
        },
    }
}
