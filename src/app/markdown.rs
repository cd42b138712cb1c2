//! Writes the findings of every view as a Markdown report, in the page's own sentences.

use skipmap::lakehouse::{ColumnSet, MaintenancePlan};
use skipmap::layout::LayoutOutcome;
use skipmap::maintenance::DeleteGroup;
use skipmap::model::Error;
use skipmap::platform::{Command, CommandLanguage, QueryEngine};
use skipmap::protocol::{
    Health, LakehouseRequest, Layouts, Overview, OverviewChoices, Report, Skipping, Snapshots, TableRequest,
    TableSummary, Timeline, WorkloadReport,
};

use skipmap::sql::parameter_names;

use crate::page::Page;
use crate::state::State;
use crate::text::{Text, code, markdown, strong};

struct Document<'a> {
    markdown: String,
    text: Text,
    state: &'a State,
    table: &'a TableSummary,
}

pub async fn write(page: &Page, address: &str) -> Result<String, Error> {
    let (state, text) = (&*page.state, page.text());
    let table = state.table.as_deref().ok_or(Error::NothingOpen)?;
    let mut document = Document { markdown: String::new(), text, state, table };
    let format = table.format.name();
    let version = table
        .versions
        .as_ref()
        .map_or(format.into(), |versions| format!("{format}, {} {}", text.version(), versions.current));
    document.line("# ", &format!("Skipmap: {}", code(&table.name)));
    document.line("\n", &format!("{version} · {}", text.table_facts(table)));
    table.notices.iter().for_each(|notice| document.line("\n> ", &text.notice(notice)));
    let is_filtered = !state.query.predicate.trim().is_empty();
    let requests = [
        is_filtered.then(|| state.skipping_request()),
        is_filtered.then(|| TableRequest::RunTime(state.query.clone())),
        (is_filtered && state.query.engine == QueryEngine::Spark).then(|| state.hints_request()),
        (!state.layout_state.layouts.is_empty()).then(|| state.layouts_request()),
        Some(state.health_request(0)),
        table.versions.as_ref().map(|_| state.history_request()),
    ];
    for request in requests.into_iter().flatten() {
        match page.opener.ask(request).await {
            Ok(report) => document.section(&report),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => document.line("\n> ", &text.error(&error)),
        }
    }
    if let Report::Workload(report) = page.opener.ask(state.workload_request()).await? {
        document.workload(&report);
    }
    Ok(format!("{}\n[{}](<{address}>)\n", document.markdown, text.open_in_skipmap()))
}

/// The Lakehouse view, with all its tables and all the steps of its plan.
pub async fn of_lakehouse(page: &Page) -> Result<String, Error> {
    let (state, text, table) = (&*page.state, page.text(), &TableSummary::default());
    let (mut document, mut plan) = (Document { markdown: String::new(), text, state, table }, None);
    for columns in ColumnSet::ALL {
        let (sort, search, starts) = Default::default();
        let choices = OverviewChoices { columns, sort, search, starts, ..state.overview_choices.clone() };
        let request = LakehouseRequest::Overview(choices.clone(), state.query.settings.clone());
        let Report::Overview(overview) = page.opener.ask(request).await? else { return Err(Error::Crashed) };
        if plan.replace(overview.clone()).is_none() {
            document.line("# ", &text.overview_headline(&overview));
            text.overview_facts(&overview).iter().for_each(|fact| document.line("\n", fact));
        }
        if columns != ColumnSet::Changes || overview.changes.is_some() {
            document.line("\n## ", &text.column_set(columns));
            document.line("\n", &text.column_set_help(&choices, &overview));
            document.tables(&overview);
        }
    }
    plan.iter().for_each(|overview| document.plan(&overview.plan));
    Ok(document.markdown)
}

impl Document<'_> {
    fn line(&mut self, start: &str, sentence: &str) {
        self.markdown += &format!("{start}{}\n", markdown(sentence));
    }

    fn block(&mut self, language: &str, code: &str) {
        let fence = "`".repeat(3 + code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0));
        self.markdown += &format!("\n{fence}{language}\n{code}\n{fence}\n");
    }

    fn command(&mut self, command: &Command) {
        let language = match command.language {
            CommandLanguage::Sql => "sql",
            CommandLanguage::Python => "python",
            CommandLanguage::Scala => "scala",
        };
        self.block(language, &command.code);
    }

    fn section(&mut self, report: &Report) {
        match report {
            Report::Skipping(report) => self.skipping(report),
            Report::Snapshots(report) => self.cleanup(report),
            Report::RunTime(report) => {
                let pruning = (self.text.dynamic_heading(), self.text.dynamic_pruning(report));
                let writes = Vec::from_iter(report.writes.iter().map(|write| self.text.write_cost(write)));
                for (heading, sentences) in [pruning].into_iter().chain(writes).filter(|(_, it)| !it.is_empty()) {
                    self.line("\n### ", &heading);
                    sentences.iter().for_each(|sentence| self.line("\n", sentence));
                }
            }
            Report::Hints(report) => {
                for (hint, gain) in &report.hints {
                    let ((title, advice), gain) = (self.text.hint(hint), self.text.gain(*gain, report.now));
                    self.line("\n### ", &title);
                    self.line("\n", &format!("{advice} {}", gain.unwrap_or_default()));
                    hint.commands().iter().for_each(|command| self.command(command));
                }
            }
            Report::Layouts(report) => self.layouts(report),
            Report::Health(report) => self.health(report),
            Report::History(report) => self.vacuum(report),
            _ => {}
        }
    }

    fn skipping(&mut self, report: &Skipping) {
        let (text, query, table) = (self.text, &self.state.query, self.table);
        self.line("\n## ", &text.headline(report, table));
        self.block("sql", &query.predicate);
        let statement = &report.statement;
        if statement.scans.is_empty() {
            return;
        }
        let mut remarks = vec![text.basis(report, query)];
        remarks.extend(statement.assumed.iter().map(|name| text.assumed_name(&code(name), &code(&table.name))));
        let values = parameter_names(&query.predicate)
            .into_iter()
            .filter_map(|name| query.settings.parameters.get_key_value(&name));
        remarks.extend(values.map(|(name, value)| format!("{} = {}", code(name), code(value))));
        remarks.extend(
            statement.scans.iter().filter(|_| statement.scans.len() > 1).map(|scan| text.scan_summary(scan).join(": ")),
        );
        remarks.extend(table.export.as_ref().map(|export| text.export_limits(export, table)));
        remarks.extend(report.caveats.iter().map(|end| text.caveat(end)));
        remarks.extend(text.unproven(report).filter(|_| report.engine == QueryEngine::Spark));
        let trusts_bounds = query.settings.assume_no_nan || report.engine == QueryEngine::Spark;
        remarks.extend(
            report
                .verified
                .iter()
                .flat_map(|it| &it.violations)
                .map(|violation| text.violation(violation, trusts_bounds)),
        );
        remarks.iter().for_each(|remark| self.line("\n", remark));
        self.markdown += "\n";
        for step in &report.funnel {
            self.line("- ", &format!("{}: {}", strong(&text.stage(step.stage)), text.step(step, table)));
        }
    }

    fn layouts(&mut self, report: &Layouts) {
        let (text, is_searched) = (self.text, self.state.layout_state.is_searched_for(&self.state.search_inputs()));
        self.line("\n## ", &text.verdict_sentence(report, self.table, is_searched));
        self.line("\n", &text.verdict_reasons(report, self.table, is_searched));
        text.cost_details(report)
            .iter()
            .for_each(|details| self.line("\n", &format!("{} {details}", text.by_bounds_alone())));
        report.declined.iter().for_each(|cause| self.line("\n", &text.error(cause)));
        self.line("\n", &text.layout_basis(report, self.table));
        self.outcome(text.as_it_is(), &report.now, report);
        for (layout, outcome) in &report.tried {
            match outcome {
                Ok(outcome) => self.outcome(code(layout), outcome, report),
                Err(error) => self.line("\n- ", &format!("{}: {}", code(layout), text.error(error))),
            }
        }
        self.line("\n", &format!("{}: {}", text.cost(), text.cost_help()));
        let selected = report.detail.selection.layout.and_then(|index| report.tried.get(index));
        if let (Some((layout, _)), Some(ddl)) = (selected, &report.detail.ddl) {
            self.line("\n### ", &format!("{}: {}", text.how_to_get_it(), code(layout)));
            self.command(&ddl.command);
            text.ddl_notes(ddl).iter().for_each(|note| self.line("\n", note));
        }
    }

    fn outcome(&mut self, name: String, outcome: &LayoutOutcome, report: &Layouts) {
        let text = self.text;
        let warning = text.warning(outcome).map(|warning| format!(" ({warning})")).unwrap_or_default();
        self.line("\n- ", &format!("{name}{warning}. {} {}", text.cost(), text.short_bytes(outcome.cost)));
        for (query, facts) in report.queries.iter().enumerate() {
            self.line("  - ", &format!("{}{}", code(&facts.query.sql), text.reads_files(outcome, query)));
        }
    }

    fn table_row(&mut self, cells: Vec<String>) {
        // Within a table, a bar ends the cell even inside code.
        let cell = |sentence: &String| format!("| {} ", markdown(sentence).replace("\\|", "|").replace('|', "\\|"));
        self.markdown += &(String::from_iter(cells.iter().map(cell)) + "|\n");
    }

    fn tables(&mut self, overview: &Overview) {
        let (text, columns) = (self.text, || overview.columns.iter().copied());
        self.markdown += "\n";
        self.table_row(
            [text.table_and_findings()].into_iter().chain(columns().map(|it| text.lakehouse_column(it))).collect(),
        );
        self.markdown += &format!("|---|{}\n", "--:|".repeat(overview.columns.len()));
        for row in &overview.rows {
            let remark = row.figures.as_ref().map_or_else(|error| text.error(error), |_| text.row_findings(row));
            let figures =
                columns().zip(row.figures.iter().flatten()).map(|(column, it)| text.lakehouse_cell(column, *it));
            self.table_row([format!("{} {remark}", code(&row.name))].into_iter().chain(figures).collect());
        }
    }

    fn plan(&mut self, plan: &MaintenancePlan) {
        let text = self.text;
        self.line("\n## ", &format!("{}: {}", text.maintenance_plan(), text.platform_name(self.state.platform())));
        self.line("\n", &text.plan_totals(plan));
        for step in &plan.steps {
            let sentences = format!("{} {}", text.plan_step(step), text.step_caution(step).unwrap_or_default());
            self.line(if step.is_ticked { "\n- [x] " } else { "\n- [ ] " }, &sentences);
        }
        plan.script.iter().for_each(|command| self.command(command));
    }

    fn workload(&mut self, report: &WorkloadReport) {
        let text = self.text;
        if !self.state.has_imported_workload() {
            return;
        }
        self.line("\n## ", &text.workload_headline(report, true));
        text.workload_facts(report).iter().for_each(|fact| self.line("\n", fact));
        self.line("\n", &text.workload_basis(report));
        for (_, shape, _) in report.shapes.iter().filter(|(_, shape, _)| shape.cause.is_some()) {
            let figures = [
                (text.workload_runs(), text.number(shape.runs)),
                (text.workload_read(), text.short_bytes(shape.read.bytes)),
                (text.workload_avoidable(), text.short_bytes(shape.avoidable)),
            ];
            let figures = String::from_iter(figures.map(|(name, figure)| format!("{name}: {figure}. ")));
            self.block("sql", &shape.example);
            self.line("\n", &(figures + &String::from_iter(shape.cause.iter().map(|it| text.waste_cause(it)))));
        }
    }

    fn health(&mut self, health: &Health) {
        let text = self.text;
        self.line("\n## ", &text.health_headline(health.findings.len()));
        self.line("\n", &text.health_basis(health, self.table));
        for finding in &health.findings {
            let (found, advice) = text.health_finding(finding, health, self.table);
            self.line("\n- ", &format!("{found} {advice}"));
            finding.commands().iter().for_each(|command| self.command(command));
        }
    }

    fn cleanup(&mut self, report: &Snapshots) {
        let text = self.text;
        let cleanup = match &report.cleanup {
            Ok(cleanup) => cleanup,
            Err(error) => return self.line("\n> ", &text.cleanup_error(error)),
        };
        self.line("\n## ", &text.cleanup_headline(cleanup));
        let facts = [text.cleanup_effect(cleanup, report.count), text.cleanup_basis(cleanup, &report.metadata_file)];
        facts.into_iter().chain(text.cleanup_risks(cleanup)).for_each(|sentence| self.line("\n", &sentence));
        cleanup.commands.iter().for_each(|command| self.command(command));
    }

    fn vacuum(&mut self, report: &Timeline) {
        let (text, state) = (self.text, self.state);
        let vacuum_summary = match &report.vacuum_summary {
            Ok(vacuum_summary) => vacuum_summary,
            Err(error) => return self.line("\n## VACUUM\n\n", &text.vacuum_error(error)),
        };
        self.line("\n## ", &text.vacuum_headline(vacuum_summary));

        let cautions = vacuum_summary
            .cautions
            .iter()
            .map(|caution| text.vacuum_caution(caution, vacuum_summary, state.confirmed_platform));
        for sentence in
            [text.vacuum_summary(vacuum_summary), text.vacuum_basis(vacuum_summary)].into_iter().chain(cautions)
        {
            self.line("\n", &sentence);
        }
        for entry in &report.entries[DeleteGroup::Risky as usize] {
            self.line(
                "\n- ",
                &format!(
                    "{}: {}",
                    code(&entry.path),
                    entry.risk.map(|risk| text.vacuum_risk(risk)).unwrap_or_default()
                ),
            );
        }
        for (number, step) in (1..).zip(&vacuum_summary.steps) {
            self.line(&format!("\n{number}. "), &text.vacuum_step(step.kind));
            self.command(if state.history_state.in_python { &step.python } else { &step.sql });
        }
    }
}
