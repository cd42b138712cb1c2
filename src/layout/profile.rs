//! What a layout's partitions and files come to: counts, small files, skew and a map.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Partitioning, SMALL_FILE_BYTES};
use crate::chart::{Rectangle, treemap};
use crate::model::time::TimeZone;
use crate::model::{Schema, Shown, Value, Zones};
use crate::scan::Look;

const MANY_PARTITIONS: u64 = 10_000;
const DOMINANT_SHARE: f64 = 0.5;
/// A partition with a smaller share of the rows than one in this many is too small to draw.
const MOST_TILES: u64 = 1_000;
const MAP_ASPECT: f32 = 1.4;

/// Which partition each file is in.
pub struct Partitions {
    pub(super) partitioning: Partitioning,
    pub(super) keys: IndexSet<Vec<Option<Value<'static>>>>,
    pub(super) of_file: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub partitions: Option<u64>,
    pub files: u64,
    pub bytes: u64,
    pub median_file_bytes: u64,
    pub small_files: u64,
    /// The largest partition's share of the rows, if they are known.
    pub largest_share: Option<f64>,
    /// The worst thing about it.
    pub warning: Option<Warning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Warning {
    ManyPartitions,
    Skewed,
    SmallFiles,
}

/// One partition in the map or, last, all those too small to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub place: Rectangle,
    /// Empty for the rest.
    pub key: Vec<Shown>,
    pub partitions: u64,
    pub rows: u64,
    pub bytes: u64,
    /// Of those partitions, how many hold a file that is read.
    pub read: u64,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    rows: u64,
    bytes: u64,
    read: bool,
}

impl Partitions {
    /// A table's own, from the bounds of its partition columns.
    pub fn of_table(schema: &Schema, files: &Zones) -> Partitions {
        let mut keys = IndexSet::new();
        let key = |file| {
            schema
                .partition_columns
                .iter()
                .map(|column| files.bounds(file, *column).low.map(Value::into_owned))
                .collect()
        };
        let of_file = (0..files.len()).map(|file| keys.insert_full(key(file)).0).collect();
        Partitions { partitioning: Partitioning::of(schema), keys, of_file }
    }

    pub fn count(&self) -> Option<u64> {
        (!self.partitioning.keys.is_empty()).then_some(self.keys.len() as u64)
    }

    fn sums(&self, files: &Zones, looks: &[Look]) -> Vec<Sum> {
        let mut sums = vec![Sum::default(); self.keys.len()];
        for (file, partition) in self.of_file.iter().enumerate() {
            let sum = &mut sums[*partition];
            sum.rows = sum.rows.saturating_add(files.rows[file].unwrap_or(0));
            sum.bytes = sum.bytes.saturating_add(files.bytes[file]);
            sum.read |= looks.get(file) != Some(&Look::Skipped);
        }
        sums
    }

    pub fn profile(&self, files: &Zones) -> Profile {
        let mut sizes = files.bytes.clone();
        sizes.sort_unstable();
        let (partitions, small_files) = (self.count(), sizes.partition_point(|bytes| *bytes < SMALL_FILE_BYTES));
        let largest = self.sums(files, &[]).iter().map(|sum| sum.rows).max().filter(|_| partitions.is_some());
        let largest_share = largest.zip(files.total_rows()).map(|(largest, all)| largest as f64 / all.max(1) as f64);
        let warning = match partitions.unwrap_or(0) {
            count if count > MANY_PARTITIONS => Some(Warning::ManyPartitions),
            3.. if largest_share.is_some_and(|share| share > DOMINANT_SHARE) => Some(Warning::Skewed),
            _ => (sizes.len() > 1 && small_files * 2 > sizes.len()).then_some(Warning::SmallFiles),
        };
        Profile {
            partitions,
            files: sizes.len() as u64,
            bytes: files.total_bytes(),
            median_file_bytes: sizes.get(sizes.len() / 2).copied().unwrap_or(0),
            small_files: small_files as u64,
            largest_share,
            warning,
        }
    }

    /// Largest first, each with an area in proportion to its rows.
    pub fn map(&self, files: &Zones, looks: &[Look], zone: &TimeZone) -> Vec<Tile> {
        let sums = self.sums(files, looks);
        let mut order: Vec<usize> = (0..sums.len()).collect();
        order.sort_by_key(|partition| std::cmp::Reverse(sums[*partition].rows));
        let least_rows = files.total_rows().unwrap_or(0) / MOST_TILES;
        let (shown, rest) = order.split_at(order.partition_point(|partition| sums[*partition].rows > least_rows));
        let groups: Vec<&[usize]> = shown.chunks(1).chain((!rest.is_empty()).then_some(rest)).collect();
        let total = |group: &[usize], part: fn(&Sum) -> u64| {
            group.iter().map(|partition| part(&sums[*partition])).fold(0, u64::saturating_add)
        };
        let places = treemap(&groups.iter().map(|group| total(group, |sum| sum.rows)).collect::<Vec<_>>(), MAP_ASPECT);
        let show = |partition: usize| {
            self.partitioning
                .keys
                .iter()
                .zip(&self.keys[partition])
                .map(|(key, value)| key.show(value.as_ref(), zone))
                .collect()
        };
        let tile = |(group, place): (&[usize], Rectangle)| Tile {
            place,
            key: if let [only] = group { show(*only) } else { Vec::new() },
            partitions: group.len() as u64,
            rows: total(group, |sum| sum.rows),
            bytes: total(group, |sum| sum.bytes),
            read: total(group, |sum| sum.read.into()),
        };
        groups.into_iter().zip(places).map(tile).collect()
    }
}
