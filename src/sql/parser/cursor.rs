//! The parser's cursor over a list of tokens.

use crate::model::{ParseError, ParseErrorKind, Span, shortened};
use crate::sql::lexer::TokenKind;
use crate::sql::source::{SourceToken, starts_a_query};

/// A position in a list of tokens.
pub struct TokenCursor<'a> {
    pub tokens: &'a [SourceToken],
    pub next: usize,
}

impl<'a> TokenCursor<'a> {
    pub fn is_unfilled(&self) -> bool {
        self.tokens.get(self.next).is_some_and(|token| token.is_unfilled)
    }

    pub fn sees_query(&self) -> bool {
        starts_a_query(self.tokens[self.next..].iter().map(|token| token.text.as_str()))
    }

    pub fn kind(&self, ahead: usize) -> Option<TokenKind> {
        self.tokens.get(self.next + ahead).map(|token| token.kind)
    }

    /// The text of the token `ahead` positions after the next. Empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| &token.text)
    }

    pub fn sees(&self, ahead: usize, choices: &[&str]) -> bool {
        choices.iter().any(|choice| self.peek(ahead).eq_ignore_ascii_case(choice))
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next = (self.next + 1).min(self.tokens.len());
        text
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.sees(0, &[expected]);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, expected: &str) -> Result<(), ParseError> {
        if self.eat(expected) { Ok(()) } else { Err(ParseErrorKind::Expected(expected.into()).at(self.here())) }
    }

    pub fn expect_end(&self) -> Result<(), ParseError> {
        if self.kind(0).is_none() { Ok(()) } else { Err(self.unexpected()) }
    }

    /// The span of the next token, or of the last token at the end of the input.
    pub fn here(&self) -> Span {
        self.tokens.get(self.next).or(self.tokens.last()).map(|token| token.span).unwrap_or_default()
    }

    /// The span of the token `count` positions before the next.
    pub fn behind(&self, count: usize) -> Span {
        self.tokens.get(self.next.saturating_sub(count)).map(|token| token.span).unwrap_or_default()
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        self.tokens[..self.next].last().map_or(start, |last| start.to(last.span))
    }

    pub fn unexpected(&self) -> ParseError {
        let kind =
            self.kind(0).map_or(ParseErrorKind::EndsEarly, |_| ParseErrorKind::Unexpected(shortened(self.peek(0), 30)));
        kind.at(self.here())
    }

    /// Counts the tokens among `choices` before the current bracket closes, ignoring nested brackets.
    pub fn count_in_group(&self, choices: &[&str]) -> usize {
        let (mut depth, mut count) = (0, 0);
        for ahead in 0..self.tokens.len() - self.next {
            match self.peek(ahead) {
                "(" | "[" => depth += 1,
                ")" | "]" if depth == 0 => break,
                ")" | "]" => depth -= 1,
                _ if depth == 0 && self.sees(ahead, choices) => count += 1,
                _ => {}
            }
        }
        count
    }

    /// Inside parentheses: takes everything up to the closing one, and returns it without spaces.
    pub fn take_group(&mut self) -> Result<String, ParseError> {
        let (mut depth, mut inside) = (0, String::new());
        while self.kind(0).is_some() && (depth > 0 || self.peek(0) != ")") {
            depth += i32::from(self.peek(0) == "(") - i32::from(self.peek(0) == ")");
            inside.push_str(self.advance());
        }
        self.expect(")").map(|()| inside)
    }
}
