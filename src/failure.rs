//! How a run ends badly: what is printed, and the exit code.

use std::fmt::{Display, Write};
use std::io;

use skep_base::{Error, ErrorKind, Span};

use crate::console::print_error;

/// The most characters of a line that are shown on either side of an error.
const REACH: usize = 70;

/// The end of the process, after whatever had to be said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit(pub u8);

impl Exit {
    pub const SUCCESS: Self = Self(0);
    pub const FAILURE: Self = Self(1);
    pub const JOB_FAILED: Self = Self(2);
    /// Beeline's code for any error in a script.
    pub const BEELINE_FAILED: Self = Self(2);
    pub const NO_SCRIPT: Self = Self(3);
    pub const NO_SERVICE: Self = Self(7);
    /// Hive's 40000, for an error without a number of its own, modulo 256.
    pub const UNNUMBERED: Self = Self(64);
    pub const INTERRUPTED: Self = Self(130);
    pub const CLOSED_PIPE: Self = Self(141);
    pub const TERMINATED: Self = Self(143);

    /// Reports an error that belongs to no statement.
    pub fn fatal(error: impl Display) -> Self {
        print_error(format_args!("FAILED: {error}"));
        Self::FAILURE
    }

    /// Hive's error number modulo 256, unless that would mean success.
    pub fn of(error: &Error, at_run_time: Self) -> Self {
        match error.code() {
            Some(code) => Self((code.number as u8).max(1)),
            None if error.kind() == ErrorKind::Execution => at_run_time,
            None => Self::UNNUMBERED,
        }
    }
}

/// An error that belongs to no statement, with its advice.
impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        Self::fatal(error.notes().iter().fold(error.to_string(), |text, note| format!("{text}\n  = {note}")))
    }
}

/// A failure to write the results.
impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::CLOSED_PIPE,
            _ => Self::fatal(format_args!("Cannot write to standard output: {error}")),
        }
    }
}

/// Where a statement starts in its script, counting from 1.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// `None` for `-e` and standard input.
    pub file: Option<&'a str>,
    pub line: usize,
    pub column: usize,
}

/// Hive's `FAILED:` line, then the place in the script with a caret, then any advice.
pub fn describe(error: &Error, exit: Exit, statement: &str, place: Place) -> String {
    let span = error.span().filter(|span| statement.get(span.range()).is_some());
    let position = span.map(|span| span.line_and_column(statement));
    let mut text = error.headline(statement, exit.0);
    let (line, column) = match position {
        Some((1, column)) => (place.line, place.column + column),
        Some((line, column)) => (place.line + line - 1, column + 1),
        None => (place.line, place.column),
    };
    if let Some(file) = place.file {
        let _ = write!(text, "\n  --> {file}:{line}:{column}");
    }
    if let Some(span) = span {
        text += &excerpt(statement, span, line);
    }
    error.notes().iter().fold(text, |text, note| format!("{text}\n  = {note}"))
}

/// The line that the span starts in, with carets below the span.
pub fn excerpt(statement: &str, span: Span, line: usize) -> String {
    let (before, after) = statement.split_at(span.start as usize);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.lines().next().unwrap_or_default();
    let before = &before[before.char_indices().rev().nth(REACH).map_or(0, |(at, _)| at)..];
    let after = &after[..after.char_indices().nth(REACH).map_or(after.len(), |(at, _)| at)];
    let marked = &after[..span.range().len().min(after.len())];
    let shown = format!("{before}{after}").replace(char::is_control, " ");
    let (margin, indent) = (" ".repeat(line.to_string().len()), " ".repeat(width(before)));
    format!("\n  {line} | {shown}\n  {margin} | {indent}{}", "^".repeat(width(marked).max(1)))
}

fn width(text: &str) -> usize {
    text.chars().map(|c| unicode_width::UnicodeWidthChar::width(c).unwrap_or(1)).sum()
}
