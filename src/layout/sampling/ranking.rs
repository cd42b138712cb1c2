//! Ranks a column's values among each other.

use std::cell::OnceCell;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::ranked_column::RankedColumn;
use crate::formats::Cells;
use crate::host::in_blocks;
use crate::model::{Type, Value, Values};

/// Holds each row's slot, 0 for NULL, until all the values are known and can be ranked.
pub struct Ranker {
    slots: Vec<u32>,
    meaning: SlotEncoding,
}

enum SlotEncoding {
    /// For numbers that are close together, such as ids, dates and prices. A slot is the number's offset from an
    /// origin, which the first number sets.
    Near(Option<i64>),
    /// For numbers that are far apart. A slot is the order in which the number was first seen, from 1.
    Far(Seen),
    /// Like `Far`, for text, binary and numbers wider than 64 bits.
    Wide(IndexSet<Value<'static>, FixedState>),
}

/// A hash table that stores each number next to its slot, so that a lookup takes one memory access.
struct Seen {
    /// Slot 0 marks a free entry. At least half are free.
    entries: Vec<(i64, u32)>,
    count: u32,
}

impl Seen {
    #[inline(always)]
    fn entry(&mut self, number: i64) -> &mut (i64, u32) {
        let mix = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let (mut index, last) = ((mix(mix(number as u64)) >> 32) as usize, self.entries.len() - 1);
        while self.entries[index & last].0 != number && self.entries[index & last].1 != 0 {
            index = index.wrapping_add(1);
        }
        &mut self.entries[index & last]
    }

    #[inline(always)]
    fn slot(&mut self, number: i64) -> u32 {
        match self.entry(number).1 {
            0 => self.add(number),
            slot => slot,
        }
    }

    #[inline(never)]
    fn add(&mut self, number: i64) -> u32 {
        self.count += 1;
        if self.count as usize > self.entries.len() / 2 {
            let old = std::mem::take(&mut self.entries);
            self.entries = vec![(0, 0); 2 * old.len()];
            old.into_iter().filter(|(_, slot)| *slot != 0).for_each(|entry| *self.entry(entry.0) = entry);
        }
        *self.entry(number) = (number, self.count);
        self.count
    }
}

/// Looks a borrowed value up among owned ones.
struct Borrowed<'a>(&'a Value<'a>);

impl std::hash::Hash for Borrowed<'_> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl indexmap::Equivalent<Value<'static>> for Borrowed<'_> {
    fn equivalent(&self, other: &Value<'static>) -> bool {
        self.0 == other
    }
}

impl Ranker {
    pub fn of(ty: Type, expected_rows: usize) -> Ranker {
        let meaning = match ty {
            Type::String | Type::Binary | Type::Decimal { precision: 19.., .. } => {
                SlotEncoding::Wide(IndexSet::default())
            }
            _ => SlotEncoding::Near(None),
        };
        Ranker { slots: Vec::with_capacity(expected_rows), meaning }
    }

    pub fn push(&mut self, value: Option<Value>) {
        match (&mut self.meaning, value) {
            (_, None) => self.slots.push(0),
            (SlotEncoding::Wide(seen), Some(value)) => {
                let known = seen.get_index_of(&Borrowed(&value));
                self.slots.push(known.unwrap_or_else(|| seen.insert_full(value.into_owned()).0) as u32 + 1);
            }
            // Only a damaged value exceeds 64 bits here. It is clamped, so it ranks first or last.
            (_, Some(value)) => {
                self.extend(&[value.as_number().unwrap_or(0).clamp(i64::MIN.into(), i64::MAX.into()) as i64])
            }
        }
    }

    pub fn repeat(&mut self, value: Option<Value>, count: usize) {
        if count > 0 {
            self.push(value);
            self.slots.resize(self.slots.len() + count - 1, self.slots[self.slots.len() - 1]);
        }
    }

    /// Adds these `rows` of a batch, which are in ascending order.
    #[inline(never)]
    pub fn extend_from(&mut self, cells: &Cells, rows: &[u32]) {
        match cells {
            Cells::Numbers(numbers) if numbers.len() == rows.len() => self.extend(numbers),
            Cells::Numbers(numbers) => self.extend(&Vec::from_iter(rows.iter().map(|row| numbers[*row as usize]))),
            Cells::Each(values) => rows.iter().for_each(|row| self.push(values.get(*row as usize))),
            Cells::Dictionary { values, codes } => {
                // For each code, the position of the first row that has it.
                let mut firsts = vec![usize::MAX; values.len() + 1];
                for row in rows {
                    let first = &mut firsts[codes[*row as usize] as usize];
                    if let Some(&slot) = self.slots.get(*first) {
                        self.slots.push(slot);
                    } else {
                        *first = self.slots.len();
                        self.push(cells.get(*row as usize));
                    }
                }
            }
        }
    }

    fn extend(&mut self, numbers: &[i64]) {
        if let (SlotEncoding::Near(origin), [first, ..]) = (&mut self.meaning, numbers) {
            let origin = *origin.get_or_insert(first.saturating_sub(1 << 31).min(i64::MAX - i64::from(u32::MAX)));
            let (known, mut bits) = (self.slots.len(), 0);
            self.slots.extend(numbers.iter().map(|number| {
                let past = number.wrapping_sub(origin);
                bits |= past | past.wrapping_sub(1);
                past as u32
            }));
            if bits >> 32 == 0 {
                return;
            }
            self.slots.truncate(known);
            self.spread_out(origin);
        }
        match &mut self.meaning {
            SlotEncoding::Near(_) => {}
            SlotEncoding::Far(seen) => self.slots.extend(numbers.iter().map(|number| seen.slot(*number))),
            SlotEncoding::Wide(_) => numbers.iter().for_each(|number| self.push(Some(Value::Number((*number).into())))),
        }
    }

    fn spread_out(&mut self, origin: i64) {
        let mut seen = Seen { entries: vec![(0, 0); 1 << 10], count: 0 };
        self.remap(|slot| if slot == 0 { 0 } else { seen.slot(origin + i64::from(slot)) });
        self.meaning = SlotEncoding::Far(seen);
    }

    fn remap(&mut self, mut new: impl FnMut(u32) -> u32) {
        in_blocks(self.slots.len(), &mut |block| self.slots[block].iter_mut().for_each(|slot| *slot = new(*slot)));
    }

    pub fn finish(mut self) -> RankedColumn {
        let values = match std::mem::replace(&mut self.meaning, SlotEncoding::Near(None)) {
            SlotEncoding::Near(None) => Values::default(),
            SlotEncoding::Near(Some(origin)) => match self.rank_near(origin) {
                Some(values) => values,
                None => {
                    self.spread_out(origin);
                    return self.finish();
                }
            },
            SlotEncoding::Far(seen) => {
                let mut rising = seen.entries;
                rising.retain(|(_, slot)| *slot != 0);
                rising.sort_unstable_by_key(|(number, _)| *number);
                self.rank(Vec::from_iter(rising.iter().map(|(_, slot)| *slot as usize - 1)).as_slice());
                rising.into_iter().map(|(number, _)| Some(Value::Number(number.into()))).collect()
            }
            SlotEncoding::Wide(seen) => {
                let mut rising: Vec<usize> = (0..seen.len()).collect();
                rising.sort_unstable_by_key(|index| &seen[*index]);
                self.rank(&rising);
                rising.iter().map(|index| Some(seen[*index].borrowed())).collect()
            }
        };
        RankedColumn { codes: self.slots, distinct: values.len(), values, curve_ranges: OnceCell::new() }
    }

    /// Replaces slots with ranks. `rising` holds the indexes of the values seen, sorted by value.
    fn rank(&mut self, rising: &[usize]) {
        let mut ranks = vec![0; rising.len() + 1];
        (1..).zip(rising).for_each(|(rank, index)| ranks[index + 1] = rank);
        self.remap(|slot| ranks[slot as usize]);
    }

    /// Ranks with a bitmap of the numbers' range, where a rank is a count of set bits. `None` if the range is too wide.
    fn rank_near(&mut self, origin: i64) -> Option<Values> {
        let (mut before_least, mut most) = (u32::MAX, 0);
        in_blocks(self.slots.len(), &mut |block| {
            let widen = |(low, high): (u32, u32), slot: &u32| (low.min(slot.wrapping_sub(1)), high.max(*slot));
            (before_least, most) = self.slots[block].iter().fold((before_least, most), widen);
        });
        let words =
            Some(most.checked_sub(before_least)? as usize / 64 + 1).filter(|words| *words <= self.slots.len())?;
        // Bit 0 stands for NULL.
        let bit_of = move |slot: u32| slot.saturating_sub(before_least) as usize;
        let mut bits = vec![0_u64; words];
        in_blocks(self.slots.len(), &mut |block| {
            self.slots[block].iter().for_each(|slot| bits[bit_of(*slot) / 64] |= 1 << (bit_of(*slot) % 64));
        });
        bits[0] &= !1;
        let (mut values, mut before) = (Values::default(), Vec::with_capacity(words));
        values.reserve(bits.iter().map(|word| word.count_ones() as usize).sum());
        in_blocks(words, &mut |block| {
            for index in block {
                before.push(values.len() as u32);
                let (mut word, first) = (bits[index], origin + i64::from(before_least) + 64 * index as i64);
                while word != 0 {
                    values.push_number(first + i64::from(word.trailing_zeros()));
                    word &= word - 1;
                }
            }
        });
        self.remap(|slot| {
            before[bit_of(slot) / 64] + (bits[bit_of(slot) / 64] << (63 - bit_of(slot) % 64)).count_ones()
        });
        Some(values)
    }
}

impl RankedColumn {
    pub fn of<'a>(ty: Type, values: impl Iterator<Item = Option<Value<'a>>>) -> RankedColumn {
        let mut ranker = Ranker::of(ty, values.size_hint().0);
        values.for_each(|value| ranker.push(value));
        ranker.finish()
    }

    #[cfg(test)]
    pub fn of_numbers(numbers: impl Iterator<Item = Option<i128>>) -> RankedColumn {
        RankedColumn::of(Type::Long, numbers.map(|number| number.map(Value::Number)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_give_back_each_value_and_sort_as_the_values_do() {
        let mut random = fastrand::Rng::with_seed(6);
        let kinds = [0, 50, 9_999, 1 << 30, 1 << 33, i64::MAX].map(|spread| (Type::Long, spread));
        for (ty, spread) in kinds.into_iter().chain([(Type::Decimal { precision: 38, scale: 0 }, 500)]) {
            for (rows, middle) in [(0, 0), (1, 0), (300, 0), (5_000, 7 << 40), (300, i64::MIN), (300, i64::MAX)] {
                let any = |_| (random.u8(..5) > 0).then(|| middle.saturating_add(random.i64(-spread..=spread)));
                let values = Vec::from_iter((0..rows).map(any).map(|number| Some(Value::Number(number?.into()))));
                let mut ranker = Ranker::of(ty, 0);
                values.iter().for_each(|value| ranker.push(value.clone()));
                let ranked_column = ranker.finish();
                assert_eq!(Vec::from_iter(ranked_column.codes.iter().map(|code| ranked_column.value(*code))), values);
                assert!(
                    (0..=ranked_column.distinct as u32)
                        .map(|code| ranked_column.value(code))
                        .is_sorted_by(|a, b| a < b)
                );
            }
        }
    }
}
