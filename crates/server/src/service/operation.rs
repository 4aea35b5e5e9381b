//! A statement or a metadata call, as its client follows it.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use arrow::array::{ArrayRef, LargeBinaryArray, RecordBatch};
use parking_lot::Mutex;
use skep_catalog::now_in_milliseconds;
use skep_thrift::{Struct, Type, Value};
use skep_types::{Field, HiveType};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::results::{Page, Reader};
use crate::protocol::{Failure, Handle, State};

const CANCELLED: &str = "HY008";
const TIMED_OUT: &str = "HYT00";

pub(super) struct Operation {
    pub handle: Handle,
    pub query_id: String,
    pub log: Arc<Log>,
    pub last_use: LastUse,
    /// How much of its input has been read.
    pub progress: OnceLock<Box<dyn Fn() -> Option<f64> + Send + Sync>>,
    /// `TOperationType`
    kind: i32,
    status: watch::Sender<Status>,
    reader: tokio::sync::Mutex<Reader>,
    stop: CancellationToken,
    stopped_as: OnceLock<State>,
}

#[derive(Clone)]
pub(super) struct Status {
    pub state: State,
    pub failure: Option<Failure>,
    pub has_rows: bool,
    pub modified_rows: Option<u64>,
    /// Known once it is compiled.
    pub columns: Option<Arc<[Field]>>,
    /// In milliseconds since 1970, as is the next.
    pub started: i64,
    /// When it let go of the engine.
    ended: Option<i64>,
}

impl Status {
    /// `TGetOperationStatusResp`
    pub fn encode(&self) -> Struct {
        let response = Struct::new().with(2, self.state as i32).with(7, self.started).with_optional(8, self.ended);
        let response = response.with(9, self.has_rows).with(11, self.modified_rows.map_or(-1, |rows| rows as i64));
        self.failure.iter().fold(response, |response, failure| failure.encode(response))
    }

    pub fn ran_for(&self) -> Duration {
        Duration::from_millis((self.ended.unwrap_or_else(now_in_milliseconds) - self.started).max(0) as u64)
    }
}

impl Operation {
    pub fn new(handle: Handle, query_id: String, kind: i32, has_rows: bool, reader: Reader) -> Self {
        let (state, started) = (State::Queued, now_in_milliseconds());
        let status =
            Status { state, failure: None, has_rows, modified_rows: None, columns: None, started, ended: None };
        Self {
            handle,
            query_id,
            log: Arc::default(),
            last_use: LastUse::now(),
            progress: OnceLock::new(),
            kind,
            status: watch::Sender::new(status),
            reader: reader.into(),
            stop: CancellationToken::new(),
            stopped_as: OnceLock::new(),
        }
    }

    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut Status)) {
        self.status.send_modify(change);
    }

    pub fn has_ended(&self) -> bool {
        self.status.borrow().ended.is_some()
    }

    async fn until(&self, condition: impl Fn(&Status) -> bool) -> Status {
        let _ = self.status.subscribe().wait_for(condition).await;
        self.status()
    }

    pub async fn settled(&self) -> Status {
        self.until(|status| status.state.is_settled()).await
    }

    pub async fn ended(&self) -> Status {
        self.until(|status| status.ended.is_some()).await
    }

    /// Its status as soon as it is settled, or else after a while.
    pub async fn poll(&self, patience: Duration) -> Status {
        timeout(patience, self.settled()).await.unwrap_or_else(|_| self.status())
    }

    pub async fn wait_for_end(&self, patience: Duration) {
        let _ = timeout(patience, self.ended()).await;
    }

    /// Asks it to stop. The state changes only once it has, so a write that commits first is not called cancelled.
    pub fn stop(&self, state: State) {
        self.stopped_as.get_or_init(|| state);
        self.stop.cancel();
    }

    /// Stops it unless it settles in time.
    pub fn limit(self: &Arc<Self>, time: Option<Duration>) {
        let Some(time) = time else { return };
        let operation = self.clone();
        tokio::spawn(async move {
            if timeout(time, operation.settled()).await.is_err() {
                operation.stop(State::TimedOut);
            }
        });
    }

    /// Drops the work if the operation is stopped.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(match self.stopped_as.get() {
                Some(State::TimedOut) => Failure::new("Query timed out", TIMED_OUT),
                _ => Failure::new("Query was cancelled", CANCELLED),
            }),
            outcome = work => outcome,
        }
    }

    pub fn end(&self, outcome: Result<(), Failure>) {
        let state = match outcome.as_ref().map_err(|failure| failure.sql_state.as_str()) {
            Ok(()) => State::Finished,
            Err(CANCELLED) => State::Cancelled,
            Err(TIMED_OUT) => State::TimedOut,
            Err(_) => State::Failed,
        };
        if let (Err(_), Ok(mut reader)) = (&outcome, self.reader.try_lock()) {
            reader.discard();
        }
        self.last_use.touch();
        self.update(|status| {
            (status.state, status.failure, status.ended) = (state, outcome.err(), Some(now_in_milliseconds()))
        });
    }

    pub async fn columns(&self) -> Result<Arc<[Field]>, Failure> {
        let status = self.until(|status| status.columns.is_some() || status.ended.is_some()).await;
        status.failure.map_or(Ok(status.columns.unwrap_or_default()), Err)
    }

    /// The next rows. It waits until it has as many as are asked for, or all that are left.
    pub async fn page(&self, from_start: bool, most: usize) -> Result<Page, Failure> {
        let columns = self.columns().await?;
        let mut reader = self.reader.lock().await;
        if from_start && reader.has_begun() {
            return Err(Failure::new("Rows are streamed, and can't be fetched again", "HY106"));
        }
        let page = reader.page(columns, most).await?;
        self.last_use.touch();
        // The rows also stop when the statement fails.
        let status = if page.has_more { self.status() } else { self.ended().await };
        status.failure.map_or(Ok(page), Err)
    }

    /// `TOperationHandle`
    pub fn encode_handle(&self, has_rows: bool) -> Struct {
        let modified = self.status.borrow().modified_rows.map(|rows| Value::Double(rows as f64));
        self.handle.encode().with(2, self.kind).with(3, has_rows).with_optional(4, modified)
    }

    /// `TProgressUpdateResp`
    pub fn encode_progress(&self, status: &Status) -> Struct {
        const IN_PROGRESS: i32 = 0;
        const NOT_AVAILABLE: i32 = 2;
        let fraction = self.progress.get().and_then(|fraction| fraction()).filter(|_| !status.state.is_settled());
        Struct::new()
            .with(1, Value::List(Type::Binary, Vec::new()))
            .with(2, Value::List(Type::List, Vec::new()))
            .with(3, Value::Double(fraction.unwrap_or_default()))
            .with(4, if fraction.is_some() { IN_PROGRESS } else { NOT_AVAILABLE })
            .with(5, "INPUT READ")
            .with(6, status.started)
    }
}

pub(super) struct LastUse(Mutex<Instant>);

impl LastUse {
    pub fn now() -> Self {
        Self(Mutex::new(Instant::now()))
    }

    pub fn touch(&self) {
        *self.0.lock() = Instant::now();
    }

    pub fn elapsed(&self) -> Duration {
        self.0.lock().elapsed()
    }
}

/// What the command line would print on standard error, and how many lines of it have been fetched.
#[derive(Default)]
pub(super) struct Log(Mutex<(Vec<String>, usize)>);

impl Log {
    const MOST_LINES: usize = 10_000;

    pub fn add(&self, message: &str) {
        let (level, message) = message.strip_prefix("Warning: ").map_or(("INFO", message), |rest| ("WARN", rest));
        let lines = &mut self.0.lock().0;
        let room = Self::MOST_LINES - lines.len();
        lines.extend(message.lines().take(room).map(|line| format!("{level}  : {line}")));
    }

    pub fn page(&self, from_start: bool, most: usize) -> Result<Page, Failure> {
        let (lines, fetched) = &mut *self.0.lock();
        let start = if from_start { 0 } else { *fetched };
        *fetched = lines.len().min(start.saturating_add(most));
        let page = Arc::new(LargeBinaryArray::from_iter_values(&lines[start..*fetched])) as ArrayRef;
        Ok(Page {
            columns: [Field::new("operation_log", HiveType::String)].into(),
            batches: vec![RecordBatch::try_from_iter([("", page)]).map_err(Failure::general)?],
            offset: start as u64,
            has_more: *fetched < lines.len(),
        })
    }
}
