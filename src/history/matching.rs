//! Which listed file each logged file is. A copy may spell a path otherwise, so a near match counts too.

use std::collections::{HashMap, HashSet};

use crate::import::ledger::{Ledger, LoggedId, is_absolute};
use crate::model::{Job, Problem, Task};
use crate::source::FileId;

pub const FILES_PER_PAUSE: usize = 4096;

/// The same for a path in any letter case and any Unicode normal form: whatever could be composed is left out.
fn skeleton(path: &str) -> String {
    let mut kept = String::new();
    let mut last_kept = false;
    for c in path.chars() {
        // The only characters that decompose to plain ASCII.
        let c = match c {
            '\u{212A}' => 'k',
            '\u{37E}' => ';',
            '\u{1FEF}' => '`',
            _ => c,
        };
        if last_kept && ('\u{300}'..='\u{36F}').contains(&c) {
            kept.pop();
        }
        last_kept = c.is_ascii();
        kept.extend(last_kept.then(|| c.to_ascii_lowercase()));
    }
    kept
}

/// Every pair that may be one file, each logged file's best match first.
pub async fn pairs(
    ledger: &Ledger,
    listed: &HashMap<&str, FileId>,
    job: &dyn Job,
) -> Result<Vec<(LoggedId, FileId)>, Problem> {
    let (mut pairs, mut unmatched) = (Vec::new(), Vec::new());
    for (id, (path, logged)) in ledger.files.iter().enumerate() {
        if id % FILES_PER_PAUSE == 0 {
            job.pause(Task::Listing.at(id, ledger.files.len())).await?;
        }
        let before = pairs.len();
        for spelling in [Some(path.as_str()), logged.uri.as_deref()].into_iter().flatten() {
            // The table's own address is not known, so any tail of an absolute path may lie in it.
            let tails = spelling.match_indices('/').map(|(slash, _)| &spelling[slash + 1..]);
            let candidates = [spelling].into_iter().chain(is_absolute(path).then_some(tails).into_iter().flatten());
            pairs.extend(candidates.filter_map(|candidate| Some((id, *listed.get(candidate)?))));
        }
        unmatched.extend((pairs.len() == before).then_some((id, path)));
    }
    let matched: HashSet<FileId> = pairs.iter().map(|(_, file)| *file).collect();
    let mut spare: HashMap<String, Vec<FileId>> = HashMap::new();
    for (path, file) in listed.iter().filter(|(path, file)| !matched.contains(file) && !path.starts_with("_delta_log/"))
    {
        spare.entry(skeleton(path)).or_default().push(*file);
    }
    for (id, path) in unmatched.into_iter().filter(|_| !spare.is_empty()) {
        let path = skeleton(path);
        let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]).filter(|_| is_absolute(&path));
        let files = [path.as_str()].into_iter().chain(tails).filter_map(|candidate| spare.get(candidate));
        pairs.extend(files.flatten().map(|file| (id, *file)));
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::skeleton;

    #[test]
    fn normal_forms_share_a_skeleton() {
        assert_eq!(skeleton("uf=São/Ậ.parquet"), skeleton("UF=Sa\u{303}o/A\u{323}\u{302}.parquet"));
        assert_eq!(skeleton("c=한/a"), skeleton("c=\u{1112}\u{1161}\u{11AB}/a"));
        assert_ne!(skeleton("uf=São/a"), skeleton("uf=São/b"));
    }
}
