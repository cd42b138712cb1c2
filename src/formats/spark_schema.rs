//! Parses Spark's JSON form of a schema, which a Delta log and a Parquet footer both hold.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::model::{LogError, limits};

/// Each struct takes three levels of JSON, and a field's metadata a few more.
const MOST_JSON_LEVELS: usize = 3 * limits::SCHEMA_DEPTH + 10;

/// Applies its own depth limit, since serde_json's 128 levels are exceeded by structs nested only 43 deep.
pub fn parse(text: &str) -> Result<Json, LogError> {
    let (mut depth, mut in_text, mut bytes) = (0_usize, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_text = !in_text,
            b'{' | b'[' if !in_text => depth += 1,
            b'}' | b']' if !in_text => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MOST_JSON_LEVELS {
            return Err(LogError::SchemaTooDeep);
        }
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    Json::deserialize(&mut reader).and_then(|json| reader.end().map(|()| json)).map_err(|_| LogError::BadSchema)
}

/// Whether a field is collated or padded text. Statistics compare it as bytes, and Spark's queries do not.
pub fn compares_otherwise(field: &Json) -> bool {
    let metadata = &field["metadata"];
    let is_byte_order = |collation: &Json| collation.as_str().is_some_and(|name| name.ends_with("UTF8_BINARY"));
    let collated = metadata["__COLLATIONS"].as_object().is_some_and(|all| !all.values().all(is_byte_order));
    let padded = metadata["__CHAR_VARCHAR_TYPE_STRING"].as_str().is_some_and(|name| name.starts_with("char"));
    field["type"].as_str().is_some_and(|ty| collated || padded || ty.contains("collate") || ty.starts_with("char"))
}

/// The paths of the fields for which [`compares_otherwise`] is true.
pub fn comparing_otherwise(schema: &str) -> Vec<Vec<String>> {
    fn collect(of_struct: &Json, parent: &[String], paths: &mut Vec<Vec<String>>) {
        for field in of_struct["fields"].as_array().into_iter().flatten() {
            let path = [parent, &[field["name"].as_str().unwrap_or_default().into()]].concat();
            collect(&field["type"], &path, paths);
            paths.extend(compares_otherwise(field).then_some(path));
        }
    }
    let mut paths = Vec::new();
    // Most schemas have no such field, and parsing thousands of them would be slow.
    if ["COLLAT", "collate", "char("].iter().any(|mark| schema.contains(mark)) {
        collect(&parse(schema).unwrap_or_default(), &[], &mut paths);
    }
    paths
}
