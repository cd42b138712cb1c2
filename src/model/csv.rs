//! Writes CSV for a spreadsheet. Headings and names are the same in every language, and numbers are unformatted.

use serde::Serialize;

pub struct Csv(pub String);

impl Csv {
    /// Starts with the header row: the comma-separated `headings`, then `more`.
    pub fn new(headings: &str, more: impl IntoIterator<Item = String>) -> Csv {
        let mut csv = Csv(String::new());
        csv.row(headings.split(',').map(String::from).chain(more).map(Some).collect());
        csv
    }

    pub fn row(&mut self, cells: Vec<Option<String>>) {
        self.0 += &Vec::from_iter(cells.into_iter().map(|text| cell(&text.unwrap_or_default()))).join(",");
        self.0 += "\r\n";
    }
}

/// The name by which an enum's variant is serialized.
pub fn cell_name(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(String::from)
}

/// An apostrophe keeps a spreadsheet from running text as a formula. Some split at semicolons, so those are quoted.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    let guard = if is_formula || text.starts_with(['\t', '\r']) { "'" } else { "" };
    match text.contains([',', ';', '"', '\t', '\r', '\n']) {
        true => format!("\"{guard}{}\"", text.replace('"', "\"\"")),
        false => format!("{guard}{text}"),
    }
}
