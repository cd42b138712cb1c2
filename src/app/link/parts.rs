//! What a link holds, and what must be open before it can be followed.

use skipmap::samples::Recipe;

use super::fragment::Pairs;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// `None` for the user's own table.
    pub recipe: Option<Recipe>,
    /// `None` for the latest.
    pub(super) version: Option<u64>,
    pub(super) choices: Pairs,
}

#[derive(Debug, PartialEq)]
pub enum Missing {
    Files,
    Sample(Recipe),
    Version(u64),
}
