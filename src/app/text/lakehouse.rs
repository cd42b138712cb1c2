//! Builds the text about a lakehouse, a folder that holds several tables.

use skipmap::lakehouse::{
    Capacity, ColumnSet, ColumnUnit, FindingKind, FixCaution, FixKind, LakehouseColumn, MaintenancePlan, PlanStep,
};
use skipmap::model::Figure;
use skipmap::protocol::{LakehouseChanges, Overview, OverviewChoices, OverviewRow};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

const NAMES_LISTED: usize = 5;

phrases! {
    tables() = "lakehouse.tables";
    all_tables() = "lakehouse.all_tables";
    open_table() = "lakehouse.open_table";
    no_table_chosen() = "lakehouse.no_table_chosen";
    table_closed() = "lakehouse.table_closed";
    lakehouse_sample() = "lakehouse.sample";
    lakehouse_sample_summary() = "lakehouse.sample_summary";
    lakehouse_is_sample() = "lakehouse.is_sample";
    table_and_findings() = "lakehouse.table_and_findings";
    find_table() = "lakehouse.find_table";
    no_table_matches() = "lakehouse.no_table_matches";
    capacity() = "lakehouse.capacity";
    other_tables() = "lakehouse.other_tables";
    storage_map() = "lakehouse.storage_map";
    storage_map_help() = "lakehouse.storage_map_help";
    maintenance_plan() = "lakehouse.plan";
    lakehouse_location() = "lakehouse.location";
    lakehouse_location_example() = "lakehouse.location_example";
    plan_help() = "lakehouse.plan_help";
    unseen_clones() = "lakehouse.unseen_clones";
    hand_on() = "lakehouse.hand_on";
    save_lakehouse_report() = "lakehouse.save_report";
    save_lakehouse_csv() = "lakehouse.save_csv";
    save_lakehouse_analysis() = "lakehouse.save_analysis";
    compare_with_saved() = "lakehouse.compare";
    no_saved_tables() = "lakehouse.no_saved_tables";
}

fn sentences<const N: usize>(all: [Option<String>; N]) -> Vec<String> {
    all.into_iter().flatten().collect()
}

impl Text {
    fn some_names(self, names: &[String]) -> String {
        let listed = Vec::from_iter(names.iter().take(NAMES_LISTED).map(|name| code(name))).join(", ");
        if names.len() > NAMES_LISTED { listed + "…" } else { listed }
    }

    pub fn folder_holds(self, count: u64, broken: u64) -> String {
        let count = strong(&self.number(count));
        match broken {
            0 => say!(self, "lakehouse.folder_holds_tables", count),
            1 => say!(self, "lakehouse.folder_holds_tables_1", count),
            broken => say!(self, "lakehouse.folder_holds_tables_cannot", count, broken),
        }
    }

    pub fn overview_headline(self, overview: &Overview) -> String {
        let some = |count: u64| strong(&self.of(&self.number(count), &self.number(overview.table_count)));
        if overview.reviewed < overview.table_count {
            let tables = some(overview.reviewed);
            return say!(self, "lakehouse.opening", tables);
        }
        let count = overview.avoidable.map_or(overview.flagged, |(count, ..)| count);
        let (tables, share) = (some(count), overview.avoidable.map(|(_, share, _)| strong(&self.percent(share))));
        match (count, share) {
            (0, _) => self.folder_holds(overview.table_count, overview.broken),
            (1, Some(share)) => say!(self, "lakehouse.one_causes", tables, share),
            (_, Some(share)) => say!(self, "lakehouse.some_cause", tables, share),
            (1, None) => say!(self, "lakehouse.one_needs", tables),
            (_, None) => say!(self, "lakehouse.some_need", tables),
        }
    }

    pub fn overview_facts(self, overview: &Overview) -> Vec<String> {
        let (stored, freed) = (self.bytes(overview.stored_bytes), strong(&self.bytes(overview.freeable)));
        let (files, broken) = (strong(&self.count(overview.files_saved, Noun::File)), self.number(overview.broken));
        let avoidable = overview.avoidable.map(|(.., bytes)| strong(&self.bytes(bytes)));
        let (count, names) = (self.number(overview.unread.len() as u64), self.some_names(&overview.unread));
        let first =
            overview.first.as_ref().filter(|_| overview.reviewed == overview.table_count).map(|(name, worst)| {
                let table = code(name);
                match worst {
                    FindingKind::AvoidableReading | FindingKind::ManyPartitions => {
                        say!(self, "lakehouse.start_with_layout", table)
                    }
                    _ => say!(self, "lakehouse.start_with", table),
                }
            });
        let gains = sentences([
            first,
            Some(say!(self, "lakehouse.stored", stored)),
            avoidable.map(|avoidable| say!(self, "lakehouse.avoidable_in_all", avoidable)),
            (overview.freeable.value > 0).then(|| say!(self, "lakehouse.vacuum_frees", freed)),
            (overview.files_saved.value > 0).then(|| say!(self, "lakehouse.optimize_saves", files)),
            (overview.flagged == 0 && overview.reviewed == overview.table_count).then(|| {
                match overview.too_small == overview.table_count {
                    true => say!(self, "lakehouse.all_too_small"),
                    false => say!(self, "lakehouse.none_needs"),
                }
            }),
            (overview.flagged > 0 && overview.too_small > 0).then(|| {
                let count = self.number(overview.too_small);
                say!(self, "lakehouse.too_small", count)
            }),
        ]);
        sentences([
            Some(gains.join(" ")),
            (overview.broken > 0 && overview.flagged > 0).then(|| say!(self, "lakehouse.broken", broken)),
            (!overview.risky.0.is_empty()).then(|| {
                let (names, bytes) = (self.some_names(&overview.risky.0), self.bytes(overview.risky.1));
                say!(self, "lakehouse.risky", bytes, names)
            }),
            (!overview.unread.is_empty()).then(|| say!(self, "lakehouse.unread", count, names)),
            overview.changes.as_ref().map(|changes| self.lakehouse_changes(changes)),
        ])
    }

    fn lakehouse_changes(self, changes: &LakehouseChanges) -> String {
        let ([then, now], day) = (changes.bytes.map(|bytes| self.bytes(bytes)), self.utc_day(Some(changes.since)));
        let (fixed, added, removed) = (
            strong(&self.number(changes.findings_fixed)),
            self.some_names(&changes.added),
            self.some_names(&changes.removed),
        );
        let all = sentences([
            Some(say!(self, "lakehouse.since", day, then, now, fixed)),
            (!added.is_empty()).then(|| say!(self, "lakehouse.added", added)),
            (!removed.is_empty()).then(|| say!(self, "lakehouse.removed", removed)),
        ]);
        all.join(" ")
    }

    pub fn column_set(self, set: ColumnSet) -> String {
        match set {
            ColumnSet::Maintenance => say!(self, "lakehouse.maintenance"),
            ColumnSet::DirectLake => "Direct Lake".into(),
            ColumnSet::Changes => say!(self, "lakehouse.changes"),
        }
    }

    pub fn column_set_help(self, choices: &OverviewChoices, overview: &Overview) -> String {
        let (limits, past) = (choices.capacity.guardrails(), strong(&self.number(overview.past_guardrails)));
        let (files, rows) = (self.number(limits.files), self.number(limits.rows));
        let capacity = Capacity::NAMES.get(choices.capacity.0).unwrap_or(&"");
        match choices.columns {
            ColumnSet::Maintenance if overview.columns.contains(&LakehouseColumn::AvoidableBytes) => {
                say!(self, "lakehouse.ranked_by_reading")
            }
            ColumnSet::Maintenance => say!(self, "lakehouse.ranked_by_storage"),
            ColumnSet::DirectLake => say!(self, "lakehouse.guardrails", capacity, past, files, rows),
            ColumnSet::Changes => say!(self, "lakehouse.changes_help"),
        }
    }

    pub fn lakehouse_column(self, column: LakehouseColumn) -> String {
        use LakehouseColumn::*;
        match column {
            AvoidableBytes => self.finding_kind(FindingKind::AvoidableReading),
            Bytes => self.size(),
            Files => self.files_tab(),
            SmallFiles => self.finding_kind(FindingKind::SmallFiles),
            VacuumBytes => say!(self, "lakehouse.vacuum_bytes"),
            HiddenRows => self.finding_kind(FindingKind::HiddenRows),
            Partitions => say!(self, "lakehouse.partitions"),
            ColumnsWithoutStatistics => say!(self, "lakehouse.columns_without_statistics"),
            CopiedPerChangedRow => say!(self, "lakehouse.copied_per_changed_row"),
            DirectLakeHeadroom => say!(self, "lakehouse.headroom"),
            RowGroups => say!(self, "lakehouse.row_groups"),
            Rows => self.rows(),
            VOrderShare => "V-Order".into(),
            BytesGrown => say!(self, "lakehouse.bytes_grown"),
            FilesGrown => say!(self, "lakehouse.files_grown"),
        }
    }

    pub fn lakehouse_cell(self, column: LakehouseColumn, figure: Option<Figure<f64>>) -> String {
        let Some(Figure { value, certainty, .. }) = figure else { return "–".into() };
        // A bound on a negative figure is the opposite bound on its size.
        let size = if value < 0.0 { certainty.reversed() } else { certainty }.of(value.abs());
        let whole = size.certainty.of(size.value.round() as u64);
        let (amount, is_change) = match column.unit() {
            ColumnUnit::Share if value < 0.0 => {
                let times = self.short_decimal(size.certainty.of(size.value + 1.0));
                return say!(self, "lakehouse.times_the_limit", times);
            }
            ColumnUnit::Share => (self.short_percent(size), false),
            ColumnUnit::Ratio if value >= 10.0 => (self.short_number(whole), false),
            ColumnUnit::Ratio => (self.short_decimal(size), false),
            ColumnUnit::Bytes => (self.short_bytes(whole), column == LakehouseColumn::BytesGrown),
            ColumnUnit::Count => (self.short_number(whole), column == LakehouseColumn::FilesGrown),
        };
        let sign = if value < 0.0 { "−" } else { if is_change && value > 0.0 { "+" } else { "" } };
        format!("{sign}{amount}")
    }

    fn finding_kind(self, kind: FindingKind) -> String {
        match kind {
            FindingKind::FilesMissing => say!(self, "lakehouse.files_missing"),
            FindingKind::AvoidableReading => say!(self, "lakehouse.avoidable_reading"),
            FindingKind::ManyPartitions => say!(self, "lakehouse.many_partitions"),
            FindingKind::SmallFiles => say!(self, "lakehouse.small_files"),
            FindingKind::DeadFiles => say!(self, "lakehouse.dead_files"),
            FindingKind::HiddenRows => say!(self, "lakehouse.hidden_rows"),
            FindingKind::NoStatistics => say!(self, "lakehouse.no_statistics"),
            FindingKind::WriteAmplification => say!(self, "lakehouse.write_amplification"),
            FindingKind::SkewedPartitions => say!(self, "lakehouse.skewed_partitions"),
            FindingKind::DeleteFiles => say!(self, "lakehouse.delete_files"),
            FindingKind::ManyManifests => say!(self, "lakehouse.many_manifests"),
            FindingKind::ManySnapshots => say!(self, "lakehouse.many_snapshots"),
            FindingKind::LongLog => say!(self, "lakehouse.long_log"),
            FindingKind::RowGroupSize => say!(self, "lakehouse.row_group_size"),
        }
    }

    /// The worst finding stands out.
    pub fn row_findings(self, row: &OverviewRow) -> String {
        let names = |kinds: &[FindingKind]| Vec::from_iter(kinds.iter().map(|kind| self.finding_kind(*kind)));
        let (mut all, findings) = (names(&row.findings), names(&row.fixed).join(", "));
        all.iter_mut().take(1).for_each(|worst| *worst = strong(worst));
        all.extend((!findings.is_empty()).then(|| say!(self, "lakehouse.fixed", findings)));
        all.join(" · ")
    }

    /// What the step frees, costs and makes irreversible.
    pub fn plan_step(self, step: &PlanStep) -> String {
        let (fix, table) = (&step.fix, code(&step.table));
        let (bytes, files) = (self.bytes(fix.rewritten_bytes), self.count(fix.freed.files, Noun::File));
        let (freed, versions) = (self.files_and_bytes(fix.freed), self.number(fix.versions_lost.unwrap_or_default()));
        let text = Text(self.0, fix.format);
        match fix.kind {
            FixKind::Statistics => say!(text, "lakehouse.step_statistics", table),
            FixKind::Optimize => say!(text, "lakehouse.step_optimize", table, bytes, files),
            FixKind::Purge => say!(text, "lakehouse.step_purge", table, bytes),
            FixKind::RewriteManifests => say!(text, "lakehouse.step_manifests", table, bytes),
            FixKind::Vacuum => say!(text, "lakehouse.step_vacuum", table, freed, versions),
        }
    }

    pub fn step_caution(self, step: &PlanStep) -> Option<String> {
        if !step.has_name {
            return Some(say!(self, "lakehouse.step_needs_name"));
        }
        let text = Text(self.0, step.fix.format);
        let sentence = |caution: &FixCaution| match caution {
            FixCaution::RiskyFiles(count) => {
                let files = self.count(*count, Noun::File);
                say!(text, "lakehouse.step_risky_files", files)
            }
            FixCaution::ShortRetention { hours } => say!(text, "lakehouse.step_short_retention", hours),
            FixCaution::FolderNotSeen => say!(self, "lakehouse.step_folder_not_seen"),
            FixCaution::UsedBy(clone) => self.used_by(clone),
        };
        (!step.fix.cautions.is_empty()).then(|| Vec::from_iter(step.fix.cautions.iter().map(sentence)).join(" "))
    }

    pub fn used_by(self, clone: &str) -> String {
        let table = code(clone);
        say!(self, "lakehouse.step_used_by", table)
    }

    pub fn plan_totals(self, plan: &MaintenancePlan) -> String {
        let (rewritten, freed) = (strong(&self.bytes(plan.bytes_rewritten)), strong(&self.bytes(plan.bytes_freed)));
        let files = strong(&self.count(plan.files_saved, Noun::File));
        match plan.ticked {
            0 => say!(self, "lakehouse.plan_empty"),
            _ if plan.bytes_freed.value == 0 => say!(self, "lakehouse.plan_frees_nothing", rewritten, files),
            _ => say!(self, "lakehouse.plan_totals", rewritten, files, freed),
        }
    }

    pub fn no_such_table(self, name: &str, known: &[String]) -> String {
        let (name, names) = (code(name), self.some_names(known));
        match known {
            [] => say!(self, "lakehouse.no_table_switch_open", name),
            _ => say!(self, "lakehouse.folder_no_table_choose", name, names),
        }
    }

    pub fn folders_merged(self, folders: &[String]) -> String {
        let names = self.some_names(folders);
        say!(self, "lakehouse.read_one_table_since", names)
    }
}
