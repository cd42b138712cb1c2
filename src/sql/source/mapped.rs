//! Text that remembers where in the user's text each of its bytes came from.

use crate::model::Span;

#[derive(Default)]
pub struct MappedText {
    pub text: String,
    origins: Vec<Span>,
}

impl MappedText {
    /// The user's text from `start` on.
    pub fn of(text: &str, start: usize) -> MappedText {
        let mut mapped = MappedText::default();
        mapped.copy(&text[start..], start);
        mapped
    }

    /// Appends text that the user wrote at `start`.
    pub fn copy(&mut self, text: &str, start: usize) {
        self.text.push_str(text);
        self.origins.extend((start..start + text.len()).map(|start| Span { start, end: start + 1 }));
    }

    /// Appends text that stands for what the user wrote at `origin`.
    pub fn push(&mut self, text: &str, origin: Span) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), origin);
    }

    /// Where a part of this text, which is not empty, is in the user's text.
    pub fn origin(&self, span: Span) -> Span {
        self.origins[span.start].to(self.origins[span.end - 1])
    }

    /// `edits` are in order, and do not overlap.
    pub fn replacing(&self, edits: Vec<(Span, String)>) -> MappedText {
        let (mut edited, mut next) = (MappedText::default(), 0);
        let keep = |edited: &mut MappedText, kept: std::ops::Range<usize>| {
            edited.text.push_str(&self.text[kept.clone()]);
            edited.origins.extend_from_slice(&self.origins[kept]);
        };
        for (span, text) in edits {
            keep(&mut edited, std::mem::replace(&mut next, span.end)..span.start);
            edited.push(&text, self.origin(span));
        }
        keep(&mut edited, next..self.text.len());
        edited
    }
}
