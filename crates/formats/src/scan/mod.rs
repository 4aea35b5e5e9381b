//! The driver that turns any format's chunks into batches, decoding a column only for the rows that reach it.

mod bisect;
mod selection;

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BinaryViewArray, Int64Array, RecordBatch, RecordBatchOptions};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{Field, Schema, SchemaRef};
use skep_base::{Error, Result};

pub(crate) use bisect::bisect;
pub use selection::Selection;

use crate::column::raw_sizes;
use crate::format::unreadable;
use crate::{ReadRequest, RowFilter, VirtualColumn};

/// A split as a series of chunks of rows, whose columns are decoded on demand.
pub trait Chunks: Send {
    /// Moves to the next chunk and gives its number of rows, or `None` at the end.
    fn advance(&mut self) -> Result<Option<usize>>;

    /// The selected rows of `request.columns[column]`, in its wanted type.
    /// It is called at most once for a column of a chunk, in any order, and perhaps never.
    fn column(&mut self, column: usize, rows: &Selection) -> Result<ArrayRef>;

    /// `BLOCK__OFFSET__INSIDE__FILE` and `ROW__OFFSET__INSIDE__BLOCK` of a row of the chunk.
    fn place(&self, row: usize) -> (u64, u64);

    /// A row's serialized size. Formats that keep no row in one piece have none; the size of the row's
    /// values then stands in, so such a format must be asked for all of its columns.
    fn raw_size(&self, _row: usize) -> Option<u64> {
        None
    }

    /// Which rows of the chunk have not been deleted, unless that is all of them.
    fn live(&self) -> Option<BooleanBuffer> {
        None
    }

    /// `ROW__ID` or `ROW__IS__DELETED`.
    fn identity(&self, _column: VirtualColumn, _rows: &Selection) -> Result<ArrayRef> {
        Err(no_row_ids())
    }

    /// The column as keys into a dictionary, if this chunk has it so: a filter then tests each value once.
    /// It doesn't count as a call of [`Self::column`].
    fn dictionary(&mut self, _column: usize, _rows: &Selection) -> Result<Option<Dictionary<'_>>> {
        Ok(None)
    }
}

pub(crate) fn no_row_ids() -> Error {
    Error::execution("only the ORC files of a transactional table have row ids")
}

/// The selected rows of a column without NULLs, as positions in `values`.
pub struct Dictionary<'a> {
    /// The same allocation for as long as the dictionary stays the same.
    pub values: &'a ArrayRef,
    pub keys: &'a [u32],
}

/// A filter, and what it said of the dictionary it saw last.
struct Filter {
    filter: RowFilter,
    schema: SchemaRef,
    verdicts: Option<(ArrayRef, Option<Vec<bool>>)>,
}

impl Filter {
    fn test(&self, columns: Vec<ArrayRef>, rows: usize) -> Result<BooleanBuffer> {
        let (passed, nulls) = (self.filter.test)(&batch(&self.schema, columns, rows)?)?.into_parts();
        Ok(nulls.map_or_else(|| passed.clone(), |nulls| &passed & nulls.inner()))
    }

    /// `None` if the filter fails on some value, which may be one that no selected row holds.
    fn test_dictionary(&mut self, Dictionary { values, keys }: Dictionary) -> Option<BooleanBuffer> {
        if !self.verdicts.as_ref().is_some_and(|(seen, _)| Arc::ptr_eq(seen, values)) {
            let passed = self.test(vec![values.clone()], values.len()).ok();
            self.verdicts = Some((values.clone(), passed.map(|passed| passed.iter().collect())));
        }
        let verdicts = self.verdicts.as_ref()?.1.as_ref()?;
        let word = |keys: &[u32]| keys.iter().rfold(0, |word, &key| word << 1 | u64::from(verdicts[key as usize]));
        Some(BooleanBuffer::new(keys.chunks(64).map(word).collect::<Vec<_>>().into(), 0, keys.len()))
    }
}

/// The current chunk: the rows that have passed so far, and the columns decoded for them.
struct Chunk {
    file_name: Arc<str>,
    chunks: Box<dyn Chunks>,
    data_columns: usize,
    virtual_columns: Vec<VirtualColumn>,
    rows: Selection,
    decoded: Vec<Option<ArrayRef>>,
}

impl Chunk {
    fn columns(&mut self, columns: &[usize]) -> Result<Vec<ArrayRef>> {
        columns.iter().map(|&column| self.column(column)).collect()
    }

    fn column(&mut self, column: usize) -> Result<ArrayRef> {
        if let Some(array) = &self.decoded[column] {
            return Ok(array.clone());
        }
        let array = match column.checked_sub(self.data_columns) {
            None => self.chunks.column(column, &self.rows).map_err(|error| unreadable(&self.file_name, error))?,
            Some(index) => self.virtual_column(self.virtual_columns[index])?,
        };
        Ok(self.decoded[column].insert(array).clone())
    }

    fn virtual_column(&mut self, column: VirtualColumn) -> Result<ArrayRef> {
        let numbers = |number: &dyn Fn(usize) -> u64| -> ArrayRef {
            Arc::new(Int64Array::from_iter_values(self.rows.iter().map(|row| number(row) as i64)))
        };
        Ok(match column {
            VirtualColumn::FileName => {
                let (views, buffers, _) = BinaryViewArray::from_iter_values([self.file_name.as_bytes()]).into_parts();
                Arc::new(BinaryViewArray::new(vec![views[0]; self.rows.len()].into(), buffers, None))
            }
            VirtualColumn::RowId | VirtualColumn::RowIsDeleted => self.chunks.identity(column, &self.rows)?,
            VirtualColumn::BlockOffset => numbers(&|row| self.chunks.place(row).0),
            VirtualColumn::RowOffset => numbers(&|row| self.chunks.place(row).1),
            VirtualColumn::RawDataSize if self.chunks.raw_size(0).is_some() => {
                numbers(&|row| self.chunks.raw_size(row).unwrap_or_default())
            }
            VirtualColumn::RawDataSize => {
                let all: Vec<_> = (0..self.data_columns).collect();
                Arc::new(raw_sizes(&self.columns(&all)?, self.rows.len()))
            }
        })
    }

    fn test(&mut self, filter: &mut Filter) -> Result<BooleanBuffer> {
        if let [column] = filter.filter.columns[..]
            && column < self.data_columns
            && self.decoded[column].is_none()
        {
            let dictionary = self.chunks.dictionary(column, &self.rows);
            let dictionary = dictionary.map_err(|error| unreadable(&self.file_name, error))?;
            if let Some(passed) = dictionary.and_then(|dictionary| filter.test_dictionary(dictionary)) {
                return Ok(passed);
            }
        }
        filter.test(self.columns(&filter.filter.columns)?, self.rows.len())
    }

    /// Testing the few deleted rows too is cheaper than leaving them out, unless the filter fails on one.
    fn test_live(&mut self, filter: &mut Filter, live: &BooleanBuffer) -> Result<BooleanBuffer> {
        match self.test(filter) {
            Ok(passed) => Ok(&passed & live),
            Err(error) if filter.filter.columns.iter().any(|&column| self.decoded[column].is_none()) => Err(error),
            Err(_) => self.retain(live, |_| true).and_then(|()| self.test(filter)),
        }
    }

    /// Drops the rows that failed, and the columns that nothing needs any more.
    fn retain(&mut self, passed: &BooleanBuffer, needed: impl Fn(usize) -> bool) -> Result<()> {
        let kept = Selection::of(passed);
        self.rows = self.rows.narrow(&kept);
        for (column, slot) in self.decoded.iter_mut().enumerate() {
            *slot = slot.take().filter(|_| needed(column)).map(|array| kept.take(&array)).transpose()?;
        }
        Ok(())
    }
}

pub(crate) struct Scan {
    chunk: Chunk,
    filters: Vec<Filter>,
    output: Vec<usize>,
    schema: SchemaRef,
    /// For each column, the first filter after which it can be dropped.
    last_use: Vec<usize>,
    finished: bool,
}

impl Scan {
    pub(crate) fn new(file_name: Arc<str>, chunks: Box<dyn Chunks>, request: ReadRequest) -> Self {
        let ReadRequest { columns, virtual_columns, filters, output, .. } = request;
        let data = columns.iter().map(|column| Field::new(&column.name, column.ty.arrow(), true));
        let virtuals = virtual_columns.iter().map(|column| Field::new(column.name(), column.ty().arrow(), true));
        let fields: Vec<_> = data.chain(virtuals).map(Arc::new).collect();
        let schema = |columns: &[usize]| {
            Arc::new(Schema::new(columns.iter().map(|&column| fields[column].clone()).collect::<Vec<_>>()))
        };

        let output = output.unwrap_or_else(|| (0..fields.len()).collect());
        let needs_all = virtual_columns.contains(&VirtualColumn::RawDataSize);
        let mut last_use = vec![if needs_all { filters.len() } else { 0 }; fields.len()];
        for (step, used) in filters.iter().map(|filter| &filter.columns).chain([&output]).enumerate() {
            used.iter().for_each(|&column| last_use[column] = last_use[column].max(step));
        }
        let filter = |filter: RowFilter| Filter { schema: schema(&filter.columns), filter, verdicts: None };
        Self {
            chunk: Chunk {
                file_name,
                chunks,
                data_columns: columns.len(),
                virtual_columns,
                rows: Selection::All(0),
                decoded: vec![None; fields.len()],
            },
            filters: filters.into_iter().map(filter).collect(),
            schema: schema(&output),
            output,
            last_use,
            finished: false,
        }
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let chunk = &mut self.chunk;
        while let Some(rows) = chunk.chunks.advance().map_err(|error| unreadable(&chunk.file_name, error))? {
            let mut live = chunk.chunks.live();
            chunk.rows = Selection::All(rows);
            chunk.decoded.fill(None);
            for (step, filter) in self.filters.iter_mut().enumerate() {
                if !chunk.rows.is_empty() {
                    let passed = match live.take() {
                        Some(live) => chunk.test_live(filter, &live)?,
                        None => chunk.test(filter)?,
                    };
                    chunk.retain(&passed, |column| self.last_use[column] > step)?;
                }
            }
            if let Some(live) = live {
                chunk.rows = Selection::of(&live);
            }
            if !chunk.rows.is_empty() {
                let columns = chunk.columns(&self.output)?;
                chunk.decoded.fill(None);
                return batch(&self.schema, columns, chunk.rows.len()).map(Some);
            }
        }
        Ok(None)
    }
}

impl Iterator for Scan {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.finished {
            return None;
        }
        let next = self.next_batch().transpose();
        self.finished = !matches!(next, Some(Ok(_)));
        next
    }
}

fn batch(schema: &SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(schema.clone(), columns, &options).map_err(Error::execution)
}
