//! Simulates one layout, from rows or from statistics, and tells how far to trust it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::arrangement::{Arrangement, Cuts};
use super::clause::{Inside, Layout};
use super::key::Key;
use super::lab::Experiment;
use super::population::Population;
use super::reads::Reads;
use super::regroup::regroup;
use super::simulation::Simulation;
use super::sizes::Sizes;
use super::thresholds::CUBE_BYTES;
use super::writing::FileLimit;
use crate::model::{Cause, Certainty, Figure, FileFault, Problem};
use crate::prune::Plan;

const MOST_TRIALS_KEPT: usize = 16;
/// With fewer files, each holds so many sampled rows that it is no less certain for being large.
const FEWEST_UNCERTAIN_PIECES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Counts come from all the rows. Bytes are estimated whatever the basis.
    Exact,
    /// From the files' sizes and bounds, with no rows.
    Statistics,
    /// From all the rows, but with some files standing for others.
    Estimated,
    /// From rows that stand for more.
    Sampled,
}

impl Basis {
    /// Of the counts. Sizes in bytes are estimates on any basis.
    pub fn certainty(self) -> Certainty {
        match self {
            Basis::Exact => Certainty::Exact,
            Basis::Statistics | Basis::Estimated => Certainty::Estimate(Cause::Rewrite),
            Basis::Sampled => Certainty::Estimate(Cause::Sample),
        }
    }
}

/// A layout, simulated. A sample's is simulated again on half its rows, which shows how far it can be trusted.
pub struct Trial {
    pub simulation: Simulation,
    on_half: Option<(Simulation, usize)>,
}

impl Trial {
    pub fn reads(&self, plan: &Plan, column_share: Figure<f64>) -> Reads {
        let share_in = |simulation: &Simulation, reads: Reads| {
            reads.rows.unwrap_or_default().value as f64 / simulation.rows().max(1.0)
        };
        let reads = self.simulation.reads(plan, column_share);
        let margin = self.on_half.as_ref().map(|(half, sample_rows)| {
            let (share, pieces) =
                (share_in(&self.simulation, reads), self.simulation.files.len().max(FEWEST_UNCERTAIN_PIECES) as f64);
            // Chance in which rows were drawn and in which pieces are read, and a piece at either end of a range.
            let chance = 2.0 * (share * (1.0 - share) * (1.0 / *sample_rows as f64 + 0.25 / pieces)).sqrt();
            ((share - share_in(half, half.reads(plan, column_share))).abs()
                + chance
                + (1.0 / pieces).min(share).min(1.0 - share).max(0.0))
            .min(1.0)
        });
        Reads { share: Figure { margin, ..reads.share }, ..reads }
    }
}

impl Experiment<'_> {
    pub async fn trial(&mut self, layout: &Layout) -> Result<Rc<Trial>, Problem> {
        let has_bounds =
            |trial: &Trial| self.columns.iter().all(|column| trial.simulation.files.columns.contains_key(column));
        if let Some((.., trial)) = self
            .lab
            .trials
            .iter()
            .find(|(old, writing, trial)| old == layout && *writing == self.writing && has_bounds(trial))
        {
            return Ok(trial.clone());
        }
        let trial = match self.writing.limit {
            FileLimit::Bytes(target)
                if !self.has_rows() || (layout.inside == Inside::Compacted && !self.is_scaled()) =>
            {
                self.table
                    .load_columns(&[self.columns.clone(), layout.columns()].concat(), &self.writing.zone, self.job)
                    .await?;
                let simulation = regroup(self.table, layout, &self.columns, target, &self.writing.zone)
                    .ok_or(Problem::LayoutNeedsRows)?;
                Rc::new(Trial { simulation, on_half: None })
            }
            _ => Rc::new(self.trial_on_rows(layout).await?),
        };
        self.lab.trials.insert(0, (layout.clone(), self.writing.clone(), trial.clone()));
        self.lab.trials.truncate(MOST_TRIALS_KEPT);
        Ok(trial)
    }

    async fn trial_on_rows(&mut self, layout: &Layout) -> Result<Trial, Problem> {
        let (population, specimen) = (self.population(&layout.columns()).await?, self.specimen().await?);
        let file_rows = self.file_rows().await?;
        let is_in_place = self.table.schema.format.is_transactional() && layout.keys == Key::all_of(&self.table.schema);
        let counted = self.counted(&layout.keys).filter(|_| !self.is_scaled()).cloned();
        let cuts = Cuts {
            file_rows,
            partitions: counted.as_ref().map(|counted| counted.partitions),
            optimized_rows: match self.writing.limit {
                FileLimit::Rows(_) => None,
                FileLimit::Bytes(target) if is_in_place => {
                    Some((target as f64 * population.rows / self.table_bytes().max(1) as f64).max(1.0))
                }
                FileLimit::Bytes(_) => Some(file_rows as f64),
            },
            group_rows: specimen.rows_in(self.writing.row_group_bytes),
            cube_rows: specimen.rows_in(CUBE_BYTES),
            appends: self.writing.appends.filter(|_| matches!(layout.inside, Inside::Arrival | Inside::SortedFiles(_))),
        };
        let (old, zone, job) = (&*self.table.schema, &self.writing.zone, self.job);
        let (schema, arrangement) = (layout.schema(old), Arrangement::of(&population, layout, cuts, zone, job).await?);
        let is_the_specimen = specimen.is_whole && population.is_whole();
        let own_arrangement = match is_the_specimen {
            true => None,
            false => Some(specimen.arranged(layout, cuts, zone, job).await?),
        };
        let mut file_rows: Vec<u64> = arrangement.files.iter().map(|file| file.real_rows.ceil() as u64).collect();
        file_rows.sort_unstable();
        let sizes = Sizes::measure(
            &specimen.extract,
            own_arrangement.as_ref().unwrap_or(&arrangement),
            &file_rows,
            [old, &schema],
            &specimen.storage,
        );
        let sizes = sizes.map_err(|error| FileFault::damaged(error).at(&self.table.name))?;
        let simulate = |population: &Population, arrangement: Arrangement| {
            let basis = match (population.is_whole(), arrangement.is_thinned || cuts.appends.is_some()) {
                (false, _) => Basis::Sampled,
                (true, true) => Basis::Estimated,
                (true, false) => Basis::Exact,
            };
            Simulation {
                replaced_bytes: self.table_bytes(),
                ..Simulation::of(population, layout, arrangement, &sizes, &self.columns, schema.clone(), basis)
            }
        };
        let mut on_half = None;
        if !population.is_whole() {
            let half = population.halved();
            on_half =
                Some((simulate(&half, Arrangement::of(&half, layout, cuts, zone, job).await?), population.extract.len));
        }
        let mut simulation = simulate(&population, arrangement);
        simulation.partitions.counted = counted;
        Ok(Trial { simulation, on_half })
    }
}
