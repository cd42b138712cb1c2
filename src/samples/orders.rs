//! A year of orders at a Brazilian shop.

use fastrand::Rng;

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
const STATUSES: [(&str, usize); 3] = [("pago", 90), ("pendente", 7), ("cancelado", 3)];

#[derive(Clone, Copy)]
pub struct Order {
    pub id: i64,
    /// In microseconds.
    pub placed_at: i64,
    pub state: &'static str,
    pub status: &'static str,
    pub customer: i64,
    pub cents: i64,
}

fn weighted(choices: &[(&'static str, usize)]) -> impl Fn(&mut Rng) -> &'static str + use<> {
    let tickets: Vec<&str> =
        choices.iter().flat_map(|(choice, weight)| std::iter::repeat_n(*choice, *weight)).collect();
    move |random| tickets[random.u32(..tickets.len() as u32) as usize]
}

/// In the order in which they were placed.
pub fn generate(count: usize) -> Vec<Order> {
    let (mut random, state, status) = (Rng::with_seed(SEED), weighted(&STATES), weighted(&STATUSES));
    let millis_apart = 365 * DAY / SECOND * 1000 / count as i64;
    let order = |index: i64| Order {
        id: index + 1,
        placed_at: FIRST_DAY * DAY + (index * millis_apart + random.i64(0..millis_apart)) / 1000 * SECOND,
        state: state(&mut random),
        status: status(&mut random),
        customer: random.i64(1..=CUSTOMERS),
        // A product of draws: mostly small amounts, with a long tail.
        cents: 990 + random.i64(1..100) * random.i64(1..60) * random.i64(1..40),
    };
    (0..count as i64).map(order).collect()
}
