//! The order in which open-source Delta's `ZORDER BY` and `CLUSTER BY` distribute rows to files.

use std::rc::Rc;

use crate::host::in_blocks;
use crate::layout::sampling::{CurveRanges, PositionBuckets, RankedColumn, distribute, sort_by_position};
use crate::model::{Type, Value};
use crate::sql::MOST_CLUSTERING_KEYS;

const RANGES: u64 = 1_000;
/// The bits needed for a range's index.
const BITS: u32 = 10;
const NOISE_BITS: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Curve {
    Z,
    Hilbert,
}

/// The upper ends of a key's ranges, which have about as many rows each. A value never spans two.
fn range_ends(ranked_column: &RankedColumn, rows: &[u32]) -> Vec<u32> {
    let code = |row: &u32| ranked_column.codes[*row as usize];
    let (mut ends, mut seen) = (Vec::new(), 0);
    let mut add_run = |code: u32, count: u32, all: usize| {
        seen += u64::from(count);
        let number = ends.len() as u64 + 1;
        if count > 0 && number < RANGES && seen * RANGES >= number * all as u64 {
            ends.push(code);
        }
    };
    if ranked_column.distinct <= rows.len() {
        let mut counts = ranked_column.counts_among(rows);
        let all = rows.len() - std::mem::take(&mut counts[0]) as usize;
        in_blocks(counts.len(), &mut |block| block.for_each(|code| add_run(code as u32, counts[code], all)));
    } else {
        let mut codes: Vec<u32> = rows.iter().map(code).filter(|code| *code > 0).collect();
        codes.sort_unstable();
        codes.chunk_by(PartialEq::eq).for_each(|run| add_run(run[0], run.len() as u32, codes.len()));
    }
    ends
}

fn ranges_of(ranked_column: &RankedColumn, rows: &[u32]) -> CurveRanges {
    let ends = range_ends(ranked_column, rows);
    let bits = usize::BITS - ends.len().leading_zeros();
    let code = |row: &u32| ranked_column.codes[*row as usize];
    if ranked_column.distinct > rows.len() {
        let of_row = rows.iter().map(code).map(|code| ends.partition_point(|end| *end < code) as u16).collect();
        return CurveRanges { of_row, bits };
    }
    let mut by_code = Vec::with_capacity(ranked_column.distinct + 1);
    for (range, end) in (0..).zip(ends.iter().map(|end| *end as usize).chain([ranked_column.distinct])) {
        by_code.resize(end + 1, range);
    }
    let (mut of_row, by_code, codes) = (vec![0; rows.len()], &by_code[..], &ranked_column.codes[..]);
    in_blocks(rows.len(), &mut |block| {
        for (range, row) in of_row[block.clone()].iter_mut().zip(&rows[block]) {
            *range = by_code[codes[*row as usize] as usize];
        }
    });
    CurveRanges { of_row, bits }
}

/// Turns positions on the Z curve into positions on the Hilbert curve, two levels at a time. With three keys or more
/// there are many Hilbert curves, and this is Butz's, turned as Delta turns it.
struct HilbertSteps {
    axes: u32,
    /// For an orientation and two levels of a Z position: the next orientation, above those levels of the Hilbert position.
    steps: Vec<u16>,
}

impl HilbertSteps {
    /// `axes` is at most four.
    fn new(axes: u32) -> HilbertSteps {
        let mask = (1 << axes) - 1;
        let rotated_left = |corner: u32, by: u32| (corner << by | corner >> (axes - by)) & mask;
        let two_levels = |index: u32| {
            // Each level has the same shape, mirrored to start at `entry` and with its axes rotated by `turn`.
            let (mut position, mut entry, mut turn) = (0, index >> (2 * axes) & mask, index >> (3 * axes));
            for corner in [index >> axes & mask, index & mask] {
                let gray = rotated_left(corner ^ entry, turn);
                let step = gray ^ gray >> 1 ^ gray >> 2 ^ gray >> 3;
                let even = step.saturating_sub(1) & !1;
                let axis = if step == 0 { 0 } else { ((step - 1) | 1).trailing_ones() % axes };
                entry ^= rotated_left(even ^ even >> 1, axes - turn);
                (position, turn) = (position << axes | step, (turn + axes - 1 - axis) % axes);
            }
            ((turn << axes | entry) << (2 * axes) | position) as u16
        };
        HilbertSteps { axes, steps: (0..axes << (3 * axes)).map(two_levels).collect() }
    }

    /// `bits` is even.
    #[inline(always)]
    fn position(&self, z: u64, bits: u32) -> u64 {
        let (width, mut position, mut step) = (2 * self.axes, 0, 0);
        let mask = (1 << width) - 1;
        for pair in (0..bits / 2).rev() {
            step = u64::from(self.steps[(step & !mask | z >> (pair * width) & mask) as usize]);
            position = position << width | step & mask;
        }
        position
    }
}

/// Interleaves the coordinates' bits, highest first, keeping as many as fit above the noise bits.
fn interleaved(point: &[u32], bits: u32) -> u64 {
    let levels = (0..bits).rev().take(((u64::BITS - NOISE_BITS) as usize / point.len()).max(1));
    levels.fold(0, |position, bit| {
        point.iter().fold(position, |position, coordinate| position << 1 | u64::from(coordinate >> bit & 1))
    })
}

/// Random bits for the row at `index`, which let the rows at one position span files.
#[inline(always)]
fn noise(index: usize) -> u32 {
    let bits = (index as u32).wrapping_mul(0x9E37_79B1);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x85EB_CA77);
    (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE3D) >> (u32::BITS - NOISE_BITS)
}

/// Some rows as points on a curve.
pub struct CurvePoints {
    /// By key.
    ranges: Vec<Rc<CurveRanges>>,
    /// Every coordinate's bits are spread out in the same way, apart from a shift.
    spread: Vec<u64>,
    hilbert: Option<HilbertSteps>,
}

impl CurvePoints {
    /// `rows` are in ascending order.
    pub fn new(curve: Curve, keys: &[&RankedColumn], rows: &[u32]) -> CurvePoints {
        let are_all = keys.iter().all(|key| key.codes.len() == rows.len());
        let ranges = |key: &&RankedColumn| match are_all {
            true => key.curve_ranges.get_or_init(|| ranges_of(key, rows).into()).clone(),
            false => Rc::new(ranges_of(key, rows)),
        };
        let alone = |coordinate: u32| {
            let point = (1..=keys.len()).map(|axis| if axis == keys.len() { coordinate } else { 0 });
            interleaved(&Vec::from_iter(point), BITS)
        };
        let is_turned = curve == Curve::Hilbert && (2..=MOST_CLUSTERING_KEYS).contains(&keys.len());
        CurvePoints {
            ranges: keys.iter().map(ranges).collect(),
            // A range's index is always less than the row count, so the lookup table can stop there.
            spread: (0..RANGES.next_power_of_two().min(rows.len() as u64 + 1) as u32).map(alone).collect(),
            hilbert: is_turned.then(|| HilbertSteps::new(keys.len() as u32)),
        }
    }

    #[inline(always)]
    fn position(&self, point: impl Iterator<Item = usize>, noise: u32) -> u64 {
        let z = point.fold(0, |position, range| position << 1 | self.spread[range]);
        self.hilbert.as_ref().map_or(z, |hilbert| hilbert.position(z, BITS)) << NOISE_BITS | u64::from(noise)
    }

    fn row_position(&self, index: usize) -> u64 {
        self.position(self.ranges.iter().map(|ranges| ranges.of_row[index].into()), noise(index))
    }

    /// Deals `rows` along the curve to the pieces that begin at `starts`.
    ///
    /// A curve passes through each cell of a coarser grid in one go, so those cells serve as buckets. A cell's number is
    /// the high bits of each coordinate, followed by those of the noise if there is room.
    pub fn distribute(&self, rows: &mut [u32], starts: &[u32]) {
        let room = (rows.len() / 8).clamp(2, 1 << u16::BITS).ilog2();
        let kept_above = |level: u32| self.ranges.iter().map(move |ranges| ranges.bits.saturating_sub(level));
        let bits_above = |level: u32| kept_above(level).sum::<u32>();
        let level = (0..BITS).find(|level| bits_above(*level) <= room).unwrap_or(BITS);
        let noise_bits = if level == 0 { NOISE_BITS.min(room - bits_above(0)) } else { 0 };
        let kept = Vec::from_iter(kept_above(level));
        let mut of_row = vec![0; rows.len()];
        in_blocks(rows.len(), &mut |block| {
            for (cell, index) in of_row[block.clone()].iter_mut().zip(block.clone()).take_while(|_| noise_bits > 0) {
                *cell = (noise(index) >> (NOISE_BITS - noise_bits)) as u16;
            }
            let mut shift = noise_bits;
            for (ranges, bits) in self.ranges.iter().zip(&kept).filter(|(_, bits)| **bits > 0) {
                add_bits(&mut of_row[block.clone()], &ranges.of_row[block.clone()], level, shift);
                shift += bits;
            }
        });
        let bucket_position = |bucket: usize| {
            let mut rest = bucket >> noise_bits;
            let corner = kept.iter().map(|bits| {
                let coordinate = (rest % (1 << bits)) << level;
                rest >>= bits;
                coordinate
            });
            self.position(corner, (bucket as u32 % (1 << noise_bits)) << (NOISE_BITS - noise_bits))
        };
        let (count, row_position) = (1 << (bits_above(level) + noise_bits), &|index| self.row_position(index));
        distribute(rows, PositionBuckets { of_row, count, bucket_position: &bucket_position, row_position }, starts);
    }
}

#[inline(never)]
fn add_bits(cells: &mut [u16], ranges: &[u16], dropped: u32, shift: u32) {
    cells.iter_mut().zip(ranges).for_each(|(cell, range)| *cell |= range >> dropped << shift);
}

/// The order in which `CLUSTER BY` writes `count` rows. Each key comes as its type and its values.
pub fn clustered_order<'a>(
    keys: impl Iterator<Item = (Type, impl Iterator<Item = Value<'a>>)>,
    count: usize,
) -> Vec<u32> {
    let keys = Vec::from_iter(keys.map(|(ty, values)| RankedColumn::of(ty, values.map(Some))));
    let rows = Vec::from_iter(0..count as u32);
    let points = CurvePoints::new(Curve::Hilbert, &Vec::from_iter(&keys), &rows);
    let mut positions = Vec::from_iter(rows.into_iter().map(|row| (points.row_position(row as usize), row)));
    sort_by_position(&mut positions);
    positions.into_iter().map(|(_, row)| row).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn dealing_by_cells_gives_the_pieces_of_a_full_sort() {
        let mut random = Rng::with_seed(2);
        for _ in 0..120 {
            let count = random.u32(1..=20_000 >> random.clone().u8(..12));
            let any = |_| {
                let mut random = random.fork();
                let values = 1 << random.u8(..14);
                RankedColumn::of_numbers((0..count).map(|_| (random.u8(..9) > 0).then(|| random.i128(0..values))))
            };
            let keys = Vec::from_iter((0..1 + count % 5).map(any));
            let (curve, step) = (if random.bool() { Curve::Z } else { Curve::Hilbert }, random.usize(1..3));
            let mut rows = Vec::from_iter((0..count).step_by(step));
            let starts = Vec::from_iter((0..rows.len() as u32).step_by(random.usize(1..=rows.len().div_ceil(3))));
            let points = CurvePoints::new(curve, &Vec::from_iter(&keys), &rows);
            let mut expected = rows.clone();
            expected.sort_by_key(|row| points.row_position(*row as usize / step));
            expected.chunks_mut(starts.get(1).map_or(rows.len(), |it| *it as usize)).for_each(<[_]>::sort_unstable);
            points.distribute(&mut rows, &starts);
            assert_eq!(rows, expected);
        }
    }

    #[test]
    fn rows_come_in_the_order_of_their_interleaved_ranges() {
        let mut random = Rng::with_seed(8);
        for (count, values, keys) in [(40, 9, 2), (5_000, 300, 2), (5_000, 1 << 40, 3), (3_000, 9_000, 7)] {
            let mut any = |_| RankedColumn::of_numbers((0..count).map(|_| Some(random.i128(0..values))));
            let (keys, mut rows) = (Vec::from_iter((0..keys).map(&mut any)), Vec::from_iter(0..count as u32 / 2));
            let ends = Vec::from_iter(keys.iter().map(|ranked_column| range_ends(ranked_column, &rows)));
            let range =
                |row: u32, key: usize| ends[key].partition_point(|end| *end < keys[key].codes[row as usize]) as u32;
            let points = CurvePoints::new(Curve::Z, &Vec::from_iter(&keys), &rows);
            rows.sort_by_key(|row| points.row_position(*row as usize));
            assert!(rows.is_sorted_by_key(|row| interleaved(
                &Vec::from_iter((0..keys.len()).map(|key| range(*row, key))),
                BITS
            )));
        }
    }

    #[test]
    fn the_hilbert_curve_visits_every_cell_by_single_steps() {
        for (axes, bits) in [(2, 2), (2, 4), (3, 4), (4, 2)] {
            let cell =
                |number: u32| (0..axes).map(|axis| number >> (axis * bits) & ((1 << bits) - 1)).collect::<Vec<_>>();
            let hilbert = HilbertSteps::new(axes);
            let position = |point: Vec<u32>| hilbert.position(interleaved(&point, bits), bits);
            let mut cells: Vec<_> = (0..1 << (axes * bits)).map(cell).collect();
            cells.sort_by_key(|cell| position(cell.clone()));
            assert!(cells.iter().zip(0..).all(|(cell, expected)| position(cell.clone()) == expected));
            assert!(
                cells
                    .windows(2)
                    .all(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| a.abs_diff(*b)).sum::<u32>() == 1)
            );
        }
    }
}
