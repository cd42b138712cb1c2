//! Binds a select list: its stars, aliases and generators.

use sqlparser::ast;

use super::expressions::SelectFunctions;
use super::names::Names;
use super::scope::{Scope, ScopeItem};
use super::state::{Resolver, Resolving, path_of};
use crate::model::{Span, shortened};
use crate::sql::built_ins;
use crate::sql::comparison::Comparison;
use crate::sql::plan::Definition;
use crate::sql::syntax::{Node, Syntax};

pub enum SelectEntry {
    /// With its aliases: one or none, or several for a generator.
    Value(Syntax, Vec<String>),
    Star {
        qualifier: Vec<String>,
        except: Vec<String>,
        span: Span,
    },
}

impl SelectEntry {
    pub fn all() -> SelectEntry {
        SelectEntry::Star { qualifier: Vec::new(), except: Vec::new(), span: Span::default() }
    }
}

#[derive(Default)]
pub struct SelectList {
    pub scope: Scope,
    pub computed: Vec<Definition>,
    pub generated: Vec<Definition>,
    /// A generator has columns whose names are not known.
    pub has_unnamed: bool,
}

impl Resolver<'_> {
    pub fn entries(&self, items: &[ast::SelectItem]) -> Resolving<Vec<SelectEntry>> {
        let star = |qualifier, options: &ast::WildcardAdditionalOptions| {
            let except =
                options.opt_except.iter().flat_map(|it| [&it.first_element].into_iter().chain(&it.additional_elements));
            let span = self.parser.span(options.wildcard_token.0.span);
            SelectEntry::Star { qualifier, except: except.map(|name| name.value.clone()).collect(), span }
        };
        let entry = |item: &ast::SelectItem| {
            use ast::SelectItem::*;
            Ok(match item {
                UnnamedExpr(expr) => self.unnamed(self.syntax(expr)?),
                ExprWithAlias { expr, alias } => SelectEntry::Value(self.syntax(expr)?, vec![alias.value.clone()]),
                ExprWithAliases { expr, aliases } => {
                    SelectEntry::Value(self.syntax(expr)?, aliases.iter().map(|alias| alias.value.clone()).collect())
                }
                Wildcard(options) => star(Vec::new(), options),
                QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(name), options) => {
                    star(path_of(name), options)
                }
                QualifiedWildcard(..) => return Err(self.unsupported(".*")),
            })
        };
        items.iter().map(entry).collect()
    }

    /// T-SQL names a column with `alias = value`.
    fn unnamed(&self, syntax: Syntax) -> SelectEntry {
        if let (Node::Compare(Comparison::Equal, sides), true) = (&syntax.node, self.session.rules.is_t_sql)
            && let Node::Name(alias) = &sides[0].node
        {
            return SelectEntry::Value(sides[1].clone(), alias.clone());
        }
        SelectEntry::Value(syntax, Vec::new())
    }

    pub fn select_list(
        &mut self,
        entries: Vec<SelectEntry>,
        columns: Names,
        functions: &mut SelectFunctions,
    ) -> Resolving<SelectList> {
        let mut list = SelectList::default();
        let is_window = |part: &Syntax| matches!(part.node, Node::Window { .. });
        let has_window =
            entries.iter().any(|it| matches!(it, SelectEntry::Value(syntax, _) if syntax.walk().any(is_window)));
        for entry in entries {
            let (syntax, aliases) = match entry {
                SelectEntry::Value(syntax, aliases) => (syntax, aliases),
                SelectEntry::Star { qualifier, except, span } => {
                    let mut star = self.star(&qualifier, span, columns)?;
                    for name in &except {
                        self.column_named(std::slice::from_ref(name), span, Names::of(&star, columns.environment))?;
                        star.0.retain(|item| !item.is_named(name));
                    }
                    list.scope.0.extend(star.0);
                    continue;
                }
            };
            let is_generator = syntax.function().is_some_and(built_ins::is_generator) || aliases.len() > 1;
            let named = syntax.walk().take_while(|part| matches!(part.node, Node::Cast(..) | Node::Name(_))).last();
            let name =
                named.and_then(|part| if let Node::Name(path) = &part.node { path.last().cloned() } else { None });
            let name = aliases.first().cloned().or(name).unwrap_or_else(|| shortened(syntax.span.of(self.text), 40));
            let syntax = self.resolved(syntax, Names { aliases: Some(&list.scope), ..columns }, Some(functions))?;
            let expr = self.binder().bind(&syntax)?;
            if is_generator {
                list.has_unnamed |= aliases.is_empty();
                for name in [&name].into_iter().chain(aliases.iter().skip(1)) {
                    let definition = self.define(name, expr.clone());
                    list.scope.0.push(ScopeItem::column(name, definition.0));
                    list.generated.push(definition);
                }
                continue;
            }
            let source = columns
                .scope
                .0
                .iter()
                .find(|item| item.as_column().is_some_and(|(_, it)| Some(it) == expr.as_column()));
            // An outer query's column is a new attribute here, or it would count as an output of both.
            // So is an alias beside a window: Spark does not see through it to the window's PARTITION BY.
            let is_new =
                (source.is_none() && columns.environment.outer.is_some()) || (has_window && !aliases.is_empty());
            let attribute = match expr.as_column().filter(|_| !is_new) {
                Some(attribute) => attribute,
                None => {
                    list.computed.push(self.define(&name, expr));
                    list.computed[list.computed.len() - 1].0
                }
            };
            let qualifier = source.filter(|it| aliases.is_empty() && it.is_named(&name)).map(|it| it.qualifier.clone());
            list.scope
                .0
                .push(ScopeItem { qualifier: qualifier.unwrap_or_default(), ..ScopeItem::column(&name, attribute) });
        }
        Ok(list)
    }
}
