//! Fetches Parquet footers, and diagnoses files that have none.

use std::cell::Cell;

use bytes::Bytes;

use super::footer::Footer;
use super::footer_index::{FooterIndex, SkimFooter};
use crate::model::{Error, FileError, Job, Task, divide, limits};
use crate::storage::{FileId, Read, Source};

/// The size of the first read, which holds most footers. A file up to twice as long is read whole, which is quicker.
/// A longer footer takes a second read.
const TAIL_BYTES: u64 = 16 << 10;
/// A second request costs more than a second read, so of a remote file more is read at first, by its size.
const BYTES_PER_FOOTER_BYTE: u64 = 4096;
const MOST_REMOTE_TAIL_BYTES: u64 = 256 << 10;
/// The size of the footer's length field and the closing `PAR1`.
const ENDING: usize = 8;
pub const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub async fn read_footers(
    source: &Source,
    files: &[FileId],
    job: &dyn Job,
) -> Result<Vec<Result<Footer, FileError>>, Error> {
    let mut footers = Vec::from_iter(files.iter().map(|_| Err(FileError::Truncated)));
    each_footer(source, files, job, &mut |index, footer| footers[index] = footer).await?;
    Ok(footers)
}

/// Gives `visit` the position and the footer of each of `files`. Those that take a second read come last.
pub async fn each_footer(
    source: &Source,
    files: &[FileId],
    job: &dyn Job,
    visit: &mut dyn FnMut(usize, Result<Footer, FileError>),
) -> Result<(), Error> {
    let first_guess = |file: FileId| match source.size(file) {
        size if size <= 2 * TAIL_BYTES => size,
        size if source.is_remote() => (size / BYTES_PER_FOOTER_BYTE).clamp(TAIL_BYTES, MOST_REMOTE_TAIL_BYTES),
        _ => TAIL_BYTES,
    };
    let (mut wanted, done, mut previous) =
        (Vec::from_iter((0..files.len()).map(|index| (index, None))), Cell::new(0), None);
    while !wanted.is_empty() {
        let reads = wanted.iter().map(|&(index, length): &(usize, Option<u64>)| {
            last_bytes(source, files[index], length.unwrap_or_else(|| first_guess(files[index])))
        });
        let (mut tails, mut unread, mut longer) = (source.read_ahead(reads), wanted.iter(), Vec::new());
        let next = async || {
            for &(index, asked) in unread.by_ref() {
                job.pause(Task::Footers.at(done.get(), files.len())).await?;
                let (file, tail) = (files[index], tails.next().await);
                let found =
                    async { Ok((footer_length(source, file, tail.as_ref().map_err(Clone::clone)?).await?, tail?)) };
                let bytes = match found.await {
                    Ok((length, tail)) if length <= tail.len() as u64 => {
                        Ok(tail.slice(tail.len() - length as usize..tail.len() - ENDING))
                    }
                    Ok((length, _)) if asked.is_none() => {
                        longer.push((index, Some(length)));
                        continue;
                    }
                    other => Err(other.err().unwrap_or(FileError::Truncated)),
                };
                return Ok(Some(((index, bytes.clone()), SkimFooter(bytes.unwrap_or_default()))));
            }
            Ok(None)
        };
        let parse = async |(index, bytes): &(usize, Result<Bytes, FileError>), skimmed: Option<FooterIndex>| {
            let footer = bytes.clone().and_then(|bytes| {
                let skimmed = skimmed.ok_or_else(|| FileError::damaged("Parquet footer"))?;
                Footer::parse((files[*index], source.size(files[*index])), bytes, skimmed, previous.as_ref())
            });
            footer.iter().for_each(|footer| previous = Some(footer.header.clone()));
            visit(*index, footer);
            done.set(done.get() + 1);
            Ok(())
        };
        divide(job, next, parse).await?;
        drop(tails);
        wanted = longer;
    }
    Ok(())
}

fn last_bytes(source: &Source, file: FileId, count: u64) -> Read {
    Read { file, range: source.size(file).saturating_sub(count).max(source.readable_from(file))..source.size(file) }
}

/// The footer's length, including the last [`ENDING`] bytes.
async fn footer_length(source: &Source, file: FileId, tail: &[u8]) -> Result<u64, FileError> {
    let size = source.size(file);
    match tail.last_chunk::<ENDING>() {
        Some(&[a, b, c, d, b'P', b'A', b'R', b'1']) => {
            match u64::from(u32::from_le_bytes([a, b, c, d])) + ENDING as u64 {
                length if length > size - source.readable_from(file) => Err(FileError::Truncated),
                length if length > limits::FOOTER_BYTES => Err(FileError::FooterTooLarge),
                length => Ok(length),
            }
        }
        Some([.., b'P', b'A', b'R', b'E']) => Err(FileError::Encrypted),
        _ => Err(diagnose(&source.read_one(Read { file, range: 0..size.min(512) }).await?)),
    }
}

fn diagnose(head: &[u8]) -> FileError {
    match head {
        [] => FileError::Empty,
        _ if head.starts_with(b"PAR1") || head.iter().all(|byte| *byte == 0) => FileError::Truncated,
        _ if head.starts_with(LFS_POINTER) => FileError::LfsPointer,
        _ if head.starts_with(b"PK\x03\x04") => FileError::Zip,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => FileError::Text,
        _ if head.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace()) => FileError::Text,
        _ => FileError::NotParquet,
    }
}
