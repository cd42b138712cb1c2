//! Parses a `VACUUM` statement that the user typed.

use super::options::VacuumMode;
use crate::model::{ParseError, ParseErrorKind, Span, TableName, time};
use crate::platform::commands::maintenance;
use crate::sql::{TimeUnit, Token, TokenKind, lexer};

/// Over a century, which is as good as forever.
const MOST_HOURS: u64 = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct VacuumStatement {
    pub table: TableName,
    pub mode: VacuumMode,
    pub retain_hours: Option<u64>,
}

/// Converts a period to whole hours. Spark accepts only hours, and rounds them.
fn whole_hours(period: &str) -> Option<u64> {
    let period = period.to_ascii_lowercase().replace(',', ".");
    let (number, unit) = period.split_at(period.find(char::is_alphabetic)?);
    let unit = match unit.trim_end_matches('s') {
        "h" | "hr" | "hora" => TimeUnit::Hour,
        "d" | "dia" => TimeUnit::Day,
        "w" | "semana" => TimeUnit::Week,
        _ => TimeUnit::named(unit)?,
    };
    let hours_each = u64::try_from(unit.length().1 / time::HOUR).ok().filter(|hours| *hours > 0)?;
    // `1,000` and `1.000` are rejected, because they mean a thousand in some locales and one in others.
    let (whole, fraction) = Some(number.split_once('.').unwrap_or((number, ""))).filter(|(_, rest)| rest.len() != 3)?;
    let (digits, one) = ([whole, fraction].concat().parse::<u64>().ok()?, 10_u64.checked_pow(fraction.len() as u32)?);
    Some(digits.checked_mul(hours_each)?.checked_add(one / 2)? / one).filter(|hours| *hours <= MOST_HOURS)
}

struct VacuumParser<'a> {
    text: &'a str,
    rest: &'a [Token],
    last: Span,
}

impl<'a> VacuumParser<'a> {
    fn next_if(&mut self, wanted: impl Fn(TokenKind, &str) -> bool) -> Option<&'a str> {
        let (token, rest) =
            self.rest.split_first().filter(|(token, _)| wanted(token.kind, token.span.of(self.text)))?;
        (self.rest, self.last) = (rest, token.span);
        Some(token.span.of(self.text))
    }

    fn takes(&mut self, word: &str) -> bool {
        self.next_if(|_, text| text.eq_ignore_ascii_case(word)).is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), ParseError> {
        let span = self.rest.first().map_or(self.last, |token| token.span);
        if self.takes(word) { Ok(()) } else { Err(ParseErrorKind::Expected(word.into()).at(span)) }
    }

    fn unexpected(&self) -> ParseError {
        match self.rest.first() {
            Some(token) if token.kind == TokenKind::Unclosed => ParseErrorKind::UnclosedQuote.at(token.span),
            Some(token) => ParseErrorKind::Unexpected(token.span.of(self.text).into()).at(token.span),
            None => ParseErrorKind::EndsEarly.at(self.last),
        }
    }

    fn hours(&mut self) -> Result<u64, ParseError> {
        let is_figure = |_, text: &str| text.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
        let mut period = String::from(self.next_if(is_figure).ok_or_else(|| self.unexpected())?);
        let start = self.last;
        while let Some(more) = self.next_if(is_figure) {
            period.push_str(more);
        }
        if !period.ends_with(char::is_alphabetic) {
            let unit = self.next_if(|kind, text| kind == TokenKind::Word && !text.eq_ignore_ascii_case("DRY"));
            period.push_str(unit.ok_or(ParseErrorKind::Expected("HOURS".into()).at(self.last))?);
        }
        whole_hours(&period).ok_or(ParseErrorKind::BadPeriod.at(start.to(self.last)))
    }

    /// A dotted name, a path in quotes, or the placeholder.
    fn table(&mut self) -> Result<TableName, ParseError> {
        let start = self.rest.first().map_or(self.last, |token| token.span);
        let is_placeholder = self.takes("<");
        loop {
            let part =
                self.next_if(|kind, _| matches!(kind, TokenKind::Word | TokenKind::QuotedName | TokenKind::Text));
            part.ok_or_else(|| self.unexpected())?;
            if !self.takes(".") {
                break;
            }
        }
        if is_placeholder {
            self.expect(">")?;
        }
        let name = start.to(self.last);
        TableName::parse(name.of(self.text)).ok_or(ParseErrorKind::Unexpected(name.of(self.text).into()).at(name))
    }
}

impl VacuumStatement {
    /// Takes its clauses in any order. `DRY RUN` changes nothing here.
    pub fn parse(text: &str) -> Result<VacuumStatement, ParseError> {
        let mut tokens = lexer::tokens(text);
        tokens.retain(|token| token.kind != TokenKind::Comment);
        let mut cursor = VacuumParser { text, rest: &tokens, last: Span::default() };
        // A notebook cell starts with `%sql` or `%%sql`.
        while cursor.takes("%") || cursor.takes("sql") {}
        cursor.expect("VACUUM")?;
        let (table, mut mode, mut retain_hours) = (cursor.table()?, None, None);
        loop {
            if mode.is_none() && cursor.takes("FULL") {
                mode = Some(VacuumMode::Full);
            } else if mode.is_none() && cursor.takes("LITE") {
                mode = Some(VacuumMode::Lite);
            } else if retain_hours.is_none() && cursor.takes("RETAIN") {
                retain_hours = Some(cursor.hours()?);
            } else if cursor.takes("DRY") {
                cursor.expect("RUN")?;
            } else {
                break;
            }
        }
        while cursor.takes(";") {}
        if !cursor.rest.is_empty() {
            return Err(cursor.unexpected());
        }
        Ok(VacuumStatement { table, mode: mode.unwrap_or_default(), retain_hours })
    }

    /// The statement as SQL, without `DRY RUN`.
    pub fn sql(&self) -> String {
        maintenance::vacuum(&self.table, self.mode == VacuumMode::Lite, self.retain_hours)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_statement_as_people_type_it() {
        let cases = [
            ("VACUUM vendas RETAIN 168 HOURS DRY RUN", "VACUUM vendas RETAIN 168 HOURS"),
            (
                "%%sql\r\n-- weekly\r\nvacuum a.`b c` dry run retain 0.4 hours lite;",
                "VACUUM a.`b c` LITE RETAIN 0 HOURS",
            ),
            ("VACUUM t RETAIN 7 days", "VACUUM t RETAIN 168 HOURS"),
            ("VACUUM t RETAIN 1,5 dias", "VACUUM t RETAIN 36 HOURS"),
            ("VACUUM t RETAIN 48h DRY RUN", "VACUUM t RETAIN 48 HOURS"),
            ("Vacuum 's3://lake/t' /* all */ Full Retain 23.5 Hours", "VACUUM delta.`s3://lake/t` RETAIN 24 HOURS"),
        ];
        cases.into_iter().for_each(|(typed, read)| assert_eq!(VacuumStatement::parse(typed).unwrap().sql(), read));
    }

    #[test]
    fn points_at_the_parse_error() {
        let cases = [
            ("VACUUM t RETAIN 2 MONTHS", "2 MONTHS"),
            ("VACUUM t RETAIN 1,000 HOURS", "1,000 HOURS"),
            ("VACUUM t RETAIN -1 HOURS", "-"),
            ("VACUUM t RETAIN 99999999999999999999 HOURS", "99999999999999999999 HOURS"),
            ("VACUUM t LITE FULL", "FULL"),
            ("VACUUM t USING INVENTORY i", "USING"),
            ("OPTIMIZE t", "OPTIMIZE"),
            ("VACUUM `t", "`t"),
            ("VACUUM", "VACUUM"),
        ];
        for (typed, wrong) in cases {
            assert_eq!(VacuumStatement::parse(typed).unwrap_err().span.of(typed), wrong, "{typed}");
        }
    }

    #[test]
    fn any_name_survives_quoting() {
        for name in ["vendas", "2026", "a`; DROP TABLE b", "região sul", ""] {
            let table = TableName(Vec::from_iter((!name.is_empty()).then(|| name.into())));
            assert_eq!(VacuumStatement::parse(&format!("VACUUM {}", table.sql())).unwrap().table, table);
        }
    }
}
