//! Scripts side by side.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use skep_base::Result;
use skep_syntax::STACK_SIZE;
use tokio::runtime::Handle;

/// The results of `work` for each item, in order. It runs on threads that may block on the runtime.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    runtime: &Handle,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let _context = runtime.enter();
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(turns.map_while(|index| Some((index, work(items.get(index)?)))))
    };
    let mut results = thread::scope(|scope| -> Result<_> {
        let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, take_turns);
        let workers = (0..threads.min(items.len())).map(spawn).collect::<Result<Vec<_>, _>>()?;
        let finished = workers.into_iter().map(|worker| worker.join());
        Ok(Vec::from_iter(finished.flat_map(|turns| turns.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))))
    })?;
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
