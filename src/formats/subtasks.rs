//! The work that the formats give to a pool of workers.

use super::delta::{CheckpointAdds, CheckpointBounds, ParseCommits};
use super::iceberg::InflateAvro;
use super::parquet::SkimFooter;
use super::row_decoding::DecodeRows;
use crate::model::{Subtask, SubtaskKind};

/// `None` for a kind that is not the formats'.
pub fn run_subtask(kind: SubtaskKind, packed: &[u8]) -> Option<Vec<u8>> {
    match kind {
        SubtaskKind::Footer => SkimFooter::run_packed(packed),
        SubtaskKind::Commits => ParseCommits::run_packed(packed),
        SubtaskKind::CheckpointAdds => CheckpointAdds::run_packed(packed),
        SubtaskKind::CheckpointBounds => CheckpointBounds::run_packed(packed),
        SubtaskKind::Manifest => InflateAvro::run_packed(packed),
        SubtaskKind::Rows => DecodeRows::run_packed(packed),
        SubtaskKind::Arrangement => None,
    }
}
