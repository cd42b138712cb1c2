//! The engine's [`Pool`]: further workers of the same module, which start when there is work and stop when there is none.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use skipmap::engine::run_subtask;
use skipmap::host::next_task;
use skipmap::model::{Pool, SENT_BYTES, SubtaskKind};
use skipmap::protocol::ToWorker;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

use crate::port::scope;

/// Past this many, the engine's own worker cannot keep them supplied.
const MOST_WORKERS: usize = 7;
/// A worker has its next subtask at hand when it ends one.
const SUBTASKS_PER_WORKER: usize = 2;
/// Stopping a worker is the only way to free its memory.
const IDLE_MILLIS: u32 = 15_000;

#[wasm_bindgen]
extern "C" {
    /// From `www/loader.js`. Resolves once the worker is listening.
    #[wasm_bindgen(catch, js_name = startPoolWorker)]
    async fn start_worker() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(thread_local_v2, js_namespace = navigator, js_name = hardwareConcurrency)]
    static CORES: JsValue;
}

/// The replies that a worker owes, in order. `None` once it has failed.
type Replies = Rc<RefCell<Option<VecDeque<oneshot::Sender<Vec<u8>>>>>>;

/// Copies `bytes` into `spare` if they fit. A new buffer is slow to fill, and the browser frees old ones late.
fn in_buffer(bytes: &[u8], spare: Option<ArrayBuffer>) -> Uint8Array {
    let length = bytes.len() as u32;
    let buffer = spare.filter(|it| it.byte_length() >= length).unwrap_or_else(|| ArrayBuffer::new(length + length / 4));
    let view = Uint8Array::new_with_byte_offset_and_length(&buffer, 0, length);
    view.copy_from(bytes);
    view
}

struct PoolWorker {
    worker: Worker,
    replies: Replies,
    /// The buffers of its replies, which carry the next subtasks.
    spares: Rc<RefCell<Vec<ArrayBuffer>>>,
    _listeners: [EventListener; 2],
}

impl PoolWorker {
    fn new(worker: Worker) -> PoolWorker {
        let (replies, spares) = (Replies::new(Some(VecDeque::new()).into()), Rc::<RefCell<Vec<_>>>::default());
        let _listeners = ["message", "error"].map(|name| {
            let (replies, spares) = (replies.clone(), spares.clone());
            EventListener::new(&worker, name, move |event| {
                event.prevent_default();
                let bytes = event.dyn_ref::<MessageEvent>().and_then(|it| it.data().dyn_into::<Uint8Array>().ok());
                spares.borrow_mut().extend(bytes.as_ref().map(Uint8Array::buffer));
                let owed = replies.borrow_mut().as_mut().and_then(VecDeque::pop_front);
                match owed.zip(bytes) {
                    // Whoever asked may have been cancelled.
                    Some((reply, bytes)) => drop(reply.send(bytes.to_vec())),
                    None => drop(replies.take()),
                }
            })
        });
        PoolWorker { worker, replies, spares, _listeners }
    }

    fn load(&self) -> usize {
        self.replies.borrow().as_ref().map_or(usize::MAX, VecDeque::len)
    }
}

impl Drop for PoolWorker {
    fn drop(&mut self) {
        self.worker.terminate();
        self.replies.take();
    }
}

#[derive(Default)]
struct PoolState {
    workers: RefCell<Vec<PoolWorker>>,
    /// Those that are starting, or could not, count too.
    started: Cell<usize>,
    idle: Cell<Option<Timeout>>,
}

pub struct WorkerPool {
    size: usize,
    state: Rc<PoolState>,
}

impl WorkerPool {
    pub fn new() -> WorkerPool {
        let cores = CORES.with(JsValue::as_f64).unwrap_or(1.0) as usize;
        WorkerPool { size: cores.saturating_sub(1).min(MOST_WORKERS), state: Rc::default() }
    }

    fn stop_when_idle(&self) {
        let state = self.state.clone();
        let stop = move || state.started.set(state.started.get() - state.workers.take().len());
        self.state.idle.set(Some(Timeout::new(IDLE_MILLIS, stop)));
    }
}

impl Pool for WorkerPool {
    fn size(&self) -> usize {
        self.size
    }

    fn takes(&self, bytes: u64) -> bool {
        if !SENT_BYTES.contains(&bytes) {
            return false;
        }
        let (state, least) = (self.state.clone(), self.state.workers.borrow().iter().map(PoolWorker::load).min());
        if least != Some(0) && state.started.get() < self.size {
            state.started.set(state.started.get() + 1);
            self.stop_when_idle();
            wasm_bindgen_futures::spawn_local(async move {
                let worker = start_worker().await.map(|worker| PoolWorker::new(worker.unchecked_into()));
                state.workers.borrow_mut().extend(worker);
            });
        }
        least.is_some_and(|load| load < SUBTASKS_PER_WORKER)
    }

    fn send(&self, kind: SubtaskKind, packed: Vec<u8>) -> oneshot::Receiver<Vec<u8>> {
        let ((reply, answer), workers) = (oneshot::channel(), self.state.workers.borrow());
        if let Some(PoolWorker { worker, replies, spares, .. }) = workers.iter().min_by_key(|worker| worker.load())
            && let bytes = in_buffer(&packed, spares.borrow_mut().pop())
            && let Ok(message) = ToWorker::Subtask(kind).to_js()
            && worker.post_message_with_transfer(&Array::of2(&message, &bytes), &Array::of1(&bytes.buffer())).is_ok()
            && let Some(replies) = &mut *replies.borrow_mut()
        {
            replies.push_back(reply);
        }
        self.stop_when_idle();
        answer
    }

    fn receive(&self) -> LocalBoxFuture<'_, ()> {
        next_task().boxed_local()
    }
}

/// Runs in a worker of the pool. An empty reply makes the engine do the subtask itself.
pub fn answer(kind: SubtaskKind, packed: &Uint8Array) {
    let bytes = in_buffer(&run_subtask(kind, &packed.to_vec()).unwrap_or_default(), Some(packed.buffer()));
    if let Err(error) = scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())) {
        gloo::console::error!(error);
    }
}
