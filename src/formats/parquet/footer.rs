//! A Parquet footer. A column's chunk metadata is decoded when it is needed, and a large footer keeps only some columns'.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::{Deref, Range};
use std::rc::{Rc, Weak};

use bytes::Bytes;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::fields::Lookup;
use super::footer_index::{FooterIndex, RowGroupEntry};
use super::header::FileHeader;
use crate::model::{Column, ContainerStats, FileError};
use crate::storage::{BYTES_PER_BATCH, FileId};

/// A decoded chunk takes about 600 bytes, which is five times what it takes in the footer.
const MOST_CHUNKS_DECODED: usize = 100_000;
const MOST_SELECTIONS_KEPT: usize = 4;

thread_local! {
    /// Keeps the leaves alive that were decoded last, in any footer. Holds their count of chunks too.
    static DECODED: RefCell<(usize, VecDeque<Rc<ParquetMetaData>>)> = RefCell::default();
}

/// One column chunk's metadata.
#[derive(Clone)]
pub struct DecodedChunk(Rc<ParquetMetaData>, usize);

pub struct Footer {
    pub file: FileId,
    pub size: u64,
    pub(super) header: Rc<FileHeader>,
    groups: Vec<RowGroupEntry>,
    /// The leaves that it still describes, the most needed first. `None` for all of them.
    kept: Option<Vec<usize>>,
    /// For each row group and each kept leaf: where `descriptions` has the chunk, and its compressed size.
    chunks: Vec<(Range<u32>, u64)>,
    descriptions: Bytes,
    /// For some sets of leaves, their compressed size in each row group. The newest comes first.
    selections: Vec<(Vec<usize>, Vec<u64>)>,
    /// For some leaves, the chunks of every row group.
    decoded: RefCell<BTreeMap<usize, Result<Weak<ParquetMetaData>, FileError>>>,
}

impl Deref for Footer {
    type Target = FileHeader;

    fn deref(&self) -> &FileHeader {
        &self.header
    }
}

impl Deref for DecodedChunk {
    type Target = ColumnChunkMetaData;

    fn deref(&self) -> &ColumnChunkMetaData {
        self.0.row_group(self.1).column(0)
    }
}

fn keep_alive(chunks: &Rc<ParquetMetaData>) {
    DECODED.with_borrow_mut(|(count, all)| {
        while *count > MOST_CHUNKS_DECODED
            && let Some(oldest) = all.pop_front()
        {
            *count -= oldest.num_row_groups() + 1;
        }
        *count += chunks.num_row_groups() + 1;
        all.push_back(chunks.clone());
    });
}

impl Footer {
    pub(super) fn parse(
        (file, size): (FileId, u64),
        bytes: Bytes,
        index: FooterIndex,
        previous: Option<&Rc<FileHeader>>,
    ) -> Result<Footer, FileError> {
        let header = FileHeader::of(&bytes, &index, previous)?;
        if !index.groups.iter().all(|group| group.chunk_count == header.leaf_count()) {
            return Err(FileError::damaged("a row group's columns differ from the schema's"));
        }
        let FooterIndex { groups, mut chunks, group_list, .. } = index;
        chunks.shrink_to_fit();
        // A smaller footer is copied, so that the other files' bytes that were read with it can be freed.
        let descriptions = match group_list.len() as u64 {
            BYTES_PER_BATCH.. => bytes.slice(group_list),
            _ => Bytes::copy_from_slice(&bytes[group_list]),
        };
        let (selections, decoded) = Default::default();
        Ok(Footer { file, size, header, groups, kept: None, chunks, descriptions, selections, decoded })
    }

    /// What its chunks take in memory.
    pub fn memory_bytes(&self) -> u64 {
        (self.descriptions.len() + self.chunks.len() * size_of::<(Range<u32>, u64)>()) as u64
    }

    pub fn is_whole(&self) -> bool {
        self.kept.is_none()
    }

    fn entry(&self, group: usize, leaf: usize) -> Option<&(Range<u32>, u64)> {
        match &self.kept {
            None => self.chunks.get(group * self.leaf_count() + leaf),
            Some(kept) => self.chunks.get(group * kept.len() + kept.iter().position(|it| *it == leaf)?),
        }
    }

    /// Whether it describes the chunks of all `leaves`.
    pub fn has_leaves(&self, leaves: &BTreeSet<usize>) -> bool {
        self.kept.as_ref().is_none_or(|kept| leaves.iter().all(|leaf| kept.contains(leaf)))
    }

    /// A copy with the chunks of `needed`, the size of `selected`, and as many other leaves as fit in `bytes`. Those that
    /// `earlier` kept come first.
    pub fn narrowed(
        &self,
        needed: &BTreeSet<usize>,
        selected: Option<&BTreeSet<usize>>,
        earlier: &Footer,
        bytes: u64,
    ) -> Footer {
        let width = self.kept.as_ref().map_or(self.leaf_count(), Vec::len);
        let count = ((bytes * width as u64 / self.memory_bytes().max(1)) as usize).max(needed.len());
        let mut kept = Vec::new();
        for leaf in needed.iter().chain(earlier.kept.iter().flatten()).copied().chain(0..self.leaf_count()) {
            kept.extend((kept.len() < count && !kept.contains(&leaf) && self.entry(0, leaf).is_some()).then_some(leaf));
        }
        let (mut chunks, mut descriptions) = (Vec::with_capacity(self.groups.len() * kept.len()), Vec::new());
        for (range, size) in
            (0..self.groups.len()).flat_map(|group| kept.iter().filter_map(move |it| self.entry(group, *it)))
        {
            let start = descriptions.len() as u32;
            descriptions.extend_from_slice(&self.descriptions[range.start as usize..range.end as usize]);
            chunks.push((start..descriptions.len() as u32, *size));
        }
        let descriptions = descriptions.into_boxed_slice().into();
        let measured =
            selected.and_then(|leaves| Some((Vec::from_iter(leaves.iter().copied()), self.group_bytes(leaves)?)));
        let others = earlier.selections.iter().filter(|it| Some(*it) != measured.as_ref()).cloned();
        let selections = measured.clone().into_iter().chain(others).take(MOST_SELECTIONS_KEPT).collect();
        let (header, groups, decoded) = (self.header.clone(), self.groups.clone(), RefCell::default());
        Footer { header, groups, kept: Some(kept), chunks, descriptions, selections, decoded, ..*self }
    }

    /// A chunk's metadata as the footer encodes it.
    pub(super) fn description(&self, group: usize, leaf: usize) -> Result<&[u8], FileError> {
        let (range, _) = self.entry(group, leaf).ok_or(FileError::Unreadable)?;
        Ok(&self.descriptions[range.start as usize..range.end as usize])
    }

    pub fn column_chunk(&self, group: usize, leaf: usize) -> Result<DecodedChunk, FileError> {
        let decoded = &mut *self.decoded.borrow_mut();
        if let Some(chunks) = decoded.entry(leaf).or_insert_with(|| Ok(Weak::new())).clone()?.upgrade() {
            return Ok(DecodedChunk(chunks, group));
        }
        let descriptions = (0..self.groups.len()).map(|group| self.description(group, leaf));
        let chunks = self.decode_chunks(leaf, &descriptions.collect::<Result<Vec<_>, _>>()?).map(Rc::new);
        // A weak reference keeps its allocation, so those of other leaves go.
        decoded.retain(|_, known| !known.as_ref().is_ok_and(|known| known.strong_count() == 0));
        decoded.insert(leaf, chunks.as_ref().map(Rc::downgrade).map_err(Clone::clone));
        Ok(DecodedChunk(chunks.inspect(keep_alive)?, group))
    }

    pub fn groups(&self) -> &[RowGroupEntry] {
        &self.groups
    }

    pub fn rows(&self) -> u64 {
        self.groups.iter().map(|group| group.rows).sum()
    }

    /// The compressed size of all column chunks.
    pub fn data_bytes(&self) -> u64 {
        self.groups.iter().map(|group| group.bytes).fold(0, u64::saturating_add)
    }

    /// The column chunks, in each row group, that hold these columns.
    pub fn leaves_of<'a>(&self, columns: impl Iterator<Item = &'a Column>) -> BTreeSet<usize> {
        let leaves =
            |column| if let Lookup::Found(field) = self.fields.find(column) { field.leaves.clone() } else { 0..0 };
        columns.flat_map(leaves).collect()
    }

    pub fn is_all_null(&self, group: usize, leaf: usize) -> bool {
        self.column_chunk(group, leaf).is_ok_and(|chunk| {
            chunk.statistics().and_then(|statistics| statistics.null_count_opt()) == Some(chunk.num_values() as u64)
        })
    }

    /// The compressed size of these column chunks in each row group. `None` if it no longer knows.
    pub fn group_bytes(&self, leaves: &BTreeSet<usize>) -> Option<Vec<u64>> {
        let of_group = |group| leaves.iter().map(|leaf| Some(self.entry(group, *leaf)?.1)).sum();
        let known = self.selections.iter().find(|(known, _)| known.iter().eq(leaves));
        known.map(|(_, bytes)| bytes.clone()).or_else(|| (0..self.groups.len()).map(of_group).collect())
    }

    /// The same over all row groups.
    pub fn bytes_of(&self, leaves: &BTreeSet<usize>) -> Option<u64> {
        Some(self.group_bytes(leaves)?.into_iter().fold(0, u64::saturating_add))
    }

    pub fn row_groups(&self) -> ContainerStats {
        let (rows, bytes) = self.groups.iter().map(|group| (Some(group.rows), group.bytes)).unzip();
        ContainerStats { rows, bytes, ..ContainerStats::default() }
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::FlatColumn;
    use parquet::file::metadata::ParquetStatisticsPolicy as Policy;
    use parquet::file::properties::{EnabledStatistics, WriterProperties};

    use super::super::header::decode;
    use super::super::writing::write;
    use super::*;
    use crate::model::{Type, Value};

    #[test]
    fn each_chunk_is_what_decoding_the_whole_footer_gives() {
        let mut random = fastrand::Rng::with_seed(5);
        let names = Vec::from_iter((0..20).map(|index| format!("c{index}")));
        for _ in 0..60 {
            let count = random.usize(1..names.len());
            let column = |name| -> FlatColumn {
                let (ty, step) = ([Type::Long, Type::String, Type::Date][random.usize(..3)], random.usize(1..999));
                let value = move |row: usize| match ty {
                    Type::String => Value::text("é".repeat(row * step % 70)),
                    _ => Value::Number((row * step) as i128),
                };
                (name, ty, Box::new(move |row| (row * step % 5 > 0).then(|| value(row))))
            };
            let columns = Vec::from_iter(names[..count].iter().map(String::as_str).map(column));
            let properties = WriterProperties::builder()
                .set_bloom_filter_enabled(random.u8(..9) == 0)
                .set_bloom_filter_max_ndv(9)
                .set_dictionary_enabled(random.bool())
                .set_statistics_enabled(if random.bool() { EnabledStatistics::Page } else { EnabledStatistics::None });
            let file = write(&columns, random.usize(..200), random.usize(5..99), properties.build()).unwrap();
            let (body, ending) = file.split_at(file.len() - 8);
            let bytes = &body[body.len() - u32::from_le_bytes(ending[..4].try_into().unwrap()) as usize..];
            let (footer, whole) = (
                Footer::parse((0, 0), file.slice_ref(bytes), FooterIndex::of(bytes).unwrap(), None).unwrap(),
                decode(bytes, None, Policy::KeepAll).unwrap(),
            );
            assert_eq!((&footer.metadata, footer.groups().len()), (whole.file_metadata(), whole.num_row_groups()));
            for (index, (own, group)) in footer.groups().iter().zip(whole.row_groups()).enumerate() {
                assert_eq!((own.rows as i64, own.bytes as i64), (group.num_rows(), group.compressed_size()));
                assert!((0..count).all(|leaf| footer.column_chunk(index, leaf).as_deref() == Ok(group.column(leaf))));
            }
        }
    }
}
