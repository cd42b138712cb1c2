//! Reads footers, and names what a file is when it has none.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use bytes::Bytes;
use futures::{StreamExt, stream};
use parquet::file::metadata::{
    ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
};

use super::claims::check_schema;
use super::fields::{Fields, Lookup};
use super::julian;
use super::thrift::without_foreign_fields;
use super::writer::Writer;
use crate::model::{Column, FileFault, Job, Problem, Task, Type, Values, Zones, limits};
use crate::source::{BATCHES_IN_FLIGHT, FileId, Read, Source};

/// Holds most footers whole. A longer one takes a second read. A file not much longer is read whole, which is quicker.
const TAIL_BYTES: u64 = 16 << 10;
const FILES_PER_BATCH: usize = 250;
/// The footer's length and the closing `PAR1`.
const ENDING: usize = 8;
pub const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub struct Footer {
    pub file: FileId,
    pub size: u64,
    pub metadata: Arc<ParquetMetaData>,
    /// Shared between consecutive files that have the same schema.
    pub fields: Rc<Fields>,
    pub(super) writer: Writer,
}

impl Footer {
    pub fn rows(&self) -> u64 {
        self.metadata.row_groups().iter().map(|group| group.num_rows() as u64).sum()
    }

    /// Whether Spark reads values of this type otherwise than they are stored.
    pub fn shifts(&self, ty: Type) -> bool {
        self.writer.julian_calendar && ty.is_time()
    }

    /// A column's stored values as Spark reads them. `None` if that cannot be told.
    pub fn as_read(&self, values: Values, ty: Type) -> Option<Values> {
        if !self.shifts(ty) {
            return Some(values);
        }
        values.iter().map(|value| value.map_or(Some(None), |value| julian::rebase(value, ty).map(Some))).collect()
    }

    pub fn created_by(&self) -> Option<&str> {
        self.metadata.file_metadata().created_by()
    }

    /// The column chunks, in each row group, that hold these columns.
    pub fn leaves_of<'a>(&self, columns: impl Iterator<Item = &'a Column>) -> BTreeSet<usize> {
        let leaves =
            |column| if let Lookup::Found(field) = self.fields.find(column) { field.leaves.clone() } else { 0..0 };
        columns.flat_map(leaves).collect()
    }

    pub fn is_all_null(&self, group: usize, leaf: usize) -> bool {
        let chunk = self.metadata.row_group(group).column(leaf);
        chunk.statistics().and_then(|statistics| statistics.null_count_opt()) == Some(chunk.num_values() as u64)
    }

    pub fn chunk_bytes(&self, group: usize, leaf: usize) -> u64 {
        self.metadata.row_group(group).column(leaf).compressed_size() as u64
    }

    pub fn row_groups(&self) -> Zones {
        let groups = self.metadata.row_groups().iter();
        let (rows, bytes) = groups.map(|group| (Some(group.num_rows() as u64), group.compressed_size() as u64)).unzip();
        Zones { rows, bytes, ..Zones::default() }
    }
}

pub async fn read_footers(
    source: &Source,
    files: &[FileId],
    job: &dyn Job,
) -> Result<Vec<Result<Footer, FileFault>>, Problem> {
    let mut footers: Vec<Result<Footer, FileFault>> = Vec::with_capacity(files.len());
    let read_tails = async |batch: &[FileId]| {
        let length = |file: FileId| if source.size(file) <= 2 * TAIL_BYTES { u64::MAX } else { TAIL_BYTES };
        source.read(&Vec::from_iter(batch.iter().map(|file| last_bytes(source, *file, length(*file))))).await
    };
    let mut fetched = stream::iter(files.chunks(FILES_PER_BATCH)).map(&read_tails).buffered(BATCHES_IN_FLIGHT);
    for batch in files.chunks(FILES_PER_BATCH) {
        for (file, tail) in batch.iter().zip(fetched.next().await.unwrap_or_default()) {
            job.pause(Task::Footers.at(footers.len(), files.len())).await?;
            let footer = read_footer(source, *file, tail, footers.last().and_then(|last| last.as_ref().ok())).await;
            footers.push(footer);
        }
    }
    Ok(footers)
}

fn last_bytes(source: &Source, file: FileId, count: u64) -> Read {
    Read { file, range: source.size(file).saturating_sub(count).max(source.readable_from(file))..source.size(file) }
}

async fn read_footer(
    source: &Source,
    file: FileId,
    tail: Result<Bytes, FileFault>,
    previous: Option<&Footer>,
) -> Result<Footer, FileFault> {
    let (mut tail, size) = (tail?, source.size(file));
    let length = match tail.last_chunk::<ENDING>() {
        Some(&[a, b, c, d, b'P', b'A', b'R', b'1']) => u64::from(u32::from_le_bytes([a, b, c, d])) + ENDING as u64,
        Some([.., b'P', b'A', b'R', b'E']) => return Err(FileFault::Encrypted),
        _ => return Err(diagnose(&source.read_one(Read { file, range: 0..size.min(512) }).await?)),
    };
    if length > size - source.readable_from(file) {
        return Err(FileFault::Truncated);
    }
    if length > limits::FOOTER_BYTES {
        return Err(FileFault::FooterTooLarge);
    }
    if length > tail.len() as u64 {
        tail = source.read_one(last_bytes(source, file, length)).await?;
    }
    let bytes = &tail[tail.len() - length as usize..tail.len() - ENDING];
    check_schema(bytes)?;
    let metadata = decode(bytes).or_else(|fault| decode(&without_foreign_fields(bytes).ok_or(fault)?))?;
    let (schema, writer) = (metadata.file_metadata().schema_descr(), Writer::of(metadata.file_metadata()));
    let is_alike = |other: &&Footer| {
        other.metadata.file_metadata().schema() == schema.root_schema()
            && other.writer.uncomparable == writer.uncomparable
    };
    let fields = previous
        .filter(is_alike)
        .map_or_else(|| Rc::new(Fields::of(schema, &writer.uncomparable)), |alike| alike.fields.clone());
    Ok(Footer { file, size, fields, writer, metadata: Arc::new(metadata) })
}

fn decode(bytes: &[u8]) -> Result<ParquetMetaData, FileFault> {
    let with_statistics = |policy| {
        let options = ParquetMetaDataOptions::new()
            .with_column_stats_policy(policy)
            .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_encoding_stats_as_mask(true);
        ParquetMetaDataReader::decode_metadata_with_options(bytes, Some(&options))
    };
    // One malformed statistic fails the whole footer, so the columns that hold one go without.
    let metadata = with_statistics(ParquetStatisticsPolicy::KeepAll).or_else(|_| {
        let count = with_statistics(ParquetStatisticsPolicy::SkipAll)?.file_metadata().schema_descr().num_columns();
        let (mut sound, mut untried) = (Vec::new(), vec![(0..count).collect::<Vec<_>>()]);
        while let Some(mut columns) = untried.pop() {
            if with_statistics(ParquetStatisticsPolicy::skip_except(&columns)).is_ok() {
                sound.append(&mut columns);
            } else if columns.len() > 1 {
                untried.extend([columns.split_off(columns.len() / 2), columns]);
            }
        }
        with_statistics(ParquetStatisticsPolicy::skip_except(&sound))
    });
    let metadata = metadata.map_err(FileFault::damaged)?;
    let plausible = |number: i64| (0..limits::BYTES_IN_A_FILE as i64).contains(&number);
    let valid = metadata.row_groups().iter().all(|group| {
        let mut numbers = group.columns().iter().flat_map(|chunk| {
            [chunk.compressed_size(), chunk.data_page_offset(), chunk.dictionary_page_offset().unwrap_or(0)]
        });
        plausible(group.num_rows()) && numbers.all(plausible)
    });
    if valid { Ok(metadata) } else { Err(FileFault::damaged("impossible row count or offset")) }
}

fn diagnose(head: &[u8]) -> FileFault {
    match head {
        [] => FileFault::Empty,
        _ if head.starts_with(b"PAR1") || head.iter().all(|byte| *byte == 0) => FileFault::Truncated,
        _ if head.starts_with(LFS_POINTER) => FileFault::LfsPointer,
        _ if head.starts_with(b"PK\x03\x04") => FileFault::Zip,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => FileFault::Text,
        _ if head.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace()) => FileFault::Text,
        _ => FileFault::NotParquet,
    }
}
