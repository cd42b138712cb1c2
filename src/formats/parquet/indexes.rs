//! Decodes what is stored outside the footer: dictionaries, bloom filters and page indexes.
//! Each has a byte range to read and a decoder, which returns `None` for anything that cannot be trusted.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageReader};
use parquet::data_type::AsBytes;
use parquet::file::page_index::column_index::{ColumnIndexMetaData as Index, PrimitiveColumnIndex};
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use parquet::file::serialized_reader::SerializedPageReader;

use super::fields::{Field, Lookup};
use super::footer::{DecodedChunk, Footer};
use super::plain_encoding::{StoredForm, StoredType};
use super::size_checks::check_pages;
use super::statistics::RecordedStats;
use crate::model::{Bounds, Column, StatsReading, Type, Value, Values, limits};

/// How much to read where a file omits a dictionary's or bloom filter's length. Writers stop near 1 MiB by default.
const UNSTATED_LENGTH: u64 = 2 << 20;

/// The column chunk of one primitive, non-repeated column in one row group.
#[derive(Clone)]
pub struct Chunk<'a> {
    footer: &'a Footer,
    field: &'a Field,
    metadata: DecodedChunk,
    stored: StoredType,
    wanted: Type,
    filters_every_type: bool,
    group: usize,
}

fn index(offset: i64, length: u64) -> Option<Range<u64>> {
    let start = u64::try_from(offset).ok().filter(|start| *start > 0)?;
    (1..=limits::INDEX_BYTES).contains(&length).then_some(start..start + length)
}

impl Footer {
    pub fn chunk(&self, column: &Column, group: usize) -> Option<Chunk<'_>> {
        let Lookup::Found(field) = self.fields.find(column) else { return None };
        let stored = field.stored.filter(|_| column.ty.is_ordered() && !column.is_uuid)?;
        let metadata = self.column_chunk(group, field.leaves.start).ok()?;
        Some(Chunk {
            footer: self,
            field,
            metadata,
            stored,
            wanted: column.ty,
            filters_every_type: column.filters_every_type,
            group,
        })
    }

    pub fn offset_index_range(&self, group: usize, leaf: usize) -> Option<Range<u64>> {
        let chunk = self.column_chunk(group, leaf).ok()?;
        index(chunk.offset_index_offset()?, chunk.offset_index_length()?.try_into().ok()?)
    }
}

impl Chunk<'_> {
    pub fn bounds(&self) -> Bounds<'static> {
        self.footer.chunk_bounds(self.field, self.wanted, self.group).proven
    }

    pub fn spark_filters(&self) -> bool {
        self.stored.spark_filters(self.wanted) || (self.filters_every_type && !self.is_int96())
    }

    pub fn is_int96(&self) -> bool {
        self.stored.form == StoredForm::Int96
    }

    fn stores_values_as_read(&self) -> bool {
        self.stored.is_exact() && !(self.wanted.is_time() && self.footer.writer.julian_calendar)
    }

    /// The dictionary's byte range, if every data page uses it. Writers may fall back to plain pages midway.
    pub fn dictionary_range(&self) -> Option<Range<u64>> {
        let chunk = &self.metadata;
        let complete = match chunk.page_encoding_stats_mask() {
            Some(pages) => pages.is_only(Encoding::PLAIN_DICTIONARY) || pages.is_only(Encoding::RLE_DICTIONARY),
            None => {
                #[expect(deprecated, reason = "old writers list it for their levels")]
                let of_levels = |encoding: &Encoding| matches!(encoding, Encoding::RLE | Encoding::BIT_PACKED);
                chunk.encodings().filter(|encoding| !of_levels(encoding)).eq([Encoding::PLAIN_DICTIONARY])
            }
        };
        let (start, length) = match chunk.dictionary_page_offset() {
            Some(start) if 0 < start && start < chunk.data_page_offset() => {
                (start, (chunk.data_page_offset() - start) as u64)
            }
            _ => (chunk.data_page_offset(), UNSTATED_LENGTH.min(chunk.compressed_size() as u64)),
        };
        index(start, length).filter(|_| complete && self.stores_values_as_read() && self.stored.ty != Type::Boolean)
    }

    /// The dictionary's values. Under the proven reading, one that lacks the chunk's exact min or max is rejected.
    /// The flag says that one of them is −0.0, which is given as 0.0.
    pub fn decode_dictionary(&self, bytes: Bytes, reading: StatsReading) -> Option<(Values, bool)> {
        check_pages(&bytes, limits::INDEX_BYTES).ok()?;
        let alone = (*self.metadata).clone().into_builder().set_dictionary_page_offset(Some(0));
        let alone = alone.set_total_compressed_size(bytes.len() as i64).build().ok()?;
        let page = SerializedPageReader::new(Arc::new(bytes), &alone, 0, None).ok()?.get_next_page().ok()??;
        let Page::DictionaryPage { buf, num_values, encoding: Encoding::PLAIN | Encoding::PLAIN_DICTIONARY, .. } = page
        else {
            return None;
        };
        let (mut rest, mut has_negative_zero) = (&buf[..], false);
        let next_value = |_| {
            let width = match self.stored.width {
                Some(width) => width,
                None => u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) as usize,
            };
            let bytes = rest.split_off(..width)?;
            let value = self.stored.decode(bytes, false)?;
            has_negative_zero |= self.stored.ty.is_float() && value.was_negative_zero(bytes);
            self.stored.ty.widen(value, self.wanted).map(Some)
        };
        let values = (num_values as usize <= buf.len())
            .then(|| (0..num_values).map(next_value).collect::<Option<Values>>())??;
        let holds = |bound: Value| values.iter().flatten().any(|value| value == bound);
        (reading == StatsReading::Recorded || self.attained_bounds().all(holds)).then_some((values, has_negative_zero))
    }

    pub fn bloom_filter_range(&self) -> Option<Range<u64>> {
        let offset = self.metadata.bloom_filter_offset()?;
        let length = match self.metadata.bloom_filter_length() {
            Some(length) => length.try_into().ok()?,
            None => UNSTATED_LENGTH.min(self.footer.size.checked_sub(offset.try_into().ok()?)?),
        };
        index(offset, length).filter(|_| self.stores_values_as_read() && self.stored.ty.same_form(self.wanted))
    }

    /// A test that answers `false` only for a value that the chunk lacks.
    pub fn decode_bloom_filter(&self, bytes: &[u8], reading: StatsReading) -> Option<impl Fn(&Value) -> bool + use<>> {
        let (filter, stored) = (Sbbf::from_bytes(&bytes[..bloom_filter_length(bytes)?]).ok()?, self.stored);
        let may_hold = move |value: &Value| {
            stored.encodings(value).is_none_or(|all| all.iter().any(|bytes| filter.check(&bytes[..])))
        };
        (reading == StatsReading::Recorded || self.attained_bounds().all(|bound| may_hold(&bound))).then_some(may_hold)
    }

    /// The byte ranges of the column index and the offset index, in that order.
    pub fn page_index_ranges(&self) -> Option<[Range<u64>; 2]> {
        let bounds =
            index(self.metadata.column_index_offset()?, self.metadata.column_index_length()?.try_into().ok()?)?;
        Some([bounds, self.footer.offset_index_range(self.group, self.field.leaves.start)?])
    }

    /// Each page's rows and bounds.
    pub fn decode_pages(
        &self,
        column_index: &[u8],
        offset_index: &[u8],
        reading: StatsReading,
    ) -> Option<Vec<(Range<u64>, Bounds<'static>)>> {
        let index = decode_column_index(column_index, self.stored.physical).ok()?;
        let pages = page_sizes(offset_index, self.footer.groups()[self.group].rows)?;
        let has_one_each = |counts: Option<&Vec<i64>>| counts.is_none_or(|counts| counts.len() == pages.len());
        if index.num_pages() != pages.len() as u64
            || !has_one_each(index.null_counts())
            || !has_one_each(index.nan_counts())
        {
            return None;
        }
        let describe = |(page, (rows, _)): (usize, (Range<u64>, u64))| {
            let count = |count: Option<i64>| count.and_then(|count| u64::try_from(count).ok());
            if index.is_null_page(page) {
                // Some writers mark every page as NULL when they keep no statistics.
                let agrees = index.null_count(page).is_none_or(|nulls| nulls as u64 == rows.end - rows.start);
                return (agrees && !self.field.never_null).then(|| (rows, Bounds::constant(None)));
            }
            let (min, max) = page_ends(&index, page);
            let (nulls, nans) = (count(index.null_count(page)), count(index.nan_count(page)));
            let recorded = RecordedStats { min, max, deprecated: false, rows: rows.end - rows.start, nulls, nans };
            Some((rows, self.footer.readings(self.field, self.wanted, &recorded).take(reading)))
        };
        let pages: Vec<_> = pages.iter().cloned().enumerate().map(describe).collect::<Option<_>>()?;
        (reading == StatsReading::Recorded || self.agrees_with_pages(&pages)).then_some(pages)
    }

    /// Whether the pages' statistics add up to the chunk's bounds and null count, as they must.
    fn agrees_with_pages(&self, pages: &[(Range<u64>, Bounds<'static>)]) -> bool {
        let (chunk, mut pages) = (self.bounds(), pages.iter().map(|(_, page)| page));
        let mut together = pages.clone().next().cloned().unwrap_or_default();
        pages.clone().for_each(|page| together.cover(page));
        !(pages.any(|page| page.exceeds(&chunk) || page.is_disjoint(&chunk))
            || chunk.exceeds(&together)
            || chunk.differs_in_nulls(&together))
    }

    /// The bounds that are actual values in the chunk, and so must be in its dictionary and its bloom filter.
    fn attained_bounds(&self) -> impl Iterator<Item = Value<'static>> + use<> {
        let (Bounds { low, high, .. }, statistics) = (self.bounds(), self.metadata.statistics());
        let is_exact = statistics.map_or([false; 2], |it| [it.min_is_exact(), it.max_is_exact()]);

        [low, high].into_iter().zip(is_exact).filter_map(|(bound, is_exact)| bound.filter(|_| is_exact))
    }
}

/// The length of the header and the bitset. The header is the bitset's size as a Thrift field, then a fixed part.
fn bloom_filter_length(bytes: &[u8]) -> Option<usize> {
    const REST_OF_HEADER: usize = 13;
    let [0x15, varint @ ..] = bytes else { return None };
    let digits = varint.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
    let bits = varint[..digits].iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7F)) / 2;
    Some(1 + digits + REST_OF_HEADER + bits).filter(|length| bits >= 32 && bits % 32 == 0 && *length <= bytes.len())
}

fn page_ends(index: &Index, page: usize) -> (Option<&[u8]>, Option<&[u8]>) {
    fn plain<T: AsBytes>(index: &PrimitiveColumnIndex<T>, page: usize) -> (Option<&[u8]>, Option<&[u8]>) {
        (index.min_value(page).map(T::as_bytes), index.max_value(page).map(T::as_bytes))
    }
    match index {
        Index::BOOLEAN(index) => plain(index, page),
        Index::INT32(index) => plain(index, page),
        Index::INT64(index) => plain(index, page),
        Index::INT96(index) => plain(index, page),
        Index::FLOAT(index) => plain(index, page),
        Index::DOUBLE(index) => plain(index, page),
        Index::BYTE_ARRAY(index) | Index::FIXED_LEN_BYTE_ARRAY(index) => (index.min_value(page), index.max_value(page)),
    }
}

/// Each page's rows and bytes, if the pages cover the row group's `rows` in order.
pub fn page_sizes(offset_index: &[u8], rows: u64) -> Option<Vec<(Range<u64>, u64)>> {
    let index = decode_offset_index(offset_index).ok()?;
    let pages = index.page_locations();
    let starts: Vec<u64> = pages.iter().map(|page| page.first_row_index as u64).chain([rows]).collect();
    let sizes = starts
        .windows(2)
        .zip(pages)
        .map(|(ends, page)| Some((ends[0]..ends[1], page.compressed_page_size.try_into().ok()?)));
    (starts[0] == 0 && starts.is_sorted_by(|a, b| a < b)).then(|| sizes.collect())?
}
