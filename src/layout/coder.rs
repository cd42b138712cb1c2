//! Ranks a column's values among each other.

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::extract::Coded;
use crate::model::{Type, Value};

pub enum Coder {
    /// The numbers, and the rows that are NULL, which have none.
    Narrow(Vec<i64>, Vec<usize>),
    /// Text, and numbers past 64 bits. Codes are in the order first seen.
    Wide(IndexSet<Value<'static>, FixedState>, Vec<u32>),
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

impl Coder {
    pub fn of(ty: Type) -> Coder {
        match ty {
            Type::String | Type::Binary | Type::Decimal { precision: 19.., .. } => {
                Coder::Wide(IndexSet::default(), Vec::new())
            }
            _ => Coder::Narrow(Vec::new(), Vec::new()),
        }
    }

    pub fn push(&mut self, value: Option<Value>) {
        match (self, value) {
            (Coder::Narrow(numbers, nulls), None) => nulls.push(numbers.len() + nulls.len()),
            // Only a damaged value is past its type, and it ranks at the end.
            (Coder::Narrow(numbers, _), Some(value)) => {
                numbers.push(value.as_number().unwrap_or(0).clamp(i64::MIN.into(), i64::MAX.into()) as i64)
            }
            (Coder::Wide(_, codes), None) => codes.push(0),
            (Coder::Wide(seen, codes), Some(value)) => {
                let known = seen.get_index_of(&Borrowed(&value));
                codes.push(known.unwrap_or_else(|| seen.insert_full(value.into_owned()).0) as u32 + 1);
            }
        }
    }

    pub fn extend(&mut self, more: impl Iterator<Item = i64>) {
        match self {
            Coder::Narrow(numbers, _) => numbers.extend(more),
            Coder::Wide(..) => more.for_each(|number| self.push(Some(Value::Number(number.into())))),
        }
    }

    pub fn finish(self) -> Coded {
        match self {
            Coder::Narrow(numbers, nulls) => {
                let (mut codes, distinct) = rank(&numbers);
                if !nulls.is_empty() {
                    let (mut present, mut nulls) = (codes.into_iter(), nulls.into_iter().peekable());
                    codes =
                        (0..).map_while(|row| nulls.next_if_eq(&row).map(|_| 0).or_else(|| present.next())).collect();
                }
                let values = distinct.iter().map(|number| Some(Value::Number((*number).into()))).collect();
                Coded { codes, values, distinct: distinct.len() }
            }
            Coder::Wide(seen, mut codes) => {
                let mut order: Vec<usize> = (0..seen.len()).collect();
                order.sort_unstable_by_key(|place| &seen[*place]);
                let mut ranks = vec![0; seen.len() + 1];
                (1..).zip(&order).for_each(|(rank, place)| ranks[place + 1] = rank);
                codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
                Coded {
                    codes,
                    values: order.iter().map(|place| Some(seen[*place].borrowed())).collect(),
                    distinct: seen.len(),
                }
            }
        }
    }
}

/// Each number's rank from 1, and the distinct numbers, rising.
fn rank(numbers: &[i64]) -> (Vec<u32>, Vec<i64>) {
    let (least, most) = numbers.iter().fold((i64::MAX, i64::MIN), |(least, most), it| (least.min(*it), most.max(*it)));
    // Ids, dates and prices lie close together, and are their own places in a table.
    let span = most.checked_sub(least).filter(|span| (0..=2 * numbers.len() as i64).contains(span));
    let mut keys = IndexSet::<i64, FixedState>::default();
    let mut slots: Vec<u32> = match span {
        Some(_) => numbers.iter().map(|number| (number - least) as u32).collect(),
        None => numbers.iter().map(|number| keys.insert_full(*number).0 as u32).collect(),
    };
    let (mut ranks, mut distinct) = (vec![0; span.map_or(keys.len(), |span| span as usize + 1)], Vec::new());
    if span.is_some() {
        slots.iter().for_each(|slot| ranks[*slot as usize] = 1);
        for (offset, rank) in (0..).zip(&mut ranks).filter(|(_, rank)| **rank > 0) {
            distinct.push(least + offset);
            *rank = distinct.len() as u32;
        }
    } else {
        let mut taken: Vec<(i64, u32)> = keys.into_iter().zip(0..).collect();
        taken.sort_unstable();
        (1..).zip(&taken).for_each(|(rank, (_, slot))| ranks[*slot as usize] = rank);
        distinct = taken.into_iter().map(|(number, _)| number).collect();
    }
    slots.iter_mut().for_each(|slot| *slot = ranks[*slot as usize]);
    (slots, distinct)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_give_back_each_value_and_sort_as_the_values_do() {
        let mut random = fastrand::Rng::with_seed(6);
        for (ty, spread) in [(Type::Long, 50), (Type::Long, i64::MAX), (Type::Decimal { precision: 38, scale: 0 }, 500)]
        {
            for rows in [0, 1, 300] {
                let any = |_| (random.u8(..5) > 0).then(|| Value::Number(random.i64(-spread..=spread).into()));
                let (values, mut coder) = (Vec::from_iter((0..rows).map(any)), Coder::of(ty));
                values.iter().for_each(|value| coder.push(value.clone()));
                let coded = coder.finish();
                assert_eq!(Vec::from_iter(coded.codes.iter().map(|code| coded.value(*code))), values);
                assert!((0..=coded.distinct as u32).map(|code| coded.value(code)).is_sorted_by(|a, b| a < b));
            }
        }
    }
}
