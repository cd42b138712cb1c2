//! Access to the user's files: a listing, and ranged reads in batches.

mod ahead;
mod combined;
mod memory;
mod store;
mod tails;
mod zip;
mod zip_directory;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;

use crate::model::{Error, FileError, Value, order_by_value};

pub use ahead::{BYTES_PER_BATCH, ReadAhead};
pub use store::{Http, HttpRequest, HttpResponse, Network, StoreAddress};
pub use tails::FileTail;

/// A file's position in the listing.
pub type FileId = usize;

#[derive(Clone, Debug)]
pub struct Read {
    pub file: FileId,
    pub range: Range<u64>,
}

pub type Pieces<'a> = LocalBoxStream<'a, Result<Bytes, FileError>>;

/// A backend that holds files' bytes. Each read has a fixed cost in a browser, so reads come in batches.
pub trait Storage {
    fn size(&self, file: FileId) -> u64;

    /// The file's modification time, in epoch milliseconds.
    fn modified(&self, _: FileId) -> Option<i64> {
        None
    }

    /// The offset of the first available byte. It is above 0 where only the end of a file is available.
    fn readable_from(&self, _: FileId) -> u64 {
        0
    }

    /// Whether a read may decompress a whole file. Concurrent reads would each repeat that work.
    fn inflates(&self) -> bool {
        false
    }

    /// Whether each read is a request over the network.
    fn is_remote(&self) -> bool {
        false
    }

    fn unlisted(&self) -> Option<&dyn Unlisted> {
        None
    }

    /// The name of the metadata file that the user pointed to, if this is the folder of its table.
    fn named_file(&self) -> Option<&str> {
        None
    }

    /// A whole file in pieces, where the backend has a quicker way to those than ranged reads.
    fn stream(&self, _: FileId) -> Option<Pieces<'_>> {
        None
    }

    /// One result for each read, in order. Every range lies within its file.
    fn read<'a>(&'a self, reads: &'a [Read]) -> LocalBoxFuture<'a, Vec<Result<Bytes, FileError>>>;
}

/// A folder that cannot be listed, so that its files must be asked for by name. No path leads out of it.
pub trait Unlisted {
    fn root(&self) -> String;

    /// Adds those of `paths` that are there, and tells which are. With `is_whole`, they are read at the same time.
    fn find<'a>(&'a self, paths: &'a [String], is_whole: bool) -> LocalBoxFuture<'a, Result<Vec<bool>, Error>>;

    /// Adds files that a table's metadata names, with the sizes that it gives, without asking whether they are there.
    fn assume(&self, files: &mut dyn Iterator<Item = (String, u64)>);

    /// The files that have been added. Each keeps its id as more are.
    fn known(&self) -> Source;

    /// What to report if no table is found.
    fn nothing_found(&self) -> Error;
}

#[derive(Clone)]
pub struct Source {
    paths: Rc<[String]>,
    storage: Rc<dyn Storage>,
    /// The files in the order of their paths.
    by_path: Rc<OnceCell<Vec<FileId>>>,
}

impl Source {
    pub fn new(paths: Vec<String>, storage: impl Storage + 'static) -> Self {
        Source { paths: paths.into(), storage: Rc::new(storage), by_path: Rc::default() }
    }

    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// The files in `folder` and below it, in the listing's order, each with its path from there. A lakehouse asks this
    /// for each of its tables, so it does not go through all the paths.
    pub fn below(&self, folder: &str) -> Vec<(FileId, &str)> {
        let path = |file: usize| Some(Value::Bytes(self.paths[file].as_bytes().into()));
        let sorted = self.by_path.get_or_init(|| order_by_value(self.paths.len(), &path));
        let rest = &sorted[sorted.partition_point(|file| *self.paths[*file] < *folder)..];
        let mut files = rest[..rest.partition_point(|file| self.paths[*file].starts_with(folder))].to_vec();
        files.sort_unstable();
        files.into_iter().map(|file| (file, &self.paths[file][folder.len()..])).collect()
    }

    pub fn size(&self, file: FileId) -> u64 {
        self.storage.size(file)
    }

    /// The file's modification time, in epoch milliseconds. Files made in memory may have none.
    pub fn modified(&self, file: FileId) -> Option<i64> {
        self.storage.modified(file)
    }

    pub fn readable_from(&self, file: FileId) -> u64 {
        self.storage.readable_from(file)
    }

    pub fn is_remote(&self) -> bool {
        self.storage.is_remote()
    }

    /// Set if the paths are only those that were asked for by name.
    pub fn unlisted(&self) -> Option<&dyn Unlisted> {
        self.storage.unlisted()
    }

    pub fn named_file(&self) -> Option<&str> {
        self.storage.named_file()
    }

    pub fn whole(&self, file: FileId) -> Read {
        Read { file, range: 0..self.size(file) }
    }

    /// Ranges come from the files' own metadata, so one that overruns its file fails before anything is allocated.
    pub async fn read(&self, reads: &[Read]) -> Vec<Result<Bytes, FileError>> {
        let fits = |read: &Read| read.range.start <= read.range.end && read.range.end <= self.size(read.file);
        let valid: Vec<Read> = reads.iter().filter(|read| fits(read)).cloned().collect();
        let mut results = if valid.is_empty() { Vec::new() } else { self.storage.read(&valid).await }.into_iter();
        let result = |read| {
            if fits(read) { results.next().unwrap_or(Err(FileError::Unreadable)) } else { Err(FileError::Truncated) }
        };
        reads.iter().map(result).collect()
    }

    pub async fn read_one(&self, read: Read) -> Result<Bytes, FileError> {
        self.read(&[read]).await.pop().unwrap_or(Err(FileError::Unreadable))
    }
}
