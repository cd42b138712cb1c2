//! Lists a table's health findings, most important first. Thresholds are Skipmap's own unless a source is named.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::columns::with_statistics;
use super::dead_storage::DeadStorage;
use super::files::{median, optimized_groups};
use super::metadata::{MetadataFinding, with_deletions};
use super::{TableSurvey, statistics};
use crate::formats::Table;
use crate::layout::{CompactionSizes, LayoutWarning, MOST_DELETED_SHARE, SMALL_FILE_BYTES};
use crate::model::{Column, ColumnId, Figure, FileTotals, FormatKind, TableName};
use crate::platform::commands::iceberg;
use crate::platform::{Command, Platform, TargetSize, optimize_to_size, purge};

/// What Microsoft advises for a row group that Direct Lake reads.
pub const DIRECT_LAKE_ROWS: RangeInclusive<u64> = 1_000_000..=16_000_000;
/// Fewer small files or small partitions than these have no noticeable cost.
const FEWEST_SMALL_FILES: u64 = 8;
const FEWEST_SMALL_PARTITIONS: u64 = 20;
const LEAST_COVERAGE_PERCENT: u64 = 90;
const COLUMNS_NAMED: usize = 3;
/// Ten times Delta's checkpoint interval.
const LONGEST_LOG: u64 = 100;
/// Around parquet-java's default of 128 MiB.
const USUAL_GROUP_BYTES: RangeInclusive<u64> = 1 << 20..=512 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Finding {
    FilesMissing(u64),
    ManyPartitions,
    /// The largest partition's share of the rows.
    SkewedPartitions(Figure<f64>),
    SmallFiles {
        count: u64,
        sizes: CompactionSizes,
        /// The files that `OPTIMIZE` leaves. `None` for a clustered table, where it does not merely merge them.
        left: Option<u64>,
        /// Set where a plain `OPTIMIZE` would do less.
        command: Option<Command>,
    },
    NoStatistics {
        /// The first few columns without statistics.
        columns: Vec<String>,
        count: u64,
        /// The table's settings index these columns, so only older files lack statistics.
        are_indexed: bool,
        /// Statistics can be computed for the existing files. Otherwise only files written later get them.
        can_recompute: bool,
        commands: Vec<Command>,
    },
    HiddenRows {
        /// The share of the stored rows that deletion vectors hide.
        share: f64,
        /// `None` where the platform refuses it.
        command: Option<Command>,
        /// The files that the command rewrites.
        rewritten: FileTotals,
    },
    DeadBytes(DeadStorage),
    Metadata(MetadataFinding),
    /// The commits since the last checkpoint.
    LongLog(u64),
    /// This and `HugeRowGroups` hold the median row group size in bytes.
    TinyRowGroups(Figure),
    HugeRowGroups(Figure),
    /// The median row count of a row group, which is outside what Direct Lake wants.
    DirectLake(Figure),
}

impl Finding {
    pub fn commands(&self) -> &[Command] {
        match self {
            Finding::NoStatistics { commands, .. } => commands,
            Finding::HiddenRows { command, .. } | Finding::SmallFiles { command, .. } => command.as_slice(),
            Finding::Metadata(finding) => finding.commands(),
            _ => &[],
        }
    }
}

/// The table's name, platform and size thresholds, on which its findings and their commands depend.
pub struct FindingContext<'a> {
    pub name: &'a TableName,
    pub platform: Platform,
    pub sizes: CompactionSizes,
}

impl FindingContext<'_> {
    /// The statements of a plain `OPTIMIZE` that merges all small files.
    pub fn optimize(&self) -> Vec<String> {
        let FindingContext { name, platform, sizes } = *self;
        if sizes.is_binpack {
            return vec![iceberg::compact(name)];
        }
        optimize_to_size(format!("OPTIMIZE {}", name.sql()), name, platform, TargetSize::Usual(sizes.target_bytes))
    }
}

impl TableSurvey {
    pub fn findings(&self, table: &Table, waste: Option<DeadStorage>, setting: &FindingContext) -> Vec<Finding> {
        let missing = (0..table.files.len()).filter(|file| table.lacks(*file)).count() as u64;
        let (files, profile, bytes) = (&self.files, &self.profile, table.files.total_bytes());
        let are_tiny = files.partitions >= FEWEST_SMALL_PARTITIONS && files.median_partition_bytes < SMALL_FILE_BYTES;
        let commits = table
            .versions()
            .zip(table.delta_configuration())
            .map(|(versions, configuration)| versions.current - configuration.checkpoint.unwrap_or(0));
        let findings = [
            (0 < missing && table.lists_data_files()).then_some(Finding::FilesMissing(missing)),
            (are_tiny || profile.warning == Some(LayoutWarning::ManyPartitions)).then_some(Finding::ManyPartitions),
            self.small_files(table, setting),
            waste.filter(|waste| waste.is_worth_a_vacuum(bytes) || waste.bytes.value > bytes).map(Finding::DeadBytes),
            self.without_statistics(table, false, setting),
            self.without_statistics(table, true, setting),
            profile
                .largest_share
                .filter(|_| profile.warning == Some(LayoutWarning::Skewed))
                .map(Finding::SkewedPartitions),
            self.deleted_rows(table, setting),
            commits.filter(|commits| *commits > LONGEST_LOG).map(Finding::LongLog),
            self.odd_row_groups(table, setting.platform.is_fabric()),
        ];
        let of_metadata = MetadataFinding::all(table, setting.name).into_iter().map(Finding::Metadata);
        findings.into_iter().flatten().chain(of_metadata).collect()
    }

    fn small_files(&self, table: &Table, setting: &FindingContext) -> Option<Finding> {
        let FindingContext { name, platform, sizes } = *setting;
        let count = table.files.bytes.iter().filter(|bytes| **bytes < sizes.small_below).count() as u64;
        if count < FEWEST_SMALL_FILES || count * 2 <= table.files.len() as u64 {
            return None;
        }
        let merged: usize = optimized_groups(table, &self.partition_of, sizes).iter().map(|bin| bin.len() - 1).sum();
        let left = (merged > 0).then(|| (table.files.len() - merged) as u64)?;
        let is_clustered = !table.schema.clustering_columns.is_empty();
        let optimize = setting.optimize();
        let command = ((optimize.len() > 1 || sizes.is_binpack) && platform.can_optimize(&table.schema))
            .then(|| Command::sql_on(name, optimize));
        Some(Finding::SmallFiles { count, sizes, left: (!is_clustered).then_some(left), command })
    }

    /// The bytes that a plain `OPTIMIZE` rewrites.
    pub fn bytes_optimized(&self, table: &Table, sizes: CompactionSizes) -> u64 {
        let files = optimized_groups(table, &self.partition_of, sizes).into_iter().flatten();
        files.map(|file| table.files.bytes[file]).fold(0, u64::saturating_add)
    }

    fn deleted_rows(&self, table: &Table, setting: &FindingContext) -> Option<Finding> {
        let hidden = self.files.deleted_rows as f64;
        let share = Some(hidden / (hidden + table.files.total_rows()? as f64).max(1.0))
            .filter(|it| *it > MOST_DELETED_SHARE)?;
        let command = match table.schema.format {
            FormatKind::Iceberg => Some(Command::sql([iceberg::apply_deletes(setting.name)])),
            _ => setting.platform.can_optimize(&table.schema).then(|| purge(setting.name)),
        };
        let rewritten = with_deletions(table);
        Some(Finding::HiddenRows { share, command, rewritten })
    }

    /// The finding for columns that lack statistics: the indexed columns if `are_indexed`, or else the others.
    fn without_statistics(&self, table: &Table, are_indexed: bool, setting: &FindingContext) -> Option<Finding> {
        let schema = Some(&table.schema).filter(|_| !table.is_exported_by_name())?;
        let lacks = |id: &ColumnId| {
            let Column { ty, is_uuid, indexed, .. } = schema[*id];
            ty.has_logged_bounds()
                && !schema.is_partition(*id)
                && !is_uuid
                && indexed == are_indexed
                && with_statistics(&self.containers, *id, ty) * 100 < self.coverage.containers * LEAST_COVERAGE_PERCENT
        };
        let lacking = Vec::from_iter(self.columns.iter().map(|(id, _)| *id).filter(lacks));
        // Nobody wants statistics on every column of a wide table, so the commands cover only the first few.
        let named = &lacking[..lacking.len().min(COLUMNS_NAMED)];
        (!lacking.is_empty()).then(|| Finding::NoStatistics {
            columns: named.iter().map(|column| schema[*column].name()).collect(),
            count: lacking.len() as u64,
            are_indexed,
            can_recompute: statistics::can_recompute(table, setting.platform),
            commands: if table.delta_configuration().is_some() {
                statistics::adding(named, table, setting.name, setting.platform).0
            } else if schema.format == FormatKind::Iceberg {
                let statements = iceberg::collect_metrics(setting.name, named, schema)
                    .into_iter()
                    .chain([iceberg::rewrite_all(setting.name)]);
                statements.map(|statement| Command::sql([statement])).collect()
            } else {
                Vec::new()
            },
        })
    }

    fn odd_row_groups(&self, table: &Table, on_fabric: bool) -> Option<Finding> {
        let groups = Some(&self.row_groups).filter(|groups| !groups.is_empty())?;
        let (bytes, rows) = (median(groups.bytes.clone()), median(groups.rows.iter().flatten().copied().collect()));
        let could_fill_one = table.files.total_rows().or(groups.total_rows()) >= Some(*DIRECT_LAKE_ROWS.start());
        if on_fabric && could_fill_one {
            return (!DIRECT_LAKE_ROWS.contains(&rows))
                .then_some(Finding::DirectLake(self.coverage.of_footers.of(rows)));
        }
        // A small file's one or two row groups are small because the file is.
        let are_cut_small = groups.len() as u64 > 2 * self.coverage.footers && bytes < *USUAL_GROUP_BYTES.start();
        let huge =
            (bytes > *USUAL_GROUP_BYTES.end()).then_some(Finding::HugeRowGroups(self.coverage.of_footers.of(bytes)));
        huge.or(are_cut_small.then_some(Finding::TinyRowGroups(self.coverage.of_footers.of(bytes))))
    }
}
