//! The requests of `window.skipmap`.

use super::Context;
use crate::import::Table;
use crate::layout::{DEFAULT_TARGET_FILE_BYTES, Experiment, FileLimit, Lab, Layout, Profile, Scale, Writing};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Problem, Schema, Span};
use crate::predicate::resolve_qualified;
use crate::protocol::Settings;
use crate::protocol::script::{FileRead, QueryAnswer, ScanAnswer, ScanArguments, SimulateAnswer, SimulateArguments};
use crate::prune::Plan;
use crate::scan::{Matches, Options, Scan, Unit};
use crate::spark::{Engine, SparkPlan};

/// A name as the schema has it, or else a dotted path.
fn column_named(name: &str, schema: &Schema) -> Result<ColumnId, Problem> {
    let path: Vec<String> = name.split('.').map(|part| part.trim_matches('`').into()).collect();
    schema.find(&[name.into()]).map_or_else(|| Ok(resolve_qualified(schema, &path, Span::default())?), Ok)
}

pub async fn scan(table: &mut Table, arguments: ScanArguments, context: Context<'_>) -> Result<ScanAnswer, Problem> {
    let time_zone = arguments.timezone.unwrap_or(Settings::default().time_zone);
    let settings = Settings { time_zone, assume_no_nan: arguments.assume_no_nan == Some(true), table_name: None };
    let predicate = context.predicate(&arguments.r#where.unwrap_or_default(), &settings, &table.schema)?;
    // A reader needs the predicate's columns too.
    let with_predicate = |names: Vec<String>| {
        names
            .iter()
            .map(|name| column_named(name, &table.schema))
            .chain(predicate.expr.columns().into_iter().map(Ok))
            .collect()
    };
    let options = Options {
        depth: arguments.depth.unwrap_or_default(),
        selected: arguments.columns.map(with_predicate).transpose()?.or(predicate.statement.selected.clone()),
        frugal: false,
    };
    let spark = (arguments.engine == Some(Engine::Spark)).then(|| SparkPlan::new(&predicate, &table.schema));
    let best = Plan::new(&predicate, &table.schema);
    let scan = match &spark {
        Some(spark) => Scan::beside(table, spark.plan.clone(), best, &options, context.job).await?,
        None => Scan::run(table, best, &options, context.job).await?,
    };
    let verified = match arguments.verify {
        Some(true) => Some(Matches::count(table, &predicate, &scan, context.job).await?.summary(table)),
        _ => None,
    };
    let file_read = |file: usize| FileRead {
        path: table.path(file).into(),
        row_groups: scan
            .groups
            .get(&file)
            .map(|groups| (0..groups.len()).filter(|group| groups[*group].verdict.is_none()).collect()),
    };
    let read = (0..scan.files.len()).filter(|file| scan.files[*file].is_none()).map(file_read);
    let unproven: Vec<Unit> = scan.unproven().collect();
    let of_file = |units: &[Unit]| FileRead {
        path: table.path(units[0].file).into(),
        row_groups: units.iter().map(|unit| unit.group).collect(),
    };
    Ok(ScanAnswer {
        unproven: spark.as_ref().map(|_| unproven.chunk_by(|a, b| a.file == b.file).map(of_file).collect()),
        unproven_rows: spark.as_ref().map(|_| scan.unproven_rows()),
        loose_ends: [
            spark.as_ref().map_or(predicate.statement.loose_ends.clone(), |spark| spark.loose_ends(&predicate)),
            scan.loose_ends(table, &options),
        ]
        .concat(),
        pushdown: spark.map(|spark| spark.pushdown),
        totals: scan.totals(table),
        read: (arguments.list == Some(true)).then(|| read.collect()),
        verified,
    })
}

pub async fn simulate(
    lab: &mut Lab,
    table: &mut Table,
    arguments: SimulateArguments,
    context: Context<'_>,
) -> Result<SimulateAnswer, Problem> {
    let appends = arguments.appends.map(|appends| u64::from(appends.count.min(appends.tasks)));
    let sizes = [
        ("rows_per_file", arguments.rows_per_file),
        ("target_file_bytes", arguments.target_file_bytes),
        ("row_group_bytes", arguments.row_group_bytes),
        ("appends", appends),
    ];
    if let Some((name, _)) = sizes.into_iter().find(|(_, size)| *size == Some(0)) {
        return Err(Problem::BadArgument(format!("{name}: 0")));
    }
    if arguments.scale_to_bytes.is_some() && !table.has_rows() {
        return Err(Problem::LayoutNeedsRows);
    }
    let by_bytes = FileLimit::Bytes(arguments.target_file_bytes.unwrap_or(DEFAULT_TARGET_FILE_BYTES));
    let defaults = Writing::new(arguments.rows_per_file.map_or(by_bytes, FileLimit::Rows), TimeZone::UTC);
    let writing = Writing {
        row_group_bytes: arguments.row_group_bytes.unwrap_or(defaults.row_group_bytes),
        memory_budget: arguments.memory_budget_bytes.unwrap_or(defaults.memory_budget),
        appends: arguments.appends,
        scale: Scale {
            bytes: arguments.scale_to_bytes,
            days: arguments.scale_to_days,
            multiplies: arguments.multiplies.unwrap_or_default(),
        },
        ..defaults
    };
    let (layout, texts) = (Layout::parse(&arguments.layout, &table.schema)?, arguments.r#where.unwrap_or_default());
    let predicates = texts
        .iter()
        .map(|text| context.predicate(text, &Settings::default(), &table.schema))
        .collect::<Result<Vec<_>, _>>()?;
    let plan = |predicate, schema: &Schema| arguments.engine.unwrap_or_default().plan(predicate, schema);
    let columns: indexmap::IndexSet<ColumnId> =
        predicates.iter().flat_map(|predicate| plan(predicate, &table.schema).columns).collect();
    let mut experiment = Experiment { lab, table, writing, columns: columns.into_iter().collect(), job: context.job };
    let (trial, mut queries) = (experiment.trial(&layout).await?, Vec::new());
    let simulation = &trial.simulation;
    for (text, predicate) in texts.into_iter().zip(&predicates) {
        let reads = trial.reads(&plan(predicate, &simulation.schema), experiment.column_share(predicate).await?);
        queries.push(QueryAnswer {
            r#where: text,
            files_read: reads.files,
            rows_read: reads.file_rows,
            bytes_read: reads.file_bytes,
            rows_in_row_groups: reads.rows,
            bytes_in_row_groups: reads.bytes,
            margin: reads.margin,
        });
    }
    let Profile { partitions, files, rows, bytes, .. } = simulation.partitions.profile(&simulation.files);
    Ok(SimulateAnswer { basis: simulation.basis, partitions, files, rows, bytes, queries })
}
