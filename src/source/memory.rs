use bytes::Bytes;
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::{FileId, Read, Source, Storage};
use crate::model::FileFault;

struct Memory(Vec<Bytes>);

impl Storage for Memory {
    fn size(&self, file: FileId) -> u64 {
        self.0[file].len() as u64
    }

    fn read<'a>(&'a self, reads: &'a [Read]) -> LocalBoxFuture<'a, Vec<Result<Bytes, FileFault>>> {
        let slice = |read: &Read| Ok(self.0[read.file].slice(read.range.start as usize..read.range.end as usize));
        futures::future::ready(reads.iter().map(slice).collect()).boxed_local()
    }
}

impl Source {
    pub fn in_memory(files: impl IntoIterator<Item = (String, Bytes)>) -> Source {
        let (paths, contents) = files.into_iter().unzip();
        Source::new(paths, Memory(contents))
    }
}
