//! Decodes a manifest's metrics and partition values, and decides which of them can be trusted.

use super::avro::Datum;
use super::manifests::{ColumnMetrics, FieldSummary};
use crate::model::{BothReadings, Bounds, Column, DAY, Nan, Nulls, PartitionTransform, Type, Value, decimal, uuid};

/// Decodes a bound. Nanoseconds become microseconds, rounded up if `upward`. Four bytes are of an older, narrower type.
fn decode(bytes: &[u8], column: &Column, upward: bool) -> Option<Value<'static>> {
    let number = || decimal::from_signed_bytes(bytes.iter().rev());
    Some(match (column.ty, bytes.len()) {
        _ if column.is_uuid => uuid::to_text(bytes)?,
        (Type::String | Type::Binary, _) => Value::Bytes(bytes.to_vec().into()),
        (Type::Decimal { .. }, _) => Value::Number(decimal::from_signed_bytes(bytes.iter())?),
        (Type::Boolean, 1) => Value::boolean(bytes[0] != 0),
        (Type::Float | Type::Double, 4) => Value::float(f32::from_le_bytes(bytes.try_into().ok()?).into()),
        (Type::Float | Type::Double, 8) => Value::float(f64::from_le_bytes(bytes.try_into().ok()?)),
        (Type::Timestamp | Type::TimestampNtz, 4) => Value::Number(number()? * i128::from(DAY)),
        (_, 8) if column.has_nanoseconds => Value::Number((number()? + if upward { 999 } else { 0 }).div_euclid(1000)),
        (ty, 4 | 8) if ty.is_integer() || ty.is_time() => Value::Number(number()?),
        _ => return None,
    })
}

/// Whether the UUID is negative to Java, which compares its halves as signed numbers.
fn is_negative(uuid: &Option<Value>) -> bool {
    uuid.as_ref().and_then(Value::as_bytes).is_some_and(|text| text.first() >= Some(&b'8'))
}

fn readings(ends: [Option<&[u8]>; 2], counts: Bounds<'static>, column: &Column) -> BothReadings<'static> {
    let [low, high] = [0, 1].map(|end| decode(ends[end]?, column, end == 1));
    let is_unusable = low.is_some() != ends[0].is_some()
        || high.is_some() != ends[1].is_some()
        || (column.ty.is_float() && (low == Some(Value::NAN) || high == Some(Value::NAN)));
    if is_unusable {
        return counts.distrust().into();
    }
    let proven = Bounds { low, high, ..counts }.checked();
    let mut recorded = proven.clone();
    for (end, bytes) in [&mut recorded.low, &mut recorded.high].into_iter().zip(ends) {
        if column.ty.is_float() && end.as_ref().zip(bytes).is_some_and(|(end, bytes)| end.was_negative_zero(bytes)) {
            *end = Some(Value::NEGATIVE_ZERO);
        }
    }
    if !column.is_uuid {
        return BothReadings { proven, recorded };
    }
    // Parquet orders a UUID's bytes as unsigned, so Java may merge row groups wrongly, and may see an empty range.
    if is_negative(&recorded.high) && !is_negative(&recorded.low) {
        std::mem::swap(&mut recorded.low, &mut recorded.high);
    }
    BothReadings { proven: proven.distrust(), recorded }
}

/// One column's bounds in one file. ORC and Avro do not count a NULL struct among the NULLs of its fields, but
/// Iceberg trusts their counts.
pub fn of_metrics(metrics: &ColumnMetrics, column: &Column, is_parquet: bool) -> BothReadings<'static> {
    let nulls = match Nulls::counted(metrics.nulls, metrics.values) {
        _ if !column.nullable => Nulls::None,
        _ if !column.ty.is_ordered() => Nulls::Maybe,
        nulls => nulls,
    };
    let nan = match metrics.nans {
        _ if !column.ty.is_float() => Nan::Absent,
        None => Nan::Possible,
        Some(0) => Nan::Absent,
        Some(nans) if Some(nans) == metrics.values => return Bounds::constant(Some(Value::NAN)).into(),
        Some(_) => Nan::Present,
    };
    let ends = metrics.ends.map(|end| end.filter(|_| column.ty.is_ordered()));
    let with_nulls = |nulls| readings(ends, Bounds { nulls, nan, ..Bounds::default() }, column);
    match column.nullable && column.path.len() > 1 && !is_parquet {
        true => BothReadings { proven: with_nulls(Nulls::Maybe).proven, ..with_nulls(nulls) },
        false => with_nulls(nulls),
    }
}

/// The range of a partition field, whose values are those of `column`, in one manifest.
pub fn of_summary(summary: &FieldSummary, column: &Column) -> BothReadings<'static> {
    let nan = match summary.contains_nan.filter(|_| column.ty.is_float()) {
        None if column.ty.is_float() => Nan::Possible,
        None | Some(false) => Nan::Absent,
        Some(true) => Nan::Present,
    };
    let nulls = match summary.contains_null {
        Some(true) if summary.ends == [None, None] && nan == Nan::Absent => Nulls::All,
        Some(true) => Nulls::Some,
        Some(false) => Nulls::None,
        None => Nulls::Maybe,
    };
    let mut both =
        readings(summary.ends.each_ref().map(Option::as_deref), Bounds { nulls, nan, ..Bounds::default() }, column);
    if column.is_uuid {
        both.recorded = both.proven.clone();
    }
    both
}

/// A partition value as Avro holds it, in a form that is the same for every writer. `None` is NULL.
pub fn partition_value(datum: Datum, column: Option<&Column>) -> Option<Value<'static>> {
    Some(match (datum, column) {
        (Datum::Null, _) => return None,
        (Datum::Long(number), _) => Value::Number(number.into()),
        (Datum::Double(float), _) => Value::float(float),
        (Datum::Bytes(bytes), _) => column
            .and_then(|column| decode(bytes, column, false))
            .unwrap_or_else(|| Value::Bytes(bytes.to_vec().into())),
    })
}

/// The bounds that a partition value stands for. They are unknown if it is no result of the transform.
pub fn of_partition(value: &Option<Value<'static>>, transform: PartitionTransform, column: &Column) -> Bounds<'static> {
    let is_bytes = matches!(column.ty, Type::String | Type::Binary);
    match (value, transform) {
        (Some(value), _) if value.as_bytes().is_some() != is_bytes => Bounds::default().distrust(),
        // Java's truncation overflows next to the least integer.
        (Some(Value::Number(number)), PartitionTransform::Truncate(width)) if number % i128::from(width) != 0 => {
            Bounds::default().distrust()
        }
        (Some(Value::Number(nanos)), PartitionTransform::Identity) if column.has_nanoseconds => {
            let [low, high] = [0, 999].map(|up| Some(Value::Number((nanos + up).div_euclid(1000))));
            Bounds { low, high, nulls: Nulls::None, ..Bounds::default() }
        }
        _ => Bounds::constant(value.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_fields_count_of_nulls_is_proof_only_in_parquet() {
        let metrics = ColumnMetrics { values: Some(39), nulls: Some(0), ..ColumnMetrics::default() };
        let column = Column::new(vec!["st".into(), "b".into()], Type::String);
        let nulls = [true, false].map(|is_parquet| of_metrics(&metrics, &column, is_parquet));
        let nulls = nulls.map(|both| [both.recorded.nulls, both.proven.nulls]);
        assert_eq!(nulls, [[Nulls::None, Nulls::None], [Nulls::None, Nulls::Maybe]]);
    }
}
