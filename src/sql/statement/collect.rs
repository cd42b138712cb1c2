//! Finds the scans in optimized plans: each with its filters, its columns, and what may make Spark read less.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::scan::{ConditionReach, TableScan};
use crate::model::{Schema, Span, Type, shortened};
use crate::sql::caveat::Caveat;
use crate::sql::expr::{Expr, ExprKind, Opaque};
use crate::sql::optimizer::tree::{replaced, truth};
use crate::sql::optimizer::{Catalyst, inference};
use crate::sql::plan::{
    Analysis, Attributes, JoinKind, Operator, Plan, PlanCondition, Relation, RelationSource, Root, attributes_of,
};
use crate::sql::predicate::Predicate;
use crate::sql::print::Printer;
use crate::sql::session::Session;
use crate::sql::syntax::SubqueryKind;

const MOST_CONDITIONS_SHOWN: usize = 40;
const LONGEST_SQL: usize = 120;

pub fn label(sql: &str) -> String {
    shortened(&sql.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_SQL)
}

/// What the operators above a plan mean for its scans.
#[derive(Clone, Default)]
struct Above {
    /// Each condition that was not pushed this far, with the attributes that it depends on here.
    held: Vec<(Span, ConditionReach, Attributes)>,
    /// The attributes that are compared with the result of a scalar subquery.
    awaiting: Attributes,
    is_removed: bool,
    /// A `LIMIT` can end the scan early.
    is_limited: bool,
    /// Nothing but `count`, `min` and `max` of all rows is asked.
    asks_only_statistics: bool,
}

pub struct ScanCollector<'a> {
    pub analysis: &'a Analysis,
    pub catalyst: &'a Catalyst<'a>,
    pub session: &'a Session,
    /// The user's text, to which each derived condition is added, so that it too has a span.
    pub text: String,
    pub scans: Vec<TableScan>,
    /// For each scan, the index of its relation.
    pub relations: Vec<usize>,
    /// The plans of the subqueries that are not joins, by their index.
    pub subqueries: BTreeMap<usize, Root>,
}

impl ScanCollector<'_> {
    /// Optimizes a plan, and replaces its relations with scans.
    pub fn add(&mut self, root: Root) -> Root {
        let (mut plan, required) = self.catalyst.optimize(root);
        self.visit(&mut plan, &required, Above::default());
        (plan, required)
    }

    fn visit(&mut self, plan: &mut Plan, required: &Attributes, mut above: Above) {
        let needed = plan.operator.needs(required);
        let over_relation =
            plan.inputs.first().filter(|_| matches!(plan.operator, Operator::Filter(_))).unwrap_or(plan);
        let relation = if let Operator::Relation(relation) = over_relation.operator { Some(relation) } else { None };
        let is_open = relation
            .is_some_and(|relation| matches!(self.analysis.relations[relation].source, RelationSource::Open(..)));
        let mut reaching = Vec::new();
        if let (Operator::Filter(conditions), true) = (&mut plan.operator, is_open) {
            let own = self.analysis.output(&plan.inputs[0]);
            reaching.extend(
                conditions
                    .extract_if(.., |it| it.attributes.is_subset(&own) && !it.has_subquery() && it.is_deterministic()),
            );
        }
        self.note(plan, &mut above);
        let subqueries = Vec::from_iter(plan.operator.expressions().into_iter().flat_map(Expr::subqueries));
        for index in subqueries.into_iter().filter(|_| !above.is_removed) {
            if !self.subqueries.contains_key(&index) {
                let (mut inner, required) = self.catalyst.subquery(index, plan.inputs.first()).root;
                let subquery = &self.analysis.subqueries[index];
                let is_limited = subquery.kind == SubqueryKind::Exists && subquery.outer.is_empty();
                self.visit(&mut inner, &required, Above { is_limited, ..Above::default() });
                self.subqueries.insert(index, (inner, required));
            }
        }
        match relation.filter(|_| is_open) {
            Some(relation) => {
                let scan = Plan::leaf(Operator::Scan { relation, scan: self.scans.len() });
                self.add_scan(relation, reaching, &needed, above);
                *plan = scan.filtered(plan.operator.conditions().to_vec());
            }
            None => {
                let is_semi = matches!(plan.operator, Operator::Join { kind: JoinKind::Semi | JoinKind::Anti, .. });
                let has_condition = !plan.operator.conditions().is_empty();
                for (side, input) in plan.inputs.iter_mut().enumerate() {
                    // One row settles an EXISTS that is not correlated.
                    let is_limited = if is_semi && side == 1 { !has_condition } else { above.is_limited };
                    self.visit(input, &needed, Above { is_limited, ..above.clone() });
                }
            }
        }
    }

    fn note(&mut self, plan: &Plan, above: &mut Above) {
        for attributes in above.held.iter_mut().map(|(.., attributes)| attributes).chain([&mut above.awaiting]) {
            if !matches!(plan.operator, Operator::Filter(_) | Operator::Join { .. } | Operator::Sort(_)) {
                let keys = if let Operator::Aggregate { keys, .. } = &plan.operator { &keys[..] } else { &[] };
                let mut sources = plan.operator.needs(attributes);
                sources.retain(|it| !keys.contains(it) || attributes.contains(it));
                *attributes = sources;
            }
        }
        for condition in plan.operator.conditions() {
            let reach = self.reach(condition, plan);
            above.held.extend(condition.typed.map(|typed| (typed, reach, condition.attributes.clone())));
            if condition.expr.subqueries().any(|index| self.analysis.subqueries[index].kind == SubqueryKind::Scalar) {
                above.awaiting.extend(&condition.attributes);
            }
        }
        let is_statistic = |(_, function): &(usize, Expr)| matches!(&function.kind, ExprKind::Opaque(Opaque::Call(name)) if ["count", "min", "max"].contains(&name.as_str()));
        match &plan.operator {
            Operator::Empty => above.is_removed = true,
            Operator::Limit(_) => (above.is_limited, above.asks_only_statistics) = (true, false),
            Operator::Aggregate { functions, is_global, .. } => {
                (above.is_limited, above.asks_only_statistics) =
                    (false, *is_global && functions.iter().all(is_statistic));
            }
            Operator::Sort(_) | Operator::Window { .. } => above.is_limited = false,
            Operator::Project(_) | Operator::Relation(_) => {}
            _ => above.asks_only_statistics = false,
        }
    }

    /// Why a condition stays at `plan`.
    fn reach(&self, condition: &PlanCondition, plan: &Plan) -> ConditionReach {
        let is_of_one_side =
            || plan.inputs.iter().any(|side| condition.attributes.is_subset(&self.analysis.output(side)));
        match (&plan.operator, &plan.inputs[0].operator) {
            _ if condition.has_subquery() => ConditionReach::NeedsSubquery,
            _ if !condition.is_deterministic() => ConditionReach::Computed,
            (Operator::Join { kind, .. }, _) if *kind != JoinKind::Inner && is_of_one_side() => {
                ConditionReach::RowsAreKept
            }
            (Operator::Join { .. }, _) => ConditionReach::BothTables,
            (_, Operator::Join { kind: JoinKind::Single, .. }) => ConditionReach::NeedsSubquery,
            (_, Operator::Join { .. }) => ConditionReach::AfterOuterJoin,
            (_, Operator::Aggregate { .. }) => ConditionReach::AfterAggregate,
            (_, Operator::Window { .. }) => ConditionReach::AfterWindow,
            (_, Operator::Limit(_) | Operator::Sample) => ConditionReach::AfterLimit,
            (_, Operator::Relation(_)) => ConditionReach::BothTables,
            _ => ConditionReach::Computed,
        }
    }

    fn add_scan(&mut self, index: usize, mut reaching: Vec<PlanCondition>, needed: &Attributes, above: Above) {
        let Relation { source: RelationSource::Open(table, schema), attributes, span, time_travel, .. } =
            &self.analysis.relations[index]
        else {
            return;
        };
        let first_attribute = attributes.first().copied().unwrap_or(0);
        // The scan's own optimizer infers these again, and prints them where Spark does.
        let typed = Vec::from_iter(reaching.iter().filter(|it| it.typed.is_some()).flat_map(|it| &it.simplified));
        let known = inference::inferred(&typed, &self.analysis.attributes);
        reaching.retain(|it| it.typed.is_some() || !it.simplified.iter().all(|part| known.contains(part)));
        let (mut parts, mut conditions) = (Vec::new(), Vec::new());
        for condition in &reaching {
            let mut expr = on_columns(&condition.expr, first_attribute);
            if condition.is_rewritten {
                expr = self.with_own_text(&expr, schema);
            }
            conditions.push(match condition.typed {
                Some(typed) => (label(typed.of(&self.text)), ConditionReach::Reaches),
                None => (label(expr.span.of(&self.text)), ConditionReach::Inferred),
            });
            parts.push(expr);
        }
        let is_about_it = |used: &Attributes| attributes.iter().any(|attribute| used.contains(attribute));
        let held = above.held.iter().rev().filter(|(.., used)| is_about_it(used));
        conditions.extend(held.map(|(typed, reach, _)| (label(typed.of(&self.text)), *reach)));
        conditions.dedup();
        conditions.truncate(MOST_CONDITIONS_SHOWN);
        let used = needed | &attributes_of(&Vec::from_iter(reaching.iter().map(|it| it.expr.clone())));
        let selected =
            Vec::from_iter((0..attributes.len()).filter(|column| used.contains(&(first_attribute + column))));
        let is_whole = (0..attributes.len()).all(|column| schema[column].path.len() > 1 || selected.contains(&column));
        let caveats = [
            (above.is_limited, Caveat::Limit),
            (is_about_it(&above.awaiting), Caveat::Subquery),
            (above.asks_only_statistics && schema.format.has_file_statistics(), Caveat::AnsweredFromLog),
        ];
        let expr = match <[Expr; 1]>::try_from(parts) {
            _ if above.is_removed => self.with_own_text(&truth(Some(false)), schema),
            Ok([only]) => only,
            Err(none) if none.is_empty() => truth(Some(true)),
            Err(operands) => {
                Expr { kind: ExprKind::And, operands, ty: Type::Boolean, span: Span { start: 0, end: self.text.len() } }
            }
        };
        let predicate = Predicate {
            selected: (!is_whole).then_some(selected),
            caveats: caveats
                .into_iter()
                .filter_map(|(applies, it)| (applies && !above.is_removed).then_some(it))
                .collect(),
            ..Predicate::new(Rc::default(), expr, self.session)
        };
        self.relations.push(index);
        self.scans.push(TableScan {
            table: *table,
            label: label(span.of(&self.text)),
            line: 1 + Span { start: 0, end: span.start }.of(&self.text).matches('\n').count(),
            time_travel: *time_travel,
            conditions,
            is_removed: above.is_removed,
            first_attribute,
            ..TableScan::of(predicate)
        });
    }

    /// Adds the expression's SQL to the text, as the span of all its parts.
    fn with_own_text(&mut self, expr: &Expr, schema: &Schema) -> Expr {
        let sql = Printer { schema, zone: &self.session.zone }.sql(expr);
        self.text.push('\n');
        let start = self.text.len();
        self.text.push_str(&shortened(&sql, 4 * LONGEST_SQL));
        at(expr, Span { start, end: self.text.len() })
    }
}

pub fn at(expr: &Expr, span: Span) -> Expr {
    Expr {
        kind: expr.kind.clone(),
        operands: expr.operands.iter().map(|operand| at(operand, span)).collect(),
        ty: expr.ty,
        span,
    }
}

/// An expression of one table's attributes, as one of its columns.
pub fn on_columns(expr: &Expr, first_attribute: usize) -> Expr {
    replaced(expr, &|part| Some(Expr { kind: ExprKind::Column(part.as_column()? - first_attribute), ..part.clone() }))
}
