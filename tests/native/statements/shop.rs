//! Asks about statements on the tables of `support/shop.rs`.

use serde_json::Value as Json;
use skipmap::protocol::ScanAnswer;

use crate::support::Bench;
pub use crate::support::shop::sales;

/// All three tables, with `sales` in use.
pub fn shop() -> Bench {
    Bench::choosing(crate::support::shop::tables(), "sales")
}

impl Bench {
    /// Spark's scan by the log, with `more` of the arguments of `skipmap.scan`.
    pub fn planned(&self, sql: &str, mut more: Json) -> ScanAnswer {
        (more["where"], more["engine"], more["depth"]) = (sql.into(), "spark".into(), "files".into());
        self.scan(more).unwrap_or_else(|error| panic!("{sql}: {error:?}"))
    }

    /// Checks the files that each statement reads, given as their digits.
    pub fn expect_files(&self, more: Json, cases: &[(&str, &str)]) {
        let files =
            |sql| String::from_iter(self.planned(sql, more.clone()).read.unwrap().into_iter().map(|file| file.path));
        let wrong = cases
            .iter()
            .map(|(sql, expected)| (sql, expected, files(sql)))
            .filter(|(_, expected, read)| *expected != read);
        assert_eq!(Vec::from_iter(wrong), []);
    }
}
