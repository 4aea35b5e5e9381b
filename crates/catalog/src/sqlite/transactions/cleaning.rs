//! Where a table has files that no snapshot needs.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::params;
use skep_base::Result;

use super::{last_commit, lease, sequences};
use crate::sqlite::{SqliteCatalog, execute};
use crate::{Table, ValidWrites, WriteKind};

/// What there is to clean up in one table.
pub struct Chores {
    /// The oldest snapshot that anybody has or can still get. What it doesn't need, nobody does.
    pub oldest: ValidWrites,
    /// Relative to the table's, each with whether it has been overwritten.
    pub folders: BTreeMap<String, bool>,
    sequence: i64,
    horizon: i64,
    /// Those that everybody sees as committed, and the aborted ones that can write no more.
    transactions: Vec<i64>,
}

impl SqliteCatalog {
    pub fn chores(&self, table: &Table) -> Result<Option<Chores>> {
        self.reap()?;
        let horizon = self.read(|db| {
            let now = last_commit(db)?;
            Ok(lease::oldest(&self.leases()?)?.map_or(now, |oldest| oldest.min(now)))
        })?;
        self.read(|db| {
            let Some(sequence) = self.find_sequence(db, table)? else { return Ok(None) };
            let mut statement = db.prepare_cached(
                "SELECT DISTINCT id, folder, aborted OR kind >= ?3, kind = ?3 AND NOT aborted
                 FROM writes JOIN transactions ON id = transaction_id
                 LEFT JOIN touches USING (sequence, transaction_id)
                 WHERE sequence = ?1 AND (committed <= ?2 OR aborted AND lease IS NULL)
                   AND NOT (strayed AND folder IS NULL)",
            )?;
            let mut rows = statement.query([sequence, horizon, WriteKind::Overwrite as i64])?;
            let (mut transactions, mut folders) = (BTreeSet::new(), BTreeMap::new());
            while let Some(row) = rows.next()? {
                transactions.insert(row.get::<_, i64>(0)?);
                if let (Some(folder), Some(true)) = (row.get(1)?, row.get(2)?) {
                    *folders.entry(self.home.expand(folder)).or_default() |= row.get::<_, bool>(3)?;
                }
            }
            let oldest = sequences::valid_writes(db, sequence, horizon, None)?;
            let transactions = Vec::from_iter(transactions);
            Ok((!transactions.is_empty()).then_some(Chores { oldest, folders, sequence, horizon, transactions }))
        })
    }

    /// Forgets the transactions whose folders have been cleaned.
    pub fn finish_chores(&self, Chores { sequence, horizon, transactions, .. }: Chores) -> Result<()> {
        self.write(|db| {
            let (_, changed, rewritten) = sequences::history(db, sequence, horizon)?;
            let sql = "UPDATE sequences SET changed = ?, rewritten = ? WHERE id = ?";
            execute(db, sql, params![changed, rewritten, sequence])?;
            for id in transactions {
                execute(db, "DELETE FROM touches WHERE sequence = ? AND transaction_id = ?", [sequence, id])?;
                execute(
                    db,
                    "DELETE FROM writes WHERE sequence = ? AND transaction_id = ? AND NOT strayed",
                    [sequence, id],
                )?;
            }
            sequences::forget_idle_transactions(db)
        })
    }
}
