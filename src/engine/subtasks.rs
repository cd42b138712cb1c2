//! Does the work that a pool's worker is sent.

use crate::formats;
use crate::layout::ArrangeRows;
use crate::model::{Subtask, SubtaskKind};

pub fn run_subtask(kind: SubtaskKind, packed: &[u8]) -> Option<Vec<u8>> {
    match kind {
        SubtaskKind::Arrangement => ArrangeRows::run_packed(packed),
        _ => formats::run_subtask(kind, packed),
    }
}
