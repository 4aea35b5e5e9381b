//! What a metastore holds. Names of databases, tables and columns are in lower case.

mod access;
mod constraint;
mod database;
mod statistics;
mod storage;
mod table;
mod writes;

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

pub use access::*;
pub use constraint::{Constraint, ConstraintKind};
pub use database::{DEFAULT_DATABASE, Database, Function, Owner, OwnerKind};
pub use statistics::ColumnStatistics;
pub use storage::{Buckets, Column, Skew, SortColumn, Storage};
pub use table::{Partition, Table, TableKind, TableName, ViewText};
pub use writes::*;

pub type Properties = BTreeMap<String, String>;

/// The time as a metastore keeps it, in seconds since 1970.
pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs() as i64)
}
