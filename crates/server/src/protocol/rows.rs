//! `TRowSet`. Booleans, integers, floating-point numbers and bytes travel as themselves, and all else as text.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, LargeBinaryBuilder, RecordBatch};
use arrow::datatypes::{Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type};
use skep_base::{Error, Result};
use skep_thrift::{Struct, Type, Value};
use skep_types::print::{self, Printer};
use skep_types::{Field, HiveType, Zone};

use super::V6;

const STRING_MEMBER: i16 = 7;

/// The member of `TColumn` that holds a type, and what that is a list of.
fn member(ty: &HiveType) -> (i16, Type) {
    match ty {
        HiveType::Boolean => (1, Type::Bool),
        HiveType::TinyInt => (2, Type::Byte),
        HiveType::SmallInt => (3, Type::I16),
        HiveType::Int => (4, Type::I32),
        HiveType::BigInt => (5, Type::I64),
        HiveType::Float | HiveType::Double => (6, Type::Double),
        HiveType::Binary => (8, Type::Binary),
        _ => (STRING_MEMBER, Type::Binary),
    }
}

/// The batch with its values as they will travel. Its text no longer holds on to the pages that it was read from.
pub(crate) fn flatten(batch: &RecordBatch, columns: &[Field], zone: &Zone) -> Result<RecordBatch> {
    let flat = |(array, column): (&ArrayRef, &Field)| match (&column.ty, member(&column.ty).1) {
        (HiveType::Float, _) => {
            Arc::new(array.as_primitive::<Float32Type>().unary::<_, Float64Type>(widen)) as ArrayRef
        }
        (ty, Type::Binary) => printed(array, ty, zone),
        _ => array.clone(),
    };
    let arrays = batch.columns().iter().zip(columns).map(|column| ("", flat(column), true));
    RecordBatch::try_from_iter_with_nullable(arrays).map_err(Error::execution)
}

/// As in Hive, the double with the same digits: 0.1 stays 0.1.
fn widen(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

fn printed(array: &dyn Array, ty: &HiveType, zone: &Zone) -> ArrayRef {
    let printer = Printer::new(array, ty, zone);
    let (mut cells, mut cell) = (LargeBinaryBuilder::with_capacity(array.len(), 0), Vec::new());
    for row in 0..array.len() {
        cell.clear();
        match ty {
            _ if printer.is_null(row) => {}
            HiveType::Binary => printer.write_value(row, &mut cell),
            _ => printer.write(row, &mut cell),
        }
        cells.append_option((!printer.is_null(row)).then_some(&cell));
    }
    Arc::new(cells.finish())
}

/// Takes batches that [`flatten`] has made.
pub(crate) fn encode(batches: &[RecordBatch], columns: &[Field], offset: u64, version: i32) -> Struct {
    let arrays = |index: usize| batches.iter().map(move |batch| batch.column(index));
    let set = Struct::new().with(1, offset as i64);
    if version < V6 {
        let rows =
            batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |row| encode_row(batch, row, columns)));
        return set.with(2, Value::structs(rows));
    }
    let count = batches.iter().map(RecordBatch::num_rows).sum::<usize>();
    let column = |(index, column): (usize, &Field)| {
        let (id, ty) = member(&column.ty);
        let (mut values, mut nulls) = (Vec::with_capacity(count), vec![0_u8; count.div_ceil(8)]);
        for array in arrays(index) {
            for row in 0..array.len() {
                nulls[values.len() / 8] |= u8::from(array.is_null(row)) << (values.len() % 8);
                values.push(value(array, row, ty));
            }
        }
        Struct::new().with(id, Struct::new().with(1, Value::List(ty, values)).with(2, Value::Binary(nulls)))
    };
    set.with(2, Value::structs([])).with(3, Value::structs(columns.iter().enumerate().map(column)))
}

/// `TRow`, which has no member for bytes.
fn encode_row(batch: &RecordBatch, row: usize, columns: &[Field]) -> Struct {
    let cell = |(array, column): (&ArrayRef, &Field)| {
        let (id, ty) = member(&column.ty);
        let value = array.is_valid(row).then(|| value(array, row, ty));
        let value = value.map(|value| value.as_text().map_or(value, |text| (&text).into()));
        Struct::new().with(id.min(STRING_MEMBER), Struct::new().with_optional(1, value))
    };
    Struct::new().with(1, Value::structs(batch.columns().iter().zip(columns).map(cell)))
}

/// What lies under a NULL may be left over from a row that the user may not see, so it is replaced.
fn value(array: &dyn Array, row: usize, ty: Type) -> Value {
    fn number<T: arrow::datatypes::ArrowPrimitiveType>(array: &dyn Array, row: usize) -> T::Native {
        if array.is_valid(row) { array.as_primitive::<T>().value(row) } else { T::default_value() }
    }
    match ty {
        Type::Bool => Value::Bool(array.is_valid(row) && array.as_boolean().value(row)),
        Type::Byte => Value::Byte(number::<Int8Type>(array, row)),
        Type::I16 => Value::I16(number::<Int16Type>(array, row)),
        Type::I32 => Value::I32(number::<Int32Type>(array, row)),
        Type::I64 => Value::I64(number::<Int64Type>(array, row)),
        Type::Double => Value::Double(number::<Float64Type>(array, row)),
        _ => Value::Binary(array.as_binary::<i64>().value(row).to_vec()),
    }
}

/// The rows of a columnar set, with each value as Hive prints it.
pub(crate) fn decode(set: &Struct, columns: &[Field]) -> Vec<Vec<Option<String>>> {
    let mut rows: Vec<Vec<_>> = Vec::new();
    for (index, cells) in set.children(3).filter_map(|column| column.0.values().next()?.as_struct()).enumerate() {
        let (values, nulls) = (cells.items(1), cells.bytes(2).unwrap_or_default());
        let is_float = columns.get(index).is_some_and(|column| column.ty == HiveType::Float);
        rows.resize_with(values.len().max(rows.len()), Vec::new);
        for (at, row) in rows.iter_mut().enumerate() {
            let is_null = nulls.get(at / 8).is_some_and(|bits| (bits >> (at % 8)) & 1 == 1);
            row.push(values.get(at).filter(|_| !is_null).map(|value| text(value, is_float)));
        }
    }
    rows
}

fn text(value: &Value, is_float: bool) -> String {
    let mut out = Vec::new();
    match *value {
        Value::Bool(value) => print::boolean(value, &mut out),
        Value::Byte(value) => print::int(value, &mut out),
        Value::I16(value) => print::int(value, &mut out),
        Value::I32(value) => print::int(value, &mut out),
        Value::I64(value) => print::int(value, &mut out),
        Value::Double(value) if is_float => print::float(value as f32, &mut out),
        Value::Double(value) => print::double(value, &mut out),
        _ => return value.as_text().unwrap_or_default(),
    }
    String::from_utf8(out).unwrap_or_default()
}
