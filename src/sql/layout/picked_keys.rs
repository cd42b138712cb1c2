//! Builds a layout's SQL from keys that the user picks one by one. Each key comes with the position of its clause in
//! [`KEYED_CLAUSES`].

use super::clause::KEYED_CLAUSES;
use crate::model::Type;

/// A column with more distinct values than this is also offered as a `bucket` key.
const MANY_VALUES: u64 = 1_000;

pub fn clause(picked: &[(usize, String)]) -> String {
    let of_kind = |(kind, words): (usize, &&str)| {
        let keys: Vec<&str> = picked.iter().filter(|(its, _)| *its == kind).map(|(_, key)| key.as_str()).collect();
        (!keys.is_empty()).then(|| format!("{words} ({})", keys.join(", ")))
    };
    KEYED_CLAUSES.iter().enumerate().filter_map(of_kind).collect::<Vec<_>>().join(" ")
}

/// Adds or removes `key`, and drops keys that conflict. Partitions allow one sort order; clustering stands alone.
pub fn toggled(picked: &[(usize, String)], key: &(usize, String)) -> Vec<(usize, String)> {
    let fits = |other: &&(usize, String)| {
        *other != key && (other.0 == key.0 || (other.0.min(key.0) == 0 && other.0.max(key.0) > 1))
    };
    picked.iter().filter(fits).chain((!picked.contains(key)).then_some(key)).cloned().collect()
}

/// The partition transforms that suit a column, as keys.
pub fn transformed_keys(column: &str, ty: Type, distinct_values: Option<u64>) -> Vec<String> {
    let starts: &[&str] = match ty {
        Type::Date => &["months("],
        Type::Timestamp | Type::TimestampNtz => &["months(", "days("],
        _ if distinct_values > Some(MANY_VALUES) && (ty.is_integer() || ty == Type::String) => &["bucket(16, "],
        _ => &[],
    };
    starts.iter().map(|start| format!("{start}{column})")).collect()
}
