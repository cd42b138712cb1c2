//! The worker's [`Job`]: reports a request's progress, and lets the page cancel it.

use std::cell::Cell;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use js_sys::Date;
use skipmap::host::next_task;
use skipmap::model::{Error, Job, Pool, Progress, Traffic};
use skipmap::protocol::ToPage;

use crate::pool::WorkerPool;
use crate::port::post;

/// A busy worker receives no messages, so it yields to the event loop this often.
const MILLIS_BETWEEN_YIELDS: f64 = 50.0;
const IDLE_MILLIS_BETWEEN_YIELDS: f64 = 2.0;

pub struct WorkerJob {
    id: u32,
    pool: Rc<WorkerPool>,
    cancelled: Cell<bool>,
    last_yield: Cell<f64>,
}

impl WorkerJob {
    pub fn new(id: u32, pool: Rc<WorkerPool>) -> Self {
        WorkerJob { id, pool, cancelled: Cell::new(false), last_yield: Cell::new(Date::now()) }
    }

    pub fn cancel(&self) {
        self.cancelled.set(true);
    }
}

/// A job that gives way often, and ends once there is real work.
pub struct WhileIdle {
    pub has_work: Rc<Cell<bool>>,
    pub last_yield: Cell<f64>,
}

impl Job for WhileIdle {
    fn pause(&self, _: Progress) -> LocalBoxFuture<'_, Result<(), Error>> {
        let pause = async {
            if Date::now() - self.last_yield.get() >= IDLE_MILLIS_BETWEEN_YIELDS {
                next_task().await;
                self.last_yield.set(Date::now());
            }
            if self.has_work.get() { Err(Error::Cancelled) } else { Ok(()) }
        };
        pause.boxed_local()
    }
}

impl Job for WorkerJob {
    fn pause(&self, progress: Progress) -> LocalBoxFuture<'_, Result<(), Error>> {
        let pause = async move {
            if Date::now() - self.last_yield.get() >= MILLIS_BETWEEN_YIELDS {
                post(&ToPage::Progress { id: self.id, progress });
                next_task().await;
                self.last_yield.set(Date::now());
            }
            if self.cancelled.get() { Err(Error::Cancelled) } else { Ok(()) }
        };
        pause.boxed_local()
    }

    fn pool(&self) -> Option<&dyn Pool> {
        Some(&*self.pool)
    }

    fn report_traffic(&self, traffic: Traffic) {
        post(&ToPage::Traffic(traffic));
    }

    fn report_best(&self, clause: String) {
        post(&ToPage::BestLayout { id: self.id, clause });
    }
}
