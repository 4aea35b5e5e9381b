//! The one error type. Only the command line and the server turn it into text for a person.

use std::fmt::{self, Display};

use crate::Span;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One of Hive's numbered errors, with its stock phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    pub number: u32,
    pub phrase: &'static str,
}

impl Code {
    pub const fn new(number: u32, phrase: &'static str) -> Self {
        Self { number, phrase }
    }
}

/// The phase that failed, which decides the word after `FAILED:` and the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Parse,
    Semantic,
    Execution,
}

/// Boxed, so that a `Result` stays small in deep recursion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    code: Option<Code>,
    message: String,
    span: Option<Span>,
    notes: Vec<String>,
    in_doubt: bool,
    lacking: bool,
}

impl Error {
    fn new(kind: ErrorKind, code: Option<Code>, message: String) -> Self {
        Self(Box::new(Details { kind, code, message, span: None, notes: Vec::new(), in_doubt: false, lacking: false }))
    }

    pub fn parse(message: impl Display) -> Self {
        Self::new(ErrorKind::Parse, None, message.to_string())
    }

    pub fn semantic(message: impl Display) -> Self {
        Self::new(ErrorKind::Semantic, None, message.to_string())
    }

    pub fn execution(message: impl Display) -> Self {
        Self::new(ErrorKind::Execution, None, message.to_string())
    }

    /// Something valid in Hive that skep can't do.
    pub fn unsupported(what: impl Display) -> Self {
        Self::semantic(format_args!("{what} is not supported yet")).lacking()
    }

    /// The code's phrase followed by `detail`. Hive numbers its compile errors from 10000 to 19999.
    pub fn coded(code: Code, detail: impl Display) -> Self {
        let kind = if code.number < 20_000 { ErrorKind::Semantic } else { ErrorKind::Execution };
        Self::new(kind, Some(code), format!("{} {detail}", code.phrase).trim().to_owned())
    }

    /// Gives the error a place, unless it has one: the innermost is the most exact.
    #[must_use]
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// Forgets the place, for an error in other text than the statement's, such as a view's.
    #[must_use]
    pub fn without_span(mut self) -> Self {
        self.0.span = None;
        self
    }

    /// Adds a line of advice below the message.
    #[must_use]
    pub fn note(mut self, note: impl Display) -> Self {
        self.0.notes.push(note.to_string());
        self
    }

    /// Suggests the candidate nearest to `name`, if one is near.
    #[must_use]
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match crate::nearest(name, candidates) {
            Some(nearest) => self.note(format_args!("did you mean '{nearest}'?")),
            None => self,
        }
    }

    /// Puts what was being done before the message.
    #[must_use]
    pub fn context(mut self, context: impl Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Says that what failed may have taken effect all the same, wholly or in part.
    #[must_use]
    pub fn in_doubt(mut self) -> Self {
        self.0.in_doubt = true;
        self
    }

    /// Says that the statement is not at fault: it asks for something that skep doesn't have.
    #[must_use]
    pub fn lacking(mut self) -> Self {
        self.0.lacking = true;
        self
    }

    pub fn is_lacking(&self) -> bool {
        self.0.lacking
    }

    pub fn is_in_doubt(&self) -> bool {
        self.0.in_doubt
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn code(&self) -> Option<Code> {
        self.0.code
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Hive's `FAILED:` line for an error in `statement`.
    pub fn headline(&self, statement: &str, return_code: u8) -> String {
        let span = self.span().filter(|span| statement.get(span.range()).is_some());
        let position = span.map(|span| span.line_and_column(statement));
        let at = |word| position.map(|(line, column)| format!("{word} {line}:{column} ")).unwrap_or_default();
        let number = self.code().map(|code| format!("[Error {}]: ", code.number)).unwrap_or_default();
        match self.kind() {
            ErrorKind::Parse => format!("FAILED: ParseException {}{self}", at("line")),
            ErrorKind::Semantic => format!("FAILED: SemanticException {number}{}{self}", at("Line")),
            ErrorKind::Execution => format!("FAILED: Execution Error, return code {return_code}. {number}{self}"),
        }
    }

    /// Finds our error in a chain of other libraries' wrappers, or wraps the outermost.
    pub fn recover(error: &(dyn std::error::Error + 'static)) -> Self {
        std::iter::successors(Some(error), |error| match error.downcast_ref::<std::io::Error>() {
            Some(io) => io.get_ref().map(|inner| inner as _),
            None => error.source(),
        })
        .find_map(|error| error.downcast_ref::<Self>().cloned())
        .unwrap_or_else(|| Self::execution(error))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::recover(&error)
    }
}
