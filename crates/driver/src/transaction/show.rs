//! SHOW TRANSACTIONS, SHOW LOCKS and SHOW COMPACTIONS. As in Hive's command line, the first row is a heading.

use std::collections::BTreeSet;

use skep_base::Result;
use skep_catalog::{
    Compaction, CompactionState, TableName, TableWrite, TransactionInfo, WriteKind, WrittenTable, now_in_milliseconds,
    partition_name,
};
use skep_syntax::ast::{CompactionFilter, Subject};

use crate::ddl::Context;
use crate::ddl::partition::Spec;
use crate::{Outcome, Session, data};

/// All processes that share an embedded metastore run on one machine.
const HOST: &str = "localhost";
const NOTHING: &str = " --- ";

pub fn transactions(session: &Session) -> Result<Outcome> {
    let columns = [
        ("txnid", "Transaction ID"),
        ("state", "Transaction State"),
        ("startedtime", "Started Time"),
        ("lastheartbeattime", "Last Heartbeat Time"),
        ("user", "User"),
        ("host", "Hostname"),
    ];
    let row = |TransactionInfo { id, aborted, user, started, .. }| {
        let (state, alive) = if aborted { ("ABORTED", started) } else { ("OPEN", now_in_milliseconds()) };
        [id.to_string(), state.into(), started.to_string(), alive.to_string(), user, HOST.into()]
    };
    Ok(listing(columns, session.own_metastore()?.transactions()?.into_iter().map(row)))
}

/// What open transactions have written. Readers hold no locks that a transaction waits for.
pub fn locks(subject: &Subject, session: &Session) -> Result<Outcome> {
    let columns = [
        ("lockid", "Lock ID"),
        ("database", "Database"),
        ("table", "Table"),
        ("partition", "Partition"),
        ("lock_state", "State"),
        ("blocked_by", "Blocked By"),
        ("lock_type", "Type"),
        ("transaction_id", "Transaction ID"),
        ("last_heartbeat", "Last Heartbeat"),
        ("acquired_at", "Acquired At"),
        ("user", "User"),
        ("hostname", "Hostname"),
    ];
    let (filter, mut rows) = (Filter::resolve(subject, session)?, Vec::new());
    for TransactionInfo { id, user, started, tables, .. } in
        session.own_metastore()?.transactions()?.into_iter().filter(|it| !it.aborted)
    {
        let mut locks = BTreeSet::new();
        for TableWrite { table, mut folders } in tables {
            if folders.is_empty() {
                folders.push((String::new(), WriteKind::Insert));
            }
            locks.extend(folders.into_iter().map(|(folder, kind)| (table.clone(), folder, lock_type(kind))));
        }
        for (number, (table, folder, kind)) in (1..).zip(locks).filter(|(_, it)| filter.matches(&it.0, &it.1)) {
            rows.push([
                format!("{id}.{number}"),
                table.database,
                table.name,
                if folder.is_empty() { "NULL".into() } else { folder },
                "ACQUIRED".into(),
                String::new(),
                kind.into(),
                id.to_string(),
                now_in_milliseconds().to_string(),
                started.to_string(),
                user.clone(),
                HOST.into(),
            ]);
        }
    }
    Ok(listing(columns, rows))
}

fn lock_type(kind: WriteKind) -> &'static str {
    match kind {
        WriteKind::Compact => "SHARED_READ",
        WriteKind::Insert => "SHARED_WRITE",
        WriteKind::Upsert | WriteKind::Delete | WriteKind::Overwrite => "EXCL_WRITE",
    }
}

pub fn compactions(subject: &Subject, wanted: &CompactionFilter, session: &Session) -> Result<Outcome> {
    let columns = [
        ("compactionid", "CompactionId"),
        ("dbname", "Database"),
        ("tabname", "Table"),
        ("partname", "Partition"),
        ("type", "Type"),
        ("state", "State"),
        ("starttime", "Start Time"),
        ("duration", "Duration(ms)"),
        ("errormessage", "Error message"),
        ("initiatorid", "Initiator"),
    ];
    let (filter, metastore) = (Filter::resolve(subject, session)?, session.own_metastore()?);
    // With no daemon, this is a good moment to see whether the readers have gone.
    let waiting = metastore.compactions()?.into_iter().filter(|it| it.2 == CompactionState::ReadyForCleaning);
    for name in waiting.map(|(_, compaction, _)| compaction.table).collect::<BTreeSet<_>>() {
        data::tidy(&WrittenTable { name, folders: Vec::new() }, session)?;
    }
    let mut compactions = metastore.compactions()?;
    compactions.retain(|(id, it, _)| {
        wanted.id.is_none_or(|wanted| wanted == *id)
            && filter.matches(&it.table, it.partition.as_deref().unwrap_or_default())
    });
    let row =
        |(id, Compaction { table, partition, major, automatic, started, duration, error }, state): (i64, _, _)| {
            let state = match state {
                CompactionState::Working => "working",
                CompactionState::ReadyForCleaning => "ready for cleaning",
                CompactionState::Succeeded => "succeeded",
                CompactionState::Failed => "failed",
            };
            [
                id.to_string(),
                table.database,
                table.name,
                partition.unwrap_or(NOTHING.into()),
                if major { "MAJOR" } else { "MINOR" }.into(),
                state.into(),
                started.to_string(),
                duration.map_or(NOTHING.into(), |duration| duration.to_string()),
                error.unwrap_or(NOTHING.into()),
                if automatic { "automatic" } else { "manual" }.into(),
            ]
        };
    let is =
        |wanted: &Option<String>, cell: &str| wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(cell));
    let rows = compactions.into_iter().map(row).filter(|row| is(&wanted.kind, &row[4]) && is(&wanted.state, &row[5]));
    Ok(listing(columns, rows.take(wanted.limit.unwrap_or(usize::MAX))))
}

/// Each column has a name and a title.
fn listing<const N: usize>(columns: [(&str, &str); N], rows: impl IntoIterator<Item = [String; N]>) -> Outcome {
    let rows = [columns.map(|(_, title)| title.to_owned())].into_iter().chain(rows);
    Outcome::text(&columns.map(|(name, _)| name), rows.map(|row| row.map(Some).into()).collect())
}

#[derive(Default)]
struct Filter {
    database: Option<String>,
    table: Option<String>,
    /// Each is `column=value`.
    partition: Vec<String>,
}

impl Filter {
    fn resolve(subject: &Subject, session: &Session) -> Result<Self> {
        let cx = &Context::new(session)?;
        Ok(match subject {
            Subject::Everything => Self::default(),
            Subject::Database(name) => {
                Self { database: Some(cx.catalog.require_database(&name.name)?.name), ..Self::default() }
            }
            Subject::Table(name, spec) => {
                let table = cx.table(name)?;
                let values = spec.as_ref().map(|spec| Spec::resolve(&table, spec, cx)).transpose()?;
                let values = table.partition_columns.iter().zip(values.map(|spec| spec.values).unwrap_or_default());
                let partition = values
                    .filter_map(|(column, value)| Some(partition_name::format([&*column.name], &[value?])))
                    .collect();
                Self { database: Some(table.name.database), table: Some(table.name.name), partition }
            }
        })
    }

    fn matches(&self, table: &TableName, partition: &str) -> bool {
        self.database.as_ref().is_none_or(|database| *database == table.database)
            && self.table.as_ref().is_none_or(|name| *name == table.name)
            && self.partition.iter().all(|wanted| partition.split('/').any(|part| part == wanted))
    }
}
