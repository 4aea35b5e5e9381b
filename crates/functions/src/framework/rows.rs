//! Turns a function of one row's values into a kernel. The closure's parameter types are the Hive signature.
//!
//! A NULL argument gives NULL without a call, unless the parameter is an `Option`. The loops are not generic over the
//! closure, so that each function adds only a small shell to compile.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BooleanArray, NullBufferBuilder, PrimitiveArray, StringViewArray,
};
use arrow::buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use skep_base::Result;
use skep_types::HiveType;

use super::text::no_room;
use super::{Batch, MAX_LENGTH, Text};

/// Days since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Date(pub i32);

/// Nanoseconds since 1970 on the wall clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timestamp(pub i128);

/// The digits of a decimal or the nanoseconds of any type made of them, taken without conversion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Unscaled(pub i128);

/// A type that a row function can take.
pub(crate) trait Parameter {
    type Value<'a>;
    type Column;
    const TAKES_NULL: bool = false;

    /// What the argument is converted to, if anything.
    fn hive_type() -> Option<HiveType>;
    fn load(array: &ArrayRef) -> Self::Column;
    fn get(column: &Self::Column, index: usize) -> Self::Value<'_>;
}

/// A type that a row function can give.
pub(crate) trait Value: Copy + Default {
    fn hive_type() -> HiveType;
    fn column(values: Vec<Self>, nulls: Option<NullBuffer>, ty: &HiveType) -> ArrayRef;
}

macro_rules! primitive {
    ($rust:ty, $arrow:ty, $parameter:expr, $result:expr, $wrap:expr, $unwrap:expr) => {
        impl Parameter for $rust {
            type Value<'a> = Self;
            type Column = ScalarBuffer<<$arrow as arrow::array::ArrowPrimitiveType>::Native>;

            fn hive_type() -> Option<HiveType> {
                $parameter
            }

            fn load(array: &ArrayRef) -> Self::Column {
                array.as_primitive::<$arrow>().values().clone()
            }

            #[inline]
            fn get(column: &Self::Column, index: usize) -> Self {
                $wrap(column[index])
            }
        }

        impl Value for $rust {
            fn hive_type() -> HiveType {
                $result
            }

            fn column(values: Vec<Self>, nulls: Option<NullBuffer>, ty: &HiveType) -> ArrayRef {
                let values: Vec<_> = values.into_iter().map($unwrap).collect();
                Arc::new(PrimitiveArray::<$arrow>::new(values.into(), nulls).with_data_type(ty.arrow()))
            }
        }
    };
    ($rust:ty, $arrow:ty, $hive:expr) => {
        primitive!($rust, $arrow, Some($hive), $hive, std::convert::identity, std::convert::identity);
    };
}

primitive!(i8, Int8Type, HiveType::TinyInt);
primitive!(i16, Int16Type, HiveType::SmallInt);
primitive!(i32, Int32Type, HiveType::Int);
primitive!(i64, Int64Type, HiveType::BigInt);
primitive!(f32, Float32Type, HiveType::Float);
primitive!(f64, Float64Type, HiveType::Double);
primitive!(Date, Date32Type, Some(HiveType::Date), HiveType::Date, Date, |date: Date| date.0);
primitive!(Timestamp, Decimal128Type, Some(HiveType::Timestamp), HiveType::Timestamp, Timestamp, |t: Timestamp| t.0);
primitive!(Unscaled, Decimal128Type, None, HiveType::decimal(38, 0), Unscaled, |digits: Unscaled| digits.0);

impl Parameter for bool {
    type Value<'a> = bool;
    type Column = BooleanBuffer;

    fn hive_type() -> Option<HiveType> {
        Some(HiveType::Boolean)
    }

    fn load(array: &ArrayRef) -> BooleanBuffer {
        array.as_boolean().values().clone()
    }

    #[inline]
    fn get(column: &BooleanBuffer, index: usize) -> bool {
        column.value(index)
    }
}

impl Value for bool {
    fn hive_type() -> HiveType {
        HiveType::Boolean
    }

    fn column(values: Vec<bool>, nulls: Option<NullBuffer>, _: &HiveType) -> ArrayRef {
        Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(values.len(), |row| values[row]), nulls))
    }
}

impl Parameter for &[u8] {
    type Value<'a> = &'a [u8];
    type Column = BinaryViewArray;

    fn hive_type() -> Option<HiveType> {
        Some(HiveType::String)
    }

    fn load(array: &ArrayRef) -> BinaryViewArray {
        array.as_binary_view().clone()
    }

    #[inline]
    fn get(column: &BinaryViewArray, index: usize) -> &[u8] {
        column.value(index)
    }
}

impl Parameter for &str {
    type Value<'a> = &'a str;
    type Column = StringViewArray;

    fn hive_type() -> Option<HiveType> {
        Some(HiveType::String)
    }

    fn load(array: &ArrayRef) -> StringViewArray {
        utf8(array)
    }

    #[inline]
    fn get(column: &StringViewArray, index: usize) -> &str {
        column.value(index)
    }
}

/// A column of strings as text, with U+FFFD for bytes that aren't UTF-8.
pub(crate) fn utf8(array: &dyn Array) -> StringViewArray {
    let bytes = array.as_binary_view();
    bytes
        .clone()
        .to_string_view()
        .unwrap_or_else(|_| bytes.iter().map(|value| value.map(String::from_utf8_lossy)).collect())
}

impl<P: Parameter> Parameter for Option<P> {
    type Value<'a> = Option<P::Value<'a>>;
    type Column = (P::Column, Option<NullBuffer>);
    const TAKES_NULL: bool = true;

    fn hive_type() -> Option<HiveType> {
        P::hive_type()
    }

    fn load(array: &ArrayRef) -> Self::Column {
        (P::load(array), array.logical_nulls())
    }

    #[inline]
    fn get((values, nulls): &Self::Column, index: usize) -> Self::Value<'_> {
        nulls.as_ref().is_none_or(|nulls| nulls.is_valid(index)).then(|| P::get(values, index))
    }
}

/// What a row function returns: a value, in an `Option` if it may be NULL, in a `Result` if it may fail.
pub(crate) trait Outcome {
    type Value;
    fn into_result(self) -> Result<Option<Self::Value>>;
}

macro_rules! plain_outcomes {
    ($($rust:ty),*) => {$(
        impl Outcome for $rust {
            type Value = Self;

            #[inline]
            fn into_result(self) -> Result<Option<Self>> {
                Ok(Some(self))
            }
        }
    )*};
}

plain_outcomes!((), bool, i8, i16, i32, i64, f32, f64, Date, Timestamp, Unscaled);

impl<T> Outcome for Option<T> {
    type Value = T;

    #[inline]
    fn into_result(self) -> Result<Option<T>> {
        Ok(self)
    }
}

impl<T: Outcome> Outcome for Result<T> {
    type Value = T::Value;

    #[inline]
    fn into_result(self) -> Result<Option<T::Value>> {
        self?.into_result()
    }
}

/// A closure from one row's arguments to a value. `Shape` only tells the implementations apart.
pub(crate) trait ValueFn<Shape>: Send + Sync + 'static {
    fn parameters() -> Vec<Option<HiveType>>;
    fn result() -> HiveType;
    fn run(&self, batch: &Batch, result: &HiveType) -> Result<ArrayRef>;
}

/// A closure that writes a string for one row's arguments into its last parameter, a `&mut Text`.
pub(crate) trait TextFn<Shape>: Send + Sync + 'static {
    fn parameters() -> Vec<Option<HiveType>>;
    fn run(&self, batch: &Batch) -> Result<ArrayRef>;
}

macro_rules! row_functions {
    ($($P:ident $column:ident $index:tt),*) => {
        impl<F, R, $($P: Parameter),*> ValueFn<($($P,)* R,)> for F
        where
            F: Fn($($P),*) -> R + for<'a> Fn($($P::Value<'a>),*) -> R + Send + Sync + 'static,
            R: Outcome<Value: Value>,
        {
            fn parameters() -> Vec<Option<HiveType>> {
                vec![$($P::hive_type()),*]
            }

            fn result() -> HiveType {
                <R::Value as Value>::hive_type()
            }

            fn run(&self, batch: &Batch, result: &HiveType) -> Result<ArrayRef> {
                // Of the two `Fn` bounds, one lets the parameters be inferred and the other is the one to call.
                #[inline]
                fn call<R, $($P),*>(f: &impl Fn($($P),*) -> R, $($column: $P),*) -> R {
                    f($($column),*)
                }
                $(let $column = $P::load(&batch.columns[$index].array);)*
                each_value(batch.rows, batch.nulls_of(&[$(!$P::TAKES_NULL),*]), result, &mut |_row| {
                    call::<R, $($P::Value<'_>),*>(self, $($P::get(&$column, batch.columns[$index].index(_row))),*).into_result()
                })
            }
        }

        impl<F, R, $($P: Parameter),*> TextFn<($($P,)* R,)> for F
        where
            F: Fn($($P,)* &mut Text) -> R + for<'a> Fn($($P::Value<'a>,)* &mut Text) -> R + Send + Sync + 'static,
            R: Outcome<Value = ()>,
        {
            fn parameters() -> Vec<Option<HiveType>> {
                vec![$($P::hive_type()),*]
            }

            fn run(&self, batch: &Batch) -> Result<ArrayRef> {
                #[inline]
                fn call<R, $($P),*>(f: &impl Fn($($P,)* &mut Text) -> R, $($column: $P,)* out: &mut Text) -> R {
                    f($($column,)* out)
                }
                $(let $column = $P::load(&batch.columns[$index].array);)*
                each_text(batch.rows, batch.nulls_of(&[$(!$P::TAKES_NULL),*]), &mut |_row, out| {
                    call::<R, $($P::Value<'_>),*>(self, $($P::get(&$column, batch.columns[$index].index(_row)),)* out).into_result()
                })
            }
        }
    };
}

row_functions!();
row_functions!(A a 0);
row_functions!(A a 0, B b 1);
row_functions!(A a 0, B b 1, C c 2);
row_functions!(A a 0, B b 1, C c 2, D d 3);

/// A column of what `value` gives for each row that isn't among the `nulls`.
pub(crate) fn each_value<V: Value>(
    rows: usize,
    nulls: Option<NullBuffer>,
    ty: &HiveType,
    value: &mut dyn FnMut(usize) -> Result<Option<V>>,
) -> Result<ArrayRef> {
    let mut values = Vec::with_capacity(rows);
    let mut valid = NullBufferBuilder::new(rows);
    for row in 0..rows {
        let result = if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) { None } else { value(row)? };
        valid.append(result.is_some());
        values.push(result.unwrap_or_default());
    }
    Ok(V::column(values, valid.finish(), ty))
}

/// A column of what `write` writes for each row that isn't among the `nulls`.
pub(crate) fn each_text(
    rows: usize,
    nulls: Option<NullBuffer>,
    write: &mut dyn FnMut(usize, &mut Text) -> Result<Option<()>>,
) -> Result<ArrayRef> {
    let mut out = Text::with_capacity(rows);
    for row in 0..rows {
        if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) && write(row, &mut out)?.is_some() {
            if out.len() > MAX_LENGTH {
                return Err(no_room("a function", out.len()));
            }
            out.end();
        } else {
            out.end_null();
        }
    }
    Ok(out.finish())
}
