//! The order in which open-source Delta's `ZORDER BY` and `CLUSTER BY` distribute rows to files.

use std::rc::Rc;

use fastrand::Rng;

use crate::host::in_blocks;
use crate::layout::sampling::{RankedColumn, sort_by_position};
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
        let mut counts = vec![0; ranked_column.distinct + 1];
        in_blocks(rows.len(), &mut |block| rows[block].iter().for_each(|row| counts[code(row) as usize] += 1));
        let all = rows.len() - std::mem::take(&mut counts[0]) as usize;
        in_blocks(counts.len(), &mut |block| block.for_each(|code| add_run(code as u32, counts[code], all)));
    } else {
        let mut codes: Vec<u32> = rows.iter().map(code).filter(|code| *code > 0).collect();
        codes.sort_unstable();
        codes.chunk_by(PartialEq::eq).for_each(|run| add_run(run[0], run.len() as u32, codes.len()));
    }
    ends
}

/// The number of each row's range.
fn ranges_of(ranked_column: &RankedColumn, rows: &[u32]) -> Vec<u16> {
    let ends = range_ends(ranked_column, rows);
    let code = |row: &u32| ranked_column.codes[*row as usize];
    if ranked_column.distinct > rows.len() {
        return rows.iter().map(code).map(|code| ends.partition_point(|end| *end < code) as u16).collect();
    }
    let mut by_code = Vec::with_capacity(ranked_column.distinct + 1);
    for (range, end) in (0..).zip(ends.iter().map(|end| *end as usize).chain([ranked_column.distinct])) {
        by_code.resize(end + 1, range);
    }
    let mut ranges = Vec::with_capacity(rows.len());
    in_blocks(rows.len(), &mut |block| ranges.extend(rows[block].iter().map(|row| by_code[code(row) as usize])));
    ranges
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

/// Each row's position on the curve. The low bits are random, so that rows at one position can span files.
pub fn positions_along(curve: Curve, keys: &[&RankedColumn], rows: &[u32], random: &mut Rng) -> Vec<u64> {
    let is_in_order = rows.is_sorted();
    let ranges = Vec::from_iter(keys.iter().map(|key| match is_in_order && rows.len() == key.codes.len() {
        true => key.curve_ranges.get_or_init(|| ranges_of(key, rows).into()).clone(),
        false => Rc::new(ranges_of(key, rows)),
    }));
    // Every coordinate's bits are spread out in the same way, apart from a shift.
    let alone = |coordinate: u32| {
        interleaved(&Vec::from_iter((1..=keys.len()).map(|axis| if axis == keys.len() { coordinate } else { 0 })), BITS)
    };
    let is_turned = curve == Curve::Hilbert && (2..=MOST_CLUSTERING_KEYS).contains(&keys.len());
    // A range's index is always less than the row count, so the lookup table can stop there.
    let spread = Vec::from_iter((0..RANGES.next_power_of_two().min(rows.len() as u64 + 1) as u32).map(alone));
    let hilbert = is_turned.then(|| HilbertSteps::new(keys.len() as u32));
    let mut positions = vec![0; rows.len()];
    in_blocks(rows.len(), &mut |block| {
        let positions = &mut positions[block.clone()];
        for ranges in &ranges {
            positions
                .iter_mut()
                .zip(&ranges[block.clone()])
                .for_each(|(position, range)| *position = *position << 1 | spread[usize::from(*range)]);
        }
        if let Some(hilbert) = &hilbert {
            positions.iter_mut().for_each(|position| *position = hilbert.position(*position, BITS));
        }
        positions.iter_mut().for_each(|position| *position = *position << NOISE_BITS | u64::from(random.u8(..)));
    });
    positions
}

/// The order in which `CLUSTER BY` writes `count` rows. Each key comes as its type and its values.
pub fn clustered_order<'a>(
    keys: impl Iterator<Item = (Type, impl Iterator<Item = Value<'a>>)>,
    count: usize,
) -> Vec<u32> {
    let keys = Vec::from_iter(keys.map(|(ty, values)| RankedColumn::of(ty, values.map(Some))));
    let rows = Vec::from_iter(0..count as u32);
    let positions = positions_along(Curve::Hilbert, &Vec::from_iter(&keys), &rows, &mut Rng::with_seed(0));
    let mut positions = Vec::from_iter(positions.into_iter().zip(rows));
    sort_by_position(&mut positions);
    positions.into_iter().map(|(_, row)| row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_in_the_order_of_their_interleaved_ranges() {
        let mut random = Rng::with_seed(8);
        for (count, values, keys) in [(40, 9, 2), (5_000, 300, 2), (5_000, 1 << 40, 3), (3_000, 9_000, 7)] {
            let mut any = |_| RankedColumn::of_numbers((0..count).map(|_| Some(random.i128(0..values))));
            let (keys, mut rows) = (Vec::from_iter((0..keys).map(&mut any)), Vec::from_iter(0..count as u32 / 2));
            let ends = Vec::from_iter(keys.iter().map(|ranked_column| range_ends(ranked_column, &rows)));
            let range =
                |row: u32, key: usize| ends[key].partition_point(|end| *end < keys[key].codes[row as usize]) as u32;
            let positions = positions_along(Curve::Z, &Vec::from_iter(&keys), &rows, &mut random);
            rows.sort_by_key(|row| positions[*row as usize]);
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
