//! Splits and classifies the paths in a listing. A folder's path is empty or ends in a slash.

const DESKTOP_LITTER: [&str; 4] = ["thumbs.db", "desktop.ini", "icon\r", "ehthumbs.db"];

/// The folder and the file's name.
pub fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// The name of a file or of a folder.
pub fn last_name(path: &str) -> &str {
    split_name(path.trim_end_matches('/')).1
}

/// Every folder that holds `path`, from the top down, starting with the empty one.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(slash, _)| &path[..=slash]))
}

/// The folder above the first `key=value` folder, or else the file's own.
pub fn above_partitions(path: &str) -> &str {
    let folder = split_name(path).0;
    folder.find('=').map_or(folder, |sign| split_name(&folder[..sign]).0)
}

/// Whether this is a side file left by a desktop, a download or Hadoop, such as `Thumbs.db` or a `.crc`.
pub fn is_side_file(path: &str) -> bool {
    let name = split_name(path).1.to_lowercase();
    name.starts_with('.')
        || name.starts_with("~$")
        || DESKTOP_LITTER.contains(&name.as_str())
        || ["_$folder$", "zone.identifier", ".crc"].iter().any(|ending| name.ends_with(ending))
}

/// As in Spark, names that start with `_` or `.` are not data, though `_key=1` is a partition.
pub fn is_data(path: &str) -> bool {
    let hidden = |part: &str| part.starts_with('.') || (part.starts_with('_') && !part.contains('='));
    !path.split('/').any(hidden) && !is_side_file(path)
}

/// The single folder that was dropped. Empty if several items were dropped.
pub fn dropped_folder(paths: &[String]) -> &str {
    let kept = || paths.iter().filter(|path| !is_side_file(path));
    let top = kept().next().and_then(|path| path.split_inclusive('/').next()).filter(|top| top.ends_with('/'));
    top.filter(|top| kept().all(|path| path.starts_with(top))).unwrap_or_default()
}
