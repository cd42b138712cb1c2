//! What can go wrong, as data. The page words it in the user's language.

use serde::{Deserialize, Serialize};

use super::display_value::shortened;
use super::types::Type;

/// Why a request has no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Error {
    Cancelled,
    /// The worker stopped, or never started.
    Crashed,
    /// Another worker has taken its place.
    Restarted,
    NothingOpen,
    NoTableFound,
    TooManyFiles,
    /// A lakehouse is open, and none of its tables has been chosen.
    NoTableChosen,
    /// The request is about a table that was open before other files were.
    TableClosed,
    NoSuchTable {
        name: String,
        known: Vec<String>,
    },
    /// An Iceberg or Hudi table, whose data files alone are not the table.
    OtherFormat(String),
    File {
        path: String,
        error: FileError,
    },
    Log(LogError),
    NotDelta,
    Vacuum(VacuumError),
    Parse(ParseError),
    UnknownZone(String),
    NeedsDataFiles {
        missing: u64,
        total: u64,
    },
    /// The log alone cannot tell what this layout would do.
    LayoutNeedsRows,
    /// An export's sample lacks this column.
    NotSampled(String),
    /// An export has this format, which a later release wrote.
    NewerExport(u64),
    /// The predicate holds this expression, which cannot be computed here.
    CannotCompute(String),
    /// A script's argument is not valid.
    BadArgument(String),
    Link(LinkError),
    /// The browser would not save a file. Holds its own words.
    CannotSave(String),
    /// A sample has had as many changes, or holds as many bytes, as it may.
    SampleFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LinkError {
    Damaged,
    /// It has this format, which a later release wrote.
    Newer(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FileError {
    Absent,
    /// The browser would not read it, usually because it changed on disk.
    Unreadable,
    Empty,
    Truncated,
    Encrypted,
    LfsPointer,
    Zip,
    Text,
    NotParquet,
    /// A password, or a method other than deflate.
    ZipMethod,
    ZipExpansion,
    FooterTooLarge,
    PageTooLarge,
    CommitTooLarge,
    TooDeep,
    /// Holds the reader's own words.
    Damaged(String),
    /// The named column cannot be read as the table's type.
    ColumnMismatch(String),
    /// The named column holds timestamps from before 1900, in Spark 2's calendar.
    JulianTimestamps(String),
}

impl FileError {
    pub fn damaged(error: impl ToString) -> Self {
        FileError::Damaged(shortened(&error.to_string(), 160))
    }

    pub fn at(self, path: &str) -> Error {
        Error::File { path: path.to_owned(), error: self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LogError {
    MissingCommit(u64),
    /// The same, in a log whose earlier versions can be opened.
    Gap {
        missing: u64,
        last_whole: u64,
    },
    BadCommit {
        path: String,
        line: u64,
    },
    NoMetadata,
    BadSchema,
    SchemaTooDeep,
    ReaderVersion(u32),
    ReaderFeature(String),
    TypeChange {
        column: String,
        from: String,
        to: String,
    },
    NoSuchVersion {
        version: u64,
        newest: u64,
    },
}

impl From<LogError> for Error {
    fn from(error: LogError) -> Self {
        Error::Log(error)
    }
}

/// Something that the user should know of a table that did open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    LeftOut {
        path: String,
        error: FileError,
    },
    TypesDiffer {
        column: String,
        kept: Type,
        other: Type,
    },
    /// Some folders of this partition column have names that are not UTF-8.
    GarbledFolders(String),
    CheckpointUnusable(u64),
    /// `_last_checkpoint` names a version newer than any at hand.
    LogBehindHint(u64),
    /// The log lacks this commit, so its newest version cannot be opened.
    LogGap {
        missing: u64,
        newest: u64,
    },
    /// The dropped folder is this one partition of a table.
    OnePartition(String),
    /// These sibling folders have the same columns, and are read as one table.
    FoldersMerged(Vec<String>),
    EmptyCommit(u64),
    AddedAndRemoved {
        version: u64,
        path: String,
    },
    ChecksumDiffers {
        version: u64,
        files: u64,
        bytes: u64,
    },
    CatalogManaged(u64),
    /// Live files that the log names by absolute address, as a shallow clone does.
    FilesElsewhere(u64),
    FilesMissing {
        missing: u64,
        total: u64,
    },
    /// The same, for an older version in a folder that holds all of the latest.
    VersionBroken {
        version: u64,
        missing: u64,
        total: u64,
    },
}

/// Byte offsets into typed text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

/// A fault in typed SQL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParseError {
    pub span: Span,
    pub kind: ParseErrorKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ParseErrorKind {
    UnclosedQuote,
    Unexpected(String),
    EndsEarly,
    Expected(String),
    TooDeep,
    TooLong,
    PySpark,
    /// Not SQL, or not what SQL would make of it. Holds each thing that it may mean.
    Respell(Vec<String>),
    NoColumn {
        name: String,
        suggestion: Option<String>,
    },
    NotA {
        text: String,
        ty: Type,
    },
    /// With the built-in function that is probably meant.
    NoFunction {
        name: String,
        suggestion: String,
    },
    /// `most` is `None` for any number.
    WrongArgumentCount {
        name: String,
        given: usize,
        least: usize,
        most: Option<usize>,
    },
    NoType {
        name: String,
        suggestion: Option<String>,
    },
    /// A bare word that is no column, where text would fit. Holds the text as SQL, then any column with a similar name.
    UnquotedText {
        name: String,
        offers: Vec<String>,
    },
    BadNumber(String),
    BadInterval,
    BadPeriod,
    BadEscape,
    CannotCompare(Type, Type),
    NotACondition(Type),
    NoTableInQuery,
    NoScanInPlan,
    /// `show()` has cut the plan to its first characters.
    PlanTruncated,
    NotALayout,
    ClusteredAndPartitioned,
    TooManyKeys,
    AlreadyAKey(String),
    NotAKey,
    CannotPartition(String),
    NeedsTime {
        column: String,
        ty: Type,
    },
}

impl ParseErrorKind {
    pub fn at(self, span: Span) -> ParseError {
        ParseError { span, kind: self }
    }
}

impl From<ParseError> for Error {
    fn from(parse_error: ParseError) -> Self {
        Error::Parse(parse_error)
    }
}

/// Why VACUUM has no list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum VacuumError {
    /// The latest version may not be what the log at hand makes of it.
    InDoubt(Notice),
    /// The log's own files disagree about this version.
    LogDisagrees(u64),
    /// A writer feature or a kind of deletion vector, which may own files.
    UnknownFeature(String),
    /// The value of `delta.deletedFileRetentionDuration`.
    BadRetention(String),
    /// Spark's safety check, which wants this many hours.
    RetentionTooShort(u64),
    /// The export has neither the log nor a listing.
    ExportedByName,
    /// Commits that LITE would have to read are gone.
    LiteLacksCommits,
    /// The chosen platform is older than Delta 3.3.
    NoLite,
}
