//! What can be told from a statement's tokens alone.

use crate::model::{is_among, time};
use crate::sql::{Token, TokenKind, lexer};

const WITHOUT_A_QUERY: &str = "alter analyze begin cache comment commit desc describe drop exec execute explain grant \
    list optimize refresh reorg reset restore revoke rollback set show truncate uncache use vacuum";
const QUERY_STARTS: &str = "select with insert update delete merge from (";

fn code_tokens(sql: &str) -> impl Iterator<Item = Token> {
    lexer::tokens(sql).into_iter().filter(|token| token.kind != TokenKind::Comment)
}

pub fn starts_a_query(sql: &str) -> bool {
    code_tokens(sql).next().is_some_and(|first| is_among(QUERY_STARTS, first.span.of(sql)))
}

/// Whether it is one statement, of a kind that reads no table's rows.
pub fn has_no_query(sql: &str) -> bool {
    let first = sql.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    is_among(WITHOUT_A_QUERY, first) && !sql.trim_end_matches(';').contains(';')
}

/// Puts the moment of the run in place of `current_date` and its kin, so that the text means the same on any day.
pub fn with_time_fixed(sql: &str, millis: Option<i64>, is_t_sql: bool) -> String {
    let moment = millis.and_then(|millis| time::format_local(millis.checked_mul(1000)?));
    let Some(moment) = moment else { return sql.into() };
    let (tokens, mut fixed, mut copied) = (lexer::tokens(sql), String::new(), 0);
    let text = |index: usize| tokens.get(index).map_or("", |token| token.span.of(sql));
    for index in (0..tokens.len()).filter(|at| tokens[*at].kind == TokenKind::Word) {
        let (word, is_called) = (text(index), text(index + 1) == "(" && text(index + 2) == ")");
        let is_now = is_among("current_timestamp", word)
            || (is_called && is_among("now getdate getutcdate sysdatetime sysutcdatetime", word));
        let literal = match () {
            _ if index > 0 && (text(index - 1) == "." || is_among("as", text(index - 1))) => continue,
            _ if is_now && is_t_sql => format!("CONVERT(DATETIME2, '{moment}')"),
            _ if is_now => format!("TIMESTAMP '{moment}Z'"),
            _ if is_among("current_date", word) || (is_called && is_among("curdate", word)) => {
                format!("CAST(TIMESTAMP '{moment}Z' AS DATE)")
            }
            _ => continue,
        };
        fixed.extend([&sql[copied..tokens[index].span.start], &literal]);
        copied = tokens[index + if is_called { 2 } else { 0 }].span.end;
    }
    fixed + &sql[copied..]
}

/// Equal for statements that differ only in their literals, the length of a list, letter case, spaces and comments.
pub fn shape(sql: &str) -> String {
    let mut shape = String::with_capacity(sql.len());
    for token in code_tokens(sql) {
        match token.kind {
            TokenKind::Number | TokenKind::Text => {
                let is_negative = ["( - ", ", - ", "= - ", "< - ", "> - "].iter().any(|end| shape.ends_with(end));
                shape.truncate(shape.len() - if is_negative { "- ".len() } else { 0 });
                shape.truncate(shape.strip_suffix("? , ").unwrap_or(&shape).len());
                shape.push('?');
            }
            _ if token.span.of(sql) == ";" => continue,
            _ => shape.push_str(token.span.of(sql).trim_matches('`')),
        }
        shape.push(' ');
    }
    shape.make_ascii_lowercase();
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_ignores_literals_and_spelling() {
        let first = shape("SELECT a FROM t WHERE b IN (1, -2, 3) AND c = 'x';");
        assert_eq!(shape("-- daily\nselect `a`\nFROM T where b in (7) and c='y'"), first);
        assert_ne!(shape("SELECT a FROM t WHERE b IN (1) AND d = 'x'"), first);
    }

    #[test]
    fn the_present_becomes_the_time_of_the_run() {
        let fixed =
            with_time_fixed("d > current_date() - 1 AND t.now < now() AND s = 'now()'", Some(86_400_000), false);
        let moment = "TIMESTAMP '1970-01-02 00:00:00Z'";
        assert_eq!(fixed, format!("d > CAST({moment} AS DATE) - 1 AND t.now < {moment} AND s = 'now()'"));
    }
}
