//! A sample and its plays, by name.

use skipmap::protocol::{Play, Recipe, Sample};

use super::Pairs;

const SAMPLES: [(&str, Sample); 6] = [
    ("orders", Sample::AsArrived),
    ("sorted", Sample::SortedByState),
    ("one-file", Sample::OneFile),
    ("transactions", Sample::Transactions),
    ("month", Sample::Maintained),
    ("full", Sample::Full),
];
/// For each of [`Play::PLAIN`].
const PLAYS: [&str; 6] = ["append", "update", "delete", "optimize", "week", "vacuum"];
const CLUSTER: &str = "cluster";

pub fn sample_key(sample: Sample) -> &'static str {
    SAMPLES.iter().find(|(_, known)| *known == sample).map_or("", |(name, _)| name)
}

pub fn sample(name: &str) -> Option<Sample> {
    SAMPLES.iter().find(|(known, _)| *known == name).map(|(_, sample)| *sample)
}

pub fn plays(names: &str) -> Option<Vec<Play>> {
    let play = |text: &str| match text.split_once(':').unwrap_or((text, "")) {
        (CLUSTER, keys) => Some(Play::ClusterBy(keys.split_terminator(':').map(String::from).collect())),
        _ => Play::PLAIN.get(PLAYS.iter().position(|name| *name == text)?).cloned(),
    };
    names.split(',').map(play).collect()
}

pub fn write(recipe: &Recipe) -> Pairs {
    let name = |play: &Play| match play {
        Play::ClusterBy(keys) => keys.iter().fold(String::from(CLUSTER), |text, key| text + ":" + key),
        _ => Play::PLAIN.iter().position(|plain| plain == play).map_or("", |place| PLAYS[place]).into(),
    };
    let mut pairs = vec![("sample".into(), sample_key(recipe.sample).into())];
    if !recipe.plays.is_empty() {
        pairs.push(("did".into(), Vec::from_iter(recipe.plays.iter().map(name)).join(",")));
    }
    pairs
}
