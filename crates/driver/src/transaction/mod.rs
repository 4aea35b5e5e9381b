//! Every statement runs in a transaction: its own, or the one that START TRANSACTION has opened.

mod show;

use std::sync::Arc;

use skep_base::{Code, Error, Result};
use skep_catalog::{Table, Transaction, WRITE_CONFLICT};
use skep_syntax::ast::{Ddl, Statement, TransactionStatement};

use crate::{Outcome, Session, data, ddl};

const NOT_IN_TRANSACTION: Code = Code::new(20007, "Operation is not allowed in a transaction:");
const NO_TRANSACTION: Code = Code::new(20008, "Operation is not allowed without an active transaction:");

/// A transaction that spans statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Explicit {
    ReadWrite,
    ReadOnly,
    /// A write has not finished, so only ROLLBACK is left.
    Failed,
}

pub(crate) async fn execute(statement: &Statement, session: &mut Session) -> Result<Outcome> {
    if let Statement::Transaction(statement) = statement {
        return control(statement, session);
    }
    ddl::catch_up(session)?;
    let Some(mode) = session.explicit else { return alone(statement, session).await };
    let writes = matches!(statement, Statement::Insert(_) | Statement::Modify(_));
    if mode == Explicit::Failed {
        return Err(failed().note("ROLLBACK ends it"));
    } else if writes && mode == Explicit::ReadOnly {
        return Err(Error::coded(NOT_IN_TRANSACTION, "the transaction is READ ONLY"));
    } else if !writes && !only_reads(statement) {
        return Err(Error::coded(
            NOT_IN_TRANSACTION,
            "only queries, INSERT, UPDATE, DELETE and MERGE can be rolled back",
        ));
    }
    if writes {
        // It stays so if the statement is cancelled.
        session.explicit = Some(Explicit::Failed);
    }
    let outcome = session.dispatch(statement).await?;
    session.explicit = Some(mode);
    Ok(outcome)
}

fn only_reads(statement: &Statement) -> bool {
    match statement {
        Statement::Ddl(ddl) => matches!(**ddl, Ddl::Show(_) | Ddl::Describe(_) | Ddl::Use(_)),
        Statement::Query(_) | Statement::Explain { .. } | Statement::Prepare { .. } | Statement::Execute(_) => true,
        _ => false,
    }
}

fn failed() -> Error {
    Error::execution("A statement of the transaction has failed, so none of its writes is kept")
}

/// A statement that loses to another writer starts again, on a new snapshot.
async fn alone(statement: &Statement, session: &mut Session) -> Result<Outcome> {
    // The last statement may have been cancelled.
    session.end_transaction();
    let mut retries = session.settings().int("hive.txn.max.retrysnapshot.count");
    loop {
        let outcome = session.dispatch(statement).await;
        let outcome = outcome.and_then(|outcome| session.commit_statement().map(|()| outcome));
        session.end_transaction();
        match outcome {
            Err(error) if error.code() == Some(WRITE_CONFLICT) && retries > 0 => retries -= 1,
            outcome => return outcome,
        }
    }
}

pub(crate) fn control(statement: &TransactionStatement, session: &mut Session) -> Result<Outcome> {
    match (statement, session.explicit) {
        (TransactionStatement::Start { .. }, Some(_)) => {
            return Err(Error::coded(NOT_IN_TRANSACTION, "START TRANSACTION"));
        }
        (TransactionStatement::Start { read_only }, None) => {
            session.end_transaction();
            session.transaction.id()?;
            session.explicit = Some(if *read_only { Explicit::ReadOnly } else { Explicit::ReadWrite });
        }
        (TransactionStatement::Commit, None) => return Err(Error::coded(NO_TRANSACTION, "COMMIT")),
        (TransactionStatement::Rollback, None) => return Err(Error::coded(NO_TRANSACTION, "ROLLBACK")),
        (TransactionStatement::Commit, Some(mode)) => {
            let outcome = if mode == Explicit::Failed { Err(failed()) } else { session.transaction.commit() };
            session.end_transaction();
            outcome?;
        }
        (TransactionStatement::Rollback, Some(_)) => session.end_transaction(),
        (TransactionStatement::Abort(ids), _) => session.own_metastore()?.abort(ids)?,
        (TransactionStatement::ShowTransactions, _) => return show::transactions(session),
        (TransactionStatement::ShowLocks(subject), _) => return show::locks(subject, session),
        (TransactionStatement::ShowCompactions { subject, filter }, _) => {
            return show::compactions(subject, filter, session);
        }
    }
    Ok(Outcome::none())
}

impl Session {
    pub(crate) fn new_transaction(&self) -> Arc<Transaction> {
        Arc::new(Transaction::new(self.metastore.clone(), self.user()))
    }

    /// Whether START TRANSACTION is in force.
    pub fn in_transaction(&self) -> bool {
        self.explicit.is_some()
    }

    pub(crate) fn check_may_write(&self, table: &Table) -> Result<()> {
        if self.in_transaction() && !table.is_transactional() {
            let detail = format!("{} is not transactional, so a write to it can't be rolled back", table.name);
            return Err(Error::coded(NOT_IN_TRANSACTION, detail));
        }
        Ok(())
    }

    /// Commits what the statement has written, unless it is part of a longer transaction.
    pub(crate) fn commit_statement(&self) -> Result<()> {
        // The rows of a query are still to come, and need its snapshot.
        if self.in_transaction() || self.transaction.written().is_empty() { Ok(()) } else { self.transaction.commit() }
    }

    /// Rolls back what has not been committed, and tidies the tables that were written.
    pub(crate) fn end_transaction(&mut self) {
        let next = self.new_transaction();
        let ended = std::mem::replace(&mut self.transaction, next);
        let written = ended.written();
        if self.explicit.take().is_some() || !written.is_empty() {
            ended.roll_back();
        }
        for table in written {
            if let Err(error) = data::tidy(&table, self) {
                self.warn(format_args!("Cannot compact or clean {}: {error}", table.name));
            }
        }
    }

    /// The embedded metastore, for a statement about all transactions.
    fn own_metastore(&self) -> Result<&skep_catalog::SqliteCatalog> {
        match skep_catalog::RemoteOptions::from_settings(self.settings(), self.user())? {
            Some(_) => Err(Error::unsupported("Managing the transactions of a remote metastore")),
            None => Ok(&self.metastore),
        }
    }
}
