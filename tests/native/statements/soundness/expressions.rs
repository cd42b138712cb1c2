//! Random numbers and conditions over the columns in scope.

use super::ast::*;
use super::dice::Dice;
use super::lakehouse::VALUES;

#[derive(Clone, Default)]
pub struct Scope {
    pub own: Vec<Column>,
    pub outer: Vec<Column>,
    /// What aggregates may range over. `own` is then the group's keys.
    pub grouped: Vec<Column>,
    /// Off where a bare name could also mean an item of the select list.
    pub allows_bare_names: bool,
}

impl Scope {
    pub fn of(own: &[Column], outer: &[Column]) -> Scope {
        let outer = outer.iter().map(|column| Column { is_outer: true, ..column.clone() }).collect();
        Scope { own: own.to_vec(), outer, grouped: Vec::new(), allows_bare_names: true }
    }

    /// A name of the query's own hides the same name outside it.
    pub fn column(&self, mut dice: Dice, among: &[Column]) -> Column {
        let mut column = dice.pick(among);
        let count = |columns: &[Column]| columns.iter().filter(|other| other.name == column.name).count();
        let meanings = count(&self.own) + if column.is_outer { count(&self.outer) } else { 0 };
        if dice.chance(40) && self.allows_bare_names && meanings == 1 {
            column.qualifier = None;
        }
        column
    }

    pub fn number(&self, mut dice: Dice) -> Number {
        if !self.grouped.is_empty() && (dice.chance(50) || self.own.is_empty()) {
            return computed(dice.fork(), Number::Aggregate(aggregate(dice.fork(), &self.grouped)));
        }
        let column = Number::Column(self.column(dice.fork(), &self.own));
        match dice.below(30) {
            27 => Number::Plus(column.into(), self.number(dice).into()),
            28 => Number::Coalesce(column.into(), self.number(dice).into()),
            29 => Number::Case(self.condition(dice.fork()).into(), column.into(), constant(dice).into()),
            _ => computed(dice, column),
        }
    }

    pub fn condition(&self, mut dice: Dice) -> Condition {
        let first = self.test(dice.fork());
        match dice.below(20) {
            0..13 => first,
            13..15 => and(first, self.condition(dice)),
            15..18 => or(first, self.condition(dice)),
            18 => or(and(first, self.test(dice.fork())), and(self.test(dice.fork()), self.test(dice))),
            _ => Condition::Not(self.condition(dice).into()),
        }
    }

    fn test(&self, mut dice: Dice) -> Condition {
        let number = self.number(dice.fork());
        if dice.chance(15) {
            Condition::Compare(number, comparison(dice.fork()), self.number(dice))
        } else {
            test_of(dice, number)
        }
    }

    /// Ties two sides together, mostly by an equality.
    pub fn link(&self, mut dice: Dice, left: &[Column], right: &[Column]) -> Condition {
        let mut side = |among| computed(dice.fork(), Number::Column(self.column(dice.fork(), among)));
        let (left, right) = (side(left), side(right));
        let comparison = dice.maybe(30).map_or(Comparison::Equal, comparison);
        if dice.chance(50) {
            Condition::Compare(right, comparison, left)
        } else {
            Condition::Compare(left, comparison, right)
        }
    }

    pub fn correlation(&self, mut dice: Dice) -> Condition {
        let link = self.link(dice.fork(), &self.own, &self.outer);
        let outer_only = test_of(dice.fork(), Number::Column(self.column(dice.fork(), &self.outer)));
        match dice.below(12) {
            0..7 => link,
            7 => outer_only,
            8 | 9 => and(link, outer_only),
            10 => or(link, outer_only),
            _ => and(link, self.link(dice, &self.own, &self.outer)),
        }
    }
}

pub fn constant(mut dice: Dice) -> Number {
    let value = dice.below(VALUES as usize) as i64;
    Number::Constant((!dice.chance(4)).then_some(value))
}

fn computed(mut dice: Dice, number: Number) -> Number {
    match dice.below(14) {
        12 => Number::Plus(number.into(), Number::Constant(Some(1)).into()),
        13 => Number::Coalesce(number.into(), constant(dice).into()),
        _ => number,
    }
}

pub fn aggregate(mut dice: Dice, among: &[Column]) -> Aggregate {
    let column = dice.pick(among);
    match dice.below(5) {
        0 => Aggregate::Max(column),
        1 => Aggregate::Min(column),
        2 => Aggregate::Sum(column),
        3 => Aggregate::Count(column),
        _ => Aggregate::CountRows,
    }
}

pub fn comparison(mut dice: Dice) -> Comparison {
    use Comparison::*;
    dice.pick(&[Equal, Equal, NullSafeEqual, NotEqual, Less, AtMost, Greater, AtLeast])
}

/// Holds `number` against constants.
pub fn test_of(mut dice: Dice, number: Number) -> Condition {
    match dice.below(10) {
        0..7 => Condition::Compare(number, comparison(dice.fork()), constant(dice)),
        7 => Condition::InList(number, vec![constant(dice.fork()), constant(dice)]),
        _ => negated(dice.chance(35), Condition::IsNull(number)),
    }
}

pub fn negated(is_negated: bool, condition: Condition) -> Condition {
    if is_negated { Condition::Not(condition.into()) } else { condition }
}

pub fn and(left: Condition, right: Condition) -> Condition {
    Condition::And(left.into(), right.into())
}

pub fn or(left: Condition, right: Condition) -> Condition {
    Condition::Or(left.into(), right.into())
}
