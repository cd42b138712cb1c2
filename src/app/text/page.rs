//! Builds the text of the first screen, the header and the settings.

use skipmap::model::{Progress, Task};
use skipmap::platform::Platform;
use skipmap::protocol::TableSummary;
use skipmap::samples::Sample;

use super::format::Noun;
use super::language::Text;
use super::markup::code;

phrases! {
    table_name() = "page.table_name";
    table_name_example() = "page.table_name_example";
    table_name_guessed() = "page.table_name_guessed";
    table_name_unknown() = "page.table_name_unknown";
    not_a_table_name() = "page.not_a_table_name";
    not_a_whole_number(least, most) = "page.not_a_whole_number";
    not_a_date() = "page.not_a_date";
    scala_cell() = "page.scala_cell";
    press_copy_keys() = "page.press_copy_keys";
    copy_by_hand() = "page.copy_by_hand";
    undo() = "page.undo";
    edit_predicate() = "page.edit_predicate";
    predicate_left_out(cause) = "page.predicate_left_out";
    tagline() = "page.tagline";
    drop_here() = "page.drop_here";
    drop_to_open() = "page.drop_to_open";
    pick_files() = "page.pick_files";
    pick_folder() = "page.pick_folder";
    try_a_sample() = "page.try_a_sample";
    stays_local() = "page.stays_local";
    open() = "page.open";
    views() = "page.views";
    skipping() = "page.skipping";
    layout() = "page.layout";
    version() = "page.version";
    settings() = "page.settings";
    platform() = "page.platform";
    platform_help() = "page.platform_help";
    copy() = "page.copy";
    copied() = "page.copied";
    time_zone() = "page.time_zone";
    time_zone_help() = "page.time_zone_help";
    assume_no_nan() = "page.assume_no_nan";
    assume_no_nan_help() = "page.assume_no_nan_help";
    cancel() = "page.cancel";
    dismiss() = "page.dismiss";
    try_again() = "page.try_again";
    more_notices(count) = "page.more_notices";
    withheld(size) = "page.withheld";
    use_data_files() = "page.use_data_files";
    first_screen() = "page.first_screen";
    offline_file() = "page.offline_file";
    licences() = "page.licences";
    working() = "page.working";
}

impl Text {
    pub fn log_is_enough(self) -> String {
        let (log, metadata) = (code("_delta_log"), code("metadata"));
        say!(self, "page.tables_folder_alone_enough", log, metadata)
    }

    pub fn platform_name(self, platform: Platform) -> String {
        match platform {
            Platform::Delta41 => say!(self, "page.delta_4_1_later"),
            Platform::Delta40 => say!(self, "page.delta_3_3_4"),
            Platform::Delta32 => "Delta 3.2".into(),
            Platform::Fabric20 => "Fabric Runtime 2.0".into(),
            Platform::Fabric13 => "Fabric Runtime 1.3".into(),
            Platform::Databricks => "Databricks".into(),
        }
    }

    pub fn sample_name(self, sample: Sample) -> String {
        match sample {
            Sample::AsArrived => say!(self, "page.orders_they_arrived"),
            Sample::SortedByState => say!(self, "page.same_sorted_state"),
            Sample::Transactions => say!(self, "page.2_tb_transactions"),
            Sample::Maintained => self.maintained_sample_name(),
            Sample::Iceberg => say!(self, "page.iceberg_sample"),
            Sample::OneFile => say!(self, "page.one_parquet_file"),
            Sample::Queried => say!(self, "page.week_of_queries"),
            Sample::Full => say!(self, "page.5_million_orders"),
        }
    }

    pub fn sample_summary(self, sample: Sample) -> String {
        match sample {
            Sample::AsArrived | Sample::Full => say!(self, "page.delta_table_where_filter"),
            Sample::SortedByState => say!(self, "page.same_rows_same_filter"),
            Sample::Transactions => say!(self, "page.extract_scaled_up_partition"),
            Sample::Maintained => self.maintained_sample_summary(),
            Sample::Queried => say!(self, "page.which_queries_waste"),
            Sample::Iceberg => say!(self, "page.iceberg_sample_summary"),
            Sample::OneFile => say!(self, "page.one_month_out_year"),
        }
    }

    /// What the header says after the table's name and version.
    pub fn table_facts(self, table: &TableSummary) -> String {
        let (files, bytes) = (table.certainty.of(table.files), table.certainty.of(table.bytes));
        let mut facts = vec![self.count(files, Noun::File), self.bytes(bytes)];
        if table.export.is_some() {
            facts.push(say!(self, "page.export"));
        } else if table.files > 0 && table.available_files == 0 {
            facts.push(say!(self, "page.log_only"));
        }
        facts.join(" · ")
    }

    /// `age` is in milliseconds.
    pub fn commit_age(self, age: i64, is_latest: bool) -> String {
        let period = self.retention_period(match (age / 3_600_000).max(0) as u64 {
            hours @ ..48 => hours,
            hours => hours / 24 * 24,
        });
        let commit = if is_latest { say!(self, "page.last_commit") } else { "commit".into() };
        match age {
            ..3_600_000 => say!(self, "page.within_hour", commit),
            _ => say!(self, "page.commit_period_ago", commit, period),
        }
    }

    pub fn progress(self, progress: Progress) -> String {
        let task = match progress.task {
            Task::Listing => say!(self, "page.listing_files"),
            Task::Fetching => return say!(self, "store.waiting"),
            Task::Footers => say!(self, "page.reading_footers"),
            Task::Log => say!(self, "page.reading_log"),
            Task::Manifests => say!(self, "page.reading_manifests"),
            Task::Statistics => say!(self, "page.reading_statistics"),
            Task::Indexes => say!(self, "page.reading_dictionaries_indexes"),
            Task::Layouts => say!(self, "page.simulating"),
            Task::Writing => say!(self, "page.writing_sample"),
            Task::Workload => say!(self, "page.reading_workload"),
            Task::Statements => say!(self, "page.judging_statements"),
            Task::Tables => say!(self, "page.opening_tables"),
            Task::Rows => say!(self, "page.reading_rows"),
        };
        let done = self.number(progress.done);
        format!("{task}: {}", if progress.total > 0 { self.of(&done, &self.number(progress.total)) } else { done })
    }
}
