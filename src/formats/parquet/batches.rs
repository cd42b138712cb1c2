//! Decodes chosen columns of a row group.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, FieldRef, Schema, TimeUnit};
use bytes::Bytes;
use parquet::DecodeResult;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::push_decoder::{ParquetPushDecoder, ParquetPushDecoderBuilder};
use parquet::basic::Encoding;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, FileMetaData, ParquetMetaData, RowGroupMetaData};
use serde::{Deserialize, Serialize};

use super::fields::Field;
use super::footer::Footer;
use super::header::FileHeader;
use super::plain_encoding::StoredForm;
use super::size_checks::check_pages;
use crate::model::{FileError, Type, limits, packed};
use crate::storage::{Read, ReadAhead};

pub const ROWS_PER_BATCH: usize = 8192;
/// Compressed. A larger dictionary may have more values than a batch has rows.
const SMALL_DICTIONARY_BYTES: i64 = 32 << 10;

/// Some of a file's column chunks, in some of its row groups.
pub struct Projection<'a> {
    pub footer: &'a Footer,
    pub leaves: BTreeSet<usize>,
    pub groups: Range<usize>,
}

#[derive(Serialize, Deserialize)]
struct ChunkData {
    leaf: usize,
    #[serde(with = "packed::bytes")]
    description: Bytes,
    #[serde(with = "packed::bytes")]
    pages: Bytes,
}

/// Some column chunks of one row group, with all that it takes to decode them.
#[derive(Serialize, Deserialize)]
pub struct RowGroupData {
    pub header: Rc<FileHeader>,
    rows: u64,
    uncompressed_bytes: u64,
    chunks: Vec<ChunkData>,
}

/// The kind of Arrow array that text is decoded into.
#[derive(Clone, Copy)]
pub enum TextArrays<'a> {
    Plain,
    /// The fields at these paths are views into their pages, which saves copying them.
    Views(&'a [&'a [&'a str]]),
    /// A column chunk that has only a small dictionary's values keeps that dictionary.
    Dictionaries,
}

fn has_small_dictionary(chunk: &ColumnChunkMetaData) -> bool {
    let encodings = [Encoding::RLE_DICTIONARY, Encoding::PLAIN_DICTIONARY];
    let bytes = chunk.dictionary_page_offset().map(|start| chunk.data_page_offset() - start);
    bytes.is_some_and(|bytes| bytes <= SMALL_DICTIONARY_BYTES)
        && chunk.page_encoding_stats_mask().is_some_and(|used| encodings.into_iter().any(|it| used.is_only(it)))
}

fn decode_chunk(header: &FileHeader, leaf: usize, description: &[u8]) -> Result<ColumnChunkMetaData, FileError> {
    Ok(header.decode_chunks(leaf, &[description])?.row_group(0).column(0).clone())
}

fn range_of(chunk: &ColumnChunkMetaData) -> Range<u64> {
    chunk.byte_range().0..chunk.byte_range().0 + chunk.byte_range().1
}

impl Projection<'_> {
    fn chunk(&self, group: usize, leaf: usize) -> Result<ColumnChunkMetaData, FileError> {
        decode_chunk(self.footer, leaf, self.footer.description(group, leaf)?)
    }

    /// The reads that [`Projection::fetch`] consumes when it is called for each row group in order.
    pub fn reads(&self) -> impl Iterator<Item = Read> {
        let chunks =
            self.groups.clone().flat_map(move |group| self.leaves.iter().map(move |leaf| self.chunk(group, *leaf)));
        chunks.flatten().map(|chunk| Read { file: self.footer.file, range: range_of(&chunk) })
    }

    pub async fn fetch(&self, group: usize, fetched: &mut ReadAhead<'_>) -> Result<RowGroupData, FileError> {
        let (mut chunks, mut uncompressed_bytes) = (Vec::new(), 0_u64);
        for &leaf in &self.leaves {
            uncompressed_bytes =
                uncompressed_bytes.saturating_add(self.chunk(group, leaf)?.uncompressed_size().cast_unsigned());
            let description = Bytes::copy_from_slice(self.footer.description(group, leaf)?);
            chunks.push(ChunkData { leaf, description, pages: fetched.next().await? });
        }
        Ok(RowGroupData {
            header: self.footer.header.clone(),
            rows: self.footer.groups()[group].rows,
            uncompressed_bytes,
            chunks,
        })
    }
}

impl RowGroupData {
    /// An estimate.
    pub fn decoded_bytes(&self) -> u64 {
        (self.rows * 8)
            .saturating_mul(self.chunks.len() as u64)
            .saturating_add(self.uncompressed_bytes)
            .min(limits::BYTES_IN_A_FILE)
    }

    /// The decoder gets metadata for a file of only this row group, in which the unwanted column chunks are empty.
    fn decoder(self, texts: TextArrays) -> Result<ParquetPushDecoder, FileError> {
        let (schema, rows) = (self.header.metadata.schema_descr_ptr(), self.rows as i64);
        let empty = (0..schema.num_columns()).map(|leaf| ColumnChunkMetaData::builder(schema.column(leaf)).build());
        let (mut all, mut ranges) = (empty.collect::<Result<Vec<_>, _>>().map_err(FileError::damaged)?, Vec::new());
        for ChunkData { leaf, description, pages } in &self.chunks {
            check_pages(pages, limits::PAGE_BYTES)?;
            all[*leaf] = decode_chunk(&self.header, *leaf, description)?;
            ranges.push(range_of(&all[*leaf]));
        }
        let build = || {
            let alone =
                RowGroupMetaData::builder(schema.clone()).set_num_rows(rows).set_column_metadata(all).build()?;
            let file =
                ParquetMetaData::new(FileMetaData::new(1, rows.max(1), None, None, schema.clone(), None), vec![alone]);
            let mut decoder =
                ParquetPushDecoderBuilder::new_with_metadata(reader_metadata(&self.header, texts, file.into())?)
                    .with_projection(ProjectionMask::leaves(&schema, self.chunks.iter().map(|chunk| chunk.leaf)))
                    .with_batch_size(ROWS_PER_BATCH)
                    .build()?;
            decoder.push_ranges(ranges, self.chunks.into_iter().map(|chunk| chunk.pages).collect())?;
            Ok::<_, ParquetError>(decoder)
        };
        build().map_err(FileError::damaged)
    }

    /// The record batches that start within the first `most_rows`, each with its first row's position. An error is the last.
    pub fn batches(
        self,
        most_rows: u64,
        texts: TextArrays,
    ) -> Box<dyn Iterator<Item = Result<(u64, RecordBatch), FileError>>> {
        let (rows, mut done) = (self.rows, 0);
        let mut decoder = match self.decoder(texts) {
            Ok(decoder) => decoder,
            Err(error) => return Box::new(std::iter::once(Err(error))),
        };
        Box::new(std::iter::from_fn(move || {
            let first = std::mem::replace(&mut done, u64::MAX);
            Some(match (first < most_rows).then(|| decoder.try_decode())? {
                Ok(DecodeResult::Data(batch))
                    if batch.num_rows() as u64 <= (rows - first).min(ROWS_PER_BATCH as u64) =>
                {
                    done = first + batch.num_rows() as u64;
                    Ok((first, batch))
                }
                Ok(DecodeResult::Finished) if first == rows => return None,
                Ok(_) => Err(FileError::damaged("a row group's rows differ from its footer's count")),
                Err(error) => Err(FileError::damaged(error)),
            })
        }))
    }
}

/// Types come from Parquet's own schema, as in Spark. INT96 is read in microseconds, since nanoseconds end in 2262.
fn reader_metadata(
    header: &FileHeader,
    texts: TextArrays,
    file: Arc<ParquetMetaData>,
) -> Result<ArrowReaderMetadata, ParquetError> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let plain = ArrowReaderMetadata::try_new(file.clone(), options.clone())?;
    let array_type = |field: &Field| match texts {
        _ if field.stored?.form == StoredForm::Int96 => Some(DataType::Timestamp(TimeUnit::Microsecond, None)),
        _ if field.ty != Type::String => None,
        TextArrays::Views(paths) if paths.iter().any(|path| field.path == *path) => Some(DataType::Utf8View),
        TextArrays::Dictionaries if has_small_dictionary(file.row_group(0).column(field.leaves.start)) => {
            Some(DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into()))
        }
        _ => None,
    };
    let types = Vec::from_iter(header.fields.iter().filter_map(|field| Some((&field.path[..], array_type(field)?))));
    if types.is_empty() {
        return Ok(plain);
    }
    let fields: Vec<FieldRef> = plain.schema().fields().iter().map(|field| retyped(field, &[], &types)).collect();
    ArrowReaderMetadata::try_new(file, options.with_schema(Arc::new(Schema::new(fields))))
}

fn retyped(field: &FieldRef, parent: &[String], types: &[(&[String], DataType)]) -> FieldRef {
    let path = [parent, std::slice::from_ref(field.name())].concat();
    let ty = match (field.data_type(), types.iter().find(|(own, _)| *own == path)) {
        (DataType::Struct(children), _) => {
            DataType::Struct(children.iter().map(|child| retyped(child, &path, types)).collect())
        }
        (DataType::Utf8, Some((_, ty))) | (DataType::Timestamp(..), Some((_, ty @ DataType::Timestamp(..)))) => {
            ty.clone()
        }
        _ => return field.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(ty))
}
