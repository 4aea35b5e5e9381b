//! Builds a column of strings in place, with no allocation per value.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewBuilder};
use skep_base::{Error, Result};

/// The longest string that a function makes.
pub(crate) const MAX_LENGTH: usize = 1 << 30;

/// A column of strings being written. It derefs to the bytes of the value in hand, and takes `write!`.
pub(crate) struct Text {
    value: Vec<u8>,
    column: BinaryViewBuilder,
    /// The bytes of the values that have been ended.
    ended: usize,
}

impl Text {
    pub fn with_capacity(rows: usize) -> Self {
        Self { value: Vec::new(), column: BinaryViewBuilder::with_capacity(rows), ended: 0 }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.value.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub fn push_char(&mut self, letter: char) {
        self.push_str(letter.encode_utf8(&mut [0; 4]));
    }

    /// Makes `write!` work, and without a result to handle.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        std::io::Write::write_fmt(&mut self.value, arguments).expect("writing to memory succeeds");
    }

    /// Refuses to add so many bytes to the value in hand, if the arguments have made them absurd.
    #[inline]
    pub fn check_room(&self, function: &str, bytes: usize) -> Result<()> {
        let length = self.value.len().saturating_add(bytes);
        if length > MAX_LENGTH || self.ended + length > 4 * MAX_LENGTH {
            Err(no_room(function, length))
        } else {
            Ok(())
        }
    }

    /// Ends the value in hand.
    #[inline]
    pub fn end(&mut self) {
        self.ended += self.value.len();
        self.column.append_value(&self.value);
        self.value.clear();
    }

    /// Drops the value in hand, and adds a NULL.
    #[inline]
    pub fn end_null(&mut self) {
        self.column.append_null();
        self.value.clear();
    }

    /// Adds a whole value.
    #[inline]
    pub fn add(&mut self, value: Option<&[u8]>) {
        self.column.append_option(value);
    }

    pub fn finish(mut self) -> ArrayRef {
        Arc::new(self.column.finish())
    }
}

#[cold]
pub(super) fn no_room(function: &str, length: usize) -> Error {
    Error::execution(match length > MAX_LENGTH {
        true => format!("{function} would make a string of {length} bytes; the limit is 1 GiB"),
        false => format!("{function} would make more than 4 GiB of strings for one batch of rows"),
    })
}

impl Deref for Text {
    type Target = Vec<u8>;

    #[inline]
    fn deref(&self) -> &Vec<u8> {
        &self.value
    }
}

impl DerefMut for Text {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.value
    }
}
