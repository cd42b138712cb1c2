//! The operators of a logical plan.

use std::collections::BTreeSet;

use crate::model::{ColumnId, Span};
use crate::sql::expr::{Expr, ExprKind, Opaque};

/// A position in the statement's list of attributes, which expressions use as their column.
pub type Attribute = ColumnId;
pub type Attributes = BTreeSet<Attribute>;
pub type Definition = (Attribute, Expr);

#[derive(Clone, Debug)]
pub struct Plan {
    pub operator: Operator,
    pub inputs: Vec<Plan>,
}

/// A plan whose result is used, and the attributes that are.
pub type Root = (Plan, Attributes);

/// An operator with one input passes on all of its attributes, besides those that it defines.
#[derive(Clone, Debug)]
pub enum Operator {
    /// Holds an index into the statement's relations.
    Relation(usize),
    /// What a relation and the filter above it become once filters are pushed. `scan` indexes the statement's scans.
    Scan {
        relation: usize,
        scan: usize,
    },
    Values {
        output: Vec<Attribute>,
        rows: Vec<Vec<Expr>>,
    },
    Filter(Vec<PlanCondition>),
    /// A definition may use those before it.
    Project(Vec<Definition>),
    /// `keys` is empty for grouping sets, whose rows may hold NULL in place of any key.
    Aggregate {
        keys: Vec<Attribute>,
        functions: Vec<Definition>,
        is_global: bool,
    },
    Window {
        partition: Vec<Attribute>,
        functions: Vec<Definition>,
    },
    /// Makes any number of rows from each row, so its expressions are computed even if nothing uses them.
    Generate(Vec<Definition>),
    Sort(Vec<Expr>),
    Limit(Option<u64>),
    Sample,
    /// A lateral join's right side uses attributes of its left.
    Join {
        kind: JoinKind,
        conditions: Vec<PlanCondition>,
        is_lateral: bool,
    },
    /// Each branch lists the attributes of its input that become `output`.
    Union {
        output: Vec<Attribute>,
        branches: Vec<Vec<Attribute>>,
    },
    /// The optimizer has seen that the input gives no row that matters, and does not run it.
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
    /// A left join to a subquery's single row, which no filter turns into an inner join.
    Single,
}

/// One of the conditions that a filter or a join has between its ANDs.
#[derive(Clone, Debug)]
pub struct PlanCondition {
    pub expr: Expr,
    /// What Spark's optimizer makes of it, as conjuncts.
    pub simplified: Vec<Expr>,
    pub attributes: Attributes,
    /// The text that it comes from. `None` if it was inferred.
    pub typed: Option<Span>,
    /// `expr` is no longer what that text says.
    pub is_rewritten: bool,
}

impl PlanCondition {
    pub fn has_subquery(&self) -> bool {
        self.expr.subqueries().next().is_some()
    }
}

pub fn attributes_of<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Attributes {
    exprs.into_iter().flat_map(Expr::walk).filter_map(Expr::as_column).collect()
}

impl Expr {
    /// The indexes of the subqueries in it.
    pub fn subqueries(&self) -> impl Iterator<Item = usize> {
        self.walk().filter_map(Expr::as_subquery)
    }

    pub fn as_subquery(&self) -> Option<usize> {
        if let ExprKind::Opaque(Opaque::Subquery(index, _)) = self.kind { Some(index) } else { None }
    }
}

impl Operator {
    pub fn definitions(&self) -> &[Definition] {
        match self {
            Operator::Project(all)
            | Operator::Aggregate { functions: all, .. }
            | Operator::Window { functions: all, .. }
            | Operator::Generate(all) => all,
            _ => &[],
        }
    }

    pub fn conditions(&self) -> &[PlanCondition] {
        if let Operator::Filter(conditions) | Operator::Join { conditions, .. } = self { conditions } else { &[] }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Operator::Values { rows, .. } => rows.iter().flatten().collect(),
            Operator::Sort(keys) => keys.iter().collect(),
            _ => {
                let definitions = self.definitions().iter().map(|(_, expr)| expr);
                definitions.chain(self.conditions().iter().map(|condition| &condition.expr)).collect()
            }
        }
    }

    /// `required`, plus the attributes that this operator uses to give them.
    pub fn needs(&self, required: &Attributes) -> Attributes {
        let mut needed = required.clone();
        for (attribute, expr) in self.definitions().iter().rev() {
            if needed.contains(attribute) || matches!(self, Operator::Generate(_)) {
                needed.extend(attributes_of([expr]));
            }
        }
        match self {
            Operator::Aggregate { keys, .. } => needed.extend(keys),
            Operator::Sort(keys) => needed.extend(attributes_of(keys)),
            Operator::Union { output, branches } => {
                let sources = branches.iter().flat_map(|branch| output.iter().zip(branch));
                needed.extend(sources.filter(|(output, _)| required.contains(output)).map(|(_, source)| source));
            }
            _ => needed.extend(self.conditions().iter().flat_map(|condition| &condition.attributes)),
        }
        needed
    }
}

impl Plan {
    pub fn leaf(operator: Operator) -> Plan {
        Plan { operator, inputs: Vec::new() }
    }

    pub fn under(self, operator: Operator) -> Plan {
        Plan { operator, inputs: vec![self] }
    }

    pub fn filtered(self, conditions: Vec<PlanCondition>) -> Plan {
        if conditions.is_empty() { self } else { self.under(Operator::Filter(conditions)) }
    }

    pub fn joined(self, right: Plan, kind: JoinKind, conditions: Vec<PlanCondition>) -> Plan {
        Plan { operator: Operator::Join { kind, conditions, is_lateral: false }, inputs: vec![self, right] }
    }

    /// Replaces the plan by what `change` makes of it.
    pub fn update(&mut self, change: impl FnOnce(Plan) -> Plan) {
        *self = change(std::mem::replace(self, Plan::leaf(Operator::Empty)));
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.operator, Operator::Empty)
    }

    /// This and every plan below it, each before its inputs.
    pub fn walk(&self) -> impl Iterator<Item = &Plan> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|plan| stack.extend(plan.inputs.iter().rev())))
    }

    /// The indexes of its scans.
    pub fn scans(&self) -> impl Iterator<Item = usize> {
        self.walk().filter_map(|plan| if let Operator::Scan { scan, .. } = plan.operator { Some(scan) } else { None })
    }

    pub fn height(&self) -> usize {
        1 + self.inputs.iter().map(Plan::height).max().unwrap_or(0)
    }

    /// The attributes that any of its operators uses.
    pub fn references(&self) -> Attributes {
        let mut used = attributes_of(self.walk().flat_map(|plan| plan.operator.expressions()));
        for plan in self.walk() {
            match &plan.operator {
                Operator::Aggregate { keys, .. } => used.extend(keys),
                Operator::Union { branches, .. } => used.extend(branches.iter().flatten()),
                _ => {}
            }
        }
        used
    }
}
