//! Reads a zip archive's files as a [`Source`]. The directory is read up front, and each entry when it is needed.

use std::cell::{Cell, RefCell};

use bytes::Bytes;
use flate2::{Decompress, FlushDecompress, Status};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::{IndexMap, IndexSet};

use super::zip_directory::{ZipEntry, ZipMethod, entries};
use super::{FileId, Read, Source, Storage};
use crate::model::{Error, FileError, Job, limits};

/// Inflated entries are cached up to this total size, since a file is read again for each column and predicate.
const MOST_BYTES_KEPT: u64 = 256 << 20;
const BYTES_PER_FETCH: u64 = 16 << 20;
const LOCAL_HEADER_BYTES: u64 = 30;

struct Zip {
    outer: Source,
    archive: FileId,
    entries: Vec<ZipEntry>,
    /// Where each entry's data starts, once its own header has been read.
    starts: Vec<Cell<Option<u64>>>,
    /// The cache of inflated entries, oldest first.
    inflated: RefCell<IndexMap<FileId, Bytes>>,
}

impl Source {
    pub async fn unzipped(&self, archive: FileId, job: &dyn Job) -> Result<Source, Error> {
        let (paths, entries): (_, Vec<ZipEntry>) = entries(self, archive, job).await?.into_iter().unzip();
        let starts = vec![Cell::new(None); entries.len()];
        Ok(Source::new(paths, Zip { outer: self.clone(), archive, entries, starts, inflated: RefCell::default() }))
    }
}

impl Zip {
    fn range(&self, start: u64, length: u64) -> Read {
        Read { file: self.archive, range: start..start.saturating_add(length) }
    }

    async fn find_starts(&self, files: impl Iterator<Item = FileId>) {
        let files: IndexSet<FileId> = files.filter(|file| self.starts[*file].get().is_none()).collect();
        let reads = Vec::from_iter(files.iter().map(|file| self.range(self.entries[*file].header, LOCAL_HEADER_BYTES)));
        for (file, header) in files.into_iter().zip(self.outer.read(&reads).await) {
            if let Ok(&[b'P', b'K', 3, 4, .., a, b, c, d]) = header.as_deref() {
                let name_and_extra = u64::from(u16::from_le_bytes([a, b])) + u64::from(u16::from_le_bytes([c, d]));
                self.starts[file].set(Some(self.entries[file].header + LOCAL_HEADER_BYTES + name_and_extra));
            }
        }
    }

    /// The archive bytes to fetch for a read: its own range of a stored entry, or the start of a deflated entry.
    fn fetch_for(&self, read: &Read) -> Result<Read, FileError> {
        let (entry, start) = (&self.entries[read.file], self.starts[read.file].get().ok_or(FileError::Unreadable)?);
        match entry.method {
            ZipMethod::Stored => {
                Ok(self.range(start.saturating_add(read.range.start), read.range.end - read.range.start))
            }
            ZipMethod::Deflated if !limits::may_inflate(entry.compressed, entry.size) => Err(FileError::ZipExpansion),
            ZipMethod::Deflated => Ok(self.range(start, entry.compressed.min(BYTES_PER_FETCH))),
        }
    }

    async fn inflate(&self, file: FileId, mut input: Bytes) -> Result<Bytes, FileError> {
        let (entry, start) = (&self.entries[file], self.starts[file].get().unwrap_or(0));
        let (mut inflater, mut output) = (Decompress::new(false), Vec::new());
        // The extra byte detects an entry that is longer than its declared size.
        output.try_reserve_exact(entry.size as usize + 1).map_err(|_| FileError::ZipExpansion)?;
        output.resize(entry.size as usize + 1, 0);
        loop {
            let (taken, made) = (inflater.total_in(), inflater.total_out());
            let status = inflater.decompress(&input, &mut output[made as usize..], FlushDecompress::None);
            let (status, left) = (status.map_err(FileError::damaged)?, entry.compressed - inflater.total_in());
            if status == Status::StreamEnd || (taken, made) == (inflater.total_in(), inflater.total_out()) {
                break;
            }
            input = self.outer.read_one(self.range(start + inflater.total_in(), left.min(BYTES_PER_FETCH))).await?;
        }
        output.truncate(inflater.total_out() as usize);
        let is_whole = output.len() as u64 == entry.size && crc32fast::hash(&output) == entry.checksum;
        is_whole.then(|| output.into()).ok_or_else(|| FileError::damaged("zip checksum"))
    }

    fn keep(&self, fresh: IndexMap<FileId, Bytes>) {
        let mut kept = self.inflated.borrow_mut();
        kept.extend(fresh);
        let mut room = MOST_BYTES_KEPT;
        let has_room = |bytes: &&Bytes| {
            std::mem::replace(&mut room, 0).checked_sub(bytes.len() as u64).map(|left| room = left).is_some()
        };
        let too_many = kept.len().saturating_sub(kept.values().rev().take_while(has_room).count().max(1));
        kept.drain(..too_many);
    }

    /// Performs reads that are small enough in total to be fetched together.
    async fn read_some(&self, reads: &[Read]) -> Vec<Result<Bytes, FileError>> {
        // The bytes are copied, since a slice would keep its whole entry in memory.
        let part = |whole: &Bytes, read: &Read| {
            Bytes::copy_from_slice(&whole[read.range.start as usize..read.range.end as usize])
        };
        let mut results: Vec<Option<Result<Bytes, FileError>>> = reads
            .iter()
            .map(|read| self.inflated.borrow().get(&read.file).map(|whole| Ok(part(whole, read))))
            .collect();
        let missing: Vec<usize> = (0..reads.len()).filter(|index| results[*index].is_none()).collect();
        self.find_starts(missing.iter().map(|index| reads[*index].file)).await;
        let wanted = |index: usize| (index, self.fetch_for(&reads[index]));
        let (mut fetches, mut fresh) = (IndexMap::new(), IndexMap::new());
        for (index, fetch) in missing.into_iter().map(wanted) {
            match fetch {
                Ok(fetch) => fetches.entry((reads[index].file, fetch.range)).or_insert(Vec::new()).push(index),
                Err(error) => results[index] = Some(Err(error)),
            }
        }
        let ranges = Vec::from_iter(fetches.keys().map(|(_, range)| Read { file: self.archive, range: range.clone() }));
        for (((file, _), indexes), fetched) in fetches.into_iter().zip(self.outer.read(&ranges).await) {
            let is_deflated = self.entries[file].method == ZipMethod::Deflated;
            let bytes = match fetched {
                Ok(input) if is_deflated => {
                    self.inflate(file, input).await.inspect(|whole| _ = fresh.insert(file, whole.clone()))
                }
                other => other,
            };
            for index in indexes {
                results[index] =
                    Some(bytes.clone().map(|bytes| if is_deflated { part(&bytes, &reads[index]) } else { bytes }));
            }
        }
        self.keep(fresh);
        results.into_iter().flatten().collect()
    }
}

impl Storage for Zip {
    fn size(&self, file: FileId) -> u64 {
        self.entries[file].size
    }

    fn modified(&self, file: FileId) -> Option<i64> {
        self.entries[file].modified
    }

    fn inflates(&self) -> bool {
        true
    }

    fn read<'a>(&'a self, mut reads: &'a [Read]) -> LocalBoxFuture<'a, Vec<Result<Bytes, FileError>>> {
        let read_all = async move {
            let mut results = Vec::with_capacity(reads.len());
            while !reads.is_empty() {
                let mut room = BYTES_PER_FETCH;
                let has_room = |read: &&Read| {
                    let (entry, had_room) = (&self.entries[read.file], room > 0);
                    room = room.saturating_sub(if entry.method == ZipMethod::Stored { 0 } else { entry.size });
                    had_room
                };
                let (some, rest) = reads.split_at(reads.iter().take_while(has_room).count());
                results.extend(self.read_some(some).await);
                reads = rest;
            }
            results
        };
        read_all.boxed_local()
    }
}
