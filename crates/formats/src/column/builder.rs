//! Builds a column of any type a value at a time, for formats that store rows.

use std::mem::take;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, BinaryViewBuilder, BooleanArray, Date32Array, Decimal128Array, Float32Array, Float64Array, Int8Array,
    Int16Array, Int32Array, Int64Array, NullBufferBuilder,
};
use arrow::buffer::{OffsetBuffer, ScalarBuffer};
use arrow::datatypes::ArrowNativeType;
use skep_types::{HiveType, layout, text};

/// Each `push` must suit the type. A nested value is pushed into [`Self::child`] and closed with an `end`.
pub struct Builder {
    ty: HiveType,
    present: NullBufferBuilder,
    values: Values,
    children: Vec<Builder>,
}

enum Values {
    /// Also a union's tags.
    Narrow(Vec<i64>),
    Wide(Vec<i128>),
    Floats(Vec<f64>),
    Bytes(BinaryViewBuilder),
    /// Where each list or map ends in the children.
    Ends(Vec<i32>),
    None,
}

impl Builder {
    pub fn new(ty: &HiveType) -> Self {
        use HiveType::*;
        let values = match ty {
            Boolean | TinyInt | SmallInt | Int | BigInt | Date | IntervalYearMonth | Union(_) => {
                Values::Narrow(Vec::new())
            }
            Decimal { .. } | Timestamp | TimestampLocalTz | IntervalDayTime => Values::Wide(Vec::new()),
            Float | Double => Values::Floats(Vec::new()),
            String | Varchar(_) | Char(_) | Binary => Values::Bytes(BinaryViewBuilder::with_capacity(0)),
            Array(_) | Map(..) => Values::Ends(Vec::new()),
            Struct(_) | Void => Values::None,
        };
        let children = ty.children().into_iter().map(Self::new).collect();
        Self { ty: ty.clone(), present: NullBufferBuilder::new(0), values, children }
    }

    pub fn ty(&self) -> &HiveType {
        &self.ty
    }

    pub fn len(&self) -> usize {
        self.present.len()
    }

    /// An array's elements (0), a map's keys (0) and values (1), a struct's field or a union's alternative.
    #[inline]
    pub fn child(&mut self, index: usize) -> &mut Self {
        &mut self.children[index]
    }

    pub fn children(&mut self) -> &mut [Self] {
        &mut self.children
    }

    pub fn push_null(&mut self) {
        self.present.append_null();
        match &mut self.values {
            Values::Narrow(values) => values.push(0),
            Values::Wide(values) => values.push(0),
            Values::Floats(values) => values.push(0.0),
            Values::Bytes(values) => values.append_null(),
            Values::Ends(ends) => return ends.push(self.children[0].len() as i32),
            Values::None => {}
        }
        self.fill_children();
    }

    /// A boolean, an integer, days, months, nanoseconds or a decimal's digits, which must be in the type's range.
    #[inline]
    pub fn push_int(&mut self, value: impl Into<i128>) {
        match &mut self.values {
            Values::Narrow(values) => values.push(value.into() as i64),
            Values::Wide(values) => values.push(value.into()),
            _ => return self.push_null(),
        }
        self.present.append_non_null();
    }

    #[inline]
    pub fn push_float(&mut self, value: impl Into<f64>) {
        let Values::Floats(values) = &mut self.values else { return self.push_null() };
        values.push(value.into());
        self.present.append_non_null();
    }

    /// Cuts a CHAR or VARCHAR to its length.
    #[inline]
    pub fn push_bytes(&mut self, value: &[u8]) {
        let Values::Bytes(values) = &mut self.values else { return self.push_null() };
        values.append_value(text::fit(value, &self.ty));
        self.present.append_non_null();
    }

    /// Closes an array, map or struct. Fields that got no value are NULL.
    pub fn end(&mut self) {
        self.present.append_non_null();
        match &mut self.values {
            Values::Ends(ends) => ends.push(self.children[0].len() as i32),
            _ => self.fill_children(),
        }
    }

    /// Closes a union whose value went into the child `tag`.
    pub fn end_union(&mut self, tag: u8) {
        self.push_int(tag);
        self.fill_children();
    }

    fn fill_children(&mut self) {
        let rows = self.len();
        self.children.iter_mut().filter(|child| child.len() < rows).for_each(Self::push_null);
    }

    /// Hands over the column and starts an empty one.
    pub fn finish(&mut self) -> ArrayRef {
        let (rows, nulls) = (self.len(), self.present.finish());
        let mut children: Vec<_> = self.children.iter_mut().map(Self::finish).collect();
        match (&mut self.values, &self.ty) {
            (Values::Narrow(values), ty) => match ty {
                HiveType::Boolean => Arc::new(BooleanArray::new(values.drain(..).map(|v| v != 0).collect(), nulls)),
                HiveType::TinyInt => Arc::new(Int8Array::new(drain(values, |v| v as i8), nulls)),
                HiveType::SmallInt => Arc::new(Int16Array::new(drain(values, |v| v as i16), nulls)),
                HiveType::BigInt => Arc::new(Int64Array::new(take(values).into(), nulls)),
                HiveType::Date => Arc::new(Date32Array::new(drain(values, |v| v as i32), nulls)),
                HiveType::Union(_) => layout::union(Int8Array::new(drain(values, |v| v as i8), nulls), children),
                _ => Arc::new(Int32Array::new(drain(values, |v| v as i32), nulls)),
            },
            (Values::Wide(values), ty) => layout::decimals(Decimal128Array::new(take(values).into(), nulls), ty),
            (Values::Floats(values), HiveType::Float) => {
                Arc::new(Float32Array::new(drain(values, |v| v as f32), nulls))
            }
            (Values::Floats(values), _) => Arc::new(Float64Array::new(take(values).into(), nulls)),
            (Values::Bytes(values), _) => Arc::new(values.finish()),
            (Values::Ends(ends), _) => {
                let offsets = OffsetBuffer::new(std::iter::once(0).chain(ends.drain(..)).collect());
                let first = children.remove(0);
                match children.pop() {
                    Some(values) => layout::map(offsets, first, values, nulls),
                    None => layout::list(offsets, first, nulls),
                }
            }
            (Values::None, HiveType::Struct(fields)) => layout::structure(fields, children, nulls, rows),
            (Values::None, ty) => ty.null_array(rows),
        }
    }
}

fn drain<T, U: ArrowNativeType>(values: &mut Vec<T>, narrow: impl Fn(T) -> U) -> ScalarBuffer<U> {
    values.drain(..).map(narrow).collect()
}
