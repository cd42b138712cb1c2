//! One column's min, max and null statistics in one container: a file, a row group or a page.

use serde::{Deserialize, Serialize};

use super::value::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nulls {
    None,
    /// The null count shows NULL in some rows but not in all.
    Some,
    #[default]
    Maybe,
    All,
}

impl Nulls {
    /// Classifies a null count. A missing count gives `Maybe`.
    pub fn counted(nulls: Option<u64>, rows: Option<u64>) -> Nulls {
        match nulls {
            Some(0) => Nulls::None,
            Some(_) if nulls == rows => Nulls::All,
            Some(_) => Nulls::Some,
            None => Nulls::Maybe,
        }
    }
}

/// Whether a NaN, which Spark ranks above every number, lies outside a float column's bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Nan {
    #[default]
    Absent,
    Possible,
    Present,
}

/// One column's statistics in one container. The bounds enclose its non-null values, but need not be among them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds<'a> {
    pub low: Option<Value<'a>>,
    pub high: Option<Value<'a>>,
    pub nulls: Nulls,
    pub nan: Nan,
    /// Bounds were recorded, but are of a kind known to be wrong, and so were dropped.
    pub distrusted: bool,
}

impl<'a> Bounds<'a> {
    /// Every row holds `value`.
    pub fn constant(value: Option<Value<'a>>) -> Self {
        let nulls = if value.is_some() { Nulls::None } else { Nulls::All };
        Bounds { low: value.clone(), high: value, nulls, ..Bounds::default() }
    }

    /// Drops the bounds if the min is above the max, and an all-NULL count if there are bounds.
    pub fn checked(self) -> Self {
        let has_values = self.low.is_some() || self.high.is_some();
        let nulls = if has_values && self.nulls == Nulls::All { Nulls::Maybe } else { self.nulls };
        let is_reversed = self.high.is_some() && self.low > self.high;
        if is_reversed { Bounds { nulls, ..self }.distrust() } else { Bounds { nulls, ..self } }
    }

    /// Whether no value lies within both.
    pub fn is_disjoint(&self, other: &Bounds) -> bool {
        let is_below = |a: &Bounds, b: &Bounds| a.high.is_some() && a.high < b.low;
        is_below(self, other) || is_below(other, self)
    }

    /// Whether two null counts of the same rows are both known, and disagree.
    pub fn differs_in_nulls(&self, other: &Bounds) -> bool {
        self.nulls != other.nulls && self.nulls != Nulls::Maybe && other.nulls != Nulls::Maybe
    }

    /// Whether the min or the max lies outside `outer` by more than string truncation can explain.
    pub fn exceeds(&self, outer: &Bounds) -> bool {
        let is_below = |(own, outer): (&Value, &Value)| {
            let is_prefix = own.as_bytes().zip(outer.as_bytes()).is_some_and(|(own, outer)| outer.starts_with(own));
            own < outer && !is_prefix
        };
        let is_above = |(own, outer): (&Value, &Value)| own > outer && !is_raised_prefix(own, outer);
        self.low.as_ref().zip(outer.low.as_ref()).is_some_and(is_below)
            || self.high.as_ref().zip(outer.high.as_ref()).is_some_and(is_above)
    }

    pub fn distrust(self) -> Self {
        Bounds { low: None, high: None, distrusted: true, ..self }
    }

    /// The value that every row holds, if there is one: `Some(None)` for NULL.
    pub fn only_value(&self) -> Option<Option<Value<'a>>> {
        match self.nulls {
            Nulls::All => Some(None),
            Nulls::None if self.low.is_some() && self.low == self.high && self.nan == Nan::Absent => {
                Some(self.low.clone())
            }
            _ => None,
        }
    }

    /// Narrows these bounds by `outer`, the bounds of the enclosing container.
    pub fn within(self, outer: Bounds<'a>) -> Self {
        let nulls = match (self.nulls, outer.nulls) {
            (Nulls::Some | Nulls::Maybe, whole @ (Nulls::None | Nulls::All)) => whole,
            (own, _) => own,
        };
        let open =
            |bounds: &Bounds| bounds.nan != Nan::Absent || bounds.high.as_ref().is_none_or(|high| *high == Value::NAN);
        let nan = match open(&self) && open(&outer) {
            true => self.nan.max(outer.nan.min(Nan::Possible)),
            false => Nan::Absent,
        };
        let low = self.low.clone().max(outer.low);
        let high = [self.high.clone(), outer.high].into_iter().flatten().min();
        if high.is_some() && low > high {
            return self;
        }
        Bounds { low, high, nulls, nan, distrusted: self.distrusted || outer.distrusted }
    }

    #[inline(always)]
    pub fn borrowed(&self) -> Bounds<'_> {
        Bounds { low: self.low.as_ref().map(Value::borrowed), high: self.high.as_ref().map(Value::borrowed), ..*self }
    }
}

/// Whether `short` may be `whole` truncated. Writers cut a long maximum to a prefix, and raise its last character.
fn is_raised_prefix(short: &Value, whole: &Value) -> bool {
    let Some((bytes, whole)) = short.as_bytes().zip(whole.as_bytes()) else { return false };
    let last = short.as_text().and_then(|text| text.chars().next_back()).map_or(1, char::len_utf8);
    let stem = &bytes[..bytes.len().saturating_sub(last)];
    whole.len() > stem.len() && whole.starts_with(stem)
}

/// One column's statistics in one container, under each [`StatsReading`].
#[derive(Clone, Debug, Default)]
pub struct BothReadings<'a> {
    pub proven: Bounds<'a>,
    pub recorded: Bounds<'a>,
}

/// How statistics are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatsReading {
    /// Widened or dropped wherever they could be wrong.
    Proven,
    /// As Spark uses them: trusted as recorded, and ignored where it builds no filter.
    Recorded,
}

impl<'a> From<Bounds<'a>> for BothReadings<'a> {
    fn from(bounds: Bounds<'a>) -> Self {
        BothReadings { proven: bounds.clone(), recorded: bounds }
    }
}

impl<'a> BothReadings<'a> {
    pub fn take(self, reading: StatsReading) -> Bounds<'a> {
        if reading == StatsReading::Proven { self.proven } else { self.recorded }
    }
}

impl Bounds<'static> {
    pub fn copy_of(other: &Bounds) -> Self {
        let (low, high) = (other.low.clone().map(Value::into_owned), other.high.clone().map(Value::into_owned));
        Bounds { low, high, nulls: other.nulls, nan: other.nan, distrusted: other.distrusted }
    }

    /// Grows to cover the rows of `other` too.
    pub fn cover(&mut self, other: &Bounds) {
        let nulls = match (self.nulls, other.nulls) {
            (own, others) if own == others => own,
            (Nulls::Maybe, _) | (_, Nulls::Maybe) => Nulls::Maybe,
            _ => Nulls::Some,
        };
        if self.nulls == Nulls::All {
            *self = Bounds::copy_of(other);
        } else if other.nulls != Nulls::All {
            if other.low < self.low {
                self.low = other.low.clone().map(Value::into_owned);
            }
            if self.high.is_some() && (other.high.is_none() || other.high > self.high) {
                self.high = other.high.clone().map(Value::into_owned);
            }
            self.nan = self.nan.max(other.nan);
            self.distrusted |= other.distrusted;
        }
        self.nulls = nulls;
    }
}
