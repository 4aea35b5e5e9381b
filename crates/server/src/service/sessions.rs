//! Sessions: whose they are, and when they end.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use skep_driver::Session;
use skep_syntax::Name;
use skep_thrift::Struct;
use subtle::ConstantTimeEq;
use tokio::task::JoinHandle;

use super::operation::{LastUse, Log, Operation};
use super::{Answer, Caller, Service, statement};
use crate::login::check_name;
use crate::protocol::{Failure, Handle, Id, PROXY_USER, State, V11};

/// Some clients never close an operation. Beyond this many, a session forgets the one that has been unused longest.
const MOST_OPERATIONS: usize = 256;
/// While the server stops, a client that has called within this time is thought to be still fetching.
const LINGER: Duration = Duration::from_secs(5);
/// JDBC takes its fetch size from this key of the response.
const FETCH_SIZE: &str = "hive.server2.thrift.resultset.default.fetch.size";

pub(super) struct OpenSession {
    pub handle: Handle,
    /// Whom statements run as. It is the caller, unless an admin has named a proxy user.
    pub user: String,
    pub version: i32,
    /// Its statements take turns. `None` once it is closed.
    pub driver: Arc<tokio::sync::Mutex<Option<Session>>>,
    /// Where the driver's messages go.
    pub log: Arc<Mutex<Weak<Log>>>,
    owner: Caller,
    /// `None` once it is closed.
    operations: Mutex<Option<HashMap<Id, Arc<Operation>>>>,
    last_use: LastUse,
}

impl OpenSession {
    pub fn add(&self, operation: Arc<Operation>) -> Result<(), Failure> {
        let mut operations = self.operations.lock();
        let operations = operations.as_mut().ok_or_else(invalid_session)?;
        if operations.len() >= MOST_OPERATIONS {
            let ended = operations.values().filter(|operation| operation.has_ended());
            let oldest = ended.max_by_key(|operation| operation.last_use.elapsed()).map(|it| it.handle.guid);
            let full = || Failure::general(format_args!("The session has {MOST_OPERATIONS} unfinished statements"));
            operations.remove(&oldest.ok_or_else(full)?);
        }
        operations.insert(operation.handle.guid, operation);
        Ok(())
    }

    pub fn forget(&self, operation: &Operation) {
        operation.stop(State::Cancelled);
        if let Some(operations) = self.operations.lock().as_mut() {
            operations.remove(&operation.handle.guid);
        }
    }

    pub fn operations(&self) -> Vec<Arc<Operation>> {
        self.operations.lock().iter().flat_map(HashMap::values).cloned().collect()
    }

    pub fn touch(&self) {
        self.last_use.touch();
    }

    /// Since its last call or the end of its last statement.
    fn idle_for(&self) -> Duration {
        if self.operations().iter().all(|it| it.has_ended()) { self.last_use.elapsed() } else { Duration::ZERO }
    }

    fn in_transaction(&self) -> bool {
        self.driver.try_lock().is_ok_and(|driver| driver.as_ref().is_some_and(Session::in_transaction))
    }
}

impl Service {
    pub(super) async fn open_session(self: &Arc<Self>, request: &Struct, caller: &Caller) -> Answer {
        self.check_not_draining()?;
        let name = caller.user.clone().or(request.text(2)).filter(|name| !name.is_empty());
        let (service, log, configuration) = (self.clone(), Arc::<Mutex<Weak<Log>>>::default(), request.text_map(4));
        let messages = log.clone();
        let prepare = move || service.prepare(name.unwrap_or_else(|| "anonymous".into()), &configuration, messages);
        let (user, driver) = self.runtime.spawn_blocking(prepare).await.map_err(Failure::general)??;

        let handle = Handle { guid: crate::random(), secret: crate::random() };
        let version = request.int(1).unwrap_or(V11).clamp(0, V11);
        let (driver, operations) = (Arc::new(Some(driver).into()), Mutex::new(Some(HashMap::new())));
        let (owner, last_use) = (caller.clone(), LastUse::now());
        self.make_room();
        let mut sessions = self.sessions.lock();
        if sessions.len() >= self.options.max_sessions {
            let problem = format!("The server has its limit of {} sessions", self.options.max_sessions);
            return Err(Failure::new(problem, "08004"));
        }
        tracing::info!("{user} has opened a session");
        sessions.insert(
            handle.guid,
            Arc::new(OpenSession { handle, user, version, driver, log, owner, operations, last_use }),
        );
        let configuration = BTreeMap::from([(FETCH_SIZE.to_owned(), "10000".to_owned())]);
        Ok(Struct::new().with(2, version).with(3, handle.encode()).with(4, &configuration))
    }

    /// Nothing tells when an HTTP client has gone, so on a full server the one that is silent longest gives way.
    fn make_room(&self) {
        let sessions = self.all_sessions();
        if sessions.len() >= self.options.max_sessions {
            let silent =
                sessions.iter().filter(|it| it.owner.connection.is_none() && it.idle_for() > self.options.stall);
            silent.max_by_key(|session| session.idle_for()).map(|session| self.close(session));
        }
    }

    /// A driver session with the client's settings, variables and database, and the name of its user.
    fn prepare(
        &self,
        mut user: String,
        configuration: &BTreeMap<String, String>,
        log: Arc<Mutex<Weak<Log>>>,
    ) -> Result<(String, Session), Failure> {
        let start = |user: &str| {
            check_name(user).map_err(|error| Failure::new(error, "28000"))?;
            let log = log.clone();
            let messages = move |line: &str| log.lock().upgrade().iter().for_each(|log| log.add(line));
            Ok::<_, Failure>(Session::authenticated(self.config.clone(), user, messages))
        };
        let mut session = start(&user)?;
        if let Some(proxy) = configuration.get(PROXY_USER).filter(|proxy| **proxy != user && !proxy.is_empty()) {
            if !session.is_admin() {
                return Err(Failure::new(format_args!("{user} is no admin, and may not act as {proxy}"), "28000"));
            }
            (session, user) = (start(proxy)?, proxy.clone());
        }
        session.use_engine(self.queue.engine.clone());
        for (key, value) in configuration {
            let key = key.strip_prefix("set:").unwrap_or(key);
            let outcome = match key {
                "use:database" if value.is_empty() => Ok(()),
                "use:database" => {
                    self.runtime.block_on(statement::sql(&format!("USE {}", Name(value)), &mut session)).map(drop)
                }
                // Drivers send these for a server's own use.
                _ if key.trim_start_matches("hiveconf:").starts_with("hive.server2.") => Ok(()),
                _ => session.set_value(key, value).map_err(Failure::from),
            };
            outcome.map_err(|failure| Failure { message: session.config().redact(&failure.message), ..failure })?;
        }
        Ok((user, session))
    }

    pub(super) async fn close_session(&self, request: &Struct, caller: &Caller) -> Answer {
        let session = self.session(request, caller)?;
        self.close(&session).await.map_err(Failure::general)?;
        Ok(Struct::new())
    }

    /// Stops its statements, and then drops its temporary tables and rolls back its transaction.
    fn close(&self, session: &OpenSession) -> JoinHandle<()> {
        self.sessions.lock().remove(&session.handle.guid);
        let operations = session.operations.lock().take().unwrap_or_default();
        operations.values().for_each(|operation| operation.stop(State::Cancelled));
        let (driver, runtime) = (session.driver.clone(), self.runtime.clone());
        let closing = self.closing.subscribe();
        tokio::spawn(async move {
            let _closing = closing;
            for operation in operations.into_values() {
                operation.ended().await;
            }
            let driver = driver.lock().await.take();
            let _ = runtime.spawn_blocking(move || drop(driver)).await;
        })
    }

    /// Another user's handle is as good as none.
    fn owned(&self, id: &Id, caller: &Caller) -> Option<Arc<OpenSession>> {
        self.sessions.lock().get(id).filter(|session| session.owner.user == caller.user).cloned()
    }

    pub(super) fn session(&self, request: &Struct, caller: &Caller) -> Result<Arc<OpenSession>, Failure> {
        let find = |handle: Handle| {
            self.owned(&handle.guid, caller).filter(|session| session.handle.secret[..].ct_eq(&handle.secret).into())
        };
        Handle::of(request).and_then(find).inspect(|session| session.touch()).ok_or_else(invalid_session)
    }

    /// The secret of an operation's handle is its session's guid.
    pub(super) fn operation(
        &self,
        request: &Struct,
        caller: &Caller,
    ) -> Result<(Arc<OpenSession>, Arc<Operation>), Failure> {
        let find = |handle: Handle| {
            let session = self.owned(&handle.secret, caller)?;
            let operation = session.operations.lock().as_ref()?.get(&handle.guid)?.clone();
            session.touch();
            operation.last_use.touch();
            Some((session, operation))
        };
        let invalid = || Failure::general("Invalid OperationHandle: it is closed, has expired, or is not yours");
        Handle::of(request).and_then(find).ok_or_else(invalid)
    }

    pub(super) fn all_sessions(&self) -> Vec<Arc<OpenSession>> {
        self.sessions.lock().values().cloned().collect()
    }

    pub fn has_sessions(&self, caller: &Caller) -> bool {
        self.sessions.lock().values().any(|session| session.owner.connection == caller.connection)
    }

    pub fn hang_up(&self, caller: &Caller) {
        for session in self.all_sessions().iter().filter(|session| session.owner.connection == caller.connection) {
            self.close(session);
        }
    }

    /// Ends what has been idle too long, and the sessions of those who are no longer among the `users`.
    pub fn sweep(&self, users: Option<&[String]>) {
        for session in self.all_sessions() {
            let is_stale = |it: &Arc<Operation>| it.has_ended() && it.last_use.elapsed() > self.options.idle_operation;
            session.operations().into_iter().filter(is_stale).for_each(|operation| session.forget(&operation));
            let idle = session.idle_for();
            let is_removed = users.zip(session.owner.user.as_ref()).is_some_and(|(users, user)| !users.contains(user));
            if is_removed || idle > self.options.idle_session || (idle > self.options.stall && session.in_transaction())
            {
                tracing::info!("a session of {} has expired", session.user);
                self.close(&session);
            }
        }
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Relaxed)
    }

    pub(super) fn check_not_draining(&self) -> Result<(), Failure> {
        if self.is_draining() { Err(Failure::new("The server is stopping", "08004")) } else { Ok(()) }
    }

    /// Takes no more statements, and waits until those that it has are run and fetched.
    pub async fn drain(&self) {
        self.draining.store(true, Relaxed);
        let is_wanted = |operation: &Arc<Operation>| !operation.has_ended() || operation.last_use.elapsed() < LINGER;
        while self.all_sessions().iter().any(|session| session.operations().iter().any(is_wanted)) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn close_all(&self) {
        for session in self.all_sessions() {
            self.close(&session);
        }
        self.closing.closed().await;
    }
}

pub(super) fn invalid_session() -> Failure {
    Failure::general("Invalid SessionHandle: it is closed, has expired, or is not yours")
}
