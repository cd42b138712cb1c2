//! Every change that the page makes to its state.

use std::rc::Rc;

use skipmap::chart::BarOrder;
use skipmap::model::{Error, StorePlan, TableName};
use skipmap::platform::{ExportCell, Platform, QueryEngine};
use skipmap::protocol::{Imported, Lakehouse, Settings, TableSummary, ValidPredicate};
use skipmap::skipping::Level;

use super::choices::{Origin, Screen, View};
use crate::history_state::HistoryAction;
use crate::lakehouse_state::LakehouseAction;
use crate::layout_state::LayoutAction;
use crate::link::Link;
use crate::text::Language;

pub enum PageAction {
    SetLanguage(Language),
    Opened(Rc<TableSummary>, Origin),
    OpenedLakehouse(Rc<Lakehouse>),
    /// The files that open next are in this store, or are the user's own.
    Connect(Option<Rc<StorePlan>>),
    Failed(Error),
    Dismiss,
    Retry,
    Show(View),
    ShowScreen(Screen),
    /// Leaves a screen that opens tables for whatever is open.
    GoBack,
    /// Follows a link. The flag says whether the open files are the ones that the link was made for.
    Follow(Rc<Link>, bool),
    ForgetLink,
    LeaveLesson,
    History(HistoryAction),
    Type(String),
    /// The page writes the predicate, as for a hint or a drag on the chart.
    Rewrite(String),
    Undo,
    Checked(String, Result<ValidPredicate, Error>),
    NameTable(TableName),
    ChangeSettings(Settings),
    ConfirmPlatform(Platform),
    SetEngine(QueryEngine),
    ScanThoroughly,
    Verify(bool),
    SetParameter(String, String),
    PickScan(usize),
    GoTo(Level),
    PickColumn(String),
    SetOrder(BarOrder),
    ShowTable(bool),
    Select(usize),
    AddLayout(String),
    /// Adds a hint's layout, with its file size.
    TryLayout(String, u64),
    Layout(LayoutAction),
    Lakehouse(LakehouseAction),
    EditExportCell(ExportCell),
    Imported(Imported),
    /// Puts an imported statement in the box.
    OpenImported(String),
    TurnWorkloadPage(usize),
    SuggestLayouts,
}
