//! Streams the rows into partitions, as one writer per partition would, keeping only each file's bounds.

use indexmap::IndexSet;

use super::sizes::Sizes;
use super::{MOST_PARTITIONS, Partitioning, Partitions};
use crate::import::{Rows, Table};
use crate::model::time::TimeZone;
use crate::model::{Bounds, ColumnId, Job, Problem, Value, Zones};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileLimit {
    Rows(u64),
    Bytes(u64),
}

pub struct Simulation {
    /// Rows and bounds are exact, and bytes are estimated.
    pub files: Zones,
    pub partitions: Partitions,
}

struct File {
    partition: usize,
    rows: u64,
    bounds: Vec<Bounds<'static>>,
}

struct Writer<'a> {
    partitioning: &'a Partitioning,
    columns: &'a [ColumnId],
    zone: &'a TimeZone,
    rows_per_file: u64,
    keys: IndexSet<Vec<Option<Value<'static>>>>,
    /// The file that each partition is filling.
    open_files: Vec<usize>,
    files: Vec<File>,
}

impl Simulation {
    /// The files get bounds for `columns`.
    pub async fn run(
        table: &mut Table,
        partitioning: &Partitioning,
        columns: &[ColumnId],
        limit: FileLimit,
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<Simulation, Problem> {
        table.load_footers(0..table.files.len(), job).await?;
        let sizes = Sizes::of(table, partitioning);
        let rows_per_file = match limit {
            FileLimit::Rows(rows) => rows,
            FileLimit::Bytes(bytes) => sizes.rows_in(bytes),
        };
        let mut writer = Writer {
            partitioning,
            columns,
            zone,
            rows_per_file,
            keys: IndexSet::new(),
            open_files: Vec::new(),
            files: Vec::new(),
        };
        let needed: IndexSet<ColumnId> =
            partitioning.keys.iter().map(|key| key.column).chain(columns.iter().copied()).collect();
        table.read_rows(&Vec::from_iter(needed), zone, job, |rows| writer.write(rows)).await?;
        let Writer { keys, files, .. } = writer;
        let bounds_of = |place: usize| files.iter().map(|file| file.bounds[place].borrowed()).collect();
        Ok(Simulation {
            files: Zones {
                rows: files.iter().map(|file| Some(file.rows)).collect(),
                bytes: files.iter().map(|file| sizes.file_bytes(file.rows)).collect(),
                columns: columns.iter().enumerate().map(|(place, column)| (*column, bounds_of(place))).collect(),
            },
            partitions: Partitions {
                partitioning: partitioning.clone(),
                keys,
                of_file: files.iter().map(|file| file.partition).collect(),
            },
        })
    }
}

impl Writer<'_> {
    fn write(&mut self, rows: &Rows) -> Result<(), Problem> {
        let (mut key, mut partition) = (Vec::new(), 0);
        for &row in &rows.live {
            key.clear();
            key.extend(self.partitioning.keys.iter().map(|key| key.of(rows.value(key.column, row), self.zone)));
            // Neighbouring rows often share a partition, which saves the lookup.
            let known: &IndexSet<Vec<Option<Value>>> = &self.keys;
            if known.get_index(partition) != Some(&key) {
                partition = known.get_index_of(&key).unwrap_or(known.len());
            }
            if partition == self.keys.len() {
                self.keys.insert(key.iter().map(|value| value.clone().map(Value::into_owned)).collect());
                self.open_files.push(usize::MAX);
            }
            let bounds = self.columns.iter().map(|column| Bounds::constant(rows.value(*column, row)));
            match self.files.get_mut(self.open_files[partition]).filter(|file| file.rows < self.rows_per_file) {
                Some(file) => {
                    file.rows += 1;
                    file.bounds.iter_mut().zip(bounds).for_each(|(all, one)| all.cover(&one));
                }
                None => {
                    self.open_files[partition] = self.files.len();
                    self.files.push(File {
                        partition,
                        rows: 1,
                        bounds: bounds.map(|one| Bounds::copy_of(&one)).collect(),
                    });
                }
            }
        }
        if self.files.len() > MOST_PARTITIONS {
            Err(Problem::TooManyPartitions { limit: MOST_PARTITIONS as u64 })
        } else {
            Ok(())
        }
    }
}
