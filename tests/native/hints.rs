//! Hints, their gains, and that a rewrite selects the same rows.

use std::path::Path;

use arrow::array::{Int64Array, TimestampMicrosecondArray};
use fastrand::Rng;
use parquet::file::properties::EnabledStatistics;
use serde_json::json;
use skipmap::hints::{Gain, Hint, HintReads, Hints, as_ranges};
use skipmap::model::{Column, DAY, HOUR, Schema, Type, Value, time};
use skipmap::platform::{CommandLanguage, Platform};
use skipmap::protocol::{Report, TableRequest};
use skipmap::samples::Sample;
use skipmap::skipping::{Level, Totals};
use skipmap::sql::{Predicate, Session};

use crate::support::files::{array, groups_of, parquet};
use crate::support::{Bench, disk, spark_query};

fn hints(bench: &Bench, predicate: &str) -> Hints {
    let Ok(Report::Hints(hints)) = bench.ask(TableRequest::Hints(spark_query(predicate), Platform::default())) else {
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
    let (bench, mut random, mut applied) = (Bench::sample(Sample::AsArrived), Rng::with_seed(16), [0; 3]);
    for _ in 0..45 {
        let mut shuffled = conditions;
        random.shuffle(&mut shuffled);
        let (sql, printed): (Vec<_>, Vec<_>) = shuffled.into_iter().take(random.usize(1..=2)).unzip();
        let (column, form) = (random.choice(["valor", "estado", "cliente_id"]).unwrap(), random.usize(..3));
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
    }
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
fn random_condition(random: &mut Rng) -> String {
    let (year, month, day) = (random.i32(2017..2020), random.i32(1..=12), random.i32(1..=28));
    let date = format!("{year}-{month:02}-{day:02}");
    let (whole, fraction) =
        (random.i32(-40..40).to_string(), format!("{}.{}", random.i32(-20..20), random.i32(0..100)));
    let time = random.choice(["d", "ts", "ntz"]).unwrap();
    let (subject, constants) = match random.u8(..12) {
        0 => (format!("year({time})"), [year, year + 1].map(|year| year.to_string())),
        1 => (
            format!("date_trunc('{}', {time})", random.choice(["MONTH", "WEEK", "DAY", "HOUR"]).unwrap()),
            [format!("'{date}'"), format!("'{year}-{month}-01'")],
        ),
        2 => (format!("date_format({time}, 'yyyy-MM')"), [format!("'{}'", &date[..7]), format!("'{year}'")]),
        3 => (format!("add_months({time}, {whole})"), [format!("'{date}'"), format!("'{year}-02-28'")]),
        4 => (format!("to_date({time} + INTERVAL {whole} HOURS)"), [format!("'{date}'"), "'2018-11-04'".into()]),
        5 => {
            return format!(
                "year({time}) = {year} AND month({time}) = {month}{}",
                if random.bool() { format!(" AND day({time}) = {day}") } else { String::new() }
            );
        }
        6 => {
            return format!(
                "substring(s, 1, {}) = '{}'",
                random.u8(1..3),
                random.choice(["a", "ab", "é", "a%", "a_"]).unwrap()
            );
        }
        7 => (format!("CAST({} AS INT)", random.choice(["x", "y", "m"]).unwrap()), [whole, fraction]),
        _ => {
            let (column, operator) =
                (random.choice(["i", "m", "x", "y"]).unwrap(), random.choice(["+", "-", "*", "/"]).unwrap());
            (format!("{column} {operator} {}", random.choice(["3", "0.5", "7D"]).unwrap()), [whole, fraction])
        }
    };
    let [a, b] = constants;
    match random.u8(..5) {
        0 => format!("{subject} {}BETWEEN {a} AND {b}", random.choice(["", "NOT "]).unwrap()),
        1 => format!("({subject} {}IN ({a}, {b}))", random.choice(["", "NOT "]).unwrap()),
        _ => format!(
            "{subject} {} {}",
            random.choice(["=", "<>", "<", "<=", ">", ">=", "<=>"]).unwrap(),
            random.choice([a, b]).unwrap()
        ),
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
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let session = Session {
            zone: time::zone(random.choice(["UTC", "America/Sao_Paulo", "America/St_Johns"]).unwrap()).unwrap(),
            now: 0,
            assume_no_nan: false,
            table_name: None,
        };
        let [a, b] = [(); 2].map(|()| random_condition(random));
        let text = random
            .choice([a.clone(), format!("NOT ({a})"), format!("{a} OR {b}"), format!("NOT ({a} AND ({b}))")])
            .unwrap();
        let before = Predicate::parse(&text, &schema, session.clone())
            .unwrap_or_else(|parse_error| panic!("{text}: {parse_error:?}"));
        let mut changed = text.clone();
        as_ranges(&before, &schema)
            .iter()
            .rev()
            .for_each(|rewrite| changed.replace_range(rewrite.span.start..rewrite.span.end, &rewrite.sql));
        let after = Predicate::parse(&changed, &schema, session.clone())
            .unwrap_or_else(|parse_error| panic!("{changed}: {parse_error:?}"));
        rewritten += usize::from(changed != text);
        // Rows at and around the edges of the ranges, and others far from them.
        let edges: Vec<_> =
            after.expr.walk().filter_map(|part| Some((part.ty, part.as_constant()?.as_number()?))).collect();
        for _ in 0..150 {
            let mut cell = |ty: Type| {
                let edge = random
                    .choice(Vec::from_iter(
                        edges.iter().filter(|edge| edge.0 == ty || (ty, edge.0) == (Type::Float, Type::Double)),
                    ))
                    .filter(|_| random.u8(..4) > 0);
                let (step, far) = (random.i128(-1..=1), random.i128(-300..300));
                (random.u8(..12) > 0).then(|| match (ty, edge) {
                    (Type::String, _) => {
                        Value::text(random.choice(["", "a", "ab", "abc", "éa", "b", "a%", "axb"]).unwrap())
                    }
                    (Type::Float | Type::Double, _) if far % 20 == 0 => Value::NAN,
                    (Type::Float, Some((_, at))) => Value::float(
                        f32::from_bits(
                            (Value::Number(*at).as_float().unwrap() as f32)
                                .to_bits()
                                .saturating_add_signed(step as i32),
                        )
                        .into(),
                    ),
                    (Type::Timestamp | Type::TimestampNtz, Some((_, at))) if far % 2 == 0 => {
                        Value::Number(at + far * 60_000_000)
                    }
                    (_, Some((_, at))) => Value::Number(at + step),
                    (Type::Float | Type::Double, _) => Value::float(far as f64 / 4.0),
                    (Type::Date, _) => Value::Number(17_700 + far * 3),
                    (Type::Timestamp | Type::TimestampNtz, _) => {
                        Value::Number((17_700 + far * 3) * i128::from(DAY) + step)
                    }
                    _ => Value::Number(far),
                })
            };
            let row: Vec<_> = schema.columns.iter().map(|column| cell(column.ty)).collect();
            let truth = |predicate: &Predicate| predicate.expr.truth(&|column| Ok(row[column].clone()), &session.zone);
            // Where the original fails, as by overflow, it selects nothing to compare.
            assert!(
                truth(&before).is_err() || truth(&before) == truth(&after),
                "seed {seed}: {text} is not {changed} on {row:?}"
            );
        }
    }
    assert!(rewritten > 350, "{rewritten}");
}
