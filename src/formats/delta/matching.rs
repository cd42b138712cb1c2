//! Matches the log's file paths to listed files. Copying a table may have respelled its folders, or flattened them.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use foldhash::fast::FixedState;

use super::listing::find_logs;
use super::uri::is_absolute;
use crate::formats::paths::split_name;
use crate::host::composed;
use crate::storage::{FileId, Source};

/// Files of the same name are compared pairwise, so a name that more files share is matched by whole path only.
const MOST_NAMESAKES: usize = 500;

/// How a listed path matches a logged one, from the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum PathMatch {
    Exact,
    /// The same path in another spelling, or the end of an absolute one.
    Respelled,
    /// The same name in another folder, with the same partition folders or none.
    Moved,
}

/// Reduces a path to what survives a change of letter case, Unicode form or code page, or a disk that forbids `:`.
pub fn normalized_path(path: &str) -> String {
    let is_kept = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '/' | '=' | '.' | '-');
    composed(path).chars().filter(is_kept).collect::<String>().to_ascii_lowercase()
}

fn partitions(path: &str) -> String {
    Vec::from_iter(split_name(path).0.split('/').filter(|folder| folder.contains('='))).join("/")
}

/// The suffixes of an absolute path. The table's own URI is unknown, so any of them may be the path below its root.
fn tails(path: &str, is_absolute: bool) -> impl Iterator<Item = &str> {
    path.match_indices('/').take_while(move |_| is_absolute).map(|(slash, _)| &path[slash + 1..])
}

/// Every pair of a logged file and a listed file that may be the same, with each logged file's best match first.
/// `logged` gives each path, and the log's own spelling where that differs. `listed` paths start at the table's root.
pub fn matches<'a>(
    logged: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    listed: &HashMap<&str, FileId>,
) -> Vec<(usize, FileId, PathMatch)> {
    let (mut found, mut unmatched) = (Vec::new(), Vec::new());
    if listed.is_empty() {
        return found;
    }
    for (index, (path, uri)) in logged.enumerate() {
        let before = found.len();
        let others = uri.into_iter().chain([path].into_iter().chain(uri).flat_map(|it| tails(it, is_absolute(path))));
        found.extend(listed.get(path).map(|file| (index, *file, PathMatch::Exact)));
        found.extend(others.filter_map(|other| Some((index, *listed.get(other)?, PathMatch::Respelled))));
        unmatched.extend((found.len() == before).then_some((index, path)));
    }
    if unmatched.is_empty() {
        return found;
    }
    let taken: HashSet<FileId> = found.iter().map(|(_, file, _)| *file).collect();
    let (mut by_path, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (path, file) in listed.iter().filter(|(_, file)| !taken.contains(file)) {
        by_path.entry(normalized_path(path)).or_default().push(*file);
        by_name
            .entry(normalized_path(split_name(path).1))
            .or_default()
            .push((*file, normalized_path(&partitions(path))));
    }
    for (index, path) in unmatched.into_iter().filter(|_| !by_path.is_empty()) {
        let (whole, folders) = (normalized_path(path), normalized_path(&partitions(path)));
        let spellings = [&whole[..]].into_iter().chain(tails(&whole, is_absolute(path)));
        let respelled = Vec::from_iter(spellings.filter_map(|spelling| by_path.get(spelling)).flatten().copied());
        let namesakes =
            by_name.get(split_name(&whole).1).filter(|files| files.len() <= MOST_NAMESAKES).into_iter().flatten();
        let moved = namesakes.filter(|(file, its)| (its.is_empty() || *its == folders) && !respelled.contains(file));
        found.extend(respelled.iter().map(|file| (index, *file, PathMatch::Respelled)));
        found.extend(moved.map(|(file, _)| (index, *file, PathMatch::Moved)));
    }
    found
}

/// The file to read for each of `logged`, a path below `root` and a size. A match that is not exact must have the
/// same name and size, and be the only one.
pub fn locate(logged: &[(&str, u64)], source: &Source, root: &str) -> Vec<Option<FileId>> {
    let paths = source.paths();
    let mut listed: HashMap<&str, FileId> = source.below(root).into_iter().map(|(file, path)| (path, file)).collect();
    let mut located: Vec<Option<FileId>> = logged.iter().map(|(path, _)| listed.get(path).copied()).collect();
    if !located.contains(&None) {
        return located;
    }
    let mut names = HashMap::<&str, bool, FixedState>::default();
    logged.iter().for_each(|(path, _)| *names.entry(split_name(path).1).or_default() |= is_absolute(path));
    listed.retain(|path, _| names.contains_key(split_name(path).1));
    // Files outside the table's folder can match by name too, but never as an exact match.
    // Among several tables, such a file belongs to another one, unless the log gives its absolute path.
    let is_only_table = LazyCell::new(|| find_logs(paths).len() <= 1);
    let may_be_own = |path: &str| names.get(split_name(path).1).is_some_and(|absolute| *absolute || *is_only_table);
    for (path, file) in paths.iter().zip(0..).filter(|(path, _)| !path.starts_with(root) && may_be_own(path)) {
        listed.entry(path).or_insert(file);
    }
    let mut candidates = matches(logged.iter().map(|(path, _)| (*path, None)), &listed);
    candidates.retain(|&(index, file, _)| {
        let (path, size) = logged[index];
        located[index].is_none() && split_name(&paths[file]).1 == split_name(path).1 && source.size(file) == size
    });
    if candidates.is_empty() {
        return located;
    }
    let mut claims = vec![0_u32; paths.len()];
    located.iter().flatten().for_each(|file| claims[*file] += 1);
    let only = |all: &[(usize, FileId, PathMatch)]| {
        let folders = partitions(logged[all[0].0].0);
        let is_in_place = |file: FileId| all.len() == 1 || composed(&partitions(&paths[file])) == composed(&folders);
        let [(index, file, _)] = Vec::from_iter(all.iter().filter(|(_, file, _)| is_in_place(*file)))[..] else {
            return None;
        };
        Some((*index, *file))
    };
    let pairs = Vec::from_iter(candidates.chunk_by(|a, b| a.0 == b.0).filter_map(only));
    pairs.iter().for_each(|(_, file)| claims[*file] += 1);
    // A listed file that matches two logged files is given to neither.
    pairs.into_iter().filter(|(_, file)| claims[*file] == 1).for_each(|(index, file)| located[index] = Some(file));
    located
}
