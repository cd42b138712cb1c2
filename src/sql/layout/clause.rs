//! Parses a table layout from its SQL clauses, and prints it back.

use serde::{Deserialize, Serialize};

use super::partition_key::{PERIODS, PartitionKey, Transform};
use crate::model::{ColumnId, DEFAULT_INDEXED_COLUMNS, ParseError, ParseErrorKind, Schema, Span, Type};
use crate::sql::bind::resolve_qualified;
use crate::sql::parser::{Clause, parse_clauses};
use crate::sql::syntax::{Node, Syntax};

/// The clauses that take keys, in the order in which they are written.
pub const KEYED_CLAUSES: [&str; 5] = ["PARTITIONED BY", "CLUSTER BY", "ZORDER BY", "ORDER BY", "SORT BY"];
pub const KEYLESS_CLAUSES: [&str; 2] = ["OPTIMIZE", "ARRIVAL ORDER"];
pub const MOST_CLUSTERING_KEYS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub keys: Vec<PartitionKey>,
    pub order: SortOrder,
}

/// How a partition's rows are arranged in its files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum SortOrder {
    #[default]
    Arrival,
    /// Each column, and whether it is descending.
    Sorted(Vec<(ColumnId, bool)>),
    /// Files are filled in arrival order, and each is sorted.
    SortedFiles(Vec<(ColumnId, bool)>),
    ZOrder(Vec<ColumnId>),
    Clustered(Vec<ColumnId>),
    /// The current files, merged by a plain `OPTIMIZE`.
    Compacted,
}

impl SortOrder {
    pub fn is_curve(&self) -> bool {
        matches!(self, SortOrder::ZOrder(_) | SortOrder::Clustered(_))
    }

    pub fn is_sort(&self) -> bool {
        matches!(self, SortOrder::Sorted(_) | SortOrder::SortedFiles(_))
    }

    pub fn columns(&self) -> Vec<ColumnId> {
        match self {
            SortOrder::Arrival | SortOrder::Compacted => Vec::new(),
            SortOrder::Sorted(keys) | SortOrder::SortedFiles(keys) => keys.iter().map(|(column, _)| *column).collect(),
            SortOrder::ZOrder(columns) | SortOrder::Clustered(columns) => columns.clone(),
        }
    }
}

impl Layout {
    pub const ARRIVAL: Layout = Layout { keys: Vec::new(), order: SortOrder::Arrival };

    /// The table's own partitions or clustering.
    pub fn of_table(schema: &Schema) -> Layout {
        match &schema.clustering_columns[..] {
            [] => Layout { keys: PartitionKey::all_of(schema), order: SortOrder::Arrival },
            columns => Layout { keys: Vec::new(), order: SortOrder::Clustered(columns.into()) },
        }
    }

    /// Larger files in the current partitions. Plain Parquet has no `OPTIMIZE`, so the whole table is rewritten. On a
    /// clustered table, `OPTIMIZE` clusters.
    pub fn compaction(schema: &Schema) -> Layout {
        if !schema.clustering_columns.is_empty() {
            return Layout::of_table(schema);
        }
        Layout {
            keys: PartitionKey::all_of(schema),
            order: if schema.format.is_transactional() { SortOrder::Compacted } else { SortOrder::Arrival },
        }
    }

    /// A bare list means `PARTITIONED BY`. `OPTIMIZE` and a leading `ZORDER BY` keep the table's current partitions.
    pub fn parse(text: &str, schema: &Schema) -> Result<Layout, ParseError> {
        let mut layout = Layout::default();
        for (index, Clause { word, span, items }) in parse_clauses(text)?.into_iter().enumerate() {
            if index == 0 && word == "zorder" {
                layout.keys = PartitionKey::all_of(schema);
            }
            let columns = || {
                items
                    .iter()
                    .map(|(item, descending)| Ok((column_of(item, schema)?, *descending)))
                    .collect::<Result<Vec<_>, ParseError>>()
            };
            let on_a_curve = || {
                items
                    .iter()
                    .map(|(item, _)| curve_key(item, &layout, schema))
                    .collect::<Result<indexmap::IndexSet<_>, _>>()
                    .map(Vec::from_iter)
            };
            let is_first_order = matches!(layout.order, SortOrder::Arrival | SortOrder::Compacted);
            layout.order = match word.as_str() {
                "" | "partitioned" | "partition" if layout == Layout::default() => {
                    for (item, _) in &items {
                        layout.add_key(item, schema)?;
                    }
                    SortOrder::Arrival
                }
                "optimize" if layout == Layout::default() => {
                    layout = Layout::compaction(schema);
                    layout.order.clone()
                }
                "arrival" if is_first_order => SortOrder::Arrival,
                "cluster" if schema.format.keeps_sort_order() => {
                    return Err(ParseErrorKind::NotAnIcebergLayout.at(span));
                }
                "sort" if is_first_order && layout.keys.is_empty() && schema.format.keeps_sort_order() => {
                    return Err(ParseErrorKind::NotAnIcebergLayout.at(span));
                }
                "sort" if is_first_order && layout.keys.is_empty() => SortOrder::SortedFiles(columns()?),
                "order" | "sort" if is_first_order => SortOrder::Sorted(columns()?),
                "zorder" if is_first_order => SortOrder::ZOrder(on_a_curve()?),
                "cluster" if !layout.keys.is_empty() => return Err(ParseErrorKind::ClusteredAndPartitioned.at(span)),
                "cluster" if items.len() > MOST_CLUSTERING_KEYS => return Err(ParseErrorKind::TooManyKeys.at(span)),
                "cluster" if is_first_order => SortOrder::Clustered(on_a_curve()?),
                _ => return Err(ParseErrorKind::NotALayout.at(span)),
            };
        }
        Ok(layout)
    }

    fn add_key(&mut self, item: &Syntax, schema: &Schema) -> Result<(), ParseError> {
        let key = partition_key(item, schema)?;
        let is_period = |it: &PartitionKey| it.column == key.column && matches!(it.transform, Transform::Period(_));
        match self.keys.iter().find(|it| is_period(it) && is_period(&key) && **it != key) {
            // Iceberg refuses two periods of one column.
            Some(_) if schema.format.has_hidden_partitions() => Err(ParseErrorKind::TwoPeriods.at(item.span)),
            _ => {
                self.keys.extend((!self.keys.contains(&key)).then_some(key));
                Ok(())
            }
        }
    }

    /// The order that suits one or several columns best, in a table of this format with these partition keys.
    pub fn ordered_by(keys: Vec<PartitionKey>, columns: Vec<ColumnId>, schema: &Schema) -> Layout {
        let order = match (schema.format.keeps_sort_order(), &columns[..]) {
            (true, [only]) => SortOrder::Sorted(vec![(*only, false)]),
            (false, _) if keys.is_empty() => SortOrder::Clustered(columns),
            _ => SortOrder::ZOrder(columns),
        };
        Layout { keys, order }
    }

    pub fn sql(&self, schema: &Schema) -> String {
        let partitioned = (!self.keys.is_empty())
            .then(|| format!("PARTITIONED BY ({})", comma_separated(&self.keys, |key| key.sql(schema))));
        let order = match &self.order {
            SortOrder::Compacted => return "OPTIMIZE".into(),
            SortOrder::Arrival => partitioned.is_none().then(|| "ARRIVAL ORDER".into()),
            SortOrder::Sorted(_) => Some(format!("ORDER BY ({})", self.sort_order_sql(schema))),
            SortOrder::SortedFiles(_) => Some(format!("SORT BY ({})", self.sort_order_sql(schema))),
            SortOrder::ZOrder(_) if self.keys.is_empty() && !PartitionKey::all_of(schema).is_empty() => {
                Some(format!("ARRIVAL ORDER ZORDER BY ({})", self.sort_order_sql(schema)))
            }
            SortOrder::ZOrder(_) => Some(format!("ZORDER BY ({})", self.sort_order_sql(schema))),
            SortOrder::Clustered(_) => Some(format!("CLUSTER BY ({})", self.sort_order_sql(schema))),
        };
        Vec::from_iter(partitioned.into_iter().chain(order)).join(" ")
    }

    /// The columns that order a partition's rows.
    pub fn sort_order_sql(&self, schema: &Schema) -> String {
        match &self.order {
            SortOrder::Sorted(keys) | SortOrder::SortedFiles(keys) => comma_separated(keys, |(column, descending)| {
                schema[*column].name() + if *descending { " DESC" } else { "" }
            }),
            order => comma_separated(&order.columns(), |column| schema[*column].name()),
        }
    }

    pub fn columns(&self) -> Vec<ColumnId> {
        self.keys.iter().map(|key| key.column).chain(self.order.columns()).collect()
    }

    /// The table's schema after a rewrite to this layout, with statistics for every column that the layout uses.
    pub fn schema(&self, old: &Schema) -> Schema {
        if old.format.has_hidden_partitions() {
            let mut schema = old.clone();
            if self.order != SortOrder::Compacted {
                schema.partition_fields = self.keys.iter().filter_map(|key| key.field(old)).collect();
                self.order.columns().into_iter().for_each(|column| schema.columns[column].indexed = true);
            }
            return schema;
        }
        let partition_columns = self.keys.iter().filter(|key| key.is_plain(old)).map(|key| key.column).collect();
        let mut schema = Schema { partition_columns, clustering_columns: Vec::new(), ..old.clone() };
        if self.order != SortOrder::Compacted {
            let wanted = (0..old.columns.len()).filter(|column| old[*column].indexed).chain(self.columns());
            let last = wanted.filter(|column| !schema.is_partition(*column)).max();
            schema.index_first(last.map_or(0, |last| schema.count_through(last)).max(DEFAULT_INDEXED_COLUMNS));
            schema.columns.iter_mut().for_each(|column| column.generated_as = None);
        }
        schema
    }
}

/// The clause that stands for an earlier version of the table among the layouts.
pub fn version_clause(version: u64) -> String {
    format!("VERSION AS OF {version}")
}

pub fn version_in(clause: &str) -> Option<u64> {
    let words = Vec::from_iter(clause.split_whitespace());
    let (number, words) = words.split_last()?;
    number.parse().ok().filter(|_| words.join(" ").eq_ignore_ascii_case("version as of"))
}

pub fn comma_separated<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn column_of(item: &Syntax, schema: &Schema) -> Result<ColumnId, ParseError> {
    let Node::Name(path) = &item.node else { return Err(ParseErrorKind::NotAKey.at(item.span)) };
    let column = resolve_qualified(schema, path, item.span)?;
    PartitionKey::new(column, Transform::Identity, schema).map(|_| column).map_err(|kind| kind.at(item.span))
}

/// Iceberg's Z-order takes no decimals, and finds no column whose name has a dot.
pub fn can_z_order(column: ColumnId, schema: &Schema) -> bool {
    let is_decimal = matches!(schema[column].ty, Type::Decimal { .. });
    !(schema.format.keeps_sort_order() && (is_decimal || schema[column].name().contains('.')))
}

fn curve_key(item: &Syntax, layout: &Layout, schema: &Schema) -> Result<ColumnId, ParseError> {
    let column = column_of(item, schema)?;
    match schema[column].name() {
        name if !schema[column].ty.has_logged_bounds() => Err(ParseErrorKind::CannotPartition(name).at(item.span)),
        name if !can_z_order(column, schema) => Err(ParseErrorKind::CannotZOrder(name).at(item.span)),
        name if layout.keys.iter().any(|key| key.column == column && key.is_plain(schema)) => {
            Err(ParseErrorKind::AlreadyAKey(name).at(item.span))
        }
        _ => Ok(column),
    }
}

fn partition_key(item: &Syntax, schema: &Schema) -> Result<PartitionKey, ParseError> {
    let error = |span: Span| ParseErrorKind::NotAKey.at(span);
    let (name, transform) = match &item.node {
        Node::Call(function, arguments) => match (function.as_str(), &arguments[..]) {
            ("bucket" | "truncate", [count, name]) => {
                let number = if let Node::Literal(Some(value), ty) = &count.node {
                    value.as_number().filter(|_| ty.is_integer())
                } else {
                    None
                };
                let number = number.and_then(|number| i32::try_from(number).ok()).filter(|number| *number > 0);
                let transform = if function == "bucket" { Transform::Bucket } else { Transform::Truncate };
                (name, transform(number.ok_or(error(count.span))? as u32))
            }
            (_, [name]) => {
                // Elsewhere, `day(ts)` is Spark's day of the month.
                let is_it = |plural: &str| {
                    plural == function
                        || (schema.format.has_hidden_partitions() && plural.strip_suffix('s') == Some(function))
                };
                (name, Transform::Period(PERIODS.iter().find(|period| is_it(period.1)).ok_or(error(item.span))?.0))
            }
            _ => return Err(error(item.span)),
        },
        _ => (item, Transform::Identity),
    };
    PartitionKey::new(column_of(name, schema)?, transform, schema).map_err(|kind| kind.at(item.span))
}
