//! Builds the text about what a VACUUM does, and to which files.

use skipmap::maintenance::{Clock, DeadFile, DeadReason, Risk, VacuumMode, VacuumSummary};
use skipmap::model::{Cause, Certainty, FileTotals, VacuumError};
use skipmap::platform::{RETENTION_CHECK_SETTING, RETENTION_PROPERTY, VacuumStepKind};

use crate::text::format::Noun;
use crate::text::language::Text;
use crate::text::markup::{code, strong};

phrases! {
    vacuum_retention() = "vacuum.vacuum_retention";
    vacuum_own_retention() = "vacuum.vacuum_own_retention";
    vacuum_set_by() = "vacuum.set_by";
    vacuum_property() = "vacuum.vacuum_property";
    vacuum_now() = "vacuum.vacuum_now";
    vacuum_reset_now() = "vacuum.vacuum_reset_now";
    vacuum_no_list() = "vacuum.vacuum_no_list";
    vacuum_risky(files) = "vacuum.vacuum_risky";
    vacuum_to_delete(count) = "vacuum.vacuum_to_delete";
    others_to_delete(count) = "vacuum.others_to_delete";
    vacuum_kept(count) = "vacuum.vacuum_kept";
    vacuum_export() = "vacuum.vacuum_export";
    vacuum_files() = "vacuum.vacuum_files";
    vacuum_file() = "vacuum.vacuum_file";
    vacuum_why() = "vacuum.vacuum_why";
    vacuum_stale() = "vacuum.vacuum_stale";
    vacuum_none() = "vacuum.vacuum_none";
    vacuum_commands() = "vacuum.vacuum_commands";
    vacuum_deletes_nothing() = "vacuum.vacuum_deletes_nothing";
    vacuum_use_file_times() = "vacuum.vacuum_use_file_times";
    vacuum_use_log_times() = "vacuum.vacuum_use_log_times";
}

impl Text {
    pub fn vacuum_headline(self, vacuum_summary: &VacuumSummary) -> String {
        if vacuum_summary.deleted.files.value == 0 && vacuum_summary.lost.is_none() {
            return say!(self, "vacuum.vacuum_nothing_delete");
        }
        let freed = strong(&self.bytes(vacuum_summary.deleted.bytes));
        let Some(lost) = &vacuum_summary.lost else {
            return say!(self, "vacuum.vacuum_frees_no_version", freed);
        };
        let (count, first, last) = (self.number(lost.count), lost.first, lost.last);
        let versions = strong(&match lost.count.value {
            1 => say!(self, "vacuum.version_first", first),
            all if all == last - first + 1 => say!(self, "vacuum.versions_first_last", first, last),
            _ => say!(self, "vacuum.count_versions_first_last", count, first, last),
        });
        say!(self, "vacuum.frees_and_loses", freed, versions)
    }

    /// What follows the headline.
    pub fn vacuum_summary(self, vacuum_summary: &VacuumSummary) -> String {
        let (files, period) =
            (self.count(vacuum_summary.deleted.files, Noun::File), self.retention_period(vacuum_summary.used_hours));
        match (&vacuum_summary.lost, vacuum_summary.next_due) {
            (Some(lost), _) => {
                let (first, last) = (self.utc_day(lost.first_time), self.utc_day(lost.last_time));
                let dates = if first == last { first } else { say!(self, "vacuum.first_last", first, last) };
                say!(self, "vacuum.deletes_time_travel_lost", files, dates)
            }
            _ if vacuum_summary.deleted.files.value > 0 => say!(self, "vacuum.deletes_files", files),
            (_, Some(due)) => {
                let due = self.utc_moment(Some(due));
                say!(self, "vacuum.normal_dead_files_kept", period, due)
            }
            _ if vacuum_summary.kept.files.value > 0 => say!(self, "vacuum.dead_files_remain_out"),
            _ => say!(self, "vacuum.normal_no_dead_file"),
        }
    }

    /// Which clock was used, and what cannot be seen.
    pub fn vacuum_basis(self, vacuum_summary: &VacuumSummary) -> String {
        let (certainty, moment) =
            (self.certainty(vacuum_summary.deleted.bytes.certainty), self.utc_moment(Some(vacuum_summary.now)));
        let mut sentences = vec![match (vacuum_summary.deleted.bytes.certainty, vacuum_summary.clock) {
            (Certainty::Estimate(Cause::LogOnly), _) => say!(self, "vacuum.log_clock_without_whole", certainty),
            (_, Clock::Files) => say!(self, "vacuum.folder_files_own_times", certainty),
            (_, Clock::Log) => say!(self, "vacuum.ages_logs_clock_files", certainty),
        }];
        let FileTotals { files, bytes } = vacuum_summary.deleted;
        sentences.extend((files.certainty != bytes.certainty).then(|| say!(self, "vacuum.empty_files_unlisted")));
        sentences.extend(vacuum_summary.is_other_moment.then(|| say!(self, "vacuum.as_if_run_on", moment)));
        if vacuum_summary.elsewhere > 0 {
            let files = self.count(vacuum_summary.elsewhere, Noun::File);
            sentences.push(say!(self, "vacuum.not_judged_absolute_addresses", files));
        }
        sentences.extend(vacuum_summary.by_other_clock.map(|other| {
            let other = self.files_and_bytes(other);
            match vacuum_summary.clock {
                Clock::Log => say!(self, "vacuum.copy_spark_would_delete", other),
                Clock::Files => say!(self, "vacuum.log_would_delete", other),
            }
        }));
        sentences.join(" ")
    }

    pub fn vacuum_mode(self, mode: VacuumMode) -> String {
        match mode {
            VacuumMode::Full => say!(self, "vacuum.full_sparks_default_lists"),
            VacuumMode::Lite => say!(self, "vacuum.lite_reads_only_log"),
        }
    }

    pub fn vacuum_step(self, step: VacuumStepKind) -> String {
        match step {
            VacuumStepKind::SetRetention => say!(self, "vacuum.change_tables_retention_every"),
            VacuumStepKind::RestoreRetention => say!(self, "vacuum.restore_retention"),
            VacuumStepKind::DryRun => say!(self, "vacuum.list_files_compare"),
            VacuumStepKind::Delete => {
                say!(self, "vacuum.delete_them_cannot_undone")
            }
        }
    }

    pub fn vacuum_reason(self, entry: &DeadFile) -> String {
        let when = self.utc_day(entry.time);
        let by = match (entry.version, &entry.operation) {
            (Some(version), Some(operation)) => {
                say!(self, "vacuum.operation_version_version_when", operation, version, when)
            }
            (Some(version), None) => say!(self, "vacuum.version_version_when", version, when),
            _ => say!(self, "vacuum.on_when", when),
        };
        match entry.reason {
            DeadReason::Removed => say!(self, "vacuum.removed_by", by),
            DeadReason::DeletionVector if entry.time.is_none() => say!(self, "vacuum.deletion_vector"),
            DeadReason::DeletionVector => say!(self, "vacuum.deletion_vector_dropped", by),
            DeadReason::ChangeData => say!(self, "vacuum.change_data_written", by),
            DeadReason::NeverCommitted => say!(self, "vacuum.never_committed"),
            DeadReason::NotInLog => say!(self, "vacuum.not_named_log_left"),
        }
    }

    pub fn vacuum_due(self, due: Option<i64>) -> String {
        let moment = self.utc_moment(due);
        match due {
            Some(_) => say!(self, "vacuum.can_go_utc", moment),
            None => say!(self, "vacuum.command_never_reaches"),
        }
    }

    pub fn vacuum_risk(self, risk: Risk) -> String {
        match risk {
            Risk::LatestNeedsIt => say!(self, "vacuum.latest_version_needs_but"),
            Risk::RetainedVersionNeedsIt => {
                say!(self, "vacuum.version_within_retention_needs")
            }
            Risk::OtherTable => say!(self, "vacuum.belongs_another_table_inside"),
            Risk::NotTableData => say!(self, "vacuum.does_not_look_like"),
            Risk::NewerThanLog => say!(self, "vacuum.newer_last_commit_write"),
            Risk::UnknownAge => say!(self, "vacuum.age_unknown_failed_write"),
        }
    }

    pub fn vacuum_error(self, error: &VacuumError) -> String {
        match error {
            VacuumError::ExportedByName => say!(self, "vacuum.table_was_exported_name"),
            VacuumError::Unlisted => self.with_export_link(say!(self, "store.no_vacuum_list")),
            VacuumError::InDoubt(notice) => {
                let notice = self.notice(notice);
                say!(self, "vacuum.live_files_could_pass", notice)
            }
            VacuumError::LogDisagrees(version) => {
                let log = code("_delta_log");
                say!(self, "vacuum.logs_files_disagree_about", version, log)
            }
            VacuumError::UnknownFeature(name) => {
                let (name, command) = (code(name), code("VACUUM … DRY RUN"));
                say!(self, "vacuum.table_uses_skipmap_does", name, command)
            }
            VacuumError::BadRetention(value) => {
                let (property, value, example) = (code(RETENTION_PROPERTY), code(value), code("interval 7 days"));
                say!(self, "vacuum.not_valid_interval_set", property, value, example)
            }
            VacuumError::RetentionTooShort(hours) => {
                let setting = code(RETENTION_CHECK_SETTING);
                say!(self, "vacuum.spark_refuses_retention_under", hours, setting)
            }
            VacuumError::NoLite => say!(self, "vacuum.chosen_platform_no_lite"),
            VacuumError::LiteUnknown => {
                let file = code("_last_vacuum_info");
                say!(self, "vacuum.lite_unknown", file)
            }
            VacuumError::LiteLacksCommits => {
                let error = code("DELTA_CANNOT_VACUUM_LITE");
                say!(self, "vacuum.commits_lite_must_read", error)
            }
        }
    }
}
