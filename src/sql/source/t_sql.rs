//! Recognizes the T-SQL of Fabric's SQL endpoint, and respells its names and strings as Spark's.

use crate::model::{Span, in_backticks};
use crate::sql::lexer::{self, TokenKind};
use crate::sql::literal::quoted;

const OWN_FUNCTIONS: [&str; 5] = ["getutcdate", "sysdatetime", "sysutcdatetime", "convert", "try_convert"];

/// Whether the text has something that only T-SQL has. Databricks has `getdate()` too.
pub fn is_t_sql(sql: &str, has_getdate: bool) -> bool {
    let mut tokens = lexer::tokens(sql);
    tokens.retain(|token| token.kind != TokenKind::Comment);
    let is = |index: usize, word: &str| tokens.get(index).is_some_and(|it| it.span.of(sql).eq_ignore_ascii_case(word));
    let kind = |index: usize| tokens.get(index).map(|token| token.kind);
    let is_joined = |index: usize| index > 0 && tokens[index - 1].span.end == tokens[index].span.start;
    let marks = |at: usize| {
        let is_subscript =
            is_joined(at) && (kind(at - 1) != Some(TokenKind::Symbol) || is(at - 1, ")") || is(at - 1, "]"));
        let is_own_function = || OWN_FUNCTIONS.iter().any(|name| is(at, name)) || (is(at, "getdate") && !has_getdate);
        (is(at, "[") && kind(at + 1) == Some(TokenKind::Word) && !is_subscript && !(at > 0 && is(at - 1, "in")))
            || ((is(at, "select") || is(at, "distinct"))
                && is(at + 1, "top")
                && kind(at + 2 + usize::from(is(at + 2, "("))) == Some(TokenKind::Number))
            || (is(at + 1, "(") && is_own_function())
            || (is(at, "n") && kind(at + 1) == Some(TokenKind::Text) && is_joined(at + 1))
            || (is(at, "(") && is(at + 1, "nolock"))
    };
    (0..tokens.len()).any(marks)
}

/// `[a b]` and `"a b"` are names, and a backslash in a string is only a backslash.
pub fn respellings(sql: &str) -> Vec<(Span, String)> {
    let (mut edits, mut next) = (Vec::new(), 0);
    while let Some(start) = sql[next..].find(['[', '"', '\'', '-', '/']).map(|at| next + at) {
        let rest = &sql[start..];
        let closing = match &rest[..1] {
            "[" => "]",
            quote @ ("\"" | "'") => quote,
            _ => {
                let comment = [("--", "\n"), ("/*", "*/")].into_iter().find(|(opening, _)| rest.starts_with(opening));
                next = start
                    + comment.map_or(1, |(_, end)| rest[2..].find(end).map_or(rest.len(), |at| at + 2 + end.len()));
                continue;
            }
        };
        let mut end = start + 1;
        loop {
            let Some(length) = sql[end..].find(closing) else { return edits };
            end += length + 1;
            if !sql[end..].starts_with(closing) {
                break;
            }
            end += 1;
        }
        let inside = sql[start + 1..end - 1].replace(&closing.repeat(2), closing);
        let is_national = sql[next..start]
            .strip_suffix(['N', 'n'])
            .is_some_and(|before| closing == "'" && !before.ends_with(|c: char| c.is_alphanumeric() || c == '_'));
        let respelled = if closing == "'" { quoted(&inside) } else { in_backticks(&inside) };
        edits.push((Span { start: start - usize::from(is_national), end }, respelled));
        next = end;
    }
    edits
}

/// `GO` on a line of its own ends a statement.
pub fn batch_ends(sql: &str) -> Vec<(Span, String)> {
    let is_alone = |span: &Span| {
        let (before, after) = (sql[..span.start].rsplit('\n').next(), sql[span.end..].lines().next());
        before.into_iter().chain(after).all(|rest| rest.trim().is_empty())
    };
    let words = lexer::tokens(sql).into_iter().map(|token| token.span);
    words
        .filter(|span| span.of(sql).eq_ignore_ascii_case("go"))
        .filter(is_alone)
        .map(|span| (span, ";".into()))
        .collect()
}
