//! Formats every number on the page from a [`Figure`], so that it cannot lose its certainty. Sentences get words, as in
//! "at most 3 files". The `short_` forms are for tables, and get signs, as in "≤ 3 files".

use skipmap::model::{Certainty, Figure, FileTotals};

use super::format::Noun;
use super::language::Text;

/// Formats a share. It never rounds to 0% or to 100%, except outwards, as a bound may.
fn percentage(share: Figure<f64>) -> String {
    match (share.value * 100.0, share.certainty) {
        (percent, Certainty::AtMost(_)) if !(1.0..=99.0).contains(&percent) => format!("{}%", percent.ceil() as u64),
        (percent, Certainty::AtLeast(_)) if !(1.0..=99.0).contains(&percent) => format!("{}%", percent as u64),
        (percent, _) if percent > 0.0 && percent < 1.0 => "<1%".into(),
        (percent, _) if percent > 99.0 && percent < 100.0 => ">99%".into(),
        (percent, _) => format!("{}%", percent.round() as u64),
    }
}

/// At most none is none.
fn certainty_of(figure: Figure) -> Certainty {
    figure.certainty.when(figure.value > 0 || !matches!(figure.certainty, Certainty::AtMost(_)))
}

fn with_sign(certainty: Certainty, number: String) -> String {
    match certainty {
        Certainty::Exact => number,
        Certainty::AtMost(_) => format!("≤\u{A0}{number}"),
        Certainty::AtLeast(_) => format!("≥\u{A0}{number}"),
        Certainty::Estimate(_) => format!("≈\u{A0}{number}"),
    }
}

impl Text {
    /// The word for a certainty, which opens a sentence about the figures' basis. No other text may call a figure
    /// exact.
    pub fn certainty(self, certainty: Certainty) -> String {
        match certainty {
            Certainty::Exact => say!(self, "figures.exact"),
            Certainty::AtMost(_) => say!(self, "figures.upper_bound"),
            Certainty::AtLeast(_) => say!(self, "figures.lower_bound"),
            Certainty::Estimate(_) => say!(self, "figures.estimated"),
        }
    }

    fn with_words(self, certainty: Certainty, number: String) -> String {
        match certainty {
            Certainty::Exact => number,
            Certainty::AtMost(_) => say!(self, "figures.most_number", number),
            Certainty::AtLeast(_) => say!(self, "figures.least_number", number),
            Certainty::Estimate(_) => say!(self, "figures.about_number", number),
        }
    }

    pub fn number(self, figure: impl Into<Figure>) -> String {
        let figure = figure.into();
        self.with_words(certainty_of(figure), self.whole(figure.value))
    }

    pub fn bytes(self, figure: impl Into<Figure>) -> String {
        let figure = figure.into();
        self.with_words(certainty_of(figure), self.size_in_units(figure.value))
    }

    pub fn percent(self, share: impl Into<Figure<f64>>) -> String {
        let share = share.into();
        match (share.certainty, percentage(share)) {
            (Certainty::Estimate(_), number) if number.starts_with('>') => say!(self, "figures.nearly_all"),
            (Certainty::Estimate(_), number) if number.starts_with('<') => say!(self, "figures.nearly_none"),
            (certainty, number) => self.with_words(certainty, number),
        }
    }

    /// For a share that is in percent already, and may pass 100.
    pub fn percent_points(self, percent: Figure) -> String {
        self.with_words(percent.certainty, format!("{}%", percent.value))
    }

    /// "3 files".
    pub fn count(self, figure: impl Into<Figure>, noun: Noun) -> String {
        let figure = figure.into();
        format!("{} {}", self.number(figure), self.noun(noun, figure.value))
    }

    /// "3 of 8 files".
    pub fn share(self, part: impl Into<Figure>, whole: u64, noun: Noun) -> String {
        self.of(&self.number(part), &self.count(whole, noun))
    }

    /// "3 files, 12 MB".
    pub fn files_and_bytes(self, totals: impl Into<FileTotals<Figure>>) -> String {
        let totals = totals.into();
        format!("{}, {}", self.count(totals.files, Noun::File), self.bytes(totals.bytes))
    }

    pub fn short_number(self, figure: Figure) -> String {
        with_sign(certainty_of(figure), self.abbreviated(figure.value))
    }

    pub fn short_count(self, figure: Figure, noun: Noun) -> String {
        format!("{} {}", self.short_number(figure), self.noun(noun, figure.value))
    }

    pub fn short_bytes(self, figure: Figure) -> String {
        with_sign(certainty_of(figure), self.size_in_units(figure.value))
    }

    pub fn short_percent(self, share: Figure<f64>) -> String {
        with_sign(share.certainty, percentage(share))
    }

    pub fn short_decimal(self, figure: Figure<f64>) -> String {
        with_sign(figure.certainty, self.tenths(figure.value))
    }

    /// The margin of error in percentage points, or as a range where a wide one passes 0% or 100%. `None` if there is
    /// none, or if it rounds to zero.
    pub fn margin(self, share: Figure<f64>) -> Option<String> {
        let (margin, points) =
            (share.margin.filter(|it| *it >= 0.005)?, |it: f64| (it.clamp(0.0, 1.0) * 100.0).round());
        Some(match margin >= 0.1 && margin > share.value.min(1.0 - share.value) {
            true => format!("({}–{}%)", points(share.value - margin), points(share.value + margin)),
            false => format!("±{}", points(margin)),
        })
    }
}
