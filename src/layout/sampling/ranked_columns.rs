//! Holds rows in memory with each value replaced by its rank in its column, so sorting and bounds use small integers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::ranked_column::RankedColumn;
use super::ranking::Ranker;
use crate::formats::{FileSlice, Rows, Table};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, ContainerStats, Error, Job, Schema, Task, cast};

const SEED: u64 = 1;
/// Caps the memory reserved up front, because a row count in a file's metadata may be wrong.
const MOST_ROWS_RESERVED: usize = 10_000_000;

/// Rows in arrival order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RankedColumns {
    pub len: usize,
    pub columns: BTreeMap<ColumnId, Rc<RankedColumn>>,
    /// Each file and its rows, if they are as they were read.
    pub files: Vec<(usize, Range<usize>)>,
}

/// At most `count` items, evenly spaced from the first to the last.
pub fn evenly<T: Copy>(all: &[T], count: u64) -> impl Iterator<Item = T> {
    let count = count.min(all.len() as u64);
    (0..count).map(move |step| all[(step * (all.len() as u64 - 1) / (count - 1).max(1)) as usize])
}

impl RankedColumns {
    /// Keeps each row with probability `share`. The same slices and share give the same rows, whatever the columns.
    pub async fn load(
        table: &mut Table,
        slices: &[FileSlice],
        columns: &[ColumnId],
        share: f64,
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<RankedColumns, Error> {
        let rows_of = |slice: &FileSlice| table.files.rows[slice.file].unwrap_or(0).min(slice.most_rows) as f64;
        let expected = ((slices.iter().map(rows_of).sum::<f64>() * share) as usize).min(MOST_ROWS_RESERVED);
        let ranker = |column: &ColumnId| Ranker::of(table.schema[*column].ty, expected);
        let (mut rankers, mut ranked) = (Vec::from_iter(columns.iter().map(ranker)), RankedColumns::default());
        let mut random = Rng::with_seed(SEED);
        let keep = |rows: &Rows| {
            let drawn =
                (share < 1.0).then(|| Vec::from_iter(rows.live.iter().copied().filter(|_| random.f64() < share)));
            let kept = drawn.as_deref().unwrap_or(rows.live);
            for (ranker, column) in rankers.iter_mut().zip(columns) {
                match rows.cells(*column) {
                    Some(cells) => ranker.extend_from(cells, kept),
                    None => ranker.repeat(rows.value(*column, 0), kept.len()),
                }
            }
            match ranked.files.last_mut() {
                Some((file, own)) if *file == rows.file => own.end += kept.len(),
                _ => ranked.files.push((rows.file, ranked.len..ranked.len + kept.len())),
            }
            ranked.len += kept.len();
            Ok(())
        };
        table.read_slices(slices, columns, zone, job, keep).await?;
        for (ranker, column) in rankers.into_iter().zip(columns) {
            job.pause(Task::Layouts.at(ranked.columns.len(), columns.len())).await?;
            ranked.columns.insert(*column, ranker.finish().into());
        }
        Ok(ranked)
    }

    /// Ranks rows of text, whose columns are `names`. A column with a value that cannot be parsed is left out.
    pub fn of_text(rows: &[Vec<Option<String>>], paths: &[Vec<String>], schema: &Schema) -> RankedColumns {
        let ranked_column = |(index, path): (usize, &Vec<String>)| {
            let column = schema.find(path)?;
            let mut ranker = Ranker::of(schema[column].ty, rows.len());
            for row in rows {
                let text = row.get(index)?.as_ref();
                ranker.push(
                    text.map_or(Some(None), |text| cast::from_text(text, schema[column].ty, &TimeZone::UTC).map(Some))?,
                );
            }
            Some((column, ranker.finish().into()))
        };
        RankedColumns {
            len: rows.len(),
            columns: paths.iter().enumerate().filter_map(ranked_column).collect(),
            files: Vec::new(),
        }
    }

    /// One row per container, holding its minimum of each column.
    pub fn of_lows(containers: &ContainerStats, columns: &[ColumnId], schema: &Schema) -> RankedColumns {
        let ranked_column = |&column: &ColumnId| {
            (
                column,
                RankedColumn::of(
                    schema[column].ty,
                    (0..containers.len()).map(|container| containers.bounds(container, column).low),
                )
                .into(),
            )
        };
        RankedColumns { len: containers.len(), columns: columns.iter().map(ranked_column).collect(), files: Vec::new() }
    }

    /// Keeps only `rows`, in that order. Some ranked values may then occur in no row.
    pub fn select(&self, rows: &[u32]) -> RankedColumns {
        let select = |ranked_column: &RankedColumn| RankedColumn {
            codes: rows.iter().map(|row| ranked_column.codes[*row as usize]).collect(),
            values: ranked_column.values.clone(),
            distinct: ranked_column.distinct,
            ..RankedColumn::default()
        };
        RankedColumns {
            len: rows.len(),
            files: Vec::new(),
            columns: self
                .columns
                .iter()
                .map(|(column, ranked_column)| (*column, select(ranked_column).into()))
                .collect(),
        }
    }
}

impl std::ops::Index<ColumnId> for RankedColumns {
    type Output = RankedColumn;

    /// Panics unless `column` has been loaded.
    fn index(&self, column: ColumnId) -> &RankedColumn {
        &self.columns[&column]
    }
}

/// The codes of the lower and the upper quartile of these rows. `None` if they have only NULL.
pub fn middle_half(column: &RankedColumn, rows: Range<usize>) -> Option<[u32; 2]> {
    let mut codes = Vec::from_iter(evenly(&column.codes[rows], 1_000).filter(|code| *code > 0));
    codes.sort_unstable();
    Some([*codes.get(codes.len() / 4)?, codes[codes.len() * 3 / 4]])
}
