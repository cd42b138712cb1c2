//! Each choice under its key. One that is at its default is left out.

use skipmap::protocol::layouts::{Appends, Selection, Weighted};
use skipmap::protocol::upkeep::{Clock, Mode};
use skipmap::protocol::{Engine, Level, Order, Platform, Settings};

use super::Pairs;
use crate::lab::{self, LEAST_FILE_BYTES, MOST_COUNT, MOST_QUERIES};
use crate::lesson::Place;
use crate::state::{State, View};

const VIEWS: [(&str, View); 4] =
    [("skipping", View::Skipping), ("layout", View::Layout), ("table", View::Table), ("history", View::History)];
const ENGINES: [(&str, Engine); 2] = [("spark", Engine::Spark), ("best", Engine::Best)];
const CLOCKS: [(&str, Clock); 2] = [("files", Clock::Files), ("log", Clock::Log)];
pub const PLATFORMS: [(&str, Platform); 6] = [
    ("delta-41", Platform::Delta41),
    ("delta-40", Platform::Delta40),
    ("delta-32", Platform::Delta32),
    ("fabric-20", Platform::Fabric20),
    ("fabric-13", Platform::Fabric13),
    ("databricks", Platform::Databricks),
];
const MOST_BYTES: u64 = 1 << 60;
const END_OF_9999: u64 = 253_402_300_799_999;

pub fn name<T: PartialEq>(names: &[(&str, T)], value: Option<T>) -> Option<String> {
    names.iter().find(|(_, known)| value.as_ref() == Some(known)).map(|(name, _)| (*name).into())
}

pub fn named<T: Copy>(names: &[(&str, T)], name: &str) -> Option<T> {
    names.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

pub fn write(state: &State) -> Pairs {
    let (State { query, focus, lab, upkeep, .. }, mut pairs) = (state, Pairs::new());
    let mut put = |key: &str, value: Option<String>| pairs.extend(value.map(|value| (key.into(), value)));
    let (flag, number) =
        (|is_set: bool| is_set.then(|| "1".into()), |number: Option<u64>| number.map(|it| it.to_string()));
    put("lesson", state.lesson.map(|place| place.lesson().name.into()));
    put("step", number(state.lesson.map(|place| place.step as u64 + 1)));
    put("view", name(&VIEWS, Some(state.view)));
    put("where", Some(query.predicate.clone()).filter(|sql| !sql.is_empty()));
    put("engine", name(&ENGINES[1..], Some(query.engine)));
    put("zone", Some(query.settings.time_zone.clone()).filter(|zone| *zone != Settings::default().time_zone));
    put("no_nan", flag(query.settings.assume_no_nan));
    put("verify", flag(query.verify));
    put("thorough", flag(query.thorough));
    put("file", number(if let Level::File(file) = focus.level { Some(file as u64) } else { None }));
    put("row_groups", flag(focus.level == Level::RowGroups));
    put("column", focus.column.clone());
    put("as_written", flag(state.order == Order::AsWritten));
    put("list", flag(state.as_table));
    put("platform", name(&PLATFORMS, state.confirmed_platform));

    let (choices, Selection { layout, query }) = (&lab.choices, lab.selection);
    choices.workload.iter().for_each(|query| put("query", Some(format!("{}:{}", query.weight, query.sql))));
    lab.layouts.iter().for_each(|layout| put("layout", Some(layout.clone())));
    put(
        "pick",
        (!lab.layouts.is_empty() || query > 0).then(|| format!("{}:{}", layout.map_or(0, |it| it + 1), query + 1)),
    );
    put("file_bytes", number(choices.target_file_bytes));
    put("group_bytes", number(choices.row_group_bytes));
    put("open_cost", number(choices.open_cost_bytes));
    put("appends", choices.appends.map(|appends| format!("{}:{}", appends.count, appends.tasks)));
    put("scale", number(choices.scale.bytes));
    put("days", number(choices.scale.days.map(u64::from)));
    for (column, multiplies) in &choices.scale.multiplies {
        put(if *multiplies { "grows" } else { "fixed" }, Some(column.clone()));
    }

    put("retain", number(upkeep.retain_hours));
    put("property", number(upkeep.property_hours));
    put("lite", flag(upkeep.mode == Mode::Lite));
    put("now", upkeep.now.map(|now| now.to_string()));
    put("clock", name(&CLOCKS, upkeep.clock));
    put("needed", number(upkeep.needed));
    put("needed_until", upkeep.needed_until.map(|until| until.to_string()));
    pairs
}

/// `None` for a key that it does not know, or a value that the page's own controls could not have set.
pub fn read(state: &mut State, key: &str, value: &str) -> Option<()> {
    let State { query, focus, lab, upkeep, .. } = state;
    let within = |text: &str, least: u64, most: u64| text.parse().ok().filter(|number| (least..=most).contains(number));
    let count = |text: &str, least: u64| within(text, least, MOST_COUNT).map(|count| count as u32);
    let (is_set, halves) = ((value == "1").then_some(true), value.split_once(':'));
    match key {
        "lesson" => state.lesson = Some(Place::named(value)?),
        "step" => state.lesson = Some(state.lesson?.at(count(value, 1)? as usize - 1)?),
        "view" => state.view = named(&VIEWS, value)?,
        "where" => (query.predicate, state.typed) = (value.into(), value.into()),
        "engine" => query.engine = named(&ENGINES, value)?,
        "zone" => query.settings.time_zone = value.into(),
        "no_nan" => query.settings.assume_no_nan = is_set?,
        "verify" => query.verify = is_set?,
        "thorough" => query.thorough = is_set?,
        "file" => focus.level = Level::File(within(value, 0, u32::MAX.into())? as usize),
        "row_groups" => focus.level = is_set.map(|_| Level::RowGroups)?,
        "column" => focus.column = Some(value.into()),
        "as_written" => state.order = is_set.map(|_| Order::AsWritten)?,
        "list" => state.as_table = is_set?,
        "platform" => state.confirmed_platform = Some(named(&PLATFORMS, value)?),

        "query" if lab.choices.workload.len() < MOST_QUERIES => {
            lab.choices.workload.push(Weighted { sql: halves?.1.into(), weight: count(halves?.0, 1)? })
        }
        "layout" => lab.apply(lab::Action::Add(value.into())),
        "pick" => {
            let layout = (within(halves?.0, 0, lab.layouts.len() as u64)? as usize).checked_sub(1);
            lab.selection = Selection { layout, query: count(halves?.1, 1)? as usize - 1 };
        }
        "file_bytes" => lab.choices.target_file_bytes = Some(within(value, 1, MOST_BYTES)?),
        "group_bytes" => lab.choices.row_group_bytes = Some(within(value, LEAST_FILE_BYTES, MOST_BYTES)?),
        "open_cost" => lab.choices.open_cost_bytes = Some(within(value, 0, MOST_BYTES)?),
        "appends" => lab.choices.appends = Some(Appends { count: count(halves?.0, 1)?, tasks: count(halves?.1, 1)? }),
        "scale" => lab.choices.scale.bytes = Some(within(value, 0, MOST_BYTES)?),
        "days" => lab.choices.scale.days = Some(count(value, 1)?),
        "grows" | "fixed" => _ = lab.choices.scale.multiplies.insert(value.into(), key == "grows"),

        "retain" => upkeep.retain_hours = Some(count(value, 0)?.into()),
        "property" => upkeep.property_hours = Some(count(value, 0)?.into()),
        "lite" => upkeep.mode = is_set.map(|_| Mode::Lite)?,
        "now" => upkeep.now = Some(value.parse().ok().filter(|now: &i64| now.unsigned_abs() <= END_OF_9999)?),
        "clock" => upkeep.clock = Some(named(&CLOCKS, value)?),
        "needed" => upkeep.needed = Some(within(value, 0, MOST_BYTES)?),
        "needed_until" => upkeep.needed_until = Some(within(value, 0, END_OF_9999)? as i64),
        _ => return None,
    }
    Some(())
}
