//! Sorts millions of rows by an integer position. Positions have few bits, so it uses counting sorts.

use crate::host::in_blocks;

/// How often each of the numbers below `count` occurs.
pub fn counts_of<T: Copy + Into<u32>>(numbers: &[T], count: usize) -> Vec<u32> {
    let mut counts = vec![0; count];
    in_blocks(numbers.len(), &mut |block| {
        let counts = &mut counts[..];
        numbers[block].iter().for_each(|number| counts[(*number).into() as usize] += 1);
    });
    counts
}

/// Turns counts into where each run starts.
pub fn to_starts(counts: &mut [u32]) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
}

/// The scatter step of a counting sort: writes each item at `next` of its run, and advances that. It is stable.
pub fn scatter<T>(count: usize, mut item: impl FnMut(usize) -> (usize, T), next: &mut [u32], sorted: &mut [T]) {
    in_blocks(count, &mut |block| {
        let (next, sorted) = (&mut *next, &mut *sorted);
        for at in block {
            let (run, item) = item(at);
            let place = &mut next[run];
            sorted[*place as usize] = item;
            *place += 1;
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

/// Rows in buckets that do not overlap in position: all of one bucket's rows come before all of another's.
pub struct PositionBuckets<'a> {
    pub of_row: Vec<u16>,
    pub count: usize,
    /// The position of any row that a bucket could hold.
    pub bucket_position: &'a dyn Fn(usize) -> u64,
    pub row_position: &'a dyn Fn(usize) -> u64,
}

/// Distributes ascending `rows` to pieces as if they were sorted by position and cut at `starts`, but keeps their order
/// within each piece. Only a bucket that contains a cut is sorted, so most rows' positions are never computed.
pub fn distribute(rows: &mut [u32], buckets: PositionBuckets, starts: &[u32]) {
    const UNDECIDED: u32 = u32::MAX;
    let PositionBuckets { of_row, count, bucket_position, row_position } = buckets;
    let mut ranks = counts_of(&of_row, count);
    let used = (0..count).filter(|bucket| ranks[*bucket] > 0);
    let mut in_order = Vec::from_iter(used.map(|bucket| (bucket_position(bucket), bucket as u32)));
    sort_by_position(&mut in_order);

    let piece_of = |rank: u32| starts.partition_point(|start| *start <= rank) as u32 - 1;
    let (mut of_bucket, mut end) = (vec![UNDECIDED; count], 0);
    for bucket in in_order.into_iter().map(|(_, bucket)| bucket as usize) {
        let (start, piece) = (end, piece_of(end));
        end += std::mem::replace(&mut ranks[bucket], start);
        if starts.get(piece as usize + 1).is_none_or(|next| end <= *next) {
            of_bucket[bucket] = piece;
        }
    }
    // Each undecided row's bucket, and then its piece.
    let (mut straddling, mut decided) = (Vec::new(), Vec::new());
    in_blocks(of_row.len(), &mut |block| {
        for (at, bucket) in
            block.clone().zip(&of_row[block]).filter(|(_, it)| of_bucket[usize::from(**it)] == UNDECIDED)
        {
            straddling.push((row_position(at), decided.len() as u32));
            decided.push(u32::from(*bucket));
        }
    });
    sort_by_position(&mut straddling);
    for (_, index) in straddling {
        let rank = &mut ranks[decided[index as usize] as usize];
        (decided[index as usize], *rank) = (piece_of(*rank), *rank + 1);
    }
    // Consecutive rows need no copy, and new memory is slow to fill.
    let copy = rows.last().is_some_and(|last| (last - rows[0]) as usize >= rows.len()).then(|| rows.to_vec());
    let (first, mut decided) = (rows.first().copied().unwrap_or(0), decided.into_iter());
    let (of_row, of_bucket, copy) = (&of_row[..], &of_bucket[..], copy.as_deref());
    let placed = move |at: usize| {
        let piece = match of_bucket[usize::from(of_row[at])] {
            UNDECIDED => decided.next().unwrap_or(0),
            piece => piece,
        };
        (piece as usize, copy.map_or(first + at as u32, |rows| rows[at]))
    };
    scatter(of_row.len(), placed, &mut starts.to_vec(), rows);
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
            // The buckets are numbered in the opposite order of their positions.
            let shift = (most.ilog2() + 1).saturating_sub(random.u32(1..=8));
            let buckets = PositionBuckets {
                of_row: positions.iter().map(|position| 255 - (position >> shift) as u16).collect(),
                count: 256,
                bucket_position: &|bucket| (255 - bucket as u64) << shift,
                row_position: &|at| positions[at],
            };
            distribute(&mut rows, buckets, &starts);
            assert_eq!(rows, expected);
        }
    }
}
