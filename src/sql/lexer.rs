//! Splits Spark SQL into tokens. It never fails, so that the page can colour half-typed text.

use crate::model::{Span, is_among};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    QuotedName,
    Number,
    /// A string, with its quotes and any `r` or `X` before them.
    Text,
    Symbol,
    Comment,
    /// A string or quoted name that runs to the end of the input.
    Unclosed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

const LONG_SYMBOLS: [&str; 17] =
    ["<=>", ">>>", "<=", ">=", "<>", "!=", "!>", "!<", "==", "||", "|>", "&&", "::", "->", "=>", "<<", ">>"];

const KEYWORDS: &str = "and or not in is null between like ilike rlike regexp true false cast as interval case when then \
                        else end escape distinct from partitioned by select where join on using left right full inner outer \
                        group order cluster zorder optimize with union intersect except having limit exists over \
                        insert into delete update set merge matched";

pub fn is_keyword(word: &str) -> bool {
    is_among(KEYWORDS, word)
}

/// The characters that can close a string. Slides and chat apps curl quotes, sometimes both in the same direction.
pub fn closing_quotes(opening: char) -> Option<&'static [char]> {
    match opening {
        '\'' => Some(&['\'']),
        '"' => Some(&['"']),
        '‘' | '’' => Some(&['’', '‘']),
        '“' | '”' => Some(&['”', '“']),
        _ => None,
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        if first.is_whitespace() || matches!(first, '\u{200B}' | '\u{FEFF}') {
            start += first.len_utf8();
            continue;
        }
        let after_name =
            |last: &Token| last.span.end == start && matches!(last.kind, TokenKind::Word | TokenKind::QuotedName);
        let (kind, length) = token_at(&text[start..], first, tokens.last().is_some_and(after_name));
        tokens.push(Token { kind, span: Span { start, end: start + length } });
        start += length;
    }
    tokens
}

fn token_at(rest: &str, first: char, after_name: bool) -> (TokenKind, usize) {
    let closed =
        |kind, length: Option<usize>| length.map_or((TokenKind::Unclosed, rest.len()), |length| (kind, length));
    let after_first = &rest[first.len_utf8()..];
    match first {
        '-' if rest.starts_with("--") => (TokenKind::Comment, rest.find('\n').unwrap_or(rest.len())),
        '/' if rest.starts_with("/*") => closed(TokenKind::Comment, comment_length(rest)),
        '`' => closed(TokenKind::QuotedName, quoted_length(rest, &['`'], false)),
        'r' | 'R' | 'x' | 'X' if after_first.starts_with(['\'', '"']) => {
            closed(TokenKind::Text, after_first[1..].find(&after_first[..1]).map(|end| end + 3))
        }
        '0'..='9' => number_or_word(rest),
        '.' if !after_name && after_first.starts_with(|c: char| c.is_ascii_digit()) => number_or_word(rest),
        _ if is_word_part(first) => (TokenKind::Word, word_length(rest)),
        _ => match closing_quotes(first) {
            Some(closing) => closed(TokenKind::Text, quoted_length(rest, closing, true)),
            None => {
                let symbol = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                (TokenKind::Symbol, symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        },
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || ('\u{300}'..='\u{36F}').contains(&c)
}

fn word_length(rest: &str) -> usize {
    rest.find(|c| !is_word_part(c)).unwrap_or(rest.len())
}

/// Comments nest, as in Spark. If they do not balance, as in `/* logs/*.json */`, the first end closes them.
fn comment_length(rest: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match rest.as_bytes().get(at..at + 2) {
            Some(b"/*") => (depth, at) = (depth + 1, at + 2),
            Some(b"*/") => (depth, at) = (depth - 1, at + 2),
            Some(_) => at += 1,
            None => return rest[2..].find("*/").map(|end| end + 4),
        }
    }
    Some(at)
}

/// A doubled closing quote stands for itself.
fn quoted_length(rest: &str, closing: &[char], escapes: bool) -> Option<usize> {
    let mut chars = rest.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        if c == '\\' && escapes {
            chars.next();
        } else if closing.contains(&c) && chars.next_if(|(_, next)| *next == c).is_none() {
            return Some(at + c.len_utf8());
        }
    }
    None
}

/// A name may start with digits, as `2nd_try` does.
fn number_or_word(rest: &str) -> (TokenKind, usize) {
    let digits_from = |start: usize| start + rest[start..].bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits_from(0);
    let mut end = if rest[whole..].starts_with('.') { digits_from(whole + 1) } else { whole };
    if rest[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(rest[end + 1..].starts_with(['+', '-']));
        if digits_from(exponent) > exponent {
            end = digits_from(exponent);
        }
    }
    let suffix = &rest[end..end + word_length(&rest[end..])];
    let known = ["", "y", "s", "l", "f", "d", "bd"].iter().any(|known| suffix.eq_ignore_ascii_case(known));
    (if known || end > whole { TokenKind::Number } else { TokenKind::Word }, end + suffix.len())
}
