//! Simulated partitionings.

use arrow::array::{Int64Array, StringArray, TimestampMicrosecondArray};
use serde_json::json;
use skipmap::protocol::*;

use crate::support::files::*;
use crate::support::log::*;
use crate::support::{Bench, query};

/// 1,000 rows, ten hours apart from 1970. Nine in ten are `paid`; the rest are `void`, empty or NULL.
fn orders() -> Bench {
    let status = |n: i64| {
        if n % 10 > 0 { Some("paid") } else { [Some("void"), Some("void"), Some(""), None][n as usize / 10 % 4] }
    };
    let columns = vec![
        ("n", array(Int64Array::from_iter_values(0..1000))),
        ("status", array((0..1000).map(status).collect::<StringArray>())),
        (
            "at",
            array(
                TimestampMicrosecondArray::from_iter_values((0..1000).map(|n| n * 36_000_000_000)).with_timezone_utc(),
            ),
        ),
    ];
    Bench::open(files([("f", parquet(columns, groups_of(300)))]))
}

#[test]
fn partitions_and_files_are_counted_from_the_rows() {
    let cases = [
        ("PARTITIONED BY (status)", 3, 11),
        ("partitioned by (YEARS(at))", 2, 11),
        ("(months(at))", 14, 14),
        ("days(at)", 417, 417),
        ("hours(at)", 1000, 1000),
        ("years(at), status", 6, 14),
    ];
    for (layout, partitions, files) in cases {
        let answer = orders().simulate(json!({"layout": layout, "rows_per_file": 100})).unwrap();
        assert_eq!((answer.partitions, answer.files), (Some(partitions), files), "{layout}");
    }
}

#[test]
fn queries_skip_by_partition_value_and_by_file_bounds() {
    let answer = orders().simulate(json!({"layout": "status", "rows_per_file": 100, "where": ["status = 'void'", "n < 5", "upper(status) = 'PAID' AND n > 990"]}));
    let read: Vec<_> =
        answer.unwrap().queries.iter().map(|query| (query.files_read, query.rows_read.unwrap())).collect();
    assert_eq!(read, [(1, 50), (2, 150), (1, 100)]);
}

#[test]
fn the_view_compares_layouts_with_the_table_as_it_is() {
    let layouts = vec!["status".into(), "nope".into()];
    let Ok(Report::Layouts(report)) =
        orders().ask(Request::Layouts { query: query("status = 'void'"), layouts, selected: 0, most_rows: 100 })
    else {
        panic!()
    };
    let (outcome, comparison) = (report.tried[0].1.as_ref().unwrap(), report.comparison.as_ref().unwrap());
    assert_eq!((report.now.rows_read, outcome.rows_read), (Some(1000), Some(50)));
    assert_eq!((outcome.profile.largest_share, outcome.profile.warning), (Some(0.9), Some(Warning::Skewed)));
    assert_eq!(
        [(comparison.before.read, comparison.before.count), (comparison.after.read, comparison.after.count)],
        [(4, 4), (1, 3)]
    );
    assert_eq!(
        comparison.map.iter().map(|tile| (tile.rows, tile.read)).collect::<Vec<_>>(),
        [(900, 0), (50, 1), (50, 0)]
    );
    assert!(report.tried[1].1.is_err());
}

#[test]
fn a_layout_that_cannot_be_simulated_says_why() {
    let mistake = |layout: &str| match orders().simulate(json!({"layout": layout})) {
        Err(Problem::Mistake(mistake)) => mistake.kind,
        other => panic!("{other:?}"),
    };
    assert_eq!(mistake("ZORDER BY (n)"), MistakeKind::NotPartitioning);
    assert_eq!(mistake("n + 1"), MistakeKind::NotAKey);
    assert_eq!(mistake("months(n)"), MistakeKind::NeedsTime { column: "n".into(), ty: Type::Long });
    let log_alone = Bench::open(commits(&[create(&[field("n", "long")], &[]), vec![add("f", json!({}), json!({}))]]));
    assert_eq!(
        log_alone.simulate(json!({"layout": "n"})).err(),
        Some(Problem::NeedsDataFiles { missing: 1, total: 1 })
    );
}
