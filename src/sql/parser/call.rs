//! Parses a function call: its arguments, and clauses such as `FILTER` and `OVER`.

use super::{Parsed, Parser};
use crate::model::{ParseError, Span, Type, Value};
use crate::sql::built_ins;
use crate::sql::lexer::TokenKind;
use crate::sql::syntax::{Node, Ranking, RankingFunction, SortDirection, SubqueryKind, Syntax};

/// Words that may stand before an argument, as in `count(DISTINCT a)` and `trim(BOTH 'x' FROM s)`.
const BEFORE_ARGUMENTS: [&str; 6] = ["distinct", "all", "both", "leading", "trailing", "from"];
const BETWEEN_ARGUMENTS: [&str; 4] = ["from", "for", "placing", "in"];
const ORDER_BY: [&str; 2] = ["order", "sort"];

impl Parser<'_> {
    /// Parses from after the opening parenthesis.
    pub(super) fn call(&mut self, name: String, start: Span) -> Result<Node, ParseError> {
        match name.as_str() {
            "cast" | "try_cast" => {
                let operand = self.expression()?;
                self.cursor.expect("AS")?;
                if !matches!(self.cursor.kind(0), Some(TokenKind::Word | TokenKind::QuotedName)) {
                    return Err(self.cursor.unexpected());
                }
                let (first, word, whole) = (self.cursor.here(), self.cursor.peek(0), self.cursor.take_group()?);
                let ty = self.cast_type(word, &whole, first.to(self.cursor.behind(2)))?;
                Ok(if name == "cast" { Node::Cast(operand.into(), ty) } else { Node::Opaque(vec![operand]) })
            }
            "convert" | "try_convert" if self.is_t_sql => {
                let ty = self.type_name()?;
                self.cursor.expect(",")?;
                // A third argument names a format.
                Ok(match <[Syntax; 1]>::try_from(self.list_until(")")?) {
                    Ok([operand]) if name == "convert" => Node::Cast(operand.into(), ty),
                    other => Node::Opaque(other.map_or_else(|all| all, Vec::from)),
                })
            }
            "extract" if self.cursor.sees(1, &["from"]) => {
                let (span, field) = (self.cursor.here(), self.cursor.advance());
                self.cursor.advance();
                let (function, operands) = (built_ins::extracting(field, span)?, self.list_until(")")?);
                Ok(match function {
                    Some(function) => Node::Call(function.into(), operands),
                    None => Node::Opaque(operands),
                })
            }
            "exists" if self.cursor.sees_query() => self.subquery(SubqueryKind::Exists, Vec::new()),
            _ => self.arguments(name).and_then(|call| self.over(call, start)),
        }
    }

    fn arguments(&mut self, name: String) -> Result<Node, ParseError> {
        let (mut arguments, mut has_clauses) = (Vec::new(), false);
        let takes_a_unit = (built_ins::may_take_a_unit(&name) && self.cursor.count_in_group(&[","]) == 2)
            || (self.is_t_sql && ["datepart", "datetrunc", "datename"].contains(&name.as_str()));
        if takes_a_unit && self.cursor.kind(0) == Some(TokenKind::Word) {
            let (span, unit) = (self.cursor.here(), self.cursor.advance());
            arguments.push(Node::Literal(Some(Value::text(unit)), Type::String).at(span));
            self.cursor.expect(",")?;
        }
        let mut has_more = self.cursor.peek(0) != ")";
        while has_more {
            while self.cursor.sees(0, &BEFORE_ARGUMENTS) && !self.cursor.sees(1, &[",", ")"]) {
                (self.cursor.next, has_clauses) = (self.cursor.next + 1, true);
            }
            if self.cursor.peek(1) == "=>" {
                (self.cursor.next, has_clauses) = (self.cursor.next + 2, true);
            }
            arguments.push(if name == "position" { self.nested(Self::comparison)? } else { self.argument()? });
            let end = self.cursor.next;
            if self.cursor.eat("as") {
                self.name()?;
            }
            self.skip_null_treatment();
            arguments.extend(self.order_by()?);
            let has_word = BETWEEN_ARGUMENTS.iter().any(|word| self.cursor.eat(word));
            has_clauses |= self.cursor.next > end;
            has_more = has_word || self.cursor.eat(",");
        }
        self.cursor.expect(")")?;
        let written = arguments.len();
        if self.cursor.sees(0, &["within"]) && self.cursor.sees(1, &["group"]) {
            self.cursor.next += 2;
            self.cursor.expect("(")?;
            arguments.extend(self.order_by()?);
            self.cursor.expect(")")?;
        }
        if self.cursor.sees(0, &["filter"]) && self.cursor.peek(1) == "(" {
            self.cursor.next += 2;
            self.cursor.expect("WHERE")?;
            arguments.extend(self.list_until(")")?);
        }
        self.skip_null_treatment();
        let is_star = |argument: &Syntax| matches!(argument.node, Node::Star(_));
        if let Some(star) =
            arguments.first_mut().filter(|first| name.starts_with("count") && is_star(first) && !has_clauses)
        {
            star.node = Node::Literal(Some(Value::Number(1)), Type::Int);
        }
        let is_plain = !has_clauses && arguments.len() == written && !arguments.iter().any(is_star);
        Ok(if is_plain { Node::Call(name, arguments) } else { Node::CallWithClauses(name, arguments) })
    }

    fn argument(&mut self) -> Parsed {
        let start = self.cursor.here();
        if self.cursor.eat("*") {
            return Ok(Node::Star(Vec::new()).at(start));
        }
        let is_in_list =
            |ahead: &usize| self.cursor.kind(*ahead) != Some(TokenKind::Symbol) || self.cursor.peek(*ahead) == ",";
        let arrow = match self.cursor.peek(0) {
            "(" => (1..8).find(|ahead| !is_in_list(ahead)).map_or(0, |closing| closing + 1),
            _ => 1,
        };
        if self.cursor.peek(arrow) != "->" {
            return self.expression();
        }
        let names = (0..=arrow).map(|_| self.cursor.advance()).filter(|token| !["(", ",", ")", "->"].contains(token));
        let names = names.map(|name| name.trim_matches('`').into()).collect();
        let body = self.expression()?;
        Ok(self.finish(Node::Lambda(names, body.into()), start))
    }

    fn skip_null_treatment(&mut self) {
        if self.cursor.sees(0, &["ignore", "respect"]) && self.cursor.sees(1, &["nulls"]) {
            self.cursor.next += 2;
        }
    }

    /// The expressions after one of `words` and `BY`, if that clause is next.
    fn by_clause(&mut self, words: &[&str]) -> Result<(Vec<Syntax>, Vec<SortDirection>), ParseError> {
        let (mut items, mut directions) = (Vec::new(), Vec::new());
        if self.cursor.sees(0, words) && self.cursor.sees(1, &["by"]) {
            self.cursor.next += 2;
            while items.is_empty() || self.cursor.eat(",") {
                items.push(self.expression()?);
                let is_descending = !self.cursor.eat("asc") && self.cursor.eat("desc");
                let has_nulls_first = if self.cursor.eat("nulls") {
                    !self.cursor.eat("last") && self.cursor.eat("first")
                } else {
                    !is_descending
                };
                directions.push(SortDirection { is_descending, has_nulls_first });
            }
        }
        Ok((items, directions))
    }

    fn order_by(&mut self) -> Result<Vec<Syntax>, ParseError> {
        Ok(self.by_clause(&ORDER_BY)?.0)
    }

    fn over(&mut self, call: Node, start: Span) -> Result<Node, ParseError> {
        if !self.cursor.eat("over") {
            return Ok(call);
        }
        let call = call.at(start);
        let function = match call.function() {
            Some("row_number") => Some(RankingFunction::RowNumber),
            Some("rank") => Some(RankingFunction::Rank),
            Some("dense_rank") => Some(RankingFunction::DenseRank),
            _ => None,
        };
        // The function is not an aggregate here, whatever its name.
        let arguments = Vec::from_iter(call.children().into_iter().cloned());
        if !self.cursor.eat("(") {
            return Ok(Node::Window { name: Some(self.name()?), partitions: 0, parts: arguments, ranking: None });
        }
        let is_named = self.cursor.peek(1) == ")" && self.cursor.kind(0) != Some(TokenKind::Symbol);
        let name = is_named.then(|| self.name()).transpose()?;
        let (partition, _) = self.by_clause(&["partition", "distribute", "cluster"])?;
        let (order, directions) = self.by_clause(&ORDER_BY)?;
        let ranking = function.filter(|_| name.is_none()).map(|function| Ranking { function, order: directions });
        if self.cursor.sees(0, &["rows", "range"]) {
            self.cursor.take_group()?;
        } else {
            self.cursor.expect(")")?;
        }
        Ok(Node::Window { name, partitions: partition.len(), parts: [partition, order, arguments].concat(), ranking })
    }
}
