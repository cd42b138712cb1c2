//! Emphasis inside a sentence. It is marked with control characters, which users' text is not allowed to bring in.

use yew::{Html, html};

const CODE: char = '\u{1}';
const STRONG: char = '\u{2}';
const END: char = '\u{3}';

fn marked(mark: char, text: &str) -> String {
    format!("{mark}{}{END}", text.replace([CODE, STRONG, END], "\u{FFFD}"))
}

pub fn code(text: &str) -> String {
    marked(CODE, text)
}

pub fn strong(text: &str) -> String {
    marked(STRONG, text)
}

/// Each stretch of the sentence, with its mark if it has one.
fn pieces(sentence: &str) -> impl Iterator<Item = (Option<char>, &str)> {
    sentence.split(END).flat_map(|piece| {
        let (before, inside) = piece.split_at(piece.find([CODE, STRONG]).unwrap_or(piece.len()));
        [(None, before), (inside.chars().next(), inside.get(1..).unwrap_or_default())]
    })
}

pub fn rich(sentence: &str) -> Html {
    let show = |(mark, text): (Option<char>, &str)| match mark {
        Some(CODE) => html! { <code>{text}</code> },
        Some(_) => html! { <strong>{text}</strong> },
        None => html! { {text} },
    };
    pieces(sentence).filter(|(_, text)| !text.is_empty()).map(show).collect()
}

/// For attributes and scripts: code goes between backticks, unless it has its own.
pub fn plain(sentence: &str) -> String {
    pieces(sentence)
        .map(|(mark, text)| if mark == Some(CODE) && !text.contains('`') { format!("`{text}`") } else { text.into() })
        .collect()
}

pub fn python_string(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    format!("\"{escaped}\"")
}
