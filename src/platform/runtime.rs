//! The platforms that run Spark, and the Delta release and VACUUM features of each.

use serde::{Deserialize, Serialize};

use crate::formats::Table;
use crate::sql::SqlRules;

/// Whether a table reaches the thresholds that Databricks documents for dynamic file pruning.
pub fn prunes_files_dynamically(files: usize, bytes: u64) -> bool {
    files >= 10 && bytes >= 10_000_000_000
}

/// Whether DML marks rows as deleted instead of rewriting their files. `None` for a format that takes no DML.
pub fn uses_deletion_vectors(table: &Table) -> Option<bool> {
    let is_on =
        |(name, value): &(String, String)| name == "delta.enableDeletionVectors" && value.eq_ignore_ascii_case("true");
    table.schema.format.is_transactional().then(|| table.properties().iter().any(is_on))
}

/// A platform on which the user's Spark runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Platform {
    /// Open-source Delta 4.1 or later.
    #[default]
    #[serde(rename = "delta-41")]
    Delta41,
    /// Open-source Delta 3.3 or 4.0.
    #[serde(rename = "delta-40")]
    Delta40,
    /// Open-source Delta 3.2 or earlier.
    #[serde(rename = "delta-32")]
    Delta32,
    #[serde(rename = "fabric-20")]
    Fabric20,
    #[serde(rename = "fabric-13")]
    Fabric13,
    #[serde(rename = "databricks")]
    Databricks,
}

impl Platform {
    pub const ALL: [Platform; 6] = {
        use Platform::*;
        [Delta41, Delta40, Delta32, Fabric20, Fabric13, Databricks]
    };

    /// The open-source Delta release that the platform runs. `None` for Databricks, which has its own engine.
    pub fn delta_release(self) -> Option<(u8, u8)> {
        match self {
            Platform::Delta41 | Platform::Fabric20 => Some((4, 1)),
            Platform::Delta40 => Some((4, 0)),
            Platform::Delta32 | Platform::Fabric13 => Some((3, 2)),
            Platform::Databricks => None,
        }
    }

    /// Whether VACUUM ignores `RETAIN`, as open-source Delta does from 4.1. `None` for the vendors' own recent builds,
    /// of which that is not known.
    pub fn ignores_retain(self) -> Option<bool> {
        let is_recent = self.delta_release()? >= (4, 1);
        (!is_recent || !self.is_fabric()).then_some(is_recent)
    }

    /// Delta 3.3 runs on Spark 3.5 and Delta 4.0 on Spark 4, so there the log's `writer` tells which. `ansi` overrides
    /// the platform's default.
    pub fn sql_rules(self, writer: Option<&str>, ansi: Option<bool>) -> SqlRules {
        let is_spark_3 = match self {
            Platform::Delta32 | Platform::Fabric13 => true,
            Platform::Delta40 => writer.is_some_and(|writer| writer.starts_with("Apache-Spark/3.")),
            _ => false,
        };
        let is_legacy = ansi.map_or(is_spark_3 || self.is_fabric(), |is_on| !is_on);
        SqlRules { is_legacy, is_spark_3, is_databricks: self == Platform::Databricks, is_t_sql: false }
    }

    pub fn has_vacuum_lite(self) -> bool {
        self.delta_release().is_none_or(|release| release >= (3, 3))
    }

    pub fn is_fabric(self) -> bool {
        matches!(self, Platform::Fabric13 | Platform::Fabric20)
    }

    /// Reads a commit's `engineInfo`, such as `Apache-Spark/4.0.1 Delta-Lake/4.0.0`.
    pub fn of_engine(info: &str) -> Option<Platform> {
        if info.starts_with("Databricks") {
            return Some(Platform::Databricks);
        }
        let (_, release) = info.split_once("Delta-Lake/")?;
        let numbers: Vec<u32> = release.split(['.', '-', ' ']).map_while(|number| number.parse().ok()).collect();
        // Microsoft's builds add a fourth number.
        Some(match ((*numbers.first()?, *numbers.get(1)?), numbers.len() > 3) {
            ((4.., _), true) => Platform::Fabric20,
            (_, true) => Platform::Fabric13,
            (release, _) if release >= (4, 1) => Platform::Delta41,
            (release, _) if release >= (3, 3) => Platform::Delta40,
            _ => Platform::Delta32,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Platform::{self, *};

    #[test]
    fn a_commit_suggests_its_platform() {
        let cases = [
            ("Apache-Spark/4.2.0 Delta-Lake/4.4.1", Some(Delta41)),
            ("Apache-Spark/3.5.5 Delta-Lake/3.3.2", Some(Delta40)),
            ("Apache-Spark/3.5.1 Delta-Lake/3.2.0", Some(Delta32)),
            ("Apache-Spark/3.5.1.5.4.20241007.4 Delta-Lake/3.2.0.5", Some(Fabric13)),
            ("Databricks-Runtime/15.4.x-photon-scala2.12", Some(Databricks)),
            ("delta-rs:1.7.0", None),
        ];
        cases.into_iter().for_each(|(info, platform)| assert_eq!(Platform::of_engine(info), platform, "{info}"));
    }
}
