//! Tells a statement from a condition by its first tokens.

use crate::model::is_among;

const FIRST_WORDS: &str = "select with from table values insert create replace cache delete update merge explain use set \
    reset declare drop alter describe desc show refresh analyze optimize vacuum truncate";
/// After one of these, the first word is the name of a column.
const TESTS: &str = "= == <> != < <= > >= <=> . is in not between like ilike rlike and or";
pub const SET_OPERATORS: &str = "union intersect except minus";

pub fn starts_a_statement(tokens: &[&str]) -> bool {
    let tokens = &tokens[tokens.iter().take_while(|token| **token == ";").count()..];
    match tokens {
        ["(", ..] => starts_a_query(tokens.iter().copied()),
        // `replace` is also a function.
        [first, "(", ..] if is_among("replace", first) => false,
        [first, second, ..]
            if !is_among(TESTS, second) || (is_among("create declare", first) && is_among("or", second)) =>
        {
            is_among(FIRST_WORDS, first)
        }
        [first, ..] => is_among("select", first),
        [] => false,
    }
}

/// Whether a query starts here. One in parentheses may also be the first operand of an expression.
pub fn starts_a_query<'a>(tokens: impl Iterator<Item = &'a str>) -> bool {
    let mut tokens = tokens.peekable();
    let mut opened = std::iter::from_fn(|| tokens.next_if_eq(&"(")).count();
    let (first, second) = (tokens.next().unwrap_or_default(), tokens.peek().copied().unwrap_or_default());
    let is_column = is_among(TESTS, second) || [")", ",", ""].contains(&second);
    if !(is_among("select", first) || (is_among("with from table values", first) && !is_column)) {
        return false;
    }
    let mut depth = opened;
    while let Some(token) = tokens.next().filter(|_| opened > 0) {
        depth = depth + usize::from(token == "(") - usize::from(token == ")");
        if depth < opened {
            opened = depth;
            if !tokens.peek().is_none_or(|next| is_among(SET_OPERATORS, next) || is_among(") ; |> order limit", next)) {
                return false;
            }
        }
    }
    true
}
