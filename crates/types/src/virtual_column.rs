//! The columns that every table has without declaring them.

use serde::{Deserialize, Serialize};

use crate::{Field, HiveType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VirtualColumn {
    FileName,
    BlockOffset,
    RowOffset,
    RawDataSize,
    RowId,
    RowIsDeleted,
}

impl VirtualColumn {
    pub const ALL: [Self; 6] =
        [Self::FileName, Self::BlockOffset, Self::RowOffset, Self::RawDataSize, Self::RowId, Self::RowIsDeleted];

    pub fn name(self) -> &'static str {
        match self {
            Self::FileName => "input__file__name",
            Self::BlockOffset => "block__offset__inside__file",
            Self::RowOffset => "row__offset__inside__block",
            Self::RawDataSize => "raw__data__size",
            Self::RowId => "row__id",
            Self::RowIsDeleted => "row__is__deleted",
        }
    }

    pub fn ty(self) -> HiveType {
        match self {
            Self::FileName => HiveType::String,
            Self::BlockOffset | Self::RowOffset | Self::RawDataSize => HiveType::BigInt,
            Self::RowId => HiveType::structure(Self::row_id_fields()),
            Self::RowIsDeleted => HiveType::Boolean,
        }
    }

    pub fn row_id_fields() -> [Field; 3] {
        [("writeid", HiveType::BigInt), ("bucketid", HiveType::Int), ("rowid", HiveType::BigInt)]
            .map(|(name, ty)| Field::new(name, ty))
    }

    /// Whether only a transactional table has it.
    pub fn needs_row_ids(self) -> bool {
        matches!(self, Self::RowId | Self::RowIsDeleted)
    }
}
