//! A client of HiveServer2. It needs a multi-threaded Tokio runtime.

mod address;
mod transport;

use std::sync::Arc;

use skep_thrift::{Message, MessageKind, Struct};
use skep_types::Field;
use tokio::sync::Mutex;

use crate::protocol::{ERROR_STATUS, FETCH_LOG, Failure, State, V6, V10, rows, schema};
pub use address::Address;
use transport::Transport;

const PAGE_ROWS: i64 = 10_000;

/// Each value as Hive prints it.
pub type Row = Vec<Option<String>>;

type Result<T> = std::result::Result<T, Failure>;

/// An open session. Its clones share the connection.
#[derive(Clone)]
pub struct Client {
    address: Arc<Address>,
    transport: Arc<Mutex<Transport>>,
    session: Struct,
}

/// A statement that the server has taken.
#[derive(Clone, Debug)]
pub struct Statement {
    handle: Struct,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub state: State,
    pub failure: Option<Failure>,
    pub has_rows: bool,
    pub modified_rows: Option<u64>,
    pub progress: Option<f64>,
}

impl Statement {
    /// The start of a request about it.
    pub fn request(&self) -> Struct {
        Struct::new().with(1, self.handle.clone())
    }
}

impl Client {
    pub async fn connect(address: &Address) -> Result<Self> {
        let mut client = Self::without_session(Arc::new(address.clone())).await?;
        let request = Struct::new().with(1, V10).with(2, address.credentials().0).with(4, &address.configuration());
        let response = client.call("OpenSession", request).await?;
        if response.int(2) < Some(V6) {
            return Err(Failure::general("The server is older than Hive 0.13"));
        }
        client.session = required(&response, 3)?;
        Ok(client)
    }

    async fn without_session(address: Arc<Address>) -> Result<Self> {
        let transport = Transport::open(&address).await.map_err(|error| broken(&address, &*error))?;
        Ok(Self { address, transport: Arc::new(transport.into()), session: Struct::new() })
    }

    /// The start of a request about the session.
    pub fn request(&self) -> Struct {
        Struct::new().with(1, self.session.clone())
    }

    /// Makes any call. If this future is dropped the call still finishes, so the connection stays in step.
    pub async fn call(&self, method: &str, request: Struct) -> Result<Struct> {
        let call = Message {
            kind: MessageKind::Call,
            method: method.into(),
            sequence: 0,
            body: Struct::new().with(1, request),
        };
        let transport = self.transport.clone();
        let reply = tokio::spawn(async move { transport.lock().await.exchange(&call).await }).await;
        let mut reply = reply.map_err(Failure::general)?.map_err(|error| broken(&self.address, &*error))?;
        let Some(skep_thrift::Value::Struct(response)) = reply.body.0.remove(&0) else {
            return Err(Failure::general(reply.body.text(1).unwrap_or_else(|| format!("{method} has failed"))));
        };
        match response.child(1).filter(|status| status.int(1) >= Some(ERROR_STATUS)) {
            Some(status) => {
                Err(Failure::decode(status).unwrap_or_else(|| Failure::general(format!("{method} has failed"))))
            }
            None => Ok(response),
        }
    }

    /// Makes a call that starts an operation.
    pub async fn begin(&self, method: &str, request: Struct) -> Result<Statement> {
        Ok(Statement { handle: required(&self.call(method, request).await?, 2)? })
    }

    pub async fn start(&self, text: &str) -> Result<Statement> {
        self.begin("ExecuteStatement", self.request().with(2, text).with(4, true)).await
    }

    /// The server may wait a moment before it says that the statement is still running.
    pub async fn status(&self, statement: &Statement) -> Result<Status> {
        let response = self.call("GetOperationStatus", statement.request().with(2, true)).await?;
        let state = State::decode(response.int(2).unwrap_or(-1));
        let failure = Failure::decode(&response)
            .unwrap_or_else(|| Failure::general(format!("The statement has ended: {state:?}")));
        let progress = response.child(10).filter(|progress| progress.int(4) == Some(0)).and_then(|it| it.get(3));
        Ok(Status {
            state,
            failure: (state.is_settled() && state != State::Finished).then_some(failure),
            has_rows: if response.get(9).is_some() { response.flag(9) } else { statement.handle.flag(3) },
            modified_rows: response.long(11).and_then(|rows| rows.try_into().ok()),
            progress: if let Some(skep_thrift::Value::Double(fraction)) = progress { Some(*fraction) } else { None },
        })
    }

    /// Waits until its rows can be fetched.
    pub async fn finish(&self, statement: &Statement) -> Result<Status> {
        loop {
            let status = self.status(statement).await?;
            if status.state.is_settled() {
                return status.failure.clone().map_or(Ok(status), Err);
            }
        }
    }

    /// The lines that are new since the last time.
    pub async fn log(&self, statement: &Statement) -> Result<Vec<String>> {
        let lines = self.page(statement.request().with(4, FETCH_LOG), &[]).await?;
        Ok(lines.into_iter().flatten().flatten().collect())
    }

    /// A column's type tells only its kind: the server doesn't say what an array holds.
    pub async fn columns(&self, statement: &Statement) -> Result<Vec<Field>> {
        let response = self.call("GetResultSetMetadata", statement.request()).await?;
        Ok(response.child(2).map(schema::decode).unwrap_or_default())
    }

    /// The next rows, and none at the end.
    pub async fn fetch(&self, statement: &Statement, columns: &[Field]) -> Result<Vec<Row>> {
        self.page(statement.request(), columns).await
    }

    async fn page(&self, request: Struct, columns: &[Field]) -> Result<Vec<Row>> {
        let response = self.call("FetchResults", request.with(2, 0).with(3, PAGE_ROWS)).await?;
        Ok(response.child(3).map(|set| rows::decode(set, columns)).unwrap_or_default())
    }

    /// All its rows. It is closed, whether it fails or not.
    pub async fn collect(&self, statement: &Statement) -> Result<Vec<Row>> {
        let all = async {
            let mut rows = Vec::new();
            if self.finish(statement).await?.has_rows {
                let columns = self.columns(statement).await?;
                while let page = self.fetch(statement, &columns).await?
                    && !page.is_empty()
                {
                    rows.extend(page);
                }
            }
            Ok(rows)
        };
        let (rows, closed) = (all.await, self.close_statement(statement).await);
        rows.and_then(|rows| closed.map(|()| rows))
    }

    pub async fn query(&self, text: &str) -> Result<Vec<Row>> {
        self.collect(&self.start(text).await?).await
    }

    /// It takes a connection of its own, since the usual one may be waiting for rows.
    pub async fn cancel(&self, statement: &Statement) -> Result<()> {
        Self::without_session(self.address.clone()).await?.call("CancelOperation", statement.request()).await.map(drop)
    }

    pub async fn close_statement(&self, statement: &Statement) -> Result<()> {
        self.call("CloseOperation", statement.request()).await.map(drop)
    }

    pub async fn close(&self) -> Result<()> {
        self.call("CloseSession", self.request()).await.map(drop)
    }
}

fn required(response: &Struct, field: i16) -> Result<Struct> {
    response.child(field).cloned().ok_or_else(|| Failure::general("The server's response has no handle"))
}

fn broken(address: &Address, error: &(dyn std::error::Error + 'static)) -> Failure {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Failure::general(format_args!("Cannot talk to {}:{}: {cause}", address.host, address.port))
}
