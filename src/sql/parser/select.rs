//! Parses the outline of a `SELECT`: its tables, joins and conditions. The other clauses are only searched for names.

use super::Parser;
use crate::model::{ParseError, Span, TableName};
use crate::sql::lexer::{self, TokenKind};
use crate::sql::syntax::Syntax;

const SET_OPERATORS: [&str; 4] = ["union", "intersect", "except", "minus"];

const LATER_CLAUSES: [&str; 10] =
    ["group", "having", "order", "sort", "cluster", "distribute", "limit", "offset", "window", "qualify"];

const JOIN_WORDS: [&str; 10] = ["join", "natural", "inner", "cross", "left", "right", "full", "outer", "semi", "anti"];
const AFTER_A_TABLE: [&str; 7] = ["on", "using", "where", "lateral", "pivot", "unpivot", "tablesample"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
}

/// A table, and how it is joined to those before it. The first has an inner join with no condition.
#[derive(Debug)]
pub struct Join {
    /// The last part of the table's name or path. `None` for a subquery or a function.
    pub table: Option<String>,
    /// The name as written, with its catalog and schema.
    pub full_name: TableName,
    pub travels_in_time: bool,
    pub alias: Option<String>,
    pub span: Span,
    pub kind: JoinKind,
    pub on: Option<Syntax>,
    pub using: Vec<String>,
}

/// A name anywhere in a block. For `*` and `t.*`, the path leaves the star out.
#[derive(Debug)]
pub struct Mention {
    pub path: Vec<String>,
    pub star: bool,
}

/// One `SELECT … FROM …`.
#[derive(Debug)]
pub struct Block {
    pub joins: Vec<Join>,
    pub filter: Option<Syntax>,
    pub mentions: Vec<Mention>,
    /// The block is inside another query, or has a `HAVING` or a `LIMIT`, from which Spark may push more down.
    pub has_more: bool,
}

pub fn is_select(text: &str) -> bool {
    let mut words = lexer::tokens(text).into_iter().filter(|token| token.kind != TokenKind::Comment);
    let first = words.find(|token| token.span.of(text) != "(").map(|token| token.span.of(text).to_ascii_lowercase());
    // Text that starts with a parenthesis is a condition, which may start with a subquery.
    first.is_some_and(|word| ["select", "with", "explain"].contains(&word.as_str()))
        && !text.trim_start().starts_with('(')
}

/// Every block that reads a table, outer ones first, and the names that `WITH` defines.
pub fn parse_blocks(text: &str) -> Result<(Vec<Block>, Vec<String>), ParseError> {
    let (mut parser, mut blocks, mut defined) = (Parser::new(text, 0)?, Vec::new(), Vec::new());
    let mut depth = 0_usize;
    while parser.cursor.kind(0).is_some() {
        let start = parser.cursor.next;
        if parser.cursor.sees(1, &["as"]) && parser.cursor.peek(2) == "(" {
            defined.extend(parser.name().ok());
        } else if parser.cursor.eat("select") {
            blocks.extend(parser.block()?.map(|block| Block { has_more: block.has_more || depth > 0, ..block }));
        }
        parser.cursor.next = start;
        match parser.cursor.advance() {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        parser.depth = depth;
        parser.deepen()?;
    }
    Ok((blocks, defined))
}

impl Parser<'_> {
    fn at_block_end(&self) -> bool {
        let ends =
            self.cursor.sees(0, &SET_OPERATORS) && !(self.cursor.sees(0, &["except"]) && self.cursor.peek(1) == "(");
        ends || self.cursor.kind(0).is_none() || self.cursor.sees(0, &[")", ";"])
    }

    fn skip_item(&mut self) -> Result<(), ParseError> {
        if self.cursor.eat("distinct") {
            // The `FROM` of `IS DISTINCT FROM` does not start a clause.
            self.cursor.eat("from");
        } else if self.cursor.advance() == "(" {
            self.cursor.take_group()?;
        }
        Ok(())
    }

    /// Parses what follows `SELECT`. `None` if there is no `FROM`.
    fn block(&mut self) -> Result<Option<Block>, ParseError> {
        let start = self.cursor.next;
        while !self.cursor.eat("from") {
            if self.at_block_end() {
                return Ok(None);
            }
            self.skip_item()?;
        }
        let mut joins = vec![self.table(JoinKind::Inner)?];
        while let Some(kind) = self.join_kind()? {
            joins.push(self.table(kind)?);
        }
        let filter = self.cursor.eat("where").then(|| self.expression()).transpose()?;
        if !self.at_block_end() && !self.cursor.sees(0, &LATER_CLAUSES) {
            return Err(self.cursor.unexpected());
        }
        let mut has_more = false;
        while !self.at_block_end() {
            has_more |= self.cursor.sees(0, &["having", "limit", "qualify"]);
            self.skip_item()?;
        }
        let end = std::mem::replace(&mut self.cursor.next, start);
        let mentions = self.mentions(end, &joins);
        Ok(Some(Block { joins, filter, has_more, mentions }))
    }

    fn join_kind(&mut self) -> Result<Option<JoinKind>, ParseError> {
        if self.cursor.eat(",") || self.cursor.sees(0, &["lateral"]) {
            return Ok(Some(JoinKind::Inner));
        }
        let mut kind = None;
        while self.cursor.sees(0, &JOIN_WORDS[1..]) {
            kind = Some(match self.cursor.advance().to_lowercase().as_str() {
                "left" => JoinKind::Left,
                "right" => JoinKind::Right,
                "full" => JoinKind::Full,
                "semi" => JoinKind::Semi,
                "anti" => JoinKind::Anti,
                _ => kind.unwrap_or(JoinKind::Inner),
            });
        }
        match kind {
            Some(_) => self.cursor.expect("JOIN").map(|()| kind),
            None => Ok(self.cursor.eat("join").then_some(JoinKind::Inner)),
        }
    }

    fn table(&mut self, kind: JoinKind) -> Result<Join, ParseError> {
        let start = self.cursor.here();
        let is_view = self.cursor.eat("lateral") && self.cursor.eat("view");
        self.cursor.eat("outer");
        let mut parts = Vec::new();
        if (0..3).map(|ahead| self.cursor.peek(ahead)).collect::<String>() == TableName::PLACEHOLDER {
            self.cursor.next += 3;
            parts.push(TableName::PLACEHOLDER.into());
        }
        while self.cursor.peek(0) != "(" && (parts.is_empty() || self.cursor.eat(".")) {
            parts.push(self.name()?);
        }
        if self.cursor.eat("(") {
            parts = self.cursor.take_group().map(|_| Vec::new())?;
        }
        let table = parts.last().and_then(|last| last.trim_end_matches('/').rsplit('/').next()).map(String::from);
        self.cursor.next += usize::from(self.cursor.sees(0, &["for"]));
        // Time travel: `VERSION AS OF 3`.
        let travels_in_time = self.cursor.sees(1, &["as"]) && self.cursor.sees(2, &["of"]);
        if travels_in_time {
            self.cursor.next += 3;
            self.binary(0)?;
        }
        let reserved = [&SET_OPERATORS[..], &LATER_CLAUSES, &JOIN_WORDS, &AFTER_A_TABLE].concat();
        let has_alias = self.cursor.eat("as")
            || (matches!(self.cursor.kind(0), Some(TokenKind::Word | TokenKind::QuotedName))
                && !self.cursor.sees(0, &reserved));
        let alias = has_alias.then(|| self.name()).transpose()?;
        if has_alias && self.cursor.eat("(") {
            self.cursor.take_group()?;
        }
        let mut join = Join {
            table,
            full_name: TableName(parts),
            travels_in_time,
            alias,
            span: self.cursor.since(start),
            kind,
            on: None,
            using: Vec::new(),
        };
        if is_view && self.cursor.eat("as") {
            self.names()?;
        } else if self.cursor.eat("on") {
            join.on = Some(self.expression()?);
        } else if self.cursor.eat("using") {
            self.cursor.expect("(")?;
            join.using = self.names()?;
            self.cursor.expect(")")?;
        }
        Ok(join)
    }

    fn names(&mut self) -> Result<Vec<String>, ParseError> {
        let mut names = vec![self.name()?];
        while self.cursor.eat(",") {
            names.push(self.name()?);
        }
        Ok(names)
    }

    /// The names from here to the token at `end`, except function names, table names and the aliases after `AS`.
    fn mentions(&mut self, end: usize, joins: &[Join]) -> Vec<Mention> {
        let (mut mentions, mut may_be_star) = (Vec::new(), true);
        while self.cursor.next < end {
            let at = self.cursor.here().start;
            let is_table =
                joins.iter().any(|join| join.table.is_some() && (join.span.start..join.span.end).contains(&at));
            let is_alias = self.cursor.eat("as") || is_table;
            let starts_item = self.cursor.sees(0, &[",", "distinct", "all"]);
            let mut path = Vec::from_iter(self.name().ok());
            while !path.is_empty() && self.cursor.eat(".") {
                match self.name() {
                    Ok(name) => path.push(name),
                    Err(_) => may_be_star = true,
                }
            }
            let star = may_be_star && !starts_item && self.cursor.eat("*");
            if path.is_empty() && !star {
                self.cursor.advance();
            } else if !is_alias && self.cursor.peek(0) != "(" {
                mentions.push(Mention { path, star });
            }
            may_be_star = starts_item;
        }
        mentions
    }
}
