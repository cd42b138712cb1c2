//! Changes inputs at random, keeps those that lead somewhere new, and stops on a panic or a hang.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use fastrand::Rng;

/// In an ordinary test run. `$SKIPMAP_FUZZ_SECONDS` asks for a long one, from a new seed.
const CASES: usize = 250;
const LONGEST_CASE: Duration = Duration::from_secs(120);
const MOST_KEPT: usize = 2_000;
const MOST_BYTES: usize = 1 << 16;

const NUMBERS: [&str; 14] = [
    "0",
    "-1",
    "1e999",
    "0.000000000000000000000000000000000000001",
    "127",
    "2147483647",
    "-2147483648",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "99999999999999999999999999999999999999",
    "9999",
    "null",
];

const BYTES: [&[u8]; 10] = [
    &[0],
    &[0xFF],
    &[0x7F],
    &[0xFF, 0xFF],
    &[0xFF, 0xFF, 0xFF, 0x7F],
    &[0xFF; 8],
    &[0xFE, 0xFF, 0xFF, 0xFF, 0x0F],
    &[0xFC, 0xFF, 0xFF, 0xFF, 0x07],
    "é\u{303}😀".as_bytes(),
    b"%",
];

/// A word, a number or a single mark of the input, at random.
fn token(input: &[u8], random: &mut Rng) -> std::ops::Range<usize> {
    let at = random.usize(..=input.len());
    let run = |bytes: &mut dyn Iterator<Item = &u8>| bytes.take_while(|byte| byte.is_ascii_alphanumeric()).count();
    at - run(&mut input[..at].iter().rev())..(at + run(&mut input[at..].iter()).max(1)).min(input.len())
}

fn mutate(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let (at, word) = (random.usize(..=input.len()), token(input, random));
    let stretch = at..(at + random.usize(1..24)).min(input.len());
    let (index, new) = match random.u8(..10) {
        0 => (at..(at + 1).min(input.len()), vec![random.u8(..)]),
        1 => (at..(at + 1).min(input.len()), Vec::from_iter(input.get(at).map(|byte| byte ^ (1 << random.u8(..8))))),
        2 => (stretch, Vec::new()),
        3 => (at..at, input[stretch].repeat(1 << random.u8(..9))),
        4 | 5 => random.choice(BYTES).map(|new| (at..(at + new.len()).min(input.len()), new.to_vec())).unwrap(),
        6 => {
            let digits = (at..input.len()).find(|at| input[*at].is_ascii_digit()).unwrap_or(at);
            let length = input[digits..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (digits..digits + length, random.choice(NUMBERS).unwrap().into())
        }
        7 | 8 => (word, other[token(other, random)].to_vec()),
        _ => {
            let start = token(other, random).start;
            (word.start..word.start, other[start..(start + random.usize(..60)).min(other.len())].to_vec())
        }
    };
    input.splice(index, new);
    input.truncate(MOST_BYTES);
}

/// `run` tells in a few words how the input fared. It must accept each seed.
pub fn fuzz(name: &str, seeds: Vec<Vec<u8>>, run: impl Fn(&[u8]) -> Result<String, String>) {
    let seconds = std::env::var("SKIPMAP_FUZZ_SECONDS").ok().map(|seconds| seconds.parse::<u64>().unwrap());
    let (mut random, start) =
        (Rng::with_seed(seconds.map_or(7, |_| RandomState::new().hash_one(name))), Instant::now());
    // Written before each case, since running out of memory or stack leaves no time after.
    let last_input = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}"));
    let (alive, signs) = channel();
    std::thread::spawn(move || {
        if std::iter::repeat_with(|| signs.recv_timeout(LONGEST_CASE)).find(Result::is_err)
            == Some(Err(RecvTimeoutError::Timeout))
        {
            std::process::abort();
        }
    });
    let mut seen: HashSet<_> = seeds.iter().map(|seed| Ok(run(seed).unwrap())).collect();
    let (mut kept, mut cases) = (seeds.clone(), 0);
    while seconds.map_or(cases < CASES, |seconds| start.elapsed().as_secs() < seconds) {
        let pool = if random.bool() { &seeds } else { &kept };
        let mut input = random.choice(pool).unwrap().clone();
        for _ in 0..[1, 1, 2, 4][random.usize(..4)] {
            mutate(&mut input, random.choice(&kept).unwrap(), &mut random);
        }
        std::fs::write(&last_input, &input).unwrap();
        alive.send(()).unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| run(&input)))
            .unwrap_or_else(|_| panic!("the input is in {}", last_input.display()));
        if kept.len() < MOST_KEPT && seen.insert(outcome) {
            kept.push(input);
        }
        cases += 1;
    }
    println!("{name}: {cases} inputs, {} outcomes", seen.len());
    assert!(seen.len() > seeds.len(), "{name}: the changes made no difference");
}
