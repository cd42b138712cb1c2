//! Suggests SQL for near misses, such as local date and number formats or typographic symbols, and detects PySpark.

use super::lexer::{self, Token, TokenKind};
use super::literal::unquote;
use crate::model::{ParseError, ParseErrorKind, Schema, Span, time};

const DATAFRAME_METHODS: [&str; 8] =
    ["filter", "where", "isin", "isnull", "isnotnull", "between", "startswith", "endswith"];

const TESTS: [&str; 12] = ["=", "==", "<>", "!=", "<", "<=", ">", ">=", "in", "is", "between", "like"];

struct TypedText<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

impl<'a> TypedText<'a> {
    fn new(text: &'a str) -> Self {
        TypedText { text, tokens: lexer::tokens(text) }
    }

    /// The text of the token at `index`. Empty past the end.
    fn at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.span.of(self.text))
    }

    fn is(&self, index: usize, kind: TokenKind) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == kind)
    }

    /// The spans of numbers joined by `/`, a dash or `,` with no spaces, such as `25/12/2026` or `1,5`.
    fn figures(&self) -> impl Iterator<Item = Span> {
        let is_part =
            |token: &Token| token.kind == TokenKind::Number || ["/", "-", "–", ","].contains(&token.span.of(self.text));
        let runs = self.tokens.chunk_by(move |a, b| a.span.end == b.span.start && is_part(a) && is_part(b));
        let is_number = |token: &&Token| token.kind == TokenKind::Number;
        runs.filter_map(move |run| Some(run.iter().find(is_number)?.span.to(run.iter().rfind(is_number)?.span)))
    }

    fn pyspark(&self) -> Option<ParseError> {
        let is_python = |index: &usize| {
            let (word, next) = (self.at(*index).to_lowercase(), self.at(index + 1));
            let is_method = *index > 0 && self.at(index - 1) == "." && DATAFRAME_METHODS.contains(&word.as_str());
            next == "(" && (is_method || (word == "col" && self.is(index + 2, TokenKind::Text)))
        };
        (0..self.tokens.len()).find(is_python).map(|index| ParseErrorKind::PySpark.at(self.tokens[index].span))
    }

    /// Finds an unquoted date. Spark would read `2026-12-25` as a subtraction.
    fn bare_date(&self) -> Option<ParseError> {
        let has_a_year = |span: &Span| span.of(self.text).split(['/', '-', '–', '.']).any(|part| part.len() == 4);
        self.figures().filter(has_a_year).find_map(|span| offer(dates(span.of(self.text)), span))
    }

    /// Finds a column in double quotes. Spark would read `"estado" = 'RS'` as comparing two different strings.
    fn quoted_column(&self, schema: &Schema) -> Option<ParseError> {
        let column_at = |index: usize| {
            let name = self.at(index).strip_prefix(['"', '“'])?.strip_suffix(['"', '”'])?;
            let other = index + 2 + usize::from(self.at(index + 2) == "(");
            let is_constant = self.is(other, TokenKind::Text)
                || self.is(other, TokenKind::Number)
                || self.at(index + 1).eq_ignore_ascii_case("is");
            let starts_a_test =
                index == 0 || ["(", "and", "or", "not", "where"].contains(&self.at(index - 1).to_lowercase().as_str());
            let is_tested = starts_a_test && is_constant && TESTS.contains(&self.at(index + 1).to_lowercase().as_str());
            let column = is_tested.then(|| schema.find(&[name.into()]))??;
            offer(vec![schema[column].name()], self.tokens[index].span)
        };
        (0..self.tokens.len()).find_map(column_at)
    }

    /// Suggests a fix for the token at which parsing failed.
    fn token(&self, index: usize) -> Option<ParseError> {
        let (Token { kind, span }, text) = (*self.tokens.get(index)?, self.at(index));
        let one = |sql: &str| offer(vec![sql.into()], span);
        match text {
            "≥" | "=>" => one(">="),
            "≤" => one("<="),
            "≠" => one("<>"),
            "−" | "–" => one("-"),
            "&&" => one("AND"),
            _ if text.eq_ignore_ascii_case("df") => Some(ParseErrorKind::PySpark.at(span)),
            _ if kind == TokenKind::Text => {
                let inside = unquote(text);
                offer(
                    Some(dates(inside.trim()))
                        .filter(|dates| !dates.is_empty())
                        .unwrap_or_else(|| numbers(inside.trim())),
                    span,
                )
            }
            _ => {
                self.figures().find(|figure| figure.start <= span.start && span.end <= figure.end).and_then(|figure| {
                    let typed = figure.of(self.text);
                    offer([dates(typed), numbers(typed)].concat(), figure)
                })
            }
        }
    }
}

fn offer(spellings: Vec<String>, span: Span) -> Option<ParseError> {
    (!spellings.is_empty()).then(|| ParseErrorKind::Respell(spellings).at(span))
}

/// Every date that `typed` may mean, as a literal. A time after the date is kept.
fn dates(typed: &str) -> Vec<String> {
    let (date, clock) = typed.split_at(typed.find(' ').unwrap_or(typed.len()));
    let parts: Vec<&str> = match date.len() {
        8 if date.bytes().all(|byte| byte.is_ascii_digit()) => vec![&date[..4], &date[4..6], &date[6..]],
        _ => date.split(['/', '-', '–', '.']).collect(),
    };
    let orders = match parts[..] {
        _ if !clock.chars().all(|c| c.is_ascii_digit() || " :.".contains(c)) => Vec::new(),
        [year, month, day] if year.len() == 4 => vec![(year, month, day)],
        [first, second, year] if matches!(year.len(), 2 | 4) => vec![(year, second, first), (year, first, second)],
        _ => Vec::new(),
    };
    let literal = |(year, month, day): (&str, &str, &str)| {
        let year = year.parse::<i16>().ok()? + if year.len() == 2 { 2000 } else { 0 };
        let date = jiff::civil::Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()?;
        // Some write the end of a day as 24:00, which Spark takes only as the next day's start.
        let is_midnight = clock.trim().strip_prefix("24:").is_some_and(|rest| rest.chars().all(|c| "0:.".contains(c)));
        let text = if is_midnight { format!("{} 00:00:00", date.tomorrow().ok()?) } else { format!("{date}{clock}") };
        (year >= 1900 && time::parse_local(&text).is_some()).then(|| format!("'{text}'"))
    };
    let mut literals: Vec<String> = orders.into_iter().filter_map(literal).collect();
    literals.dedup();
    literals
}

/// Every number that `typed` may mean, with a comma or a point as the decimal mark.
fn numbers(typed: &str) -> Vec<String> {
    let (sign, typed) = typed.split_at(usize::from(typed.starts_with('-')));
    let read = |(thousands, point): (char, char)| {
        let (whole, fraction) =
            typed.split_once(point).map_or((typed, None), |(whole, fraction)| (whole, Some(fraction)));
        let groups: Vec<&str> = whole.split(thousands).collect();
        let are_digits = groups
            .iter()
            .chain(&fraction)
            .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
        let is_grouped = groups.len() == 1
            || (groups[0].len() <= 3 && !whole.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3));
        (are_digits && is_grouped)
            .then(|| format!("{sign}{}{}", groups.concat(), fraction.map(|it| format!(".{it}")).unwrap_or_default()))
    };
    let is_sql = !typed.contains(',') && typed.matches('.').count() <= 1;
    [('.', ','), (',', '.')].into_iter().filter_map(read).filter(|_| !is_sql).collect()
}

/// An error for text that Spark would accept, but read as something that the user cannot have meant.
pub fn misleading(text: &str, schema: &Schema) -> Option<ParseError> {
    let typed = TypedText::new(text);
    typed.pyspark().or_else(|| typed.bare_date()).or_else(|| typed.quoted_column(schema))
}

/// Replaces `parse_error` with a suggested spelling, if there is one.
pub fn improved(parse_error: ParseError, text: &str) -> ParseError {
    use ParseErrorKind::*;
    let (typed, Span { start, end }) = (TypedText::new(text), parse_error.span);
    let mut indexes = (0..typed.tokens.len())
        .filter(|index| typed.tokens[*index].span.start >= start && typed.tokens[*index].span.end <= end);
    let may_be_spelling =
        matches!(parse_error.kind, Unexpected(_) | Expected(_) | NotA { .. } | CannotCompare(..) | NoColumn { .. });
    let changes_something =
        |offer: &ParseError| !matches!(&offer.kind, Respell(all) if all.iter().any(|sql| sql == offer.span.of(text)));
    let offer = may_be_spelling.then(|| indexes.find_map(|index| typed.token(index).filter(changes_something)));
    offer.flatten().unwrap_or(parse_error)
}
