//! Verdicts on an extract of transactions, scaled up.

use arrow::array::{AsArray, BooleanArray};
use arrow::compute::{concat_batches, filter_record_batch};
use arrow::datatypes::Date32Type;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use skipmap::layout::{Advice, LayoutOutcome, LayoutWarning, PartitionCheck, Recommendation, Scale};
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
