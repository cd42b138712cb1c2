//! A table as people bring it gives the same answers as the clean one, or a message that names the cause.

mod limits;
mod typed;

use bytes::Bytes;
use serde_json::json;
use skipmap::model::Notice;
use skipmap::protocol::{OpenRequest, Report, TableRequest, VacuumArguments};

use crate::support::Bench;
use crate::support::files::*;
use crate::support::log::*;
use crate::support::zip::{Style, zip};

const CITIES: [&str; 2] = ["São Paulo", "Natal"];
const DEFLATED: Style = Style { deflates: true, is_zip64: false };

/// A partition of 30 rows for each city, and a file that no commit names.
fn table() -> Files {
    let (mut actions, mut data) = (vec![create(&[field("n", "long"), field("city", "string")], &["city"])], Vec::new());
    for (index, city) in (0..).zip(CITIES) {
        let (path, bytes) = (format!("city={city}/part-{index}.parquet"), numbers(index * 30..index * 30 + 30));
        let mut add = add(&path, json!({"city": city}), json!({"numRecords": 30}));
        add["add"]["size"] = bytes.len().into();
        actions.push(vec![add]);
        data.push((format!("t/{path}"), bytes));
    }
    [commits(&actions), data, files([("t/part-9.parquet", numbers(0..1))])].concat()
}

fn renamed(files: Files, rename: impl Fn(&str) -> String) -> Files {
    files.into_iter().map(|(path, bytes)| (rename(&path), bytes)).collect()
}

/// The version, then the rows read of all and of one partition, which need the log and the footers.
fn answers(bench: &Bench) -> [Option<u64>; 3] {
    let rows = |predicate| {
        bench.scan(json!({"where": predicate, "verify": bench.summary.has_all_data()})).unwrap().totals.rows.read
    };
    [
        bench.summary.versions.as_ref().map(|versions| versions.current),
        rows("n > 45"),
        rows("city = 'São Paulo' AND n < 5"),
    ]
}

const CLEAN: [Option<u64>; 3] = [Some(2), Some(20), Some(10)];

fn doomed(bench: &Bench) -> Vec<String> {
    let arguments = VacuumArguments { retain_hours: None, ..VacuumArguments::default() };
    let Ok(Report::Vacuum(answer)) = bench.ask(TableRequest::Vacuum(arguments)) else { panic!() };
    answer.delete.into_iter().map(|entry| entry.path).collect()
}

#[test]
fn a_zip_opens_as_its_folder_does() {
    let mac = |path: &str| path.replace('ã', "a\u{303}");
    let litter = renamed(table(), |path| format!("__MACOSX/{}", path.replace("/0", "/._0").replace("/p", "/._p")));
    let contents = [
        table(),
        renamed(table(), |path| path.replace('/', "\\")),
        renamed(table(), |path| path.replacen("t/", "", 1)),
        renamed(table(), |path| format!("./lake/{path}")),
        [renamed(table(), mac), litter, files([("t/", Bytes::new())])].concat(),
    ];
    for (files, [deflates, is_zip64]) in contents
        .iter()
        .flat_map(|files| [[false, false], [true, false], [true, true], [false, true]].map(|style| (files, style)))
    {
        let bench = Bench::open(vec![("t.ZIP".into(), zip(files, Style { deflates, is_zip64 }))]);
        assert_eq!((answers(&bench), &*bench.summary.name), (CLEAN, "t"), "{} {deflates} {is_zip64}", files[0].0);
        assert_eq!(bench.summary.notices, []);
    }
    let table = table();
    let halves = files([("a.zip", zip(&table[..2], DEFLATED)), ("b.zip", zip(&table[2..], DEFLATED))]);
    assert_eq!(answers(&Bench::open(halves)), CLEAN);
}

#[test]
fn a_zip_with_a_long_directory_and_a_large_entry_opens() {
    let mut random = fastrand::Rng::with_seed(5);
    let noise = arrow::array::Int64Array::from_iter_values((0..2_200_000).map(|_| random.i64(..)));
    let large = parquet(vec![("n", array(noise))], groups_of(1 << 20).set_dictionary_enabled(false));
    let small = (0..2000).map(|n| (format!("t/{n:0>90}.parquet"), numbers(0..1)));
    let archive = zip(&Vec::from_iter(small.chain([("t/large".into(), large)])), DEFLATED);
    assert_eq!(Bench::open(files([("t.zip", archive)])).summary.rows, Some(2_202_000));
}

#[test]
fn names_in_a_windows_code_page_never_cause_a_skip() {
    let in_cp850 = |(path, bytes): (String, Bytes)| {
        (Vec::from_iter(path.chars().map(|c| if c == 'ã' { 0xC6 } else { c as u8 })), bytes)
    };
    let open = |wanted: Files| {
        Bench::open(files([("t.zip", zip(&Vec::from_iter(wanted.into_iter().map(in_cp850)), DEFLATED))]))
    };
    let with_log = open(table());
    assert_eq!(answers(&with_log), CLEAN);
    assert!(!doomed(&with_log).iter().any(|path| path.contains("city")));
    let plain = open(table().into_iter().filter(|(path, _)| path.contains("city")).collect());
    assert_eq!(plain.summary.notices, [Notice::GarbledFolders("city".into())]);
    assert_eq!(plain.files_read("city = 'São Paulo'"), "city=S\u{FFFD}o Paulo/part-0.parquet");
}

#[test]
fn a_folder_name_matches_typed_text_in_either_normal_form() {
    let bench =
        Bench::open(files([("t/regia\u{303}o=Sa\u{303}o/a", numbers(0..1)), ("t/região=Sul/b", numbers(0..1))]));
    for predicate in
        ["região = 'São'", "regia\u{303}o = 'Sa\u{303}o'", "REGIÃO IN ('Sa\u{303}o')", "região LIKE 'Sa\u{303}%'"]
    {
        assert_eq!(bench.files_read(predicate), "regia\u{303}o=Sa\u{303}o/a", "{predicate}");
    }
}

#[test]
fn a_renamed_or_resaved_log_reads_as_the_clean_one() {
    let renames: [fn(&str) -> String; 7] = [
        |path| path.replace("_delta_log", "delta_log"),
        |path| path.replace("_delta_log", "_delta_log (1)"),
        |path| path.replace("_delta_log", "commits"),
        |path| path.replace("2.json", "2 (1).json"),
        |path| path.replace(".json", ".JSON.txt"),
        |path| path.rsplit('/').next().unwrap().into(),
        |path| format!("Downloads/{path}"),
    ];
    let clean = doomed(&Bench::open(table()));
    for (index, rename) in renames.into_iter().enumerate() {
        let bench = Bench::open(renamed(table(), rename));
        assert_eq!(answers(&bench), CLEAN, "{index}");
        assert!(doomed(&bench).iter().all(|path| clean.contains(path)), "{index}: {:?}", doomed(&bench));
    }
    let resaves: [fn(&str) -> String; 4] = [
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n\r\n")),
        |text| text.replace('\n', "\r"),
        |text| text.trim_end().into(),
        |text| text.lines().map(|line| format!("{:#}\n", line.parse::<serde_json::Value>().unwrap())).collect(),
    ];
    for resave in resaves {
        let resaved = |(path, bytes): (String, Bytes)| match path.ends_with(".json") {
            true => (path, resave(str::from_utf8(&bytes).unwrap()).into()),
            false => (path, bytes),
        };
        assert_eq!(answers(&Bench::open(table().into_iter().map(resaved).collect())), CLEAN);
    }
}

#[test]
fn data_files_dropped_after_the_log_join_it() {
    let (log, data): (Files, Files) = table().into_iter().partition(|(path, _)| path.contains("_delta_log"));
    let mut bench = Bench::open(renamed(log, |path| path.replacen("t/", "", 1)));
    bench
        .replace(OpenRequest::AddOrOpen { version: None }, renamed(data[..1].to_vec(), |_| "part-0.parquet".into()))
        .unwrap();
    assert_eq!((bench.summary.is_extended, bench.summary.available_files), (true, 1));
    bench.replace(OpenRequest::AddOrOpen { version: None }, data.clone()).unwrap();
    assert_eq!((answers(&bench), doomed(&bench)), (CLEAN, Vec::new()));
    bench.replace(OpenRequest::AddOrOpen { version: None }, data).unwrap();
    assert_eq!((bench.summary.is_extended, &bench.summary.versions), (false, &None));
}

#[test]
fn a_namesake_is_not_taken_for_a_missing_file() {
    let in_other_partition = renamed(table(), |path| path.replace("Natal", "Recife"));
    let of_other_size = renamed(table(), |path| path.replace("city=Natal/part-1", "gone").replace("part-9", "part-1"));
    for files in [in_other_partition, of_other_size] {
        assert_eq!(Bench::open(files).summary.notices, [Notice::FilesMissing { missing: 1, total: 2 }]);
    }
}

#[test]
fn over_a_gigabyte_of_data_files_is_not_touched_until_the_user_agrees() {
    let mut big = add("big.parquet", json!({}), json!({"numRecords": 30}));
    big["add"]["size"] = (2_u64 << 30).into();
    let log = commits(&[create(&[field("n", "long")], &[]), vec![big], vec![json!({"commitInfo": {}})]]);
    let table = [log, files([("t/big.parquet", numbers(0..30))])].concat();
    let mut bench = Bench::open(table.clone());
    let state =
        |bench: &Bench| (bench.summary.withheld_bytes, bench.scan(json!({"where": "n = 1"})).unwrap().totals.rows.read);
    assert_eq!(state(&bench), (None, Some(10)));
    bench.replace(OpenRequest::AddOrOpen { version: None }, table).unwrap();
    bench.at(1).unwrap();
    assert_eq!(state(&bench), (Some(2 << 30), Some(30)));
    bench.replace(OpenRequest::DataFiles, Vec::new()).unwrap();
    bench.at(2).unwrap();
    assert_eq!(state(&bench), (None, Some(10)));
}
