//! Statements wait here, first come first served, for a slot and for memory.

use std::sync::Arc;
use std::time::Duration;

use skep_base::Settings;
use skep_engine::Engine;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

pub(super) struct Queue {
    /// All sessions use it, and so share its memory limit.
    pub engine: Arc<Engine>,
    pub memory_limit: usize,
    width: usize,
    slots: Arc<Semaphore>,
    head: Mutex<()>,
}

impl Queue {
    pub fn new(width: usize, settings: &Settings) -> Self {
        let (memory_limit, slots) = (skep_engine::memory::limit(settings), Arc::new(Semaphore::new(width)));
        Self { engine: Arc::default(), memory_limit, width, slots, head: Mutex::new(()) }
    }

    /// A statement that started when memory is nearly gone would only make the others spill.
    pub async fn admit(&self) -> Option<OwnedSemaphorePermit> {
        let _head = self.head.lock().await;
        while self.engine.used_memory() > self.memory_limit / 4 * 3 && self.slots.available_permits() < self.width {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        self.slots.clone().acquire_owned().await.ok()
    }
}
