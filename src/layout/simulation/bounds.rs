//! Computes the bounds of simulated files and row groups.
//!
//! A few sampled rows have narrower bounds than the many rows they represent, which would overstate skipping. So the
//! bounds are widened to what that many rows would reach.

use fastrand::Rng;

use super::arrangement::RowRange;
use crate::layout::sampling::RankedColumn;
use crate::model::{Bounds, Nulls};

/// The bounds of random rows exclude about two rows' worth of a column's values, one at each end. The bounds of ordered
/// rows exclude more.
const MOST_ROWS_LEFT_OUT: f64 = 6.0;
/// A min or max is an outlier (a stray) if its gap to the rest of its piece exceeds this share of all rows, and several
/// times the piece's width.
const LEAST_STRAY_GAP: f64 = 0.05;
const STRAY_WIDTHS: f64 = 4.0;
const SEED: u64 = 4;

/// The role that a column has in a layout.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRole {
    /// The column is a partition key, so its value is constant in each file.
    Partition,
    Key,
    Other,
}

/// The two least and the two greatest codes of a piece, repeats counted. A missing one is out of range.
#[derive(Clone, Copy)]
struct Ends {
    low: [u32; 2],
    high: [u32; 2],
    nulls: usize,
}

impl Ends {
    /// Processes the pieces in turns, a chunk at a time. They take rows from all over, so they then share the CPU
    /// cache.
    fn of_each(codes: &[u32], order: &[u32], pieces: &[RowRange]) -> Vec<Ends> {
        const STRETCH: usize = 256;
        let mut all = vec![Ends { low: [u32::MAX; 2], high: [0; 2], nulls: 0 }; pieces.len()];
        let mut left =
            Vec::from_iter(all.iter_mut().zip(pieces.iter().map(|piece| order[piece.rows.clone()].chunks(STRETCH))));
        while !left.is_empty() {
            left.retain_mut(|(ends, rows)| rows.next().map(|rows| **ends = ends.with(codes, rows)).is_some());
        }
        all
    }

    /// Kept out of line so that the browser can optimize it separately.
    #[inline(never)]
    fn with(self, codes: &[u32], rows: &[u32]) -> Ends {
        rows.iter().map(|row| codes[*row as usize]).fold(self, |Ends { low, high, nulls }, code| match code {
            _ if low[1] <= code && code <= high[1] => Ends { low, high, nulls },
            0 => Ends { low, high, nulls: nulls + 1 },
            _ => Ends {
                low: [low[0].min(code), low[1].min(low[0].max(code))],
                high: [high[0].max(code), high[1].max(high[0].min(code))],
                nulls,
            },
        })
    }

    fn has_two_values(&self) -> bool {
        self.high[1] > 0
    }
}

pub fn bounds_of<'a>(
    ranked_column: &'a RankedColumn,
    part: ColumnRole,
    order: &[u32],
    pieces: &[RowRange],
) -> impl Iterator<Item = Bounds<'a>> {
    let mut all = Ends::of_each(&ranked_column.codes, order, pieces);
    if part != ColumnRole::Partition && pieces.iter().any(|piece| piece.real_rows > piece.rows.len() as f64) {
        widen(&mut all, ranked_column, part, pieces);
    }
    all.into_iter().map(|Ends { low, high, nulls }| match high[0] {
        0 => Bounds::constant(None),
        _ => Bounds {
            low: ranked_column.value(low[0]),
            high: ranked_column.value(high[0]),
            nulls: if nulls == 0 { Nulls::None } else { Nulls::Some },
            ..Bounds::default()
        },
    })
}

fn widen(all: &mut [Ends], ranked_column: &RankedColumn, part: ColumnRole, pieces: &[RowRange]) {
    // `below[code]` is how many rows have a value less than that code's.
    let counts = ranked_column.counts();
    let below: Vec<f64> = [0.0, 0.0]
        .into_iter()
        .chain(counts[1..].iter().scan(0.0, |sum, count| {
            *sum += f64::from(*count);
            Some(*sum)
        }))
        .collect();
    let total = below[below.len() - 1];
    let between = |low: u32, high: u32| (below[high as usize] - below[low as usize + 1]).max(0.0);
    let width = |low: u32, high: u32| (below[high as usize + 1] - below[low as usize]).max(0.0);
    let code_at = |rows: f64| {
        (below.partition_point(|sum| *sum <= rows) as u32).clamp(2, ranked_column.distinct.max(1) as u32 + 1) - 1
    };

    let with_values = || all.iter().zip(pieces).filter(|(ends, _)| ends.high[0] > 0);
    let is_scattered = |(ends, piece): &(&Ends, &RowRange)| {
        (1.0 - width(ends.low[0], ends.high[0]) / total) * (piece.rows.len() - ends.nulls) as f64 <= MOST_ROWS_LEFT_OUT
    };
    let rows_in = |(_, piece): (&Ends, &RowRange)| piece.rows.len();
    let is_unordered = part == ColumnRole::Other
        && 2 * with_values().filter(is_scattered).map(rows_in).sum::<usize>() > with_values().map(rows_in).sum();
    // Collects the ends that could occur in any piece: all ends of an unordered column, and an ordered one's outliers.
    let is_stray = |gap: f64, ends: &Ends| {
        part == ColumnRole::Other
            && gap > LEAST_STRAY_GAP * total
            && gap > STRAY_WIDTHS * width(ends.low[1], ends.high[1])
    };
    let is_shared =
        |ends: &Ends, gap: &dyn Fn() -> f64| is_unordered || (ends.low[1] < ends.high[1] && is_stray(gap(), ends));
    let mut lows: Vec<u32> = all
        .iter()
        .map(|ends| if is_shared(ends, &|| between(ends.low[0], ends.low[1])) { ends.low[0] } else { u32::MAX })
        .collect();
    let mut highs: Vec<u32> = all
        .iter()
        .map(|ends| if is_shared(ends, &|| between(ends.high[1], ends.high[0])) { ends.high[0] } else { 0 })
        .collect();
    lows.sort_unstable_by(|a, b| b.cmp(a));
    highs.sort_unstable();

    let (mut random, usual_rows) = (Rng::with_seed(SEED), ranked_column.codes.len() as f64 / pieces.len() as f64);
    let null_share = f64::from(counts[0]) / ranked_column.codes.len() as f64;
    let nulls_are_scattered = part == ColumnRole::Other
        && all
            .iter()
            .zip(pieces)
            .all(|(ends, piece)| ends.high[0] > 0 || null_share.powf(piece.rows.len() as f64) > 1e-6);
    for (ends, piece) in all.iter_mut().zip(pieces) {
        let unseen = piece.real_rows - piece.rows.len() as f64;
        if unseen <= 0.0 || (ends.high[0] == 0 && !nulls_are_scattered) {
            continue;
        }
        if !is_unordered && ends.has_two_values() {
            // The true min or max is about as far beyond the outermost sampled value as that is beyond the next one.
            let (reach, Ends { low, high, .. }) = (unseen / piece.real_rows, *ends);
            let (down, up) = (between(low[0], low[1]), between(high[1], high[0]));
            let step = |gap: f64| if is_stray(gap, ends) { 0.0 } else { gap * reach };
            (ends.low[0], ends.high[0]) = (
                code_at(below[low[0] as usize] - step(down)).min(low[0]),
                code_at(below[high[0] as usize + 1] - 1.0 + step(up)).max(high[0]),
            );
        }
        // Draws the most extreme end among as many other pieces as would hold the unseen rows.
        let mut furthest = |sorted: &[u32]| {
            sorted[((random.f64().powf(usual_rows / unseen) * sorted.len() as f64) as usize).min(sorted.len() - 1)]
        };
        let (low, high) = (ends.low[0].min(furthest(&lows)), ends.high[0].max(furthest(&highs)));
        if high > 0 {
            (ends.low[0], ends.high[0]) = (low.min(high), high);
        }
        ends.nulls += usize::from(nulls_are_scattered && random.f64() > (1.0 - null_share).powf(unseen));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_are_those_of_the_sorted_codes() {
        let mut random = Rng::with_seed(1);
        let codes = Vec::from_iter((0..5_000).map(|_| random.u32(..400)));
        let mut order = Vec::from_iter(0..5_000);
        random.shuffle(&mut order);
        let pieces =
            [0..9, 9..700, 700..720, 720..5_000].map(|rows| RowRange { rows, parent: 0, copies: 1.0, real_rows: 1.0 });
        for (ends, piece) in Ends::of_each(&codes, &order, &pieces).iter().zip(&pieces) {
            let mut own = Vec::from_iter(order[piece.rows.clone()].iter().map(|row| codes[*row as usize]));
            own.sort_unstable();
            let (nulls, values) = own.split_at(own.partition_point(|code| *code == 0));
            let highest = [values[values.len() - 1], values[values.len() - 2]];
            assert_eq!((ends.nulls, &ends.low[..], ends.high), (nulls.len(), &values[..2], highest));
        }
    }
}
