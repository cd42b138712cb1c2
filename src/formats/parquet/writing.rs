//! Writes flat columns with the `parquet` crate's own encoders. Its Arrow writer would add much to the download.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type as Node;

use crate::model::{Type, Value};

/// A name, a type, and the value in each row.
pub type FlatColumn<'a> = (&'a str, Type, Box<dyn Fn(usize) -> Option<Value<'a>> + 'a>);

/// The Parquet type that Spark writes for `ty`.
fn node(name: &str, ty: Type) -> Result<Node, ParquetError> {
    let (physical, logical) = match ty {
        Type::Boolean => (Physical::BOOLEAN, None),
        Type::Float => (Physical::FLOAT, None),
        Type::Double => (Physical::DOUBLE, None),
        Type::Byte | Type::Short | Type::Int => (Physical::INT32, None),
        Type::Date => (Physical::INT32, Some(LogicalType::Date)),
        Type::Timestamp | Type::TimestampNtz => {
            (Physical::INT64, Some(LogicalType::timestamp(ty == Type::Timestamp, TimeUnit::MICROS)))
        }
        Type::Decimal { precision, scale } => {
            let physical = [Physical::INT32, Physical::INT64, Physical::BYTE_ARRAY]
                [usize::from(precision > 9) + usize::from(precision > 18)];
            let builder =
                Node::primitive_type_builder(name, physical).with_precision(precision.into()).with_scale(scale.into());
            return builder.with_logical_type(Some(LogicalType::decimal(scale.into(), precision.into()))).build();
        }
        Type::String => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Type::Binary => (Physical::BYTE_ARRAY, None),
        _ => (Physical::INT64, None),
    };
    Node::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical)
        .build()
}

#[inline(never)]
fn put<T: DataType>(
    writer: &mut SerializedColumnWriter,
    values: &mut dyn Iterator<Item = Option<Value>>,
    store: fn(Value) -> Option<T::T>,
) -> Result<usize, ParquetError> {
    let (mut levels, mut stored) = (Vec::new(), Vec::new());
    for value in values {
        levels.push(value.is_some().into());
        stored.extend(value.and_then(store));
    }
    writer.typed::<T>().write_batch(&stored, Some(&levels), None)
}

pub fn write(
    columns: &[FlatColumn],
    rows: usize,
    rows_per_group: usize,
    properties: WriterProperties,
) -> Result<Bytes, ParquetError> {
    let nodes: Vec<_> = columns.iter().map(|(name, ty, _)| node(name, *ty).map(Arc::new)).collect::<Result<_, _>>()?;
    let schema = Node::group_type_builder("schema").with_fields(nodes.clone()).build()?;
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into())?;
    for start in (0..rows).step_by(rows_per_group.max(1)) {
        let mut group = file.next_row_group()?;
        for ((.., value), node) in columns.iter().zip(&nodes) {
            let Some(mut writer) = group.next_column()? else { break };
            let values = &mut (start..rows.min(start.saturating_add(rows_per_group))).map(value);
            match node.get_physical_type() {
                Physical::BOOLEAN => put::<BoolType>(&mut writer, values, |value| Some(value.as_number()? != 0)),
                Physical::INT32 => put::<Int32Type>(&mut writer, values, |value| Some(value.as_number()? as i32)),
                Physical::INT64 => put::<Int64Type>(&mut writer, values, |value| Some(value.as_number()? as i64)),
                Physical::FLOAT => put::<FloatType>(&mut writer, values, |value| Some(value.as_float()? as f32)),
                Physical::DOUBLE => put::<DoubleType>(&mut writer, values, |value| value.as_float()),
                _ => put::<ByteArrayType>(&mut writer, values, |value| match value {
                    Value::Bytes(bytes) => Some(ByteArray::from(bytes.into_owned())),
                    Value::Number(number) => Some(number.to_be_bytes().to_vec().into()),
                }),
            }?;
            writer.close()?;
        }
        group.close()?;
    }
    Ok(file.into_inner()?.into())
}
