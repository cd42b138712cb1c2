//! What the Table and History views keep between requests, for as long as the same files are open.

use crate::health::Survey;
use crate::history::History;
use crate::import::Table;
use crate::model::{Job, Problem};

#[derive(Default)]
pub struct Upkeep {
    history: Option<History>,
    /// With the version that it is of.
    survey: Option<(Option<u64>, Survey)>,
}

impl Upkeep {
    pub async fn history(&mut self, table: &Table, job: &dyn Job) -> Result<&History, Problem> {
        Ok(match &mut self.history {
            Some(history) => history,
            empty => empty.insert(History::read(table, job).await?),
        })
    }

    pub async fn survey(&mut self, table: &mut Table, job: &dyn Job) -> Result<&Survey, Problem> {
        let version = table.versions().map(|versions| versions.current);
        let survey = match self.survey.take().filter(|(surveyed, _)| *surveyed == version) {
            Some((_, survey)) => survey,
            None => Survey::take(table, job).await?,
        };
        Ok(&self.survey.insert((version, survey)).1)
    }
}
