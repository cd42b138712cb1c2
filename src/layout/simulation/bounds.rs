//! Computes the bounds of simulated files and row groups.
//!
//! A few sampled rows have narrower bounds than the many rows they represent, which would overstate skipping. So the
//! bounds are widened to what that many rows would reach.

use super::arrangement::RowRange;
use super::widening::{Dependence, KEPT, Reach, Tail, is_independent, widened};
use crate::host::in_blocks;
use crate::layout::sampling::{RankedColumn, evenly};
use crate::model::{Bounds, Nulls};

/// A column whose greatest value is seen more often than this is taken to have no greater one.
const MOST_ROWS_AT_AN_OPEN_END: u32 = 2;
const ROWS_TESTED: usize = 10_000;
/// The ends of more pieces do not fit in the CPU cache.
const MOST_PIECES_INDEXED: usize = 10_000;

/// The role that a column has in a layout.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRole {
    /// The column is a partition key, so its value is constant in each file.
    Partition,
    Key,
    Other,
}

/// The least and the greatest codes of a piece, the most extreme first and repeats counted. A missing one is out of range.
#[derive(Clone, Copy)]
struct Ends {
    low: [u32; KEPT],
    high: [u32; KEPT],
    nulls: usize,
}

impl Ends {
    const NONE: Ends = Ends { low: [u32::MAX; KEPT], high: [0; KEPT], nulls: 0 };

    /// Returns the codes that would now change nothing.
    #[inline(never)]
    fn add(&mut self, code: u32) -> InnerCodes {
        let (mut less, mut more) = (code, code);
        self.nulls += usize::from(code == 0);
        for (low, high) in self.low.iter_mut().zip(&mut self.high).filter(|_| code > 0) {
            (*low, less, *high, more) = (less.min(*low), less.max(*low), more.max(*high), more.min(*high));
        }
        InnerCodes { first: self.low[KEPT - 1], count: (self.high[KEPT - 1] + 1).saturating_sub(self.low[KEPT - 1]) }
    }
}

/// The codes between a piece's [`Ends`]. Nearly all rows have one, and it takes a single comparison to tell.
#[derive(Clone, Copy, Default)]
struct InnerCodes {
    first: u32,
    count: u32,
}

impl InnerCodes {
    #[inline(always)]
    fn lack(self, code: u32) -> bool {
        code.wrapping_sub(self.first) >= self.count
    }
}

/// Which rows each piece has. A piece is a file or a row group.
pub struct RowsByPiece<'a> {
    order: &'a [u32],
    ranges: &'a [RowRange],
    /// Each row's piece, or else one past the last. With it, a column is read from start to end, which is quicker.
    /// Making it takes as long as one column does without it.
    of_row: Option<Vec<u16>>,
}

impl<'a> RowsByPiece<'a> {
    /// For the bounds of so many `columns`.
    pub fn new(order: &'a [u32], ranges: &'a [RowRange], columns: usize) -> RowsByPiece<'a> {
        let pieces = RowsByPiece { order, ranges, of_row: None };
        let of_row = (columns > 1 && (1..=MOST_PIECES_INDEXED).contains(&ranges.len())).then(|| {
            let mut of_row = vec![ranges.len() as u16; order.len()];
            pieces.in_turns(&mut |piece, rows| {
                let of_row = &mut of_row[..];
                rows.iter().for_each(|row| of_row[*row as usize] = piece as u16);
            });
            of_row
        });
        RowsByPiece { of_row, ..pieces }
    }

    /// Visits a few rows of each piece in turn. The pieces take rows from all over, so they then share the CPU cache.
    #[inline(never)]
    fn in_turns(&self, visit: &mut dyn FnMut(usize, &[u32])) {
        const STRETCH: usize = 256;
        let stretches = |piece: &RowRange| self.order[piece.rows.clone()].chunks(STRETCH);
        let mut left = Vec::from_iter(self.ranges.iter().map(stretches).enumerate());
        while !left.is_empty() {
            left.retain_mut(|(piece, rows)| rows.next().map(|rows| visit(*piece, rows)).is_some());
        }
    }

    fn ends(&self, codes: &[u32]) -> Vec<Ends> {
        let (mut all, mut inner) =
            (vec![Ends::NONE; self.ranges.len() + 1], vec![InnerCodes::default(); self.ranges.len() + 1]);
        match &self.of_row {
            None => self.in_turns(&mut |piece, rows| {
                let (ends, mut own) = (&mut all[piece], inner[piece]);
                for code in rows.iter().map(|row| codes[*row as usize]) {
                    if own.lack(code) {
                        own = ends.add(code);
                    }
                }
                inner[piece] = own;
            }),
            Some(of_row) => in_blocks(of_row.len(), &mut |block| {
                let inner = &mut inner[..];
                for (&piece, &code) in of_row[block.clone()].iter().zip(&codes[block]) {
                    if inner[usize::from(piece)].lack(code) {
                        inner[usize::from(piece)] = all[usize::from(piece)].add(code);
                    }
                }
            }),
        }
        all.pop();
        all
    }
}

fn bounds<'a>(column: &'a RankedColumn, codes: Option<[u32; 2]>, nulls: Nulls) -> Bounds<'a> {
    let of = |[low, high]: [u32; 2]| {
        let high = Some(high).filter(|high| *high as usize <= column.distinct).and_then(|high| column.value(high));
        Bounds { low: column.value(low), high, nulls, ..Bounds::default() }
    };
    codes.map_or(Bounds::constant(None), of)
}

/// For each of `reaches`, the bounds of each piece.
pub fn bounds_of<'a>(
    column: &'a RankedColumn,
    role: ColumnRole,
    pieces: &RowsByPiece,
    reaches: &[Reach],
) -> Vec<Vec<Bounds<'a>>> {
    let (all, order, pieces) = (pieces.ends(&column.codes), pieces.order, pieces.ranges);
    if role == ColumnRole::Partition || pieces.iter().all(|piece| piece.real_rows <= piece.rows.len() as f64) {
        let as_seen = |Ends { low, high, nulls }: &Ends| {
            bounds(
                column,
                (high[0] > 0).then_some([low[0], high[0]]),
                if *nulls == 0 { Nulls::None } else { Nulls::Some },
            )
        };
        return reaches.iter().map(|_| all.iter().map(as_seen).collect()).collect();
    }
    let ranks = Ranks::of(column);
    let each = (ROWS_TESTED / pieces.len()).max(8);
    let share = |row: u32| {
        Some(column.codes[row as usize]).filter(|code| *code > 0).map(|code| ranks.middle(code) / ranks.total())
    };
    let of_piece = |piece: &RowRange| Vec::from_iter(evenly(&order[piece.rows.clone()], each as u64).map(share));
    let tested = Vec::from_iter(pieces.iter().filter(|_| role == ColumnRole::Other).map(of_piece));
    let dependence = |is_independent: &dyn Fn() -> bool| match role {
        ColumnRole::Other if is_independent() => Dependence::Independent,
        ColumnRole::Other => Dependence::Correlated,
        _ => Dependence::Key,
    };
    // RowsByPiece may differ in their mean, in their spread, or only in how often they hold the most extreme values.
    let measures: [fn(f64) -> f64; 4] = [|x| x, |x| (x - 0.5).abs(), |x| x.powi(12), |x| (1.0 - x).powi(12)];
    let of_values = dependence(&|| measures.iter().all(|measure| is_independent(&tested, |share| share.map(measure))));
    let of_nulls = dependence(&|| is_independent(&tested, |share| Some(u8::from(share.is_none()).into())));
    let lows = Vec::from_iter(all.iter().map(|ends| ranks.tail(ends.low, -1.0)));
    let highs = Vec::from_iter(all.iter().map(|ends| ranks.tail(ends.high, 1.0)));
    // Whether a file has NULL, or any value, is the greatest value of a column of zeros and ones.
    let ones = |count: usize| Some(std::array::from_fn(|at| f64::from(u8::from(at < count))));
    let null_tails = Vec::from_iter(all.iter().map(|ends| ones(ends.nulls)));
    let value_tails = Vec::from_iter(all.iter().zip(pieces).map(|(ends, piece)| ones(piece.rows.len() - ends.nulls)));
    let at_reach = |&reach: &Reach| {
        let [lows, highs] = [&lows, &highs].map(|tails| widened(tails, pieces, of_values, reach));
        let [nulls, values] = [&null_tails, &value_tails].map(|tails| widened(tails, pieces, of_nulls, reach));
        let of_piece = |index: usize| {
            let [has_nulls, has_values] = [&nulls, &values].map(|ends| ends[index].is_some_and(|end| end >= 1.0));
            let (low, high) = (-lows[index].unwrap_or(0.0), highs[index].unwrap_or(ranks.total()));
            let codes = [low, high].map(|rank| ranks.code_at(rank, reach == Reach::Most));
            let codes = (has_values && column.distinct > 0).then_some([codes[0].min(codes[1]), codes[1]]);
            bounds(column, codes, if has_nulls { Nulls::Some } else { Nulls::None })
        };
        (0..pieces.len()).map(of_piece).collect()
    };
    reaches.iter().map(at_reach).collect()
}

/// For each code from 1, and one more: how many rows have a lesser value.
struct Ranks(Vec<u32>);

impl Ranks {
    fn of(column: &RankedColumn) -> Ranks {
        let mut below = column.counts();
        below[0] = 0;
        (1..below.len()).for_each(|code| below[code] += below[code - 1]);
        Ranks(below)
    }

    fn total(&self) -> f64 {
        self.0[self.0.len() - 1].into()
    }

    fn middle(&self, code: u32) -> f64 {
        f64::midpoint(self.0[code as usize - 1].into(), self.0[code as usize].into())
    }

    /// A piece with too few values repeats its last one.
    fn tail(&self, codes: [u32; KEPT], sign: f64) -> Tail {
        let last = codes.iter().rposition(|code| ![0, u32::MAX].contains(code))?;
        Some(std::array::from_fn(|at| sign * self.middle(codes[at.min(last)])))
    }

    /// With `may_pass_ends`, the code is out of range where the table may have values that the sample lacks.
    fn code_at(&self, rank: f64, may_pass_ends: bool) -> u32 {
        let last = (self.0.len() - 1).max(1);
        let code = self.0.partition_point(|below| f64::from(*below) <= rank);
        let within = code.clamp(1, last);
        let is_open = || self.0.get(within).is_some_and(|to| to - self.0[within - 1] <= MOST_ROWS_AT_AN_OPEN_END);
        if may_pass_ends && is_open() { code as u32 } else { within as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_are_those_of_the_sorted_codes() {
        let mut random = fastrand::Rng::with_seed(1);
        let codes = Vec::from_iter((0..5_000).map(|_| random.u32(..400)));
        let mut order = Vec::from_iter(0..5_000);
        random.shuffle(&mut order);
        let pieces =
            [0..9, 9..700, 700..720, 720..5_000].map(|rows| RowRange { rows, parent: 0, copies: 1.0, real_rows: 1.0 });
        let all = [1, 2].map(|columns| RowsByPiece::new(&order, &pieces, columns).ends(&codes));
        for (ends, piece) in all.iter().flat_map(|ends| ends.iter().zip(&pieces)) {
            let mut own = Vec::from_iter(order[piece.rows.clone()].iter().map(|row| codes[*row as usize]));
            own.sort_unstable();
            let (nulls, values) = own.split_at(own.partition_point(|code| *code == 0));
            let highest = std::array::from_fn(|at| values[values.len() - 1 - at]);
            assert_eq!((ends.nulls, &ends.low[..], ends.high), (nulls.len(), &values[..KEPT], highest));
        }
    }
}
