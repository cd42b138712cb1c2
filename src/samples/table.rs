//! Just enough of a Delta writer for the samples: the files in storage, and the commits.

use std::rc::Rc;

use bytes::Bytes;
use indexmap::IndexMap;
use parquet::errors::ParquetError;
use roaring::RoaringTreemap;
use serde_json::{Value as Json, json};

use super::row::SampleRow;
use super::shape::{SampleField, SampleSchema, statistics};

pub const MINUTE: i64 = 60_000;
pub const HOUR: i64 = 60 * MINUTE;
pub const RETENTION: i64 = 168 * HOUR;
pub type Written = Result<(), ParquetError>;

#[derive(Clone)]
pub struct LiveFile {
    pub path: String,
    pub add: Json,
    pub orders: Rc<[SampleRow]>,
    pub deleted: RoaringTreemap,
    pub vector_path: Option<String>,
    /// The clustering keys by which it was written.
    pub keys: Vec<String>,
}

impl LiveFile {
    pub fn rows(&self) -> impl Iterator<Item = (u64, SampleRow)> {
        (0..).zip(self.orders.iter().copied()).filter(|(row, _)| !self.deleted.contains(*row))
    }
}

#[derive(Clone)]
pub struct StoredFile {
    pub bytes: Bytes,
    pub written: i64,
    /// Since when the latest version has not needed it.
    pub dead_since: Option<i64>,
}

#[derive(Clone)]
pub struct SampleTable {
    pub name: &'static str,
    pub shape: &'static SampleSchema,
    pub rows_per_file: usize,
    pub rows_per_group: usize,
    /// The table has deletion vectors and a change data feed, and no statistics for its last column.
    pub has_features: bool,
    pub keys: Vec<String>,
    /// The table properties set since the table was created.
    pub properties: IndexMap<&'static str, String>,
    /// In milliseconds, on the table's own clock. Each commit takes `pace`.
    pub now: i64,
    pub pace: i64,
    pub live: Vec<LiveFile>,
    pub stored: IndexMap<String, StoredFile>,
    pub files_written: usize,
    /// The actions of the commit in progress.
    pub actions: Vec<Json>,
    log: Vec<(i64, Vec<Json>)>,
}

impl SampleTable {
    pub fn new(name: &'static str, shape: &'static SampleSchema, rows_per_file: usize) -> SampleTable {
        SampleTable {
            name,
            shape,
            rows_per_file,
            rows_per_group: rows_per_file.div_ceil(4),
            has_features: false,
            keys: Vec::new(),
            properties: IndexMap::new(),
            now: 0,
            pace: MINUTE,
            live: Vec::new(),
            stored: IndexMap::new(),
            files_written: 0,
            actions: Vec::new(),
            log: Vec::new(),
        }
    }

    pub fn indexed_fields(&self) -> &'static [SampleField] {
        &self.shape.fields[..self.shape.fields.len() - usize::from(self.has_features)]
    }

    pub fn store(&mut self, path: &str, bytes: Bytes) {
        self.stored.insert(path.into(), StoredFile { bytes, written: self.now, dead_since: None });
        self.files_written += 1;
    }

    /// Each file's path, bytes and time. Times are shifted so that the table's clock reads `now`, so advancing that
    /// clock makes the files older.
    pub fn files(&self, now: i64) -> Vec<(String, Bytes, i64)> {
        let shift = now.div_euclid(MINUTE) * MINUTE - self.now;
        let line = |action: &Json| {
            let mut action = action.clone();
            for (kind, field) in
                [("commitInfo", "timestamp"), ("add", "modificationTime"), ("remove", "deletionTimestamp")]
            {
                if let Some(time) = action[kind][field].as_i64() {
                    action[kind][field] = (time + shift).into();
                }
            }
            format!("{action}\n")
        };
        let data = self.stored.iter().map(|(path, file)| (path.clone(), file.bytes.clone(), file.written));
        let commits = self.log.iter().enumerate().map(|(version, (time, actions))| {
            (format!("_delta_log/{version:020}.json"), String::from_iter(actions.iter().map(line)).into(), *time)
        });
        data.chain(commits).map(|(path, bytes, time)| (format!("{}/{path}", self.name), bytes, time + shift)).collect()
    }

    pub fn add(&mut self, orders: &[SampleRow], changes_data: bool) -> Written {
        let path = format!("part-{:05}.snappy.parquet", self.files_written);
        let bytes = self.shape.parquet(orders, None, self.rows_per_group)?;
        let add = json!({
            "path": path, "size": bytes.len(), "partitionValues": {}, "modificationTime": self.now,
            "dataChange": changes_data, "stats": statistics(self.indexed_fields(), orders).to_string(),
        });
        self.store(&path, bytes);
        self.actions.push(json!({"add": add}));
        let keys = if changes_data { Vec::new() } else { self.keys.clone() };
        self.live.push(LiveFile {
            path,
            add,
            orders: orders.into(),
            deleted: RoaringTreemap::new(),
            vector_path: None,
            keys,
        });
        Ok(())
    }

    pub fn remove(&mut self, add: &Json, changes_data: bool) {
        let mut remove = json!({"path": add["path"], "size": add["size"], "deletionTimestamp": self.now, "dataChange": changes_data});
        add.get("deletionVector").inspect(|vector| remove["deletionVector"] = (*vector).clone());
        self.actions.push(json!({"remove": remove}));
    }

    /// Removes the files that are chosen, and gives the rows of each.
    pub fn take(&mut self, mut is_chosen: impl FnMut(&LiveFile) -> bool, changes_data: bool) -> Vec<Vec<SampleRow>> {
        let taken = Vec::from_iter(self.live.extract_if(.., |file| is_chosen(file)));
        taken.iter().for_each(|file| self.remove(&file.add, changes_data));
        taken.iter().map(|file| file.rows().map(|(_, order)| order).collect()).collect()
    }

    pub fn protocol(&self, is_clustered: bool) -> Json {
        let mut features = vec!["appendOnly", "invariants"];
        features.extend(["deletionVectors", "changeDataFeed"].iter().filter(|_| self.has_features));
        features.extend(["domainMetadata", "clustering"].iter().filter(|_| is_clustered));
        let protocol = match (self.has_features, is_clustered) {
            (true, _) => {
                json!({"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["deletionVectors"], "writerFeatures": features})
            }
            (_, true) => json!({"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": features}),
            _ => json!({"minReaderVersion": 1, "minWriterVersion": 2}),
        };
        json!({"protocol": protocol})
    }

    pub fn metadata(&self) -> Json {
        let features = [
            ("delta.enableChangeDataFeed", "true".into()),
            ("delta.enableDeletionVectors", "true".into()),
            ("delta.dataSkippingNumIndexedCols", self.indexed_fields().len().to_string()),
        ];
        // A sample writes no checkpoint, and so never cleans up its log.
        let always = [("delta.enableExpiredLogCleanup", "false".into())];
        let properties =
            features.into_iter().filter(|_| self.has_features).chain(always).chain(self.properties.clone());
        json!({"metaData": {
            "id": "5a3b1e00-2026-4000-8000-00000000de30", "format": {"provider": "parquet", "options": {}},
            "schemaString": self.shape.schema().to_string(), "partitionColumns": [],
            "configuration": Json::from_iter(properties),
        }})
    }

    pub fn commit(&mut self, operation: &str, parameters: Json, metrics: &[(&str, usize)]) {
        let metrics: Json = metrics.iter().map(|(name, count)| (*name, count.to_string())).collect();
        let mut actions = vec![json!({"commitInfo": {
            "timestamp": self.now, "operation": operation, "operationParameters": parameters,
            "operationMetrics": metrics, "engineInfo": "Skipmap",
        }})];
        if self.log.is_empty() {
            actions.extend([self.protocol(false), self.metadata()]);
        }
        actions.append(&mut self.actions);
        self.log.push((self.now, actions));
        for (path, file) in self.stored.iter_mut().filter(|(_, file)| file.dead_since.is_none()) {
            let is_needed = self.live.iter().any(|live| live.path == *path || live.vector_path.as_ref() == Some(path));
            file.dead_since = (!is_needed).then_some(self.now);
        }
        self.now += self.pace;
    }
}
