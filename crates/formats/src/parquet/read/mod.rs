//! Reads the row groups of a split, a chunk of rows at a time.

mod assemble;
mod compact;
mod footer;
mod header;
mod leaf;
mod pages;
mod schema;
mod statistics;
mod values;

use std::ops::Range;
use std::sync::Arc;

use arrow::array::ArrayRef;
use foldhash::HashMap;
use parquet::file::metadata::RowGroupMetaData;
use skep_base::Result;
use skep_types::Field;

use self::footer::Footer;
use self::leaf::Leaf;
use self::pages::Pages;
use self::schema::{Binder, Depth, Node, Place, Shape};
use self::values::ValueDecoder;
use super::Parquet;
use super::time::TimeRules;
use crate::scan::{Chunks, Dictionary, Selection};
use crate::{Bounds, FileStatistics, InputFile, Predicate, ReadRequest, Wanted, corrupt};

pub fn declared_columns(file: &InputFile, binary_as_string: bool) -> Result<Vec<Field>> {
    Place::root(Footer::of(file)?.metadata.file_metadata().schema()).natural_fields(binary_as_string)
}

pub struct Reader {
    nodes: Vec<Node>,
    predicate: Option<Predicate>,
    range: Range<u64>,
    batch_rows: usize,
    next_group: usize,
    group: Group,
    /// The rows of the group that make the current chunk.
    chunk: Range<usize>,
}

/// The row group that is being read.
struct Group {
    file: InputFile,
    footer: Arc<Footer>,
    index: usize,
    rows: usize,
    /// By wanted column and primitive column, each opened when it is first read.
    leaves: HashMap<(usize, usize), Leaf>,
    /// For the predicate's columns, where the file has page indexes.
    page_bounds: HashMap<usize, Vec<(Range<usize>, Bounds)>>,
}

impl Group {
    fn metadata(&self) -> &RowGroupMetaData {
        self.footer.metadata.row_group(self.index)
    }

    fn leaf(&mut self, wanted: usize, column: usize, decoder: &Arc<ValueDecoder>) -> &mut Leaf {
        let metadata = self.footer.metadata.row_group(self.index).column(column);
        let open = || Leaf::new(Pages::new(&self.file, metadata), decoder.clone());
        self.leaves.entry((wanted, column)).or_insert_with(open)
    }

    fn bounds(&self, column: usize, rows: &Range<usize>) -> Bounds {
        let Some(pages) = self.page_bounds.get(&column) else { return Bounds::default() };
        let pages = pages[pages.partition_point(|(page, _)| page.end <= rows.start)..].iter();
        Bounds::union(pages.take_while(|(page, _)| page.start < rows.end).map(|(_, bounds)| bounds.clone()))
    }
}

/// A row group belongs to the split in which it starts.
fn start(group: &RowGroupMetaData) -> u64 {
    group.columns().first().map_or(0, |column| pages::byte_range(column).start)
}

impl Reader {
    pub fn open(format: &Parquet, file: &InputFile, request: &ReadRequest) -> Result<Self> {
        let footer = Footer::of(file)?;
        let metadata = footer.metadata.file_metadata();
        let binder =
            Binder { time: TimeRules::of_file(metadata, &format.settings, &format.casts.zone), casts: &format.casts };
        let places = Place::root(metadata.schema()).children();
        let by_position = format.settings.flag("parquet.column.index.access");
        let bind = |wanted: &Wanted| {
            let place = if by_position { places.get(wanted.position) } else { schema::named(&places, &wanted.name) };
            let place = place.filter(|place| !place.is_untyped());
            binder.bind(place, &wanted.ty).map_err(|error| error.context(format_args!("column {}", wanted.name)))
        };
        let nodes = request.columns.iter().map(bind).collect::<Result<_>>()?;
        if footer.metadata.row_groups().iter().any(|group| group.num_rows() > 0 && start(group) >= file.size()) {
            return Err(corrupt("a row group lies past its end"));
        }
        let (leaves, page_bounds) = Default::default();
        Ok(Self {
            nodes,
            predicate: request.predicate.clone(),
            range: request.range.clone(),
            batch_rows: request.batch_rows,
            next_group: 0,
            group: Group { file: file.clone(), footer, index: 0, rows: 0, leaves, page_bounds },
            chunk: 0..0,
        })
    }

    pub fn statistics(&self) -> FileStatistics {
        let groups = self.group.footer.metadata.row_groups().iter().filter(|group| group.num_rows() > 0);
        let bounds = |node| Bounds::union(groups.clone().map(|group| statistics::of_group(node, group)));
        let rows = groups.clone().map(|group| group.num_rows() as u64).sum();
        FileStatistics { rows, columns: self.nodes.iter().map(bounds).collect() }
    }

    fn may_match(&self, bounds: &dyn Fn(usize) -> Bounds) -> bool {
        self.predicate.as_ref().is_none_or(|predicate| predicate.may_match(bounds))
    }

    fn enter_next_group(&mut self) -> Option<()> {
        let footer = self.group.footer.clone();
        let (index, metadata) =
            footer.metadata.row_groups().iter().enumerate().skip(self.next_group).find(|(_, group)| {
                let bounds =
                    |column| self.nodes.get(column).map(|node| statistics::of_group(node, group)).unwrap_or_default();
                self.range.contains(&start(group)) && self.may_match(&bounds)
            })?;
        let group = &mut self.group;
        (self.next_group, self.chunk, group.index, group.rows) = (index + 1, 0..0, index, metadata.num_rows() as usize);
        let page_bounds = |column: usize| {
            Some((column, statistics::of_pages(self.nodes.get(column)?, footer.page_indexes(&group.file)?, index)?))
        };
        let tested = self.predicate.iter().filter(|_| group.rows > self.batch_rows).flat_map(Predicate::columns);
        group.page_bounds = tested.filter_map(page_bounds).collect();
        group.leaves.clear();
        Some(())
    }
}

impl Chunks for Reader {
    fn advance(&mut self) -> Result<Option<usize>> {
        loop {
            if self.chunk.end == self.group.rows && self.enter_next_group().is_none() {
                return Ok(None);
            }
            self.chunk = self.chunk.end..self.group.rows.min(self.chunk.end + self.batch_rows);
            if !self.chunk.is_empty() && self.may_match(&|column| self.group.bounds(column, &self.chunk)) {
                return Ok(Some(self.chunk.len()));
            }
        }
    }

    fn column(&mut self, wanted: usize, rows: &Selection) -> Result<ArrayRef> {
        let node = &self.nodes[wanted];
        match &node.shape {
            Shape::Missing => Ok(node.ty.null_array(rows.len())),
            Shape::Leaf { column, decoder } => self.group.leaf(wanted, *column, decoder).read(self.chunk.start, rows),
            Shape::Struct(_) | Shape::Repeated { .. } => {
                let (all, _) = assemble::assemble(node, Depth::default(), &mut |column, decoder, defined| {
                    self.group.leaf(wanted, column, decoder).read_entries(self.chunk.clone(), defined)
                })?;
                if all.len() == self.chunk.len() { rows.take(&all) } else { Err(corrupt("a column has too few rows")) }
            }
        }
    }

    fn place(&self, row: usize) -> (u64, u64) {
        (start(self.group.metadata()), (self.chunk.start + row) as u64)
    }

    fn dictionary(&mut self, wanted: usize, rows: &Selection) -> Result<Option<Dictionary<'_>>> {
        let Shape::Leaf { column, decoder } = &self.nodes[wanted].shape else { return Ok(None) };
        let expected_rows = self.group.rows / self.chunk.len() * rows.len();
        self.group.leaf(wanted, *column, decoder).keys(self.chunk.start, rows, expected_rows)
    }
}
