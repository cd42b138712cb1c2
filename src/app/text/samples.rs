//! Builds the text of the lesson controls, the sample's buttons and the share menu.

use skipmap::host::lowercase;
use skipmap::model::LinkError;
use skipmap::samples::{SampleFacts, SampleOperation};

use super::format::Noun;
use super::language::Text;
use super::markup::strong;
use crate::lesson::{Measurement, Metric, UnmetCause};

phrases! {
    take_a_lesson() = "samples.take_a_lesson";
    lesson() = "samples.lesson";
    lesson_step(number) = "samples.lesson_step";
    leave_lesson() = "samples.leave_lesson";
    check_answer() = "samples.check_answer";
    next_step() = "samples.next_step";
    next_lesson(title) = "samples.next_lesson";
    finish() = "samples.finish";
    right() = "samples.right";
    wrong_guess() = "samples.wrong_guess";
    choose_again() = "samples.choose_again";
    not_yet() = "samples.not_yet";
    change_sample() = "samples.change_sample";
    clustering_keys() = "samples.clustering_keys";
    keys_help() = "samples.keys_help";
    apply() = "samples.apply";
    reset() = "samples.reset";
    share_menu() = "samples.share_menu";
    copy_link() = "samples.copy_link";
    link_holds_sample() = "samples.link_holds_sample";
    link_holds_choices() = "samples.link_holds_choices";
    link_needs_files() = "samples.link_needs_files";
    copy_report() = "samples.copy_report";
    save_report() = "samples.save_report";
    save_chart() = "samples.save_chart";
    needs_chart() = "samples.needs_chart";
    save_csv() = "samples.save_csv";
    save_sample() = "samples.save_sample";
    open_in_skipmap() = "samples.open_in_skipmap";
    sample_full() = "samples.sample_full";
}

impl Text {
    pub fn link_error(self, error: LinkError) -> String {
        match error {
            LinkError::Damaged => say!(self, "samples.link_damaged_most_likely"),
            LinkError::Newer(format) => say!(self, "samples.link_newer_release_skipmap", format),
        }
    }

    pub fn operation_name(self, operation: &SampleOperation) -> String {
        match operation {
            SampleOperation::Append => "Append".into(),
            SampleOperation::Update => "Update".into(),
            SampleOperation::Delete => "Delete".into(),
            SampleOperation::Optimize => "Optimize".into(),
            SampleOperation::ClusterBy(_) => self.clustering_keys(),
            SampleOperation::Week => say!(self, "samples.let_week_pass"),
            SampleOperation::Vacuum(_) => "Vacuum".into(),
        }
    }

    /// Describes what the last play did.
    pub fn effect(self, facts: &SampleFacts) -> Option<String> {
        let [written, dead, deleted] = facts.effect.map(|files| self.count(files, Noun::File));
        Some(match (facts.recipe.operations.last()?, facts.effect) {
            (SampleOperation::Week, _) => {
                say!(self, "samples.every_commit_now_week")
            }
            (SampleOperation::ClusterBy(_), _) => {
                say!(self, "samples.no_row_moves_until")
            }
            (SampleOperation::Vacuum(_), [_, _, 0]) => {
                say!(self, "samples.no_file_been_dead")
            }
            (SampleOperation::Vacuum(_), _) => say!(self, "samples.deleted_deleted", deleted),
            (SampleOperation::Optimize, [0, 0, _]) => {
                let size = self.bytes(facts.target_file_bytes);
                say!(self, "samples.was_nothing_do_samples", size)
            }
            (_, [0, 0, _]) => say!(self, "samples.was_nothing_do"),
            (_, [_, 0, _]) => say!(self, "samples.wrote_written", written),
            _ => say!(self, "samples.wrote_place", written, dead),
        })
    }

    pub fn storage(self, facts: &SampleFacts) -> String {
        let (all, dead) = (strong(&self.bytes(facts.live.bytes + facts.dead.bytes)), self.bytes(facts.dead.bytes));
        say!(self, "samples.table_stores_dead", all, dead)
    }

    pub fn measured(self, metric: Metric, finding: Measurement) -> String {
        let number = match finding {
            Measurement::Measured(number) => number,
            Measurement::Unmet(cause) => return self.unmet(cause),
        };
        let (percent, count, bytes) = (self.percent_points(number), self.short_number(number), self.bytes(number));
        let fact = match metric {
            Metric::FilesRead | Metric::FilesReadToFindRows | Metric::FilesReadForSameRows => {
                say!(self, "samples.opens_files", percent)
            }
            Metric::Avoidable => say!(self, "samples.avoidable", percent),
            Metric::MeanFilesRead => say!(self, "samples.mean_files_read", percent),
            Metric::WorkloadLeft => say!(self, "samples.workload_left", percent),
            Metric::RowsRead => say!(self, "samples.reads_rows", percent),
            Metric::Pushed => say!(self, "samples.conditions_pushed", count),
            Metric::Partitions => say!(self, "samples.makes_partitions", count),
            Metric::PartitionBytes => {
                say!(self, "samples.median_partition", bytes)
            }
            Metric::LayoutRowsRead => say!(self, "samples.reads_rows", percent),
            Metric::WorstQuery => say!(self, "samples.under_your_best_layout", percent),
            Metric::BytesStored => {
                say!(self, "samples.storage_live_data", percent)
            }
            Metric::DeadFilesListed => {
                say!(self, "samples.lists_dead_files", percent)
            }
            Metric::VersionsBroken => {
                say!(self, "samples.versions_broken", percent)
            }
            Metric::FilesFreedSafely if number.value == 0 => return say!(self, "samples.version_kept_nothing_freed"),
            Metric::FilesFreedSafely => {
                say!(self, "samples.version_kept_files_freed", count)
            }
        };
        format!("{fact} ({}).", lowercase(&self.certainty(number.certainty)))
    }

    fn unmet(self, cause: UnmetCause) -> String {
        match cause {
            UnmetCause::NoRows => say!(self, "samples.filter_finds_no_rows"),
            UnmetCause::OtherRows => say!(self, "samples.filter_finds_other_rows"),
            UnmetCause::NoLayout => say!(self, "samples.simulate_layout_first"),
            UnmetCause::VacuumRefused => say!(self, "samples.vacuum_refused"),
            UnmetCause::VersionLost => say!(self, "samples.version_lost"),
            UnmetCause::TimeTravelRefused => say!(self, "samples.time_travel_refused"),
            UnmetCause::RetainIgnored => say!(self, "samples.retain_ignored"),
            UnmetCause::RetentionTooShort => say!(self, "samples.retention_breaks_version"),
        }
    }
}
