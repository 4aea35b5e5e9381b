//! Sorts one thread's rows by target.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, UInt32Array, make_array};
use arrow::compute::interleave_record_batch;
use arrow::datatypes::DataType;
use arrow::row::{RowConverter, SortField};
use skep_base::{Error, Result, Settings};
use skep_types::cast::{CastOptions, cast};
use skep_types::{Field, HiveType};

use super::targets::{Target, Targets};
use crate::memory::{Reservation, Spool};
use crate::operator::{BATCH_ROWS, Task};

/// Rows are sorted out a round at a time, so that each of many targets gets more than a handful.
const ROUND_BYTES: usize = 32 << 20;

/// A target that this thread has met, with its rows of this round, as batch and row.
type Route = (Arc<Target>, Vec<(usize, usize)>);

pub struct Router {
    targets: Arc<Targets>,
    lane: usize,
    /// Turns a row's dynamic partition values and bucket into bytes.
    keys: RowConverter,
    known: hashbrown::HashMap<Box<[u8]>, usize>,
    routes: Vec<Route>,
    round: Vec<RecordBatch>,
    round_bytes: usize,
    round_limit: usize,
    memory_limit: usize,
    reservation: Reservation,
    spool: Spool,
}

impl Router {
    pub fn new(targets: Arc<Targets>, lane: usize, threads: usize, task: &Task) -> Result<Self> {
        let (spec, memory) = (&targets.files.spec, task.memory());
        let types = spec.dynamic.iter().map(|field| field.ty.arrow());
        let types = types.chain(targets.files.clustering.as_ref().map(|_| DataType::UInt32));
        Ok(Self {
            keys: RowConverter::new(types.map(SortField::new).collect()).map_err(Error::execution)?,
            targets,
            lane,
            known: Default::default(),
            routes: Vec::new(),
            round: Vec::new(),
            round_bytes: 0,
            round_limit: ROUND_BYTES.min(memory.limit() / 16 / threads),
            memory_limit: memory.limit(),
            reservation: memory.reserve(),
            spool: Spool::new(task, 0),
        })
    }

    pub fn push(&mut self, batch: RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let files = &self.targets.files;
        let (data, dynamic) = batch.columns().split_at(files.columns.len());
        let rows = RecordBatch::try_new(files.schema.clone(), data.to_vec()).map_err(Error::execution)?;
        let buckets = files.clustering.as_ref().map(|clustering| clustering.assign_rows(data));
        if dynamic.is_empty() && buckets.is_none() {
            let target = self.targets.target(Vec::new(), None, self.lane)?;
            self.targets.add(&target, bytes_of(&rows), rows)?;
            return self.targets.stay_within(self.memory_limit, &mut self.spool);
        }
        self.route(dynamic, buckets.map(UInt32Array::from))?;
        self.round_bytes += bytes_of(&rows);
        self.round.push(rows);
        self.reservation.resize(self.round_bytes);
        if self.round_bytes >= self.round_limit { self.flush() } else { Ok(()) }
    }

    fn route(&mut self, dynamic: &[ArrayRef], buckets: Option<UInt32Array>) -> Result<()> {
        let columns: Vec<_> = dynamic.iter().cloned().chain(buckets.clone().map(|it| Arc::new(it) as _)).collect();
        let keys = self.keys.convert_columns(&columns).map_err(Error::execution)?;
        for (row, key) in keys.iter().enumerate() {
            let route = match self.known.get(key.data()) {
                Some(route) => *route,
                None => {
                    let settings = &self.targets.files.settings;
                    let columns = dynamic.iter().zip(&self.targets.files.spec.dynamic);
                    let values = columns.map(|(column, field)| partition_value(&column.slice(row, 1), field, settings));
                    let bucket = buckets.as_ref().map(|buckets| buckets.value(row));
                    self.routes
                        .push((self.targets.target(values.collect::<Result<_>>()?, bucket, self.lane)?, Vec::new()));
                    self.known.insert(key.data().into(), self.routes.len() - 1);
                    self.routes.len() - 1
                }
            };
            self.routes[route].1.push((self.round.len(), row));
        }
        Ok(())
    }

    /// Hands the round's rows to their targets.
    pub fn flush(&mut self) -> Result<()> {
        let (round, bytes) = (std::mem::take(&mut self.round), std::mem::take(&mut self.round_bytes));
        let batches: Vec<_> = round.iter().collect();
        let total: usize = round.iter().map(RecordBatch::num_rows).sum();
        for (target, rows) in self.routes.iter_mut().filter(|(_, rows)| !rows.is_empty()) {
            for rows in std::mem::take(rows).chunks(BATCH_ROWS) {
                let piece = interleave_record_batch(&batches, rows).map_err(Error::execution)?;
                self.targets.add(target, bytes * rows.len() / total, piece)?;
            }
        }
        self.reservation.resize(0);
        self.targets.stay_within(self.memory_limit, &mut self.spool)
    }
}

/// The size of the rows themselves, though their strings may lie in larger buffers.
fn bytes_of(batch: &RecordBatch) -> usize {
    batch.columns().iter().map(bytes_of_array).sum()
}

fn bytes_of_array(array: &ArrayRef) -> usize {
    if let Some(strings) = array.as_binary_view_opt() {
        return strings.len() * size_of::<u128>() + strings.total_buffer_bytes_used();
    }
    let data = array.to_data();
    match data.child_data() {
        [] => data.get_slice_memory_size().unwrap_or_default(),
        children => children.iter().map(|child| bytes_of_array(&make_array(child.clone()))).sum(),
    }
}

/// As in Hive, NULL and the empty string go to the default partition.
fn partition_value(value: &ArrayRef, column: &Field, settings: &Settings) -> Result<String> {
    let text = cast(value, &column.ty, &HiveType::String, &CastOptions::from_settings(settings)?)?;
    match text.as_binary_view().iter().next().flatten() {
        None | Some([]) => Ok(settings.text("hive.exec.default.partition.name").to_owned()),
        Some(bytes) => String::from_utf8(bytes.to_vec()).map_err(|_| {
            let (name, shown) = (&column.name, bytes.escape_ascii());
            Error::execution(format_args!("The value '{shown}' of partition column {name} is not UTF-8"))
        }),
    }
}
