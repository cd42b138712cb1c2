//! Decodes chosen columns of a file, fetching one row group at a time.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, FieldRef, Schema, TimeUnit};
use parquet::DecodeResult;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::push_decoder::{ParquetPushDecoder, ParquetPushDecoderBuilder};
use parquet::errors::ParquetError;

use super::claims::check_pages;
use super::footer::Footer;
use super::stored::Form;
use crate::model::{FileFault, limits};
use crate::source::{Read, Source};

const ROWS_PER_BATCH: usize = 8192;

pub struct Batches<'a> {
    source: &'a Source,
    footer: &'a Footer,
    metadata: ArrowReaderMetadata,
    projection: ProjectionMask,
    /// Those still to be read.
    groups: Range<usize>,
    decoder: Option<ParquetPushDecoder>,
    /// Of the row group being read.
    rows_given: i64,
}

impl<'a> Batches<'a> {
    pub fn new(
        source: &'a Source,
        footer: &'a Footer,
        leaves: impl IntoIterator<Item = usize>,
    ) -> Result<Self, FileFault> {
        let metadata = reader_metadata(footer).map_err(FileFault::damaged)?;
        let projection = ProjectionMask::leaves(metadata.parquet_schema(), leaves);
        Ok(Batches {
            source,
            footer,
            metadata,
            projection,
            groups: 0..footer.metadata.num_row_groups(),
            decoder: None,
            rows_given: 0,
        })
    }

    pub fn only(self, groups: Range<usize>) -> Self {
        Batches { groups: groups.start..groups.end.min(self.groups.end), ..self }
    }

    /// The next batch, and the row group that it is from.
    pub async fn next(&mut self) -> Result<Option<(usize, RecordBatch)>, FileFault> {
        let miscounted = || FileFault::damaged("a row group's rows differ from its footer's count");
        while !self.groups.is_empty() {
            let rows = self.footer.metadata.row_group(self.groups.start).num_rows();
            let mut decoder = self.decoder.take().map_or_else(|| self.start_group(), Ok).map_err(FileFault::damaged)?;
            match decoder.try_decode().map_err(FileFault::damaged)? {
                DecodeResult::NeedsData(ranges) => {
                    let reads: Vec<Read> =
                        ranges.iter().map(|range| Read { file: self.footer.file, range: range.clone() }).collect();
                    let chunks: Vec<_> = self.source.read(&reads).await.into_iter().collect::<Result<_, _>>()?;
                    chunks.iter().try_for_each(|chunk| check_pages(chunk, limits::PAGE_BYTES))?;
                    decoder.push_ranges(ranges, chunks).map_err(FileFault::damaged)?;
                    self.decoder = Some(decoder);
                }
                DecodeResult::Data(batch) => {
                    self.decoder = Some(decoder);
                    self.rows_given += batch.num_rows() as i64;
                    return if self.rows_given <= rows {
                        Ok(Some((self.groups.start, batch)))
                    } else {
                        Err(miscounted())
                    };
                }
                DecodeResult::Finished if std::mem::take(&mut self.rows_given) < rows => return Err(miscounted()),
                DecodeResult::Finished => self.groups.start += 1,
            }
        }
        Ok(None)
    }

    fn start_group(&self) -> Result<ParquetPushDecoder, ParquetError> {
        ParquetPushDecoderBuilder::new_with_metadata(self.metadata.clone())
            .with_projection(self.projection.clone())
            .with_row_groups(vec![self.groups.start])
            .with_batch_size(ROWS_PER_BATCH)
            .build()
    }
}

/// Types come from Parquet's own schema, as in Spark. INT96 is read in microseconds, since nanoseconds end in 2262.
fn reader_metadata(footer: &Footer) -> Result<ArrowReaderMetadata, ParquetError> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let plain = ArrowReaderMetadata::try_new(footer.metadata.clone(), options.clone())?;
    let is_int96 = |field: &&super::fields::Field| field.stored.is_some_and(|stored| stored.form == Form::Int96);
    let int96: Vec<&[String]> = footer.fields.iter().filter(is_int96).map(|field| &field.path[..]).collect();
    if int96.is_empty() {
        return Ok(plain);
    }
    let fields: Vec<FieldRef> = plain.schema().fields().iter().map(|field| in_micros(field, &[], &int96)).collect();
    ArrowReaderMetadata::try_new(footer.metadata.clone(), options.with_schema(Arc::new(Schema::new(fields))))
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
