//! Walks values in Thrift's compact protocol.

use skep_base::Result;

use crate::corrupt;
use crate::parquet::encoding::{take, varint, zigzag};

const TRUE: u8 = 1;
pub const FALSE: u8 = 2;
const BYTE: u8 = 3;
const SHORT: u8 = 4;
pub const INT: u8 = 5;
const LONG: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
pub const STRUCT: u8 = 12;

const DEEPEST: usize = 16;

/// Shows `visit` the id and type of each field of a struct. It must take the field's value.
pub fn fields(bytes: &mut &[u8], mut visit: impl FnMut(i64, u8, &mut &[u8]) -> Result<()>) -> Result<()> {
    let mut id = 0_i64;
    while let tag @ 1.. = take(bytes, 1)?[0] {
        id = if tag >> 4 == 0 { zigzag(bytes)? } else { id.saturating_add((tag >> 4).into()) };
        visit(id, tag & 0xF, bytes)?;
    }
    Ok(())
}

/// Passes over a value of any of the types that Parquet uses.
pub fn skip(ty: u8, bytes: &mut &[u8], depth: usize) -> Result<()> {
    match ty {
        TRUE | FALSE => Ok(()),
        BYTE => take(bytes, 1).map(drop),
        SHORT | INT | LONG => varint(bytes).map(drop),
        DOUBLE => take(bytes, 8).map(drop),
        BINARY => varint(bytes).and_then(|length| take(bytes, length as usize)).map(drop),
        LIST if depth < DEEPEST => {
            let tag = take(bytes, 1)?[0];
            let count = if tag >> 4 == 0xF { varint(bytes)? } else { (tag >> 4).into() };
            // Only a field's tag can hold a boolean.
            let item = (tag & 0xF).max(BYTE);
            (0..count).try_for_each(|_| skip(item, bytes, depth + 1))
        }
        STRUCT if depth < DEEPEST => fields(bytes, |_, ty, bytes| skip(ty, bytes, depth + 1)),
        _ => Err(corrupt("its metadata has a field of an unknown type")),
    }
}
