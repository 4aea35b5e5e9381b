//! Columns in the form in which they travel. A view would take along all the buffers that it points into, and most
//! decimals need only half their bytes.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, RecordBatch, RecordBatchOptions};
use arrow::buffer::BooleanBuffer;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, Field, FieldRef, Int64Type, Schema, SchemaRef};
use arrow::error::ArrowError;

type Result<T> = std::result::Result<T, ArrowError>;

const DIGITS_IN_I64: u8 = 18;

/// Rows without columns get one, which keeps their number.
pub fn packed_schema(schema: &Schema) -> SchemaRef {
    let packed = |field: &FieldRef| match field.data_type() {
        DataType::Decimal128(..=DIGITS_IN_I64, _) => DataType::Int64,
        other => without_views(other),
    };
    let mut types: Vec<_> = schema.fields().iter().map(packed).collect();
    types.extend(types.is_empty().then_some(DataType::Boolean));
    Arc::new(Schema::new(Vec::from_iter(types.into_iter().map(|ty| Field::new("", ty, true)))))
}

fn without_views(ty: &DataType) -> DataType {
    let inner = |field: &FieldRef| Arc::new(Field::clone(field).with_data_type(without_views(field.data_type())));
    match ty {
        DataType::BinaryView => DataType::Binary,
        DataType::List(element) => DataType::List(inner(element)),
        DataType::Map(entry, sorted) => DataType::Map(inner(entry), *sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        other => other.clone(),
    }
}

pub fn pack(batch: &RecordBatch, packed: &SchemaRef) -> Result<RecordBatch> {
    if batch.num_columns() == 0 {
        let filler = BooleanArray::new(BooleanBuffer::new_unset(batch.num_rows()), None);
        return RecordBatch::try_new(Arc::clone(packed), vec![Arc::new(filler)]);
    }
    convert(batch, packed)
}

/// Columns beyond those of `schema` are dropped.
pub fn unpack(batch: &RecordBatch, schema: &SchemaRef) -> skep_base::Result<RecordBatch> {
    convert(batch, schema).map_err(skep_base::Error::execution)
}

fn convert(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns = batch.columns().iter().zip(schema.fields()).map(|(it, field)| convert_column(it, field.data_type()));
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    RecordBatch::try_new_with_options(Arc::clone(schema), columns.collect::<Result<_>>()?, &options)
}

fn convert_column(column: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    let narrow =
        |digits: i128| i64::try_from(digits).map_err(|_| ArrowError::CastError("a decimal is too long".into()));
    Ok(match (column.data_type(), to) {
        (DataType::Decimal128(..), DataType::Int64) => {
            Arc::new(column.as_primitive::<Decimal128Type>().try_unary::<_, Int64Type, _>(narrow)?)
        }
        (DataType::Int64, DataType::Decimal128(..)) => {
            let wide = column.as_primitive::<Int64Type>().unary::<_, Decimal128Type>(i128::from);
            Arc::new(wide.with_data_type(to.clone()))
        }
        _ => cast(column, to)?,
    })
}
