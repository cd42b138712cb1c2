//! The Spark SQL that gives a table a layout. A rewrite goes to a new table, so that nothing is lost by trying it.

use serde::{Deserialize, Serialize};

use super::clause::{Inside, Layout, list};
use super::key::{Key, Transform};
use crate::model::{Column, DEFAULT_INDEXED_COLUMNS, Platform, Schema, Type};
use crate::predicate::Unit;
use crate::predicate::quoted;

/// The order in which today's files were written. Spark would otherwise read the largest first.
const ARRIVAL: &str = "_metadata.file_modification_time, _metadata.file_path, _metadata.file_block_start";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ddl {
    pub sql: String,
    /// The table that it makes, unless it changes the one that there is.
    pub new_table: Option<String>,
    pub derived: Vec<Derived>,
    pub clusters: bool,
}

/// A column that stands in for a key that Delta cannot partition by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Derived {
    pub name: String,
    pub source: String,
    pub expression: String,
    /// Bounds on the source say nothing of a bucket, so a query gains only by naming this column.
    pub must_be_named: bool,
}

pub struct Target<'a> {
    pub schema: &'a Schema,
    pub platform: Platform,
    pub is_delta: bool,
    pub is_clustered: bool,
    pub time_zone: &'a str,
    pub file_bytes: u64,
    /// Unknown without rows.
    pub file_rows: Option<u64>,
    pub files: u64,
}

fn derived(key: &Key, schema: &Schema) -> Option<Derived> {
    let source = schema[key.column].name();
    let (suffix, expression) = match key.transform {
        _ if key.is_plain(schema) => return None,
        Transform::Identity => ("key", source.clone()),
        Transform::Period(Unit::Year) => ("year", format!("year({source})")),
        Transform::Period(Unit::Month) => ("month", format!("trunc({source}, 'MM')")),
        Transform::Period(Unit::Day) => ("day", format!("CAST({source} AS DATE)")),
        Transform::Period(_) => ("hour", format!("date_format({source}, 'yyyy-MM-dd-HH')")),
        Transform::Bucket(count) => ("bucket", format!("pmod(hash({source}), {count})")),
    };
    let stem = schema[key.column].path.join("_").replace(|c: char| !c.is_alphanumeric(), "_");
    let name = (0..)
        .map(|extra| vec![format!("{stem}_{suffix}{}", "_".repeat(extra))])
        .find(|path| schema.find(path).is_none())?;
    Some(Derived {
        name: Column::new(name, Type::Void).name(),
        source,
        expression,
        must_be_named: matches!(key.transform, Transform::Bucket(_)),
    })
}

impl Target<'_> {
    fn statistics_property(&self, layout: &Layout) -> Option<String> {
        let new = layout.schema(self.schema);
        let mut by_default = new.clone();
        by_default.index_first(DEFAULT_INDEXED_COLUMNS);
        let names =
            new.columns.iter().filter(|column| column.indexed && column.ty.has_logged_bounds()).map(Column::name);
        (new != by_default)
            .then(|| format!("'delta.dataSkippingStatsColumns' = {}", quoted(&names.collect::<Vec<_>>().join(","))))
    }

    fn create(&self, layout: &Layout, name: &str, derived: &[Derived]) -> String {
        let (schema, old, inside) = (self.schema, self.schema.table_sql(), layout.inside_sql(self.schema));
        let keys = list(&layout.keys, |key| {
            self::derived(key, schema).map_or_else(|| key.sql(schema), |derived| derived.name)
        });
        let needs_mapping = schema
            .columns
            .iter()
            .flat_map(|column| &column.path)
            .any(|name| name.contains([' ', ',', ';', '{', '}', '(', ')', '\n', '\t', '=']));
        let properties = Vec::from_iter(
            self.statistics_property(layout)
                .into_iter()
                .chain(needs_mapping.then(|| "'delta.columnMapping.mode' = 'name'".into())),
        );
        let mut lines = vec![format!("CREATE TABLE {name} USING DELTA")];
        lines.extend((!keys.is_empty()).then(|| format!("PARTITIONED BY ({keys})")));
        lines.extend(matches!(layout.inside, Inside::Clustered(_)).then(|| format!("CLUSTER BY ({inside})")));
        lines.extend((!properties.is_empty()).then(|| format!("TBLPROPERTIES ({})", properties.join(", "))));
        let select = format!(
            "AS SELECT *{} FROM {old}",
            derived.iter().map(|column| format!(", {} AS {}", column.expression, column.name)).collect::<String>()
        );
        lines.push(match (&layout.inside, keys.is_empty()) {
            (Inside::Sorted(_), true) => format!("{select}\nORDER BY {inside}"),
            (Inside::Sorted(_), false) => format!("{select}\nDISTRIBUTE BY {keys} SORT BY {keys}, {inside}"),
            (Inside::Arrival | Inside::Compacted, true) => format!("{select}\nORDER BY {ARRIVAL}"),
            (Inside::Arrival | Inside::Compacted, false) => {
                format!("{select}\nDISTRIBUTE BY {keys}\nSORT BY {keys}, {ARRIVAL}")
            }
            (Inside::SortedFiles(_), _) => {
                let columns: Vec<_> =
                    schema.columns.iter().filter(|column| column.path.len() == 1).map(Column::name).collect();
                let hint = format!("/*+ REPARTITION_BY_RANGE({}, _arrived) */", self.files.max(1));
                let arrived = format!("struct({ARRIVAL}, monotonically_increasing_id()) AS _arrived");
                format!(
                    "AS SELECT {} FROM (\n  SELECT {hint} * FROM (SELECT *, {arrived} FROM {old})\n) SORT BY {inside}",
                    columns.join(", ")
                )
            }
            (_, true) => select,
            (_, false) => format!("{select}\nDISTRIBUTE BY {keys}"),
        });
        lines.join("\n")
    }

    /// What sets the size of the files that `OPTIMIZE` writes.
    fn optimize_size(&self, table: &str) -> Vec<String> {
        let bytes = self.file_bytes;
        match self.platform {
            Platform::Databricks | Platform::Fabric20 => {
                vec![format!("ALTER TABLE {table} SET TBLPROPERTIES ('delta.targetFileSize' = '{bytes}')")]
            }
            _ => {
                ["min", "max"].map(|end| format!("SET spark.databricks.delta.optimize.{end}FileSize = {bytes}")).into()
            }
        }
    }

    /// What sets the size of the files that a query writes.
    fn write_size(&self, layout: &Layout) -> Vec<String> {
        let cut = self.file_rows.filter(|_| !matches!(layout.inside, Inside::SortedFiles(_)));
        let mut settings = Vec::from_iter(cut.map(|rows| format!("SET spark.sql.files.maxRecordsPerFile = {rows}")));
        if layout.keys.is_empty() && cut.is_some() {
            // Each task leaves one file short, so tasks are kept few and large.
            settings.push("SET spark.sql.adaptive.coalescePartitions.parallelismFirst = false".into());
            settings.push(format!(
                "SET spark.sql.adaptive.advisoryPartitionSizeInBytes = {}",
                self.file_bytes.saturating_mul(16).max(64 << 20)
            ));
        }
        settings
    }
}

pub fn ddl(layout: &Layout, target: &Target) -> Ddl {
    let (schema, inside) = (target.schema, layout.inside_sql(target.schema));
    let keeps_partitions = target.is_delta
        && layout.keys == Key::all_of(schema)
        && layout.inside.columns().iter().all(|column| schema[*column].indexed);
    let is_recent = target.platform.delta_release().is_none_or(|release| release >= (3, 3));
    let in_place = match layout.inside {
        Inside::Compacted => target.is_delta,
        Inside::ZOrder(_) => keeps_partitions && !target.is_clustered,
        Inside::Clustered(_) => keeps_partitions && is_recent,
        _ => false,
    };
    let stem = schema.table_name.strip_suffix(".parquet").unwrap_or(&schema.table_name);
    let new_table = (!in_place).then(|| Schema { table_name: format!("{stem}_new"), ..Schema::default() }.table_sql());
    let table = new_table.clone().unwrap_or_else(|| schema.table_sql());
    let derived: Vec<Derived> = layout.keys.iter().filter_map(|key| derived(key, schema)).collect();
    let optimize = match layout.inside {
        Inside::Compacted => Some(format!("OPTIMIZE {table}")),
        Inside::ZOrder(_) => Some(format!("OPTIMIZE {table} ZORDER BY ({inside})")),
        Inside::Clustered(_) => {
            Some(format!("OPTIMIZE {table}{}", if in_place && target.is_clustered { " FULL" } else { "" }))
        }
        _ => None,
    };
    let mut statements = Vec::new();
    if layout
        .keys
        .iter()
        .any(|key| schema[key.column].ty == Type::Timestamp && matches!(key.transform, Transform::Period(_)))
    {
        statements.push(format!("SET TIME ZONE {}", quoted(target.time_zone)));
    }
    if schema.columns.iter().any(|column| column.ty == Type::Timestamp) {
        statements.push("SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS".into());
    }
    if !in_place {
        statements.extend(if optimize.is_none() { target.write_size(layout) } else { Vec::new() });
        statements.push(target.create(layout, &table, &derived));
    } else if matches!(layout.inside, Inside::Clustered(_)) {
        statements.push(format!("ALTER TABLE {table} CLUSTER BY ({inside})"));
    }
    statements
        .extend(optimize.into_iter().flat_map(|optimize| [target.optimize_size(&table), vec![optimize]].concat()));
    let sql = statements.iter().map(|statement| format!("{statement};")).collect::<Vec<_>>().join("\n");
    Ddl { sql, new_table, derived, clusters: matches!(layout.inside, Inside::Clustered(_)) }
}
