//! Which listed file each file of the log is. A copy may have spelled its folders otherwise, or lost them.

use std::collections::HashMap;

use super::discover::split_name;
use crate::host::composed;
use crate::source::{FileId, Source};

/// What is left of a path in any letter case, Unicode normal form or code page, and on a disk that forbids `:`.
pub fn skeleton(path: &str) -> String {
    composed(path)
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || matches!(c, '/' | '=' | '.' | '-'))
        .collect::<String>()
        .to_ascii_lowercase()
}

fn partitions(path: &str) -> Vec<&str> {
    split_name(path).0.split('/').filter(|folder| folder.contains('=')).collect()
}

/// `logged` gives each file's path below `root`, and its size.
pub fn locate<'a>(
    logged: impl Iterator<Item = (&'a str, u64)> + Clone,
    source: &Source,
    root: &str,
) -> Vec<Option<FileId>> {
    let paths = source.paths();
    let in_root = paths.iter().enumerate().filter_map(|(file, path)| Some((path.strip_prefix(root)?, file)));
    let listed: HashMap<&str, FileId> = in_root.collect();
    let mut found: Vec<Option<FileId>> = logged.clone().map(|(path, _)| listed.get(path).copied()).collect();
    if !found.contains(&None) {
        return found;
    }
    let mut claims = vec![0_u32; paths.len()];
    found.iter().flatten().for_each(|file| claims[*file] += 1);
    let mut spare: HashMap<&str, Vec<FileId>> = HashMap::new();
    for file in (0..paths.len()).filter(|file| claims[*file] == 0) {
        spare.entry(split_name(&paths[file]).1).or_default().push(file);
    }
    let near = |(place, (path, size)): (usize, (&str, u64))| {
        let namesakes =
            spare.get(split_name(path).1).filter(|files| found[place].is_none() && files.len() <= MOST_NAMESAKES)?;
        let folders = partitions(path).join("/");
        let fits = |file: &&FileId| {
            let its = partitions(&paths[**file]).join("/");
            (its.is_empty() || skeleton(&its) == skeleton(&folders)) && source.size(**file) == size
        };
        let mut fitting: Vec<FileId> = namesakes.iter().filter(fits).copied().collect();
        if fitting.len() > 1 {
            fitting.retain(|file| composed(&partitions(&paths[*file]).join("/")) == composed(&folders));
        }
        if let [only] = fitting[..] { Some((place, only)) } else { None }
    };
    let pairs: Vec<(usize, FileId)> = logged.enumerate().filter_map(near).collect();
    pairs.iter().for_each(|(_, file)| claims[*file] += 1);
    // One file that two could be is neither.
    pairs.into_iter().filter(|(_, file)| claims[*file] == 1).for_each(|(place, file)| found[place] = Some(file));
    found
}

/// Each is compared with each, so past this many the name is given up on.
const MOST_NAMESAKES: usize = 500;
