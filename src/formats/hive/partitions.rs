//! Infers partition columns and their types from `key=value` folders.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use crate::host::composed;
use crate::model::time::TimeZone;
use crate::model::{Bounds, Type, cast};

const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";

pub struct PartitionColumn {
    pub name: String,
    pub ty: Type,
    /// Some value had decomposed accents, as macOS stores names, and was converted to Unicode's composed form.
    pub is_composed: bool,
    /// Each file's partition value. `None` where the file's path lacks the key.
    texts: Vec<Option<String>>,
}

impl PartitionColumn {
    /// Some value was not UTF-8, as in a zip from Windows, and so is unknown.
    pub fn is_garbled(&self) -> bool {
        self.texts.iter().flatten().any(|text| text.contains(char::REPLACEMENT_CHARACTER))
    }

    pub fn bounds(&self, file: usize, zone: &TimeZone) -> Bounds<'static> {
        match self.texts[file].as_deref() {
            Some(NULL_FOLDER) => Bounds::constant(None),
            text => text
                .filter(|text| !text.contains(char::REPLACEMENT_CHARACTER))
                .and_then(|text| cast::from_text(text, self.ty, zone))
                .map(|value| Bounds::constant(Some(value)))
                .unwrap_or_default(),
        }
    }
}

pub fn keys(paths: &[&str]) -> Vec<PartitionColumn> {
    let mut keys: IndexMap<String, PartitionColumn> = IndexMap::new();
    let unescape = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    for (file, path) in paths.iter().enumerate() {
        let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
        for (name, text) in
            folders.split('/').filter_map(|folder| folder.split_once('=')).filter(|(name, _)| !name.is_empty())
        {
            let name = composed(&unescape(name)).into_owned();
            let key = keys.entry(name.to_lowercase()).or_insert_with(|| PartitionColumn {
                name,
                ty: Type::Void,
                is_composed: false,
                texts: vec![None; paths.len()],
            });
            let text = if text.is_empty() { NULL_FOLDER.into() } else { unescape(text) };
            key.ty = common_type(key.ty, narrowest_type(&text));
            key.is_composed |= composed(&text) != text;
            key.texts[file] = Some(composed(&text).into());
        }
    }
    keys.into_values()
        .map(|key| PartitionColumn { ty: if key.ty == Type::Void { Type::String } else { key.ty }, ..key })
        .collect()
}

fn narrowest_type(text: &str) -> Type {
    let fits = |ty: &Type| cast::from_text(text, *ty, &TimeZone::UTC).is_some();
    let shape: String = text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    let digits = shape.trim_start_matches(['-', '+']);
    let candidates = match digits {
        NULL_FOLDER => return Type::Void,
        _ if digits.bytes().all(|byte| byte == b'0') => {
            vec![Type::Int, Type::Long, Type::Decimal { precision: 38, scale: 0 }, Type::Double]
        }
        "0000-00-00" => vec![Type::Date],
        "0000-00-00 00:00:00" | "0000-00-00 00:00:00.0" => vec![Type::Timestamp],
        _ if digits.contains('0') || ["NaN", "Infinity"].contains(&digits) => vec![Type::Double],
        _ => Vec::new(),
    };
    candidates.into_iter().find(fits).unwrap_or(Type::String)
}

fn common_type(a: Type, b: Type) -> Type {
    match (a, b) {
        (Type::Date, Type::Timestamp) | (Type::Timestamp, Type::Date) => Type::Timestamp,
        _ => a.wider(b).unwrap_or(Type::String),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn type_of(values: &[&str]) -> Type {
        let paths: Vec<String> = values.iter().map(|value| format!("k={value}/f")).collect();
        keys(&paths.iter().map(String::as_str).collect::<Vec<_>>())[0].ty
    }

    #[test]
    fn a_key_takes_the_narrowest_type_that_fits_every_value() {
        assert_eq!(type_of(&["08", NULL_FOLDER]), Type::Int);
        assert_eq!(type_of(&["1", "3000000000"]), Type::Long);
        for text in ["1.5", "7d", " 1"] {
            assert_eq!(type_of(&["1", text]), Type::Double, "{text}");
        }
        assert_eq!(type_of(&["2026-01-01", "2026-01-01 10%3A00%3A00"]), Type::Timestamp);
        for text in [
            &["2026-01"][..],
            &["1", "x"],
            &["2026-01-01 10%3A00%3A00.000000"],
            &["inf"],
            &["nan"],
            &["2026-02-30"],
            &["-"],
            &[NULL_FOLDER],
        ] {
            assert_eq!(type_of(text), Type::String, "{text:?}");
        }
    }
}
