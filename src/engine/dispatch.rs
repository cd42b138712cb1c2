//! The one entry point of the engine, for the views and for scripts alike.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;

use super::catalog::{Catalog, CatalogEntry};
use super::context::{Context, TableMetadata};
use super::layouts::check_queries;
use super::maintenance::footer;
use super::open_table::OpenTable;
use super::opening::CatalogLoader;
use super::statement_result::StatementResult;
use super::time_travel::EarlierVersions;
use crate::model::{Error, Task};
use crate::protocol::{CheckRequest, OpenRequest, Report, Request, TableRequest, ValidPredicate};
use crate::pruning::PruningPlan;
use crate::samples::Playground;
use crate::sql::{Layout, Statement, version_clause, version_in};

#[derive(Default)]
pub struct Engine {
    /// The lock makes requests run one at a time.
    catalog: Mutex<Catalog>,
    /// Outside the lock, so that typed text is checked while a long job runs.
    all_metadata: RefCell<Rc<[TableMetadata]>>,
    last_id: Cell<u32>,
}

impl Engine {
    /// Keeps at most `bytes` of the tables that are not in use.
    pub fn with_budget(bytes: u64) -> Engine {
        Engine { catalog: Mutex::new(Catalog::with_budget(bytes)), ..Engine::default() }
    }

    /// A request that fails, or is cancelled, leaves open whatever was open.
    pub async fn answer(&self, request: Request, context: Context<'_>) -> Result<Report, Error> {
        match request {
            Request::Check(check) => {
                let all_metadata = self.all_metadata.borrow().clone();
                self.check(check, Context { all_metadata: &all_metadata, ..context }).await
            }
            Request::Open(request) => {
                let catalog = &mut *self.catalog.lock().await;
                let mut opener = CatalogLoader { catalog, last_id: &self.last_id, context };
                let files = || context.files.ok_or(Error::NoTableFound);
                let report = match request {
                    OpenRequest::Files => opener.files(files()?, None, false).await,
                    OpenRequest::AddOrOpen { version } => opener.add_or_open(files()?, version).await,
                    OpenRequest::Sample(recipe) => opener.sample(recipe).await,
                    OpenRequest::Table { version } => opener.table(version).await,
                    OpenRequest::DataFiles => opener.data_files().await,
                };
                self.all_metadata.replace(catalog.all_metadata().into());
                report
            }
            Request::Table(request) => {
                let mut catalog = self.catalog.lock().await;
                // It may have been cancelled while it waited.
                context.job.pause(Task::Statistics.at(0, 0)).await?;
                let all_metadata = self.all_metadata.borrow().clone();
                let (open, others) = catalog.table_and_others(context.table, context.job).await?;
                let report =
                    about_table(open, others, request, Context { all_metadata: &all_metadata, ..context }).await;
                catalog.keep_to_budget();
                report
            }
        }
    }

    async fn check(&self, check: CheckRequest, context: Context<'_>) -> Result<Report, Error> {
        let schema = &context.metadata()?.schema;
        Ok(match check {
            CheckRequest::Predicate(text, settings) => {
                let session = context.session(&settings)?;
                // Only an earlier version needs the table itself, and so waits for its turn.
                let statement = if Statement::time_travel(&text, schema, &session).is_empty() {
                    Statement::parse(&text, schema, session)?
                } else {
                    let mut catalog = self.catalog.lock().await;
                    let table = &catalog.table(context.table, context.job).await?.table;
                    EarlierVersions::default().parse(&text, &settings, table, context).await?
                };
                let own = statement
                    .own_scans()
                    .into_iter()
                    .map(|scan| &statement.scans[scan])
                    .filter(|scan| scan.time_travel.is_none());
                let mut inert =
                    Vec::from_iter(own.flat_map(|scan| PruningPlan::new(&scan.predicate, schema).cannot_skip));
                inert.retain(|span| span.end <= text.len());
                inert.sort_by_key(|span| span.start);
                inert.dedup();
                Report::PredicateChecked(ValidPredicate {
                    inert,
                    other_tables: context.other_tables_of(&statement),
                    fuller_name: statement.fuller_name,
                })
            }
            CheckRequest::Layout(text) => Report::LayoutChecked(match version_in(&text) {
                Some(version) => version_clause(version),
                None => Layout::parse(&text, schema)?.sql(schema),
            }),
            CheckRequest::Queries(text, settings) => {
                Report::QueriesChecked(check_queries(&text, &settings, schema, context)?)
            }
        })
    }
}

async fn about_table(
    open: &mut OpenTable,
    others: &mut [CatalogEntry],
    request: TableRequest,
    context: Context<'_>,
) -> Result<Report, Error> {
    Ok(match request {
        TableRequest::ZipSample => {
            Report::File(open.playground.as_ref().ok_or(Error::NothingOpen)?.zipped(context.now)?.into())
        }
        // The byte-order mark makes Excel read it as UTF-8.
        TableRequest::Csv(csv_table) => {
            Report::File(format!("\u{FEFF}{}", open.csv(csv_table, context).await?).into_bytes().into())
        }
        TableRequest::Skipping { query, focus, order, most_rows } => {
            Report::Skipping(open.skipping(&query, &focus, order, most_rows, context).await?.into())
        }
        TableRequest::Explain { query, focus, container } => {
            Report::Reason(open.explain(&query, &focus, container, context).await?.into())
        }
        TableRequest::Hints(query, scan) => Report::Hints(open.hints(&query, scan, context).await?.into()),
        TableRequest::RunTime(query) => {
            let result = StatementResult::to(&query, &mut open.latest, &mut open.table, context).await?;
            Report::RunTime(result.run_time(&mut open.table, others, false, context).await?.into())
        }
        TableRequest::List { query, focus, sort, start, count } => {
            Report::Listing(open.list(&query, &focus, sort, start..start.saturating_add(count), context).await?.into())
        }
        TableRequest::Layouts { question, layouts, selection, most_rows } => {
            Report::Layouts(open.layouts(&question, layouts, selection, most_rows, context).await?.into())
        }
        TableRequest::Suggest(question) => Report::Suggestions(open.suggest(&question, context).await?),
        TableRequest::History(question) => {
            Report::History(open.maintenance.timeline(&open.table, &question, context).await?.into())
        }
        TableRequest::Health { name, platform, first_column } => {
            let sample_sizes = open.playground.as_ref().map(Playground::sizes);
            Report::Health(
                open.maintenance
                    .health(&mut open.table, &name, platform, sample_sizes, first_column, context)
                    .await?
                    .into(),
            )
        }
        TableRequest::Footer(index) => Report::Footer(footer(&mut open.table, index, context.job).await?.into()),
        TableRequest::Scan(arguments) => Report::Scan(open.scan(arguments, others, context).await?.into()),
        TableRequest::Advise(arguments) => Report::Advise(open.advise(arguments, context).await?),
        TableRequest::Simulate(arguments) => Report::Simulate(open.simulate(arguments, context).await?),
        TableRequest::Vacuum(arguments) => Report::Vacuum(open.vacuum(arguments, context).await?),
    })
}
