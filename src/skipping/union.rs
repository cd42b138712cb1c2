//! Adds up the scans of one statement. A file, a row group or a row counts once, and bytes count for each scan.

use std::collections::HashMap;

use super::{Count, Scan, ScannedGroup, Totals};
use crate::formats::Table;
use crate::model::{Certainty, Figure};
use crate::pruning::{RowRanges, Stage};

/// What any of the scans of one version of the table reads.
struct VersionUnion<'a> {
    scan: Scan,
    table: &'a Table,
    /// Its files that an earlier version has too, and is counted for.
    shared: Vec<usize>,
}

pub struct ScanUnion<'a> {
    versions: Vec<VersionUnion<'a>>,
    bytes: Figure,
}

fn either_group(own: &mut ScannedGroup, other: &ScannedGroup) {
    match (own.verdict, other.verdict) {
        (None, None) => {
            own.only_rows = own.only_rows.take().zip(other.only_rows.clone()).map(|(a, b)| RowRanges::union([a, b]))
        }
        (Some(_), None) => *own = other.clone(),
        _ => {}
    }
}

impl Scan {
    /// Also reads of `file` what `other` reads of its `same` file.
    fn absorb(&mut self, file: usize, other: &Scan, same: usize) {
        match (self.groups.get_mut(&file), other.groups.get(&same)) {
            (Some(own), Some(groups)) => own.iter_mut().zip(groups).for_each(|(own, other)| either_group(own, other)),
            (None, Some(groups)) if self.files[file].is_some() => _ = self.groups.insert(file, groups.clone()),
            (Some(_), None) if other.files[same].is_none() => _ = self.groups.remove(&file),
            _ => {}
        }
        self.files[file] = self.files[file].zip(other.files[same]).map(|(own, other)| own.max(other));
    }
}

impl<'a> ScanUnion<'a> {
    pub fn of(scans: &[(&Scan, &'a Table)]) -> ScanUnion<'a> {
        let mut versions: Vec<VersionUnion> = Vec::new();
        for &(scan, table) in scans {
            match versions.iter_mut().find(|version| std::ptr::eq(version.table, table)) {
                Some(version) => {
                    (0..scan.files.len()).for_each(|file| version.scan.absorb(file, scan, file));
                    version.scan.caveats.extend(scan.caveats.iter().cloned());
                }
                None => versions.push(VersionUnion { scan: scan.clone(), table, shared: Vec::new() }),
            }
        }
        let mut first_seen: HashMap<&str, (usize, usize)> = HashMap::new();
        for index in (0..versions.len()).filter(|_| scans.iter().any(|(_, table)| !std::ptr::eq(*table, scans[0].1))) {
            let (earlier, later) = versions.split_at_mut(index);
            let VersionUnion { scan, table, shared } = &mut later[0];
            for file in 0..scan.files.len() {
                let (version, same) = *first_seen.entry(table.path(file)).or_insert((index, file));
                if version < index {
                    earlier[version].scan.absorb(same, scan, file);
                    (scan.files[file], _) = (Some(Stage::Partitions), scan.groups.remove(&file));
                    shared.push(file);
                }
            }
        }
        let bytes = scans.iter().map(|(scan, table)| scan.certainty().of(scan.bytes_after(Stage::Pages, table)));
        ScanUnion { versions, bytes: bytes.fold(Certainty::Exact.of(0), |sum, bytes| sum + bytes) }
    }

    /// `None` without a scan.
    pub fn totals(&self) -> Option<Totals> {
        let of_version = |VersionUnion { scan, table, shared }: &VersionUnion| {
            let mut totals = scan.totals(table);
            for &file in shared {
                totals.files.total -= 1;
                totals.bytes.total = totals.bytes.total.saturating_sub(table.files.bytes[file]);
                totals.total_rows =
                    totals.total_rows.map(|rows| rows.saturating_sub(table.files.rows[file].unwrap_or(0)));
            }
            totals
        };
        let both = |a: Count, b: Count| Count { total: a.total.saturating_add(b.total), read: a.read + b.read };
        let sum = |a: Totals, b: Totals| Totals {
            files: both(a.files, b.files),
            row_groups: a.row_groups.zip(b.row_groups).map(|(a, b)| both(a, b)),
            total_rows: a.total_rows.zip(b.total_rows).map(|(a, b)| a.saturating_add(b)),
            rows_read: a.rows_read.zip(b.rows_read).map(|(a, b)| a + b),
            bytes: both(a.bytes, b.bytes),
            files_opened: a.files_opened + b.files_opened,
        };
        let totals = self.versions.iter().map(of_version).reduce(sum)?;
        Some(Totals { bytes: Count { read: self.bytes, ..totals.bytes }, ..totals })
    }

    /// The path of each file that is read, with its row groups that are, if its footer was evaluated.
    pub fn files_read(&self) -> impl Iterator<Item = (&'a str, Option<Vec<usize>>)> {
        self.versions.iter().flat_map(|VersionUnion { scan, table, .. }| {
            let read = |groups: &Vec<ScannedGroup>| {
                (0..groups.len()).filter(|group| groups[*group].verdict.is_none()).collect()
            };
            let files = (0..scan.files.len()).filter(|file| scan.files[*file].is_none());
            files.map(move |file| (table.path(file), scan.groups.get(&file).map(read)))
        })
    }
}
