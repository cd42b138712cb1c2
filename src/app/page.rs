//! The context that every view shares: the state, the localized text, and a way to ask the worker.

use std::rc::Rc;

use futures::future::abortable;
use skipmap::host::next_task;
use skipmap::model::Error;
use skipmap::protocol::{Report, Request};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::save_file;
use crate::opener::{Opener, Opening};
use crate::state::{PageAction, State};
use crate::text::Text;
use skipmap::samples::{Recipe, Sample, SampleNames};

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
        self.state.text()
    }

    /// A callback that dispatches the action made from its event.
    pub fn on<E: 'static>(&self, action: impl Fn(E) -> PageAction + 'static) -> Callback<E> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |event| dispatcher.dispatch(action(event)))
    }

    /// Starts an opening. Choosing or changing a sample cancels any link that is still being followed.
    pub fn open(&self, opening: Opening) {
        if matches!(
            opening,
            Opening::Sample(_) | Opening::SampleLakehouse | Opening::SampleOperation(_) | Opening::Reset
        ) {
            self.state.dispatch(PageAction::ForgetLink);
        }
        self.opener.start(opening);
    }

    /// Shows the error, if there is one.
    pub fn report(&self, result: Result<(), Error>) {
        result.unwrap_or_else(|error| self.state.dispatch(PageAction::Failed(error)));
    }

    pub fn on_sample(&self, sample: Sample, names: SampleNames) -> Callback<MouseEvent> {
        self.on_open(move |_| Some(Opening::Sample(Recipe::new(sample, names))))
    }

    /// A callback that saves the file which the worker makes.
    pub fn on_save(&self, name: String, request: impl Into<Request>) -> Callback<MouseEvent> {
        let (page, request) = (self.clone(), request.into());
        Callback::from(move |_| {
            let (page, name, request) = (page.clone(), name.clone(), request.clone());
            spawn_local(async move {
                page.report(match page.opener.ask(request).await {
                    Ok(Report::File(bytes)) => save_file(&name, &bytes),
                    answer => Err(answer.err().unwrap_or(Error::Crashed)),
                });
            });
        })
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
    pub error: Option<Error>,
    /// `report` is for the current request.
    pub fresh: bool,
    is_asked: bool,
}

impl Answer {
    pub fn is_busy(&self) -> bool {
        self.is_asked && !self.fresh && self.error.is_none()
    }
}

/// Asks again whenever the request or the table changes, and cancels what it asked before.
#[hook]
pub fn use_answer<R: Into<Request>>(request: Option<R>) -> Answer {
    let (page, request) = (use_page(), request.map(R::into));
    let question = (page.state.opened, page.state.attempt, request);
    let (good, bad) = (use_state(|| None), use_state(|| None::<(_, Error)>));
    let (set_good, set_bad, had_failed) = (good.setter(), bad.setter(), bad.is_some());
    use_effect_with(question.clone(), move |question| {
        // The same request may be made again later, and must not fail by this error then.
        if had_failed {
            set_bad.set(None);
        }
        let question = question.clone();
        let (asking, handle) = abortable(async move {
            let Some(request) = question.2.clone() else { return };
            // Waiting one task lets a script that just opened the table ask first, and merges quick changes into one
            // request.
            next_task().await;
            match page.opener.ask(request).await {
                Ok(report) => set_good.set(Some((question, report))),
                Err(error) => set_bad.set(Some((question, error))),
            }
        });
        spawn_local(async move { asking.await.unwrap_or_default() });
        move || handle.abort()
    });
    let good = good.as_ref().filter(|(asked, _)| asked.0 == question.0);
    Answer {
        is_asked: question.2.is_some(),
        report: good.map(|(_, report)| report.clone()),
        error: bad.as_ref().filter(|(asked, _)| *asked == question).map(|(_, error)| error.clone()),
        fresh: good.is_some_and(|(asked, _)| *asked == question),
    }
}
