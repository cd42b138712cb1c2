//! Predicates that can write themselves as SQL, and evaluate themselves on a row by Spark's rules.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;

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
/// St John's once set its clocks back across midnight, so that a later instant had an earlier date.
pub const ZONES: [&str; 3] = ["UTC", "America/Sao_Paulo", "America/St_Johns"];
pub const TIMESTAMP_AS_DATE: &str = "CAST(ts AS DATE)";

/// One of a few values of the column's type, chosen to sit on the edges of the rules.
pub fn value(column: &str) -> BoxedStrategy<Cell> {
    let whole = |n: i128| Cell::Exact(n * 1000);
    match column {
        "i" | "st.n" | PARTITION => (-4..=4_i128).prop_map(whole).boxed(),
        "l" => (select(&[0, 1 << 53, -(1_i128 << 62)]), 0..3_i128).prop_map(move |(n, step)| whole(n + step)).boxed(),
        "u" => select(&[0, 1, 7, 1 << 31, (1 << 32) - 1]).prop_map(whole).boxed(),
        "price" => (-6..=6_i128).prop_map(|n| Cell::Exact(n * 250)).boxed(),
        "big" => {
            (-2..=2_i128, -1..=1_i128).prop_map(|(n, step)| Cell::Exact(n * 123_456_789_012_345_678_901 + step)).boxed()
        }
        "x" | "y" => select(&[0.0, 0.25, 2.0, 3.0, -1.5, -0.0, f64::NEG_INFINITY, f64::INFINITY, f64::NAN])
            .prop_map(Cell::Float)
            .boxed(),
        "s" => string().prop_map(Cell::Text).boxed(),
        "b" => any::<bool>().prop_map(Cell::Flag).boxed(),
        "d" => {
            let days = vec![Date::constant(1969, 12, 31), Date::constant(2010, 11, 6), Date::constant(2018, 12, 31)];
            (select(days), 0..3_i32).prop_map(|(day, later)| Cell::Day(day + later.days())).boxed()
        }
        _ => {
            let moments =
                ["1969-12-31T23:59:59.999Z", "2010-11-07T02:30:00Z", "2018-02-18T02:00:00Z", "2019-01-01T00:00:00Z"];
            let moments = moments.map(|moment| moment.parse::<Timestamp>().unwrap()).to_vec();
            (select(moments), select(&[0_i64, 0, 5, 45, -40]), select(&[0_i64, 1, 999]))
                .prop_map(|(at, minutes, micros)| Cell::Instant(at + minutes.minutes() + micros.microseconds()))
                .boxed()
        }
    }
}

fn string() -> impl Strategy<Value = String> {
    // The log cuts text at 32 characters. The last start sorts highest, so that it is often a maximum.
    let starts = ["", "a", "ab", "é", &"m".repeat(32), &"ü".repeat(32)].map(String::from).to_vec();
    (select(starts), select(&["", "", "b", "z", "😀"])).prop_map(|(start, end)| start + end)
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
    (TIMESTAMP_AS_DATE, "ts", |cell, zone| Cell::Day(day(cell, zone))),
    ("d + INTERVAL 2 MONTHS", "d", |cell, zone| Cell::Day(day(cell, zone) + 2.months())),
    ("date_format(ts, 'yyyy-MM-dd')", "ts", |cell, zone| Cell::Text(day(cell, zone).to_string())),
];

#[derive(Clone, Copy)]
pub struct Operand(Function);

impl Operand {
    fn plain(column: &'static str) -> Operand {
        Operand((column, column, |cell, _| cell))
    }

    pub fn sql(&self) -> &'static str {
        self.0.0
    }

    pub fn column(&self) -> &'static str {
        self.0.1
    }

    fn of(&self, cell: Cell, zone: &TimeZone) -> Cell {
        if cell == Cell::Null { cell } else { self.0.2(cell, zone) }
    }

    /// Mostly a value that it can take; sometimes NULL, or a value between two.
    fn literal(self) -> BoxedStrategy<Cell> {
        let literal = move |(cell, zone, kind)| match (kind, self.of(cell, &TimeZone::get(zone).unwrap())) {
            (11, _) => Cell::Null,
            (10, Cell::Exact(n)) => Cell::Exact(n + 125),
            (_, cell) => cell,
        };
        (value(self.column()), select(&ZONES), 0..12_u8).prop_map(literal).boxed()
    }

    fn test(self) -> BoxedStrategy<Condition> {
        let compare = move |(operator, literal, as_float)| match literal {
            Cell::Exact(n) if as_float && n.abs() < 1 << 40 => {
                Condition::Compare(self, operator, Cell::Float(n as f64 / 1000.0))
            }
            literal => Condition::Compare(self, operator, literal),
        };
        let operator = select(&["=", "=", "<>", "<", "<=", ">", ">=", "<=>"]);
        prop_oneof![
            8 => (operator, self.literal(), weighted(1.0 / 6.0)).prop_map(compare),
            2 => vec(self.literal(), 1..4).prop_map(move |list| Condition::In(self, list)),
            1 => (self.literal(), self.literal()).prop_map(move |(low, high)| Condition::Between(self, low, high)),
            1 => Just(Condition::IsNull(self)),
        ]
        .boxed()
    }
}

pub fn condition() -> impl Strategy<Value = Condition> {
    let columns =
        COLUMNS.map(|column| (7, Operand::plain(column))).into_iter().chain([(12, Operand::plain(PARTITION))]);
    // Few rows lie in a repeated hour, so the cast that loses them comes more often.
    let functions = FUNCTIONS.map(|function| (if function.0 == TIMESTAMP_AS_DATE { 8 } else { 2 }, Operand(function)));
    let tests = columns.chain(functions).map(|(weight, operand)| (weight, operand.test()));
    let leaf = prop_oneof![
        47 => Union::new_weighted(tests.collect()),
        4 => (string(), select(&["", "", "b"])).prop_map(|(start, end)| Condition::Like(start, end)),
        1 => Just(Condition::StructIsNull),
    ];
    // A list of one part is that part, so that a join can shrink to any of its sides.
    leaf.prop_recursive(2, 1, 1, |inner| {
        (vec(inner, 1..=3), select(&["AND", "AND", "OR"]), weighted(0.3)).prop_map(|(parts, word, is_negated)| {
            let joined = parts.into_iter().reduce(|a, b| Condition::Join(word, a.into(), b.into())).unwrap();
            if is_negated { Condition::Not(joined.into()) } else { joined }
        })
    })
}

#[derive(Clone)]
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
    /// `None` is SQL's NULL.
    pub fn holds(&self, row: &Cells, zone: &TimeZone) -> Option<bool> {
        self.holds_doubting(row, zone, &|_| false)
    }

    /// Takes every comparison of a doubted operand as unknown.
    pub fn holds_doubting(&self, row: &Cells, zone: &TimeZone, is_doubted: &dyn Fn(&Operand) -> bool) -> Option<bool> {
        let holds = |part: &Condition| part.holds_doubting(row, zone, is_doubted);
        let value = |operand: &Operand| operand.of(row[operand.column()].clone(), zone);
        let or =
            |a: Option<bool>, b: Option<bool>| if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) };
        let not = |truth: Option<bool>| truth.map(|truth| !truth);
        let and = |a, b| not(or(not(a), not(b)));
        match self {
            Condition::Not(inner) => not(holds(inner)),
            Condition::Join("OR", a, b) => or(holds(a), holds(b)),
            Condition::Join(_, a, b) => and(holds(a), holds(b)),
            Condition::Compare(operand, ..) | Condition::In(operand, _) | Condition::Between(operand, ..)
                if is_doubted(operand) =>
            {
                None
            }
            Condition::Like(..) if is_doubted(&Operand::plain("s")) => None,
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

/// A failing case shows its SQL.
impl fmt::Debug for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{self}")
    }
}
