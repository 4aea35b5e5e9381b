//! The end of a file: its schema, and where its columns lie.

use std::sync::{Arc, OnceLock};

use parquet::file::metadata::{PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader};
use skep_base::{Error, Result};

use super::compact;
use crate::parquet::encoding::little_endian;
use crate::{InputFile, corrupt};

const MAGIC: &[u8] = b"PAR1";

pub struct Footer {
    pub metadata: ParquetMetaData,
    with_page_indexes: OnceLock<Option<ParquetMetaData>>,
}

impl Footer {
    pub fn of(file: &InputFile) -> Result<Arc<Self>> {
        file.footer.get_or_parse(|| Self::parse(file))
    }

    fn parse(file: &InputFile) -> Result<Self> {
        let end = file.size().saturating_sub(8);
        let tail = file.read(end..file.size())?;
        let length = match tail.split_at_checked(4) {
            Some((length, MAGIC)) => little_endian(length),
            Some((_, b"PARE")) => return Err(Error::unsupported("an encrypted Parquet file")),
            _ if file.read(0..file.size().min(4))? == MAGIC => return Err(corrupt("it lacks Parquet's footer")),
            _ => return Err(Error::execution("it is not a Parquet file")),
        };
        let start = end.checked_sub(length).ok_or_else(|| corrupt("its footer is longer than it is"))?;
        let bytes = file.read(start..end)?;
        // The decoder would spend seconds on each list of booleans whose length is false.
        compact::skip(compact::STRUCT, &mut &bytes[..], 0)?;
        let metadata = ParquetMetaDataReader::decode_metadata(&bytes).map_err(corrupt)?;

        let columns = metadata.file_metadata().schema_descr().num_columns();
        let mut rows = 0_i64;
        for group in metadata.row_groups() {
            let holds_rows = group.columns().iter().all(|column| column.num_values() >= group.num_rows());
            if group.num_rows() < 0 || group.num_columns() != columns || !holds_rows {
                return Err(corrupt("a row group disagrees with its columns"));
            }
            rows = rows.saturating_add(group.num_rows());
        }
        // Some old writers left the total at zero.
        if ![0, rows].contains(&metadata.file_metadata().num_rows()) {
            return Err(corrupt("its row groups don't add up to its rows"));
        }
        Ok(Self { metadata, with_page_indexes: OnceLock::new() })
    }

    /// The metadata with its page indexes, if the file has any that can be read. They only save work.
    pub fn page_indexes(&self, file: &InputFile) -> Option<&ParquetMetaData> {
        let load = || {
            let columns = self.metadata.row_groups().iter().flat_map(|group| group.columns());
            columns.clone().find_map(|column| column.column_index_offset())?;
            let starts = columns.flat_map(|column| [column.column_index_offset(), column.offset_index_offset()]);
            let tail = file.read(starts.flatten().min()?.try_into().ok()?..file.size()).ok()?;
            let mut reader = ParquetMetaDataReader::new_with_metadata(self.metadata.clone())
                .with_page_index_policy(PageIndexPolicy::Optional);
            reader.read_page_indexes_sized(&tail, file.size()).ok()?;
            reader.finish().ok()
        };
        self.with_page_indexes.get_or_init(load).as_ref()
    }
}
