//! ORC tables: Hive's properties and schema evolution, over the reader and writer of `skep_orc`.

mod convert;
pub mod events;
mod evolution;
mod options;
mod pruner;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::buffer::BooleanBuffer;
use bytes::Bytes;
use skep_base::{Error, Result, Settings};
use skep_orc::{Cursor, Evidence, ReadOptions, Tail};
use skep_types::cast::CastOptions;
use skep_types::{Field, HiveType};

use self::events::{EventWriter, Identities, RowId};
use self::evolution::{Evolution, Match};
use self::options::Options;
use self::pruner::{Comparable, PredicatePruner};
use crate::scan::{Chunks, Dictionary, Selection, no_row_ids};
use crate::{FileFormat, FileStatistics, InputFile, Properties, ReadRequest, Sink, VirtualColumn, Writer};

pub(crate) fn format(properties: &Properties, settings: &Settings) -> Result<Arc<dyn FileFormat>> {
    Ok(Arc::new(Orc { options: Options::new(properties, settings), casts: CastOptions::from_settings(settings)? }))
}

struct Orc {
    options: Options,
    casts: CastOptions,
}

impl Orc {
    fn matches(&self, tail: &Tail, request: &ReadRequest) -> Result<Vec<Option<Match>>> {
        let row = if self.options.is_transactional() { events::row_of(tail)? } else { tail.schema() };
        evolution::match_columns(row, request, self.options.positional_levels()?)
    }
}

impl FileFormat for Orc {
    fn open(&self, file: &InputFile, request: &ReadRequest) -> Result<Box<dyn Chunks>> {
        let tail = tail(file)?;
        let matches = self.matches(&tail, request)?;
        let pruner =
            request.predicate.clone().map(|predicate| PredicatePruner::new(predicate, Comparable::of(&matches)));
        let mut columns = Vec::new();
        let origins = matches.into_iter().zip(&request.columns).map(|(found, wanted)| match found {
            Some(Match { column, evolution }) => {
                columns.push(column);
                Origin::File(columns.len() - 1, evolution)
            }
            None => Origin::Missing(wanted.ty.clone()),
        });
        let origins = origins.collect();
        let identities = request.identity.clone().map(|identity| Identities::new(identity, &tail, &mut columns));
        let options = ReadOptions {
            range: request.range.clone(),
            columns,
            pruner: pruner.map(|pruner| Box::new(pruner) as _),
            batch_rows: request.batch_rows,
            proleptic_by_default: self.options.proleptic_by_default()?,
        };
        let cursor = Cursor::new(Arc::new(file.clone()), tail, options);
        Ok(Box::new(OrcChunks { cursor, origins, identities, casts: self.casts.clone(), selected_keys: Vec::new() }))
    }

    fn statistics(&self, file: &InputFile, request: &ReadRequest) -> Result<Option<FileStatistics>> {
        let tail = tail(file)?;
        let evidence = Evidence::of_file(&tail, self.options.proleptic_by_default()?);
        let columns =
            Comparable::of(&self.matches(&tail, request)?).iter().map(|column| column.bounds(&evidence)).collect();
        Ok(Some(FileStatistics { rows: tail.rows(), columns }))
    }

    fn columns(&self, file: &InputFile) -> Result<Vec<Field>> {
        let lower_case = |field: &Field| Field::new(field.name.to_lowercase(), field.ty.clone());
        Ok(tail(file)?.schema().fields().iter().map(lower_case).collect())
    }

    fn create(&self, sink: Sink, columns: &[Field]) -> Result<Box<dyn Writer>> {
        Ok(Box::new(skep_orc::Writer::new(sink, columns, self.options.for_writing()?)?))
    }

    fn create_events(&self, sink: Sink, columns: &[Field], first: RowId) -> Result<EventWriter> {
        EventWriter::new(sink, columns, first, self.options.for_writing()?)
    }
}

fn tail(file: &InputFile) -> Result<Arc<Tail>> {
    let tail = file.footer.get_or_parse(|| Tail::read(file))?;
    match tail.schema().ty() {
        HiveType::Struct(_) => Ok(tail),
        other => Err(Error::execution(format_args!("the ORC file holds values of type {other}, not rows"))),
    }
}

enum Origin {
    /// One of the cursor's columns.
    File(usize, Evolution),
    Missing(HiveType),
}

struct OrcChunks {
    cursor: Cursor,
    origins: Vec<Origin>,
    identities: Option<Identities>,
    casts: CastOptions,
    selected_keys: Vec<u32>,
}

impl Chunks for OrcChunks {
    fn advance(&mut self) -> Result<Option<usize>> {
        let rows = self.cursor.advance()?;
        if let Some((identities, rows)) = self.identities.as_mut().zip(rows) {
            identities.advance(&mut self.cursor, rows)?;
        }
        Ok(rows)
    }

    fn live(&self) -> Option<BooleanBuffer> {
        self.identities.as_ref()?.live()
    }

    fn identity(&self, column: VirtualColumn, rows: &Selection) -> Result<ArrayRef> {
        self.identities.as_ref().ok_or_else(no_row_ids)?.column(column, rows)
    }

    fn column(&mut self, column: usize, rows: &Selection) -> Result<ArrayRef> {
        match &self.origins[column] {
            Origin::File(index, evolution) => evolution.apply(self.cursor.column(*index, listed(rows))?, &self.casts),
            Origin::Missing(ty) => Ok(ty.null_array(rows.len())),
        }
    }

    fn place(&self, row: usize) -> (u64, u64) {
        let (stripe_offset, first_row) = self.cursor.place();
        (stripe_offset, (first_row + row) as u64)
    }

    fn dictionary(&mut self, column: usize, rows: &Selection) -> Result<Option<Dictionary<'_>>> {
        let Origin::File(index, Evolution::Same) = self.origins[column] else { return Ok(None) };
        let Some((values, keys)) = self.cursor.dictionary(index)? else { return Ok(None) };
        let Some(rows) = listed(rows) else { return Ok(Some(Dictionary { values, keys })) };
        self.selected_keys.clear();
        self.selected_keys.extend(rows.iter().map(|&row| keys[row as usize]));
        Ok(Some(Dictionary { values, keys: &self.selected_keys }))
    }
}

fn listed(rows: &Selection) -> Option<&[u32]> {
    match rows {
        Selection::All(_) => None,
        Selection::Rows(rows) => Some(rows),
    }
}

impl skep_orc::Source for InputFile {
    fn size(&self) -> u64 {
        InputFile::size(self)
    }

    fn bytes(&self, range: Range<u64>) -> Result<Bytes> {
        self.read(range)
    }
}

impl Writer for skep_orc::Writer<Sink> {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        Self::write(self, batch)
    }

    fn buffered_bytes(&self) -> usize {
        Self::buffered_bytes(self)
    }

    fn flush(&mut self) -> Result<()> {
        Self::flush(self)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Self::finish(*self).map(drop)
    }
}
