//! The Table and History views.

mod cautions;
mod findings;
mod history;
mod table;
mod vacuum;

use js_sys::Date;
use skipmap::protocol::Shown;
use skipmap::protocol::upkeep::Tally;

use super::{Noun, Text};

phrases! {
    table_view() = "Table", "Tabela";
    history_view() = "History and VACUUM", "Histórico e VACUUM";
    maintained_sample_name() = "A month of upkeep", "Um mês de manutenção";
    maintained_sample_summary() = "Updates, deletes and an OPTIMIZE. See what VACUUM frees.", "Updates, deletes e um OPTIMIZE. Veja o que o VACUUM libera.";
    previous_page() = "Previous", "Anterior";
    next_page() = "Next", "Próxima";
}

impl Text {
    fn utc_date(self, millis: Option<i64>, with_clock: bool) -> String {
        let date = millis.map(|millis| Date::new(&(millis as f64).into()));
        let Some(date) = date.filter(|date| (1..=9999).contains(&date.get_utc_full_year())) else {
            return say!(self, "an unknown date", "data desconhecida");
        };
        self.value(&Shown::Date {
            year: date.get_utc_full_year() as i16,
            month: date.get_utc_month() as i8 + 1,
            day: date.get_utc_date() as i8,
            clock: with_clock.then(|| format!("{:02}:{:02}", date.get_utc_hours(), date.get_utc_minutes())),
        })
    }

    pub fn utc_day(self, millis: Option<i64>) -> String {
        self.utc_date(millis, false)
    }

    pub fn utc_moment(self, millis: Option<i64>) -> String {
        self.utc_date(millis, true)
    }

    /// In days, if they are whole.
    pub fn retention_period(self, hours: u64) -> String {
        let (count, days) = (self.number(hours), self.number(hours / 24));
        match hours {
            1 => say!(self, "1 hour", "1 hora"),
            48.. if hours.is_multiple_of(24) => say!(self, "{days} days", "{days} dias"),
            _ => say!(self, "{count} hours", "{count} horas"),
        }
    }

    /// "3 files, 12 MB".
    pub fn files_and_bytes(self, tally: Tally) -> String {
        format!("{}, {}", self.count(tally.files, Noun::File), self.bytes(tally.bytes))
    }
}
