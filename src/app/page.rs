//! What every view can reach: the state, the words, and a way to ask the worker.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::future::abortable;
use futures::lock::Mutex;
use skipmap::protocol::{Problem, Report, Request, Sample, Summary};
use wasm_bindgen_futures::spawn_local;
use web_sys::FileSystemEntry;
use yew::prelude::*;

use crate::engine::Engine;
use crate::intake::{self, Files};
use crate::state::{Action, Origin, State};
use crate::text::Text;

#[derive(Clone)]
pub enum Opening {
    Dropped(Vec<FileSystemEntry>),
    Picked(Rc<Files>),
    Sample(Sample),
    Version(u64),
}

/// Opens tables, and remembers how, so that a new worker can open the same.
pub struct Opener {
    pub engine: Rc<Engine>,
    dispatcher: UseReducerDispatcher<State>,
    under_way: Cell<u32>,
    steps: RefCell<Vec<Opening>>,
    reopening: Mutex<()>,
}

impl Opener {
    pub fn new(dispatcher: UseReducerDispatcher<State>) -> Rc<Opener> {
        let opener = Rc::new(Opener {
            engine: Rc::default(),
            dispatcher,
            under_way: Cell::new(0),
            steps: RefCell::default(),
            reopening: Mutex::new(()),
        });
        let reopener = opener.clone();
        opener.engine.on_restart.replace(Callback::from(move |()| spawn_local(reopener.clone().reopen())));
        opener.engine.start();
        opener
    }

    /// Waits while a new worker opens the table again.
    pub async fn ask(&self, request: Request) -> Result<Report, Problem> {
        drop(self.reopening.lock().await);
        self.engine.ticket().ask(request).await
    }

    /// The page follows, whoever asked.
    pub async fn open(&self, opening: Opening) -> Result<Rc<Summary>, Problem> {
        let origin = match opening {
            Opening::Dropped(_) | Opening::Picked(_) => Origin::Files,
            Opening::Sample(sample) => Origin::Sample(sample),
            Opening::Version(_) => Origin::OtherVersion,
        };
        let result = self.load(opening).await;
        self.dispatcher.dispatch(result.clone().map_or_else(Action::Failed, |summary| Action::Opened(summary, origin)));
        result
    }

    async fn load(&self, mut opening: Opening) -> Result<Rc<Summary>, Problem> {
        let ticket = self.engine.ticket();
        self.engine.cancel(self.under_way.replace(ticket.id));
        if let Opening::Dropped(entries) = opening {
            opening = Opening::Picked(intake::list(entries, &ticket).await?.into());
        }
        if let Opening::Picked(files) = &opening {
            ticket.hand_over(files).await?;
        }
        let (request, steps_kept) = match opening {
            Opening::Dropped(_) | Opening::Picked(_) => (Request::OpenFiles, 0),
            Opening::Sample(sample) => (Request::OpenSample(sample), 0),
            Opening::Version(version) => (Request::At(version), 1),
        };
        let Report::Opened(summary) = ticket.ask(request).await? else { return Err(Problem::Crashed) };
        self.steps.borrow_mut().truncate(steps_kept);
        self.steps.borrow_mut().push(opening);
        Ok(summary)
    }

    /// The steps are taken out first, so a table that kills the worker as it opens is not tried forever.
    async fn reopen(self: Rc<Self>) {
        let _reopening = self.reopening.lock().await;
        for step in self.steps.take() {
            if let Err(problem) = self.load(step).await {
                return self.dispatcher.dispatch(Action::Failed(problem));
            }
        }
    }
}

#[derive(Clone)]
pub struct Page {
    pub state: UseReducerHandle<State>,
    pub opener: Rc<Opener>,
}

impl PartialEq for Page {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

impl Page {
    pub fn text(&self) -> Text {
        Text(self.state.language)
    }

    /// A callback that dispatches the action made from its event.
    pub fn on<E: 'static>(&self, action: impl Fn(E) -> Action + 'static) -> Callback<E> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |event| dispatcher.dispatch(action(event)))
    }

    pub fn open(&self, opening: Opening) {
        let opener = self.opener.clone();
        // A failure reaches the page through the state.
        spawn_local(async move { drop(opener.open(opening).await) });
    }

    /// A callback that opens what its event gives, if anything.
    pub fn on_open<E: 'static>(&self, opening: impl Fn(E) -> Option<Opening> + 'static) -> Callback<E> {
        let page = self.clone();
        Callback::from(move |event| opening(event).into_iter().for_each(|opening| page.open(opening)))
    }
}

#[hook]
pub fn use_page() -> Page {
    use_context().unwrap_or_else(|| unreachable!("App provides the page"))
}

/// What the worker has said so far about a view's request.
#[derive(Clone, Default)]
pub struct Answer {
    /// The latest report on the open table, which may be for an earlier request.
    pub report: Option<Report>,
    /// Why the current request failed.
    pub problem: Option<Problem>,
    /// `report` is for the current request.
    pub fresh: bool,
}

/// Asks again whenever the request or the table changes, and cancels what it asked before.
#[hook]
pub fn use_answer(request: Option<Request>) -> Answer {
    let page = use_page();
    let question = (page.state.opened, page.state.attempt, request);
    let (good, bad) = (use_state(|| None), use_state(|| None));
    let (set_good, set_bad) = (good.setter(), bad.setter());
    use_effect_with(question.clone(), move |question| {
        let question = question.clone();
        let (asking, handle) = abortable(async move {
            let Some(request) = question.2.clone() else { return };
            match page.opener.ask(request).await {
                Ok(report) => {
                    set_bad.set(None);
                    set_good.set(Some((question, report)));
                }
                Err(problem) => set_bad.set(Some((question, problem))),
            }
        });
        spawn_local(async move { asking.await.unwrap_or_default() });
        move || handle.abort()
    });
    let good = good.as_ref().filter(|(asked, _)| asked.0 == question.0);
    Answer {
        report: good.map(|(_, report)| report.clone()),
        problem: bad.as_ref().filter(|(asked, _)| *asked == question).map(|(_, problem)| problem.clone()),
        fresh: good.is_some_and(|(asked, _)| *asked == question),
    }
}
