//! What deserves attention, the weightiest first. The thresholds are Skipmap's own, unless they say otherwise.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Survey;
use super::compaction::MOST_DELETED_SHARE;
use super::files::median;
use crate::import::Table;
use crate::layout::{SMALL_FILE_BYTES, Warning};
use crate::model::Type;

/// What Microsoft advises for a row group that Direct Lake reads.
pub const DIRECT_LAKE_ROWS: RangeInclusive<u64> = 1_000_000..=16_000_000;
/// Fewer small files or small partitions than these cost nothing that can be felt.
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
    SkewedPartitions(f64),
    SmallFiles(u64),
    /// The first few columns, and how many there are.
    NoStatistics(Vec<String>, u64),
    /// The share of the stored rows that deletion vectors hide.
    HiddenRows(f64),
    DeadBytes(Waste),
    /// The commits since the last checkpoint.
    LongLog(u64),
    /// Each holds the median size of a row group.
    TinyRowGroups(u64),
    HugeRowGroups(u64),
    /// The median row count of a row group, which is outside what Direct Lake wants.
    DirectLake(u64),
}

/// Files that the latest version does not use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waste {
    pub bytes: u64,
    /// What a VACUUM would free now.
    pub freeable: u64,
    /// The folder was not there to confirm it.
    pub estimated: bool,
    pub days_since_vacuum: Option<u64>,
}

impl Survey {
    pub fn findings(&self, table: &Table, waste: Option<Waste>, on_fabric: bool) -> Vec<Finding> {
        let (count, bytes) = (table.files.len() as u64, table.files.total_bytes());
        let missing = (0..table.files.len()).filter(|file| table.lacks(*file)).count() as u64;
        let (files, profile, small) = (&self.files, &self.profile, self.profile.small_files);
        let are_tiny = files.partitions >= FEWEST_SMALL_PARTITIONS && files.median_partition_bytes < SMALL_FILE_BYTES;
        let hidden = files.hidden_rows as f64;
        let hidden_share = table.files.total_rows().map(|live| hidden / (hidden + live as f64).max(1.0));
        let commits =
            table.delta().zip(table.setup()).map(|(delta, setup)| delta.version - setup.checkpoint.unwrap_or(0));
        let findings = [
            (0 < missing && table.files_at_hand() > 0).then_some(Finding::FilesMissing(missing)),
            (are_tiny || profile.warning == Some(Warning::ManyPartitions)).then_some(Finding::ManyPartitions),
            (small >= FEWEST_SMALL_FILES && small * 2 > count && files.after_optimize < count)
                .then_some(Finding::SmallFiles(small)),
            waste.filter(|waste| waste.freeable > bytes / 10 || waste.bytes > bytes).map(Finding::DeadBytes),
            self.without_statistics(table),
            profile.largest_share.filter(|_| profile.warning == Some(Warning::Skewed)).map(Finding::SkewedPartitions),
            hidden_share.filter(|share| *share > MOST_DELETED_SHARE).map(Finding::HiddenRows),
            commits.filter(|commits| *commits > LONGEST_LOG).map(Finding::LongLog),
            self.odd_row_groups(table, on_fabric),
        ];
        findings.into_iter().flatten().collect()
    }

    fn without_statistics(&self, table: &Table) -> Option<Finding> {
        let lacking = self.columns.iter().filter(|(id, column)| {
            // Delta keeps no bounds for these two types, and nothing can change that.
            let can_have_them = column.ty.is_ordered() && !matches!(column.ty, Type::Boolean | Type::Binary);
            can_have_them
                && !table.schema.is_partition(*id)
                && column.with_statistics * 100 < self.coverage.zones * LEAST_COVERAGE_PERCENT
        });
        let names: Vec<String> = lacking.clone().take(COLUMNS_NAMED).map(|(_, column)| column.name.clone()).collect();
        (!names.is_empty()).then(|| Finding::NoStatistics(names, lacking.count() as u64))
    }

    fn odd_row_groups(&self, table: &Table, on_fabric: bool) -> Option<Finding> {
        let groups = Some(&self.row_groups).filter(|groups| !groups.is_empty())?;
        let (bytes, rows) = (median(groups.bytes.clone()), median(groups.rows.iter().flatten().copied().collect()));
        let could_fill_one = table.files.total_rows().or(groups.total_rows()) >= Some(*DIRECT_LAKE_ROWS.start());
        if on_fabric && could_fill_one {
            return (!DIRECT_LAKE_ROWS.contains(&rows)).then_some(Finding::DirectLake(rows));
        }
        // A small file's one or two row groups are small because the file is.
        let are_cut_small = groups.len() as u64 > 2 * self.coverage.footers && bytes < *USUAL_GROUP_BYTES.start();
        let huge = (bytes > *USUAL_GROUP_BYTES.end()).then_some(Finding::HugeRowGroups(bytes));
        huge.or(are_cut_small.then_some(Finding::TinyRowGroups(bytes)))
    }
}
