//! Tables on disk, as the files that a drop would give.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use bytes::Bytes;
use skipmap::storage::Source;

/// A file, or every file below a folder. Paths start with its name.
pub fn read(table: &Path) -> Vec<(String, Bytes)> {
    let (mut files, mut pending) = (Vec::new(), vec![table.to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let name = path.strip_prefix(table.parent().unwrap()).unwrap();
            files.push((name.to_str().unwrap().to_owned(), fs::read(&path).unwrap().into()));
        }
    }
    files
}

/// The same, with their modification times.
pub fn source(table: &Path) -> Source {
    Source::in_memory_with_times(read(table).into_iter().map(|(path, bytes)| {
        let modified = fs::metadata(table.with_file_name(&path)).unwrap().modified().unwrap();
        (path, bytes, Some(modified.duration_since(UNIX_EPOCH).unwrap().as_millis() as i64))
    }))
}

pub fn write(folder: &Path, files: Vec<(String, Bytes)>) {
    for (path, bytes) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}
