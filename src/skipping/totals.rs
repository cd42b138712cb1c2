//! Adds up the files, row groups, rows and bytes that a scan reads, in all and per stage.

use serde::{Deserialize, Serialize};

use super::{Depth, Scan, ScanOptions, ScannedGroup, Verdict};
use crate::formats::Table;
use crate::model::{Cause, Certainty, ColumnId, Figure};
use crate::pruning::Stage;
use crate::sql::Caveat;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub total: u64,
    pub read: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub files: Count,
    /// Counts only files whose footers were read: all for plain Parquet, or those that a Delta log does not skip.
    pub row_groups: Option<Count>,
    /// Either is `None` if a file's row count is unknown.
    pub total_rows: Option<u64>,
    pub rows_read: Option<Figure>,
    pub bytes: Count,
    /// The files that are opened, even if all their row groups are then skipped.
    pub files_opened: Figure,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StageStatus {
    /// What reached the stage, and what it left: manifests, files, row groups or, for pages, rows.
    Ran(Count),
    /// The table has no partitions, or no log.
    Absent,
    NeedsDataFiles,
    /// An interactive scan stopped here, because the stage would read too much.
    Deferred,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunnelStep {
    pub stage: Stage,
    pub status: StageStatus,
    pub bytes_left: Figure,
}

fn is_read_after(verdict: Verdict, stage: Stage) -> bool {
    verdict.is_none_or(|skipped_at| skipped_at > stage)
}

impl Scan {
    /// The certainty of what is left after every stage.
    pub fn certainty(&self) -> Certainty {
        Caveat::weakest(&self.caveats)
    }

    /// The certainty of what one of the stages that ran leaves.
    pub fn stage_certainty(&self) -> Certainty {
        Caveat::weakest(self.caveats.iter().filter(|caveat| !caveat.is_later_stage()))
    }

    fn count(&self, verdicts: impl Iterator<Item = Verdict>, stage: Stage) -> Count {
        let reached = verdicts.filter(|verdict| verdict.is_none_or(|skipped_at| skipped_at >= stage));
        let (total, read) =
            reached.fold((0, 0), |(total, read), verdict| (total + 1, read + u64::from(is_read_after(verdict, stage))));
        Count { total, read: self.stage_certainty().of(read) }
    }

    fn all_groups(&self) -> impl Iterator<Item = &ScannedGroup> {
        self.groups.values().flatten()
    }

    /// The bytes left after `stage`. A file counts as its size, minus the column chunks and pages that are not read.
    pub fn bytes_after(&self, stage: Stage, table: &Table) -> u64 {
        let unread = |(&file, groups): (&usize, &Vec<ScannedGroup>)| {
            let footer = table.footer(file).ok().filter(|_| is_read_after(self.files[file], stage))?;
            let kept = groups.iter().filter(|group| is_read_after(group.verdict, stage));
            let kept: u64 =
                kept.map(|group| if stage == Stage::Pages { group.bytes_in_pages } else { group.bytes }).sum();
            Some(table.files.bytes[file].min(footer.data_bytes() - kept))
        };
        let left = self.files.iter().zip(&table.files.bytes).filter(|(verdict, _)| is_read_after(**verdict, stage));
        let whole: u128 = left.map(|(_, bytes)| u128::from(*bytes)).sum();
        let unread = self.groups.iter().filter(|_| stage >= Stage::RowGroups).filter_map(unread).map(u128::from);
        (whole - unread.sum::<u128>()).try_into().unwrap_or(u64::MAX)
    }

    pub fn file_count(&self) -> Count {
        let read = self.files.iter().filter(|verdict| verdict.is_none()).count();
        Count { total: self.files.len() as u64, read: self.certainty().of(read as u64) }
    }

    pub fn bytes_read(&self, table: &Table) -> Figure {
        self.certainty().of(self.bytes_after(Stage::Pages, table))
    }

    pub fn totals(&self, table: &Table) -> Totals {
        let certainty = self.certainty();
        let read_files = || (0..self.files.len()).filter(|file| self.files[*file].is_none());
        let in_groups =
            |file| self.groups.get(&file).map(|groups| groups.iter().map(ScannedGroup::rows_read).sum::<u64>());
        let rows_read = |file: usize| match table.files.rows[file] {
            rows if self.groups.is_empty() => rows,
            rows => [rows, in_groups(file)].into_iter().flatten().min(),
        };
        let partly_read = |file: &usize| {
            in_groups(*file).is_some_and(|rows| table.footer(*file).is_ok_and(|footer| rows < footer.rows()))
        };
        let groups_judged = read_files().all(|file| self.groups.contains_key(&file))
            && (!table.has_file_statistics() || !self.groups.is_empty());
        let row_groups = Count {
            total: table
                .row_group_count()
                .filter(|_| !table.has_file_statistics())
                .unwrap_or(self.all_groups().count() as u64),
            read: certainty.of(self.all_groups().filter(|group| group.verdict.is_none()).count() as u64),
        };
        let may_count_deleted = read_files()
            .filter(|file| !self.groups.is_empty() || table.files.rows[*file].is_none())
            .any(|file| table.has_deletions(file) && (partly_read(&file) || table.files.rows[file].is_none()));
        let of_rows = Certainty::AtMost(Cause::DeletedRows).when(may_count_deleted).and(certainty);
        Totals {
            files: self.file_count(),
            row_groups: groups_judged.then_some(row_groups),
            total_rows: table.files.total_rows(),
            rows_read: read_files()
                .try_fold(0_u64, |sum, file| sum.checked_add(rows_read(file)?))
                .map(|rows| of_rows.of(rows)),
            bytes: Count { total: table.files.total_bytes(), read: self.bytes_read(table) },
            files_opened: self.stage_certainty().of(self.opened().count() as u64),
        }
    }

    /// The bytes of the selected columns after partition pruning alone, as if no filter were pushed down. `None` if a
    /// footer that this needs has not been read.
    pub fn bytes_without_pushdown(&self, table: &Table, selected: Option<&[ColumnId]>) -> Option<Figure> {
        let of_file = |file: usize| {
            let Some(selected) = selected else { return Some(table.files.bytes[file]) };
            let footer = table.footer(file).ok()?;
            let kept = footer.bytes_of(&footer.leaves_of(selected.iter().map(|column| &table.schema[*column])))?;
            Some(table.files.bytes[file].saturating_sub(footer.data_bytes() - kept))
        };
        let mut left = (0..self.files.len()).filter(|file| is_read_after(self.files[*file], Stage::Partitions));
        left.try_fold(0_u64, |sum, file| Some(sum.saturating_add(of_file(file)?)))
            .map(|bytes| self.stage_certainty().of(bytes))
    }

    /// The caveats due to statistics, footers or indexes that were not read. Less may be read than the totals say.
    pub(super) fn gaps(&self, table: &Table, options: &ScanOptions) -> Vec<Caveat> {
        let (schema, mut caveats) = (&table.schema, Vec::new());
        if table.is_exported_by_name() {
            let is_left_out = |column: &&ColumnId| !schema.is_partition(**column) && !schema[**column].indexed;
            caveats.extend(
                self.plan.columns.iter().find(is_left_out).map(|column| Caveat::NotExported(schema[*column].name())),
            );
        }
        let mut tested = self.plan.filters_at(Stage::RowGroups).conditions().flat_map(|condition| condition.columns());
        let filters_rows = tested.any(|column| !schema.is_partition(*column));
        let mut read = (0..self.files.len()).filter(|file| self.files[*file].is_none());
        if options.depth > Depth::Files
            && (filters_rows || options.selected.is_some())
            && read.clone().any(|file| !self.groups.contains_key(&file))
        {
            caveats.push(Caveat::FootersUnread);
        } else if options.depth == Depth::Full
            && filters_rows
            && read.any(|file| self.deferred.is_some() || !table.is_available(file))
        {
            caveats.push(Caveat::IndexesUnread);
        }
        caveats
    }

    /// The steps to show: always those up to the row groups, and the later ones that had an index to read or were deferred.
    pub fn funnel(&self, table: &Table) -> Vec<FunnelStep> {
        let status = |stage| match stage {
            _ if self.deferred == Some(stage) => StageStatus::Deferred,
            Stage::Manifests => StageStatus::Ran(self.count(self.manifests.iter().copied(), stage)),
            Stage::Partitions if table.schema.partition_ids().is_empty() => StageStatus::Absent,
            Stage::FileStatistics if !table.has_file_statistics() => StageStatus::Absent,
            Stage::Partitions | Stage::FileStatistics => {
                StageStatus::Ran(self.count(self.files.iter().copied(), stage))
            }
            Stage::RowGroups if self.groups.is_empty() && self.files.contains(&None) => StageStatus::NeedsDataFiles,
            Stage::Pages => {
                let reached = self.all_groups().filter(|group| is_read_after(group.verdict, Stage::BloomFilters));
                StageStatus::Ran(Count {
                    total: reached.map(|group| group.rows).sum(),
                    read: self.certainty().of(self.all_groups().map(ScannedGroup::rows_read).sum()),
                })
            }
            _ => StageStatus::Ran(self.count(self.all_groups().map(|group| group.verdict), stage)),
        };
        let deeper = self.consulted.iter().copied().chain(self.deferred.filter(|stage| *stage > Stage::RowGroups));
        let first = table.manifests().map(|_| Stage::Manifests).into_iter();
        let stages = first.chain([Stage::Partitions, Stage::FileStatistics, Stage::RowGroups]).chain(deeper);
        stages
            .map(|stage| FunnelStep {
                stage,
                status: status(stage),
                bytes_left: self.stage_certainty().of(self.bytes_after(stage, table)),
            })
            .collect()
    }
}
