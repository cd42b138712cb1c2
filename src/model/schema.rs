use crate::host::composed;

use super::Type;

/// A column's position in its [`Schema`].
pub type ColumnId = usize;

/// How many columns Delta keeps statistics for, unless the table says otherwise.
pub const DEFAULT_INDEXED_COLUMNS: usize = 32;

/// A top-level column or a struct's field.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub path: Vec<String>,
    pub ty: Type,
    /// The path in files and statistics, which differs under column mapping.
    pub physical_path: Vec<String>,
    /// Set when files identify the column by id rather than by name.
    pub field_id: Option<i32>,
    /// Older files and statistics hold this DOUBLE as a FLOAT.
    pub was_float: bool,
    /// The SQL that computes a generated column.
    pub generated_as: Option<String>,
    pub nullable: bool,
    /// Among the columns for which Delta now keeps statistics. It ignores those of any other.
    pub indexed: bool,
}

impl Column {
    pub fn new(path: Vec<String>, ty: Type) -> Self {
        Column {
            physical_path: path.clone(),
            path,
            ty,
            field_id: None,
            was_float: false,
            generated_as: None,
            nullable: true,
            indexed: false,
        }
    }

    /// The name as SQL spells it, with backticks where they are needed.
    pub fn name(&self) -> String {
        const RESERVED: [&str; 9] = ["and", "or", "not", "null", "true", "false", "case", "where", "select"];
        let quoted = self.path.iter().map(|part| {
            let plain = part.chars().all(|c| c.is_alphanumeric() || c == '_')
                && part.starts_with(|c: char| !c.is_ascii_digit())
                && !RESERVED.iter().any(|word| part.eq_ignore_ascii_case(word));
            if plain { part.clone() } else { format!("`{}`", part.replace('`', "``")) }
        });
        quoted.collect::<Vec<_>>().join(".")
    }
}

/// Every column, each struct before its fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// By which a query may name the table.
    pub table_name: String,
    pub columns: Vec<Column>,
    pub partition_columns: Vec<ColumnId>,
    /// Those whose values were composed from the folder names of a Mac, as text compared with them must be.
    pub composed_columns: Vec<ColumnId>,
    /// Some file has a deletion vector, for which Spark adds a column and a filter to each scan.
    pub has_deleted_flag: bool,
}

/// Names match in any letter case and Unicode normal form.
pub fn same_name(a: &[String], b: &[String]) -> bool {
    let same = |(a, b): (&String, &String)| match a.is_ascii() && b.is_ascii() {
        true => a.eq_ignore_ascii_case(b),
        false => composed(a).chars().flat_map(char::to_lowercase).eq(composed(b).chars().flat_map(char::to_lowercase)),
    };
    a.len() == b.len() && a.iter().zip(b).all(same)
}

impl Schema {
    /// An exact match wins, for the rare file whose names differ only in case.
    pub fn find(&self, path: &[String]) -> Option<ColumnId> {
        let exact = self.columns.iter().position(|column| column.path == path);
        exact.or_else(|| self.columns.iter().position(|column| same_name(&column.path, path)))
    }

    /// The table's name, as SQL spells it.
    pub fn table_sql(&self) -> String {
        let name = self.table_name.strip_suffix(".parquet").unwrap_or(&self.table_name);
        Column::new(vec![if name.is_empty() { "t" } else { name }.into()], Type::Void).name()
    }

    pub fn is_partition(&self, column: ColumnId) -> bool {
        self.partition_columns.contains(&column)
    }

    /// Delta's default: the first `count` columns that hold values, each field of a struct counting as one.
    pub fn index_first(&mut self, count: usize) {
        let mut room = count;
        for (id, column) in self.columns.iter_mut().enumerate() {
            column.indexed = room > 0 && column.ty != Type::Struct && !self.partition_columns.contains(&id);
            room -= usize::from(column.indexed);
        }
    }

    /// The fields of a struct, at any depth.
    pub fn fields_of(&self, parent: ColumnId) -> impl Iterator<Item = ColumnId> {
        let path = &self.columns[parent].path;
        (0..self.columns.len()).filter(move |id| *id != parent && self.columns[*id].path.starts_with(path))
    }
}

impl std::ops::Index<ColumnId> for Schema {
    type Output = Column;

    fn index(&self, column: ColumnId) -> &Column {
        &self.columns[column]
    }
}
