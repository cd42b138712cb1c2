//! Which protocols can be read.

use super::actions::Protocol;
use crate::model::LogFault;

const NEWEST_READER: u32 = 3;
const READABLE: [&str; 13] = [
    "catalogManaged",
    "catalogOwned-preview",
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "typeWidening-preview",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantShredding",
    "variantShredding-preview",
    "variantType",
    "variantType-preview",
];
const CATALOG_COMMITS: [&str; 3] = ["catalogManaged", "catalogOwned-preview", "coordinatedCommits-preview"];

impl Protocol {
    pub fn check(&self) -> Result<(), LogFault> {
        if self.min_reader_version > NEWEST_READER {
            return Err(LogFault::ReaderVersion(self.min_reader_version));
        }
        let unknown = self
            .reader_features
            .iter()
            .flatten()
            .find(|name| !READABLE.iter().any(|known| known.eq_ignore_ascii_case(name)));
        unknown.map_or(Ok(()), |name| Err(LogFault::ReaderFeature(name.clone())))
    }

    fn has(&self, feature: &str) -> bool {
        self.reader_features
            .iter()
            .chain(&self.writer_features)
            .flatten()
            .any(|name| name.eq_ignore_ascii_case(feature))
    }

    pub fn allows_column_mapping(&self) -> bool {
        self.min_reader_version == 2 || (self.min_reader_version == 3 && self.has("columnMapping"))
    }

    /// A catalog may hold commits that are not in the folder yet.
    pub fn has_catalog_commits(&self) -> bool {
        CATALOG_COMMITS.iter().any(|feature| self.has(feature))
    }
}
