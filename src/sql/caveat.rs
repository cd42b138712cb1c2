//! Why an engine may read a different amount than is shown.

use serde::{Deserialize, Serialize};

use crate::model::{Cause, Certainty, Type};

/// Why Spark may read a different amount than is shown, usually less.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Caveat {
    /// Dynamic pruning may carry another table's filter over to this one.
    OtherTableFiltered,
    /// The statement names this table, which is not open, so no filter is carried over from it.
    TableNotOpen(String),
    /// A column is compared with a subquery's result, which Spark knows only when it runs.
    Subquery,
    Limit,
    /// This parameter has no value yet.
    Unfilled(String),
    /// Some of the optimizer's rules were left out.
    TooLarge,
    /// This part of the text may read files too.
    NotJudged(String),
    /// An earlier statement of the same text writes to the table.
    ChangedEarlier,
    /// With ANSI mode off, Spark turns this text into NULL, since it is not of this type.
    BecomesNull(String, Type),
    /// Two scans have the same filters, and Spark may run only one. That changes the bytes, and not the files.
    ScanReused,
    /// A `DELETE` of whole partitions removes their files from the log, and reads none.
    DeletesPartitions,
    /// Iceberg drops a file unread if its statistics show that a `DELETE` takes all its rows.
    MayDeleteWholeFiles,
    /// The rule is Databricks' own, and is known only from its documentation.
    FromDocumentation,
    /// Delta may answer an unfiltered `count`, `min` or `max` from its log, and read no data file.
    AnsweredFromLog,
    /// Some of the table's files cannot be read, and are not counted.
    UnreadableFiles,
    PlanCutShort,
    /// A constant or a partition filter that Spark can compute, and Skipmap cannot.
    Uncomputable(String),
    /// Spark has rules for this condition that Skipmap has not, and may skip by what they leave.
    Simplifiable(String),
    /// A function that is not built in. Spark may still push the filter down, as it does for a function written in SQL.
    OwnFunction(String),
    /// An export by name has no bounds of this column, which the table itself may have.
    NotExported(String),
    /// Some files that are read have row groups whose statistics were not tested.
    FootersUnread,
    /// Some row groups that are read have dictionaries, bloom filters or page indexes that were not consulted.
    IndexesUnread,
    /// A dictionary holds −0.0, which equals 0.0 in SQL but not to Spark's Parquet reader.
    NegativeZero,
}

impl Caveat {
    /// How this caveat limits the certainty of the figures for what is read.
    pub fn certainty(&self) -> Certainty {
        match self {
            Caveat::BecomesNull(..) => Certainty::Exact,
            Caveat::NotJudged(_) => Certainty::AtLeast(Cause::OtherScans),
            Caveat::UnreadableFiles => Certainty::AtLeast(Cause::UnreadableFiles),
            Caveat::ChangedEarlier | Caveat::FromDocumentation => Certainty::Estimate(Cause::QueryNotModelled),
            Caveat::FootersUnread | Caveat::IndexesUnread => Certainty::AtMost(Cause::StageNotRun),
            _ => Certainty::AtMost(Cause::QueryNotModelled),
        }
    }

    /// Whether the caveat only says that a later stage did not run. The stages that did run are then exact.
    pub fn is_later_stage(&self) -> bool {
        matches!(self, Caveat::FootersUnread | Caveat::IndexesUnread)
    }

    pub fn weakest<'a>(all: impl IntoIterator<Item = &'a Caveat>) -> Certainty {
        all.into_iter().map(Caveat::certainty).fold(Certainty::Exact, Certainty::and)
    }
}
