//! Turns what the user pasted into the tokens of Spark SQL. Each token keeps its place in the pasted text.

mod mapped;
mod notebook;
mod parameters;
mod statement_start;
mod t_sql;

use std::collections::BTreeMap;

use super::lexer::{self, TokenKind};
use super::literal::unquote;
use crate::model::{ParseError, ParseErrorKind, Span, TableName, in_backticks, is_among, limits};
use mapped::MappedText;

pub use statement_start::{SET_OPERATORS, starts_a_query};

/// Parameters past this many get no field, and stay without a value.
const MOST_PARAMETERS: usize = 50;

#[derive(Clone, Debug)]
pub struct SourceToken {
    pub kind: TokenKind,
    pub text: String,
    /// Where it is in the user's text. For a parameter's value, that is the parameter.
    pub span: Span,
    /// It is, or holds, a parameter that has no value yet.
    pub is_unfilled: bool,
}

impl SourceToken {
    /// Whether it is one of `words`, in any letter case.
    pub fn is(&self, words: &str) -> bool {
        is_among(words, &self.text)
    }
}

#[derive(Debug, Default)]
pub struct SqlSource {
    /// Without comments, or the semicolons at the end.
    pub tokens: Vec<SourceToken>,
    pub is_t_sql: bool,
    /// The first parameter that has no value yet.
    pub unfilled: Option<String>,
    /// The tables and aliases that a hint such as `/*+ BROADCAST(…) */` names.
    pub join_hints: Vec<(String, JoinHint)>,
}

/// In the order of Spark's preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JoinHint {
    Broadcast,
    Shuffle,
}

impl SqlSource {
    pub fn new(typed: &str, values: &BTreeMap<String, String>, has_getdate: bool) -> Result<SqlSource, ParseError> {
        let notebook::NotebookCell { sql, is_python } = notebook::cell(typed)?;
        let placeholders =
            parameters::placeholders(&sql.text, is_python).map_err(|error| error.kind.at(sql.origin(error.span)))?;
        let (mut edits, mut unfilled, mut gaps, mut length) = (Vec::new(), None, Vec::new(), 0);
        for (span, placeholder) in placeholders {
            let value = placeholder.name().and_then(|name| values.get(name)).map(|value| value.trim());
            let filled = placeholder.filled(value.filter(|value| !value.is_empty())).unwrap_or_else(|| {
                unfilled = unfilled.take().or(placeholder.name().cloned());
                gaps.push(sql.origin(span));
                "_".into()
            });
            length += filled.len() as u64;
            if length > limits::TYPED_BYTES {
                return Err(ParseErrorKind::TooLong.at(Span::default()));
            }
            edits.push((span, filled));
        }
        let sql = sql.replacing(edits);
        let is_t_sql = !is_python && t_sql::is_t_sql(&sql.text, has_getdate);
        let steps = [t_sql::respellings, t_sql::batch_ends].into_iter().filter(|_| is_t_sql);
        let sql = steps.fold(sql, |sql, edits| sql.replacing(edits(&sql.text)));
        Ok(SqlSource { is_t_sql, unfilled, ..SqlSource::lexed(&sql, &gaps)? })
    }

    /// Plain Spark SQL, from `start` on.
    pub fn plain(text: &str, start: usize) -> Result<SqlSource, ParseError> {
        SqlSource::lexed(&MappedText::of(text, start), &[])
    }

    fn lexed(sql: &MappedText, gaps: &[Span]) -> Result<SqlSource, ParseError> {
        let mut source = SqlSource::default();
        for token in lexer::tokens(&sql.text) {
            let (text, span) = (token.span.of(&sql.text), sql.origin(token.span));
            let gap = gaps.get(gaps.partition_point(|gap| gap.end <= span.start));
            let is_unfilled = gap.is_some_and(|gap| gap.start < span.end);
            match token.kind {
                TokenKind::Unclosed => return Err(ParseErrorKind::UnclosedQuote.at(span)),
                TokenKind::Comment => source.join_hints.extend(join_hints(text)),
                kind => source.push(SourceToken { kind, text: text.into(), span, is_unfilled }),
            }
        }
        while source.tokens.pop_if(|token| token.text == ";").is_some() {}
        Ok(source)
    }

    /// Also joins `<table_name>` into one name, and opens `IDENTIFIER('a.b')` into the name that it holds.
    fn push(&mut self, token: SourceToken) {
        self.tokens.push(token);
        let (taken, span, is_unfilled, sql) = match &self.tokens[..] {
            [.., open, name, close] if close.text == ">" && open.is("<") && name.is("table_name") => {
                (3, open.span.to(close.span), false, in_backticks(TableName::PLACEHOLDER))
            }
            [.., word, open, name, close] if close.text == ")" && word.is("identifier") && open.is("(") => {
                let sql = if name.kind == TokenKind::Text { unquote(&name.text) } else { name.text.clone() };
                (4, word.span.to(close.span), name.is_unfilled, sql)
            }
            _ => return,
        };
        self.tokens.truncate(self.tokens.len() - taken);
        let part = |it: lexer::Token| SourceToken { kind: it.kind, text: it.span.of(&sql).into(), span, is_unfilled };
        self.tokens.extend(lexer::tokens(&sql).into_iter().filter(|it| it.kind != TokenKind::Unclosed).map(part));
    }

    /// Whether this is a whole statement, rather than only a condition.
    pub fn is_statement(&self) -> bool {
        statement_start::starts_a_statement(&Vec::from_iter(self.tokens.iter().map(|token| token.text.as_str())))
    }
}

fn join_hints(comment: &str) -> Vec<(String, JoinHint)> {
    const SHUFFLES: &str = "merge shuffle_merge mergejoin shuffle_hash shuffle_replicate_nl";
    let hints = comment.strip_prefix("/*+").unwrap_or_default();
    let mut found = Vec::new();
    for (word, names) in hints.split(')').filter_map(|hint| hint.split_once('(')) {
        let hint = match word.trim_matches([' ', ',']) {
            word if is_among("broadcast broadcastjoin mapjoin", word) => JoinHint::Broadcast,
            word if is_among(SHUFFLES, word) => JoinHint::Shuffle,
            _ => continue,
        };
        found.extend(names.split(',').map(|name| (name.trim().trim_matches('`').into(), hint)));
    }
    found
}

/// The names of the text's parameters, each once and in order.
pub fn parameter_names(typed: &str) -> Vec<String> {
    let found = notebook::cell(typed).and_then(|cell| parameters::placeholders(&cell.sql.text, cell.is_python));
    let mut names: Vec<String> = Vec::new();
    for (_, placeholder) in found.unwrap_or_default() {
        names.extend(placeholder.name().filter(|name| names.len() < MOST_PARAMETERS && !names.contains(name)).cloned());
    }
    names
}
