//! The header of a page.

use skep_base::Result;

use super::compact::{FALSE, INT, STRUCT, fields, skip};
use crate::parquet::encoding::zigzag;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    Data,
    /// Its levels come first, and aren't compressed.
    DataV2,
    Dictionary,
    #[default]
    Other,
}

#[derive(Default)]
pub struct Header {
    pub kind: Kind,
    pub plain_bytes: usize,
    pub stored_bytes: usize,
    pub checksum: Option<u32>,
    /// The number of values, counting NULLs.
    pub values: usize,
    pub encoding: usize,
    pub repetition_encoding: usize,
    pub definition_encoding: usize,
    pub repetition_bytes: usize,
    pub definition_bytes: usize,
    pub uncompressed: bool,
}

impl Header {
    pub fn parse(bytes: &mut &[u8]) -> Result<Self> {
        let mut header = Self::default();
        fields(bytes, |id, ty, bytes| {
            match (id, ty) {
                (2, INT) => header.plain_bytes = size(bytes)?,
                (3, INT) => header.stored_bytes = size(bytes)?,
                (4, INT) => header.checksum = Some(zigzag(bytes)? as u32),
                (5, STRUCT) => header.parse_details(Kind::Data, bytes)?,
                (7, STRUCT) => header.parse_details(Kind::Dictionary, bytes)?,
                (8, STRUCT) => header.parse_details(Kind::DataV2, bytes)?,
                _ => skip(ty, bytes, 0)?,
            }
            Ok(())
        })?;
        Ok(header)
    }

    fn parse_details(&mut self, kind: Kind, bytes: &mut &[u8]) -> Result<()> {
        self.kind = kind;
        fields(bytes, |id, ty, bytes| {
            match (kind, id, ty) {
                (_, 1, INT) => self.values = size(bytes)?,
                (Kind::Data | Kind::Dictionary, 2, INT) | (Kind::DataV2, 4, INT) => self.encoding = size(bytes)?,
                (Kind::Data, 3, INT) => self.definition_encoding = size(bytes)?,
                (Kind::Data, 4, INT) => self.repetition_encoding = size(bytes)?,
                (Kind::DataV2, 5, INT) => self.definition_bytes = size(bytes)?,
                (Kind::DataV2, 6, INT) => self.repetition_bytes = size(bytes)?,
                (Kind::DataV2, 7, FALSE) => self.uncompressed = true,
                _ => skip(ty, bytes, 0)?,
            }
            Ok(())
        })
    }
}

fn size(bytes: &mut &[u8]) -> Result<usize> {
    crate::hadoop::writable::length(zigzag(bytes)?)
}
