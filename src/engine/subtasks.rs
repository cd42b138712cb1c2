//! Does the work that a pool's worker is sent.

use crate::formats::iceberg::InflateAvro;
use crate::formats::parquet::SkimFooter;
use crate::formats::{CheckpointAdds, CheckpointBounds, DecodeRows, ParseCommits};
use crate::layout::ArrangeRows;
use crate::model::{Subtask, SubtaskKind};

pub fn run_subtask(kind: SubtaskKind, packed: &[u8]) -> Option<Vec<u8>> {
    match kind {
        SubtaskKind::Footer => SkimFooter::run_packed(packed),
        SubtaskKind::Commits => ParseCommits::run_packed(packed),
        SubtaskKind::CheckpointAdds => CheckpointAdds::run_packed(packed),
        SubtaskKind::CheckpointBounds => CheckpointBounds::run_packed(packed),
        SubtaskKind::Manifest => InflateAvro::run_packed(packed),
        SubtaskKind::Rows => DecodeRows::run_packed(packed),
        SubtaskKind::Arrangement => ArrangeRows::run_packed(packed),
    }
}
