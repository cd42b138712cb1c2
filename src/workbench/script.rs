//! The requests of `window.skipmap`.

use super::Context;
use super::layouts::judge;
use crate::import::Table;
use crate::layout::{DEFAULT_TARGET_FILE_BYTES, FileLimit, Partitioning, Simulation};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Problem, Schema, Span};
use crate::predicate::resolve_column;
use crate::protocol::Settings;
use crate::protocol::script::{
    Basis, FileRead, QueryAnswer, ScanAnswer, ScanArguments, SimulateAnswer, SimulateArguments,
};
use crate::prune::Plan;
use crate::scan::{Matches, Options, Scan, Unit};
use crate::spark::{Engine, SparkPlan};

/// A name as the schema has it, or else a dotted path.
fn column_named(name: &str, schema: &Schema) -> Result<ColumnId, Problem> {
    let path: Vec<String> = name.split('.').map(|part| part.trim_matches('`').into()).collect();
    schema.find(&[name.into()]).map_or_else(|| Ok(resolve_column(schema, &path, Span::default())?.0), Ok)
}

pub async fn scan(table: &mut Table, arguments: ScanArguments, context: Context<'_>) -> Result<ScanAnswer, Problem> {
    let time_zone = arguments.timezone.unwrap_or(Settings::default().time_zone);
    let settings = Settings { time_zone, assume_no_nan: arguments.assume_no_nan == Some(true) };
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
        loose_ends: spark.as_ref().map_or(predicate.statement.loose_ends.clone(), |spark| spark.loose_ends(&predicate)),
        pushdown: spark.map(|spark| spark.pushdown),
        totals: scan.totals(table),
        read: (arguments.list == Some(true)).then(|| read.collect()),
        verified,
    })
}

pub async fn simulate(
    table: &mut Table,
    arguments: SimulateArguments,
    context: Context<'_>,
) -> Result<SimulateAnswer, Problem> {
    let limit = match (arguments.scale_to_bytes, arguments.rows_per_file, arguments.target_file_bytes) {
        (Some(_), ..) => return Err(Problem::BadArgument("scale_to_bytes".into())),
        (_, Some(0), _) => return Err(Problem::BadArgument("rows_per_file: 0".into())),
        (_, _, Some(0)) => return Err(Problem::BadArgument("target_file_bytes: 0".into())),
        (_, Some(rows), _) => FileLimit::Rows(rows),
        (_, None, bytes) => FileLimit::Bytes(bytes.unwrap_or(DEFAULT_TARGET_FILE_BYTES)),
    };
    let partitioning = Partitioning::parse(&arguments.layout, &table.schema)?;
    let texts = arguments.r#where.unwrap_or_default();
    let plans = texts
        .iter()
        .map(|text| Ok(Plan::new(&context.predicate(text, &Settings::default(), &table.schema)?, &table.schema)))
        .collect::<Result<Vec<_>, Problem>>()?;
    let columns: indexmap::IndexSet<ColumnId> = plans.iter().flat_map(|plan| plan.columns.iter().copied()).collect();
    let simulation =
        Simulation::run(table, &partitioning, &Vec::from_iter(columns), limit, &TimeZone::UTC, context.job).await?;
    let answer = |(text, plan)| {
        let (outcome, _) = judge(&simulation, &plan);
        QueryAnswer {
            r#where: text,
            files_read: outcome.files_read,
            rows_read: outcome.rows_read,
            bytes_read: outcome.bytes_read,
        }
    };
    Ok(SimulateAnswer {
        basis: Basis::Exact,
        partitions: simulation.partitions.count(),
        files: simulation.files.len() as u64,
        bytes: simulation.files.total_bytes(),
        queries: texts.into_iter().zip(plans).map(answer).collect(),
    })
}
