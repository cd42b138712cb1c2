//! An extract of a year of card transactions, in no order, as a table is after many merges.

use bytes::Bytes;
use fastrand::Rng;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use crate::import::parquet::writing::{self, Column};
use crate::model::{Type, Value};

const ROWS: i64 = 73_000;
const SEED: u64 = 365;
/// 1 January 2026.
const FIRST_DAY: i64 = 20_454;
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
    let customers: Vec<u64> = ids.iter().map(|_| random.u64(..CUSTOMERS)).collect();
    let draws: Vec<u8> = ids.iter().map(|_| random.u8(..100)).collect();
    let cents: Vec<i32> = ids.iter().map(|_| random.i32(1..400) * random.i32(1..250)).collect();
    let number = |number: i64| Some(Value::Number(number.into()));
    let columns: [Column; 5] = [
        ("transaction_id", Type::Long, Box::new(|row| number(ids[row] + 1))),
        ("business_date", Type::Date, Box::new(|row| number(FIRST_DAY + ids[row] * 365 / ROWS))),
        ("cpf", Type::String, Box::new(|row| Some(Value::text(cpf(customers[row]))))),
        ("status", Type::String, Box::new(|row| Some(Value::text(status(draws[row]))))),
        ("amount", Type::Decimal { precision: 10, scale: 2 }, Box::new(|row| number(cents[row].into()))),
    ];
    let plain = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_column_dictionary_enabled("transaction_id".into(), false);
    writing::write(&columns, ids.len(), ids.len(), plain.build())
}
