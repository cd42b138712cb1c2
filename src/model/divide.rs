//! Divides work among a pool of workers. The results come in order, so they do not depend on the pool's size.

use std::collections::VecDeque;

use futures::channel::oneshot;

use super::error::Error;
use super::job::Job;
use super::limits::MIB;
use super::pool::{Pool, SENT_BYTES, Subtask};

const MOST_QUEUED_BYTES: u64 = 192 * MIB;
const QUEUED_PER_WORKER: usize = 3;

enum Queued<T: Subtask> {
    Waiting(T),
    /// The subtask is kept, to be run here if its worker fails.
    Sent(T, oneshot::Receiver<Vec<u8>>),
    Done(Vec<T::Output>),
}

impl<T: Subtask> Queued<T> {
    fn answered(subtask: T, reply: Option<Vec<u8>>) -> Queued<T> {
        reply.and_then(|reply| postcard::from_bytes(&reply).ok()).map_or(Queued::Waiting(subtask), Queued::Done)
    }

    /// Replaces a subtask that is waiting, and tells whether it was.
    fn start(&mut self, start: impl FnOnce(T) -> Queued<T>) -> bool {
        let (started, was_waiting) = match std::mem::replace(self, Queued::Done(Vec::new())) {
            Queued::Waiting(subtask) => (start(subtask), true),
            other => (other, false),
        };
        *self = started;
        was_waiting
    }
}

fn send<T: Subtask>(subtask: T, pool: &dyn Pool) -> Queued<T> {
    match postcard::to_allocvec(&subtask) {
        Ok(packed) => Queued::Sent(subtask, pool.send(T::KIND, packed)),
        Err(_) => Queued::Waiting(subtask),
    }
}

/// Runs the subtasks that `next` gives, and hands `visit` their outputs in order, each with the tag of its subtask.
pub async fn divide<Tag, T: Subtask>(
    job: &dyn Job,
    mut next: impl AsyncFnMut() -> Result<Option<(Tag, T)>, Error>,
    mut visit: impl AsyncFnMut(&Tag, T::Output) -> Result<(), Error>,
) -> Result<(), Error> {
    let (pool, mut queue, mut end) = (job.pool(), VecDeque::<(Tag, u64, Queued<T>)>::new(), None);
    let most = 1 + pool.map_or(0, |pool| QUEUED_PER_WORKER * pool.size());
    loop {
        while end.is_none() && queue.len() < most && queue.iter().map(|it| it.1).sum::<u64>() < MOST_QUEUED_BYTES {
            match next().await {
                Ok(Some((tag, subtask))) => queue.push_back((tag, subtask.bytes(), Queued::Waiting(subtask))),
                // An earlier subtask's error comes first.
                other => end = Some(other.map(drop)),
            }
        }
        let Some((tag, first_bytes, mut first)) = queue.pop_front() else { return end.unwrap_or(Ok(())) };
        // After a small subtask this worker is free at once, and so it keeps the next one.
        let kept = usize::from(first_bytes < *SENT_BYTES.start() && matches!(first, Queued::Waiting(_)));
        while let Some(pool) = pool {
            for (_, bytes, queued) in queue.iter_mut().skip(kept) {
                if matches!(queued, Queued::Waiting(subtask) if subtask.is_worth_sending()) && pool.takes(*bytes) {
                    queued.start(|subtask| send(subtask, pool));
                }
            }
            let Queued::Sent(subtask, mut reply) = first else { break };
            pool.receive().await;
            let mut small = queue.iter_mut().filter(|(_, bytes, _)| bytes <= SENT_BYTES.end());
            first = match reply.try_recv() {
                Ok(None) if small.any(|it| it.2.start(|subtask| Queued::Done(subtask.run().collect()))) => {
                    Queued::Sent(subtask, reply)
                }
                Ok(None) => Queued::answered(subtask, reply.await.ok()),
                other => Queued::answered(subtask, other.ok().flatten()),
            };
        }
        let (own, done) = match first {
            Queued::Waiting(subtask) | Queued::Sent(subtask, _) => (Some(subtask.run()), Vec::new()),
            Queued::Done(outputs) => (None, outputs),
        };
        for output in own.into_iter().flatten().chain(done) {
            visit(&tag, output).await?;
        }
    }
}
