//! A layout, from its clause and back.

use super::key::{Key, PERIODS, Transform};
use super::thresholds::MOST_CLUSTERING_KEYS;
use crate::model::{ColumnId, DEFAULT_INDEXED_COLUMNS, Mistake, MistakeKind, Schema, Span};
use crate::predicate::{Clause, Node, Syntax, parse_clauses, resolve_qualified};

/// In the order in which they are written.
pub const KEYED_CLAUSES: [&str; 5] = ["PARTITIONED BY", "CLUSTER BY", "ZORDER BY", "ORDER BY", "SORT BY"];
pub const KEYLESS_CLAUSES: [&str; 2] = ["OPTIMIZE", "ARRIVAL ORDER"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub keys: Vec<Key>,
    pub inside: Inside,
}

/// How the rows of a partition come to be in its files.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Inside {
    #[default]
    Arrival,
    /// Each column, and whether it is descending.
    Sorted(Vec<(ColumnId, bool)>),
    /// Files are filled in arrival order, and each is sorted.
    SortedFiles(Vec<(ColumnId, bool)>),
    ZOrder(Vec<ColumnId>),
    Clustered(Vec<ColumnId>),
    /// Today's files, merged by a plain `OPTIMIZE`.
    Compacted,
}

impl Inside {
    pub fn columns(&self) -> Vec<ColumnId> {
        match self {
            Inside::Arrival | Inside::Compacted => Vec::new(),
            Inside::Sorted(keys) | Inside::SortedFiles(keys) => keys.iter().map(|(column, _)| *column).collect(),
            Inside::ZOrder(columns) | Inside::Clustered(columns) => columns.clone(),
        }
    }
}

impl Layout {
    pub const ARRIVAL: Layout = Layout { keys: Vec::new(), inside: Inside::Arrival };

    /// The table's own partitions or clustering.
    pub fn of_table(schema: &Schema) -> Layout {
        match &schema.clustering_columns[..] {
            [] => Layout { keys: Key::all_of(schema), inside: Inside::Arrival },
            columns => Layout { keys: Vec::new(), inside: Inside::Clustered(columns.into()) },
        }
    }

    /// Larger files in today's partitions. Plain Parquet has no `OPTIMIZE`, so there all of it is rewritten.
    pub fn compaction(schema: &Schema) -> Layout {
        Layout {
            keys: Key::all_of(schema),
            inside: if schema.format.is_transactional() { Inside::Compacted } else { Inside::Arrival },
        }
    }

    /// A bare list is taken for `PARTITIONED BY`. `OPTIMIZE` keeps the partitions that the table has.
    pub fn parse(text: &str, schema: &Schema) -> Result<Layout, Mistake> {
        let mut layout = Layout::default();
        for Clause { word, span, items } in parse_clauses(text)? {
            let columns = || {
                items
                    .iter()
                    .map(|(item, descending)| Ok((column_of(item, schema)?, *descending)))
                    .collect::<Result<Vec<_>, Mistake>>()
            };
            let on_a_curve = || {
                items
                    .iter()
                    .map(|(item, _)| curve_key(item, &layout, schema))
                    .collect::<Result<indexmap::IndexSet<_>, _>>()
                    .map(Vec::from_iter)
            };
            let is_first_order = matches!(layout.inside, Inside::Arrival | Inside::Compacted);
            layout.inside = match word.as_str() {
                "" | "partitioned" | "partition" if layout == Layout::default() => {
                    for key in items.iter().map(|(item, _)| partition_key(item, schema)) {
                        layout.keys.extend(Some(key?).filter(|key| !layout.keys.contains(key)));
                    }
                    Inside::Arrival
                }
                "optimize" if layout == Layout::default() => {
                    layout = Layout::compaction(schema);
                    layout.inside.clone()
                }
                "arrival" if is_first_order => Inside::Arrival,
                "sort" if is_first_order && layout.keys.is_empty() => Inside::SortedFiles(columns()?),
                "order" | "sort" if is_first_order => Inside::Sorted(columns()?),
                "zorder" if is_first_order => Inside::ZOrder(on_a_curve()?),
                "cluster" if !layout.keys.is_empty() => return Err(MistakeKind::ClusteredAndPartitioned.at(span)),
                "cluster" if items.len() > MOST_CLUSTERING_KEYS => return Err(MistakeKind::TooManyKeys.at(span)),
                "cluster" if is_first_order => Inside::Clustered(on_a_curve()?),
                _ => return Err(MistakeKind::NotALayout.at(span)),
            };
        }
        Ok(layout)
    }

    pub fn sql(&self, schema: &Schema) -> String {
        let partitioned =
            (!self.keys.is_empty()).then(|| format!("PARTITIONED BY ({})", list(&self.keys, |key| key.sql(schema))));
        let inside = match &self.inside {
            Inside::Compacted => return "OPTIMIZE".into(),
            Inside::Arrival => partitioned.is_none().then(|| "ARRIVAL ORDER".into()),
            Inside::Sorted(_) => Some(format!("ORDER BY ({})", self.inside_sql(schema))),
            Inside::SortedFiles(_) => Some(format!("SORT BY ({})", self.inside_sql(schema))),
            Inside::ZOrder(_) => Some(format!("ZORDER BY ({})", self.inside_sql(schema))),
            Inside::Clustered(_) => Some(format!("CLUSTER BY ({})", self.inside_sql(schema))),
        };
        Vec::from_iter(partitioned.into_iter().chain(inside)).join(" ")
    }

    /// The columns that order a partition's rows.
    pub fn inside_sql(&self, schema: &Schema) -> String {
        match &self.inside {
            Inside::Sorted(keys) | Inside::SortedFiles(keys) => {
                list(keys, |(column, descending)| schema[*column].name() + if *descending { " DESC" } else { "" })
            }
            inside => list(&inside.columns(), |column| schema[*column].name()),
        }
    }

    pub fn columns(&self) -> Vec<ColumnId> {
        self.keys.iter().map(|key| key.column).chain(self.inside.columns()).collect()
    }

    /// The schema of the table once it is rewritten like this, with statistics for every column that orders it.
    pub fn schema(&self, old: &Schema) -> Schema {
        let partition_columns = self.keys.iter().filter(|key| key.is_plain(old)).map(|key| key.column).collect();
        let mut schema = Schema { partition_columns, clustering_columns: Vec::new(), ..old.clone() };
        if self.inside != Inside::Compacted {
            let wanted = (0..old.columns.len()).filter(|column| old[*column].indexed).chain(self.columns());
            let last = wanted.filter(|column| !schema.is_partition(*column)).max();
            schema.index_first(last.map_or(0, |last| schema.count_through(last)).max(DEFAULT_INDEXED_COLUMNS));
            schema.columns.iter_mut().for_each(|column| column.generated_as = None);
        }
        schema
    }
}

pub(super) fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn column_of(item: &Syntax, schema: &Schema) -> Result<ColumnId, Mistake> {
    let Node::Name(path) = &item.node else { return Err(MistakeKind::NotAKey.at(item.span)) };
    let column = resolve_qualified(schema, path, item.span)?;
    Key::new(column, Transform::Identity, schema).map(|_| column).map_err(|kind| kind.at(item.span))
}

fn curve_key(item: &Syntax, layout: &Layout, schema: &Schema) -> Result<ColumnId, Mistake> {
    let column = column_of(item, schema)?;
    match schema[column].name() {
        name if !schema[column].ty.has_logged_bounds() => Err(MistakeKind::CannotPartition(name).at(item.span)),
        name if layout.keys.iter().any(|key| key.column == column && key.is_plain(schema)) => {
            Err(MistakeKind::AlreadyAKey(name).at(item.span))
        }
        _ => Ok(column),
    }
}

fn partition_key(item: &Syntax, schema: &Schema) -> Result<Key, Mistake> {
    let fault = |span: Span| MistakeKind::NotAKey.at(span);
    let (name, transform) = match &item.node {
        Node::Call(function, arguments) => match (function.as_str(), &arguments[..]) {
            ("bucket", [count, name]) => {
                let number = if let Node::Literal(Some(value), ty) = &count.node {
                    value.as_number().filter(|_| ty.is_integer())
                } else {
                    None
                };
                let number = number.and_then(|number| i32::try_from(number).ok()).filter(|number| *number > 0);
                (name, Transform::Bucket(number.ok_or(fault(count.span))? as u32))
            }
            (_, [name]) => {
                (name, Transform::Period(PERIODS.iter().find(|period| period.1 == function).ok_or(fault(item.span))?.0))
            }
            _ => return Err(fault(item.span)),
        },
        _ => (item, Transform::Identity),
    };
    Key::new(column_of(name, schema)?, transform, schema).map_err(|kind| kind.at(item.span))
}
