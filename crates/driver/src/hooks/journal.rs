//! What only running a statement tells: its tasks, and the partitions that its rows went to.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use skep_base::Result;
use skep_catalog::Table;

use crate::Entity;

/// The default one takes no notes.
#[derive(Clone, Default)]
pub(crate) struct Journal(Option<Arc<Mutex<Entries>>>);

#[derive(Default)]
pub(super) struct Entries {
    pub tasks: Vec<Task>,
    pub partitions: BTreeSet<Entity>,
}

pub(crate) struct Task {
    pub name: String,
    pub started: Timestamp,
    pub took: Duration,
    pub succeeded: bool,
}

impl Journal {
    pub(super) fn open() -> Self {
        Self(Some(Arc::default()))
    }

    pub async fn task<T>(&self, name: impl Display, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.ended(name, Instant::now(), work.await)
    }

    pub fn blocking_task<T>(&self, name: impl Display, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.ended(name, Instant::now(), work())
    }

    fn ended<T>(&self, name: impl Display, began: Instant, outcome: Result<T>) -> Result<T> {
        self.note(|entries| {
            let (name, took) = (name.to_string(), began.elapsed());
            entries.tasks.push(Task { name, started: Timestamp::now() - took, took, succeeded: outcome.is_ok() });
        });
        outcome
    }

    pub fn wrote(&self, table: &Table, partition: &[String]) {
        self.note(|entries| entries.partitions.insert(Entity::within(table, partition)));
    }

    pub(super) fn take(&self) -> Entries {
        self.note(std::mem::take).unwrap_or_default()
    }

    fn note<T>(&self, note: impl FnOnce(&mut Entries) -> T) -> Option<T> {
        self.0.as_ref().map(|entries| note(&mut entries.lock()))
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
