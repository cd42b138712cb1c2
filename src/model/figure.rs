//! A number together with how far it can be trusted. Arithmetic on figures keeps the weakest certainty.

use std::ops::{Add, Mul};

use serde::{Deserialize, Serialize};

/// Why a figure is not exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// Spark may skip by a part of the query that Skipmap does not model.
    QueryNotModelled,
    /// The text has other scans of the table, which are not judged or which may read the same files.
    OtherScans,
    /// Some of the table's files cannot be read, and are not counted.
    UnreadableFiles,
    /// A skipping stage did not run, since its files are not available or were too many to read without asking.
    StageNotRun,
    /// The count includes rows that a deletion vector may hide.
    DeletedRows,
    /// The figure is computed from a sample of the rows, files or footers.
    Sample,
    /// The figure describes files that a rewrite would create.
    Rewrite,
    /// The figure comes from the log, since the table's folder is not all there.
    LogOnly,
    /// Delta releases differ here, and the one that deletes more is assumed.
    ReleaseUnknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    #[default]
    Exact,
    AtMost(Cause),
    AtLeast(Cause),
    Estimate(Cause),
}

impl Certainty {
    /// The weaker of the two. Bounds in opposite directions leave only an estimate.
    pub fn and(self, other: Certainty) -> Certainty {
        use Certainty::*;
        match (self, other) {
            (Exact, weaker) | (weaker, Exact) => weaker,
            (AtMost(_), AtMost(_)) | (AtLeast(_), AtLeast(_)) | (Estimate(_), _) => self,
            (_, AtMost(cause) | AtLeast(cause) | Estimate(cause)) => Estimate(cause),
        }
    }

    /// This certainty if `applies`, and otherwise exact.
    pub fn when(self, applies: bool) -> Certainty {
        if applies { self } else { Certainty::Exact }
    }

    /// The certainty of a result that falls as this figure rises: "at most" and "at least" swap.
    pub fn reversed(self) -> Certainty {
        match self {
            Certainty::AtMost(cause) => Certainty::AtLeast(cause),
            Certainty::AtLeast(cause) => Certainty::AtMost(cause),
            other => other,
        }
    }

    pub fn of<T>(self, value: T) -> Figure<T> {
        Figure { value, certainty: self, margin: None }
    }
}

/// A count or a size or, as `Figure<f64>`, a share. A plain number converts to an exact figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure<T = u64> {
    pub value: T,
    pub certainty: Certainty,
    /// How far an estimate may be off in either direction, where that has been measured.
    pub margin: Option<T>,
}

impl<T> From<T> for Figure<T> {
    fn from(value: T) -> Self {
        Certainty::Exact.of(value)
    }
}

impl<T> Figure<T> {
    pub fn is_exact(&self) -> bool {
        self.certainty == Certainty::Exact
    }

    pub fn weakened(self, by: Certainty) -> Self {
        Figure { certainty: self.certainty.and(by), ..self }
    }
}

impl Figure {
    /// Subtracts `part`, which was counted as a part of this figure.
    pub fn less(self, part: Figure) -> Figure {
        self.certainty.and(part.certainty).of(self.value.saturating_sub(part.value))
    }

    /// Its share of `whole`, from 0 to 1.
    pub fn share_of(self, whole: impl Into<Figure>) -> Figure<f64> {
        let whole = whole.into();
        self.certainty.and(whole.certainty.reversed()).of((self.value as f64 / whole.value.max(1) as f64).min(1.0))
    }

    /// The share of `before` that is saved by having this instead.
    pub fn saving_on(self, before: Figure) -> Figure<f64> {
        let left = self.share_of(before);
        left.certainty.reversed().of(1.0 - left.value)
    }

    /// The least and the greatest such share within the margins of both. `None` if neither has one.
    pub fn saving_range(self, before: Figure) -> Option<[f64; 2]> {
        let moved =
            |figure: Figure, sign: f64| (figure.value as f64 + sign * figure.margin.unwrap_or(0) as f64).max(1.0);
        let saving = |sign: f64| (1.0 - moved(self, sign) / moved(before, -sign)).max(0.0);
        self.margin.or(before.margin).map(|_| [1.0, -1.0].map(saving))
    }
}

impl Add for Figure {
    type Output = Figure;

    fn add(self, other: Figure) -> Figure {
        let margin = self.margin.into_iter().chain(other.margin).reduce(u64::saturating_add);
        Figure { margin, ..self.certainty.and(other.certainty).of(self.value.saturating_add(other.value)) }
    }
}

impl Mul<Figure<f64>> for Figure {
    type Output = Figure;

    fn mul(self, factor: Figure<f64>) -> Figure {
        let times = |count: u64| (count as f64 * factor.value) as u64;
        Figure { margin: self.margin.map(times), ..self.certainty.and(factor.certainty).of(times(self.value)) }
    }
}

/// A number of files, and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileTotals<T = u64> {
    pub files: T,
    pub bytes: T,
}

impl FileTotals {
    pub fn add(&mut self, bytes: Option<u64>) {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(bytes.unwrap_or(0));
    }

    pub fn with(self, certainty: Certainty) -> FileTotals<Figure> {
        FileTotals { files: certainty.of(self.files), bytes: certainty.of(self.bytes) }
    }
}

impl From<FileTotals> for FileTotals<Figure> {
    fn from(totals: FileTotals) -> Self {
        totals.with(Certainty::Exact)
    }
}

#[cfg(test)]
mod tests {
    use super::Cause::*;
    use super::Certainty::*;
    use super::Figure;

    #[test]
    fn arithmetic_keeps_the_weakest_certainty() {
        let (exact, at_most, at_least) = (Figure::from(10), AtMost(StageNotRun).of(5), AtLeast(OtherScans).of(1));
        assert_eq!([exact + exact, exact + at_most], [20.into(), AtMost(StageNotRun).of(15)]);
        assert_eq!(at_most + at_least, Estimate(OtherScans).of(6));
        assert_eq!(at_most * Estimate(Sample).of(0.4), Estimate(Sample).of(2));
    }

    #[test]
    fn a_saving_ranges_over_both_margins() {
        let within = |value, margin| Figure { margin: Some(margin), ..Estimate(Sample).of(value) };
        assert_eq!(within(30, 10).saving_range(within(120, 40)), Some([0.5, 0.875]));
        assert_eq!(within(60, 10).saving_range(Figure::from(64)), Some([0.0, 14.0 / 64.0]));
        assert_eq!(Estimate(Rewrite).of(5).saving_range(Figure::from(10)), None);
    }

    #[test]
    fn a_bound_turns_around_in_a_divisor_and_in_a_saving() {
        let (exact, at_most) = (Figure::from(10), AtMost(StageNotRun).of(5));
        assert_eq!(at_most.share_of(exact), AtMost(StageNotRun).of(0.5));
        assert_eq!(Figure::from(1).share_of(at_most), AtLeast(StageNotRun).of(0.2));
        assert_eq!(at_most.saving_on(exact), AtLeast(StageNotRun).of(0.5));
        assert_eq!(at_most.saving_on(AtMost(StageNotRun).of(10)).certainty, Estimate(StageNotRun));
    }
}
