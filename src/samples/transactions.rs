//! An extract of a year of card transactions, in no order, as a table is after many merges.

use std::sync::Arc;

use arrow::array::{ArrayRef, Date32Array, Decimal128Array, Int64Array, RecordBatch, StringArray};
use bytes::Bytes;
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

const ROWS: i64 = 73_000;
const SEED: u64 = 365;
/// 1 January 2026.
const FIRST_DAY: i32 = 20_454;
const CUSTOMERS: u64 = 40_000;

/// A customer's number, in the shape of a CPF. It has no check digits, so that it is nobody's.
fn cpf(customer: u64) -> String {
    let number = customer * 24_989 % 1_000_000_000;
    format!("{:03}.{:03}.{:03}-XX", number / 1_000_000, number / 1_000 % 1_000, number % 1_000)
}

pub fn file() -> Result<Bytes, ParquetError> {
    let mut random = Rng::with_seed(SEED);
    let mut ids: Vec<i64> = (0..ROWS).collect();
    random.shuffle(&mut ids);
    let status = |draw: u8| match draw {
        0..90 => "approved",
        90..97 => "declined",
        _ => "reversed",
    };
    let columns: [(&str, ArrayRef); 5] = [
        ("transaction_id", Arc::new(Int64Array::from_iter_values(ids.iter().map(|id| id + 1)))),
        (
            "business_date",
            Arc::new(Date32Array::from_iter_values(ids.iter().map(|id| FIRST_DAY + (id * 365 / ROWS) as i32))),
        ),
        ("cpf", Arc::new(StringArray::from_iter_values(ids.iter().map(|_| cpf(random.u64(..CUSTOMERS)))))),
        ("status", Arc::new(StringArray::from_iter_values(ids.iter().map(|_| status(random.u8(..100)))))),
        (
            "amount",
            Arc::new(
                Decimal128Array::from_iter_values(ids.iter().map(|_| (random.i32(1..400) * random.i32(1..250)).into()))
                    .with_precision_and_scale(10, 2)?,
            ),
        ),
    ];
    let batch = RecordBatch::try_from_iter(columns)?;
    let plain = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_column_dictionary_enabled("transaction_id".into(), false);
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(plain.build()))?;
    writer.write(&batch)?;
    Ok(writer.into_inner()?.into())
}
