//! Parses operands: names, literals and calls, and suffixes such as `::` and `[]`.

use super::{Parsed, Parser};
use crate::model::{ParseError, ParseErrorKind, Span, Type, Value};
use crate::sql::calendar::{Interval, TimeUnit};
use crate::sql::comparison::Comparison;
use crate::sql::lexer::TokenKind;
use crate::sql::syntax::{CASE, Node, SubqueryKind, Syntax};
use crate::sql::{built_ins, literal};

const NEVER_NAMES: [&str; 6] = ["and", "or", "not", "where", "select", "between"];

impl Parser<'_> {
    pub(super) fn suffixed(&mut self) -> Parsed {
        let (depth, mut operand) = (self.depth, self.primary()?);
        while self.cursor.sees(0, &["::", "[", ".", ":", "collate"]) {
            self.deepen()?;
            let start = operand.span;
            let node = match self.cursor.advance() {
                "::" => Node::Cast(operand.into(), self.type_name()?),
                ":" if self.cursor.peek(0) == "[" => Node::Opaque(vec![operand]),
                "[" if self.cursor.peek(0) == "*" && self.cursor.peek(1) == "]" => {
                    self.cursor.next += 2;
                    Node::Opaque(vec![operand])
                }
                "[" => Node::Call("[]".into(), [operand].into_iter().chain(self.list_until("]")?).collect()),
                _ => self.name().map(|_| Node::Opaque(vec![operand]))?,
            };
            operand = self.finish(node, start);
        }
        self.depth = depth;
        Ok(operand)
    }

    pub(super) fn primary(&mut self) -> Parsed {
        let start = self.cursor.here();
        let node = match self.cursor.kind(0) {
            _ if self.cursor.is_unfilled() && self.cursor.peek(1) != "." => {
                self.cursor.advance();
                Node::Opaque(Vec::new())
            }
            Some(TokenKind::Text) => self.text()?,
            // `SELECT a, FROM t` lacks an item, though a column may be called `from`.
            Some(TokenKind::Word) if self.cursor.sees(0, &["from"]) && self.cursor.sees_query() => {
                return Err(self.cursor.unexpected());
            }
            Some(TokenKind::Word) if self.cursor.sees(0, &NEVER_NAMES) => return Err(self.cursor.unexpected()),
            Some(TokenKind::Word | TokenKind::QuotedName) => self.word()?,
            _ if self.cursor.eat("(") => self.parenthesized()?,
            _ if self.sees_number() => {
                let text = self.signed_number();
                let (value, ty) =
                    literal::number(&text).ok_or(ParseErrorKind::BadNumber(text).at(self.cursor.since(start)))?;
                Node::Literal(Some(value), ty)
            }
            _ => return Err(self.cursor.unexpected()),
        };
        Ok(self.finish(node, start))
    }

    /// Reads a type such as `DATE` or `DECIMAL(10, 2)`.
    pub(super) fn type_name(&mut self) -> Result<Type, ParseError> {
        let (first, name) = (self.cursor.here(), self.name()?);
        let whole = if self.cursor.eat("(") { format!("{name}({})", self.cursor.take_group()?) } else { name.clone() };
        self.cast_type(&name, &whole, self.cursor.since(first))
    }

    pub(super) fn cast_type(&self, name: &str, whole: &str, span: Span) -> Result<Type, ParseError> {
        if self.is_t_sql { Ok(built_ins::t_sql_type(name, whole)) } else { built_ins::cast_type(name, whole, span) }
    }

    fn sees_number(&self) -> bool {
        self.cursor.kind(usize::from(self.cursor.sees(0, &["-", "+"]))) == Some(TokenKind::Number)
    }

    /// Whether a signed, quoted amount is next, as in `INTERVAL -'1' DAY`. With no unit, the sign is a subtraction.
    fn sees_signed_amount(&self) -> bool {
        self.cursor.sees(0, &["-", "+"])
            && self.cursor.kind(1) == Some(TokenKind::Text)
            && TimeUnit::named(self.cursor.peek(2)).is_some()
    }

    fn signed_number(&mut self) -> String {
        format!(
            "{}{}",
            if self.cursor.sees(0, &["-", "+"]) { self.cursor.advance() } else { "" },
            self.cursor.advance()
        )
    }

    fn parenthesized(&mut self) -> Result<Node, ParseError> {
        if self.cursor.sees_query() {
            return self.subquery(SubqueryKind::Scalar, Vec::new());
        }
        let mut items = self.list_until(")")?;
        match &items[..] {
            [_] => Ok(items.swap_remove(0).node),
            // A comma after a condition, as in `(a > 1,5)`, is an error rather than a struct.
            [
                first @ Syntax { node: Node::Compare(..) | Node::And(_) | Node::Or(_) | Node::Not(_), .. },
                second,
                ..,
            ] => Err(ParseErrorKind::Unexpected(",".into()).at(Span { start: first.span.end, end: second.span.start })),
            _ => Ok(Node::Call("struct".into(), items)),
        }
    }

    fn text(&mut self) -> Result<Node, ParseError> {
        if self.cursor.peek(0).starts_with(['x', 'X']) {
            let (span, token) = (self.cursor.here(), self.cursor.advance());
            let not_hex = || ParseErrorKind::NotA { text: token.into(), ty: Type::Binary }.at(span);
            return Ok(Node::Literal(Some(literal::hex(token).ok_or_else(not_hex)?), Type::Binary));
        }
        let mut text = String::new();
        while self.cursor.kind(0) == Some(TokenKind::Text) && !self.cursor.peek(0).starts_with(['x', 'X']) {
            text.push_str(&literal::unquote(self.cursor.advance()));
        }
        Ok(Node::Literal(Some(Value::text(text)), Type::String))
    }

    pub(super) fn name(&mut self) -> Result<String, ParseError> {
        match self.cursor.kind(0) {
            Some(TokenKind::Word) => Ok(self.cursor.advance().into()),
            Some(TokenKind::QuotedName) => {
                let quoted = self.cursor.advance();
                Ok(quoted[1..quoted.len() - 1].replace("``", "`"))
            }
            _ => Err(self.cursor.unexpected()),
        }
    }

    fn word(&mut self) -> Result<Node, ParseError> {
        let (start, keyword) = (self.cursor.here(), self.cursor.peek(0).to_lowercase());
        let mut path = vec![self.name()?];
        let text_follows = self.cursor.kind(0) == Some(TokenKind::Text);
        match (keyword.as_str(), Type::named(&keyword)) {
            ("null", _) => return Ok(Node::Literal(None, Type::Void)),
            ("true" | "false", _) => return Ok(Node::Literal(Some(Value::boolean(keyword == "true")), Type::Boolean)),
            ("case", _) => return self.case(),
            ("interval", _) if self.cursor.is_unfilled() => {
                self.cursor.next += 1 + usize::from(TimeUnit::named(self.cursor.peek(1)).is_some());
                return Ok(Node::Opaque(Vec::new()));
            }
            ("interval", _) if text_follows || self.sees_number() || self.sees_signed_amount() => {
                return self.interval();
            }
            (_, Some(ty)) if text_follows && ty.is_time() => return Ok(Node::Cast(self.primary()?.into(), ty)),
            _ => {}
        }
        while self.cursor.eat(".") {
            if self.cursor.eat("*") {
                return Ok(Node::Star(path));
            }
            path.push(self.name()?);
        }
        if self.cursor.eat("(") { self.call(path.join(".").to_lowercase(), start) } else { Ok(Node::Name(path)) }
    }

    fn case(&mut self) -> Result<Node, ParseError> {
        let subject = (!self.cursor.sees(0, &["when"])).then(|| self.expression()).transpose()?;
        subject.iter().try_for_each(|subject| self.allow_copies(subject, self.cursor.count_in_group(&["when"])))?;
        let mut parts = Vec::new();
        while self.cursor.eat("when") {
            let test = self.expression()?;
            parts.push(match &subject {
                Some(subject) => {
                    Syntax { span: test.span, node: Node::Compare(Comparison::Equal, [subject.clone(), test].into()) }
                }
                None => test,
            });
            self.cursor.expect("THEN")?;
            parts.push(self.expression()?);
        }
        parts.push(if self.cursor.eat("else") {
            self.expression()?
        } else {
            Node::Literal(None, Type::Void).at(self.cursor.here())
        });
        self.cursor.expect("END").map(|()| Node::Call(CASE.into(), parts))
    }

    /// Parses an interval. `7 DAYS`, `'7' DAY`, `'7 days'` and `1 YEAR 2 MONTHS` all reduce to amounts and units.
    fn interval(&mut self) -> Result<Node, ParseError> {
        let start = self.cursor.here();
        let mut words = Vec::new();
        loop {
            let unit_follows =
                TimeUnit::named(self.cursor.peek(1 + usize::from(self.cursor.sees(0, &["-", "+"])))).is_some();
            if self.cursor.kind(0) == Some(TokenKind::Text) {
                words.push(literal::unquote(self.cursor.advance()));
            } else if self.sees_signed_amount() {
                let sign = self.cursor.advance();
                let amount = literal::unquote(self.cursor.advance());
                words.push(format!("{sign}{amount}").replacen("--", "", 1).replacen("+-", "-", 1));
            } else if self.sees_number() && (unit_follows || words.is_empty()) {
                words.push(self.signed_number());
            } else if TimeUnit::named(self.cursor.peek(0)).is_some() {
                words.push(self.cursor.advance().into());
            } else if self.cursor.eat("to") {
                return self.name().map(|_| Node::Opaque(Vec::new()));
            } else {
                let interval = Interval::parse(&words.join(" "));
                return interval.map(Node::Interval).ok_or(ParseErrorKind::BadInterval.at(self.cursor.since(start)));
            }
        }
    }
}
