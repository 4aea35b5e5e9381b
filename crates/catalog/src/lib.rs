//! The metastore: what databases, tables and partitions exist, and where their files are.
//!
//! The model follows Hive's metastore. [`Catalog`] is the one way to it, [`SqliteCatalog`] keeps it in a file,
//! [`RemoteCatalog`] asks Hive's service, and [`SessionCatalog`] lays a session's temporary tables over either.
//! Nothing here touches a table's files.

mod catalog;
mod change;
mod filter;
pub mod information_schema;
mod model;
pub mod partition_name;
mod pins;
pub mod property;
pub mod query_history;
mod remote;
mod session;
mod sqlite;

pub use catalog::Catalog;
pub use change::Change;
pub use filter::PartitionFilter;
pub use model::*;
pub use partition_name::DEFAULT_PARTITION;
pub use remote::{RemoteCatalog, RemoteOptions};
pub use session::{Refresh, SessionCatalog};
pub use sqlite::SqliteCatalog;
pub use sqlite::transactions::{Chores, Transaction, WRITE_CONFLICT, WrittenTable, now_in_milliseconds};
