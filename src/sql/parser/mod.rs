//! Parses Spark's expression grammar, from the lowest operator precedence to the highest. `sqlparser` parses the
//! statements around the expressions.

mod call;
mod clauses;
mod cursor;
mod primary;
mod statement;

use super::comparison::Comparison;
use super::lexer::TokenKind;
use super::literal;
use super::source::SqlSource;
use super::syntax::{Node, SubqueryKind, Syntax};
use crate::model::{ParseError, ParseErrorKind, Span};
use cursor::TokenCursor;

pub use clauses::{Clause, parse_clauses};
pub use statement::StatementParser;

/// Limits nesting, since every later pass recurses over the tree. Chains of AND or OR are flat, and do not count.
const MAX_DEPTH: usize = 200;
const MAX_COPIED_BYTES: usize = 1 << 20;

const BINARY_OPERATORS: [&[&str]; 6] =
    [&["|"], &["^"], &["&"], &["<<", ">>", ">>>"], &["+", "-", "||"], &["*", "/", "%", "div"]];

type Parsed = Result<Syntax, ParseError>;

/// `None` if the source is blank.
pub fn parse_condition(source: &SqlSource) -> Result<Option<Syntax>, ParseError> {
    let mut parser = Parser::new(source);
    parser.cursor.eat("where");
    if parser.cursor.kind(0).is_none() {
        return Ok(None);
    }
    let syntax = parser.expression()?;
    parser.cursor.expect_end().map(|()| Some(syntax))
}

/// Reads a comma-separated list of names or other expressions.
pub fn parse_list(text: &str) -> Result<Vec<Syntax>, ParseError> {
    let source = SqlSource::plain(text, 0)?;
    let mut parser = Parser::new(&source);
    let items = parser.list()?;
    parser.cursor.expect_end().map(|()| items)
}

struct Parser<'a> {
    cursor: TokenCursor<'a>,
    is_t_sql: bool,
    depth: usize,
    /// For each operand that was copied: its start, and the total length of its copies.
    copied: Vec<(usize, usize)>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a SqlSource) -> Self {
        let cursor = TokenCursor { tokens: &source.tokens, next: 0 };
        Parser { cursor, is_t_sql: source.is_t_sql, depth: 0, copied: Vec::new() }
    }

    fn finish(&self, node: Node, start: Span) -> Syntax {
        node.at(self.cursor.since(start))
    }

    fn deepen(&mut self) -> Result<(), ParseError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(ParseErrorKind::TooDeep.at(self.cursor.here())) } else { Ok(()) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn list(&mut self) -> Result<Vec<Syntax>, ParseError> {
        let mut items = vec![self.expression()?];
        while self.cursor.eat(",") {
            items.push(self.expression()?);
        }
        Ok(items)
    }

    fn list_until(&mut self, closing: &str) -> Result<Vec<Syntax>, ParseError> {
        let items = self.list()?;
        self.cursor.expect(closing).map(|()| items)
    }

    fn expression(&mut self) -> Parsed {
        self.chain("or", Node::Or, |parser| parser.chain("and", Node::And, Self::negation))
    }

    fn chain(&mut self, word: &str, join: fn(Vec<Syntax>) -> Node, operand: impl Fn(&mut Self) -> Parsed) -> Parsed {
        let first = operand(self)?;
        if !self.cursor.sees(0, &[word]) {
            return Ok(first);
        }
        let (start, mut operands) = (first.span, vec![first]);
        while self.cursor.eat(word) {
            operands.push(operand(self)?);
        }
        Ok(self.finish(join(operands), start))
    }

    fn negation(&mut self) -> Parsed {
        self.nested(|parser| {
            let start = parser.cursor.here();
            if parser.cursor.eat("not") || parser.cursor.eat("!") {
                let operand = parser.negation()?;
                return Ok(parser.finish(Node::Not(operand.into()), start));
            }
            let operand = parser.comparison()?;
            parser.test_of(operand)
        })
    }

    /// What may follow a value: `IS NULL`, `BETWEEN`, `IN`, `LIKE` and their negations.
    fn test_of(&mut self, operand: Syntax) -> Parsed {
        let start = operand.span;
        let is = self.cursor.eat("is");
        let mut negated = self.cursor.eat("not");
        let node = if is && self.cursor.eat("distinct") {
            self.cursor.expect("from")?;
            negated = !negated;
            Node::Compare(Comparison::NullSafeEqual, [operand, self.comparison()?].into())
        } else if is {
            self.is_test(operand)?
        } else if self.cursor.eat("between") {
            self.between(operand)?
        } else if self.cursor.eat("in") {
            self.in_list(operand)?
        } else if self.cursor.sees(0, &["like", "ilike"]) {
            return self.like(operand, negated);
        } else if self.cursor.eat("rlike") || self.cursor.eat("regexp") {
            Node::Call("rlike".into(), vec![operand, self.comparison()?])
        } else {
            return if negated { Err(self.cursor.unexpected()) } else { Ok(operand) };
        };
        Ok(negate_if(negated, self.finish(node, start)))
    }

    fn is_test(&mut self, operand: Syntax) -> Result<Node, ParseError> {
        if self.cursor.sees(0, &["true", "false"]) {
            return Ok(Node::Compare(Comparison::NullSafeEqual, [operand, self.primary()?].into()));
        }
        if !self.cursor.eat("unknown") {
            self.cursor.expect("NULL")?;
        }
        Ok(Node::Call("isnull".into(), vec![operand]))
    }

    /// BETWEEN, LIKE and CASE copy their operand. Nested copies grow exponentially, so their total size is limited.
    fn allow_copies(&mut self, operand: &Syntax, count: usize) -> Result<(), ParseError> {
        let Span { start, end } = operand.span;
        let inner: usize = self
            .copied
            .split_off(self.copied.partition_point(|(at, _)| *at < start))
            .iter()
            .map(|(_, bytes)| bytes)
            .sum();
        let bytes = (end.saturating_sub(start) + inner).saturating_mul(count);
        self.copied.push((start, bytes));
        if bytes > MAX_COPIED_BYTES { Err(ParseErrorKind::TooDeep.at(operand.span)) } else { Ok(()) }
    }

    fn between(&mut self, operand: Syntax) -> Result<Node, ParseError> {
        self.allow_copies(&operand, 2)?;
        let low = self.comparison()?;
        self.cursor.expect("AND")?;
        let high = self.comparison()?;
        let side =
            |comparison, limit| self.finish(Node::Compare(comparison, [operand.clone(), limit].into()), operand.span);
        Ok(Node::And(vec![side(Comparison::GreaterOrEqual, low), side(Comparison::LessOrEqual, high)]))
    }

    fn in_list(&mut self, operand: Syntax) -> Result<Node, ParseError> {
        self.cursor.expect("(")?;
        if self.cursor.sees_query() {
            let is_row = operand.function() == Some("struct");
            let values = if is_row { operand.children().into_iter().cloned().collect() } else { vec![operand] };
            return self.subquery(SubqueryKind::In, values);
        }
        Ok(Node::In(operand.into(), self.list_until(")")?))
    }

    /// Takes a query up to its closing parenthesis.
    fn subquery(&mut self, kind: SubqueryKind, values: Vec<Syntax>) -> Result<Node, ParseError> {
        let start = self.cursor.next;
        self.cursor.take_group()?;
        Ok(Node::Subquery { kind, values, tokens: start..self.cursor.next - 1 })
    }

    fn like(&mut self, operand: Syntax, negated: bool) -> Parsed {
        let start = operand.span;
        let ignore_case = self.cursor.advance().eq_ignore_ascii_case("ilike");
        let mut join: Option<fn(Vec<Syntax>) -> Node> = None;
        let patterns = if self.cursor.sees(0, &["any", "some", "all"]) && self.cursor.sees(1, &["("]) {
            join = Some(if self.cursor.advance().eq_ignore_ascii_case("all") { Node::And } else { Node::Or });
            self.cursor.advance();
            self.list_until(")")?
        } else {
            vec![self.comparison()?]
        };
        self.allow_copies(&operand, patterns.len())?;
        let escape = if self.cursor.eat("escape") { self.escape_character()? } else { '\\' };
        let lower = |side: Syntax| {
            if ignore_case { Syntax { span: side.span, node: Node::Call("lower".into(), vec![side]) } } else { side }
        };
        let test = |pattern| Node::Like { operands: [lower(operand.clone()), lower(pattern)].into(), escape };
        let mut tests: Vec<_> =
            patterns.into_iter().map(|pattern| negate_if(negated, self.finish(test(pattern), start))).collect();
        Ok(match join {
            Some(join) => self.finish(join(tests), start),
            None => tests.swap_remove(0),
        })
    }

    fn escape_character(&mut self) -> Result<char, ParseError> {
        let span = self.cursor.here();
        let text = (self.cursor.kind(0) == Some(TokenKind::Text)).then(|| literal::unquote(self.cursor.advance()));
        text.and_then(|text| text.parse().ok()).ok_or(ParseErrorKind::BadEscape.at(span))
    }

    fn comparison(&mut self) -> Parsed {
        let (depth, mut left) = (self.depth, self.binary(0)?);
        loop {
            let (comparison, negated) = match self.cursor.peek(0) {
                "=" | "==" => (Comparison::Equal, false),
                "<>" | "!=" => (Comparison::Equal, true),
                "<=>" => (Comparison::NullSafeEqual, false),
                "<" => (Comparison::Less, false),
                "<=" | "!>" => (Comparison::LessOrEqual, false),
                ">" => (Comparison::Greater, false),
                ">=" | "!<" => (Comparison::GreaterOrEqual, false),
                _ => break,
            };
            self.cursor.advance();
            self.deepen()?;
            let (start, right) = (left.span, self.binary(0)?);
            left = negate_if(negated, self.finish(Node::Compare(comparison, [left, right].into()), start));
        }
        self.depth = depth;
        Ok(left)
    }

    /// Parses the binary operators of precedence level `loosest` and higher.
    fn binary(&mut self, loosest: usize) -> Parsed {
        let (depth, mut left) = (self.depth, self.signed()?);
        while let Some(level) =
            (loosest..BINARY_OPERATORS.len()).find(|level| self.cursor.sees(0, BINARY_OPERATORS[*level]))
        {
            let operator = self.cursor.advance().to_lowercase();
            self.deepen()?;
            let (start, right) = (left.span, self.binary(level + 1)?);
            left = self.finish(Node::Call(operator, vec![left, right]), start);
        }
        self.depth = depth;
        Ok(left)
    }

    fn signed(&mut self) -> Parsed {
        let start = self.cursor.here();
        let part_of_number = self.cursor.peek(0) == "-" && self.cursor.kind(1) == Some(TokenKind::Number);
        if part_of_number || !self.cursor.sees(0, &["-", "+", "~"]) {
            return self.suffixed();
        }
        let operator = self.cursor.advance();
        let operand = self.nested(Self::signed)?;
        let node = match operator {
            "+" => operand.node,
            "-" => Node::Call("-".into(), vec![operand]),
            _ => Node::Opaque(vec![operand]),
        };
        Ok(self.finish(node, start))
    }
}

fn negate_if(negated: bool, syntax: Syntax) -> Syntax {
    if negated { Syntax { span: syntax.span, node: Node::Not(syntax.into()) } } else { syntax }
}
