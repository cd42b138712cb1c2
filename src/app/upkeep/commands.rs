//! The commands that carry a run out.

use skipmap::protocol::upkeep::{LOG_RETENTION_PROPERTY, RETENTION_PROPERTY, Statement};

use crate::text::python_string;

pub const CHECK_SETTING: &str = "spark.databricks.delta.retentionDurationCheck.enabled";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    SetProperty,
    DryRun,
    Delete,
}

pub struct Commands {
    pub statement: Statement,
    pub property_hours: Option<u64>,
    /// The log's retention, which must not be shorter than that of the files.
    pub log_hours: u64,
    pub without_check: bool,
    pub in_python: bool,
}

impl Commands {
    fn sql(&self, sql: &str, then: &str) -> String {
        if self.in_python { format!("spark.sql({}){then}", python_string(sql)) } else { format!("{sql};") }
    }

    /// The check is turned back on at once, so that a later VACUUM in the session keeps it.
    fn guarded(&self, command: String) -> String {
        match (self.without_check, self.in_python) {
            (false, _) => command,
            (true, false) => format!("SET {CHECK_SETTING} = false;\n{command}\nSET {CHECK_SETTING} = true;"),
            (true, true) => format!(
                "check = \"{CHECK_SETTING}\"\nspark.conf.set(check, \"false\")\ntry:\n    {command}\nfinally:\n    spark.conf.set(check, \"true\")"
            ),
        }
    }

    pub fn steps(&self) -> Vec<(Step, String)> {
        let set_property = self.property_hours.map(|hours| {
            let names = &[RETENTION_PROPERTY, LOG_RETENTION_PROPERTY][..if hours > self.log_hours { 2 } else { 1 }];
            let pairs: Vec<String> = names.iter().map(|name| format!("'{name}' = 'interval {hours} hours'")).collect();
            let sql = format!("ALTER TABLE {} SET TBLPROPERTIES ({})", self.statement.table, pairs.join(", "));
            (Step::SetProperty, self.sql(&sql, ""))
        });
        let vacuum = self.statement.sql();
        let dry_run = self.guarded(self.sql(&format!("{vacuum} DRY RUN"), ".show(1000, truncate=False)"));
        set_property
            .into_iter()
            .chain([(Step::DryRun, dry_run), (Step::Delete, self.guarded(self.sql(&vacuum, "")))])
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_in_python_and_the_log_is_kept_as_long_as_the_files() {
        let statement = Statement::parse("VACUUM `a\")\n\\`").unwrap();
        let commands =
            Commands { statement, property_hours: Some(800), log_hours: 720, without_check: false, in_python: true };
        let steps = commands.steps();
        assert!(steps[0].1.ends_with("'interval 800 hours', 'delta.logRetentionDuration' = 'interval 800 hours')\")"));
        assert_eq!(steps[2], (Step::Delete, r#"spark.sql("VACUUM `a\")\n\\`")"#.into()));
    }
}
