//! What a path says of a file.

use std::collections::HashSet;

use super::Risk;
use crate::import::ledger::Ledger;

const CHANGE_DATA: &str = "_change_data";
/// A UUID without its dashes.
const SHORTEST_ID: usize = 32;
/// Column mapping and deletion vectors spread files over folders of two random characters.
const RANDOM_PREFIX: usize = 2;

pub struct Names<'a> {
    partition_columns: &'a [String],
    hides_metadata: bool,
    /// The folders of tables inside this one.
    other_tables: HashSet<&'a str>,
    /// The folders in which the log has files.
    used_folders: HashSet<&'a str>,
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn is_change_data(path: &str) -> bool {
    path.starts_with(CHANGE_DATA)
}

impl<'a> Names<'a> {
    /// `listed` holds the paths in the table's folder.
    pub fn new(ledger: &'a Ledger, listed: impl Iterator<Item = &'a str>) -> Self {
        let formats = ledger.setup.property("delta.universalFormat.enabledFormats");
        Names {
            partition_columns: &ledger.partition_columns,
            hides_metadata: formats.is_some_and(|formats| formats.contains("iceberg")),
            other_tables: listed.filter_map(|path| Some(path.split_once("/_delta_log/")?.0)).collect(),
            used_folders: ledger.files.keys().map(|path| split(path).0).collect(),
        }
    }

    fn is_partition(&self, name: &str) -> bool {
        self.partition_columns.iter().any(|column| name.strip_prefix(column).is_some_and(|rest| rest.starts_with('=')))
    }

    /// Whether Spark's listing passes over it, or over a folder above it.
    pub fn is_hidden(&self, path: &str) -> bool {
        path.split('/').any(|name| {
            let listed_anyway = is_change_data(name) || name.starts_with("_delta_index") || self.is_partition(name);
            (name.starts_with(['.', '_']) && !listed_anyway) || (self.hides_metadata && name == "metadata")
        })
    }

    /// Of a file that the log does not name: why it cannot be taken for a failed write.
    pub fn stranger(&self, path: &str) -> Option<Risk> {
        if path.match_indices('/').any(|(end, _)| self.other_tables.contains(&path[..end])) {
            return Some(Risk::OtherTable);
        }
        let (folder, name) = split(path);
        let is_usual = |part: &str| part.len() <= RANDOM_PREFIX || part == CHANGE_DATA || self.is_partition(part);
        let in_place = self.used_folders.contains(folder) || folder.split('/').all(is_usual);
        let has_id = name.split(|c: char| !c.is_ascii_hexdigit() && c != '-').any(|run| run.len() >= SHORTEST_ID);
        let from_a_writer = match name.rsplit('.').next() {
            Some("parquet") => has_id || name.starts_with("part-") || name.starts_with("cdc-"),
            Some("bin") => name.starts_with("deletion_vector_"),
            _ => false,
        };
        (!in_place || !from_a_writer).then_some(Risk::NotTableData)
    }
}
