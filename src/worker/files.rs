//! The user's files as a [`Source`]. They are only ever sliced and read.

use std::cell::OnceCell;
use std::ops::Range;

use bytes::Bytes;
use futures::future::{LocalBoxFuture, join_all};
use futures::stream::{LocalBoxStream, try_unfold};
use futures::{FutureExt, StreamExt};
use js_sys::{Array, ArrayBuffer, Uint8Array};
use skipmap::model::FileError;
use skipmap::storage::{FileId, Pieces, Read, Source, Storage};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, File, ReadableStreamByobReader, ReadableStreamReadResult};

/// Small reads are joined into one, since each has a fixed cost that dwarfs its bytes.
const READS_PER_JOIN: usize = 250;
/// Reading this much between two ranges of a file takes less time than another slice.
const LONGEST_GAP: u64 = 64 << 10;
const FILE_BUFFER_BYTES: u32 = 4 << 20;
/// Reads of this size or more are streamed, through a buffer of this size.
const RANGE_BUFFER_BYTES: u32 = 256 << 10;

/// The files of one request, which arrive from the page in batches.
#[derive(Default)]
pub struct IncomingFiles {
    paths: Vec<String>,
    files: BrowserFiles,
}

impl IncomingFiles {
    pub fn add(&mut self, paths: Vec<String>, files: &Array) {
        self.paths.extend(paths);
        self.files.0.extend(files.iter().map(|file| (file.unchecked_into(), OnceCell::new())));
    }

    pub fn into_source(self) -> Source {
        Source::new(self.paths, self.files)
    }
}

/// Each file with its size. The size is fetched on first use, because that blocks on the disk.
#[derive(Default)]
struct BrowserFiles(Vec<(File, OnceCell<u64>)>);

/// Streams `blob` through one buffer, since new memory is slow to fill and is freed late. Not every browser can.
fn pieces(blob: &Blob, buffer_bytes: u32) -> Option<LocalBoxStream<'static, Result<Uint8Array, JsValue>>> {
    let reader = ReadableStreamByobReader::new(&blob.stream()).ok()?;
    let next = async |(reader, buffer): (ReadableStreamByobReader, ArrayBuffer)| {
        let read = JsFuture::from(reader.read_with_array_buffer_view(&Uint8Array::new(&buffer))).await?;
        let read: ReadableStreamReadResult = read.unchecked_into();
        let piece = (read.get_done() != Some(true)).then(|| read.get_value().unchecked_into::<Uint8Array>());
        Ok(piece.map(|piece| (piece.clone(), (reader, piece.buffer()))))
    };
    Some(try_unfold((reader, ArrayBuffer::new(buffer_bytes)), next).boxed_local())
}

async fn contents(blob: Blob, length: u64) -> Result<Vec<u8>, JsValue> {
    let is_long = length >= RANGE_BUFFER_BYTES.into();
    let Some(mut pieces) = is_long.then(|| pieces(&blob, RANGE_BUFFER_BYTES)).flatten() else {
        return Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?).to_vec());
    };
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length.try_into().unwrap_or(usize::MAX)).map_err(|_| JsValue::NULL)?;
    while let Some(piece) = pieces.next().await.transpose()? {
        let start = bytes.len();
        bytes.resize(start + piece.length() as usize, 0);
        piece.copy_to(&mut bytes[start..]);
    }
    Ok(bytes)
}

impl BrowserFiles {
    async fn read_joined(&self, reads: &[Read]) -> Result<Vec<Bytes>, JsValue> {
        let is_near =
            |a: &Read, b: &Read| a.file == b.file && (a.range.end..=a.range.end + LONGEST_GAP).contains(&b.range.start);
        let runs =
            Vec::from_iter(reads.chunk_by(is_near).map(|run| (run, run[0].range.start..run[run.len() - 1].range.end)));
        // Each slice costs a message to the browser's own process, and so does joining them.
        let slice = |(run, range): &(&[Read], Range<u64>)| match &self.0[run[0].file].0 {
            file if *range == (0..self.size(run[0].file)) => Ok(Blob::from(file.clone())),
            file => file.slice_with_f64_and_f64(range.start as f64, range.end as f64),
        };
        let joined = match &runs[..] {
            [only] => slice(only)?,
            _ => Blob::new_with_blob_sequence(&runs.iter().map(slice).collect::<Result<Array, _>>()?.into())?,
        };
        let length = runs.iter().map(|(_, range)| range.end - range.start).sum();
        // In a task of its own, each piece that arrives does not wake the whole request. The browser would take those
        // calls for a hot loop, and spend a core on optimizing the request's large functions.
        let (reading, read) = contents(joined, length).remote_handle();
        spawn_local(reading);
        let mut bytes = Bytes::from(read.await?);
        if length != bytes.len() as u64 {
            return Err(JsValue::NULL);
        }
        let parts = runs.into_iter().flat_map(|(run, Range { start, end })| {
            let whole = bytes.split_to((end - start) as usize);
            run.iter()
                .map(move |read| whole.slice((read.range.start - start) as usize..(read.range.end - start) as usize))
        });
        Ok(parts.collect())
    }

    /// One bad file fails the joined read, so then each is tried alone.
    async fn read_each(&self, reads: &[Read]) -> Vec<Result<Bytes, FileError>> {
        if let Ok(all) = self.read_joined(reads).await {
            return all.into_iter().map(Ok).collect();
        }
        let alone = join_all(reads.chunks(1).map(|read| self.read_joined(read))).await;
        alone
            .into_iter()
            .map(|bytes| bytes.ok().and_then(|mut bytes| bytes.pop()).ok_or(FileError::Unreadable))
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

    fn stream(&self, file: FileId) -> Option<Pieces<'_>> {
        let copied = |piece: Result<Uint8Array, _>| Ok(piece.map_err(|_| FileError::Unreadable)?.to_vec().into());
        Some(pieces(&self.0[file].0, FILE_BUFFER_BYTES)?.map(copied).boxed_local())
    }

    fn read<'a>(&'a self, reads: &'a [Read]) -> LocalBoxFuture<'a, Vec<Result<Bytes, FileError>>> {
        join_all(reads.chunks(READS_PER_JOIN).map(|reads| self.read_each(reads)))
            .map(|results| results.concat())
            .boxed_local()
    }
}
