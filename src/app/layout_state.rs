//! What the user has chosen in the Layout view.

use skipmap::layout::{Scale, WeightedQuery};
use skipmap::protocol::{LayoutChoices, LayoutQuestion, Selection, Suggestions, TableSummary};
use skipmap::samples::Sample;

/// The upper limit for typed counts, such as weights, days and appends.
pub const MOST_COUNT: u64 = 1_000_000;
pub const LEAST_FILE_BYTES: u64 = 1 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayoutState {
    pub choices: LayoutChoices,
    pub layouts: Vec<String>,
    pub selection: Selection,
    pub is_suggesting: bool,
    last_search: Option<LastSearch>,
}

/// What suggestions depend on: the question, and counts that change with the table and with the imported statements.
pub type SearchInputs = (LayoutQuestion, u32, u64);

#[derive(Clone, Debug, PartialEq)]
struct LastSearch {
    /// `None` until [`LayoutState::search_again_if_changed`] has seen them.
    inputs: Option<SearchInputs>,
    /// The layouts that it added to the list, apart from its first.
    runners_up: Vec<String>,
}

pub enum LayoutAction {
    Choose(LayoutChoices),
    Add(String),
    Remove(usize),
    Select(Selection),
    Suggest(bool),
    Suggested(Suggestions),
}

impl LayoutState {
    /// The initial state. An export brings its workload, and the transactions sample brings layouts too.
    pub fn of(table: &TableSummary) -> LayoutState {
        let Some(recipe) =
            table.sample.as_ref().map(|facts| &facts.recipe).filter(|it| it.sample == Sample::Transactions)
        else {
            let exported = table.export.iter().flat_map(|export| export.workload.clone());
            let workload = exported.map(|(sql, weight)| WeightedQuery { sql, weight: weight.min(MOST_COUNT as u32) });
            let choices = LayoutChoices { workload: workload.collect(), ..LayoutChoices::default() };
            return LayoutState { choices, ..LayoutState::default() };
        };
        let (queries, tax_id) =
            ([recipe.predicate(), "business_date >= '2026-12-01'".into()], recipe.names.word("tax_id"));
        let choices = LayoutChoices {
            workload: queries.map(|sql| WeightedQuery { sql, weight: 1 }).into(),
            // If the tax ids grew with the rows, there would be more customers than people on Earth.
            scale: Scale { bytes: Some(2 << 40), days: Some(365), multiplies: [(tax_id.into(), false)].into() },
            ..LayoutChoices::default()
        };
        let layouts = ["business_date", "status", tax_id].map(|key| format!("PARTITIONED BY ({key})")).into();
        LayoutState { choices, layouts, selection: Selection { layout: Some(0), query: 0 }, ..LayoutState::default() }
    }

    pub fn apply(&mut self, action: LayoutAction) {
        match action {
            LayoutAction::Choose(choices) => self.choices = choices,
            LayoutAction::Add(layout) => self.selection.layout = Some(self.add(layout)),
            LayoutAction::Remove(index) if index < self.layouts.len() => {
                self.layouts.remove(index);
                self.selection.layout = self.selection.layout.and_then(|selected| {
                    if selected < index { Some(selected) } else { selected.max(1).checked_sub(1) }
                });
                self.selection.layout.take_if(|_| self.layouts.is_empty());
            }
            LayoutAction::Remove(_) => {}
            LayoutAction::Select(selection) => self.selection = selection,
            LayoutAction::Suggest(is_suggesting) => (self.is_suggesting, self.last_search) = (is_suggesting, None),
            LayoutAction::Suggested(suggestions) => self.add_suggestions(suggestions),
        }
    }

    /// Whether the list has the best layouts that a search finds, or will have them.
    pub fn is_searched(&self) -> bool {
        self.is_suggesting || self.last_search.is_some()
    }

    /// Whether the list has them now. A change that is made in another view starts no search.
    pub fn is_searched_for(&self, inputs: &SearchInputs) -> bool {
        self.last_search.as_ref().is_some_and(|search| search.inputs.as_ref().is_none_or(|last| last == inputs))
    }

    /// Layouts that were found for other sizes or queries would pass for the best ones.
    pub fn search_again_if_changed(&mut self, inputs: SearchInputs) {
        if let Some(search) = &mut self.last_search {
            self.is_suggesting |= *search.inputs.get_or_insert_with(|| inputs.clone()) != inputs;
        }
    }

    /// A repeated search replaces the last one's runners-up, and leaves the selection to follow the advice.
    fn add_suggestions(&mut self, Suggestions { shown, has_winner, target_file_bytes, .. }: Suggestions) {
        let mut selected = None;
        if let Some(last) = self.last_search.take() {
            selected = self.selection.layout.and_then(|index| self.layouts.get(index)).cloned();
            self.layouts.retain(|layout| !last.runners_up.contains(layout) || selected.as_ref() == Some(layout));
        }
        let runners_up = Vec::from_iter(shown.iter().skip(1).filter(|it| !self.layouts.contains(it)).cloned());
        shown.iter().for_each(|layout| _ = self.add(layout.clone()));
        let selected = selected.as_ref().or(shown.first().filter(|_| has_winner));
        self.selection.layout = self.layouts.iter().position(|layout| selected == Some(layout));
        self.choices.target_file_bytes = target_file_bytes.or(self.choices.target_file_bytes);
        (self.is_suggesting, self.last_search) = (false, Some(LastSearch { inputs: None, runners_up }));
    }

    /// Adds a layout unless it is there already, and returns its index.
    fn add(&mut self, layout: String) -> usize {
        self.layouts.iter().position(|known| *known == layout).unwrap_or_else(|| {
            self.layouts.push(layout);
            self.layouts.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_inputs_repeat_the_search_until_it_is_cancelled() {
        let found = |shown: [&str; 3]| {
            let shown = shown.map(String::from).into();
            LayoutAction::Suggested(Suggestions {
                shown,
                advisable: Vec::new(),
                has_winner: true,
                target_file_bytes: None,
            })
        };
        let searches_at = |state: &mut LayoutState, statements| {
            state.search_again_if_changed((LayoutQuestion::default(), 0, statements));
            state.is_suggesting
        };
        let mut state = LayoutState::default();
        state.apply(LayoutAction::Add("own".into()));
        assert!(!searches_at(&mut state, 9));
        state.apply(found(["a", "b", "own"]));
        assert_eq!([1, 1, 2].map(|statements| searches_at(&mut state, statements)), [false, false, true]);
        let is_current = |statements| state.is_searched_for(&(LayoutQuestion::default(), 0, statements));
        assert_eq!([1, 2].map(is_current), [true, false]);
        state.apply(found(["c", "d", "a"]));
        assert_eq!((state.layouts.join(" ").as_str(), state.selection.layout), ("own a c d", Some(1)));
        assert_eq!([2, 3].map(|statements| searches_at(&mut state, statements)), [false, true]);
        state.apply(LayoutAction::Suggest(false));
        assert!(!searches_at(&mut state, 4));
    }

    #[test]
    fn removing_a_layout_keeps_the_selection_on_a_layout() {
        for (removed, selected) in [(0, "b"), (1, "a"), (2, "b")] {
            let mut layout_state = LayoutState::default();
            ["a", "b", "c", "b"].into_iter().for_each(|layout| layout_state.apply(LayoutAction::Add(layout.into())));
            layout_state.apply(LayoutAction::Remove(removed));
            assert_eq!(layout_state.layouts[layout_state.selection.layout.unwrap()], selected);
        }
    }
}
