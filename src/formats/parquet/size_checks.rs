//! Checks the sizes that a footer or a page header claims, before the `parquet` crate allocates memory for them.

use super::thrift::{STRUCT, Thrift, is_integer};
use crate::model::{FileError, limits};

const DICTIONARY_ENCODINGS: [u64; 2] = [2, 8];

/// The integers of a struct that have these field numbers.
fn integers<const N: usize>(thrift: &mut Thrift, wanted: [i64; N]) -> Option<[u64; N]> {
    let mut found = [0; N];
    thrift.fields(|thrift, number, kind| match wanted.iter().position(|wanted| *wanted == number) {
        Some(index) if is_integer(kind) => thrift.integer().map(|integer| found[index] = integer as u64),
        _ => thrift.skip(kind),
    })?;
    Some(found)
}

/// Checks depth and child counts: the `parquet` crate recurses, and allocates for as many children as are claimed.
pub fn check_schema(elements: &[u8]) -> Result<(), FileError> {
    let (mut thrift, damaged) = (Thrift { rest: elements }, || FileError::damaged("Parquet schema"));
    let (all, mut open) = (thrift.structs().ok_or_else(damaged)?, Vec::new());
    for _ in 0..all {
        let [children] = integers(&mut thrift, [5]).filter(|[children]| *children < all).ok_or_else(damaged)?;
        while open.pop_if(|left| *left == 0).is_some() {}
        open.last_mut().into_iter().for_each(|left| *left -= 1);
        open.push(children);
        if open.len() > limits::SCHEMA_DEPTH + 2 {
            return Err(FileError::TooDeep);
        }
    }
    Ok(())
}

/// Checks the page headers at the start of `chunk`. An unreadable header is left for the decoder to report.
pub fn check_pages(chunk: &[u8], most_bytes: u64) -> Result<(), FileError> {
    let (mut thrift, mut has_dictionary) = (Thrift { rest: chunk }, false);
    loop {
        let [mut size, mut stored, mut entries, mut encoding] = [0; 4];
        let header = thrift.fields(|thrift, number, kind| match (number, kind) {
            (2, _) if is_integer(kind) => thrift.integer().map(|number| size = number as u64),
            (3, _) if is_integer(kind) => thrift.integer().map(|number| stored = number as u64),
            (7, STRUCT) => integers(thrift, [1]).map(|[count]| (entries, has_dictionary) = (count, true)),
            (5, STRUCT) => integers(thrift, [2]).map(|[its]| encoding = its),
            (8, STRUCT) => integers(thrift, [4]).map(|[its]| encoding = its),
            _ => thrift.skip(kind),
        });
        if header.is_none() {
            return Ok(());
        }
        if size > most_bytes {
            return Err(FileError::PageTooLarge);
        }
        // A dictionary entry takes at least one bit.
        if entries > size.max(stored).saturating_mul(8) || (DICTIONARY_ENCODINGS.contains(&encoding) && !has_dictionary)
        {
            return Err(FileError::damaged("dictionary"));
        }
        let Some(rest) = usize::try_from(stored).ok().and_then(|stored| thrift.rest.get(stored..)) else {
            return Ok(());
        };
        thrift.rest = rest;
    }
}
