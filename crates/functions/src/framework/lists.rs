//! Reading and making columns of arrays.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray, NullBufferBuilder, UInt32Array};
use arrow::buffer::OffsetBuffer;
use skep_base::{Error, Result};
use skep_types::layout;

use super::{Column, internal};

/// The most elements that a function puts in the arrays of one batch: 4 GiB of strings or decimals.
pub(crate) const MAX_ELEMENTS: usize = 1 << 28;

pub(crate) fn check_elements(count: usize) -> Result<()> {
    if count > MAX_ELEMENTS {
        return Err(Error::execution(format!(
            "the arrays of one batch of rows would hold more than {MAX_ELEMENTS} elements"
        )));
    }
    Ok(())
}

/// A column of arrays or maps, cut down to the elements that its rows use.
pub(crate) struct Lists {
    /// For maps, the entries: structs of a key and a value.
    pub elements: ArrayRef,
    offsets: OffsetBuffer<i32>,
    column: Column,
}

impl Lists {
    pub fn new(column: &Column) -> Self {
        let (offsets, elements): (_, &dyn Array) = match column.array.as_map_opt() {
            Some(map) => (map.offsets(), map.entries()),
            None => (column.array.as_list::<i32>().offsets(), column.array.as_list::<i32>().values()),
        };
        let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
        Self { elements: elements.slice(first, last - first), offsets: offsets.clone(), column: column.clone() }
    }

    pub fn of(array: &ArrayRef) -> Self {
        Self::new(&Column { array: array.clone(), constant: false })
    }

    /// Where the elements of `row` are, unless it is NULL.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Range<usize>> {
        let (index, first) = (self.column.index(row), self.offsets[0]);
        let range = (self.offsets[index] - first) as usize..(self.offsets[index + 1] - first) as usize;
        self.column.array.is_valid(index).then_some(range)
    }

    pub fn range(&self, row: usize) -> Range<usize> {
        self.get(row).unwrap_or_default()
    }
}

/// Marks where each row's elements end, while they are being written.
pub(crate) struct ListEnds {
    ends: Vec<i32>,
    valid: NullBufferBuilder,
}

impl ListEnds {
    pub fn with_capacity(rows: usize) -> Self {
        let mut ends = Vec::with_capacity(rows + 1);
        ends.push(0);
        Self { ends, valid: NullBufferBuilder::new(rows) }
    }

    /// Ends a row, when `elements` have been written in all.
    #[inline]
    pub fn end(&mut self, elements: usize, valid: bool) -> Result<()> {
        let too_many = |_| Error::execution("the arrays of one batch hold more than 2,147,483,647 elements");
        self.ends.push(i32::try_from(elements).map_err(too_many)?);
        self.valid.append(valid);
        Ok(())
    }

    pub fn list(mut self, elements: ArrayRef) -> ArrayRef {
        layout::list(OffsetBuffer::new(self.ends.into()), elements, self.valid.finish())
    }

    pub fn map(mut self, keys: ArrayRef, values: ArrayRef) -> ArrayRef {
        layout::map(OffsetBuffer::new(self.ends.into()), keys, values, self.valid.finish())
    }
}

pub(crate) fn take(values: &dyn Array, positions: impl Into<UInt32Array>) -> Result<ArrayRef> {
    arrow::compute::take(values, &positions.into(), None).map_err(internal)
}

pub(crate) fn concat(parts: &[ArrayRef]) -> Result<ArrayRef> {
    arrow::compute::concat(&parts.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map_err(internal)
}

/// A column of arrays, each of the `elements` whose positions `choose` adds for the row. `None` makes the row NULL.
pub(crate) fn pick_lists(
    rows: usize,
    elements: &dyn Array,
    choose: &mut dyn FnMut(usize, &mut Vec<u32>) -> Option<()>,
) -> Result<ArrayRef> {
    let mut ends = ListEnds::with_capacity(rows);
    let (mut positions, mut chosen) = (Vec::new(), Vec::new());
    for row in 0..rows {
        chosen.clear();
        let valid = choose(row, &mut chosen).is_some();
        if valid {
            check_elements(positions.len() + chosen.len())?;
            positions.extend_from_slice(&chosen);
        }
        ends.end(positions.len(), valid)?;
    }
    Ok(ends.list(take(elements, positions)?))
}
