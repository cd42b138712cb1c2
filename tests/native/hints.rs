//! Hints, their gains, and that a rewrite selects the same rows.

use std::path::Path;

use arrow::array::{Int64Array, TimestampMicrosecondArray};
use parquet::file::properties::EnabledStatistics;
use proptest::array::uniform8;
use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::prop_oneof;
use proptest::sample::{select, subsequence};
use serde_json::json;
use skipmap::hints::{Gain, Hint, HintReads, Hints, as_ranges};
use skipmap::model::{Column, DAY, HOUR, Schema, Type, Value, time};
use skipmap::platform::CommandLanguage;
use skipmap::protocol::{Report, TableRequest};
use skipmap::samples::Sample;
use skipmap::skipping::{Level, Totals};
use skipmap::sql::Predicate;

use crate::support::files::{array, groups_of, parquet};
use crate::support::property::{check, pick};
use crate::support::{Bench, disk, log, spark_query};

fn hints(bench: &Bench, predicate: &str) -> Hints {
    let Ok(Report::Hints(hints)) = bench.ask(TableRequest::Hints(spark_query(predicate), 0)) else {
        panic!("{predicate}")
    };
    Hints::clone(&hints)
}

fn recorded(table: &str) -> Bench {
    Bench::open(disk::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/native/recorded/skipping").join(table)))
}

#[test]
fn a_hidden_column_gets_its_range() {
    let bench = Bench::sample(Sample::AsArrived);
    let cases = [
        ("month(data) = 8 AND year(data) = 2026", "data >= '2026-08-01' AND data < '2026-09-01'"),
        (
            "SELECT * FROM t v WHERE date_format(v.criado_em, 'yyyy-MM') = '2026-02' ORDER BY 1",
            "SELECT * FROM t v WHERE v.criado_em >= '2026-02-01 00:00:00' AND v.criado_em < '2026-03-01 00:00:00' ORDER BY 1",
        ),
        ("pedido_id + 10 <= 500 AND estado = 'RS'", "pedido_id < 491 AND estado = 'RS'"),
        ("DataFilters: [(date_add(data#1, 1) = 2026-03-01)]", "data = '2026-02-28'"),
    ];
    for (predicate, expected) in cases {
        let found = hints(&bench, predicate).hints;
        let Some((Hint::Hidden { typed, .. }, Gain::Measured(reads))) =
            found.iter().find(|(hint, _)| matches!(hint, Hint::Hidden { .. }))
        else {
            panic!("{predicate}: {found:?}")
        };
        assert_eq!((typed.as_str(), reads.bytes), (expected, bench.spark(expected).totals.bytes.read.into()));
    }
}

#[test]
fn ranges_are_said_to_overlap_only_where_they_do() {
    let log = Sample::AsArrived.files().unwrap().into_iter().filter(|(path, _)| path.contains("_delta_log"));
    let bench = Bench::open(log.collect());
    assert!(matches!(hints(&bench, "estado = 'RS'").hints[..], [(Hint::Overlap { .. }, Gain::NeedsDataFiles)]));
    assert_eq!(hints(&bench, "data BETWEEN '2026-03-01' AND '2026-03-20'").hints, []);
}

#[test]
fn a_large_table_of_small_files_is_not_clustered_into_small_files_again() {
    let file_bytes = |files: usize| {
        let add = |file: usize| {
            let mut add = log::add(&file.to_string(), json!({}), log::bounds("n", 0, 1_000));
            add["add"]["size"] = (16 << 20).into();
            add
        };
        let commits = [log::create(&[log::field("n", "long")], &[]), (0..files).map(add).collect()];
        match hints(&Bench::open(log::commits(&commits)), "n = 5").hints[..] {
            [(Hint::Overlap { file_bytes, .. }, _)] => file_bytes,
            _ => panic!("{files} files"),
        }
    };
    assert_eq!([20, 200].map(file_bytes), [16 << 20, 64 << 20]);
}

#[test]
fn ranges_are_not_blamed_where_order_is_not_the_cause() {
    let blames = |bench: &Bench, predicate: &str| {
        hints(bench, predicate).hints.iter().any(|(hint, _)| matches!(hint, Hint::Overlap { .. }))
    };
    let orders = Bench::sample(Sample::AsArrived);
    assert!(blames(&orders, "estado = 'RS'"));
    for every_row in ["estado >= 'AA'", "estado <> 'XX'", "cliente_id >= 0"] {
        assert!(!blames(&orders, every_row), "{every_row}");
    }
    assert!(!blames(&recorded("restated"), "ts < '2025-12-30 01:00:00'"), "INT96");
    let unbounded = |part: i64| {
        let values = array(Int64Array::from_iter_values(part * 100..part * 100 + 100));
        let properties = groups_of(100).set_statistics_enabled(EnabledStatistics::None);
        (format!("t/{part}.parquet"), parquet(vec![("n", values)], properties))
    };
    assert!(!blames(&Bench::open((0..8).map(unbounded).collect()), "n < 50"), "no statistics");
}

#[test]
fn every_hint_that_changes_the_query_gives_what_it_promised() {
    // Each condition as SQL, and as a plan prints it.
    let conditions = [
        ("year(data) = 2026 AND month(data) = 8", "(year(data#1) = 2026), (month(data#1) = 8)"),
        ("date_add(data, 1) = '2026-03-01'", "(date_add(data#1, 1) = 2026-03-01)"),
        ("pedido_id + 10 <= 500", "((pedido_id#0L + 10) <= 500)"),
        ("(upper(estado) = 'RS' OR pedido_id < 100)", "((upper(estado#3) = RS) OR (pedido_id#0L < 100))"),
        ("to_date(criado_em) = '2026-05-05'", "(cast(criado_em#2 as date) = 2026-05-05)"),
        ("status = 'pago'", "(status#5 = pago)"),
    ];
    let (bench, mut applied) = (Bench::sample(Sample::AsArrived), [0; 3]);
    let chosen = subsequence(conditions.to_vec(), 1..=2).prop_shuffle();
    check(45, (chosen, select(&["valor", "estado", "cliente_id"]), 0..3_usize), |(chosen, column, form)| {
        let (sql, printed): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();
        let text = match form {
            0 => sql.join(" AND "),
            1 => format!("SELECT {column} FROM vendas_demo WHERE {} ORDER BY 1", sql.join(" AND ")),
            _ => format!(
                "FileScan parquet [{column}#9] Batched: true, DataFilters: [{}], Format: Parquet, ReadSchema: struct<{column}:string>",
                printed.join(", ")
            ),
        };
        for (hint, gain) in hints(&bench, &text).hints {
            let (Hint::Hidden { typed, .. } | Hint::Or { typed, .. } | Hint::MissedPartition { typed, .. }) = hint
            else {
                continue;
            };
            let Totals { files_opened, bytes, .. } = bench.skipping(spark_query(&typed), Level::Files).totals;
            assert_eq!(gain, Gain::Measured(HintReads { files_opened, bytes: bytes.read }), "{text} as {typed}");
            applied[form] += 1;
        }
    });
    assert!(applied.iter().all(|count| *count >= 5), "{applied:?}");
}

#[test]
fn an_or_is_blamed_on_the_side_that_rules_out_nothing() {
    let found =
        hints(&Bench::sample(Sample::AsArrived), "status = 'pago' AND (upper(estado) = 'RS' OR pedido_id < 100)").hints;
    let expected =
        Hint::Or { branch: "upper(estado) = 'RS'".into(), typed: "status = 'pago' AND (pedido_id < 100)".into() };
    assert!(
        matches!(&found[0], (hint, Gain::Measured(reads)) if reads.files_opened == 1.into() && *hint == expected),
        "{found:?}"
    );
}

#[test]
fn a_column_without_statistics_gets_the_statement_that_adds_them() {
    let Hints { now, hints } = hints(&recorded("restated"), "price < 100");
    let Hint::NoStatistics { column, is_indexed: false, commands } = &hints[0].0 else { panic!("{hints:?}") };
    let languages = Vec::from_iter(commands.iter().map(|command| command.language));
    assert_eq!((&column[..], languages), ("price", vec![CommandLanguage::Sql, CommandLanguage::Scala]));
    assert_eq!(
        commands[0].code,
        "ALTER TABLE restated SET TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'id,n,st,URL,price');"
    );
    assert!(
        matches!(hints[0].1, Gain::Measured(after) if after.files_opened == 1.into() && now.files_opened == 6.into())
    );
}

#[test]
fn int96_timestamps_are_named_with_what_they_cost() {
    let Hints { now, hints } = hints(&recorded("restated"), "ts < '2025-12-30 01:00:00'");
    assert!(
        hints
            .iter()
            .any(|hint| matches!(hint, (Hint::Int96 { .. }, Gain::Measured(after)) if after.bytes.value < now.bytes.value / 4 && !after.bytes.is_exact())),
        "{hints:?}"
    );
}

#[test]
fn a_date_partition_is_offered_only_where_it_keeps_every_row() {
    let hint = |hours_late: i64| {
        let file = |day: i64| {
            let times =
                TimestampMicrosecondArray::from_iter_values((0..24).map(|hour| day * DAY + (hour - hours_late) * HOUR));
            let content = parquet(
                vec![("ts", array(times.with_timezone_utc()))],
                groups_of(24).set_statistics_enabled(EnabledStatistics::None),
            );
            (format!("t/dt={}/f.parquet", time::format_date(day).unwrap()), content)
        };
        let bench = Bench::open((0..20).map(file).collect());
        let predicate = "ts >= '1970-01-05' AND ts < '1970-01-07'";
        let matching =
            |text: &str| bench.scan(json!({"where": text, "verify": true})).unwrap().verified.unwrap().matching;
        hints(&bench, predicate).hints.into_iter().find_map(|(hint, _)| match hint {
            Hint::MissedPartition { condition, typed, .. } => {
                Some(condition).inspect(|_| assert_eq!(matching(&typed), matching(predicate)))
            }
            _ => None,
        })
    };
    assert_eq!(hint(0).unwrap(), "dt BETWEEN '1970-01-05' AND '1970-01-06'");
    assert_eq!(hint(3).unwrap(), "dt BETWEEN '1970-01-04' AND '1970-01-07'");
    assert_eq!(hint(72), None);
}

/// A function of a column, and what it is compared with.
fn condition() -> impl Strategy<Value = String> {
    let time = || select(&["d", "ts", "ntz"]);
    let date = || (2017..2020, 1..=12, 1..=28);
    let quoted = |(year, month, day): (i32, i32, i32)| format!("'{year}-{month:02}-{day:02}'");
    let numbers =
        || (-40..40, -20..20, 0..100).prop_map(|(n, whole, part)| [format!("{n}"), format!("{whole}.{part}")]);
    let arithmetic = (select(&["i", "m", "x", "y"]), select(&["+", "-", "*", "/"]), select(&["3", "0.5", "7D"]))
        .prop_map(|(column, operator, constant)| format!("{column} {operator} {constant}"));
    let subject_and_constants = prop_oneof![
        1 => (time(), 2017..2020)
            .prop_map(|(time, year)| (format!("year({time})"), [year, year + 1].map(|year: i32| year.to_string()))),
        1 => (select(&["MONTH", "WEEK", "DAY", "HOUR"]), time(), date()).prop_map(move |(unit, time, date)| {
            (format!("date_trunc('{unit}', {time})"), [quoted(date), format!("'{}-{}-01'", date.0, date.1)])
        }),
        1 => (time(), date()).prop_map(|(time, (year, month, _))| {
            (format!("date_format({time}, 'yyyy-MM')"), [format!("'{year}-{month:02}'"), format!("'{year}'")])
        }),
        1 => (time(), -40..40, date()).prop_map(move |(time, months, date)| {
            (format!("add_months({time}, {months})"), [quoted(date), quoted((date.0, 2, 28))])
        }),
        1 => (time(), -40..40, date()).prop_map(move |(time, hours, date)| {
            (format!("to_date({time} + INTERVAL {hours} HOURS)"), [quoted(date), quoted((2018, 11, 4))])
        }),
        1 => (select(&["x", "y", "m"]).prop_map(|column| format!("CAST({column} AS INT)")), numbers()),
        4 => (arithmetic, numbers()),
    ];
    let operator = select(&["=", "<>", "<", "<=", ">", ">=", "<=>"]);
    let compared = (subject_and_constants, 0..5, operator, any::<bool>()).prop_map(
        |((subject, [a, b]), form, operator, is_other)| {
            let not = if is_other { "NOT " } else { "" };
            match form {
                4 => format!("{subject} {not}BETWEEN {a} AND {b}"),
                3 => format!("({subject} {not}IN ({a}, {b}))"),
                _ => format!("{subject} {operator} {}", if is_other { b } else { a }),
            }
        },
    );
    let date_parts = (time(), date(), any::<bool>()).prop_map(|(time, (year, month, day), has_day)| {
        let day = if has_day { format!(" AND day({time}) = {day}") } else { String::new() };
        format!("year({time}) = {year} AND month({time}) = {month}{day}")
    });
    let prefix = (1..3, select(&["a", "ab", "é", "a%", "a_"]))
        .prop_map(|(length, text)| format!("substring(s, 1, {length}) = '{text}'"));
    prop_oneof![10 => compared, 1 => date_parts, 1 => prefix]
}

/// Some joins have no brackets, since a rewrite must keep its meaning beside any operator.
fn predicate() -> impl Strategy<Value = String> {
    condition().prop_recursive(2, 3, 2, |inner| {
        (vec(inner, 1..=2), select(&[" OR ", " AND "]), 0..4).prop_map(|(parts, word, form)| {
            match (form, parts.join(word)) {
                (0, joined) => joined,
                (1, joined) => format!("({joined})"),
                (_, joined) => format!("NOT ({joined})"),
            }
        })
    })
}

/// A cell at or around an edge of the ranges, or far from them all. The edges are known only after the rewrite.
#[derive(Clone, Copy, Debug)]
struct Probe {
    edge: Option<usize>,
    step: i128,
    far: i128,
}

/// `None` is NULL.
fn probe() -> impl Strategy<Value = Option<Probe>> {
    (weighted(11.0 / 12.0), weighted(0.75), 0..24_usize, -1..=1_i8, -300..300_i16).prop_map(
        |(is_present, is_near, edge, step, far)| {
            is_present.then_some(Probe { edge: is_near.then_some(edge), step: step.into(), far: far.into() })
        },
    )
}

impl Probe {
    fn value(self, ty: Type, edges: &[(Type, i128)]) -> Value<'static> {
        let Probe { edge, step, far } = self;
        let edges =
            Vec::from_iter(edges.iter().filter(|edge| edge.0 == ty || (ty, edge.0) == (Type::Float, Type::Double)));
        match (ty, edge.and_then(|nth| pick(&edges, nth)).map(|edge| edge.1)) {
            (Type::String, _) => Value::text(
                *pick(&["", "a", "ab", "abc", "éa", "b", "a%", "axb"], far.unsigned_abs() as usize).unwrap(),
            ),
            (Type::Float | Type::Double, _) if far % 20 == 0 => Value::NAN,
            (Type::Float, Some(at)) => {
                let bits = (Value::Number(at).as_float().unwrap() as f32).to_bits();
                Value::float(f32::from_bits(bits.saturating_add_signed(step as i32)).into())
            }
            (Type::Timestamp | Type::TimestampNtz, Some(at)) if far % 2 == 0 => Value::Number(at + far * 60_000_000),
            (_, Some(at)) => Value::Number(at + step),
            (Type::Float | Type::Double, _) => Value::float(far as f64 / 4.0),
            (Type::Date, _) => Value::Number(17_700 + far * 3),
            (Type::Timestamp | Type::TimestampNtz, _) => Value::Number((17_700 + far * 3) * i128::from(DAY) + step),
            _ => Value::Number(far),
        }
    }
}

#[test]
fn a_range_selects_exactly_the_rows_of_what_it_replaces() {
    let types = [
        ("i", "int"),
        ("m", "decimal(6,2)"),
        ("x", "double"),
        ("y", "float"),
        ("d", "date"),
        ("ts", "timestamp"),
        ("ntz", "timestamp_ntz"),
        ("s", "string"),
    ];
    let schema = Schema {
        columns: types.map(|(name, ty)| Column::new(vec![name.into()], Type::named(ty).unwrap())).into(),
        ..Schema::default()
    };
    let mut rewritten = 0;
    let zone = select(&["UTC", "America/Sao_Paulo", "America/St_Johns"]);
    check(600, (predicate(), zone, vec(uniform8(probe()), 1..300)), |(text, zone, rows)| {
        let (zone, schema) = (time::zone(zone).unwrap(), std::rc::Rc::new(schema.clone()));
        let before = crate::support::predicate(&text, &schema, zone.clone());
        let mut changed = text.clone();
        as_ranges(&before, &schema)
            .iter()
            .rev()
            .for_each(|rewrite| changed.replace_range(rewrite.span.start..rewrite.span.end, &rewrite.sql));
        let after = crate::support::predicate(&changed, &schema, zone.clone());
        rewritten += usize::from(changed != text);
        let edges: Vec<_> =
            after.expr.walk().filter_map(|part| Some((part.ty, part.as_constant()?.as_number()?))).collect();
        for probes in rows {
            let cells = schema.columns.iter().zip(probes);
            let row = Vec::from_iter(cells.map(|(column, probe)| probe.map(|probe| probe.value(column.ty, &edges))));
            let truth = |predicate: &Predicate| predicate.expr.truth(&|column| Ok(row[column].clone()), &zone);
            // Where the original fails, as by overflow, it selects nothing to compare.
            assert!(truth(&before).is_err() || truth(&before) == truth(&after), "{text} is not {changed} on {row:?}");
        }
    });
    assert!(rewritten > 350, "{rewritten}");
}
