//! Computes `row_number`, `rank` and `dense_rank`, by which DML often picks the newest row of each key.

use std::cmp::Ordering;

use crate::model::Value;
use crate::sql::syntax::{Ranking, RankingFunction};

pub type Row = Vec<Option<Value<'static>>>;

/// The rank of each of `rows`. `keys` has each row's values of the `PARTITION BY` and of the `ORDER BY`. `None` if
/// `row_number` would have to order different rows that tie, which Spark does in any way.
pub fn ranks(ranking: &Ranking, keys: &[[Row; 2]], rows: &[Row]) -> Option<Vec<usize>> {
    let by_order = |a: &Row, b: &Row| {
        let mut orders = ranking.order.iter().zip(a.iter().zip(b)).map(|(direction, pair)| {
            let is_reversed =
                if pair.0.is_some() && pair.1.is_some() { direction.is_descending } else { !direction.has_nulls_first };
            if is_reversed { pair.1.cmp(pair.0) } else { pair.0.cmp(pair.1) }
        });
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let (mut sorted, mut ranks) = (Vec::from_iter(0..rows.len()), vec![0; rows.len()]);
    sorted.sort_by(|a, b| keys[*a][0].cmp(&keys[*b][0]).then_with(|| by_order(&keys[*a][1], &keys[*b][1])));
    for partition in sorted.chunk_by(|a, b| keys[*a][0] == keys[*b][0]) {
        let mut before = 0;
        for (distinct_before, ties) in partition.chunk_by(|a, b| keys[*a][1] == keys[*b][1]).enumerate() {
            for (place, row) in ties.iter().enumerate() {
                ranks[*row] = 1 + match ranking.function {
                    RankingFunction::RowNumber => (rows[*row] == rows[ties[0]]).then_some(before + place)?,
                    RankingFunction::Rank => before,
                    RankingFunction::DenseRank => distinct_before,
                };
            }
            before += ties.len();
        }
    }
    Some(ranks)
}
