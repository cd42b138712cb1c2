//! Sample tables: real Parquet files and a real Delta log, made in memory from a fixed seed.

mod maintained;
mod orders;
mod transactions;
mod write;

use bytes::Bytes;
use parquet::errors::ParquetError;
use serde::{Deserialize, Serialize};

const END_OF_2026: i64 = 1_798_761_600_000;
const ORDERS: usize = 60_000;
const ROWS_PER_FILE: usize = 2_500;
const ROWS_PER_GROUP: usize = 625;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sample {
    /// A year of orders as a Delta table, appended as they came in.
    AsArrived,
    /// The same rows, sorted by `estado`.
    SortedByState,
    /// The same year, in one Parquet file.
    OneFile,
    /// A Delta table with a month of updates, deletes and merges.
    Maintained,
    /// An extract of a table of transactions, to be scaled up.
    Transactions,
}

impl Sample {
    pub const ALL: [Sample; 5] =
        [Sample::AsArrived, Sample::SortedByState, Sample::OneFile, Sample::Transactions, Sample::Maintained];

    /// The predicate that it opens with.
    pub fn predicate(self) -> &'static str {
        match self {
            Sample::AsArrived | Sample::SortedByState | Sample::Maintained => "estado = 'RS'",
            Sample::Transactions => "business_date BETWEEN '2026-07-01' AND '2026-07-07'",
            Sample::OneFile => "data BETWEEN '2026-08-01' AND '2026-08-31'",
        }
    }

    pub fn files(self) -> Result<Vec<(String, Bytes)>, ParquetError> {
        self.files_at(END_OF_2026)
    }

    /// `now` is in epoch milliseconds. A history ends just before it, so that its newest versions are still retained.
    pub fn files_at(self, now: i64) -> Result<Vec<(String, Bytes)>, ParquetError> {
        let mut orders = orders::generate(ORDERS);
        match self {
            Sample::Transactions => Ok(vec![("transactions.parquet".into(), transactions::file()?)]),
            Sample::Maintained => maintained::files(now),
            Sample::OneFile => Ok(vec![("vendas_demo.parquet".into(), write::parquet(&orders, ORDERS / 8)?)]),
            Sample::AsArrived => {
                write::delta("vendas_demo", orders.chunks(ROWS_PER_FILE).map(|file| vec![file]), ROWS_PER_GROUP)
            }
            Sample::SortedByState => {
                orders.sort_by_key(|order| order.state);
                write::delta("vendas_demo_ordenada", [orders.chunks(ROWS_PER_FILE).collect()], ROWS_PER_GROUP)
            }
        }
    }
}
