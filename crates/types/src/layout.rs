//! How each type lies in Arrow, and constructors for arrays of exactly that layout.
//!
//! | Hive | Arrow |
//! |---|---|
//! | STRING, VARCHAR, CHAR (without its padding), BINARY | `BinaryView` |
//! | DATE | `Date32`: days since 1970 in the proleptic Gregorian calendar |
//! | TIMESTAMP | [`NANOS`] since 1970 on the wall clock |
//! | TIMESTAMP WITH LOCAL TIME ZONE | [`NANOS`] since 1970 in UTC |
//! | INTERVAL YEAR TO MONTH, DAY TO SECOND | months in `Int32`, [`NANOS`] |
//! | ARRAY, MAP, STRUCT | `List`, `Map`, `Struct`; all but a map's keys are nullable |
//! | UNIONTYPE | `Struct` of an `Int8` tag and a field per alternative, NULL unless tagged |

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, Decimal128Array, Int8Array, ListArray, MapArray, StructArray, new_empty_array,
    new_null_array,
};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{DataType, Field as ArrowField, FieldRef, Fields, Int8Type, Schema, SchemaRef};

use crate::{Field, HiveType};

/// Nanoseconds. No Arrow timestamp spans the years 1 to 9999 at this precision.
pub const NANOS: DataType = DataType::Decimal128(38, 0);

impl HiveType {
    pub fn arrow(&self) -> DataType {
        match self {
            Self::Void => DataType::Null,
            Self::Boolean => DataType::Boolean,
            Self::TinyInt => DataType::Int8,
            Self::SmallInt => DataType::Int16,
            Self::Int | Self::IntervalYearMonth => DataType::Int32,
            Self::BigInt => DataType::Int64,
            Self::Float => DataType::Float32,
            Self::Double => DataType::Float64,
            Self::Decimal { precision, scale } => DataType::Decimal128(*precision, *scale as i8),
            Self::String | Self::Varchar(_) | Self::Char(_) | Self::Binary => DataType::BinaryView,
            Self::Date => DataType::Date32,
            Self::Timestamp | Self::TimestampLocalTz | Self::IntervalDayTime => NANOS,
            Self::Array(element) => DataType::List(element_field(element.arrow())),
            Self::Map(key, value) => DataType::Map(entries_field(entry_fields(key.arrow(), value.arrow())), false),
            Self::Struct(fields) => DataType::Struct(fields.iter().map(Field::arrow).collect()),
            Self::Union(alternatives) => DataType::Struct(union_fields(alternatives.iter().map(Self::arrow))),
        }
    }

    pub fn null_array(&self, len: usize) -> ArrayRef {
        new_null_array(&self.arrow(), len)
    }

    pub fn empty_array(&self) -> ArrayRef {
        new_empty_array(&self.arrow())
    }
}

impl Field {
    pub fn arrow(&self) -> ArrowField {
        ArrowField::new(&self.name, self.ty.arrow(), true)
    }
}

/// The schema of batches with these columns.
pub fn schema(columns: &[Field]) -> SchemaRef {
    Arc::new(Schema::new(columns.iter().map(Field::arrow).collect::<Fields>()))
}

/// Labels unscaled values as `ty`: a decimal, a timestamp or a day-time interval.
pub fn decimals(values: Decimal128Array, ty: &HiveType) -> ArrayRef {
    Arc::new(values.with_data_type(ty.arrow()))
}

/// Labels nanoseconds as timestamps or day-time intervals.
pub fn nanos(values: Decimal128Array) -> ArrayRef {
    Arc::new(values.with_data_type(NANOS))
}

/// An ARRAY column. Panics if the parts disagree in length, as do the constructors below.
pub fn list(offsets: OffsetBuffer<i32>, elements: ArrayRef, nulls: Option<NullBuffer>) -> ArrayRef {
    Arc::new(ListArray::new(element_field(elements.data_type().clone()), offsets, elements, nulls))
}

/// A MAP column. Arrow has no room for a NULL key, so such entries are left out.
pub fn map(offsets: OffsetBuffer<i32>, keys: ArrayRef, values: ArrayRef, nulls: Option<NullBuffer>) -> ArrayRef {
    if let Some(present) = keys.logical_nulls().filter(|present| present.null_count() > 0) {
        let present = present.into_inner();
        let kept = |from: i32, to: i32| present.slice(from as usize, (to - from) as usize).count_set_bits();
        let lengths = OffsetBuffer::from_lengths(offsets.windows(2).map(|ends| kept(ends[0], ends[1])));
        let start = offsets[0] as usize;
        let mask = present.slice(start, present.len() - start).into();
        let keep = |array: &ArrayRef| {
            arrow::compute::filter(&array.slice(start, array.len() - start), &mask).expect("one flag per entry")
        };
        return map(lengths, keep(&keys), keep(&values), nulls);
    }
    let fields = entry_fields(keys.data_type().clone(), values.data_type().clone());
    let entries = StructArray::new(fields.clone(), vec![keys, values], None);
    Arc::new(MapArray::new(entries_field(fields), offsets, entries, nulls, false))
}

/// A STRUCT column of `len` rows.
pub fn structure(fields: &[Field], columns: Vec<ArrayRef>, nulls: Option<NullBuffer>, len: usize) -> ArrayRef {
    let fields = fields.iter().map(Field::arrow).collect();
    Arc::new(StructArray::try_new_with_length(fields, columns, nulls, len).expect("columns match their fields"))
}

/// A UNIONTYPE column, NULL where the tag is. Each alternative is as long as `tags`, and NULL where it isn't tagged.
pub fn union(tags: Int8Array, alternatives: Vec<ArrayRef>) -> ArrayRef {
    let fields = union_fields(alternatives.iter().map(|values| values.data_type().clone()));
    let nulls = tags.nulls().cloned();
    let columns = std::iter::once(Arc::new(tags) as ArrayRef).chain(alternatives).collect();
    Arc::new(StructArray::new(fields, columns, nulls))
}

/// The tags and alternatives of a UNIONTYPE column.
pub fn union_parts(array: &dyn Array) -> (&Int8Array, &[ArrayRef]) {
    let columns = array.as_struct().columns();
    (columns[0].as_primitive::<Int8Type>(), &columns[1..])
}

/// The columns inside a column of type `ty`, in the order of [`HiveType::children`].
pub fn members<'a>(array: &'a dyn Array, ty: &HiveType) -> &'a [ArrayRef] {
    match ty {
        HiveType::Array(_) => std::slice::from_ref(array.as_list::<i32>().values()),
        HiveType::Map(..) => array.as_map().entries().columns(),
        HiveType::Struct(_) => array.as_struct().columns(),
        HiveType::Union(_) => union_parts(array).1,
        _ => &[],
    }
}

/// A complex column with the rows of `array` and other [`members`], which are those of `ty`.
/// A union is NULL where its alternative is gone.
pub fn with_members(array: &dyn Array, ty: &HiveType, mut members: Vec<ArrayRef>) -> ArrayRef {
    let nulls = array.nulls().cloned();
    match ty {
        HiveType::Array(_) => list(array.as_list::<i32>().offsets().clone(), members.remove(0), nulls),
        HiveType::Map(..) => map(array.as_map().offsets().clone(), members.remove(0), members.remove(0), nulls),
        HiveType::Struct(fields) => structure(fields, members, nulls, array.len()),
        _ => {
            let tags = Int8Array::new(union_parts(array).0.values().clone(), nulls);
            union(tags.unary_opt(|tag| ((tag as usize) < members.len()).then_some(tag)), members)
        }
    }
}

/// The field of a list's elements.
pub fn element_field(element: DataType) -> FieldRef {
    Arc::new(ArrowField::new_list_field(element, true))
}

fn entry_fields(key: DataType, value: DataType) -> Fields {
    Fields::from(vec![ArrowField::new("key", key, false), ArrowField::new("value", value, true)])
}

fn entries_field(fields: Fields) -> FieldRef {
    Arc::new(ArrowField::new("entries", DataType::Struct(fields), false))
}

fn union_fields(alternatives: impl Iterator<Item = DataType>) -> Fields {
    let alternatives = alternatives.enumerate().map(|(tag, ty)| ArrowField::new(format!("field{tag}"), ty, true));
    std::iter::once(ArrowField::new("tag", DataType::Int8, true)).chain(alternatives).collect()
}
