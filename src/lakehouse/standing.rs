//! One table's review together with the workload and an earlier analysis: its findings, its figures and its rank.

use super::columns::LakehouseColumn;
use super::direct_lake::Capacity;
use super::findings::FindingKind;
use super::fixes::FixKind;
use super::review::TableReview;
use crate::model::{Figure, cell_name};
use crate::workload::{LEAST_AVOIDABLE, SavedTable};

/// What the imported workload reads of one table.
#[derive(Clone, Copy, Debug, Default)]
pub struct TableReading {
    pub runs: u64,
    pub bytes: Figure,
    pub avoidable: Figure,
}

#[derive(Clone, Copy)]
pub struct TableStanding<'a> {
    pub review: &'a TableReview,
    /// `None` without a workload.
    pub reading: Option<TableReading>,
    pub earlier: Option<&'a SavedTable>,
}

impl TableStanding<'_> {
    /// The avoidable reading, where it is worth a finding.
    pub fn avoidable(&self) -> Option<Figure> {
        let is_much = |it: &TableReading| it.avoidable.value as f64 > LEAST_AVOIDABLE * it.bytes.value as f64;
        self.reading.filter(|it| self.review.matters && is_much(it)).map(|it| it.avoidable)
    }

    /// The worst comes first.
    pub fn findings(&self) -> Vec<FindingKind> {
        let mut findings = self.review.findings.clone();
        findings.extend(self.avoidable().map(|_| FindingKind::AvoidableReading));
        findings.sort();
        findings
    }

    /// The earlier analysis's findings that are gone. One about a workload is judged only by a workload.
    pub fn fixed(&self) -> Vec<FindingKind> {
        let (now, then) = (self.findings(), self.earlier.map_or(&[][..], |it| &it.findings));
        let can_tell =
            |kind: &FindingKind| *kind != FindingKind::AvoidableReading || self.reading.is_some_and(|it| it.runs > 0);
        let is_gone =
            |kind: &FindingKind| !now.contains(kind) && cell_name(kind).is_some_and(|name| then.contains(&name));
        FindingKind::ALL.into_iter().filter(is_gone).filter(can_tell).collect()
    }

    pub fn saved(&self, name: &str) -> SavedTable {
        let (size, findings) = (&self.review.size, self.findings().into_iter().filter_map(cell_name).collect());
        SavedTable { name: name.into(), files: size.files, bytes: size.bytes, findings }
    }

    /// The live and the dead files' bytes.
    pub fn stored_bytes(&self) -> Figure {
        self.review.size.certainty.of(self.review.size.bytes) + self.review.dead.map(|it| it.bytes).unwrap_or_default()
    }

    /// What VACUUM frees now, and what the hidden rows take.
    pub fn reclaimable_bytes(&self) -> u64 {
        self.review.dead.map_or(0, |it| it.freeable.value).saturating_add(self.review.hidden_bytes)
    }

    /// The same, as far as each is a finding.
    fn wasted_bytes(&self) -> u64 {
        let (review, has) = (self.review, |kind| self.review.findings.contains(&kind));
        let dead = review.dead.filter(|_| has(FindingKind::DeadFiles)).map_or(0, |it| it.freeable.value);
        dead.saturating_add(if has(FindingKind::HiddenRows) { review.hidden_bytes } else { 0 })
    }

    /// By how many `OPTIMIZE` lowers the number of files.
    pub fn files_saved(&self) -> Figure {
        self.review
            .fixes
            .iter()
            .find(|fix| fix.kind == FixKind::Optimize)
            .map(|fix| fix.freed.files)
            .unwrap_or_default()
    }

    /// What the tables are ranked by, each figure before the next.
    pub fn gain(&self) -> [u64; 4] {
        let avoidable = self.avoidable().map_or(0, |it| it.value);
        [avoidable, self.wasted_bytes(), self.files_saved().value, self.review.findings.len() as u64]
    }

    /// `None` where the figure is unknown, or does not apply.
    pub fn figure(&self, column: LakehouseColumn, capacity: Capacity) -> Option<Figure<f64>> {
        use LakehouseColumn::*;
        let (review, size) = (self.review, &self.review.size);
        let whole = |figure: Figure| figure.certainty.of(figure.value as f64);
        let (counted, grown) =
            (|count: u64| size.certainty.of(count as f64), |now: u64, then: u64| now as f64 - then as f64);
        Some(match column {
            AvoidableBytes => whole(self.reading?.avoidable),
            Bytes => counted(size.bytes),
            Files => counted(size.files),
            SmallFiles => counted(review.small_files),
            VacuumBytes => whole(review.dead?.freeable),
            HiddenRows => whole(review.hidden_rows),
            Partitions => counted(review.partitions),
            ColumnsWithoutStatistics => whole(review.columns_without_statistics),
            CopiedPerChangedRow => review.copied_per_change?.into(),
            DirectLakeHeadroom => capacity.headroom(review),
            RowGroups => whole(review.row_groups),
            Rows => counted(size.rows?),
            VOrderShare => review.v_order?,
            BytesGrown => size.certainty.of(grown(size.bytes, self.earlier?.bytes)),
            FilesGrown => size.certainty.of(grown(size.files, self.earlier?.files)),
        })
    }
}
