//! The Lakehouse view: its ranking, its plan, its CSV and its comparison with a saved analysis.

use std::rc::Rc;

use serde_json::{Value as Json, json};
use skipmap::engine::Engine;
use skipmap::lakehouse::FindingKind::*;
use skipmap::lakehouse::{Capacity, ColumnSet, FixCaution, FixKind, LakehouseColumn};
use skipmap::maintenance::Caution;
use skipmap::model::{Cause, Certainty, Error, TableName};
use skipmap::platform::Platform;
use skipmap::protocol::{
    LakehouseRequest, OpenRequest, Overview, OverviewChoices, Report, Settings, TableRequest, WorkloadRequest,
};

use crate::support::Bench;
use crate::support::files::{Files, files};
use crate::support::log::{add, bounds, commits, create, field};

const MB: u64 = 1 << 20;

fn opened(request: OpenRequest, brought: Files) -> Bench {
    let mut bench = Bench::of(Engine::default());
    assert!(matches!(bench.bring(request, brought), Ok(Report::Lakehouse(_))));
    bench
}

fn overview(bench: &Bench, choices: OverviewChoices) -> Rc<Overview> {
    let Ok(Report::Overview(overview)) = bench.ask(LakehouseRequest::Overview(choices, Settings::default())) else {
        panic!()
    };
    overview
}

fn names(overview: &Overview) -> String {
    Vec::from_iter(overview.rows.iter().map(|row| &row.name[..])).join(" ")
}

fn file(path: &str, bytes: u64) -> Json {
    let mut action = add(path, json!({}), bounds("n", 0, 9));
    (action["add"]["size"], action["add"]["modificationTime"]) = (bytes.into(), 1.into());
    action
}

fn table(folder: &str, later: Vec<Vec<Json>>) -> Files {
    let log = commits(&[vec![create(&[field("n", "long")], &[])], later].concat());
    log.into_iter().map(|(path, bytes)| (path.replacen('t', &format!("lake/{folder}"), 1), bytes)).collect()
}

fn with_files(folder: &str, count: u64, bytes: u64) -> Files {
    table(folder, vec![(0..count).map(|it| file(&format!("f{it}.parquet"), bytes)).collect()])
}

/// Its folder is all there, with a live file and one that has long been dead. `others` lie beside them.
fn with_dead_file(folder: &str, others: &[&str]) -> Files {
    let removed = json!({"remove": {"path": "old.parquet", "size": 40 * MB, "deletionTimestamp": 2}});
    let time = |it: i64| json!({"commitInfo": {"timestamp": it}});
    let log = table(
        folder,
        vec![vec![time(1), file("old.parquet", 40 * MB)], vec![time(3), removed, file("new.parquet", 9)]],
    );
    let sizes = [("old.parquet", 40 * MB), ("new.parquet", 9)].into_iter().chain(others.iter().map(|name| (*name, 1)));
    log.into_iter()
        .chain(sizes.map(|(name, size)| (format!("lake/{folder}/{name}"), vec![0; size as usize].into())))
        .collect()
}

#[test]
fn each_table_of_the_sample_has_its_own_problem_and_the_workload_ranks_them() {
    let overview = overview(&opened(OpenRequest::SampleLakehouse, Vec::new()), OverviewChoices::default());
    let expected = [
        ("sales", &[AvoidableReading][..]),
        ("legacy_orders", &[AvoidableReading, NoStatistics]),
        ("customers", &[DeadFiles]),
        ("inventory", &[HiddenRows]),
        ("events", &[SmallFiles]),
        ("accounts", &[WriteAmplification]),
        ("prices", &[ManyPartitions]),
        ("shipments", &[]),
    ];
    assert_eq!(Vec::from_iter(overview.rows.iter().map(|row| (&row.name[..], &row.findings[..]))), expected);
    assert_eq!((overview.avoidable.unwrap().0, overview.unread.join(" ")), (1, "inventory prices".into()));
    let area: f32 = overview.tiles.iter().map(|tile| tile.area.width * tile.area.height).sum();
    assert!((area - 1.0).abs() < 1e-4 && overview.tiles[0].table.as_deref() == Some("sales"));
}

#[test]
fn a_table_too_small_to_matter_is_not_flagged() {
    let lake = [with_files("tiny", 99, 1_000), with_files("many", 100, 1_000), with_files("large", 40, MB)];
    let overview = overview(&opened(OpenRequest::Files, lake.concat()), OverviewChoices::default());
    assert_eq!(
        (names(&overview), overview.flagged, overview.files_saved),
        ("many large tiny".into(), 2, (99 + 39).into())
    );
    assert_eq!(overview.too_small, 1);
}

#[test]
fn tables_are_sorted_searched_and_held_against_a_capacity() {
    let bench = opened(
        OpenRequest::Files,
        [with_files("a", 500, MB), with_files("Ab", 2_000, 9), with_files("c", 1, 9)].concat(),
    );
    let by_files = OverviewChoices { sort: Some((LakehouseColumn::Files, true)), ..OverviewChoices::default() };
    assert_eq!(names(&overview(&bench, by_files.clone())), "c a Ab");
    assert_eq!(names(&overview(&bench, OverviewChoices { search: " a".into(), ..by_files })), "a Ab");
    let on = |capacity| {
        overview(&bench, OverviewChoices { columns: ColumnSet::DirectLake, capacity, ..OverviewChoices::default() })
    };
    let headrooms = |it: &Overview| Vec::from_iter(it.rows.iter().map(|row| row.figures.as_ref().unwrap()[0].unwrap()));
    // Without footers, a file may hold more row groups than one.
    assert_eq!(headrooms(&on(Capacity(0))), [-1.0, 0.5, 0.999].map(|it| Certainty::AtMost(Cause::LogOnly).of(it)));
    assert_eq!(
        [0, 1].map(|it| on(Capacity(it)).past_guardrails),
        [1, 0].map(|it| Certainty::AtLeast(Cause::LogOnly).of(it))
    );
}

#[test]
fn the_plan_vacuums_last_and_ticks_nothing_risky() {
    let clone = table("dev/source", vec![vec![file("s3://bucket/prod/source/old.parquet", 40 * MB)]]);
    let mut log_alone = with_dead_file("unseen", &[]);
    log_alone.retain(|(path, _)| path.contains("_delta_log"));
    let lake = [
        with_dead_file("clean", &[]),
        with_dead_file("notes", &["a.txt"]),
        with_dead_file("prod/source", &[]),
        clone,
        log_alone,
        with_files("small", 100, MB),
    ];
    let bench = opened(OpenRequest::Files, lake.concat());
    assert_eq!(overview(&bench, OverviewChoices::default()).risky.0, ["notes"]);
    let plan = overview(&bench, OverviewChoices::default()).plan.clone();
    let caution = |name: &str| plan.steps.iter().find(|step| step.table == name).unwrap().fix.cautions.first().cloned();
    assert!(matches!(caution("notes"), Some(FixCaution::RiskyFiles(count)) if count.value == 1));
    assert_eq!(
        [caution("prod/source"), caution("unseen")],
        [FixCaution::UsedBy("dev/source".into()), FixCaution::FolderNotSeen].map(Some)
    );
    assert_eq!(plan.script[0].code, "OPTIMIZE small;\nVACUUM clean;");
    assert_eq!([plan.bytes_rewritten, plan.files_saved, plan.bytes_freed].map(|it| it.value), [100 * MB, 99, 40 * MB]);

    let ticks = vec![
        ("small".into(), FixKind::Optimize, false),
        ("clean".into(), FixKind::Vacuum, false),
        ("prod/source".into(), FixKind::Vacuum, true),
    ];
    let script = |location: &str| {
        let choices = OverviewChoices {
            ticks: ticks.clone(),
            location: TableName::parse(location).unwrap(),
            ..OverviewChoices::default()
        };
        overview(&bench, choices).plan.script[0].code.clone()
    };
    assert_eq!(
        ["", "main", "s3://b/"].map(script),
        ["prod.source", "main.prod.source", "delta.`s3://b/prod/source`"].map(|it| format!("VACUUM {it};"))
    );
}

#[test]
fn the_history_of_a_cloned_table_warns_of_its_clone() {
    let clone = table("snapshot", vec![vec![file("s3://bucket/source/old.parquet", 40 * MB)]]);
    let bench = Bench::choosing([with_dead_file("source", &[]), clone].concat(), "source");
    let Ok(Report::History(history)) = bench.ask(TableRequest::History(Default::default())) else { panic!() };
    assert_eq!(history.vacuum_summary.as_ref().unwrap().cautions[0], Caution::UsedBy("snapshot".into()));
}

#[test]
fn a_step_without_a_name_of_its_own_cannot_be_ticked() {
    let bench = opened(OpenRequest::Files, [with_files("sales (1)", 100, MB), with_files("c", 1, 9)].concat());
    let ticks = vec![("sales (1)".into(), FixKind::Optimize, true)];
    let plan = &overview(&bench, OverviewChoices { ticks, ..OverviewChoices::default() }).plan;
    assert_eq!((plan.steps[0].has_name, plan.ticked, plan.script.len()), (false, 0, 0));
}

#[test]
fn a_command_names_its_table_by_folder_and_schema_whatever_the_log_says() {
    let named = |(path, bytes): (String, bytes::Bytes)| {
        (path, String::from_utf8_lossy(&bytes).replace(r#""id":"t""#, r#""id":"t","name":"orders""#).into())
    };
    let copy = with_files("silver/backup", 100, MB).into_iter().map(named).collect();
    let lake =
        [with_files("silver/items", 100, MB), copy, with_files("silver/orders", 1, 9), with_files("x${a}", 100, MB)];
    let bench = opened(OpenRequest::Files, lake.concat());
    bench.import(files([("q.sql", "SELECT * FROM orders".into())])).unwrap();
    let in_location = |it: &str| {
        overview(&bench, OverviewChoices { location: TableName::parse(it).unwrap(), ..OverviewChoices::default() })
    };
    assert_eq!(in_location("").plan.script[0].code, "OPTIMIZE silver.backup;\nOPTIMIZE silver.items;");
    assert_eq!((in_location("").unread.len(), in_location("/lake").plan.ticked), (3, 2));
}

#[test]
fn the_script_is_for_the_chosen_platform() {
    let bench = opened(OpenRequest::SampleLakehouse, Vec::new());
    let cells = |platform| {
        let request =
            LakehouseRequest::Overview(OverviewChoices::default(), Settings { platform, ..Settings::default() });
        let Ok(Report::Overview(overview)) = bench.ask(request) else { panic!() };
        Vec::from_iter(overview.plan.script.iter().map(|cell| cell.code.clone()))
    };
    let on_databricks =
        "ANALYZE TABLE legacy_orders COMPUTE DELTA STATISTICS;\nOPTIMIZE events;\nREORG TABLE inventory APPLY (PURGE);";
    assert_eq!(cells(Platform::Databricks), [on_databricks]);
    assert!(cells(Platform::Delta41)[1].contains("DESCRIBE DETAIL legacy_orders"));
}

#[test]
fn a_saved_analysis_shows_what_grew_and_what_was_fixed() {
    let then = opened(
        OpenRequest::Files,
        [with_files("=a", 100, MB), with_files("b", 1, 9), with_files("gone", 1, 9)].concat(),
    );
    let Ok(Report::File(saved)) = then.ask(WorkloadRequest::Save(Default::default(), Settings::default())) else {
        panic!()
    };
    let now = opened(
        OpenRequest::Files,
        [with_files("=a", 1, 90 * MB), with_files("b", 3, 9), with_files("new", 1, 9)].concat(),
    );
    assert_eq!(
        now.bring_to(WorkloadRequest::Compare, files([("a.json", "{}".into())])).err(),
        Some(Error::NoSavedTables)
    );
    now.bring_to(WorkloadRequest::Compare, files([("a.json", Vec::from(saved).into())])).unwrap();
    let choices = OverviewChoices { columns: ColumnSet::Changes, ..OverviewChoices::default() };
    let (compared, request) = (overview(&now, choices.clone()), LakehouseRequest::Csv(choices, Settings::default()));
    let changes = compared.changes.clone().unwrap();
    assert_eq!(
        (names(&compared), changes.added, changes.removed),
        ("=a b new".into(), vec!["new".into()], vec!["gone".into()])
    );
    assert_eq!((changes.findings_fixed, &compared.rows[0].fixed[..]), (1, &[SmallFiles][..]));

    let Ok(Report::File(csv)) = now.ask(request) else { panic!() };
    let csv = String::from_utf8(csv.into()).unwrap();
    assert!(csv.starts_with("\u{FEFF}table,opens,findings,findings_fixed,bytes,bytes_certainty,files,"), "{csv}");
    assert!(
        csv.contains("\r\n'=a,true,,small_files,94371840,exact,1,") && csv.contains(",-10485760,exact,-99,exact\r\n"),
        "{csv}"
    );
}

#[test]
fn the_tables_of_an_analysis_of_format_1_are_compared() {
    let bench = opened(OpenRequest::Files, [with_files("sales", 1, 9), with_files("b", 1, 9)].concat());
    let saved = &include_bytes!("../../stored/analysis-v1.json")[..];
    bench.bring_to(WorkloadRequest::Compare, files([("a.json", saved.into())])).unwrap();
    let changes = overview(&bench, OverviewChoices::default()).changes.clone().unwrap();
    assert_eq!((changes.bytes, changes.findings_fixed, changes.removed), ([90_010, 18], 1, vec!["gone".into()]));
}
