//! A month of updates, deletes and merges.

mod table;

use bytes::Bytes;
use parquet::errors::ParquetError;

use super::orders::{self, FIRST_DAY, Order};
use super::write;
use crate::model::time::DAY;
use table::{HOUR, Table};

const DAYS: i64 = 30;
const ORDERS_PER_DAY: usize = 1_000;

/// The month ends shortly before `now`, which is in epoch milliseconds.
pub fn files(now: i64) -> Result<Vec<(String, Bytes)>, ParquetError> {
    let first_day = now.div_euclid(24 * HOUR) - DAYS - 1;
    // The year's orders, squeezed into this month and cut to whole seconds.
    let squeezed = |order: Order| {
        let offset = (order.placed_at - FIRST_DAY * DAY) / 365 * DAYS / 1_000_000 * 1_000_000;
        Order { placed_at: first_day * DAY + offset, ..order }
    };
    let orders: Vec<Order> = orders::generate(DAYS as usize * ORDERS_PER_DAY).into_iter().map(squeezed).collect();
    let mut table = Table::default();
    for (day, arrivals) in (1..).zip(orders.chunks(ORDERS_PER_DAY)) {
        table.now = (first_day + day) * 24 * HOUR;
        match day {
            6 | 17 | 27 => table.merge(arrivals)?,
            _ => table.append(arrivals)?,
        }
        match day {
            2 | 10 | 19 => table.settle_pending()?,
            13 | 21 => table.delete("status = 'cancelado'", |order| order.status == "cancelado")?,
            28 => table.delete("estado = 'RJ'", |order| order.state == "RJ")?,
            12 => table.vacuum(),
            22 => table.optimize()?,
            _ => {}
        }
    }
    table.store("part-09999-aborted.snappy.parquet", write::parquet(&orders[..ORDERS_PER_DAY], ORDERS_PER_DAY)?);
    table.store("notes.txt", "Carga diária à meia-noite. Daily load at midnight.\n".into());
    Ok(table.into_files())
}
