//! The order in which open-source Delta's `ZORDER BY` and `CLUSTER BY` deal rows out to files.

use fastrand::Rng;

use super::extract::Coded;

const RANGES: u64 = 1_000;
/// Enough for a range's number.
const BITS: u32 = 10;
const NOISE_BITS: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Curve {
    Z,
    Hilbert,
}

/// The upper ends of a key's ranges, which have about as many rows each. A value never spans two.
fn range_ends(coded: &Coded, rows: &[u32]) -> Vec<u32> {
    let mut codes: Vec<u32> = rows.iter().map(|row| coded.codes[*row as usize]).filter(|code| *code > 0).collect();
    codes.sort_unstable();
    let (mut ends, mut seen) = (Vec::new(), 0);
    for run in codes.chunk_by(PartialEq::eq) {
        seen += run.len() as u64;
        let number = ends.len() as u64 + 1;
        if number < RANGES && seen * RANGES >= number * codes.len() as u64 {
            ends.push(run[0]);
        }
    }
    ends
}

/// Skilling's method: turns coordinates into ones whose interleaved bits are their place on the Hilbert curve.
fn to_hilbert(point: &mut [u32], bits: u32) {
    for bit in (1..bits).rev().map(|bit| 1 << bit) {
        for axis in 0..point.len() {
            let change = if point[axis] & bit != 0 { bit - 1 } else { (point[0] ^ point[axis]) & (bit - 1) };
            if point[axis] & bit == 0 {
                point[axis] ^= change;
            }
            point[0] ^= change;
        }
    }
    (1..point.len()).for_each(|axis| point[axis] ^= point[axis - 1]);
    let last = point[point.len() - 1];
    let twist = (1..bits).map(|bit| 1 << bit).filter(|bit| last & bit != 0).fold(0, |twist, bit| twist ^ (bit - 1));
    point.iter_mut().for_each(|coordinate| *coordinate ^= twist);
}

/// The highest bits first, for as many as leave room for the noise.
fn interleaved(point: &[u32], bits: u32) -> u64 {
    let levels = (0..bits).rev().take(((u64::BITS - NOISE_BITS) as usize / point.len()).max(1));
    levels.fold(0, |place, bit| {
        point.iter().fold(place, |place, coordinate| place << 1 | u64::from(coordinate >> bit & 1))
    })
}

/// Rows at one place on the curve come in a random order, so that they can straddle files.
pub fn sort_along(curve: Curve, keys: &[&Coded], rows: &mut [u32], random: &mut Rng) {
    let ends: Vec<Vec<u32>> = keys.iter().map(|coded| range_ends(coded, rows)).collect();
    let mut point = vec![0; keys.len()];
    let place = |row: &u32| {
        for ((coordinate, coded), ends) in point.iter_mut().zip(keys).zip(&ends) {
            *coordinate = ends.partition_point(|end| *end < coded.codes[*row as usize]) as u32;
        }
        if curve == Curve::Hilbert && keys.len() > 1 {
            to_hilbert(&mut point, BITS);
        }
        (interleaved(&point, BITS) << NOISE_BITS | u64::from(random.u8(..)), *row)
    };
    let mut places: Vec<(u64, u32)> = rows.iter().map(place).collect();
    places.sort_unstable();
    rows.iter_mut().zip(places).for_each(|(row, (_, sorted))| *row = sorted);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hilbert_curve_visits_every_cell_by_single_steps() {
        for (axes, bits) in [(2, 2), (2, 4), (3, 3), (4, 2)] {
            let cell =
                |number: u32| (0..axes).map(|axis| number >> (axis * bits) & ((1 << bits) - 1)).collect::<Vec<_>>();
            let place = |mut point: Vec<u32>| {
                to_hilbert(&mut point, bits);
                interleaved(&point, bits)
            };
            let mut cells: Vec<_> = (0..1 << (axes * bits)).map(cell).collect();
            cells.sort_by_key(|cell| place(cell.clone()));
            assert!(cells.iter().zip(0..).all(|(cell, expected)| place(cell.clone()) == expected));
            assert!(
                cells
                    .windows(2)
                    .all(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| a.abs_diff(*b)).sum::<u32>() == 1)
            );
        }
    }
}
