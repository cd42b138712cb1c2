//! Random Delta histories, with every form of checkpoint and a cleaned-up log, against a simple model.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use proptest::bool::weighted;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::{Strategy, any};
use proptest::sample::select;
use serde_json::{Value as Json, json};
use skipmap::model::Notice;

use crate::support::Bench;
use crate::support::files::Files;
use crate::support::log::*;
use crate::support::property::{check, pick};

const UUID: &str = "80a083e8-7026-4e79-81be-64bd76c43a11";

#[derive(Clone)]
struct File {
    low: i64,
    size: u64,
    deleted: u64,
}

/// The live files, by their number.
type Model = BTreeMap<u32, File>;

#[derive(Debug)]
struct History {
    commits: Vec<Commit>,
    /// The log is cleaned up as far as this one of the whole checkpoints.
    cleaned_to: Option<usize>,
    /// What `_last_checkpoint` claims, rightly or not.
    last_checkpoint: u64,
    /// Decides only the order of the actions and of the listing.
    order_seed: u64,
}

#[derive(Debug)]
struct Commit {
    /// By the file's number.
    changes: BTreeMap<u32, Change>,
    checkpoint: Option<Checkpoint>,
    /// The value that this version is scanned for.
    wanted: i64,
}

/// Appends the file, or applies `if_live` to it.
#[derive(Debug)]
struct Change {
    low: i64,
    size: u64,
    if_live: Edit,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Remove,
    DeleteRow,
    /// Adds it again with new statistics.
    Restate,
}

#[derive(Debug)]
struct Checkpoint {
    form: Form,
    has_parsed_stats: bool,
    loses_second_file: bool,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Single,
    TwoParts,
    ParquetWithSidecar,
    JsonWithSidecar,
}

fn history() -> impl Strategy<Value = History> {
    let change = (0..50_i64, 1..1000_u64, select(&[Edit::Remove, Edit::DeleteRow, Edit::Restate]))
        .prop_map(|(low, size, if_live)| Change { low, size, if_live });
    let form = select(&[Form::Single, Form::TwoParts, Form::ParquetWithSidecar, Form::JsonWithSidecar]);
    let checkpoint = (form, any::<bool>(), weighted(0.25)).prop_map(|(form, has_parsed_stats, loses_second_file)| {
        Checkpoint { form, has_parsed_stats, loses_second_file }
    });
    let commit = (btree_map(0..8_u32, change, 1..=4), option::weighted(0.25, checkpoint), 0..60_i64)
        .prop_map(|(changes, checkpoint, wanted)| Commit { changes, checkpoint, wanted });
    (vec(commit, 1..12), option::of(0..12_usize), 0..3_u64, any::<u64>()).prop_map(
        |(commits, cleaned_to, last_checkpoint, order_seed)| History {
            commits,
            cleaned_to,
            last_checkpoint,
            order_seed,
        },
    )
}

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

fn apply(model: &mut Model, changes: &BTreeMap<u32, Change>, order: &mut Rng) -> Vec<Json> {
    let mut actions = vec![json!({"commitInfo": {"operation": "WRITE"}})];
    for (&number, &Change { low, size, if_live }) in changes {
        let next = match (model.remove(&number), if_live) {
            (None, _) => Some(File { low, size, deleted: 0 }),
            (Some(old), Edit::Restate) => Some(File { low, ..old }),
            (Some(old), edit) => {
                actions.push(action("remove", number, &old));
                (matches!(edit, Edit::DeleteRow) && old.deleted < 9).then_some(File { deleted: old.deleted + 1, ..old })
            }
        };
        actions.extend(next.iter().map(|file| action("add", number, file)));
        model.extend(next.map(|file| (number, file)));
    }
    order.shuffle(&mut actions);
    actions
}

fn checkpoint_files(model: &Model, version: u64, wanted: &Checkpoint) -> Files {
    let mut adds: Vec<Json> = model.iter().map(|(number, file)| action("add", *number, file)).collect();
    if wanted.has_parsed_stats {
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
    match wanted.form {
        Form::Single => vec![(log_path(version, "checkpoint.parquet"), checkpoint(&whole))],
        Form::TwoParts => vec![part(1, &whole[..whole.len() / 2]), part(2, &whole[whole.len() / 2..])],
        Form::ParquetWithSidecar => vec![(log_path(version, "checkpoint.parquet"), checkpoint(&pointing)), sidecar],
        Form::JsonWithSidecar => {
            vec![(log_path(version, &format!("checkpoint.{UUID}.json")), lines(&pointing)), sidecar]
        }
    }
}

#[test]
fn every_version_matches_the_model() {
    check(80, history(), |history| {
        let order = &mut Rng::with_seed(history.order_seed);
        let (mut model, mut models, mut files, mut whole_checkpoints) =
            (Model::new(), Vec::new(), Files::new(), Vec::new());
        for (version, commit) in (0..).zip(&history.commits) {
            let start = if version == 0 { table_actions() } else { Vec::new() };
            files
                .push((log_path(version, "json"), lines(&[start, apply(&mut model, &commit.changes, order)].concat())));
            if let Some(wanted) = &commit.checkpoint {
                let mut checkpoint = checkpoint_files(&model, version, wanted);
                // A checkpoint that lost a part or its sidecar must be passed over.
                if checkpoint.len() > 1 && wanted.loses_second_file {
                    checkpoint.truncate(1)
                } else {
                    whole_checkpoints.push(version)
                }
                files.extend(checkpoint);
            }
            models.push(model.clone());
        }
        let oldest = history.cleaned_to.and_then(|nth| pick(&whole_checkpoints, nth).copied()).unwrap_or(0);
        files.retain(|(path, _)| *path >= log_path(oldest, ""));
        files.push((
            "t/_delta_log/_last_checkpoint".into(),
            json!({"version": history.last_checkpoint}).to_string().into(),
        ));
        order.shuffle(&mut files);

        let mut bench = Bench::open(files);
        assert_eq!(bench.summary.versions.as_ref().unwrap().current, models.len() as u64 - 1);
        for (version, model) in (0..).zip(&models) {
            let case = format!("version {version}");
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
            let wanted = history.commits[version as usize].wanted;
            let may_match =
                model.iter().filter(|(number, file)| (file.low..file.low + 10).contains(&wanted) || *number % 3 == 1);
            let read = bench.scan(json!({"where": format!("n = {wanted} OR p = 1")})).unwrap().read.unwrap();
            let expected: BTreeSet<String> = may_match.map(|(number, _)| format!("a b/{number}")).collect();
            assert_eq!(read.into_iter().map(|file| file.path).collect::<BTreeSet<_>>(), expected, "{case}");
        }
    });
}
