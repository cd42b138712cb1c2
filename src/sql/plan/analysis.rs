//! What the plans of one statement share: its attributes, relations and subqueries.

use std::collections::HashMap;
use std::rc::Rc;

use super::operator::{Attribute, Attributes, Operator, Plan};
use crate::model::{Column, Schema, Span, TableName, Type};
use crate::sql::expr::{Expr, ExprKind};
use crate::sql::session::TimeTravel;
use crate::sql::source::JoinHint;
use crate::sql::syntax::{Ranking, SubqueryKind};

/// Which of the open tables a relation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenedAs {
    /// The table that the question is about.
    This,
    /// Holds an index into the session's other tables.
    Other(usize),
}

#[derive(Clone, Debug)]
pub enum RelationSource {
    Open(OpenedAs, Rc<Schema>),
    NotOpen,
    /// A table function, or some other rows whose columns are not known.
    Generated,
}

/// One mention of a table in a `FROM`.
#[derive(Clone, Debug)]
pub struct Relation {
    pub source: RelationSource,
    pub name: TableName,
    /// The name and the alias.
    pub span: Span,
    pub time_travel: Option<TimeTravel>,
    pub hint: Option<JoinHint>,
    /// One for each column of an open table. Any other relation gets one for each name that may be its column.
    pub attributes: Vec<Attribute>,
    /// Of those names, the ones that can be nothing else.
    pub certain: Attributes,
}

#[derive(Clone, Debug)]
pub struct Subquery {
    pub kind: SubqueryKind,
    pub plan: Plan,
    pub output: Vec<Attribute>,
    /// For `IN`: each value on its left equals a column of the subquery.
    pub equalities: Vec<Expr>,
    /// The attributes of the queries around it that its plan uses.
    pub outer: Attributes,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// Each attribute is a column here, so that expressions bind and simplify as they do on one table.
    pub attributes: Schema,
    /// The fields of each struct attribute.
    pub fields: HashMap<Attribute, Vec<Attribute>>,
    pub relations: Vec<Relation>,
    pub subqueries: Vec<Subquery>,
    /// The attributes that rank rows. Each has the number of its function's operands that are the `PARTITION BY`.
    pub rankings: HashMap<Attribute, (usize, Ranking)>,
}

impl Analysis {
    pub fn add_attribute(&mut self, path: Vec<String>, ty: Type) -> Attribute {
        self.attributes.columns.push(Column::new(path, ty));
        self.attributes.columns.len() - 1
    }

    /// Adds an attribute for each of a table's columns. Any may be NULL after an outer join.
    pub fn add_columns(&mut self, schema: &Schema) -> Vec<Attribute> {
        let (first, mut structs) = (self.attributes.columns.len(), Vec::new());
        for column in &schema.columns {
            let attribute = self.add_attribute(column.path.clone(), column.ty);
            self.attributes.columns[attribute].has_nanoseconds = column.has_nanoseconds;
            structs.truncate(column.path.len() - 1);
            structs.last().into_iter().for_each(|parent| self.fields.entry(*parent).or_default().push(attribute));
            structs.push(attribute);
        }
        self.attributes.composed_columns.extend(schema.composed_columns.iter().map(|column| first + column));
        (first..self.attributes.columns.len()).collect()
    }

    pub fn fields_of(&self, attribute: Attribute) -> &[Attribute] {
        self.fields.get(&attribute).map_or(&[], Vec::as_slice)
    }

    pub fn column(&self, attribute: Attribute, span: Span) -> Expr {
        Expr { kind: ExprKind::Column(attribute), operands: Vec::new(), ty: self.attributes[attribute].ty, span }
    }

    /// Every attribute that comes from somewhere in the plan.
    pub fn output(&self, plan: &Plan) -> Attributes {
        let mut attributes = Attributes::new();
        for Plan { operator, .. } in plan.walk() {
            match operator {
                Operator::Relation(relation) | Operator::Scan { relation, .. } => {
                    attributes.extend(&self.relations[*relation].attributes);
                }
                Operator::Values { output, .. } | Operator::Union { output, .. } => attributes.extend(output),
                _ => attributes.extend(operator.definitions().iter().map(|(attribute, _)| attribute)),
            }
        }
        attributes
    }

    /// The attributes that the plan uses, and that come from a query around it.
    pub fn outer_references(&self, plan: &Plan) -> Attributes {
        &plan.references() - &self.output(plan)
    }

    pub fn relations_in<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = &'a Relation> {
        plan.walk().filter_map(|plan| match plan.operator {
            Operator::Relation(relation) | Operator::Scan { relation, .. } => Some(&self.relations[relation]),
            _ => None,
        })
    }
}
