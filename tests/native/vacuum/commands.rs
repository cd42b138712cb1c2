//! The commands that come with a dry run's figures.

use skipmap::protocol::upkeep::Mode;
use skipmap::protocol::{Platform, VacuumFault};

use super::*;
use skipmap::history::Caution;

fn sql(options: Options) -> Vec<String> {
    Folder::rewritten_twice().open().outlook(options).steps.into_iter().map(|step| step.sql.code).collect()
}

#[test]
fn a_retention_tried_as_the_property_is_set_before_the_run() {
    let as_property = |hours| sql(Options { retain_hours: Some(hours), as_property: true, ..Options::default() });
    let alter = "ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 504 hours');";
    assert_eq!(as_property(504), [alter, "VACUUM t DRY RUN;", "VACUUM t;"]);
    // Delta refuses a log retention that is shorter than that of the files.
    assert!(as_property(1000)[0].ends_with("'delta.logRetentionDuration' = 'interval 1000 hours');"));
    assert_eq!(sql(Options::default()), ["VACUUM t DRY RUN;", "VACUUM t;"]);
}

#[test]
fn the_safety_check_is_off_for_one_statement_only() {
    let check = "SET spark.databricks.delta.retentionDurationCheck.enabled";
    let steps = sql(Options { retain_hours: Some(1), platform: Some(Platform::Delta40), ..Options::default() });
    assert_eq!(steps[1], format!("{check} = false;\nVACUUM t RETAIN 1 HOURS;\n{check} = true;"));
}

#[test]
fn lite_has_no_figures_on_a_platform_that_lacks_it() {
    let options = Options { mode: Mode::Lite, platform: Some(Platform::Fabric13), ..Options::default() };
    let timeline = Folder::rewritten_twice().open().timeline(options, None, [0; 4]);
    assert_eq!(timeline.outlook, Err(VacuumFault::NoLite));
}

#[test]
fn figures_for_another_moment_come_with_what_the_command_does_today() {
    let cautions =
        |now| Folder::rewritten_twice().open().outlook(Options { now: Some(now), ..Options::default() }).cautions;
    let deleted_today = skipmap::protocol::upkeep::Tally { files: 1, bytes: 100 }.into();
    assert_eq!(cautions(days_ago(19)), [Caution::OtherMoment { deleted_today, is_more: true }]);
    assert_eq!(cautions(NOW + HOUR), []);
}
