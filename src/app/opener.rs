//! Opens tables, and remembers how, so that a new worker can open the same.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;
use skipmap::protocol::{Problem, Report, Request, Sample, Summary};
use wasm_bindgen_futures::spawn_local;
use web_sys::FileSystemEntry;
use yew::prelude::*;

use crate::engine::Engine;
use crate::intake::{self, Files};
use crate::state::{Action, Origin, State};

#[derive(Clone)]
pub enum Opening {
    Dropped(Vec<FileSystemEntry>),
    /// With the table that was chosen, if they hold several.
    Picked(Rc<Files>, Option<String>),
    /// By a script, which is asked no questions.
    Handed(Rc<Files>),
    Sample(Sample),
    Version(u64),
    /// Those that were withheld.
    DataFiles,
}

pub struct Opener {
    pub engine: Rc<Engine>,
    dispatcher: UseReducerDispatcher<State>,
    under_way: Cell<u32>,
    /// What led to the table that is open.
    steps: RefCell<Vec<Opening>>,
    /// The last files that held several tables.
    undecided: RefCell<Option<Rc<Files>>>,
    reopening: Mutex<()>,
}

impl Opener {
    pub fn new(dispatcher: UseReducerDispatcher<State>) -> Rc<Opener> {
        let opener = Rc::new(Opener {
            engine: Rc::default(),
            dispatcher,
            under_way: Cell::new(0),
            steps: RefCell::default(),
            undecided: RefCell::default(),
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

    pub fn choose(&self, table: &str) -> Option<Opening> {
        Some(Opening::Picked(self.undecided.borrow().clone()?, Some(table.into())))
    }

    /// The page follows, whoever asked.
    pub async fn open(&self, opening: Opening) -> Result<Rc<Summary>, Problem> {
        let origin = match opening {
            Opening::Dropped(_) | Opening::Picked(..) | Opening::Handed(_) => Origin::Files,
            Opening::Sample(sample) => Origin::Sample(sample),
            Opening::Version(_) | Opening::DataFiles => Origin::SameTable,
        };
        // Long work on the old table would hold up the new one.
        let has_cancelled = origin != Origin::SameTable && self.engine.cancel_long_work();
        let result = self.load(opening).await;
        self.dispatcher.dispatch(match result.clone() {
            Ok(summary) if summary.is_extended => Action::Opened(summary, Origin::SameTable),
            Ok(summary) => Action::Opened(summary, origin),
            Err(problem) => Action::Failed(problem),
        });
        if has_cancelled && result.as_ref().is_err_and(|problem| *problem != Problem::Cancelled) {
            self.dispatcher.dispatch(Action::Retry);
        }
        result
    }

    async fn load(&self, mut opening: Opening) -> Result<Rc<Summary>, Problem> {
        let ticket = self.engine.ticket();
        self.engine.cancel(self.under_way.replace(ticket.id));
        if let Opening::Dropped(entries) = opening {
            opening = Opening::Picked(intake::list(entries, &ticket).await?.into(), None);
        }
        if let Opening::Picked(files, _) | Opening::Handed(files) = &opening {
            ticket.hand_over(files).await?;
        }
        let request = match &opening {
            Opening::Dropped(_) | Opening::Handed(_) => Request::OpenFiles,
            Opening::Picked(_, chosen) => Request::Bring(chosen.clone()),
            Opening::Sample(sample) => Request::OpenSample(*sample),
            Opening::Version(version) => Request::At(*version),
            Opening::DataFiles => Request::UseDataFiles,
        };
        let answer = ticket.ask(request).await;
        if let (Err(Problem::SeveralTables(_)), Opening::Picked(files, _) | Opening::Handed(files)) =
            (&answer, &opening)
        {
            self.undecided.replace(Some(files.clone()));
        }
        let Report::Opened(summary) = answer? else { return Err(Problem::Crashed) };
        let mut steps = self.steps.borrow_mut();
        match opening {
            Opening::Version(_) => drop(steps.pop_if(|step| matches!(step, Opening::Version(_)))),
            Opening::DataFiles => {}
            _ if summary.is_extended => {}
            _ => steps.clear(),
        }
        steps.push(opening);
        Ok(summary)
    }

    /// The steps are taken out first, so a table that kills the worker as it opens is not tried forever.
    async fn reopen(self: Rc<Self>) {
        let _reopening = self.reopening.lock().await;
        self.dispatcher.dispatch(Action::Failed(Problem::Restarted));
        for step in self.steps.take() {
            if let Err(problem) = self.load(step).await {
                return self.dispatcher.dispatch(Action::Failed(problem));
            }
        }
    }
}
