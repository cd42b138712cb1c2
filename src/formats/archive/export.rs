//! Reads the archive that `www/export.py` writes: a table's log and listing, some footers, and an optional row sample.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::delta::parse;
use crate::formats::paths::split_name;
use crate::model::{Error, FileError, TableName, limits};
use crate::storage::{FileId, Remote, Source};

const FORMAT: u64 = 1;
const MANIFEST: &str = "skipmap.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportFacts {
    pub version: u64,
    /// The table's path was not accessible, so the files' bounds were computed from the rows, and there is no listing.
    pub by_name: bool,
    #[serde(default, alias = "where")]
    pub question: String,
    /// The columns of the row sample. Empty if there is no sample.
    #[serde(default)]
    pub columns: Vec<String>,
}

/// Spark's counts for one partition key. `largest` and `median` are partition sizes in rows.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct PartitionCounts {
    pub key: String,
    pub partitions: u64,
    pub largest: u64,
    pub median: u64,
}

pub struct Export {
    pub facts: ExportFacts,
    /// The table's full name. Early versions of the notebook cell did not write it.
    pub table_name: Option<TableName>,
    pub counts: Vec<PartitionCounts>,
    /// The number of rows that the sample was drawn from.
    pub rows: u64,
    archive: Source,
    sample: Option<FileId>,
}

async fn lines<T: DeserializeOwned>(source: &Source, file: FileId) -> Result<Vec<T>, Error> {
    let failed = |error: FileError| error.at(&source.paths()[file]);
    if source.size(file) > limits::COMMIT_BYTES {
        return Err(failed(FileError::ZipExpansion));
    }
    let bytes = source.read_one(source.whole(file)).await.map_err(failed)?;
    parse(&bytes).map_err(|line| failed(FileError::damaged(format!("line {line}"))))
}

impl Export {
    /// Opens `archive`, zipped or extracted, as the export and the table folder that it lists. `None` if not an export.
    pub async fn open(archive: &Source) -> Result<Option<(Export, Source)>, Error> {
        #[derive(Deserialize)]
        struct Rest {
            name: String,
            table: Option<String>,
            #[serde(default)]
            rows: u64,
            #[serde(default)]
            counts: Vec<PartitionCounts>,
        }
        let paths = archive.paths();
        let Some(manifest) = paths.iter().position(|path| split_name(path).1 == MANIFEST) else { return Ok(None) };
        let json: serde_json::Value = lines(archive, manifest).await?.pop().unwrap_or_default();
        match json["format"].as_u64() {
            None => return Ok(None),
            Some(format) if format > FORMAT => return Err(Error::NewerExport(format)),
            Some(_) => {}
        }
        let damaged = |error| FileError::damaged(error).at(&paths[manifest]);
        let (facts, rest) =
            (ExportFacts::deserialize(&json).map_err(damaged)?, Rest::deserialize(&json).map_err(damaged)?);
        let folder = split_name(&paths[manifest]).0;
        let held: HashMap<&str, FileId> =
            paths.iter().zip(0..).filter_map(|(path, file)| Some((path.strip_prefix(folder)?, file))).collect();
        let listing: Vec<(String, u64, Option<i64>)> = match (held.get("listing.jsonl"), facts.by_name) {
            (_, true) => held
                .iter()
                .filter(|(path, _)| path.starts_with("_delta_log/"))
                .map(|(path, _)| (path.to_string(), 0, None))
                .collect(),
            (Some(listing), _) => lines(archive, *listing).await?,
            (None, _) => return Err(FileError::Absent.at("listing.jsonl")),
        };
        let root = rest.name.replace('/', "_");
        let remote = |(path, size, modified): (String, u64, Option<i64>)| {
            let whole = held.get(&*path).filter(|_| path.starts_with("_delta_log/")).copied();
            let size = whole.map_or(size.min(limits::BYTES_IN_A_FILE), |file| archive.size(file));
            let end = whole.or_else(|| held.get(&*format!("footers/{path}")).copied());
            (format!("{root}/{path}"), Remote { size, modified, end })
        };
        let table = archive.with_remote_files(listing.into_iter().map(remote));
        let sample = held.get("sample.jsonl").copied().filter(|_| !facts.columns.is_empty());
        let facts = ExportFacts { columns: sample.map(|_| facts.columns.clone()).unwrap_or_default(), ..facts };
        let table_name = rest.table.as_deref().and_then(TableName::parse).filter(TableName::is_known);
        Ok(Some((
            Export { facts, table_name, counts: rest.counts, rows: rest.rows, archive: archive.clone(), sample },
            table,
        )))
    }

    /// The sample's rows in arrival order, with each value as Spark casts it to text.
    pub async fn sampled_rows(&self) -> Result<Vec<Vec<Option<String>>>, Error> {
        lines(&self.archive, self.sample.ok_or(Error::LayoutNeedsRows)?).await
    }
}
