//! One column's rows, each as the rank of its value.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::sorting::counts_of;
use crate::host::in_blocks;
use crate::model::{Value, Values, packed};

/// The ranges that a curve cuts one key into.
#[derive(Debug)]
pub struct CurveRanges {
    pub of_row: Vec<u16>,
    /// What the number of the last range takes.
    pub bits: u32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RankedColumn {
    /// For each row: 0 for NULL, else one more than its value's index in `values`.
    #[serde(with = "packed::codes")]
    pub codes: Vec<u32>,
    /// The distinct values, in ascending order.
    pub(crate) values: Values,
    pub distinct: usize,
    /// Over all the rows. A search needs them for one layout after another.
    #[serde(skip)]
    pub(crate) curve_ranges: OnceCell<Rc<CurveRanges>>,
}

impl RankedColumn {
    pub fn value(&self, code: u32) -> Option<Value<'_>> {
        self.values.get(code.checked_sub(1)? as usize)
    }

    /// How many rows hold each code.
    pub fn counts(&self) -> Vec<u32> {
        counts_of(&self.codes, self.distinct + 1)
    }

    /// The same for some `rows`, none of which is repeated.
    pub fn counts_among(&self, rows: &[u32]) -> Vec<u32> {
        if rows.len() == self.codes.len() {
            return self.counts();
        }
        let mut counts = vec![0; self.distinct + 1];
        in_blocks(rows.len(), &mut |block| {
            rows[block].iter().for_each(|row| counts[self.codes[*row as usize] as usize] += 1)
        });
        counts
    }

    /// Drops the values that no row holds, except the least and the greatest, which widened bounds may reach.
    pub fn without_unused_values(&self) -> RankedColumn {
        let last = self.distinct as u32;
        let mut kept = [&self.codes[..], &[0, last.min(1), last]].concat();
        kept.sort_unstable();
        kept.dedup();
        RankedColumn {
            codes: self.codes.iter().map(|code| kept.partition_point(|other| other < code) as u32).collect(),
            values: kept[1..].iter().map(|code| self.value(*code)).collect(),
            distinct: kept.len() - 1,
            curve_ranges: OnceCell::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_unused_values_keeps_each_row_and_both_ends() {
        let all = RankedColumn::of_numbers((10..20).map(Some));
        let some = RankedColumn { codes: vec![7, 0, 4, 7], ..all }.without_unused_values();
        assert_eq!(some.codes, [3, 0, 2, 3]);
        assert!(some.values.iter().eq([10, 13, 16, 19].map(|number| Some(Value::Number(number)))));
        assert_eq!(RankedColumn::of_numbers([None].into_iter()).without_unused_values().distinct, 0);
    }
}
