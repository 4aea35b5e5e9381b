//! What a statement's jobs may use.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::Arc;

use skep_base::{Error, Result, Settings};
use skep_catalog::{Catalog, Transaction};
use skep_formats::Misfits;
use skep_storage::FileSystems;

use crate::basic::SharedResults;
use crate::remote::Submission;
use crate::scan::{Progress, Snapshot};

/// Made once for a statement. Its clones share the subplans that are computed once, as in a multi-insert.
#[derive(Clone)]
pub struct JobContext {
    pub catalog: Arc<dyn Catalog>,
    pub snapshot: Arc<Snapshot>,
    /// Only a statement that has one can use transactional tables.
    pub transaction: Option<Arc<Transaction>>,
    /// Takes lines for the user on how a cluster's work is going.
    pub tell: Arc<dyn Fn(&str) + Send + Sync>,
    pub(crate) submission: Arc<Submission>,
    pub(crate) run: RunContext,
}

/// The part that operators use. An executor has no more than this.
#[derive(Clone)]
pub struct RunContext {
    pub file_systems: Arc<FileSystems>,
    pub settings: Settings,
    pub resources: Resources,
    pub progress: Arc<Progress>,
    /// The cells that scans have read as NULL because they don't fit their type.
    pub misfits: Arc<Misfits>,
    pub(crate) shared: SharedResults,
    /// The threads of a plan that is one share of a larger one, whatever its size.
    pub(crate) allotted: Option<usize>,
}

/// What ADD FILE and ADD ARCHIVE have given to scripts, as local paths.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub files: Vec<PathBuf>,
    pub archives: Vec<PathBuf>,
}

impl JobContext {
    pub fn new(
        catalog: Arc<dyn Catalog>,
        file_systems: Arc<FileSystems>,
        settings: Settings,
        resources: Resources,
    ) -> Self {
        Self {
            catalog,
            snapshot: Arc::default(),
            transaction: None,
            tell: Arc::new(|_| {}),
            submission: Arc::default(),
            run: RunContext::new(file_systems, settings, resources),
        }
    }

    pub fn transaction(&self) -> Result<&Transaction> {
        self.transaction.as_deref().ok_or_else(|| Error::execution("a transactional table needs a transaction"))
    }
}

impl Deref for JobContext {
    type Target = RunContext;

    fn deref(&self) -> &RunContext {
        &self.run
    }
}

impl DerefMut for JobContext {
    fn deref_mut(&mut self) -> &mut RunContext {
        &mut self.run
    }
}

impl RunContext {
    pub(crate) fn new(file_systems: Arc<FileSystems>, settings: Settings, resources: Resources) -> Self {
        let (progress, misfits, shared) = Default::default();
        Self { file_systems, settings, resources, progress, misfits, shared, allotted: None }
    }

    /// The same, but for the shared subplans. One owns its scans, so they must not own it, or it would outlive a cancel.
    pub(crate) fn detached(&self) -> Self {
        Self { shared: SharedResults::default(), ..self.clone() }
    }

    pub(crate) fn allotting(&self, threads: usize) -> Self {
        Self { allotted: Some(threads), ..self.clone() }
    }

    /// The most partitions that a step of a plan should have.
    pub fn threads(&self) -> usize {
        self.threads_with(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// The same on a machine with so many `cores`.
    pub(crate) fn threads_with(&self, cores: impl FnOnce() -> usize) -> usize {
        const MOST: usize = 1024;
        self.allotted.unwrap_or_else(|| match usize::try_from(self.settings.int("skep.threads")) {
            Ok(0) | Err(_) => cores(),
            Ok(threads) => threads.min(MOST),
        })
    }

    /// Whether so many bytes are best left to one thread.
    pub(crate) fn is_small(&self, bytes: u64) -> bool {
        bytes < self.settings.size("skep.parallel.min.size")
    }

    /// The number of partitions for a scan of so many bytes.
    pub(crate) fn partitions_for(&self, bytes: u64) -> usize {
        if self.allotted.is_none() && self.is_small(bytes) { 1 } else { self.threads() }
    }
}
