//! Measures how much a column's min-max ranges overlap.

use serde::{Deserialize, Serialize};

use crate::model::Value;

/// Means are in tenths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    /// How many ranges include a value: the mean over all distinct endpoints, and the maximum.
    pub mean_depth: u64,
    pub max_depth: u64,
    /// How many other ranges a range overlaps, on average.
    pub mean_overlaps: u64,
}

impl Overlap {
    /// Ranges include both ends. `None` if there are no ranges.
    pub fn of<'a>(ranges: &[&(Value<'a>, Value<'a>)]) -> Option<Overlap> {
        let (mut lows, mut highs): (Vec<&Value>, Vec<&Value>) = ranges.iter().map(|(low, high)| (low, high)).unzip();
        lows.sort_unstable();
        highs.sort_unstable();
        let meeting = |low: &Value, high: &Value| {
            lows.partition_point(|other| *other <= high).saturating_sub(highs.partition_point(|other| *other < low))
                as u64
        };
        let mut ends = [&lows[..], &highs].concat();
        ends.sort_unstable();
        ends.dedup();
        let depths = || ends.iter().map(|end| meeting(end, end));
        let tenths = |sum: u64, count: usize| (sum * 10 + count as u64 / 2) / count.max(1) as u64;
        let others = ranges.iter().map(|(low, high)| meeting(low, high).saturating_sub(1));
        Some(Overlap {
            max_depth: depths().max()?,
            mean_depth: tenths(depths().sum(), ends.len()),
            mean_overlaps: tenths(others.sum(), ranges.len()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlap(ranges: &[(i128, i128)]) -> Option<[u64; 3]> {
        let ranges: Vec<_> = ranges.iter().map(|(low, high)| (Value::Number(*low), Value::Number(*high))).collect();
        Overlap::of(&ranges.iter().collect::<Vec<_>>()).map(|it| [it.mean_depth, it.max_depth, it.mean_overlaps])
    }

    #[test]
    fn measures_depth_at_the_ends() {
        assert_eq!(overlap(&[(1, 10), (5, 15), (20, 30)]), Some([13, 2, 7]));
        assert_eq!(overlap(&[(1, 2), (2, 3)]), Some([13, 2, 10]));
        assert_eq!(overlap(&[(4, 4); 3]), Some([30, 3, 20]));
        assert_eq!(overlap(&[]), None);
    }
}
