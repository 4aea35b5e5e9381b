//! TCLIService: its handles, states and errors. Field numbers are those of Hive's `TCLIService.thrift`.

pub(crate) mod rows;
pub(crate) mod schema;
pub(crate) mod tls;
pub(crate) mod wire;

use std::fmt::{self, Display};

use skep_base::{Error, ErrorKind, codes};
use skep_catalog::WRITE_CONFLICT;
use skep_thrift::{Struct, Value};

/// Versions count from 0. Since V6, results come in columns.
pub(crate) const V6: i32 = 5;
pub(crate) const V10: i32 = 9;
pub(crate) const V11: i32 = 10;

pub(crate) const CONTENT_TYPE: &str = "application/x-thrift";
pub(crate) const PROXY_USER: &str = "hive.server2.proxy.user";
/// The `fetchType` that asks for a statement's log in place of its rows.
pub(crate) const FETCH_LOG: Value = Value::I16(1);

pub(crate) type Id = [u8; 16];

/// `THandleIdentifier`
#[derive(Clone, Copy)]
pub(crate) struct Handle {
    pub guid: Id,
    pub secret: Id,
}

impl Handle {
    /// The session's or the operation's handle, which is the first field of every request that has one.
    pub fn of(request: &Struct) -> Option<Self> {
        let identifier = request.child(1)?.child(1)?;
        Some(Self { guid: identifier.bytes(1)?.try_into().ok()?, secret: identifier.bytes(2)?.try_into().ok()? })
    }

    /// A `TSessionHandle`, or the start of a `TOperationHandle`.
    pub fn encode(self) -> Struct {
        let identifier =
            Struct::new().with(1, Value::Binary(self.guid.into())).with(2, Value::Binary(self.secret.into()));
        Struct::new().with(1, identifier)
    }
}

/// `TOperationState`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running = 1,
    /// Its rows can be fetched, though the last may be still to compute.
    Finished = 2,
    Cancelled = 3,
    Closed = 4,
    Failed = 5,
    Queued = 7,
    TimedOut = 8,
}

impl State {
    pub(crate) fn decode(number: i32) -> Self {
        let known = [Self::Running, Self::Finished, Self::Cancelled, Self::Closed, Self::Queued, Self::TimedOut];
        let other = if number == 0 { Self::Queued } else { Self::Failed };
        known.into_iter().find(|state| *state as i32 == number).unwrap_or(other)
    }

    pub fn is_settled(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// An error as a client sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub message: String,
    pub sql_state: String,
    pub code: i32,
}

impl Failure {
    /// Hive's SQLSTATE for whatever fails at run time.
    const RUN_TIME: &str = "08S01";
    const COMPILE_TIME: &str = "42000";
    /// Hive's number for an error that has none of its own.
    const UNNUMBERED: u32 = 40_000;

    pub(crate) fn new(message: impl Display, sql_state: &str) -> Self {
        Self { message: message.to_string(), sql_state: sql_state.to_owned(), code: 0 }
    }

    pub(crate) fn general(message: impl Display) -> Self {
        Self::new(message, Self::RUN_TIME)
    }

    pub(crate) fn in_statement(error: &Error, statement: &str) -> Self {
        let number = error.code().map(|code| code.number);
        let (stage, sql_state, usual_code) = match error.kind() {
            ErrorKind::Execution if number != Some(Self::UNNUMBERED) => ("processing", Self::RUN_TIME, 1),
            _ => ("compiling", Self::COMPILE_TIME, Self::UNNUMBERED),
        };
        let special = [(codes::TABLE_NOT_FOUND, "42S02"), (codes::ARGUMENT_COUNT, "21000"), (WRITE_CONFLICT, "40001")];
        let sql_state = special.iter().find(|(code, _)| Some(code.number) == number).map_or(sql_state, |it| it.1);
        let message = format!("Error while {stage} statement: {}", error.headline(statement, 1));
        let message = error.notes().iter().fold(message, |text, note| format!("{text}\n  = {note}"));
        Self { code: number.unwrap_or(usual_code) as i32, ..Self::new(message, sql_state) }
    }

    pub(crate) fn is_at_compile_time(&self) -> bool {
        self.message.starts_with("Error while compiling")
    }

    /// `TStatus` and `TGetOperationStatusResp` have an error in the same three fields.
    pub(crate) fn encode(&self, into: Struct) -> Struct {
        into.with(3, &self.sql_state).with(4, self.code).with(5, &self.message)
    }

    pub(crate) fn decode(from: &Struct) -> Option<Self> {
        let (sql_state, code) = (from.text(3).unwrap_or_default(), from.int(4).unwrap_or_default());
        Some(Self { message: from.text(5)?, sql_state, code })
    }
}

/// As beeline prints it.
impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (state={},code={})", self.message, self.sql_state, self.code)
    }
}

/// An error that belongs to no statement's text.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::in_statement(&error, "")
    }
}

/// The least `TStatusCode` that is an error.
pub(crate) const ERROR_STATUS: i32 = 3;

/// A response with its `TStatus`.
pub(crate) fn with_status(outcome: Result<Struct, Failure>) -> Struct {
    match outcome {
        Ok(response) => response.with(1, Struct::new().with(1, 0)),
        Err(failure) => Struct::new().with(1, failure.encode(Struct::new().with(1, ERROR_STATUS))),
    }
}
