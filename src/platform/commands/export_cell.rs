//! Fills in the export notebook cell with the user's choices.

use super::string_literal;

const SOURCE: &str = include_str!("../../../www/export.py");
const SAMPLE_ROWS: u32 = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum NotebookHost {
    #[default]
    Fabric,
    Databricks,
    Spark,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportCell {
    pub host: NotebookHost,
    pub table: String,
    pub question: String,
    /// Column names, separated by commas.
    pub columns: String,
    pub volume: String,
    pub has_sample: bool,
}

impl ExportCell {
    pub fn source(&self) -> String {
        let or = |typed: &str, default: &'static str| {
            if typed.trim().is_empty() { default.to_owned() } else { typed.trim().to_owned() }
        };
        let folder = match self.host {
            NotebookHost::Fabric => "/lakehouse/default/Files/".into(),
            NotebookHost::Databricks => {
                or(&self.volume, "/Volumes/main/default/files").trim_end_matches('/').to_owned() + "/"
            }
            NotebookHost::Spark => String::new(),
        };
        let columns = self.columns.split(',').map(str::trim).filter(|name| !name.is_empty()).map(string_literal);
        let values = [
            ("TABLE", string_literal(&or(&self.table, "sales"))),
            ("WHERE", string_literal(self.question.trim())),
            ("COLUMNS: list[str]", format!("[{}]", columns.collect::<Vec<_>>().join(", "))),
            ("SAMPLE_ROWS", if self.has_sample { SAMPLE_ROWS } else { 0 }.to_string()),
            ("OUTPUT", string_literal(&(folder + "skipmap.zip"))),
        ];
        let fill = |line: &str| match values
            .iter()
            .find(|(name, _)| line.split_once(" = ").is_some_and(|(start, _)| start == *name))
        {
            Some((name, value)) => {
                format!("{name} = {value}{}\n", line.find("  #").map_or("", |comment| &line[comment..]))
            }
            None => format!("{line}\n"),
        };
        SOURCE.lines().map(fill).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_values_at_the_top_change_and_they_stay_text() {
        let cell = ExportCell {
            table: "a.b".into(),
            question: "s = \"\\\"\nimport os".into(),
            columns: "x, y,".into(),
            has_sample: true,
            ..ExportCell::default()
        };
        let source = cell.source();
        let changed: Vec<_> = source
            .lines()
            .zip(SOURCE.lines())
            .filter(|(new, old)| new != old)
            .map(|(new, _)| new.split("  #").next())
            .collect();
        let expected = [
            r#"TABLE = "a.b""#,
            r#"WHERE = "s = \"\\\"\nimport os""#,
            r#"COLUMNS: list[str] = ["x", "y"]"#,
            "SAMPLE_ROWS = 200000",
            r#"OUTPUT = "/lakehouse/default/Files/skipmap.zip""#,
        ];
        assert_eq!(changed, expected.map(Some));
    }
}
