//! Which listed file each logged file is. A copy may spell a path otherwise, so a near match counts too.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use crate::import::ledger::{Ledger, LoggedId, is_absolute};
use crate::import::skeleton;
use crate::model::{Job, Problem, Task};
use crate::source::FileId;

pub const FILES_PER_PAUSE: usize = 4096;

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
    let name = |path: &str| skeleton(path.rsplit('/').next().unwrap_or_default());
    let (mut spare, mut loose): (HashMap<String, Vec<FileId>>, HashMap<String, Vec<FileId>>) = Default::default();
    for (path, file) in listed.iter().filter(|(_, file)| !matched.contains(file)) {
        spare.entry(skeleton(path)).or_default().push(*file);
        loose.entry(name(path)).or_default().extend((!path.contains('=')).then_some(*file));
    }
    for (id, path) in unmatched.into_iter().filter(|_| !spare.is_empty()) {
        let whole = skeleton(path);
        let tails = whole.match_indices('/').map(|(slash, _)| &whole[slash + 1..]).filter(|_| is_absolute(path));
        let files = [whole.as_str()].into_iter().chain(tails).filter_map(|candidate| spare.get(candidate));
        // A live file that was downloaded without its folder is still that file.
        let by_name = loose.get(&name(path)).filter(|_| ledger.files[id].live);
        let files: IndexSet<FileId> = files.chain(by_name).flatten().copied().collect();
        pairs.extend(files.into_iter().map(|file| (id, file)));
    }
    Ok(pairs)
}
