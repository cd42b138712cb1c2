//! Runs properties from a fixed seed. Every run tries the same cases, so none is saved to a file.

use std::cell::{Cell, RefCell};
use std::panic;
use std::sync::Once;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

const SEED: u64 = 1;
/// The default grows with the number of cases, and is too few for a table.
const MOST_SHRINKING_STEPS: u32 = 20_000;

thread_local! {
    static IS_SHRINKING: Cell<bool> = const { Cell::new(false) };
}

/// `test` fails by panicking. The last panic then shows the smallest case that still fails.
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl FnMut(S::Value)) {
    check_each(cases, [strategy], test);
}

/// Tries `cases` of every strategy, each from a seed of its own.
pub fn check_each<S: Strategy>(cases: u32, strategies: impl IntoIterator<Item = S>, test: impl FnMut(S::Value)) {
    hide_panics_while_shrinking();
    let test = RefCell::new(test);
    for (seed, strategy) in (SEED..).zip(strategies) {
        let config = Config {
            cases,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            max_shrink_iters: MOST_SHRINKING_STEPS,
            ..Config::default()
        };
        let has_failed = Cell::new(false);
        let outcome = TestRunner::new(config).run(&strategy, |case| {
            // A panic leaves the flag set.
            IS_SHRINKING.set(IS_SHRINKING.get() || has_failed.replace(true));
            test.borrow_mut()(case);
            has_failed.set(false);
            Ok(())
        });
        IS_SHRINKING.set(false);
        match outcome {
            Ok(()) => {}
            Err(TestError::Fail(reason, case)) => panic!("{reason}\nsmallest failing case: {case:?}"),
            Err(TestError::Abort(reason)) => panic!("{reason}"),
        }
    }
}

/// Shrinking panics hundreds of times, which would bury the result.
fn hide_panics_while_shrinking() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_SHRINKING.get() {
                print(info);
            }
        }));
    });
}

/// Wraps around, so that a generated position stays valid while the list shrinks.
pub fn pick<T>(items: &[T], position: usize) -> Option<&T> {
    items.get(position.checked_rem(items.len())?)
}
