//! The requests of the Table and History views, and of `skipmap.vacuum`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {}
