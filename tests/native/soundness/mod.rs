//! Random tables and predicates, against a brute-force evaluation that shares no code with the engine.

mod oracle;
mod tables;

use std::collections::BTreeSet;

use fastrand::Rng;
use futures::executor::block_on;
use jiff::tz::TimeZone;
use skipmap::model::Unwatched;
use skipmap::platform::QueryEngine;
use skipmap::pruning::PruningPlan;
use skipmap::skipping::{Matches, Scan, ScanOptions, ScanUnit};
use skipmap::sql::{Predicate, Session};
use skipmap::storage::Source;

use crate::support::only_table;
use oracle::Condition;

const TABLES: u64 = 60;
const PREDICATES: usize = 120;
/// St John's once set its clocks back across midnight, so that a later instant had an earlier date.
const ZONES: [&str; 3] = ["UTC", "America/Sao_Paulo", "America/St_Johns"];

#[test]
fn no_stage_skips_a_matching_row() {
    let mut stages_seen = BTreeSet::new();
    for seed in 0..TABLES {
        let random = &mut Rng::with_seed(seed);
        let (files, rows) = tables::generate(random);
        let mut table = only_table(&Source::in_memory(files));
        for _ in 0..PREDICATES {
            let (condition, zone_name) = (Condition::random(random, 2), random.choice(ZONES).unwrap());
            let (sql, zone) = (condition.to_string(), TimeZone::get(zone_name).unwrap());
            let case = format!("seed {seed}, {zone_name}: {sql}");
            let session = Session { zone: zone.clone(), now: 0, assume_no_nan: false, table_name: None };
            let predicate = Predicate::parse(&sql, &table.schema, session)
                .unwrap_or_else(|parse_error| panic!("{case}: {parse_error:?}"));
            let plan = PruningPlan::new(&predicate, &table.schema);
            let scan = block_on(Scan::run(&mut table, plan, &ScanOptions::default(), &Unwatched)).unwrap();

            let matching: Vec<_> = rows.iter().filter(|row| condition.holds(&row.cells, &zone) == Some(true)).collect();
            for row in &matching {
                let file = (0..table.files.len()).find(|file| table.path(*file) == row.path).unwrap();
                assert!(scan.reads_row(file, row.group, row.offset), "{case} skips {row:?}");
            }
            let verified = block_on(Matches::count(&mut table, &predicate, &scan, &Unwatched)).unwrap().summary(&table);
            assert_eq!(
                (verified.matching, verified.missed, verified.undecided),
                (matching.len() as u64, 0, 0),
                "{case}"
            );

            // Spark may lose rows, by trusting bounds, but never without a warning.
            let sparks = QueryEngine::Spark.plan(&predicate, &table.schema);
            let spark = block_on(Scan::run(&mut table, sparks, &ScanOptions::default(), &Unwatched))
                .unwrap()
                .with_proof(scan.clone().into());
            let has_floats = predicate.expr.columns().iter().any(|column| table.schema[*column].ty.is_float());
            for row in &matching {
                let file = (0..table.files.len()).find(|file| table.path(*file) == row.path).unwrap();
                let is_warned =
                    spark.is_unproven(ScanUnit { file, group: Some(row.group) }) || spark.unproven_rows() > 0;
                // It also turns a date into one range of instants, which a clock set back across midnight defeats.
                let has_cause = has_floats || table.has_file_statistics() || zone_name == ZONES[2];
                assert!(
                    spark.reads_row(file, row.group, row.offset) || (is_warned && has_cause),
                    "Spark, {case}: {row:?}"
                );
            }
            stages_seen.extend(scan.groups.values().flatten().map(|group| group.verdict).chain(scan.files).flatten());
        }
    }
    assert_eq!(stages_seen.len(), 6, "every stage must have skipped something, not only {stages_seen:?}");
}
