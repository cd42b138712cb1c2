//! Splits a text into statements, and finds the query in each. What a statement does with its rows reads no file.

use std::ops::Range;

use crate::model::{TableName, time};
use crate::sql::literal::unquote;
use crate::sql::session::Session;
use crate::sql::source::{SourceToken, starts_a_query};

/// Statements that read no data file, and change no later statement's meaning.
const WITHOUT_SCANS: &str = "use set reset declare drop describe desc show refresh";

pub enum ScriptEntry {
    /// A query or DML. The tokens in `except` are the head of an `INSERT`, or a clause that `sqlparser` lacks.
    Query {
        tokens: Range<usize>,
        except: Range<usize>,
        written: Option<TableName>,
    },
    View {
        name: TableName,
        columns: Vec<String>,
        query: Range<usize>,
    },
    /// A statement that may read or change files in a way that is not modelled.
    NotJudged(Range<usize>),
}

fn statements(tokens: &[SourceToken]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let ends = (0..=tokens.len()).filter(|at| tokens.get(*at).is_none_or(|token| token.text == ";"));
    ends.map(move |end| std::mem::replace(&mut start, end + 1)..end).filter(|range| !range.is_empty())
}

/// The indexes in `range` that no parenthesis encloses.
fn outside_parentheses(tokens: &[SourceToken], range: Range<usize>) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    range.filter(move |at| {
        let is_outside = depth == 0;
        depth = (depth + usize::from(tokens[*at].text == "(")).saturating_sub(usize::from(tokens[*at].text == ")"));
        is_outside
    })
}

/// The dotted name that follows the keywords at the start of `tokens`, and the tokens after it.
fn name_in(tokens: &[SourceToken]) -> (TableName, &[SourceToken]) {
    const BEFORE_NAME: &str =
        "insert into overwrite create or replace global temp temporary external view table if not exists";
    let tokens = &tokens[tokens.iter().take_while(|token| token.is(BEFORE_NAME)).count()..];
    let dots = tokens.iter().skip(1).step_by(2).take_while(|token| token.text == ".").count();
    let (name, rest) = tokens.split_at(tokens.len().min(2 * dots + 1));
    (TableName(name.iter().step_by(2).map(|part| part.text.trim_matches('`').into()).collect()), rest)
}

pub fn entries(tokens: &[SourceToken]) -> Vec<ScriptEntry> {
    statements(tokens).filter_map(|range| entry(tokens, range)).collect()
}

fn entry(tokens: &[SourceToken], Range { mut start, end }: Range<usize>) -> Option<ScriptEntry> {
    while start + 1 < end && tokens[start].is("explain") {
        start += 1 + usize::from(start + 2 < end && tokens[start + 1].is("extended formatted codegen cost"));
    }
    let query_after = |head: usize| {
        outside_parentheses(tokens, head + 1..end).find(|at| {
            // `INSERT INTO TABLE t` and `CREATE TABLE t … WITH SCHEMA BINDING` start no query there.
            let is_in_head = match tokens[head].is("insert") {
                true => {
                    *at <= head + 2
                        || tokens.get(at + 1).is_some_and(|next| next.is("( schema") && tokens[*at].is("with"))
                }
                false => !tokens[at - 1].is("as") && !tokens[*at].is("select"),
            };
            !is_in_head && starts_a_query(tokens[*at..end].iter().map(|token| token.text.as_str()))
        })
    };
    let (first, statement) = (&tokens[start], &tokens[start..end]);
    let is_insert =
        |at: &usize| tokens[*at].is("insert") && tokens.get(at + 1).is_some_and(|it| it.is("into overwrite"));
    let insert = outside_parentheses(tokens, start..end).find(is_insert);
    Some(match (insert, first.is("create replace cache")) {
        _ if first.is(WITHOUT_SCANS) => return None,
        _ if first.is("alter analyze optimize vacuum truncate") => ScriptEntry::NotJudged(start..end),
        (Some(head), _) => {
            let query = query_after(head).unwrap_or(end);
            ScriptEntry::Query { tokens: start..end, except: head..query, written: Some(name_in(&tokens[head..end]).0) }
        }
        (_, true) => {
            let Some(query) = query_after(start) else {
                let copies = first.is("cache") || statement.iter().any(|token| token.is("clone"));
                return copies.then_some(ScriptEntry::NotJudged(start..end));
            };
            let (name, rest) = name_in(statement);
            let keywords =
                statement.iter().take_while(|token| token.is("create or replace global temp temporary view"));
            if !keywords.last().is_some_and(|token| token.is("view")) {
                return Some(ScriptEntry::Query { tokens: query..end, except: 0..0, written: Some(name) });
            }
            let list = rest.windows(2).take_while(|pair| rest[0].text == "(" && pair[0].text != ")");
            let columns = list.filter(|pair| pair[0].is("( ,")).map(|pair| pair[1].text.trim_matches('`').into());
            ScriptEntry::View { name, columns: columns.collect(), query: query..end }
        }
        _ => {
            let evolves = first.is("merge") && statement.get(2).is_some_and(|token| token.is("schema"));
            ScriptEntry::Query {
                tokens: start..end,
                except: start + 1..start + if evolves { 4 } else { 1 },
                written: None,
            }
        }
    })
}

/// Whether this is the `SET` of a key that decides what is pushed down, skipped or pruned.
fn changes_skipping(statement: &str) -> bool {
    const WORDS: [&str; 7] =
        ["skipping", "pushdown", "pruning", "broadcast", ".optimizer.", "constraintpropagation", "casesensitive"];
    let key = statement.strip_prefix("setspark.").and_then(|rest| Some(rest.split_once('=')?.0));
    key.is_some_and(|key| WORDS.iter().any(|word| key.contains(word)))
}

/// The session variables that the text declares.
pub fn variables(tokens: &[SourceToken]) -> Vec<String> {
    let declared = statements(tokens).filter(|range| tokens[range.start].is("declare"));
    let names = declared.filter_map(|range| tokens[range].iter().find(|it| !it.is("declare or replace variable var")));
    names.map(|name| name.text.trim_matches('`').into()).collect()
}

/// Applies the `SET`s before the first query that change what it means. Also returns those that cannot be applied.
pub fn apply_settings(tokens: &[SourceToken], session: &mut Session) -> Vec<Range<usize>> {
    let (mut has_query, mut others) = (false, Vec::new());
    for range in statements(tokens) {
        has_query |= !tokens[range.start].is(WITHOUT_SCANS);
        let word = |token: &SourceToken| {
            if token.text.starts_with(['\'', '"']) { unquote(&token.text) } else { token.text.clone() }
        };
        let text: String = tokens[range.clone()].iter().map(word).collect();
        let after = |start: &str| {
            text.get(..start.len()).filter(|it| it.eq_ignore_ascii_case(start)).map(|_| &text[start.len()..])
        };
        let zone = after("settimezone")
            .or(after("setspark.sql.session.timezone="))
            .map(|zone| time::zone(zone.trim_start_matches('=')));
        let ansi = after("setspark.sql.ansi.enabled=")
            .or(after("setansi_mode="))
            .map(|value| value.to_lowercase().parse::<bool>());
        match (zone, ansi) {
            (Some(Some(zone)), _) if !has_query => session.zone = zone,
            (_, Some(Ok(is_on))) if !has_query => session.rules.is_legacy = !is_on,
            (None, None) if !changes_skipping(&text.to_lowercase()) => {}
            _ => others.push(range),
        }
    }
    others
}
