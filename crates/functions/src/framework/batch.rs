//! The arguments that a kernel is given.

use arrow::array::{Array, ArrayData, ArrayRef, AsArray, Datum, UInt32Array};
use arrow::buffer::NullBuffer;
use arrow::datatypes::Int32Type;
use skep_base::Result;

use super::{check_elements, internal};

/// One argument: a value for each row, or a single value for all of them.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub array: ArrayRef,
    pub constant: bool,
}

impl Column {
    /// Where in `array` the value of `row` is.
    #[inline]
    pub fn index(&self, row: usize) -> usize {
        if self.constant { 0 } else { row }
    }

    /// The string in `row`, unless it is NULL.
    #[inline]
    pub fn bytes(&self, row: usize) -> Option<&[u8]> {
        let (strings, index) = (self.array.as_binary_view(), self.index(row));
        strings.is_valid(index).then(|| strings.value(index))
    }

    /// The INT in `row`, unless it is NULL.
    #[inline]
    pub fn int(&self, row: usize) -> Option<i32> {
        let (numbers, index) = (self.array.as_primitive::<Int32Type>(), self.index(row));
        numbers.is_valid(index).then(|| numbers.value(index))
    }
}

impl Datum for Column {
    fn get(&self) -> (&dyn Array, bool) {
        (self.array.as_ref(), self.constant)
    }
}

/// The arguments for a run of rows. A call on constants alone is a batch of one row, with no column marked constant.
#[derive(Debug)]
pub(crate) struct Batch {
    pub columns: Vec<Column>,
    pub rows: usize,
}

impl Batch {
    /// Argument `index` with a value for each row.
    pub fn array(&self, index: usize) -> Result<ArrayRef> {
        let column = &self.columns[index];
        if !column.constant {
            return Ok(column.array.clone());
        }
        check_elements(most_elements(&column.array.to_data()).saturating_mul(self.rows))?;
        arrow::compute::take(&column.array, &UInt32Array::from_value(0, self.rows), None).map_err(internal)
    }

    pub fn arrays(&self) -> Result<Vec<ArrayRef>> {
        (0..self.columns.len()).map(|index| self.array(index)).collect()
    }

    /// The rows in which no argument is NULL.
    pub fn nulls(&self) -> Option<NullBuffer> {
        self.nulls_of(&vec![true; self.columns.len()])
    }

    /// The rows in which none of the `chosen` arguments is NULL.
    pub fn nulls_of(&self, chosen: &[bool]) -> Option<NullBuffer> {
        let mut combined = None;
        for (column, _) in self.columns.iter().zip(chosen).filter(|(_, chosen)| **chosen) {
            match column.array.logical_nulls().filter(|nulls| nulls.null_count() > 0) {
                Some(_) if column.constant => return Some(NullBuffer::new_null(self.rows)),
                nulls => combined = NullBuffer::union(combined.as_ref(), nulls.as_ref()),
            }
        }
        combined
    }
}

/// The length of the longest column within a value.
fn most_elements(data: &ArrayData) -> usize {
    data.child_data().iter().map(most_elements).fold(data.len(), usize::max)
}
