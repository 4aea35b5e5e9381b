//! The metastore's own tables, and how an older file is brought up to date.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use self::Migration::{Code, Sql};
use super::Stored;
use super::home::Home;

enum Migration {
    Sql(&'static str),
    Code(fn(&Home, &Connection) -> Stored<()>),
}

/// The version of a file is the number of these that it has had. Add to the end, and never edit one.
///
/// A row keeps what is searched for in columns, and the rest of the model as JSON in `body`.
const MIGRATIONS: &[Migration] = &[
    Sql(r#"
    CREATE TABLE databases (name TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE functions (
        database TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (database, name)
    ) WITHOUT ROWID;
    CREATE TABLE tables (
        id INTEGER PRIMARY KEY, database TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
        location TEXT NOT NULL, has_foreign_keys INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (database, name)
    );
    CREATE INDEX tables_by_location ON tables (location);
    CREATE INDEX tables_with_foreign_keys ON tables (id) WHERE has_foreign_keys;
    -- Partitions that differ only in their location share one layout.
    CREATE TABLE layouts (id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (table_id, body));
    CREATE TABLE partitions (
        table_id INTEGER NOT NULL, search_key TEXT NOT NULL, key TEXT NOT NULL, layout_id INTEGER NOT NULL,
        location TEXT NOT NULL, created INTEGER NOT NULL, properties TEXT NOT NULL,
        PRIMARY KEY (table_id, search_key, key)
    ) WITHOUT ROWID;
    CREATE TABLE column_statistics (
        table_id INTEGER NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (table_id, key)
    ) WITHOUT ROWID;
    INSERT INTO databases VALUES ('default',
        '{"name":"default","comment":"Default Hive database","owner":{"name":"public","kind":"Role"},"properties":{}}');
"#),
    Sql(r#"
    -- How many commits and transactions there have been.
    CREATE TABLE clock (commits INTEGER NOT NULL, transactions INTEGER NOT NULL);
    INSERT INTO clock VALUES (0, 0);
    -- `lease` is set while its process may still write. `committed` is the number of its commit.
    CREATE TABLE transactions (
        id INTEGER PRIMARY KEY, lease TEXT, committed INTEGER, aborted INTEGER NOT NULL DEFAULT 0,
        user TEXT NOT NULL, started INTEGER NOT NULL
    );
    -- The write ids of a table. `changed` and `rewritten` sum up the commits that have been forgotten.
    CREATE TABLE sequences (
        id INTEGER PRIMARY KEY AUTOINCREMENT, location TEXT NOT NULL UNIQUE, last_write INTEGER NOT NULL,
        generation INTEGER NOT NULL DEFAULT 0, changed INTEGER NOT NULL DEFAULT 0, rewritten INTEGER NOT NULL DEFAULT 0
    );
    -- A compaction has no write id.
    CREATE TABLE writes (
        sequence INTEGER NOT NULL, transaction_id INTEGER NOT NULL, write_id INTEGER,
        database TEXT NOT NULL, name TEXT NOT NULL, strayed INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX writes_by_sequence ON writes (sequence, transaction_id);
    CREATE TABLE touches (
        sequence INTEGER NOT NULL, folder TEXT NOT NULL, transaction_id INTEGER NOT NULL, kind INTEGER NOT NULL,
        PRIMARY KEY (sequence, folder, transaction_id, kind)
    ) WITHOUT ROWID;
    CREATE INDEX touches_by_transaction ON touches (transaction_id);
    CREATE TABLE compactions (id INTEGER PRIMARY KEY, transaction_id INTEGER NOT NULL UNIQUE, body TEXT NOT NULL);
"#),
    Sql(r#"CREATE INDEX materialized_views ON tables (database, name) WHERE kind = '"MaterializedView"';"#),
    Sql(r#"
    CREATE TABLE general_rules (body TEXT NOT NULL);
    INSERT INTO general_rules VALUES ('{"roles":{"admin":[],"public":[]},"uris":{}}');
    -- By name, as the table may be a remote metastore's.
    CREATE TABLE table_rules (
        database TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (database, name)
    ) WITHOUT ROWID;
"#),
    Code(Home::make_relative),
];

/// How long to wait for another process's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

pub fn open_in_memory() -> Stored<Connection> {
    let mut connection = Connection::open_in_memory()?;
    migrate(&mut connection, &Home::default())?;
    Ok(connection)
}

pub fn open(path: &Path) -> Stored<Connection> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    // SQLite doesn't wait its turn when it switches a file to WAL, so processes take turns to open it.
    let turn = File::options().append(true).create(true).open(path.with_extension("lock"))?;
    turn.lock()?;
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    if version(&connection)? < MIGRATIONS.len() {
        connection.pragma_update(None, "journal_mode", "wal")?;
        migrate(&mut connection, &Home::around(path))?;
    }
    Ok(connection)
}

/// An older schema stays as it is: its databases, tables and functions read the same.
pub fn open_to_read(path: &Path) -> Stored<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.pragma_update(None, "query_only", true)?;
    version(&connection)?;
    Ok(connection)
}

fn version(connection: &Connection) -> Stored<usize> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if version > MIGRATIONS.len() {
        let known = MIGRATIONS.len();
        return Err(
            format!("it has version {version} of the schema, and this skep knows up to {known}; upgrade skep").into()
        );
    }
    Ok(version)
}

fn migrate(connection: &mut Connection, home: &Home) -> Stored<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for migration in &MIGRATIONS[version(&transaction)?..] {
        match migration {
            Sql(statements) => transaction.execute_batch(statements)?,
            Code(run) => run(home, &transaction)?,
        }
    }
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}
