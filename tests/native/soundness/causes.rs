//! The known reasons for which Spark loses a matching row, each tested on the row itself.

use jiff::tz::TimeZone;
use skipmap::pruning::Stage;

use super::oracle::{Cell, Condition, Operand, TIMESTAMP_AS_DATE, order};
use super::tables::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// Bounds leave NaN out, though it sorts above every number.
    Nan,
    /// The log's maximum is a prefix that sorts below the value.
    TruncatedText,
    /// The log's bound went through a double, and ended on the wrong side of the value.
    RoundedDecimal,
    /// Spark turns a date into one range of instants, which misses the hour that is repeated after midnight.
    RepeatedHour,
}

impl Cause {
    pub const ALL: [Cause; 4] = [Cause::Nan, Cause::TruncatedText, Cause::RoundedDecimal, Cause::RepeatedHour];

    /// Whether it misleads `stage` about this row's value of `operand`.
    fn misleads(self, stage: Stage, operand: &Operand, row: &Row, zone: &TimeZone) -> bool {
        let value = &row.cells[operand.column()];
        let is_outside_log = || {
            let Some([low, high]) = row.logged.get(operand.column()) else { return false };
            order(value, low).is_some_and(|it| it.is_lt()) || order(value, high).is_some_and(|it| it.is_gt())
        };
        match (self, value) {
            (Cause::Nan, Cell::Float(x)) => {
                x.is_nan() && matches!(stage, Stage::FileStatistics | Stage::RowGroups | Stage::Pages)
            }
            (Cause::TruncatedText, Cell::Text(_)) | (Cause::RoundedDecimal, Cell::Exact(_)) => {
                stage == Stage::FileStatistics && is_outside_log()
            }
            (Cause::RepeatedHour, Cell::Instant(at)) => {
                let next_day = zone.to_datetime(*at).date().tomorrow().unwrap();
                operand.sql() == TIMESTAMP_AS_DATE && zone.to_timestamp(next_day.at(0, 0, 0, 0)).unwrap() <= *at
            }
            _ => false,
        }
    }
}

/// Why `stage` lost a matching row. Empty if the row matches even without the comparisons that a cause touches.
pub fn of_loss(stage: Stage, condition: &Condition, row: &Row, zone: &TimeZone) -> Vec<Cause> {
    let explain = |causes: &[Cause]| {
        let is_doubted = |operand: &Operand| causes.iter().any(|cause| cause.misleads(stage, operand, row, zone));
        condition.holds_doubting(&row.cells, zone, &is_doubted) != Some(true)
    };
    let mut needed = if explain(&Cause::ALL) { Cause::ALL.to_vec() } else { Vec::new() };
    for cause in Cause::ALL {
        let others = Vec::from_iter(needed.iter().copied().filter(|other| *other != cause));
        if explain(&others) {
            needed = others;
        }
    }
    needed
}
