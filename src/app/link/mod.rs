//! Stores the user's choices in a URL fragment, with nothing from any file. `docs/formats.md` lists the keys.

mod address;
mod choices;
mod fragment;
mod parts;
mod recipe;

use skipmap::host::composed;
use skipmap::model::LinkError;
use skipmap::protocol::{Lakehouse, LakehouseTable, TableSummary};
use skipmap::samples::SampleNames;
use skipmap::skipping::Level;

use crate::lesson::LessonPosition;
use crate::state::{Screen, State, View};
use choices::LAKEHOUSE;
use fragment::Pairs;

pub use address::{absolute, screen_fragment, use_address};
pub use parts::{Link, Missing};
pub use recipe::sample_key;

/// A link holds nothing from the user's files, so a checksum stands for the table's name.
fn table_key(name: &str) -> String {
    fragment::sum(&[("table".into(), composed(name).to_string())])
}

impl Link {
    pub fn of(state: &State) -> Link {
        let versions = state.table.as_ref().and_then(|table| table.versions.as_ref());
        let version = versions.filter(|versions| !versions.is_latest()).map(|versions| versions.current);
        let open = state.lakehouse.as_ref().zip(state.table.as_ref());
        let table = open.and_then(|(lakehouse, table)| lakehouse.name_of(table.id)).map(|name| table_key(name));
        let (recipe, is_sample_lakehouse) = (state.recipe().cloned(), state.is_sample_lakehouse());
        let store = state.store.as_ref().map(|store| store.location.clone());
        Link { recipe, is_sample_lakehouse, store, table, version, choices: choices::write(state) }
    }

    pub fn parse(fragment: &str) -> Result<Link, LinkError> {
        Link::default().with(fragment::read(fragment)?).ok_or(LinkError::Damaged)
    }

    /// A link that names a lesson's step but no sample stands for what that step opens.
    pub fn lesson_step(&self, names: SampleNames) -> Option<Link> {
        let position = self.restored(&State::default()).lesson.filter(|_| self.recipe.is_none())?;
        Some(Link::to_step(position, "", names))
    }

    /// The link that a lesson's step opens, with `changes` applied. A test checks that every step is valid.
    pub fn to_step(position: LessonPosition, changes: &str, names: SampleNames) -> Link {
        let (name, number) = (position.lesson().name, position.step + 1);
        let opens = names.sql(&format!("{}&{changes}", position.step().opens));
        let pairs = fragment::pairs(&format!("{opens}&lesson={name}&step={number}"));
        let mut link = pairs.and_then(|pairs| Link::default().with(pairs)).unwrap_or_default();
        link.recipe.iter_mut().for_each(|recipe| recipe.names = names);
        link
    }

    fn with(mut self, pairs: Pairs) -> Option<Link> {
        let mut trial = State::default();
        for (key, value) in pairs {
            match &key[..] {
                "sample" if value == LAKEHOUSE => self.is_sample_lakehouse = true,
                "sample" => self.recipe = Some(recipe::sample(&value)?.into()),
                "names" if value == recipe::ENGLISH => self.recipe.as_mut()?.names = SampleNames::English,
                "did" => self.recipe.as_mut()?.operations = recipe::operations(&value)?,
                "url" => self.store.get_or_insert_default().url = value,
                "region" => self.store.as_mut()?.region = value,
                "endpoint" => self.store.as_mut()?.endpoint = value,
                "table" => self.table = Some(value),
                "at" => self.version = Some(value.parse().ok()?),
                _ => {
                    choices::read(&mut trial, &key, &value)?;
                    self.choices.push((key, value));
                }
            }
        }
        Some(self)
    }

    fn pairs(&self) -> Pairs {
        let mut pairs = self.recipe.as_ref().map(recipe::write).unwrap_or_default();
        pairs.extend(self.is_sample_lakehouse.then(|| ("sample".into(), LAKEHOUSE.into())));
        let parts =
            self.store.iter().flat_map(|it| [("url", &it.url), ("region", &it.region), ("endpoint", &it.endpoint)]);
        pairs.extend(parts.filter(|(_, value)| !value.is_empty()).map(|(key, value)| (key.into(), value.clone())));
        pairs.extend(self.table.clone().map(|table| ("table".into(), table)));
        pairs.extend(self.version.map(|version| ("at".into(), version.to_string())));
        pairs.extend_from_slice(&self.choices);
        pairs
    }

    pub fn fragment(&self) -> String {
        fragment::write(&self.pairs())
    }

    pub fn needs_files(&self) -> bool {
        self.recipe.is_none() && !self.is_sample_lakehouse
    }

    /// Whether it shows all the tables of a lakehouse, or one of this lakehouse's tables.
    pub fn is_about(&self, lakehouse: &Lakehouse) -> bool {
        let is_about_all = |(key, value): &(String, String)| key == "screen" || (key == "view" && value == "workload");
        (self.table.is_none() && (self.store.is_some() || self.choices.iter().any(is_about_all)))
            || self.table_in(lakehouse).is_some()
    }

    /// The table that this link was made for, if the lakehouse has it.
    fn table_in<'a>(&self, lakehouse: &'a Lakehouse) -> Option<&'a LakehouseTable> {
        let key = self.table.as_ref()?;
        lakehouse.tables.iter().find(|table| table_key(&table.name) == *key)
    }

    pub fn missing(&self, lakehouse: Option<&Lakehouse>, table: Option<&TableSummary>) -> Option<Missing> {
        if self.is_sample_lakehouse && !lakehouse.is_some_and(|lakehouse| lakehouse.is_sample) {
            return Some(Missing::SampleLakehouse);
        }
        let wanted = lakehouse.and_then(|lakehouse| self.table_in(lakehouse));
        if let Some(wanted) = wanted.filter(|wanted| table.is_none_or(|table| table.id != wanted.id)) {
            return Some(Missing::Table(wanted.name.clone()));
        }
        let open = table.and_then(|table| Some(&table.sample.as_ref()?.recipe));
        if let Some(recipe) = self.recipe.as_ref().filter(|recipe| open != Some(recipe)) {
            return Some(Missing::Sample(recipe.clone()));
        }
        let versions = table?.versions.as_ref()?;
        self.version.or(Some(versions.latest)).filter(|it| *it != versions.current).map(Missing::Version)
    }

    /// A state with the table of `open`, this link's choices, and defaults for the rest.
    pub fn restored(&self, open: &State) -> State {
        let State { language, opened, first_opened, attempt, .. } = *open;
        let (table, screen) = (open.table.clone(), Screen::View);
        let mut state = State {
            table,
            lakehouse: open.lakehouse.clone(),
            store: open.store.clone(),
            other_tables: open.other_tables.clone(),
            cloud_state: open.cloud_state.clone(),
            overview_choices: open.overview_choices.clone(),
            imported_statements: open.imported_statements,
            screen,
            opened,
            first_opened,
            attempt,
            ..State::new(language)
        };
        // A link holds the table's name only if it was typed, so the current one is kept until then.
        (state.query.settings.table_name, state.is_name_typed) =
            (open.query.settings.table_name.clone(), open.is_name_typed);
        self.choices.iter().for_each(|(key, value)| _ = choices::read(&mut state, key, value));
        let shows_list = state.screen == Screen::Lakehouse || (open.table.is_none() && state.view != View::Workload);
        state.screen = if shows_list && open.lakehouse.is_some() { Screen::Lakehouse } else { Screen::View };
        if let Some(table) = &open.table {
            let fits = match state.focus.level {
                Level::File(file) => (file as u64) < table.files && table.available_footers > 0,
                Level::RowGroups => table.available_footers > 0,
                Level::Files => true,
            };
            if !fits || table.is_one_parquet_file() {
                state.focus.level = table.top_level;
            }
            state.query.verify &= table.has_all_data();
        }
        state
    }
}

#[cfg(test)]
mod tests;
