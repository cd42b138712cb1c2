//! A source whose files are held in memory.

use bytes::Bytes;
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::{FileId, Read, Source, Storage};
use crate::model::FileError;

struct Memory(Vec<(Bytes, Option<i64>)>);

impl Storage for Memory {
    fn size(&self, file: FileId) -> u64 {
        self.0[file].0.len() as u64
    }

    fn modified(&self, file: FileId) -> Option<i64> {
        self.0[file].1
    }

    fn read<'a>(&'a self, reads: &'a [Read]) -> LocalBoxFuture<'a, Vec<Result<Bytes, FileError>>> {
        let slice = |read: &Read| Ok(self.0[read.file].0.slice(read.range.start as usize..read.range.end as usize));
        futures::future::ready(reads.iter().map(slice).collect()).boxed_local()
    }
}

impl Source {
    pub fn in_memory(files: impl IntoIterator<Item = (String, Bytes)>) -> Source {
        Source::in_memory_with_times(files.into_iter().map(|(path, bytes)| (path, bytes, None)))
    }

    pub fn in_memory_with_times(files: impl IntoIterator<Item = (String, Bytes, Option<i64>)>) -> Source {
        let (paths, contents) = files.into_iter().map(|(path, bytes, modified)| (path, (bytes, modified))).unzip();
        Source::new(paths, Memory(contents))
    }
}
