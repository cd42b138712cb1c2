//! A pool of workers, and the work that can be sent to it.

use std::ops::RangeInclusive;

use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::limits::MIB;

/// Less work is done sooner than it is sent. More is not sent either, since its results would be held all at once.
pub const SENT_BYTES: RangeInclusive<u64> = MIB / 4..=96 * MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SubtaskKind {
    Footer,
    Commits,
    CheckpointAdds,
    CheckpointBounds,
    Manifest,
    Rows,
    Arrangement,
}

/// Work that needs nothing but its own fields, so that any worker can do it.
pub trait Subtask: Serialize + DeserializeOwned {
    const KIND: SubtaskKind;
    type Output: Serialize + DeserializeOwned;

    /// About how many bytes it decodes.
    fn bytes(&self) -> u64;

    /// False where its outputs take longer to send back than to compute.
    fn is_worth_sending(&self) -> bool {
        true
    }

    /// Each output is computed when it is asked for.
    fn run(self) -> impl Iterator<Item = Self::Output>;

    /// Does the same for another worker, from and to what crosses between them.
    fn run_packed(packed: &[u8]) -> Option<Vec<u8>> {
        postcard::to_allocvec(&Vec::from_iter(postcard::from_bytes::<Self>(packed).ok()?.run())).ok()
    }
}

/// The workers beside the engine's own.
pub trait Pool {
    fn size(&self) -> usize;

    /// Whether a worker can take a subtask of this size now.
    fn takes(&self, bytes: u64) -> bool;

    /// The reply is dropped if the worker fails.
    fn send(&self, kind: SubtaskKind, packed: Vec<u8>) -> oneshot::Receiver<Vec<u8>>;

    /// Lets the replies in that are waiting.
    fn receive(&self) -> LocalBoxFuture<'_, ()>;
}
