//! Work that the partitions of an operator need done once between them.

use std::future::Future;
use std::sync::Arc;

use datafusion::error::{DataFusionError, Result};
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;

type Work<T> = Shared<BoxFuture<'static, Result<Arc<T>, Arc<DataFusionError>>>>;

/// A value computed by whoever asks first. The work goes on while anyone waits, even if the first has left.
pub struct Once<T> {
    state: Mutex<(Option<Work<T>>, usize)>,
}

impl<T: Send + Sync + 'static> Once<T> {
    /// The value is let go when `consumers` have asked for it, so that its memory returns before the job ends.
    pub fn new(consumers: usize) -> Self {
        Self { state: Mutex::new((None, consumers)) }
    }

    /// `work` must not own this `Once`, or a cancelled job would keep itself alive.
    pub async fn get(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<Arc<T>> {
        let shared = {
            let (started, consumers) = &mut *self.state.lock();
            let shared = started.take().unwrap_or_else(|| work.map_ok(Arc::new).map_err(Arc::new).boxed().shared());
            *consumers = consumers.saturating_sub(1);
            *started = (*consumers > 0).then(|| shared.clone());
            shared
        };
        shared.await.map_err(DataFusionError::Shared)
    }
}
