//! Picked and dropped files, each with its path.

use futures::future::join_all;
use js_sys::{Array, Promise, Reflect};
use skipmap::model::{Error, FileError, Task};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

use crate::worker_client::RequestHandle;

pub type PickedFiles = Vec<(String, File)>;

/// From an array or a `FileList`. `None` if it holds anything but files.
pub fn picked(list: &JsValue) -> Option<PickedFiles> {
    let relative_path = JsValue::from("webkitRelativePath");
    let with_path = |item: JsValue| {
        let file: File = item.dyn_into().ok()?;
        let path = Reflect::get(&file, &relative_path).ok().and_then(|path| path.as_string());
        Some((path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), file))
    };
    list.is_object().then(|| Array::from(list).iter().map(with_path).collect())?
}

/// Must be called during the drop event. Entries are used, since directory handles leave out some names.
pub fn dropped(transfer: &DataTransfer) -> Vec<FileSystemEntry> {
    let items = transfer.items();
    (0..items.length()).filter_map(|index| items.get(index)?.webkit_get_as_entry().ok()?).collect()
}

/// Every file in and below `entries`. A folder that cannot be listed fails it all, since a table would be incomplete.
pub async fn list(mut entries: Vec<FileSystemEntry>, handle: &RequestHandle) -> Result<PickedFiles, Error> {
    const OPENED_AT_ONCE: usize = 64;
    let mut files = Vec::new();
    while !entries.is_empty() {
        let batch = entries.split_off(entries.len().saturating_sub(OPENED_AT_ONCE));
        for (entry, contents) in batch.iter().zip(join_all(batch.iter().map(contents)).await) {
            let path = entry.full_path().trim_start_matches('/').to_owned();
            match contents.map_err(|_| FileError::Unreadable.at(&path))? {
                Contents::File(file) => files.push((path, file)),
                Contents::Folder(inside) => entries.extend(inside),
            }
        }
        handle.report(Task::Listing.at(files.len(), 0))?;
    }
    Ok(files)
}

enum Contents {
    File(File),
    Folder(Vec<FileSystemEntry>),
}

async fn contents(entry: &FileSystemEntry) -> Result<Contents, JsValue> {
    if entry.is_file() {
        let entry: &FileSystemFileEntry = entry.unchecked_ref();
        let file = Promise::new(&mut |resolve, reject| entry.file_with_callback_and_callback(&resolve, &reject));
        return Ok(Contents::File(JsFuture::from(file).await?.unchecked_into()));
    }
    let (reader, mut inside) = (entry.unchecked_ref::<FileSystemDirectoryEntry>().create_reader(), Vec::new());
    // Each `readEntries` call returns one batch, and an empty batch marks the end.
    loop {
        let next = Promise::new(&mut |resolve, reject| {
            let _ = reader
                .read_entries_with_callback_and_callback(&resolve, &reject)
                .map_err(|error| reject.call1(&JsValue::NULL, &error));
        });
        let more = Array::from(&JsFuture::from(next).await?);
        if more.length() == 0 {
            return Ok(Contents::Folder(inside));
        }
        inside.extend(more.iter().map(JsCast::unchecked_into));
    }
}
