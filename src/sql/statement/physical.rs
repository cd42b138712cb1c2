//! Finds this table's scan in the output of `explain()`, plain or formatted, and takes its filters.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::printed::{PlanFilterReader, split_outside_brackets};
use super::summary::{Caveat, Statement, StatementForm};
use crate::model::{ParseError, ParseErrorKind, Schema, Span};
use crate::sql::bind::resolve_column;
use crate::sql::session::Session;

const HEADING: &str = "== Physical Plan ==";
/// All that `show()` keeps of a plan by default.
const TRUNCATED_HEADING: &str = "== Physical Plan ...";
/// Operators that may stand between a scan and its filter.
const TRANSPARENT: [&str; 3] = ["ColumnarToRow", "InputAdapter", "WholeStageCodegen"];

pub fn is_plan(text: &str) -> bool {
    [HEADING, TRUNCATED_HEADING, "PushedFilters: [", "DataFilters: [", "PartitionFilters: ["]
        .iter()
        .any(|mark| text.contains(mark))
}

/// `EXPLAIN` gives the plan as one value. `show()` and `collect()` print that on one line, with `\n` for each break.
fn unescaped(text: &str) -> Cow<'_, str> {
    match text.lines().find(|line| line.contains(&format!("{HEADING}\\n"))) {
        Some(line) => line.rsplit_once("\\n").map_or(line, |(plan, _)| plan).replace("\\n", "\n").into(),
        None => text.into(),
    }
}

/// Splits a plan into operators with their fields. Each operator comes before the one that it feeds.
fn operators(plan: &str) -> Vec<String> {
    let mut operators: Vec<String> = Vec::new();
    for line in plan.rsplit(HEADING).next().unwrap_or(plan).lines().map(str::trim).filter(|line| !line.is_empty()) {
        let rest = line.trim_start_matches(char::is_alphabetic);
        let is_field = rest.len() < line.len()
            && (rest.trim_start().starts_with(':') || line.starts_with("Output [") || line.starts_with("Input ["));
        match operators.last_mut().filter(|_| is_field) {
            Some(operator) => operator.extend(["\n", line]),
            None => operators.push(line.into()),
        }
    }
    if !operators.iter().any(|operator| operator.starts_with('(') && operator.contains('\n')) {
        operators.reverse();
    }
    operators
}

/// The complete items of a field such as `DataFilters: [a, b]`, and whether Spark truncated the list.
fn items<'a>(operator: &'a str, name: &str) -> Option<(Vec<&'a str>, bool)> {
    let label = format!("{name}: [");
    let (at, _) = operator.match_indices(&label).find(|(at, _)| !operator[..*at].ends_with(char::is_alphabetic))?;
    let rest = operator[at + label.len()..].lines().next().unwrap_or_default();
    let starts_field = |at: &usize| {
        let (word, _) = rest[at + 2..].split_once(": ").unwrap_or_default();
        word.starts_with(char::is_uppercase)
            && word.chars().all(char::is_alphabetic)
            && rest[..*at].ends_with([']', '.'])
    };
    let list = rest[..rest.match_indices(", ").map(|(at, _)| at).find(starts_field).unwrap_or(rest.len())]
        .trim_end_matches(',');
    let whole = list.strip_suffix(']');
    let mut items: Vec<&str> = Vec::new();
    let (list, mut start) = (whole.unwrap_or(list), 0);
    for piece in split_outside_brackets(list, ", ").into_iter().filter(|piece| !piece.is_empty()) {
        // The values of an INSET are separated by commas too.
        if !piece.contains(['#', '(']) && items.last().is_some_and(|last| last.contains(" INSET ")) {
            let last = items.pop().unwrap_or_default();
            items.push(&list[start - 2 - last.len()..start + piece.len()]);
        } else {
            items.push(piece);
        }
        start += piece.len() + 2;
    }
    items.truncate(items.len().saturating_sub(usize::from(whole.is_none())));
    Some((items, whole.is_none()))
}

/// The condition of the `Filter` right above a scan, which Spark prints whole.
fn condition<'a>(above: impl IntoIterator<Item = &'a String>) -> Option<&'a str> {
    let marks_deleted_rows = |operator: &str| operator.contains("Project") && operator.contains("__delta_internal");
    let is_transparent =
        |operator: &&String| TRANSPARENT.iter().any(|name| operator.contains(name)) || marks_deleted_rows(operator);
    let filter = above.into_iter().find(|operator| !is_transparent(operator))?;
    let (before, after) = filter.split_once("Filter")?;
    let is_filter = !before.trim_end_matches("Photon").contains(char::is_alphabetic);
    is_filter
        .then(|| after.split_once("Condition : ").map_or(after, |(_, condition)| condition).lines().next())?
        .map(str::trim)
}

fn conjuncts(condition: &str) -> Vec<&str> {
    let inner = condition.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match inner.map(|inner| split_outside_brackets(inner, " AND ")).as_deref() {
        Some([left, right]) if left.contains('#') && right.contains('#') => {
            [conjuncts(left), conjuncts(right)].concat()
        }
        _ => vec![condition],
    }
}

/// The scan's filters as SQL. Filters that cannot be parsed are left out, which can only reduce skipping.
pub fn read(text: &str, schema: &Schema, session: &Session) -> Result<(String, Statement), ParseError> {
    let (operators, reader, all) =
        (operators(&unescaped(text)), PlanFilterReader { schema, session }, Span { start: 0, end: text.len() });
    if text.contains(TRUNCATED_HEADING) {
        return Err(ParseErrorKind::PlanTruncated.at(all));
    }
    let name = session.table_name(schema).0.last().unwrap_or(&schema.folder_name);
    let names = [format!("/{}]", schema.folder_name), format!(".{name}["), format!(".{name}\n")];
    let fit = |operator: &String| {
        let points: i64 = reader.attributes(operator).map(|name| if name.is_ok() { 1 } else { -9 }).sum();
        (names.iter().any(|name| operator.contains(name)), points)
    };
    let is_scan = |index: &usize| operators[*index].contains("Filters: [") || operators[*index].contains("ReadSchema:");
    let Some(index) = (0..operators.len()).filter(is_scan).max_by_key(|index| fit(&operators[*index])) else {
        let is_dropped =
            text.contains("EmptyRelation") || (text.contains("LocalTableScan") && text.contains("<empty>"));
        let statement = Statement { form: StatementForm::Plan("false".into()), ..Statement::default() };
        return is_dropped.then(|| ("false".into(), statement)).ok_or(ParseErrorKind::NoScanInPlan.at(all));
    };
    let scan = &operators[index];
    let missing = |name: &str| {
        let start = text.find(name).unwrap_or(0);
        resolve_column(schema, &[name.into()], Span { start, end: start + name.len() }).map(|(column, _)| column)
    };
    let columns = reader.attributes(scan).map(|name| name.or_else(missing)).collect::<Result<Vec<_>, _>>()?;

    let (partitions, mut is_cut) = items(scan, "PartitionFilters").unwrap_or_default();
    let data = condition(&operators[index + 1..])
        .map(|condition| (conjuncts(condition), false))
        .or_else(|| items(scan, "DataFilters"));
    let pushed = items(scan, "PushedFilters").filter(|_| data.as_ref().is_none_or(|(_, is_cut)| *is_cut));
    is_cut |= data.as_ref().or(pushed.as_ref()).is_some_and(|(_, is_cut)| *is_cut);
    let (mut filters, mut caveats) = (IndexSet::new(), Vec::new());
    for filter in partitions.into_iter().chain(data.into_iter().flat_map(|(items, _)| items)) {
        let is_derived = || reader.attributes(filter).flatten().any(|column| schema[column].generated_as.is_some());
        match reader.condition(filter) {
            _ if filter.contains("__delta_internal") => {}
            _ if filter.contains("dynamicpruning") || filter.contains("might_contain") => {
                caveats.push(Caveat::OtherTableFiltered)
            }
            _ if filter.contains("ubquery#") => caveats.push(Caveat::Subquery),
            Some(sql) if !filter.contains(" more fields") => drop(filters.insert(sql)),
            _ => is_cut |= !is_derived(),
        }
    }
    for filter in pushed.into_iter().flat_map(|(items, _)| items) {
        let sql = reader.pushed(filter).filter(|_| !filter.contains(" more fields"));
        is_cut |= sql.is_none();
        filters.extend(sql);
    }
    caveats.extend(
        [(is_cut, Caveat::PlanCutShort), (text.contains("Limit"), Caveat::MoreClauses)]
            .into_iter()
            .filter_map(|(applies, end)| applies.then_some(end)),
    );
    caveats.dedup();
    // Spark infers IS NOT NULL from a comparison again, so it is left out of the SQL.
    let is_implied = |sql: &&String| {
        let tests = |column: &str| ["=", "<", "<=", ">", ">="].map(|operator| format!("{column} {operator} "));
        sql.strip_suffix(" IS NOT NULL")
            .is_some_and(|column| tests(column).iter().any(|test| filters.iter().any(|other| other.starts_with(test))))
    };
    let sql = filters.iter().filter(|sql| !is_implied(sql)).map(String::as_str).collect::<Vec<_>>().join(" AND ");
    let selected = (scan.contains("ReadSchema") && !scan.contains(" more fields")).then_some(columns);
    Ok((sql.clone(), Statement { form: StatementForm::Plan(sql), selected, caveats, ..Statement::default() }))
}
