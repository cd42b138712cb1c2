//! Checks function and type names: each is built into Spark, a likely typo, or a user-defined function.

mod functions;
mod kinds;

use super::lexer;
use super::syntax::{CASE, Node, Syntax};
use crate::model::{ParseError, ParseErrorKind, Span, Type, is_among};
use functions::{DATABRICKS, SPARK};

pub use kinds::{UNKNOWN_COLUMN, is_aggregate, is_generator, is_nondeterministic, is_null_intolerant, may_take_a_unit};

/// Function names from other SQL dialects, each with the Spark function that takes the same arguments.
const FOREIGN_FUNCTIONS: [(&str, &str); 12] = [
    ("sysutcdatetime", "current_timestamp"),
    ("getdate", "current_timestamp"),
    ("getutcdate", "current_timestamp"),
    ("sysdate", "current_timestamp"),
    ("sysdatetime", "current_timestamp"),
    ("today", "current_date"),
    ("iif", "if"),
    ("eomonth", "last_day"),
    ("datefromparts", "make_date"),
    ("starts_with", "startswith"),
    ("ends_with", "endswith"),
    ("week", "weekofyear"),
];

const TYPES: &str = "boolean tinyint smallint int integer bigint byte short long float real double decimal numeric string \
    varchar binary date timestamp timestamp_ntz timestamp_ltz";

/// Types that are valid in a cast, but only tested for NULL here.
const UNMODELLED_TYPES: &str = "array map struct variant interval char character void time geometry geography";

const FOREIGN_TYPES: [(&str, &str); 11] = [
    ("datetime", "timestamp"),
    ("datetime2", "timestamp"),
    ("timestamptz", "timestamp"),
    ("nvarchar", "string"),
    ("text", "string"),
    ("str", "string"),
    ("bool", "boolean"),
    ("bit", "boolean"),
    ("number", "decimal"),
    ("int64", "bigint"),
    ("float64", "double"),
];

/// Each function, and the fields of `extract` that give the same result. Fields with no function are not modelled.
const FIELDS: [(&str, &str); 12] = [
    ("year", "year y years yr yrs"),
    ("quarter", "quarter qtr"),
    ("month", "month mon mons months"),
    ("weekofyear", "week w weeks"),
    ("day", "day d days"),
    ("dayofweek", "dayofweek dow"),
    ("dayofyear", "doy"),
    ("hour", "hour h hours hr hrs"),
    ("minute", "minute m min mins minutes"),
    ("", "second s sec seconds secs"),
    ("", "yearofweek"),
    ("", "dayofweek_iso dow_iso"),
];

/// The known name one typo away, or two for a long name. A short name gets none: it is as likely to be the user's own.
fn near_miss<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let most_slips = match name.len() {
        ..4 => 0,
        4..10 => 1,
        _ => 2,
    };
    let slips = known.map(|known| (strsim::damerau_levenshtein(name, known), known.len().abs_diff(name.len()), known));
    slips.min().filter(|(slips, ..)| *slips <= most_slips).map(|(.., known)| known)
}

fn meaning(foreign: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    foreign.iter().find(|(known, _)| *known == name).map(|(_, spark)| *spark)
}

/// The target type of a cast. `name` is the type's first word, and `whole` is its full text without spaces.
pub fn cast_type(name: &str, whole: &str, span: Span) -> Result<Type, ParseError> {
    let lower = name.to_lowercase();
    let is_unmodelled = is_among(UNMODELLED_TYPES, &lower) || whole.to_lowercase().starts_with("stringcollate");
    Type::named(whole).or(is_unmodelled.then_some(Type::Other)).ok_or_else(|| {
        let known = TYPES.split_whitespace().filter(|known| *known != lower);
        let suggestion = meaning(&FOREIGN_TYPES, &lower).or_else(|| near_miss(&lower, known));
        ParseErrorKind::NoType { name: whole.into(), suggestion: suggestion.map(str::to_uppercase) }.at(span)
    })
}

/// The type that a T-SQL cast gives. Its text forms of dates and numbers differ from Spark's, and are not modelled.
pub fn t_sql_type(name: &str, whole: &str) -> Type {
    let named = meaning(&FOREIGN_TYPES, &name.to_lowercase()).and_then(Type::named).or(Type::named(whole));
    named.filter(|ty| ty.is_time() || ty.is_integer() || whole.contains(',')).unwrap_or(Type::Other)
}

/// The Spark function that takes the same arguments as this one of another dialect.
pub fn spark_function(foreign: &str) -> Option<&'static str> {
    meaning(&FOREIGN_FUNCTIONS, foreign)
}

/// The function that gives a field of `extract`. `None` if that is not modelled.
pub fn extracting(field: &str, span: Span) -> Result<Option<&'static str>, ParseError> {
    let lower = field.to_lowercase();
    if let Some((function, _)) = FIELDS.iter().find(|(_, names)| is_among(names, &lower)) {
        return Ok(Some(*function).filter(|function| !function.is_empty()));
    }
    let meant = near_miss(&lower, FIELDS.iter().flat_map(|(_, names)| names.split(' ')));
    Err(meant
        .map_or(ParseErrorKind::Unexpected(field.into()), |meant| ParseErrorKind::Respell(vec![meant.to_uppercase()]))
        .at(span))
}

/// Whether a call is taken to be of the user's own function.
pub fn is_user_defined(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !name.contains(' ')
        && !SPARK.iter().any(|(.., names)| is_among(names, name))
        && !is_among(DATABRICKS, name)
        && !may_take_a_unit(name)
        && !is_among("cast in subquery either", name)
}

/// Checks the name and the number of arguments of every call in `syntax`.
pub fn check_calls(syntax: &Syntax, text: &str) -> Result<(), ParseError> {
    let mut own = indexmap::IndexSet::new();
    for call in syntax.walk() {
        let Node::Call(name, arguments) = &call.node else { continue };
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || name == CASE
            || is_generator(name)
            || (may_take_a_unit(name) && arguments.len() == 3)
        {
            continue;
        }
        if let Some((least, most, _)) = SPARK.iter().find(|(.., names)| is_among(names, name)) {
            let (name, given, least, most) = (name.clone(), arguments.len(), *least, *most);
            if given < least || most.is_some_and(|most| given > most) {
                return Err(ParseErrorKind::WrongArgumentCount { name, given, least, most }.at(call.span));
            }
        } else if !is_among(DATABRICKS, name) && !own.contains(name) {
            let known = SPARK.iter().flat_map(|(.., names)| names.split_whitespace());
            // A name in backticks or with its schema gets no suggestion, so users can always call their own function.
            match bare_name(name, call.span, text)
                .and_then(|span| Some((span, meaning(&FOREIGN_FUNCTIONS, name).or_else(|| near_miss(name, known))?)))
            {
                Some((span, meant)) => {
                    return Err(
                        ParseErrorKind::NoFunction { name: span.of(text).into(), suggestion: meant.into() }.at(span)
                    );
                }
                None => own.insert(name.clone()),
            };
        }
    }
    Ok(())
}

fn bare_name(name: &str, call: Span, text: &str) -> Option<Span> {
    let word =
        lexer::tokens(call.of(text)).into_iter().map(|token| token.span).find(|span| span.of(call.of(text)) != "(")?;
    Some(Span { start: call.start + word.start, end: call.start + word.end })
        .filter(|span| span.of(text).to_lowercase() == name)
}
