//! Sorts millions of rows by an integer position. Positions have few bits, so it uses counting sorts.

use crate::host::in_blocks;

/// Turns counts into where each run starts.
pub fn to_starts(counts: &mut [u32]) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
}

/// The scatter step of a counting sort: writes each item at `next` of its run, and advances that. It is stable.
pub fn scatter<T>(count: usize, item: impl Fn(usize) -> (usize, T), next: &mut [u32], sorted: &mut [T]) {
    in_blocks(count, &mut |block| {
        for (run, item) in block.map(&item) {
            sorted[next[run] as usize] = item;
            next[run] += 1;
        }
    });
}

/// A stable radix sort by the first field of each pair.
pub fn sort_by_position(positions: &mut Vec<(u64, u32)>) {
    const DIGIT_BITS: usize = 10;
    if positions.len() < 1 << DIGIT_BITS {
        return positions.sort_by_key(|(position, _)| *position);
    }
    let bits = u64::BITS - positions.iter().fold(0, |all, (position, _)| all | position).leading_zeros();
    let mut other = vec![(0, 0); positions.len()];
    for shift in (0..bits).step_by(DIGIT_BITS) {
        let (digit, mut next) =
            (|position: u64| (position >> shift) as usize % (1 << DIGIT_BITS), [0; 1 << DIGIT_BITS]);
        in_blocks(positions.len(), &mut |block| {
            positions[block].iter().for_each(|(position, _)| next[digit(*position)] += 1)
        });
        to_starts(&mut next);
        scatter(positions.len(), |at| (digit(positions[at].0), positions[at]), &mut next, &mut other);
        std::mem::swap(positions, &mut other);
    }
}

/// Distributes `rows` to pieces as if they were sorted by `positions` and cut at `starts`, but keeps their order within
/// each piece.
///
/// Rows are counted in buckets, and only a bucket that contains a cut is sorted.
pub fn distribute(rows: &mut [u32], mut positions: Vec<u64>, starts: &[u32]) {
    const UNDECIDED: u32 = u32::MAX;
    let mut all = 0;
    in_blocks(positions.len(), &mut |block| all = positions[block].iter().fold(all, |all, position| all | position));
    let bits = (positions.len() / 8).clamp(2, 1 << 16).ilog2();
    let shift = (u64::BITS - all.leading_zeros()).saturating_sub(bits);
    let (bucket, mut ranks) = (|at: usize| (positions[at] >> shift) as usize, vec![0_u32; (1 << bits) + 1]);
    in_blocks(positions.len(), &mut |block| block.for_each(|at| ranks[bucket(at)] += 1));
    to_starts(&mut ranks);

    let piece_of = |rank: u32| starts.partition_point(|start| *start <= rank) as u32 - 1;
    let whole_piece = |ends: &[u32]| Some(piece_of(ends[0])).filter(|piece| *piece == piece_of(ends[1].max(1) - 1));
    let of_bucket = Vec::from_iter(ranks.windows(2).map(|ends| whole_piece(ends).unwrap_or(UNDECIDED)));
    let mut straddling = Vec::new();
    in_blocks(positions.len(), &mut |block| {
        straddling.extend(block.filter(|at| of_bucket[bucket(*at)] == UNDECIDED).map(|at| (positions[at], at as u32)));
    });
    sort_by_position(&mut straddling);
    let mut decided = Vec::with_capacity(straddling.len());
    for (position, at) in straddling {
        let rank = &mut ranks[(position >> shift) as usize];
        decided.push((at as usize, piece_of(*rank)));
        *rank += 1;
    }
    // `positions` is overwritten with each row and its piece, since allocating new memory costs more than this pass.
    let both = |piece: u32, row: u32| u64::from(piece) << 32 | u64::from(row);
    in_blocks(positions.len(), &mut |block| {
        block.for_each(|at| positions[at] = both(of_bucket[(positions[at] >> shift) as usize], rows[at]));
    });
    decided.into_iter().for_each(|(at, piece)| positions[at] = both(piece, rows[at]));
    scatter(positions.len(), |at| ((positions[at] >> 32) as usize, positions[at] as u32), &mut starts.to_vec(), rows);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dealing_and_sorting_agree_with_a_plain_sort() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..150 {
            let (count, most) = (random.u32(1..=6_000 >> random.clone().u8(..12)), u64::MAX >> random.u8(..64));
            let positions = Vec::from_iter((0..count).map(|_| random.u64(..=most)));
            let mut starts = Vec::from_iter((0..random.u8(..40)).map(|_| random.u32(..count)).chain([0]));
            starts.sort_unstable();
            starts.dedup();
            let (mut rows, mut pairs) = (Vec::from_iter(0..count), Vec::from_iter(positions.iter().copied().zip(0..)));
            let mut expected = rows.clone();
            expected.sort_by_key(|row| positions[*row as usize]);
            sort_by_position(&mut pairs);
            assert!(pairs.iter().map(|(_, row)| row).eq(&expected));
            let ends = starts.iter().skip(1).chain([&count]);
            starts.iter().zip(ends).for_each(|(start, end)| expected[*start as usize..*end as usize].sort_unstable());
            distribute(&mut rows, positions, &starts);
            assert_eq!(rows, expected);
        }
    }
}
