//! Turns containers' bounds into the marks of one row of a panel.

use super::axis::Axis;
use super::scene::{Mark, MarkShape};
use crate::model::{Bounds, ColumnBounds, Nulls, StatsReading, Value};
use crate::skipping::ScanStatus;

const CELLS: usize = 200;
const SHADES: usize = 6;

#[inline(always)]
fn extent(all: Option<&ColumnBounds>, container: usize, axis: &Axis) -> (MarkShape, f32, f32) {
    let Some(all) = all else { return (MarkShape::NoStatistics, 0.0, 1.0) };
    if let Some((ends, Nulls::None | Nulls::Some | Nulls::Maybe, _)) = all.numbers(container, StatsReading::Proven) {
        let (low, high) = (Value::Number(ends[0].into()), Value::Number(ends[1].into()));
        return (MarkShape::Range, axis.position(&low) - axis.overhang(), axis.position(&high) + axis.overhang());
    }
    let Bounds { low, high, nulls, .. } = all.get(container, StatsReading::Proven);
    match (low, high) {
        _ if nulls == Nulls::All => (MarkShape::OnlyNulls, 0.0, 1.0),
        (None, None) => (MarkShape::NoStatistics, 0.0, 1.0),
        (low, high) => (
            MarkShape::Range,
            low.map_or(0.0, |low| axis.position(&low) - axis.overhang()),
            high.map_or(1.0, |high| axis.position(&high) + axis.overhang()),
        ),
    }
}

/// The marks of one row. Several containers in a row are shaded by how many cover each cell, since one bar around them
/// all would show overlap that is not there. More important statuses come last, so they are drawn on top.
#[inline(never)]
pub fn marks(
    row: u16,
    members: &[usize],
    bounds: Option<&ColumnBounds>,
    statuses: &[ScanStatus],
    axis: &Axis,
) -> Vec<Mark> {
    if let [container] = *members {
        let (shape, from, to) = extent(bounds, container, axis);
        return vec![Mark { row, from, to, status: statuses[container], shape, shade: 1.0 }];
    }
    // In the order of their keys.
    let mut changes: Vec<((ScanStatus, MarkShape), Vec<i32>)> = Vec::new();
    for &container in members {
        let (shape, from, to) = extent(bounds, container, axis);
        let cell = |position: f32| ((position * CELLS as f32) as usize).min(CELLS - 1);
        let key = (statuses[container], shape);
        let index = changes.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            let index = changes.partition_point(|(known, _)| *known < key);
            changes.insert(index, (key, vec![0; CELLS + 1]));
            index
        });
        let changes = &mut changes[index].1;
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
