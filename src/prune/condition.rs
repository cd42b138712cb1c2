//! The leaf test: can any row of a zone meet one condition?

use serde::{Deserialize, Serialize};

use super::image::image;
use super::value_set::ValueSet;
use crate::model::{Bounds, ColumnId, Nan, Nulls, Reading, Value, Values, Zones};
use crate::predicate::{Expr, Outcome, Session, Unknown};

/// What is known of one zone.
pub trait Evidence {
    fn bounds(&self, column: ColumnId) -> Bounds<'_>;

    fn members(&self, _column: ColumnId) -> Option<&Members> {
        None
    }
}

/// One of many [`Zones`], by its position.
impl Evidence for (&Zones, usize, Reading) {
    fn bounds(&self, column: ColumnId) -> Bounds<'_> {
        self.0.read(self.1, column, self.2)
    }
}

/// Evidence limited to some of its columns.
pub struct Only<'a, E>(pub &'a [ColumnId], pub E);

impl<E: Evidence> Evidence for Only<'_, E> {
    fn bounds(&self, column: ColumnId) -> Bounds<'_> {
        if self.0.contains(&column) { self.1.bounds(column) } else { Bounds::default() }
    }
}

/// Which non-null values a column may hold.
pub enum Members {
    /// All of them.
    Dictionary(Values),
    /// Answers `false` only for a value that is absent.
    Bloom(Box<dyn Fn(&Value) -> bool>),
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub test: Test,
    /// As the user wrote it or the engine prints it, shortened.
    pub sql: String,
}

#[derive(Clone, Debug)]
pub enum Test {
    Constant(bool),
    /// The column, or `through`, a rising function of it, is among `wanted`, or is NULL if `null`.
    Values {
        column: ColumnId,
        through: Option<Expr>,
        wanted: ValueSet,
        null: bool,
    },
    /// `expr` yields `outcome`. Bounds say nothing of this: it takes the very values.
    Exact {
        expr: Expr,
        outcome: bool,
        columns: Vec<ColumnId>,
    },
}

/// Why a condition may or may not be met in a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ruling {
    NeverTrue,
    OutOfRange,
    OnlyNulls,
    NoNulls,
    ValueFails,
    NotInDictionary,
    NotInBloomFilter,

    AlwaysTrue,
    InRange,
    MayHoldNulls,
    MayHoldValues,
    ValuePasses,
    MayHideNan,
    HoldsNan,
    NoStatistics,
    Distrusted,
    Untestable,
    /// Another condition needs a statistic that the file lacks, so the engine tests none.
    Unrecorded,
}

impl Ruling {
    pub fn may_match(self) -> bool {
        use Ruling::*;
        !matches!(self, NeverTrue | OutOfRange | OnlyNulls | NoNulls | ValueFails | NotInDictionary | NotInBloomFilter)
    }
}

impl Condition {
    pub fn columns(&self) -> &[ColumnId] {
        match &self.test {
            Test::Constant(_) => &[],
            Test::Values { column, .. } => std::slice::from_ref(column),
            Test::Exact { columns, .. } => columns,
        }
    }

    pub fn is_not_null(&self) -> bool {
        matches!(&self.test, Test::Values { wanted, null: false, .. } if wanted.is_everything())
    }

    /// The values that a bloom filter could be asked about, if only those can meet the condition.
    pub fn points(&self) -> Option<impl Iterator<Item = &Value<'static>>> {
        match &self.test {
            Test::Values { through: None, wanted, .. } => wanted.as_points(),
            _ => None,
        }
    }

    pub fn judge(&self, evidence: &dyn Evidence, session: &Session) -> Ruling {
        let ruling = self.judge_bounds(evidence, session);
        let ([column], true) = (self.columns(), ruling.may_match()) else { return ruling };
        let Some(members) = evidence.members(*column) else { return ruling };
        if evidence.bounds(*column).nulls != Nulls::None && self.admits(None, session) {
            return ruling;
        }
        match members {
            Members::Dictionary(values) if !values.iter().any(|value| self.admits(value, session)) => {
                Ruling::NotInDictionary
            }
            Members::Bloom(may_hold) if self.points().is_some_and(|mut points| !points.any(may_hold)) => {
                Ruling::NotInBloomFilter
            }
            _ => ruling,
        }
    }

    /// Whether a row in which the condition's one column holds `value` may meet it.
    pub fn admits(&self, value: Option<Value>, session: &Session) -> bool {
        self.judge_bounds(&Bounds::constant(value), session).may_match()
    }

    fn judge_bounds(&self, evidence: &dyn Evidence, session: &Session) -> Ruling {
        match &self.test {
            Test::Constant(true) => Ruling::AlwaysTrue,
            Test::Constant(false) => Ruling::NeverTrue,
            Test::Values { column, through, wanted, null } => {
                judge_values(&evidence.bounds(*column), through.as_ref(), wanted, *null, session)
            }
            Test::Exact { expr, outcome, .. } => {
                let only_value = |column| -> Outcome { evidence.bounds(column).only_value().ok_or(Unknown) };
                match expr.truth(&only_value, &session.zone) {
                    Ok(truth) if truth == Some(*outcome) => Ruling::ValuePasses,
                    Ok(_) => Ruling::ValueFails,
                    Err(Unknown) => Ruling::Untestable,
                }
            }
        }
    }
}

/// The same bounds for whichever column is asked about, to judge a condition on one column.
impl Evidence for Bounds<'_> {
    fn bounds(&self, _: ColumnId) -> Bounds<'_> {
        self.borrowed()
    }
}

fn judge_values(bounds: &Bounds, through: Option<&Expr>, wanted: &ValueSet, null: bool, session: &Session) -> Ruling {
    let overlaps = |low: Option<&Value>, high: Option<&Value>| match through {
        None => wanted.overlaps(low, high),
        Some(expr) => {
            let ends = low.zip(high).and_then(|(low, high)| image(expr, low, high, &session.zone));
            ends.is_none_or(|[low, high]| wanted.overlaps(Some(&low), Some(&high)))
        }
    };
    let doubt_that_counts = if session.assume_no_nan { Nan::Present } else { Nan::Possible };
    match bounds.nulls {
        Nulls::Some | Nulls::Maybe | Nulls::All if null => Ruling::MayHoldNulls,
        _ if wanted.is_empty() && !null => Ruling::NeverTrue,
        Nulls::All => Ruling::OnlyNulls,
        _ if wanted.is_empty() => Ruling::NoNulls,
        _ if wanted.is_everything() => Ruling::MayHoldValues,
        _ if bounds.low.is_none() && bounds.high.is_none() => {
            if bounds.distrusted {
                Ruling::Distrusted
            } else {
                Ruling::NoStatistics
            }
        }
        _ if overlaps(bounds.low.as_ref(), bounds.high.as_ref()) => Ruling::InRange,
        _ if bounds.nan >= doubt_that_counts && overlaps(Some(&Value::NAN), Some(&Value::NAN)) => {
            if bounds.nan == Nan::Present { Ruling::HoldsNan } else { Ruling::MayHideNan }
        }
        _ => Ruling::OutOfRange,
    }
}
