//! The commands that come with a dry run's figures.

use skipmap::maintenance::{Caution, HOUR, VacuumMode, VacuumOptions};
use skipmap::model::{FileTotals, VacuumError};
use skipmap::platform::Platform;

use super::*;

fn sql(options: VacuumOptions) -> Vec<String> {
    Folder::rewritten_twice().open().vacuum_summary(options).steps.into_iter().map(|step| step.sql.code).collect()
}

#[test]
fn a_retention_tried_as_the_property_is_set_before_the_run() {
    let as_property =
        |hours| sql(VacuumOptions { retain_hours: Some(hours), as_property: true, ..VacuumOptions::default() });
    let alter = "ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 504 hours');";
    assert_eq!(as_property(504), [alter, "VACUUM t DRY RUN;", "VACUUM t;"]);
    // Delta refuses a log retention that is shorter than that of the files.
    assert!(as_property(1000)[0].ends_with("'delta.logRetentionDuration' = 'interval 1000 hours');"));
    assert_eq!(sql(VacuumOptions::default()), ["VACUUM t DRY RUN;", "VACUUM t;"]);
}

#[test]
fn the_safety_check_is_off_for_one_statement_only() {
    let check = "SET spark.databricks.delta.retentionDurationCheck.enabled";
    let steps =
        sql(VacuumOptions { retain_hours: Some(1), platform: Some(Platform::Delta40), ..VacuumOptions::default() });
    assert_eq!(steps[1], format!("{check} = false;\nVACUUM t RETAIN 1 HOURS;\n{check} = true;"));
}

#[test]
fn lite_has_no_figures_on_a_platform_that_lacks_it() {
    let options =
        VacuumOptions { mode: VacuumMode::Lite, platform: Some(Platform::Fabric13), ..VacuumOptions::default() };
    let timeline = Folder::rewritten_twice().open().timeline(options, None, [0; 4]);
    assert_eq!(timeline.vacuum_summary, Err(VacuumError::NoLite));
}

#[test]
fn figures_for_another_moment_come_with_what_the_command_does_today() {
    let cautions = |now| {
        Folder::rewritten_twice()
            .open()
            .vacuum_summary(VacuumOptions { now: Some(now), ..VacuumOptions::default() })
            .cautions
    };
    let deleted_today = FileTotals { files: 1, bytes: 100 }.into();
    assert_eq!(cautions(days_ago(19)), [Caution::OtherMoment { deleted_today, is_more: true }]);
    assert_eq!(cautions(NOW + HOUR), []);
}
