//! Turns the cells of one column into an array.

use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowPrimitiveType, BooleanBufferBuilder, PrimitiveArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use skep_types::{HiveType, decimal, parse, text};

use super::Delimited;
use super::digits::{self, Dates, Decimals};
use super::nested::Nested;
use crate::column::{Builder, string_view, strings};
use crate::misfits::Flaw;
use crate::serde::values::has_fraction;
use crate::serde::{BadCells, Cells};

impl Delimited {
    pub(super) fn parse(&self, ty: &HiveType, cells: &Cells, bad: &mut BadCells) -> ArrayRef {
        let mut column = Column { ty, cells, null: &self.null, bad };
        let has_escapes = || {
            let has = |escape| cells.iter().flatten().any(|cell| cell.contains(&escape) && cell != self.null);
            self.escape.is_some_and(has)
        };
        let data = cells.data.as_slice();
        match *ty {
            HiveType::TinyInt => column.integers::<Int8Type>(),
            HiveType::SmallInt => column.integers::<Int16Type>(),
            HiveType::Int => column.integers::<Int32Type>(),
            HiveType::BigInt => column.integers::<Int64Type>(),
            HiveType::Float => column.primitives::<Float32Type>(|cell, _| parse::float(cell)),
            HiveType::Double => column.primitives::<Float64Type>(|cell, _| parse::double(cell)),
            HiveType::Date => {
                let dates = Dates::new();
                column.primitives::<Date32Type>(|cell, _| dates.days(cell).or_else(|| self.values.dates.date(cell)))
            }
            HiveType::Timestamp => column.primitives::<Decimal128Type>(|cell, _| self.values.timestamp(cell)),
            HiveType::Decimal { precision, scale } => {
                let (decimals, limit) = (Decimals::new(scale), decimal::pow10(precision.min(19)) as u64);
                column.primitives::<Decimal128Type>(|cell, end| match decimals.unscaled(data, end, cell.len()) {
                    Some(digits) if digits < limit => Some(digits.into()),
                    _ => parse::decimal(cell, precision, scale),
                })
            }
            HiveType::String if !has_escapes() => column.strings(<[u8]>::len),
            HiveType::Varchar(_) | HiveType::Char(_) if !has_escapes() => {
                column.strings(|cell| text::fit(cell, ty).len())
            }
            _ => {
                let (mut builder, mut nested) = (Builder::new(ty), Nested::new(self));
                for (index, cell) in cells.iter().enumerate() {
                    nested.push(cell, 1, &mut builder, &mut |flaw, text| {
                        misfit(column.bad, flaw, cells.rows.row(index), text)
                    });
                }
                builder.finish()
            }
        }
    }
}

/// An empty cell and the word NULL are meant as no value, so they aren't worth a warning.
#[cold]
fn misfit(bad: &mut BadCells, flaw: Flaw, row: usize, text: &[u8]) {
    if !text.is_empty() && !text.eq_ignore_ascii_case(b"null") {
        bad.add(flaw, row, text);
    }
}

struct Column<'a> {
    ty: &'a HiveType,
    cells: &'a Cells<'a>,
    null: &'a [u8],
    bad: &'a mut BadCells,
}

impl Column<'_> {
    fn integers<T: ArrowPrimitiveType<Native: TryFrom<i64>>>(&mut self) -> ArrayRef {
        let (data, any_fraction) = (self.cells.data.as_slice(), std::cell::Cell::new(false));
        let integers = self.primitives::<T>(|cell, end| match digits::natural(data, end, cell.len()) {
            Some(number) => (number as i64).try_into().ok(),
            None => parse::integer(cell).inspect(|_| any_fraction.update(|any| any || has_fraction(cell))),
        });
        if any_fraction.get() {
            for (index, cell) in self.cells.iter().enumerate().filter(|(index, _)| integers.is_valid(*index)) {
                if let Some(cell) = cell.filter(|cell| has_fraction(cell)) {
                    self.bad.add(Flaw::Fraction, self.cells.rows.row(index), cell);
                }
            }
        }
        integers
    }

    /// `parse` gets a cell and where it ends in the buffer.
    #[inline(never)]
    fn primitives<T: ArrowPrimitiveType>(&mut self, parse: impl Fn(&[u8], usize) -> Option<T::Native>) -> ArrayRef {
        let Cells { data, spans, rows } = *self.cells;
        let (data, mut nulls) = (data.as_slice(), Nulls::new(spans.len()));
        // A marker that is also a value, such as -1, has to be looked for first. Others can wait for a failure.
        let marker_is_value = self.null.iter().any(u8::is_ascii_digit) || matches!(self.null, b"NaN" | b"Infinity");
        let mut values = vec![T::Native::default(); spans.len()];
        for (index, (span, slot)) in spans.iter().zip(&mut values).enumerate() {
            let cell = span.get(data).filter(|cell| !(marker_is_value && *cell == self.null));
            match cell.and_then(|cell| parse(cell, span.start as usize + cell.len())) {
                Some(value) => *slot = value,
                None => {
                    nulls.set(index);
                    if let Some(cell) = cell.filter(|cell| *cell != self.null) {
                        misfit(self.bad, Flaw::Cell, rows.row(index), cell);
                    }
                }
            }
        }
        Arc::new(PrimitiveArray::<T>::new(values.into(), nulls.finish()).with_data_type(self.ty.arrow()))
    }

    /// `kept` says how much of a cell the column holds.
    #[inline(never)]
    fn strings(self, kept: impl Fn(&[u8]) -> usize) -> ArrayRef {
        let Cells { data: buffer, spans, .. } = *self.cells;
        let (data, mut nulls) = (buffer.as_slice(), Nulls::new(spans.len()));
        let is_marker = |cell: &[u8]| cell.len() == self.null.len() && cell.iter().eq(self.null);
        let views = spans.iter().enumerate().map(|(index, span)| match span.get(data) {
            Some(cell) if !is_marker(cell) => string_view(data, 0, span.start as usize, kept(cell)),
            _ => {
                nulls.set(index);
                0
            }
        });
        let views = views.collect();
        // SAFETY: the views were just made from this buffer.
        unsafe { strings(views, vec![buffer.clone()], nulls.finish()) }
    }
}

/// A column's NULLs, which cost nothing until there is one.
struct Nulls {
    rows: usize,
    present: Option<BooleanBufferBuilder>,
}

impl Nulls {
    fn new(rows: usize) -> Self {
        Self { rows, present: None }
    }

    #[cold]
    fn set(&mut self, row: usize) {
        let all_present = || {
            let mut present = BooleanBufferBuilder::new(self.rows);
            present.append_n(self.rows, true);
            present
        };
        self.present.get_or_insert_with(all_present).set_bit(row, false);
    }

    fn finish(self) -> Option<NullBuffer> {
        self.present.map(|mut present| present.finish().into())
    }
}
