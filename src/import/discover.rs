//! Works out what a listing is: a Delta table, or a folder of Parquet files.

use std::collections::BTreeSet;

use super::delta::is_log_file;
use crate::model::Problem;
use crate::source::FileId;

const LOG_FOLDER: &str = "_delta_log/";
const DESKTOP_LITTER: [&str; 3] = ["thumbs.db", "desktop.ini", "icon\r"];

/// Folders are empty or end in a slash.
pub enum Found {
    Delta { root: String, log: String },
    Parquet { root: String, files: Vec<FileId> },
}

fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

pub fn discover(paths: &[String]) -> Result<Found, Problem> {
    let logs: BTreeSet<&str> = paths
        .iter()
        .map(|path| split_name(path))
        .filter(|(_, name)| is_log_file(name))
        .map(|(folder, _)| folder)
        .collect();
    let tables: Vec<(&str, &str)> =
        logs.into_iter().map(|log| (log.strip_suffix(LOG_FOLDER).unwrap_or(log), log)).collect();
    let inside_another = |(_, log): &(&str, &str)| {
        tables.iter().any(|(root, other)| {
            other != log && log.starts_with(root) && other.ends_with(LOG_FOLDER) && !other.starts_with(log)
        })
    };
    match tables.iter().filter(|table| !inside_another(table)).collect::<Vec<_>>()[..] {
        [] => parquet_folder(paths),
        [(root, log)] => Ok(Found::Delta { root: root.to_string(), log: log.to_string() }),
        ref several => {
            Err(Problem::SeveralTables(several.iter().map(|(root, _)| root.trim_end_matches('/').into()).collect()))
        }
    }
}

fn parquet_folder(paths: &[String]) -> Result<Found, Problem> {
    let in_folder = |path: &str, folder: &str| path.split('/').rev().skip(1).any(|part| part == folder);
    if paths.iter().any(|path| in_folder(path, "metadata") && path.ends_with(".metadata.json")) {
        return Err(Problem::OtherFormat("Iceberg".into()));
    }
    if paths.iter().any(|path| in_folder(path, ".hoodie")) {
        return Err(Problem::OtherFormat("Hudi".into()));
    }
    // Without its commits, a table's dead files would pass for live ones.
    if paths.iter().any(|path| in_folder(path, "_delta_log")) {
        return Err(crate::model::LogFault::MissingCommit(0).into());
    }
    let top = paths.first().and_then(|path| path.split_inclusive('/').next()).filter(|top| top.ends_with('/'));
    let root = top.filter(|top| paths.iter().all(|path| path.starts_with(top))).unwrap_or_default();
    let picked_alone = paths.len() == 1 && root.is_empty();
    let mut files: Vec<FileId> =
        (0..paths.len()).filter(|file| picked_alone || is_data(&paths[*file][root.len()..])).collect();
    files.sort_by_key(|file| &paths[*file]);
    if files.is_empty() { Err(Problem::NoTableFound) } else { Ok(Found::Parquet { root: root.into(), files }) }
}

/// As in Spark, names that start with `_` or `.` are not data, though `_key=1` is a partition.
fn is_data(path: &str) -> bool {
    let hidden = |part: &str| part.starts_with('.') || (part.starts_with('_') && !part.contains('='));
    let name = split_name(path).1.to_lowercase();
    !path.split('/').any(hidden)
        && !DESKTOP_LITTER.contains(&name.as_str())
        && !name.ends_with("_$folder$")
        && !name.ends_with(":zone.identifier")
}
