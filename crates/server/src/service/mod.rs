//! The calls of TCLIService, whatever transport they came over.

mod metadata;
mod metrics;
mod operation;
mod queue;
mod results;
mod run;
mod sessions;
mod statement;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use parking_lot::Mutex;
use skep_base::Settings;
use skep_driver::{Config, Session};
use skep_syntax::keywords::{RESERVED, UNRESERVED};
use skep_thrift::{Message, MessageKind, Struct, Value};

use crate::options::Options;
use crate::protocol::{FETCH_LOG, Failure, Id, State, V6, schema, with_status};
use metrics::Metrics;
use queue::Queue;
use run::Work;
use sessions::OpenSession;
pub use statement::is_result;

/// Of `TApplicationException`.
const UNKNOWN_METHOD: i32 = 1;

type Answer = Result<Struct, Failure>;

pub(crate) struct Service {
    pub options: Options,
    pub metrics: Metrics,
    /// What each session starts with.
    config: Config,
    runtime: tokio::runtime::Handle,
    queue: Queue,
    sessions: Mutex<HashMap<Id, Arc<OpenSession>>>,
    /// The bytes of all results that wait on disk.
    spooled: Arc<AtomicU64>,
    draining: AtomicBool,
    /// Has a receiver for each session that is being closed.
    closing: tokio::sync::watch::Sender<()>,
}

/// Who makes a call.
#[derive(Clone)]
pub(crate) struct Caller {
    /// `None` where no passwords are checked and the transport gives no name.
    pub user: Option<String>,
    /// The connection that the caller's sessions end with.
    pub connection: Option<Id>,
}

impl Service {
    pub fn new(config: Config, options: Options, runtime: tokio::runtime::Handle) -> Self {
        let queue = Queue::new(options.max_statements, config.settings());
        let (metrics, sessions, spooled, draining, closing) = Default::default();
        Self { options, metrics, config, runtime, queue, sessions, spooled, draining, closing }
    }

    pub fn authorizes(&self) -> bool {
        !Session::authenticated(self.config.clone(), "anybody", |_| ()).is_admin()
    }

    pub async fn answer(self: &Arc<Self>, mut call: Message, caller: &Caller) -> Message {
        let request = match call.body.0.remove(&1) {
            Some(Value::Struct(request)) => request,
            _ => Struct::new(),
        };
        let answer = match call.method.as_str() {
            "OpenSession" => self.open_session(&request, caller).await,
            "CloseSession" => self.close_session(&request, caller).await,
            "SetClientInfo" => self.session(&request, caller).map(|_| Struct::new()),
            "GetInfo" => self
                .session(&request, caller)
                .and_then(|session| info(request.int(2), &session.user, self.config.settings())),
            "ExecuteStatement" => self.execute(&request, caller).await,
            "GetOperationStatus" => self.status(&request, caller).await,
            "GetResultSetMetadata" => self.schema(&request, caller).await,
            "FetchResults" => self.fetch(&request, caller).await,
            "CancelOperation" => self.cancel(&request, caller).await,
            "CloseOperation" => self.close_operation(&request, caller).await,
            "GetQueryId" => {
                // The only response without a status.
                let id = self.operation(&request, caller).map(|(_, operation)| operation.query_id.clone());
                return reply(call, Struct::new().with(1, &id.unwrap_or_default()));
            }
            "GetDelegationToken" | "CancelDelegationToken" | "RenewDelegationToken" => {
                Err(Failure::new("Delegation tokens need Kerberos, which the server doesn't have", "0A000"))
            }
            method => match metadata::Call::named(method) {
                Some(kind) => self.describe(kind, request, caller).await,
                None => {
                    let problem = format!("Invalid method name: '{method}'");
                    return exception(call, &problem, UNKNOWN_METHOD);
                }
            },
        };
        match answer {
            Ok(response) => reply(call, with_status(Ok(response))),
            Err(failure) => refusal(call, failure),
        }
    }

    async fn execute(self: &Arc<Self>, request: &Struct, caller: &Caller) -> Answer {
        let text = String::from_utf8_lossy(request.bytes(2).unwrap_or_default()).into_owned();
        let operation =
            self.submit(&self.session(request, caller)?, Work::Statement { text, overlay: request.text_map(3) })?;
        operation.limit(request.long(5).filter(|seconds| *seconds > 0).map(|it| Duration::from_secs(it as u64)));
        let in_background = request.flag(4);
        // Hive compiles before it answers, and clients look for such errors here.
        let status =
            if in_background { operation.poll(self.options.long_poll).await } else { operation.settled().await };
        match status.failure {
            Some(failure) if !in_background || failure.is_at_compile_time() => {
                self.session(request, caller)?.forget(&operation);
                Err(failure)
            }
            _ => Ok(Struct::new().with(2, operation.encode_handle(status.has_rows))),
        }
    }

    async fn describe(self: &Arc<Self>, call: metadata::Call, request: Struct, caller: &Caller) -> Answer {
        let session = self.session(&request, caller)?;
        let operation = self.submit(&session, Work::Metadata(call, request))?;
        match operation.settled().await.failure {
            Some(failure) => {
                session.forget(&operation);
                Err(failure)
            }
            None => Ok(Struct::new().with(2, operation.encode_handle(true))),
        }
    }

    async fn status(&self, request: &Struct, caller: &Caller) -> Answer {
        let (_, operation) = self.operation(request, caller)?;
        let status = operation.poll(self.options.long_poll).await;
        Ok(status.encode().with_optional(10, request.flag(2).then(|| operation.encode_progress(&status))))
    }

    async fn schema(&self, request: &Struct, caller: &Caller) -> Answer {
        let (session, operation) = self.operation(request, caller)?;
        let columns = operation.columns().await?;
        Ok(Struct::new().with(2, schema::encode(&columns, session.version)))
    }

    async fn fetch(&self, request: &Struct, caller: &Caller) -> Answer {
        const NEXT: i32 = 0;
        const FIRST: i32 = 4;
        let (session, operation) = self.operation(request, caller)?;
        let from_start = match request.int(2).unwrap_or(NEXT) {
            orientation @ (NEXT | FIRST) => orientation == FIRST,
            _ => return Err(Failure::new("Rows can only be fetched forwards", "HY106")),
        };
        let most = request.long(3).filter(|rows| *rows > 0).unwrap_or(1000) as usize;
        let page = match request.get(4) == Some(&FETCH_LOG) {
            true => operation.log.page(from_start, most)?,
            false => {
                operation.page(from_start, most).await.inspect(|page| self.metrics.rows.add(page.rows() as u64))?
            }
        };
        Ok(Struct::new().with(2, page.has_more).with(3, page.encode(session.version)))
    }

    async fn cancel(&self, request: &Struct, caller: &Caller) -> Answer {
        let (_, operation) = self.operation(request, caller)?;
        operation.stop(State::Cancelled);
        operation.wait_for_end(self.options.long_poll).await;
        Ok(Struct::new())
    }

    async fn close_operation(&self, request: &Struct, caller: &Caller) -> Answer {
        let (session, operation) = self.operation(request, caller)?;
        session.forget(&operation);
        // Its locks are gone by the time that the client's next statement wants them.
        operation.wait_for_end(self.options.long_poll).await;
        Ok(Struct::new())
    }
}

/// Takes a `TGetInfoType`.
fn info(wanted: Option<i32>, user: &str, settings: &Settings) -> Answer {
    let text = |text: &str| Struct::new().with(1, text);
    let value = match wanted {
        Some(13) => text("Hive"),
        Some(14) => text("\\"),
        Some(17) => text("Apache Hive"),
        Some(18) => text(settings.hive_release()),
        Some(29) => text("`"),
        // The longest names of a column, a database and a table.
        Some(30 | 32 | 35) => Struct::new().with(6, 128_i64),
        Some(47) => text(user),
        Some(10_006) => text(&[RESERVED, UNRESERVED].concat().join(",").to_uppercase()),
        _ => return Err(Failure::new("Unrecognized GetInfoType value", "HY096")),
    };
    Ok(Struct::new().with(2, value))
}

fn reply(call: Message, response: Struct) -> Message {
    Message { kind: MessageKind::Reply, body: Struct::new().with(0, response), ..call }
}

/// Generated code rejects a response that lacks a required field, before it looks at the status.
pub(crate) fn refusal(call: Message, failure: Failure) -> Message {
    let required = match call.method.as_str() {
        "OpenSession" => Some(Value::from(V6)),
        "GetInfo" => Some(Struct::new().with(1, "").into()),
        _ => None,
    };
    reply(call, with_status(Err(failure)).with_optional(2, required))
}

/// `TApplicationException`
pub(crate) fn exception(call: Message, problem: &str, kind: i32) -> Message {
    Message { kind: MessageKind::Exception, body: Struct::new().with(1, problem).with(2, kind), ..call }
}
