//! Parquet files, by the real writer.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int64Array, RecordBatch};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};

pub type Files = Vec<(String, Bytes)>;

pub fn files<const N: usize>(named: [(&str, Bytes); N]) -> Files {
    named.into_iter().map(|(path, bytes)| (path.to_owned(), bytes)).collect()
}

pub fn array(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

pub fn groups_of(rows: usize) -> WriterPropertiesBuilder {
    WriterProperties::builder().set_max_row_group_row_count(Some(rows))
}

pub fn parquet(columns: Vec<(&str, ArrayRef)>, properties: WriterPropertiesBuilder) -> Bytes {
    let batch =
        RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(|(name, array)| (name, array, true))).unwrap();
    write(&batch, properties)
}

pub fn write(batch: &RecordBatch, properties: WriterPropertiesBuilder) -> Bytes {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap().into()
}

/// One column, `n`, in row groups of ten.
pub fn numbers(values: impl IntoIterator<Item = i64>) -> Bytes {
    parquet(vec![("n", array(Int64Array::from_iter_values(values)))], groups_of(10))
}
