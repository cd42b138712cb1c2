//! Parses the clauses that describe a layout, such as `PARTITIONED BY (a) ZORDER BY (b, c)`.

use super::Parser;
use crate::model::{ParseError, Span};
use crate::sql::source::SqlSource;
use crate::sql::syntax::Syntax;

pub struct Clause {
    /// The clause's first word, in lower case. Empty for a bare list.
    pub word: String,
    pub span: Span,
    /// Each item, and whether it is descending.
    pub items: Vec<(Syntax, bool)>,
}

/// Parentheses are optional. `OPTIMIZE`, perhaps with a table's name, and `ARRIVAL ORDER` have no items.
pub fn parse_clauses(text: &str) -> Result<Vec<Clause>, ParseError> {
    let source = SqlSource::plain(text, 0)?;
    let (mut parser, mut clauses) = (Parser::new(&source), Vec::new());
    while clauses.is_empty() || parser.cursor.kind(0).is_some() {
        let cursor = &mut parser.cursor;
        let (first, mut word) = (cursor.here(), cursor.peek(0).to_lowercase());
        let has_items = match word.as_str() {
            "optimize" => {
                cursor.advance();
                while cursor.kind(0).is_some() && !cursor.sees(1, &["by"]) {
                    cursor.advance();
                }
                false
            }
            "arrival" if cursor.sees(1, &["order"]) => {
                cursor.next += 2;
                false
            }
            _ if cursor.sees(1, &["by"]) => {
                cursor.next += 2;
                true
            }
            _ if !clauses.is_empty() => return Err(cursor.unexpected()),
            _ => {
                word.clear();
                true
            }
        };
        let span = cursor.since(first);
        clauses.push(Clause { word, span, items: if has_items { parser.items()? } else { Vec::new() } });
    }
    Ok(clauses)
}

impl Parser<'_> {
    fn items(&mut self) -> Result<Vec<(Syntax, bool)>, ParseError> {
        let (is_enclosed, mut items) = (self.cursor.eat("("), Vec::new());
        while items.is_empty() || self.cursor.eat(",") {
            items.push((self.expression()?, !self.cursor.eat("asc") && self.cursor.eat("desc")));
        }
        if is_enclosed {
            self.cursor.expect(")")?;
        }
        Ok(items)
    }
}
