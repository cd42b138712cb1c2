//! Every sentence of the page. Each is written in all languages at once, so a missing translation does not compile.

/// One sentence, in English and then in Portuguese. Both may name variables, as in `format!`.
macro_rules! say {
    ($text:expr, $english:literal, $portuguese:literal $(,)?) => {
        match $text.0 {
            $crate::text::Language::English => format!($english),
            $crate::text::Language::Portuguese => format!($portuguese),
        }
    };
}

/// Methods of [`Text`] that are one sentence each.
macro_rules! phrases {
    ($($name:ident($($argument:ident),*) = $english:literal, $portuguese:literal;)*) => {
        impl Text {
            $(pub fn $name(self, $($argument: &str),*) -> String { say!(self, $english, $portuguese) })*
        }
    };
}

mod advice;
mod cloud;
mod format;
mod hints;
mod layout;
mod lessons;
mod markup;
mod mistakes;
mod problems;
mod reasons;
mod shell;
mod skipping;
mod spark;
mod upkeep;
mod workshop;

pub use format::{Noun, parse_bytes};
pub use lessons::LESSONS;
pub use markup::{code, markdown, plain, rich, strong};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Portuguese,
}

impl Language {
    pub const ALL: [Language; 2] = [Language::English, Language::Portuguese];

    pub fn tag(self) -> &'static str {
        match self {
            Language::English => "en",
            Language::Portuguese => "pt-BR",
        }
    }

    /// Any region of a language gets that language.
    pub fn of_tag(tag: &str) -> Option<Language> {
        let primary = tag.split('-').next()?;
        Language::ALL.into_iter().find(|language| language.code().eq_ignore_ascii_case(primary))
    }

    pub fn code(self) -> String {
        self.tag()[..2].to_ascii_uppercase()
    }
}

/// The words of one language.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Text(pub Language);

/// A text that is data, in each of [`Language::ALL`]. Backticks mark code.
pub type Words = [&'static str; Language::ALL.len()];

impl Text {
    pub fn words(self, words: Words) -> String {
        let pieces = words[self.0 as usize].split('`').enumerate();
        pieces.map(|(place, piece)| if place % 2 == 1 { code(piece) } else { piece.into() }).collect()
    }
}
