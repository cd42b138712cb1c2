//! Random statements. `size` is how many relations a part may read, which bounds the oracle's loops.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::ast::*;
use super::dice::Dice;
use super::expressions::{Scope, aggregate, and, comparison, constant, negated, or, test_of};
use super::lakehouse::TABLES;

/// The tables' own column names, so that a select list renames and swaps them.
const NAMES: [&str; 4] = ["a", "b", "c", "p"];
const CTE_NAMES: [&str; 3] = ["a", "c", "p"];

#[derive(Default)]
struct Generator {
    aliases: usize,
    next_table: usize,
    tables: BTreeSet<usize>,
    cte: Option<Rc<Cte>>,
}

pub fn statement(mut dice: Dice) -> Statement {
    let mut generator = Generator { next_table: dice.below(TABLES.len()), ..Generator::default() };
    let cte = dice.maybe(15).map(|dice| Cte { name: "w".into(), query: generator.query(dice, 1, &CTE_NAMES, &[]) });
    generator.cte = cte.map(Rc::new);
    let size = dice.pick(&[1, 2, 2, 2, 2, 3, 3, 3, 4]);
    let query = generator.query(dice.fork(), size, &names(dice), &[]);
    Statement { ctes: Vec::from_iter(generator.cte), query, tables: generator.tables }
}

pub fn dml(mut dice: Dice) -> Dml {
    let table = dice.below(TABLES.len());
    let mut generator = Generator { next_table: table + 1, ..Generator::default() };
    let (alias, target) = generator.alias(&TABLES[table].columns.map(|(name, _)| name));
    let (scope, size) = (Scope::of(&target, &[]), dice.pick(&[1, 1, 2]));
    let change = match dice.below(4) {
        0 => Change::Delete(generator.subquery_filter(dice, size, &scope)),
        1 => Change::Update(generator.subquery_filter(dice, size, &scope)),
        _ => generator.merge(dice, size, &scope),
    };
    Dml { table, alias, change }
}

fn names(mut dice: Dice) -> Vec<&'static str> {
    let mut names = NAMES.to_vec();
    names.rotate_left(dice.below(NAMES.len()));
    names.truncate(dice.pick(&[1, 2, 2, 3, 3]));
    names
}

fn side_by_side(left: &[Column], right: &[Column]) -> Vec<Column> {
    left.iter().chain(right).enumerate().map(|(position, column)| Column { position, ..column.clone() }).collect()
}

fn join_condition(mut dice: Dice, left: &[Column], right: &[Column]) -> Condition {
    let scope = Scope::of(&side_by_side(left, right), &[]);
    let (left, right) = scope.own.split_at(left.len());
    let (link, other) = (scope.link(dice.fork(), left, right), scope.condition(dice.fork()));
    match dice.below(12) {
        0..5 => link,
        5..9 => and(link, other),
        9 => and(link, scope.link(dice, left, right)),
        10 => or(link, other),
        _ => other,
    }
}

/// The grouping, and the scope of the select list above it.
fn grouping(mut dice: Dice, columns: &[Column], key_count: usize) -> (Grouping, Scope) {
    let mut keys = Vec::from_iter((0..key_count).map(|_| dice.pick(columns)));
    keys.dedup_by_key(|key| key.position);
    let scope = Scope { own: keys.clone(), grouped: columns.to_vec(), ..Scope::default() };
    let having = dice.maybe(if keys.is_empty() { 15 } else { 45 }).map(|dice| scope.condition(dice));
    (Grouping { is_rollup: dice.chance(25) && !keys.is_empty(), keys, having }, scope)
}

fn item(mut dice: Dice, scope: &Scope, outer: &[Column]) -> Number {
    match dice.below(16) {
        13 if !outer.is_empty() && scope.grouped.is_empty() => Number::Column(dice.pick(outer)),
        14 if !scope.own.is_empty() => constant(dice),
        15 if scope.grouped.is_empty() => {
            let keys = (0..dice.pick(&[1, 1, 2, 0])).map(|_| dice.pick(&scope.own)).collect();
            Number::Window(aggregate(dice, &scope.own), keys)
        }
        _ => scope.number(dice),
    }
}

impl Generator {
    fn alias(&mut self, names: &[&'static str]) -> (String, Vec<Column>) {
        self.aliases += 1;
        let alias = format!("x{}", self.aliases);
        let column = |(position, &name)| Column { is_outer: false, position, qualifier: Some(alias.clone()), name };
        let columns = names.iter().enumerate().map(column).collect();
        (alias, columns)
    }

    fn query(&mut self, mut dice: Dice, size: usize, names: &[&'static str], outer: &[Column]) -> Query {
        use SetOperator::*;
        let (first, top) = (dice.fork(), dice.maybe(8));
        let query = if dice.chance(15) && size > 1 {
            let left_size = 1 + dice.below(size - 1);
            let left = self.query(first, left_size, names, outer);
            // The right side's own names must play no part.
            let other_names = &NAMES[dice.below(2)..][..names.len()];
            let right = self.query(dice.fork(), size - left_size, other_names, outer);
            Query::Set(left.into(), dice.pick(&[UnionAll, UnionAll, Union, Intersect, Except]), right.into())
        } else {
            let key_count = dice.maybe(22).map(|mut dice| dice.pick(&[1, 1, 2, 0]));
            Query::Select(self.select(first, size, names, outer, key_count).into())
        };
        let Some(mut dice) = top else { return query };
        Query::Top { query: query.into(), width: names.len(), is_descending: dice.chance(50), limit: 1 + dice.below(4) }
    }

    /// Groups by `key_count` keys, if any is given.
    fn select(
        &mut self,
        mut dice: Dice,
        size: usize,
        names: &[&'static str],
        outer: &[Column],
        key_count: Option<usize>,
    ) -> Select {
        let subquery_size = dice.maybe(40).map_or(0, |mut dice| (1 + dice.below(2)).min(size - 1));
        let (from, columns) = self.relation(dice.fork(), size - subquery_size, outer);
        let scope = Scope::of(&columns, outer);
        let (mut subquery, is_in_list) = (dice.fork(), dice.chance(25) && key_count.is_none());
        let filters = [
            dice.maybe(85).filter(|_| !outer.is_empty()).map(|dice| scope.correlation(dice)),
            dice.maybe(55).map(|dice| scope.condition(dice)),
            dice.maybe(15).filter(|_| size - subquery_size > 1).map(|dice| scope.link(dice, &columns, &columns)),
            (subquery_size > 0 && !is_in_list).then(|| self.subquery_filter(subquery.fork(), subquery_size, &scope)),
        ];
        let grouping_dice = dice.fork();
        let (grouping, above) = key_count.map(|count| grouping(grouping_dice, &columns, count)).unzip();
        let mut list = dice.fork();
        let item = |name| (item(list.fork(), above.as_ref().unwrap_or(&scope), &scope.outer), name);
        let mut items = Vec::from_iter(names.iter().copied().map(item));
        if subquery_size > 0 && is_in_list {
            items[0].0 = self.subquery_item(subquery, subquery_size, &scope);
        }
        let is_join = matches!(from, Relation::Join { .. });
        let hint = dice.maybe(25).filter(|_| is_join).and_then(|mut dice| dice.pick(&columns).qualifier);
        let filter = filters.into_iter().flatten().reduce(and);
        Select { hint, is_distinct: dice.chance(12), items, from, filter, grouping }
    }

    fn relation(&mut self, mut dice: Dice, size: usize, outer: &[Column]) -> (Relation, Vec<Column>) {
        use JoinKind::*;
        let first = dice.fork();
        if !dice.chance(75) || size == 1 {
            return self.source(first, size, outer);
        }
        let right_size = dice.pick(&[1, 1, 2]).min(size - 1);
        let (left, left_columns) = self.relation(first, size - right_size, &[]);
        let (mut right_dice, on) = (dice.fork(), dice.fork());
        let (kind, (right, right_columns)) = if dice.chance(18) {
            let names = names(right_dice.fork());
            let query = self.query(right_dice, right_size, &names, &left_columns);
            (dice.pick(&[Cross, Inner, Left]), self.named(Source::Lateral(query), &names))
        } else {
            let kinds = [Inner, Inner, Inner, Left, Left, Right, Full, Semi, Anti, Cross];
            (dice.pick(&kinds), self.source(right_dice, right_size, &[]))
        };
        let on = (kind != Cross).then(|| join_condition(on, &left_columns, &right_columns));
        let columns = side_by_side(&left_columns, if matches!(kind, Semi | Anti) { &[] } else { &right_columns });
        (Relation::Join { left: left.into(), kind, right: right.into(), on }, columns)
    }

    fn source(&mut self, mut dice: Dice, size: usize, outer: &[Column]) -> (Relation, Vec<Column>) {
        if let Some(mut dice) = dice.maybe(if size > 1 { 95 } else { 25 }) {
            let (names, is_correlated) = (names(dice.fork()), dice.chance(30));
            let query = self.query(dice, size, &names, if is_correlated { outer } else { &[] });
            return self.named(Source::Derived(query), &names);
        }
        if let Some(cte) = self.cte.clone().filter(|_| dice.chance(75)) {
            return self.named(Source::Cte(cte), &CTE_NAMES);
        }
        // Mostly in turn, since a second scan of a table would read what the first skips wrongly.
        let table = (self.next_table + dice.maybe(15).map_or(0, |mut dice| dice.below(TABLES.len()))) % TABLES.len();
        self.next_table = table + 1;
        self.tables.insert(table);
        self.named(Source::Table(table), &TABLES[table].columns.map(|(name, _)| name))
    }

    fn named(&mut self, source: Source, names: &[&'static str]) -> (Relation, Vec<Column>) {
        let (alias, columns) = self.alias(names);
        (Relation::Named { source, alias, width: names.len() }, columns)
    }

    fn subquery_filter(&mut self, mut dice: Dice, size: usize, scope: &Scope) -> Condition {
        let (inner, operand) = (dice.fork(), scope.number(dice.fork()));
        let outer = if dice.chance(70) { &scope.own[..] } else { &[] };
        let (is_negated, other) = (dice.chance(40), dice.maybe(20));
        let test = match dice.below(6) {
            0 | 1 => negated(is_negated, Condition::Exists(self.query(inner, size, &["a"], outer))),
            2 | 3 => negated(is_negated, Condition::In(operand, self.query(inner, size, &["b"], outer))),
            4 => Condition::Compare(operand, comparison(dice), self.scalar(inner, size, outer)),
            _ => test_of(dice, self.scalar(inner, size, outer)),
        };
        match other {
            Some(dice) => or(test, scope.condition(dice)),
            None => test,
        }
    }

    fn subquery_item(&mut self, mut dice: Dice, size: usize, scope: &Scope) -> Number {
        if dice.chance(35) {
            let test = self.subquery_filter(dice.fork(), size, scope);
            return Number::Case(test.into(), Number::Constant(Some(1)).into(), constant(dice).into());
        }
        let outer = if dice.chance(80) { &scope.own[..] } else { &[] };
        self.scalar(dice, size, outer)
    }

    fn scalar(&mut self, mut dice: Dice, size: usize, outer: &[Column]) -> Number {
        let mut select = self.select(dice.fork(), size, &["c"], outer, Some(0));
        // Like a count, this has a value where no row matches.
        if dice.chance(25) {
            let (item, name) = select.items.remove(0);
            select.items.push((Number::Coalesce(item.into(), Number::Constant(Some(0)).into()), name));
        }
        Number::Subquery(Query::Select(select.into()))
    }

    fn merge(&mut self, mut dice: Dice, size: usize, target: &Scope) -> Change {
        let (source, columns) = self.source(dice.fork(), size, &[]);
        let on = join_condition(dice.fork(), &target.own, &columns);
        let clauses = |mut dice: Dice, count: usize, scope: &Scope| {
            // Only the last clause of its kind may lack a condition.
            Vec::from_iter((1..=count).map(|number| Clause {
                condition: (dice.chance(60) || number < count).then(|| scope.condition(dice.fork())),
                deletes: dice.chance(50),
            }))
        };
        let both = Scope::of(&side_by_side(&target.own, &columns), &[]);
        let matched = clauses(dice.fork(), dice.pick(&[1, 1, 2, 0]), &both);
        let qualified = Scope { allows_bare_names: false, ..target.clone() };
        let not_matched_by_source = clauses(dice.fork(), dice.pick(&[0, 0, 0, 1, 2]), &qualified);
        let inserts = dice.chance(35) || matched.is_empty() && not_matched_by_source.is_empty();
        Change::Merge { source: source.into(), on: on.into(), matched, inserts, not_matched_by_source }
    }
}
