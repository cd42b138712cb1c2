//! Parses queries and DML with `sqlparser`, which gets Skipmap's tokens and hands each expression back to its parser.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use sqlparser::ast;
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{self, Location, Token, TokenWithSpan};

use super::Parser;
use crate::model::{ParseError, ParseErrorKind, Span, shortened};
use crate::sql::lexer::TokenKind;
use crate::sql::literal::unquote;
use crate::sql::source::{SET_OPERATORS, SourceToken, SqlSource, starts_a_query};
use crate::sql::syntax::Syntax;

/// The words of Spark's clauses. Any other is a name, though `sqlparser` knows it from another dialect.
const KEYWORDS: &str = "aggregate all and anti as asc between bucket by cluster cross cube current delete desc distinct \
    distribute drop except exclude extend fetch first following for from full group grouping having in include inner \
    insert intersect into join last lateral left limit matched merge minus natural next not nulls of offset on only order \
    out outer partition percent pivot preceding qualify range recursive rename repeatable right rollup row rows select \
    semi set sets sort source table tablesample target then timestamp unbounded union unpivot update using values \
    version view when where window with";
const T_SQL_KEYWORDS: &str = "top ties apply";
/// `sqlparser` nests a chain of set operations, and recurses to free it.
const MOST_SET_OPERATORS: usize = 1000;
const MOST_NESTED_CLAUSES: usize = 64;

#[derive(Debug)]
pub struct StatementParser {
    pub source: SqlSource,
    /// `sqlparser` gets a placeholder that holds an index into these.
    expressions: RefCell<Vec<Syntax>>,
    /// Why the last expression did not parse.
    failure: RefCell<Option<ParseError>>,
    /// Where the statement or subquery that is being parsed ends.
    end: Cell<usize>,
}

impl StatementParser {
    pub fn new(source: SqlSource) -> StatementParser {
        StatementParser { source, expressions: RefCell::default(), failure: RefCell::default(), end: Cell::default() }
    }

    /// Parses the tokens in `range`, leaving out those in `except`. `sqlparser` takes DML as a query too.
    pub fn query(&self, range: Range<usize>, except: Range<usize>) -> Result<Box<ast::Query>, ParseError> {
        let tokens = &self.source.tokens[..range.end];
        if let Some(operator) = tokens[range.clone()].iter().filter(|it| it.is(SET_OPERATORS)).nth(MOST_SET_OPERATORS) {
            return Err(ParseErrorKind::TooComplex.at(operator.span));
        }
        let located = range.clone().filter(|index| !except.contains(index)).flat_map(|index| {
            // The column is the token's index, from 1. `sqlparser` gives the end of the input column 0.
            let at = Location::new(1, index as u64 + 1);
            self.converted(index).into_iter().map(move |token| TokenWithSpan::new(token, tokenizer::Span::new(at, at)))
        });
        let mut parser = sqlparser::parser::Parser::new(self)
            .with_recursion_limit(MOST_NESTED_CLAUSES)
            .with_tokens_with_locations(located.collect());
        self.end.set(range.end);
        let last = tokens.last().map(|last| last.span).unwrap_or_default();
        let message = match parser.parse_query() {
            Ok(query) => return next_index(&parser).map_or(Ok(query), |index| Err(unexpected(&tokens[index]))),
            Err(ParserError::RecursionLimitExceeded) => return Err(ParseErrorKind::TooDeep.at(last)),
            Err(ParserError::ParserError(message) | ParserError::TokenizerError(message)) => message,
        };
        if let Some(failure) = self.failure.take().filter(|_| message.is_empty()) {
            return Err(failure);
        }
        let column = message.rsplit_once("Column: ").and_then(|(_, column)| column.parse::<usize>().ok());
        let index = column
            .and_then(|column| column.checked_sub(1))
            .or(next_index(&parser).filter(|_| !message.ends_with("EOF")));
        let Some(index) = index.filter(|index| range.contains(index)) else {
            return Err(ParseErrorKind::EndsEarly.at(last));
        };
        // `sqlparser` retries a faulty derived table as a join, and reports that error instead of the first.
        if index > range.start
            && tokens[index - 1].is("(")
            && starts_a_query(tokens[index..].iter().map(|token| token.text.as_str()))
        {
            let mut inner = Parser::new(&self.source).cursor;
            (inner.tokens, inner.next) = (tokens, index);
            inner.take_group()?;
            self.query(index..inner.next - 1, 0..0)?;
        }
        let expected = message.strip_prefix("Expected: ").and_then(|rest| rest.split_once(", found"));
        Err(match expected.filter(|(word, _)| word.chars().all(|c| c.is_ascii_uppercase() || "()=".contains(c))) {
            Some((word, _)) => ParseErrorKind::Expected(word.into()).at(tokens[index].span),
            None => unexpected(&tokens[index]),
        })
    }

    pub fn syntax(&self, expr: &ast::Expr) -> Option<Syntax> {
        let ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::Placeholder(index), .. }) = expr else {
            return None;
        };
        self.expressions.borrow().get(index.parse::<usize>().ok()?).cloned()
    }

    /// Where a token of `sqlparser` is in the user's text.
    pub fn span(&self, span: tokenizer::Span) -> Span {
        let index = (span.start.column as usize).checked_sub(1);
        index.and_then(|index| self.source.tokens.get(index)).map(|token| token.span).unwrap_or_default()
    }

    /// Whether the clause before the token at `index` is an `ORDER BY`, or one that is read as that.
    fn follows_ordering(&self, index: usize) -> bool {
        let mut depth = 0;
        let outside = self.source.tokens[..index].windows(2).rev().filter(|pair| {
            depth += i32::from(pair[1].text == ")") - i32::from(pair[1].text == "(");
            depth <= 0
        });
        let mut starts = outside.filter(|pair| pair[1].is("by select from ; |>"));
        starts.next().is_some_and(|pair| pair[1].is("by") && pair[0].is("order sort distribute cluster"))
    }

    /// The tokens that `sqlparser` gets for one of ours. It knows one spelling of time travel, and Spark has five.
    fn converted(&self, index: usize) -> Vec<Token> {
        let tokens = &self.source.tokens;
        let is = |at: Option<usize>, words: &str| at.and_then(|at| tokens.get(at)).is_some_and(|token| token.is(words));
        let (ahead, behind) = (|by, words| is(Some(index + by), words), |by, words| is(index.checked_sub(by), words));
        let token @ SourceToken { kind, text, .. } = &tokens[index];
        let is_version = behind(1, "of") && behind(3, "version system_version");
        vec![match (kind, text.to_lowercase().as_str()) {
            (TokenKind::Text, _) if is_version => Token::Placeholder(unquote(text)),
            _ if is_version => Token::Placeholder(text.clone()),
            (TokenKind::Word, version) if behind(1, "@") => Token::Placeholder(version.trim_start_matches('v').into()),
            (TokenKind::Symbol, "@") => return ["VERSION", "AS", "OF"].map(Token::make_keyword).into(),
            // Spark lets an alias follow the rows here too, and `sqlparser` only in a `FROM`.
            (TokenKind::Word, "values") if behind(1, "(") && ahead(1, "(") => {
                return ["FROM", "VALUES"].map(Token::make_keyword).into();
            }
            // Each of these orders or spreads the final rows, and `sqlparser` wants them before `HAVING` and `WINDOW`.
            (TokenKind::Word, "sort" | "distribute" | "cluster") if ahead(1, "by") && !behind(1, ".") => {
                if self.follows_ordering(index) { Token::Comma } else { Token::make_keyword("ORDER") }
            }
            (TokenKind::Word, "by") if behind(1, "sort distribute cluster") && self.follows_ordering(index - 1) => {
                return Vec::new();
            }
            (TokenKind::Word, "for") if ahead(2, "as") && ahead(3, "of") => return Vec::new(),
            (TokenKind::Word, "system_version") if ahead(2, "of") => Token::make_keyword("VERSION"),
            (TokenKind::Word, "system_time") if ahead(2, "of") => Token::make_keyword("TIMESTAMP"),
            (TokenKind::Word, _) if behind(1, ".") || ahead(1, ".") => name(text.clone()),
            (TokenKind::Word, _) if token.is(KEYWORDS) || (self.source.is_t_sql && token.is(T_SQL_KEYWORDS)) => {
                Token::make_keyword(text)
            }
            (TokenKind::Word, _) => name(text.clone()),
            (TokenKind::QuotedName, _) => name(text[1..text.len() - 1].replace("``", "`")),
            (TokenKind::Number, _) => Token::Number(text.clone(), false),
            (TokenKind::Text, _) => Token::SingleQuotedString(unquote(text)),
            (_, "(") => Token::LParen,
            (_, ")") => Token::RParen,
            (_, ",") => Token::Comma,
            (_, ".") => Token::Period,
            (_, "*") => Token::Mul,
            (_, "=") => Token::Eq,
            (_, "=>") => Token::RArrow,
            (_, "|>") => Token::VerticalBarRightAngleBracket,
            // The other symbols belong to expressions.
            _ => Token::Char('~'),
        }]
    }
}

fn name(value: String) -> Token {
    Token::Word(tokenizer::Word { value, quote_style: None, keyword: Keyword::NoKeyword })
}

fn next_index(parser: &sqlparser::parser::Parser) -> Option<usize> {
    (parser.peek_token_ref().span.start.column as usize).checked_sub(1)
}

fn unexpected(token: &SourceToken) -> ParseError {
    ParseErrorKind::Unexpected(shortened(&token.text, 30)).at(token.span)
}

macro_rules! supports {
    ($($feature:ident),* $(,)?) => { $(fn $feature(&self) -> bool { true })* };
}

impl Dialect for StatementParser {
    supports! {
        supports_cross_join_constraint, supports_cte_without_as, supports_from_first_select, supports_group_by_expr,
        supports_group_by_with_modifier, supports_order_by_all, supports_parens_around_table_factor,
        supports_pipe_operator, supports_select_item_multi_column_alias, supports_select_wildcard_except,
        supports_table_sample_before_alias, supports_table_versioning, supports_values_as_table_factor,
        supports_window_clause_named_window_reference,
    }

    // `sqlparser`'s own tokenizer is not used.
    fn is_identifier_start(&self, _: char) -> bool {
        false
    }

    fn is_identifier_part(&self, _: char) -> bool {
        false
    }

    fn is_table_factor(&self, keyword: &Keyword, _: &mut sqlparser::parser::Parser) -> bool {
        ![Keyword::SELECT, Keyword::WITH, Keyword::FROM, Keyword::WHERE, Keyword::ON, Keyword::JOIN].contains(keyword)
    }

    fn parse_prefix(&self, outer: &mut sqlparser::parser::Parser) -> Option<Result<ast::Expr, ParserError>> {
        let mut parser = Parser::new(&self.source);
        let start = next_index(outer).unwrap_or(self.end.get());
        (parser.cursor.tokens, parser.cursor.next) = (&self.source.tokens[..self.end.get()], start);
        // In `PIVOT (… FOR a IN (…))`, the `IN` belongs to the clause.
        let is_pivot_column = start > 0 && self.source.tokens[start - 1].is("for");
        Some(match if is_pivot_column { parser.primary() } else { parser.expression() } {
            Ok(syntax) => {
                while next_index(outer).is_some_and(|index| index < parser.cursor.next) {
                    outer.advance_token();
                }
                let mut expressions = self.expressions.borrow_mut();
                expressions.push(syntax);
                Ok(ast::Expr::value(ast::Value::Placeholder((expressions.len() - 1).to_string())))
            }
            Err(error) => {
                self.failure.replace(Some(error));
                Err(ParserError::ParserError(String::new()))
            }
        })
    }

    /// Each expression is whole when [`Self::parse_prefix`] returns.
    fn get_next_precedence(&self, _: &sqlparser::parser::Parser) -> Option<Result<u8, ParserError>> {
        Some(Ok(0))
    }
}
