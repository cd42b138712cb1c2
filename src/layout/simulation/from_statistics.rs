//! Simulates the layouts that need no rows. They only merge existing files, so the log's bounds give the new bounds.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::compaction::{Candidate, CompactionSizes, bins, in_any_order};
use super::profile::Partitions;
use super::simulated_table::{Basis, SimulatedTable};
use crate::formats::Table;
use crate::model::time::TimeZone;
use crate::model::{BothReadings, Bounds, ColumnId, ContainerStats, Nulls, Value};
use crate::platform::iceberg::mixes_files;
use crate::sql::{Layout, PartitionKey, SortOrder, Transform};

/// `None` unless the layout only merges files, and each file falls into one partition. `columns` must be loaded.
pub fn regroup(
    table: &Table,
    layout: &Layout,
    columns: &[ColumnId],
    sizes: CompactionSizes,
    zone: &TimeZone,
) -> Option<SimulatedTable> {
    let (old, mut keys) = (&table.files, IndexSet::new());
    let value_in = |key: &PartitionKey, file: usize| {
        if let Some(own) = key.field_id(&table.schema).and_then(|id| old.bounds(file, id).only_value()) {
            return Some(own.map(Value::into_owned));
        }
        let bounds = old.bounds(file, key.column);
        match (key.transform, bounds.only_value()) {
            (_, Some(only)) => Some(key.of(only, zone).map(Value::into_owned)),
            _ if layout.order == SortOrder::Compacted => Some(None),
            (Transform::Period(_) | Transform::Truncate(_), None) if bounds.nulls == Nulls::None => {
                let [low, high] = [bounds.low?, bounds.high?].map(|end| key.of(Some(end.into_owned()), zone));
                (low == high).then_some(low)
            }
            _ => None,
        }
    };
    let partition =
        |file| Some(keys.insert_full(layout.keys.iter().map(|key| value_in(key, file)).collect::<Option<Vec<_>>>()?).0);
    let partition_of: Vec<usize> = (0..old.len()).map(partition).collect::<Option<_>>()?;
    let deleted_share = |file: usize| {
        table.deleted_rows(file) as f64 / (table.deleted_rows(file) + old.rows[file].unwrap_or(0)).max(1) as f64
    };
    let mut merged = match layout.order {
        SortOrder::Compacted => {
            let candidate = |file: usize| Candidate {
                partition: partition_of[file],
                bytes: old.bytes[file],
                deleted_share: deleted_share(file),
            };
            bins(&Vec::from_iter((0..old.len()).map(candidate)), sizes)
        }
        SortOrder::Arrival => {
            let mut order = table.arrival_order();
            if mixes_files(layout, &table.schema) {
                in_any_order(&mut order);
            }
            joined(table, order, &partition_of, sizes.target_bytes)
        }
        _ => return None,
    };
    let (rewritten, mut is_merged) = (merged.len(), vec![false; old.len()]);
    merged.iter().flatten().for_each(|file| is_merged[*file] = true);
    merged.extend((0..old.len()).filter(|file| !is_merged[*file]).map(|file| vec![file]));

    let bytes_of = |file: &usize| {
        if is_merged[*file] {
            (old.bytes[*file] as f64 * (1.0 - deleted_share(*file))) as u64
        } else {
            old.bytes[*file]
        }
    };
    let covering = |files: &Vec<usize>, column: ColumnId| {
        let first = old.readings(files[0], column);
        let mut all =
            BothReadings { proven: Bounds::copy_of(&first.proven), recorded: Bounds::copy_of(&first.recorded) };
        for one in files[1..].iter().map(|file| old.readings(*file, column)) {
            all.proven.cover(&one.proven);
            all.recorded.cover(&one.recorded);
        }
        all
    };
    let mut files = ContainerStats {
        rows: merged
            .iter()
            .map(|files| files.iter().try_fold(0_u64, |sum, file| sum.checked_add(old.rows[*file]?)))
            .collect(),
        bytes: merged.iter().map(|files| files.iter().map(bytes_of).fold(0, u64::saturating_add)).collect(),
        columns: columns
            .iter()
            .map(|column| (*column, merged.iter().map(|files| covering(files, *column)).collect()))
            .collect(),
    };
    let (schema, of_file) =
        (layout.schema(&table.schema), Vec::from_iter(merged.iter().map(|files| partition_of[files[0]])));
    for (position, id) in schema.partition_field_ids().enumerate() {
        let bounds = match layout.order {
            SortOrder::Compacted => merged.iter().map(|files| covering(files, id)).collect(),
            _ => of_file.iter().map(|partition| Bounds::constant(keys[*partition][position].clone())).collect(),
        };
        files.columns.insert(id, bounds);
    }
    Some(SimulatedTable {
        basis: Basis::Statistics,
        range: Vec::new(),
        schema,
        replaced_bytes: (0..old.len())
            .filter(|file| is_merged[*file])
            .fold(0, |sum, file| sum.saturating_add(old.bytes[file])),
        written_bytes: files.bytes[..rewritten].iter().copied().fold(0, u64::saturating_add),
        partitions: Partitions {
            by: layout.keys.clone(),
            keys: keys.into_iter().collect(),
            of_file,
            count_certainty: Basis::Statistics.certainty(),
            order_certainty: Basis::Statistics.certainty(),
            size_certainty: Basis::Statistics.certainty(),
            ..Partitions::default()
        },
        files,
        groups: ContainerStats::default(),
        file_of_group: Vec::new(),
        more_values: BTreeMap::new(),
    })
}

/// Each partition's files, joined in `order` until the next would pass the target.
fn joined(table: &Table, order: Vec<usize>, partition_of: &[usize], target_bytes: u64) -> Vec<Vec<usize>> {
    let (mut merged, mut open) = (Vec::<Vec<usize>>::new(), BTreeMap::<usize, (usize, u64)>::new());
    for file in order {
        let bytes = table.files.bytes[file];
        match open.get_mut(&partition_of[file]).filter(|(_, filled)| filled.saturating_add(bytes) <= target_bytes) {
            Some((index, filled)) => {
                merged[*index].push(file);
                *filled += bytes;
            }
            None => {
                open.insert(partition_of[file], (merged.len(), bytes));
                merged.push(vec![file]);
            }
        }
    }
    merged
}
