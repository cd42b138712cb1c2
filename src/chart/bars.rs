//! Turns containers' bounds into the marks of one row of a panel.

use std::collections::BTreeMap;

use super::axis::Axis;
use super::scene::{Mark, MarkShape};
use crate::model::{Bounds, ColumnId, ContainerStats, Nulls};
use crate::skipping::ScanStatus;

const CELLS: usize = 200;
const SHADES: usize = 6;

fn extent(bounds: &Bounds, axis: &Axis) -> (MarkShape, f32, f32) {
    match (&bounds.low, &bounds.high) {
        _ if bounds.nulls == Nulls::All => (MarkShape::OnlyNulls, 0.0, 1.0),
        (None, None) => (MarkShape::NoStatistics, 0.0, 1.0),
        (low, high) => (
            MarkShape::Range,
            low.as_ref().map_or(0.0, |low| axis.position(low) - axis.overhang()),
            high.as_ref().map_or(1.0, |high| axis.position(high) + axis.overhang()),
        ),
    }
}

/// The marks of one row. Several containers in a row are shaded by how many cover each cell, since one bar around them
/// all would show overlap that is not there. More important statuses come last, so they are drawn on top.
pub fn marks(
    row: u16,
    members: &[usize],
    containers: &ContainerStats,
    column: ColumnId,
    statuses: &[ScanStatus],
    axis: &Axis,
) -> Vec<Mark> {
    if let [container] = *members {
        let (shape, from, to) = extent(&containers.bounds(container, column), axis);
        return vec![Mark { row, from, to, status: statuses[container], shape, shade: 1.0 }];
    }
    let mut changes: BTreeMap<(ScanStatus, MarkShape), [i32; CELLS + 1]> = BTreeMap::new();
    for &container in members {
        let (shape, from, to) = extent(&containers.bounds(container, column), axis);
        let cell = |position: f32| ((position * CELLS as f32) as usize).min(CELLS - 1);
        let changes = changes.entry((statuses[container], shape)).or_insert([0; CELLS + 1]);
        changes[cell(from)] += 1;
        changes[cell(to) + 1] -= 1;
    }
    let mut marks = Vec::new();
    for ((status, shape), changes) in changes {
        let (mut covering, mut start) = (0, 0);
        let shades = changes[..CELLS].iter().map(|change| {
            covering += change;
            (covering.max(0) as usize * SHADES).div_ceil(members.len())
        });
        for run in shades.collect::<Vec<_>>().chunk_by(PartialEq::eq) {
            let [from, to] = [start, start + run.len()].map(|cell| cell as f32 / CELLS as f32);
            marks.extend((run[0] > 0).then_some(Mark {
                row,
                from,
                to,
                status,
                shape,
                shade: run[0] as f32 / SHADES as f32,
            }));
            start += run.len();
        }
    }
    marks
}
