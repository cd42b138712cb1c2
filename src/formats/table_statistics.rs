//! Loads a table's bounds and footers as they are needed.

use std::rc::Rc;

use super::footer_cache::FooterNeeds;
use super::parquet::{Footer, each_footer};
use super::table::Table;
use crate::model::time::TimeZone;
use crate::model::{
    BothReadings, Bounds, Column, ColumnBounds, ColumnId, ContainerStats, Error, FileError, Job, Schema, Task,
};

/// Past this many bounds (files times columns), loading a column evicts the columns that are not in use.
const MOST_BOUNDS_KEPT: usize = 6_000_000;

fn columns_of(schema: &Schema, ids: impl IntoIterator<Item = ColumnId>) -> Vec<&Column> {
    ids.into_iter().filter_map(|id| schema.columns.get(id)).collect()
}

/// What footers are wanted for, besides the statistics of the columns that are loaded.
#[derive(Clone, Copy)]
pub enum FooterUse<'a> {
    Statistics,
    /// The size of these columns together, or else of all.
    Sizes(Option<&'a [ColumnId]>),
    /// The statistics or the rows of these columns.
    Columns(&'a [ColumnId]),
    Everything,
}

impl Table {
    /// The format gives no bounds of such a column: a file's are those of its row groups together.
    fn has_bounds_in_footers(&self, column: ColumnId) -> bool {
        !self.has_file_statistics() && !self.schema.is_partition(column)
    }

    /// The statistics of `columns` for `files`, which are in ascending order. The result is not cached.
    pub async fn some_files(
        &self,
        files: &[usize],
        columns: &[ColumnId],
        job: &dyn Job,
    ) -> Result<ContainerStats, Error> {
        let mut bounds = self.format.bounds(columns, Some(files), &TimeZone::UTC, job).await?;
        let stored = Vec::from_iter((0..columns.len()).filter(|index| self.has_bounds_in_footers(columns[*index])));
        if !stored.is_empty() {
            let mut of_files = vec![Vec::<Bounds>::new(); files.len()];
            let of_footer =
                |footer: &Footer| stored.iter().map(|it| footer.file_bounds(&self.schema[columns[*it]])).collect();
            self.each_whole_footer(files, job, &mut |position, footer| of_files[position] = of_footer(footer)).await?;
            for (slot, index) in stored.into_iter().enumerate() {
                bounds[index] =
                    of_files.iter().map(|all| all.get(slot).map(Bounds::borrowed).unwrap_or_default()).collect();
            }
        }
        Ok(ContainerStats {
            rows: files.iter().map(|file| self.files.rows[*file]).collect(),
            bytes: files.iter().map(|file| self.files.bytes[*file]).collect(),
            columns: columns.iter().copied().zip(bounds).collect(),
        })
    }

    /// Makes these columns' bounds available in [`Table::files`].
    pub async fn load_columns(&mut self, columns: &[ColumnId], zone: &TimeZone, job: &dyn Job) -> Result<(), Error> {
        if self.zone != *zone {
            self.files.columns.retain(|column, _| !self.schema.partition_columns.contains(column));
            self.zone = zone.clone();
        }
        let mut missing: Vec<ColumnId> =
            columns.iter().copied().filter(|column| !self.files.columns.contains_key(column)).collect();
        missing.sort_unstable();
        missing.dedup();
        if missing.is_empty() {
            return Ok(());
        }
        if (self.files.columns.len() + missing.len()).saturating_mul(self.files.len()) > MOST_BOUNDS_KEPT
            || self.footers.is_over_budget()
        {
            self.files
                .columns
                .retain(|column, _| columns.contains(column) || self.schema.partition_field(*column).is_some());
        }
        if self.group_bounds.is_full() || self.footers.is_over_budget() {
            self.group_bounds.retain(|column| columns.contains(column));
        }
        let mut loaded = self.format.bounds(&missing, None, zone, job).await?;
        let all = Vec::from_iter(0..self.files.len());
        if missing.iter().any(|column| self.has_bounds_in_footers(*column)) {
            self.load_footers(&all, FooterUse::Columns(&missing), job).await?;
            for (bounds, &column) in loaded.iter_mut().zip(&missing).filter(|(_, it)| self.has_bounds_in_footers(**it))
            {
                for &file in &all {
                    self.push_file_bounds(file, column, bounds)?;
                    job.pause(Task::Statistics.at(file, all.len())).await?;
                }
            }
        }
        self.files.columns.extend(missing.into_iter().zip(loaded));
        Ok(())
    }

    /// Adds the bounds of a file's row groups together.
    #[inline(never)]
    fn push_file_bounds(&self, file: usize, column: ColumnId, all: &mut ColumnBounds) -> Result<(), Error> {
        let (footer, mut whole) = (self.footer(file).map_err(|error| error.at(self.path(file)))?, None);
        self.group_bounds.each((file, footer), (column, &self.schema[column]), &mut |group| match &mut whole {
            None => whole = Some(Bounds::copy_of(&group.proven)),
            Some(whole) => whole.cover(&group.proven),
        });
        all.push(whole.unwrap_or(Bounds::constant(None)));
        Ok(())
    }

    /// Those of `files` whose footers are available but have never been read.
    pub fn unopened(&self, files: impl Iterator<Item = usize>) -> Vec<usize> {
        files.filter(|file| self.has_footer(*file) && !self.footers.was_read(*file)).collect()
    }

    pub async fn load_footers(&mut self, files: &[usize], wanted: FooterUse<'_>, job: &dyn Job) -> Result<(), Error> {
        let at_hand = files.iter().filter(|file| self.has_footer(**file));
        let listed = Vec::from_iter(at_hand.filter_map(|file| Some((*file, self.listed_as(*file)?))));
        let (schema, loaded) = (&*self.schema, || self.files.columns.keys().copied());
        let mut needs = FooterNeeds { columns: columns_of(schema, loaded()), ..FooterNeeds::default() };
        match wanted {
            FooterUse::Statistics => {}
            FooterUse::Sizes(selected) => needs.selected = selected.map(|ids| columns_of(schema, ids.iter().copied())),
            FooterUse::Columns(ids) => needs.columns.extend(columns_of(schema, ids.iter().copied())),
            FooterUse::Everything => needs.is_whole = true,
        }
        let lasting = FooterNeeds { columns: columns_of(schema, loaded()), ..FooterNeeds::default() };
        self.footers.load(&self.source, &listed, [&needs, &lasting], job).await
    }

    pub fn footer(&self, file: usize) -> Result<&Rc<Footer>, FileError> {
        self.footers.get(file)
    }

    /// Gives `visit` the position and the whole footer of each of `files`, in any order. One that must be read again is
    /// not kept.
    pub async fn each_whole_footer(
        &self,
        files: &[usize],
        job: &dyn Job,
        visit: &mut dyn FnMut(usize, &Footer),
    ) -> Result<(), Error> {
        let (mut positions, mut listed) = (Vec::new(), Vec::new());
        for (position, footer) in files.iter().enumerate().filter_map(|(at, file)| Some((at, self.footer(*file).ok()?)))
        {
            if footer.is_whole() {
                visit(position, footer);
            } else {
                positions.push(position);
                listed.push(footer.file);
            }
        }
        let mut failure = None;
        let mut read = |index: usize, footer: Result<Footer, FileError>| match footer {
            Ok(footer) => visit(positions[index], &footer),
            Err(error) => failure = Some(error.at(self.path(files[positions[index]]))),
        };
        each_footer(&self.source, &listed, job, &mut read).await?;
        failure.map_or(Ok(()), Err)
    }

    /// `None` until every footer has been read.
    pub fn row_group_count(&self) -> Option<u64> {
        (0..self.files.len()).map(|file| Some(self.footer(file).ok()?.groups().len() as u64)).sum()
    }

    /// A file's row groups, with their bounds for `columns` narrowed by the file's. The columns must be loaded.
    pub fn row_groups(&self, file: usize, columns: &[ColumnId]) -> Result<ContainerStats, FileError> {
        let footer = self.footer(file)?;
        let mut groups = footer.row_groups();
        for column in columns.iter().copied().chain(self.schema.partition_field_ids()) {
            let whole = self.files.bounds(file, column);
            let bounds = if self.schema.is_partition(column) {
                std::iter::repeat_n(whole, groups.len()).collect()
            } else {
                let is_discredited = self.files.columns.get(&column).is_some_and(|all| all.is_discredited(file));
                let mut bounds = ColumnBounds::with_capacity(groups.len());
                self.group_bounds.each((file, footer), (column, &self.schema[column]), &mut |group| {
                    let proven = if is_discredited { whole.borrowed() } else { group.proven.within(whole.borrowed()) };
                    bounds.push(BothReadings { proven, recorded: group.recorded });
                });
                bounds
            };
            groups.columns.insert(column, bounds);
        }
        Ok(groups)
    }
}
