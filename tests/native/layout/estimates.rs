//! Figures from a part of a table, against the same figures from all of it.

use arrow::array::{ArrayRef, Date32Array, Int32Array, Int64Array, StringArray};
use arrow::compute::take;
use fastrand::Rng;
use skipmap::protocol::SimulateAnswer;

use super::*;

const DAYS: i64 = 360;

type Columns = Vec<(&'static str, ArrayRef)>;

/// Rows in arrival order, with a column of each shape that misleads a sample.
fn generated(rows: i64, random: &mut Rng) -> Columns {
    let day = |row: i64| row * DAYS / rows;
    let mut column =
        |of: &dyn Fn(i64, &mut Rng) -> Option<i64>| Int64Array::from_iter((0..rows).map(|row| of(row, random)));
    let correlated = column(&|row, random| Some(day(row) + random.i64(1..40)));
    let status = correlated
        .values()
        .iter()
        .zip(0..)
        .map(|(shipped, row)| if *shipped > 200 { "open" } else { ["closed", "returned"][row % 7 % 2] });
    let status = array(StringArray::from_iter_values(status));
    vec![
        ("rising", array(Int64Array::from_iter_values(0..rows))),
        ("status", status),
        ("correlated", array(correlated)),
        ("uniform", array(column(&|_, random| Some(random.i64(0..5_000))))),
        ("skewed", array(column(&|_, random| Some((1.0 / (random.f64() + 1e-5)) as i64)))),
        (
            "seasonal",
            array(column(&|row, random| Some(random.i64(0..if day(row) % 120 < 20 { 3_000 } else { 1_000 })))),
        ),
        (
            "late",
            array(column(&|row, random| Some(day(row) - if random.u8(..50) == 0 { random.i64(0..60) } else { 0 }))),
        ),
        (
            "sparse",
            array(column(&|row, random| (day(row) > 100 && random.u8(..10) == 0).then(|| random.i64(0..1_000)))),
        ),
    ]
}

fn predicates(rows: i64, random: &mut Rng) -> Vec<String> {
    let mut week = |column| {
        let start = random.i64(40..320);
        format!("{column} BETWEEN {start} AND {}", start + 6)
    };
    vec![
        week("correlated"),
        week("late"),
        format!("rising = {}", random.i64(0..rows)),
        format!("uniform = {}", random.i64(0..5_000)),
        format!("uniform > {}", random.i64(4_900..4_998)),
        format!("skewed > {}", 10_i64.pow(random.u32(1..5))),
        format!("seasonal > {}", random.i64(1_100..2_900)),
        format!("sparse = {}", random.i64(0..1_000)),
        "sparse IS NOT NULL".into(),
        "status = 'returned'".into(),
    ]
}

fn one_file(columns: Columns) -> Bench {
    Bench::open(files([("f", parquet(columns, groups_of(1 << 20)))]))
}

/// Each query's share of the rows, and its margin.
fn shares(answer: SimulateAnswer) -> Vec<(f64, f64)> {
    let rows = answer.rows.unwrap() as f64;
    answer.queries.iter().map(|query| (query.rows_read.unwrap() as f64 / rows, query.margin)).collect()
}

#[derive(Debug, Default)]
struct Score {
    tried: usize,
    within_margin: usize,
    useful: usize,
}

impl Score {
    fn add(&mut self, case: &str, predicates: &[String], truth: &[(f64, f64)], estimates: SimulateAnswer) {
        for ((predicate, (truth, _)), (share, margin)) in predicates.iter().zip(truth).zip(shares(estimates)) {
            let (holds, is_useful) =
                ((share - truth).abs() <= margin + 1e-9, (share - truth).abs() <= 0.1 && margin <= 0.15);
            (self.tried, self.within_margin) = (self.tried + 1, self.within_margin + usize::from(holds));
            self.useful += usize::from(is_useful);
            if !holds || !is_useful {
                println!("{holds} {case}, {predicate}: {share:.3} ± {margin:.3}, truth {truth:.3}");
            }
        }
    }
}

const LAYOUTS: [&str; 6] = [
    "ARRIVAL ORDER",
    "CLUSTER BY (correlated)",
    "ORDER BY (uniform)",
    "ZORDER BY (rising, uniform)",
    "CLUSTER BY (late, seasonal)",
    "PARTITIONED BY (status)",
];

#[test]
fn the_range_of_a_scaled_up_sample_holds_the_truth() {
    const ROWS: i64 = 300_000;
    let (mut random, mut score) = (Rng::with_seed(19), Score::default());
    let (columns, predicates) = (generated(ROWS, &mut random), predicates(ROWS, &mut random));
    let whole = one_file(columns.clone());
    let samples = [20, 100, 1_000].map(|factor| {
        let rows = Int32Array::from_iter_values((0..ROWS as i32).filter(|_| random.i64(0..factor) == 0));
        (
            factor,
            rows.len(),
            one_file(columns.iter().map(|(name, all)| (*name, take(all, &rows, None).unwrap())).collect()),
        )
    });
    for (layout, files) in LAYOUTS.into_iter().zip([30, 100].into_iter().cycle()) {
        let arguments = json!({"layout": layout, "where": predicates, "rows_per_file": ROWS / files});
        let truth = shares(whole.simulate(arguments.clone()).unwrap());
        for (factor, count, sample) in &samples {
            let mut arguments = arguments.clone();
            arguments["scale_to_bytes"] = (sample.summary.bytes * ROWS as u64 / *count as u64).into();
            score.add(
                &format!("{layout} from 1 in {factor}"),
                &predicates,
                &truth,
                sample.simulate(arguments).unwrap(),
            );
        }
    }
    assert!(score.within_margin * 100 >= score.tried * 95 && score.useful * 2 > score.tried, "{score:?}");
}

/// A Delta table of 24 files in arrival order, with the data of only those that `is_brought` picks.
fn logged(columns: &Columns, is_brought: impl Fn(usize) -> bool) -> Bench {
    let (each, mut data, mut adds) = (columns[0].1.len() / 24, Files::new(), Vec::new());
    for file in 0..24 {
        let own = Vec::from_iter(columns.iter().map(|(name, all)| (*name, all.slice(file * each, each))));
        let mut stats = json!({"numRecords": each});
        for (name, values) in &own {
            use arrow::array::AsArray;
            use arrow::compute::{max, max_string, min, min_string};
            [stats["minValues"][name], stats["maxValues"][name]] = match values.as_string_opt::<i32>() {
                Some(text) => [min_string(text).into(), max_string(text).into()],
                None => [min, max].map(|end| end(values.as_primitive::<arrow::datatypes::Int64Type>()).into()),
            };
            stats["nullCount"][name] = values.null_count().into();
        }
        let (mut action, bytes) = (add(&file.to_string(), json!({}), stats), parquet(own, groups_of(1 << 20)));
        action["add"]["size"] = bytes.len().into();
        adds.push(action);
        data.extend(is_brought(file).then(|| (format!("t/{file}"), bytes)));
    }
    let fields =
        Vec::from_iter(columns.iter().map(|(name, _)| field(name, if *name == "status" { "string" } else { "long" })));
    Bench::open([commits(&[create(&fields, &[]), adds]), data].concat())
}

#[test]
fn the_log_places_the_rows_of_files_that_are_not_at_hand() {
    const ROWS: i64 = 48_000;
    let (mut random, mut score) = (Rng::with_seed(20), Score::default());
    let (columns, predicates) = (generated(ROWS, &mut random), predicates(ROWS, &mut random));
    let (whole, some) = (logged(&columns, |_| true), logged(&columns, |file| [3, 8, 15, 22].contains(&file)));
    for layout in LAYOUTS {
        let arguments = json!({"layout": layout, "where": predicates, "rows_per_file": ROWS / 50});
        let (truth, estimates) =
            (shares(whole.simulate(arguments.clone()).unwrap()), some.simulate(arguments).unwrap());
        assert_eq!((estimates.basis, estimates.rows), (Basis::Sampled, Some(ROWS as u64)));
        score.add(layout, &predicates, &truth, estimates);
    }
    assert!(score.within_margin * 100 >= score.tried * 95 && score.useful * 5 > score.tried * 2, "{score:?}");
}

#[test]
fn the_files_to_bring_are_those_least_like_the_ones_at_hand() {
    let first_only = logged(&generated(2_400, &mut Rng::with_seed(1)), |file| file == 0);
    let report = compare(&first_only, &asking(&["rising = 5"], LayoutChoices::default()), &["ORDER BY (rising)"]);
    let mut files = Vec::from_iter(report.files_to_bring.iter().map(|name| name.parse::<usize>().unwrap() / 5));
    files.sort_unstable();
    assert_eq!(files, [1, 2, 3, 4], "{:?}", report.files_to_bring);
}

/// A week of rows with a rising id, a rising text and an INT of 40,000 values.
fn one_week() -> Bench {
    let mut random = Rng::with_seed(2);
    one_file(vec![
        ("day", array(Date32Array::from_iter_values((0..14_000).map(|row| 20_000 + row / 2_000)))),
        ("id", array(Int64Array::from_iter_values(9_000_000..9_014_000))),
        ("invoice", array(StringArray::from_iter_values((0..14_000).map(|row| format!("NF-{row:07}"))))),
        ("part", array(Int32Array::from_iter_values((0..14_000).map(|_| random.i32(0..40_000))))),
    ])
}

#[test]
fn a_rising_id_goes_on_rising_over_the_days_that_a_table_is_spread_over() {
    let year = |sql: &str| {
        one_week().simulate(
            json!({"layout": "ARRIVAL ORDER", "where": [sql], "scale_to_bytes": 2_u64 << 40, "scale_to_days": 365}),
        )
    };
    let (share, _) = shares(year("id = 9007000").unwrap())[0];
    assert!(share > 0.0 && share < 0.005, "{share}");
    let cause = Error::SpreadUnknown("invoice".into());
    assert_eq!(year("invoice = 'NF-0007000'"), Err(Error::InQuery("invoice = 'NF-0007000'".into(), cause.into())));
}

#[test]
fn a_column_has_no_more_values_than_its_range_or_its_type() {
    let partitions = |multiplies| {
        let arguments = json!({"layout": "part", "scale_to_bytes": 2_u64 << 40, "multiplies": multiplies});
        one_week().simulate(arguments).unwrap().partitions.unwrap()
    };
    assert!((11_000..=40_000).contains(&partitions(json!({}))), "{}", partitions(json!({})));
    assert!((40_000..=1 << 32).contains(&partitions(json!({"part": true}))));
}

#[test]
fn an_estimate_does_not_depend_on_the_other_queries() {
    let columns = generated(4_800, &mut Rng::with_seed(5));
    let first = |queries: &[&str]| {
        let arguments = json!({"layout": "ORDER BY (rising)", "where": queries, "rows_per_file": 100});
        shares(logged(&columns, |file| file % 8 == 2).simulate(arguments).unwrap())[0]
    };
    assert_eq!(first(&["skewed > 300"]), first(&["skewed > 300", "late = 9", "status = 'open'"]));
}
