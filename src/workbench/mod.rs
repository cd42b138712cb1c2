//! Holds what is open, and turns each [`Request`] into a [`Report`].

mod hearing;
mod json;
mod layouts;
mod listing;
mod script;
mod sheets;
mod skipping;
mod upkeep;

use std::cell::RefCell;
use std::rc::Rc;

use futures::lock::{MappedMutexGuard, Mutex, MutexGuard};

use crate::import::Table;
use crate::layout::{Lab, Layout};
use crate::model::{Job, Problem, Schema, Task, time};
use crate::predicate::{Predicate, Session};
use crate::protocol::{Choice, Report, Request, Settings, Summary, ValidPredicate};
use crate::prune::Plan;
use crate::samples::Playground;
use crate::scan::Level;
use crate::source::Source;

/// On a synced drive, reading any part of a file may download all of it.
const MOST_BYTES_OPENED_UNASKED: u64 = 1 << 30;

#[derive(Default)]
pub struct Workbench {
    /// Requests take turns with the table.
    open: Mutex<Option<Open>>,
    /// Outside the lock, so that typing is checked while a long job runs.
    schema: RefCell<Option<Rc<Schema>>>,
}

struct Open {
    table: Table,
    latest: Option<skipping::Answer>,
    lab: Lab,
    upkeep: upkeep::Upkeep,
    playground: Option<Playground>,
}

/// What a request comes with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub job: &'a dyn Job,
    /// In epoch milliseconds.
    pub now: i64,
    /// The files for [`Request::OpenFiles`].
    pub files: Option<&'a Source>,
}

impl Context<'_> {
    fn session(&self, settings: &Settings) -> Result<Session, Problem> {
        let zone =
            time::zone(settings.time_zone.trim()).ok_or_else(|| Problem::UnknownZone(settings.time_zone.clone()))?;
        let Settings { assume_no_nan, table_name, .. } = settings.clone();
        Ok(Session { zone, now: self.now.saturating_mul(1000), assume_no_nan, table_name })
    }

    fn predicate(&self, text: &str, settings: &Settings, schema: &Schema) -> Result<Predicate, Problem> {
        Ok(Predicate::parse(text, schema, self.session(settings)?)?)
    }
}

impl Workbench {
    /// A request that fails, or is cancelled, leaves open whatever was open.
    pub async fn answer(&self, request: Request, context: Context<'_>) -> Result<Report, Problem> {
        let schema = || self.schema.borrow().clone().ok_or(Problem::NothingOpen);
        let Context { job, files, .. } = context;
        Ok(match request {
            Request::CheckPredicate(text, settings) => {
                let predicate = context.predicate(&text, &settings, &*schema()?)?;
                let mut inert = Plan::new(&predicate, &*schema()?).cannot_skip;
                inert.retain(|span| span.end <= text.len());
                Report::PredicateChecked(ValidPredicate { inert, fuller_name: predicate.statement.fuller_name })
            }
            Request::CheckLayout(text) => Report::LayoutChecked(Layout::parse(&text, &*schema()?)?.sql(&*schema()?)),
            Request::CheckQueries(text, settings) => {
                Report::QueriesChecked(layouts::check_queries(&text, &settings, &*schema()?, context)?)
            }
            Request::OpenFiles => {
                self.replace(job, async |_| {
                    Ok((Table::open(files.ok_or(Problem::NoTableFound)?.clone(), job).await?, None))
                })
                .await?
            }
            Request::Bring(choice) => self.bring(files.ok_or(Problem::NoTableFound)?, &choice, job).await?,
            Request::UseDataFiles => {
                let mut open = self.turn(job).await?;
                (open.table.is_withheld, open.latest, open.lab) = (false, None, Lab::default());
                open.upkeep = upkeep::Upkeep::default();
                Report::Opened(open.summary().into())
            }
            Request::OpenSample(recipe) => {
                let load = async |open: Option<&Open>| {
                    let made = Playground::make(recipe, open.and_then(|open| open.playground.as_ref()), job).await?;
                    let files = made.files(context.now).into_iter().map(|(path, bytes, at)| (path, bytes, Some(at)));
                    Ok((Table::open(Source::in_memory_with_times(files), job).await?, Some(made)))
                };
                self.replace(job, load).await?
            }
            Request::At(version) => {
                let load = async |open: Option<&Open>| {
                    let open = open.ok_or(Problem::NothingOpen)?;
                    Ok((open.table.at(version, job).await?, open.playground.clone()))
                };
                self.replace(job, load).await?
            }
            Request::ZipSample => Report::File(
                self.turn(job).await?.playground.as_ref().ok_or(Problem::NothingOpen)?.zipped(context.now)?.into(),
            ),
            // The byte-order mark makes Excel read it as UTF-8.
            Request::Csv(sheet) => Report::File(
                format!("\u{FEFF}{}", self.turn(job).await?.sheet(sheet, context).await?).into_bytes().into(),
            ),
            Request::Skipping { query, focus, order, most_rows } => Report::Skipping(
                self.turn(job).await?.skipping(&query, &focus, order, most_rows, context).await?.into(),
            ),
            Request::Explain { query, focus, zone } => {
                Report::Reason(self.turn(job).await?.explain(&query, &focus, zone, context).await?.into())
            }
            Request::Hints(query, platform) => {
                Report::Hints(self.turn(job).await?.hints(&query, platform, context).await?.into())
            }
            Request::List { query, focus, sort, start, count } => Report::Listing(
                self.turn(job)
                    .await?
                    .list(&query, &focus, sort, start..start.saturating_add(count), context)
                    .await?
                    .into(),
            ),
            Request::Layouts { question, layouts, selection, most_rows } => Report::Layouts(
                self.turn(job).await?.layouts(&question, layouts, selection, most_rows, context).await?.into(),
            ),
            Request::Suggest(question) => Report::Suggestions(self.turn(job).await?.suggest(&question, context).await?),
            Request::Upkeep(request) => {
                let Open { table, upkeep, playground, .. } = &mut *self.turn(job).await?;
                Report::Upkeep(
                    upkeep.answer(table, request, playground.as_ref().map(Playground::sizes), context).await?,
                )
            }
            Request::Script(method, argument) => {
                json::report(Box::pin(self.answer(json::request(method, &argument)?, context)).await?)?
            }
            Request::Scan(arguments) => {
                Report::Scan(script::scan(&mut self.turn(job).await?.table, arguments, context).await?.into())
            }
            Request::Simulate(arguments) => {
                let Open { lab, table, .. } = &mut *self.turn(job).await?;
                Report::Simulate(script::simulate(lab, table, arguments, context).await?)
            }
        })
    }

    async fn bring(&self, files: &Source, choice: &Choice, job: &dyn Job) -> Result<Report, Problem> {
        let mut is_extended = false;
        let load = async |open: Option<&Open>| {
            let extended = match open {
                Some(open) if open.playground.is_none() => open.table.with_data_files(files, job).await?,
                _ => None,
            };
            is_extended = extended.is_some();
            let mut table = match extended {
                Some(table) => table,
                None => Table::open_among(files.clone(), choice, job).await?,
            };
            table.is_withheld = table.bytes_beside_log() > MOST_BYTES_OPENED_UNASKED;
            Ok((table, None))
        };
        Ok(match self.replace(job, load).await? {
            Report::Opened(summary) => Report::Opened(Summary { is_extended, ..Rc::unwrap_or_clone(summary) }.into()),
            other => other,
        })
    }

    /// Waits for the table, and gives up if the request was cancelled meanwhile.
    async fn turn(&self, job: &dyn Job) -> Result<MappedMutexGuard<'_, Option<Open>, Open>, Problem> {
        let slot = self.open.lock().await;
        job.pause(Task::Statistics.at(0, 0)).await?;
        if slot.is_none() {
            return Err(Problem::NothingOpen);
        }
        Ok(MutexGuard::map(slot, |slot| slot.as_mut().unwrap_or_else(|| unreachable!("checked above"))))
    }

    async fn replace(
        &self,
        job: &dyn Job,
        load: impl AsyncFnOnce(Option<&Open>) -> Result<(Table, Option<Playground>), Problem>,
    ) -> Result<Report, Problem> {
        let mut slot = self.open.lock().await;
        let (table, playground) = load(slot.as_ref()).await?;
        job.pause(Task::Listing.at(0, 0)).await?;
        self.schema.replace(Some(table.schema.clone()));
        let same_files = slot.take().filter(|open| std::ptr::eq(open.table.source().paths(), table.source().paths()));
        let upkeep = same_files.map(|open| open.upkeep).unwrap_or_default();
        let open = slot.insert(Open { table, latest: None, lab: Lab::default(), upkeep, playground });
        Ok(Report::Opened(open.summary().into()))
    }
}

impl Open {
    fn summary(&self) -> Summary {
        let (table, schema) = (&self.table, &self.table.schema);
        Summary {
            name: table.name.clone(),
            table_name: schema.table_name.clone(),
            delta: table.delta().cloned(),
            files: table.files.len() as u64,
            files_at_hand: table.files_at_hand() as u64,
            withheld_bytes: table.is_withheld.then(|| table.bytes_beside_log()),
            is_extended: false,
            footers_at_hand: (0..table.files.len()).filter(|file| table.has_footer(*file)).count() as u64,
            export: table.export.as_ref().map(|export| export.facts.clone()),
            has_rows: table.has_rows(),
            sample: self.playground.as_ref().map(Playground::facts),
            top_level: Level::top(table),
            bytes: table.files.total_bytes(),
            rows: table.files.total_rows(),
            row_groups: table.row_group_count(),
            columns: schema.columns.iter().map(|column| (column.name(), column.ty)).collect(),
            partition_columns: schema.partition_columns.iter().map(|column| schema[*column].path.join(".")).collect(),
            notices: table.notices.clone(),
        }
    }
}
