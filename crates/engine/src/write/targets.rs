//! The partitions and buckets that rows go to, shared by all threads.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use parking_lot::Mutex;
use skep_base::{Code, Error, Result};
use skep_storage::acid::bucket_in_name;

use super::file::{Files, Folder, Numbering, OpenFile};
use super::{WriteSpec, Written};
use crate::batches::compact;
use crate::memory::{Chunk, Spool};
use crate::{RunContext, from_datafusion};

const TOO_MANY_PARTITIONS: Code =
    Code::new(20004, "Fatal error occurred when node tried to create too many dynamic partitions.");

/// The waiting rows that are worth opening a file for.
const FIRST_FILE_BYTES: usize = 1 << 20;
/// The backlog that shows that a target's open files can't keep up.
const NEXT_FILE_BYTES: usize = 16 << 20;
const MOST_WAITING_BYTES: usize = 256 << 20;
/// Room for a full row group or stripe on each thread. More would let memory grow with the size of the insert.
const BUFFERED_BYTES_PER_THREAD: usize = 256 << 20;
/// What an array takes besides its values.
const ARRAY_BYTES: usize = 256;

pub struct Targets {
    pub files: Files,
    partitions: Mutex<BTreeMap<Vec<String>, Partition>>,
    max_partitions: usize,
    /// How many more files may be opened while the input lasts.
    free_files: AtomicUsize,
    waiting_bytes: AtomicUsize,
    /// What the writers of open files hold.
    buffered_bytes: AtomicUsize,
    most_buffered: usize,
}

struct Partition {
    folder: Arc<Folder>,
    /// By bucket and lane.
    targets: BTreeMap<(Option<u32>, usize), Arc<Target>>,
}

/// Rows that one thread hands over stay in their order.
pub struct Target {
    folder: Arc<Folder>,
    bucket: Option<u32>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Once there are some, the target writes nothing until the input ends.
    spooled: Vec<Chunk>,
    waiting: Vec<RecordBatch>,
    waiting_bytes: usize,
    idle_files: Vec<OpenFile>,
    busy_files: usize,
}

/// What is left to do for one file when the input has ended.
pub struct Rest {
    target: Arc<Target>,
    file: Option<OpenFile>,
    spooled: Vec<Chunk>,
    waiting: Vec<RecordBatch>,
}

impl Targets {
    pub fn new(spec: WriteSpec, numbering: Numbering, context: &RunContext) -> Result<Self> {
        let count = |key| usize::try_from(context.settings.int(key)).unwrap_or_default();
        Ok(Self {
            files: Files::new(spec, numbering, context)?,
            partitions: Mutex::default(),
            max_partitions: count("hive.exec.max.dynamic.partitions"),
            free_files: count("skep.write.open.files").into(),
            waiting_bytes: 0.into(),
            buffered_bytes: 0.into(),
            most_buffered: context.threads().max(4) * BUFFERED_BYTES_PER_THREAD,
        })
    }

    pub fn target(&self, values: Vec<String>, bucket: Option<u32>, lane: usize) -> Result<Arc<Target>> {
        let mut partitions = self.partitions.lock();
        let number = partitions.len();
        if !values.is_empty() && number >= self.max_partitions && !partitions.contains_key(&values) {
            let detail = format!("hive.exec.max.dynamic.partitions is {}", self.max_partitions);
            return Err(Error::coded(TOO_MANY_PARTITIONS, detail));
        }
        let new = || Partition { folder: Arc::new(self.files.folder(number)), targets: BTreeMap::new() };
        Ok(partitions.entry(values).or_insert_with(new).target(bucket, lane))
    }

    /// Writes `rows`, which take about `bytes`, or leaves them waiting.
    pub fn add(&self, target: &Target, bytes: usize, rows: RecordBatch) -> Result<()> {
        let bytes = bytes + rows.num_columns() * ARRAY_BYTES;
        let mut state = target.state.lock();
        let backlog = state.waiting_bytes + bytes;
        let wants_file = match state.busy_files {
            0 => backlog >= FIRST_FILE_BYTES,
            _ => backlog >= NEXT_FILE_BYTES && target.bucket.is_none(),
        };
        let take_free = || self.free_files.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(1)).is_ok();
        if !state.spooled.is_empty() || (state.idle_files.is_empty() && !(wants_file && take_free())) {
            state.waiting.push(compact(&rows).map_err(from_datafusion)?);
            state.waiting_bytes = backlog;
            self.waiting_bytes.fetch_add(bytes, Relaxed);
            return Ok(());
        }
        let (mut batches, mut file) = (self.take_waiting(&mut state), state.idle_files.pop());
        state.busy_files += 1;
        drop(state);

        batches.push(rows);
        let buffered = |file: &Option<OpenFile>| file.as_ref().map_or(0, OpenFile::buffered_bytes);
        let before = buffered(&file);
        self.files.write(&mut file, &target.folder, target.bucket, batches)?;
        self.buffered_bytes.fetch_add(buffered(&file).wrapping_sub(before), Relaxed);
        self.free_files.fetch_add(usize::from(file.is_none()), Relaxed);

        let mut state = target.state.lock();
        state.busy_files -= 1;
        state.idle_files.extend(file);
        Ok(())
    }

    fn take_waiting(&self, state: &mut State) -> Vec<RecordBatch> {
        self.waiting_bytes.fetch_sub(std::mem::take(&mut state.waiting_bytes), Relaxed);
        std::mem::take(&mut state.waiting)
    }

    /// Keeps the waiting rows and the writers' buffers within their shares of the memory `limit`.
    pub fn stay_within(&self, limit: usize, spool: &mut Spool) -> Result<()> {
        let put_aside = |state: &mut State| {
            let rows = concat_batches(&self.files.schema, &self.take_waiting(state)).map_err(Error::execution)?;
            state.spooled.push(spool.chunk(&rows).map_err(from_datafusion)?);
            Ok(())
        };
        self.relieve(&self.waiting_bytes, MOST_WAITING_BYTES.min(limit / 8), |state| state.waiting_bytes, put_aside)?;

        let buffered = |state: &State| state.idle_files.iter().map(OpenFile::buffered_bytes).sum();
        self.relieve(&self.buffered_bytes, self.most_buffered.min(limit / 4), buffered, |state| {
            let before: usize = buffered(state);
            state.idle_files.iter_mut().try_for_each(OpenFile::flush)?;
            self.buffered_bytes.fetch_add(buffered(state).wrapping_sub(before), Relaxed);
            Ok(())
        })
    }

    /// If `used` is over `budget`, has the targets that hold most `release` theirs until it is half of that.
    fn relieve(
        &self,
        used: &AtomicUsize,
        budget: usize,
        held: impl Fn(&State) -> usize,
        mut release: impl FnMut(&mut State) -> Result<()>,
    ) -> Result<()> {
        if used.load(Relaxed) <= budget {
            return Ok(());
        }
        let mut targets = self.all();
        targets.sort_by_cached_key(|target| std::cmp::Reverse(held(&target.state.lock())));
        for target in targets.iter().take_while(|_| used.load(Relaxed) > budget / 2) {
            let mut state = target.state.lock();
            if held(&state) > 0 {
                release(&mut state)?;
            }
        }
        Ok(())
    }

    fn all(&self) -> Vec<Arc<Target>> {
        self.partitions.lock().values().flat_map(|partition| partition.targets.values().cloned()).collect()
    }

    /// Counts another process's files among those that have been written.
    pub fn adopt(&self, Written { values, files, rows, bytes }: Written) -> Result<()> {
        self.target(values, None, 0)?.folder.add(files, rows, bytes);
        Ok(())
    }

    /// Hive finds a bucket by counting files, so an empty bucket has a file too, except among events.
    pub fn add_empty_buckets(&self) {
        let Some(clustering) = self.files.clustering.as_ref().filter(|_| self.files.spec.events.is_none()) else {
            return;
        };
        for partition in self.partitions.lock().values_mut() {
            let files = partition.folder.written(Vec::new()).files;
            let written: HashSet<_> = files.iter().filter_map(|file| bucket_in_name(file.name())).collect();
            let missing = (0..clustering.buckets).filter(|bucket| !written.contains(bucket));
            missing.for_each(|bucket| drop(partition.target(Some(bucket), 0)));
        }
    }

    /// Takes the work that is left, once the input has ended.
    pub fn remaining(&self) -> Vec<Rest> {
        let mut remaining = Vec::new();
        for target in self.all() {
            let State { spooled, waiting, mut idle_files, .. } = std::mem::take(&mut *target.state.lock());
            remaining.push(Rest { target: target.clone(), file: idle_files.pop(), spooled, waiting });
            let close =
                |file| Rest { target: target.clone(), file: Some(file), spooled: Vec::new(), waiting: Vec::new() };
            remaining.extend(idle_files.into_iter().map(close));
        }
        remaining
    }

    pub fn finish(&self, Rest { target, mut file, spooled, waiting }: Rest) -> Result<()> {
        if file.is_none() && target.bucket.is_some() {
            file = Some(self.files.create(&target.folder, target.bucket)?);
        }
        for batches in spooled
            .into_iter()
            .map(|chunk| chunk.read().map(|rows| vec![rows]).map_err(from_datafusion))
            .chain([Ok(waiting)])
        {
            self.files.write(&mut file, &target.folder, target.bucket, batches?)?;
        }
        file.map_or(Ok(()), |file| self.files.finish(file))
    }

    pub fn manifest(&self) -> Vec<Written> {
        let written = |(values, partition): (&Vec<String>, &Partition)| partition.folder.written(values.clone());
        self.partitions.lock().iter().map(written).collect()
    }
}

impl Partition {
    fn target(&mut self, bucket: Option<u32>, lane: usize) -> Arc<Target> {
        let new = || Arc::new(Target { folder: self.folder.clone(), bucket, state: Mutex::default() });
        self.targets.entry((bucket, lane)).or_insert_with(new).clone()
    }
}
