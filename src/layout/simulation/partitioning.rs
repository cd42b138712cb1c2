//! Groups rows by their partition.

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::host::in_blocks;
use crate::layout::sampling::{RankedColumn, RankedColumns, scatter};
use crate::model::time::TimeZone;
use crate::sql::{PartitionKey, Transform};

/// A number below `count` for each row, which is the same for the rows of one partition.
struct PartitionIds<'a> {
    of_row: Cow<'a, [u32]>,
    count: usize,
}

impl<'a> PartitionIds<'a> {
    fn of(key: &PartitionKey, column: &'a RankedColumn, zone: &TimeZone) -> PartitionIds<'a> {
        // Only the empty string, which sorts first, shares a partition with another value.
        if key.transform == Transform::Identity && key.of(column.value(1), zone).is_some() {
            return PartitionIds { of_row: column.codes[..].into(), count: column.distinct + 1 };
        }
        let (mut seen, mut of_row) = (IndexSet::<_, FixedState>::default(), Vec::with_capacity(column.codes.len()));
        let id = |code| seen.insert_full(key.of(column.value(code), zone)).0 as u32;
        let of_code = Vec::from_iter((0..=column.distinct as u32).map(id));
        in_blocks(column.codes.len(), &mut |block| {
            of_row.extend(column.codes[block].iter().map(|code| of_code[*code as usize]))
        });
        PartitionIds { of_row: of_row.into(), count: seen.len() }
    }

    /// The partitions by both keys.
    fn and(self, other: PartitionIds) -> PartitionIds<'a> {
        let (mut ids, mut count) = (self.of_row.into_owned(), 0);
        let pairs = self.count.checked_mul(other.count).filter(|pairs| *pairs <= 2 * ids.len() + 2);
        let (mut dense, mut sparse) = (vec![u32::MAX; pairs.unwrap_or(0)], HashMap::<_, _, FixedState>::default());
        in_blocks(ids.len(), &mut |block| {
            for (id, own) in ids[block.clone()].iter_mut().zip(&other.of_row[block]) {
                let pair = u64::from(*id) * other.count as u64 + u64::from(*own);
                let slot =
                    if dense.is_empty() { sparse.entry(pair).or_insert(u32::MAX) } else { &mut dense[pair as usize] };
                if *slot == u32::MAX {
                    (*slot, count) = (count as u32, count + 1);
                }
                *id = *slot;
            }
        });
        PartitionIds { of_row: ids.into(), count }
    }
}

/// Groups the rows by partition, in order of first appearance. Also returns each partition's row count.
#[inline(never)]
pub fn partitioned(ranked: &RankedColumns, keys: &[PartitionKey], zone: &TimeZone) -> (Vec<u32>, Vec<u32>) {
    let of_keys = keys.iter().map(|key| PartitionIds::of(key, &ranked[key.column], zone));
    let Some(PartitionIds { of_row, count }) = of_keys.reduce(PartitionIds::and) else {
        let mut order = Vec::with_capacity(ranked.len);
        in_blocks(ranked.len, &mut |block| order.extend(block.start as u32..block.end as u32));
        return (order, Vec::from_iter((ranked.len > 0).then_some(ranked.len as u32)));
    };
    // It holds each partition's size, and then where its next row goes.
    let (mut next, mut in_order) = (vec![0; count], Vec::new());
    in_blocks(of_row.len(), &mut |block| {
        for run in of_row[block].chunk_by(PartialEq::eq) {
            let size = &mut next[run[0] as usize];
            if *size == 0 {
                in_order.push(run[0]);
            }
            *size += run.len() as u32;
        }
    });
    let sizes = Vec::from_iter(in_order.iter().map(|id| next[*id as usize]));
    in_order.iter().fold(0, |start, id| start + std::mem::replace(&mut next[*id as usize], start));
    let mut order = vec![0; ranked.len];
    scatter(of_row.len(), |row| (of_row[row] as usize, row as u32), &mut next, &mut order);
    (order, sizes)
}
