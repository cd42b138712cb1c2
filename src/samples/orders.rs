//! A year of orders at a Brazilian shop.

use fastrand::Rng;

use super::shape::{Field, Shape, number, text};
use crate::model::time::{DAY, SECOND};

const SEED: u64 = 2026;
/// 1 January 2026.
pub const FIRST_DAY: i64 = 20_454;
const CUSTOMERS: i64 = 50_000;
/// Orders per thousand, roughly by population.
#[rustfmt::skip]
const STATES: [(&str, usize); 27] = [
    ("AC", 4), ("AL", 15), ("AM", 19), ("AP", 4), ("BA", 70), ("CE", 43), ("DF", 14), ("ES", 19), ("GO", 35),
    ("MA", 33), ("MG", 101), ("MS", 14), ("MT", 18), ("PA", 40), ("PB", 20), ("PE", 45), ("PI", 16), ("PR", 56),
    ("RJ", 79), ("RN", 16), ("RO", 8), ("RR", 3), ("RS", 54), ("SC", 37), ("SE", 11), ("SP", 219), ("TO", 7),
];
pub const PAID: u8 = 0;
pub const PENDING: u8 = 1;
pub const CANCELLED: u8 = 2;
const STATUSES: [(&str, usize); 3] = [("pago", 90), ("pendente", 7), ("cancelado", 3)];

/// A row of any sample. It is small, since there may be millions.
#[derive(Clone, Copy)]
pub struct Order {
    pub id: u32,
    /// In microseconds.
    pub placed_at: i64,
    pub state: u8,
    pub status: u8,
    pub customer: u32,
    pub cents: u32,
}

impl Order {
    pub fn state(&self) -> &'static str {
        STATES[usize::from(self.state)].0
    }
}

pub const ORDERS: Shape = Shape {
    fields: &[
        Field::plain("pedido_id", "long", |order| number(order.id)),
        Field::coded("data", "date", |order| number(order.placed_at / DAY)),
        Field::plain("criado_em", "timestamp", |order| number(order.placed_at)),
        Field::coded("estado", "string", |order| text(order.state())),
        Field::coded("status", "string", |order| text(STATUSES[usize::from(order.status)].0)),
        Field::plain("cliente_id", "long", |order| number(order.customer)),
        Field::plain("valor", "decimal(10,2)", |order| number(order.cents)),
    ],
    statuses: [STATUSES[0].0, STATUSES[1].0, STATUSES[2].0],
};

fn weighted(choices: &[(&'static str, usize)]) -> impl Fn(&mut Rng) -> u8 + use<> {
    let tickets =
        Vec::from_iter((0..).zip(choices).flat_map(|(place, (_, weight))| std::iter::repeat_n(place, *weight)));
    move |random| tickets[random.u32(..tickets.len() as u32) as usize]
}

/// A year of them, in the order in which they were placed.
pub fn generate(count: usize) -> Vec<Order> {
    following(0, FIRST_DAY * DAY, 365 * DAY, count)
}

/// Those after the order `last`, within `span` microseconds from `start`.
pub fn following(last: u32, start: i64, span: i64, count: usize) -> Vec<Order> {
    let (mut random, state, status) = (Rng::with_seed(SEED + u64::from(last)), weighted(&STATES), weighted(&STATUSES));
    let millis_apart = span / SECOND * 1000 / count as i64;
    let order = |index: i64| Order {
        id: last + index as u32 + 1,
        placed_at: start + (index * millis_apart + random.i64(0..millis_apart)) / 1000 * SECOND,
        state: state(&mut random),
        status: status(&mut random),
        customer: random.i64(1..=CUSTOMERS) as u32,
        // A product of draws: mostly small amounts, with a long tail.
        cents: (990 + random.i64(1..100) * random.i64(1..60) * random.i64(1..40)) as u32,
    };
    (0..count as i64).map(order).collect()
}
