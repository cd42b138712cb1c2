//! Values that sort as Spark sorts them, and a compact column of such values.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A non-null value, in a form that sorts as Spark sorts it. Its [`Type`](super::Type) is kept elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value<'a> {
    /// A boolean, an integer, an unscaled decimal, days, microseconds, or a float's rank among all floats.
    Number(i128),
    /// UTF-8 text or binary.
    Bytes(Cow<'a, [u8]>),
}

const NAN_RANK: i128 = f64::INFINITY.to_bits() as i128 + 1;

impl<'a> Value<'a> {
    pub const NAN: Value<'static> = Value::Number(NAN_RANK);
    /// −0.0 where it sorts below 0.0, as in Iceberg's bounds.
    pub const NEGATIVE_ZERO: Value<'static> = Value::Number(-1);
    /// Stands for any value of a type that can only be tested for NULL.
    pub const PRESENT: Value<'static> = Value::Number(0);

    /// Both zeros share a rank, and every NaN ranks just above infinity.
    pub fn float(float: f64) -> Self {
        let magnitude = i128::from(float.abs().to_bits());
        match float {
            _ if float.is_nan() => Value::NAN,
            _ if float < 0.0 => Value::Number(-magnitude),
            _ => Value::Number(magnitude),
        }
    }

    /// Whether this float was stored as −0.0, in these little-endian bytes.
    pub fn was_negative_zero(&self, stored: &[u8]) -> bool {
        *self == Value::float(0.0) && stored.last() == Some(&0x80)
    }

    pub fn boolean(truth: bool) -> Self {
        Value::Number(truth.into())
    }

    pub fn text(text: impl Into<String>) -> Self {
        Value::Bytes(text.into().into_bytes().into())
    }

    pub fn as_number(&self) -> Option<i128> {
        match self {
            Value::Number(number) => Some(*number),
            Value::Bytes(_) => None,
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.try_into().ok()
    }

    pub fn as_float(&self) -> Option<f64> {
        let rank = self.as_number()?;
        let magnitude = f64::from_bits(rank.unsigned_abs().try_into().ok()?);
        Some(if rank < 0 { -magnitude } else { magnitude })
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Value::Number(_) => None,
            Value::Bytes(bytes) => Some(bytes),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    #[inline(always)]
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Value::Number(number) => Value::Number(*number),
            Value::Bytes(bytes) => Value::Bytes(Cow::Borrowed(bytes)),
        }
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Value::Number(number) => Value::Number(number),
            Value::Bytes(bytes) => Value::Bytes(bytes.into_owned().into()),
        }
    }

    /// Sorts above all text that starts with `prefix`, since UTF-8 never holds the byte 0xFF.
    pub fn above_prefix(prefix: &[u8]) -> Self {
        Value::Bytes([prefix, &[0xFF]].concat().into())
    }
}

/// A column of optional values, with no allocation per value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Values {
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    slots: Vec<ValueSlot>,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
enum ValueSlot {
    Null,
    /// An `i64` held as bytes, since its alignment would otherwise pad every slot.
    Number([u8; 8]),
    /// A number wider than 64 bits, which is stored in `Values::bytes`.
    Wide {
        start: usize,
    },
    Bytes {
        start: usize,
        end: usize,
    },
}

/// Slots cross between workers as nine bytes each, which is several times quicker than one by one.
fn pack<S: Serializer>(slots: &[ValueSlot], serializer: S) -> Result<S::Ok, S::Error> {
    let packed = slots.iter().map(|slot| {
        let (kind, [a, b, c, d, e, f, g, h]) = match *slot {
            ValueSlot::Null => (0, [0; 8]),
            ValueSlot::Number(number) => (1, number),
            ValueSlot::Wide { start } => (2, (start as u64).to_le_bytes()),
            ValueSlot::Bytes { start, end } => (3, (start as u64 | (end as u64) << 32).to_le_bytes()),
        };
        [kind, a, b, c, d, e, f, g, h]
    });
    serializer.serialize_bytes(Vec::from_iter(packed).as_flattened())
}

fn unpack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ValueSlot>, D::Error> {
    let slot = |&[kind, ref rest @ ..]: &[u8; 9]| match (kind, u64::from_le_bytes(*rest)) {
        (0, _) => ValueSlot::Null,
        (1, _) => ValueSlot::Number(*rest),
        (2, start) => ValueSlot::Wide { start: start as usize },
        (_, ends) => ValueSlot::Bytes { start: ends as u32 as usize, end: (ends >> 32) as usize },
    };
    Ok(<&[u8]>::deserialize(deserializer)?.as_chunks().0.iter().map(slot).collect())
}

impl Values {
    /// Each value is the part of `bytes` from one of the `offsets` to the next, as in an Arrow array.
    pub fn of_offsets(bytes: &[u8], offsets: &[i32], is_valid: impl Fn(usize) -> bool) -> Values {
        let slot = |(row, ends): (usize, &[i32])| match is_valid(row) {
            true => ValueSlot::Bytes { start: ends[0] as usize, end: ends[1] as usize },
            false => ValueSlot::Null,
        };
        Values { slots: offsets.windows(2).enumerate().map(slot).collect(), bytes: bytes.to_vec() }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn reserve(&mut self, count: usize) {
        self.slots.reserve_exact(count);
    }

    #[inline(always)]
    pub fn push_number(&mut self, number: i64) {
        self.slots.push(ValueSlot::Number(number.to_le_bytes()));
    }

    pub fn push(&mut self, value: Option<Value>) {
        let start = self.bytes.len();
        self.slots.push(match value {
            None => ValueSlot::Null,
            Some(Value::Number(number)) => i64::try_from(number).map_or_else(
                |_| {
                    self.bytes.extend_from_slice(&number.to_le_bytes());
                    ValueSlot::Wide { start }
                },
                |number| ValueSlot::Number(number.to_le_bytes()),
            ),
            Some(Value::Bytes(bytes)) => {
                self.bytes.extend_from_slice(&bytes);
                ValueSlot::Bytes { start, end: self.bytes.len() }
            }
        });
    }

    pub fn append(&mut self, other: &Values) {
        let shift = self.bytes.len();
        self.slots.extend(other.slots.iter().map(|slot| match *slot {
            ValueSlot::Wide { start } => ValueSlot::Wide { start: start + shift },
            ValueSlot::Bytes { start, end } => ValueSlot::Bytes { start: start + shift, end: end + shift },
            other => other,
        }));
        self.bytes.extend_from_slice(&other.bytes);
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value<'_>> {
        match *self.slots.get(index)? {
            ValueSlot::Null => None,
            ValueSlot::Number(number) => Some(Value::Number(i64::from_le_bytes(number).into())),
            ValueSlot::Wide { start } => Some(Value::Number(i128::from_le_bytes(*self.bytes[start..].first_chunk()?))),
            ValueSlot::Bytes { start, end } => Some(Value::Bytes(Cow::Borrowed(&self.bytes[start..end]))),
        }
    }

    /// `None` unless it is a number of 64 bits.
    #[inline(always)]
    pub fn number(&self, index: usize) -> Option<i64> {
        if let ValueSlot::Number(number) = self.slots.get(index)? { Some(i64::from_le_bytes(*number)) } else { None }
    }

    pub fn text(&self, index: usize) -> Option<&str> {
        let ValueSlot::Bytes { start, end } = *self.slots.get(index)? else { return None };
        str::from_utf8(&self.bytes[start..end]).ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<Value<'_>>> {
        (0..self.slots.len()).map(|index| self.get(index))
    }
}

impl<'a> FromIterator<Option<Value<'a>>> for Values {
    fn from_iter<I: IntoIterator<Item = Option<Value<'a>>>>(values: I) -> Self {
        let values = values.into_iter();
        let mut all = Values { slots: Vec::with_capacity(values.size_hint().0), bytes: Vec::new() };
        values.for_each(|value| all.push(value));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_they_went_in() {
        let numbers = [0, -1, i64::MAX.into(), i128::from(i64::MIN) - 1, i128::MAX].map(|it| Some(Value::Number(it)));
        let all = [&[None, Some(Value::text("é"))], &numbers[..], &[Some(Value::text(""))]].concat();
        let mut values = Values::from_iter(all.clone());
        values.append(&postcard::from_bytes(&postcard::to_allocvec(&values).unwrap()).unwrap());
        assert_eq!(Vec::from_iter(values.iter()), [all.clone(), all].concat());
    }

    #[test]
    fn floats_sort_as_in_spark() {
        let rising = [f64::NEG_INFINITY, -1.5, -5e-324, 0.0, 5e-324, 2.0, f64::INFINITY, f64::NAN].map(Value::float);
        assert!(rising.is_sorted_by(|a, b| a < b));
        assert_eq!(Value::float(-0.0), Value::float(0.0));
        assert_eq!(Value::float(-f64::NAN), Value::NAN);
        assert_eq!(Value::float(-1.5).as_float(), Some(-1.5));
        assert!(Value::NAN.as_float().unwrap().is_nan());
    }
}
