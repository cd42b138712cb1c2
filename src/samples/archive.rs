//! Packs a sample into a zip. Parquet is already compressed, so the files are stored uncompressed.

use std::io::Write;

use bytes::Bytes;
use rawzip::time::UtcDateTime;
use rawzip::{Error, ZipArchiveWriter};

/// Takes each file's path, bytes and time in epoch milliseconds.
pub fn zip(files: &[(String, Bytes, i64)]) -> Result<Vec<u8>, Error> {
    let room = files.iter().map(|(path, bytes, _)| bytes.len() + 2 * path.len() + 200).sum();
    let mut archive = ZipArchiveWriter::new(Vec::with_capacity(room));
    for (path, bytes, time) in files {
        let (mut entry, config) =
            archive.new_file(path.as_str()).last_modified(UtcDateTime::from_unix(time / 1000)).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    archive.finish()
}
