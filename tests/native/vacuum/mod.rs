//! VACUUM and the history, on logs whose every time is set.

mod commands;
mod copies;
mod log_cleanup;
mod needed;
mod random;
mod rules;
mod timeline;

use std::rc::Rc;

use bytes::Bytes;
use futures::executor::block_on;
use serde_json::{Value as Json, json};
use skipmap::engine::{Context, Engine};
use skipmap::maintenance::{DeadFile, HOUR, NeededVersion, VacuumOptions, VacuumSummary};
use skipmap::model::{Error, NoProgress, TableName};
use skipmap::protocol::{HistoryQuestion, OpenRequest, Report, Request, TableId, TableRequest, Timeline, VacuumAnswer};
use skipmap::storage::Source;

use crate::support::log::{create, field, lines, log_path};

const NOW: i64 = 1_798_160_400_000;
const DAY: i64 = 24 * HOUR;

fn days_ago(days: i64) -> i64 {
    NOW - days * DAY
}

fn add(path: &str) -> Json {
    json!({"add": {"path": path, "size": 100, "partitionValues": {}}})
}

fn remove(path: &str) -> Json {
    json!({"remove": {"path": path}})
}

/// The action, under the deletion vector in [`vector_file`]`(id)`.
fn with_vector(mut action: Json, id: u128) -> Json {
    let vector = json!({"storageType": "u", "pathOrInlineDv": z85::encode(id.to_be_bytes()), "offset": 1, "sizeInBytes": 30, "cardinality": 1});
    action.as_object_mut().unwrap().values_mut().for_each(|fields| fields["deletionVector"] = vector.clone());
    action
}

fn vector_file(id: u128) -> String {
    format!("deletion_vector_00000000-0000-0000-0000-{id:012x}.bin")
}

/// A table's folder, with each file's modification time.
#[derive(Clone, Default)]
struct Folder {
    files: Vec<(String, Bytes, Option<i64>)>,
    versions: u64,
}

impl Folder {
    /// Created 100 days ago, and partitioned by `_day`. `edit` gets the protocol and the metadata.
    fn with(edit: impl FnOnce(&mut Json, &mut Json)) -> Folder {
        let mut actions = create(&[field("n", "long"), field("_day", "long")], &["_day"]);
        let [protocol, metadata] = &mut actions[..] else { panic!() };
        edit(&mut protocol["protocol"], &mut metadata["metaData"]);
        let mut folder = Folder::default();
        folder.commit(100, "CREATE TABLE", actions);
        folder
    }

    fn new() -> Folder {
        Folder::with(|_, _| {})
    }

    /// `a` was replaced by `b` 20 days ago, and that by `c` 3 days ago.
    fn rewritten_twice() -> Folder {
        let mut folder = Folder::new();
        folder.write(40, "WRITE", &[], &["a"]).write(20, "UPDATE", &["a"], &["b"]).write(3, "DELETE", &["b"], &["c"]);
        folder
    }

    fn put(&mut self, path: &str, age: i64) -> &mut Folder {
        self.put_bytes(&format!("t/{path}"), vec![0; 100].into(), days_ago(age))
    }

    fn put_bytes(&mut self, path: &str, bytes: Bytes, time: i64) -> &mut Folder {
        self.files.retain(|file| file.0 != path);
        self.files.push((path.into(), bytes, Some(time)));
        self
    }

    fn without(&self, unwanted: impl Fn(&str) -> bool) -> Folder {
        Folder { files: self.files.iter().filter(|file| !unwanted(&file.0)).cloned().collect(), ..*self }
    }

    /// Gives its time to the actions that have none.
    fn commit_at(&mut self, time: i64, mut info: Json, mut actions: Vec<Json>) -> &mut Folder {
        for (kind, name) in [("add", "modificationTime"), ("remove", "deletionTimestamp")] {
            let fields = actions.iter_mut().filter_map(|action| action.get_mut(kind));
            fields.filter(|fields| fields[name].is_null()).for_each(|fields| fields[name] = time.into());
        }
        info["timestamp"] = time.into();
        actions.push(json!({"commitInfo": info}));
        self.versions += 1;
        self.put_bytes(&log_path(self.versions - 1, "json"), lines(&actions), time)
    }

    fn commit(&mut self, age: i64, operation: &str, actions: Vec<Json>) -> &mut Folder {
        self.commit_at(days_ago(age), json!({"operation": operation}), actions)
    }

    fn write(&mut self, age: i64, operation: &str, removed: &[&str], added: &[&str]) -> &mut Folder {
        for path in added {
            self.put(path, age);
        }
        self.commit(
            age,
            operation,
            removed.iter().map(|path| remove(path)).chain(added.iter().map(|path| add(path))).collect(),
        )
    }

    fn open(&self) -> Opened {
        let (engine, source) = (Engine::default(), Source::in_memory_with_times(self.files.clone()));
        let context = Context::new(None, &NoProgress, NOW, Some(&source));
        let Report::Opened(summary) = block_on(engine.answer(OpenRequest::Files.into(), context)).unwrap() else {
            panic!()
        };
        Opened(engine, summary.id)
    }
}

struct Opened(Engine, TableId);

impl Opened {
    fn ask(&self, request: impl Into<Request>) -> Result<Report, Error> {
        block_on(self.0.answer(request.into(), Context::new(Some(self.1), &NoProgress, NOW, None)))
    }

    /// Takes the arguments of `skipmap.vacuum`.
    fn vacuum(&self, arguments: Json) -> Result<VacuumAnswer, Error> {
        let request = TableRequest::Vacuum(serde_json::from_value(arguments).unwrap());
        let Report::Vacuum(answer) = self.ask(request)? else { panic!() };
        Ok(answer)
    }

    /// The paths in order, each with its risk if it has one.
    fn deletes(&self, arguments: Json) -> String {
        let name = |entry: DeadFile| entry.risk.map_or(entry.path.clone(), |risk| format!("{}:{risk:?}", entry.path));
        let mut names: Vec<String> = self.vacuum(arguments).unwrap().delete.into_iter().map(name).collect();
        names.sort();
        names.join(" ")
    }

    fn timeline(&self, options: VacuumOptions, need: Option<NeededVersion>, starts: [usize; 4]) -> Rc<Timeline> {
        let question = HistoryQuestion { name: TableName(vec!["t".into()]), options, need, starts };
        let report = self.ask(TableRequest::History(question)).unwrap();
        let Report::History(timeline) = report else { panic!() };
        timeline
    }

    fn vacuum_summary(&self, options: VacuumOptions) -> VacuumSummary {
        self.timeline(options, None, [0; 4]).vacuum_summary.clone().unwrap()
    }
}
