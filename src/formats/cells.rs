//! Converts Arrow arrays to [`Cells`] and [`Values`].

use arrow::array::{Array, ArrayRef, AsArray, DictionaryArray, RecordBatch, make_array};
use arrow::buffer::NullBuffer;
use arrow::datatypes::*;
use serde::{Deserialize, Serialize};

use crate::model::{Column, Type, Value, Values, packed, uuid};

/// One column of a batch of rows.
#[derive(Serialize, Deserialize)]
pub enum Cells {
    Each(Values),
    Numbers(#[serde(with = "packed::numbers")] Vec<i64>),
    Dictionary {
        values: Values,
        /// For each row: 0 for NULL, else one more than its value's index.
        #[serde(with = "packed::codes")]
        codes: Vec<u32>,
    },
}

impl Cells {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<Value<'_>> {
        match self {
            Cells::Each(values) => values.get(row),
            Cells::Numbers(numbers) => Some(Value::Number(numbers[row].into())),
            Cells::Dictionary { values, codes } => values.get(codes[row].checked_sub(1)? as usize),
        }
    }

    /// `None` if the dictionary holds values of some other type, or none although rows refer to it.
    pub(super) fn of_dictionary(array: &DictionaryArray<Int32Type>, column: &Column) -> Option<Cells> {
        let mut codes = Vec::from_iter(array.keys().values().iter().map(|key| key.wrapping_add(1) as u32));
        for nulls in array.nulls().into_iter().filter(|nulls| nulls.null_count() > 0) {
            codes.iter_mut().zip(nulls).for_each(|(code, is_valid)| *code *= u32::from(is_valid));
        }
        let values = match array.null_count() == array.len() {
            true => Values::default(),
            false => of_column(array.values(), column).filter(|values| !values.is_empty())?,
        };
        Some(Cells::Dictionary { values, codes })
    }
}

/// The array at `path`. A row is also NULL wherever an enclosing struct is NULL.
pub fn descend<S: AsRef<str>>(batch: &RecordBatch, path: &[S]) -> Option<ArrayRef> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(batch.column_by_name(first.as_ref())?.clone(), |parent, name| {
        let child = parent.as_struct_opt()?.column_by_name(name.as_ref())?;
        let nulls = NullBuffer::union(parent.nulls(), child.nulls());
        if nulls.as_ref().map_or(0, NullBuffer::null_count) == child.null_count() || child.data_type().is_null() {
            return Some(child.clone());
        }
        child.to_data().into_builder().nulls(nulls).build().ok().map(make_array)
    })
}

/// Reads `array` as `wanted`, or gives `None` if it holds values of some other type.
pub fn values(array: &dyn Array, wanted: Type) -> Option<Values> {
    let nulls = array.logical_nulls();
    let is_valid = |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    if !wanted.is_ordered() || array.logical_null_count() == array.len() {
        return Some((0..array.len()).map(|row| is_valid(row).then_some(Value::PRESENT)).collect());
    }
    if let Some(texts) = array.as_string_opt::<i32>().filter(|_| wanted == Type::String) {
        return Some(Values::of_offsets(texts.value_data(), texts.value_offsets(), is_valid));
    }
    let (stored, get) = reader(array)?;
    (0..array.len())
        .map(|row| if is_valid(row) { stored.widen(get(row)?, wanted).map(Some) } else { Some(None) })
        .collect()
}

/// Like [`values`], and turns a UUID into its text.
pub fn of_column(array: &dyn Array, column: &Column) -> Option<Values> {
    let stored = values(array, column.ty)?;
    if !column.is_uuid {
        return Some(stored);
    }
    stored.iter().map(|value| value.map_or(Some(None), |it| uuid::to_text(it.as_bytes()?).map(Some))).collect()
}

/// A fast path for [`values`]. `None` unless the array has no NULLs and stores its numbers as `wanted` needs them.
pub fn plain_numbers(array: &dyn Array, wanted: Type) -> Option<Vec<i64>> {
    fn all<T: ArrowPrimitiveType>(array: &dyn Array, convert: impl Fn(T::Native) -> i64) -> Option<Vec<i64>> {
        Some(array.as_primitive::<T>().values().iter().map(|value| convert(*value)).collect())
    }
    match (array.data_type(), wanted) {
        _ if array.null_count() > 0 => None,
        (DataType::Int32, Type::Int | Type::Long) => all::<Int32Type>(array, i64::from),
        (DataType::Int64, Type::Long) => all::<Int64Type>(array, i64::from),
        (DataType::Date32, Type::Date) => all::<Date32Type>(array, i64::from),
        (DataType::Timestamp(TimeUnit::Microsecond, _), Type::Timestamp) => {
            all::<TimestampMicrosecondType>(array, i64::from)
        }
        (DataType::Float64, Type::Double) => {
            all::<Float64Type>(array, |float| Value::float(float).as_i64().unwrap_or(0))
        }
        _ => None,
    }
}

/// The nanoseconds past each timestamp's microsecond, which [`values`] drops. `None` unless the unit is nanoseconds.
pub fn extra_nanoseconds(array: &dyn Array) -> Option<Vec<i64>> {
    Some(array.as_primitive_opt::<TimestampNanosecondType>()?.values().iter().map(|at| at.rem_euclid(1000)).collect())
}

type Getter<'a> = Box<dyn Fn(usize) -> Option<Value<'a>> + 'a>;

fn numbers<T: ArrowPrimitiveType>(array: &dyn Array, convert: fn(T::Native) -> Option<Value<'static>>) -> Getter<'_> {
    let array = array.as_primitive::<T>();
    Box::new(move |row| convert(array.value(row)))
}

fn exact<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Getter<'_> {
    numbers::<T>(array, |number| Some(Value::Number(number.into())))
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Getter<'_> {
    numbers::<T>(array, |float| Some(Value::float(float.into())))
}

fn bytes<'a>(get: impl Fn(usize) -> &'a [u8] + 'a) -> Getter<'a> {
    Box::new(move |row| Some(Value::Bytes(get(row).into())))
}

fn reader(array: &dyn Array) -> Option<(Type, Getter<'_>)> {
    let decimal = |precision: &u8, scale: &i8| Type::decimal((*precision).min(38).into(), (*scale).into());
    Some(match array.data_type() {
        DataType::Boolean => (Type::Boolean, Box::new(|row| Some(Value::boolean(array.as_boolean().value(row))))),
        DataType::Int8 => (Type::Byte, exact::<Int8Type>(array)),
        DataType::Int16 => (Type::Short, exact::<Int16Type>(array)),
        DataType::Int32 => (Type::Int, exact::<Int32Type>(array)),
        DataType::Int64 => (Type::Long, exact::<Int64Type>(array)),
        DataType::UInt8 => (Type::Short, exact::<UInt8Type>(array)),
        DataType::UInt16 => (Type::Int, exact::<UInt16Type>(array)),
        DataType::UInt32 => (Type::Long, exact::<UInt32Type>(array)),
        DataType::UInt64 => (Type::decimal(20, 0)?, exact::<UInt64Type>(array)),
        DataType::Decimal32(precision, scale) => (decimal(precision, scale)?, exact::<Decimal32Type>(array)),
        DataType::Decimal64(precision, scale) => (decimal(precision, scale)?, exact::<Decimal64Type>(array)),
        DataType::Decimal128(precision, scale) => (decimal(precision, scale)?, exact::<Decimal128Type>(array)),
        DataType::Decimal256(precision, scale) => {
            (decimal(precision, scale)?, numbers::<Decimal256Type>(array, |wide| wide.to_i128().map(Value::Number)))
        }
        DataType::Float16 => (Type::Float, floats::<Float16Type>(array)),
        DataType::Float32 => (Type::Float, floats::<Float32Type>(array)),
        DataType::Float64 => (Type::Double, floats::<Float64Type>(array)),
        DataType::Date32 => (Type::Date, exact::<Date32Type>(array)),
        DataType::Timestamp(TimeUnit::Millisecond, _) => (
            Type::Timestamp,
            numbers::<TimestampMillisecondType>(array, |at| Some(Value::Number(i128::from(at) * 1000))),
        ),
        DataType::Timestamp(TimeUnit::Microsecond, _) => (Type::Timestamp, exact::<TimestampMicrosecondType>(array)),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => (
            Type::Timestamp,
            numbers::<TimestampNanosecondType>(array, |at| Some(Value::Number(at.div_euclid(1000).into()))),
        ),
        DataType::Utf8 => {
            let array = array.as_string::<i32>();
            (Type::String, bytes(|row| array.value(row).as_bytes()))
        }
        DataType::Binary => {
            let array = array.as_binary::<i32>();
            (Type::Binary, bytes(|row| array.value(row)))
        }
        DataType::FixedSizeBinary(_) => (Type::Binary, bytes(|row| array.as_fixed_size_binary().value(row))),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{Date32Array, Float64Array, Int32Array, Int64Array, StructArray, TimestampMicrosecondArray};

    use super::*;

    #[test]
    fn a_dictionary_gives_null_where_the_row_or_its_struct_is_null() {
        let texts = DictionaryArray::<Int32Type>::from_iter([Some("b"), None, Some(""), Some("a"), Some("b")]);
        let fields = vec![Field::new("text", texts.data_type().clone(), true)];
        for are_valid in [[true, true, true, false, true], [false; 5]] {
            let parent =
                StructArray::new(fields.clone().into(), vec![Arc::new(texts.clone())], Some((&are_valid).into()));
            let batch = RecordBatch::try_from_iter([("parent", Arc::new(parent) as ArrayRef)]).unwrap();
            let array = descend(&batch, &["parent", "text"]).unwrap();
            let cells =
                Cells::of_dictionary(array.as_dictionary(), &Column::new(vec!["text".into()], Type::String)).unwrap();
            let expected = [Some("b"), None, Some(""), None, Some("b")].map(|text| text.filter(|_| are_valid[0]));
            assert_eq!(std::array::from_fn(|row| cells.get(row)), expected.map(|text| text.map(Value::text)));
        }
    }

    #[test]
    fn plain_numbers_are_the_values() {
        let mut random = fastrand::Rng::with_seed(9);
        let bits: Vec<i64> = (0..999).map(|_| random.i64(..)).chain([0, i64::MIN, i64::MAX, 0x7FF << 52]).collect();
        let narrow = || bits.iter().map(|bits| *bits as i32);
        let arrays: [(&dyn Array, Type); 5] = [
            (&Int32Array::from_iter_values(narrow()), Type::Long),
            (&Int64Array::from(bits.clone()), Type::Long),
            (&Date32Array::from_iter_values(narrow()), Type::Date),
            (&TimestampMicrosecondArray::from(bits.clone()), Type::Timestamp),
            (&Float64Array::from_iter_values(bits.iter().map(|bits| f64::from_bits(*bits as u64))), Type::Double),
        ];
        for (array, ty) in arrays {
            let expected = values(array, ty).and_then(|all| all.iter().map(|value| value?.as_i64()).collect());
            assert!(expected.is_some() && plain_numbers(array, ty) == expected, "{ty}");
        }
    }
}
