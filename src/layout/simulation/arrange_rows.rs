//! Arranges the rows of one layout, in any worker.

use std::collections::BTreeMap;

use futures::FutureExt;
use serde::{Deserialize, Serialize};

use super::arrangement::{Arrangement, CutSizes};
use super::simulator::BYTES_PER_ROW;
use crate::layout::sampling::{RankedColumns, ScaledSample};
use crate::model::time::TimeZone;
use crate::model::{NoProgress, Subtask, SubtaskKind, packed};
use crate::sql::Layout;

#[derive(Serialize, Deserialize)]
pub struct ArrangeRows {
    /// It has only the layout's columns.
    sample: ScaledSample,
    layout: Layout,
    cuts: CutSizes,
    #[serde(with = "packed::zone")]
    zone: TimeZone,
}

impl ArrangeRows {
    pub(super) fn new(sample: &ScaledSample, layout: &Layout, cuts: &CutSizes, zone: &TimeZone) -> ArrangeRows {
        let mut columns = BTreeMap::new();
        columns.extend(layout.columns().into_iter().map(|column| (column, sample.ranked.columns[&column].clone())));
        let sample = ScaledSample { ranked: RankedColumns { columns, ..sample.ranked.clone() }, ..sample.clone() };
        ArrangeRows { sample, layout: layout.clone(), cuts: cuts.clone(), zone: zone.clone() }
    }
}

impl Subtask for ArrangeRows {
    const KIND: SubtaskKind = SubtaskKind::Arrangement;
    type Output = Arrangement;

    /// With the memory for sorting, since a worker keeps what it has once needed.
    fn bytes(&self) -> u64 {
        let of_columns = self.sample.ranked.columns.values().map(|column| 4 * column.codes.len() + 9 * column.distinct);
        of_columns.sum::<usize>() as u64 + BYTES_PER_ROW * self.sample.ranked.len as u64
    }

    /// A job without progress never waits, and is never cancelled.
    fn run(self) -> impl Iterator<Item = Arrangement> {
        let ArrangeRows { sample, layout, cuts, zone } = &self;
        Arrangement::of(sample, layout, cuts, zone, &NoProgress).now_or_never().and_then(Result::ok).into_iter()
    }
}
