//! Groups Parquet files into tables where there is no log to do so.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::parquet::{self, Footer};
use crate::formats::paths::{above_partitions, ancestors, last_name, split_name};
use crate::formats::table_names::{SCHEMA_SUFFIX, holds_tables};
use crate::model::{Error, Job, Type};
use crate::storage::{FileId, Source};

/// How many files of a folder are read for its schema, in case the first ones are damaged.
const FILES_TRIED: usize = 3;

/// The files of one table.
pub struct FileGroup {
    /// The table's folder.
    pub root: String,
    /// The table's folder or, if that holds several tables, the folder and the name that this table's files share.
    pub name: String,
    pub files: Vec<FileId>,
    /// The sibling folders that were merged into this table.
    pub merged: Vec<String>,
    /// The partition keys, each followed by `=`, and the top-level columns, in lower case.
    columns: BTreeMap<String, Type>,
}

/// A file name without its numbers and ids, so that `part-0001` and `part-0002` give the same result.
fn series(name: &str) -> String {
    let is_id = |word: &str| word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let stem = name.split('.').next().unwrap_or_default();
    let words = stem.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !is_id(word));
    Vec::from_iter(words.map(|word| word.trim_end_matches(char::is_numeric)).filter(|word| !word.is_empty())).join("_")
}

impl FileGroup {
    /// Whether schema evolution could explain the difference: they share at least half of the narrower one's columns.
    fn resembles(&self, other: &FileGroup) -> bool {
        let shared = self.columns.keys().filter(|name| other.columns.contains_key(*name)).count();
        2 * shared >= self.columns.len().min(other.columns.len())
    }

    /// Folders named as a series, such as `2025` and `2026`, may have evolved. Others must have the same columns.
    fn agrees_with(&self, other: &FileGroup) -> bool {
        let fit = |(a, b): (&Type, &Type)| a.wider(*b).is_some() || a.same_form(*b);
        let is_same =
            self.columns.keys().eq(other.columns.keys()) && self.columns.values().zip(other.columns.values()).all(fit);
        is_same || (series(last_name(&self.name)) == series(last_name(&other.name)) && self.resembles(other))
    }

    fn joined(groups: Vec<FileGroup>, root: &str, merged: Vec<String>) -> FileGroup {
        let (files, columns) = (Vec::new(), BTreeMap::new());
        let mut all = FileGroup { root: root.into(), name: root.into(), files, merged, columns };
        for group in groups {
            all.files.extend(group.files);
            all.columns.extend(group.columns);
        }
        all
    }
}

/// Splits data files below `root` into tables. A folder that holds a table of another format, one of `others`, is
/// never a table itself. A folder with no Parquet file is left out.
pub async fn group(
    source: &Source,
    root: &str,
    files: &[FileId],
    others: &[&str],
    job: &dyn Job,
) -> Result<Vec<FileGroup>, Error> {
    let paths = source.paths();
    let mut alike: BTreeMap<(&str, String), Vec<FileId>> = BTreeMap::new();
    for &file in files {
        let path = &paths[file];
        let folder = &path[..root.len() + above_partitions(&path[root.len()..]).len()];
        let is_loose = folder == split_name(path).0;
        alike
            .entry((folder, if is_loose { series(split_name(path).1) } else { String::new() }))
            .or_default()
            .push(file);
    }
    if alike.len() <= 1 && others.is_empty() {
        return Ok(Vec::new());
    }
    let is_named_parquet = |file: &FileId| paths[*file].to_lowercase().ends_with(".parquet");
    let tried = |files: &[FileId]| {
        let named = files.iter().copied().filter(is_named_parquet);
        Vec::from_iter(named.chain(files.iter().copied().filter(|file| !is_named_parquet(file))).take(FILES_TRIED))
    };
    let all_tried = Vec::from_iter(alike.values().flat_map(|files| tried(files)));
    let mut footers = parquet::read_footers(source, &all_tried, job).await?.into_iter();
    let mut groups = Vec::new();
    for ((folder, series), files) in alike {
        let readable: Vec<Footer> = footers.by_ref().take(files.len().min(FILES_TRIED)).flatten().collect();
        if readable.is_empty() && !files.iter().any(is_named_parquet) {
            continue;
        }
        let fields = readable.iter().flat_map(|footer| footer.fields.iter()).filter(|field| field.path.len() == 1);
        let folders = split_name(&paths[files[0]][folder.len()..]).0.split('/');
        let keys =
            folders.filter_map(|folder| Some((format!("{}=", folder.split_once('=')?.0.to_lowercase()), Type::String)));
        let columns = fields.map(|field| (field.path[0].to_lowercase(), field.ty)).chain(keys).collect();
        let own_name = match files[..] {
            [only] => split_name(&paths[only]).1.trim_end_matches(".parquet"),
            _ => &series,
        };
        groups.push(FileGroup {
            root: folder.into(),
            name: format!("{folder}{own_name}"),
            files,
            merged: Vec::new(),
            columns,
        });
    }
    Ok(tables_in(root, groups, &others.iter().flat_map(|other| ancestors(other)).collect()))
}

/// Merges `groups`, which are in or below `folder` and sorted by path, into tables.
fn tables_in(folder: &str, groups: Vec<FileGroup>, never_tables: &BTreeSet<&str>) -> Vec<FileGroup> {
    let (mut tables, below): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group.root == folder);
    let is_one = |groups: &[FileGroup], alike: fn(&FileGroup, &FileGroup) -> bool| {
        let mut readable = groups.iter().filter(|group| !group.columns.is_empty());
        readable.next().map_or(!groups.is_empty(), |first| readable.all(|other| alike(first, other)))
    };
    let may_be_table = !never_tables.contains(folder);
    if may_be_table && is_one(&tables, FileGroup::resembles) {
        tables = vec![FileGroup::joined(tables, folder, Vec::new())];
    }
    let mut children: BTreeMap<String, Vec<FileGroup>> = BTreeMap::new();
    for group in below {
        let child = ancestors(&group.root).find(|above| above.len() > folder.len()).unwrap_or_default();
        children.entry(child.into()).or_default().push(group);
    }
    tables.extend(children.into_iter().flat_map(|(child, groups)| tables_in(&child, groups, never_tables)));
    let has_schemas = tables.iter().any(|table| table.root[folder.len()..].contains(&format!("{SCHEMA_SUFFIX}/")));
    let may_merge = may_be_table && !has_schemas && !holds_tables(last_name(folder));
    if may_merge && tables.len() > 1 && is_one(&tables, FileGroup::agrees_with) {
        let names = tables.iter().map(|table| table.name.trim_end_matches('/').into()).collect();
        return vec![FileGroup::joined(tables, folder, names)];
    }
    tables
}

#[cfg(test)]
mod tests {
    use super::series;

    #[test]
    fn numbers_and_ids_are_no_part_of_a_series() {
        let names = ["part-00000-0b8624cd-abcd-c000.snappy.parquet", "yellow_trips_2023-01.parquet", "2026", "v2"];
        assert_eq!(names.map(series), ["part", "yellow_trips", "", "v"]);
    }
}
