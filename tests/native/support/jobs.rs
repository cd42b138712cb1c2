//! Jobs with more workers, or with less memory, than the usual one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use skipmap::engine::run_subtask;
use skipmap::model::{Error, Job, NoProgress, Pool, Progress, SubtaskKind};

/// Its workers take subtasks of any size, are often busy, answer late, and sometimes fail.
#[derive(Clone, Default)]
pub struct WithPool {
    pub size: usize,
    pub answered: Rc<RefCell<BTreeSet<SubtaskKind>>>,
    turn: Cell<usize>,
}

impl WithPool {
    pub fn of_size(&self, size: usize) -> WithPool {
        WithPool { size, ..self.clone() }
    }
}

impl Job for WithPool {
    fn pause(&self, progress: Progress) -> LocalBoxFuture<'_, Result<(), Error>> {
        NoProgress.pause(progress)
    }

    fn pool(&self) -> Option<&dyn Pool> {
        Some(self)
    }
}

impl Pool for WithPool {
    fn size(&self) -> usize {
        self.size
    }

    fn takes(&self, _: u64) -> bool {
        !self.turn.replace(self.turn.get() + 1).is_multiple_of(3)
    }

    fn send(&self, kind: SubtaskKind, packed: Vec<u8>) -> oneshot::Receiver<Vec<u8>> {
        let ((reply, answer), output) = (oneshot::channel(), run_subtask(kind, &packed).unwrap());
        self.answered.borrow_mut().insert(kind);
        match self.turn.get() % 7 {
            0 => {}
            1 => drop(std::thread::spawn(move || reply.send(output))),
            _ => reply.send(output).unwrap(),
        }
        answer
    }

    fn receive(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// Keeps only so many bytes of a table's footers.
pub struct WithBudget(pub u64);

impl Job for WithBudget {
    fn pause(&self, progress: Progress) -> LocalBoxFuture<'_, Result<(), Error>> {
        NoProgress.pause(progress)
    }

    fn footer_budget(&self) -> u64 {
        self.0
    }
}
