//! Runs a small plan on rows in memory, to find the keys of a filtered dimension and the rows that DML changes.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::parsed::Statement;
use super::ranking::{Row, ranks};
use crate::model::time::TimeZone;
use crate::model::{Error, Value, shortened};
use crate::sql::comparison::Comparison;
use crate::sql::expr::{Expr, ExprKind, Opaque, Unknown};
use crate::sql::optimizer::tree::replaced;
use crate::sql::plan::{
    Attribute, Attributes, Definition, JoinKind, Operator, Plan, PlanCondition, RelationSource, attributes_of,
};
use crate::sql::syntax::SubqueryKind;

const GENERATORS: &str = "LATERAL VIEW, PIVOT, ROLLUP";

#[derive(Clone, Debug, Default)]
pub struct RowSet {
    pub attributes: Vec<Attribute>,
    pub rows: Vec<Row>,
}

impl RowSet {
    /// About 200 MB.
    const MOST_VALUES: usize = 4_000_000;

    pub fn push(&mut self, row: Row) -> Result<(), Error> {
        self.rows.push(row);
        if self.rows.len() * (1 + self.attributes.len()) > RowSet::MOST_VALUES {
            Err(Error::TooManyRows)
        } else {
            Ok(())
        }
    }
}

/// A join's right side, by the values of its keys.
struct BuildSide {
    attributes: Vec<Attribute>,
    by_key: HashMap<Row, Vec<Row>>,
}

pub struct Execution<'a> {
    statement: &'a Statement,
    text: &'a str,
    zone: &'a TimeZone,
    /// The rows that pass each scan's filters. Those of a plan's first scan may be replaced between runs.
    pub inputs: HashMap<usize, Rc<RowSet>>,
    built: HashMap<*const Plan, Rc<BuildSide>>,
    scalars: HashMap<usize, Option<Value<'static>>>,
}

impl Statement {
    /// The scans that `plans` need rows of, and the attributes of those. `Err` names a table that is not open.
    pub fn inputs_of<'a>(
        &'a self,
        plans: impl Iterator<Item = &'a Plan>,
        also: &Attributes,
    ) -> Result<BTreeMap<usize, Vec<Attribute>>, String> {
        let (mut pending, mut used, mut scans) = (Vec::from_iter(plans), also.clone(), Vec::new());
        while let Some(plan) = pending.pop().map(|plan| (!plan.is_empty()).then_some(plan)) {
            let Some(Plan { operator, inputs }) = plan else { continue };
            used = operator.needs(&used);
            let subqueries = operator.expressions().into_iter().flat_map(Expr::subqueries);
            for (plan, required) in subqueries.filter_map(|index| self.subqueries.get(&index)) {
                used.extend(required);
                pending.push(plan);
            }
            pending.extend(inputs);
            match *operator {
                Operator::Scan { relation, scan } => scans.push((scan, &self.analysis.relations[relation])),
                Operator::Relation(relation)
                    if matches!(self.analysis.relations[relation].source, RelationSource::NotOpen) =>
                {
                    return Err(self.analysis.relations[relation].name.sql());
                }
                _ => {}
            }
        }
        let is_used =
            |attribute: &usize| used.contains(attribute) && self.analysis.attributes[*attribute].ty.is_ordered();
        Ok(scans
            .into_iter()
            .map(|(scan, relation)| (scan, relation.attributes.iter().copied().filter(is_used).collect()))
            .collect())
    }
}

impl<'a> Execution<'a> {
    pub fn new(statement: &'a Statement, text: &'a str, zone: &'a TimeZone) -> Self {
        Execution { statement, text, zone, inputs: HashMap::new(), built: HashMap::new(), scalars: HashMap::new() }
    }

    /// The distinct values of `expr` on the plan's rows, without NULL.
    pub fn values(&mut self, plan: &Plan, expr: &Expr) -> Result<IndexSet<Value<'static>>, Error> {
        let (input, expr) = (self.run(plan)?, self.with_scalars(expr)?);
        input.rows.iter().filter_map(|row| self.value(&expr, &input.attributes, row).transpose()).collect()
    }

    fn cannot_compute(&self, expr: &Expr, attributes: &[Attribute]) -> Error {
        let missing = expr.walk().find(|part| part.as_column().is_some_and(|it| !attributes.contains(&it)));
        let name = missing.and_then(Expr::as_column).map(|it| self.statement.analysis.attributes[it].path.join("."));
        Error::CannotCompute(shortened(
            &name.unwrap_or_else(|| expr.opaque_part().unwrap_or(expr).span.of(self.text).into()),
            60,
        ))
    }

    fn value(&self, expr: &Expr, attributes: &[Attribute], row: &Row) -> Result<Option<Value<'static>>, Error> {
        let column = |wanted| {
            Ok(row[attributes.iter().position(|it| *it == wanted).ok_or(Unknown)?].as_ref().map(Value::borrowed))
        };
        expr.value(&column, self.zone)
            .map(|value| value.map(Value::into_owned))
            .map_err(|_| self.cannot_compute(expr, attributes))
    }

    fn all_hold(&self, conditions: &[Expr], attributes: &[Attribute], row: &Row) -> Result<bool, Error> {
        let mut values = conditions.iter().map(|condition| self.value(condition, attributes, row));
        values.find(|value| *value != Ok(Some(Value::boolean(true)))).transpose().map(|failed| failed.is_none())
    }

    /// Replaces each scalar subquery that is not correlated by its value.
    pub fn with_scalars(&mut self, expr: &Expr) -> Result<Expr, Error> {
        let statement = self.statement;
        for index in expr.subqueries() {
            let subquery = &statement.analysis.subqueries[index];
            let is_constant = subquery.kind == SubqueryKind::Scalar && subquery.outer.is_empty();
            if let Some((plan, _)) =
                statement.subqueries.get(&index).filter(|_| is_constant && !self.scalars.contains_key(&index))
            {
                let value = self.values(plan, &statement.analysis.column(subquery.output[0], expr.span))?.pop();
                self.scalars.insert(index, value);
            }
        }
        Ok(replaced(expr, &|part| {
            Some(Expr::literal(self.scalars.get(&part.as_subquery()?)?.clone(), part.ty, part.span))
        }))
    }

    fn conditions(&mut self, conditions: &[PlanCondition]) -> Result<Vec<Expr>, Error> {
        conditions.iter().map(|condition| self.with_scalars(&condition.expr)).collect()
    }

    /// A value that cannot be computed is left out, and fails only what uses it.
    pub fn run(&mut self, plan: &Plan) -> Result<Rc<RowSet>, Error> {
        let not_modelled = |what: &str| Err(Error::CannotCompute(what.into()));
        Ok(Rc::new(match &plan.operator {
            Operator::Scan { scan, .. } => return Ok(self.inputs.get(scan).cloned().unwrap_or_default()),
            Operator::Empty => RowSet::default(),
            Operator::Sort(_) => return self.run(&plan.inputs[0]),
            Operator::Window { partition, functions } => {
                let mut set = Rc::unwrap_or_clone(self.run(&plan.inputs[0])?);
                for function in functions {
                    if let Some(ranks) = self.ranks(&set, partition, function) {
                        set.rows
                            .iter_mut()
                            .zip(ranks)
                            .for_each(|(row, rank)| row.push(Some(Value::Number(rank as i128))));
                        set.attributes.push(function.0);
                    }
                }
                set
            }
            Operator::Values { output, rows } => {
                let row = |values: &Vec<Expr>| values.iter().map(|value| self.value(value, &[], &Row::new())).collect();
                RowSet { attributes: output.clone(), rows: rows.iter().map(row).collect::<Result<_, _>>()? }
            }
            Operator::Filter(conditions) => {
                let (input, conditions) = (self.run(&plan.inputs[0])?, self.conditions(conditions)?);
                let kept = |row: &Row| {
                    self.all_hold(&conditions, &input.attributes, row).map(|holds| holds.then(|| row.clone()))
                };
                let rows = input.rows.iter().filter_map(|row| kept(row).transpose()).collect::<Result<_, _>>()?;
                RowSet { attributes: input.attributes.clone(), rows }
            }
            Operator::Project(definitions) => {
                let mut set = Rc::unwrap_or_clone(self.run(&plan.inputs[0])?);
                for (attribute, expr) in definitions {
                    let Ok(expr) = self.with_scalars(expr) else { continue };
                    if let Ok(values) = set
                        .rows
                        .iter()
                        .map(|row| self.value(&expr, &set.attributes, row))
                        .collect::<Result<Vec<_>, _>>()
                    {
                        set.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
                        set.attributes.push(*attribute);
                    }
                }
                set
            }
            // Grouping sets are planned as a global aggregate, which has a row even where the input is not run.
            Operator::Aggregate { .. } if plan.walk().any(|it| matches!(it.operator, Operator::Generate(_))) => {
                return not_modelled(GENERATORS);
            }
            Operator::Aggregate { keys, functions, is_global } => {
                let input = self.run(&plan.inputs[0])?;
                self.aggregate(&input, keys, functions, *is_global)?
            }
            Operator::Union { output, branches } => {
                let mut all = RowSet::default();
                let inputs: Vec<Rc<RowSet>> =
                    plan.inputs.iter().map(|input| self.run(input)).collect::<Result<_, _>>()?;
                let sides = || inputs.iter().zip(branches).filter(|(input, _)| !input.rows.is_empty());
                let position = |input: &RowSet, source: &Attribute| input.attributes.iter().position(|it| it == source);
                let known = Vec::from_iter(
                    (0..output.len())
                        .filter(|at| sides().all(|(input, branch)| position(input, &branch[*at]).is_some())),
                );
                all.attributes = known.iter().map(|at| output[*at]).collect();
                for (input, branch) in sides() {
                    let positions = Vec::from_iter(known.iter().filter_map(|at| position(input, &branch[*at])));
                    input
                        .rows
                        .iter()
                        .try_for_each(|row| all.push(positions.iter().map(|at| row[*at].clone()).collect()))?;
                }
                all
            }
            Operator::Join { kind: JoinKind::Right, .. } => return not_modelled("RIGHT JOIN"),
            Operator::Join { kind: JoinKind::Full, .. } => return not_modelled("FULL JOIN"),
            Operator::Join { kind: JoinKind::Single, .. } => return not_modelled("(SELECT …)"),
            Operator::Join { kind, conditions, .. } => self.join(plan, *kind, conditions)?,
            Operator::Limit(_) | Operator::Sample => return not_modelled("LIMIT"),
            Operator::Generate(_) | Operator::Relation(_) => return not_modelled(GENERATORS),
        }))
    }

    /// `partition` also has the columns that correlate a subquery.
    fn ranks(&self, input: &RowSet, partition: &[Attribute], (attribute, function): &Definition) -> Option<Vec<usize>> {
        let (partitions, ranking) = self.statement.analysis.rankings.get(attribute)?;
        let (written, order) = function.operands.split_at(*partitions);
        let columns = partition.iter().map(|key| self.statement.analysis.column(*key, function.span));
        let partition = Vec::from_iter(columns.chain(written.iter().cloned()));
        let values = |keys: &[Expr], row| {
            keys.iter().map(|key| self.value(key, &input.attributes, row).ok()).collect::<Option<Row>>()
        };
        let keys = input.rows.iter().map(|row| Some([values(&partition, row)?, values(order, row)?]));
        ranks(ranking, &keys.collect::<Option<Vec<_>>>()?, &input.rows)
    }

    fn aggregate(
        &self,
        input: &RowSet,
        keys: &[Attribute],
        functions: &[Definition],
        is_global: bool,
    ) -> Result<RowSet, Error> {
        let mut groups = IndexMap::<Row, Vec<&Row>>::from_iter(is_global.then(Default::default));
        let columns = Vec::from_iter(keys.iter().map(|key| self.statement.analysis.column(*key, Default::default())));
        for row in &input.rows {
            let key = columns.iter().map(|key| self.value(key, &input.attributes, row)).collect::<Result<_, _>>()?;
            groups.entry(key).or_default().push(row);
        }
        let mut set = RowSet { attributes: keys.to_vec(), rows: groups.keys().cloned().collect() };
        for (attribute, function) in functions {
            let of_group = |rows: &Vec<&Row>| {
                let (ExprKind::Opaque(Opaque::Call(name)), [argument]) = (&function.kind, &function.operands[..])
                else {
                    return None;
                };
                let values = rows.iter().filter_map(|row| self.value(argument, &input.attributes, row).transpose());
                let values = values.collect::<Result<Vec<_>, _>>().ok()?.into_iter();
                match name.as_str() {
                    "min" => Some(values.min()),
                    "max" => Some(values.max()),
                    "count" => Some(Some(Value::Number(values.len() as i128))),
                    _ => None,
                }
            };
            if let Some(values) = groups.values().map(of_group).collect::<Option<Vec<_>>>() {
                set.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
                set.attributes.push(*attribute);
            }
        }
        Ok(set)
    }

    /// A hash join on the equalities between the sides.
    fn join(&mut self, plan: &Plan, kind: JoinKind, conditions: &[PlanCondition]) -> Result<RowSet, Error> {
        const MOST_COMPARISONS: usize = 20_000_000;
        let [of_left, of_right] = [0, 1].map(|side| self.statement.analysis.output(&plan.inputs[side]));
        let (mut keys, mut others) = ([Vec::new(), Vec::new()], Vec::new());
        for condition in self.conditions(conditions)? {
            let is_of = |side: usize, own: &Attributes| attributes_of([&condition.operands[side]]).is_subset(own);
            let is_equality =
                matches!(condition.kind, ExprKind::Compare(Comparison::Equal | Comparison::NullSafeEqual));
            if let Some(left) = (0..2).find(|left| is_equality && is_of(*left, &of_left) && is_of(1 - left, &of_right))
            {
                keys[0].push(condition.operands[left].clone());
                keys[1].push(condition.operands[1 - left].clone());
            }
            others.push(condition);
        }
        let key_of = |run: &Self, side: usize, attributes: &[Attribute], row: &Row| -> Result<Row, Error> {
            keys[side].iter().map(|key| run.value(key, attributes, row)).collect()
        };
        let right = match self.built.get(&std::ptr::from_ref(plan)) {
            Some(built) => built.clone(),
            None => {
                let (RowSet { mut attributes, mut rows }, mut by_key) =
                    (Rc::unwrap_or_clone(self.run(&plan.inputs[1])?), HashMap::<Row, Vec<Row>>::new());
                if rows.is_empty() {
                    attributes = of_right.into_iter().collect();
                }
                for row in rows.drain(..) {
                    by_key.entry(key_of(self, 1, &attributes, &row)?).or_default().push(row);
                }
                self.built.entry(plan).or_insert(BuildSide { attributes, by_key }.into()).clone()
            }
        };
        let (left, is_filter) = (self.run(&plan.inputs[0])?, matches!(kind, JoinKind::Semi | JoinKind::Anti));
        let both = [&left.attributes[..], &right.attributes].concat();
        let mut joined =
            RowSet { attributes: if is_filter { left.attributes.clone() } else { both.clone() }, rows: Vec::new() };
        let mut comparisons = 0;
        for row in &left.rows {
            let mut has_match = false;
            for other in right.by_key.get(&key_of(self, 0, &left.attributes, row)?).into_iter().flatten() {
                comparisons += 1;
                if comparisons > MOST_COMPARISONS {
                    return Err(Error::TooManyRows);
                }
                let pair = [&row[..], other].concat();
                if self.all_hold(&others, &both, &pair)? {
                    has_match = true;
                    if is_filter {
                        break;
                    }
                    joined.push(pair)?;
                }
            }
            match (kind, has_match) {
                (JoinKind::Semi, true) | (JoinKind::Anti, false) => joined.push(row.clone())?,
                (JoinKind::Left, false) => {
                    joined.push(row.iter().cloned().chain(right.attributes.iter().map(|_| None)).collect())?
                }
                _ => {}
            }
        }
        Ok(joined)
    }
}
