//! A Delta table's protocol and properties at one version.

use std::collections::BTreeSet;

use super::actions::{Properties, Protocol, property};

#[derive(Clone, Debug, Default)]
pub struct TableConfiguration {
    pub(super) protocol: Protocol,
    pub(super) properties: Properties,
    /// The checkpoint that the version is built from.
    pub checkpoint: Option<u64>,
    /// Set for an export by name, which holds none of the table's settings.
    pub is_unknown: bool,
}

impl TableConfiguration {
    pub fn unknown() -> TableConfiguration {
        TableConfiguration { is_unknown: true, ..TableConfiguration::default() }
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        property(&self.properties, name)
    }

    /// The protocol and then the properties, under the names that `DESCRIBE DETAIL` gives them.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let Protocol { min_reader_version, min_writer_version, reader_features, writer_features } = &self.protocol;
        let features: BTreeSet<&str> =
            reader_features.iter().chain(writer_features).flatten().map(String::as_str).collect();
        let protocol = [
            ("minReaderVersion", Some(min_reader_version.to_string())),
            ("minWriterVersion", min_writer_version.map(|version| version.to_string())),
            ("tableFeatures", (!features.is_empty()).then(|| Vec::from_iter(features).join(", "))),
        ];
        let properties = self.properties.iter().map(|(name, value)| (name.as_str(), value.clone()));
        protocol
            .into_iter()
            .chain(properties)
            .filter(|_| !self.is_unknown)
            .filter_map(|(name, value)| Some((name.into(), value?)))
            .collect()
    }
}
