//! Plans one `SELECT`: its grouping, windows and order.

use indexmap::IndexMap;
use sqlparser::ast;

use super::expressions::SelectFunctions;
use super::names::Names;
use super::select_list::{SelectEntry, SelectList};
use super::state::{Environment, NamedPlan, Resolver, Resolving};
use crate::model::{Span, Value, shortened};
use crate::sql::expr::Expr;
use crate::sql::optimizer::tree::replaced;
use crate::sql::plan::{Attribute, Attributes, Definition, Operator, Plan, attributes_of};
use crate::sql::syntax::{Node, Syntax};

#[derive(Default)]
pub enum Grouping {
    #[default]
    None,
    /// `GROUP BY ALL`.
    All,
    Keys(Vec<Syntax>),
    /// `ROLLUP`, `CUBE` or `GROUPING SETS`.
    Sets(Vec<Syntax>),
}

/// The clauses that follow the `WHERE` in meaning.
#[derive(Default)]
pub struct SelectClauses<'a> {
    pub entries: Vec<SelectEntry>,
    pub grouping: Grouping,
    pub having: Option<Syntax>,
    pub named_windows: &'a [ast::NamedWindowDefinition],
    pub qualify: Option<Syntax>,
    pub order: Vec<Syntax>,
}

impl Resolver<'_> {
    pub fn select(
        &mut self,
        select: &ast::Select,
        order: Vec<Syntax>,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        let NamedPlan { plan, scope } = self.from(&select.from, &select.lateral_views, environment)?;
        let plan = plan.filtered(self.bind_filter(select.selection.as_ref(), Names::of(&scope, environment))?);
        let mut entries = self.entries(&select.projection)?;
        if entries.is_empty() {
            entries.push(SelectEntry::all());
        }
        let clauses = SelectClauses {
            entries,
            grouping: self.grouping(&select.group_by)?,
            having: select.having.as_ref().map(|having| self.syntax(having)).transpose()?,
            named_windows: &select.named_window,
            qualify: select.qualify.as_ref().map(|qualify| self.syntax(qualify)).transpose()?,
            order,
        };
        let mut named = self.project(NamedPlan { plan, scope }, clauses, environment)?;
        if matches!(select.distinct, Some(ast::Distinct::Distinct | ast::Distinct::On(_))) {
            named = self.distinct(named);
        }
        if select.top.is_some() {
            named.plan = named.plan.under(Operator::Limit(None));
        }
        Ok(named)
    }

    pub fn distinct(&self, NamedPlan { plan, scope }: NamedPlan) -> NamedPlan {
        let keys = self.with_fields(scope.attributes());
        NamedPlan { plan: plan.under(Operator::Aggregate { keys, functions: Vec::new(), is_global: false }), scope }
    }

    /// The attributes, and then the fields of those that are structs.
    pub fn with_fields(&self, attributes: impl Iterator<Item = Attribute>) -> Vec<Attribute> {
        let (mut all, mut next) = (Vec::from_iter(attributes), 0);
        while let Some(attribute) = all.get(next) {
            all.extend(self.analysis.fields_of(*attribute));
            next += 1;
        }
        all
    }

    fn grouping(&self, group_by: &ast::GroupByExpr) -> Resolving<Grouping> {
        let ast::GroupByExpr::Expressions(exprs, modifiers) = group_by else { return Ok(Grouping::All) };
        let sets = modifiers
            .iter()
            .filter_map(|it| if let ast::GroupByWithModifier::GroupingSets(sets) = it { Some(sets) } else { None });
        let (mut keys, mut has_sets) = (Vec::new(), !modifiers.is_empty());
        for expr in exprs.iter().chain(sets) {
            match expr {
                ast::Expr::GroupingSets(sets) | ast::Expr::Cube(sets) | ast::Expr::Rollup(sets) => {
                    keys.extend(sets.iter().flatten());
                    has_sets = true;
                }
                ast::Expr::Tuple(_) => has_sets = true,
                key => keys.push(key),
            }
        }
        let keys: Vec<Syntax> = keys.into_iter().map(|key| self.syntax(key)).collect::<Resolving<_>>()?;
        Ok(match (has_sets, keys.is_empty()) {
            (true, _) => Grouping::Sets(keys),
            (false, true) => Grouping::None,
            (false, false) => Grouping::Keys(keys),
        })
    }

    /// Plans the operators above `input` in the order of their meaning: grouping, `HAVING`, windows, `QUALIFY`, order.
    pub fn project(
        &mut self,
        input: NamedPlan,
        clauses: SelectClauses,
        environment: Environment,
    ) -> Resolving<NamedPlan> {
        let (mut plan, columns) = (input.plan, Names::of(&input.scope, environment));
        let mut functions = SelectFunctions { named_windows: clauses.named_windows, ..Default::default() };
        let SelectList { mut scope, computed, generated, has_unnamed } =
            self.select_list(clauses.entries, columns, &mut functions)?;
        let names = Names { aliases: Some(&scope), ..columns };
        let (has_sets, is_grouped) =
            (matches!(clauses.grouping, Grouping::Sets(_)), !matches!(clauses.grouping, Grouping::None));
        let keys = self.grouping_keys(clauses.grouping, names, &computed, &functions)?;
        let mut computed_keys = Vec::new();
        let keys = Vec::from_iter(
            keys.into_iter()
                .map(|key| self.attribute_for(&shortened(key.span.of(self.text), 40), key, &mut computed_keys)),
        );
        let has_having = clauses.having.is_some();
        let mut bind = |syntax, aliases_win_except, is_condition| {
            let syntax = self.resolved(syntax, Names { aliases_win_except, ..names }, Some(&mut functions))?;
            if is_condition { self.binder().condition(&syntax) } else { self.binder().bind(&syntax) }
        };
        let having = clauses.having.map(|having| bind(having, Some(&keys[..]), true)).transpose()?;
        let qualify = clauses.qualify.map(|qualify| bind(qualify, None, true)).transpose()?;
        let order: Vec<Expr> =
            clauses.order.into_iter().map(|key| bind(key, Some(&[]), false)).collect::<Resolving<_>>()?;

        // Above the aggregate, a computed key is one attribute.
        let as_key = |part: &Expr| computed_keys.iter().find(|(_, key)| key == part && key.as_literal().is_none());
        let grouped = |expr: &Expr| replaced(expr, &|part| Some(self.analysis.column(as_key(part)?.0, part.span)));
        if is_grouped || has_having || !functions.aggregates.is_empty() {
            let mut keys = self.with_fields(keys.iter().copied());
            plan = plan.under(Operator::Project(computed_keys.clone()));
            if has_sets {
                // Spark repeats each row for each set.
                plan = plan.under(Operator::Generate(
                    keys.drain(..).map(|key| (key, self.analysis.column(key, Span::default()))).collect(),
                ));
            }
            plan =
                plan.under(Operator::Aggregate { is_global: keys.is_empty(), keys, functions: functions.aggregates });
        }
        let mut after_windows = Attributes::from_iter(functions.windows.iter().map(|(_, (attribute, _))| *attribute));
        let (mut early, mut late) = (Vec::new(), Vec::new());
        for (attribute, expr) in computed {
            let is_late = !after_windows.is_disjoint(&attributes_of([&expr]));
            after_windows.extend(is_late.then_some(attribute));
            if is_late { &mut late } else { &mut early }.push((attribute, grouped(&expr)));
        }
        let filter = |plan: Plan, condition: Option<Expr>| {
            plan.filtered(condition.map(|condition| self.conditions(grouped(&condition))).unwrap_or_default())
        };
        plan = filter(plan.under(Operator::Project(early)), having);
        let mut windows = IndexMap::<_, Vec<Definition>>::new();
        for (partition, (attribute, function)) in functions.windows {
            windows.entry(partition).or_default().push((attribute, grouped(&function)));
        }
        plan = windows
            .into_iter()
            .fold(plan, |plan, (partition, functions)| plan.under(Operator::Window { partition, functions }));
        if !late.is_empty() {
            plan = plan.under(Operator::Project(late));
        }
        plan = filter(plan, qualify);
        if !generated.is_empty() {
            plan = plan.under(Operator::Generate(
                generated.iter().map(|(attribute, expr)| (*attribute, grouped(expr))).collect(),
            ));
        }
        if !order.is_empty() {
            plan = plan.under(Operator::Sort(order.iter().map(grouped).collect()));
        }
        if has_unnamed {
            let generated = self.with_generated_columns(plan);
            (plan, scope) = (generated.plan, scope.and(&generated.scope));
        }
        Ok(NamedPlan { plan, scope })
    }

    /// The keys as expressions of the input. One may be an alias or a position in the select list.
    fn grouping_keys(
        &mut self,
        grouping: Grouping,
        names: Names,
        computed: &[Definition],
        functions: &SelectFunctions,
    ) -> Resolving<Vec<Expr>> {
        let selected = names.aliases.map(|aliases| self.columns(aliases)).unwrap_or_default();
        let defined = |expr: &Expr| {
            let definition =
                |part: &Expr| computed.iter().find(|(it, _)| Some(*it) == part.as_column()).map(|(_, it)| it.clone());
            replaced(expr, &definition)
        };
        let mut keys = match grouping {
            Grouping::None => Vec::new(),
            Grouping::All => selected.iter().map(defined).filter(|key| key.as_literal().is_none()).collect(),
            Grouping::Keys(keys) | Grouping::Sets(keys) => {
                let key = |syntax: Syntax| {
                    let position = match &syntax.node {
                        Node::Literal(Some(Value::Number(position)), ty) if ty.is_integer() => {
                            usize::try_from(position - 1).ok()
                        }
                        _ => None,
                    };
                    let is_known = names.aliases.is_some_and(|aliases| !aliases.has_unknown_columns());
                    if let Some(column) = position.filter(|_| is_known).and_then(|position| selected.get(position)) {
                        return Ok(defined(column));
                    }
                    let syntax = self.resolved(syntax, names, None)?;
                    Ok(defined(&self.binder().bind(&syntax)?))
                };
                keys.into_iter().map(key).collect::<Resolving<_>>()?
            }
        };
        let windows = functions.windows.iter().map(|(_, function)| function);
        let later =
            Attributes::from_iter(functions.aggregates.iter().chain(windows).chain(computed).map(|(it, _)| *it));
        keys.retain(|key| later.is_disjoint(&attributes_of([key])));
        Ok(keys)
    }
}
