//! Holds the statistics and partition values of the files that commits add. Once they are many they are compressed, since
//! a million files' JSON would take most of a gigabyte.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::actions::PartitionValues;

pub const ADDS_PER_BLOCK: usize = 4096;
const PLAIN_BLOCKS: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct AddStats {
    pub partition_values: Option<PartitionValues>,
    pub json: Option<Box<str>>,
}

enum StatsBlock {
    Plain(Vec<AddStats>),
    Compressed(Box<[u8]>),
}

/// Each `add` has a row, in the order of the log.
#[derive(Default)]
pub struct AddedStats {
    blocks: Vec<StatsBlock>,
    rows: usize,
}

impl AddedStats {
    /// Returns its row.
    pub fn push(&mut self, stats: AddStats) -> usize {
        if self.rows.is_multiple_of(ADDS_PER_BLOCK) {
            let is_many = self.blocks.len() > PLAIN_BLOCKS;
            for full in self.blocks.iter_mut().filter(|_| is_many) {
                if let StatsBlock::Plain(adds) = &*full
                    && let Ok(packed) = postcard::to_allocvec(adds)
                {
                    *full = StatsBlock::Compressed(lz4_flex::block::compress_prepend_size(&packed)[..].into());
                }
            }
            self.blocks.push(StatsBlock::Plain(Vec::new()));
        }
        if let Some(StatsBlock::Plain(adds)) = self.blocks.last_mut() {
            adds.push(stats);
        }
        self.rows += 1;
        self.rows - 1
    }

    /// The block that holds `row`.
    pub fn block_of(&self, row: usize) -> Option<Cow<'_, [AddStats]>> {
        match self.blocks.get(row / ADDS_PER_BLOCK)? {
            StatsBlock::Plain(adds) => Some(adds.into()),
            StatsBlock::Compressed(bytes) => {
                let packed = lz4_flex::block::decompress_size_prepended(bytes).ok()?;
                postcard::from_bytes::<Vec<AddStats>>(&packed).ok().map(Cow::Owned)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_rows_come_back_as_they_went_in() {
        let (mut all, count) = (AddedStats::default(), (PLAIN_BLOCKS + 2) * ADDS_PER_BLOCK + 1);
        for row in 0..count {
            let partition_values = Some(PartitionValues(vec![("day".into(), (row % 2 == 0).then(|| "é".into()))]));
            assert_eq!(all.push(AddStats { partition_values, json: Some(row.to_string().into()) }), row);
        }
        assert!(matches!(all.blocks[PLAIN_BLOCKS + 1], StatsBlock::Compressed(_)));
        for row in (0..count).step_by(2_001).chain([count - 1]) {
            let AddStats { partition_values, json } = all.block_of(row).unwrap()[row % ADDS_PER_BLOCK].clone();
            assert_eq!(json.as_deref(), Some(&*row.to_string()));
            assert_eq!(partition_values.unwrap().0[0].1.as_deref(), (row % 2 == 0).then_some("é"));
        }
    }
}
