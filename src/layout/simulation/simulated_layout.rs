//! A simulated layout, with the margin of error of a sample's figures.

use super::reads::QueryReads;
use super::simulated_table::SimulatedTable;
use crate::model::Figure;
use crate::pruning::PruningPlan;

/// The margin assumes at least this many files. With fewer, each holds so many sampled rows that its size adds no
/// error.
pub const FEWEST_UNCERTAIN_PIECES: usize = 50;

/// A simulated layout. With a sample, it is simulated again on half the rows to estimate the margin of error.
pub struct SimulatedLayout {
    pub simulation: SimulatedTable,
    pub(super) on_half: Option<(SimulatedTable, usize)>,
}

impl SimulatedLayout {
    pub fn reads(&self, plan: &PruningPlan, column_share: Figure<f64>) -> QueryReads {
        let share_in = |simulation: &SimulatedTable, reads: QueryReads| {
            reads.rows.unwrap_or_default().value as f64 / simulation.rows().max(1.0)
        };
        let reads = self.simulation.reads(plan, column_share);
        let margin = self.on_half.as_ref().map(|(half, sample_rows)| {
            let (share, pieces) =
                (share_in(&self.simulation, reads), self.simulation.files.len().max(FEWEST_UNCERTAIN_PIECES) as f64);
            // The sampling error in which rows were drawn and which files are read. One file at a range's end is added
            // below.
            let chance = 2.0 * (share * (1.0 - share) * (1.0 / *sample_rows as f64 + 0.25 / pieces)).sqrt();
            ((share - share_in(half, half.reads(plan, column_share))).abs()
                + chance
                + (1.0 / pieces).min(share).min(1.0 - share).max(0.0))
            .min(1.0)
        });
        QueryReads { share: Figure { margin, ..reads.share }, ..reads }
    }
}
