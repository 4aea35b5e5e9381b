//! Tokio runtimes whose threads have the stack that deep statements need.

use std::num::NonZeroUsize;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use crate::failure::Exit;

/// How long the tasks of a cancelled job get to clean up.
pub const GRACE: Duration = Duration::from_secs(5);

/// Lends `work` a runtime with a thread for each core.
pub fn with_runtime<T>(work: impl FnOnce(&Runtime) -> Result<T, Exit>) -> Result<T, Exit> {
    with_threads(threads(None), work)
}

pub fn with_threads<T>(threads: usize, work: impl FnOnce(&Runtime) -> Result<T, Exit>) -> Result<T, Exit> {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(threads).thread_stack_size(skep_syntax::STACK_SIZE).enable_all();
    let runtime = builder.build().map_err(Exit::fatal)?;
    let outcome = work(&runtime);
    runtime.shutdown_timeout(GRACE);
    outcome
}

/// As many as the user has chosen, or else one for each core.
pub fn threads(chosen: Option<NonZeroUsize>) -> usize {
    chosen.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
}
