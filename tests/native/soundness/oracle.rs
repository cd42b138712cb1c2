//! Predicates that can write themselves as SQL, and evaluate themselves on a row by Spark's rules.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Null,
    /// Any exact number, in thousandths.
    Exact(i128),
    Float(f64),
    Text(String),
    Flag(bool),
    Day(Date),
    Instant(Timestamp),
}

pub type Cells = BTreeMap<&'static str, Cell>;
pub const COLUMNS: [&str; 12] = ["i", "l", "u", "price", "big", "x", "y", "s", "b", "d", "ts", "st.n"];
pub const PARTITION: &str = "p";

/// One of a few values of the column's type, chosen to sit on the edges of the rules.
pub fn draw(column: &str, random: &mut Rng) -> Cell {
    let long = "m".repeat(32);
    match column {
        "i" | "st.n" | PARTITION => Cell::Exact(random.i128(-4..=4) * 1000),
        "l" => Cell::Exact((random.choice([-(1 << 62), 0, 1 << 53]).unwrap() + random.i128(0..3)) * 1000),
        "u" => Cell::Exact(random.choice([0, 1, 7, 1 << 31, (1 << 32) - 1]).unwrap() * 1000),
        "price" => Cell::Exact(random.i128(-6..=6) * 250),
        "big" => Cell::Exact(random.i128(-2..=2) * 123_456_789_012_345_678_901 + random.i128(-1..=1)),
        "x" | "y" => Cell::Float(
            random.choice([f64::NEG_INFINITY, -1.5, -0.0, 0.0, 0.25, 2.0, 3.0, f64::INFINITY, f64::NAN]).unwrap(),
        ),
        "s" => {
            let (start, end) =
                (random.choice(["", "a", "ab", "é", &long]).unwrap(), random.choice(["", "", "b", "z", "😀"]).unwrap());
            Cell::Text(format!("{start}{end}"))
        }
        "b" => Cell::Flag(random.bool()),
        "d" => Cell::Day(
            random
                .choice([Date::constant(1969, 12, 31), Date::constant(2010, 11, 6), Date::constant(2018, 12, 31)])
                .unwrap()
                + random.i32(0..3).days(),
        ),
        _ => {
            let moments =
                ["1969-12-31T23:59:59.999Z", "2010-11-07T02:30:00Z", "2018-02-18T02:00:00Z", "2019-01-01T00:00:00Z"];
            let moment: Timestamp = random.choice(moments).unwrap().parse().unwrap();
            Cell::Instant(
                moment
                    + random.choice([-40, 0, 0, 5, 45]).unwrap().minutes()
                    + random.choice([0, 1, 999]).unwrap().microseconds(),
            )
        }
    }
}

pub fn order(a: &Cell, b: &Cell) -> Option<Ordering> {
    Some(match (a, b) {
        (Cell::Null, _) | (_, Cell::Null) => return None,
        (Cell::Exact(a), Cell::Exact(b)) => a.cmp(b),
        (Cell::Exact(a), Cell::Float(_)) => return order(&Cell::Float(*a as f64 / 1000.0), b),
        (Cell::Float(a), Cell::Float(b)) => a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())),
        (Cell::Text(a), Cell::Text(b)) => a.cmp(b),
        (Cell::Flag(a), Cell::Flag(b)) => a.cmp(b),
        (Cell::Day(a), Cell::Day(b)) => a.cmp(b),
        (Cell::Instant(a), Cell::Instant(b)) => a.cmp(b),
        _ => panic!("{a:?} against {b:?}"),
    })
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cell::Null => write!(out, "NULL"),
            Cell::Exact(n) if n % 1000 == 0 => write!(out, "{}", n / 1000),
            Cell::Exact(n) => write!(out, "{}{}.{:03}", if *n < 0 { "-" } else { "" }, n.abs() / 1000, n.abs() % 1000),
            Cell::Float(x) if x.is_finite() => write!(out, "{x:?}D"),
            Cell::Float(x) => write!(out, "CAST('{x}' AS DOUBLE)"),
            Cell::Text(text) => write!(out, "'{text}'"),
            Cell::Flag(flag) => write!(out, "{flag}"),
            Cell::Day(day) => write!(out, "DATE '{day}'"),
            Cell::Instant(at) => write!(out, "TIMESTAMP '{at}'"),
        }
    }
}

/// A function of a column: its SQL, the column, and what it does to a value that is not NULL.
type Function = (&'static str, &'static str, fn(Cell, &TimeZone) -> Cell);

fn exact(cell: Cell, apply: fn(i128) -> i128) -> Cell {
    let Cell::Exact(n) = cell else { panic!() };
    Cell::Exact(apply(n))
}

fn text(cell: Cell, apply: fn(&str) -> String) -> Cell {
    let Cell::Text(text) = cell else { panic!() };
    Cell::Text(apply(&text))
}

fn day(cell: Cell, zone: &TimeZone) -> Date {
    match cell {
        Cell::Day(day) => day,
        Cell::Instant(at) => zone.to_datetime(at).date(),
        _ => panic!(),
    }
}

const FUNCTIONS: [Function; 16] = [
    ("i + 3", "i", |cell, _| exact(cell, |n| n + 3000)),
    ("2 - i", "i", |cell, _| exact(cell, |n| 2000 - n)),
    ("i * -2", "i", |cell, _| exact(cell, |n| n * -2)),
    ("abs(p)", PARTITION, |cell, _| exact(cell, i128::abs)),
    ("p % 3", PARTITION, |cell, _| exact(cell, |n| n % 3000)),
    ("CAST(price AS INT)", "price", |cell, _| exact(cell, |n| n / 1000 * 1000)),
    ("price * 2", "price", |cell, _| exact(cell, |n| n * 2)),
    ("x + 1", "x", |cell, _| if let Cell::Float(x) = cell { Cell::Float(x + 1.0) } else { panic!() }),
    ("substring(s, 1, 2)", "s", |cell, _| text(cell, |text| text.chars().take(2).collect())),
    ("substring(s, 2, 1)", "s", |cell, _| text(cell, |text| text.chars().skip(1).take(1).collect())),
    ("upper(s)", "s", |cell, _| text(cell, str::to_uppercase)),
    ("year(ts)", "ts", |cell, zone| Cell::Exact(i128::from(day(cell, zone).year()) * 1000)),
    ("month(d)", "d", |cell, zone| Cell::Exact(i128::from(day(cell, zone).month()) * 1000)),
    ("CAST(ts AS DATE)", "ts", |cell, zone| Cell::Day(day(cell, zone))),
    ("d + INTERVAL 2 MONTHS", "d", |cell, zone| Cell::Day(day(cell, zone) + 2.months())),
    ("date_format(ts, 'yyyy-MM-dd')", "ts", |cell, zone| Cell::Text(day(cell, zone).to_string())),
];

pub struct Operand(Function);

impl Operand {
    fn random(random: &mut Rng) -> Operand {
        let column = if random.u8(..8) == 0 { PARTITION } else { random.choice(COLUMNS).unwrap() };
        Operand(if random.u8(..4) == 0 { random.choice(FUNCTIONS).unwrap() } else { (column, column, |cell, _| cell) })
    }

    fn of(&self, cell: Cell, zone: &TimeZone) -> Cell {
        if cell == Cell::Null { cell } else { self.0.2(cell, zone) }
    }

    /// Mostly a value that it can take; sometimes NULL, or a value between two.
    fn literal(&self, random: &mut Rng) -> Cell {
        match (random.u8(..12), self.of(draw(self.0.1, random), &TimeZone::UTC)) {
            (0, _) => Cell::Null,
            (1, Cell::Exact(n)) => Cell::Exact(n + 125),
            (_, cell) => cell,
        }
    }
}

pub enum Condition {
    Not(Box<Condition>),
    Join(&'static str, Box<Condition>, Box<Condition>),
    Compare(Operand, &'static str, Cell),
    In(Operand, Vec<Cell>),
    Between(Operand, Cell, Cell),
    IsNull(Operand),
    StructIsNull,
    /// `s` starts with the first, and ends with the second after it.
    Like(String, &'static str),
}

impl Condition {
    pub fn random(random: &mut Rng, depth: u32) -> Condition {
        let operand = Operand::random(random);
        let first_kind = if depth == 0 { 7 } else { 0 };
        match random.u8(first_kind..20) {
            0..2 => Condition::Not(Condition::random(random, depth - 1).into()),
            2..7 => {
                let word = random.choice(["AND", "AND", "OR"]).unwrap();
                Condition::Join(
                    word,
                    Condition::random(random, depth - 1).into(),
                    Condition::random(random, depth - 1).into(),
                )
            }
            7..9 => {
                let list = (0..random.u8(1..4)).map(|_| operand.literal(random)).collect();
                Condition::In(operand, list)
            }
            9 => {
                let (low, high) = (operand.literal(random), operand.literal(random));
                Condition::Between(operand, low, high)
            }
            10 if random.u8(..4) == 0 => Condition::StructIsNull,
            10 => Condition::IsNull(operand),
            11 => {
                let Cell::Text(prefix) = draw("s", random) else { panic!() };
                Condition::Like(prefix, random.choice(["", "", "b"]).unwrap())
            }
            _ => {
                let literal = match operand.literal(random) {
                    Cell::Exact(n) if n.abs() < 1 << 40 && random.u8(..6) == 0 => Cell::Float(n as f64 / 1000.0),
                    literal => literal,
                };
                Condition::Compare(
                    operand,
                    random.choice(["=", "=", "<>", "<", "<=", ">", ">=", "<=>"]).unwrap(),
                    literal,
                )
            }
        }
    }

    /// `None` is SQL's NULL.
    pub fn holds(&self, row: &Cells, zone: &TimeZone) -> Option<bool> {
        let value = |operand: &Operand| operand.of(row[operand.0.1].clone(), zone);
        let or =
            |a: Option<bool>, b: Option<bool>| if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) };
        let not = |truth: Option<bool>| truth.map(|truth| !truth);
        let and = |a, b| not(or(not(a), not(b)));
        match self {
            Condition::Not(inner) => not(inner.holds(row, zone)),
            Condition::Join("OR", a, b) => or(a.holds(row, zone), b.holds(row, zone)),
            Condition::Join(_, a, b) => and(a.holds(row, zone), b.holds(row, zone)),
            Condition::Compare(operand, "<=>", literal) => {
                Some(order(&value(operand), literal).map_or(value(operand) == *literal, Ordering::is_eq))
            }
            Condition::Compare(operand, operator, literal) => {
                order(&value(operand), literal).map(|order| match order {
                    Ordering::Less => operator.contains('<'),
                    Ordering::Equal => operator.contains('='),
                    Ordering::Greater => operator.contains('>'),
                })
            }
            Condition::In(operand, list) => {
                list.iter().map(|item| order(&value(operand), item).map(Ordering::is_eq)).fold(Some(false), or)
            }
            Condition::Between(operand, low, high) => {
                and(order(&value(operand), low).map(Ordering::is_ge), order(&value(operand), high).map(Ordering::is_le))
            }
            Condition::IsNull(operand) => Some(value(operand) == Cell::Null),
            Condition::StructIsNull => Some(row["st"] == Cell::Null),
            Condition::Like(start, end) => match &row["s"] {
                Cell::Text(text) => Some(text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))),
                _ => None,
            },
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Condition::Not(inner) => write!(out, "NOT ({inner})"),
            Condition::Join(word, a, b) => write!(out, "({a} {word} {b})"),
            Condition::Compare(Operand((sql, ..)), operator, literal) => write!(out, "{sql} {operator} {literal}"),
            Condition::In(Operand((sql, ..)), list) => {
                write!(out, "{sql} IN ({})", list.iter().map(Cell::to_string).collect::<Vec<_>>().join(", "))
            }
            Condition::Between(Operand((sql, ..)), low, high) => write!(out, "{sql} BETWEEN {low} AND {high}"),
            Condition::IsNull(Operand((sql, ..))) => write!(out, "{sql} IS NULL"),
            Condition::StructIsNull => write!(out, "st IS NULL"),
            Condition::Like(start, end) => write!(out, "s LIKE '{start}%{end}'"),
        }
    }
}
