//! The results cache. It is never needed, so whatever goes wrong with it is a miss.

mod key;
mod store;

use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow::array::{ArrayRef, AsArray, RecordBatch};
use futures::{StreamExt, stream};
use skep_catalog::TableName;
use skep_engine::{Job, JobContext, Rows};
use skep_formats::Misfits;

use crate::Session;
pub(crate) use key::Key;
use store::Store;

/// The job's rows, from the cache if they are there.
pub(crate) fn rows(key: Option<Key>, job: &Job, context: &JobContext, session: &Session) -> Rows {
    let Some(name) = key.and_then(|key| key.entry_name(job, context)) else { return job.stream() };
    let store = Store::new(session);
    if let Some(batches) = store.get(&name) {
        session.info("Using cached results");
        return stream::iter(batches).map(Ok).boxed();
    }
    let settings = session.settings();
    let recording = Recording {
        store,
        name,
        batches: Vec::new(),
        room: settings.size("hive.query.results.cache.max.entry.size"),
        worthwhile: Duration::from_millis(settings.int("skep.results.cache.min.time").max(0) as u64),
        started: Instant::now(),
        misfits: context.misfits.clone(),
    };
    let next = |(mut rows, recording): (Rows, Option<Recording>)| async move {
        let Some(batch) = rows.next().await else {
            recording?.finish();
            return None;
        };
        let recording = recording.zip(batch.as_ref().ok()).and_then(|(recording, batch)| recording.with(batch));
        Some((batch, (rows, recording)))
    };
    stream::unfold((job.stream(), Some(recording)), next).fuse().boxed()
}

/// Removes the results that came from a table.
pub(crate) fn forget(table: &TableName, session: &Session) {
    Store::new(session).remove_if(|name| key::may_be_of(name, table));
}

/// A result on its way to the user.
struct Recording {
    store: Store,
    name: String,
    batches: Vec<RecordBatch>,
    /// The bytes that it may still grow by.
    room: u64,
    worthwhile: Duration,
    started: Instant,
    misfits: Arc<Misfits>,
}

impl Recording {
    fn with(mut self, batch: &RecordBatch) -> Option<Self> {
        // A few strings can hold on to whole pages of a file.
        let compact = |it: &ArrayRef| it.as_binary_view_opt().map_or_else(|| it.clone(), |it| Arc::new(it.gc()));
        let batch = RecordBatch::try_new(batch.schema(), batch.columns().iter().map(compact).collect()).ok()?;
        self.room = self.room.checked_sub(batch.get_array_memory_size() as u64)?;
        self.batches.push(batch);
        Some(self)
    }

    /// A result with misfit cells is left out, so that each run warns of them.
    fn finish(self) {
        if self.started.elapsed() >= self.worthwhile && self.misfits.report().is_empty() {
            self.store.put(&self.name, &self.batches);
        }
    }
}
