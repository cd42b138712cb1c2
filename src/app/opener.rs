//! Opens tables, and remembers how, so that a new worker can open the same.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;
use skipmap::protocol::{Choice, LogFault, Play, Problem, Recipe, Report, Request, Summary};
use wasm_bindgen_futures::spawn_local;
use web_sys::FileSystemEntry;
use yew::prelude::*;

use crate::engine::{Engine, Ticket};
use crate::intake::{self, Files};
use crate::state::{Action, Origin, State};

#[derive(Clone)]
pub enum Opening {
    Dropped(Vec<FileSystemEntry>),
    Picked(Rc<Files>, Choice),
    /// By a script, which is asked no questions.
    Handed(Rc<Files>),
    Sample(Recipe),
    /// On the sample that is open.
    Play(Play),
    Reset,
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
    /// The last files that left the user a choice, and what was chosen of them before.
    undecided: RefCell<Option<(Rc<Files>, Choice)>>,
    reopening: Mutex<()>,
    /// Each press of a button builds on the one before, however soon it comes.
    playing: Mutex<()>,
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
            playing: Mutex::new(()),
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

    /// The same files again, with one more thing decided.
    pub fn choose(&self, choice: Choice) -> Option<Opening> {
        let (files, before) = self.undecided.borrow().clone()?;
        Some(Opening::Picked(files, Choice { table: choice.table.or(before.table), ..choice }))
    }

    /// A failure reaches the page through the state.
    pub fn start(self: &Rc<Self>, opening: Opening) {
        let opener = self.clone();
        spawn_local(async move { drop(opener.open(opening).await) });
    }

    /// Gives up what is being opened.
    pub fn abandon(&self) {
        self.engine.cancel(self.under_way.take());
    }

    /// The page follows, whoever asked.
    pub async fn open(&self, opening: Opening) -> Result<Rc<Summary>, Problem> {
        let origin = match opening {
            Opening::Dropped(_) | Opening::Picked(..) | Opening::Handed(_) | Opening::Sample(_) => Origin::NewTable,
            Opening::Play(_) | Opening::Reset | Opening::Version(_) | Opening::DataFiles => Origin::SameTable,
        };
        let _turn = if let Opening::Play(_) = opening { Some(self.playing.lock().await) } else { None };
        // Long work on the old table would hold up the new one.
        let has_cancelled = origin != Origin::SameTable && self.engine.cancel_long_work();
        let ticket = self.engine.ticket();
        let id = ticket.id;
        let result = self.load(opening, ticket).await;
        match result.clone() {
            Ok(summary) => {
                let origin = if summary.is_extended { Origin::SameTable } else { origin };
                self.dispatcher.dispatch(Action::Opened(summary, origin));
            }
            // A later opening has taken its place.
            Err(Problem::Cancelled) if self.under_way.get() != id => {}
            Err(problem) => self.dispatcher.dispatch(Action::Failed(problem)),
        }
        if has_cancelled && result.as_ref().is_err_and(|problem| *problem != Problem::Cancelled) {
            self.dispatcher.dispatch(Action::Retry);
        }
        result
    }

    /// The open sample with one more play, or else with none.
    fn recipe_after(&self, play: Option<Play>) -> Result<Recipe, Problem> {
        let Some(Opening::Sample(mut recipe)) = self.steps.borrow().first().cloned() else {
            return Err(Problem::NothingOpen);
        };
        match play {
            Some(play) => recipe.plays.push(play),
            None => recipe.plays.clear(),
        }
        Ok(recipe)
    }

    async fn load(&self, opening: Opening, ticket: Ticket) -> Result<Rc<Summary>, Problem> {
        self.engine.cancel(self.under_way.replace(ticket.id));
        let sample = |recipe: Recipe| (Request::OpenSample(recipe.clone()), Opening::Sample(recipe));
        let (request, opening) = match opening.clone() {
            Opening::Dropped(entries) => (
                Request::Bring(Choice::default()),
                Opening::Picked(intake::list(entries, &ticket).await?.into(), Choice::default()),
            ),
            Opening::Picked(_, chosen) => (Request::Bring(chosen), opening),
            Opening::Handed(_) => (Request::OpenFiles, opening),
            Opening::Sample(recipe) => sample(recipe),
            Opening::Play(play) => sample(self.recipe_after(Some(play))?),
            Opening::Reset => sample(self.recipe_after(None)?),
            Opening::Version(version) => (Request::At(version), opening),
            Opening::DataFiles => (Request::UseDataFiles, opening),
        };
        if let Opening::Picked(files, _) | Opening::Handed(files) = &opening {
            ticket.hand_over(files).await?;
        }
        let answer = ticket.ask(request).await;
        if let Err(Problem::SeveralTables(_) | Problem::Log(LogFault::Gap { .. })) = &answer {
            self.undecided.replace(match &opening {
                Opening::Picked(files, choice) => Some((files.clone(), choice.clone())),
                Opening::Handed(files) => Some((files.clone(), Choice::default())),
                _ => None,
            });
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
            if let Err(problem) = self.load(step, self.engine.ticket()).await {
                return self.dispatcher.dispatch(Action::Failed(problem));
            }
        }
    }
}
