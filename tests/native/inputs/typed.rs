//! Predicates as people type and paste them.

use arrow::array::{Date32Array, Float64Array, StringArray};
use skipmap::model::{Error, ParseErrorKind};

use super::*;
use crate::support::files::{array, files, groups_of};

fn sales() -> Bench {
    let file = |day: i32, value: f64, state: &str| {
        let columns = vec![
            ("d", array(Date32Array::from(vec![day]))),
            ("v", array(Float64Array::from(vec![value]))),
            ("uf", array(StringArray::from(vec![state]))),
        ];
        parquet(columns, groups_of(9))
    };
    Bench::open(files([("a", file(20_812, 1234.56, "RS")), ("b", file(0, 1.0, "SP"))]))
}

fn parse_error(typed: &str) -> (&str, ParseErrorKind) {
    match sales().scan(json!({"where": typed})) {
        Err(Error::Parse(parse_error)) => (parse_error.span.of(typed), parse_error.kind),
        other => panic!("{typed}: {other:?}"),
    }
}

#[test]
fn pasted_text_means_what_the_clean_text_does() {
    for typed in [
        "WHERE uf = 'RS';",
        "where\r\n  uf == \"RS\" -- south\r\n  /* and */ ;\n",
        "\u{FEFF}uf\u{A0}=\u{202F}‘RS’",
        "UF != “SP”",
        "d = '2026-12-25' AND v IN (1234.56,7)",
        "\"RS\" = uf",
    ] {
        assert_eq!(sales().files_read(typed), "a", "{typed}");
    }
}

#[test]
fn a_local_spelling_is_offered_as_sql_and_never_guessed() {
    let cases: [(&str, &str, &[&str]); 15] = [
        ("d = 25/12/2026", "25/12/2026", &["'2026-12-25'"]),
        ("d = '12/25/2026'", "'12/25/2026'", &["'2026-12-25'"]),
        ("d >= '01/02/2026' AND v > 1", "'01/02/2026'", &["'2026-02-01'", "'2026-01-02'"]),
        ("d = '05.05.26'", "'05.05.26'", &["'2026-05-05'"]),
        ("d < '2026/12/25 10:30'", "'2026/12/25 10:30'", &["'2026-12-25 10:30'"]),
        ("d = DATE '25-12-2026'", "'25-12-2026'", &["'2026-12-25'"]),
        ("d = 20261225", "20261225", &["'2026-12-25'"]),
        ("uf = 2026-12-25", "2026-12-25", &["'2026-12-25'"]),
        ("v > 1.234,56", "1.234,56", &["1234.56"]),
        ("(v > -1,234.56)", "1,234.56", &["1234.56"]),
        ("v > '1.234,56'", "'1.234,56'", &["1234.56"]),
        ("v > 1.234.567", "1.234.567", &["1234567"]),
        ("v > 1,234", "1,234", &["1.234", "1234"]),
        ("v ≥ 1", "≥", &[">="]),
        ("\"uf\" = 'RS'", "\"uf\"", &["uf"]),
    ];
    for (typed, wrong, offers) in cases {
        assert_eq!(
            parse_error(typed),
            (wrong, ParseErrorKind::Respell(offers.iter().map(|sql| sql.to_string()).collect()))
        );
        assert!(sales().scan(json!({"where": typed.replace(wrong, offers[0])})).is_ok(), "{typed}");
    }
    assert!(matches!(parse_error("d = '31/02/2026'").1, ParseErrorKind::NotA { .. }));
}

#[test]
fn pyspark_is_named_as_such() {
    for typed in [
        "col(\"v\") > 1",
        "(F.col('v') > 1) & (F.col('uf') == 'RS')",
        "df.filter(df.v > 1)",
        "df['v'] > 1",
        "df.uf.isin('RS')",
    ] {
        assert_eq!(parse_error(typed).1, ParseErrorKind::PySpark, "{typed}");
    }
}

#[test]
fn an_in_list_of_ten_thousand_works_and_a_longer_text_is_refused() {
    let list = |count: usize| format!("uf IN ('RS'{})", (0..count).map(|n| format!(", '{n:036}'")).collect::<String>());
    assert_eq!(sales().files_read(&list(10_000)), "a");
    assert_eq!(sales().spark(&list(10_000)).totals.files.read, 1);
    assert_eq!(parse_error(&list(30_000)).1, ParseErrorKind::TooLong);
}
