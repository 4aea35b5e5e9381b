//! Streams written as plain loops.

use std::future::{Future, poll_fn};
use std::sync::Arc;
use std::task::Poll;

use arrow::array::RecordBatch;
use datafusion::error::Result;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;

use super::{BATCH_ROWS, Batches};

/// Where the body of [`generate`] puts its batches.
pub struct Output(Arc<Mutex<Option<RecordBatch>>>);

impl Output {
    /// Hands a batch to the consumer, and returns when it wants the next.
    pub async fn send(&mut self, batch: RecordBatch) {
        let mut batch = Some(batch).filter(|batch| batch.num_rows() > 0);
        poll_fn(|_| match batch.take() {
            Some(batch) => {
                self.swap(Some(batch));
                Poll::Pending
            }
            None => Poll::Ready(()),
        })
        .await;
    }

    /// Sends a batch of any size as slices of the usual one.
    pub async fn send_sliced(&mut self, batch: RecordBatch) {
        for start in (0..batch.num_rows()).step_by(BATCH_ROWS) {
            self.send(batch.slice(start, BATCH_ROWS.min(batch.num_rows() - start))).await;
        }
    }

    pub async fn send_all(&mut self, mut batches: Batches) -> Result<()> {
        while let Some(batch) = batches.try_next().await? {
            self.send(batch).await;
        }
        Ok(())
    }

    fn swap(&self, batch: Option<RecordBatch>) -> Option<RecordBatch> {
        std::mem::replace(&mut self.0.lock(), batch)
    }
}

/// The stream of what `body` sends. The body runs only while the stream is polled, and must send from its own task.
pub fn generate<F>(body: impl FnOnce(Output) -> F) -> Batches
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let sent = Output(Arc::default());
    let mut running = Some(Box::pin(body(Output(Arc::clone(&sent.0)))));
    stream::poll_fn(move |context| {
        let Some(body) = &mut running else { return Poll::Ready(None) };
        match body.as_mut().poll(context) {
            Poll::Ready(result) => {
                running = None;
                Poll::Ready(result.err().map(Err))
            }
            Poll::Pending => sent.swap(None).map_or(Poll::Pending, |batch| Poll::Ready(Some(Ok(batch)))),
        }
    })
    .boxed()
}
