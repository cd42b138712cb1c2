//! The Table and History views' requests.

use super::Context;
use crate::import::Table;
use crate::model::Problem;
use crate::protocol::upkeep::{Report, Request};

/// What is kept between requests, for as long as the same files are open.
#[derive(Default)]
pub struct Upkeep {}

impl Upkeep {
    pub async fn answer(&mut self, _: &mut Table, request: Request, _: Context<'_>) -> Result<Report, Problem> {
        match request {}
    }
}
