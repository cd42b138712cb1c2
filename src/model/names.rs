//! The names of columns and tables, as Spark SQL spells them.

use serde::{Deserialize, Serialize};

use crate::host::composed;

/// Words that Spark reads as keywords in some position where a name can stand.
const KEYWORDS: &str = "all and anti case cross distinct except false from full inner intersect interval join lateral \
    left natural not null on or right select semi true union using where";

const PATH_FORMATS: [&str; 2] = ["delta", "parquet"];
const NEW_PLACEHOLDER: &str = "<new_table_name>";

/// Whether Spark's lexer reads `name` as one identifier without backticks. The only letters allowed are ASCII.
pub fn is_plain_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && name.starts_with(|c: char| !c.is_ascii_digit())
}

pub fn in_backticks(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// A dotted name, with backticks where they are needed.
pub fn dotted(path: &[String]) -> String {
    let spell = |part: &String| {
        let is_keyword = is_among(KEYWORDS, part);
        if is_plain_name(part) && !is_keyword { part.clone() } else { in_backticks(part) }
    };
    path.iter().map(spell).collect::<Vec<_>>().join(".")
}

/// Whether `word` is among `words`, which have spaces between them. Letter case does not count.
pub fn is_among(words: &str, word: &str) -> bool {
    words
        .as_bytes()
        .split(|byte| *byte == b' ')
        .any(|known| known.len() == word.len() && !known.is_empty() && known.eq_ignore_ascii_case(word.as_bytes()))
}

/// Names match in any letter case and Unicode normal form.
pub fn same_name(a: &[String], b: &[String]) -> bool {
    let same = |(a, b): (&String, &String)| match a.is_ascii() && b.is_ascii() {
        true => a.eq_ignore_ascii_case(b),
        false => composed(a).chars().flat_map(char::to_lowercase).eq(composed(b).chars().flat_map(char::to_lowercase)),
    };
    a.len() == b.len() && a.iter().zip(b).all(same)
}

/// A table's name in SQL commands: `catalog.schema.table`, or a format and a path. It has no parts if it is unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableName(pub Vec<String>);

impl TableName {
    /// Stands for an unknown name. It is invalid SQL, so a command that holds it cannot run on the wrong table.
    pub const PLACEHOLDER: &str = "<table_name>";

    /// Reads a dotted name, or a path with or without quotes. `None` if it is neither.
    pub fn parse(text: &str) -> Option<TableName> {
        let text = text.trim();
        if text.is_empty() || text == TableName::PLACEHOLDER {
            return Some(TableName::default());
        }
        // Standard SQL puts each part of a name in double quotes.
        if text.contains("\".\"") && !text.contains(['/', '`']) {
            return TableName::parse(&text.replace('"', "`"));
        }
        let path = text.trim_matches(['\'', '"', '‘', '’', '“', '”']);
        if path != text || (text.contains('/') && !text.contains('`')) {
            return (!path.is_empty()).then(|| TableName(vec![PATH_FORMATS[0].into(), path.into()]));
        }
        let (mut parts, mut part, mut is_quoted) = (Vec::new(), String::new(), false);
        let mut letters = text.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '`' if is_quoted && letters.next_if_eq(&'`').is_some() => part.push('`'),
                '`' => is_quoted = !is_quoted,
                '.' if !is_quoted => parts.push(std::mem::take(&mut part)),
                _ if is_quoted || letter.is_alphanumeric() || matches!(letter, '_' | '-') => part.push(letter),
                _ => return None,
            }
        }
        parts.push(part);
        (!is_quoted && !parts.contains(&String::new())).then_some(TableName(parts))
    }

    /// Guesses the table's name from its folder. The name is unknown for a folder such as `sales (1)` or a UUID.
    pub fn of_folder(name: &str) -> TableName {
        let name = name.strip_suffix(".parquet").unwrap_or(name);
        let is_a_name = name.chars().all(|c| c.is_alphanumeric() || c == '_') && name.contains(char::is_alphabetic);
        TableName(Vec::from_iter(is_a_name.then(|| name.into())))
    }

    pub fn is_known(&self) -> bool {
        !self.0.is_empty()
    }

    fn path(&self) -> Option<&str> {
        let [format, path] = &self.0[..] else { return None };
        (PATH_FORMATS.iter().any(|known| format.eq_ignore_ascii_case(known)) && path.contains('/')).then_some(path)
    }

    pub fn sql(&self) -> String {
        match &self.0[..] {
            [] => TableName::PLACEHOLDER.into(),
            [name] if name == NEW_PLACEHOLDER => name.clone(),
            parts => dotted(parts),
        }
    }

    /// The same table, with `format` before it if it is named by a path.
    pub fn in_format(&self, format: &str) -> TableName {
        self.path().map_or_else(|| self.clone(), |path| TableName(vec![format.into(), path.into()]))
    }

    /// Takes this as the schema or the path of a lakehouse, and names its table in `folder`. `None` if it is unknown.
    pub fn of_table(&self, folder: &str, own: &TableName) -> Option<TableName> {
        self.is_known().then(|| match self.path() {
            Some(path) => TableName(vec![self.0[0].clone(), format!("{}/{folder}", path.trim_end_matches('/'))]),
            None if own.is_known() => TableName([&self.0[..], &own.0].concat()),
            None => TableName::default(),
        })
    }

    /// The name for a new table of this `format` beside this one.
    pub fn for_new_table(&self, format: &str) -> TableName {
        let TableName(mut parts) = self.in_format(format);
        let Some(last) = parts.last_mut() else { return TableName(vec![NEW_PLACEHOLDER.into()]) };
        *last = format!("{}_new", last.trim_end_matches('/'));
        TableName(parts)
    }

    /// Whether both names can refer to the same table: the shorter must be a suffix of the longer.
    pub fn agrees_with(&self, other: &[String]) -> bool {
        let shared = self.0.len().min(other.len());
        shared > 0 && same_name(&self.0[self.0.len() - shared..], &other[other.len() - shared..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_all_its_parts_and_stays_one_name() {
        let cases = [
            (" prod.finance.sales ", "prod.finance.sales", "prod.finance.sales_new"),
            ("\"prod\".\"sales\"", "prod.sales", "prod.sales_new"),
            ("my-catalog.país", "`my-catalog`.`país`", "`my-catalog`.`país_new`"),
            ("`a``; DROP TABLE b`", "`a``; DROP TABLE b`", "`a``; DROP TABLE b_new`"),
            ("s3://lake/t/", "delta.`s3://lake/t/`", "delta.`s3://lake/t_new`"),
            ("parquet.`/data/t`", "parquet.`/data/t`", "delta.`/data/t_new`"),
            ("", "<table_name>", "<new_table_name>"),
        ];
        for (typed, sql, new) in cases {
            let name = TableName::parse(typed).unwrap();
            assert_eq!((&*name.sql(), &*name.for_new_table("delta").sql()), (sql, new));
            assert_eq!(TableName::parse(sql), Some(name));
        }
        assert_eq!(["a b", "a..b", "`a", "a;b", "''"].map(TableName::parse), [const { None }; 5]);
    }

    #[test]
    fn only_a_folder_that_could_be_a_table_gives_its_name() {
        let sql = |folder| TableName::of_folder(folder).sql();
        assert_eq!(["vendas", "região.parquet"].map(sql), ["vendas", "`região`"]);
        assert_eq!(["", "sales (1)", "0b8624cd-1699", "2026", "state=RS"].map(sql), [TableName::PLACEHOLDER; 5]);
    }
}
