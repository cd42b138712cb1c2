//! Prefetches a long sequence of reads in batches.

use std::collections::VecDeque;

use bytes::Bytes;
use futures::future::LocalBoxFuture;
use futures::stream::{FuturesOrdered, unfold};
use futures::{FutureExt, StreamExt};

use super::{FileId, Pieces, Read, Source};
use crate::model::FileError;

const READS_PER_BATCH: usize = 250;
/// A batch ends with the read that takes it to this size.
pub const BYTES_PER_BATCH: u64 = 4 << 20;
const BATCHES_UNDER_WAY: usize = 6;
/// Each is many requests, of which a store throttles too many at once.
const REMOTE_BATCHES_UNDER_WAY: usize = 3;
/// A new batch starts only while fewer bytes than this are being read.
const BYTES_UNDER_WAY: u64 = 64 << 20;
type Batch = (u64, Vec<Result<Bytes, FileError>>);

pub struct ReadAhead<'a> {
    source: &'a Source,
    waiting: Box<dyn Iterator<Item = Read> + 'a>,
    under_way: FuturesOrdered<LocalBoxFuture<'a, Batch>>,
    bytes_under_way: u64,
    arrived: VecDeque<Result<Bytes, FileError>>,
}

impl Source {
    /// The first `length` bytes of a file, in pieces.
    pub fn pieces(&self, file: FileId, length: u64) -> Pieces<'_> {
        let starts = (0..length).step_by(BYTES_PER_BATCH as usize);
        let piece = move |start: u64| Read { file, range: start..length.min(start + BYTES_PER_BATCH) };
        let streamed = (length > BYTES_PER_BATCH && length == self.size(file)).then(|| self.storage.stream(file));
        streamed.flatten().unwrap_or_else(|| {
            let (count, ahead) = (starts.clone().count(), self.read_ahead(starts.map(piece)));
            unfold(ahead, async |mut ahead| Some((ahead.next().await, ahead))).take(count).boxed_local()
        })
    }

    pub fn read_ahead<'a>(&'a self, reads: impl Iterator<Item = Read> + 'a) -> ReadAhead<'a> {
        ReadAhead {
            source: self,
            waiting: Box::new(reads.fuse()),
            under_way: FuturesOrdered::new(),
            bytes_under_way: 0,
            arrived: VecDeque::new(),
        }
    }
}

impl ReadAhead<'_> {
    /// The bytes of the next read.
    pub async fn next(&mut self) -> Result<Bytes, FileError> {
        if self.arrived.is_empty() {
            let most = match &self.source.storage {
                storage if storage.inflates() => 1,
                storage if storage.is_remote() => REMOTE_BATCHES_UNDER_WAY,
                _ => BATCHES_UNDER_WAY,
            };
            while self.under_way.len() < most && self.bytes_under_way < BYTES_UNDER_WAY && self.begin_batch() {}
            let (bytes, results) = self.under_way.next().await.unwrap_or_default();
            (self.bytes_under_way, self.arrived) = (self.bytes_under_way - bytes, results.into());
        }
        self.arrived.pop_front().unwrap_or(Err(FileError::Unreadable))
    }

    fn begin_batch(&mut self) -> bool {
        let (source, mut reads, mut bytes) = (self.source, Vec::new(), 0);
        while reads.len() < READS_PER_BATCH
            && bytes < BYTES_PER_BATCH
            && let Some(read) = self.waiting.next()
        {
            bytes += read.range.end.saturating_sub(read.range.start).min(BYTES_UNDER_WAY);
            reads.push(read);
        }
        if reads.is_empty() {
            return false;
        }
        self.bytes_under_way += bytes;
        self.under_way.push_back(async move { (bytes, source.read(&reads).await) }.boxed_local());
        true
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;

    #[test]
    fn gives_what_each_read_alone_would() {
        let mut random = fastrand::Rng::with_seed(2);
        let file = |size: usize| (String::new(), Bytes::from_iter((0..size).map(|at| (at % 251) as u8)));
        let source = Source::in_memory([0, 900, 6 << 20].map(file));
        let any = |_| {
            let (file, start) = (random.usize(..3), random.u64(..1_000));
            let most = if random.u8(..50) == 0 { 7 << 20 } else { 1_000 };
            Read { file, range: start..random.u64(..most) }
        };
        let reads = Vec::from_iter((0..2_000).map(any));
        let mut ahead = source.read_ahead(reads.iter().cloned());
        assert!(reads.iter().all(|read| block_on(ahead.next()) == block_on(source.read_one(read.clone()))));
    }
}
