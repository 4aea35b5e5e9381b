//! Snapshot isolation among the processes that share an embedded metastore.
//!
//! Commits are numbered, and a snapshot is one such number, whichever tables it is used for. A transaction notes each
//! folder before it puts files there. That tells which of two writers must give way, and where there is something to
//! clean up.

mod cleaning;
mod lease;
mod listing;
pub(super) mod sequences;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::{Mutex, MutexGuard};
use rusqlite::{Connection, OptionalExtension, params};
use skep_base::{Code, Error, Result};

pub use self::cleaning::Chores;
use self::lease::Lease;
use super::{SqliteCatalog, Stored, execute};
use crate::{Table, TableName, TableVersion, ValidWrites, WriteKind};

/// The error of the second of two writers to commit. Its work can be tried again.
pub const WRITE_CONFLICT: Code = Code::new(20_100, "Write conflict:");

/// Nothing is opened until it is first used. Dropping it rolls it back.
pub struct Transaction {
    metastore: Arc<SqliteCatalog>,
    user: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The last commit that it sees.
    snapshot: Option<(i64, Lease)>,
    /// Only a transaction that writes, or was started by name, has one.
    id: Option<i64>,
    written: Vec<WrittenTable>,
}

#[derive(Clone, Debug)]
pub struct WrittenTable {
    pub name: TableName,
    /// Relative to the table's.
    pub folders: Vec<String>,
}

impl Transaction {
    pub fn new(metastore: Arc<SqliteCatalog>, user: &str) -> Self {
        Self { metastore, user: user.to_owned(), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Takes the snapshot, unless that has been done.
    pub fn begin(&self) -> Result<()> {
        self.snapshot(&mut self.state()).map(drop)
    }

    fn snapshot<'s>(&self, state: &'s mut State) -> Result<&'s (i64, Lease)> {
        let snapshot = match state.snapshot.take() {
            Some(snapshot) => snapshot,
            None => {
                // A cleaner that misses the lease has read the clock before our second look at it.
                let lease = self.metastore.read(|db| Ok(Lease::take(&self.metastore.leases()?, last_commit(db)?)?))?;
                (self.metastore.read(last_commit)?, lease)
            }
        };
        Ok(state.snapshot.insert(snapshot))
    }

    /// Its id. From the first call on, others can see it and abort it.
    pub fn id(&self) -> Result<i64> {
        let mut state = self.state();
        if let Some(id) = state.id {
            return Ok(id);
        }
        let (_, lease) = self.snapshot(&mut state)?;
        let id = self.metastore.write(|db| {
            let id = number(db, "UPDATE clock SET transactions = transactions + 1 RETURNING transactions", [])?;
            let sql = "INSERT INTO transactions (id, lease, user, started) VALUES (?, ?, ?, ?)";
            execute(db, sql, params![id, lease.name, self.user, now_in_milliseconds()]).map(|_| id)
        })?;
        Ok(*state.id.insert(id))
    }

    /// `None` for a table whose sequence has not been started.
    pub fn valid_writes(&self, table: &Table) -> Result<Option<ValidWrites>> {
        let mut state = self.state();
        let (commit, own) = (self.snapshot(&mut state)?.0, state.id);
        self.metastore.read(|db| {
            own.map_or(Ok(()), |id| check_open(db, id))?;
            let sequence = self.metastore.find_sequence(db, table)?;
            sequence.map(|sequence| sequences::valid_writes(db, sequence, commit, own)).transpose()
        })
    }

    /// `None` for a table that this transaction has written, since nobody else can see those rows.
    pub fn version(&self, table: &Table) -> Result<Option<TableVersion>> {
        let mut state = self.state();
        let commit = self.snapshot(&mut state)?.0;
        if state.id.is_some() && state.written.iter().any(|written| written.name == table.name) {
            return Ok(None);
        }
        self.metastore.read(|db| sequences::version(db, self.metastore.sequence_of(db, table)?, commit).map(Some))
    }

    /// Starts the table's sequence after the ids in its folders, which are taken as committed.
    pub fn start_sequence(&self, table: &Table, last_write: i64, last_transaction: i64) -> Result<()> {
        let location = self.metastore.home.shorten(&table.storage.location);
        self.metastore.write(|db| sequences::start(db, &location, last_write, last_transaction))
    }

    /// Like [`Self::start_sequence`], for folders that have been added to a table in use.
    pub fn adopt(&self, table: &Table, last_write: i64, last_transaction: i64) -> Result<()> {
        self.metastore.write(|db| {
            execute(db, "UPDATE clock SET transactions = max(transactions, ?)", [last_transaction])?;
            let sql = "UPDATE sequences SET last_write = max(last_write, ?), generation = generation + 1 WHERE id = ?";
            execute(db, sql, [last_write, self.metastore.sequence_of(db, table)?]).map(drop)
        })
    }

    /// The table's next write id.
    pub fn new_write(&self, table: &Table) -> Result<i64> {
        self.join(table, |db, sequence, id| {
            let sql = "UPDATE sequences SET last_write = last_write + 1 WHERE id = ? RETURNING last_write";
            let write = number(db, sql, [sequence])?;
            add_write(db, sequence, id, Some(write), table).map(|()| write)
        })
    }

    /// Says what it is about to do in `folders`, which are relative to the table's.
    pub fn touch(&self, table: &Table, folders: &[String], kind: WriteKind) -> Result<()> {
        self.join(table, |db, sequence, id| {
            if kind == WriteKind::Compact
                && number(db, "SELECT count(*) FROM writes WHERE transaction_id = ?", [id])? == 0
            {
                add_write(db, sequence, id, None, table)?;
            }
            let sql = "INSERT OR IGNORE INTO touches VALUES (?, ?, ?, ?)";
            let mut folders = folders.iter().map(|folder| self.metastore.home.shorten(folder));
            folders.try_for_each(|folder| execute(db, sql, params![sequence, folder, id, kind as u8]).map(drop))
        })?;
        if let Some(written) = self.state().written.iter_mut().find(|written| written.name == table.name) {
            written.folders.extend_from_slice(folders);
        }
        Ok(())
    }

    /// Runs `work` on the table's sequence and this transaction's id.
    fn join<T>(&self, table: &Table, work: impl FnOnce(&Connection, i64, i64) -> Stored<T>) -> Result<T> {
        let id = self.id()?;
        let written = &mut self.state().written;
        if !written.iter().any(|written| written.name == table.name) {
            written.push(WrittenTable { name: table.name.clone(), folders: Vec::new() });
        }
        self.metastore
            .write(|db| check_open(db, id).and_then(|()| work(db, self.metastore.sequence_of(db, table)?, id)))
    }

    /// Makes its writes visible, all at once, or else rolls back. If it is used again, it takes a new snapshot.
    pub fn commit(&self) -> Result<()> {
        let mut state = self.state();
        if let (Some(id), Some((snapshot, _))) = (state.id, &state.snapshot) {
            let outcome = self.metastore.write(|db| {
                check_open(db, id)?;
                check_conflicts(db, id, *snapshot)?;
                let commit = number(db, "UPDATE clock SET commits = commits + 1 RETURNING commits", [])?;
                execute(db, "UPDATE transactions SET committed = ?, lease = NULL WHERE id = ?", [commit, id])?;
                sequences::forget_idle_transactions(db)
            });
            if outcome.is_err() {
                drop(state);
                self.roll_back();
                return outcome;
            }
        }
        (state.id, state.snapshot) = (None, None);
        Ok(())
    }

    /// It can't fail: a transaction without its lease is as good as aborted.
    pub fn roll_back(&self) {
        let mut state = self.state();
        if let Some(id) = state.id.take() {
            let _ = self.metastore.write(|db| bury(db, id).and_then(|()| sequences::forget_idle_transactions(db)));
        }
        state.snapshot = None;
    }

    /// The tables that it has written or begun to write, whether or not it has committed.
    pub fn written(&self) -> Vec<WrittenTable> {
        self.state().written.clone()
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.roll_back();
    }
}

impl SqliteCatalog {
    /// ABORT TRANSACTIONS. Their sessions find out when they next read, write or commit.
    pub fn abort(&self, ids: &[i64]) -> Result<()> {
        self.write(|db| {
            for id in ids {
                if execute(db, "UPDATE transactions SET aborted = 1 WHERE id = ? AND committed IS NULL", [id])? == 0 {
                    return Err(Error::execution(format_args!("No such transaction is open: {id}")).into());
                }
            }
            Ok(())
        })
    }

    /// Forgets the write ids of a temporary table. Those of any other go when it is dropped.
    pub fn forget_writes(&self, table: &Table) -> Result<()> {
        self.write(|db| sequences::forget(db, &self.home.shorten(&table.storage.location)))
    }

    fn find_sequence(&self, db: &Connection, table: &Table) -> Stored<Option<i64>> {
        sequences::find(db, &self.home.shorten(&table.storage.location))
    }

    fn sequence_of(&self, db: &Connection, table: &Table) -> Stored<i64> {
        let gone =
            || Error::execution(format_args!("{} was moved or dropped while the statement was running", table.name));
        Ok(self.find_sequence(db, table)?.ok_or_else(gone)?)
    }

    fn leases(&self) -> Stored<PathBuf> {
        Ok(self.path.as_ref().ok_or("a metastore in memory has no transactions")?.with_extension("snapshots"))
    }

    /// Aborts the transactions whose processes have died.
    fn reap(&self) -> Result<()> {
        let dead = self.read(|db| {
            let (leases, mut dead) = (self.leases()?, Vec::new());
            let mut statement = db.prepare_cached("SELECT id, lease FROM transactions WHERE lease IS NOT NULL")?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                if !lease::is_held(&leases, row.get_ref(1)?.as_str()?)? {
                    dead.push(row.get::<_, i64>(0)?);
                }
            }
            Ok(dead)
        })?;
        if dead.is_empty() {
            return Ok(());
        }
        self.write(|db| {
            dead.iter().try_for_each(|id| bury(db, *id)).and_then(|()| sequences::forget_idle_transactions(db))
        })
    }
}

/// Aborts a transaction, unless it has committed meanwhile, and notes that it will write no more files.
fn bury(db: &Connection, id: i64) -> Stored<()> {
    execute(db, "UPDATE transactions SET aborted = 1, lease = NULL WHERE id = ? AND committed IS NULL", [id]).map(drop)
}

fn add_write(db: &Connection, sequence: i64, id: i64, write: Option<i64>, table: &Table) -> Stored<()> {
    let sql = "INSERT INTO writes (sequence, transaction_id, write_id, database, name) VALUES (?, ?, ?, ?, ?)";
    execute(db, sql, params![sequence, id, write, table.name.database, table.name.name]).map(drop)
}

fn check_open(db: &Connection, id: i64) -> Stored<()> {
    let mut statement = db.prepare_cached("SELECT aborted FROM transactions WHERE id = ?")?;
    if statement.query_row([id], |row| row.get(0)).optional()? == Some(false) {
        return Ok(());
    }
    let error = Error::execution(format_args!("Transaction {id} has been aborted"));
    Err(error.note("ABORT TRANSACTIONS does that, and so does dropping or moving what it has written").into())
}

fn check_conflicts(db: &Connection, id: i64, snapshot: i64) -> Stored<()> {
    let mut statement = db.prepare_cached(
        "SELECT ours.kind, theirs.kind, other.id, folder,
                (SELECT database || '.' || name FROM writes WHERE transaction_id = ?1 AND sequence = ours.sequence)
         FROM touches ours JOIN touches theirs USING (sequence, folder)
         JOIN transactions other ON other.id = theirs.transaction_id
         WHERE ours.transaction_id = ?1 AND other.committed > ?2",
    )?;
    let mut rows = statement.query([id, snapshot])?;
    while let Some(row) = rows.next()? {
        if write_kind(row.get(0)?)?.conflicts_with(write_kind(row.get(1)?)?) {
            let (other, folder, table): (i64, String, String) = (row.get(2)?, row.get(3)?, row.get(4)?);
            let place = if folder.is_empty() { table } else { format!("{table}/{folder}") };
            let detail = format!("transaction {id} is rolled back, since transaction {other} has changed {place} too");
            return Err(Error::coded(WRITE_CONFLICT, detail).into());
        }
    }
    Ok(())
}

fn write_kind(number: u8) -> Stored<WriteKind> {
    Ok(*WriteKind::ALL.get(usize::from(number)).ok_or("it has an unknown kind of write")?)
}

fn last_commit(db: &Connection) -> Stored<i64> {
    number(db, "SELECT commits FROM clock", [])
}

fn number(db: &Connection, sql: &str, params: impl rusqlite::Params) -> Stored<i64> {
    Ok(db.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
}

pub fn now_in_milliseconds() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}
