//! Finds the attribute that a column's name stands for, in Spark's order: the query's tables, its aliases, and then
//! the queries around it.

use super::scope::{Scope, ScopeColumns, is_same};
use super::state::{Environment, Resolver, Resolving};
use crate::model::{ParseError, ParseErrorKind, Span, Type, same_name};
use crate::sql::bind::{MAX_QUALIFIERS, no_column};
use crate::sql::built_ins::UNKNOWN_COLUMN;
use crate::sql::expr::Expr;
use crate::sql::plan::Attribute;

/// What one clause can name.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub scope: &'a Scope,
    /// The select list, in the clauses that can name its aliases.
    pub aliases: Option<&'a Scope>,
    /// If set, an alias wins over any column of the same name but these.
    pub aliases_win_except: Option<&'a [Attribute]>,
    pub environment: Environment<'a>,
}

impl<'a> Names<'a> {
    pub fn of(scope: &'a Scope, environment: Environment<'a>) -> Names<'a> {
        Names { scope, aliases: None, aliases_win_except: None, environment }
    }
}

/// The lengths of qualifier that a path may start with, the longest first.
fn qualifier_lengths(path: &[String]) -> impl Iterator<Item = usize> {
    (0..path.len().min(MAX_QUALIFIERS + 1)).rev()
}

impl Resolver<'_> {
    pub fn column_named(&mut self, path: &[String], span: Span, names: Names) -> Resolving<Expr> {
        let alias =
            names.aliases.and_then(|aliases| self.known_column(aliases, path, span).ok()?).map(|(alias, _)| alias);
        let known = self.known_column(names.scope, path, span);
        if let (Some(alias), Some(except)) = (&alias, names.aliases_win_except) {
            let attribute = known.as_ref().ok().and_then(|known| known.as_ref()?.0.as_column());
            if attribute.is_none_or(|attribute| !except.contains(&attribute)) {
                return Ok(alias.clone());
            }
        }
        if let Some((column, _)) = known? {
            return Ok(column);
        }
        let mut bare = qualifier_lengths(path).map(|length| &path[length..]);
        if let Some(built_in) = bare.find_map(|bare| self.binder().built_in_name(bare, span)) {
            return built_in;
        }
        // A variable's value is not followed, so it skips nothing.
        if let [name] = path
            && self.variables.iter().any(|variable| is_same(variable, name))
        {
            return Ok(self.binder().unknown(Vec::new(), Type::Other, span));
        }
        // A table that is not open may have the column, so the search goes on and the name may stand for either.
        let (mut unknown, is_qualified) = unknown_owners(names.scope, path);
        let mut found = alias.filter(|_| !is_qualified);
        let mut outer = names.environment.outer.filter(|_| !is_qualified);
        while let Some(query) = outer.filter(|_| found.is_none()) {
            let known = match self.known_column(query.scope, path, span) {
                // The statement is valid only if a nearer table has the column.
                Err(_) if !unknown.is_empty() => break,
                known => known?,
            };
            let (owners, has_qualifier) = unknown_owners(query.scope, path);
            let is_qualified = known.as_ref().map_or(has_qualifier, |(_, length)| *length > 0);
            unknown.retain(|_| !is_qualified);
            unknown.extend(owners.into_iter().filter(|_| known.is_none()));
            (found, outer) = (known.map(|(column, _)| column), query.next.filter(|_| !is_qualified));
        }
        let is_certain = unknown.len() == 1 && found.is_none();
        let unknown = unknown.into_iter().map(|(relation, bare)| self.unknown_column(relation, bare, is_certain, span));
        match <[Expr; 1]>::try_from(Vec::from_iter(unknown.chain(found))) {
            Ok([only]) => Ok(only),
            Err(none) if none.is_empty() => Err(self.missing(path, span, names.scope)),
            Err(several) => Ok(self.opaque("either", several)),
        }
    }

    /// The column, and how many parts of the path qualify it.
    fn known_column(&self, scope: &Scope, path: &[String], span: Span) -> Resolving<Option<(Expr, usize)>> {
        for length in qualifier_lengths(path) {
            let (qualifier, name) = (&path[..length], &path[length]);
            let reached = scope.0.iter().filter(|item| item.is_named(name) && item.is_reached_by(qualifier));
            let mut found = Vec::from_iter(reached.filter_map(|item| item.as_column()));
            // A file may have two names that differ only in case.
            if found.iter().any(|(own, _)| *own == name) {
                found.retain(|(own, _)| *own == name);
            }
            let Some((_, attribute)) = found.first() else { continue };
            if found.iter().any(|(_, other)| other != attribute) {
                return Err(ParseErrorKind::AmbiguousColumn(path.join(".")).at(span));
            }
            if let Some(field) = self.field(*attribute, &path[length + 1..], span) {
                return Ok(Some((field, length)));
            }
        }
        Ok(None)
    }

    fn field(&self, attribute: Attribute, path: &[String], span: Span) -> Option<Expr> {
        let (column, fields) = (self.analysis.column(attribute, span), self.analysis.fields_of(attribute));
        let Some((name, rest)) = path.split_first() else { return Some(column) };
        let has_name =
            |field: &&Attribute| self.analysis.attributes[**field].path.last().is_some_and(|it| is_same(it, name));
        match fields.iter().find(has_name) {
            Some(field) => self.field(*field, rest, span),
            None if fields.is_empty() && !column.ty.is_ordered() => {
                Some(self.binder().unknown(vec![column], Type::Other, span))
            }
            None => None,
        }
    }

    fn unknown_column(&mut self, relation: usize, path: &[String], is_certain: bool, span: Span) -> Expr {
        let analysis = &mut self.analysis;
        let mut mentioned = analysis.relations[relation].attributes.iter().copied();
        let attribute = mentioned.find(|it| same_name(&analysis.attributes[*it].path, path)).unwrap_or_else(|| {
            let attribute = analysis.add_attribute(path.to_vec(), Type::Other);
            analysis.relations[relation].attributes.push(attribute);
            attribute
        });
        analysis.relations[relation].certain.extend(is_certain.then_some(attribute));
        self.opaque(UNKNOWN_COLUMN, vec![self.analysis.column(attribute, span)])
    }

    fn missing(&self, path: &[String], span: Span, scope: &Scope) -> ParseError {
        let qualifies = |length: &usize| scope.0.iter().any(|item| item.is_reached_by(&path[..*length]));
        let (qualifier, bare) = path.split_at(qualifier_lengths(path).find(qualifies).unwrap_or(0));
        let reached = scope.0.iter().filter(|item| item.is_reached_by(qualifier)).filter_map(|item| item.as_column());
        let mut paths = Vec::from_iter(reached.map(|(name, attribute)| (vec![name.clone()], attribute)));
        let mut next = 0;
        while let Some((path, attribute)) = paths.get(next).cloned() {
            let with_path = |field: &Attribute| {
                (path.iter().chain(self.analysis.attributes[*field].path.last()).cloned().collect(), *field)
            };
            paths.extend(self.analysis.fields_of(attribute).iter().map(with_path));
            next += 1;
        }
        no_column(bare, paths.iter().map(|(path, _)| &path[..])).at(span)
    }
}

/// The relations with unknown columns that the path may name, each with the rest of the path, and whether by a qualifier.
fn unknown_owners<'p>(scope: &Scope, path: &'p [String]) -> (Vec<(usize, &'p [String])>, bool) {
    for length in qualifier_lengths(path) {
        let mut reached = scope.0.iter().filter(|item| item.is_reached_by(&path[..length])).peekable();
        if reached.peek().is_some() {
            let owners = reached.filter_map(|item| match item.columns {
                ScopeColumns::AllOf(relation) => Some((relation, &path[length..])),
                ScopeColumns::One(..) => None,
            });
            let owners = Vec::from_iter(owners);
            let is_qualified = length > 0 && !owners.is_empty();
            return (owners, is_qualified);
        }
    }
    (Vec::new(), false)
}
