//! A statement's logical plan. Each column of each table and each computed value in it is one attribute.

mod analysis;
mod operator;

pub use analysis::{Analysis, OpenedAs, Relation, RelationSource, Subquery};
pub use operator::{Attribute, Attributes, Definition, JoinKind, Operator, Plan, PlanCondition, Root, attributes_of};
