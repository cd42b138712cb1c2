//! Finds the open table among a query's tables, and the table that each column name belongs to.

use std::slice::from_ref;

use crate::model::{ColumnId, Schema, Span, TableName, same_name};
use crate::sql::bind::{METADATA, resolve_column};
use crate::sql::parser::{Block, Join, JoinKind, Mention};

pub struct Scope<'a> {
    pub block: &'a Block,
    /// The index of the open table in the block's joins.
    pub own: usize,
    pub schema: &'a Schema,
}

fn same(a: &String, b: &String) -> bool {
    same_name(from_ref(a), from_ref(b))
}

impl Join {
    /// Whether it names another table of the lakehouse. `name` is what the open table is called.
    pub fn is_another_table(&self, schema: &Schema, name: &TableName) -> bool {
        let is_another = schema.lakehouse.as_ref().is_some_and(|names| names.is_another(&self.full_name));
        is_another && !name.agrees_with(&self.full_name.0)
    }

    fn is_table(&self, name: &str) -> bool {
        let stem = |name: &str| name.strip_suffix(".parquet").unwrap_or(name).to_owned();
        self.table.as_ref().is_some_and(|table| same(&stem(table), &stem(name)))
    }
}

impl<'a> Scope<'a> {
    /// Finds the open table by name, or else by which columns fit best. Also returns whether the query reads it twice.
    pub fn find(
        blocks: &'a [Block],
        defined: &[String],
        schema: &'a Schema,
        name: &TableName,
    ) -> Option<(Scope<'a>, bool)> {
        let is_stored =
            |join: &Join| join.table.as_ref().is_some_and(|name| !defined.iter().any(|cte| same(cte, name)));
        let all = blocks.iter().flat_map(|block| (0..block.joins.len()).map(move |own| Scope { block, own, schema }));
        let stored: Vec<Scope> =
            all.filter(|scope| is_stored(scope.join()) && !scope.join().is_another_table(schema, name)).collect();
        let is_named = |join: &Join| name.agrees_with(&join.full_name.0) || join.is_table(&schema.folder_name);
        let best = stored.iter().rev().max_by_key(|scope| (is_named(scope.join()), scope.fit()))?;
        let name = best.join().table.as_deref()?;
        Some((Scope { ..*best }, stored.iter().filter(|scope| scope.join().is_table(name)).count() > 1))
    }

    pub fn join(&self) -> &'a Join {
        &self.block.joins[self.own]
    }

    fn fit(&self) -> i64 {
        let points = |Mention { path, star }: &Mention| match self.qualifier(path) {
            _ if *star => 0,
            Some((table, _)) if table != self.own => 0,
            Some(_) if self.column(path).is_none() => -3,
            Some(_) => 2,
            None => i64::from(self.column(path).is_some()),
        };
        self.block.mentions.iter().map(points).sum()
    }

    /// The table that a path starts with, and how many of its parts name that table.
    fn qualifier(&self, path: &[String]) -> Option<(usize, usize)> {
        let qualifiers = &path[..path.len().saturating_sub(1)];
        self.block.joins.iter().enumerate().find_map(|(index, join)| match &join.alias {
            Some(alias) => same(qualifiers.first()?, alias).then_some((index, 1)),
            None => {
                // Qualifiers beyond those in the FROM are a catalog and a schema, unless the first names a struct
                // column.
                let is_struct = || same(&path[0], &METADATA.into()) || self.schema.find(&path[..1]).is_some();
                let names_it = |end: &usize| {
                    join.full_name.agrees_with(&path[..*end]) && (*end <= join.full_name.0.len() || !is_struct())
                };
                Some((index, (1..=qualifiers.len()).find(names_it)?))
            }
        })
    }

    /// The path without its table.
    pub fn bare<'p>(&self, path: &'p [String]) -> &'p [String] {
        &path[self.qualifier(path).map_or(0, |(_, parts)| parts)..]
    }

    /// The open table's column of that name, even if the name refers to another table.
    pub fn column(&self, path: &[String]) -> Option<ColumnId> {
        let bare = self.bare(path);
        self.schema.find(bare.get(..1)?)?;
        resolve_column(self.schema, bare, Span::default()).ok().map(|(column, _)| column)
    }

    /// The index of the table that this column belongs to. `None` if it belongs to another table, but not a known one.
    pub fn owner(&self, path: &[String]) -> Option<usize> {
        let joins = &self.block.joins;
        let others = || (0..joins.len()).filter(|index| *index != self.own);
        let sole_other = others().next().filter(|_| joins.len() == 2);
        // After USING, a bare name means the column of the side that the join keeps.
        let is_the_others = |(index, join): (usize, &Join)| {
            let kept = matches!((join.kind, index == self.own), (JoinKind::Inner, _) | (JoinKind::Right, true))
                || (index > self.own && !matches!(join.kind, JoinKind::Right | JoinKind::Full));
            index >= self.own && !kept && join.using.iter().any(|name| same_name(from_ref(name), path))
        };
        match self.qualifier(path) {
            Some((table, _)) => Some(table),
            // In a subquery, an unknown qualifier is a table of the query around it.
            None if self.block.has_more && path.len() > 1 && self.schema.find(&path[..1]).is_none() => None,
            None if joins.len() == 1 => Some(self.own),
            None if self.column(path).is_none() => sole_other,
            None => match joins.iter().enumerate().find(|join| is_the_others(*join)) {
                Some((_, join)) => sole_other.filter(|_| join.kind != JoinKind::Full),
                // The right side of a semi join shows no column outside its ON, where a bare name would be ambiguous.
                None if matches!(self.join().kind, JoinKind::Semi | JoinKind::Anti) => None,
                None => Some(self.own),
            },
        }
    }

    pub fn is_own(&self, path: &[String]) -> bool {
        self.owner(path) == Some(self.own)
    }

    /// The open table's columns that the block uses. `None` means all of them.
    pub fn selected(&self) -> Option<Vec<ColumnId>> {
        let mut columns = Vec::new();
        for Mention { path, star } in &self.block.mentions {
            let starred = [&path[..], &["*".into()]].concat();
            if *star && (path.is_empty() || self.qualifier(&starred) == Some((self.own, path.len()))) {
                return None;
            }
            columns
                .extend(self.column(path).filter(|_| self.qualifier(path).is_none_or(|(table, _)| table == self.own)));
        }
        columns.sort_unstable();
        columns.dedup();
        Some(columns)
    }
}
