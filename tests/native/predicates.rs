//! The predicate language.

use arrow::array::*;
use serde_json::json;
use skipmap::model::{Error, ParseError, ParseErrorKind, Type};
use skipmap::protocol::{CheckRequest, Report, Settings};
use skipmap::sql::Caveat;

use crate::support::Bench;
use crate::support::files::*;

/// Three row groups of two rows.
fn table() -> Bench {
    let days = [20_000, 20_100, 20_454, 20_500, 20_805, 20_812];
    let columns = vec![
        ("n", array(Int32Array::from(vec![Some(1), Some(2), Some(10), None, Some(30), Some(30)]))),
        ("estado", array(StringArray::from(vec!["007", "AC", "RJ", "RS", "x%y", "x%z"]))),
        ("região fiscal", array(Float32Array::from(vec![0.1, 0.1, 1.0, 2.0, 3.0, 4.0]))),
        ("date", array(Date32Array::from(days.to_vec()))),
        (
            "ts",
            array(
                TimestampMicrosecondArray::from_iter_values(days.map(|day| i64::from(day) * 86_400_000_000))
                    .with_timezone_utc(),
            ),
        ),
        ("raw", array(BinaryArray::from_vec(vec![b"\x00", b"\x01", b"\x0A\xFF", b"\x0B", b"\xF0", b"\xFF"]))),
    ];
    Bench::open(files([("f", parquet(columns, groups_of(2)))]))
}

#[test]
fn predicates_skip_the_row_groups_that_they_rule_out() {
    let cases: [(&str, &[usize]); 40] = [
        ("", &[0, 1, 2]),
        ("where N == 10; -- ten", &[1]),
        ("f.n != 30", &[0, 1]),
        ("NOT (n <=> 10)", &[0, 1, 2]),
        ("n IS DISTINCT FROM 30", &[0, 1]),
        ("n NOT IN (1, NULL)", &[]),
        ("n IN (0, 5, 30L)", &[2]),
        ("n > 2.5 AND 29.5 > n", &[1]),
        ("n = 1.5", &[]),
        ("n > 5 AND n < 3", &[]),
        ("n = '10'", &[1]),
        ("n >= 2 * (10 + 5)", &[2]),
        ("n * 2 + 1 = 21", &[1]),
        ("NOT n BETWEEN 1 AND 10", &[2]),
        ("estado = 7", &[0, 1, 2]),
        ("estado\u{A0}= ‘RS’", &[1]),
        (r"estado LIKE 'x\%%'", &[2]),
        ("estado NOT LIKE \"R%\"", &[0, 2]),
        ("estado LIKE ANY ('A%', 'x_y')", &[0, 2]),
        ("substring(estado, 1, 1) = 'R'", &[1]),
        ("`região fiscal` = 0.1", &[]),
        ("`REGIÃO fiscal` = 0.1F", &[0]),
        ("CAST(`região fiscal` AS DECIMAL(9,2)) IS NULL", &[0, 1, 2]),
        ("dateadd(date, 1) = '2026-01-02' AND dateadd(DAY, 400, ts) > now()", &[1]),
        ("_metadata.file_name LIKE '%f' AND n = 1", &[0]),
        ("raw = X'0AFF'", &[1]),
        ("date = DATE '2026-1-1'", &[1]),
        ("year(date) = 2026", &[1, 2]),
        ("date >= current_date() - 3", &[2]),
        ("date > current_date", &[]),
        ("date < DATE '2025-12-01' + INTERVAL 1 MONTH", &[0]),
        ("ts > current_timestamp() - INTERVAL '7 days'", &[2]),
        ("/* was: /* old */ n = 1 */ date < '2026-01-01'", &[0]),
        ("/* logs/*.json */ date < '2026-01-01'", &[0]),
        ("date < DATE '2026-02-01' + INTERVAL -'1' MONTH", &[0]),
        ("date < DATE '2025-12-01' + INTERVAL -'-1' MONTH", &[0]),
        ("CAST(ts AS DATE) = '2026-02-01'", &[1]),
        ("date_trunc('MONTH', ts) = '2026-12-01'", &[2]),
        ("ts::date < '2025-01-01' OR my_udf(n) > 1", &[0, 1, 2]),
        ("n = 1 AND CASE WHEN estado RLIKE 'a' THEN 1 END = 1", &[0]),
    ];
    let bench = table();
    for (predicate, groups) in cases {
        assert_eq!(bench.groups_read(predicate), groups, "{predicate}");
    }
}

#[test]
fn constants_have_sparks_values() {
    let truths = [
        "1 + 2 * 3 = 7 AND 7 / 2 = 3.5 AND -7 % 3 = -1 AND 1.5 * 1.5 = 2.25 AND 1.0 / 3 = 0.333333",
        "CAST(2.9 AS INT) = 2 AND CAST(2.345 AS DECIMAL(3,2)) = 2.35 AND CAST(12.50 AS STRING) = '12.50'",
        "CAST('NaN' AS DOUBLE) > CAST('Infinity' AS FLOAT) AND -0.0D = 0.0D AND isnan(double('nan'))",
        "(NULL AND false) IS FALSE AND (NULL OR true) AND (1 IN (2, NULL)) IS NULL AND NULL <=> NULL",
        "add_months('2024-01-31', 1) = '2024-02-29' AND datediff('2026-03-01', '2026-02-01') = 28 AND date_sub('2026-01-01', 1) = '2025-12-31'",
        "trunc('2026-12-25', 'week') = '2026-12-21' AND date_trunc('QUARTER', '2026-12-25 10:00') = '2026-10-01' AND extract(MONTH FROM DATE '2026-12-25') = 12",
        "DATE '2026-01-01' + INTERVAL '36' HOUR = '2026-01-02 12:00:00' AND date_format('2026-07-04 09:05:00', 'dd/MM/yyyy HH') = '04/07/2026 09'",
        "upper('ação') = 'AÇÃO' AND length('😀é') = 2 AND substring('abcdef', -3, 2) = 'de' AND trim(' a ') || 'b' = concat('a', 'b')",
        "to_date('25/12/2026', 'dd/MM/yyyy') = make_date(2026, 12, 25) AND last_day('2024-02-03') = '2024-02-29' AND DATE 'yesterday' + INTERVAL +1 DAY = DATE 'today'",
        "10.00 / (1 + 2) > 3.333333 AND 10.00 / 3 = 3.333333 AND -(0.1F) * 3F = -0.3F AND -double('NaN') > 0 AND abs(-2) !> 2",
        "CAST(2 BETWEEN 1 AND 5 AS INT) BETWEEN 1 AND 2",
        "coalesce(NULL, 2, 3) = 2 AND 'Ab' ILIKE 'a_' AND startswith('abc', 'ab') AND 'a%' LIKE 'a!%' ESCAPE '!'",
    ];
    let bench = table();
    for truth in truths {
        assert_eq!(
            [bench.groups_read(truth).len(), bench.groups_read(&format!("NOT ({truth})")).len()],
            [3, 0],
            "{truth}"
        );
    }
}

#[test]
fn the_time_zone_moves_literals_and_today() {
    let groups = |predicate: &str| {
        table()
            .scan(json!({"where": predicate, "timezone": "America/Sao_Paulo"}))
            .unwrap()
            .totals
            .row_groups
            .unwrap()
            .read
    };
    assert_eq!(
        [
            groups("ts = '2025-12-31 21:00:00'"),
            groups("date > current_date()"),
            groups("current_date() = '2026-12-25'")
        ],
        [1, 1, 0]
    );
    assert_eq!(table().scan(json!({"timezone": "Mars"})).err(), Some(Error::UnknownZone("Mars".into())));
}

#[test]
fn a_mistake_points_at_its_text() {
    use ParseErrorKind::*;
    let deep = "(".repeat(5000);
    let copied = format!("{}n{}", "int(".repeat(40), " BETWEEN 1 AND 2)".repeat(40));
    assert!(matches!(table().scan(json!({"where": copied})), Err(Error::Parse(ParseError { kind: TooDeep, .. }))));
    let cases = [
        ("n = 1 AND estdo = 'RS'", "estdo", NoColumn { name: "estdo".into(), suggestion: Some("estado".into()) }),
        ("estado = SP", "SP", UnquotedText { name: "SP".into(), offers: vec!["'SP'".into()] }),
        ("estado = RS", "RS", UnquotedText { name: "RS".into(), offers: vec!["'RS'".into()] }),
        ("ts < '2026-01-15 24:00:00'", "'2026-01-15 24:00:00'", Respell(vec!["'2026-01-16 00:00:00'".into()])),
        ("yaer(date) = 2026", "yaer", NoFunction { name: "yaer".into(), suggestion: "year".into() }),
        ("date < SYSDATE()", "SYSDATE", NoFunction { name: "SYSDATE".into(), suggestion: "current_timestamp".into() }),
        (
            "year(date, 1) = 1",
            "year(date, 1)",
            WrongArgumentCount { name: "year".into(), given: 2, least: 1, most: Some(1) },
        ),
        ("CAST(ts AS DAET) = date", "DAET", NoType { name: "DAET".into(), suggestion: Some("DATE".into()) }),
        ("ts::datetime > date", "datetime", NoType { name: "datetime".into(), suggestion: Some("TIMESTAMP".into()) }),
        ("estado = 'RS", "'RS", UnclosedQuote),
        ("n = 1 AND", "AND", EndsEarly),
        ("n = 1 n = 2", "n", Unexpected("n".into())),
        ("n IN (1, 2", "2", Expected(")".into())),
        ("date = '31/31/2026'", "'31/31/2026'", NotA { text: "'31/31/2026'".into(), ty: Type::Date }),
        ("date = 7", "date = 7", CannotCompare(Type::Date, Type::Int)),
        ("n = 300Y", "300Y", BadNumber("300Y".into())),
        ("estado", "estado", NotACondition(Type::String)),
        (&deep, "(", TooDeep),
    ];
    let bench = table();
    for (predicate, underlined, kind) in cases {
        let Err(Error::Parse(parse_error)) = bench.scan(json!({"where": predicate})) else { panic!("{predicate}") };
        assert_eq!((parse_error.span.of(predicate), parse_error.kind), (underlined, kind));
    }
}

#[test]
fn an_unknown_function_is_said_to_be_the_users_own() {
    let ends = |predicate| table().spark(predicate).caveats;
    assert_eq!(ends("fiscal_year(date) = 2026"), [Caveat::OwnFunction("fiscal_year".into())]);
    assert_eq!(ends("`yaer`(date) = 2026"), [Caveat::OwnFunction("yaer".into())]);
    assert_eq!(ends("soundex(estado) = 'R200'"), []);
}

#[test]
fn javas_short_zone_names_are_zones() {
    let bench = table();
    for (zone, hour) in
        [("PST", "2025-12-31 16"), ("IST", "2026-01-01 05"), ("BET", "2025-12-31 21"), ("UT", "2026-01-01 00")]
    {
        let clock = format!("{hour}:{}:00", if zone == "IST" { 30 } else { 0 });
        let in_session = bench.scan(json!({"where": format!("ts = '{clock}'"), "timezone": zone, "verify": true}));
        let in_literal = bench.scan(json!({"where": format!("ts = '{clock} {zone}'"), "verify": true}));
        assert_eq!([in_session, in_literal].map(|it| it.unwrap().verified.unwrap().matching), [1, 1], "{zone}");
    }
}

#[test]
fn a_path_into_json_is_read_in_every_spelling() {
    for path in ["estado:key", "estado:['key']", "estado:['a b'].c[0]", "estado:list[*].id"] {
        assert_eq!(table().groups_read(&format!("n = 1 AND {path}::string = 'x'")), [0], "{path}");
    }
}

#[test]
fn nanoseconds_count_in_verdicts_and_on_rows() {
    let five = 1_767_243_600_000_000_000;
    let times = TimestampNanosecondArray::from(vec![five - 1, five, five + 1, five + 999]).with_timezone_utc();
    let bench = Bench::open(files([("f", parquet(vec![("ns", array(times))], groups_of(1)))]));
    let cases = [
        ("ns > '2026-01-01 05:00:00'", 2),
        ("ns = '2026-01-01 05:00:00'", 1),
        ("ns <> '2026-01-01 05:00:00'", 3),
        ("ns <= '2026-01-01 05:00:00'", 2),
        ("ns IN ('2026-01-01 05:00:00', '2027-01-01')", 1),
        ("ns = '2026-01-01 05:00:00.000000001'", 1),
        ("ns < '2026-01-01 05:00:00.000000999'", 3),
        ("ns BETWEEN '2026-01-01 04:59:59.999999999' AND '2026-01-01 05:00:00'", 2),
        ("hour(ns) = 5", 3),
        ("coalesce(NULL, ns, now()) > '2026-01-01 05:00:00'", 2),
        ("if(hour(ns) = 5, ns, TIMESTAMP '2027-01-01') > '2026-01-01 05:00:00'", 3),
    ];
    for (predicate, matching) in cases {
        let verified = bench.scan(json!({"where": predicate, "verify": true})).unwrap().verified.unwrap();
        assert_eq!((verified.matching, verified.missed), (matching, 0), "{predicate}");
    }
}

#[test]
fn what_bounds_cannot_answer_is_marked() {
    let predicate =
        "year(date) = 2026 AND upper(estado) = 'RS' AND (n = 1 OR n % 2 = 0) AND exists(array(n), x -> x > 1)";
    let Ok(Report::PredicateChecked(valid)) =
        table().ask(CheckRequest::Predicate(predicate.into(), Settings::default()))
    else {
        panic!()
    };
    let marked: Vec<&str> = valid.inert.iter().map(|span| span.of(predicate)).collect();
    assert_eq!(marked, ["upper(estado) = 'RS'", "n % 2 = 0", "exists(array(n), x -> x > 1)"]);
}

#[test]
fn ten_thousand_values_are_no_trouble() {
    let values = || (0..10_000).map(|n| n * 30 + 30);
    let bench = table();
    assert_eq!(bench.groups_read(&values().map(|n| format!("n = {n}")).collect::<Vec<_>>().join(" OR ")), [2]);
    assert_eq!(
        bench.groups_read(&format!("n IN ({})", values().map(|n| n.to_string()).collect::<Vec<_>>().join(","))),
        [2]
    );
}

#[test]
fn scrambled_text_gets_an_answer_or_a_mistake() {
    let pieces = "n estado date ts raw ( ) , = < <=> - + * / % || AND OR NOT IN IS NULL BETWEEN LIKE CAST AS INTERVAL DAY DATE \
                  1 -1 0 1e308 9223372036854775807 1.5 '' '2026-01-01' '% X'0 ` \\ é . :: year( substring( date_trunc( concat( abs( coalesce(";
    let (bench, pieces) = (table(), pieces.split_whitespace().collect::<Vec<_>>());
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let predicate = (0..random.u8(1..8))
            .map(|_| *random.choice(&pieces).unwrap())
            .collect::<Vec<_>>()
            .join(random.choice([" ", " ", ""]).unwrap());
        assert!(matches!(bench.scan(json!({"where": predicate})), Ok(_) | Err(Error::Parse(_))), "{predicate}");
    }
}
