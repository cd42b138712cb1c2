//! A table as it would be: its files and row groups as [`Zones`], with what each stands for.

use std::collections::BTreeMap;

use super::arrangement::{Arrangement, Piece};
use super::bounds::{Part, bounds_of};
use super::clause::Layout;
use super::key::Transform;
use super::population::Population;
use super::profile::Partitions;
use super::sizes::Sizes;
use super::trial::Basis;
use crate::model::{Bounds, Cause, Certainty, ColumnId, Readings, Schema, Type, Value, Zones};

/// Delta logs only so many characters of a text bound.
const PREFIX_LENGTH: usize = 32;

pub struct Simulation {
    pub basis: Basis,
    pub schema: Schema,
    /// Rows and bytes are those of one copy. Bytes are estimated whatever the basis.
    pub files: Zones,
    pub partitions: Partitions,
    /// Empty if every file is one row group, or if they are not known.
    pub(super) groups: Zones,
    pub(super) file_of_group: Vec<usize>,
    pub(super) more_values: BTreeMap<ColumnId, f64>,
    /// Today's bytes that are rewritten, and what they become.
    pub replaced_bytes: u64,
    pub written_bytes: u64,
}

/// What rounding leaves over goes to the next piece, so that they add up to the table's rows.
fn whole_rows(pieces: &[Piece]) -> impl Iterator<Item = u64> {
    pieces.iter().scan(0.0, |left_over: &mut f64, piece| {
        let whole = (piece.real_rows + *left_over).round();
        *left_over += piece.real_rows - whole;
        Some(whole.max(1.0) as u64)
    })
}

impl Simulation {
    pub fn rows(&self) -> f64 {
        (0..self.files.len())
            .map(|file| self.files.rows[file].unwrap_or(0) as f64 * self.partitions.copies_of_file(file))
            .sum()
    }

    /// The zones get bounds for `columns`.
    pub(super) fn of(
        population: &Population,
        layout: &Layout,
        arrangement: Arrangement,
        sizes: &Sizes,
        columns: &[ColumnId],
        schema: Schema,
        basis: Basis,
    ) -> Simulation {
        let part = |column: ColumnId| match layout.keys.iter().find(|key| key.column == column).map(|key| key.transform)
        {
            Some(Transform::Identity) => Part::Partition,
            Some(Transform::Period(_)) => Part::Key,
            // Only a sort's first column is in order throughout.
            _ if layout.inside.columns().first() == Some(&column) => Part::Key,
            _ => Part::Other,
        };
        let zones = |pieces: &[Piece], is_logged: bool| {
            let of_column = |&column: &ColumnId| {
                let bounds = bounds_of(&population.extract[column], part(column), &arrangement.order, pieces);
                let is_cut = is_logged && schema[column].ty == Type::String && !schema.is_partition(column);
                let is_empty_text = |bounds: &Bounds| {
                    schema.is_partition(column) && bounds.high.as_ref().and_then(Value::as_bytes) == Some(&[])
                };
                let readings = |bounds| match bounds {
                    _ if is_cut => as_logged(bounds),
                    _ if is_empty_text(&bounds) => Bounds::constant(None).into(),
                    _ => bounds.into(),
                };
                (column, bounds.map(readings).collect())
            };
            Zones {
                rows: whole_rows(pieces).map(Some).collect(),
                bytes: pieces.iter().map(|piece| sizes.file_bytes(piece.real_rows)).collect(),
                columns: columns.iter().map(of_column).collect(),
            }
        };
        let (files, groups) = (zones(&arrangement.files, true), zones(&arrangement.groups, false));
        let (keys, copies) = arrangement.partitions.into_iter().unzip();
        let partitions = Partitions {
            counted: None,
            count_certainty: basis.certainty(),
            size_certainty: basis.certainty().and(Certainty::Estimate(Cause::Rewrite)),
            by: layout.keys.clone(),
            keys,
            copies,
            of_file: arrangement.files.iter().map(|file| file.parent).collect(),
            file_copies: arrangement.files.iter().map(|file| file.copies).collect(),
        };
        let file_of_group = arrangement.groups.iter().map(|group| group.parent).collect();
        let written_bytes = partitions.profile(&files).bytes.value;
        Simulation {
            basis,
            schema,
            files,
            partitions,
            groups,
            file_of_group,
            more_values: population.more_values.clone(),
            replaced_bytes: 0,
            written_bytes,
        }
    }
}

fn as_logged(proven: Bounds<'_>) -> Readings<'_> {
    let prefix = |end: &Option<Value>| {
        let text = end.as_ref()?.as_text()?;
        Some(text[..text.char_indices().nth(PREFIX_LENGTH)?.0].to_owned())
    };
    let low = prefix(&proven.low).map(Value::text).or(proven.low.clone());
    let high = prefix(&proven.high).map(|prefix| Value::above_prefix(prefix.as_bytes())).or(proven.high.clone());
    Readings { recorded: Bounds { low, high, ..proven }, proven }
}
