//! Rows in memory, each value as its rank among its column's values. Sorting and bounds then need only small numbers.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use indexmap::IndexSet;

use crate::import::{Portion, Rows, Table};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Job, Problem, Schema, Task, Type, Value, Values, Zones, cast};

/// No value of any type is this low.
const NULL: i128 = i128::MIN;
const SEED: u64 = 1;

#[derive(Debug, Default)]
pub struct Coded {
    /// For each row: 0 for NULL, else one more than its value's place in `values`.
    pub codes: Vec<u32>,
    /// Rising.
    values: Values,
    pub distinct: usize,
}

impl Coded {
    pub fn value(&self, code: u32) -> Option<Value<'_>> {
        self.values.get(code.checked_sub(1)? as usize)
    }

    /// How many rows hold each code.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.distinct + 1];
        self.codes.iter().for_each(|code| counts[*code as usize] += 1);
        counts
    }

    pub fn of_numbers(numbers: impl Iterator<Item = Option<i128>>) -> Coded {
        Coder::Numbers(numbers.map(|number| number.unwrap_or(NULL)).collect()).finish()
    }
}

enum Coder {
    Numbers(Vec<i128>),
    /// Codes in the order first seen.
    Bytes(IndexSet<Box<[u8]>>, Vec<u32>),
}

impl Coder {
    fn of(ty: Type) -> Coder {
        if matches!(ty, Type::String | Type::Binary) {
            Coder::Bytes(IndexSet::new(), Vec::new())
        } else {
            Coder::Numbers(Vec::new())
        }
    }

    fn push(&mut self, value: Option<Value>) {
        match self {
            Coder::Numbers(numbers) => numbers.push(value.and_then(|value| value.as_number()).unwrap_or(NULL)),
            Coder::Bytes(seen, codes) => codes.push(value.as_ref().and_then(Value::as_bytes).map_or(0, |bytes| {
                seen.get_index_of(bytes).unwrap_or_else(|| seen.insert_full(bytes.into()).0) as u32 + 1
            })),
        }
    }

    fn finish(self) -> Coded {
        match self {
            Coder::Numbers(numbers) => code_numbers(&numbers),
            Coder::Bytes(seen, mut codes) => {
                let mut order: Vec<usize> = (0..seen.len()).collect();
                order.sort_unstable_by_key(|place| &seen[*place]);
                let mut ranks = vec![0; seen.len() + 1];
                (1..).zip(&order).for_each(|(rank, place)| ranks[place + 1] = rank);
                codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
                let values = order.iter().map(|place| Some(Value::Bytes(seen[*place][..].into()))).collect();
                Coded { codes, values, distinct: seen.len() }
            }
        }
    }
}

fn code_numbers(numbers: &[i128]) -> Coded {
    let present = || numbers.iter().copied().filter(|number| *number != NULL);
    let (least, most) = (present().min().unwrap_or(0), present().max().unwrap_or(0));
    let coded = |distinct: &[i128], code: &dyn Fn(i128) -> u32| Coded {
        codes: numbers.iter().map(|number| if *number == NULL { 0 } else { code(*number) }).collect(),
        values: distinct.iter().map(|number| Some(Value::Number(*number))).collect(),
        distinct: distinct.len(),
    };
    // Ids, dates and prices lie close together, where a table is faster than a sort.
    if most.checked_sub(least).is_some_and(|span| span <= 2 * numbers.len() as i128) {
        let (mut ranks, mut distinct) = (vec![0; (most - least) as usize + 1], Vec::new());
        present().for_each(|number| ranks[(number - least) as usize] = 1);
        for (offset, rank) in ranks.iter_mut().enumerate().filter(|(_, rank)| **rank > 0) {
            distinct.push(least + offset as i128);
            *rank = distinct.len() as u32;
        }
        return coded(&distinct, &|number| ranks[(number - least) as usize]);
    }
    let mut distinct: Vec<i128> = present().collect();
    distinct.sort_unstable();
    distinct.dedup();
    coded(&distinct, &|number| distinct.partition_point(|other| *other <= number) as u32)
}

/// Rows in arrival order.
#[derive(Clone, Debug, Default)]
pub struct Extract {
    pub len: usize,
    pub columns: BTreeMap<ColumnId, Rc<Coded>>,
}

impl Extract {
    /// Keeps each row with the chance `share`. The same portions and share give the same rows, whatever the columns.
    pub async fn load(
        table: &mut Table,
        portions: &[Portion],
        columns: &[ColumnId],
        share: f64,
        zone: &TimeZone,
        job: &dyn Job,
    ) -> Result<Extract, Problem> {
        let coder = |column: &ColumnId| Coder::of(table.schema[*column].ty);
        let (mut coders, mut extract) = (Vec::from_iter(columns.iter().map(coder)), Extract::default());
        let mut random = Rng::with_seed(SEED);
        let keep = |rows: &Rows| {
            let kept: Vec<usize> = rows.live.iter().copied().filter(|_| share >= 1.0 || random.f64() < share).collect();
            for (coder, column) in coders.iter_mut().zip(columns) {
                kept.iter().for_each(|row| coder.push(rows.value(*column, *row)));
            }
            extract.len += kept.len();
            Ok(())
        };
        table.read_portions(portions, columns, zone, job, keep).await?;
        for (coder, column) in coders.into_iter().zip(columns) {
            job.pause(Task::Layouts.at(extract.columns.len(), columns.len())).await?;
            extract.columns.insert(*column, coder.finish().into());
        }
        Ok(extract)
    }

    /// Rows of the columns with these names. One with a value that cannot be read is left out.
    pub fn of_text(rows: &[Vec<Option<String>>], names: &[String], schema: &Schema) -> Extract {
        let coded = |(place, name): (usize, &String)| {
            let column = schema.find(std::slice::from_ref(name))?;
            let mut coder = Coder::of(schema[column].ty);
            for row in rows {
                let text = row.get(place)?.as_ref();
                coder.push(
                    text.map_or(Some(None), |text| cast::from_text(text, schema[column].ty, &TimeZone::UTC).map(Some))?,
                );
            }
            Some((column, coder.finish().into()))
        };
        Extract { len: rows.len(), columns: names.iter().enumerate().filter_map(coded).collect() }
    }

    /// A row for each zone, of its least values.
    pub fn of_lows(zones: &Zones, columns: &[ColumnId], schema: &Schema) -> Extract {
        let coded = |&column: &ColumnId| {
            let mut coder = Coder::of(schema[column].ty);
            (0..zones.len()).for_each(|zone| coder.push(zones.bounds(zone, column).low));
            (column, coder.finish().into())
        };
        Extract { len: zones.len(), columns: columns.iter().map(coded).collect() }
    }

    /// These rows, in this order. Some values may then be in no row.
    pub fn select(&self, rows: &[u32]) -> Extract {
        let select = |coded: &Coded| Coded {
            codes: rows.iter().map(|row| coded.codes[*row as usize]).collect(),
            values: coded.values.clone(),
            ..*coded
        };
        Extract {
            len: rows.len(),
            columns: self.columns.iter().map(|(column, coded)| (*column, select(coded).into())).collect(),
        }
    }
}

impl std::ops::Index<ColumnId> for Extract {
    type Output = Coded;

    /// `column` has been loaded.
    fn index(&self, column: ColumnId) -> &Coded {
        &self.columns[&column]
    }
}
