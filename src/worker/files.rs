//! The user's files as a [`Source`]. They are only ever sliced and read.

use std::cell::OnceCell;

use bytes::Bytes;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use js_sys::{Array, Uint8Array};
use skipmap::protocol::FileFault;
use skipmap::source::{FileId, Read, Source, Storage};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

/// Small reads are joined into one, since each has a fixed cost that dwarfs its bytes.
const READS_PER_JOIN: usize = 250;

/// Files on their way in, a batch at a time.
#[derive(Default)]
pub struct Handed {
    paths: Vec<String>,
    files: BrowserFiles,
}

impl Handed {
    pub fn add(&mut self, paths: Vec<String>, files: &Array) {
        self.paths.extend(paths);
        self.files.0.extend(files.iter().map(|file| (file.unchecked_into(), OnceCell::new())));
    }

    pub fn into_source(self) -> Source {
        Source::new(self.paths, self.files)
    }
}

/// Each with its size, once asked for: asking blocks on the disk.
#[derive(Default)]
struct BrowserFiles(Vec<(File, OnceCell<u64>)>);

impl BrowserFiles {
    async fn read_joined(&self, reads: &[Read]) -> Result<Vec<Bytes>, JsValue> {
        // Each slice costs a message to the browser's own process.
        let slice = |read: &Read| match &self.0[read.file].0 {
            file if read.range == (0..self.size(read.file)) => Ok(Blob::from(file.clone())),
            file => file.slice_with_f64_and_f64(read.range.start as f64, read.range.end as f64),
        };
        let slices: Array = reads.iter().map(slice).collect::<Result<_, _>>()?;
        let joined = Blob::new_with_blob_sequence(&slices)?;
        let mut bytes = Bytes::from(Uint8Array::new(&JsFuture::from(joined.array_buffer()).await?).to_vec());
        let lengths = reads.iter().map(|read| read.range.end - read.range.start);
        if lengths.clone().sum::<u64>() != bytes.len() as u64 {
            return Err(JsValue::NULL);
        }
        Ok(lengths.map(|length| bytes.split_to(length as usize)).collect())
    }

    /// One bad file fails the joined read, so then each is tried alone.
    async fn read_each(&self, reads: &[Read]) -> Vec<Result<Bytes, FileFault>> {
        if let Ok(all) = self.read_joined(reads).await {
            return all.into_iter().map(Ok).collect();
        }
        let alone = join_all(reads.chunks(1).map(|read| self.read_joined(read))).await;
        alone
            .into_iter()
            .map(|bytes| bytes.ok().and_then(|mut bytes| bytes.pop()).ok_or(FileFault::Unreadable))
            .collect()
    }
}

impl Storage for BrowserFiles {
    fn size(&self, file: FileId) -> u64 {
        let (file, size) = &self.0[file];
        *size.get_or_init(|| file.size() as u64)
    }

    fn modified(&self, file: FileId) -> Option<i64> {
        Some(self.0[file].0.last_modified() as i64)
    }

    fn read<'a>(&'a self, reads: &'a [Read]) -> LocalBoxFuture<'a, Vec<Result<Bytes, FileFault>>> {
        join_all(reads.chunks(READS_PER_JOIN).map(|reads| self.read_each(reads)))
            .map(|results| results.concat())
            .boxed_local()
    }
}
