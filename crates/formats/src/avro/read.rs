//! A split of an Avro file as chunks of rows.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use bytes::Buf;
use skep_base::{Result, Settings};
use skep_types::{Field, HiveType};

use super::binary::Input;
use super::container::{Block, Blocks, Header};
use super::decode::Decoder;
use super::maps::in_hash_order;
use super::plan::{Planner, Step};
use super::schema::Schema;
use super::time::Clock;
use crate::column::Builder;
use crate::scan::{Chunks, Selection};
use crate::{InputFile, ReadRequest, corrupt};

/// A chunk ends early once it has taken this many bytes.
const CHUNK_BYTES: usize = 8 << 20;

pub struct AvroChunks {
    header: Arc<Header>,
    clock: Clock,
    plan: Step,
    blocks: Blocks,
    /// What is left of the current block, and the number of its rows that have been read.
    block: Option<(Block, u64)>,
    batch_rows: usize,
    rows: Builder,
    columns: Vec<ArrayRef>,
    /// For each block in the chunk: its first row there, its offset, and that row's number in the block.
    starts: Vec<(usize, u64, u64)>,
}

impl AvroChunks {
    pub fn open(file: &InputFile, table: Option<&Schema>, request: &ReadRequest, settings: &Settings) -> Result<Self> {
        let header = file.footer.get_or_parse(|| Header::read(file))?;
        let columns: Vec<_> =
            request.columns.iter().map(|wanted| Field::new(&wanted.name, wanted.ty.clone())).collect();
        Ok(Self {
            clock: Clock::of_file(&header.metadata, settings)?,
            plan: Planner { file: &header.schema, table }.row(&columns)?,
            blocks: Blocks::new(file, &header, request.range.clone())?,
            header,
            block: None,
            batch_rows: request.batch_rows.max(1),
            rows: Builder::new(&HiveType::structure(columns)),
            columns: Vec::new(),
            starts: Vec::new(),
        })
    }

    /// Reads what fits of a block into the chunk, and returns the number of bytes that took.
    fn read_block(&mut self, mut block: Block, done: u64) -> Result<usize> {
        let mut input = Input::new(&block.data);
        let left = block.rows - done;
        if left > input.items_left {
            return Err(corrupt(format_args!(
                "the Avro block at byte {} has an impossible number of rows",
                block.offset
            )));
        }
        let count = left.min((self.batch_rows - self.rows.len()) as u64);
        self.starts.push((self.rows.len(), block.offset, done));
        let decoder = Decoder { schema: &self.header.schema, clock: &self.clock };
        (0..count).try_for_each(|_| decoder.read(&self.plan, &mut input, &mut self.rows))?;

        let taken = block.data.len() - input.rest.len();
        block.data.advance(taken);
        if count < left {
            self.block = Some((block, done + count));
        } else if !block.data.is_empty() {
            return Err(corrupt(format_args!("the Avro block at byte {} is longer than its rows", block.offset)));
        }
        Ok(taken)
    }
}

impl Chunks for AvroChunks {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.starts.clear();
        let mut bytes = 0;
        while self.rows.len() < self.batch_rows && bytes < CHUNK_BYTES {
            let next = match self.block.take() {
                None => self.blocks.next()?.map(|block| (block, 0)),
                begun => begun,
            };
            let Some((block, done)) = next else { break };
            bytes += self.read_block(block, done)?;
        }
        let rows = self.rows.finish();
        self.columns = rows.as_struct().columns().to_vec();
        Ok((!rows.is_empty()).then_some(rows.len()))
    }

    fn column(&mut self, column: usize, rows: &Selection) -> Result<ArrayRef> {
        in_hash_order(&rows.take(&self.columns[column])?, self.rows.child(column).ty())
    }

    fn place(&self, row: usize) -> (u64, u64) {
        let (first, offset, number) = self.starts[self.starts.partition_point(|(first, ..)| *first <= row) - 1];
        (offset, number + (row - first) as u64)
    }
}
