//! What a lesson is made of.

use std::ops::Range;

use skipmap::model::Figure;

use crate::text::SentenceKey;

/// A share is in percent, and 0 only for nothing at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    FilesRead,
    /// By a predicate that finds some row.
    FilesReadToFindRows,
    /// By a predicate that finds as many rows as the step's own.
    FilesReadForSameRows,
    RowsRead,
    /// The count of conditions, without `IsNotNull`.
    Pushed,
    /// These three are of the selected layout.
    Partitions,
    PartitionBytes,
    LayoutRowsRead,
    /// Of the step's own queries, the one that reads most, under the best of the learner's layouts.
    WorstQuery,
    /// Against the live bytes.
    BytesStored,
    /// Of the dead files, by the dry run.
    DeadFilesListed,
    VersionsBroken,
    /// A count, by a dry run that spares the version which the step needs.
    FilesFreedSafely,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measurement {
    Measured(Figure),
    /// What the metric asks for in its name does not hold.
    Unmet,
}

pub struct Lesson {
    /// In links.
    pub name: &'static str,
    pub title: SentenceKey,
    /// Whether it shows the buttons that change the sample.
    pub plays: bool,
    pub steps: &'static [LessonStep],
}

pub struct LessonStep {
    /// The state that it sets, as in a link.
    pub opens: &'static str,
    pub question: SentenceKey,
    pub task: LessonTask,
    /// What the engine measures, to judge the answer.
    pub metric: Metric,
    pub explanation: SentenceKey,
}

pub enum LessonTask {
    /// The learner picks an answer, and then the page makes the changes that it `tries`.
    /// Each answer stands for a range of the metric, so which is right is stored nowhere.
    Predict { tries: &'static str, answers: &'static [(SentenceKey, Range<u64>)] },
    /// The learner works until the metric is in this range.
    Reach(Range<u64>),
}
