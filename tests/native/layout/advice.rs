//! Verdicts on an extract of transactions, scaled up.

use arrow::array::{AsArray, BooleanArray};
use arrow::compute::{concat_batches, filter_record_batch};
use arrow::datatypes::Date32Type;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use skipmap::layout::{Advice, LayoutOutcome, LayoutWarning, PartitionCheck, Recommendation, Reservation, Scale};
use skipmap::model::{Cause, Certainty};
use skipmap::protocol::{LayoutChoices, LayoutQuestion, Report, TableRequest};
use skipmap::samples::Sample;

use super::*;
use crate::support::files::{files, groups_of};

const GB: u64 = 1 << 30;
const BY_DATE: [&str; 2] = ["business_date BETWEEN '2026-01-05' AND '2026-01-11'", "business_date = '2026-01-20'"];

/// The sample's first days, under a name that says nothing.
fn transactions(days: i32) -> Bench {
    let bytes = Sample::Transactions.files().unwrap().remove(0).1;
    let batches: Vec<_> = ParquetRecordBatchReader::try_new(bytes, 100_000).unwrap().map(Result::unwrap).collect();
    let rows = concat_batches(&batches[0].schema(), &batches).unwrap();
    let dates = rows["business_date"].as_primitive::<Date32Type>();
    let first = arrow::compute::min(dates).unwrap();
    let kept = filter_record_batch(&rows, &BooleanArray::from_unary(dates, |day| day < first + days)).unwrap();
    Bench::open(files([("f", write(&kept, groups_of(100_000)))]))
}

fn as_if(bytes: u64, days: Option<u32>, queries: &[&str]) -> LayoutQuestion {
    asking(
        queries,
        LayoutChoices { scale: Scale { bytes: Some(bytes), days, ..Scale::default() }, ..LayoutChoices::default() },
    )
}

fn verdict(bench: &Bench, question: &LayoutQuestion) -> Recommendation {
    let Ok(Report::Suggestions(suggestions)) = bench.ask(TableRequest::Suggest(question.clone())) else { panic!() };
    compare(bench, question, &suggestions.shown).verdict.clone().unwrap()
}

#[test]
fn two_terabytes_queried_by_date_are_well_partitioned_by_date_and_by_nothing_else() {
    let (bench, question) = (transactions(365), as_if(2048 * GB, None, &BY_DATE));
    let by_date = outcome(&bench, &question, "business_date");
    assert_eq!(
        (by_date.profile.partitions, by_date.objection(), by_date.profile.warning),
        (Some(Certainty::Estimate(Cause::Sample).of(365)), None, None)
    );
    assert!((2 * GB..9 * GB).contains(&by_date.profile.median_partition_bytes.value), "{:?}", by_date.profile);
    for key in ["transaction_id", "cpf"] {
        let LayoutOutcome { profile, unused_key, .. } = outcome(&bench, &question, key);
        assert!(profile.small_files.value > 2_000_000, "{key}: {profile:?}");
        assert_eq!((profile.warning, unused_key.as_deref()), (Some(LayoutWarning::ManyPartitions), Some(key)));
    }
    let by_status = outcome(&bench, &question, "status").profile;
    assert_eq!(by_status.warning, Some(LayoutWarning::Skewed));
    assert!((by_status.largest_share.unwrap().value - 0.9).abs() < 0.01);
    assert_eq!(verdict(&bench, &question).advice, Advice::Partition(vec!["business_date".into()]));
}

#[test]
fn the_same_table_at_forty_gigabytes_is_not_partitioned() {
    let verdict = verdict(&transactions(365), &as_if(40 * GB, None, &BY_DATE));
    assert_eq!(verdict.advice, Advice::Cluster(vec!["business_date".into()]));
    assert!(verdict.is_unpartitioned && verdict.ruled_out.is_some());
}

#[test]
fn one_month_scaled_up_does_not_pass_for_gigabytes_a_day() {
    let is_large_enough = |days| {
        let checklist = outcome(&transactions(30), &as_if(300 * GB, days, &BY_DATE), "business_date").checklist;
        checklist.into_iter().find(|(check, _)| matches!(check, PartitionCheck::MedianBytes(_))).unwrap().1
    };
    assert_eq!([None, Some(365), Some(30)].map(is_large_enough), [None, Some(false), Some(true)]);
}

#[test]
fn mixed_queries_on_date_and_customer_get_clustering() {
    let question = as_if(2048 * GB, None, &[BY_DATE[0], "cpf = '499.780.000-XX'"]);
    let Advice::Cluster(mut keys) = verdict(&transactions(365), &question).advice else { panic!() };
    keys.sort();
    assert_eq!(keys, ["business_date", "cpf"]);
}

#[test]
fn partitions_that_few_queries_filter_on_are_shown_with_the_order_that_serves_the_others() {
    let (bench, queries) = (transactions(365), [BY_DATE[1], "cpf = '499.780.000-XX'", "cpf = '123.456.000-XX'"]);
    let question = as_if(2048 * GB, None, &queries);
    let Ok(Report::Suggestions(found)) = bench.ask(TableRequest::Suggest(question.clone())) else { panic!() };
    let ruled_out = &found.shown[compare(&bench, &question, &found.shown).verdict.as_ref().unwrap().ruled_out.unwrap()];
    assert!(ruled_out.starts_with("PARTITIONED BY") && ruled_out.contains("ZORDER BY (cpf"), "{ruled_out}");
    assert_eq!(outcome(&bench, &question, ruled_out).objection(), Some((PartitionCheck::Queries(1, 3), Some(false))));
}

#[test]
fn the_user_can_say_that_a_key_does_not_multiply() {
    let mut question = as_if(2048 * GB, None, &BY_DATE);
    question.choices.scale.multiplies.insert("cpf".into(), false);
    assert!(outcome(&transactions(365), &question, "cpf").profile.partitions.unwrap().value <= 40_000);
}

#[test]
fn a_table_that_is_already_in_order_is_left_as_it_is() {
    let bench = Bench::sample(Sample::SortedByState);
    let choices = LayoutChoices {
        target_file_bytes: Some(bench.summary.bytes / 24),
        open_cost_bytes: Some(200),
        ..LayoutChoices::default()
    };
    assert_eq!(verdict(&bench, &asking(&["estado = 'SP'"], choices)).advice, Advice::Leave);
}

#[test]
fn a_rewrite_that_takes_over_a_hundred_runs_to_pay_back_is_named_and_not_advised() {
    // One file in 400 holds 1 and 3, and so is read for 2. Sorted, they are in two files.
    let mut random = fastrand::Rng::with_seed(4);
    let file = |index: i64| {
        let rare = [1, 3].into_iter().filter(|_| index == 0).chain(std::iter::repeat(0)).take(100);
        let columns = vec![
            ("rare", array(Int64Array::from_iter_values(Vec::from_iter(rare)))),
            ("other", array(Int64Array::from_iter_values((0..100).map(|_| random.i64(..))))),
        ];
        (format!("t/{index}.parquet"), parquet(columns, groups_of(100)))
    };
    let bench = Bench::open((0..400).map(file).collect());
    let at = |weight| {
        let choices =
            LayoutChoices { rows_per_file: Some(39_999), open_cost_bytes: Some(0), ..LayoutChoices::default() };
        let mut question = asking(&["rare = 2"], choices);
        question.choices.workload[0].weight = weight;
        compare(&bench, &question, &["ORDER BY (rare)"]).verdict.clone().unwrap()
    };
    let (rare, frequent) = (at(1), at(1_000));
    assert!(
        matches!((&rare.advice, rare.held_back), (Advice::Leave, Some((0, Reservation::SlowPayback(_))))),
        "{rare:?}"
    );
    assert_eq!((frequent.best, frequent.payback.map(|runs| runs.value)), (Some(0), Some(1)));
}

#[test]
fn a_layout_gets_no_credit_for_what_compaction_alone_gives() {
    let bench = Bench::sample(Sample::AsArrived);
    let report = compare(&bench, &asking(&["estado = 'SP'"], LayoutChoices::default()), &["CLUSTER BY (estado)"]);
    let (verdict, sources) = (report.verdict.clone().unwrap(), report.gain_sources.unwrap());
    assert_eq!((verdict.advice, report.tried[1].0.as_str()), (Advice::Optimize, "OPTIMIZE"));
    assert!(sources.compaction.value > 0.9 && sources.order.value == 0.0, "{sources:?}");
}

#[test]
fn a_delete_of_whole_partitions_costs_nothing_and_any_other_costs_what_it_rewrites() {
    let bench = Bench::choosing(crate::support::shop::tables(), "sales");
    let question = asking(&["DELETE FROM sales WHERE day < DATE '2026-01-03'"], LayoutChoices::default());
    let [by_day, unpartitioned] = ["day", "ARRIVAL ORDER"].map(|layout| outcome(&bench, &question, layout));
    assert_eq!(by_day.cost.value, 0);
    assert!(unpartitioned.totals.rewritten.value.abs_diff(unpartitioned.profile.bytes.value) < 10, "{unpartitioned:?}");
}

#[test]
fn a_bad_query_names_itself_and_stops_no_other() {
    let report = compare(&orders(), &asking(&["n = 1", "-- typo\nm = 2"], LayoutChoices::default()), &["status"]);
    assert!(matches!(&report.declined[..], [Error::InQuery(name, _)] if name == "typo"), "{:?}", report.declined);
    assert_eq!(report.tried[0].1.as_ref().unwrap().reads.len(), 1);
}

#[test]
fn an_earlier_version_is_measured_beside_the_open_one_and_z_order_keeps_the_partitions() {
    let bench = Bench::choosing(crate::support::shop::tables(), "sales");
    let layouts = ["version as of 0", "ZORDER BY (id)", "ARRIVAL ORDER ZORDER BY (id)"];
    let report = compare(&bench, &asking(&["id > 15"], LayoutChoices::default()), &layouts);
    let [earlier, kept, dropped] = [0, 1, 2].map(|index| report.tried[index].1.clone().unwrap());
    assert_eq!([earlier.reads[0].files, report.now.reads[0].files], [2.into(), 5.into()]);
    assert_eq!([kept, dropped].map(|it| it.profile.partitions.map(|count| count.value)), [Some(2), None]);
}

#[test]
fn the_search_finds_the_best_clustering_of_a_large_workload() {
    let mut random = fastrand::Rng::with_seed(3);
    let names = ["a", "b", "c", "d", "e"];
    let columns =
        names.map(|name| (name, array(Int64Array::from_iter_values((0..8_000).map(|_| random.i64(0..1_000))))));
    let bench = Bench::open(files([("f", parquet(columns.into(), groups_of(8_000)))]));
    // Most queries are on `a`, `b` and `c`, but their ranges are too wide to skip by.
    let query = |index: usize| match (names[index % 13 % 5], random.i64(0..990)) {
        (name @ ("d" | "e"), value) => format!("{name} = {value}"),
        (name, value) => format!("{name} > {}", value / 100),
    };
    let arguments = json!({"where": Vec::from_iter((0..130).map(query)), "rows_per_file": 125});
    let Ok(Report::Advise(answer)) =
        bench.ask(TableRequest::Advise(serde_json::from_value(arguments).unwrap(), Vec::new()))
    else {
        panic!()
    };
    assert!(["CLUSTER BY (d, e)", "CLUSTER BY (e, d)"].contains(&answer.candidates[0].layout.as_str()), "{answer:?}");
}

#[test]
fn a_table_that_fits_in_one_file_is_compacted_and_not_clustered() {
    let bench = Bench::sample(Sample::AsArrived);
    let question = asking(&["estado = 'RS'"], LayoutChoices::default());
    for key in ["estado", "valor", "estado, valor"] {
        let report = compare(&bench, &question, &[format!("CLUSTER BY ({key})")]);
        let verdict = report.verdict.as_ref().unwrap();
        assert_eq!(verdict.advice, Advice::Optimize, "{key}");
        assert!(matches!(verdict.held_back, None | Some((0, Reservation::OneFile))), "{verdict:?}");
    }
}

#[test]
fn a_copy_with_the_same_partitions_is_not_advised_over_optimize() {
    let schema = [field("day", "long"), field("n", "long")];
    let (mut actions, mut data) = (create(&schema, &["day"]), Vec::new());
    for index in 0..60 {
        let (day, path) = (index / 20, format!("day={}/{index}.parquet", index / 20));
        let bytes = parquet(vec![("n", array(Int64Array::from_iter_values(0..10)))], groups_of(10));
        actions.push(json!({"add": {"path": path, "size": bytes.len(), "modificationTime": index,
            "partitionValues": {"day": day.to_string()}, "stats": r#"{"numRecords":10}"#}}));
        data.push((path, bytes));
    }
    let bench = Bench::open([commits(&[actions]), data].concat());
    let choices = LayoutChoices { open_cost_bytes: Some(2_000), ..LayoutChoices::default() };
    let report = compare(&bench, &asking(&["day = 1"], choices), &["PARTITIONED BY (day)"]);
    let verdict = report.verdict.as_ref().unwrap();
    assert_eq!((&verdict.advice, verdict.held_back), (&Advice::Optimize, Some((0, Reservation::SameAsCompaction))));
}
