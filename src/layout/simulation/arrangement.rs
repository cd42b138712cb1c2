//! Distributes rows to partitions, files and row groups.
//!
//! With a sample, one range of rows may represent several similar files, and one partition several partitions.

use std::ops::Range;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::curves::{Curve, CurvePoints};
use super::partitioning::partitioned;
use super::raw_z_order::sort_by_raw_z;
use super::write_options::Appends;
use crate::layout::sampling::{RankedColumns, ScaledSample, scatter, sort_by_position, to_starts, unseen_classes};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Error, Job, Task, Type, Value, packed};
use crate::platform::iceberg::output_files;
use crate::sql::{Layout, PartitionKey, SortOrder, Transform};

/// With fewer sampled rows, the bounds of a file or a row group say too little.
pub const LEAST_ROWS_PER_FILE: usize = 8;
const LEAST_ROWS_PER_GROUP: usize = 4;
/// Above this many partitions or files, only some are kept, and each represents its neighbours too.
const MOST_PIECES: usize = 250_000;
/// How many of the small partitions are then kept. The figures are estimates either way, and hardly gain from more.
const THINNED_PARTITIONS: usize = 50_000;
const SEED: u64 = 3;

/// Sizes in rows of the real table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CutSizes {
    pub file_rows: u64,
    /// How many input rows add up to the target file size. `OPTIMIZE` writes one file per whole multiple of this and
    /// balances them, whereas a plain writer fills each file in turn.
    pub optimized_rows: Option<f64>,
    /// The number of partitions, if it is known beforehand.
    pub partitions: Option<u64>,
    pub group_rows: u64,
    pub cube_rows: u64,
    pub appends: Option<Appends>,
    /// Set if Iceberg's `rewrite_data_files` writes the files: the types of the columns that it orders by.
    pub rewrite_types: Option<Vec<Type>>,
    /// Set if the writer takes today's files in no particular order: how many there are.
    pub mixed_files: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowRange {
    /// Within [`Arrangement::order`].
    pub rows: Range<usize>,
    /// A file's partition, or a row group's file.
    pub parent: usize,
    /// How many real files or row groups this range represents, and the rows in each.
    pub copies: f64,
    pub real_rows: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Arrangement {
    #[serde(with = "packed::codes")]
    pub order: Vec<u32>,
    /// Each partition's key, and how many real partitions it represents.
    pub partitions: Vec<(Vec<Option<Value<'static>>>, f64)>,
    pub files: Vec<RowRange>,
    /// Empty if every file is one row group.
    pub groups: Vec<RowRange>,
    /// Some files represent several, which can happen even when all the rows are known.
    pub is_thinned: bool,
}

/// How many real partitions a sampled one represents: first in general, then for one with a single row, which also
/// accounts for the partitions that the sample missed.
#[inline(never)]
fn partition_copies(
    scaled_sample: &ScaledSample,
    keys: &[PartitionKey],
    sizes: &[u32],
    known: Option<u64>,
) -> [f64; 2] {
    let plain = keys.iter().filter(|key| key.transform == Transform::Identity);
    let more: f64 = plain.filter_map(|key| scaled_sample.more_values.get(&key.column)).product();
    let more = more.min(scaled_sample.rows / sizes.len().max(1) as f64).max(1.0);
    // More rows add no values to one column unless it is in `more_values`, but they do add combinations and periods.
    let is_one_column = matches!(keys, [PartitionKey { transform: Transform::Identity, .. }]);
    let drawn_from = if is_one_column { scaled_sample.available_rows } else { scaled_sample.rows / more };
    let unseen = match known {
        Some(all) => all.saturating_sub(sizes.len() as u64) as f64,
        None => unseen_classes(sizes.iter().copied(), scaled_sample.ranked.len as f64 / drawn_from),
    };
    [more, more * (1.0 + unseen / sizes.iter().filter(|size| **size == 1).count().max(1) as f64)]
}

fn sort_by(ranked: &RankedColumns, keys: &[(ColumnId, bool)], rows: &mut [u32]) {
    // The last key first, since each pass keeps the order of ties.
    for (column, descending) in keys.iter().rev() {
        let codes = &ranked[*column].codes;
        let last = ranked[*column].distinct as u32;
        let code = |row: u32| if *descending { last - codes[row as usize] } else { codes[row as usize] };
        if last as usize <= rows.len() {
            let (mut next, copy) = (ranked[*column].counts_among(rows), rows.to_vec());
            if *descending {
                next.reverse();
            }
            to_starts(&mut next);
            scatter(copy.len(), |at| (code(copy[at]) as usize, copy[at]), &mut next, rows);
            continue;
        }
        let mut positions: Vec<(u64, u32)> = rows.iter().map(|row| (code(*row).into(), *row)).collect();
        sort_by_position(&mut positions);
        rows.iter_mut().zip(positions).for_each(|(row, (_, sorted))| *row = sorted);
    }
}

/// Shuffles the runs of `rows` that come from one of today's files. Without the files' ranges, they count as equal.
fn mix_files(ranked: &RankedColumns, files: usize, rows: &mut [u32], random: &mut Rng) {
    let file_of = |row: &u32| match ranked.files.is_empty() {
        true => u64::from(*row) * files as u64 / ranked.len as u64,
        false => ranked.files.partition_point(|(_, own)| own.end <= *row as usize) as u64,
    };
    let mut runs = Vec::from_iter(rows.chunk_by(|a, b| file_of(a) == file_of(b)));
    random.shuffle(&mut runs);
    let mixed = runs.concat();
    rows.copy_from_slice(&mixed);
}

/// Cuts `whole` into `count` real parts, of `fill` rows each if given, represented by at most `most` ranges.
fn cut(
    whole: &RowRange,
    parent: usize,
    count: f64,
    fill: Option<u64>,
    most: usize,
) -> impl Iterator<Item = RowRange> + use<> {
    let RowRange { rows: Range { start, end }, copies, real_rows, .. } = *whole;
    let pieces = (count as usize).clamp(1, most.clamp(1, end - start));
    let (len, alike) = ((end - start) as f64, count / pieces as f64);
    let step = fill.filter(|_| alike == 1.0).map_or(len / pieces as f64, |fill| fill as f64 * (len / real_rows));
    let edge = move |piece: usize| {
        if piece == pieces { end } else { (start + (piece as f64 * step).round() as usize).min(end - (pieces - piece)) }
    };
    (0..pieces).map(move |piece| {
        let rows = edge(piece)..edge(piece + 1);
        RowRange { real_rows: rows.len() as f64 * (real_rows / len) / alike, copies: copies * alike, parent, rows }
    })
}

impl Appends {
    /// Estimates a partition's file count. Each task of each append writes one file per partition that it has rows of.
    /// `arrivals` is ascending.
    fn files(self, arrivals: &[u32], all: usize, real_rows: f64) -> f64 {
        let (seen, spanned) =
            (arrivals.len() as f64, f64::from(arrivals[arrivals.len() - 1] - arrivals[0]) / all as f64);
        let share = if seen < 2.0 { 1.0 } else { (spanned * (seen + 1.0) / (seen - 1.0)).min(1.0) };
        // A range of rows that starts partway through an append reaches into one more.
        let slots = (share * f64::from(self.count) + 1.0 - share) * f64::from(self.tasks);
        slots * -(real_rows * (-1.0 / slots).ln_1p()).exp_m1()
    }
}

impl Arrangement {
    pub async fn of(
        scaled_sample: &ScaledSample,
        layout: &Layout,
        cuts: &CutSizes,
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<Arrangement, Error> {
        let ranked = &scaled_sample.ranked;
        let (order, sizes) = partitioned(ranked, &layout.keys, zone);
        let [copies, copies_if_single] = partition_copies(scaled_sample, &layout.keys, &sizes, cuts.partitions);
        let (mut end, mut arrangement) = (0, Arrangement { order, ..Arrangement::default() });
        let stride = if sizes.len() > MOST_PIECES { sizes.len().div_ceil(THINNED_PARTITIONS) } else { 1 };
        let mut random = Rng::with_seed(SEED);
        let is_small = |size: u32| stride > 1 && size as usize * MOST_PIECES < 4 * ranked.len;
        let small = sizes.iter().filter(|size| is_small(**size)).count();
        let (alike, mut small_seen) = (small as f64 / small.div_ceil(stride).max(1) as f64, 0);
        for &size in &sizes {
            end += size as usize;
            small_seen += usize::from(is_small(size));
            if is_small(size) && (small_seen - 1) % stride != 0 {
                continue;
            }
            let (rows, own_copies) = (end - size as usize..end, if size == 1 { copies_if_single } else { copies });
            let real_rows = (f64::from(size) * scaled_sample.weight() / own_copies).max(1.0);
            let whole =
                RowRange { rows, parent: 0, real_rows, copies: own_copies * if is_small(size) { alike } else { 1.0 } };
            let first = arrangement.order[whole.rows.start] as usize;
            let value = |key: &PartitionKey| {
                key.of(ranked[key.column].value(ranked[key.column].codes[first]), zone).map(Value::into_owned)
            };
            arrangement.partitions.push((layout.keys.iter().map(value).collect(), whole.copies));
            arrangement.fill(scaled_sample, &layout.order, cuts, &whole, &mut random);
            if size > 1_000 || arrangement.partitions.len().is_multiple_of(1_000) {
                job.pause(Task::Layouts.at(end, ranked.len)).await?;
            }
        }
        if arrangement.files.iter().any(|file| file.real_rows > cuts.group_rows as f64) {
            let least = if scaled_sample.is_whole() { 1 } else { LEAST_ROWS_PER_GROUP };
            let groups = |(number, file): (usize, &RowRange)| {
                let most = (file.rows.len() / least).min(4 * MOST_PIECES / arrangement.files.len());
                cut(file, number, (file.real_rows / cuts.group_rows as f64).ceil(), Some(cuts.group_rows), most)
            };
            arrangement.groups = arrangement.files.iter().enumerate().flat_map(groups).collect();
        }
        arrangement.is_thinned = arrangement.files.iter().any(|file| file.copies != 1.0);
        Ok(arrangement)
    }

    /// Orders the rows of the newest partition, and cuts them into files.
    #[inline(never)]
    fn fill(
        &mut self,
        scaled_sample: &ScaledSample,
        order: &SortOrder,
        cuts: &CutSizes,
        whole: &RowRange,
        random: &mut Rng,
    ) {
        let (ranked, first_file) = (&scaled_sample.ranked, self.files.len());
        let (rows, filled) = (&mut self.order[whole.rows.clone()], whole.real_rows / cuts.file_rows as f64);
        let least = match order {
            _ if scaled_sample.is_whole() => 1,
            SortOrder::Sorted(_) | SortOrder::SortedFiles(_) => {
                LEAST_ROWS_PER_FILE.max(LEAST_ROWS_PER_GROUP * (cuts.file_rows / cuts.group_rows).min(64) as usize)
            }
            _ => LEAST_ROWS_PER_FILE,
        };
        let (mut count, mut fill, mut points) = (filled.ceil(), Some(cuts.file_rows), None);
        let mut most =
            (rows.len() / least).min((rows.len() as f64 * 2.0 * MOST_PIECES as f64 / ranked.len as f64) as usize);
        match (order, cuts.appends) {
            (SortOrder::Sorted(_) | SortOrder::ZOrder(_), _) if cuts.rewrite_types.is_some() => {
                if let Some(each) = cuts.optimized_rows {
                    (count, fill) = (output_files(whole.real_rows / each), None);
                }
                let keys = order.columns().into_iter().map(|column| &ranked[column]);
                match order {
                    SortOrder::Sorted(keys) => sort_by(ranked, keys, rows),
                    _ => sort_by_raw_z(&Vec::from_iter(keys.zip(cuts.rewrite_types.iter().flatten().copied())), rows),
                }
            }
            (SortOrder::Sorted(keys), _) => sort_by(ranked, keys, rows),
            (SortOrder::ZOrder(columns) | SortOrder::Clustered(columns), _) => {
                if let Some(each) = cuts.optimized_rows {
                    // Rounding must not lose a file where the size is a whole multiple of the target.
                    (count, fill) = ((whole.real_rows / each + 1e-9).floor().max(1.0), None);
                }
                let curve = if matches!(order, SortOrder::ZOrder(_)) { Curve::Z } else { Curve::Hilbert };
                // Clustering fills cubes from files in any order, so each is a small copy of the table with its own
                // curve.
                if curve == Curve::Hilbert {
                    most = most.min((count / (whole.real_rows / cuts.cube_rows as f64).ceil()).ceil() as usize);
                }
                if count > 1.0 {
                    let keys = Vec::from_iter(columns.iter().map(|column| &ranked[*column]));
                    points = Some(CurvePoints::new(curve, &keys, rows));
                }
            }
            (_, Some(appends)) => {
                (count, fill) = (count.max(appends.files(rows, ranked.len, whole.real_rows)), None);
                // The tasks of one append write rows of the same stretch of time.
                most = most.min((count / f64::from(appends.tasks)).ceil() as usize);
            }
            _ => cuts.mixed_files.into_iter().for_each(|files| mix_files(ranked, files, rows, random)),
        }
        self.files.extend(cut(whole, self.partitions.len() - 1, count, fill, most));
        let files = &self.files[first_file..];
        if let Some(points) = points {
            points.distribute(rows, &Vec::from_iter(files.iter().map(|it| (it.rows.start - whole.rows.start) as u32)));
        } else if let SortOrder::SortedFiles(keys) = order {
            files.iter().for_each(|file| sort_by(ranked, keys, &mut self.order[file.rows.clone()]));
        }
    }
}
