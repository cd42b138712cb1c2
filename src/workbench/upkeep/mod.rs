//! The Table and History views' requests.

mod health;
mod history;

use super::Context;
use crate::health::compaction::Sizes;
use crate::health::{Setting, Survey};
use crate::history::History;
use crate::import::Table;
use crate::layout::target_file_bytes;
use crate::model::{Job, Problem};
use crate::protocol::upkeep::{Report, Request};

/// What is kept between requests, for as long as the same files are open.
#[derive(Default)]
pub struct Upkeep {
    history: Option<History>,
    /// With the version that it is of.
    survey: Option<(Option<u64>, Survey)>,
}

impl Upkeep {
    pub async fn answer(
        &mut self,
        table: &mut Table,
        request: Request,
        sample_sizes: Option<Sizes>,
        context: Context<'_>,
    ) -> Result<Report, Problem> {
        let Context { job, now, .. } = context;
        Ok(match request {
            Request::History(question) => {
                let open = table.delta().map(|delta| delta.version);
                Report::History(history::timeline(self.history(table, job).await?, &question, now, open).into())
            }
            Request::Vacuum(arguments) => {
                Report::Vacuum(history::vacuum(self.history(table, job).await?, arguments, now)?)
            }
            Request::Health { name, platform, first_column } => {
                let usual = || Sizes::with_target(target_file_bytes(platform, table.files.total_bytes()));
                let setting = Setting { name: &name, platform, sizes: sample_sizes.unwrap_or_else(usual) };
                Report::Health(self.health(table, &setting, first_column, context).await?.into())
            }
            Request::Footer(place) => Report::Footer(health::footer(table, place, job).await?.into()),
        })
    }

    pub async fn history(&mut self, table: &Table, job: &dyn Job) -> Result<&History, Problem> {
        Ok(match &mut self.history {
            Some(history) => history,
            empty => empty.insert(History::read(table, job).await?),
        })
    }
}
