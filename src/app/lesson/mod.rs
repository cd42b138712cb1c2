//! What a lesson is made of.

mod metric;

use std::ops::Range;

pub use metric::{Measurement, Metric, measure};

use crate::text::{LESSONS, SentenceKey};

pub struct Lesson {
    /// In links.
    pub name: &'static str,
    pub title: SentenceKey,
    /// Whether it shows the buttons that change the sample.
    pub plays: bool,
    pub steps: &'static [Step],
}

pub struct Step {
    /// The state that it sets, as in a link.
    pub opens: &'static str,
    pub question: SentenceKey,
    pub task: Task,
    /// What the engine measures, to judge the answer.
    pub metric: Metric,
    pub explanation: SentenceKey,
}

pub enum Task {
    /// The learner picks an answer, and then the page makes the changes that it `tries`.
    /// Each answer stands for a range of the metric, so which is right is stored nowhere.
    Predict { tries: &'static str, answers: &'static [(SentenceKey, Range<u64>)] },
    /// The learner works until the metric is in this range.
    Reach(Range<u64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub lesson: usize,
    pub step: usize,
}

impl Place {
    pub fn named(name: &str) -> Option<Place> {
        Some(Place { lesson: LESSONS.iter().position(|lesson| lesson.name == name)?, step: 0 })
    }

    pub fn at(self, step: usize) -> Option<Place> {
        (step < self.lesson().steps.len()).then_some(Place { step, ..self })
    }

    pub fn next_lesson(self) -> Option<Place> {
        (self.lesson + 1 < LESSONS.len()).then_some(Place { lesson: self.lesson + 1, step: 0 })
    }

    pub fn lesson(self) -> &'static Lesson {
        &LESSONS[self.lesson]
    }

    pub fn step(self) -> &'static Step {
        &self.lesson().steps[self.step]
    }
}

#[cfg(test)]
mod tests;
