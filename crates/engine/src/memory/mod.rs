//! The memory limit, and the files that take what doesn't fit.

mod machine;
mod spool;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use skep_base::Settings;

pub use spool::{Chunk, Run, Spool, combine};

/// The share of the machine that is the default limit. The rest is for batches in flight and for the system.
const DEFAULT_PERCENT: u64 = 60;

/// The limit that the settings ask for, in bytes.
pub fn limit(settings: &Settings) -> usize {
    let limit = match settings.size("skep.memory.limit") {
        0 => machine::memory() / 100 * DEFAULT_PERCENT,
        limit => limit,
    };
    usize::try_from(limit).unwrap_or(usize::MAX)
}

/// A limit on the bytes that operators hold.
#[derive(Debug)]
pub struct Memory {
    limit: usize,
    /// What any one holder may have, however much the others do.
    share: usize,
    used: Arc<AtomicUsize>,
    spill_dir: PathBuf,
}

impl Memory {
    /// `used` is shared by all the jobs that count against the limit.
    pub(crate) fn new(settings: &Settings, threads: usize, used: Arc<AtomicUsize>) -> Self {
        let spill_dir = match settings.text("skep.spill.dir") {
            "" => std::env::temp_dir(),
            dir => dir.into(),
        };
        let limit = limit(settings);
        Self { limit, share: limit / (8 * threads.max(4)), used, spill_dir }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn reserve(self: &Arc<Self>) -> Reservation {
        Reservation { memory: Arc::clone(self), size: 0 }
    }

    /// Room for rows that could as well be on disk. Half of the limit stays for those that can't.
    fn spare(self: &Arc<Self>, size: usize) -> Option<Reservation> {
        let mut reservation = self.reserve();
        reservation.resize(size);
        (self.used.load(Relaxed) <= self.limit / 2).then_some(reservation)
    }
}

impl Default for Memory {
    fn default() -> Self {
        Self::new(&Settings::new(), 1, Arc::default())
    }
}

/// The bytes that one holder counts against the limit, until it is dropped.
#[derive(Debug)]
pub struct Reservation {
    memory: Arc<Memory>,
    size: usize,
}

impl Reservation {
    pub fn size(&self) -> usize {
        self.size
    }

    /// Counts `size` bytes, whether they fit or not.
    pub fn resize(&mut self, size: usize) {
        self.memory.used.fetch_add(size.wrapping_sub(self.size), Relaxed);
        self.size = size;
    }

    /// Counts `size` bytes and tells whether they fit; if not, the holder should spill.
    /// A small share always fits, so that nobody is starved into spilling batch by batch.
    #[must_use]
    pub fn fits(&mut self, size: usize) -> bool {
        self.resize(size);
        size <= self.memory.share || self.memory.used.load(Relaxed) <= self.memory.limit
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.resize(0);
    }
}
