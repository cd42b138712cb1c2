//! Reads delete files and deletion vectors, to find the positions of a data file's deleted rows.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use roaring::RoaringTreemap;

use super::deletes::{DeleteFile, DeleteKind, PATH_FIELD};
use super::metadata::IcebergMetadata;
use super::schema::IcebergSchema;
use super::snapshot::LiveEntries;
use crate::formats::cells;
use crate::formats::delta::framed_bitmap;
use crate::formats::parquet::{Lookup, Projection, TextArrays, read_footers};
use crate::model::{Column, Error, FileError, IcebergError, NoProgress, Type, Value, limits};
use crate::storage::{FileId, Read, Source};

/// Past this many rows of delete files in memory, they are dropped, and read again when they are needed.
const MOST_ROWS_KEPT: u64 = 5_000_000;

type RowKey = Vec<Option<Value<'static>>>;

enum DeleteContents {
    /// By the recorded path of each data file.
    Positions(HashMap<Vec<u8>, RoaringTreemap>),
    Keys(HashSet<RowKey>),
}

/// The delete files that have been read, and their rows in all.
#[derive(Default)]
pub struct DeleteCache(RefCell<(HashMap<usize, Rc<DeleteContents>>, u64)>);

pub struct DeleteReader<'a> {
    pub source: &'a Source,
    pub metadata: &'a IcebergMetadata,
    pub live: &'a LiveEntries,
    /// Where each delete file is.
    pub listed: &'a [Option<FileId>],
    pub cache: &'a DeleteCache,
}

impl DeleteReader<'_> {
    /// Gives `visit` each row's values. `if_absent` is each column's value in a file that lacks it.
    async fn each_row(
        &self,
        file: FileId,
        columns: &[Column],
        if_absent: RowKey,
        visit: &mut dyn FnMut(RowKey),
    ) -> Result<(), Error> {
        let failed = |error: FileError| error.at(&self.source.paths()[file]);
        let mismatch = |column: &Column| failed(FileError::ColumnMismatch(column.name()));
        let footer = read_footers(self.source, &[file], &NoProgress).await?.remove(0).map_err(failed)?;
        let field = |column| match footer.fields.find(column) {
            Lookup::Found(field) => Ok(Some(field)),
            Lookup::Absent => Ok(None),
            Lookup::Unknown => Err(mismatch(column)),
        };
        let fields = columns.iter().map(field).collect::<Result<Vec<_>, _>>()?;
        let leaves = fields.iter().flatten().flat_map(|field| field.leaves_to_read.clone()).collect();
        let wanted = Projection { footer: &footer, leaves, groups: 0..footer.groups().len() };
        let mut fetched = self.source.read_ahead(wanted.reads());
        for group in wanted.groups.clone() {
            for batch in wanted.fetch(group, &mut fetched).await.map_err(failed)?.batches(u64::MAX, TextArrays::Plain) {
                let (_, batch) = batch.map_err(failed)?;
                let read = columns.iter().zip(&fields).map(|(column, field)| {
                    let values = |array| cells::of_column(&array, column);
                    field
                        .map(|it| cells::descend(&batch, &it.path).and_then(values).ok_or_else(|| mismatch(column)))
                        .transpose()
                });
                let read = read.collect::<Result<Vec<_>, _>>()?;
                for row in 0..batch.num_rows() {
                    let cells = read.iter().zip(&if_absent);
                    visit(
                        cells
                            .map(|(all, other)| {
                                all.as_ref().map_or(other.clone(), |it| it.get(row).map(Value::into_owned))
                            })
                            .collect(),
                    );
                }
            }
        }
        Ok(())
    }

    /// The columns with these ids. One that was dropped since is still compared.
    fn key_columns(&self, ids: &[i64], of: &DeleteFile) -> Result<Vec<Column>, Error> {
        let find = |read: &IcebergSchema, id| read.column_of(id).map(|column| read.schema[column].clone());
        let column = |id: &i64| {
            let mut earlier = self.metadata.list("schemas").iter().rev().map(|it| IcebergSchema::of(self.metadata, it));
            let found = find(&self.live.read, *id).or_else(|| earlier.find_map(|read| find(&read, *id)));
            found.filter(|it| it.ty.is_ordered()).ok_or_else(|| FileError::damaged("equality_ids").at(&of.path))
        };
        ids.iter().map(column).collect()
    }

    async fn contents(&self, index: usize, file: FileId) -> Result<Rc<DeleteContents>, Error> {
        if let Some(known) = self.cache.0.borrow().0.get(&index) {
            return Ok(known.clone());
        }
        let delete = &self.live.deletes.files[index];
        let contents = Rc::new(match &delete.kind {
            _ if !delete.is_parquet => return Err(IcebergError::DeletesNotParquet(delete.path.clone()).into()),
            DeleteKind::Equality(ids) => {
                let (columns, mut keys) = (self.key_columns(ids, delete)?, HashSet::new());
                self.each_row(file, &columns, vec![None; ids.len()], &mut |key| _ = keys.insert(key)).await?;
                DeleteContents::Keys(keys)
            }
            _ => {
                let columns = [("file_path", Type::String, PATH_FIELD), ("pos", Type::Long, PATH_FIELD - 1)].map(
                    |(name, ty, id)| {
                        let path = vec![name.to_owned()];
                        Column {
                            field_id: Some(id as i32),
                            mapped_paths: Some(vec![path.clone()]),
                            ..Column::new(path, ty)
                        }
                    },
                );
                let mut positions = HashMap::<_, RoaringTreemap>::new();
                let mut add = |row: RowKey| {
                    if let Ok([Some(Value::Bytes(path)), Some(Value::Number(position))]) = <[_; 2]>::try_from(row) {
                        positions.entry(path.into_owned()).or_default().insert(position as u64);
                    }
                };
                self.each_row(file, &columns, vec![None; 2], &mut add).await?;
                DeleteContents::Positions(positions)
            }
        });
        let (kept, rows) = &mut *self.cache.0.borrow_mut();
        if *rows > MOST_ROWS_KEPT {
            (*kept, *rows) = Default::default();
        }
        kept.insert(index, contents.clone());
        *rows = rows.saturating_add(delete.rows);
        Ok(contents)
    }

    async fn vector(&self, delete: &DeleteFile, file: FileId, range: &Range<u64>) -> Result<RoaringTreemap, Error> {
        let path = &self.source.paths()[file];
        let damaged = || FileError::damaged("deletion vector").at(path);
        let range =
            Some(range.clone()).filter(|it| it.end - it.start <= limits::DELETION_VECTOR_BYTES).ok_or_else(damaged)?;
        let bytes = self.source.read_one(Read { file, range }).await.map_err(|error| error.at(path))?;
        bytes.get(4..).and_then(framed_bitmap).filter(|it| it.len() == delete.rows).ok_or_else(damaged)
    }

    /// `data` is where the data file is, and `if_absent` gives its value of a column that it lacks.
    pub async fn deleted_rows(
        &self,
        file: usize,
        data: FileId,
        if_absent: &dyn Fn(&Column) -> Option<Value<'static>>,
    ) -> Result<RoaringTreemap, Error> {
        let (path, own, mut deleted) = (self.live.path(file), &self.live.files[file], RoaringTreemap::new());
        let mut by_ids = HashMap::<&[i64], (&DeleteFile, Vec<Rc<DeleteContents>>)>::new();
        for index in self.live.deletes.applying(path, own.partition, own.sequence_number) {
            let delete = &self.live.deletes.files[index];
            let listed = self.listed[index].ok_or_else(|| FileError::Absent.at(&delete.path))?;
            match &delete.kind {
                DeleteKind::Vector(range) => deleted |= self.vector(delete, listed, range).await?,
                DeleteKind::Equality(ids) => {
                    by_ids.entry(ids).or_insert((delete, Vec::new())).1.push(self.contents(index, listed).await?)
                }
                DeleteKind::Positions => {
                    if let DeleteContents::Positions(all) = &*self.contents(index, listed).await? {
                        deleted.extend(all.get(path.as_bytes()).into_iter().flatten());
                    }
                }
            }
        }
        for (ids, (delete, all)) in by_ids {
            let (columns, mut position) = (self.key_columns(ids, delete)?, 0);
            let mut test = |key: RowKey| {
                let is_deleted =
                    all.iter().any(|it| matches!(&**it, DeleteContents::Keys(keys) if keys.contains(&key)));
                deleted.extend(is_deleted.then_some(position));
                position += 1;
            };
            self.each_row(data, &columns, columns.iter().map(if_absent).collect(), &mut test).await?;
        }
        Ok(deleted)
    }
}
