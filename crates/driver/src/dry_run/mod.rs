//! Sessions that compile statements and follow their DDL, but touch no file, store or program.

mod draft;
mod estate;
mod statement;

use std::path::Path;
use std::sync::Arc;

use skep_base::{Error, Result, codes};
use skep_catalog::{SessionCatalog, SqliteCatalog, TableName};
use skep_storage::NOWHERE;
use skep_syntax::ast::Statement;

use crate::{Command, Config, Session};
use draft::Draft;
pub use estate::{Definitions, Estate, ScriptId};
pub use skep_analyzer::traps::Trap;

/// One script's session, among the others of an [`Estate`].
pub struct DryRun {
    session: Session,
    draft: Arc<Draft>,
}

/// What compiling a statement has brought to light.
#[derive(Default)]
pub struct Verdict {
    pub errors: Vec<Error>,
    pub traps: Vec<(Trap, Error)>,
    /// Whether it was passed over, for needing a table whose columns can't be known.
    pub is_unchecked: bool,
}

impl DryRun {
    pub fn new(config: &Config, estate: Arc<Estate>, script: ScriptId) -> Result<Self> {
        let mut session = Session::new(config.sandboxed(Path::new(NOWHERE), false)?, |_| {});
        let draft = Arc::new(Draft::new(estate, script));
        session.metastore = Arc::new(SqliteCatalog::in_memory());
        session.end_transaction();
        session.catalog = Arc::new(SessionCatalog::new(draft.clone())).into();
        Ok(Self { session, draft })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Settings and variables are followed. The other commands are about files.
    pub fn command(&mut self, command: Command, arguments: &str) -> Result<()> {
        match command {
            Command::Set | Command::Reset => self.session.command(command, arguments, &mut std::io::sink()),
            _ => Ok(()),
        }
    }

    /// After a failure, the session is left as near as can be to what success would have made of it.
    pub async fn check(&mut self, statement: &Statement) -> Verdict {
        let mut verdict = Verdict::default();
        self.draft.take_met_unknown();
        let outcome = self.compile(statement, &mut verdict).await;
        let met_unknown = self.draft.take_met_unknown();
        match outcome {
            // Which partitions there will be depends on the data.
            Err(error) if error.code() == Some(codes::PARTITION_NOT_FOUND) => {}
            Err(error) if error.code() == Some(codes::TABLE_NOT_FOUND) && met_unknown => verdict.is_unchecked = true,
            outcome => verdict.errors.extend(outcome.err()),
        }
        verdict
    }

    /// Keeps the later uses of a table quiet, when the statement that creates it can't even be parsed.
    pub fn give_up_on(&self, database: Option<&str>, table: &str) {
        self.draft.give_up_on(&TableName::new(database.unwrap_or(self.session.database()), table), false);
    }

    /// What the script has defined, and what it has taken from the others.
    pub fn finish(self) -> Definitions {
        self.draft.definitions()
    }
}

impl Session {
    pub(crate) fn is_dry_run(&self) -> bool {
        self.settings().sandbox() == Some(NOWHERE)
    }
}
