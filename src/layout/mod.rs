//! A table's rows and a layout to simulated files, which are [`Zones`](crate::model::Zones) like any other;
//! and advice on which layout to take.

mod advice;
mod arrangement;
mod bounds;
mod clause;
mod coder;
mod curves;
mod ddl;
mod extract;
mod key;
mod lab;
mod population;
mod profile;
mod reads;
mod regroup;
mod simulation;
mod sizes;
mod sorting;
mod specimen;
mod thresholds;
mod trial;
mod workload;
mod writing;

pub use advice::{Advice, Check, Judging, Outcome, Verdict, candidates, is_advisable, verdict};
pub use clause::{Inside, Layout};
pub use ddl::{Ddl, Derived, Target, ddl};
pub use key::{Key, Transform};
pub use lab::{Experiment, Lab};
pub use population::{Days, KeyFacts, Scale};
pub use profile::{Partitions, Profile, Tile, Warning};
pub use reads::Reads;
pub use simulation::Simulation;
pub use thresholds::*;
pub use trial::{Basis, Trial};
pub use workload::{Weighted, split_queries};
pub use writing::{Appends, FileLimit, Writing};
