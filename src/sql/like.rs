//! Parses, simplifies and matches `LIKE` patterns.

use serde::{Deserialize, Serialize};

/// A `LIKE` pattern.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern {
    pieces: Vec<PatternPiece>,
    /// The pattern as written, if it uses its escape character. Spark does not simplify such a pattern.
    escaped: Option<String>,
}

/// What Spark's optimizer makes of a pattern.
#[derive(Clone, Debug, PartialEq)]
pub enum Simplified {
    Equals(String),
    StartsWith(String),
    EndsWith(String),
    Contains(String),
    StartsAndEndsWith(String, String),
    Like(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum PatternPiece {
    Char(char),
    AnyChar,
    AnyRun,
}

impl Pattern {
    /// As in Spark, only a wildcard or the escape itself may follow the escape.
    pub fn parse(text: &str, escape: char) -> Option<Pattern> {
        let (mut chars, mut pieces) = (text.chars(), Vec::new());
        while let Some(c) = chars.next() {
            pieces.push(match c {
                _ if c == escape => PatternPiece::Char(chars.next().filter(|next| ['%', '_', escape].contains(next))?),
                '%' => PatternPiece::AnyRun,
                '_' => PatternPiece::AnyChar,
                _ => PatternPiece::Char(c),
            });
        }
        Some(Pattern { pieces, escaped: text.contains(escape).then(|| text.into()) })
    }

    /// A pattern that matches `text` literally, with an optional `%` before and after it.
    pub fn around(text: &str, anything_before: bool, anything_after: bool) -> Pattern {
        let run = |wanted: bool| wanted.then_some(PatternPiece::AnyRun);
        let pieces =
            run(anything_before).into_iter().chain(text.chars().map(PatternPiece::Char)).chain(run(anything_after));
        Pattern { pieces: pieces.collect(), escaped: None }
    }

    pub fn simplified(&self) -> Simplified {
        let character = |piece: &PatternPiece| match piece {
            PatternPiece::Char(c) => *c,
            PatternPiece::AnyChar => '_',
            PatternPiece::AnyRun => '%',
        };
        let text = |pieces: &[PatternPiece]| pieces.iter().map(character).collect::<String>();
        let runs: Vec<&[PatternPiece]> =
            self.pieces.chunk_by(|a, b| (*a == PatternPiece::AnyRun) == (*b == PatternPiece::AnyRun)).collect();
        match (self.pieces.first() == Some(&PatternPiece::AnyRun), &runs[..]) {
            _ if self.escaped.is_some() || self.pieces.contains(&PatternPiece::AnyChar) => None,
            (false, [] | [_]) => Some(Simplified::Equals(text(&self.pieces))),
            (false, [start, _]) => Some(Simplified::StartsWith(text(start))),
            (false, [start, _, end]) => Some(Simplified::StartsAndEndsWith(text(start), text(end))),
            (true, [_, end]) => Some(Simplified::EndsWith(text(end))),
            (true, [_, middle, _]) => Some(Simplified::Contains(text(middle))),
            _ => None,
        }
        .unwrap_or_else(|| Simplified::Like(self.escaped.clone().unwrap_or_else(|| text(&self.pieces))))
    }

    /// What every match starts with.
    pub fn prefix(&self) -> String {
        self.pieces.iter().map_while(|piece| if let PatternPiece::Char(c) = piece { Some(*c) } else { None }).collect()
    }

    fn after_prefix(&self) -> &[PatternPiece] {
        &self.pieces[self.prefix().chars().count()..]
    }

    pub fn has_wildcards(&self) -> bool {
        !self.after_prefix().is_empty()
    }

    /// Whether all text that starts with the prefix matches.
    pub fn is_prefix_test(&self) -> bool {
        self.has_wildcards() && self.after_prefix().iter().all(|piece| *piece == PatternPiece::AnyRun)
    }

    pub fn matches(&self, text: &str) -> bool {
        let (mut pieces, mut rest) = (self.pieces.as_slice(), text.chars());
        // Backtracking goes only to the latest `%`, so matching is never exponential.
        let mut retry = None;
        loop {
            if let [PatternPiece::AnyRun, later @ ..] = pieces {
                pieces = later;
                retry = Some((later, rest.clone()));
                continue;
            }
            match (pieces.split_first(), rest.next()) {
                (None, None) => return true,
                (Some((piece, later)), Some(c)) if [PatternPiece::AnyChar, PatternPiece::Char(c)].contains(piece) => {
                    pieces = later
                }
                _ => {
                    let Some((later, from)) = &mut retry else { return false };
                    if from.next().is_none() {
                        return false;
                    }
                    (pieces, rest) = (later, from.clone());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_spark_does() {
        let like = |text, pattern| Pattern::parse(pattern, '\\').unwrap().matches(text);
        assert!(
            like("abcbc", "a%bc") && like("é", "_") && like("", "%") && like("a%b", r"a\%%") && like("a\nb", "a_b")
        );
        assert!(!like("abcb", "a%bc") && !like("ab", r"a\%") && !like("", "_") && !like("ab", "a"));
        assert_eq!(Pattern::parse(r"a\b", '\\'), None);
    }
}
