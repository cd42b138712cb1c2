//! Takes the SQL out of a notebook cell: after a `%sql` line, or in the strings that Python passes to `spark.sql`.

use super::mapped::MappedText;
use super::statement_start::starts_a_statement;
use crate::model::{ParseError, ParseErrorKind, Span};
use crate::sql::lexer;

/// Each of these changes what the query's result reads.
const DATAFRAME_METHODS: [&str; 10] = [
    ".filter(",
    ".where(",
    ".select(",
    ".selectExpr(",
    ".join(",
    ".groupBy(",
    ".limit(",
    ".union",
    ".table(",
    ".read.",
];

pub struct NotebookCell {
    pub sql: MappedText,
    /// The SQL is in Python strings, where `{name}` is a parameter.
    pub is_python: bool,
}

pub fn cell(typed: &str) -> Result<NotebookCell, ParseError> {
    let code = typed.trim_start();
    if let Some(sql) = ["%%sql", "%sql"].into_iter().find_map(|magic| code.strip_prefix(magic)) {
        return Ok(NotebookCell { sql: MappedText::of(typed, typed.len() - sql.len()), is_python: false });
    }
    let is_call = |call: &[lexer::Token]| call.iter().map(|token| token.span.of(typed)).eq([".", "sql", "("]);
    // An apostrophe in a Python comment hides the call from the SQL lexer.
    let is_python = code.contains(".sql(") && (code.starts_with('#') || lexer::tokens(typed).windows(3).any(is_call));
    Ok(NotebookCell { sql: if is_python { python_strings(typed)? } else { MappedText::of(typed, 0) }, is_python })
}

/// The string literals that hold statements, with a semicolon after each.
fn python_strings(code: &str) -> Result<MappedText, ParseError> {
    let (mut sql, mut at) = (MappedText::default(), 0);
    while let Some(found) = code[at..].find(['#', '\'', '"', '.']) {
        at += found;
        let rest = &code[at..];
        if let Some(method) = DATAFRAME_METHODS.iter().find(|method| rest.starts_with(**method)) {
            return Err(ParseErrorKind::PySpark.at(Span { start: at, end: at + method.len() }));
        }
        if rest.starts_with(['#', '.']) {
            at += if rest.starts_with('#') { rest.find('\n').unwrap_or(rest.len()) } else { 1 };
            continue;
        }
        let (start, mut literal) = (at, MappedText::default());
        at = joined_literals(code, start, &mut literal)?;
        let words = lexer::tokens(&literal.text).into_iter().filter(|token| token.kind != lexer::TokenKind::Comment);
        if !starts_a_statement(&Vec::from_iter(words.map(|token| token.span.of(&literal.text)))) {
            continue;
        }
        // The rest of the statement is computed by Python.
        if code[at..].trim_start().starts_with(['+', '%']) {
            return Err(ParseErrorKind::PySpark.at(Span { start, end: at }));
        }
        joined_literals(code, start, &mut sql)?;
        sql.push("\n;", Span { start: at - 1, end: at });
    }
    let call = code.find(".sql").map_or(Span::default(), |start| Span { start, end: start + ".sql".len() });
    if sql.text.is_empty() { Err(ParseErrorKind::PySpark.at(call)) } else { Ok(sql) }
}

/// Reads the literal whose quote is at `at`, and those that Python joins to it. Returns where they end.
fn joined_literals(code: &str, mut at: usize, text: &mut MappedText) -> Result<usize, ParseError> {
    loop {
        let end = literal(code, at, text)?;
        let rest = code[end..].trim_start_matches(|c: char| c.is_whitespace() || "\\+".contains(c));
        let rest = rest.strip_prefix(['f', 'r']).unwrap_or(rest);
        if !rest.starts_with(['\'', '"']) {
            return Ok(end);
        }
        at = code.len() - rest.len();
    }
}

fn literal(code: &str, start: usize, text: &mut MappedText) -> Result<usize, ParseError> {
    let is_triple = code[start..].starts_with(&code[start..=start].repeat(3));
    let quote = &code[start..start + if is_triple { 3 } else { 1 }];
    let is_raw = code[..start].trim_end_matches('f').ends_with('r');
    let mut at = start + quote.len();
    while !code[at..].starts_with(quote) {
        let mut letters = code[at..].chars();
        let letter = letters.next().ok_or(ParseErrorKind::UnclosedQuote.at(Span { start, end: code.len() }))?;
        let escaped = letters.next().filter(|_| letter == '\\');
        let end = at + letter.len_utf8() + escaped.map_or(0, char::len_utf8);
        match escaped.filter(|_| !is_raw) {
            Some('\\' | '\'' | '"') => text.push(&code[at + 1..end], Span { start: at, end }),
            Some('\n' | '\r') => {}
            Some('n') => text.push("\n", Span { start: at, end }),
            Some('t') => text.push("\t", Span { start: at, end }),
            _ => text.copy(&code[at..end], at),
        }
        at = end;
    }
    Ok(at + quote.len())
}
