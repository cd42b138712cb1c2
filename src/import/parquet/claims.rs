//! What a footer or a page says that it holds, checked before the `parquet` crate sets memory aside for it.

use super::thrift::{STRUCT, Walker};
use crate::model::{FileFault, limits};

const DICTIONARY_ENCODINGS: [u64; 2] = [2, 8];

/// The crate builds a schema by recursion, and reserves room for as many children as an element claims.
pub fn check_schema(footer: &[u8]) -> Result<(), FileFault> {
    let mut children: Vec<i64> = Vec::new();
    let mut note = |path: &[i64], number: Option<i64>| match (path, number) {
        ([2], None) => children.push(0),
        ([2, 5], Some(count)) => children.last_mut().into_iter().for_each(|last| *last = count),
        _ => {}
    };
    Walker::new(footer, &mut note).fields_until(2).ok_or_else(|| FileFault::damaged("Parquet schema"))?;
    let mut open: Vec<i64> = Vec::new();
    for &count in &children {
        while open.pop_if(|left| *left == 0).is_some() {}
        open.last_mut().into_iter().for_each(|left| *left -= 1);
        open.push(count);
        if !(0..children.len() as i64).contains(&count) {
            return Err(FileFault::damaged("Parquet schema"));
        }
        if open.len() > limits::SCHEMA_DEPTH + 2 {
            return Err(FileFault::TooDeep);
        }
    }
    Ok(())
}

/// Goes through the pages that `chunk` starts with. One that makes no sense is left for the decoder to name.
pub fn check_pages(mut chunk: &[u8], most_bytes: u64) -> Result<(), FileFault> {
    let mut has_dictionary = false;
    loop {
        let [mut size, mut stored, mut entries, mut encoding] = [0; 4];
        let mut note = |path: &[i64], number: Option<i64>| match (path, number) {
            ([2], Some(number)) => size = number as u64,
            ([3], Some(number)) => stored = number as u64,
            ([7, 1], Some(number)) => (entries, has_dictionary) = (number as u64, true),
            ([5, 2] | [8, 4], Some(number)) => encoding = number as u64,
            _ => {}
        };
        let mut walker = Walker::new(chunk, &mut note);
        let Some(rest) = walker.value(STRUCT, 0).map(|()| walker.input) else { return Ok(()) };
        if size > most_bytes {
            return Err(FileFault::PageTooLarge);
        }
        // An entry of a dictionary takes a bit at the least.
        if entries > size.max(stored).saturating_mul(8) || (DICTIONARY_ENCODINGS.contains(&encoding) && !has_dictionary)
        {
            return Err(FileFault::damaged("dictionary"));
        }
        let Some(next) = usize::try_from(stored).ok().and_then(|stored| rest.get(stored..)) else { return Ok(()) };
        chunk = next;
    }
}
