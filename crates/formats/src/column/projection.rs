//! Matches the table's columns to a file's by position, for formats whose files hold no schema.

use std::sync::Arc;

use arrow::array::ArrayRef;
use skep_base::Result;
use skep_types::cast::CastOptions;
use skep_types::{Field, HiveType};

use super::Conversion;
use crate::serde::BadCells;
use crate::{Misfits, ReadRequest};

pub struct Projection {
    file_name: Arc<str>,
    misfits: Arc<Misfits>,
    columns: Vec<Column>,
    positions: Vec<usize>,
}

enum Column {
    Missing(HiveType),
    Stored { slot: usize, field: Field, conversion: Conversion },
}

impl Projection {
    pub fn new(file_name: &Arc<str>, stored: &[Field], request: &ReadRequest, casts: &CastOptions) -> Result<Self> {
        let (mut columns, mut positions) = (Vec::new(), Vec::new());
        for wanted in &request.columns {
            let Some(field) = stored.get(wanted.position) else {
                columns.push(Column::Missing(wanted.ty.clone()));
                continue;
            };
            let conversion = Conversion::new(&field.ty, &wanted.ty, casts)
                .map_err(|error| error.context(format_args!("column {}", wanted.name)))?;
            columns.push(Column::Stored { slot: positions.len(), field: field.clone(), conversion });
            positions.push(wanted.position);
        }
        Ok(Self { file_name: file_name.clone(), misfits: request.misfits.clone(), columns, positions })
    }

    /// The stored columns that are wanted. A slot is an index into this.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// A wanted column, from the stored one that `decode` gives for a slot. `offset` places a row in the file.
    pub fn column(
        &self,
        column: usize,
        rows: usize,
        decode: impl FnOnce(usize, &mut BadCells) -> Result<ArrayRef>,
        offset: impl Fn(usize) -> u64,
    ) -> Result<ArrayRef> {
        let (slot, field, conversion) = match &self.columns[column] {
            Column::Missing(ty) => return Ok(ty.null_array(rows)),
            Column::Stored { slot, field, conversion } => (*slot, field, conversion),
        };
        let mut bad = BadCells::default();
        let array = decode(slot, &mut bad)?;
        bad.note(format_args!("in column {} ({})", field.name, field.ty)).report(
            &self.misfits,
            &self.file_name,
            offset,
        );
        conversion.apply(&array)
    }
}
