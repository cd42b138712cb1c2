//! Rows in memory, each value as its rank among its column's values. Sorting and bounds then need only small numbers.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use super::coder::Coder;
use crate::host::in_blocks;
use crate::import::{Portion, Rows, Table};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Job, Problem, Schema, Task, Type, Value, Values, Zones, cast};

const SEED: u64 = 1;
/// A count in a file's metadata may be false.
const MOST_ROWS_RESERVED: usize = 10_000_000;

#[derive(Debug, Default)]
pub struct Coded {
    /// For each row: 0 for NULL, else one more than its value's place in `values`.
    pub codes: Vec<u32>,
    /// Rising.
    pub(super) values: Values,
    pub distinct: usize,
}

impl Coded {
    pub fn value(&self, code: u32) -> Option<Value<'_>> {
        self.values.get(code.checked_sub(1)? as usize)
    }

    /// How many rows hold each code.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.distinct + 1];
        in_blocks(self.codes.len(), &mut |block| self.codes[block].iter().for_each(|code| counts[*code as usize] += 1));
        counts
    }

    pub fn of<'a>(ty: Type, values: impl Iterator<Item = Option<Value<'a>>>) -> Coded {
        let mut coder = Coder::of(ty, values.size_hint().0);
        values.for_each(|value| coder.push(value));
        coder.finish()
    }

    pub fn of_numbers(numbers: impl Iterator<Item = Option<i128>>) -> Coded {
        Coded::of(Type::Long, numbers.map(|number| number.map(Value::Number)))
    }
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
        let rows_of = |portion: &Portion| table.files.rows[portion.file].unwrap_or(0).min(portion.most_rows) as f64;
        let expected = ((portions.iter().map(rows_of).sum::<f64>() * share) as usize).min(MOST_ROWS_RESERVED);
        let coder = |column: &ColumnId| Coder::of(table.schema[*column].ty, expected);
        let (mut coders, mut extract) = (Vec::from_iter(columns.iter().map(coder)), Extract::default());
        let mut random = Rng::with_seed(SEED);
        let keep = |rows: &Rows| {
            let drawn =
                (share < 1.0).then(|| Vec::from_iter(rows.live.iter().copied().filter(|_| random.f64() < share)));
            let kept = drawn.as_ref().unwrap_or(&rows.live);
            for (coder, column) in coders.iter_mut().zip(columns) {
                match rows.numbers(*column) {
                    Some(numbers) if numbers.len() == kept.len() => coder.extend(numbers),
                    Some(numbers) => coder.extend(&Vec::from_iter(kept.iter().map(|row| numbers[*row]))),
                    None => kept.iter().for_each(|row| coder.push(rows.value(*column, *row))),
                }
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
            let mut coder = Coder::of(schema[column].ty, rows.len());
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
            (column, Coded::of(schema[column].ty, (0..zones.len()).map(|zone| zones.bounds(zone, column).low)).into())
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
