//! Builds the Spark SQL that gives a table a layout. A rewrite goes to a new table, so trying it loses nothing.

use serde::{Deserialize, Serialize};

use super::create_table::{DerivedColumn, FileCut, TableCopy, derived};
use super::writing::{TIMESTAMPS_AS_MICROS, TargetSize, optimize_to_size};
use super::{Command, iceberg, with_settings};
use crate::model::{Cause, Certainty, ColumnId, Figure, FormatKind, Schema, TableName, Type};
use crate::platform::description::Capability;
use crate::platform::iceberg::mixes_files;
use crate::platform::runtime::Platform;
use crate::sql::{Layout, PartitionKey, SortOrder, Transform, quoted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ddl {
    pub command: Command,
    /// The bytes that the command writes, and the existing bytes that they replace.
    pub written_bytes: Figure,
    pub replaced_bytes: u64,
    /// The table that the command creates. `None` if it changes the existing table in place.
    pub new_table: Option<String>,
    /// The new table is written, and then optimized.
    pub writes_twice: bool,
    pub derived: Vec<DerivedColumn>,
    pub clusters: bool,
    /// The platform takes no setting for the simulated size of the files or of the row groups, and uses its own.
    pub keeps_own_sizes: bool,
    /// The size that `OPTIMIZE` aims for anyway, if the command therefore sets none.
    pub unset_file_bytes: Option<u64>,
    /// The partition spec changes, which by itself rewrites no file.
    pub changes_spec: bool,
    /// The rewrite takes today's files in any order.
    pub mixes_files: bool,
}

pub struct DdlTarget<'a> {
    pub schema: &'a Schema,
    pub name: &'a TableName,
    pub platform: Platform,
    pub time_zone: &'a str,
    /// The columns that the workload filters on.
    pub filtered: &'a [ColumnId],
    pub file_size: TargetSize,
    /// Rows per file. `None` if no rows are available to measure.
    pub file_rows: Option<u64>,
    pub row_group_bytes: u64,
    /// The size that the table's row groups get unless it is changed.
    pub usual_row_group_bytes: u64,
    /// What the simulation of the layout found: its files, the bytes that it writes, and those that they replace.
    pub files: u64,
    pub written_bytes: u64,
    pub replaced_bytes: u64,
}

/// Whether the table itself can be given the layout. Otherwise its rows are copied to a new table.
pub fn is_in_place(layout: &Layout, schema: &Schema, platform: Platform) -> bool {
    let keeps_partitions = layout.keys == PartitionKey::all_of(schema)
        && layout.order.columns().iter().all(|column| schema[*column].indexed);
    platform.can_optimize(schema)
        && match layout.order {
            _ if schema.format == FormatKind::Iceberg => true,
            SortOrder::Compacted => true,
            SortOrder::ZOrder(_) => keeps_partitions && !schema.has_clustering_feature,
            SortOrder::Clustered(_) => keeps_partitions && platform.description().has(Capability::Reclustering),
            _ => false,
        }
}

impl DdlTarget<'_> {
    /// The settings that later writes need too, so that they stay for the session.
    fn lasting_settings(&self, layout: &Layout) -> impl Iterator<Item = String> {
        let is_timestamp = |column: &ColumnId| self.schema[*column].ty == Type::Timestamp;
        let has_periods =
            layout.keys.iter().any(|key| is_timestamp(&key.column) && matches!(key.transform, Transform::Period(_)));
        let is_stored =
            |column: &&ColumnId| !layout.keys.iter().any(|it| it.column == **column && it.is_plain(self.schema));
        let skips_by_time = self.filtered.iter().chain(&layout.order.columns()).filter(is_stored).any(is_timestamp);
        let micros =
            (skips_by_time && self.platform.description().allows_settings).then(|| TIMESTAMPS_AS_MICROS.into());
        has_periods.then(|| format!("SET TIME ZONE {}", quoted(self.time_zone))).into_iter().chain(micros)
    }
}

fn iceberg_ddl(layout: &Layout, target: &DdlTarget) -> Ddl {
    let DdlTarget { schema, name, file_size, row_group_bytes, usual_row_group_bytes, .. } = *target;
    let spec_changes = iceberg::change_spec(name, &layout.keys, schema);
    let changes_spec = !spec_changes.is_empty();
    let row_group_bytes = Some(row_group_bytes).filter(|bytes| *bytes != usual_row_group_bytes);
    let rewrite = iceberg::rewrite_to(name, layout, schema, file_size, row_group_bytes);
    Ddl {
        command: Command::sql([spec_changes, rewrite].concat()),
        written_bytes: Certainty::Estimate(Cause::Rewrite).of(target.written_bytes),
        replaced_bytes: target.replaced_bytes,
        new_table: None,
        writes_twice: false,
        derived: Vec::new(),
        clusters: false,
        keeps_own_sizes: false,
        unset_file_bytes: None,
        changes_spec,
        mixes_files: mixes_files(layout, schema),
    }
}

pub fn ddl(layout: &Layout, target: &DdlTarget) -> Ddl {
    if target.schema.format == FormatKind::Iceberg {
        return iceberg_ddl(layout, target);
    }
    let DdlTarget { schema, platform, file_size, .. } = *target;
    let (inside, in_place) = (layout.sort_order_sql(schema), is_in_place(layout, schema, platform));
    let name = if in_place { target.name.clone() } else { target.name.for_new_table("delta") };
    let table = name.sql();
    let optimize = match layout.order {
        SortOrder::Compacted if in_place => Some(format!("OPTIMIZE {table}")),
        SortOrder::ZOrder(_) => Some(format!("OPTIMIZE {table} ZORDER BY ({inside})")),
        // Databricks may leave the files that were there before as they are, unless it is FULL.
        SortOrder::Clustered(_) if in_place => Some(format!("OPTIMIZE {table} FULL")),
        SortOrder::Clustered(_) => Some(format!("OPTIMIZE {table}")),
        _ => None,
    };
    let (description, is_optimized) = (platform.description(), optimize.is_some());
    let mut statements = match layout.order {
        _ if !in_place => {
            let cut = FileCut { count: target.files, bytes: file_size.bytes(), rows: target.file_rows };
            let files = (!is_optimized).then_some(cut);
            TableCopy { layout, schema, old: target.name, new: &table, platform, files }.statements()
        }
        SortOrder::Clustered(_) => vec![format!("ALTER TABLE {table} CLUSTER BY ({inside})")],
        _ => Vec::new(),
    };
    statements.extend(optimize.into_iter().flat_map(|sql| optimize_to_size(sql, &name, platform, file_size)));
    let has_other_groups = target.row_group_bytes != description.row_group_bytes;
    let groups = (has_other_groups && description.allows_settings)
        .then(|| ("parquet.block.size", target.row_group_bytes.to_string()));
    let statements = target.lasting_settings(layout).chain(with_settings(groups.as_slice(), statements));
    let writes_twice = !in_place && is_optimized;
    Ddl {
        command: Command::sql_on(target.name, statements.collect()),
        written_bytes: Certainty::Estimate(Cause::Rewrite)
            .of(target.written_bytes.saturating_mul(1 + u64::from(writes_twice))),
        writes_twice,
        replaced_bytes: target.replaced_bytes,
        new_table: (!in_place).then_some(table),
        derived: layout.keys.iter().filter_map(|key| derived(key, schema)).collect(),
        clusters: matches!(layout.order, SortOrder::Clustered(_)),
        changes_spec: false,
        mixes_files: false,
        unset_file_bytes: (is_optimized && matches!(file_size, TargetSize::Usual(_))).then(|| file_size.bytes()),
        keeps_own_sizes: !description.allows_settings
            && (has_other_groups || (is_optimized && matches!(file_size, TargetSize::StandIn(_)))),
    }
}
