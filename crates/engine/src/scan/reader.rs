//! From a split to batches of the scan's columns.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow::buffer::BooleanBuffer;
use arrow::compute::filter_record_batch;
use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Expr, TableScan};
use skep_analyzer::plan::{
    ByName, CONCEALED, FETCH_DELETED_ROWS, HiveTable, ScanColumn, ScanRole, VirtualColumn, build,
};
use skep_base::{Error, Result};
use skep_formats::orc::events::RowIdentity;
use skep_formats::{BATCH_ROWS, Batches, InputFile, Predicate, ReadRequest, SortOrder, Wanted};

use super::files::{SelectedFile, Selection, open_file};
use super::filters::{Scope, Stage, select};
use super::predicate;
use super::splits::Split;
use super::summary::extremes;
use crate::batches::batch_of;
use crate::filter::{KeyFilterSlot, RowFilter};
use crate::{RunContext, expr, from_datafusion};

/// Beyond this many files, a footer is not kept after its only split.
const CACHED_FOOTERS: usize = 256;

/// Columns are numbered as in a [`ReadRequest`], data columns and then virtual ones; the partition columns follow.
pub struct Reader {
    table: HiveTable,
    pub selection: Arc<Selection>,
    context: RunContext,
    /// What all splits have in common.
    request: ReadRequest,
    /// The data columns of the request.
    data: Schema,
    /// The position among the partition columns of each one that is used.
    partition_columns: Vec<usize>,
    filters: Vec<Expr>,
    key_filters: Vec<KeyFilterSlot>,
    stages: Vec<Arc<Stage>>,
    /// The columns that come out of the stages, and their schema: the scan's own, then more for `volatile`.
    output: Vec<usize>,
    output_schema: SchemaRef,
    volatile: RowFilter,
    projected: usize,
}

impl Reader {
    pub fn new(
        table: &HiveTable,
        scan: &TableScan,
        filters: Vec<Expr>,
        key_filters: Vec<KeyFilterSlot>,
        selection: Arc<Selection>,
        context: &RunContext,
    ) -> Result<Self> {
        let in_scope = |scope| filters.iter().filter(move |filter| Scope::of(filter, table) == scope);
        let projected: Vec<_> = scan.projected_schema.fields().iter().map(|field| field.name().clone()).collect();
        let mut used = build::used(in_scope(Scope::Row).chain(in_scope(Scope::Call)));
        used.extend(projected.iter().cloned());
        let columns = numbered_columns(table, &used);
        let schema = Schema::new(columns.iter().map(|it| Field::new(&it.id, it.ty.arrow(), true)).collect::<Vec<_>>());

        let by_name = ByName::new(&schema);
        let mut by_columns = BTreeMap::<_, (Vec<Expr>, Vec<KeyFilterSlot>)>::new();
        for filter in in_scope(Scope::Row) {
            let read = expr::columns_of([filter], &by_name).map_err(from_datafusion)?;
            by_columns.entry(read).or_default().0.push(filter.clone());
        }
        for slot in key_filters.iter().filter(|slot| Scope::of_column(slot.column(), table) == Scope::Row) {
            let read = vec![by_name.position(slot.column()).map_err(from_datafusion)?];
            by_columns.entry(read).or_default().1.push(slot.clone());
        }
        let stage = |(read, (filters, keys)): (_, (Vec<_>, Vec<_>))| Stage::new(&filters, &keys, read, &schema);
        let stages = by_columns.into_iter().map(|group| stage(group).map(Arc::new)).collect::<Result<Vec<_>>>()?;

        let volatile: Vec<_> = in_scope(Scope::Call).cloned().collect();
        let output = projected.iter().map(|id| by_name.position(id).map_err(from_datafusion));
        let mut output = output.collect::<Result<Vec<_>>>()?;
        let mut extra = expr::columns_of(&volatile, &by_name).map_err(from_datafusion)?;
        extra.retain(|column| !output.contains(column));
        output.extend(extra);
        let output_schema = Arc::new(schema.project(&output).map_err(Error::execution)?);

        let mut request = request_for(table, &columns);
        let in_file = request.columns.len() + request.virtual_columns.len();
        request.output = Some(output.iter().copied().filter(|column| *column < in_file).collect());
        request.misfits = if table.table.flag(CONCEALED) { Arc::default() } else { context.misfits.clone() };
        if stages.is_empty() && volatile.is_empty() {
            request.batch_rows = scan.fetch.unwrap_or(BATCH_ROWS).clamp(1, BATCH_ROWS);
        }
        let partition_columns = columns.iter().filter_map(|column| match column.role {
            ScanRole::Partition(position) => Some(position),
            _ => None,
        });
        Ok(Self {
            table: table.clone(),
            selection,
            context: context.detached(),
            data: Schema::new(schema.fields()[..request.columns.len()].to_vec()),
            request,
            partition_columns: partition_columns.collect(),
            stages,
            volatile: RowFilter::new(&volatile, &[], &output_schema).map_err(from_datafusion)?,
            filters,
            key_filters,
            output,
            output_schema,
            projected: projected.len(),
        })
    }

    /// The files that the keys of joins leave: this is dynamic partition pruning.
    pub fn wanted_files(&self) -> Result<Vec<usize>> {
        let mut wanted = BooleanBuffer::new_set(self.selection.files.len());
        for slot in &self.key_filters {
            let (Some(keys), Some(column)) = (slot.get(), self.table.column(slot.column())) else { continue };
            if keys.bounds().is_none() {
                return Ok(Vec::new());
            }
            if Scope::of_column(&column.id, &self.table) <= Scope::File {
                wanted = &wanted & &keys.test(&self.selection.per_file(column.role)?).map_err(from_datafusion)?;
            }
        }
        Ok(wanted.set_indices().collect())
    }

    /// What the formats may skip by, once the joins have supplied their keys.
    pub fn predicate(&self) -> Option<Predicate> {
        let data = ByName::new(&self.data);
        let of_filters = self.filters.iter().filter_map(|filter| predicate::from_filter(filter, &data));
        let of_keys = |slot: &KeyFilterSlot| predicate::from_keys(data.find(slot.column())?, slot.get()?);
        let parts: Vec<_> = of_filters.chain(self.key_filters.iter().filter_map(of_keys)).collect();
        (!parts.is_empty()).then_some(Predicate::And(parts))
    }

    pub fn open(self: &Arc<Self>, split: Split, predicate: Option<&Predicate>) -> Result<Batches> {
        let selected @ SelectedFile { layout, .. } = &self.selection.files[split.file];
        let (input, constants) = (self.input(&split)?, self.partition_values(selected)?);
        let mut stages: Vec<_> = self.stages.iter().collect();
        stages.sort_by_cached_key(|stage| stage.rank());

        let request = ReadRequest {
            range: split.range,
            stored: layout.stored.clone(),
            predicate: predicate.cloned(),
            filters: stages.iter().map(|stage| stage.bind(self.in_file(), &constants)).collect(),
            sorted: self.sort_order(selected),
            identity: self.identity(selected)?,
            ..self.request.clone()
        };
        let reader = Arc::clone(self);
        let mut constants: Vec<_> = constants.into_iter().map(Constant::new).collect();
        Ok(Box::new(layout.format.open(&input, request)?.map(move |read| reader.complete(&read?, &mut constants))))
    }

    /// If the footer can stand for the whole file: a row with the least values, one with the greatest, and how many rows
    /// the file has. Only its first split counts them.
    pub fn summary(&self, split: &Split) -> Result<Option<(RecordBatch, u64)>> {
        let selected @ SelectedFile { file, layout, .. } = &self.selection.files[split.file];
        if selected.bytes() < file.entry.status.len || self.identity(selected)?.is_some() {
            return Ok(None);
        }
        let request = ReadRequest { stored: layout.stored.clone(), ..self.request.clone() };
        let Some(statistics) = layout.format.statistics(&self.input(split)?, &request)? else { return Ok(None) };
        let read: Vec<_> = self.output.iter().copied().filter(|column| *column < self.in_file()).collect();
        let bounds =
            read.iter().map(|column| extremes(&statistics.columns[*column], self.data.field(*column).data_type()));
        let Some(bounds) = bounds.collect() else { return Ok(None) };
        let schema = Arc::new(self.data.project(&read).map_err(Error::execution)?);
        let mut constants: Vec<_> = self.partition_values(selected)?.into_iter().map(Constant::new).collect();
        let rows = self.complete(&batch_of(&schema, bounds, 2).map_err(from_datafusion)?, &mut constants)?;
        Ok(Some((rows, if split.range.start == 0 { statistics.rows } else { 0 })))
    }

    fn input(&self, split: &Split) -> Result<InputFile> {
        let file = &self.selection.files[split.file].file;
        let mut input = open_file(&self.context.file_systems, &file.entry)?;
        if split.range != (0..file.entry.status.len) || self.selection.files.len() <= CACHED_FOOTERS {
            input.footer = file.footer.clone();
        }
        Ok(input)
    }

    fn partition_values(&self, selected: &SelectedFile) -> Result<Vec<ScalarValue>> {
        let value =
            |column: &usize| ScalarValue::try_from_array(self.selection.partitions.column(*column), selected.partition);
        self.partition_columns.iter().map(value).collect::<Result<_, _>>().map_err(from_datafusion)
    }

    pub fn disclosed(&self, error: Error) -> Error {
        self.table.disclosed(error)
    }

    /// Most scans of a transactional table have no need to know which row is which.
    fn identity(&self, selected: &SelectedFile) -> Result<Option<RowIdentity>> {
        let is_shown = self.request.virtual_columns.iter().any(|column| column.needs_row_ids());
        let member = selected.file.member.as_ref().filter(|(contents, _)| is_shown || contents.has_deletes());
        let Some((contents, position)) = member else { return Ok(None) };
        let identity = contents.identity(*position, &selected.layout.format, &self.context.file_systems)?;
        Ok(Some(RowIdentity { keeps_deleted: self.table.table.flag(FETCH_DELETED_ROWS), ..identity }))
    }

    fn in_file(&self) -> usize {
        self.request.columns.len() + self.request.virtual_columns.len()
    }

    fn sort_order(&self, selected: &SelectedFile) -> Option<SortOrder> {
        let clustering = selected.layout.clustering.as_ref()?;
        let &(position, ascending) = clustering.order.first()?;
        let column = self.request.columns.iter().position(|column| column.position == position)?;
        clustering.bucket_of(&selected.file.entry).map(|_| SortOrder { column, ascending })
    }

    /// Adds the partition's values to what was read, and applies the filters that a format can't be given.
    fn complete(&self, read: &RecordBatch, constants: &mut [Constant]) -> Result<RecordBatch> {
        let (rows, mut taken) = (read.num_rows(), 0);
        let column = |column: &usize| match column.checked_sub(self.in_file()) {
            Some(constant) => constants[constant].array(rows),
            None => {
                taken += 1;
                Ok(read.column(taken - 1).clone())
            }
        };
        let columns = self.output.iter().map(column).collect::<Result<_>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch = RecordBatch::try_new_with_options(self.output_schema.clone(), columns, &options);
        let batch = batch.map_err(Error::execution)?;
        if self.volatile.is_empty() {
            return Ok(batch);
        }
        let kept = select(&self.volatile, &batch)?;
        let projected = batch.project(&Vec::from_iter(0..self.projected));
        projected.and_then(|batch| filter_record_batch(&batch, &kept)).map_err(Error::execution)
    }
}

/// The columns that are `used`: data, then virtual, then partition columns.
fn numbered_columns<'a>(table: &'a HiveTable, used: &HashSet<String>) -> Vec<&'a ScanColumn> {
    // A row's size can't be known from some of its columns.
    let size = ScanRole::Virtual(VirtualColumn::RawDataSize);
    let whole_rows = table.columns.iter().any(|column| column.role == size && used.contains(&column.id));
    let is_read =
        |column: &&ScanColumn| used.contains(&column.id) || (whole_rows && matches!(column.role, ScanRole::Data(_)));
    let mut columns: Vec<_> = table.columns.iter().filter(is_read).collect();
    columns.sort_by_key(|column| matches!(column.role, ScanRole::Partition(_)));
    columns
}

/// A request for the data and virtual ones among `columns`.
pub fn request_for(table: &HiveTable, columns: &[&ScanColumn]) -> ReadRequest {
    let mut request = ReadRequest::all([]);
    for column in columns {
        match column.role {
            ScanRole::Data(position) => {
                let name = table.table.storage.columns[position].name.clone();
                request.columns.push(Wanted { position, name, ty: column.ty.clone() });
            }
            ScanRole::Virtual(column) => request.virtual_columns.push(column),
            ScanRole::Partition(_) => {}
        }
    }
    request
}

/// A partition's value. The batches of a split share one array of it.
struct Constant {
    value: ScalarValue,
    repeated: Option<ArrayRef>,
}

impl Constant {
    fn new(value: ScalarValue) -> Self {
        Self { value, repeated: None }
    }

    fn array(&mut self, rows: usize) -> Result<ArrayRef> {
        match &self.repeated {
            Some(repeated) if repeated.len() >= rows => Ok(repeated.slice(0, rows)),
            _ => Ok(self.repeated.insert(self.value.to_array_of_size(rows).map_err(from_datafusion)?).clone()),
        }
    }
}

/// What EXPLAIN shows.
impl fmt::Display for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<_> =
            self.output_schema.fields()[..self.projected].iter().map(|it| it.name().as_str()).collect();
        write!(f, "{}, columns=[{}]", self.table.table.name, columns.join(", "))?;
        if self.table.table.is_partitioned() {
            write!(f, ", partitions={}", self.selection.partitions.num_rows())?;
        }
        write!(f, ", files={}", self.selection.files.len())?;
        let keys = self.key_filters.iter().map(|slot| format!("{} in join keys", slot.column()));
        let filters: Vec<_> = self.filters.iter().map(expr::label).chain(keys).collect();
        if filters.is_empty() { Ok(()) } else { write!(f, ", filter=[{}]", filters.join(" and ")) }
    }
}
