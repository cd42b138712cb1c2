//! Random choices that shrink.
//!
//! What a statement may hold depends on the names in scope, which nested strategies shrink badly. So a statement grows
//! from a seed, and each choice is wired to a switch. Shrinking turns switches off, which makes those choices plain.

use std::fmt::{self, Debug, Display, Formatter};

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};

const SWITCHES: usize = 512;

pub struct Dice<'a> {
    random: Rng,
    switches: &'a [bool],
}

/// Shown as its SQL when a case fails.
pub struct Rolled<T>(pub T);

impl<T: Display> Debug for Rolled<T> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub fn rolls<T: Display>(most: usize, make: fn(Dice) -> T) -> impl Strategy<Value = Vec<Rolled<T>>> {
    let (seeds, switches) = (vec(any::<u64>().no_shrink(), 1..=most), vec(proptest::bool::weighted(1.0), SWITCHES));
    (seeds, switches).prop_map(move |(seeds, switches)| {
        seeds.into_iter().map(|seed| Rolled(make(Dice { random: Rng::with_seed(seed), switches: &switches }))).collect()
    })
}

impl<'a> Dice<'a> {
    /// Dice for one part, so that shrinking it leaves the other parts as they are.
    pub fn fork(&mut self) -> Dice<'a> {
        Dice { random: Rng::with_seed(self.random.u64(..)), switches: self.switches }
    }

    /// Shrinks to 0.
    pub fn below(&mut self, limit: usize) -> usize {
        let (roll, switch) = (self.random.u32(..) as usize, self.random.u32(..) as usize);
        if self.switches[switch % SWITCHES] { roll % limit } else { 0 }
    }

    /// Shrinks to `false`.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) >= 100 - percent
    }

    pub fn maybe(&mut self, percent: usize) -> Option<Dice<'a>> {
        let fork = self.fork();
        self.chance(percent).then_some(fork)
    }

    /// Shrinks to the first.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}
