//! The page's languages, and the lookup of a sentence by its key.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::OnceLock;

use skipmap::model::FormatKind;
use skipmap::samples::SampleNames;

use super::markup::code;

/// Each language's tag and its own name. The first is the default. A new language is one more line here.
const LOCALES: &[(&str, &str)] = &[("en", "English"), ("pt-BR", "Português")];

/// The first screen waits for one language only.
static SENTENCES: [OnceLock<HashMap<&str, &str>>; LOCALES.len()] = [const { OnceLock::new() }; LOCALES.len()];

pub type SentenceKey = &'static str;

fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" = "))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub fn all() -> impl Iterator<Item = Language> {
        (0..LOCALES.len()).map(Language)
    }

    pub fn tag(self) -> &'static str {
        LOCALES[self.0].0
    }

    pub fn name(self) -> &'static str {
        LOCALES[self.0].1
    }

    #[cfg(not(test))]
    fn sentences(self) -> Option<&'static HashMap<&'static str, &'static str>> {
        SENTENCES[self.0].get()
    }

    pub fn is_loaded(self) -> bool {
        SENTENCES[self.0].get().is_some()
    }

    /// Takes the text of the language's file.
    pub fn load(self, file: String) {
        SENTENCES[self.0].get_or_init(|| entries(file.leak()).collect());
    }

    /// Any region of a language gets that language.
    pub fn of_tag(tag: &str) -> Option<Language> {
        let primary = tag.split('-').next()?;
        Language::all().find(|language| language.code().eq_ignore_ascii_case(primary))
    }

    /// A language without sample names of its own gets the English ones.
    pub fn sample_names(self) -> SampleNames {
        if self.code() == "PT" { SampleNames::Portuguese } else { SampleNames::English }
    }

    pub fn code(self) -> String {
        self.tag().split('-').next().unwrap_or_default().to_ascii_uppercase()
    }
}

/// The words of one language, about a table of one format. A sentence under `key@Iceberg` takes the place of `key`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Text(pub Language, pub FormatKind);

impl Text {
    /// Fills in the template in one pass, so that braces in a value stay as they are.
    pub(super) fn sentence(self, key: SentenceKey, values: &[(&str, &dyn Display)]) -> String {
        let find =
            |all: &HashMap<&str, &'static str>| all.get(&*format!("{key}@{}", self.1.name())).or(all.get(key)).copied();
        let mut pieces = self.0.sentences().and_then(find).unwrap_or(key).split('{');
        let mut sentence = String::from(pieces.next().unwrap_or_default());
        for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            sentence.extend(values.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string()));
            sentence.push_str(rest);
        }
        sentence
    }

    /// A lesson's sentence. Backticks mark code, which is shown with the names of the open sample.
    pub fn lesson_sentence(self, key: SentenceKey, names: SampleNames) -> String {
        let piece = |(index, piece): (usize, &str)| if index % 2 == 1 { code(&names.sql(piece)) } else { piece.into() };
        self.words(key).split('`').enumerate().map(piece).collect()
    }

    /// A sentence with no variables.
    pub fn words(self, key: SentenceKey) -> String {
        self.sentence(key, &[])
    }
}

#[cfg(test)]
mod tests;
