//! The Web Worker: passes the page's requests to the engine, and posts the reports back.

mod fetch;
mod files;
mod job;
mod pool;
mod port;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::Array;
use skipmap::engine::{Context, Engine, warm_up};
use skipmap::protocol::{Overview, Request, TableId, ToPage, ToWorker};
use skipmap::storage::Network;
use wasm_bindgen::JsCast;
use web_sys::MessageEvent;

use fetch::BrowserFetch;
use files::IncomingFiles;
use job::{WhileIdle, WorkerJob};
use pool::WorkerPool;
use port::{post, scope};

const FIRST_HEAP_BYTES: usize = 256 << 20;

struct Worker {
    engine: Engine,
    network: Rc<Network>,
    pool: Rc<WorkerPool>,
    /// The files received so far, by request id.
    handed: RefCell<HashMap<u32, IncomingFiles>>,
    running: RefCell<HashMap<u32, Rc<WorkerJob>>>,
    has_had_work: Rc<Cell<bool>>,
}

impl Worker {
    /// A message is a pair: a [`ToWorker`], and the files or the bytes that go with it.
    fn receive(self: &Rc<Self>, pair: &Array) {
        match ToWorker::from_js(pair.get(0)) {
            Ok(ToWorker::Files { id, paths }) => {
                self.handed.borrow_mut().entry(id).or_default().add(paths, &pair.get(1).unchecked_into())
            }
            Ok(ToWorker::Ask { id, table, request, now }) => {
                self.has_had_work.set(true);
                let job = Rc::new(WorkerJob::new(id, self.pool.clone()));
                self.running.borrow_mut().insert(id, job.clone());
                wasm_bindgen_futures::spawn_local(self.clone().run(id, table, *request, now, job));
            }
            Ok(ToWorker::Cancel { id }) => {
                self.handed.borrow_mut().remove(&id);
                self.running.borrow().get(&id).inspect(|job| job.cancel());
            }
            Ok(ToWorker::AllowFetching { limit }) => self.network.allow(limit),
            Ok(ToWorker::Subtask(kind)) => pool::answer(kind, pair.get(1).unchecked_ref()),
            Err(_) => post(&ToPage::Died),
        }
    }

    async fn run(self: Rc<Self>, id: u32, table: Option<TableId>, request: Request, now: i64, job: Rc<WorkerJob>) {
        let files = self.handed.borrow_mut().remove(&id).map(IncomingFiles::into_source);
        let preview = |overview: Overview| post(&ToPage::Preview { id, overview: overview.into() });
        let context = Context::new(table, &*job, now, files.as_ref()).with_preview(&preview);
        let result = self.engine.answer(request, context).await;
        self.running.borrow_mut().remove(&id);
        post(&ToPage::Done { id, result: result.into() });
    }
}

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        gloo::console::error!(panic.to_string());
        post(&ToPage::Died);
    }));
    // Reserves the heap once: each growth of wasm memory is slow, and untouched memory costs nothing.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(FIRST_HEAP_BYTES)));
    let (network, (handed, running, has_had_work)) = (Network::new(BrowserFetch), Default::default());
    let worker = Rc::new(Worker {
        engine: Engine::with_network(network.clone()),
        network,
        pool: WorkerPool::new().into(),
        handed,
        running,
        has_had_work,
    });
    // The pool's workers have a name. They share the engine's compiled code.
    if scope().name().is_empty() {
        let job = WhileIdle { has_work: worker.has_had_work.clone(), last_yield: Cell::new(0.0) };
        wasm_bindgen_futures::spawn_local(async move { drop(warm_up(&job).await) });
    }
    EventListener::new(&scope(), "message", move |event| {
        worker.receive(&event.unchecked_ref::<MessageEvent>().data().unchecked_into())
    })
    .forget();
}
