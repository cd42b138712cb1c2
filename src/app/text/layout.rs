//! Builds the text of the Layout view's controls, table and details.

use skipmap::layout::{Appends, Basis, Days, KeyFacts, LayoutOutcome, LayoutWarning, SMALL_FILE_BYTES, Tile};
use skipmap::model::Certainty;
use skipmap::platform::Ddl;
use skipmap::protocol::{Layouts, TableSummary};

use super::format::Noun;
use super::language::Text;
use super::markup::{code, strong};

phrases! {
    layout_placeholder() = "layout.layout_placeholder";
    simulate() = "layout.simulate";
    suggest_layouts() = "layout.suggest_layouts";
    pick_keys() = "layout.pick_keys";
    kind_of_layout() = "layout.kind_of_layout";
    add_query() = "layout.add_query";
    query_placeholder() = "layout.query_placeholder";
    replace_proposed() = "layout.replace_proposed";
    edit_queries() = "layout.edit_queries";
    weight() = "layout.weight";
    remove(name) = "layout.remove";
    as_if(size) = "layout.as_if";
    table_of(size) = "layout.table_of";
    use_files_of(size) = "layout.use_files_of";
    not_a_size(least) = "layout.not_a_size";
    days_covered() = "layout.days_covered";
    values_multiply() = "layout.values_multiply";
    values_multiply_help() = "layout.values_multiply_help";
    target_file_size() = "layout.target_file_size";
    row_group_size() = "layout.row_group_size";
    open_cost() = "layout.open_cost";
    compacted() = "layout.compacted";
    appended() = "layout.appended";
    appends() = "layout.appends";
    tasks_per_append() = "layout.tasks_per_append";
    appends_help() = "layout.appends_help";
    as_it_is() = "layout.as_it_is";
    partitions() = "layout.partitions";
    median_file() = "layout.median_file";
    cost() = "layout.cost";
    files_to_bring() = "layout.files_to_bring";
    one_run() = "layout.one_run";
    query_shown() = "layout.query_shown";
    compare_with_version(version) = "layout.compare_with_version";
    cost_help() = "layout.cost_help";
    remarks() = "layout.remarks";
    worse() = "layout.worse";
    best_here() = "layout.best_here";
    stand_in_commands(size) = "layout.stand_in_commands";
    show_experiment() = "layout.show_experiment";
    layouts_compared() = "layout.compared";
    floor() = "layout.floor";
    before_and_after() = "layout.before_and_after";
    now() = "layout.now";
    after() = "layout.after";
    partition_map() = "layout.partition_map";
    file_sizes_title() = "layout.file_sizes_title";
    how_to_get_it() = "layout.how_to_get_it";
}

impl Text {
    pub fn distinct_values(self, facts: &KeyFacts) -> String {
        let (certainty, count) = (self.certainty(facts.distinct.certainty), self.number(facts.distinct));
        say!(self, "layout.distinct_values", certainty, count)
    }

    pub fn files_of(self, size: &str, appends: Option<Appends>) -> String {
        match appends.map(|appends| self.number(u64::from(appends.count))) {
            Some(count) => say!(self, "layout.count_appends", count),
            None => say!(self, "layout.files_size", size),
        }
    }

    pub fn smaller_files_stand_in(self, report: &Layouts, usual: u64) -> String {
        let (table, file) = (self.bytes(report.table_bytes), self.bytes(usual));
        let smaller = strong(&self.bytes(report.target_file_bytes));
        say!(self, "layout.table_makes_one_two", table, file, smaller)
    }

    pub fn available_days(self, days: &Days) -> String {
        let (column, count) = (code(&days.column), strong(&self.number(days.available)));
        say!(self, "layout.rows_hand_cover_days", count, column)
    }

    pub fn ask_for_days(self, days: &Days) -> String {
        let available = self.available_days(days);
        say!(self, "layout.if_real_table_covers", available)
    }

    /// The sentences that say what the Layout view's figures are based on.
    pub fn layout_basis(self, report: &Layouts, table: &TableSummary) -> String {
        let (rows, size) = (self.count(report.rows_used.unwrap_or(0), Noun::Row), self.bytes(report.table_bytes));
        let outcomes = || report.tried.iter().flat_map(|(_, outcome)| outcome).chain([&report.now]);
        let counts =
            outcomes().flat_map(|outcome| outcome.reads.iter().map(|reads| reads.files).chain([outcome.profile.files]));
        let certainty = self.certainty(counts.fold(Certainty::Exact, |weakest, count| weakest.and(count.certainty)));
        let basis = match report.rows_used {
            rows if table.export.is_some() && !report.is_scaled => self.export_layout_basis(rows),
            _ if !table.has_rows => say!(self, "layout.log_alone_todays_files"),
            None => say!(self, "layout.certainty_metadata", certainty),
            Some(_) if report.is_scaled || !table.has_all_data() => {
                say!(self, "layout.estimated_points_shares_rows", size, rows)
            }
            Some(_) if outcomes().any(|outcome| outcome.basis == Basis::Sampled) => {
                say!(self, "layout.sampled_columns_needed_pass", rows)
            }
            Some(_) => say!(self, "layout.worked_out_all_shares", rows),
        };
        let has_curve =
            report.tried.iter().any(|(clause, _)| clause.contains("ZORDER BY") || clause.starts_with("CLUSTER BY"));
        let curve = has_curve.then(|| say!(self, "layout.z_order_clustering_follow"));
        let days =
            report.days.as_ref().and_then(|days| days.real.filter(|real| report.is_scaled && *real > days.available));
        let days = days.map(|count| self.number(count)).map(|count| say!(self, "layout.spread_over_days", count));
        let rare = outcomes().any(|it| it.basis == Basis::Sampled).then(|| say!(self, "layout.rare_rows"));
        let scaled = report.is_scaled.then(|| say!(self, "layout.now_is_simulated"));
        Vec::from_iter(
            [report.imported.map(|it| self.imported_runs(it)), Some(basis), scaled, rare, days, curve]
                .into_iter()
                .flatten(),
        )
        .join(" ")
    }

    pub fn warning(self, outcome: &LayoutOutcome) -> Option<String> {
        let profile = &outcome.profile;
        Some(match (profile.warning, &outcome.unused_key) {
            (Some(LayoutWarning::ManyPartitions), _) if profile.small_files.value > profile.files.value / 2 => {
                let count = self.short_number(profile.small_files);
                say!(self, "layout.small_files", count)
            }
            (Some(LayoutWarning::ManyPartitions), _) => say!(self, "layout.over_10_000_partitions"),
            (Some(LayoutWarning::Skewed), _) => {
                let share = self.short_percent(profile.largest_share?);
                say!(self, "layout.one_partition_holds", share)
            }
            (_, Some(key)) => say!(self, "layout.no_query_uses", key),
            (Some(LayoutWarning::SmallFiles), _) if !outcome.checklist.is_empty() => {
                say!(self, "layout.small_files_small_files")
            }
            _ => outcome.objection().map(|_| say!(self, "layout.fails_checklist"))?,
        })
    }

    pub fn reads_files(self, outcome: &LayoutOutcome, query: usize) -> String {
        let Some(reads) = outcome.reads.get(query) else { return String::new() };
        let files = self.of(&self.short_number(reads.files), &self.short_count(outcome.profile.files, Noun::File));
        let rows = reads.rows.map(|rows| format!(", {}", self.short_count(rows, Noun::Row))).unwrap_or_default();
        format!(" · {files}{rows}")
    }

    pub fn spread(self, outcome: &LayoutOutcome) -> String {
        let (profile, limit) = (&outcome.profile, self.bytes(SMALL_FILE_BYTES));
        let [least, most, all] =
            [profile.smallest_file_bytes, profile.largest_file_bytes, profile.bytes].map(|bytes| self.bytes(bytes));
        let small = self.count(profile.small_files, Noun::File);
        let sizes = match least == most {
            _ if profile.small_files.value == 0 => say!(self, "layout.none_under", all, least, most),
            true => say!(self, "layout.files_of_one_size", all, least, small, limit),
            false => say!(self, "layout.files_them_under", all, least, most, small, limit),
        };
        let Some(share) = profile.largest_share.map(|share| self.percent(share)) else { return sizes };
        format!("{sizes} {}", say!(self, "layout.largest_partition_rows", share))
    }

    pub fn tile_name(self, tile: &Tile) -> String {
        if tile.key.is_empty() {
            let partitions = self.short_count(tile.partitions, Noun::Partition);
            return say!(self, "layout.too_small_draw", partitions);
        }
        tile.key.iter().map(|value| self.value(value)).collect::<Vec<_>>().join(" / ")
    }

    /// The rewrite's cost, and the warnings to read before running it.
    pub fn ddl_notes(self, ddl: &Ddl) -> Vec<String> {
        let (written, held) = (strong(&self.bytes(ddl.written_bytes)), strong(&self.bytes(ddl.replaced_bytes)));
        let mut notes = vec![match ddl.new_table.as_deref().map(code) {
            Some(table) => say!(self, "layout.price_writes_todays_stay", written, table, held),
            None => say!(self, "layout.price_writes_stay_storage", written, held),
        }];
        notes.extend(ddl.writes_twice.then(|| say!(self, "layout.writes_twice")));
        notes.extend(ddl.derived.iter().map(|column| {
            let (name, source, expression) = (code(&column.name), code(&column.source), code(&column.expression));
            match column.must_be_named {
                true => say!(self, "layout.delta_no_buckets_adds", name, expression),
                false => say!(self, "layout.delta_partitions_only_whole", name, source),
            }
        }));
        notes.extend(ddl.changes_spec.then(|| say!(self, "layout.spec_rewrites_nothing")));
        notes.extend(ddl.mixes_files.then(|| say!(self, "layout.mixes_files")));
        notes.extend(self.1.has_snapshots().then(|| say!(self, "layout.needs_extensions")));
        notes.extend(ddl.clusters.then(|| say!(self, "layout.clustering_keys_can_changed")));
        notes.extend(ddl.unset_file_bytes.map(|bytes| {
            let size = self.bytes(bytes);
            say!(self, "layout.sets_no_size", size)
        }));
        notes.extend(ddl.keeps_own_sizes.then(|| say!(self, "layout.keeps_own_sizes")));
        notes
    }
}
