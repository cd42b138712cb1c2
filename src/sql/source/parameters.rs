//! Finds the places that a program fills in before Spark runs a statement, and what goes there.

use crate::model::{ParseError, ParseErrorKind, Span, in_backticks};
use crate::sql::lexer::{self, Token, TokenKind};
use crate::sql::literal::{quoted, unquote};

pub enum Placeholder {
    /// `:name`, `?` or `@name`, which stands for one value.
    Marker(String),
    /// `${name}` or `{{ name }}`, which stands for any text, even inside a string.
    Variable { name: String, default: Option<String>, is_in_string: bool },
    /// dbt's `ref()`, `source()` and `config()`, which need no value.
    Known(String),
}

impl Placeholder {
    pub fn name(&self) -> Option<&String> {
        match self {
            Placeholder::Marker(name) | Placeholder::Variable { name, .. } => Some(name),
            Placeholder::Known(_) => None,
        }
    }

    /// The SQL that takes its place. `None` if it needs a value and has none.
    pub fn filled(&self, value: Option<&str>) -> Option<String> {
        match self {
            Placeholder::Known(sql) => Some(sql.clone()),
            Placeholder::Marker(_) => value.map(|value| if is_literal(value) { value.into() } else { quoted(value) }),
            Placeholder::Variable { default, is_in_string, .. } => {
                value.or(default.as_deref()).map(|value| match (is_in_string, quoted(value)) {
                    (true, quoted) => quoted[1..quoted.len() - 1].into(),
                    (false, quoted) if starts_with_a_date(value) => quoted,
                    _ => value.into(),
                })
            }
        }
    }
}

/// Without quotes, `2026-01-05` would be a subtraction.
fn starts_with_a_date(value: &str) -> bool {
    let parts = Vec::from_iter(value.split([' ', 'T']).next().unwrap_or_default().split('-'));
    let are_numbers = parts.iter().all(|part| part.parse::<u16>().is_ok());
    are_numbers && matches!(parts[..], [year, _, _] if year.len() == 4)
}

/// Whether a value is written as SQL. Any other is text that lacks its quotes, such as `RS`, `007` or `2026-01-05`.
fn is_literal(value: &str) -> bool {
    let digits = value.strip_prefix('-').unwrap_or(value);
    match lexer::tokens(digits)[..] {
        [Token { kind: TokenKind::Number, .. }] => {
            !digits.starts_with('0') || digits == "0" || digits.starts_with("0.")
        }
        [Token { kind: TokenKind::Text, .. }] => true,
        [Token { kind: TokenKind::Word, .. }, Token { kind: TokenKind::Text, .. }] => true,
        _ => ["null", "true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word)),
    }
}

/// Every placeholder outside comments, in order.
pub fn placeholders(sql: &str, is_python: bool) -> Result<Vec<(Span, Placeholder)>, ParseError> {
    // The page asks at every key, and a pasted list may have thousands of tokens.
    if !sql.bytes().any(|byte| matches!(byte, b'?' | b':' | b'@' | b'{')) {
        return Ok(Vec::new());
    }
    let tokens = lexer::tokens(sql);
    let (mut variables, mut found) = (variables(sql, &tokens, is_python)?.into_iter().peekable(), Vec::new());
    let mut positions = 0;
    for (index, token) in tokens.iter().enumerate() {
        found.extend(std::iter::from_fn(|| variables.next_if(|(span, _)| span.start <= token.span.start)));
        if found.last().is_some_and(|(span, _)| token.span.start < span.end) {
            continue;
        }
        let joined = |token: &Token, next: &Token| token.span.end == next.span.start;
        // `column:key` is a path into JSON, and `table@v3` a version.
        let follows_a_name = index.checked_sub(1).map(|before| &tokens[before]).is_some_and(|before| {
            joined(before, token)
                && (before.kind != TokenKind::Symbol || [")", "]", "}"].contains(&before.span.of(sql)))
        });
        let name = tokens.get(index + 1).filter(|next| next.kind == TokenKind::Word && joined(token, next));
        match (token.span.of(sql), name) {
            ("?", _) => {
                positions += 1;
                found.push((token.span, Placeholder::Marker(format!("?{positions}"))));
            }
            (":" | "@", Some(name)) if !follows_a_name => {
                found.push((token.span.to(name.span), Placeholder::Marker(name.span.of(sql).into())));
            }
            _ => {}
        }
    }
    found.extend(variables);
    Ok(found)
}

fn variables(sql: &str, tokens: &[Token], is_python: bool) -> Result<Vec<(Span, Placeholder)>, ParseError> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(brace) = sql[next..].find('{').map(|at| next + at) {
        let has_dollar = sql[next..brace].ends_with('$');
        next = brace + 1;
        let kind = tokens.get(tokens.partition_point(|token| token.span.end <= brace)).map(|token| token.kind);
        let is_in_string = kind == Some(TokenKind::Text);
        let (opening, closing) = match sql.as_bytes().get(next) {
            _ if kind == Some(TokenKind::Comment) => continue,
            _ if has_dollar => (1, "}"),
            Some(b'{') if !is_python => (2, "}}"),
            Some(b'#') if !is_in_string => (2, "#}"),
            Some(b'%') if !is_in_string => return Err(ParseErrorKind::Jinja.at(Span { start: brace, end: brace + 2 })),
            Some(first) if is_python && (first.is_ascii_alphabetic() || *first == b'_') => (1, "}"),
            _ => continue,
        };
        let Some(length) = sql[brace + opening..].find(closing) else { break };
        let name = sql[brace + opening..][..length].trim_matches(|c: char| c.is_whitespace() || c == '-');
        next = brace + opening + length + closing.len();
        let variable = |name: &str, default| Placeholder::Variable { name: name.into(), default, is_in_string };
        let arguments = lexer::tokens(name).into_iter().filter_map(|token| match token.kind {
            TokenKind::Text => Some(unquote(token.span.of(name))),
            TokenKind::Number => Some(token.span.of(name).into()),
            _ => None,
        });
        let placeholder = match (name.split('(').next().unwrap_or_default().trim(), &Vec::from_iter(arguments)[..]) {
            _ if closing == "#}" => Placeholder::Known(" ".into()),
            ("config", _) if name.contains('(') => Placeholder::Known(" ".into()),
            // The second argument of `ref` is the model, or else its version.
            ("ref", [model, version]) if version.parse::<u32>().is_ok() => Placeholder::Known(in_backticks(model)),
            ("ref" | "source", [.., table]) => Placeholder::Known(in_backticks(table)),
            ("var" | "env_var", [name, default @ ..]) => variable(name, default.first().cloned()),
            _ => variable(name, None),
        };
        found.push((Span { start: brace - usize::from(has_dollar), end: next }, placeholder));
    }
    Ok(found)
}
