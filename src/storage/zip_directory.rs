//! Reads a zip archive's central directory.

use bytes::Bytes;
use rawzip::time::{UtcDateTime, ZipDateTimeKind};
use rawzip::{CompressionMethod, ReaderAt, ZipFileHeaderRecord, ZipLocator};

use super::{FileId, Read, Source};
use crate::model::{Error, FileError, Job, Task, limits};

/// Enough bytes for the records that end an archive, with the longest possible comment.
const TAIL_BYTES: u64 = 128 << 10;
const ENTRIES_PER_PAUSE: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum ZipMethod {
    Stored,
    Deflated,
}

pub struct ZipEntry {
    /// The offset of the entry's local header in the archive.
    pub header: u64,
    pub method: ZipMethod,
    pub compressed: u64,
    pub size: u64,
    pub checksum: u32,
    pub modified: Option<i64>,
}

/// The last bytes of the archive, at their real offsets. The zip reader is synchronous, so they are fetched first.
struct ZipTail {
    start: u64,
    bytes: Bytes,
}

impl ReaderAt for ZipTail {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<usize> {
        offset.checked_sub(self.start).map_or(Ok(0), |offset| self.bytes.read_at(buffer, offset))
    }
}

fn entry(record: &ZipFileHeaderRecord) -> Result<ZipEntry, FileError> {
    let method = match record.compression_method() {
        _ if record.flags().is_encrypted() => return Err(FileError::ZipMethod),
        CompressionMethod::STORE => ZipMethod::Stored,
        CompressionMethod::DEFLATE => ZipMethod::Deflated,
        _ => return Err(FileError::ZipMethod),
    };
    let (compressed, size) = (record.compressed_size_hint(), record.uncompressed_size_hint());
    if size > limits::BYTES_IN_A_FILE || (method == ZipMethod::Stored && compressed != size) {
        return Err(FileError::damaged("zip entry size"));
    }
    // A time with no time zone is read as UTC. VACUUM notices if that disagrees with the log.
    let seconds = match record.last_modified() {
        ZipDateTimeKind::Utc(time) => Some(time.to_unix()),
        ZipDateTimeKind::Local(time) => {
            let (date, clock) = ([time.month(), time.day()], [time.hour(), time.minute(), time.second()]);
            let time = UtcDateTime::from_components(time.year(), date[0], date[1], clock[0], clock[1], clock[2], 0);
            time.map(|time| time.to_unix())
        }
    };
    let (header, checksum) = (record.local_header_offset(), record.crc32());
    Ok(ZipEntry { header, method, compressed, size, checksum, modified: seconds.map(|seconds| seconds * 1000) })
}

/// The archive's files, each with its path in forward slashes.
pub async fn entries(source: &Source, archive: FileId, job: &dyn Job) -> Result<Vec<(String, ZipEntry)>, Error> {
    let (size, failed) = (source.size(archive), |error: FileError| error.at(&source.paths()[archive]));
    let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let mut locate = async |start: u64| {
        let bytes = source.read_one(Read { file: archive, range: start..size }).await?;
        let locator = ZipLocator::new().max_search_space(TAIL_BYTES / 2 + 100);
        locator.locate_in_reader(ZipTail { start, bytes }, &mut buffer, size).map_err(|_| FileError::Truncated)
    };
    let start = size.saturating_sub(TAIL_BYTES);
    let mut directory = locate(start).await.map_err(failed)?;
    if directory.directory_offset() < start {
        if size - directory.directory_offset() > limits::ZIP_DIRECTORY_BYTES {
            return Err(Error::TooManyFiles);
        }
        directory = locate(directory.directory_offset()).await.map_err(failed)?;
    }
    let (mut records, mut entries) = (directory.entries(&mut buffer), Vec::new());
    while let Some(record) = records.next_entry().map_err(|error| failed(FileError::damaged(error)))? {
        let path = String::from_utf8_lossy(record.file_path().as_bytes()).replace('\\', "/");
        if !path.ends_with('/') {
            let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            entries.push((parts.join("/"), entry(&record).map_err(failed)?));
        }
        if entries.len() % ENTRIES_PER_PAUSE == 0 {
            job.pause(Task::Listing.at(entries.len(), 0)).await?;
        }
    }
    Ok(entries)
}
