//! The columns that a clause can name.

use std::slice::from_ref;

use crate::model::{TableName, same_name};
use crate::sql::plan::Attribute;

#[derive(Clone, Debug, Default)]
pub struct Scope(pub Vec<ScopeItem>);

#[derive(Clone, Debug)]
pub struct ScopeItem {
    /// The alias, or else the name, of the table that it comes from.
    pub qualifier: TableName,
    pub columns: ScopeColumns,
    /// Only a qualified name reaches it, as for the right side's key after `USING`.
    pub is_hidden: bool,
}

#[derive(Clone, Debug)]
pub enum ScopeColumns {
    One(String, Attribute),
    /// All the columns of a relation whose columns are not known.
    AllOf(usize),
}

pub fn is_same(a: &String, b: &String) -> bool {
    same_name(from_ref(a), from_ref(b))
}

impl ScopeItem {
    pub fn column(name: &str, attribute: Attribute) -> ScopeItem {
        let columns = ScopeColumns::One(name.into(), attribute);
        ScopeItem { qualifier: TableName::default(), columns, is_hidden: false }
    }

    pub fn columns_of(relation: usize) -> ScopeItem {
        ScopeItem { qualifier: TableName::default(), columns: ScopeColumns::AllOf(relation), is_hidden: false }
    }

    pub fn as_column(&self) -> Option<(&String, Attribute)> {
        if let ScopeColumns::One(name, attribute) = &self.columns { Some((name, *attribute)) } else { None }
    }

    pub fn is_named(&self, name: &String) -> bool {
        self.as_column().is_some_and(|(own, _)| is_same(own, name))
    }

    /// Whether a name with this qualifier, which may be empty, can reach it.
    pub fn is_reached_by(&self, qualifier: &[String]) -> bool {
        if qualifier.is_empty() { !self.is_hidden } else { self.qualifier.agrees_with(qualifier) }
    }
}

impl Scope {
    pub fn visible(&self) -> impl Iterator<Item = &ScopeItem> {
        self.0.iter().filter(|item| !item.is_hidden)
    }

    /// The attributes of `*`, as far as they are known.
    pub fn attributes(&self) -> impl Iterator<Item = Attribute> {
        self.visible().filter_map(|item| Some(item.as_column()?.1))
    }

    pub fn has_unknown_columns(&self) -> bool {
        self.visible().any(|item| item.as_column().is_none())
    }

    pub fn qualified(&self, qualifier: &TableName) -> Scope {
        Scope(self.visible().map(|item| ScopeItem { qualifier: qualifier.clone(), ..item.clone() }).collect())
    }

    pub fn hide(&mut self, name: &String) {
        self.0.iter_mut().for_each(|item| item.is_hidden |= item.is_named(name));
    }

    pub fn and(&self, other: &Scope) -> Scope {
        Scope([&self.0[..], &other.0].concat())
    }
}
