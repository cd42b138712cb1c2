//! Works out what a listing is: a Delta table, or a folder of Parquet files.

use std::collections::BTreeSet;

use super::delta::is_log_file;
use crate::model::{LogFault, Problem};
use crate::source::FileId;

const LOG_FOLDER: &str = "_delta_log/";
const DESKTOP_LITTER: [&str; 4] = ["thumbs.db", "desktop.ini", "icon\r", "ehthumbs.db"];

/// Folders are empty or end in a slash.
pub enum Found {
    Delta { root: String, log: String },
    Parquet { root: String, files: Vec<FileId> },
}

pub fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// The table's folder. A log that was renamed past recognition stands for its own.
fn root_of(log: &str) -> &str {
    let (parent, name) = split_name(log.strip_suffix('/').unwrap_or(log));
    if name.to_lowercase().replace(['_', '-', ' '], "").contains("deltalog") { parent } else { log }
}

/// `chosen` is one of the names that [`Problem::SeveralTables`] gave.
pub fn discover(paths: &[String], chosen: Option<&str>) -> Result<Found, Problem> {
    let named = paths.iter().map(|path| split_name(path));
    let logs: BTreeSet<&str> = named.filter(|(_, name)| is_log_file(name)).map(|(folder, _)| folder).collect();
    // A copy of the log, or another table, inside a table's folder does not hide that table.
    let is_inside_another = |log: &str| {
        let mut folders = [0].into_iter().chain(log.match_indices('/').map(|(slash, _)| slash + 1));
        folders.any(|end| logs.get(&*format!("{}{LOG_FOLDER}", &log[..end])).is_some_and(|other| *other != log))
    };
    let name = |log: &str| log.strip_suffix(LOG_FOLDER).unwrap_or(log).trim_end_matches('/').to_owned();
    let is_wanted = |log: &&str| chosen.map_or_else(|| !is_inside_another(log), |chosen| name(log) == chosen);
    match logs.iter().copied().filter(is_wanted).collect::<Vec<_>>()[..] {
        [] => parquet_folder(paths),
        [log] => Ok(Found::Delta { root: root_of(log).into(), log: log.into() }),
        ref several => Err(Problem::SeveralTables(several.iter().map(|log| name(log)).collect())),
    }
}

fn parquet_folder(paths: &[String]) -> Result<Found, Problem> {
    let in_folder = |path: &str, folder: &str| path.split('/').rev().skip(1).any(|part| part == folder);
    let is_iceberg = |path: &String| {
        let name = split_name(path).1;
        name.contains(".metadata.json") || (name.starts_with("snap-") && name.ends_with(".avro"))
    };
    if paths.iter().any(is_iceberg) {
        return Err(Problem::OtherFormat("Iceberg".into()));
    }
    if paths.iter().any(|path| in_folder(path, ".hoodie") || path.contains(".hoodie_partition_metadata")) {
        return Err(Problem::OtherFormat("Hudi".into()));
    }
    // Without its commits, a table's dead files would pass for live ones.
    if paths.iter().any(|path| in_folder(path, "_delta_log")) {
        return Err(LogFault::MissingCommit(0).into());
    }
    let kept = || paths.iter().filter(|path| !is_litter(path));
    let top = kept().next().and_then(|path| path.split_inclusive('/').next()).filter(|top| top.ends_with('/'));
    let root = top.filter(|top| kept().all(|path| path.starts_with(top))).unwrap_or_default();
    let picked_alone = paths.len() == 1 && root.is_empty();
    let is_data = |file: &FileId| picked_alone || paths[*file].strip_prefix(root).is_some_and(is_data);
    let mut files: Vec<FileId> = (0..paths.len()).filter(is_data).collect();
    files.sort_by_key(|file| &paths[*file]);
    if files.is_empty() { Err(Problem::NoTableFound) } else { Ok(Found::Parquet { root: root.into(), files }) }
}

/// What a desktop, a download or Hadoop leaves beside a file.
pub fn is_litter(path: &str) -> bool {
    let name = split_name(path).1.to_lowercase();
    name.starts_with('.')
        || name.starts_with("~$")
        || DESKTOP_LITTER.contains(&name.as_str())
        || ["_$folder$", "zone.identifier", ".crc"].iter().any(|ending| name.ends_with(ending))
}

/// As in Spark, names that start with `_` or `.` are not data, though `_key=1` is a partition.
pub fn is_data(path: &str) -> bool {
    let hidden = |part: &str| part.starts_with('.') || (part.starts_with('_') && !part.contains('='));
    !path.split('/').any(hidden) && !is_litter(path)
}
