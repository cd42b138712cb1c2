//! Summarizes a layout's partitions and files: counts, sizes, skew and a treemap.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::chart::{Rectangle, treemap};
use crate::formats::PartitionCounts;
use crate::layout::thresholds::{MANY_PARTITIONS, MOST, SMALL_FILE_BYTES};
use crate::model::time::TimeZone;
use crate::model::{Certainty, ContainerStats, DisplayValue, Figure, Schema, Value};
use crate::skipping::ScanStatus;
use crate::sql::PartitionKey;

/// A partition is too small to draw if it holds less than one part in this many of the bytes.
const MOST_TILES: f64 = 1_000.0;
const MAP_ASPECT: f32 = 1.4;

/// Which partition each file is in.
#[derive(Default)]
pub struct Partitions {
    pub(crate) by: Vec<PartitionKey>,
    pub(crate) keys: Vec<Vec<Option<Value<'static>>>>,
    pub(crate) of_file: Vec<usize>,
    /// How many real ones each partition and each file represents. Empty if each represents only itself.
    pub(crate) copies: Vec<f64>,
    pub(crate) file_copies: Vec<f64>,
    /// The partition counts that Spark measured on the whole table.
    pub(crate) counted: Option<PartitionCounts>,
    /// The certainty of the partition, file and row counts, and that of the sizes in bytes.
    pub(crate) count_certainty: Certainty,
    pub(crate) size_certainty: Certainty,
    /// The certainty of which rows each file holds.
    pub(crate) order_certainty: Certainty,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub partitions: Option<Figure>,
    pub files: Figure,
    pub rows: Option<Figure>,
    pub bytes: Figure,
    pub smallest_file_bytes: Figure,
    pub median_file_bytes: Figure,
    pub largest_file_bytes: Figure,
    pub small_files: Figure,
    pub median_partition_bytes: Figure,
    /// The largest partition's share of the rows, if they are known.
    pub largest_share: Option<Figure<f64>>,
    /// The layout's most serious warning.
    pub warning: Option<LayoutWarning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LayoutWarning {
    ManyPartitions,
    Skewed,
    SmallFiles,
}

/// One partition in the treemap. The last tile may hold all the partitions that are too small to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub rectangle: Rectangle,
    /// Empty for a tile of several partitions.
    pub key: Vec<DisplayValue>,
    pub partitions: Figure,
    pub bytes: Figure,
    /// Whether any of its files is read.
    pub is_read: bool,
}

/// The totals of all the real partitions that a simulated one represents.
#[derive(Clone, Copy, Default)]
struct Sum {
    rows: f64,
    bytes: f64,
    is_read: bool,
}

/// The minimum, median and maximum of `sizes`, which pairs each size with its count.
fn spread(mut sizes: Vec<(u64, f64)>) -> [u64; 3] {
    sizes.sort_unstable_by_key(|(size, _)| *size);
    let mut left = sizes.iter().map(|(_, count)| count).sum::<f64>() / 2.0;
    let is_past_half = |(_, count): &&(u64, f64)| {
        left -= count;
        left < 0.0
    };
    [sizes.first(), sizes.iter().find(is_past_half), sizes.last()].map(|size| size.map_or(0, |(size, _)| *size))
}

impl Partitions {
    /// The table's existing partitions, from the bounds of its partition columns.
    pub fn of_table(schema: &Schema, files: &ContainerStats) -> Partitions {
        let mut keys = IndexSet::new();
        let ids = schema.partition_ids();
        let key = |file| ids.iter().map(|id| files.bounds(file, *id).low.map(Value::into_owned)).collect();
        let of_file = (0..files.len()).map(|file| keys.insert_full(key(file)).0).collect();
        Partitions {
            by: PartitionKey::all_of(schema),
            keys: keys.into_iter().collect(),
            of_file,
            ..Partitions::default()
        }
    }

    pub(crate) fn copies_of(&self, partition: usize) -> f64 {
        self.copies.get(partition).copied().unwrap_or(1.0)
    }

    pub(crate) fn copies_of_file(&self, file: usize) -> f64 {
        self.file_copies.get(file).copied().unwrap_or(1.0)
    }

    fn sums(&self, files: &ContainerStats, statuses: &[ScanStatus]) -> Vec<Sum> {
        let mut sums = vec![Sum::default(); self.keys.len()];
        for (file, partition) in self.of_file.iter().enumerate() {
            let (sum, copies) = (&mut sums[*partition], self.copies_of_file(file));
            sum.rows += files.rows[file].unwrap_or(0) as f64 * copies;
            sum.bytes += files.bytes[file] as f64 * copies;
            sum.is_read |= statuses.get(file).is_some_and(|status| status.is_read());
        }
        sums
    }

    pub fn profile(&self, files: &ContainerStats) -> Profile {
        let (sums, whole) = (self.sums(files, &[]), |sum: f64| sum.round() as u64);
        let sizes: Vec<(u64, f64)> =
            files.bytes.iter().enumerate().map(|(file, bytes)| (*bytes, self.copies_of_file(file))).collect();
        let count_under =
            |limit: u64| whole(sizes.iter().filter(|(bytes, _)| *bytes < limit).map(|(_, copies)| copies).sum());
        let (count, small_files) = (count_under(u64::MAX), count_under(SMALL_FILE_BYTES));
        let each = || sums.iter().enumerate().map(|(partition, sum)| (sum, self.copies_of(partition)));
        let partitions = (!self.by.is_empty()).then(|| whole(each().map(|(_, copies)| copies).sum()));
        let rows = files.total_rows().map(|_| whole(sums.iter().map(|sum| sum.rows).sum()));
        let largest = each().map(|(sum, copies)| sum.rows / copies).fold(0.0, f64::max);
        let bytes = sums.iter().map(|sum| sum.bytes).sum::<f64>();
        let median = spread(each().map(|(sum, copies)| ((sum.bytes / copies) as u64, copies)).collect())[1];
        let (partitions, largest, median_partition_bytes) =
            self.counted.as_ref().map_or((partitions, largest, median), |counted| {
                (
                    Some(counted.partitions),
                    counted.largest as f64,
                    whole(counted.median as f64 * bytes / rows.unwrap_or(0).max(1) as f64),
                )
            });
        let largest_share = partitions.and(rows).map(|rows| largest / rows.max(1) as f64);
        let warning = match partitions.unwrap_or(0) {
            partitions if partitions > MANY_PARTITIONS => Some(LayoutWarning::ManyPartitions),
            3.. if largest_share.is_some_and(|share| share > MOST) => Some(LayoutWarning::Skewed),
            _ => (count > 1 && small_files > count / 2).then_some(LayoutWarning::SmallFiles),
        };
        let (of_counts, of_sizes) = (self.count_certainty, self.size_certainty);
        let of_partitions = of_counts.when(self.counted.is_none());
        let [smallest_file_bytes, median_file_bytes, largest_file_bytes] = spread(sizes).map(|size| of_sizes.of(size));
        Profile {
            partitions: partitions.map(|count| of_partitions.of(count)),
            files: of_counts.of(count),
            rows: rows.map(|rows| of_counts.of(rows)),
            bytes: of_sizes.of(whole(bytes)),
            smallest_file_bytes,
            median_file_bytes,
            largest_file_bytes,
            small_files: of_sizes.of(small_files),
            median_partition_bytes: of_sizes.of(median_partition_bytes),
            largest_share: largest_share.map(|share| of_partitions.of(share)),
            warning,
        }
    }

    /// Largest first, each with an area in proportion to its bytes. Empty without partitions.
    pub fn map(&self, files: &ContainerStats, statuses: &[ScanStatus], zone: &TimeZone) -> Vec<Tile> {
        let sums = self.sums(files, statuses);
        let size = |partition: &usize| sums[*partition].bytes / self.copies_of(*partition);
        let least = sums.iter().map(|sum| sum.bytes).sum::<f64>() / MOST_TILES;
        let (mut shown, rest): (Vec<usize>, Vec<usize>) =
            (0..sums.len()).filter(|_| !self.by.is_empty()).partition(|partition| size(partition) > least);
        shown.sort_by(|a, b| size(b).total_cmp(&size(a)));
        let groups: Vec<&[usize]> = shown.chunks(1).chain((!rest.is_empty()).then_some(&rest[..])).collect();
        let bytes = |group: &[usize]| group.iter().map(|partition| sums[*partition].bytes).sum::<f64>() as u64;
        let rectangles = treemap(&groups.iter().map(|group| bytes(group)).collect::<Vec<_>>(), MAP_ASPECT);
        let show = |partition: usize| {
            self.by.iter().zip(&self.keys[partition]).map(|(key, value)| key.show(value.as_ref(), zone)).collect()
        };
        let tile = |(group, rectangle): (&[usize], Rectangle)| Tile {
            rectangle,
            key: if let [only] = group { show(*only) } else { Vec::new() },
            partitions: self.count_certainty.of(group
                .iter()
                .map(|partition| self.copies_of(*partition))
                .sum::<f64>()
                .round() as u64),
            bytes: self.size_certainty.of(bytes(group)),
            is_read: group.iter().any(|partition| sums[*partition].is_read),
        };
        groups.into_iter().zip(rectangles).map(tile).collect()
    }
}
