//! Reads the log's JSON files. Each read has a fixed cost in a browser, so the first few megabytes are kept: the history
//! and the workload read the same commits as the snapshot.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::vec;

use bytes::Bytes;

use crate::model::{FileError, MIB, limits};
use crate::storage::{FileId, Read, ReadAhead, Source};

const MOST_BYTES_KEPT: u64 = 4 * MIB;

#[derive(Default)]
pub struct CommitTexts {
    kept: RefCell<BTreeMap<FileId, Bytes>>,
    kept_bytes: Cell<u64>,
}

pub struct CommitReader<'a> {
    texts: &'a CommitTexts,
    /// Each with its text, if that was kept.
    files: vec::IntoIter<(FileId, Option<Bytes>)>,
    others: ReadAhead<'a>,
}

impl CommitTexts {
    /// A file that is too large is given as empty, and its parser then reports it.
    pub fn read<'a>(&'a self, source: &'a Source, files: impl IntoIterator<Item = FileId>) -> CommitReader<'a> {
        let files = Vec::from_iter(files.into_iter().map(|file| (file, self.kept.borrow().get(&file).cloned())));
        let others = Vec::from_iter(files.iter().filter(|(_, text)| text.is_none()).map(|(file, _)| *file));
        let read = |file| match source.size(file) {
            ..=limits::COMMIT_BYTES => source.whole(file),
            _ => Read { file, range: 0..0 },
        };
        CommitReader { texts: self, files: files.into_iter(), others: source.read_ahead(others.into_iter().map(read)) }
    }

    pub fn forget(&self) {
        self.kept.take();
        self.kept_bytes.take();
    }
}

impl CommitReader<'_> {
    pub async fn next(&mut self) -> Result<Bytes, FileError> {
        let (file, kept) = self.files.next().ok_or(FileError::Unreadable)?;
        if let Some(text) = kept {
            return Ok(text);
        }
        let text = self.others.next().await?;
        let bytes = self.texts.kept_bytes.get() + text.len() as u64;
        if bytes <= MOST_BYTES_KEPT {
            self.texts.kept_bytes.set(bytes);
            self.texts.kept.borrow_mut().insert(file, text.clone());
        }
        Ok(text)
    }
}
