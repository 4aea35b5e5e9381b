//! What SHOW TRANSACTIONS, SHOW LOCKS and SHOW COMPACTIONS tell.

use rusqlite::{Connection, params};
use skep_base::Result;

use super::{number, write_kind};
use crate::sqlite::{SqliteCatalog, Stored, execute};
use crate::{Compaction, CompactionState, Table, TableName, TableWrite, TransactionInfo, WriteKind};

/// How many compactions are remembered.
const HISTORY: i64 = 1000;

impl SqliteCatalog {
    pub fn transactions(&self) -> Result<Vec<TransactionInfo>> {
        self.reap()?;
        self.read(|db| {
            let mut statement = db.prepare_cached(
                "SELECT id, aborted, user, started FROM transactions WHERE committed IS NULL
                 AND (lease IS NOT NULL OR id IN (SELECT transaction_id FROM touches)) ORDER BY id",
            )?;
            let rows = statement.query_and_then([], |row| {
                let (id, aborted, user, started) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
                Ok(TransactionInfo { id, aborted, user, started, tables: tables_of(db, id)? })
            })?;
            rows.collect()
        })
    }

    /// Whether a compaction of the folder is under way.
    pub fn is_compacting(&self, table: &Table, folder: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM sequences JOIN touches ON sequence = sequences.id
                   JOIN transactions ON transactions.id = transaction_id
                   WHERE location = ? AND folder = ? AND kind = ? AND committed IS NULL AND NOT aborted";
        let (location, folder) = (self.home.shorten(&table.storage.location), self.home.shorten(folder));
        self.read(|db| Ok(number(db, sql, params![location, folder, WriteKind::Compact as u8])? > 0))
    }

    /// Adds or replaces the record of the compaction that `transaction` runs.
    pub fn record_compaction(&self, transaction: i64, compaction: &Compaction) -> Result<()> {
        self.write(|db| {
            let sql =
                "INSERT INTO compactions (transaction_id, body) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2";
            execute(db, sql, params![transaction, serde_json::to_string(compaction)?])?;
            execute(db, "DELETE FROM compactions WHERE id <= (SELECT max(id) FROM compactions) - ?", [HISTORY])
                .map(drop)
        })
    }

    /// With their ids, oldest first.
    pub fn compactions(&self) -> Result<Vec<(i64, Compaction, CompactionState)>> {
        self.reap()?;
        self.read(|db| {
            let mut statement = db.prepare_cached(
                "SELECT compactions.id, body, lease IS NOT NULL, committed IS NOT NULL FROM compactions
                 LEFT JOIN transactions ON transactions.id = transaction_id ORDER BY 1",
            )?;
            let rows = statement.query_and_then([], |row| {
                let compaction: Compaction = serde_json::from_str(row.get_ref(1)?.as_str()?)?;
                let state = match (row.get(2)?, row.get(3)?) {
                    (true, _) => CompactionState::Working,
                    (_, true) => CompactionState::ReadyForCleaning,
                    _ if compaction.duration.is_some() && compaction.error.is_none() => CompactionState::Succeeded,
                    _ => CompactionState::Failed,
                };
                Ok((row.get(0)?, compaction, state))
            })?;
            rows.collect()
        })
    }
}

fn tables_of(db: &Connection, id: i64) -> Stored<Vec<TableWrite>> {
    let mut tables = db.prepare_cached(
        "SELECT DISTINCT database, name, sequence FROM writes WHERE transaction_id = ? ORDER BY 1, 2",
    )?;
    let mut folders =
        db.prepare_cached("SELECT folder, kind FROM touches WHERE transaction_id = ? AND sequence = ? ORDER BY 1, 2")?;
    let rows = tables.query_and_then([id], |row| {
        let folders = folders.query_and_then([id, row.get(2)?], |row| Ok((row.get(0)?, write_kind(row.get(1)?)?)))?;
        let table = TableName { database: row.get(0)?, name: row.get(1)? };
        Ok(TableWrite { table, folders: folders.collect::<Stored<_>>()? })
    })?;
    rows.collect()
}
