//! A simulated table: its files and row groups as [`ContainerStats`], with how many real ones each represents.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::arrangement::{Arrangement, RowRange};
use super::bounds::{ColumnRole, RowsByPiece, bounds_of};
use super::profile::Partitions;
use super::sizes::SizeModel;
use super::widening::Reach;
use crate::layout::sampling::ScaledSample;
use crate::model::{BothReadings, Bounds, Cause, Certainty, ColumnId, ContainerStats, Schema, Type, Value};
use crate::sql::{Layout, Transform};

pub struct SimulatedTable {
    pub basis: Basis,
    pub schema: Schema,
    /// Rows and bytes are those of one copy. Bytes are estimated whatever the basis.
    pub files: ContainerStats,
    pub partitions: Partitions,
    /// Empty if every file is one row group, or if they are not known.
    pub(crate) groups: ContainerStats,
    pub(crate) file_of_group: Vec<usize>,
    /// From a sample: the files and the row groups again, with the narrowest and the widest bounds that they may have.
    pub(crate) range: Vec<[ContainerStats; 2]>,
    pub(crate) more_values: BTreeMap<ColumnId, f64>,
    /// The existing bytes that are rewritten, and the bytes written in their place.
    pub replaced_bytes: u64,
    pub written_bytes: u64,
}

/// Rounds each piece's row count, carrying the remainder to the next so that they add up to the table's rows.
fn whole_rows(pieces: &[RowRange]) -> impl Iterator<Item = u64> {
    pieces.iter().scan(0.0, |left_over: &mut f64, piece| {
        let whole = (piece.real_rows + *left_over).round();
        *left_over += piece.real_rows - whole;
        Some(whole.max(1.0) as u64)
    })
}

impl SimulatedTable {
    pub fn rows(&self) -> f64 {
        (0..self.files.len())
            .map(|file| self.files.rows[file].unwrap_or(0) as f64 * self.partitions.copies_of_file(file))
            .sum()
    }

    /// Builds the table's files and row groups, with bounds for `columns`. The first of `reaches` gives the estimate.
    pub(crate) fn of(
        scaled_sample: &ScaledSample,
        layout: &Layout,
        arrangement: Arrangement,
        sizes: &SizeModel,
        (columns, reaches): (&[ColumnId], &[Reach]),
        schema: Schema,
        basis: Basis,
    ) -> SimulatedTable {
        // Of a sort's keys, only the first is in order throughout.
        let ordered_keys = if layout.order.is_curve() { usize::MAX } else { 1 };
        let part = |column: ColumnId| match layout.keys.iter().find(|key| key.column == column).map(|key| key.transform)
        {
            Some(Transform::Identity) => ColumnRole::Partition,
            Some(Transform::Period(_) | Transform::Truncate(_)) => ColumnRole::Key,
            _ if layout.order.columns().iter().take(ordered_keys).any(|key| *key == column) => ColumnRole::Key,
            _ => ColumnRole::Other,
        };
        let containers = |pieces: &[RowRange], is_logged: bool| {
            let mut all = Vec::from_iter(reaches.iter().map(|_| ContainerStats {
                rows: whole_rows(pieces).map(Some).collect(),
                bytes: pieces.iter().map(|piece| sizes.file_bytes(piece.real_rows)).collect(),
                columns: Default::default(),
            }));
            let with_rows = RowsByPiece::new(&arrangement.order, pieces, columns.len());
            for &column in columns {
                let bounds = bounds_of(&scaled_sample.ranked[column], part(column), &with_rows, reaches);
                let is_cut = is_logged && schema[column].ty == Type::String && !schema.is_partition(column);
                let is_unrecorded = is_logged && schema.format.has_hidden_partitions() && !schema[column].indexed;
                let is_empty_text = |bounds: &Bounds| {
                    schema.is_partition(column) && bounds.high.as_ref().and_then(Value::as_bytes) == Some(&[])
                };
                let readings = |bounds| match bounds {
                    _ if is_unrecorded => Bounds::default().into(),
                    _ if is_cut => as_logged(bounds, schema.format.prefix_length()),
                    _ if is_empty_text(&bounds) => Bounds::constant(None).into(),
                    _ => bounds.into(),
                };
                for (containers, bounds) in all.iter_mut().zip(bounds) {
                    containers.columns.insert(column, bounds.into_iter().map(readings).collect());
                }
            }
            for (id, key) in layout.keys.iter().filter_map(|key| key.field_id(&schema)).zip(0..).filter(|_| is_logged) {
                let value = |file: &RowRange| Bounds::constant(arrangement.partitions[file.parent].0[key].clone());
                all.iter_mut().for_each(|files| _ = files.columns.insert(id, pieces.iter().map(value).collect()));
            }
            all.into_iter()
        };
        let mut all = containers(&arrangement.files, true).zip(containers(&arrangement.groups, false));
        let ((files, groups), range) = (all.next().unwrap_or_default(), all.map(<[_; 2]>::from).collect());
        let (keys, copies) = arrangement.partitions.into_iter().unzip();
        let partitions = Partitions {
            counted: None,
            count_certainty: basis.certainty(),
            // Spark cuts a curve by a random sample of the rows.
            order_certainty: Certainty::Estimate(Cause::Rewrite).when(layout.order.is_curve()),
            size_certainty: basis.certainty().and(Certainty::Estimate(Cause::Rewrite)),
            by: layout.keys.clone(),
            keys,
            copies,
            of_file: arrangement.files.iter().map(|file| file.parent).collect(),
            file_copies: arrangement.files.iter().map(|file| file.copies).collect(),
        };
        let file_of_group = arrangement.groups.iter().map(|group| group.parent).collect();
        let written_bytes = partitions.profile(&files).bytes.value;
        SimulatedTable {
            basis,
            schema,
            files,
            partitions,
            groups,
            file_of_group,
            range,
            more_values: scaled_sample.more_values.clone(),
            replaced_bytes: 0,
            written_bytes,
        }
    }
}

fn as_logged(proven: Bounds<'_>, prefix_length: usize) -> BothReadings<'_> {
    let prefix = |end: &Option<Value>| {
        let text = end.as_ref()?.as_text()?;
        Some(text[..text.char_indices().nth(prefix_length)?.0].to_owned())
    };
    let low = prefix(&proven.low).map(Value::text).or(proven.low.clone());
    let high = prefix(&proven.high).map(|prefix| Value::above_prefix(prefix.as_bytes())).or(proven.high.clone());
    BothReadings { recorded: Bounds { low, high, ..proven }, proven }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Counts come from all the rows. Bytes are estimated whatever the basis.
    Exact,
    /// From the files' sizes and bounds, with no rows.
    Statistics,
    /// From all the rows, but some simulated files represent several.
    Estimated,
    /// From a sample of the rows.
    Sampled,
}

impl Basis {
    /// The certainty of the counts. Sizes in bytes are estimates on any basis.
    pub fn certainty(self) -> Certainty {
        match self {
            Basis::Exact => Certainty::Exact,
            Basis::Statistics | Basis::Estimated => Certainty::Estimate(Cause::Rewrite),
            Basis::Sampled => Certainty::Estimate(Cause::Sample),
        }
    }
}
