//! The page's languages, and the lookup of a sentence by its key.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::LazyLock;

use super::markup::code;

/// Each language's tag and sentences. The first is the default. A new language is one more line here.
const LOCALES: &[(&str, &str)] =
    &[("en", include_str!("../locales/en.properties")), ("pt-BR", include_str!("../locales/pt-BR.properties"))];

static SENTENCES: LazyLock<Vec<HashMap<&str, &str>>> =
    LazyLock::new(|| LOCALES.iter().map(|(_, file)| entries(file).collect()).collect());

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

    /// Any region of a language gets that language.
    pub fn of_tag(tag: &str) -> Option<Language> {
        let primary = tag.split('-').next()?;
        Language::all().find(|language| language.code().eq_ignore_ascii_case(primary))
    }

    pub fn code(self) -> String {
        self.tag().split('-').next().unwrap_or_default().to_ascii_uppercase()
    }
}

/// The words of one language.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Text(pub Language);

impl Text {
    /// Fills in the template in one pass, so that braces in a value stay as they are.
    pub(super) fn sentence(self, key: SentenceKey, values: &[(&str, &dyn Display)]) -> String {
        let mut pieces = SENTENCES[self.0.0].get(key).unwrap_or(&key).split('{');
        let mut sentence = String::from(pieces.next().unwrap_or_default());
        for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            sentence.extend(values.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string()));
            sentence.push_str(rest);
        }
        sentence
    }

    /// A sentence with no variables, in which backticks mark code.
    pub fn words(self, key: SentenceKey) -> String {
        let sentence = self.sentence(key, &[]);
        sentence
            .split('`')
            .enumerate()
            .map(|(index, piece)| if index % 2 == 1 { code(piece) } else { piece.into() })
            .collect()
    }
}

#[cfg(test)]
mod tests;
