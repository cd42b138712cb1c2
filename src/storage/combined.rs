//! Combines files from several sources into one source, under new paths.

use bytes::Bytes;
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::{FileId, Read, Source, Storage};
use crate::model::FileError;

struct Combined {
    sources: Vec<Source>,
    files: Vec<(usize, FileId)>,
}

impl Source {
    /// Takes each source with the files that are wanted of it, and their new paths.
    pub fn combined(parts: Vec<(Source, Vec<(FileId, String)>)>) -> Source {
        let (sources, picks): (_, Vec<_>) = parts.into_iter().unzip();
        let of_part = |(part, picks): (usize, Vec<(FileId, String)>)| {
            picks.into_iter().map(move |(file, path)| (path, (part, file)))
        };
        let (paths, files) = picks.into_iter().enumerate().flat_map(of_part).unzip();
        Source::new(paths, Combined { sources, files })
    }
}

impl Storage for Combined {
    fn size(&self, file: FileId) -> u64 {
        let (part, file) = self.files[file];
        self.sources[part].size(file)
    }

    fn modified(&self, file: FileId) -> Option<i64> {
        let (part, file) = self.files[file];
        self.sources[part].modified(file)
    }

    fn inflates(&self) -> bool {
        self.sources.iter().any(|source| source.storage.inflates())
    }

    fn read<'a>(&'a self, reads: &'a [Read]) -> LocalBoxFuture<'a, Vec<Result<Bytes, FileError>>> {
        let read_all = async move {
            let mut results = Vec::with_capacity(reads.len());
            for run in reads.chunk_by(|a, b| self.files[a.file].0 == self.files[b.file].0) {
                let inner =
                    Vec::from_iter(run.iter().map(|read| Read { file: self.files[read.file].1, ..read.clone() }));
                results.extend(self.sources[self.files[run[0].file].0].read(&inner).await);
            }
            results
        };
        read_all.boxed_local()
    }
}
