use super::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nulls {
    None,
    /// Counted, and found in some rows but not in all.
    Some,
    #[default]
    Maybe,
    All,
}

impl Nulls {
    /// An absent count proves nothing.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nan {
    #[default]
    Absent,
    Possible,
    Present,
}

/// What is *proven* of one column in one zone. The bounds enclose its non-null values, but need not be among them.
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

    /// Drops bounds that contradict each other or the null count.
    pub fn checked(self) -> Self {
        match (&self.low, &self.high) {
            (Some(low), Some(high)) if low > high => self.distrust(),
            (Some(_), _) | (_, Some(_)) if self.nulls == Nulls::All => Bounds::default().distrust(),
            _ => self,
        }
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

    /// What is proven by this and by `outer`, the bounds of a zone around this one.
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

    pub fn borrowed(&self) -> Bounds<'_> {
        Bounds { low: self.low.as_ref().map(Value::borrowed), high: self.high.as_ref().map(Value::borrowed), ..*self }
    }
}

/// One column in one zone, read in both ways.
#[derive(Clone, Debug, Default)]
pub struct Readings<'a> {
    pub proven: Bounds<'a>,
    pub recorded: Bounds<'a>,
}

/// How statistics are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Widened or dropped wherever they could be wrong.
    Proven,
    /// As Spark takes them: at their word, and not at all where it builds no filter.
    Recorded,
}

impl<'a> From<Bounds<'a>> for Readings<'a> {
    fn from(bounds: Bounds<'a>) -> Self {
        Readings { proven: bounds.clone(), recorded: bounds }
    }
}

impl<'a> Readings<'a> {
    pub fn take(self, reading: Reading) -> Bounds<'a> {
        if reading == Reading::Proven { self.proven } else { self.recorded }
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
