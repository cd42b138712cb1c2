use serde::{Deserialize, Serialize};

/// Why VACUUM has no list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum VacuumFault {}
