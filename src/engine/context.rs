//! What a request comes with, besides its own arguments.

use crate::model::{Error, Job, Schema, time};
use crate::protocol::{Settings, TableId};
use crate::sql::{Predicate, Session};
use crate::storage::Source;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The table that the request is about. `None` if the page has none open.
    pub table: Option<TableId>,
    pub job: &'a dyn Job,
    /// In epoch milliseconds.
    pub now: i64,
    /// The files that came with a request to open some.
    pub files: Option<&'a Source>,
}

impl Context<'_> {
    pub(super) fn session(&self, settings: &Settings) -> Result<Session, Error> {
        let zone =
            time::zone(settings.time_zone.trim()).ok_or_else(|| Error::UnknownZone(settings.time_zone.clone()))?;
        let Settings { assume_no_nan, table_name, .. } = settings.clone();
        Ok(Session { zone, now: self.now.saturating_mul(1000), assume_no_nan, table_name })
    }

    pub(super) fn predicate(&self, text: &str, settings: &Settings, schema: &Schema) -> Result<Predicate, Error> {
        Ok(Predicate::parse(text, schema, self.session(settings)?)?)
    }
}
