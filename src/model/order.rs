//! Sorts a million values quickly, by comparing 16 bytes at a time and each only once.

use super::value::Value;

const BYTES_PER_KEY: usize = size_of::<u128>() - 1;

/// The bytes from `offset` on, as a number. Its last byte is their count, which is one too many if more follow.
fn key(bytes: &[u8], offset: usize) -> u128 {
    let (rest, mut key) = (bytes.get(offset..).unwrap_or_default(), [0; size_of::<u128>()]);
    match rest.first_chunk() {
        Some(whole) => key = *whole,
        None => key[..rest.len()].copy_from_slice(rest),
    }
    key[BYTES_PER_KEY] = rest.len().min(BYTES_PER_KEY + 1) as u8;
    u128::from_be_bytes(key)
}

/// The numbers up to `count` in the stable order of their values. Those without a value come first.
pub fn order_by_value<'a>(count: usize, value: &dyn Fn(usize) -> Option<Value<'a>>) -> Vec<usize> {
    // Ids and dates often rise from file to file, and the keys of a million take 32 MB.
    if (0..count).map(value).is_sorted() {
        return (0..count).collect();
    }
    let (mut order, mut numbers, mut texts) = (Vec::with_capacity(count), Vec::new(), Vec::new());
    for index in 0..count {
        match value(index) {
            None => order.push(index),
            Some(Value::Number(number)) => numbers.push((number.cast_unsigned() ^ (1 << 127), index)),
            Some(Value::Bytes(bytes)) => texts.push((key(&bytes, 0), index)),
        }
    }
    numbers.sort_unstable();
    let mut pending = vec![(0..texts.len(), 0)];
    while let Some((range, offset)) = pending.pop() {
        let (mut start, next) = (range.start, offset + BYTES_PER_KEY);
        texts[range.clone()].sort_unstable();
        for same in texts[range].chunk_by_mut(|a, b| a.0 == b.0) {
            if same.len() > 1 && same[0].0 as u8 as usize > BYTES_PER_KEY {
                for (own, index) in same.iter_mut() {
                    *own = value(*index).as_ref().and_then(Value::as_bytes).map_or(0, |bytes| key(bytes, next));
                }
                pending.push((start..start + same.len(), next));
            }
            start += same.len();
        }
    }
    order.extend(numbers.iter().chain(&texts).map(|(_, index)| *index));
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_order_of_a_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        let any = |_| match random.u8(..9) {
            0 => None,
            1 => Some(Value::Number([i128::MIN, -1, 0, 7, i128::MAX][random.usize(..5)])),
            _ => Some(Value::text(String::from_iter(
                (0..random.usize(..9)).map(|_| ["day=2026", "\0", "ç"][random.usize(..3)]),
            ))),
        };
        let values = Vec::from_iter((0..5_000).map(any));
        let mut expected = Vec::from_iter(0..values.len());
        expected.sort_by_key(|index| &values[*index]);
        assert_eq!(order_by_value(values.len(), &|index| values[index].clone()), expected);
    }
}
