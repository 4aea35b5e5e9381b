//! The way of an operation: its session's turn, the queue, a thread, and its rows.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use futures::StreamExt;
use skep_driver::{Config, Outcome, Session, new_query_id};
use skep_thrift::Struct;
use skep_types::{HiveType, Zone};
use tokio::sync::{OwnedMappedMutexGuard, OwnedMutexGuard};

use super::operation::Operation;
use super::results::{self, Writer};
use super::sessions::{OpenSession, invalid_session};
use super::{Service, metadata, statement};
use crate::options;
use crate::protocol::{Failure, Handle, State, rows};

pub(super) enum Work {
    /// The overlay's settings hold for this statement alone.
    Statement {
        text: String,
        overlay: BTreeMap<String, String>,
    },
    Metadata(metadata::Call, Struct),
}

/// The use of a driver session.
type Turn = OwnedMappedMutexGuard<Option<Session>, Session>;

impl Service {
    pub(super) fn submit(self: &Arc<Self>, session: &Arc<OpenSession>, work: Work) -> Result<Arc<Operation>, Failure> {
        self.check_not_draining()?;
        let (kind, has_rows) = match &work {
            Work::Statement { text, .. } => (0, statement::has_rows(text)),
            Work::Metadata(call, _) => (call.kind, true),
        };
        let folder = Some(self.config.settings().text("skep.spill.dir")).filter(|folder| !folder.is_empty());
        let folder = folder.map_or_else(std::env::temp_dir, PathBuf::from);
        let (writer, reader) = results::channel(&self.options, folder, self.spooled.clone());
        let handle = Handle { guid: crate::random(), secret: session.handle.guid };
        let operation = Arc::new(Operation::new(handle, new_query_id(&session.user), kind, has_rows, reader));
        session.add(operation.clone())?;
        let (service, session, running) = (self.clone(), session.clone(), operation.clone());
        tokio::spawn(async move {
            let outcome = service.clone().schedule(&session, running.clone(), work, writer).await;
            session.touch();
            running.end(outcome);
            service.metrics.count(&running.status());
        });
        Ok(operation)
    }

    async fn schedule(
        self: Arc<Self>,
        session: &OpenSession,
        operation: Arc<Operation>,
        work: Work,
        writer: Writer,
    ) -> Result<(), Failure> {
        let admission = async {
            let turn = OwnedMutexGuard::try_map(session.driver.clone().lock_owned().await, Option::as_mut);
            let turn = turn.map_err(|_| invalid_session())?;
            let Work::Statement { text, overlay } = &work else { return Ok((turn, None)) };
            if statement::is_light(text) {
                return Ok((turn, None));
            }
            let limit = overlay.get(options::QUERY_TIMEOUT).map(String::as_str);
            operation.limit(options::timeout(limit.unwrap_or(turn.settings().text(options::QUERY_TIMEOUT)))?);
            Ok((turn, self.queue.admit().await))
        };
        let (turn, _slot) = operation.unless_stopped(admission).await?;
        *session.log.lock() = Arc::downgrade(&operation.log);
        operation.update(|status| status.state = State::Running);
        // A statement may block its thread, and must not move to another.
        let (runtime, user) = (self.runtime.clone(), session.user.clone());
        let perform = move || self.runtime.block_on(self.perform(&work, turn, &user, &operation, writer));
        runtime
            .spawn_blocking(perform)
            .await
            .unwrap_or_else(|panic| Err(Failure::general(format_args!("Internal error: {panic}"))))
    }

    async fn perform(
        &self,
        work: &Work,
        mut turn: Turn,
        user: &str,
        operation: &Operation,
        writer: Writer,
    ) -> Result<(), Failure> {
        turn.begin_call(operation.query_id.clone())?;
        operation.progress.get_or_init(|| Box::new(turn.watch_progress()));
        let has_overlay =
            matches!(work, Work::Statement { text, overlay } if !overlay.is_empty() && statement::is_sql(text));
        let saved = has_overlay.then(|| turn.settings().clone());
        let start = async {
            match work {
                Work::Statement { text, overlay } => {
                    overlay.iter().filter(|_| has_overlay).try_for_each(|(key, value)| turn.set_value(key, value))?;
                    self.statement(text, &mut turn, user).await
                }
                Work::Metadata(call, request) => Ok(call.answer(request, &turn)?),
            }
        };
        let outcome = operation.unless_stopped(start).await;
        let config = turn.config().clone();
        saved.into_iter().for_each(|settings| turn.restore_settings(settings));
        let delivery = async {
            let outcome = outcome?;
            let columns = Arc::from(outcome.columns.as_slice());
            operation.update(|status| {
                (status.has_rows, status.columns) = (!outcome.columns.is_empty(), Some(columns));
                status.modified_rows = outcome.modified_rows;
            });
            // It is too late to cancel a statement that has no rows: its work is done.
            match outcome.columns.is_empty() {
                true => Ok(()),
                false => operation.unless_stopped(deliver(outcome, &config, turn, operation, writer)).await,
            }
        };
        delivery.await.map_err(|failure| Failure { message: config.redact(&failure.message), ..failure })
    }
}

/// To the client, a query is finished when its last row is there or no more fit. Then its session can go on.
async fn deliver(
    outcome: Outcome,
    config: &Config,
    turn: Turn,
    operation: &Operation,
    mut writer: Writer,
) -> Result<(), Failure> {
    let (Outcome { columns, mut batches, .. }, mut turn) = (outcome, Some(turn));
    let needs_zone = columns.iter().any(|column| column.ty.contains(&|ty| *ty == HiveType::TimestampLocalTz));
    let zone = if needs_zone { Zone::from_settings(config.settings())? } else { Zone::utc() };
    while let Some(batch) = batches.next().await.transpose()? {
        let batch = rows::flatten(&batch, &columns, &zone)?;
        if !writer.has_room_for(&batch) && turn.take().is_some() {
            operation.last_use.touch();
            operation.update(|status| status.state = State::Finished);
        }
        if batch.num_rows() > 0 {
            writer.write(batch, &operation.last_use).await?;
        }
        // Lets a cancellation in, even if the next batch is always ready.
        tokio::task::yield_now().await;
    }
    Ok(())
}
