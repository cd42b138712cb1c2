//! Random Delta histories, with every form of checkpoint and a cleaned-up log, against a simple model.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value as Json, json};
use skipmap::model::Notice;

use crate::support::Bench;
use crate::support::files::Files;
use crate::support::log::*;

const UUID: &str = "80a083e8-7026-4e79-81be-64bd76c43a11";

#[derive(Clone)]
struct File {
    low: i64,
    size: u64,
    deleted: u64,
}

/// The live files, by their number.
type Model = BTreeMap<u32, File>;

fn action(kind: &str, number: u32, file: &File) -> Json {
    let mut fields = add(
        &format!("a%20b/{number}"),
        json!({"p": (number % 3).to_string()}),
        bounds("n", file.low, file.low + 9),
    )["add"]
        .take();
    fields["size"] = file.size.into();
    if file.deleted > 0 {
        fields["deletionVector"] = inline_deletions(&Vec::from_iter(0..file.deleted));
    }
    json!({kind: fields})
}

fn table_actions() -> Vec<Json> {
    create(&[field("n", "long"), field("p", "integer")], &["p"])
}

/// Appends, removes, deletes rows, and adds a live file again with new statistics.
fn change(model: &mut Model, random: &mut Rng) -> Vec<Json> {
    let mut actions = vec![json!({"commitInfo": {"operation": "WRITE"}})];
    for number in BTreeSet::from([random.u32(..8), random.u32(..8), random.u32(..8)]) {
        let fresh = File { low: random.i64(0..50), size: random.u64(1..1000), deleted: 0 };
        let next = match (model.remove(&number), random.u8(..3)) {
            (None, _) => Some(fresh),
            (Some(old), 0) => Some(File { low: fresh.low, ..old }),
            (Some(old), choice) => {
                actions.push(action("remove", number, &old));
                (choice == 1 && old.deleted < 9).then_some(File { deleted: old.deleted + 1, ..old })
            }
        };
        actions.extend(next.iter().map(|file| action("add", number, file)));
        model.extend(next.map(|file| (number, file)));
    }
    random.shuffle(&mut actions);
    actions
}

fn checkpoint_files(model: &Model, version: u64, random: &mut Rng) -> Files {
    let mut adds: Vec<Json> = model.iter().map(|(number, file)| action("add", *number, file)).collect();
    if random.bool() {
        for add in &mut adds {
            add["add"]["stats_parsed"] = serde_json::from_str(add["add"]["stats"].take().as_str().unwrap()).unwrap();
        }
    }
    let whole = [table_actions(), adds.clone(), vec![json!({"remove": {"path": "gone"}})]].concat();
    let sidecar = (format!("t/_delta_log/_sidecars/{version}.parquet"), checkpoint(&adds));
    let pointing = [table_actions(), vec![json!({"sidecar": {"path": format!("{version}.parquet")}})]].concat();
    let part = |number: u64, actions: &[Json]| {
        (log_path(version, &format!("checkpoint.{number:010}.{:010}.parquet", 2)), checkpoint(actions))
    };
    match random.u8(..4) {
        0 => vec![(log_path(version, "checkpoint.parquet"), checkpoint(&whole))],
        1 => vec![part(1, &whole[..whole.len() / 2]), part(2, &whole[whole.len() / 2..])],
        2 => vec![(log_path(version, "checkpoint.parquet"), checkpoint(&pointing)), sidecar],
        _ => vec![(log_path(version, &format!("checkpoint.{UUID}.json")), lines(&pointing)), sidecar],
    }
}

#[test]
fn every_version_matches_the_model() {
    for seed in 0..80 {
        let random = &mut Rng::with_seed(seed);
        let (mut model, mut models, mut files, mut whole_checkpoints) =
            (Model::new(), Vec::new(), Files::new(), Vec::new());
        for version in 0..random.u64(1..12) {
            let start = if version == 0 { table_actions() } else { Vec::new() };
            files.push((log_path(version, "json"), lines(&[start, change(&mut model, random)].concat())));
            if seed % 4 > 0 && random.u8(..3) == 0 {
                let mut checkpoint = checkpoint_files(&model, version, random);
                // A checkpoint that lost a part or its sidecar must be passed over.
                if checkpoint.len() > 1 && random.u8(..4) == 0 {
                    checkpoint.truncate(1)
                } else {
                    whole_checkpoints.push(version)
                }
                files.extend(checkpoint);
            }
            models.push(model.clone());
        }
        let oldest = random.choice(whole_checkpoints).filter(|_| random.bool()).unwrap_or(0);
        files.retain(|(path, _)| *path >= log_path(oldest, ""));
        files.push(("t/_delta_log/_last_checkpoint".into(), json!({"version": random.u64(..3)}).to_string().into()));
        random.shuffle(&mut files);

        let mut bench = Bench::open(files);
        assert_eq!(bench.summary.versions.as_ref().unwrap().current, models.len() as u64 - 1, "seed {seed}");
        for (version, model) in (0..).zip(&models) {
            let case = format!("seed {seed}, version {version}");
            assert_eq!(bench.at(version).is_ok(), version >= oldest, "{case}");
            if version < oldest {
                continue;
            }
            let totals = (
                model.len() as u64,
                model.values().map(|file| file.size).sum(),
                Some(model.values().map(|file| 10 - file.deleted).sum()),
            );
            assert_eq!((bench.summary.files, bench.summary.bytes, bench.summary.rows), totals, "{case}");
            assert!(
                bench.summary.notices.iter().all(|notice| !matches!(notice, Notice::AddedAndRemoved { .. })),
                "{case}"
            );
            let wanted = random.i64(0..60);
            let may_match =
                model.iter().filter(|(number, file)| (file.low..file.low + 10).contains(&wanted) || *number % 3 == 1);
            let read = bench.scan(json!({"where": format!("n = {wanted} OR p = 1")})).unwrap().read.unwrap();
            let expected: BTreeSet<String> = may_match.map(|(number, _)| format!("a b/{number}")).collect();
            assert_eq!(read.into_iter().map(|file| file.path).collect::<BTreeSet<_>>(), expected, "{case}");
        }
    }
}
