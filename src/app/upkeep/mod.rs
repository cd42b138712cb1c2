//! What the user has chosen in the History view.

mod cautions;
mod commands;

use skipmap::protocol::Platform;
use skipmap::protocol::upkeep::{Clock, Options, Release, Statement, sql_name};

pub use cautions::{Caution, Remedy};
pub use commands::{CHECK_SETTING, Commands, Step};

/// Kept across versions, and dropped when other files are opened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// The text in the box, while it is the user's own spelling.
    pub typed: Option<String>,
    /// The last valid one. A link names no table, so its statement names none.
    pub statement: Option<Statement>,
    /// A retention to try as the table's property, in place of `RETAIN`.
    pub property_hours: Option<u64>,
    pub now: Option<i64>,
    pub clock: Option<Clock>,
    pub needed: Option<u64>,
    pub show_kept: bool,
    pub in_python: bool,
    /// Where each list's page starts.
    pub starts: [usize; 4],
}

#[derive(Clone)]
pub enum Action {
    Type(String),
    /// A statement from the controls, and the hours of the table's property.
    Restate(Statement, Option<u64>),
    MoveNow(Option<i64>),
    UseClock(Clock),
    MarkNeeded(Option<u64>),
    ShowKept(bool),
    UsePython(bool),
    TurnPage {
        list: usize,
        start: usize,
    },
}

/// `None` where it cannot be told whether `RETAIN` is honoured: Databricks and Fabric have builds of their own.
fn release(platform: Platform) -> Option<Release> {
    match platform.delta_release()? {
        release if release < (4, 1) => Some(Release::UpTo40),
        _ => (!platform.is_fabric()).then_some(Release::From41),
    }
}

impl Choices {
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Type(text) => {
                if let Ok(statement) = Statement::parse(&text) {
                    let property_hours = self.property_hours.filter(|_| statement.retain_hours.is_none());
                    self.apply(Action::Restate(statement, property_hours));
                }
                self.typed = Some(text);
            }
            Action::Restate(statement, property_hours) => {
                (self.typed, self.statement, self.property_hours) = (None, Some(statement), property_hours);
                self.starts[..3].fill(0);
            }
            Action::MoveNow(now) => (self.now, self.starts) = (now, [0; 4]),
            Action::UseClock(clock) => (self.clock, self.starts) = (Some(clock), [0; 4]),
            Action::MarkNeeded(version) => self.needed = version,
            Action::ShowKept(kept) => self.show_kept = kept,
            Action::UsePython(in_python) => self.in_python = in_python,
            Action::TurnPage { list, start } => self.starts[list] = start,
        }
    }

    pub fn statement(&self, table: &str) -> Statement {
        let statement = self.statement.clone().unwrap_or_default();
        if statement.table.is_empty() { Statement { table: sql_name(table), ..statement } } else { statement }
    }

    /// The hours asked for, in either way.
    pub fn hours(&self) -> Option<u64> {
        self.property_hours.or_else(|| self.statement.as_ref()?.retain_hours)
    }

    /// The action that tries `hours` as the table's property.
    pub fn set_property(&self, table: &str, hours: u64) -> Action {
        Action::Restate(Statement { retain_hours: None, ..self.statement(table) }, Some(hours))
    }

    pub fn options(&self, confirmed: Option<Platform>) -> Options {
        Options {
            now: self.now,
            retain_hours: self.hours(),
            as_property: self.property_hours.is_some(),
            mode: self.statement.as_ref().map(|statement| statement.mode).unwrap_or_default(),
            release: confirmed.and_then(release),
            clock: self.clock,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_keeps_the_last_valid_statement() {
        let mut choices = Choices::default();
        for text in ["vacuum t retain 24 hours", "vacuum t retain 2"] {
            choices.apply(Action::Type(text.into()));
        }
        assert_eq!((choices.hours(), choices.typed.as_deref()), (Some(24), Some("vacuum t retain 2")));
    }

    #[test]
    fn a_typed_retain_takes_over_from_the_property() {
        let mut choices = Choices::default();
        choices.apply(choices.set_property("t", 500));
        choices.apply(Action::Type("VACUUM t LITE".into()));
        assert_eq!((choices.hours(), choices.options(None).as_property), (Some(500), true));
        choices.apply(Action::Type("VACUUM t RETAIN 1 HOURS".into()));
        assert_eq!((choices.hours(), choices.options(None).as_property), (Some(1), false));
    }
}
