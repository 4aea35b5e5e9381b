//! Sessions that compile statements and follow their DDL, but touch no file, store or program.

mod draft;
mod estate;
mod statement;

use std::path::Path;
use std::sync::Arc;

use skep_analyzer::traps::GUESS_FUNCTIONS;
use skep_base::{Error, Result, codes};
use skep_catalog::{SessionCatalog, SqliteCatalog, TableName};
use skep_storage::NOWHERE;
use skep_syntax::ast::Statement;

use crate::{Command, Config, Session, hooks};
use draft::Draft;
pub use estate::{Definitions, Estate, ScriptId};
pub use skep_analyzer::traps::Trap;

const UNKNOWN_COLUMNS: &str = "The columns of a table are not known";
const UNKNOWN_TYPE: &str = "The type of a missing function is not known";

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
    /// Whether the compiler got to its end, if only by guessing at a function or a format.
    pub is_compiled: bool,
    /// Why not all of it could be checked.
    pub doubt: Option<&'static str>,
    /// Whether some of its types are guesses.
    is_guess: bool,
}

impl From<Error> for Verdict {
    fn from(error: Error) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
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
        // The sandbox passes over such a `set`, but a run would not.
        if let (Command::Set, Some((key, value))) = (command, arguments.split_once('=')) {
            let value = self.session.config.substitute(value)?;
            if !value.contains("${") {
                hooks::check_classes(key.trim().trim_start_matches("hiveconf:"), &value).map_err(Error::lacking)?;
            }
        }
        match command {
            Command::Set | Command::Reset => self.session.command(command, arguments, &mut std::io::sink()),
            _ => Ok(()),
        }
    }

    /// After a failure, the session is left as near as can be to what success would have made of it.
    pub async fn check(&mut self, statement: &Statement) -> Verdict {
        let first = self.attempt(statement, Verdict::default()).await;
        let may_be_function = |error: &Error| error.is_lacking() || error.code() == Some(codes::INVALID_FUNCTION);
        if first.is_compiled || !first.errors.iter().any(may_be_function) {
            return first;
        }
        self.set_guessing(true);
        let mut verdict = self.attempt(statement, Verdict { is_guess: true, ..Verdict::default() }).await;
        self.set_guessing(false);
        if !verdict.errors.iter().any(|error| error.message() == first.errors[0].message()) {
            verdict.errors.extend(first.errors);
        }
        verdict
    }

    async fn attempt(&mut self, statement: &Statement, mut verdict: Verdict) -> Verdict {
        self.draft.take_met_unknown();
        let outcome = self.compile(statement, &mut verdict).await;
        let met_unknown = self.draft.take_met_unknown();
        verdict.is_compiled = outcome.is_ok();
        match outcome {
            Ok(()) => {}
            // Which partitions there will be depends on the data.
            Err(error) if error.code() == Some(codes::PARTITION_NOT_FOUND) => verdict.is_compiled = true,
            Err(error) if error.code() == Some(codes::TABLE_NOT_FOUND) && met_unknown => {
                verdict.doubt = Some(UNKNOWN_COLUMNS);
            }
            Err(error) if verdict.is_guess && !error.is_lacking() && !is_about_a_name(&error) => {
                verdict.doubt = Some(UNKNOWN_TYPE);
            }
            Err(error) => verdict.errors.push(error),
        }
        if verdict.is_guess {
            verdict.traps.retain(|(trap, _)| !trap.is_about_values());
        }
        verdict
    }

    /// Does `work` with stand-ins for the functions that skep lacks.
    pub fn guessing<T>(&mut self, work: impl FnOnce(&Session) -> T) -> T {
        self.set_guessing(true);
        let result = work(&self.session);
        self.set_guessing(false);
        result
    }

    fn set_guessing(&mut self, is_on: bool) {
        let mut settings = self.session.settings().clone();
        if is_on {
            settings.set(GUESS_FUNCTIONS, "true")
        } else {
            settings.unset(GUESS_FUNCTIONS)
        }
        self.session.config.restore(settings);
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

/// No other value or type would mend such an error.
pub fn is_about_a_name(error: &Error) -> bool {
    use codes::{DATABASE_NOT_FOUND, INVALID_COLUMN, INVALID_FUNCTION, INVALID_TABLE_OR_COLUMN, TABLE_NOT_FOUND};
    matches!(
        error.code(),
        Some(TABLE_NOT_FOUND | DATABASE_NOT_FOUND | INVALID_FUNCTION | INVALID_COLUMN | INVALID_TABLE_OR_COLUMN)
    )
}

impl Session {
    pub(crate) fn is_dry_run(&self) -> bool {
        self.settings().sandbox() == Some(NOWHERE)
    }
}
