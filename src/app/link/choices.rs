//! Writes and reads each of the user's choices as a link's key and value. Defaults are left out.

use skipmap::chart::BarOrder;
use skipmap::layout::{Appends, WeightedQuery};
use skipmap::maintenance::{Clock, Procedure, VacuumMode};
use skipmap::model::TableName;
use skipmap::platform::{Platform, QueryEngine};
use skipmap::protocol::{Selection, Settings};
use skipmap::skipping::Level;
use skipmap::sql::parameter_names;

use super::fragment::Pairs;
use crate::layout_state::{LEAST_FILE_BYTES, LayoutAction, MOST_COUNT};
use crate::lesson::LessonPosition;
use crate::state::{Screen, State, View};

/// The value of `screen` for the list of tables, and of `sample` for the sample of several tables.
pub const LAKEHOUSE: &str = "lakehouse";

const VIEWS: [(&str, View); 5] = [
    ("skipping", View::Skipping),
    ("workload", View::Workload),
    ("layout", View::Layout),
    ("table", View::Table),
    ("history", View::History),
];

const ENGINES: [(&str, QueryEngine); 2] = [("spark", QueryEngine::Spark), ("best", QueryEngine::Best)];
const ON_OFF: [(&str, bool); 2] = [("on", true), ("off", false)];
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
    let (State { query, focus, layout_state, history_state, .. }, mut pairs) = (state, Pairs::new());
    let mut put = |key: &str, value: Option<String>| pairs.extend(value.map(|value| (key.into(), value)));
    let (flag, number) =
        (|is_set: bool| is_set.then(|| "1".into()), |number: Option<u64>| number.map(|it| it.to_string()));
    put("lesson", state.lesson.map(|index| index.lesson().name.into()));
    put("step", number(state.lesson.map(|index| index.step as u64 + 1)));
    put("screen", (state.screen == Screen::Lakehouse).then(|| LAKEHOUSE.into()));
    put("view", name(&VIEWS, Some(state.view)));
    let predicate = if state.is_typed_imported { "" } else { &query.predicate };
    put("where", Some(predicate.into()).filter(|_| !predicate.is_empty()));
    put("engine", name(&ENGINES[1..], Some(query.engine)));
    put("zone", Some(query.settings.time_zone.clone()).filter(|zone| *zone != Settings::default().time_zone));
    put("no_nan", flag(query.settings.assume_no_nan));
    put("ansi", name(&ON_OFF, query.settings.ansi));
    put("relation", query.settings.relation.clone().filter(|_| !state.is_typed_imported));
    for name in parameter_names(predicate) {
        let value = query.settings.parameters.get(&name).filter(|value| !value.is_empty());
        put("parameter", value.map(|value| format!("{name}\n{value}")));
    }
    put("scan", number((focus.scan > 0).then_some(focus.scan as u64 + 1)));
    put("verify", flag(query.verify));
    put("thorough", flag(query.thorough));
    put("file", number(if let Level::File(file) = focus.level { Some(file as u64) } else { None }));
    put("row_groups", flag(focus.level == Level::RowGroups));
    put("column", focus.column.clone());
    put("as_written", flag(state.order == BarOrder::AsWritten));
    put("list", flag(state.as_table));
    put("platform", name(&PLATFORMS, state.confirmed_platform));
    put("name", query.settings.table_name.as_ref().filter(|_| state.is_name_typed).map(TableName::sql));

    let (choices, Selection { layout, query }) = (&layout_state.choices, layout_state.selection);
    choices.workload.iter().for_each(|query| put("query", Some(format!("{}:{}", query.weight, query.sql))));
    layout_state.layouts.iter().for_each(|layout| put("layout", Some(layout.clone())));
    put(
        "pick",
        (!layout_state.layouts.is_empty() || query > 0)
            .then(|| format!("{}:{}", layout.map_or(0, |it| it + 1), query + 1)),
    );
    put("file_bytes", number(choices.target_file_bytes));
    put("hinted_bytes", number(choices.hinted_file_bytes));
    put("group_bytes", number(choices.row_group_bytes));
    put("open_cost", number(choices.open_cost_bytes));
    put("appends", choices.appends.map(|appends| format!("{}:{}", appends.count, appends.tasks)));
    put("scale", number(choices.scale.bytes));
    put("days", number(choices.scale.days.map(u64::from)));
    for (column, multiplies) in &choices.scale.multiplies {
        put(if *multiplies { "grows" } else { "fixed" }, Some(column.clone()));
    }

    put("retain", number(history_state.retain_hours));
    put("property", number(history_state.property_hours));
    put("lite", flag(history_state.mode == VacuumMode::Lite));
    put("now", history_state.now.map(|now| now.to_string()));
    put("clock", name(&CLOCKS, history_state.clock));
    put("needed", number(history_state.needed));
    put("needed_until", history_state.needed_until.map(|until| until.to_string()));
    put("orphans", flag(history_state.cleanup.procedure == Procedure::RemoveOrphanFiles));
    put("older_than", history_state.cleanup.older_than.map(|time| time.to_string()));
    put("retain_last", number(history_state.cleanup.retain_last));
    put("kept", flag(history_state.show_kept));
    put("python", flag(history_state.in_python));
    pairs
}

/// Applies one choice. `None` for an unknown key, or a value that the page's own controls could not have set.
pub fn read(state: &mut State, key: &str, value: &str) -> Option<()> {
    let State { query, focus, layout_state, history_state, .. } = state;
    let within = |text: &str, least: u64, most: u64| text.parse().ok().filter(|number| (least..=most).contains(number));
    let count = |text: &str, least: u64| within(text, least, MOST_COUNT).map(|count| count as u32);
    let (is_set, halves) = ((value == "1").then_some(true), value.split_once(':'));
    match key {
        "lesson" => state.lesson = Some(LessonPosition::named(value)?),
        "step" => state.lesson = Some(state.lesson?.at(count(value, 1)? as usize - 1)?),
        "screen" if value == LAKEHOUSE => state.screen = Screen::Lakehouse,
        "view" => state.view = named(&VIEWS, value)?,
        "where" => (query.predicate, state.typed) = (value.into(), value.into()),
        "engine" => query.engine = named(&ENGINES, value)?,
        "zone" => query.settings.time_zone = value.into(),
        "no_nan" => query.settings.assume_no_nan = is_set?,
        "ansi" => query.settings.ansi = Some(named(&ON_OFF, value)?),
        "relation" => query.settings.relation = Some(value.into()),
        "parameter" => query
            .settings
            .parameters
            .extend([value.rsplit_once('\n').map(|(name, value)| (name.into(), value.into()))?]),
        "scan" => focus.scan = count(value, 1)? as usize - 1,
        "verify" => query.verify = is_set?,
        "thorough" => query.thorough = is_set?,
        "file" => focus.level = Level::File(within(value, 0, u32::MAX.into())? as usize),
        "row_groups" => focus.level = is_set.map(|_| Level::RowGroups)?,
        "column" => focus.column = Some(value.into()),
        "as_written" => state.order = is_set.map(|_| BarOrder::AsWritten)?,
        "list" => state.as_table = is_set?,
        "platform" => state.confirmed_platform = Some(named(&PLATFORMS, value)?),
        "name" => (query.settings.table_name, state.is_name_typed) = (Some(TableName::parse(value)?), true),

        "query" => {
            layout_state.choices.workload.push(WeightedQuery { sql: halves?.1.into(), weight: count(halves?.0, 1)? })
        }
        "layout" => layout_state.apply(LayoutAction::Add(value.into())),
        "pick" => {
            let layout = (within(halves?.0, 0, layout_state.layouts.len() as u64)? as usize).checked_sub(1);
            layout_state.selection = Selection { layout, query: count(halves?.1, 1)? as usize - 1 };
        }
        "hinted_bytes" => layout_state.choices.hinted_file_bytes = Some(within(value, 1, MOST_BYTES)?),
        "file_bytes" => layout_state.choices.target_file_bytes = Some(within(value, 1, MOST_BYTES)?),
        "group_bytes" => layout_state.choices.row_group_bytes = Some(within(value, LEAST_FILE_BYTES, MOST_BYTES)?),
        "open_cost" => layout_state.choices.open_cost_bytes = Some(within(value, 0, MOST_BYTES)?),
        "appends" => {
            layout_state.choices.appends = Some(Appends { count: count(halves?.0, 1)?, tasks: count(halves?.1, 1)? })
        }
        "scale" => layout_state.choices.scale.bytes = Some(within(value, 0, MOST_BYTES)?),
        "days" => layout_state.choices.scale.days = Some(count(value, 1)?),
        "grows" | "fixed" => _ = layout_state.choices.scale.multiplies.insert(value.into(), key == "grows"),

        "retain" => history_state.retain_hours = Some(count(value, 0)?.into()),
        "property" => history_state.property_hours = Some(count(value, 0)?.into()),
        "lite" => history_state.mode = is_set.map(|_| VacuumMode::Lite)?,
        "now" => history_state.now = Some(value.parse().ok().filter(|now: &i64| now.unsigned_abs() <= END_OF_9999)?),
        "clock" => history_state.clock = Some(named(&CLOCKS, value)?),
        "needed" => history_state.needed = Some(within(value, 0, MOST_BYTES)?),
        "needed_until" => history_state.needed_until = Some(within(value, 0, END_OF_9999)? as i64),
        "orphans" => history_state.cleanup.procedure = is_set.map(|_| Procedure::RemoveOrphanFiles)?,
        "older_than" => history_state.cleanup.older_than = Some(within(value, 0, END_OF_9999)? as i64),
        "retain_last" => history_state.cleanup.retain_last = Some(count(value, 1)?.into()),
        "kept" => history_state.show_kept = is_set?,
        "python" => history_state.in_python = is_set?,
        _ => return None,
    }
    Some(())
}
