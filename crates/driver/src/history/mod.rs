//! The record of statements: `sys.query_history`, and Hive's file for a session.

mod queries;
mod session_file;

use std::path::PathBuf;

use skep_base::Result;

use crate::Session;
use crate::hooks::Event;
use queries::QueryLog;

/// Where one statement is to be recorded.
pub(crate) struct History {
    queries: Option<QueryLog>,
    session_file: Option<PathBuf>,
}

impl History {
    pub fn of(session: &Session) -> Self {
        let settings = session.settings();
        let is_recorded = match settings.text("skep.history").to_lowercase().as_str() {
            "server" => session.config().is_authenticated(),
            choice => choice == "true",
        };
        Self {
            queries: is_recorded.then(|| QueryLog::of(session)),
            session_file: settings.flag("hive.session.history.enabled").then(|| session_file::path(session)),
        }
    }

    pub fn is_on(&self) -> bool {
        self.queries.is_some() || self.session_file.is_some()
    }

    pub fn begin(&self, event: &Event) -> Result<()> {
        self.session_file.iter().try_for_each(|file| session_file::begin(file, event))
    }

    pub fn end(&self, event: &Event) -> Result<()> {
        let in_table = self.queries.iter().try_for_each(|log| log.add(event));
        let in_file = self.session_file.iter().try_for_each(|file| session_file::end(file, event));
        in_table.and(in_file).map_err(|error| error.context("The statement is not in the history"))
    }
}
