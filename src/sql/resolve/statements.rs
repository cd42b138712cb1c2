//! Plans each statement of a text, or a bare condition that holds a subquery.

use std::ops::Range;

use super::dml::Dml;
use super::names::Names;
use super::script::{ScriptEntry, entries, variables};
use super::state::{CreatedView, Environment, NamedPlan, Resolver, Resolving};
use crate::model::{Span, TableName, shortened};
use crate::sql::caveat::Caveat;
use crate::sql::parser::parse_condition;
use crate::sql::plan::{Analysis, Root};

pub struct ResolvedText {
    pub analysis: Analysis,
    pub queries: Vec<Root>,
    pub dml: Vec<Dml>,
    /// Each table that a statement writes, and the number of relations that are read up to the end of that statement.
    pub written: Vec<(TableName, usize)>,
    pub caveats: Vec<Caveat>,
}

impl Resolver<'_> {
    pub fn not_judged(&mut self, tokens: Range<usize>) {
        let tokens = &self.parser.source.tokens[tokens];
        let span = tokens.iter().map(|token| token.span).reduce(Span::to).unwrap_or_default();
        self.caveats.push(Caveat::NotJudged(shortened(span.of(self.text), 60)));
    }

    /// A bare condition is about the table that `own_name` names.
    pub fn statements(mut self, own_name: &TableName) -> Resolving<ResolvedText> {
        let (parser, environment) = (self.parser, Environment::default());
        let (mut queries, mut all_dml, mut all_written) = (Vec::new(), Vec::new(), Vec::new());
        let root = |NamedPlan { plan, scope }: NamedPlan| (plan, scope.attributes().collect());
        let is_statement = parser.source.is_statement();
        self.variables = variables(&parser.source.tokens);
        if let Some(condition) = if is_statement { None } else { parse_condition(&parser.source)? } {
            let placeholder = TableName(vec![TableName::PLACEHOLDER.into()]);
            let table = self.table(placeholder, Span::default(), None, environment)?;
            let NamedPlan { plan, scope } = self.aliased(table, own_name.clone(), &[], Span::default())?;
            let condition = self.bind_condition(condition, Names::of(&scope, environment))?;
            queries.push(root(NamedPlan { plan: plan.filtered(self.conditions(condition)), scope }));
        }
        for entry in entries(&parser.source.tokens).into_iter().filter(|_| is_statement) {
            match entry {
                ScriptEntry::NotJudged(tokens) => self.not_judged(tokens),
                ScriptEntry::View { name, columns, query } => {
                    self.views.push(CreatedView { name, columns, query, is_used: false })
                }
                ScriptEntry::Query { tokens, except, mut written } => {
                    let query = parser.query(tokens, except)?;
                    self.with_ctes(&query, environment, |resolver, environment| {
                        match resolver.dml(&query.body, environment)? {
                            Some(dml) => {
                                written = resolver
                                    .analysis
                                    .relations_in(&dml.target.0)
                                    .next()
                                    .map(|target| target.name.clone());
                                all_dml.push(dml);
                            }
                            None => queries.push(root(
                                resolver.nested_query(|resolver| resolver.query_body(&query, environment))?,
                            )),
                        }
                        Ok(())
                    })?;
                    all_written.extend(written.map(|name| (name, self.analysis.relations.len())));
                }
            }
        }
        // A view that no statement reads is judged as a query of all its rows.
        for index in (0..self.views.len()).rev() {
            if !self.views[index].is_used {
                queries.push(root(self.view(index, Span::default())?));
            }
        }
        Ok(ResolvedText { analysis: self.analysis, queries, dml: all_dml, written: all_written, caveats: self.caveats })
    }
}
