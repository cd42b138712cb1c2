//! Decodes chosen columns of a row group.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, FieldRef, Schema, TimeUnit};
use bytes::Bytes;
use parquet::DecodeResult;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::push_decoder::{ParquetPushDecoder, ParquetPushDecoderBuilder};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, FileMetaData, ParquetMetaData, RowGroupMetaData};

use super::fields::Field;
use super::footer::Footer;
use super::plain_encoding::StoredForm;
use super::size_checks::check_pages;
use crate::model::{FileError, limits};
use crate::storage::{Read, ReadAhead};

const ROWS_PER_BATCH: usize = 8192;

/// Some of a file's column chunks, in some of its row groups.
pub struct Projection<'a> {
    pub footer: &'a Footer,
    pub leaves: BTreeSet<usize>,
    pub groups: Range<usize>,
}

/// The record batches of one row group.
pub struct Batches {
    decoder: ParquetPushDecoder,
    rows_left: u64,
}

impl Projection<'_> {
    fn chunk_ranges(&self, group: usize) -> impl Iterator<Item = Result<Range<u64>, FileError>> {
        let range = |chunk: &ColumnChunkMetaData| chunk.byte_range().0..chunk.byte_range().0 + chunk.byte_range().1;
        self.leaves.iter().map(move |leaf| self.footer.column_chunk(group, *leaf).map(range))
    }

    /// The reads that [`Projection::batches`] consumes when it is called for each row group in order.
    pub fn reads(&self) -> impl Iterator<Item = Read> {
        self.groups
            .clone()
            .flat_map(|group| self.chunk_ranges(group))
            .flatten()
            .map(|range| Read { file: self.footer.file, range })
    }

    pub async fn batches(&self, group: usize, fetched: &mut ReadAhead<'_>) -> Result<Batches, FileError> {
        let (chunk_ranges, mut chunks) = (self.chunk_ranges(group).collect::<Result<Vec<_>, _>>()?, Vec::new());
        for _ in &chunk_ranges {
            let chunk = fetched.next().await?;
            check_pages(&chunk, limits::PAGE_BYTES)?;
            chunks.push(chunk);
        }
        let decoder = self.decoder(group, chunk_ranges, chunks).map_err(FileError::damaged)?;
        Ok(Batches { decoder, rows_left: self.footer.groups()[group].rows })
    }

    /// The decoder gets metadata for a file of only this row group, in which the unwanted column chunks are empty.
    fn decoder(
        &self,
        group: usize,
        chunk_ranges: Vec<Range<u64>>,
        chunks: Vec<Bytes>,
    ) -> Result<ParquetPushDecoder, ParquetError> {
        let (schema, rows) = (self.footer.header.schema_descr_ptr(), self.footer.groups()[group].rows as i64);
        let chunk = |leaf: usize| match self.leaves.contains(&leaf).then(|| self.footer.column_chunk(group, leaf)) {
            Some(Ok(chunk)) => Ok(chunk.clone()),
            _ => ColumnChunkMetaData::builder(schema.column(leaf)).build(),
        };
        let all = (0..schema.num_columns()).map(chunk).collect::<Result<_, _>>()?;
        let alone = RowGroupMetaData::builder(schema.clone()).set_num_rows(rows).set_column_metadata(all).build()?;
        let file =
            ParquetMetaData::new(FileMetaData::new(1, rows.max(1), None, None, schema.clone(), None), vec![alone]);
        let mut decoder = ParquetPushDecoderBuilder::new_with_metadata(reader_metadata(self.footer, file.into())?)
            .with_projection(ProjectionMask::leaves(&schema, self.leaves.iter().copied()))
            .with_batch_size(ROWS_PER_BATCH)
            .build()?;
        decoder.push_ranges(chunk_ranges, chunks)?;
        Ok(decoder)
    }
}

impl Batches {
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>, FileError> {
        match self.decoder.try_decode().map_err(FileError::damaged)? {
            DecodeResult::Data(batch) if batch.num_rows() as u64 <= self.rows_left => {
                self.rows_left -= batch.num_rows() as u64;
                Ok(Some(batch))
            }
            DecodeResult::Finished if self.rows_left == 0 => Ok(None),
            _ => Err(FileError::damaged("a row group's rows differ from its footer's count")),
        }
    }
}

/// Types come from Parquet's own schema, as in Spark. INT96 is read in microseconds, since nanoseconds end in 2262.
fn reader_metadata(footer: &Footer, file: Arc<ParquetMetaData>) -> Result<ArrowReaderMetadata, ParquetError> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let plain = ArrowReaderMetadata::try_new(file.clone(), options.clone())?;
    let is_int96 = |field: &&Field| field.stored.is_some_and(|stored| stored.form == StoredForm::Int96);
    let int96: Vec<&[String]> = footer.fields.iter().filter(is_int96).map(|field| &field.path[..]).collect();
    if int96.is_empty() {
        return Ok(plain);
    }
    let fields: Vec<FieldRef> = plain.schema().fields().iter().map(|field| in_micros(field, &[], &int96)).collect();
    ArrowReaderMetadata::try_new(file, options.with_schema(Arc::new(Schema::new(fields))))
}

fn in_micros(field: &FieldRef, parent: &[String], int96: &[&[String]]) -> FieldRef {
    let path = [parent, std::slice::from_ref(field.name())].concat();
    let ty = match field.data_type() {
        DataType::Struct(children) => {
            DataType::Struct(children.iter().map(|child| in_micros(child, &path, int96)).collect())
        }
        _ if int96.contains(&&path[..]) => DataType::Timestamp(TimeUnit::Microsecond, None),
        _ => return field.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(ty))
}
