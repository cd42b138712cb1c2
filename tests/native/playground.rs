//! What the buttons do to a sample, as the ordinary import then reads it.

use proptest::collection::vec;
use proptest::prelude::{Just, Strategy};
use proptest::prop_oneof;
use proptest::sample::select;
use serde_json::json;
use skipmap::maintenance::VacuumOptions;
use skipmap::model::{Error, LinkError, Notice};
use skipmap::platform::Platform;
use skipmap::protocol::{
    HistoryQuestion, OpenRequest, ReadOfTotal, Report, TableRequest, VacuumAnswer, VacuumArguments,
};
use skipmap::samples::{Play, Recipe, Sample, SampleFacts};

use crate::support::Bench;
use crate::support::property::check_each;

fn cluster(keys: &[&str]) -> Play {
    Play::ClusterBy(keys.iter().map(|key| (*key).into()).collect())
}

fn played(sample: Sample, plays: &[Play]) -> Bench {
    let mut bench = Bench::sample(Sample::OneFile);
    bench.replace(OpenRequest::Sample(Recipe { sample, plays: plays.into() }), Vec::new()).unwrap();
    bench
}

impl Bench {
    fn facts(&self) -> &SampleFacts {
        self.summary.sample.as_ref().unwrap()
    }

    fn play(&mut self, play: Play) -> Result<(), Error> {
        let mut recipe = self.facts().recipe.clone();
        recipe.plays.push(play);
        self.replace(OpenRequest::Sample(recipe), Vec::new())
    }

    fn matching(&self, predicate: &str) -> u64 {
        let verified = self.scan(json!({"where": predicate, "verify": true})).unwrap().verified.unwrap();
        assert_eq!((verified.missed, verified.violations.len()), (0, 0), "{predicate}");
        verified.matching
    }

    fn zipped(&self) -> Box<[u8]> {
        let Report::File(zip) = self.ask(TableRequest::ZipSample).unwrap() else { panic!() };
        zip
    }

    fn would_delete(&self) -> VacuumAnswer {
        let request = TableRequest::Vacuum(VacuumArguments::default());
        let Report::Vacuum(answer) = self.ask(request).unwrap() else { panic!() };
        answer
    }
}

#[test]
fn keys_move_no_row_until_optimize_turns_the_wall_into_a_staircase() {
    let mut bench = played(Sample::AsArrived, &[Play::Append, cluster(&["estado"])]);
    let files = |bench: &Bench| bench.spark("estado = 'RS'").totals.files;
    let rows = bench.matching("estado = 'RS'");
    assert_eq!(files(&bench), ReadOfTotal { read: 28, total: 28 });
    bench.play(Play::Optimize).unwrap();
    assert!(files(&bench).read <= 3 && bench.facts().dead.files == 28);
    assert_eq!((bench.matching("estado = 'RS'"), &bench.facts().sql[..]), (rows, "OPTIMIZE vendas_demo"));
}

#[test]
fn each_statement_does_what_its_sql_says() {
    for sample in Sample::SMALL {
        let mut bench = played(sample, &[]);
        for (play, index) in [(Play::Update, 1), (Play::Delete, 2)] {
            let condition = bench.facts().next_sql[index].split_once(" WHERE ").unwrap().1.to_owned();
            let (all, hit) = (bench.matching("true"), bench.matching(&condition));
            bench.play(play.clone()).unwrap();
            let left = if play == Play::Delete { all - hit } else { all };
            assert_eq!((bench.matching(&condition), bench.matching("true")), (0, left), "{sample:?} {condition}");
        }
    }
}

fn plays(sample: Sample) -> impl Strategy<Value = (Sample, Vec<Play>)> {
    let keys = played(sample, &[]).facts().keys.clone();
    let play = prop_oneof![
        5 => select(Play::PLAIN.to_vec()),
        1 => Just(Play::Vacuum(VacuumOptions::default())),
        1 => (0..3_usize).prop_map(move |first| Play::ClusterBy(keys[first..][..2].into())),
    ];
    (Just(sample), vec(play, 0..=12))
}

#[test]
fn after_any_plays_vacuum_deletes_what_the_dry_run_lists_and_the_zip_is_the_table() {
    check_each(1, Sample::SMALL.map(plays), |(sample, plays)| {
        let mut bench = played(sample, &[Play::Append]);
        for play in plays {
            bench.play(play).unwrap();
        }
        bench.play(Play::Week).unwrap();
        bench.play(Play::Update).unwrap();
        let (listed, dead, rows) = (bench.would_delete(), bench.facts().dead, bench.matching("true"));
        bench.play(Play::Vacuum(VacuumOptions::default())).unwrap();
        let freed = (bench.facts().effect[2], dead.bytes - bench.facts().dead.bytes);
        assert_eq!(freed, (listed.delete.len() as u64, listed.bytes), "{:?}", bench.facts().recipe);
        assert_eq!(bench.would_delete().delete, []);
        let reopened = Bench::open(vec![("sample.zip".into(), bench.zipped().into())]);
        assert_eq!((reopened.matching("true"), reopened.summary.files), (rows, bench.summary.files));
        assert_eq!(played(sample, &bench.facts().recipe.plays).zipped(), bench.zipped());
    });
}

#[test]
fn time_travel_to_a_vacuumed_version_is_told_to_fail() {
    let mut bench = played(Sample::AsArrived, &[cluster(&["estado"]), Play::Optimize, Play::Week]);
    bench.at(3).unwrap();
    assert_eq!(bench.summary.notices, []);
    bench.play(Play::Vacuum(VacuumOptions::default())).unwrap();
    bench.at(3).unwrap();
    assert_eq!(bench.summary.notices, [Notice::VersionBroken { version: 3, missing: 4, total: 4 }]);
}

#[test]
fn a_play_that_cannot_be_made_leaves_the_sample_open() {
    let mut bench = played(Sample::AsArrived, &vec![Play::Week; 199]);
    for keys in [&["nope"][..], &["estado", "estado"]] {
        assert_eq!(bench.play(cluster(keys)), Err(Error::Link(LinkError::Damaged)));
    }
    bench.play(Play::Week).unwrap();
    assert_eq!((bench.play(Play::Append), bench.matching("true")), (Err(Error::SampleFull), 60_000));
}

#[test]
fn the_vacuum_button_runs_what_the_history_view_shows() {
    let as_property =
        |hours| VacuumOptions { retain_hours: Some(hours), as_property: true, ..VacuumOptions::default() };
    let on_delta_4 =
        VacuumOptions { retain_hours: Some(24), platform: Some(Platform::Delta40), ..VacuumOptions::default() };
    let mut counts = Vec::new();
    for options in [VacuumOptions::default(), as_property(21 * 24), on_delta_4] {
        let mut bench = played(Sample::Maintained, &[]);
        let question = HistoryQuestion { name: bench.summary.table_name.clone(), options, ..Default::default() };
        let Ok(Report::History(shown)) = bench.ask(TableRequest::History(question)) else { panic!() };
        let vacuum_summary = shown.vacuum_summary.as_ref().unwrap();
        bench.play(Play::Vacuum(options)).unwrap();
        assert_eq!(bench.facts().effect[2], vacuum_summary.deleted.files.value, "{options:?}");
        assert!(
            vacuum_summary
                .steps
                .last()
                .unwrap()
                .sql
                .code
                .lines()
                .all(|line| bench.facts().sql.contains(line.trim_end_matches(';')))
        );
        counts.push(vacuum_summary.deleted.files.value);
    }
    assert!(counts[1] < counts[0] && counts[0] < counts[2], "{counts:?}");
}
