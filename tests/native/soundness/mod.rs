//! Random tables and predicates, against a brute-force evaluation that shares no code with the engine.

mod causes;
mod oracle;
mod tables;

use std::collections::BTreeSet;

use futures::executor::block_on;
use jiff::tz::TimeZone;
use proptest::collection::vec;
use proptest::sample::select;
use skipmap::model::NoProgress;
use skipmap::platform::QueryEngine;
use skipmap::pruning::{PruningPlan, Stage};
use skipmap::skipping::{Matches, Scan, ScanOptions, ScanUnit};
use skipmap::storage::Source;

use crate::support::only_table;
use crate::support::property::check;
use causes::Cause;
use oracle::ZONES;
use tables::Row;

const TABLES: u32 = 60;
const MOST_PREDICATES: usize = 240;

#[test]
fn no_stage_skips_a_matching_row() {
    let (mut stages_seen, mut causes_seen, mut losing_stages) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    // The predicates shrink first, since every later step is quick once only one is left.
    let queries = vec((oracle::condition(), select(&ZONES)), 1..=MOST_PREDICATES);
    check(TABLES, (queries, tables::table()), |(queries, generated)| {
        let (files, rows) = generated.write();
        let mut table = only_table(&Source::in_memory(files));
        let position = |row: &Row| (0..table.files.len()).find(|file| table.path(*file) == row.path).unwrap();
        let rows = Vec::from_iter(rows.iter().map(|row| (position(row), row)));
        for (condition, zone_name) in queries {
            let (sql, zone) = (condition.to_string(), TimeZone::get(zone_name).unwrap());
            let case = format!("{zone_name}: {sql}");
            let predicate = crate::support::predicate(&sql, &table.schema, zone.clone());
            let plan = PruningPlan::new(&predicate, &table.schema);
            let scan = block_on(Scan::run(&mut table, plan, &ScanOptions::default(), &NoProgress)).unwrap();

            let is_match = |row: &Row| !row.is_deleted && condition.holds(&row.cells, &zone) == Some(true);
            let matching = Vec::from_iter(rows.iter().copied().filter(|(_, row)| is_match(row)));
            for &(file, row) in &matching {
                assert!(scan.reads_row(file, row.group, row.offset), "{case} skips {row}");
            }
            let verified =
                block_on(Matches::count(&mut table, &predicate, &scan, &NoProgress)).unwrap().summary(&table);
            assert_eq!(
                (verified.matching, verified.missed, verified.undecided),
                (matching.len() as u64, 0, 0),
                "{case}"
            );

            // Spark may lose a row, but only for a known cause, and never without a warning.
            let sparks = QueryEngine::Spark.plan(&predicate, &table.schema);
            let spark = block_on(Scan::run(&mut table, sparks, &ScanOptions::default(), &NoProgress))
                .unwrap()
                .with_proof(scan.clone().into());
            for &(file, row) in matching.iter().filter(|(file, row)| !spark.reads_row(*file, row.group, row.offset)) {
                let stage = spark.verdict(group_of(file, row)).unwrap_or(Stage::Pages);
                let causes = causes::of_loss(stage, &condition, row, &zone);
                assert!(!causes.is_empty(), "{case}: Spark loses {row} at {stage:?} for no known cause");
                assert!(is_reported(&spark, &scan, file, row, &rows), "{case}: Spark loses {row} with no warning");
                causes_seen.extend(causes);
                losing_stages.insert(stage);
            }
            stages_seen.extend(scan.groups.values().flatten().map(|group| group.verdict).chain(scan.files).flatten());
        }
    });
    assert_eq!(stages_seen.len(), 6, "every stage must have skipped something, not only {stages_seen:?}");
    assert_eq!(causes_seen, Cause::ALL.into(), "every cause must have lost a row");
    let by_bounds = [Stage::FileStatistics, Stage::RowGroups, Stage::Pages];
    assert!(losing_stages.is_superset(&by_bounds.into()), "rows were lost only at {losing_stages:?}");
}

fn group_of(file: usize, row: &Row) -> ScanUnit {
    ScanUnit { file, group: Some(row.group) }
}

/// Whether the file, row group or page with which `spark` skips `row` is reported as unproven.
fn is_reported(spark: &Scan, proof: &Scan, file: usize, row: &Row, rows: &[(usize, &Row)]) -> bool {
    if spark.verdict(group_of(file, row)).is_some() {
        let skipped = ScanUnit { file, group: spark.files[file].is_none().then_some(row.group) };
        return spark.unproven().any(|unit| unit == skipped);
    }
    // Pages are reported as one number of rows, so that number must be exact with this row counted.
    let is_in_unproven_page = |file: usize, row: &Row| {
        spark.verdict(group_of(file, row)).is_none()
            && !spark.reads_row(file, row.group, row.offset)
            && proof.reads_row(file, row.group, row.offset)
    };
    let count = rows.iter().filter(|(file, row)| is_in_unproven_page(*file, row)).count();
    is_in_unproven_page(file, row) && spark.unproven_rows() == count as u64
}
