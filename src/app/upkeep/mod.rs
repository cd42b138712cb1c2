//! What the user has chosen in the History view.

use skipmap::protocol::upkeep::{Clock, Mode, Options, Statement};
use skipmap::protocol::{Platform, TableName};

/// Kept across versions, and dropped when other files are opened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// The text in the box, while it is the user's own spelling.
    pub typed: Option<String>,
    pub mode: Mode,
    pub retain_hours: Option<u64>,
    /// A retention to try as the table's property, in place of `RETAIN`.
    pub property_hours: Option<u64>,
    pub now: Option<i64>,
    pub clock: Option<Clock>,
    pub needed: Option<u64>,
    /// The end of the last day on which that version is read.
    pub needed_until: Option<i64>,
    pub show_kept: bool,
    pub in_python: bool,
    /// Where each list's page starts.
    pub starts: [usize; 4],
}

#[derive(Clone)]
pub enum Action {
    Type(String),
    SetMode(Mode),
    /// `None` for the table's own retention.
    Retain(Option<u64>),
    SetProperty(u64),
    MoveNow(Option<i64>),
    UseClock(Clock),
    MarkNeeded(Option<u64>),
    NeededUntil(i64),
    ShowKept(bool),
    UsePython(bool),
    TurnPage {
        list: usize,
        start: usize,
    },
}

impl Choices {
    /// Gives the table's name, if a typed statement holds one.
    pub fn apply(&mut self, action: Action) -> Option<TableName> {
        let before = self.options(None);
        let mut name = None;
        match action {
            Action::Type(text) => {
                if let Ok(Statement { table, mode, retain_hours }) = Statement::parse(&text) {
                    self.property_hours.take_if(|_| retain_hours.is_some());
                    (name, self.mode, self.retain_hours) = (Some(table), mode, retain_hours);
                }
                self.typed = Some(text);
            }
            Action::SetMode(mode) => (self.typed, self.mode) = (None, mode),
            Action::Retain(hours) => (self.typed, self.retain_hours, self.property_hours) = (None, hours, None),
            Action::SetProperty(hours) => {
                (self.typed, self.retain_hours, self.property_hours) = (None, None, Some(hours))
            }
            Action::MoveNow(now) => self.now = now,
            Action::UseClock(clock) => self.clock = Some(clock),
            Action::MarkNeeded(version) => {
                (self.needed, self.needed_until) = (version, self.needed_until.filter(|_| version.is_some()))
            }
            Action::NeededUntil(until) => self.needed_until = Some(until),
            Action::ShowKept(kept) => self.show_kept = kept,
            Action::UsePython(in_python) => self.in_python = in_python,
            Action::TurnPage { list, start } => self.starts[list] = start,
        }
        if self.options(None) != before {
            self.starts[..3].fill(0);
        }
        name
    }

    /// The hours asked for, in either way.
    pub fn hours(&self) -> Option<u64> {
        self.property_hours.or(self.retain_hours)
    }

    pub fn options(&self, platform: Option<Platform>) -> Options {
        let (retain_hours, as_property) = (self.hours(), self.property_hours.is_some());
        Options {
            now: self.now,
            retain_hours,
            as_property,
            mode: self.mode,
            platform,
            release: None,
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
        choices.apply(Action::SetProperty(500));
        choices.apply(Action::Type("VACUUM t LITE".into()));
        assert_eq!((choices.hours(), choices.options(None).as_property), (Some(500), true));
        choices.apply(Action::Type("VACUUM t RETAIN 1 HOURS".into()));
        assert_eq!((choices.hours(), choices.options(None).as_property), (Some(1), false));
    }
}
